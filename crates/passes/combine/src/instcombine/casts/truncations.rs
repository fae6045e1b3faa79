//! Rules for `trunc`.

use crate::instcombine::prelude::*;
use crate::instcombine::shared::demanded_bits::simplify_bits;

/// Whether the current truncation of `x` is worth doing earlier.
fn prefers_narrow(c: &Combiner, x: Value) -> bool {
    c.is_vector(c.ty(x)) || c.prefers_type(c.ty(x), c.ty(c.current))
}

/// `trunc (zext x + zext y)` → `x + y`, for any expression that allows it, or else at twice that width
#[rule]
pub fn compute_narrow(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        trunc(x) if prefers_narrow(c, x) && c.can_retype(x, c.ty(value), Trunc, 0).is_some() => {
            Some(Replaced(c.retyped(x, c.ty(value), false)))
        }
        trunc(x) if c.is_int(c.ty(x)) && 2 * c.width(value) < c.width(x) => {
            let double = c.int_type(2 * c.width(value));
            c.prefers_type(c.ty(x), double).then(|| c.can_retype(x, double, Trunc, 0))??;
            make!(c, trunc(c.retyped(x, double, false)))
        }
    }
}

/// `trunc x` → the same of something simpler that has the low bits of `x`
#[rule]
pub fn simplify_truncated_bits(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        trunc(_) => simplify_bits(c, value),
    }
}

/// `trunc (x >> n) to i1` → `x & (1 << n) != 0`, and other lowest bits that a comparison gives
#[rule]
pub fn truncate_to_test(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        boolean(trunc(once(shr(shl(lax_int(power), n), imm(back))))) => {
            make!(c, eq(n, sub(back, power.exact_log2()?)))
        }
        boolean(trunc(shr(x, TOP))) => make!(c, slt(x, 0)),
        boolean(trunc(once(lshr(x, imm(n))))) => make!(c, ne(and(x, shl(1, n)), 0)),
        boolean(trunc(once(or(lshr(x, imm(n)), x)))) => make!(c, ne(and(x, or(shl(1, n), 1)), 0)),
        boolean(trunc(shl(int(odd), n))) if odd.bit(0) => make!(c, eq(n, 0)),
        boolean(trunc(xor(x, y))) if !c.flags(value).is_empty() => make!(c, ne(x, y)),
    }
}

/// `trunc (sext x >>u n)` → `x >>s n`, if no zero is shifted into the result
#[rule]
pub fn truncate_shifted_extension(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        trunc(shift @ lshr(sext(x), imm(n)))
            if c.every_int_below(n, c.width(n) - c.width(x).max(c.width(value)) + 1)
                && (c.ty(x) == c.ty(value) || c.has_one_use(shift)) =>
        {
            let top = c.int(n, c.width(x) - 1);
            let amount = emit!(c, trunc(select(ult(n, top), n, top)).to(c.ty(x)));
            match c.ty(x) == c.ty(value) {
                true => make!(c, ashr(x, amount), c.flags(shift)),
                false => make!(
                    c,
                    cast(c.resizing(x, c.ty(value), true), ashr(x, amount).with(c.flags(shift)))
                ),
            }
        }
    }
}

/// `trunc (x + c)` → `trunc x + c`, the same where an operand is extended from that type, and
/// `trunc (trunc x >> n)` → `trunc (x >> n)`
#[rule]
pub fn truncate_operands(c: &mut Combiner, value: Value) -> Outcome {
    let ty = c.ty(value);
    match value {
        trunc(once(binary(op @ (Add | Sub | Mul | And | Or | Xor), a, b)))
            if prefers_narrow(c, a) =>
        {
            let known = [a, b].map(|wide| find!(c, wide, ext(x) if c.ty(x) == ty => x));
            let (x, y) = match known {
                _ if a.is_constant() || b.is_constant() => (a, b),
                [Some(x), _] => (x, b),
                [_, y] => (a, y?),
            };
            make!(c, binary(op, trunc(x), trunc(y)))
        }
        trunc(shift @ once(binary(op @ (LShr | AShr), trunc(x), imm(n))))
            if prefers_narrow(c, n) && c.every_int_below(n, c.width(n) - c.width(value) + 1) =>
        {
            let amount = emit!(c, sext(n).to(c.ty(x)));
            make!(c, trunc(binary(op, x, amount).with(c.flags(shift)).named(c.suffixed(shift, ""))))
        }
    }
}

/// `trunc ((x << n) | (y >>u (8 - n)))` → `fshl(trunc x, trunc y, trunc n)`, and the same to the right
#[rule]
pub fn narrow_funnel_shift(c: &mut Combiner, value: Value) -> Outcome {
    let bits = c.width(value);
    match value {
        trunc(once(or(once(shl(x, up)), once(lshr(y, down)))))
            if bits.is_power_of_two() && prefers_narrow(c, x) =>
        {
            let masked = |n| find!(c, n, maybe_zext(and(n, int(mask))) if mask.to_u32() == Some(bits - 1) && x == y => n);
            let amount = |n: Value, rest: Value| {
                let is_rest =
                    is!(c, rest, once(sub(int(total), &n)) if total.to_u32() == Some(bits));
                match is_rest && (x == y || c.facts().known_bits(n).active_bits() <= bits.ilog2()) {
                    true => Some(n),
                    false => masked(n)
                        .filter(|&n| masked(rest).is_some_and(|rest| is!(c, rest, neg(&n)))),
                }
            };
            let (intrinsic, n) = amount(up, down)
                .map(|n| (Intrinsic::FSHL, n))
                .or_else(|| Some((Intrinsic::FSHR, amount(down, up)?)))?;
            let n = (c.facts().known_bits(y).active_bits() <= bits)
                .then(|| c.resize(n, c.ty(value), false))?;
            let high = emit!(c, trunc(x));
            make!(c, call(intrinsic, high, if x == y { high } else { emit!(c, trunc(y)) }, n))
        }
    }
}

/// `trunc (x << n)` → `trunc x << n`
#[rule]
pub fn truncate_before_shift(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        trunc(once(shl(x, imm(n))))
            if prefers_narrow(c, x)
                && c.every_int_below(n, c.width(value))
                && !is!(c, x, shr(_, constant(_))) =>
        {
            make!(c, shl(trunc(x).named(c.suffixed(x, ".tr")), trunc(n)))
        }
    }
}

/// `trunc ctlz(zext x)` → `ctlz(x) + added`
#[rule]
pub fn count_in_narrow_type(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        trunc(count @ once(ctlz(zext(x), zero_is_poison)))
            if c.ty(x) == c.ty(value) && c.width(x) > c.width(count).ilog2() =>
        {
            make!(c, add(ctlz(x, zero_is_poison), c.width(count) - c.width(x)))
        }
    }
}

/// `trunc x` → `trunc nuw nsw x`, as far as no bits are lost, and then one bit is set unless `x` is zero
#[rule]
pub fn infer_lossless(c: &mut Combiner, value: Value) -> Outcome {
    let (bits, flags) = (c.width(value), c.flags(value));
    match value {
        boolean(trunc(x)) if !flags.is_empty() && c.facts().is_non_zero(x) => {
            Some(Replaced(c.verdict(true)))
        }
        trunc(x) => {
            let keeps_sign = !flags.contains(Flags::NSW)
                && c.facts().without_branches().significant_bits(x) <= bits;
            let keeps_value =
                !flags.contains(Flags::NUW) && c.facts().known_bits(x).active_bits() <= bits;
            c.add_flags(Flags::NSW.when(keeps_sign) | Flags::NUW.when(keeps_value))
        }
    }
}
