//! Dominance frontiers: where the dominance of a block ends, and so where phis are needed.

use std::collections::BinaryHeap;

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_ir::{Arrange, Block, BlockTree, DomTree, Module};

/// The frontier of every reachable block.
pub struct Frontiers(FxHashMap<Block, Vec<Block>>);

impl Frontiers {
    pub fn new(m: &Module, dominators: &DomTree) -> Frontiers {
        let mut joins: Vec<Block> = dominators.preorder().collect();
        joins.arrange();
        let mut frontiers: FxHashMap<Block, Vec<Block>> = FxHashMap::default();
        for join in joins {
            let idom = dominators.idom(join);
            for from in m.predecessors(join).filter(|&from| dominators.is_reachable(from)) {
                for block in dominators.ancestors(from).take_while(|&block| Some(block) != idom) {
                    let frontier = frontiers.entry(block).or_default();
                    if frontier.last() == Some(&join) {
                        break;
                    }
                    frontier.push(join);
                }
            }
        }
        Frontiers(frontiers)
    }

    /// Sorted by id.
    pub fn of(&self, block: Block) -> &[Block] {
        self.0.get(&block).map_or(&[], Vec::as_slice)
    }
}

/// The iterated frontier of `definitions`, in the order in which LLVM finds it. It stops at blocks
/// that are not `wanted`. With a post-dominator tree, `edges` must give predecessors.
pub fn iterated_frontier<I: Iterator<Item = Block>>(
    tree: &BlockTree,
    definitions: impl IntoIterator<Item = Block>,
    edges: impl Fn(Block) -> I,
    wanted: impl Fn(Block) -> bool,
) -> Vec<Block> {
    let rank = |block| Some((tree.level(block)?, tree.dfs_numbers(block)?.0, block));
    let mut deepest_first: BinaryHeap<_> = definitions.into_iter().filter_map(rank).collect();
    let defining: FxHashSet<Block> = deepest_first.iter().map(|entry| entry.2).collect();
    let (mut walked, mut met) = (defining.clone(), FxHashSet::default());
    let (mut frontier, mut pending) = (Vec::new(), Vec::new());
    while let Some((level, _, root)) = deepest_first.pop() {
        pending.push(root);
        while let Some(block) = pending.pop() {
            for next in edges(block).filter(|&next| tree.level(next).is_some_and(|it| it <= level))
            {
                if met.insert(next) && wanted(next) {
                    frontier.push(next);
                    deepest_first.extend(rank(next).filter(|_| !defining.contains(&next)));
                }
            }
            pending.extend(tree.children(block).iter().filter(|&&child| walked.insert(child)));
        }
    }
    frontier
}
