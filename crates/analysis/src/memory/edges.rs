//! Keeps MemorySSA true as blocks and edges come and go. Only a `CfgEditor` should call these.
//!
//! An edit must not change what any read sees, so a read keeps an input that still dominates it.

use rustc_hash::FxHashSet;
use wavepass_ir::{Block, DomTree, Edge, EdgeChange, Module};

use super::graph::Operand;
use super::{MemoryNode, MemorySsa, Role};
use crate::iterated_frontier;

/// What [`MemorySsa::after_rewiring`] must know of the graph as it was.
pub struct Disturbed {
    /// The states that may no longer reach all their users.
    states: Vec<MemoryNode>,
    /// Each new edge, with the state in which its target began.
    added: Vec<(Edge, MemoryNode)>,
}

impl MemorySsa {
    /// Call it after the edit, while `dominators` are still as before it.
    pub fn before_rewiring(&self, dominators: &DomTree, changes: &[EdgeChange]) -> Disturbed {
        let edges = changes.iter().filter_map(|change| match change {
            EdgeChange::Added(edge) => Some(*edge),
            EdgeChange::Removed(_) => None,
        });
        let added: Vec<_> =
            edges.map(|edge| (edge, self.state_at_start(dominators, edge.to))).collect();
        let sources = added.iter().map(|(edge, _)| edge.from);
        let fork = (sources.filter(|&it| dominators.is_reachable(it)))
            .reduce(|a, b| dominators.nearest_common_dominator(a, b).unwrap_or(a));
        let (mut states, mut seen) = (Vec::new(), FxHashSet::default());
        for (edge, _) in &added {
            let above = std::iter::successors(dominators.idom(edge.to), |&it| dominators.idom(it));
            let may_be_bypassed = |&it: &Block| {
                fork.is_some_and(|fork| !dominators.dominates(it, fork)) && seen.insert(it)
            };
            states.extend(above.take_while(may_be_bypassed).flat_map(|it| self.states_in(it)));
        }
        Disturbed { states, added }
    }

    /// `new_blocks` may hold copies of accesses, and accesses that were cut off other blocks.
    pub fn after_rewiring(
        &mut self,
        m: &Module,
        dominators: &DomTree,
        (changes, new_blocks): (&[EdgeChange], &[Block]),
        Disturbed { mut states, added }: Disturbed,
    ) {
        let adopted: Vec<_> = new_blocks.iter().flat_map(|&it| self.adopt(m, it)).collect();
        let is_join =
            |&it: &Block| dominators.is_reachable(it) && m.predecessors(it).nth(1).is_some();
        let mut changed = Vec::new();
        for &(Edge { from, to }, start) in &added {
            let has_phi = self.role(start) == Role::Phi && self.block(start) == to;
            let is_as_before = self.state_after(dominators, from) == start
                && self.state_above(dominators, to) == start;
            let is_idle =
                new_blocks.contains(&to) && !is_join(&to) && self.states_in(to).next().is_none();
            if !has_phi && !is_as_before && !is_idle {
                changed.push(to);
                states.push(start);
            }
        }
        let mut joins: Vec<Block> = changed.iter().copied().filter(is_join).collect();
        joins.extend(iterated_frontier(dominators, changed, |it| m.successors(it), |_| true));
        states.extend(joins.iter().map(|&it| self.state_above(dominators, it)));
        let mut phis = self.add_missing_phis(&joins);
        for node in adopted {
            self.set_input(node, self.state_before(dominators, node));
        }
        let targets = changes.iter().map(|(EdgeChange::Added(it) | EdgeChange::Removed(it))| it.to);
        phis.extend(targets.filter_map(|it| self.phi_of(it)));
        for &phi in &phis {
            self.match_edges(m, dominators, phi);
        }
        let mut seen = FxHashSet::default();
        for state in states.into_iter().filter(|&it| seen.insert(it)) {
            self.refresh_users(m, dominators, state);
        }
        self.remove_trivial_phis(phis);
    }

    /// Lists the accesses of `block` that are not listed there. Returns those that had no node.
    pub fn adopt(&mut self, m: &Module, block: Block) -> Vec<MemoryNode> {
        let mut added = Vec::new();
        for inst in m.insts(block) {
            match self.node_of(inst) {
                Some(node) if self.block(node) == block => {}
                Some(node) => self.move_to_end(node, block),
                None => {
                    let Some(node) = self.add_new(m, inst) else { continue };
                    self.enlist(node, block, None);
                    added.push(node);
                }
            }
        }
        added
    }

    fn move_to_end(&mut self, node: MemoryNode, block: Block) {
        self.delist(node);
        self.enlist(node, block, None);
        if !self.is_read(node) {
            self.forget_clobber(node);
        }
    }

