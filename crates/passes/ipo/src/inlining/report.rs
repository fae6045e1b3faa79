//! The remarks and explanations of the inliners.

use wavepass_ir::{Arrange, Field, Function, Inst, Md, Module, Origin};
use wavepass_pipeline::{Context, Explanation, Remark, RemarkKind, SourceLocation};
use wavepass_target::Mismatch;
use wavepass_transform::can_inline_call;

use crate::inline_cost::{Conflict, Ledger, TOO_MUCH_STACK, Term, Verdict};

const LARGEST_TERMS: usize = 4;

/// What is needed to speak of a call once it is gone.
pub(super) struct Report {
    call: Inst,
    caller: Function,
    callee: Function,
    loc: Option<Md>,
    origin: Origin,
}

impl Report {
    pub fn on(m: &Module, call: Inst, callee: Function) -> Self {
        let caller = m.function_of(call).expect("a call is in a function");
        Self { call, caller, callee, loc: m[call].loc, origin: m[call].origin }
    }

    /// Emits "'callee' `verb` 'caller", and what `finish` adds.
    fn emit(
        &self,
        cx: &mut Context,
        (kind, name, verb): (RemarkKind, &str, &str),
        finish: &dyn Fn(&Module, Remark) -> Remark,
    ) {
        if cx.host.wants_remarks(kind, "inline") {
            let m = &*cx.module;
            let remark = Remark::new(kind, "inline", name, self.caller)
                .at(self.origin, self.loc.and_then(|it| SourceLocation::of(m, it)))
                .text("'")
                .value("Callee", String::from_utf8_lossy(m.name(self.callee)))
                .text(verb)
                .value("Caller", String::from_utf8_lossy(m.name(self.caller)));
            cx.host.remark(finish(m, remark), m);
        }
    }

    /// With no verdict, no cost was asked for.
    pub fn inlined(&self, cx: &mut Context, name: &str, verdict: Option<&Verdict>) {
        self.emit(cx, (RemarkKind::Passed, name, "' inlined into '"), &|m, remark| {
            let remark = match verdict {
                Some(verdict) => with_cost(remark.text("'").text(" with "), verdict),
                None => remark.text("'").text(": always inline attribute"),
            };
            with_call_site(m, remark, self.loc)
        });
    }

    pub fn failed(&self, cx: &mut Context, verb: &str, reason: &'static str) {
        self.emit(cx, (RemarkKind::Missed, "NotInlined", verb), &|_, remark| {
            remark.text("': ").value("Reason", reason)
        });
        self.explain(cx, &Verdict::Never(reason));
    }

    pub fn declined(&self, cx: &mut Context, verdict: &Verdict) {
        if let &Verdict::Obstacle(reason) = verdict
            && cx.host.selects_remarks(RemarkKind::Missed, "inline")
        {
            let [before, after] = match reason {
                TOO_MUCH_STACK => [" is ", ". Cost is not fully computed"],
                _ => [" has uninlinable pattern (", ") and cost is not fully computed"],
            };
            let m = &*cx.module;
            let remark = Remark::on(m, self.call, RemarkKind::Missed, "inline-cost", "NeverInline");
            let remark =
                remark.value("Callee", String::from_utf8_lossy(m.name(self.callee))).text(before);
            cx.host.remark(remark.value("InlineResult", reason).text(after), m);
        }
        let (name, words) = match verdict {
            Verdict::Weighed(_) => ("TooCostly", "' because too costly to inline "),
            _ => ("NeverInline", "' because it should never be inlined "),
        };
        self.emit(cx, (RemarkKind::Missed, name, "' not inlined into '"), &|_, remark| {
            with_cost(remark.text(words), verdict)
        });
    }

    pub fn undefined(&self, cx: &mut Context) {
        if cx.host.wants_remarks(RemarkKind::Missed, "inline") {
            let m = &*cx.module;
            let remark = Remark::on(m, self.call, RemarkKind::Missed, "inline", "NoDefinition")
                .value("Callee", String::from_utf8_lossy(m.name(self.callee)))
                .text(" will not be inlined into ")
                .value("Caller", String::from_utf8_lossy(m.name(self.caller)))
                .text(" because its definition is unavailable");
            cx.host.remark(Remark { is_verbose: true, ..remark }, m);
        }
    }

