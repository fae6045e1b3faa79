//! Rules for floating-point comparisons.

use std::cmp::Ordering::{Equal, Greater, Less};

use wavepass_analysis::tracking::{Denormals, denormal_mode};
use wavepass_ir::{ApFloat, FloatPredicate};

use super::{choices, decided, equality, keep_for_min_max, order_operands, tables, vectors};
use crate::instcombine::prelude::*;
use crate::instcombine::shared::cases;

pub static RULES: Rules = rules! {
    order_operands,
    test_for_nan,
    choices::compare_symmetric_pair,
    compare_negations,
    keep_for_min_max,
    compare_with_positive_zero,
    compare_with_infinity,
    test_bits_for_zero,
    test_either_sign,
    cases::into_cases,
    compare_converted_integer,
    compare_float_difference,
    compare_reciprocal,
    tables::look_up_in_table,
    compare_before_rounding,
    compare_magnitude,
    compare_square_root,
    compare_with_own_rounding,
    compare_negation_with_constant,
    drop_added_zero,
    compare_narrow,
    test_copied_sign,
    compare_canonical,
    vectors::compare_before_reversal,
    vectors::compare_before_shuffle,
};

/// The predicate that holds where the left side is less, equal, greater, or either is a NaN.
fn holding_for([less, equal, greater, unordered]: [bool; 4]) -> FloatPredicate {
    FloatPredicate::from_outcomes(
        u8::from(equal) | u8::from(greater) << 1 | u8::from(less) << 2 | u8::from(unordered) << 3,
    )
}

/// The inverse of [`holding_for`].
fn outcomes(predicate: FloatPredicate) -> [bool; 4] {
    [Some(Less), Some(Equal), Some(Greater), None].map(|order| predicate.holds(order))
}

/// A test of `x` that gives one result for every number, and one for a NaN.
fn by_nan_alone(
    c: &mut Combiner,
    x: Value,
    if_number: bool,
    if_nan: bool,
    flags: Flags,
) -> Outcome {
    if if_number == if_nan {
        return decided(c, if_nan);
    }
    c.make((holding_for([if_number, if_number, if_number, if_nan]), flags), x, 0)
}

/// `x != x` → `uno x, 0.0`, and `ord x, c` → `ord x, 0.0`
#[rule]
fn test_for_nan(c: &mut Combiner, test: Value) -> Outcome {
    let is_redundant = |c: &Combiner, x| !is!(c, x, 0.0) && c.facts().fp_class(x).is_never_nan();
    let zero = |c: &mut Combiner| c.int(c.operand(test, 0), 0);
    match test {
        fcmp(predicate @ (Uno | Ult | Ugt | Une | Ord | Oeq | Oge | Ole), x, x)
            if !is!(c, x, 0.0) =>
        {
            let (zero, if_nan) = (zero(c), predicate.holds(None));
            c.set_op(
                test,
                Op::FCmp(if if_nan { FloatPredicate::Uno } else { FloatPredicate::Ord }),
            );
            c.change(1, zero)
        }
        fcmp(Ord | Uno, x, y) => {
            let (index, zero) =
                (if is_redundant(c, x) { 0 } else { is_redundant(c, y).then_some(1)? }, zero(c));
            c.change(index, zero)
        }
    }
}

/// `-x < -y` → `x > y`, and `x < -x` → `x < 0.0`
#[rule]
fn compare_negations(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        fcmp(predicate, fneg(x), fneg(y)) => c.make((predicate.swapped(), c.flags(test)), x, y),
        fcmp(predicate, fneg(x), x) => c.make((predicate.swapped(), c.flags(test)), x, 0),
        fcmp(predicate, x, fneg(x)) => c.make((predicate, c.flags(test)), x, 0),
    }
}

