//! Rules for `lshr` and `ashr`.

use super::in_range;
use crate::instcombine::prelude::*;

/// The cast of a condition that gives what a shift of the sign to the lowest bit does.
fn spreading(op: BinOp) -> CastOp {
    if op == LShr { ZExt } else { SExt }
}

/// `(x / c) >>u 31` → `zext (x <= -c)`
#[rule]
pub fn sign_of_quotient(c: &mut Combiner, shift: Value) -> Outcome {
    match shift {
        binary(op @ (LShr | AShr), sdiv(x, int(k)), LAX_TOP)
            if !k.is_zero() && !k.is_signed_min() =>
        {
            make!(c, cast(spreading(op), icmp(if k.is_negative() { Sge } else { Sle }, x, k.neg())))
        }
    }
}

/// `((x <<nuw n) + y) >>u n` → `(y >>u n) + x`, and the like where nothing wraps
#[rule]
pub fn shift_exact_operand(c: &mut Combiner, shift: Value) -> Outcome {
    let is_bit = |c: &Combiner, x| c.facts().known_bits(x).active_bits() <= 1;
    let exact = c.flags(shift);
    match shift {
        lshr(once(not(x)), LAX_TOP) => make!(c, zext(sgt(x, -1).named("isnotneg"))),
        exact(lshr(inner @ once(nuw(sub(nuw(shl(x, n)), y))), n)) => {
            make!(c, sub(x, lshr(y, n)), exact | c.flags(inner))
        }
        lshr(binary(Add, x, y), 1) if is_bit(c, x) && is_bit(c, y) => make!(c, and(x, y)),
        exact(lshr(inner @ once(nuw(sub(x, nuw(shl(y, n))))), n)) => {
            make!(c, sub(lshr(x, n), y), exact | c.flags(inner))
        }
        lshr(inner @ once(commuted(op @ (Add | And | Or | Xor), nuw(shl(x, n)), y)), n)
            if op != Add || c.has_flags(inner, Flags::NUW) =>
        {
            make!(c, binary(op, lshr(y, n).with(exact.when(op != And)), x), c.flags(inner))
        }
    }
}

/// `ctlz(x) >>u 5` → `zext (x == 0)`, and the same for the other counts
#[rule]
pub fn shift_out_count(c: &mut Combiner, shift: Value) -> Outcome {
    match shift {
        lshr(call(count @ (CTLZ | CTTZ | CTPOP), x), int(n))
            if n.bits().is_power_of_two() && n.to_u32()? == n.bits().ilog2() =>
        {
            make!(c, zext(eq(x, if count == Intrinsic::CTPOP { -1 } else { 0 })))
        }
    }
}

/// `((x << n) + y) >>u n` → `((y >>u n) + x) & (-1 >>u n)`
#[rule]
pub fn shift_sum_back(c: &mut Combiner, shift: Value) -> Outcome {
    match shift {
        lshr(once(add(once(shl(x, n)), y)), n @ int(_)) => {
            make!(c, and(add(lshr(y, n), x), lshr(-1, n)))
        }
    }
}

/// `zext x >>u n` → `zext (x >>u n)`, and the like where the narrow shift loses nothing
#[rule]
pub fn shift_extended(c: &mut Combiner, shift: Value) -> Outcome {
    match shift {
        lshr(sext(boolean(p)), n @ int(_)) => make!(c, select(p, lshr(-1, n), 0)),
        binary(op @ (LShr | AShr), once(cast(extension @ (ZExt | SExt), x)), int(n))
            if c.prefers_type(c.ty(shift), c.ty(x)) || c.is_vector(c.ty(x)) =>
        {
            let (n, wide, top) = (in_range(&n)?, n.bits(), c.width(x) - 1);
            match (op, extension) {
                (LShr, ZExt) if n <= top => make!(c, zext(lshr(x, n))),
                (LShr, SExt) if n == wide - 1 => make!(c, zext(lshr(x, top))),
                (LShr, SExt) if n == wide - 1 - top => make!(c, zext(ashr(x, n.min(top)))),
                (AShr, SExt) => make!(c, sext(ashr(x, n.min(top)))),
                _ => None,
            }
        }
    }
}

