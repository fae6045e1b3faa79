//! Rules for calls.

pub mod amdgpu;
mod floats;
mod integers;
mod nvptx;

use wavepass_analysis::tracking::{
    intrinsic_propagates_poison, is_null_defined, is_safe_to_speculate,
};
use wavepass_ir::{AttrKind, AttrPlace, CallingConv, TailKind};
use wavepass_target::Subtarget;

use crate::instcombine::memory::transfers;
use crate::instcombine::prelude::*;
use crate::instcombine::shared::cases::{into_phi, into_select};
use crate::instcombine::shared::demanded_lanes;

pub static RULES: Rules = rules! {
    inherit_nounwind,
    transfers::drop_empty_transfer,
    transfers::keep_volatile_transfer,
    demanded_lanes::simplify_lanes,
    constant_argument_last,
    transfers::raise_alignment,
    transfers::transfer_as_scalar,
    transfers::describe_accessed_bytes,
    transfers::drop_empty_lifetime,
    split_assumption,
    combine_intrinsic,
    call_on_cases,
    mark_non_null_arguments,
    match_signature,
    drop_convergent,
    drop_undefined_call,
    use_returned_argument,
};

/// `call f()` → `call f() nounwind`, in a function or of assembly that does not unwind
#[rule]
fn inherit_nounwind(c: &mut Combiner, call: Value) -> Outcome {
    let inst = call.as_inst().filter(|&inst| !c.call_has_attr(inst, AttrKind::NoUnwind))?;
    let is_plain_assembly = c.callee(inst).as_asm().is_some_and(|asm| !c[asm].can_unwind);
    (is_plain_assembly || c.function_has_attr(c.function, AttrKind::NoUnwind)).then_some(())?;
    c.add_call_attr(inst, AttrPlace::Function, AttrKind::NoUnwind);
    Some(Changed)
}

/// `smax(c, x)` → `smax(x, c)`
#[rule]
fn constant_argument_last(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(intrinsic, constant(a), b) if intrinsic.is_commutative() && !b.is_constant() => {
            c.set(value, 0, b);
            c.change(1, a)
        }
    }
}

/// `assume(p && q)` → `assume(p); assume(q)`
#[rule]
fn split_assumption(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(ASSUME, logical(And, p, q)) if c.bundles(c.current).next().is_none() => {
            for part in [p, q] {
                let assume = c.new_call(Intrinsic::ASSUME, &[], &[part], Flags::empty());
                c.place(assume, "");
                c.learn_from(assume.as_inst()?);
            }
            Some(Erased)
        }
    }
}

/// The arithmetic intrinsics, and those of the module's target, have lists of their own.
#[rule]
fn combine_intrinsic(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(_) => c
            .apply(&floats::RULES, value)
            .or_else(|| c.apply(&integers::RULES, value))
            .or_else(|| match c.target() {
                Subtarget::Amdgcn(_) => c.apply(&amdgpu::RULES, value),
                Subtarget::Nvptx => c.apply(&nvptx::RULES, value),
                _ => None,
            }),
    }
}

/// `f(p ? a : b)` → `p ? f(a) : f(b)`, and the same for a phi, for an intrinsic without effects
#[rule]
fn call_on_cases(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(intrinsic) if is_safe_to_speculate(c, c.current) => {
            let is_lanewise = intrinsic_propagates_poison(intrinsic);
            Values::from_slice(c.call_args(c.current)).into_iter().find_map(|arg| {
                let may_split =
                    is!(c, arg, select(p, _, _) if is_lanewise || !c.is_vector(c.ty(p)));
                if may_split { into_select(c, arg, false) } else { into_phi(c, arg) }
            })
        }
    }
}

/// `f(p)` → `f(nonnull p)`, if `p` cannot be null
#[rule]
fn mark_non_null_arguments(c: &mut Combiner, call: Value) -> Outcome {
    let (inst, mut result) = (call.as_inst()?, None);
    for index in 0..c.call_args(inst).len() {
        let (arg, place) = (c.operand(inst, index), AttrPlace::Param(index));
        if c.is_ptr(c.ty(arg))
            && !c.call_has_attr_at(inst, place, AttrKind::NonNull)
            && c.facts().is_non_zero(arg)
        {
            c.add_call_attr(inst, place, AttrKind::NonNull);
            result = Some(Changed);
        }
    }
    result
}

