//! Rules that find a minimum, a maximum or a magnitude in a `select` of integers.

use wavepass_analysis::pattern::MinMax;
use wavepass_analysis::tracking::sign_test;

use super::select_on_inverse;
use crate::instcombine::prelude::*;

fn replace_by_call(c: &mut Combiner, intrinsic: Intrinsic, a: Value, b: Value) -> Outcome {
    Some(Replaced(c.call(intrinsic, &[a, b], Flags::empty())))
}

/// The number next to `bound` for which a strict `predicate` holds.
fn last_within(predicate: IntPredicate, bound: &ApInt) -> Option<ApInt> {
    let last = bound.add_i64(if matches!(predicate, Ult | Slt) { -1 } else { 1 });
    predicate.holds(&last, bound).then_some(last)
}

/// `x < y ? x : y` → `smin(x, y)`, also where the bound is one off the constant arm
#[rule]
pub fn recognize_min_max(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        extreme(kind, x, y) if c.is_int_like(c.ty(value)) => {
            replace_by_call(c, kind.intrinsic(), x, y)
        }
        select(icmp(predicate, x, int(bound)), x, y @ int(last))
            if last_within(predicate, &bound)? == last =>
        {
            replace_by_call(c, MinMax::of_predicate(predicate)?.intrinsic(), x, y)
        }
        select(icmp(predicate, x, int(bound)), y @ int(last), x)
            if last_within(predicate, &bound)? == last =>
        {
            replace_by_call(c, MinMax::of_predicate(predicate)?.inverse().intrinsic(), x, y)
        }
    }
}

/// `x < high ? smax(x, low) : high` → `smin(smax(x, low), high)`
#[rule]
pub fn recognize_clamp(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(icmp(predicate, x, limit), inner @ min_max(kind, x, int(bound)), limit)
        | select(icmp(predicate, x, limit), limit, inner @ min_max(kind, x, int(bound))) => {
            let predicate =
                if inner == c.operand(value, 1) { predicate } else { predicate.inverse() };
            let outer = MinMax::of_predicate(predicate).filter(|&outer| outer == kind.inverse())?;
            let is_ordered = outer.predicate().holds(&bound, &c.int_or_splat(limit)?);
            is_ordered.then(|| replace_by_call(c, outer.intrinsic(), inner, limit))?
        }
    }
}

/// `x < 0 ? -x : x` → `abs(x)`
#[rule]
pub fn recognize_abs(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(condition @ icmp(_, _, _), yes, no) => {
            let (negation, is_negated) = c.facts().as_abs_select(value)?;
            (c.has_one_use(condition) || c.has_one_use(negation)).then_some(())?;
            let min_is_poison = Value::bool(!is_negated && is!(c, negation, nsw(neg(_))));
            let abs = c.call(
                Intrinsic::ABS,
                &[if yes == negation { no } else { yes }, min_is_poison],
                Flags::empty(),
            );
            if is_negated { c.make(Sub, 0, abs) } else { Some(Replaced(abs)) }
        }
    }
}

/// `x < 5 ? 4 : y` → `x > 4 ? y : 4`: a bound that is one off an arm becomes that arm
#[rule]
pub fn reuse_arm_as_bound(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(
            condition @ once(icmp(predicate @ (Ult | Ugt | Slt | Sgt), x, int(bound))),
            yes,
            no,
        ) if c.ty(x) == c.ty(value) => {
            let is_arm = |int: &ApInt| {
                [yes, no].iter().any(|&arm| c.int_or_splat(arm).as_ref() == Some(int))
            };
            let last =
                last_within(predicate, &bound).filter(|last| is_arm(last) && !is_arm(&bound))?;
            // A test for a range or for the sign has its own form, which would be restored.
            let is_range_test = predicate == Ult && is!(c, x, add(_, imm(_)));
            let is_sign_test = predicate.is_unsigned() && sign_test(predicate, &bound).is_some();
            let inverse = (!is_range_test && !is_sign_test).then(|| {
                c.emit_named(predicate.swapped(), x, last, c.suffixed(condition, ".inv"))
            })?;
            select_on_inverse(c, inverse)
        }
    }
}

/// `x < y ? x : y -nsw 1` → `smin(x, y - 1)`, and the like
#[rule]
pub fn extreme_with_offset(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(compare(predicate @ Sgt, x, y), x, next @ nsw(add(y, 1)))
        | select(compare(predicate @ Slt, x, y), x, next @ nsw(add(y, -1)))
        | select(compare(predicate @ Ugt, x, y), x, next @ nuw(add(y, 1))) => {
            if c.operands(next).iter().any(|&term| c.has_undefined_lane(term)) {
                c.warn_of_miscompile(
                    "a poison lane of the arm that is not chosen reaches the result",
                );
            }
            c.set_flags(next, if predicate.is_signed() { Flags::NSW } else { Flags::NUW });
            replace_by_call(c, MinMax::of_predicate(predicate)?.intrinsic(), x, next)
        }
    }
}

/// `x >u y ? x - y : 0` → `usub.sat(x, y)`
#[rule]
pub fn saturate_difference(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(compare(Ugt | Uge, x, y), sub(x, y), 0)
        | select(compare(Ult | Ule, x, y), 0, sub(x, y)) => {
            replace_by_call(c, Intrinsic::USUB_SAT, x, y)
        }
    }
}

/// `x > y ? x -nsw y : y -nsw x` → `abs(x - y)`
#[rule]
pub fn absolute_difference(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(compare(Sgt | Sge, x, y), difference @ nsw(sub(x, y)), nsw(sub(y, x))) => {
            c.set_flags(difference, Flags::NSW);
            replace_by_call(c, Intrinsic::ABS, difference, Value::TRUE)
        }
    }
}