/// `(x -nsw y) >>u 31` → `zext (x < y)`, and other signs that a comparison gives
#[rule]
pub fn shift_out_sign(c: &mut Combiner, shift: Value) -> Outcome {
    match shift {
        binary(op @ (LShr | AShr), once(inner), TOP) => {
            let (predicate, x, y) =
                find!(c, inner, nsw(sub(x, y)) | call(SCMP, x, y) => (Slt, x, Some(y)))
                    .or_else(|| find!(c, inner, call(UCMP, x, y) => (Ult, x, Some(y))))
                    .or_else(|| find!(c, inner, or(neg(x), x) => (Ne, x, None)))
                    .or_else(|| find!(c, inner, and(add(x, -1), not(x)) => (Eq, x, None)))?;
            make!(c, cast(spreading(op), icmp(predicate, x, y.unwrap_or_else(|| c.int(x, 0)))))
        }
        lshr(once(srem(x, int(k))), n @ TOP) if k.to_u32() == Some(2) => {
            make!(c, and(lshr(x, n), x))
        }
    }
}

/// `trunc (x >>u a) >>u b` → `trunc (x >>u (a + b)) & (-1 >>u b)`
#[rule]
pub fn shift_truncated(c: &mut Combiner, shift: Value) -> Outcome {
    match shift {
        lshr(once(trunc(inner @ lshr(x, int(a)))), int(b)) => {
            let (first, second) = (in_range(&a)?, in_range(&b)?);
            (first + second < a.bits() && (c.has_one_use(inner) || first >= a.bits() - b.bits()))
                .then_some(())?;
            let lowered = emit!(
                c,
                trunc(lshr(x, first + second).named("sum.shift")).named(c.suffixed(shift, ""))
            );
            make!(c, and(lowered, lshr(-1, second)))
        }
    }
}

/// `(x * (2^n + 1)) >> n` → `x + (x >> n)`, and `(x * (c << n)) >>u n` → `x * c`, if nothing wraps
#[rule]
pub fn shift_product(c: &mut Combiner, shift: Value) -> Outcome {
    match shift {
        binary(op @ (LShr | AShr), product @ mul(x, int(k)), int(n)) => {
            let (n, bits, flags) = (in_range(&n)?, n.bits(), c.flags(product));
            let is_doubling = bits > 2 && n > 0 && k.add_i64(-1).exact_log2() == Some(n);
            let is_unsigned = op == LShr && flags.contains(Flags::NUW);
            if is_unsigned && is_doubling && 2 * n == bits {
                return Some(Replaced(x));
            }
            let is_signed = flags.contains(Flags::NSW) && (op == LShr || n < bits - 1);
            match c.has_one_use(product) {
                true if is_doubling && (is_unsigned || is_signed) => {
                    make!(c, add(x, binary(op, x, n)), flags | c.flags(shift))
                }
                true if is_unsigned && k.trailing_zeros() >= n => {
                    make!(c, mul(x, k.lshr(n)), Flags::NUW | Flags::NSW)
                }
                _ => None,
            }
        }
    }
}

/// `bswap(zext x) >>u n` → a shift of `bswap(x)`
#[rule]
pub fn shift_swapped_bytes(c: &mut Combiner, shift: Value) -> Outcome {
    match shift {
        lshr(once(bswap(once(zext(x)))), int(n)) if c.width(x).is_multiple_of(16) => {
            let (n, added) = (in_range(&n)?, n.bits() - c.width(x));
            if n >= added {
                make!(c, zext(lshr(bswap(x), n - added)))
            } else {
                make!(c, shl(zext(bswap(x)), added - n))
            }
        }
    }
}

