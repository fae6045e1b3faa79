//! `inline`: inlines the calls that are worth it, callees first.
//!
//! The calls that inlining brings in join the end of the queue, each with the chain of callees that
//! it came through, so that recursion is not unrolled for ever.

use wavepass_analysis::calls::Component;
use wavepass_ir::{AttrKind, AttrPlace, Function, Inst, Module, Position};
use wavepass_pipeline::{
    ComponentPass, ComponentVisit, Context, Message, Parameters, PassEntry, PassResult, Preserved,
    RemarkKind, Switch,
};
use wavepass_transform::{Inlined, NotInlined};

use super::heat::CallFrequencies;
use super::report::Report;
use super::virtual_calls;
use crate::inline_cost::{self, COST_FACTOR, Candidate, Settings, Verdict, call_number};
use crate::linkage::{in_dead_comdats, live_uses};

/// The levels are how a default pipeline chooses its thresholds, which LLVM's text cannot say.
const PARAMETERS: &[&str] = &["only-mandatory", "O1", "O2", "O3", "Os", "Oz"];

pub const PASS: PassEntry =
    PassEntry::on_components_with("inline", "InlinerPass", PARAMETERS, build)
        .describe("Inlines the calls whose cost is below the target's threshold")
        .subset(
            "profiles, what is known of the C library, and the calls that always-inline refuses",
        )
        .switches(&SWITCHES);

const CIRCLE_FACTOR: Switch = Switch::count(
    "intra-scc-cost-multiplier",
    "By how much a call gets dearer each time that it is inlined out of a recursion (2)",
);
const MARK_REASONS: Switch =
    Switch::flag("inline-remark-attribute", "Say in an attribute why a call was not inlined");
const SWITCHES: [&Switch; inline_cost::SWITCHES.len() + 2] = {
    let mut all = [&CIRCLE_FACTOR; _];
    all[1] = &MARK_REASONS;
    all.split_at_mut(2).1.copy_from_slice(inline_cost::SWITCHES);
    all
};

fn build(parameters: &Parameters) -> Result<ComponentPass, String> {
    let only_mandatory = parameters.has(PARAMETERS[0]);
    let level = PARAMETERS[1..].iter().copied().find(|it| parameters.has(it)).unwrap_or_default();
    Ok(Box::new(move |cx, visit| {
        let mut settings = Settings::new(cx.options, level);
        settings.counts_all |= cx.host.selects_remarks(RemarkKind::Missed, "inline");
        Inliner {
            cx,
            visit,
            settings,
            only_mandatory,
            queue: Vec::new(),
            trails: Vec::new(),
            dead: Vec::new(),
        }
        .run()
    }))
}

#[derive(Clone, Copy)]
struct Waiting {
    call: Inst,
    caller: Function,
    /// The inlining that brought it here.
    trail: Option<usize>,
}

struct Inliner<'a, 'cx> {
    cx: &'a mut Context<'cx>,
    visit: &'a mut ComponentVisit,
    settings: Settings,
    only_mandatory: bool,
    queue: Vec<Waiting>,
    /// For each inlining, the callee and the inlining that brought the call.
    trails: Vec<(Function, Option<usize>)>,
    /// The callees that have lost their last use.
    dead: Vec<Function>,
}

impl Inliner<'_, '_> {
    fn run(mut self) -> PassResult {
        for caller in self.visit.functions().to_vec() {
            self.queue_calls(caller);
        }
        let mut next = 0;
        while let Some(&Waiting { caller, call, .. }) = self.queue.get(next) {
            if self.is_here(caller) && !self.cx.module.is_erased(call) {
                next = self.inline_into(caller, next)?;
            } else {
                next += 1;
            }
        }
        let m = &mut *self.cx.module;
        let (shared, mut dead): (Vec<_>, Vec<_>) =
            self.dead.iter().partition(|&&it| is_shared(m, it));
        for function in in_dead_comdats(m, shared) {
            hollow_out(m, function);
            dead.push(function);
        }
        for function in dead {
            self.cx.analyses.invalidate(function, &Preserved::none());
            self.visit.died(function);
        }
        Ok(Preserved::functions().if_changed(!self.trails.is_empty()))
    }

