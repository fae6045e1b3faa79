//! Post-dominators, with LLVM's choice of a root in each region that never exits.

use std::ops::{Deref, DerefMut};

use rustc_hash::{FxHashMap, FxHashSet};

use super::BlockTree;
use super::build::Search;
use crate::{Arrange, Block, Function, Module, Visit, depth_first};

/// The post-dominator tree, which holds every block. Read "dominates" in the methods of
/// [`BlockTree`] as "post-dominates". LLVM's virtual root is the missing parent of the tops.
#[derive(Clone, Debug)]
pub struct PostDomTree {
    tree: BlockTree,
    roots: Vec<Block>,
}

impl PostDomTree {
    pub fn new(module: &Module, function: Function) -> Self {
        let is_exit = |&block: &Block| module.successors(block).next().is_none();
        let mut roots: Vec<Block> = module.blocks(function).filter(is_exit).collect();
        let mut search = search_backwards(module, &roots);
        let exits = roots.len();
        add_endless_roots(module, function, &mut search, &mut roots);
        if roots.len() > exits {
            drop_redundant_roots(module, &mut roots, exits);
            search = search_backwards(module, &roots);
        }
        Self { tree: BlockTree::from_search(search), roots }
    }

    /// The blocks without successors, then one block from each endless loop.
    pub fn roots(&self) -> &[Block] {
        &self.roots
    }
}

fn search_backwards(module: &Module, roots: &[Block]) -> Search {
    let mut search = Search::new();
    for &root in roots {
        extend_backwards(module, &mut search, root);
    }
    search
}

fn extend_backwards(module: &Module, search: &mut Search, root: Block) {
    search.extend(root, |block, next| next.extend(module.predecessors(block)));
}

/// From each block that reaches no root, goes as far forward as possible and puts a root there.
fn add_endless_roots(
    module: &Module,
    function: Function,
    search: &mut Search,
    roots: &mut Vec<Block>,
) {
    let mut positions = FxHashMap::default();
    for start in module.blocks(function) {
        if search.numbers.contains_key(&start) {
            continue;
        }
        if positions.is_empty() {
            positions.extend(module.blocks(function).zip(0u32..));
        }
        // Going by position makes the choice independent of which way round a branch is written.
        let latest_first = |block| {
            let unseen = |next: &Block| !search.numbers.contains_key(next);
            let mut next: Vec<Block> = module.successors(block).filter(unseen).collect();
            next.arrange_by_key(|block| std::cmp::Reverse(positions[block]));
            next
        };
        let reached = depth_first([start], latest_first).filter_map(Visit::entered);
        let furthest = reached.last().unwrap_or(start);
        roots.push(furthest);
        extend_backwards(module, search, furthest);
    }
}

/// Drops each root from `index` on that reaches another.
fn drop_redundant_roots(module: &Module, roots: &mut Vec<Block>, mut index: usize) {
    let mut remaining: FxHashSet<Block> = roots.iter().copied().collect();
    while let Some(&root) = roots.get(index) {
        let reached = depth_first([root], |block| module.successors(block));
        if reached.filter_map(Visit::entered).skip(1).any(|block| remaining.contains(&block)) {
            remaining.remove(&roots.swap_remove(index));
        } else {
            index += 1;
        }
    }
}

impl Deref for PostDomTree {
    type Target = BlockTree;

    fn deref(&self) -> &BlockTree {
        &self.tree
    }
}

impl DerefMut for PostDomTree {
    fn deref_mut(&mut self) -> &mut BlockTree {
        &mut self.tree
    }
}
