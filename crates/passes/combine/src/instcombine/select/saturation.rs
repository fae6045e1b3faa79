//! Rules that find saturating arithmetic in a `select`.

use wavepass_analysis::ConstantRange;

use super::choosing;
use crate::instcombine::prelude::*;
use Intrinsic as I;

/// `x >u y ? x - y : 0` → `usub.sat(x, y)`, and its negation
#[rule]
pub fn saturate_difference(c: &mut Combiner, value: Value) -> Outcome {
    let subtracts = |c: &Combiner, difference: Value, x: Value, y: Value| {
        is!(c, difference, sub(&x, &y))
            || is!(c, difference, add(&x, int(n)) if c.int_or_splat(y) == Some(n.neg()))
    };
    match value {
        select(icmp(Ne, x, 0), add(x, -1), 0) | select(icmp(Eq, x, 0), 0, add(x, -1)) => {
            replace!(c, usub_sat(x, 1))
        }
        select(test @ compare(Ugt | Uge, x, y), difference, 0)
        | select(test @ compare(Ult | Ule, x, y), 0, difference) => {
            if subtracts(c, difference, y, x) {
                return if c.either_is_sole(difference, test) {
                    replace!(c, neg(usub_sat(x, y)))
                } else {
                    None
                };
            }
            subtracts(c, difference, x, y).then(|| replace!(c, usub_sat(x, y)))?
        }
    }
}

/// `x + y <u x ? -1 : x + y` → `uadd.sat(x, y)`, and the other ways to ask whether it wraps
#[rule]
pub fn saturate_sum(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(once(icmp(predicate, x, lax_int(bound))), limit @ -1, add(x, lax_int(addend)))
        | select(once(icmp(predicate, x, lax_int(bound))), add(x, lax_int(addend)), limit @ -1)
            if !predicate.is_signed() && !addend.is_zero() =>
        {
            let saturated = ConstantRange::where_holds(choosing(c, limit, predicate), &bound);
            let is_exact = [Ugt, Uge]
                .iter()
                .any(|&from| saturated == ConstantRange::where_holds(from, &addend.not()));
            is_exact.then(|| replace!(c, call(I::UADD_SAT, x, addend)))?
        }
        select(once(compare(predicate, a, b)), limit @ -1, sum @ binary(Add, first, second))
        | select(once(compare(predicate, a, b)), sum @ binary(Add, first, second), limit @ -1)
            if matches!(choosing(c, limit, predicate), Ult | Ule) =>
        {
            let other = find!(c, sum, add(&b, other) => other)?;
            let (x, y) = match () {
                () if is!(c, a, not(&other)) => (other, b),
                () if is!(c, other, xor(&a, splat(-1))) => (first, second),
                () => (choosing(c, limit, predicate) == Ult && is!(c, a, add(&b, &other)))
                    .then_some((b, other))?,
            };
            replace!(c, call(I::UADD_SAT, x, y))
        }
    }
}

/// `overflows ? limit : result` → the saturating intrinsic
#[rule]
pub fn saturate_on_overflow(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(
            extractvalue(flag, checked @ call(kind, x, y)),
            limit,
            extractvalue(result, checked),
        ) if c[flag] == [1] && c[result] == [0] => {
            // The limit follows the sign of an operand, where the values that cannot overflow are free.
            let follows_sign = |subtracts: bool| {
                is!(c, limit, select(icmp(predicate @ (Slt | Sgt), side, int(bound)), int(yes), int(no))
                if (side == x || side == y) && yes == no.not() && {
                    let first_positive = bound.add_i64(i64::from(predicate == Sgt) + i64::from(subtracts && side == x));
                    let if_negative = if predicate == Slt { &yes } else { &no };
                    let is_limit = if subtracts && side != x { if_negative.is_signed_max() } else { if_negative.is_signed_min() };
                    is_limit && (first_positive.is_zero() || first_positive.is_one())
                })
            };
            let saturating = match kind {
                I::UADD_WITH_OVERFLOW if c.is_ones(limit) => I::UADD_SAT,
                I::USUB_WITH_OVERFLOW if c.is_zero(limit) => I::USUB_SAT,
                I::SADD_WITH_OVERFLOW if follows_sign(false) => I::SADD_SAT,
                I::SSUB_WITH_OVERFLOW if follows_sign(true) => I::SSUB_SAT,
                _ => return None,
            };
            make!(c, call(saturating, x, y))
        }
    }
}
