//! Rules for floating-point comparisons.

use std::cmp::Ordering::{Equal, Greater, Less};

use wavepass_analysis::tracking::{Denormals, denormal_mode};
use wavepass_ir::FloatPredicate;

use super::{compare_before_shuffle, keep_for_min_max, order_operands};
use crate::instcombine::prelude::*;
use crate::instcombine::shared::cases;

pub static RULES: Rules = rules! {
    order_operands,
    test_for_nan,
    compare_negations,
    keep_for_min_max,
    compare_negation_with_constant,
    compare_with_positive_zero,
    compare_with_infinity,
    cases::into_cases,
    compare_converted_integer,
    compare_float_difference,
    compare_magnitude,
    compare_narrow,
    compare_before_shuffle,
};

/// `x != x` → `uno x, 0.0`, and `ord x, c` → `ord x, 0.0`
#[rule]
fn test_for_nan(c: &mut Combiner, test: Value) -> Outcome {
    let is_redundant = |c: &Combiner, x| !is!(c, x, 0.0) && c.facts().fp_class(x).is_never_nan();
    let zero = |c: &mut Combiner| c.int(c.operand(test, 0), 0);
    match test {
        fcmp(predicate, x, x) => {
            let (zero, if_nan) = (zero(c), predicate.holds(None));
            c.set_op(
                test,
                Op::FCmp(if if_nan { FloatPredicate::Uno } else { FloatPredicate::Ord }),
            );
            c.change(1, zero)
        }
        fcmp(Ord | Uno, x, y) => {
            let (index, zero) =
                (if is_redundant(c, y) { 1 } else { is_redundant(c, x).then_some(0)? }, zero(c));
            c.change(index, zero)
        }
    }
}

/// `-x < -y` → `x > y`
#[rule]
fn compare_negations(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        fcmp(predicate, fneg(x), fneg(y)) => c.make((predicate.swapped(), c.flags(test)), x, y),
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
            // Beyond the precision, several integers convert to the bound.
            let is_precise = bound.is_zero()
                || bound.ilogb()? < bound.kind().precision() as i32
                || c.width(x) <= bound.kind().precision();
            let int = bound
                .to_int(c.width(x), cast == SIToFP)
                .filter(|_| is_precise && (cast == SIToFP || !bound.is_negative()))?;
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
                    [always, ..] => return Some(Replaced(c.verdict(always))),
                };
            c.make(if cast == SIToFP { int_predicate.signed() } else { int_predicate }, x, int)
        }
    }
}

/// `x - y < 0.0` → `x < y`, unless two infinities or a flushed difference could tell them apart
#[rule]
fn compare_float_difference(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        fcmp(predicate, difference @ once(fsub(x, y)), ANY_ZERO) => {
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

/// `|x| > 0.0` → `x != 0.0`, and the like
#[rule]
fn compare_magnitude(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        fcmp(predicate, fabs(x), 0.0) => {
            let outcomes = predicate as u8 & !4;
            c.set_op(test, Op::FCmp(FloatPredicate::from_outcomes(outcomes | (outcomes & 2) << 1)));
            c.change(0, x)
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
                None if predicate.is_equality() && number.is_finite() => {
                    let outcomes = predicate as u8 & !1 | u8::from(predicate.holds(Some(Less)));
                    c.make(FloatPredicate::from_outcomes(outcomes), x, 0)
                }
                _ => None,
            }
        }
    }
}
