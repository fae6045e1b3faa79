//! `and`, `or` and `xor`, compared with a constant.

use wavepass_analysis::tracking::sign_test;
use wavepass_ir::{ApFloat, FpClass};

use super::test_masked;
use crate::instcombine::compare::{decided, equality, in_place_of, tables, test_sign};
use crate::instcombine::prelude::*;

/// `x ^ c1 < c2` → a test of `x`, where the flipped bits keep or reverse the order
#[rule]
pub fn compare_xor(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        // The high bits are copies of the sign.
        icmp(predicate @ (Ult | Ugt), once(xor(x, ashr(x, int(amount)))), int(bound))
            if !amount.is_zero() =>
        {
            let step = i64::from(predicate == Ugt);
            let half = Some(bound.add_i64(step))
                .filter(|half| half.is_power_of_two() && !half.is_negative())?;
            let shifted = c.emit(Add, x, half.clone());
            c.make(predicate, shifted, half.shl(1).add_i64(-step))
        }
        icmp(predicate, xor @ xor(x, int(flipped)), int(bound)) if !predicate.is_equality() => {
            if let Some(is_negative) = sign_test(predicate, &bound) {
                return if flipped.is_negative() {
                    test_sign(c, x, !is_negative)
                } else {
                    c.change(0, x)
                };
            }
            let (other, is_low) = (predicate.flip_signedness(), bound.add_i64(1).is_power_of_two());
            match predicate {
                _ if c.has_one_use(xor) && flipped.is_signed_min() => {
                    c.make(other, x, bound.xor(&flipped))
                }
                _ if c.has_one_use(xor) && flipped.is_signed_max() => {
                    c.make(other.swapped(), x, bound.xor(&flipped))
                }
                Ugt if is_low && flipped == bound.not() => c.make(Ult, x, flipped),
                Ugt if is_low && flipped == bound => c.make(Ugt, x, flipped),
                Ult if flipped.is_negated_power_of_two()
                    && (bound == flipped || bound == flipped.neg()) =>
                {
                    c.make(Ugt, x, bound.not())
                }
                _ => None,
            }
        }
    }
}

/// `x & -8 == 0` → `x <u 8`, and `trunc x & c1 == c2` → `x & c1 == c2`
#[rule]
pub fn compare_masked(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(Ne, and(x, 1), splat(0)) if c.is_vector(c.ty(x)) => c.make_cast(Trunc, x),
        icmp(Sgt, and(x, int(mask)), int(bound))
            if mask.is_negated_power_of_two() && bound.ule(&mask.not()) =>
        {
            c.make(Sgt, x, mask.not())
        }
        icmp(Slt, and(x, int(mask)), int(bound))
            if mask.is_negated_power_of_two()
                && !mask.is_signed_min()
                && bound.add_i64(-1).ule(&mask.not()) =>
        {
            c.make(Slt, x, mask.neg())
        }
        icmp(predicate @ (Eq | Ne), once(and(x, splat(SIGN))), splat(0)) => {
            c.make(in_place_of(predicate, Sge), x, 0)
        }
        icmp(predicate @ (Eq | Ne), masked @ once(and(x, int(mask))), splat(0)) => {
            let known = c.facts().at(masked.as_inst()?).known_bits(x);
            let high = mask.or(&ApInt::high_bits_set(mask.bits(), known.leading_zeros()));
            high.is_negated_power_of_two()
                .then(|| c.make(in_place_of(predicate, Ult), x, high.neg()))?
        }
        icmp(predicate, narrow @ once(and(once(trunc(x)), int(mask))), int(bound))
            if c.is_int(c.ty(x)) && (predicate.is_equality() || !mask.or(&bound).is_negative()) =>
        {
            let masked = c.emit_named(And, x, mask.zext(c.width(x)), c.suffixed(narrow, ""));
            c.make(predicate, masked, bound.zext(c.width(x)))
        }
    }
}

