//! The attributes that are deduced from callers, or for declarations.

use wavepass_analysis::WholeModule;
use wavepass_analysis::calls::{CallGraph, has_exact_body, is_address_taken};
use wavepass_ir::{AttrKind, Function, Linkage, Module, Triple};
use wavepass_pipeline::{Context, PassEntry, PassResult, Preserved};
use wavepass_target::Family;

use super::behaviour::{add_implied, may_call_back};
use super::runtime;

pub const FROM_CALLERS: PassEntry =
    PassEntry::module("rpo-function-attrs", "ReversePostOrderFunctionAttrsPass", from_callers)
        .describe("Marks an internal function norecurse if all its callers are");

pub const WHEN_LINKED: PassEntry =
    PassEntry::module("norecurse-lto-inference", "NoRecurseLTOInferencePass", when_linked)
        .describe("Marks local functions norecurse, given that the module is the whole program");

pub const DECLARATIONS: PassEntry = PassEntry::module(
    "inferattrs",
    "InferFunctionAttrsPass",
    declarations,
)
.describe("Gives declarations the attributes that the runtime promises, or that follow from theirs")
.subset("the C library, which SPIR-V and CPUs are taken to have");

/// The functions that are in no circle of calls with others, or of references either; callees first.
fn lone_functions(graph: &CallGraph, in_no_circle: bool) -> Vec<Function> {
    let circles = (0..graph.circle_count())
        .map(|it| graph.circle(it))
        .filter(|it| !in_no_circle || it.len() == 1);
    circles
        .flatten()
        .map(|&it| graph.functions(it))
        .filter(|it| it.len() == 1)
        .map(|it| it[0])
        .collect()
}

fn from_callers(cx: &mut Context) -> PassResult {
    let (graph, m) = (cx.analyses.get::<CallGraph>(cx.module, WholeModule), &mut *cx.module);
    let mut changed = false;
    for function in lone_functions(&graph, false).into_iter().rev() {
        let is_safe_call = |slot| {
            m.is_callee_use(slot)
                && m.function_of(m.user(slot))
                    .is_some_and(|it| m.function_has_attr(it, AttrKind::NoRecurse))
        };
        if m.global(function).linkage == Linkage::Internal && m.uses(function).all(is_safe_call) {
            changed |= mark(m, function);
        }
    }
    Ok(Preserved::none().and::<CallGraph>().if_changed(changed))
}

fn when_linked(cx: &mut Context) -> PassResult {
    let (graph, m) = (cx.analyses.get::<CallGraph>(cx.module, WholeModule), &mut *cx.module);
    // Such a function could be called back by one that the module does not define.
    let is_exposed = |it: Function| {
        !m.function_has_attr(it, AttrKind::NoRecurse)
            && (!m.global(it).linkage.is_local() || is_address_taken(m, it))
    };
    let is_sealed = !m.definitions().any(is_exposed);
    let mut changed = false;
    for function in lone_functions(&graph, true) {
        let may_recurse = |inst| match m.called_function(inst) {
            Some(callee) if is_sealed => callee == function,
            _ => may_call_back(m, inst, function),
        };
        if has_exact_body(m, function) && !m.function_insts(function).any(may_recurse) {
            changed |= mark(m, function);
        }
    }
    Ok(Preserved::none().and::<CallGraph>().if_changed(changed))
}

fn mark(m: &mut Module, function: Function) -> bool {
    let is_new = !m.function_has_attr(function, AttrKind::NoRecurse);
    if is_new {
        m.add_function_attr(function, AttrKind::NoRecurse);
    }
    is_new
}

fn declarations(cx: &mut Context) -> PassResult {
    let (m, mut changed) = (&mut *cx.module, false);
    let family = Family::of(&Triple::parse(&m.triple));
    for function in m.functions().collect::<Vec<_>>() {
        if !m.has_body(function) && !m.function_has_attr(function, AttrKind::OptimizeNone) {
            let before = m[function].attrs;
            if let Some(family) =
                family.filter(|_| !m.function_has_attr(function, AttrKind::NoBuiltin))
            {
                runtime::describe(m, function, family);
            }
            add_implied(m, function);
            changed |= m[function].attrs != before;
        }
    }
    Ok(Preserved::none().if_changed(changed))
}
