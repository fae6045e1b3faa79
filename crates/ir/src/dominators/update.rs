//! Updates a dominator tree for new and removed edges (Georgiadis et al., 2012).
//!
//! The steps are LLVM's, since they decide the order of children, which later passes follow.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::build::Search;
use super::{DomTree, Edge};
use crate::{Block, Function, Module};

/// A change that has been made to the graph. Parallel edges count as one.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum EdgeChange {
    Added(Edge),
    Removed(Edge),
}

impl EdgeChange {
    pub fn added(from: Block, to: Block) -> Self {
        Self::Added(Edge { from, to })
    }

    pub fn removed(from: Block, to: Block) -> Self {
        Self::Removed(Edge { from, to })
    }

    fn edge(self) -> Edge {
        let (Self::Added(edge) | Self::Removed(edge)) = self;
        edge
    }
}

impl DomTree {
    /// Catches up with `changes`, as LLVM's `applyUpdates`.
    pub fn update(&mut self, module: &Module, function: Function, changes: &[EdgeChange]) {
        let changes = net_changes(changes);
        let size = self.slot_count(module, function, &changes);
        let is_many = changes.len() > if size <= 100 { size } else { size / 40 };
        let mut updater = Updater { tree: self, graph: PastGraph::new(module, &changes) };
        if is_many || changes.into_iter().any(|change| updater.apply(change).is_none()) {
            *self = DomTree::new(module, function);
        }
    }

    /// The length of LLVM's table of nodes, by which it judges whether to start afresh.
    fn slot_count(&self, module: &Module, function: Function, changes: &[EdgeChange]) -> usize {
        let sources = changes.iter().map(|change| change.edge().from);
        let new: FxHashSet<Block> = sources.filter(|&block| !self.is_reachable(block)).collect();
        module.block_number_limit(function) + 1 - new.len()
    }
}

/// One change for each edge whose changes do not cancel, in the order of their last mention.
fn net_changes(changes: &[EdgeChange]) -> Vec<EdgeChange> {
    let mut balance: FxHashMap<Edge, i32> = FxHashMap::default();
    for change in changes {
        *balance.entry(change.edge()).or_default() +=
            if let EdgeChange::Added(_) = change { 1 } else { -1 };
    }
    let net = |change: &EdgeChange| match balance.remove(&change.edge())? {
        0 => None,
        1.. => Some(EdgeChange::Added(change.edge())),
        _ => Some(EdgeChange::Removed(change.edge())),
    };
    let mut changes: Vec<_> = changes.iter().rev().filter_map(net).collect();
    changes.reverse();
    changes
}

type Blocks = SmallVec<[Block; 4]>;

/// The graph as it was before the changes that the tree has not seen yet.
struct PastGraph<'m> {
    module: &'m Module,
    hidden: FxHashSet<Edge>,
    /// The other ends of removed edges, the next to go last.
    lost_successors: FxHashMap<Block, Blocks>,
    lost_predecessors: FxHashMap<Block, Blocks>,
}

impl<'m> PastGraph<'m> {
    fn new(module: &'m Module, changes: &[EdgeChange]) -> Self {
        let (hidden, lost_successors, lost_predecessors) = Default::default();
        let mut graph = PastGraph { module, hidden, lost_successors, lost_predecessors };
        for &change in changes.iter().rev() {
            match change {
                EdgeChange::Added(edge) => graph.hidden.extend([edge]),
                EdgeChange::Removed(Edge { from, to }) => {
                    graph.lost_successors.entry(from).or_default().push(to);
                    graph.lost_predecessors.entry(to).or_default().push(from);
                }
            }
        }
        graph
    }

    fn advance(&mut self, change: EdgeChange) {
        let edge = change.edge();
        if !self.hidden.remove(&edge) {
            self.lost_successors.entry(edge.from).or_default().pop();
            self.lost_predecessors.entry(edge.to).or_default().pop();
        }
    }

    /// Last first, as a search takes them.
    fn successors(&self, from: Block) -> impl Iterator<Item = Block> {
        let present = self
            .module
            .successors(from)
            .rev()
            .filter(move |&to| !self.hidden.contains(&Edge { from, to }));
        present.chain(self.lost_successors.get(&from).into_iter().flatten().copied())
    }

    fn predecessors(&self, to: Block) -> impl Iterator<Item = Block> {
        let present = self
            .module
            .predecessors(to)
            .filter(move |&from| !self.hidden.contains(&Edge { from, to }));
        present.chain(self.lost_predecessors.get(&to).into_iter().flatten().copied())
    }