/// `bitcast x == 0.0` → `x & ~sign == 0`
#[rule]
fn test_bits_for_zero(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        fcmp(predicate @ (Oeq | Une), float @ once(bitcast(x)), 0.0)
            if c.is_int_like(c.ty(x)) && c.compare_type(c.ty(x)) == c.ty(test) =>
        {
            let kind = c.float_kind(c.scalar_type(c.ty(float)))?;
            (denormal_mode(c, Some(c.function), kind).0 == Denormals::Ieee).then_some(())?;
            let magnitude = c.emit(And, x, ApInt::signed_max(c.width(x)));
            c.make(equality(predicate == FloatPredicate::Oeq), magnitude, 0)
        }
    }
}

/// `(p ? -x : x) == 0.0` → `x == 0.0`
#[rule]
fn test_either_sign(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        fcmp(Oeq | One | Ueq | Une, select(_, fneg(x), x) | select(_, x, fneg(x)), ANY_ZERO) => {
            c.change(0, x)
        }
    }
}

/// `c / x < 0.0` → `x < 0.0`, if nothing is infinite
#[rule]
fn compare_reciprocal(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        ninf(fcmp(
            predicate @ (Ogt | Olt | Oge | Ole),
            ninf(fdiv(float(dividend), x)),
            zero @ ANY_ZERO,
        )) if !dividend.is_zero() => {
            let predicate = if dividend.is_negative() { predicate.swapped() } else { predicate };
            c.make((predicate, c.flags(test)), x, zero)
        }
    }
}

/// `fptrunc x < c` → `x < d`, where `d` is the last value that rounds to `c`
#[rule]
fn compare_before_rounding(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        fcmp(predicate, rounded @ fptrunc(x), float(bound)) if bound.is_finite() => {
            let [less, equal, greater, _] = outcomes(predicate);
            let wide = c
                .float_kind(c.scalar_type(c.ty(x)))
                .filter(|wide| less != greater && wide.bits() != 80)?;
            let is_upper_end = less == equal;
            // The neighbour away from zero has the next bits.
            let step = |from: ApFloat, up: bool| match from.is_zero() {
                true => ApFloat::smallest(from.kind()).negated_if(!up),
                false if up != from.is_negative() => {
                    ApFloat::from_bits(from.kind(), from.to_bits() + 1)
                }
                false => ApFloat::from_bits(from.kind(), from.to_bits() - 1),
            };
            let [here, next, previous] =
                [bound, step(bound, is_upper_end), step(bound, !is_upper_end)]
                    .map(|n| n.convert(wide).0);
            let gap = if next.is_finite() { next.sub(here) } else { here.sub(previous) };
            let middle = here.add(gap.scalbn(-1));
            let is_within = middle.convert(bound.kind()).0.compare(bound) == Some(Equal);
            let last = c.float(x, if is_within { middle } else { step(middle, !is_upper_end) });
            c.make((predicate, c.flags(test) & c.flags(rounded)), x, last)
        }
    }
}

/// `sqrt(x) > 0.0` → `x > 0.0`, and the like
#[rule]
fn compare_square_root(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        fcmp(predicate, root @ call(SQRT, x), 0.0) => {
            let [_, equal, greater, unordered] = outcomes(predicate);
            c.set_op(test, Op::FCmp(holding_for([unordered, equal, greater, unordered])));
            c.set_flags(test, c.flags(test) - (Flags::NINF - c.flags(root)));
            c.change(0, x)
        }
    }
}

/// `floor(x) <= x` → `ord x, 0.0`, and the like
#[rule]
fn compare_with_own_rounding(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        fcmp(predicate @ (Ole | Ogt | Ule | Ugt), call(FLOOR, x), x)
        | fcmp(predicate @ (Oge | Olt | Uge | Ult), call(CEIL, x), x)
        | fcmp(predicate @ (Oge | Olt | Uge | Ult), x, call(FLOOR, x))
        | fcmp(predicate @ (Ole | Ogt | Ule | Ugt), x, call(CEIL, x)) => {
            by_nan_alone(c, x, predicate.holds(Some(Equal)), predicate.holds(None), c.flags(test))
        }
    }
}

