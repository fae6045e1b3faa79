//! What dominator and post-dominator trees share: queries on blocks, walks and simple updates.

use std::cell::{Cell, OnceCell};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::build::Search;
use crate::{Block, Visit};

/// The imaginary parent of the entry block, or of every exit.
const TOP: u32 = 0;

/// How many steps up the tree pay for numbering one node afresh.
const STEPS_PER_NUMBERING: usize = 8;

/// A tree of blocks. A block that is not in it is unreachable.
///
/// Children are in LLVM's order: depth-first order of the graph at first, and then the order in
/// which they were added.
#[derive(Clone, Debug)]
pub struct BlockTree {
    numbers: FxHashMap<Block, u32>,
    nodes: Vec<Node>,
    /// When each node is entered and left in a walk of the tree. An update drops it.
    intervals: OnceCell<Vec<(u32, u32)>>,
    steps_climbed: Cell<usize>,
}

#[derive(Clone, Debug, Default)]
struct Node {
    block: Option<Block>,
    parent: u32,
    depth: u32,
    children: SmallVec<[Block; 4]>,
    /// The numbers of `children`, so that a walk needs no hashing.
    below: SmallVec<[u32; 4]>,
}

impl BlockTree {
    pub(super) fn from_search(mut search: Search) -> Self {
        let idoms = search.immediate_dominators();
        let mut nodes = Vec::with_capacity(idoms.len());
        nodes.push(Node::default());
        let (intervals, steps_climbed) = Default::default();
        let mut tree = Self { numbers: search.numbers, nodes, intervals, steps_climbed };
        for (block, &parent) in search.blocks.into_iter().flatten().zip(&idoms[1..]) {
            tree.push_node(block, parent);
        }
        tree
    }

    fn push_node(&mut self, block: Block, parent: u32) {
        let number = self.nodes.len() as u32;
        let above = &mut self.nodes[parent as usize];
        above.children.push(block);
        above.below.push(number);
        let depth = above.depth + 1;
        self.nodes.push(Node { block: Some(block), parent, depth, ..Node::default() });
    }

    fn node(&self, block: Block) -> Option<&Node> {
        self.numbers.get(&block).map(|&number| &self.nodes[number as usize])
    }

    pub fn is_reachable(&self, block: Block) -> bool {
        self.numbers.contains_key(&block)
    }

    /// The parent in the tree; `None` for a block at the top and for an unreachable one.
    pub fn idom(&self, block: Block) -> Option<Block> {
        self.nodes[self.node(block)?.parent as usize].block
    }

    pub fn children(&self, block: Block) -> &[Block] {
        self.node(block).map_or(&[], |node| &node.children)
    }

    /// The blocks that have no parent: the entry block, or what no one block post-dominates.
    pub fn tops(&self) -> &[Block] {
        &self.nodes[TOP as usize].children
    }

    /// The number of strict dominators of a reachable block.
    pub fn level(&self, block: Block) -> Option<u32> {
        self.node(block).map(|node| node.depth - 1)
    }

    /// `block`, its parent, and so on to the top.
    pub fn ancestors(&self, block: Block) -> impl Iterator<Item = Block> {
        std::iter::successors(Some(block), |&block| self.idom(block))
    }

    /// A block dominates itself, and every block dominates an unreachable one.
    pub fn dominates(&self, a: Block, b: Block) -> bool {
        if a == b {
            return true;
        }
        match (self.numbers.get(&a), self.numbers.get(&b)) {
            (_, None) => true,
            (None, _) => false,
            (Some(&a), Some(&b)) => self.is_above(a as usize, b as usize),
        }
    }

    pub fn strictly_dominates(&self, a: Block, b: Block) -> bool {
        a != b && self.dominates(a, b)
    }

    fn is_above(&self, a: usize, mut b: usize) -> bool {
        let Some(gap) = self.nodes[b].depth.checked_sub(self.nodes[a].depth) else { return false };
        // Climbing is cheaper than numbering when updates and queries alternate.
        let climbed = self.steps_climbed.get().saturating_add(gap as usize);
        if self.intervals.get().is_none() && climbed < self.nodes.len() * STEPS_PER_NUMBERING {
            self.steps_climbed.set(climbed);
            for _ in 0..gap {
                b = self.nodes[b].parent as usize;
            }
            return a == b;
        }
        let (outer, inner) = (self.intervals()[a], self.intervals()[b]);
        outer.0 <= inner.0 && inner.1 <= outer.1
    }

