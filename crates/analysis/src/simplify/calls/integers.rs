//! Integer intrinsics.

use crate::simplify::prelude::*;
use crate::tracking::checked_operation;
use Intrinsic as I;

/// `vscale()` → a constant, if the function allows only one
#[rule]
pub fn known_vscale(s: &mut Simplifier, operation: &Operation) -> Option<Value> {
    match operation {
        call(VSCALE) => {
            let call = operation.inst?.into();
            let only = s.facts().vscale_range(call).single()?.clone();
            s.int(call, only)
        }
    }
}

/// `ctpop(x)` → `1` for a power of two, and → `x` if that is at most one
#[rule]
pub fn count_single_bit(s: &mut Simplifier, operation: &Operation) -> Option<Value> {
    match operation {
        call(CTPOP, x) if s.facts().is_power_of_two(x, false) => s.int(x, ApInt::one(s.width(x))),
        call(CTPOP, x) if s.facts().known_bits(x).active_bits() <= 1 => Some(x),
    }
}

/// `cttz(1 << n)` and `ctlz(sign >>u n)` → `n`
#[rule]
pub fn count_shifted_bit(s: &mut Simplifier, operation: &Operation) -> Option<Value> {
    match operation {
        call(CTTZ, shl(1, amount)) => Some(amount),
        call(CTLZ, lshr(imm(x), amount)) if s.every_int(x, &ApInt::is_negative) => Some(amount),
        call(CTLZ, ashr(imm(x), _)) if s.every_int(x, &ApInt::is_negative) => s.zero(x),
    }
}

/// `umax(x, -1)` → `-1`, and `umax(x, 0)` and `umax(x, x)` → `x`
#[rule]
pub fn min_max_of_limit(s: &mut Simplifier, operation: &Operation) -> Option<Value> {
    match operation {
        min_max(_, x, x) => Some(x),
        min_max(kind, x, imm(y)) | min_max(kind, imm(y), x) => {
            let (bits, bound) = (s.width(x), s.int_allowing_poison(y));
            if s.is_free(y) || bound == Some(kind.limit(bits)) {
                return s.int(x, kind.limit(bits));
            }
            (bound? == kind.inverse().limit(bits)).then_some(x)
        }
    }
}

/// `umax(umax(x, y), x)` → `umax(x, y)`, and `umax(umin(x, y), x)` → `x`
#[rule]
pub fn min_max_of_own_operand(s: &mut Simplifier, operation: &Operation) -> Option<Value> {
    match operation {
        min_max(kind, extreme @ min_max(inner, x, y), other)
        | min_max(kind, other, extreme @ min_max(inner, x, y))
            if is!(s, other, &x | &y | extreme(_, &x, &y)) =>
        {
            if inner == kind {
                Some(extreme)
            } else {
                (inner == kind.inverse()).then_some(other)
            }
        }
    }
}

/// `umax(x, y)` → `x`, if `x >=u y`
#[rule]
pub fn min_max_of_ordered(s: &mut Simplifier, operation: &Operation) -> Option<Value> {
    match operation {
        min_max(kind, a, b) => {
            let (a, b) = if s.is_immediate(a) { (b, a) } else { (a, b) };
            let at_least = kind.predicate().flip_strictness();
            s.with_fixed_undef(|s| both_ways(a, b, |x, y| s.proves(at_least, x, y).then_some(x)))
        }
    }
}

/// `ucmp(x, y)` → a constant, if the order of the two is known
#[rule]
pub fn decide_three_way(s: &mut Simplifier, operation: &Operation) -> Option<Value> {
    match operation {
        call(intrinsic @ (SCMP | UCMP), x, y) => {
            let (_, result) = [(Eq, 0), (Ugt, 1), (Ult, -1)].into_iter().find(|&(order, _)| {
                s.proves(if intrinsic == I::SCMP { order.signed() } else { order }, x, y)
            })?;
            Some(s.m.const_i64(operation.ty, result))
        }
    }
}

/// `uadd.sat(x, -1)` → `-1`, `usub.sat(x, x)` → `0`, and `uadd.sat(x, 0)` → `x`
#[rule]
pub fn saturate_trivially(s: &mut Simplifier, operation: &Operation) -> Option<Value> {
    match operation {
        call(UADD_SAT, x, -1) | call(UADD_SAT, -1, x) => s.ones(x),
        call(UADD_SAT | SADD_SAT, x, y) if s.is_free(x) || s.is_free(y) => s.ones(x),
        call(USUB_SAT, 0, x) | call(USUB_SAT, x, -1) => s.zero(x),
        call(USUB_SAT | SSUB_SAT, x, y) if x == y || s.is_free(x) || s.is_free(y) => s.zero(x),
        call(UADD_SAT | SADD_SAT | USUB_SAT | SSUB_SAT, x, 0) | call(UADD_SAT | SADD_SAT, 0, x) => {
            Some(x)
        }
    }
}

/// `umul.with.overflow(x, 0)` → `{0, false}`, and the like for `x - x` and for `undef`
#[rule]
pub fn overflow_trivially(s: &mut Simplifier, operation: &Operation) -> Option<Value> {
    match operation {
        call(intrinsic, x, y) => {
            let ((op, _), has_free) = (checked_operation(intrinsic)?, s.is_free(x) || s.is_free(y));
            match op {
                Add if has_free => {
                    let parts = [s.ones(x)?, s.verdict(x, false)?];
                    Some(s.m.const_aggregate(operation.ty, &parts))
                }
                Sub if has_free || x == y => Some(s.m.null(operation.ty)),
                Mul if has_free || s.is_zero(x) || s.is_zero(y) => Some(s.m.null(operation.ty)),
                _ => None,
            }
        }
    }
}

/// `fshl(x, y, 0)` → `x`, and `fshl(0, 0, n)` → `0`
#[rule]
pub fn funnel_trivially(s: &mut Simplifier, operation: &Operation) -> Option<Value> {
    let is_whole_turn = |n: &ApInt| n.urem(&ApInt::new(n.bits(), n.bits().into())).is_zero();
    match operation {
        call(FSHL | FSHR, x, y) if s.is_free(x) && s.is_free(y) => Some(s.m.undef(operation.ty)),
        call(FSHL, x, _, amount) | call(FSHR, _, x, amount)
            if s.is_free(amount) || is!(s, amount, int(count) if is_whole_turn(&count)) =>
        {
            Some(x)
        }
        call(FSHL | FSHR, x @ 0, 0) => s.zero(x),
        call(FSHL | FSHR, x @ -1, -1) => s.ones(x),
    }
}

/// `smul.fix(x, 0)` → `0`, and `smul.fix(x, one)` → `x`
#[rule]
pub fn fixed_point_trivially(s: &mut Simplifier, operation: &Operation) -> Option<Value> {
    match operation {
        call(SMUL_FIX | SMUL_FIX_SAT, a, b, int(scale)) => both_ways(a, b, |x, factor| {
            if s.is_zero(factor) || s.is_free(factor) {
                return s.zero(x);
            }
            let unit = s.int_or_splat(factor).filter(ApInt::is_strictly_positive)?;
            (unit.exact_log2()? == scale.to_u32()?).then_some(x)
        }),
    }
}
