//! What `gvn` says of a load: LLVM's remarks, and why it was kept.

use wavepass_analysis::alias::{Aliasing, Location};
use wavepass_analysis::memory::{Dependence, Finding};
use wavepass_analysis::{Paths, Query};
use wavepass_ir::{Inst, Module, Op, Value};
use wavepass_pipeline::{Explanation, Remark, RemarkKind};

use super::{Gvn, PASS};

/// How many paths an explanation follows.
const MAX_POINTS: usize = 4;

impl Gvn<'_> {
    /// `failures` are the ends of the paths that gave no value.
    pub(super) fn explain(
        &mut self,
        load: Inst,
        failures: &[Finding],
        reason: Option<&str>,
    ) -> Option<()> {
        self.host.wants_explanations(self.function).then_some(())?;
        let (m, oracle) = (&*self.m, &self.dependences.plain);
        let query = Query::new(self.cfg.dominators(), &oracle.conditions);
        let mut aliasing = oracle.stack.ask(m, self.function, query);
        let mut answer = Explanation::new(load, "Why this load was kept");
        for finding in failures.iter().take(MAX_POINTS) {
            let subject = finding.dependence.inst().map_or(finding.block.into(), Value::from);
            answer = answer.point_at(subject, describe(m, &mut aliasing, load, finding)?);
        }
        if let Some(reason) = reason {
            let lead = if failures.is_empty() { "" } else { "other paths have its value, but " };
            answer = answer.say(format!("{lead}{reason}"));
        }
        self.host.explain(answer, m);
        Some(())
    }

    fn remark_on(&self, load: Inst, kind: RemarkKind, name: &str) -> Option<Remark> {
        self.host
            .wants_remarks(kind, PASS.name)
            .then(|| Remark::on(self.m, load, kind, PASS.name, name))
    }

    fn with_type(&self, remark: Remark, load: Inst) -> Remark {
        let ty = self.host.printer(self.m, self.function).ty(self.m.ty(load));
        remark.text("load of type ").value("Type", ty)
    }

    pub(super) fn remark_eliminated(&mut self, load: Inst, value: Value) {
        let Some(remark) = self.remark_on(load, RemarkKind::Passed, "LoadElim") else { return };
        let remark = self.with_type(remark, load).text(" eliminated").aside().text(" in favor of ");
        self.host.remark(remark.operand("InfavorOfValue", self.m, value, self.host), self.m);
    }

    pub(super) fn remark_moved(&mut self, load: Inst) {
        if let Some(remark) = self.remark_on(load, RemarkKind::Passed, "LoadPRE") {
            self.host.remark(remark.text("load eliminated by PRE"), self.m);
        }
    }

    pub(super) fn remark_clobbered(&mut self, load: Inst, clobber: Inst) {
        let Some(remark) = self.remark_on(load, RemarkKind::Missed, "LoadClobbered") else {
            return;
        };
        let mut remark = self.with_type(remark, load).text(" not eliminated").aside();
        if let Some(other) = self.nearest_access(load) {
            remark = remark.text(" in favor of ").operand(
                "OtherAccess",
                self.m,
                other.into(),
                self.host,
            );
        }
        let remark = remark.text(" because it is clobbered by ");
        self.host.remark(remark.operand("ClobberedBy", self.m, clobber.into(), self.host), self.m);
    }

    /// The last load or store before `load` that uses its pointer, if one is clearly the last.
    fn nearest_access(&self, load: Inst) -> Option<Inst> {
        let (m, dominators) = (&*self.m, self.cfg.dominators());
        let pointer = Some(m.operand(load, 0)).filter(|&it| m.lists_uses(it))?;
        let others = m.inst_users(pointer).filter(|&it| {
            it != load
                && matches!(m[it].op, Op::Load(_) | Op::Store(_))
                && m.function_of(it) == Some(self.function)
        });
        let dominates = |a: Inst, b: Inst| dominators.dominates_inst(m, a, b);
        let above = others.clone().filter(|&it| dominates(it, load));
        let shields = |near: Inst, far: Inst| match m.block_of(near) == m.block_of(far) {
            true => dominates(far, near),
            false => !Paths { avoiding: Some(m.block_of(near)), ..Paths::new(dominators) }
                .may_lead(m, far, load),
        };
        above.reduce(|a, b| if dominates(a, b) { b } else { a }).or_else(|| {
            let mut earlier = others.filter(|&it| Paths::new(dominators).may_lead(m, it, load));
            let first = earlier.next()?;
            earlier.try_fold(first, |a, b| {
                if shields(b, a) { Some(b) } else { shields(a, b).then_some(a) }
            })
        })
    }
}

fn describe(
    m: &Module,
    aliasing: &mut Aliasing,
    load: Inst,
    finding: &Finding,
) -> Option<&'static str> {
    let location = Location::of(m, load)?;
    let location = Location { pointer: finding.pointer.unwrap_or(location.pointer), ..location };
    let is_plain_load = |it: Inst| matches!(m[it].op, Op::Load(_)) && !m.may_write_memory(it);
    Some(match finding.dependence {
        Dependence::Source(it) if m[it].op == Op::Select => {
            "chooses its address, and not both choices have been loaded"
        }
        Dependence::Source(it) if m.is_atomic(load) && !m.is_atomic(it) => {
            "accesses the same address, but is not atomic as the load is"
        }
        Dependence::Source(_) => "is at the same address, but gives no value of the load's type",
        Dependence::Clobber(it) if is_plain_load(it) => "reads only some of the same bytes",
        Dependence::Clobber(it) => aliasing.why_it_may_write(it, location),
        Dependence::Caller => {
            "is reached with no access to the address on the way: this is the first"
        }
        Dependence::Earlier | Dependence::Unknown => {
            "is where the search gave up: it is too far back, or the address is computed there"
        }
    })
}