    /// `None` if either block is unreachable, or they are under different tops.
    pub fn nearest_common_dominator(&self, a: Block, b: Block) -> Option<Block> {
        let (mut a, mut b) = (self.node(a)?, self.node(b)?);
        while a.block != b.block {
            if a.depth < b.depth {
                (a, b) = (b, a);
            }
            a = &self.nodes[a.parent as usize];
        }
        a.block
    }

    /// When a walk of the tree enters and leaves `block`: LLVM's DFS numbers.
    pub fn dfs_numbers(&self, block: Block) -> Option<(u32, u32)> {
        self.numbers.get(&block).map(|&number| self.intervals()[number as usize])
    }

    fn intervals(&self) -> &[(u32, u32)] {
        self.intervals.get_or_init(|| {
            let mut intervals = vec![(0, 0); self.nodes.len()];
            let mut path = Vec::with_capacity(self.nodes.len());
            path.push((TOP as usize, self.nodes[TOP as usize].below.iter()));
            let mut clock = 0;
            while let Some((number, rest)) = path.last_mut() {
                if let Some(&child) = rest.next() {
                    intervals[child as usize].0 = clock;
                    path.push((child as usize, self.nodes[child as usize].below.iter()));
                } else {
                    intervals[*number].1 = clock;
                    path.pop();
                }
                clock += 1;
            }
            intervals
        })
    }

    /// Enters and leaves each of `roots` and everything under it, depth first.
    pub fn walk(&self, roots: &[Block]) -> impl Iterator<Item = Visit<Block>> + use<'_> {
        let mut stack: Vec<_> = roots.iter().rev().copied().map(Visit::Enter).collect();
        std::iter::from_fn(move || {
            let visit = stack.pop()?;
            if let Visit::Enter(block) = visit {
                stack.push(Visit::Leave(block));
                stack.extend(self.children(block).iter().rev().copied().map(Visit::Enter));
            }
            Some(visit)
        })
    }

    /// Every block, parents first.
    pub fn preorder(&self) -> impl Iterator<Item = Block> {
        self.walk(self.tops()).filter_map(Visit::entered)
    }

    /// Every block, children first.
    pub fn postorder(&self) -> impl Iterator<Item = Block> {
        self.walk(self.tops()).filter_map(Visit::left)
    }

    /// Adds a leaf under `idom`, which must be in the tree.
    pub fn add_block(&mut self, block: Block, idom: Block) {
        self.numbers.insert(block, self.nodes.len() as u32);
        self.push_node(block, self.numbers[&idom]);
        self.drop_intervals();
    }

    /// Moves `block`, with all that is under it, to the end of `idom`'s children.
    pub fn set_idom(&mut self, block: Block, idom: Block) {
        let (number, parent) = (self.numbers[&block] as usize, self.numbers[&idom]);
        let old_parent = std::mem::replace(&mut self.nodes[number].parent, parent);
        if old_parent == parent {
            return;
        }
        self.nodes[old_parent as usize].children.retain(|child| *child != block);
        self.nodes[old_parent as usize].below.retain(|child| *child as usize != number);
        self.nodes[parent as usize].children.push(block);
        self.nodes[parent as usize].below.push(number as u32);
        self.drop_intervals();

        let mut stale = vec![number];
        while let Some(number) = stale.pop() {
            let depth = self.nodes[self.nodes[number].parent as usize].depth + 1;
            let node = &mut self.nodes[number];
            if std::mem::replace(&mut node.depth, depth) != depth {
                stale.extend(node.below.iter().map(|&child| child as usize));
            }
        }
    }

    /// Removes a leaf. As in LLVM, the last of its siblings takes its place.
    pub fn remove_block(&mut self, block: Block) {
        let Some(number) = self.numbers.remove(&block) else { return };
        let Node { parent, children, .. } = &self.nodes[number as usize];
        debug_assert!(children.is_empty(), "only a leaf can be removed");
        let parent = *parent as usize;
        let Node { children, below, .. } = &mut self.nodes[parent];
        if let Some(position) = below.iter().position(|&sibling| sibling == number) {
            children.swap_remove(position);
            below.swap_remove(position);
        }
    }

    fn drop_intervals(&mut self) {
        self.intervals.take();
        self.steps_climbed.set(0);
    }
}