/// `call float @f(float x)` → `bitcast call i32 @f(bitcast x)`, if that is the type of `f`
#[rule]
fn match_signature(c: &mut Combiner, call: Value) -> Outcome {
    let (inst, mut site) = call.as_inst().map(|inst| (inst, c.call_site(inst)))?;
    let callee = c
        .callee(inst)
        .as_function()
        .filter(|&callee| c[callee].ty != site.ty && c.has_body(callee))?;
    let (result, mut operands) = (c.return_type(callee), Values::from_slice(c.operands(call)));
    let params: Vec<Type> = c.args(callee).map(|arg| c.ty(arg)).collect();
    let keeps_attrs = |place| {
        c.attrs_at(site.attrs, place)
            .iter()
            .all(|attribute| attribute.kind() == Some(AttrKind::NoUndef))
    };
    let converts = |from, to, place| {
        from == to || (c.reinterpreting_cast(from, to).is_some() && keeps_attrs(place))
    };
    (params.len() == c.call_args(inst).len()
        && !c.signature(c[callee].ty).variadic
        && site.tail != Some(TailKind::MustTail)
        && (converts(result, c.ty(call), AttrPlace::Return)
            || (c.is_unused(call) && keeps_attrs(AttrPlace::Return)))
        && params
            .iter()
            .enumerate()
            .all(|(index, &to)| converts(c.ty(operands[index]), to, AttrPlace::Param(index))))
    .then_some(())?;
    for (arg, to) in operands.iter_mut().zip(params) {
        *arg = c.cast(c.reinterpreting_cast(c.ty(*arg), to)?, *arg, to, "");
    }
    site.ty = c[callee].ty;
    if result == Type::VOID {
        site.attrs = c.with_attr_set(site.attrs, AttrPlace::Return, c.attr_set([]));
    }
    let direct = c.emit_op(Op::Call(site), Flags::empty(), result, &operands, b"");
    if result != Type::VOID {
        c.take_name(direct, call);
    }
    if !c.is_unused(call) {
        let converted = c.cast(c.reinterpreting_cast(result, c.ty(call))?, direct, c.ty(call), "");
        c.replace(call, converted);
    }
    Some(Erased)
}

/// `call f() convergent` → `call f()`, if `f` is not convergent
#[rule]
fn drop_convergent(c: &mut Combiner, call: Value) -> Outcome {
    let inst = call.as_inst()?;
    let (callee, attrs) = (c.called_function(inst)?, c.call_site(inst).attrs);
    let own = c.attrs_at(attrs, AttrPlace::Function);
    (own.has(AttrKind::Convergent)
        && !c.function_has_attr(callee, AttrKind::Convergent)
        && c[callee].intrinsic().is_none())
    .then_some(())?;
    let kept = c.attr_set(
        own.iter().filter(|attribute| attribute.kind() != Some(AttrKind::Convergent)).cloned(),
    );
    c.set_call_attrs(inst, c.with_attr_set(attrs, AttrPlace::Function, kept));
    Some(Changed)
}

/// A call of null, or by another convention than the callee's → `store true, poison`
#[rule]
fn drop_undefined_call(c: &mut Combiner, call: Value) -> Outcome {
    let (callee, conv) = (c.callee(call.as_inst()?), c.call_site(call.as_inst()?).conv);
    let is_mismatch = |own: CallingConv| {
        own != conv
            && ![own, conv]
                .iter()
                .any(|conv| conv.keyword().is_some_and(|word| word.starts_with("arm_")))
    };
    let is_undefined = match callee.as_function() {
        Some(function) => c.has_body(function) && is_mismatch(c[function].conv),
        None => {
            c.is_undef_or_poison(callee)
                || (c.is_null(callee) && !is_null_defined(c, Some(c.function), c.ty(callee)))
        }
    };
    is_undefined.then(|| c.mark_unreachable())?
}

/// `f(returned x)` → `x`, for the uses of the call
#[rule]
fn use_returned_argument(c: &mut Combiner, call: Value) -> Outcome {
    let is_replaceable =
        !c.is_unused(call) && c.call_site(call.as_inst()?).tail != Some(TailKind::MustTail);
    c.returned_argument(call).filter(|&arg| is_replaceable && c.ty(arg) == c.ty(call)).map(Replaced)
}
