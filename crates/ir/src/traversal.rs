//! Depth-first walks of the control-flow graph, in LLVM's order and without recursion.

use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Block, Function, Module};

/// A moment in a depth-first walk.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Visit<N> {
    Enter(N),
    Leave(N),
}

/// Walks any graph depth first from each of `roots`, taking a node's neighbours in order.
pub fn depth_first<N: Copy + Eq + Hash, I: IntoIterator<Item = N>>(
    roots: impl IntoIterator<Item = N>,
    neighbours: impl FnMut(N) -> I,
) -> impl Iterator<Item = Visit<N>> {
    let mut seen = FxHashSet::default();
    walk(roots, neighbours, move |node| seen.insert(node))
}

/// `is_new` holds of each node the first time that it is asked.
fn walk<N: Copy, I: IntoIterator<Item = N>>(
    roots: impl IntoIterator<Item = N>,
    mut neighbours: impl FnMut(N) -> I,
    mut is_new: impl FnMut(N) -> bool,
) -> impl Iterator<Item = Visit<N>> {
    let mut stack = Vec::with_capacity(32);
    stack.extend(roots.into_iter().map(Visit::Enter));
    stack.reverse();
    std::iter::from_fn(move || {
        loop {
            let visit = stack.pop()?;
            if let Visit::Enter(node) = visit {
                if !is_new(node) {
                    continue;
                }
                stack.push(Visit::Leave(node));
                let first = stack.len();
                stack.extend(neighbours(node).into_iter().map(Visit::Enter));
                stack[first..].reverse();
            }
            return Some(visit);
        }
    })
}

/// The strongly connected components that `roots` reach, by Kosaraju's method: in the order that a
/// depth-first search finishes them, and each in reverse postorder.
pub fn strongly_connected<N: Copy + Eq + Hash>(
    roots: &[N],
    neighbours: &dyn Fn(N) -> Vec<N>,
) -> Vec<Vec<N>> {
    let order: Vec<N> =
        depth_first(roots.iter().copied(), neighbours).filter_map(Visit::left).collect();
    let mut sources: FxHashMap<N, Vec<N>> = FxHashMap::default();
    for &from in &order {
        neighbours(from).into_iter().for_each(|to| sources.entry(to).or_default().push(from));
    }
    let mut groups: Vec<Vec<N>> = Vec::new();
    let mut group_of = FxHashMap::default();
    for &node in order.iter().rev() {
        if !group_of.contains_key(&node) {
            let mut pending = vec![node];
            while let Some(member) = pending.pop() {
                group_of.entry(member).or_insert(groups.len());
                pending.extend(sources.remove(&member).unwrap_or_default());
            }
            groups.push(Vec::new());
        }
        groups[group_of[&node]].push(node);
    }
    groups.reverse();
    groups
}

impl<N> Visit<N> {
    pub fn entered(self) -> Option<N> {
        match self {
            Visit::Enter(node) => Some(node),
            Visit::Leave(_) => None,
        }
    }

    pub fn left(self) -> Option<N> {
        match self {
            Visit::Enter(_) => None,
            Visit::Leave(node) => Some(node),
        }
    }
}

/// The reachable blocks of a function.
impl Module {
    /// As LLVM's `depth_first`.
    pub fn preorder(&self, function: Function) -> Vec<Block> {
        self.walk_blocks(function).filter_map(Visit::entered).collect()
    }

    /// As LLVM's `post_order`.
    pub fn postorder(&self, function: Function) -> Vec<Block> {
        self.walk_blocks(function).filter_map(Visit::left).collect()
    }

    /// As LLVM's `ReversePostOrderTraversal`.
    pub fn reverse_postorder(&self, function: Function) -> Vec<Block> {
        let mut order = self.postorder(function);
        order.reverse();
        order
    }

    /// The edges that lead back to a block that the depth-first walk is still inside.
    pub fn back_edges(&self, function: Function) -> Vec<(Block, Block)> {
        let (mut is_open, mut edges) = (vec![false; self.block_number_limit(function)], Vec::new());
        for visit in self.walk_blocks(function) {
            let (Visit::Enter(block) | Visit::Leave(block)) = visit;
            is_open[self.block_number(block)] = visit == Visit::Enter(block);
            if visit == Visit::Enter(block) {
                let targets = self.successors(block).filter(|&to| is_open[self.block_number(to)]);
                edges.extend(targets.map(|to| (block, to)));
            }
        }
        edges
    }

    fn walk_blocks(&self, function: Function) -> impl Iterator<Item = Visit<Block>> {
        let mut is_unseen = vec![true; self.block_number_limit(function)];
        let is_new = move |block| std::mem::take(&mut is_unseen[self.block_number(block)]);
        walk([self.entry_block(function)], |block| self.successors(block), is_new)
    }
}
