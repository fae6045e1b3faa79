//! Rules for any call: its attributes, its signature and whether it is defined.

use wavepass_analysis::tracking::allocated_bytes;
use wavepass_analysis::tracking::is_null_defined;
use wavepass_ir::{Align, AttrKind, AttrPlace, Attribute, CallingConv, TailKind};

use crate::instcombine::prelude::*;

/// `call f()` → `call f() nounwind`, in a function or of assembly that does not unwind
#[rule]
pub fn inherit_nounwind(c: &mut Combiner, call: Value) -> Outcome {
    let inst = call.as_inst().filter(|&inst| !c.call_has_attr(inst, AttrKind::NoUnwind))?;
    let is_plain_assembly = c.callee(inst).as_asm().is_some_and(|asm| !c[asm].can_unwind);
    (is_plain_assembly || c.function_has_attr(c.function, AttrKind::NoUnwind)).then_some(())?;
    c.add_call_attr(inst, AttrPlace::Function, AttrKind::NoUnwind);
    Some(Changed)
}

/// `alloc(64)` → `dereferenceable_or_null(64) alloc(64)`, by `allocsize` and `allocalign`
#[rule]
pub fn describe_allocation(c: &mut Combiner, call: Value) -> Outcome {
    let inst = call.as_inst().filter(|_| c.is_ptr(c.ty(call)))?;
    let kind = match c.call_has_attr_at(inst, AttrPlace::Return, AttrKind::NonNull) {
        true => AttrKind::Dereferenceable,
        false => AttrKind::DereferenceableOrNull,
    };
    if let Some(size) = allocated_bytes(c, inst)
        .filter(|&size| size > 0 && !c.call_has_attr_at(inst, AttrPlace::Return, kind))
    {
        c.add_call_attr(inst, AttrPlace::Return, Attribute::Int(kind, size));
        return Some(Changed);
    }
    let index = (0..c.call_args(inst).len())
        .find(|&index| c.call_has_attr_at(inst, AttrPlace::Param(index), AttrKind::AllocAlign))?;
    let log2 = c.as_int(c.operand(inst, index))?.exact_log2().filter(|&log2| log2 < 32)?;
    raise_result_alignment(c, log2)
}

/// Promises that the result of the current call has this many low zeros, if that is news.
pub fn raise_result_alignment(c: &mut Combiner, log2: u32) -> Outcome {
    let promised = c
        .call_attrs(c.current, AttrPlace::Return)
        .iter()
        .find_map(|attrs| attrs.align())
        .unwrap_or(Align::ONE);
    (log2.min(32) > promised.log2()).then(|| {
        c.add_call_attr(
            c.current,
            AttrPlace::Return,
            Attribute::Int(AttrKind::Alignment, 1 << log2.min(32)),
        );
        Changed
    })
}

/// `f(p)` → `f(nonnull p)` if `p` cannot be null, and `f(nonnull (q ? p : null))` → `f(nonnull p)`
#[rule]
pub fn mark_non_null_arguments(c: &mut Combiner, call: Value) -> Outcome {
    let (inst, mut result) = (call.as_inst()?, None);
    for index in 0..c.call_args(inst).len() {
        let (arg, place) = (c.operand(inst, index), AttrPlace::Param(index));
        if !c.is_ptr(c.ty(arg)) {
            continue;
        }
        let is_read = c.call_has_attr_at(inst, place, AttrKind::Dereferenceable);
        if c.call_has_attr_at(inst, place, AttrKind::NonNull)
            || (is_read && !is_null_defined(c, Some(c.function), c.ty(arg)))
        {
            if let Some(simpler) = c.without_null(arg, is_read) {
                result = c.change(index, simpler);
            }
        } else if c.facts().is_non_zero(arg) {
            c.add_call_attr(inst, place, AttrKind::NonNull);
            result = Some(Changed);
        }
    }
    result
}

/// `call float @f(float x)` → `bitcast call i32 @f(bitcast x)`, if that is the type of `f`
#[rule]
pub fn match_signature(c: &mut Combiner, call: Value) -> Outcome {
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
pub fn drop_convergent(c: &mut Combiner, call: Value) -> Outcome {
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
pub fn drop_undefined_call(c: &mut Combiner, call: Value) -> Outcome {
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
pub fn use_returned_argument(c: &mut Combiner, call: Value) -> Outcome {
    let is_replaceable =
        !c.is_unused(call) && c.call_site(call.as_inst()?).tail != Some(TailKind::MustTail);
    let (arg, ty) = (c.returned_argument(call).filter(|_| is_replaceable)?, c.ty(call));
    let is_same_bits = c.is_vector(ty)
        && c.is_vector(c.ty(arg))
        && c.reinterpreting_cast(c.ty(arg), ty) == Some(BitCast);
    (c.ty(arg) == ty || is_same_bits).then(|| Replaced(c.cast(BitCast, arg, ty, "")))
}

/// `call f() ["kcfi"(n)]` → `call f()`: a direct call needs no check of its target
#[rule]
pub fn drop_target_check(c: &mut Combiner, call: Value) -> Outcome {
    let inst = call.as_inst().filter(|&inst| c.callee(inst).is_constant())?;
    let place = c.bundles(inst).position(|(tag, _)| &c[tag] == b"kcfi")?;
    Some(Made(c.without_bundle(inst, place)))
}