    /// Gives `phi` one entry for each edge into its block, with the state that comes along it.
    pub(super) fn match_edges(&mut self, m: &Module, dominators: &DomTree, phi: MemoryNode) {
        let mut missing: Vec<Block> = m.predecessors(self.block(phi)).collect();
        let mut index = 0;
        while let Some(&operand) = self.node(phi).operands.get(index) {
            let Operand { from, state, .. } = self.operands[operand as usize];
            let Some(position) = missing.iter().rposition(|&it| Some(it) == from) else {
                self.remove_operand(phi, index);
                continue;
            };
            let now = self.state_after(dominators, missing.remove(position));
            if now != state {
                self.set_operand(operand, now);
            }
            index += 1;
        }
        for from in missing {
            self.add_operand(phi, self.state_after(dominators, from), Some(from));
        }
    }

    fn state_at_start(&self, dominators: &DomTree, block: Block) -> MemoryNode {
        self.phi_of(block).unwrap_or_else(|| self.state_above(dominators, block))
    }

    fn refresh_users(&mut self, m: &Module, dominators: &DomTree, state: MemoryNode) {
        for operand in self.uses(state).collect::<Vec<_>>() {
            let Operand { user, from, .. } = self.operands[operand as usize];
            let Some(position) = self.node(user).operands.iter().position(|&it| it == operand)
            else {
                continue;
            };
            let may_skip = from.is_none() && (self.is_read(user) || position > 0);
            if may_skip && self.dominates(m, dominators, state, user) {
                continue;
            }
            let now = match from {
                Some(from) => self.state_after(dominators, from),
                // The read had got past the writes of its own block.
                None if self.is_read(user) && self.block(state) != self.block(user) => {
                    self.state_at_start(dominators, self.block(user))
                }
                None => self.state_before(dominators, user),
            };
            if now != state {
                self.set_operand(operand, now);
                self.forget_clobber(user);
            }
        }
    }

    /// `forwarder` has taken over the edges that now lead to it, and jumps to `block`.
    pub fn note_forwarder(&mut self, m: &Module, block: Block, forwarder: Block) {
        let Some(phi) = self.phi_of(block) else { return };
        if m.single_predecessor(block).is_some() {
            self.delist(phi);
            return self.enlist(phi, forwarder, None);
        }
        let (merged, mut index) = (self.add_phi(forwarder), 0);
        let mut moved: Vec<Block> = m.predecessors(forwarder).collect();
        while let Some(&operand) = self.node(phi).operands.get(index) {
            let Operand { from, state, .. } = self.operands[operand as usize];
            if let Some(position) = moved.iter().position(|&it| Some(it) == from) {
                moved.swap_remove(position);
                self.add_operand(merged, state, from);
                self.remove_operand(phi, index);
            } else {
                index += 1;
            }
        }
        self.add_operand(phi, merged, Some(forwarder));
        self.remove_trivial_phis(vec![merged]);
    }

    /// `block` has lost some of the edges into it.
    pub fn note_edges_into(&mut self, m: &Module, dominators: &DomTree, block: Block) {
        self.phi_of(block).inspect(|&phi| self.match_edges(m, dominators, phi));
    }

    /// The edges that left `old` now leave `new`.
    pub fn note_new_source(&mut self, m: &Module, old: Block, new: Block) {
        for successor in m.successors(new) {
            let Some(phi) = self.phi_of(successor) else { continue };
            for &operand in &self.nodes[phi.0 as usize].operands {
                let from = &mut self.operands[operand as usize].from;
                *from = if *from == Some(old) { Some(new) } else { *from };
            }
        }
    }

    /// The code of `block`, which had no other predecessor, has been appended to `predecessor`.
    pub fn note_merge(&mut self, m: &Module, block: Block, predecessor: Block) {
        if let Some(phi) = self.phi_of(block) {
            self.replace_uses(phi, self.input(phi));
            self.discard(phi);
        }
        while let Some(first) = self.lists(block).all.first {
            self.move_to_end(MemoryNode(first), predecessor);
        }
        self.note_new_source(m, block, predecessor);
    }

    /// Forgets `block`, which has no access, and whose predecessor now leads where it does.
    pub fn note_bypassed(&mut self, m: &Module, dominators: &DomTree, block: Block) {
        m.successors(block).for_each(|it| self.note_edges_into(m, dominators, it));
        if let Some(phi) = self.phi_of(block).filter(|&it| self.incoming(it).next().is_some()) {
            self.replace_uses(phi, self.input(phi));
        }
        self.remove_blocks(m, &[block]);
    }

    /// Forgets blocks that nothing else leads to. Call it while they still have their terminators.
    pub fn remove_blocks(&mut self, m: &Module, dead: &[Block]) {
        let mut phis = Vec::new();
        for &block in dead {
            for successor in m.successors(block) {
                let Some(phi) = self.phi_of(successor) else { continue };
                while let Some(index) = { self.incoming(phi).position(|(_, from)| from == block) } {
                    self.remove_operand(phi, index);
                }
                phis.push(phi);
            }
        }
        for &block in dead {
            while let Some(node) = self.lists(block).all.last.map(MemoryNode) {
                self.replace_uses(node, MemoryNode::ENTRY);
                self.discard(node);
            }
        }
        self.remove_trivial_phis(phis);
    }
}
