//! Works out one value of an [`SsaUpdater`] on the part of the graph that lies between the block
//! asked about and the definitions that reach it.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use wavepass_ir::{Block, Inst, Module, Value};

use super::{SsaUpdater, sources};

/// The imaginary node that precedes every definition.
const TOP: usize = 0;

/// The node of the block asked about.
const QUERY: usize = 1;

#[derive(Default)]
struct Node {
    block: Option<Block>,
    sources: SmallVec<[usize; 2]>,
    /// The value at the end, once it is known.
    value: Option<Value>,
    /// The node whose definition or phi reaches the end of this one.
    owner: Option<usize>,
    idom: Option<usize>,
    /// The place in postorder, from 1.
    number: usize,
}

struct Graph {
    nodes: Vec<Node>,
    index: FxHashMap<Block, usize>,
    /// The nodes that a definition reaches and that have none, in postorder.
    order: Vec<usize>,
}

pub(super) fn resolve(m: &mut Module, updater: &mut SsaUpdater, block: Block) -> Value {
    let mut graph = Graph::behind(m, updater, block);
    if graph.order.is_empty() {
        let poison = m.poison(updater.ty);
        updater.define(block, poison);
        return poison;
    }
    graph.find_dominators(m, updater);
    graph.find_owners();
    let new_phis = graph.make_phis(m, updater);
    graph.fill_phis(m, updater, new_phis);
    updater.at_end[&block]
}

impl Graph {
    fn behind(m: &Module, updater: &SsaUpdater, block: Block) -> Graph {
        let mut graph =
            Graph { nodes: vec![Node::default()], index: FxHashMap::default(), order: Vec::new() };
        let (mut pending, mut definitions) = (vec![graph.add(block, None)], Vec::new());
        while let Some(node) = pending.pop() {
            for from in sources(m, graph.block(node)) {
                let source = graph.index.get(&from).copied().unwrap_or_else(|| {
                    let value = updater.known_at_end(from);
                    let source = graph.add(from, value);
                    if value.is_some() { &mut definitions } else { &mut pending }.push(source);
                    source
                });
                graph.nodes[node].sources.push(source);
            }
        }
        graph.number_from(m, &definitions);
        graph
    }

    fn add(&mut self, block: Block, value: Option<Value>) -> usize {
        let node = self.nodes.len();
        let (owner, idom) = (value.map(|_| node), value.map(|_| TOP));
        self.nodes.push(Node { block: Some(block), value, owner, idom, ..Node::default() });
        self.index.insert(block, node);
        node
    }

    fn block(&self, node: usize) -> Block {
        self.nodes[node].block.expect("only the top has no block")
    }

    /// A node is claimed when it is first seen, so this is not quite a depth-first postorder.
    fn number_from(&mut self, m: &Module, definitions: &[usize]) {
        let mut claimed: Vec<bool> = self.nodes.iter().map(|node| node.value.is_some()).collect();
        let mut stack: Vec<_> = definitions.iter().rev().map(|&node| (node, false)).collect();
        let mut count = 0;
        while let Some((node, expanded)) = stack.pop() {
            if expanded {
                count += 1;
                self.nodes[node].number = count;
                self.order.extend(self.nodes[node].value.is_none().then_some(node));
                continue;
            }
            stack.push((node, true));
            for &next in m.successors(self.block(node)).filter_map(|next| self.index.get(&next)) {
                if !std::mem::replace(&mut claimed[next], true) {
                    stack.push((next, false));
                }
            }
        }
        self.nodes[TOP].number = count + 1;
    }

    fn find_dominators(&mut self, m: &mut Module, updater: &mut SsaUpdater) {
        self.settle(|graph, node| {
            let mut idom = None;
            for source in graph.nodes[node].sources.clone() {
                if graph.nodes[source].number == 0 {
                    graph.define_unreached(source, m.poison(updater.ty), updater);
                }
                idom = Some(idom.map_or(source, |idom| graph.meet(idom, source)));
            }
            std::mem::replace(&mut graph.nodes[node].idom, idom) != idom
        });
    }

    fn define_unreached(&mut self, node: usize, poison: Value, updater: &mut SsaUpdater) {
        updater.define(self.block(node), poison);
        let number = self.nodes[TOP].number;
        self.nodes[TOP].number += 1;
        let data = &mut self.nodes[node];
        (data.value, data.owner, data.number) = (Some(poison), Some(node), number);
    }

