//! `deadargelim`: takes from local functions the parameters and results that nothing needs.

mod liveness;
mod reshape;

use wavepass_analysis::calls::{direct_calls, has_exact_body, is_address_taken};
use wavepass_ir::{AttrKind, AttrPlace, Function, Intrinsic, Module};
use wavepass_pipeline::{Context, PassEntry, PassResult, Preserved};

use self::liveness::{Liveness, Slot, result_types};
use self::reshape::Shape;
use crate::signature::{
    UNDEFINED_IF_BROKEN, has_must_tail_call, mention_parameter, remark_on, without_kinds,
};

const NAME: &str = "deadargelim";

pub const PASS: PassEntry = PassEntry::module(NAME, "DeadArgumentEliminationPass", run)
    .describe("Removes the parameters and results of local functions that nothing needs")
    .subset("removing a part of the result of an invoke");

fn run(cx: &mut Context) -> PassResult {
    let mut changed = false;
    for function in cx.module.definitions().collect::<Vec<_>>() {
        if ignores_variable_arguments(cx.module, function) {
            let params = vec![true; cx.module.args(function).len()];
            reshape::apply(
                cx.module,
                function,
                &Shape { params, results: None, drops_variadic: true },
            );
            changed = true;
        }
    }
    let liveness = Liveness::of(cx.module);
    for function in cx.module.definitions().collect::<Vec<_>>() {
        if liveness.is_free(function)
            && let Some(shape) = needed_shape(cx, function, &liveness)
        {
            reshape::apply(cx.module, function, &shape);
            changed = true;
        }
    }
    for function in cx.module.definitions().collect::<Vec<_>>() {
        if !liveness.is_free(function) || cx.module.signature(cx.module[function].ty).variadic {
            changed |= pass_poison_for_unused(cx.module, function);
        }
    }
    Ok(Preserved::none().if_changed(changed))
}

fn ignores_variable_arguments(m: &Module, function: Function) -> bool {
    m.signature(m[function].ty).variadic
        && m.global(function).linkage.is_local()
        && !is_address_taken(m, function)
        && !m.function_has_attr(function, AttrKind::Naked)
        && !has_must_tail_call(m, function)
        && !m.function_insts(function).any(|it| m.called_intrinsic(it) == Some(Intrinsic::VA_START))
}

/// `None` if the function needs all that it has.
fn needed_shape(cx: &mut Context, function: Function, liveness: &Liveness) -> Option<Shape> {
    let (mut params, mut returns_param) = (Vec::new(), false);
    for (index, param) in cx.module.args(function).enumerate() {
        params.push(liveness.is_live((function, Slot::Param(index))));
        returns_param |= params[index] && cx.module.arg_attrs(param).has(AttrKind::Returned);
        if !params[index] {
            remark_on(cx, function, (NAME, "ArgumentRemoved"), &|m, remark| {
                mention_parameter(m, remark.text("eliminating argument "), param)
            });
        }
    }
    let mut results = Vec::new();
    for index in (0..result_types(cx.module, function)?.len()).filter(|_| !returns_param) {
        if liveness.is_live((function, Slot::Result(index))) {
            results.push(index);
        } else {
            remark_on(cx, function, (NAME, "ReturnValueRemoved"), &|_, remark| {
                remark.text("removing return value ").text(index)
            });
        }
    }
    let shape =
        Shape { params, results: (!returns_param).then_some(results), drops_variadic: false };
    (shape.ty(cx.module, function) != cx.module[function].ty).then_some(shape)
}

/// For a function whose type must stay.
fn pass_poison_for_unused(m: &mut Module, function: Function) -> bool {
    use AttrKind::*;
    if !has_exact_body(m, function) || m.function_has_attr(function, Naked) || m.is_unused(function)
    {
        return false;
    }
    let (calls, before, mut changed) = (direct_calls(m, function), m[function].attrs, false);
    for (index, param) in m.args(function).enumerate() {
        let is_special = [SwiftError, ByVal, InAlloca, Preallocated]
            .iter()
            .any(|&it| m.arg_attrs(param).has(it));
        if is_special || !m.is_unused(param) {
            continue;
        }
        let (poison, place) = (m.poison(m.ty(param)), AttrPlace::Param(index));
        changed |= m.is_used_by_metadata(param) || !calls.is_empty();
        m.replace_all_uses(param, poison);
        m[function].attrs = without_kinds(m, m[function].attrs, place, UNDEFINED_IF_BROKEN);
        for &call in &calls {
            m.set_operand(call, index, poison);
            m.call_site_mut(call).attrs =
                without_kinds(m, m.call_site(call).attrs, place, UNDEFINED_IF_BROKEN);
        }
    }
    changed || m[function].attrs != before
}
