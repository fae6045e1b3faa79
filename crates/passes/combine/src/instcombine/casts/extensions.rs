//! Rules for `zext` and `sext`.

use crate::instcombine::prelude::*;

/// `sext x` → `zext nneg x`, and `sitofp x` → `uitofp nneg x`, if `x` is not negative
#[rule]
pub fn extend_unsigned(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        cast(op @ (SExt | SIToFP), x) if has_clear_sign(c, op, x) => {
            c.make_cast((if op == SExt { ZExt } else { UIToFP }, Flags::NNEG), x)
        }
        nneg(zext(boolean(_))) => Some(Replaced(c.int(value, 0))),
    }
}

/// Only an extension learns from the branches that lead to it, as in LLVM.
fn has_clear_sign(c: &Combiner, op: wavepass_ir::CastOp, x: Value) -> bool {
    if matches!(op, SExt | ZExt) { c.facts() } else { c.facts_anywhere() }.is_non_negative(x)
}

/// `zext (trunc x + c)` → `(x + c) & mask`, for any expression that allows it; `sext` shifts instead
#[rule]
pub fn compute_wide(c: &mut Combiner, value: Value) -> Outcome {
    let (ty, bits) = (c.ty(value), c.width(value));
    match value {
        zext(x) if c.prefers_type(c.ty(x), ty) => {
            let kept = c.width(x) - c.can_retype(x, ty, ZExt, 0)?;
            let wide = c.retyped(x, ty, false);
            if c.has_one_use(x) {
                c.describe_by_cast_result(wide);
            }
            if c.facts().known_bits(wide).active_bits() <= kept {
                return Some(Replaced(wide));
            }
            c.make(And, wide, ApInt::low_bits_set(bits, kept))
        }
        sext(x)
            if c.prefers_type(c.ty(x), ty) && !is!(c, x, trunc(wider) if c.width(wider) > bits) =>
        {
            let kept = c.width(x) - c.can_retype(x, ty, SExt, 0)?;
            let wide = c.retyped(x, ty, true);
            if c.facts().significant_bits(wide) <= kept {
                return Some(Replaced(wide));
            }
            let raised = c.emit_named(Shl, wide, bits - kept, "sext");
            c.make(AShr, raised, bits - kept)
        }
    }
}

/// `zext (trunc x)` → `x & mask`
#[rule]
pub fn mask_for_round_trip(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        zext(middle @ trunc(x)) if c.width(x) < c.width(value) => {
            let masked = c.emit_named(
                And,
                x,
                ApInt::low_bits_set(c.width(x), c.width(middle)),
                c.suffixed(middle, ".mask"),
            );
            c.make_cast(ZExt, masked)
        }
        zext(middle @ trunc(x)) => {
            let resized = c.resize(x, c.ty(value), false);
            c.make(And, resized, ApInt::low_bits_set(c.width(value), c.width(middle)))
        }
    }
}

/// `sext (trunc x)` → `(x << n) >>s n`, or a plain cast if the truncation lost nothing
#[rule]
pub fn shift_for_round_trip(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        sext(middle @ trunc(x))
            if c.has_flags(middle, Flags::NSW)
                || c.facts().significant_bits(x) <= c.width(middle) =>
        {
            c.make_cast((c.resizing(x, c.ty(value), true), Flags::NSW), x)
        }
        sext(middle @ once(trunc(x))) if c.ty(x) == c.ty(value) => {
            let n = c.width(value) - c.width(middle);
            make!(c, ashr(shl(x, n), n))
        }
        sext(middle @ once(trunc(lshr(x, lax_int(n)))))
            if n.to_u32()? == n.bits() - c.width(middle) =>
        {
            make!(c, cast(c.resizing(x, c.ty(value), true), ashr(x, n)))
        }
    }
}