    fn component_of(&self, function: Function) -> Option<Component> {
        self.visit.graph().component_of(function)
    }

    fn is_here(&self, function: Function) -> bool {
        self.component_of(function) == Some(self.visit.component())
    }

    fn queue_calls(&mut self, caller: Function) {
        let m = &*self.cx.module;
        let mut undefined = Vec::new();
        for call in m.function_insts(caller) {
            match m.called_function(call) {
                Some(callee) if m.has_body(callee) => {
                    self.queue.push(Waiting { call, caller, trail: None });
                }
                Some(callee) if !m.has_intrinsic_name(callee) => undefined.push((call, callee)),
                _ => {}
            }
        }
        for (call, callee) in undefined {
            Report::on(self.cx.module, call, callee).undefined(self.cx);
            self.pass_over(call, callee, "unavailable definition");
        }
    }

    fn pass_over(&mut self, call: Inst, callee: Function, reason: &'static str) {
        Report::on(self.cx.module, call, callee).explain(self.cx, &Verdict::Never(reason));
        self.mark(call, &|| reason.to_owned());
    }

    fn mark(&mut self, call: Inst, reason: &dyn Fn() -> String) {
        if self.cx.options.flag(&MARK_REASONS) {
            let m = &mut *self.cx.module;
            m.add_call_attr(
                call,
                AttrPlace::Function,
                m.string_attribute("inline-remark", reason()),
            );
        }
    }

    /// Takes calls from `next` on while they are in `caller`, and returns where it stopped.
    fn inline_into(&mut self, caller: Function, mut next: usize) -> Result<usize, Message> {
        let run = self.queue[next..].iter().take_while(|it| it.caller == caller);
        let mut frequencies = CallFrequencies::of(self.cx, caller, run.map(|it| it.call));
        let first_trail = self.trails.len();
        while let Some(&waiting) = self.queue.get(next).filter(|it| it.caller == caller) {
            self.consider(waiting, &mut frequencies)?;
            next += 1;
        }
        if self.trails.len() > first_trail {
            let old = self.visit.component();
            self.visit.changed(self.cx.module, caller);
            let mut callees = self.trails[first_trail..].iter().map(|&(callee, _)| callee);
            if self.visit.is_due_again(old) && callees.any(|it| self.component_of(it) == Some(old))
            {
                self.visit.split_by_inlining.insert((caller, old));
            }
        }
        Ok(next)
    }

    fn consider(
        &mut self,
        waiting: Waiting,
        frequencies: &mut CallFrequencies,
    ) -> Result<(), Message> {
        let Waiting { call, caller, trail } = waiting;
        let Some(callee) = self.cx.module.called_function(call) else { return Ok(()) };
        let mut way_here = std::iter::successors(trail, |&it| self.trails[it].1);
        if way_here.any(|it| self.trails[it].0 == callee) {
            self.pass_over(call, callee, "recursive");
            self.cx.module.add_call_attr(call, AttrPlace::Function, AttrKind::NoInline);
            return Ok(());
        } else if self.is_here(callee)
            && self.visit.split_by_inlining.contains(&(caller, self.visit.component()))
        {
            self.pass_over(call, callee, "recursive SCC split");
            return Ok(());
        }
        let report = Report::on(self.cx.module, call, callee);
        let candidate =
            Candidate::new(self.cx.module, call, callee, frequencies.heat(call), &self.settings);
        let Some(verdict) = self.advise(candidate, &report) else { return Ok(()) };

        let factor = call_number(self.cx.module, call, COST_FACTOR).unwrap_or(1);
        let options = super::chosen_options(self.cx.options).of_inliners();
        let inlined = match super::try_inlining(self.cx, call, options)? {
            Ok(inlined) => inlined,
            Err(NotInlined::Unsupported(what)) => {
                let text =
                    format!("LLVM inlines this call, but wavepass cannot, as it involves {what}");
                self.cx.host.warn(Message::new(text).at(self.cx.module[call].origin));
                return Ok(());
            }
            Err(NotInlined::Refused(reason)) if self.only_mandatory => {
                report.failed(self.cx, "' is not AlwaysInline into '", reason);
                return Ok(());
            }
            Err(NotInlined::Refused(reason)) => {
                self.mark(call, &|| format!("{reason}; {}", report.cost_text(&verdict)));
                report.failed(self.cx, "' is not inlined into '", reason);
                return Ok(());
            }
        };
        self.cx.analyses.invalidate(caller, &Preserved::none());
        self.trails.push((callee, trail));
        if self.queue_copies(&inlined, caller, callee, factor) {
            frequencies.add_copies(self.cx, call, callee, &inlined);
        }
        let name = if matches!(verdict, Verdict::Always(_)) { "AlwaysInline" } else { "Inlined" };
        report.inlined(self.cx, name, (!self.only_mandatory).then_some(&verdict));
        let m = &mut *self.cx.module;
        if m.global(callee).linkage.is_discardable_if_unused()
            && live_uses(m, callee).next().is_none()
        {
            if !is_shared(m, callee) {
                hollow_out(m, callee);
            }
            self.dead.push(callee);
        }
        Ok(())
    }

