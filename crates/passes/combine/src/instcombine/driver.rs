//! One round: visits instructions until the worklist is empty, and applies what the rules return.

use wavepass_ir::{MdKind, Position};
use wavepass_pipeline::{Message, Remark, RemarkKind, SourceLocation};
use wavepass_transform::is_trivially_dead;

use super::prelude::*;
use super::visit;

/// Rules that undo each other would otherwise run for ever.
const CHANGES_PER_INSTRUCTION: usize = 200;

impl Combiner<'_> {
    /// Returns whether anything changed.
    pub fn run(mut self) -> Result<bool, Message> {
        let mut budget = CHANGES_PER_INSTRUCTION * (self.fill_worklist() + 10);
        let reports = self.host.selects_remarks(RemarkKind::Passed, "instcombine");
        while let Some(inst) = self.next_live() {
            self.sink_to_users(inst);
            (self.current, self.rule) = (inst, None);
            self.go_to(inst);
            let name = reports.then(|| self.describe(inst));
            let Some(result) = visit(&mut self, inst.into()) else { continue };
            if let Some(name) = name {
                self.report_rule(&name);
            }
            self.apply(inst, result);
            budget = budget.checked_sub(1).ok_or_else(|| {
                let rule = self.rule.unwrap_or_default();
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
                    self.worklist.push(inst);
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
            self.erase(inst.into());
        }
        self.is_placed(inst)
    }

    fn apply(&mut self, inst: Inst, result: Value) {
        self.changed = true;
        if let Some(new) = result.as_inst().filter(|&new| new != inst && !self.is_placed(new)) {
            return self.substitute(inst, new);
        }
        if result != inst {
            self.replace(inst.into(), result);
        }
        if self.survives(inst) {
            self.push_users(inst.into());
            self.worklist.push(inst);
        }
    }

    fn substitute(&mut self, old: Inst, new: Inst) {
        self.m[new].loc = self[new].loc.or(self[old].loc);
        self.m[new].origin = self[old].origin;
        self.m.copy_attachments(new, old, &[MdKind::ANNOTATION]);
        self.m.replace_all_uses(old, new);
        self.m.take_name(new, old);
        let position = match (self[old].op == Op::Phi, self[new].op == Op::Phi) {
            (true, false) => self.first_insertion_point(self.block_of(old)),
            (false, true) => self.after_phis(self.block_of(old)),
            _ => Position::Before(old),
        };
        self.m.insert_inst(new, position);
        self.push_users(new.into());
        self.worklist.push(new);
        self.erase(old.into());
    }

    /// The operation and, if it has one, the name.
    pub fn describe(&self, inst: Inst) -> String {
        match self.name(inst) {
            b"" => self[inst].op.keyword().to_owned(),
            name => format!("{} %{}", self[inst].op.keyword(), String::from_utf8_lossy(name)),
        }
    }

    fn report_rule(&mut self, subject: &str) {
        let rule = self.rule.and_then(|path| path.rsplit("::").next()).unwrap_or_default().trim();
        let data = &self.m[self.current];
        let remark = Remark::new(RemarkKind::Passed, "instcombine", rule, self.function)
            .at(data.origin, data.loc.and_then(|loc| SourceLocation::of(self.m, loc)));
        self.host.remark(remark.text(subject).text(": ").value("Rule", rule), self.m);
    }
}
