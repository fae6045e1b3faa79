//! `always-inline`: inlines every call that is marked `alwaysinline`, itself or by its callee.

use rustc_hash::FxHashSet;
use wavepass_ir::{AttrKind, AttrPlace, Field, Function, Inst, Md, Module};
use wavepass_pipeline::{
    Context, Message, PassEntry, PassResult, Preserved, Remark, RemarkKind, SourceLocation,
};
use wavepass_transform::{InlineOptions, is_inlinable};

pub const PASS: PassEntry = PassEntry::module("always-inline", "AlwaysInlinerPass", run)
    .describe("Inlines the calls and functions that are marked alwaysinline")
    .subset(
        "calls that involve llvm.experimental.deoptimize, an Objective-C bundle or a change to strictfp, which it refuses",
    )
    .switches(super::SWITCHES);

fn run(cx: &mut Context) -> PassResult {
    let (mut changed, mut dead_in_comdats) = (false, FxHashSet::default());
    for function in cx.module.definitions().collect::<Vec<_>>() {
        let m = &*cx.module;
        let calls: Vec<Inst> = marked_calls(m, function).collect();
        let is_marked = m.function_has_attr(function, AttrKind::AlwaysInline);
        let is_coroutine = m.function_has_attr(function, AttrKind::PresplitCoroutine);
        if calls.is_empty() && !is_marked || is_coroutine || !is_inlinable(m, function) {
            continue;
        }
        for call in calls {
            changed |= inline_and_report(cx, call, function)?;
        }
        let m = &mut *cx.module;
        m.remove_dead_constant_users(function);
        let linkage = m.global(function).linkage;
        if is_marked && linkage.is_discardable_if_unused() && m.is_unused(function) {
            if m.global(function).comdat.is_some() {
                dead_in_comdats.insert(function);
            } else {
                m.erase_global(function);
                changed = true;
            }
        }
    }
    changed |= erase_dead_comdats(cx.module, &dead_in_comdats);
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

/// A comdat goes whole or not at all.
fn erase_dead_comdats(m: &mut Module, dead: &FxHashSet<Function>) -> bool {
    let live =
        m.globals().filter(|it| it.value().as_function().is_none_or(|it| !dead.contains(&it)));
    let kept: FxHashSet<_> = live.map(|it| m.global(it).comdat).collect();
    let doomed =
        m.functions().filter(|it| dead.contains(it) && !kept.contains(&m.global(*it).comdat));
    let doomed: Vec<Function> = doomed.collect();
    doomed.iter().for_each(|&function| m.erase_global(function));
    !doomed.is_empty()
}

fn inline_and_report(cx: &mut Context, call: Inst, callee: Function) -> Result<bool, Message> {
    let (caller, loc, origin) =
        (cx.module.function_of(call), cx.module[call].loc, cx.module[call].origin);
    let options = InlineOptions {
        mark_lifetimes: true,
        merge_attributes: true,
        trust_memory_effects: true,
        ..super::chosen_options(cx.options)
    };
    let outcome = super::inline(cx, call, options)?;
    let (kind, name, verb) = match outcome {
        Ok(()) => (RemarkKind::Passed, "Inlined", "' inlined into '"),
        Err(_) => (RemarkKind::Missed, "NotInlined", "' is not inlined into '"),
    };
    if let Some(caller) = caller.filter(|_| cx.host.wants_remarks(kind, "inline")) {
        let m = &*cx.module;
        let remark = Remark::new(kind, "inline", name, caller)
            .at(origin, loc.and_then(|it| SourceLocation::of(m, it)))
            .text("'")
            .value("Callee", String::from_utf8_lossy(m.name(callee)))
            .text(verb)
            .value("Caller", String::from_utf8_lossy(m.name(caller)));
        let remark = match outcome {
            Err(reason) => remark.text("': ").value("Reason", reason),
            Ok(()) => {
                let remark = remark.text("'").text(" with ").text("(cost=always)").text(": ");
                with_call_site(m, remark.value("Reason", "always inline attribute"), loc)
            }
        };
        cx.host.remark(remark, m);
    }
    Ok(outcome.is_ok())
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