/// `x + 0.0 < y` → `x < y`
#[rule]
fn drop_added_zero(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        fcmp(predicate, fadd(x, ANY_ZERO), y) | fcmp(predicate, x, fadd(y, ANY_ZERO)) => {
            c.make((predicate, c.flags(test)), x, y)
        }
    }
}

/// `copysign(c, x) < 0.0` → `bitcast x < 0`
#[rule]
fn test_copied_sign(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        fcmp(Olt, once(call(COPYSIGN, float(magnitude), x)), ANY_ZERO)
            if !magnitude.is_zero() && !magnitude.is_nan() =>
        {
            let bits = c.cast(BitCast, x, c.with_scalar_type(c.ty(x), c.int_type(c.width(x))), "");
            c.make(Slt, bits, 0)
        }
    }
}

/// `canonicalize(x) < canonicalize(y)` → `x < y`
#[rule]
fn compare_canonical(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        fcmp(predicate, call(CANONICALIZE, x), y @ x)
        | fcmp(predicate, x, call(CANONICALIZE, y @ x))
        | fcmp(predicate, call(CANONICALIZE, x), call(CANONICALIZE, y)) => {
            c.make((predicate, c.flags(test)), x, y)
        }
    }
}

/// `-x < c` → `x > -c`
#[rule]
fn compare_negation_with_constant(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        fcmp(predicate, fneg(x), imm(bound)) => {
            let bound = c.fold_fneg(bound)?;
            c.make((predicate.swapped(), c.flags(test)), x, bound)
        }
    }
}

/// `x < -0.0` → `x < 0.0`
#[rule]
fn compare_with_positive_zero(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        fcmp(_, _, zero @ ANY_ZERO) if !is!(c, zero, 0.0) => {
            let positive = c.int(zero, 0);
            c.change(1, positive)
        }
    }
}

/// `x < inf` → `x != inf`, and `x <= inf` → `ord x, 0.0`
#[rule]
fn compare_with_infinity(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        fcmp(predicate, x, bound @ float(limit)) if limit.is_infinite() => {
            let differs = predicate.holds(Some(if limit.is_negative() { Greater } else { Less }));
            let outcomes = (predicate as u8 & !6) | if differs { 6 } else { 0 };
            let bound = if differs == predicate.holds(Some(Equal)) { c.int(x, 0) } else { bound };
            let simpler =
                Some(FloatPredicate::from_outcomes(outcomes)).filter(|&new| new != predicate)?;
            c.make((simpler, c.flags(test)), x, bound)
        }
    }
}

/// `sitofp x < 2.5` → `x < 3`
#[rule]
fn compare_converted_integer(c: &mut Combiner, fcmp: Value) -> Outcome {
    match fcmp {
        fcmp(predicate, cast(cast @ (SIToFP | UIToFP), x), float(bound)) => {
            let (signed, bits, kind) = (cast == SIToFP, c.width(x), bound.kind());
            // Beyond the precision, several integers convert to the bound.
            let (precision, most) = (kind.precision() as i32, (bits - u32::from(signed)) as i32);
            let is_blurred = match bound.ilogb() {
                Some(exponent) => (precision..=most).contains(&exponent),
                None => bound.is_infinite() && kind.max_exponent() < most,
            };
            if bound.is_nan() || (bits as i32 > precision && is_blurred) {
                return None;
            }
            let is_below = !signed && bound.is_negative() && !bound.is_zero();
            let Some(int) = bound.to_int(bits, signed).filter(|_| !is_below) else {
                return decided(
                    c,
                    predicate.holds(Some(if bound.is_negative() { Greater } else { Less })),
                );
            };
            let (inputs, _) = denormal_mode(c, Some(c.function), bound.kind());
            if bound.is_denormal()
                && inputs != Denormals::Ieee
                && predicate.holds(Some(Equal))
                    != predicate.holds(Some(if bound.is_negative() { Greater } else { Less }))
            {
                c.warn_of_miscompile(
                    "the subnormal bound is not read as zero, as the function would",
                );
            }
            let at_bound = if bound.is_integer() {
                Equal
            } else if bound.is_negative() {
                Greater
            } else {
                Less
            };
            let int_predicate =
                match [Less, at_bound, Greater].map(|order| predicate.holds(Some(order))) {
                    [true, false, false] => Ult,
                    [true, true, false] => Ule,
                    [false, true, false] => Eq,
                    [true, false, true] => Ne,
                    [false, false, true] => Ugt,
                    [false, true, true] => Uge,
                    [always, ..] => return decided(c, always),
                };
            c.make(if cast == SIToFP { int_predicate.signed() } else { int_predicate }, x, int)
        }
    }
}

