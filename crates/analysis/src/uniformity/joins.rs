//! Finds where the paths from a branch meet again: sync dependence.
//!
//! Each successor of the branch labels the blocks that it leads to. A block that gets two labels is
//! a join, and passes on a label of its own.

use std::collections::BinaryHeap;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_ir::{Block, Function, Module};

use crate::{Cycle, Cycles};

/// What follows from lanes going different ways at one branch. A block may be listed twice.
#[derive(Default)]
pub(super) struct Parted {
    /// Blocks that lanes reach by different paths.
    pub joins: Vec<Block>,
    /// Blocks that some lanes leave a cycle for while others go round again.
    pub exits: Vec<Block>,
}

pub(super) struct JoinFinder<'a> {
    m: &'a Module,
    cycles: &'a Cycles,
    exits: FxHashMap<Cycle, Rc<[Block]>>,
    /// A postorder in which the blocks of a cycle stand together, its header lowest.
    rank: FxHashMap<Block, u32>,
}

#[derive(Default)]
struct Labels {
    of: FxHashMap<Block, Block>,
    /// The blocks whose label has not been passed on, by rank.
    queue: BinaryHeap<(u32, Block)>,
    queued: FxHashSet<Block>,
}

impl Labels {
    /// True if `block` had another label.
    fn push(&mut self, block: Block, rank: u32, label: Block) -> bool {
        let old = self.of.get(&block).copied();
        if old == Some(label) {
            return false;
        }
        if old != Some(block) && self.queued.insert(block) {
            self.queue.push((rank, block));
        }
        self.of.insert(block, if old.is_some() { block } else { label });
        old.is_some()
    }
}

impl<'a> JoinFinder<'a> {
    pub fn new(m: &'a Module, function: Function, cycles: &'a Cycles) -> Self {
        let mut finder =
            JoinFinder { m, cycles, exits: FxHashMap::default(), rank: FxHashMap::default() };
        finder.rank_blocks(m.entry_block(function));
        finder
    }

    pub fn exits(&mut self, cycle: Cycle) -> Rc<[Block]> {
        Rc::clone(
            self.exits.entry(cycle).or_insert_with(|| self.cycles.exits(self.m, cycle).into()),
        )
    }

    /// Seen from the cycle around it, a nested cycle is one node whose successors are its exits.
    fn rank_blocks(&mut self, entry: Block) {
        let (m, cycles) = (self.m, self.cycles);
        let mut stack: Vec<(Block, Option<Cycle>)> = vec![(entry, None)];
        while let Some(&(block, around)) = stack.last() {
            if self.rank.contains_key(&block) {
                stack.pop();
                continue;
            }
            let nested = cycles
                .ancestors(cycles.innermost(block))
                .take_while(|&it| Some(it) != around)
                .last();
            let height = stack.len();
            match nested.map(|nested| self.exits(nested)) {
                Some(exits) => self.push_unranked(&mut stack, exits.iter().copied(), around),
                None => self.push_unranked(&mut stack, m.successors(block), around),
            }
            if stack.len() == height {
                stack.pop();
                let ranked = nested.map_or(block, |nested| cycles.header(nested));
                self.rank.insert(ranked, self.rank.len() as u32);
                self.push_unranked(
                    &mut stack,
                    m.successors(ranked).filter(|_| nested.is_some()),
                    nested,
                );
            }
        }
    }

    fn push_unranked(
        &self,
        stack: &mut Vec<(Block, Option<Cycle>)>,
        blocks: impl Iterator<Item = Block>,
        around: Option<Cycle>,
    ) {
        let is_inside =
            |&block: &Block| around.is_none_or(|cycle| self.cycles.contains(cycle, block));
        stack.extend(
            blocks
                .filter(is_inside)
                .filter(|block| !self.rank.contains_key(block))
                .map(|block| (block, around)),
        );
    }

    pub fn after(&mut self, branch: Block) -> Parted {
        let (m, cycles) = (self.m, self.cycles);
        let home = cycles.innermost(branch);
        let irreducible =
            cycles.ancestors(home).take_while(|&cycle| !cycles.is_reducible(cycle)).last();
        let (mut parted, mut labels) = (Parted::default(), Labels::default());
        for next in m.successors(branch) {
            parted.exits.extend(home.filter(|&home| !cycles.contains(home, next)).map(|_| next));
            parted.joins.extend(labels.push(next, self.rank[&next], next).then_some(next));
        }
        while let Some((_, block)) = labels.queue.pop() {
            // One path alone meets no other, unless it can come round to an earlier block.
            if labels.queue.is_empty()
                && irreducible.is_none_or(|cycle| !cycles.contains(cycle, block))
            {
                break;
            }
            labels.queued.remove(&block);
            if block != branch {
                self.pass_on(branch, block, &mut labels, &mut parted);
            }
        }
        for cycle in cycles.ancestors(home).filter(|&cycle| !cycles.is_reducible(cycle)) {
            let staying = labels.of.get(&cycles.header(cycle));
            parted
                .exits
                .extend(self.exits(cycle).iter().filter(|exit| labels.of.get(exit) != staying));
        }
        parted
    }

    /// The header of a reducible cycle passes its label straight to the exits.
    fn pass_on(&mut self, branch: Block, block: Block, labels: &mut Labels, parted: &mut Parted) {
        let (cycles, label) = (self.cycles, labels.of[&block]);
        let headed = cycles.innermost(block).filter(|&cycle| cycles.entries(cycle) == [block]);
        let exits = headed.map(|cycle| self.exits(cycle));
        let found = if headed.is_some_and(|cycle| cycles.contains(cycle, branch)) {
            &mut parted.exits
        } else {
            &mut parted.joins
        };
        let is_join = |next: &Block| labels.push(*next, self.rank[next], label);
        match exits {
            Some(exits) => found.extend(exits.iter().copied().filter(is_join)),
            None => found.extend(self.m.successors(block).filter(is_join)),
        }
    }
}
