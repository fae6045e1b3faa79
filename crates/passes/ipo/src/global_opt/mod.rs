//! `globalopt`: simplifies the functions, variables and aliases whose uses are all in sight.

mod accesses;
mod aliases;
mod evaluate;
mod memory;
mod shrink;
mod split;
mod usage;
mod variables;

use rustc_hash::FxHashSet;
use wavepass_analysis::calls::{direct_calls, is_address_taken};
use wavepass_analysis::comdat_of;
use wavepass_analysis::fold::fold_constant;
use wavepass_ir::{
    AttrKind, AttrPlace, CallingConv, Comdat, Function, Global, Linkage, Module, UnnamedAddr,
};
use wavepass_pipeline::{Context, PassEntry, PassResult, Preserved};
use wavepass_transform::remove_unreachable_blocks;

use self::usage::Usage;
use crate::constructors::remove_constructors;
use crate::signature::{any_param_has, has_must_tail_call, is_must_tail, without_kinds};

pub const PASS: PassEntry = PassEntry::module("globalopt", "GlobalOptPass", run)
    .describe("Folds, splits and erases local variables, runs constructors, and gives local functions fastcc")
    .subset("heap memory that a variable points to, atexit, inalloca and preallocated, and what only CPUs have");

fn run(cx: &mut Context) -> PassResult {
    let (mut changed, mut stuck_priority) = (false, None);
    loop {
        let pinned = pinned_comdats(cx.module);
        let mut progress = false;
        for function in cx.module.functions().collect::<Vec<_>>() {
            progress |= improve_function(cx, function, &pinned);
        }
        // A constructor must not run before one of an earlier priority that stays.
        let mut run_now = |m: &mut Module, priority, function| {
            let is_done =
                stuck_priority.is_none_or(|it| it == priority) && evaluate::run(m, function);
            stuck_priority = stuck_priority.or((!is_done).then_some(priority));
            is_done
        };
        progress |= remove_constructors(cx.module, &mut run_now).is_some();
        for variable in cx.module.variables().collect::<Vec<_>>() {
            let m = &mut *cx.module;
            if let Some(initial) = m.initializer(variable)
                && let folded = fold_constant(m, initial)
                && folded != initial
            {
                m.set_initializer(variable, Some(folded));
                changed = true;
            }
            progress |=
                erase_if_unneeded(m, variable.into(), &pinned) || improve(cx, variable.into());
        }
        progress |= aliases::resolve(cx.module, &pinned);
        changed |= aliases::tidy_used_lists(cx.module) || progress;
        if !progress {
            break;
        }
    }
    for function in cx.module.definitions().filter(|_| changed) {
        cx.analyses.invalidate(function, &Preserved::cfg());
    }
    Ok(Preserved::functions().if_changed(changed))
}

/// Those with a member that is needed.
fn pinned_comdats(m: &Module) -> FxHashSet<Comdat> {
    let is_needed =
        |&it: &Global| !m.global(it).linkage.is_discardable_if_unused() || !m.is_unused(it);
    m.globals().filter(is_needed).filter_map(|it| comdat_of(m, it)).collect()
}

fn erase_if_unneeded(m: &mut Module, global: Global, pinned: &FxHashSet<Comdat>) -> bool {
    // Nothing outside could name it.
    if !m.has_name(global) && !m.is_declaration(global) && !m.global(global).linkage.is_local() {
        m.set_linkage(global, Linkage::Internal);
    }
    m.remove_dead_constant_users(global);
    let linkage = m.global(global).linkage;
    let is_unneeded = m.is_unused(global)
        && (linkage.is_discardable_if_unused() || m.is_declaration(global))
        && (linkage.is_local() || comdat_of(m, global).is_none_or(|it| !pinned.contains(&it)));
    if is_unneeded {
        m.erase_global(global);
    }
    is_unneeded
}

fn improve_function(cx: &mut Context, function: Function, pinned: &FxHashSet<Comdat>) -> bool {
    if cx.module.function_has_attr(function, AttrKind::Naked) {
        return false;
    }
    let is_erased = erase_if_unneeded(cx.module, function.into(), pinned);
    let mut changed =
        is_erased || cx.module.has_body(function) && remove_unreachable_blocks(cx.module, function);
    if changed {
        cx.analyses.invalidate(function, &Preserved::none());
    }
    if !is_erased {
        changed |= improve(cx, function.into());
        changed |= loosen_convention(cx.module, function);
    }
    changed
}

/// A function whose calls are all known need not follow the usual convention.
fn loosen_convention(m: &mut Module, function: Function) -> bool {
    let is_usual = matches!(m[function].conv, CallingConv::C | CallingConv::X86_THISCALL);
    let nested =
        m.args(function).position(|it| m.arg_attrs(it).has(AttrKind::Nest)).map(AttrPlace::Param);
    if !m.global(function).linkage.is_local()
        || !is_usual && nested.is_none()
        || any_param_has(m, function, AttrKind::Preallocated)
        || is_address_taken(m, function)
    {
        return false;
    }
    let calls = direct_calls(m, function);
    let goes_fast = is_usual
        && !m.signature(m[function].ty).variadic
        && !calls.iter().any(|&call| is_must_tail(m, call))
        && !has_must_tail_call(m, function);
    if goes_fast {
        m[function].conv = CallingConv::FAST;
        calls.iter().for_each(|&call| m.call_site_mut(call).conv = CallingConv::FAST);
    }
    if let Some(place) = nested {
        m.remove_attr(function, place, AttrKind::Nest);
        for call in calls {
            m.call_site_mut(call).attrs =
                without_kinds(m, m.call_site(call).attrs, place, &[AttrKind::Nest]);
        }
    }
    goes_fast || nested.is_some()
}

/// Acts on how a function or a variable is used.
fn improve(cx: &mut Context, global: Global) -> bool {
    let m = &mut *cx.module;
    let is_local = m.global(global).linkage.is_local();
    let variable = global.value().as_variable().filter(|&it| is_local && !m[it].constant);
    let unnamed = Some(if is_local { UnnamedAddr::Global } else { UnnamedAddr::Local });
    let may_be_marked =
        ![unnamed, Some(UnnamedAddr::Global)].contains(&m.global(global).unnamed_addr);
    if m.name(global).starts_with(b"llvm.") || variable.is_none() && !may_be_marked {
        return false;
    }
    let Some(usage) = Usage::of(m, global) else { return false };
    let is_marked = may_be_marked && !usage.is_compared;
    if is_marked {
        m.global_mut(global).unnamed_addr = unnamed;
    }
    variable.is_some_and(|it| variables::improve(cx, it, &usage)) || is_marked
}
