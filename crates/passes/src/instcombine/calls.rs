//! Rules for calls, and for the intrinsics of all targets.

use wavepass_analysis::pattern::MinMax;
use wavepass_analysis::tracking::{is_null_defined, returned_argument};
use wavepass_ir::{Access, Align, AttrKind, AttrPlace, Attribute, MdKind};

use super::cases::{into_phi, into_select};
use super::demanded_lanes::simplify_lanes;
use super::prelude::*;
use super::{amdgpu, nvptx};
use crate::early_cse::is_commutative;

use Intrinsic as I;

pub fn visit(c: &mut Combiner, call: Value) -> Option<Value> {
    let specific = rules!(c, call; inherit_nounwind, simplify_lanes, constant_argument_last).or_else(|| match c.called_intrinsic(call)? {
        I::MEMCPY | I::MEMMOVE | I::MEMSET => rules!(c, call; drop_empty_transfer, raise_alignment, transfer_as_scalar, describe_accessed_bytes),
        I::LIFETIME_END => rules!(c, call; drop_empty_lifetime),
        I::FMA | I::FMULADD => rules!(c, call; cancel_factor_signs, split_trivial_product),
        I::FABS => rules!(c, call; ignore_sign, call_on_cases),
        I::CTLZ | I::CTTZ | I::CTPOP => rules!(c, call; count_known_bits),
        I::FSHL | I::FSHR => rules!(c, call; funnel_left),
        I::SMIN | I::SMAX | I::UMIN | I::UMAX => rules!(c, call; extreme_of_constants, extreme_before_extension, call_on_cases),
        I::ABS => rules!(c, call; ignore_negation, call_on_cases),
        I::ASSUME => rules!(c, call; split_assumption),
        _ => amdgpu::visit(c, call).or_else(|| nvptx::visit(c, call)),
    });
    specific.or_else(
        || rules!(c, call; mark_non_null_arguments, drop_convergent, use_returned_argument),
    )
}

/// `call f()` → `call f() nounwind`, in a function that does not unwind
fn inherit_nounwind(c: &mut Combiner, call: Value) -> Option<Value> {
    let inst = call.as_inst().filter(|&inst| {
        c.function_has_attr(c.function, AttrKind::NoUnwind)
            && !c.call_has_attr(inst, AttrKind::NoUnwind)
    })?;
    c.add_call_attr(inst, AttrPlace::Function, AttrKind::NoUnwind);
    Some(call)
}

/// `smax(c, x)` → `smax(x, c)`
fn constant_argument_last(c: &mut Combiner, call: Value) -> Option<Value> {
    let (a, b) = c
        .called_intrinsic(call)
        .filter(|&intrinsic| is_commutative(intrinsic))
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
    let inst = call.as_inst()?;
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
    let start = earlier
        .take_while(|&at| c.is_lifetime_marker(at))
        .find(|&at| is!(c, at, (call LIFETIME_START {c.operand(end, 0)})))?;
    c.erase(start.into());
    c.erase(end)
}

/// `fma(-x, -y, z)` → `fma(x, y, z)`
fn cancel_factor_signs(c: &mut Combiner, call: Value) -> Option<Value> {
    let (a, b) = c.pair(call);
    let (x, y) = c.as_fneg(a).zip(c.as_fneg(b)).or_else(|| {
        find!(c, a, (fabs x)).filter(|&[x]| is!(c, b, (fabs { x }))).map(|[x]| (x, x))
    })?;
    c.set(call, 0, x);
    c.set(call, 1, y)
}

/// `fma(x, 1.0, z)` → `x + z`, `fma(x, y, -0.0)` → `x * y`, and `fma(x, -1.0, z)` → `z - x`
fn split_trivial_product(c: &mut Combiner, call: Value) -> Option<Value> {
    let ((x, y), z, flags) = (c.pair(call), c.operand(call, 2), c.flags(call));
    // Only `fmuladd` may round a product of constants.
    let may_round = is!(c, call, (call FMULADD)) || !x.is_constant() || is!(c, y, fone);
    if let Some(product) =
        may_round.then(|| c.simplified(Op::Binary(FMul), flags, c.ty(call), &[x, y])).flatten()
    {
        return c.new_pair((FAdd, flags), product, z);
    }
    if is!(c, z, nzero) || (is!(c, z, pzero) && flags.contains(Flags::NSZ)) {
        return c.new_pair((FMul, flags), x, y);
    }
    c.float_or_splat(y)?.is_exactly(-1.0).then(|| c.new_pair((FSub, flags), z, x))?
}