/// `x - y < 0.0` → `x < y`, unless two infinities or a flushed difference could tell them apart
#[rule]
fn compare_float_difference(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        fcmp(predicate, difference @ once(fsub(x, y)), ANY_ZERO)
            if !is!(c, test, fcmp(Ord | Uno, _, _)) =>
        {
            let of_operands = c.flags(difference) & (Flags::NNAN | Flags::NINF);
            let agrees_on_infinities = predicate.holds(None) == predicate.holds(Some(Equal))
                || !of_operands.is_empty()
                || [y, x].iter().any(|&side| c.facts().fp_class(side).is_never_infinite());
            let mode = denormal_mode(c, Some(c.function), c.float_kind(c.scalar_type(c.ty(x)))?);
            (agrees_on_infinities && mode == (Denormals::Ieee, Denormals::Ieee)).then_some(())?;
            // `ninf` spoke of the difference, which is not infinite when both operands are.
            c.set_flags(test, (c.flags(test) - Flags::NINF) | of_operands);
            c.set(test, 0, x);
            c.change(1, y)
        }
    }
}

/// `|x| > 0.0` → `x != 0.0`, and `|x| < least normal` → `x == 0.0` if subnormals are flushed
#[rule]
fn compare_magnitude(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        fcmp(predicate, fabs(x), splat(0.0)) => {
            let [_, equal, greater, unordered] = outcomes(predicate);
            c.set_op(test, Op::FCmp(holding_for([greater, equal, greater, unordered])));
            c.change(0, x)
        }
        fcmp(predicate @ (Olt | Uge | Oge | Ult), fabs(x), float(bound))
            if bound == ApFloat::smallest_normal(bound.kind()) =>
        {
            let (inputs, _) = denormal_mode(c, Some(c.function), bound.kind());
            let [less, _, greater, unordered] = outcomes(predicate);
            matches!(inputs, Denormals::PreserveSign | Denormals::PositiveZero).then(|| {
                c.make((holding_for([greater, less, greater, unordered]), c.flags(test)), x, 0)
            })?
        }
    }
}

/// `fpext x < fpext y` → `x < y`, and the same for a constant that fits
#[rule]
fn compare_narrow(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        fcmp(predicate, fpext(x), fpext(y)) if c.ty(x) == c.ty(y) => {
            c.make((predicate, c.flags(test)), x, y)
        }
        fcmp(predicate, fpext(x), bound @ float(number)) => {
            match c.narrowed_float(bound, c.ty(x)) {
                // A subnormal bound may be flushed, where the wide one was not.
                Some(narrow) if !c.float_or_splat(narrow)?.is_denormal() => {
                    c.make((predicate, c.flags(test)), x, narrow)
                }
                // No value of the narrow type is equal to the bound.
                None if predicate.is_equality() && number.is_finite() => by_nan_alone(
                    c,
                    x,
                    predicate.holds(Some(Less)),
                    predicate.holds(None),
                    Flags::empty(),
                ),
                _ => None,
            }
        }
    }
}
