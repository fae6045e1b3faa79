//! Rules for calls, and for the intrinsics of all targets.

use wavepass_analysis::tracking::{is_null_defined, is_safe_to_speculate, returned_argument};
use wavepass_ir::{Access, Align, AttrKind, AttrPlace, Attribute, MdKind};

use super::cases::{into_phi, into_select};
use super::demanded_lanes::simplify_lanes;
use super::loads::reinterpreting_cast;
use super::prelude::*;
use super::{amdgpu, math_calls, nvptx};

use Intrinsic as I;

pub fn visit(c: &mut Combiner, call: Value) -> Option<Value> {
    if is!(c, call, (either (call MEMCPY) (either (call MEMMOVE) (call MEMSET))))
        && c.is_volatile(c.current)
    {
        return rules!(c, call; inherit_nounwind, drop_empty_transfer);
    }
    rules!(c, call; inherit_nounwind, simplify_lanes, constant_argument_last)
        .or_else(|| visit_intrinsic(c, call))
        .or_else(|| rules!(c, call; call_on_cases, mark_non_null_arguments, match_signature, drop_convergent, drop_undefined_call, use_returned_argument))
}

fn visit_intrinsic(c: &mut Combiner, call: Value) -> Option<Value> {
    match c.called_intrinsic(call)? {
        I::MEMCPY | I::MEMMOVE | I::MEMSET => {
            rules!(c, call; drop_empty_transfer, raise_alignment, transfer_as_scalar, describe_accessed_bytes)
        }
        I::LIFETIME_END => rules!(c, call; drop_empty_lifetime),
        I::ASSUME => rules!(c, call; split_assumption),
        _ => math_calls::visit(c, call)
            .or_else(|| amdgpu::visit(c, call))
            .or_else(|| nvptx::visit(c, call)),
    }
}

/// `call f()` → `call f() nounwind`, in a function or of assembly that does not unwind
fn inherit_nounwind(c: &mut Combiner, call: Value) -> Option<Value> {
    let inst = call.as_inst().filter(|&inst| !c.call_has_attr(inst, AttrKind::NoUnwind))?;
    let is_plain_assembly = c.callee(inst).as_asm().is_some_and(|asm| !c[asm].can_unwind);
    (is_plain_assembly || c.function_has_attr(c.function, AttrKind::NoUnwind)).then_some(())?;
    c.add_call_attr(inst, AttrPlace::Function, AttrKind::NoUnwind);
    Some(call)
}

/// A call of null, or by another convention than the callee's → `store true, poison`
fn drop_undefined_call(c: &mut Combiner, call: Value) -> Option<Value> {
    use wavepass_ir::CallingConv;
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
    is_undefined.then(|| c.mark_unreachable(call))?
}

/// `smax(c, x)` → `smax(x, c)`
fn constant_argument_last(c: &mut Combiner, call: Value) -> Option<Value> {
    let (a, b) = c
        .called_intrinsic(call)
        .filter(|&intrinsic| intrinsic.is_commutative())
        .map(|_| c.pair(call))?;
    (a.is_constant() && !b.is_constant()).then(|| {
        c.set_operand(call, 0, b);
        c.set_operand(call, 1, a);
        call
    })
}

/// `f(p)` → `f(nonnull p)`, if `p` cannot be null
fn mark_non_null_arguments(c: &mut Combiner, call: Value) -> Option<Value> {
    let (inst, mut result) = (call.as_inst()?, None);
    for index in 0..c.call_args(inst).len() {
        let (arg, place) = (c.operand(inst, index), AttrPlace::Param(index));
        if c.is_ptr(c.ty(arg))
            && !c.call_has_attr_at(inst, place, AttrKind::NonNull)
            && c.facts().is_non_zero(arg)
        {
            c.add_call_attr(inst, place, AttrKind::NonNull);
            result = Some(call);
        }
    }
    result
}

