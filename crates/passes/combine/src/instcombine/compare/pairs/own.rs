//! Comparisons of an operation with one of its own operands.

use super::masks::compare_with_low_mask;
use crate::instcombine::compare::{
    decided, equality, in_place_of, make_in_place, strict, test_sign,
};
use crate::instcombine::prelude::*;

/// `-x < x` → `x > 0`, and `-x == x` → `x & ~sign == 0`
#[rule]
pub fn compare_with_own_negation(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        compare(predicate, nsw(neg(x)), x) => c.make(
            if predicate.is_signed() { predicate.swapped() } else { predicate.signed() },
            x,
            0,
        ),
        compare(predicate @ (Eq | Ne), once(neg(x)), x) => {
            let magnitude = c.emit(And, x, ApInt::signed_max(c.width(x)));
            c.make(predicate, magnitude, 0)
        }
    }
}

/// `x ^ y <= x` → `x ^ y < x` if `y` is not zero, and a test of the sign if `y` is negative
#[rule]
pub fn compare_with_own_xor(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        compare(predicate, flipped @ xor(x, y), x) if !predicate.is_equality() => {
            if predicate.is_true_when_equal() && c.facts().is_non_zero(y) {
                return c.make(strict(predicate), flipped, x);
            }
            let by_sign = if matches!(strict(predicate), Slt | Ugt) { Slt } else { Sge };
            c.every_int(y, &ApInt::is_negative).then(|| c.make(by_sign, flipped, 0))?
        }
    }
}

/// Whether `x` has no use but the comparison and the operation that it is compared with.
fn has_two_uses(c: &Combiner, x: Value) -> bool {
    !x.is_constant() && c.uses(x).nth(2).is_none()
}

/// `x op y predicate bound`
fn compare_logic(
    c: &mut Combiner,
    predicate: IntPredicate,
    op: BinOp,
    x: Value,
    y: Value,
) -> Outcome {
    let joined = c.emit(op, x, y);
    c.make(predicate, joined, if op == And { 0 } else { -1 })
}

/// `x | y >u x` → `x | y != x`, and `x | y == x` → `y & ~x == 0` if the complement is free
#[rule]
pub fn compare_with_own_or(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        compare(predicate @ (Ule | Ugt), union @ or(x, _), x) => {
            c.make(equality(predicate == Ule), union, x)
        }
        compare(predicate @ (Eq | Ne), once(or(x, y)), x) => {
            match c.inverted(x, has_two_uses(c, x)) {
                Some(not) => compare_logic(c, predicate, And, y, not),
                None => c.inverse(y).and_then(|not| compare_logic(c, predicate, Or, x, not)),
            }
        }
    }
}

/// `x & y <u x` → `x & y != x`, `x & y == x` → `x & ~y == 0`, and signed tests by a known sign
#[rule]
pub fn compare_with_own_and(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        compare(predicate @ (Uge | Ult), masked @ and(x, _), x) => {
            c.make(equality(predicate == Uge), masked, x)
        }
        compare(predicate @ (Eq | Ne), once(and(x, y)), x) if !c.is_immediate(x) => {
            let not = c.inverted(x, has_two_uses(c, x))?;
            compare_logic(c, predicate, Or, y, not)
        }
        compare(predicate @ (Eq | Ne), once(and(x, y)), x) => {
            let not = c.inverse(y)?;
            compare_logic(c, predicate, And, x, not)
        }
        compare(predicate, masked @ and(x, y), x) if predicate.is_signed() => {
            match (c.facts().known_bits(y).sign(), predicate) {
                (Some(true), _) => c.make(predicate.unsigned(), masked, x),
                (Some(false), Sle | Sgt) => c.make(predicate.swapped(), x, 0),
                (None, Sle | Sgt) if c.facts().is_negative(x) => {
                    c.make(predicate.flip_strictness(), y, 0)
                }
                _ => None,
            }
        }
    }
}

/// `x %s y < y` → `y > -1`
#[rule]
pub fn compare_with_own_remainder(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        compare(predicate @ (Eq | Ne), srem(_, y), y) => decided(c, predicate == Ne),
        compare(predicate, srem(_, y), y) if predicate.is_signed() => {
            test_sign(c, y, strict(predicate) == Sgt)
        }
    }
}

/// `y & (x - 1) <u x` → `x != 0`, and `x << 1 <u x` → `x <s 0`
#[rule]
pub fn compare_with_own_mask_or_double(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(Ult, and(_, add(x, -1)), x) => c.make(Ne, x, 0),
        compare(predicate, double @ shl(x, 1), x) if !predicate.is_signed() => {
            let zero = c.int(x, 0);
            make_in_place(c, double, predicate.signed(), x, zero)
        }
    }
}

/// `(x << 24) >>s 24 == x` → `x + 128 <u 256`
#[rule]
pub fn test_for_sign_extension(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        compare(predicate @ (Eq | Ne), once(ashr(shl(x, int(amount)), int(amount))), x) => {
            let bits = c.width(x);
            let kept = bits - amount.to_u32().filter(|amount| (1..bits).contains(amount))?;
            let shifted = c.emit(Add, x, ApInt::one_bit_set(bits, kept - 1));
            Some(Replaced(c.emit(
                in_place_of(predicate, Ult),
                shifted,
                ApInt::one_bit_set(bits, kept),
            )))
        }
    }
}

/// `x + c <u x` → `x >u ~c`, `abs(x) == x` → `x > -1`, `x & low == x` → `x <=u low`, and
/// `x / c < x` → `x > 0`
#[rule]
pub fn compare_with_function_of_itself(c: &mut Combiner, test: Value) -> Outcome {
    let shrinks = |c: &Combiner, divisor| c.every_int(divisor, &|n| n.active_bits() > 1);
    let moves = |c: &Combiner, amount| c.every_int(amount, &|n| !n.is_zero());
    match test {
        compare(predicate, add(x, int(addend)), x)
            if !predicate.is_equality() && !addend.is_zero() =>
        {
            let greatest = if predicate.is_signed() { ApInt::signed_max } else { ApInt::all_ones };
            let last = greatest(addend.bits()).sub(&addend);
            let wraps = matches!(strict(predicate), Ult | Slt);
            c.make(strict(predicate).swapped(), x, last.add_i64((!wraps).into()))
        }
        compare(predicate, call(ABS, x, min_is_poison), x) => {
            let least = ApInt::signed_min(c.width(x));
            Some(Replaced(match (predicate, min_is_poison == Value::TRUE) {
                (Ule | Sge, _) => c.verdict(true),
                (Ugt | Slt, _) => c.verdict(false),
                (Uge | Sle | Eq, true) => c.emit(Sgt, x, -1),
                (Uge | Sle | Eq, false) => c.emit(Ult, x, least.add_i64(1)),
                (_, true) => c.emit(Slt, x, 0),
                (_, false) => c.emit(Ugt, x, least),
            }))
        }
        compare(predicate, logic @ binary(And | Or, _, _), other) => {
            compare_with_low_mask(c, predicate, logic, other)
        }
        compare(predicate, binary(op @ (UDiv | SDiv), x, divisor), x)
            if shrinks(c, divisor) && (op == UDiv || !predicate.is_unsigned()) =>
        {
            c.make(predicate.swapped(), x, 0)
        }
        compare(predicate, lshr(x, amount), x)
        | compare(predicate @ (Slt | Sge), ashr(x, amount), x)
            if moves(c, amount) =>
        {
            c.make(predicate.swapped(), x, 0)
        }
    }
}
