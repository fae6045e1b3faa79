//! Rules for `trunc`, `zext` and `sext`.

use wavepass_analysis::tracking::sign_test;

use crate::instcombine::prelude::*;
use crate::instcombine::shared::demanded_bits::simplify_bits;

/// Whether the current truncation of `x` is worth doing earlier.
fn prefers_narrow(c: &Combiner, x: Value) -> bool {
    c.is_vector(c.ty(x)) || c.prefers_type(c.ty(x), c.ty(c.current))
}

/// `trunc (zext x + zext y)` → `x + y`, for any expression that allows it
#[rule]
pub fn compute_narrow(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        trunc(x) if prefers_narrow(c, x) && c.can_retype(x, c.ty(value), Trunc, 0).is_some() => {
            Some(Replaced(c.retyped(x, c.ty(value), false)))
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

/// `trunc (x >> n) to i1` → `x & (1 << n) != 0`
#[rule]
pub fn truncate_to_test(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        boolean(trunc(once(shr(x, int(amount))))) => {
            let bit = c.emit(And, x, ApInt::one(amount.bits()).shl(amount.to_u32()?));
            c.make(Ne, bit, 0)
        }
    }
}

/// `trunc (x + c)` → `trunc x + c`, and the same where an operand is extended from that type
#[rule]
pub fn truncate_operands(c: &mut Combiner, value: Value) -> Outcome {
    let (ty, bits) = (c.ty(value), u64::from(c.width(value)));
    match value {
        trunc(once(shl(x, amount @ int(count))))
            if prefers_narrow(c, x) && count.limited(bits) < bits && !is!(c, x, shr(_, imm(_))) =>
        {
            let (x, amount) =
                (c.cast(Trunc, x, ty, c.suffixed(x, ".tr")), c.cast(Trunc, amount, ty, ""));
            c.make(Shl, x, amount)
        }
        trunc(once(binary(op @ (Add | Sub | Mul | And | Or | Xor), a, b)))
            if prefers_narrow(c, a) =>
        {
            let known = [a, b].map(|wide| find!(c, wide, ext(x) if c.ty(x) == ty => x));
            (a.is_constant() || b.is_constant() || known != [None, None]).then_some(())?;
            let [x, y] = [(a, known[0]), (b, known[1])]
                .map(|(wide, known)| known.unwrap_or_else(|| c.cast(Trunc, wide, ty, "")));
            c.make(op, x, y)
        }
    }
}

/// `trunc (extractelement v, i)` → `extractelement (bitcast v), j`
#[rule]
pub fn truncate_lane(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        trunc(source @ once(lshr(_, _) | extract(_, _) | bitcast(_))) => {
            let (wide, narrow) = (c.width(source), c.int_bits(c.ty(value))?);
            let (whole, skipped) = find!(c, source, lshr(x, int(amount)) => (x, amount.to_u32()?))
                .unwrap_or((source, 0));
            let (vector, lane, name) =
                find!(c, whole, extract(vector, int(lane)) => (vector, lane.to_u32()?, ""))
                    .or_else(|| find!(c, whole, bitcast(vector) => (vector, 0, "bc")))?;
            let total = c
                .fixed_lanes(c.ty(vector))
                .and(u32::try_from(c.primitive_bits(c.ty(vector))).ok())?;
            (wide.is_multiple_of(narrow) && skipped.is_multiple_of(narrow) && skipped < wide)
                .then_some(())?;
            let part =
                if c.data_layout.is_big_endian() { wide - narrow - skipped } else { skipped };
            let index = c
                .const_u64(Type::I32, (lane.checked_mul(wide)?.checked_add(part)? / narrow).into());
            let lanes = c.cast(BitCast, vector, c.vector_type(c.ty(value), total / narrow), name);
            c.make_extract(lanes, index)
        }
    }
}

/// `trunc x` → `trunc nuw nsw x`, as far as no bits are lost
#[rule]
pub fn infer_lossless(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        trunc(x) => {
            let (bits, mut flags) = (c.width(value), Flags::empty());
            flags.set(Flags::NSW, c.facts().without_branches().significant_bits(x) <= bits);
            flags.set(Flags::NUW, c.facts().known_bits(x).active_bits() <= bits);
            c.add_flags(flags)
        }
    }
}

/// `sext x` → `zext nneg x`, and `sitofp x` → `uitofp nneg x`, if `x` is not negative
#[rule]
pub fn extend_unsigned(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        cast(op @ (SExt | SIToFP), x) if c.facts().is_non_negative(x) => {
            c.make_cast((if op == SExt { ZExt } else { UIToFP }, Flags::NNEG), x)
        }
    }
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
        sext(x) if c.prefers_type(c.ty(x), ty) => {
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
            let amount = c.width(value) - c.width(middle);
            let raised = c.emit(Shl, x, amount);
            c.make(AShr, raised, amount)
        }
    }
}

/// `zext (x < 0)` → `x >>u 31`, and `zext (x != 0)` → `x >>u n` if only bit `n` can be set
#[rule]
pub fn extend_bit_test(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        cast(op @ (ZExt | SExt), icmp(Slt, x, int(bound)))
            if sign_test(Slt, &bound) == Some(true) =>
        {
            let sign = shifted_down(c, if op == ZExt { LShr } else { AShr }, x, bound.bits() - 1);
            Some(Replaced(c.resize(sign, c.ty(value), op == SExt)))
        }
        zext(icmp(predicate @ (Eq | Ne), x, int(bound))) if bound.is_zero() => {
            let place = c
                .facts()
                .known_bits(x)
                .max()
                .exact_log2()
                .filter(|&place| place + 1 != c.width(value))?;
            let bit = (c.ty(x) == c.ty(value) || predicate == Ne || place == 0)
                .then(|| shifted_down(c, LShr, x, place))?;
            let result = if predicate == Eq { c.emit(Xor, bit, 1) } else { bit };
            Some(Replaced(c.resize(result, c.ty(value), false)))
        }
    }
}

fn shifted_down(c: &mut Combiner, op: BinOp, x: Value, amount: u32) -> Value {
    if amount == 0 { x } else { c.emit_named(op, x, amount, c.suffixed(x, ".lobit")) }
}

/// `sext (x == 0)` → `(x >> n) - 1`, and `sext (x != 0)` → two shifts, if only bit `n` can be set
#[rule]
pub fn spread_tested_bit(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        sext(once(icmp(predicate @ (Eq | Ne), x, 0))) if c.is_int_like(c.ty(x)) => {
            let (bit, top) = (c.facts().known_bits(x).max().exact_log2()?, c.width(x) - 1);
            let spread = if predicate == Eq {
                let low = if bit == 0 { x } else { c.emit(LShr, x, bit) };
                c.emit_named(Add, low, -1, "sext")
            } else {
                let high = if bit == top { x } else { c.emit(Shl, x, top - bit) };
                c.emit_named(AShr, high, top, "sext")
            };
            Some(Replaced(c.resize(spread, c.ty(value), true)))
        }
    }
}

/// `zext x` → `zext nneg x`, if `x` is not negative
#[rule]
pub fn infer_non_negative(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        cast(ZExt | UIToFP, x) if !c.has_flags(value, Flags::NNEG) => {
            // With the sign bit of `x` set, the shift would be poison.
            let is_shift_amount = c.width(x) > c.width(value).next_power_of_two().ilog2()
                && c.sole_use(value)
                    .is_some_and(|slot| is!(c, c.user(slot), binary(Shl | LShr | AShr, _, &value)));
            (is_shift_amount || c.facts().is_non_negative(x)).then(|| c.add_flags(Flags::NNEG))?
        }
    }
}