/// `(zext x + zext y) >>u width(x)` → `zext (x + y <u x)`, if the sum is otherwise only truncated
#[rule]
pub fn shift_out_carry(c: &mut Combiner, shift: Value) -> Outcome {
    match shift {
        lshr(sum @ add(once(zext(x)), once(zext(y))), int(n))
            if c.ty(x) == c.ty(y)
                && n.to_u32()? == c.width(x)
                && !c.is_bool(x)
                && c.users(sum).all(|user| {
                    user == shift || (is!(c, user, trunc(_)) && c.width(user) <= c.width(x))
                }) =>
        {
            c.go_to(sum.as_inst()?);
            let narrow = emit!(c, add(x, y).named("add.narrowed"));
            let carry = emit!(c, ult(narrow, x).named("add.narrowed.overflow"));
            if !c.has_one_use(sum) {
                let wide = emit!(c, zext(narrow));
                c.replace(sum, wide);
                c.erase(sum);
            }
            make!(c, zext(carry))
        }
    }
}

/// `(p << a) >>u cttz(p << b)` → `(1 << a) >>u b`, for a power of two that is not shifted out
#[rule]
pub fn shift_by_own_zeros(c: &mut Combiner, shift: Value) -> Outcome {
    match shift {
        lshr(first @ shl(power, a), cttz(second @ shl(power, b))) => {
            let flags = c.flags(first) & c.flags(second);
            (!flags.is_empty() && c.facts().is_power_of_two(power, true))
                .then(|| make!(c, lshr(shl(1, a), b), flags))?
        }
    }
}

/// `(x << 31) >>s 31` → `-(x & 1)`
#[rule]
pub fn spread_low_bit(c: &mut Combiner, shift: Value) -> Outcome {
    match shift {
        ashr(once(shl(x, up @ LAX_TOP)), down @ LAX_TOP) => {
            let one = c.int(x, 1);
            let one = [down, up].into_iter().fold(one, |one, amount| c.undefined_like(one, amount));
            make!(c, neg(and(x, one)))
        }
    }
}

/// `((x >>u (32 - n)) << (32 - n)) >>s (32 - n)` → `x >>s (32 - n)`, also through a truncation
#[rule]
pub fn extend_high_field(c: &mut Combiner, shift: Value) -> Outcome {
    // The `n` of an amount that is the width of `of`, less `n`.
    let count = |c: &Combiner, amount: Value, of: Value| find!(c, amount, maybe_zext(sub(lax_int(bits), maybe_zext(n))) if bits.to_u32() == Some(c.width(of)) => n);
    match shift {
        ashr(
            raised @ shl(low @ maybe_trunc(field @ binary(op @ (LShr | AShr), x, skipped)), up),
            down,
        ) => {
            let n = count(c, down, shift)?;
            (count(c, up, shift)? == n && count(c, skipped, x)? == n).then_some(())?;
            match op {
                AShr => Some(Replaced(low)),
                _ if low == field => make!(c, ashr(x, skipped), c.flags(field)),
                _ => c
                    .either_is_sole(raised, down)
                    .then(|| make!(c, trunc(ashr(x, skipped).with(c.flags(field)))))?,
            }
        }
    }
}

/// `x >>s n` → `x >>u n`, if `x` is not negative
#[rule]
pub fn shift_unsigned(c: &mut Combiner, shift: Value) -> Outcome {
    match shift {
        ashr(x, amount) if c.facts().is_non_negative(x) => {
            c.make((LShr, c.flags(shift)), x, amount)
        }
    }
}

/// `~x >>s n` → `~(x >>s n)`
#[rule]
pub fn shift_complement(c: &mut Combiner, shift: Value) -> Outcome {
    match shift {
        ashr(old @ once(not(x)), n) => make!(c, not(ashr(x, n).named(c.suffixed(old, ".not")))),
    }
}
