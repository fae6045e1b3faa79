//! Which functions the pass may reason about, and who calls them.

use wavepass_analysis::calls::has_exact_body;
use wavepass_ir::{AttrKind, CallingConv, Function, Inst, Module, Op, Use};

pub(super) fn is_left_alone(m: &Module, function: Function) -> bool {
    [AttrKind::Naked, AttrKind::OptimizeNone]
        .into_iter()
        .any(|it| m.function_has_attr(function, it))
}

/// Whether what the body shows holds for each call of the function.
pub(super) fn is_examined(m: &Module, function: Function) -> bool {
    let is_kernel = m[function].conv == CallingConv::AMDGPU_KERNEL;
    (has_exact_body(m, function) || is_kernel && m.has_body(function))
        && !is_left_alone(m, function)
}

/// The calls of `function`, if there is no other way into it.
pub(super) fn all_calls(m: &Module, function: Function) -> Option<Vec<Inst>> {
    m.global(function).linkage.is_local().then_some(())?;
    let (mut uses, mut calls): (Vec<Use>, _) = (m.uses(function).collect(), Vec::new());
    let mut next = 0;
    while let Some(&slot) = uses.get(next) {
        next += 1;
        let user = m.user(slot);
        if m.is_const_expr(user) && matches!(m.op(user), Some(Op::Cast(_))) && m.is_ptr(m.ty(user))
        {
            uses.extend(m.uses(user));
            continue;
        }
        let call = user.as_inst().filter(|_| m.is_callee_use(slot))?;
        let mut pairs = m.args(function).zip(m.call_args(call));
        pairs.all(|(param, &arg)| m.ty(param) == m.ty(arg)).then(|| calls.push(call))?;
    }
    Some(calls)
}

/// The same, if the function may also be changed to suit them.
pub(super) fn binding_calls(m: &Module, function: Function) -> Option<Vec<Inst>> {
    all_calls(m, function).filter(|_| is_examined(m, function))
}