    /// The verdict, if it is to inline.
    fn advise(&mut self, candidate: Candidate, report: &Report) -> Option<Verdict> {
        if self.only_mandatory {
            let verdict = candidate.judge_by_attributes(self.cx.module, &self.settings);
            let verdict =
                verdict.filter(|it| it.is_in_favour() && candidate.caller != candidate.callee)?;
            report.explain(self.cx, &verdict);
            return Some(verdict);
        }
        let verdict = candidate.judge(self.cx.module, &mut self.cx.analyses, &self.settings);
        if verdict.is_in_favour() {
            report.explain(self.cx, &verdict);
            return Some(verdict);
        }
        if self.cx.host.wants_explanations(candidate.caller) {
            let mut in_full = self.settings;
            in_full.counts_all = true;
            let whole = Some(candidate.judge(self.cx.module, &mut self.cx.analyses, &in_full))
                .filter(|it| !it.is_in_favour());
            report.explain(self.cx, whole.as_ref().unwrap_or(&verdict));
        }
        report.declined(self.cx, &verdict);
        self.mark(candidate.call, &|| report.cost_text(&verdict));
        None
    }

    /// Returns whether any of the calls that were copied from `callee` may be inlined in turn.
    fn queue_copies(
        &mut self,
        inlined: &Inlined,
        caller: Function,
        callee: Function,
        factor: i32,
    ) -> bool {
        let (trail, before) = (Some(self.trails.len() - 1), self.queue.len());
        for &call in inlined.calls.iter().rev() {
            let m = &mut *self.cx.module;
            let target = m.called_function(call).or_else(|| virtual_calls::make_direct(m, call));
            let Some(target) = target.filter(|&it| m.has_body(it)) else { continue };
            self.queue.push(Waiting { call, caller, trail });
            if !self.is_here(callee) && self.component_of(target) == self.component_of(callee) {
                let growth = self.cx.options.count(&CIRCLE_FACTOR).unwrap_or(2) as i32;
                let m = &mut *self.cx.module;
                let dearer =
                    m.string_attribute(COST_FACTOR, factor.wrapping_mul(growth).to_string());
                m.add_call_attr(call, AttrPlace::Function, dearer);
            }
        }
        self.queue.len() > before
    }
}

/// Whether the function can go only with the rest of its comdat.
fn is_shared(m: &Module, function: Function) -> bool {
    m.global(function).comdat.is_some() && !m.global(function).linkage.is_local()
}

/// Its calls go at once, as they may be what keeps another from being the last.
fn hollow_out(m: &mut Module, function: Function) {
    m.drop_body(function);
    let block = m.add_block(function, "", None);
    m.build_raw(Position::End(block)).unreachable();
}
