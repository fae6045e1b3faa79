//! Whether an instruction is sure to run once its loop is entered.

use wavepass_ir::{Inst, Op};
use wavepass_pipeline::RemarkKind;

use super::Mover;
use crate::certainty::FirstTrip;

impl Mover<'_> {
    /// Whether running `inst` in the preheader can do no harm that the loop would not.
    pub(super) fn may_run_early(&mut self, inst: Inst) -> bool {
        let is_harmless = self.may_speculate
            && self.facts_at(self.m.terminator(self.preheader)).may_speculate(inst);
        let may_run = is_harmless || self.is_sure_to_run(inst);
        if !may_run
            && matches!(self.m[inst].op, Op::Load(_))
            && self.is_invariant(self.m.operand(inst, 0))
        {
            let text = "failed to hoist load with loop-invariant address because load is conditionally executed";
            self.remark(inst, RemarkKind::Missed, "LoadWithLoopInvariantAddressCondExecuted", text);
        }
        may_run
    }

    pub(super) fn is_sure_to_run(&mut self, inst: Inst) -> bool {
        let block = self.m.block_of(inst);
        if self.stops.before(self.m, inst).is_some() {
            return false;
        } else if let Some(&known) = self.certain.get(&block) {
            return known;
        }
        let found = self.first_trip().reaches(block);
        self.certain.insert(block, found);
        found
    }

    pub(super) fn first_trip(&mut self) -> FirstTrip<'_> {
        let (cycle, preheader) = (self.cycle, self.preheader);
        FirstTrip { m: self.m, cfg: &self.cfg, cycle, preheader, stops: &mut self.stops }
    }
}
