//! One round: visits instructions until the worklist is empty, and applies what the rules return.

use wavepass_analysis::simplify::simplify_by_rule;
use wavepass_ir::{MdKind, Position};
use wavepass_pipeline::{Message, RemarkKind};
use wavepass_transform::is_trivially_dead;

use crate::instcombine::prelude::*;
use crate::remarks::{describe, rule_remark};

/// Rules that undo each other would otherwise run for ever.
const CHANGES_PER_INSTRUCTION: usize = 200;

impl Combiner<'_> {
    /// Returns whether anything changed.
    pub fn run(mut self, rules_for: fn(Op) -> Option<&'static Rules>) -> Result<bool, Message> {
        let mut budget = CHANGES_PER_INSTRUCTION * (self.fill_worklist() + 10);
        let reports = self.host.selects_remarks(RemarkKind::Passed, "instcombine");
        while let Some(inst) = self.next_live() {
            if self.settings.sinks {
                self.sink_to_users(inst);
            }
            (self.current, self.rule) = (inst, None);
            self.go_to(inst);
            let subject = reports.then(|| describe(self.m, inst));
            let waits = is!(self, inst, cast(FPToSI | FPToUI, constant(_)));
            let simpler = if waits { None } else { self.simplify() };
            let outcome = simpler.or_else(|| self.apply(rules_for(self[inst].op)?, inst.into()));
            let Some(rewrite) = outcome.filter(|&rewrite| rewrite != Kept) else { continue };
            let rule = self.rule.unwrap_or_default();
            if let Some(subject) = subject {
                let remark =
                    rule_remark(self.m, "instcombine", self.function, inst, &subject, rule);
                self.host.remark(remark, self.m);
            }
            self.carry_out(rewrite);
            budget = budget.checked_sub(1).ok_or_else(|| {
                Message::new(format!("instcombine does not settle: it keeps applying {rule}"))
                    .at(self[inst].origin)
            })?;
        }
        Ok(self.changed)
    }

    fn next_live(&mut self) -> Option<Inst> {
        loop {
            while let Some(inst) = self.deferred.pop() {
                if self.survives(inst) {
                    self.requeue(inst);
                }
            }
            let inst = self.worklist.pop()?;
            if self.survives(inst) {
                return Some(inst);
            }
        }
    }

    /// Erases `inst` if it is dead.
    fn survives(&mut self, inst: Inst) -> bool {
        if self.is_placed(inst) && is_trivially_dead(self, inst) {
            self.erase(inst);
        }
        self.is_placed(inst)
    }

    /// The rules of `instsimplify` come before all others, but for the conversion of a constant.
    pub fn simplify(&mut self) -> Outcome {
        let inst = Some(self.current).filter(|&inst| !self.is_unused(inst))?;
        let (value, rule) = self.with_query(|m, query| simplify_by_rule(m, inst, query))?;
        self.rule = Some(rule);
        Some(Replaced(value))
    }

    fn carry_out(&mut self, rewrite: Rewrite) {
        let inst = self.current;
        self.changed = true;
        match rewrite {
            Made(new) => {
                return self.substitute(inst, new.as_inst().expect("rules make instructions"));
            }
            Erased => return self.erase(inst),
            // In unreachable code, an instruction can come out as itself.
            Replaced(value) if value != inst => self.replace(inst.into(), value),
            Replaced(_) | Changed | Kept => {}
        }
        if self.survives(inst) {
            self.requeue_users(inst.into());
            self.requeue(inst);
        }
    }

    fn substitute(&mut self, old: Inst, new: Inst) {
        self.m[new].loc = self[new].loc.or(self[old].loc);
        self.m[new].origin = self[old].origin;
        self.m.copy_attachments(new, old, &[MdKind::ANNOTATION]);
        self.conditions.note_replacement(self.m, old.into(), new.into());
        self.m.replace_all_uses(old, new);
        self.m.take_name(new, old);
        let position = match (self[old].op == Op::Phi, self[new].op == Op::Phi) {
            (true, false) => self.first_insertion_point(self.block_of(old)),
            (false, true) => self.after_phis(self.block_of(old)),
            _ => Position::Before(old),
        };
        self.m.insert_inst(new, position);
        self.requeue_users(new.into());
        self.requeue(new);
        self.erase(old);
    }
}