/// `fabs(-x)` and `fabs(copysign(x, y))` → `fabs(x)`
fn ignore_sign(c: &mut Combiner, call: Value) -> Option<Value> {
    let [x] = find!(c, c.operand(call, 0), (either (fneg x) (call COPYSIGN x)))?;
    c.set(call, 0, x)
}

/// `abs(-x)` → `abs(x)`, and `abs(x)` → `x` if that is not negative
fn ignore_negation(c: &mut Combiner, call: Value) -> Option<Value> {
    let arg = c.operand(call, 0);
    match find!(c, arg, (neg x)) {
        Some([x]) => c.set(call, 0, x),
        None => c.facts().is_non_negative(arg).then_some(arg),
    }
}

/// `f(p ? a : b)` → `p ? f(a) : f(b)`, and the same for a phi
fn call_on_cases(c: &mut Combiner, call: Value) -> Option<Value> {
    let arg = c.operand(call, 0);
    into_select(c, call, arg, false).or_else(|| into_phi(c, call, arg))
}

/// `ctlz(x)` → a constant, or the same call with the range that the known bits allow
fn count_known_bits(c: &mut Combiner, call: Value) -> Option<Value> {
    let (inst, x, intrinsic) = (call.as_inst()?, c.operand(call, 0), c.called_intrinsic(call)?);
    let (known, bits) = (c.facts().known_bits(x), c.width(x));
    let (least, most) = match intrinsic {
        I::CTLZ => (known.leading_zeros(), known.one.leading_zeros()),
        I::CTTZ => (known.trailing_zeros(), known.one.trailing_zeros()),
        _ => {
            (known.one.count_ones().max(c.facts().is_non_zero(x).into()), known.max().count_ones())
        }
    };
    if least == most {
        return Some(c.int(call, i64::from(least)));
    }
    if intrinsic != I::CTPOP && c.operand(call, 1) == Value::FALSE && c.facts().is_non_zero(x) {
        return c.set(call, 1, Value::TRUE);
    }
    (bits > 1 && wavepass_analysis::tracking::declared_range(c, call).is_none()).then(|| {
        let [lower, upper] = [least, most + 1].map(|count| ApInt::new(bits, count.into()));
        c.add_call_attr(inst, AttrPlace::Return, Attribute::Range { lower, upper });
        call
    })
}

/// `fshr(x, y, c)` → `fshl(x, y, width - c)`, with `c` below the width
fn funnel_left(c: &mut Combiner, call: Value) -> Option<Value> {
    let (amount, bits) = (c.int_or_splat(c.operand(call, 2))?.to_u64()?, u64::from(c.width(call)));
    let (x, y) = c.pair(call);
    if amount >= bits {
        let reduced = c.int(x, (amount % bits) as i64);
        return c.set(call, 2, reduced);
    }
    let left = is!(c, call, (call FSHR)).then(|| c.int(x, (bits - amount) as i64))?;
    Some(c.new_call(I::FSHL, &[c.ty(x)], &[x, y, left], Flags::empty()))
}

/// `smax(smax(x, c1), c2)` → `smax(x, c)`
fn extreme_of_constants(c: &mut Combiner, call: Value) -> Option<Value> {
    let (kind, inner, outer) = c.as_min_max_call(call)?;
    let (inner_kind, x, bound) = c.as_min_max_call(inner)?;
    let (first, second) = (c.int_or_splat(bound)?, c.int_or_splat(outer)?);
    (inner_kind == kind).then(|| {
        let bound = c.int(x, MinMax::pick(kind, &first, &second));
        c.call(kind.intrinsic(), &[x, bound], Flags::empty())
    })
}

/// `umax(zext x, zext y)` → `zext umax(x, y)`, and the same for a constant that fits
fn extreme_before_extension(c: &mut Combiner, call: Value) -> Option<Value> {
    let (kind, a, b) = c.as_min_max_call(call)?;
    let (cast, x) = c.as_cast(a).filter(|found| {
        found.0 == if kind.is_signed() { SExt } else { ZExt } && c.has_one_use(a)
    })?;
    let y = c
        .as_cast(b)
        .filter(|found| found.0 == cast && c.ty(found.1) == c.ty(x))
        .map(|found| found.1)
        .or_else(|| c.narrowed_constant(b, c.ty(x), cast))?;
    let narrow = c.call(kind.intrinsic(), &[x, y], Flags::empty());
    c.new_cast(cast, narrow, call)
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
