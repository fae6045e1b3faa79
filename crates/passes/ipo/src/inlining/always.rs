//! `always-inline`: inlines every call that is marked `alwaysinline`, itself or by its callee.

use wavepass_ir::{AttrKind, AttrPlace, Function, Inst, Module};
use wavepass_pipeline::{
    Context, Message, ModulePass, Parameters, PassEntry, PassResult, Preserved,
};
use wavepass_transform::{InlineOptions, inlining_obstacle};

use super::report::Report;
use crate::inline_cost::Verdict;
use crate::linkage::in_dead_comdats;

pub const PASS: PassEntry = PassEntry::module_with("always-inline", "AlwaysInlinerPass", &["[no-]lifetimes"], build)
    .describe("Inlines the calls and functions that are marked alwaysinline")
    .required()
    .subset(
        "calls that involve llvm.experimental.deoptimize, an Objective-C bundle or a change to strictfp, which it refuses",
    )
    .switches(super::SWITCHES);

/// `no-lifetimes` is how `-O0` has it, which LLVM's text cannot say.
fn build(parameters: &Parameters) -> Result<ModulePass, String> {
    let mark_lifetimes = parameters.flag("lifetimes", true);
    Ok(Box::new(move |cx| {
        run(cx, InlineOptions { mark_lifetimes, ..super::chosen_options(cx.options).of_inliners() })
    }))
}

fn run(cx: &mut Context, options: InlineOptions) -> PassResult {
    let (mut changed, mut dead_in_comdats) = (false, Vec::new());
    for function in cx.module.definitions().collect::<Vec<_>>() {
        let m = &*cx.module;
        let calls: Vec<Inst> = marked_calls(m, function).collect();
        let is_marked = m.function_has_attr(function, AttrKind::AlwaysInline);
        let is_coroutine = m.function_has_attr(function, AttrKind::PresplitCoroutine);
        if calls.is_empty() && !is_marked
            || is_coroutine
            || inlining_obstacle(m, function).is_some()
        {
            continue;
        }
        for call in calls {
            changed |= inline_and_report(cx, call, function, options)?;
        }
        let m = &mut *cx.module;
        m.remove_dead_constant_users(function);
        let linkage = m.global(function).linkage;
        if is_marked && linkage.is_discardable_if_unused() && m.is_unused(function) {
            if m.global(function).comdat.is_some() {
                dead_in_comdats.push(function);
            } else {
                m.erase_global(function);
                changed = true;
            }
        }
    }
    for function in in_dead_comdats(cx.module, dead_in_comdats) {
        cx.module.erase_global(function);
        changed = true;
    }
    Ok(Preserved::none().if_changed(changed))
}

fn marked_calls(m: &Module, function: Function) -> impl Iterator<Item = Inst> {
    let calls = m
        .uses(function)
        .filter(|&slot| m.is_callee_use(slot))
        .filter_map(|it| m.user(it).as_inst());
    calls.filter(move |&call| {
        m.called_function(call) == Some(function)
            && m.call_has_attr(call, AttrKind::AlwaysInline)
            && !m.attrs_at(m.call_site(call).attrs, AttrPlace::Function).has(AttrKind::NoInline)
    })
}

fn inline_and_report(
    cx: &mut Context,
    call: Inst,
    callee: Function,
    options: InlineOptions,
) -> Result<bool, Message> {
    let report = Report::on(cx.module, call, callee);
    let verdict = Verdict::Always("always inline attribute");
    report.explain(cx, &verdict);
    let outcome = super::inline(cx, call, options)?;
    match outcome {
        Ok(_) => report.inlined(cx, "AlwaysInline", Some(&verdict)),
        Err(reason) => report.failed(cx, "' is not inlined into '", reason),
    }
    Ok(outcome.is_ok())
}