/// `(x >> n) & c1 == c2` → `x & (c1 << n) == c2 << n`
#[rule]
pub fn test_masked_shift(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(
            predicate,
            once(and(binary(op @ (Shl | LShr | AShr), x, int(amount)), int(mask))),
            int(bound),
        ) => {
            let undo = |n: &ApInt| if op == Shl { LShr } else { Shl }.evaluate(n, &amount);
            let (new_mask, new_bound) = (undo(&mask)?, undo(&bound)?);
            let is_sound = match op {
                Shl => !predicate.is_signed() || !mask.or(&bound).is_negative(),
                LShr => !predicate.is_signed() || !new_mask.or(&new_bound).is_negative(),
                _ => op.evaluate(&new_mask, &amount)? == mask,
            };
            match op.evaluate(&new_bound, &amount).filter(|_| is_sound)? == bound {
                true => test_masked(c, predicate, x, new_mask, new_bound),
                false => predicate.is_equality().then(|| decided(c, predicate == Ne))?,
            }
        }
        icmp(
            predicate @ (Eq | Ne),
            once(and(once(binary(op @ (Shl | LShr), x, amount)), int(mask))),
            splat(0),
        ) if !x.is_constant() || (mask.is_one() && op == LShr) => {
            let moved = c.emit(if op == Shl { LShr } else { Shl }, mask, amount);
            let masked = c.emit(And, x, moved);
            c.make(predicate, masked, 0)
        }
        icmp(
            predicate,
            masked @ once(and(both @ once(binary(Or, shifted @ lshr(x, amount), x)), splat(1))),
            splat(0),
        ) if !predicate.is_signed() && (c.is_immediate(amount) || c.has_one_use(shifted)) => {
            let bit = c.emit_named((Shl, Flags::NUW), 1, amount, c.suffixed(shifted, ""));
            let bits = c.emit_named(Or, bit, 1, c.suffixed(both, ""));
            let masked = c.emit_named(And, x, bits, c.suffixed(masked, ""));
            c.make(predicate, masked, 0)
        }
    }
}

/// `bitcast x & exponent == 0` → `is.fpclass(x, zero | subnormal)`, and the same for all ones
#[rule]
pub fn test_exponent_bits(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(predicate @ (Eq | Ne), once(and(once(bitcast(x)), int(mask))), int(bound))
            if c.may_treat_bits_as_float(x)
                && c.width(x) == mask.bits()
                && c.compare_type(c.ty(x)) == c.ty(test) =>
        {
            let exponent = ApFloat::infinity(c.float_kind(c.scalar_type(c.ty(x)))?).to_bits();
            let classes = match () {
                () if mask.low_u128() != exponent => return None,
                () if bound.is_zero() => FpClass::ZERO | FpClass::SUBNORMAL,
                () => (bound == mask).then_some(FpClass::NAN | FpClass::INF)?,
            };
            let classes = c.class_mask(if predicate == Eq { classes } else { !classes });
            Some(Replaced(c.call(Intrinsic::IS_FPCLASS, &[x, classes], Flags::empty())))
        }
    }
}

/// `(x - 1) & ~x < 0` → `x == 0`, and `x & -x < 0` → `x == sign`
#[rule]
pub fn test_masked_sign(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(predicate, binary(And, add(x, -1), not(x)), int(bound)) => {
            c.make(equality(sign_test(predicate, &bound)?), x, 0)
        }
        icmp(predicate, and(neg(x), x), int(bound)) => {
            c.make(equality(sign_test(predicate, &bound)?), x, ApInt::signed_min(bound.bits()))
        }
        icmp(_, and(entry @ load(_, _), splat(mask)), splat(_)) => {
            tables::test_entries(c, entry, Some(mask))
        }
    }
}

/// `x & -8 == -8` → `x >u -9`, `(x + c1) & low == c2` → `x & low == c2 - c1`, and the like
#[rule]
pub fn test_masked_equality(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(predicate @ (Eq | Ne), and(x, int(mask)), int(mask))
            if mask.is_negated_power_of_two() =>
        {
            c.make(in_place_of(predicate, Ugt), x, mask.add_i64(-1))
        }
        icmp(
            predicate @ (Eq | Ne),
            once(and(once(zext(boolean(p))), x)),
            splat(bound @ (0 | 1)),
        ) => {
            let low = c.cast(Trunc, x, c.ty(p), "");
            if c.is_zero(bound) == (predicate == Ne) {
                return c.make(And, low, p);
            }
            let both = c.emit(And, low, p);
            c.make(Xor, both, -1)
        }
        icmp(predicate @ (Eq | Ne), once(and(once(shl(-1, amount)), x)), splat(0)) => {
            let high = c.emit(LShr, x, amount);
            c.make(predicate, high, 0)
        }
        icmp(predicate @ (Eq | Ne), once(and(once(add(x, int(addend))), int(low))), int(bound))
            if low.is_mask() && bound.ule(&low) =>
        {
            test_masked(c, predicate, x, low.clone(), bound.sub(&addend).and(&low))
        }
    }
}