/// `call f() convergent` → `call f()`, if `f` is not convergent
fn drop_convergent(c: &mut Combiner, call: Value) -> Option<Value> {
    let inst = call.as_inst()?;
    let (callee, attrs) = (c.called_function(inst)?, c.call_site(inst).attrs);
    let is_needless = c.attrs_at(attrs, AttrPlace::Function).has(AttrKind::Convergent)
        && !c.function_has_attr(callee, AttrKind::Convergent)
        && c[callee].intrinsic().is_none();
    let kept = c
        .attrs_at(attrs, AttrPlace::Function)
        .iter()
        .filter(|attribute| attribute.kind() != Some(AttrKind::Convergent))
        .cloned();
    c.call_site_mut(inst).attrs =
        is_needless.then(|| c.with_attr_set(attrs, AttrPlace::Function, c.attr_set(kept)))?;
    Some(call)
}

/// `f(returned x)` → `x`, for the uses of the call
fn use_returned_argument(c: &mut Combiner, call: Value) -> Option<Value> {
    let is_replaceable = !c.is_unused(call)
        && c.call_site(call.as_inst()?).tail != Some(wavepass_ir::TailKind::MustTail);
    returned_argument(c, call).filter(|&arg| is_replaceable && c.ty(arg) == c.ty(call))
}

/// `memcpy(p, q, 0)` and `memcpy(p, p, n)` → nothing
fn drop_empty_transfer(c: &mut Combiner, call: Value) -> Option<Value> {
    let is_idle = c.operand(call, 0) == c.operand(call, 1) && !c.is_volatile(call.as_inst()?);
    (is_idle || c.is_null(c.operand(call, 2))).then(|| c.erase(call))?
}

/// The arguments of a memory intrinsic that are pointers.
fn pointer_places(c: &Combiner, call: Value) -> std::ops::Range<usize> {
    0..if is!(c, call, (call MEMSET)) { 1 } else { 2 }
}

fn declared_alignment(c: &Combiner, call: Inst, index: usize) -> Option<Align> {
    c.attrs_at(c.call_site(call).attrs, AttrPlace::Param(index)).align()
}

/// `memset(align 1 p)` → `memset(align 16 p)`, if `p` is known to be so aligned
fn raise_alignment(c: &mut Combiner, call: Value) -> Option<Value> {
    let inst = call.as_inst().filter(|&inst| !c.is_volatile(inst))?;
    pointer_places(c, call).find_map(|index| {
        let known = Align::from_log2(c.facts().known_bits(c.operand(call, index)).trailing_zeros())
            .min(Align::MAX);
        (declared_alignment(c, inst, index) < Some(known))
            .then(|| c.add_call_attr(inst, AttrPlace::Param(index), Attribute::align(known)))?;
        Some(call)
    })
}

/// `memcpy(p, q, 4)` → `store (load i32 q), p`, and `memset(p, c, 4)` → `store cccc, p`
fn transfer_as_scalar(c: &mut Combiner, call: Value) -> Option<Value> {
    let (inst, (target, source)) = (call.as_inst()?, c.pair(call));
    let bits =
        8 * c.as_u64(c.operand(call, 2)).filter(|size| matches!(size, 1 | 2 | 4 | 8))? as u32;
    let access = |c: &Combiner, index| {
        Some(Access {
            volatile: c.is_volatile(inst),
            ..Access::simple(declared_alignment(c, inst, index)?)
        })
    };
    let kinds = [MdKind::TBAA, MdKind::ALIAS_SCOPE, MdKind::NOALIAS, MdKind::ACCESS_GROUP];
    let value = if c.is_ptr(c.ty(source)) {
        let load = c.m.new_inst(Op::Load(access(c, 1)?), c.m.int_type(bits), &[source]);
        c.copy_attachments(load, inst, &kinds);
        c.place(load.into(), "")
    } else {
        let pattern = ApInt::splat(bits, c.as_int(source)?);
        c.const_ap_int(pattern)
    };
    let store =
        c.emit_op(Op::Store(access(c, 0)?), Flags::empty(), Type::VOID, &[value, target], b"");
    c.copy_attachments(store.as_inst()?, inst, &kinds);
    c.erase(call)
}