/// `zext (x < 0)` → `x >>u 31`, and `zext (x != 0)` → `x >>u n` if only bit `n` can be set
#[rule]
pub fn extend_bit_test(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        cast(op @ (ZExt | SExt), icmp(Slt, x, zero @ 0))
            if c.is_int_like(c.ty(x)) && (op == SExt || c.is_null(zero)) =>
        {
            let sign = emit!(
                c,
                binary(if op == ZExt { LShr } else { AShr }, x, c.width(x) - 1)
                    .named(c.suffixed(x, ".lobit"))
            );
            Some(Replaced(c.resize(sign, c.ty(value), op == SExt)))
        }
        zext(icmp(predicate @ (Eq | Ne), x, int(bound))) if bound.is_zero() => {
            let place = c
                .facts()
                .known_bits(x)
                .max()
                .exact_log2()
                .filter(|&place| place + 1 != c.width(value))?;
            let bit = match place {
                0 => x,
                _ => (c.ty(x) == c.ty(value) || predicate == Ne)
                    .then(|| emit!(c, lshr(x, place).named(c.suffixed(x, ".lobit"))))?,
            };
            let result = if predicate == Eq { c.emit(Xor, bit, 1) } else { bit };
            Some(Replaced(c.resize(result, c.ty(value), false)))
        }
        zext(once(icmp(predicate @ (Eq | Ne), once(and(mask @ shl(1, n), x)), 0)))
            if c.ty(x) == c.ty(value) || predicate == Ne || c.has_one_use(mask) =>
        {
            let bit = emit!(c, and(lshr(if predicate == Eq { emit!(c, not(x)) } else { x }, n), 1));
            Some(Replaced(c.resize(bit, c.ty(value), false)))
        }
    }
}

/// `sext (x == 0)` → `(x >> n) - 1`, and `sext (x != 0)` → two shifts, if only bit `n` can be set
#[rule]
pub fn spread_tested_bit(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        sext(once(icmp(predicate @ (Eq | Ne), x, int(bound)))) if c.is_int(c.ty(x)) => {
            let possible = Some(c.facts().known_bits(x).max())
                .filter(|possible| bound.is_subset_of(possible))?;
            let (bit, top) = (possible.exact_log2()?, c.width(x) - 1);
            let spread = if (predicate == Eq) == bound.is_zero() {
                emit!(c, add(if bit == 0 { x } else { c.emit(LShr, x, bit) }, -1).named("sext"))
            } else {
                emit!(
                    c,
                    ashr(if bit == top { x } else { c.emit(Shl, x, top - bit) }, top).named("sext")
                )
            };
            if c.ty(x) == c.ty(value) {
                Some(Replaced(spread))
            } else {
                c.make_cast(c.resizing(x, c.ty(value), true), spread)
            }
        }
    }
}

/// `zext (trunc x & c)` → `x & zext c`, also with those bits flipped
#[rule]
pub fn extend_masked(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        zext(and(trunc(x), constant(mask))) if c.ty(x) == c.ty(value) => {
            make!(c, and(x, zext(mask)))
        }
        zext(once(xor(once(and(trunc(x), mask)), constant(mask)))) if c.ty(x) == c.ty(value) => {
            make!(c, xor(and(x, zext(mask)), zext(mask)))
        }
    }
}

/// `sext ((trunc x << n) >>s n)` → `(x << k) >>s k`, and the same for one bit that is spread
#[rule]
pub fn extend_shifted_pair(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        sext(ashr(shl(trunc(x), imm(up)), imm(down)))
            if c.ty(x) == c.ty(value) && c.are_equal_lanes(up, down) =>
        {
            let n = emit!(c, add(sext(down), c.width(x) - c.width(down)));
            let n = [up, down].into_iter().fold(n, |n, amount| c.undefined_like(n, amount));
            make!(c, ashr(shl(x, n).named(c.suffixed(value, "")), n))
        }
        sext(once(ashr(cut @ trunc(x), TOP))) => {
            let (up, top) = (c.width(x) - c.width(cut), c.width(x) - 1);
            match c.ty(x) == c.ty(value) {
                true => make!(c, ashr(shl(x, up), top)),
                false => c.has_one_use(cut).then(|| {
                    make!(c, cast(c.resizing(x, c.ty(value), true), ashr(shl(x, up), top)))
                })?,
            }
        }
    }
}

/// `zext x` → `zext nneg x`, if `x` is not negative
#[rule]
pub fn infer_non_negative(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        cast(op @ (ZExt | UIToFP), x) if !c.has_flags(value, Flags::NNEG) => {
            // With the sign bit of `x` set, the shift would be poison.
            let is_shift_amount = c.width(x) > c.width(value).next_power_of_two().ilog2()
                && c.sole_use(value)
                    .is_some_and(|slot| is!(c, c.user(slot), binary(Shl | LShr | AShr, _, &value)));
            (is_shift_amount || has_clear_sign(c, op, x)).then(|| c.add_flags(Flags::NNEG))?
        }
    }
}