    /// Each block that `root` reaches by edges that `follows` picks, in preorder, with its
    /// immediate dominator among them.
    fn dominators_from(
        &self,
        root: Block,
        mut follows: impl FnMut(Edge) -> bool,
    ) -> Vec<(Block, Option<Block>)> {
        let mut search = Search::new();
        search.extend(root, |from, next| {
            next.extend(self.successors(from).filter(|&to| follows(Edge { from, to })))
        });
        let idoms = search.immediate_dominators();
        let pairs = search.blocks.iter().zip(idoms);
        pairs.filter_map(|(&block, idom)| Some((block?, search.blocks[idom as usize]))).collect()
    }
}

/// Its methods return `None` when the change reaches the entry, so that the tree must be rebuilt.
struct Updater<'a> {
    tree: &'a mut DomTree,
    graph: PastGraph<'a>,
}

impl Updater<'_> {
    fn apply(&mut self, change: EdgeChange) -> Option<()> {
        self.graph.advance(change);
        let edge = change.edge();
        match (change, self.tree.is_reachable(edge.to)) {
            _ if !self.tree.is_reachable(edge.from) => Some(()),
            (EdgeChange::Added(_), true) => self.add_shortcut(edge),
            (EdgeChange::Added(_), false) => self.add_way_in(edge),
            (EdgeChange::Removed(_), true) => self.remove(edge),
            (EdgeChange::Removed(_), false) => Some(()),
        }
    }

    /// Lifts the blocks that `edge` now reaches past their old dominators.
    fn add_shortcut(&mut self, edge: Edge) -> Option<()> {
        let common = self.tree.nearest_common_dominator(edge.from, edge.to)?;
        let floor = self.tree.level(common)? + 1;
        let first = Deepest(self.tree.level(edge.to)?, edge.to);
        let mut queue: BinaryHeap<_> = (first.0 > floor).then_some(first).into_iter().collect();
        let (mut seen, mut lifted) = (FxHashSet::from_iter([edge.to]), Vec::new());
        while let Some(Deepest(current, block)) = queue.pop() {
            lifted.push(block);
            let mut pending = vec![block];
            while let Some(block) = pending.pop() {
                for next in self.graph.successors(block) {
                    match self.tree.level(next).filter(|&level| level > floor && seen.insert(next))
                    {
                        Some(level) if level > current => pending.push(next),
                        Some(level) => queue.push(Deepest(level, next)),
                        None => {}
                    }
                }
            }
        }
        lifted.into_iter().for_each(|block| self.tree.set_idom(block, common));
        Some(())
    }

    fn add_way_in(&mut self, edge: Edge) -> Option<()> {
        let mut ways_back = Vec::new();
        let found = self.graph.dominators_from(edge.to, |edge| {
            let is_new = !self.tree.is_reachable(edge.to);
            ways_back.extend((!is_new).then_some(edge));
            is_new
        });
        for (block, idom) in found {
            self.tree.add_block(block, idom.unwrap_or(edge.from));
        }
        ways_back.into_iter().try_for_each(|edge| self.add_shortcut(edge))
    }

    fn remove(&mut self, Edge { from, to }: Edge) -> Option<()> {
        let common = self.tree.nearest_common_dominator(from, to)?;
        if common == to {
            Some(())
        } else if self.tree.idom(to) != Some(from)
            || self.graph.predecessors(to).any(|other| !self.tree.dominates(to, other))
        {
            self.rebuild_under(common)
        } else {
            self.cut_off(to)
        }
    }

    fn cut_off(&mut self, root: Block) -> Option<()> {
        let (level, mut top) = (self.tree.level(root), root);
        let lost = self.graph.dominators_from(root, |edge| {
            let is_lost = self.tree.level(edge.to) > level;
            if !is_lost && !self.tree.dominates(edge.to, root) {
                top = self.tree.nearest_common_dominator(edge.to, top).unwrap_or(top);
            }
            is_lost
        });
        self.tree.idom(top)?;
        lost.into_iter().rev().for_each(|(block, _)| self.tree.remove_block(block));
        if top == root { Some(()) } else { self.rebuild_under(top) }
    }

    fn rebuild_under(&mut self, top: Block) -> Option<()> {
        let (above, level) = (self.tree.idom(top)?, self.tree.level(top));
        for (block, idom) in
            self.graph.dominators_from(top, |edge| self.tree.level(edge.to) > level)
        {
            self.tree.set_idom(block, idom.unwrap_or(above));
        }
        Some(())
    }
}

/// A block that is ordered by its level alone, so that ties fall as they do in LLVM's binary heap.
struct Deepest(u32, Block);

impl Ord for Deepest {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.cmp(&other.0)
    }
}

impl PartialOrd for Deepest {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Deepest {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl Eq for Deepest {}
