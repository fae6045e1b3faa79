//! Cycles with any number of entries, as LLVM's `CycleInfo` finds them.

use std::ops::{Deref, DerefMut};

use rustc_hash::FxHashMap;
use wavepass_ir::{Block, Function, Module, Visit, depth_first};

use super::forest::{Cycle, CycleForest, Outermost};
use crate::{Analyses, Analysis, Reads};

/// Which entry of an irreducible cycle is its header, and so what nests in it, depends on a
/// depth-first search that takes the last successor first.
#[derive(Clone, Debug)]
pub struct Cycles(CycleForest);

impl Analysis for Cycles {
    type Of = Function;
    const NAME: &'static str = "cycles";
    // LLVM recomputes cycles after any pass that does not name them.
    const READS: Reads = Reads::Function;

    fn compute(m: &Module, function: Function, _: &mut Analyses) -> Self {
        let mut finder = Finder {
            m,
            spans: Default::default(),
            forest: Default::default(),
            outermost: Default::default(),
        };
        let mut preorder = Vec::new();
        for visit in depth_first([m.entry_block(function)], |block| m.successors(block).rev()) {
            let clock = preorder.len();
            match visit {
                Visit::Enter(block) => {
                    finder.spans.insert(block, clock..clock);
                    preorder.push(block);
                }
                Visit::Leave(block) => finder.spans.entry(block).or_default().end = clock,
            }
        }
        preorder.into_iter().rev().for_each(|block| finder.try_header(block));
        finder.forest.renumber();
        Cycles(finder.forest)
    }

    /// How cycles nest depends on where a search enters them, so only the outermost count.
    fn agrees_with(&self, fresh: &Self, m: &Module, function: Function) -> bool {
        let outermost = |cycles: &Self, block| cycles.ancestors(cycles.innermost(block)).last();
        m.blocks(function).all(|block| match (outermost(self, block), outermost(fresh, block)) {
            (Some(kept), Some(new)) => {
                self.contains(kept, fresh.header(new)) && fresh.contains(new, self.header(kept))
            }
            (kept, new) => kept.is_none() && new.is_none(),
        })
    }
}

struct Finder<'m> {
    m: &'m Module,
    /// The preorder numbers of each reachable block and of those under it.
    spans: FxHashMap<Block, std::ops::Range<usize>>,
    forest: CycleForest,
    outermost: Outermost,
}

impl Finder<'_> {
    fn try_header(&mut self, header: Block) {
        let mut pending = Vec::new();
        self.queue_predecessors(header, header, &mut pending);
        if pending.is_empty() {
            return;
        }
        let cycle = self.forest.new_cycle(header);
        while let Some(block) = pending.pop() {
            let ways_in = match self.forest.innermost(block).map(|it| self.outermost.around(it)) {
                Some(found) if found == cycle => continue,
                Some(inner) => {
                    self.take_in(cycle, inner);
                    self.forest.entries(inner).into()
                }
                None => {
                    self.forest.add_block(block, Some(cycle));
                    smallvec::SmallVec::<[Block; 2]>::from_elem(block, 1)
                }
            };
            for block in ways_in {
                if self.queue_predecessors(header, block, &mut pending) {
                    self.forest.node_mut(cycle).entries.push(block);
                }
            }
        }
        self.forest.adopt(None, cycle);
    }

    /// Queues those that the search found under `header`. True if there is a reachable other.
    fn queue_predecessors(&self, header: Block, block: Block, pending: &mut Vec<Block>) -> bool {
        let mut entered = false;
        for from in self.m.predecessors(block) {
            match self.spans.get(&from) {
                Some(span) if self.spans[&header].contains(&span.start) => pending.push(from),
                Some(_) => entered = true,
                None => {}
            }
        }
        entered
    }

    fn take_in(&mut self, outer: Cycle, inner: Cycle) {
        if let Some(index) = self.forest.tops.iter().rposition(|&top| top == inner) {
            self.forest.tops.swap_remove(index);
        }
        self.forest.adopt(Some(outer), inner);
        self.outermost.nest(inner, outer);
        let blocks = self.forest.blocks(inner).to_vec();
        self.forest.node_mut(outer).blocks.extend(blocks);
    }
}

impl Deref for Cycles {
    type Target = CycleForest;

    fn deref(&self) -> &CycleForest {
        &self.0
    }
}

impl DerefMut for Cycles {
    fn deref_mut(&mut self) -> &mut CycleForest {
        &mut self.0
    }
}
