//! Moves instructions up into the preheader.

use wavepass_analysis::alias::Location;
use wavepass_analysis::tracking::always_continues;
use wavepass_ir::{BinOp, Flags, Inst, Intrinsic, Op};
use wavepass_pipeline::{Explanation, RemarkKind};
use wavepass_transform::{drop_location, drop_undefined_behaviour_promises};

use super::legality::{Direction, Obstacle};
use super::{Mover, WITH_BRANCHES};

impl Mover<'_> {
    pub(super) fn hoist_all(&mut self, from_inner_loops: bool) {
        let takes_branches = self.options.flag(&WITH_BRANCHES);
        let mut blocks = self.cfg.loops().reverse_postorder(self.m, self.cycle);
        blocks.retain(|&it| from_inner_loops || self.cfg.loops().innermost(it) == Some(self.cycle));
        for block in blocks {
            let mut next = self.m.first_inst(block);
            while let Some(inst) = next.filter(|&it| !self.m[it].op.is_terminator()) {
                next = self.m.next_inst(inst);
                if self.m[inst].op != Op::Phi {
                    self.try_hoisting(inst);
                } else if takes_branches && self.prepare_phi(inst).is_some() {
                    self.hoist(inst);
                }
            }
            if takes_branches {
                self.note_fork(block);
            }
        }
        if takes_branches {
            self.lift_above_forks();
        }
    }

    fn try_hoisting(&mut self, inst: Inst) {
        let Err(obstacle) = self.check_hoisting(inst) else { return self.hoist(inst) };
        if self.hoist_reciprocal(inst).or_else(|| self.regroup(inst)).is_none() {
            self.explain(inst, obstacle);
        }
    }

    fn check_hoisting(&mut self, inst: Inst) -> Result<(), Obstacle> {
        let mut operands = self.m.operands(inst).iter().filter_map(|it| it.as_inst());
        if let Some(operand) = operands.find(|&it| self.contains(it)) {
            return Err(Obstacle::Other(operand, "is an operand of it, and stays in the loop"));
        }
        let outcome = self.check_moving(inst, Direction::Up).and_then(|()| {
            self.may_run_early(inst).then_some(()).ok_or(Obstacle::Itself(match self.may_speculate {
                true => "the loop may end before it runs, and it is not known to be harmless where it would not",
                false => "the loop may end before it runs, and this run of licm does not speculate",
            }))
        });
        outcome.or_else(|obstacle| self.is_leading_marker(inst).then_some(()).ok_or(obstacle))
    }

    /// An `invariant.start` or a guard that every trip makes before it writes anything.
    fn is_leading_marker(&mut self, inst: Inst) -> bool {
        let markers = [Intrinsic::INVARIANT_START, Intrinsic::EXPERIMENTAL_GUARD].map(Some);
        markers.contains(&self.m.called_intrinsic(inst))
            && self.m.is_unused(inst)
            && self.is_sure_to_run(inst)
            && {
                let block = self.m.block_of(inst);
                let (earlier, m) = (self.first_trip().blocks_before(block), &*self.m);
                let above = earlier.into_iter().flat_map(|it| m.insts(it));
                let beside = m.insts(m.block_of(inst)).take_while(|&it| it != inst);
                !above.chain(beside).any(|it| m.may_write_memory(it))
            }
    }

    fn hoist(&mut self, inst: Inst) {
        self.remark(inst, RemarkKind::Passed, "Hoisted", "hoisting ");
        let has_promises =
            !self.m.attachments(inst).is_empty() || matches!(self.m[inst].op, Op::Call(_));
        if has_promises && !self.is_sure_to_run(inst) {
            drop_undefined_behaviour_promises(self.m, inst, &[]);
        }
        if !always_continues(self.m, inst) {
            self.certain.clear();
        }
        let home = self.home_of(self.m.block_of(inst));
        let first = self.m.first_non_phi(home).filter(|_| self.m[inst].op == Op::Phi);
        self.forks.hoisted.extend(first.is_none().then_some(inst));
        self.move_before(inst, first.unwrap_or(self.m.terminator(home)));
        drop_location(self.m, inst);
    }

    pub(super) fn move_before(&mut self, inst: Inst, next: Inst) {
        self.m.move_inst(inst, next.into());
        if self.memory().node_of(inst).is_some() {
            self.cfg.note_placed(self.m, inst);
        }
    }

    /// `x / c` → `x * (1 / c)`
    fn hoist_reciprocal(&mut self, division: Inst) -> Option<()> {
        let flags = self.m[division].flags;
        (self.m[division].op == Op::Binary(BinOp::FDiv) && flags.contains(Flags::ARCP))
            .then_some(())?;
        let divisor = Some(self.m.operand(division, 1)).filter(|&it| self.is_invariant(it))?;
        let (ty, dividend, after) =
            (self.m.ty(division), self.m.operand(division, 0), self.m.after(division));
        let mut b = self.m.build_at(division).without_folding();
        let (one, loc) = (b.const_f64(ty, 1.0), b.loc);
        let reciprocal = b.binary_with(BinOp::FDiv, flags, one, divisor, "");
        b.go_to(after);
        b.loc = loc;
        let product = b.binary_with(BinOp::FMul, flags, dividend, reciprocal, "");
        self.replace(division, product);
        self.hoist(reciprocal.as_inst()?);
        Some(())
    }

    fn explain(&mut self, inst: Inst, obstacle: Obstacle) -> Option<()> {
        self.host.wants_explanations(self.function).then_some(())?;
        let answer = Explanation::new(inst, "Why this was not hoisted");
        let answer = match obstacle {
            Obstacle::Itself(reason) => answer.say(reason),
            Obstacle::Other(other, reason) => answer.point_at(other, reason),
            Obstacle::Clobbered => {
                let m = &*self.m;
                let mut aliasing = self.oracle.stack.ask(m, self.function, Default::default());
                let writes = self.accesses().filter(|&it| it != inst && m.may_write_memory(it));
                let location = Location::of(m, inst);
                let clobbers = |&it: &Inst| {
                    wavepass_analysis::memory::clobbers(&mut aliasing, it, Some(inst), location)
                };
                match ({ writes }.find(clobbers), location) {
                    (Some(write), Some(location)) => {
                        answer.point_at(write, aliasing.why_it_may_write(write, location))
                    }
                    (Some(write), None) => answer.point_at(write, "may write memory that it uses"),
                    (None, _) => {
                        answer.say("the search for a write in the loop that bears on it gave up")
                    }
                }
            }
        };
        self.host.explain(answer, self.m);
        Some(())
    }
}