    /// The cost as remarks give it.
    pub fn cost_text(&self, verdict: &Verdict) -> String {
        with_cost(Remark::new(RemarkKind::Missed, "inline", "", self.caller), verdict).message()
    }

    /// The call must still exist.
    pub fn explain(&self, cx: &mut Context, verdict: &Verdict) {
        if !cx.host.wants_explanations(self.caller)
            || verdict.is_in_favour() && !can_inline_call(cx.module, self.call)
        {
            return;
        }
        let question = match verdict.is_in_favour() {
            true => "Why this call was inlined",
            false => "Why this call was not inlined",
        };
        let answer = Explanation::new(self.call, question);
        let answer = match verdict {
            Verdict::Always(reason) => answer.say(format!("no cost was counted: {reason}")),
            Verdict::Never(reason) | Verdict::Obstacle(reason) => {
                answer.say(format!("it cannot be, whatever it costs: {reason}"))
            }
            Verdict::Conflict(conflict) => answer.point_at(self.callee, describe(*conflict)),
            Verdict::Weighed(ledger) => with_terms(answer, ledger),
        };
        cx.host.explain(answer, cx.module);
    }
}

fn describe(conflict: Conflict) -> String {
    let name = match conflict {
        Conflict::Target(Mismatch::Feature(feature)) => {
            return format!("has the target feature +{}, which the caller lacks", feature.name());
        }
        Conflict::TooManyBlocks(most) => {
            return format!(
                "would leave the caller with over {most} blocks (-amdgpu-inline-max-bb)"
            );
        }
        Conflict::Target(Mismatch::FloatMode) => "amdgpu-ieee or amdgpu-dx10-clamp",
        Conflict::Target(Mismatch::Attributes) => "target-cpu or target-features",
        Conflict::Attribute(name) => name,
    };
    format!("differs from the caller in {name}")
}

fn with_terms(mut answer: Explanation, ledger: &Ledger) -> Explanation {
    let Ledger { cost, threshold, .. } = ledger;
    let relation = if cost < threshold { "is below" } else { "is not below" };
    answer = answer.say(format!("its cost of {cost} {relation} the threshold of {threshold}"));
    let costs = Term::ALL.iter().map(|&(term, text)| (text, ledger.terms[term as usize])).collect();
    let steps = ledger.steps.iter().map(|&(text, amount)| (text, amount.into())).collect();
    for (whole, mut terms) in [("cost", costs), ("threshold", steps)] as [(_, Vec<(&str, i64)>); 2]
    {
        terms.retain(|&(_, amount)| amount != 0);
        terms.arrange_by_key(|&(_, amount)| -amount.abs());
        for (text, amount) in terms.into_iter().take(LARGEST_TERMS) {
            answer = answer.say(format!("{whole} {amount:+}: {text}"));
        }
    }
    answer
}

fn with_cost(remark: Remark, verdict: &Verdict) -> Remark {
    let (cost, reason) = match verdict {
        Verdict::Always(reason) => ("(cost=always)", *reason),
        Verdict::Never(reason) | Verdict::Obstacle(reason) => ("(cost=never)", *reason),
        Verdict::Conflict(_) => ("(cost=never)", "conflicting attributes"),
        Verdict::Weighed(ledger) => {
            let remark = remark.text("(cost=").value("Cost", ledger.cost);
            return remark.text(", threshold=").value("Threshold", ledger.threshold).text(")");
        }
    };
    remark.text(cost).text(": ").value("Reason", reason)
}

/// Adds where the call was, with lines counted from the start of each function.
fn with_call_site(m: &Module, mut remark: Remark, loc: Option<Md>) -> Remark {
    let Some(loc) = loc else { return remark };
    for (depth, link) in m.field_chain(loc, Field::InlinedAt).enumerate() {
        let Some(function) = m.enclosing_subprogram(link) else { continue };
        let names = [Field::LinkageName, Field::Name].map(|field| m.text_field(function, field));
        let name = String::from_utf8_lossy(
            names.into_iter().find(|it| !it.is_empty()).unwrap_or_default(),
        );
        let line =
            m.scalar_field(link, Field::Line).wrapping_sub(m.scalar_field(function, Field::Line));
        remark = remark.text(if depth == 0 { " at callsite " } else { " @ " }).text(name).text(":");
        remark = remark
            .value("Line", line as u32)
            .text(":")
            .value("Column", m.scalar_field(link, Field::Column));
    }
    remark.text(";")
}