/// `memset(p, c, 64)` → `memset(noundef nonnull dereferenceable(64) p, c, 64)`
fn describe_accessed_bytes(c: &mut Combiner, call: Value) -> Option<Value> {
    let inst = call.as_inst().filter(|&inst| !c.is_volatile(inst) && !c.is_no_builtin(inst))?;
    let length = c.operand(call, 2);
    let size = c.as_u64(length).or_else(|| c.facts().is_non_zero(length).then_some(1))?;
    for index in pointer_places(c, call) {
        let (place, excludes_null) = (
            AttrPlace::Param(index),
            !is_null_defined(c, Some(c.function), c.ty(c.operand(call, index))),
        );
        let known =
            c.attrs_at(c.call_site(inst).attrs, place).int(AttrKind::Dereferenceable).unwrap_or(0);
        c.add_call_attr(inst, place, AttrKind::NoUndef);
        if excludes_null {
            c.add_call_attr(inst, place, AttrKind::NonNull);
        }
        if size > known && (excludes_null || length.is_constant()) {
            c.add_call_attr(inst, place, Attribute::Int(AttrKind::Dereferenceable, size));
        }
    }
    // LLVM does not count this as a change either.
    None
}

/// `lifetime.start(p); lifetime.end(p)` → nothing
fn drop_empty_lifetime(c: &mut Combiner, end: Value) -> Option<Value> {
    let earlier = std::iter::successors(c.prev_inst(end.as_inst()?), |&at| c.prev_inst(at));
    let sanitizers =
        [AttrKind::SanitizeAddress, AttrKind::SanitizeMemory, AttrKind::SanitizeHWAddress];
    (!sanitizers.iter().any(|&kind| c.function_has_attr(c.function, kind))).then_some(())?;
    let start = earlier
        .take_while(|&at| c.is_lifetime_marker(at))
        .find(|&at| is!(c, at, (call LIFETIME_START {c.operand(end, 0)})))?;
    c.erase(start.into());
    c.erase(end)
}

/// `f(p ? a : b)` → `p ? f(a) : f(b)`, and the same for a phi, for an intrinsic without effects
fn call_on_cases(c: &mut Combiner, call: Value) -> Option<Value> {
    let inst = call
        .as_inst()
        .filter(|&inst| c.called_intrinsic(call).is_some() && is_safe_to_speculate(c, inst))?;
    let is_lanewise = c
        .called_intrinsic(call)
        .is_some_and(wavepass_analysis::tracking::intrinsic_propagates_poison);
    Values::from_slice(c.call_args(inst)).into_iter().find_map(|arg| {
        let may_split =
            c.as_select(arg).is_some_and(|found| is_lanewise || !c.is_vector(c.ty(found.0)));
        if may_split { into_select(c, call, arg, false) } else { into_phi(c, call, arg) }
    })
}

/// `assume(p && q)` → `assume(p); assume(q)`
fn split_assumption(c: &mut Combiner, call: Value) -> Option<Value> {
    let (_, p, q) = c
        .as_logical(c.operand(call, 0))
        .filter(|found| found.0 == And && c.operands(call).len() == 2)?;
    for part in [p, q] {
        let assume = c.new_call(I::ASSUME, &[], &[part], Flags::empty());
        c.place(assume, "");
        c.conditions.add(c.m, assume.as_inst()?);
    }
    c.erase(call)
}

/// `call float @f(float x)` → `bitcast call i32 @f(bitcast x)`, if that is the type of `f`
fn match_signature(c: &mut Combiner, call: Value) -> Option<Value> {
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
        from == to || (reinterpreting_cast(c, from, to).is_some() && keeps_attrs(place))
    };
    (params.len() == c.call_args(inst).len()
        && !c.signature(c[callee].ty).variadic
        && site.tail != Some(wavepass_ir::TailKind::MustTail)
        && (converts(result, c.ty(call), AttrPlace::Return)
            || (c.is_unused(call) && keeps_attrs(AttrPlace::Return)))
        && params
            .iter()
            .enumerate()
            .all(|(index, &to)| converts(c.ty(operands[index]), to, AttrPlace::Param(index))))
    .then_some(())?;
    for (arg, to) in operands.iter_mut().zip(params) {
        *arg = c.cast(reinterpreting_cast(c, c.ty(*arg), to)?, *arg, to, "");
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
        let converted = c.cast(reinterpreting_cast(c, result, c.ty(call))?, direct, c.ty(call), "");
        c.replace(call, converted);
    }
    c.erase(call)
}
