//! Folds an exiting block that only tests into the exiting block before it.

use wavepass_analysis::Cycle;
use wavepass_analysis::pattern::Inspect;
use wavepass_analysis::tracking::is_safe_to_speculate;
use wavepass_ir::{Block, Inst, MdKind, Value, Visit};

use super::Simplifier;
use crate::fold_lone_test;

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
        others
            .into_iter()
            .all(|inst| preheader.is_some_and(|preheader| self.hoist(cycle, inst, preheader)))
    }

    /// Moves `inst` to the preheader, after its operands. Those moved before a failure stay there.
    fn hoist(&mut self, cycle: Cycle, inst: Inst, preheader: Block) -> bool {
        let mut steps = vec![Visit::Enter(inst)];
        while let Some(step) = steps.pop() {
            let m = &mut *self.m;
            match step {
                Visit::Enter(inst) if !self.cfg.loops().contains(cycle, m.block_of(inst)) => {}
                Visit::Enter(inst) if !is_safe_to_speculate(m, inst) || m.may_read_memory(inst) => {
                    return false;
                }
                Visit::Enter(inst) => {
                    steps.push(Visit::Leave(inst));
                    let operands = m.operands(inst).iter().rev().copied();
                    steps.extend(operands.filter_map(Value::as_inst).map(Visit::Enter));
                }
                Visit::Leave(inst) => {
                    m.move_inst(inst, m.terminator(preheader).into());
                    let is_select = m.as_select(inst.into()).is_some();
                    m.retain_attachments(inst, |kind, _| {
                        kind == MdKind::ASSIGN_ID || is_select && kind == MdKind::PROF
                    });
                }
            }
        }
        true
    }
}