/// The number whose sign `value` is, as `-1`, `0` or `1`.
pub fn as_signum(c: &Combiner, value: Value) -> Option<Value> {
    find!(c, value, or(ashr(x, amount), lshr(neg(x), amount)) if c.is_number(amount, c.width(x) - 1) => x)
}

/// `x | c1 == c2` → a test of the other bits, and `x | c1 < c2` → a test of the sign
#[rule]
pub fn compare_or(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(Slt, sign @ (or(_, _) | trunc(_)), splat(1)) if c.width(sign) > 1 => {
            let sign = find!(c, sign, trunc(wide) => wide).unwrap_or(sign);
            c.make(Slt, as_signum(c, sign)?, 1)
        }
        icmp(predicate @ (Eq | Ne), disjoint(or(x, imm(set))), splat(bound)) => {
            let bound = c.emit(Xor, set, bound);
            c.make(predicate, x, bound)
        }
        icmp(predicate @ (Eq | Ne), or(x, int(mask)), int(mask))
            if mask.add_i64(1).is_power_of_two() =>
        {
            c.make(in_place_of(predicate, Ule), x, mask)
        }
        icmp(predicate @ (Eq | Ne), once(or(x, int(set))), int(bound)) => {
            test_masked(c, predicate, x, set.not(), bound.xor(&set))
        }
        icmp(predicate, or(add(x, -1), x), int(bound)) => {
            if sign_test(predicate, &bound)? {
                c.make(Slt, x, 1)
            } else {
                c.make(Sgt, x, 0)
            }
        }
        icmp(Slt, or(x, int(set)), int(bound)) if !bound.is_negative() && set.sge(&bound) => {
            c.make(Slt, x, 0)
        }
        icmp(Sgt, or(x, int(set)), int(bound)) if !bound.is_negative() && set.sgt(&bound) => {
            c.make(Sge, x, 0)
        }
    }
}

/// The pairs whose differences are the leaves of a tree of `or`.
fn differing_pairs(c: &Combiner, root: Value) -> Option<Vec<(Value, Value)>> {
    /// A tree may share its branches, and then has far more leaves than instructions.
    const MAX_PAIRS: usize = 1024;
    let (mut pairs, mut pending) = (Vec::new(), vec![root]);
    while let Some(union) = pending.pop() {
        let is_small = pairs.len() + pending.len() < MAX_PAIRS;
        for side in
            find!(c, union, binary(Or, a, b) if is_small && a != union && b != union => [b, a])?
        {
            match find!(c, side, once(binary(Xor | Sub, x, y)) => (x, y)) {
                Some(pair) => pairs.push(pair),
                None => pending.push(side),
            }
        }
    }
    Some(pairs)
}

/// `(a ^ b) | (x - y) == 0` → `a == b & x == y`, and the same for addresses and for a `select`
#[rule]
pub fn test_union_for_zero(c: &mut Combiner, test: Value) -> Outcome {
    let joining = |predicate| if predicate == Eq { And } else { Or };
    match test {
        icmp(predicate @ (Eq | Ne), once(binary(Or, a @ ptrtoint(p), ptrtoint(q))), splat(0))
            if c.width(a) >= c.width(p).max(c.width(q)) =>
        {
            let [p, q] = [p, q].map(|pointer| c.emit(predicate, pointer, 0));
            c.make(joining(predicate), p, q)
        }
        icmp(predicate @ (Eq | Ne), union @ once(binary(Or, _, _)), splat(0)) => {
            let mut pairs = differing_pairs(c, union)?.into_iter().rev();
            let (x, y) = pairs.next()?;
            let first = c.emit(predicate, x, y);
            Some(Replaced(pairs.fold(first, |all, (x, y)| {
                let next = c.emit(predicate, x, y);
                c.emit(joining(predicate), all, next)
            })))
        }
        icmp(
            predicate @ (Eq | Ne),
            once(or(chosen @ (select(p, zero @ 0, other) | select(p, other, zero @ 0)), x)),
            splat(0),
        ) if c.ty(p) == c.ty(test) && c.facts().is_non_zero(other) => {
            let follows = (zero == c.operand(chosen, 1)) == (predicate == Eq);
            let p = if follows { p } else { c.has_one_use(chosen).then(|| c.emit(Xor, p, -1))? };
            let rest = c.emit(predicate, x, 0);
            c.make(joining(predicate), rest, p)
        }
    }
}
