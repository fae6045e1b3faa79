//! Folds an exiting block that only tests into the exiting block before it.

use wavepass_analysis::Cycle;
use wavepass_analysis::pattern::Inspect;
use wavepass_ir::{Block, Inst};

use super::Simplifier;
use crate::fold_lone_test;
use crate::loops::hoist_out;

impl Simplifier<'_> {
    pub(super) fn merge_exiting_blocks(
        &mut self,
        cycle: Cycle,
        exiting: &[Block],
        preheader: Option<Block>,
    ) {
        let targets = exiting.iter().flat_map(|&block| self.m.successors(block));
        let mut exits = targets.filter(|&to| !self.cfg.loops().contains(cycle, to));
        let first = exits.next();
        if exits.any(|exit| Some(exit) != first) {
            return;
        }
        drop(exits);
        for &block in exiting {
            if self.reduce_to_test(cycle, block, preheader)
                && fold_lone_test(self.m, block).is_some()
            {
                self.cfg.erase_bypassed(self.m, block);
            }
        }
    }

    /// Hoists what it can out of `block`. True if only a comparison and its branch are left.
    fn reduce_to_test(&mut self, cycle: Cycle, block: Block, preheader: Option<Block>) -> bool {
        let m = &*self.m;
        let branch = m.terminator(block);
        let test = m.as_conditional_branch(branch).and_then(|parts| parts.0.as_inst());
        let Some(test) =
            test.filter(|&test| m.is_compare(test.into()) && m.block_of(test) == block)
        else {
            return false;
        };
        if m.single_predecessor(block).is_none() {
            return false;
        }
        let others: Vec<Inst> =
            m.insts(block).filter(|inst| ![test, branch].contains(inst)).collect();
        others.into_iter().all(|inst| {
            preheader.is_some() && hoist_out(self.m, self.cfg.loops(), cycle, inst.into())
        })
    }
}