    fn meet(&self, mut a: usize, mut b: usize) -> usize {
        while a != b {
            if self.nodes[a].number > self.nodes[b].number {
                (a, b) = (b, a);
            }
            let Some(above) = self.nodes[a].idom else { break };
            a = above;
        }
        b
    }

    /// A node needs a phi if a definition lies between its dominator and one of its sources.
    fn find_owners(&mut self) {
        self.settle(|graph, node| {
            let Node { ref sources, idom, owner: old, .. } = graph.nodes[node];
            let meets_definition = |&source: &usize| {
                std::iter::successors(Some(source), |&above| graph.nodes[above].idom)
                    .take_while(|&above| Some(above) != idom)
                    .any(|above| graph.owns(above))
            };
            let owner = match graph.owns(node) || sources.iter().any(meets_definition) {
                true => Some(node),
                false => idom.and_then(|idom| graph.nodes[idom].owner),
            };
            graph.nodes[node].owner = owner;
            owner != old
        });
    }

    /// Visits the nodes in reverse postorder until `update` changes none.
    fn settle(&mut self, mut update: impl FnMut(&mut Graph, usize) -> bool) {
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for index in (0..self.order.len()).rev() {
                changed |= update(self, self.order[index]);
            }
        }
    }

    fn owns(&self, node: usize) -> bool {
        self.nodes[node].owner == Some(node)
    }

    fn owner(&self, node: usize) -> usize {
        self.nodes[node].owner.unwrap_or(TOP)
    }

    fn value_after(&self, node: usize) -> Option<Value> {
        self.nodes[self.owner(node)].value
    }

    /// Gives every owner a value. Returns the phis that had to be made, which are still empty.
    fn make_phis(&mut self, m: &mut Module, updater: &SsaUpdater) -> FxHashMap<usize, Inst> {
        let mut new_phis = FxHashMap::default();
        for index in 0..self.order.len() {
            let node = self.order[index];
            if !self.owns(node) || self.take_common_value(node) {
                continue;
            }
            let block = self.block(node);
            let existing = m.phis(block).find_map(|phi| self.match_phis(m, node, phi));
            for (node, phi) in existing.unwrap_or_default() {
                self.nodes[node].value = Some(phi.into());
            }
            if self.nodes[node].value.is_none() {
                let phi = updater.empty_phi(m, block, self.nodes[node].sources.len());
                self.nodes[node].value = Some(phi.into());
                new_phis.insert(node, phi);
            }
        }
        new_phis
    }

    fn take_common_value(&mut self, node: usize) -> bool {
        let sources = &self.nodes[node].sources;
        let (first, value) = (sources[0], self.value_after(sources[0]));
        let is_common = value.is_some() && sources.iter().all(|&it| self.value_after(it) == value);
        if is_common {
            (self.nodes[node].value, self.nodes[node].owner) = (value, self.nodes[first].owner);
        }
        is_common
    }

    /// If `phi` and the phis that feed it already merge the variable, each with its node.
    fn match_phis(&self, m: &Module, node: usize, phi: Inst) -> Option<Vec<(usize, Inst)>> {
        let (mut matched, mut chosen) = (vec![(node, phi)], FxHashMap::default());
        let mut next = 0;
        while let Some(&(_, current)) = matched.get(next) {
            next += 1;
            for (value, from) in m.incoming(current) {
                let owner = self.owner(*self.index.get(&from)?);
                let assumed = if owner == node { Some(phi) } else { chosen.get(&owner).copied() };
                match self.nodes[owner].value.or(assumed.map(Value::from)) {
                    Some(expected) if expected == value => {}
                    Some(_) => return None,
                    None => {
                        let feeder = m
                            .as_phi(value)
                            .filter(|&it| Some(m.block_of(it)) == self.nodes[owner].block)?;
                        chosen.insert(owner, feeder);
                        matched.push((owner, feeder));
                    }
                }
            }
        }
        Some(matched)
    }

    fn fill_phis(
        &self,
        m: &mut Module,
        updater: &mut SsaUpdater,
        new_phis: FxHashMap<usize, Inst>,
    ) {
        let ty = updater.ty;
        let value_after =
            |m: &mut Module, node| self.value_after(node).unwrap_or_else(|| m.poison(ty));
        updater.define(self.block(QUERY), value_after(m, QUERY));
        for &node in self.order.iter().rev() {
            updater.define(self.block(node), value_after(m, node));
            let Some(&phi) = new_phis.get(&node) else { continue };
            for &source in &self.nodes[node].sources {
                let value = value_after(m, source);
                m.add_incoming(phi, value, self.block(source));
            }
            updater.new_phis.push(phi);
        }
    }
}
