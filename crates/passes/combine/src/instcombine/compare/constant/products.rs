//! Products, quotients and remainders, compared with a constant.

use super::{against_zero, test_masked};
use crate::instcombine::compare::{decided, in_place_of, test_sign};
use crate::instcombine::prelude::*;

/// `x *nuw 4 <u 10` → `x <u 3`
#[rule]
pub fn compare_product(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(predicate @ (Eq | Ne), nuw(mul(x, x)) | nsw(mul(x, x)), splat(0)) => {
            c.make(predicate, x, 0)
        }
        icmp(predicate, nsw(mul(x, int(factor))), int(bound)) => {
            let predicate = against_zero(predicate, &bound)?;
            c.make(if factor.is_negative() { predicate.swapped() } else { predicate }, x, 0)
        }
        icmp(predicate @ (Eq | Ne), product @ mul(x, int(factor)), int(bound))
            if !factor.is_zero() =>
        {
            if c.has_flags(product, Flags::NSW) && bound.srem(&factor).is_zero() {
                return c.make(predicate, x, bound.sdiv(&factor));
            }
            let is_lossless = factor.bit(0) || c.has_flags(product, Flags::NUW);
            (is_lossless && bound.urem(&factor).is_zero())
                .then(|| c.make(predicate, x, bound.udiv(&factor)))?
        }
        icmp(predicate @ (Slt | Sgt), nsw(mul(x, int(factor))), int(bound)) => {
            let predicate = if factor.is_negative() { predicate.swapped() } else { predicate };
            let (quotient, rest) = (SDiv.evaluate(&bound, &factor)?, bound.srem(&factor));
            let was_rounded_up = rest.is_negative() != factor.is_negative();
            let step = if rest.is_zero() {
                0
            } else {
                i64::from(predicate == Slt) - i64::from(was_rounded_up)
            };
            c.make(predicate, x, quotient.add_i64(step))
        }
        icmp(predicate @ (Ult | Ugt), nuw(mul(x, int(factor))), int(bound)) => {
            let quotient = UDiv.evaluate(&bound, &factor)?;
            c.make(
                predicate,
                x,
                quotient.add_i64((predicate == Ult && !bound.urem(&factor).is_zero()).into()),
            )
        }
    }
}

/// `x %s 8 == c` → `x & (sign | 7) == c`, and `x %s 8 >u 7` → `x %s 8 < 0`
#[rule]
pub fn compare_remainder(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(predicate @ (Ugt | Ult), remainder @ srem(_, int(divisor)), int(bound)) => {
            let last = bound.add_i64(-i64::from(predicate == Ult));
            let reach = if bound.is_negative() { last.not() } else { last };
            reach
                .uge(&divisor.abs().add_i64(-1))
                .then(|| test_sign(c, remainder, predicate == Ugt))?
        }
        icmp(predicate, once(srem(x, int(divisor))), int(bound)) if divisor.is_power_of_two() => {
            let sign = ApInt::signed_min(bound.bits());
            let mask = divisor.add_i64(-1).or(&sign);
            match predicate {
                Eq | Ne if bound.is_strictly_positive() => {
                    test_masked(c, predicate, x, mask, bound)
                }
                Sgt if bound.is_zero() => test_masked(c, Sgt, x, mask, bound),
                Slt if bound.is_zero() => test_masked(c, Ugt, x, mask, sign),
                _ => None,
            }
        }
    }
}

/// An end of a range of dividends, which may lie outside their type.
enum End {
    Below,
    At(ApInt),
    Above,
}

/// The least `x` for which `x / divisor` is `quotient`, and the one after the greatest.
fn dividends(signed: bool, is_exact: bool, divisor: &ApInt, quotient: &ApInt) -> [End; 2] {
    let bits = divisor.bits();
    let widen = |n: &ApInt| if signed { n.sext(2 * bits + 2) } else { n.zext(2 * bits + 2) };
    let end = |wide: ApInt| match wide.trunc(bits) {
        narrow if widen(&narrow) == wide => End::At(narrow),
        _ if wide.is_negative() => End::Below,
        _ => End::Above,
    };
    let product = widen(divisor).mul(&widen(quotient));
    if !matches!(end(product.clone()), End::At(_)) {
        return [product.clone(), product].map(end);
    }
    let slack =
        if is_exact { ApInt::zero(product.bits()) } else { widen(divisor).abs().add_i64(-1) };
    let first = if signed && !product.is_strictly_positive() {
        product.sub(&slack)
    } else {
        product.clone()
    };
    let last = if product.is_negative() { product } else { product.add(&slack) };
    [first, last.add_i64(1)].map(end)
}

/// `x / 10 == 3` → `x - 30 <u 10`: the dividends that give one quotient are a range
#[rule]
pub fn compare_quotient(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(Ugt, udiv(int(dividend), y), int(bound)) => {
            c.make(Ule, y, UDiv.evaluate(&dividend, &bound.add_i64(1))?)
        }
        icmp(Ult, udiv(int(dividend), y), int(bound)) => {
            c.make(Ugt, y, UDiv.evaluate(&dividend, &bound)?)
        }
        // Only a division by one leaves so great a quotient.
        icmp(predicate @ (Eq | Ne), once(binary(op @ (UDiv | SDiv), x, y)), int(bound))
            if bound.is_signed_min() || (op == UDiv && bound.is_negative()) =>
        {
            let (is_bound, is_one) = (c.emit(predicate, x, bound), c.emit(predicate, y, 1));
            c.make(if predicate == Eq { And } else { Or }, is_bound, is_one)
        }
        icmp(predicate, quotient @ binary(op @ (UDiv | SDiv), x, int(divisor)), int(bound))
            if predicate.is_equality() || predicate.is_signed() == (op == SDiv) =>
        {
            let signed = op == SDiv;
            if divisor.is_zero() || divisor.is_one() || (signed && divisor.is_all_ones()) {
                return None;
            }
            let less = if signed { Slt } else { Ult };
            let predicate =
                if signed && divisor.is_negative() { predicate.swapped() } else { predicate };
            let ends = dividends(signed, c.has_flags(quotient, Flags::EXACT), &divisor, &bound);
            match (predicate.unsigned(), ends) {
                (Ult, [End::At(first), _]) => c.make(less, x, first),
                (Ult, [first, _]) => decided(c, matches!(first, End::Above)),
                (Ugt, [_, End::At(after)]) => c.make(less.inverse(), x, after),
                (Ugt, [_, after]) => decided(c, matches!(after, End::Below)),
                (Eq | Ne, [End::At(first), End::At(after)]) => {
                    let is_least = if signed { first.is_signed_min() } else { first.is_zero() };
                    if is_least {
                        return Some(Replaced(c.emit(in_place_of(predicate, less), x, after)));
                    }
                    let shifted = c.emit_named(Sub, x, first.clone(), c.suffixed(x, ".off"));
                    Some(Replaced(c.emit(in_place_of(predicate, Ult), shifted, after.sub(&first))))
                }
                (Eq | Ne, [End::At(first), _]) => {
                    c.make(in_place_of(predicate, less.inverse()), x, first)
                }
                (Eq | Ne, [_, End::At(after)]) => c.make(in_place_of(predicate, less), x, after),
                (Eq | Ne, _) => decided(c, predicate == Ne),
                _ => None,
            }
        }
    }
}
