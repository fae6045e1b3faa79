//! Whether control may get from one place to another. The search is short, and in doubt says yes.

use smallvec::SmallVec;
use wavepass_ir::{Block, DomTree, Inst, Module};

use crate::{Cycle, Loops};

const MAX_BLOCKS: usize = 32;

/// What the search may draw on. Each analysis shortens it, and so may change a doubtful answer.
#[derive(Clone, Copy, Default)]
pub struct Paths<'a> {
    pub dominators: Option<&'a DomTree>,
    pub loops: Option<&'a Loops>,
    /// A block that no path may go through.
    pub avoiding: Option<Block>,
}

impl<'a> Paths<'a> {
    pub fn new(dominators: &'a DomTree) -> Self {
        Self { dominators: Some(dominators), ..Self::default() }
    }

    /// Whether `to` is `from`, or may run after it.
    pub fn may_lead(self, m: &Module, from: Inst, to: Inst) -> bool {
        let (start, goal) = (m.block_of(from), m.block_of(to));
        if start != goal {
            return self.may_lead_to_block(m, start, goal);
        }
        from == to || m.comes_before(from, to) || self.may_repeat(m, start)
    }

    pub fn may_lead_to_block(self, m: &Module, start: Block, goal: Block) -> bool {
        if let Some(tree) = self.dominators.filter(|tree| tree.is_reachable(start)) {
            if !tree.is_reachable(goal) {
                return false;
            } else if self.avoiding.is_none() && (m.is_entry_block(start) || m.is_entry_block(goal))
            {
                return m.is_entry_block(start);
            }
        }
        self.search(m, vec![start], goal)
    }

    /// Whether `block` may lie on a cycle.
    pub fn may_repeat(self, m: &Module, block: Block) -> bool {
        self.outermost(block).is_some()
            || !m.is_entry_block(block) && self.search(m, m.successors(block).collect(), block)
    }

    fn outermost(self, block: Block) -> Option<Cycle> {
        let loops = self.loops?;
        loops.ancestors(loops.innermost(block)).last()
    }

    /// Whether any of the `pending` blocks may lead to `goal`.
    pub fn search(self, m: &Module, mut pending: Vec<Block>, goal: Block) -> bool {
        let tree = self.dominators.filter(|it| it.is_reachable(goal) && self.avoiding.is_none());
        let (goal_loop, cut_loop) =
            (self.outermost(goal), self.avoiding.and_then(|it| self.outermost(it)));
        let mut seen = SmallVec::<[Block; 8]>::new();
        while let Some(block) = pending.pop() {
            if seen.contains(&block) || block != goal && Some(block) == self.avoiding {
                continue;
            }
            seen.push(block);
            let whole_loop = self.outermost(block).filter(|&it| Some(it) != cut_loop);
            if block == goal
                || tree.is_some_and(|tree| tree.dominates(block, goal))
                || whole_loop.is_some() && whole_loop == goal_loop
                || seen.len() == MAX_BLOCKS
            {
                return true;
            }
            match self.loops.zip(whole_loop) {
                Some((loops, cycle)) => pending.extend(loops.exit_targets(m, cycle)),
                None => pending.extend(m.successors(block)),
            }
        }
        false
    }
}
