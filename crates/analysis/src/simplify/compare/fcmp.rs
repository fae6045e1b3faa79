//! Floating-point comparisons.

use std::cmp::Ordering;

use wavepass_ir::{FloatPredicate, FpClass};

use crate::simplify::algebra;
use crate::simplify::prelude::*;
use crate::tracking::classes_implied;

pub static RULES: Rules = rules! {
    compare_floats_trivially,
    compare_numbers,
    compare_by_class,
    compare_float_extreme,
    compare_with_zeros,
    algebra::over_select,
    algebra::over_phi,
};

/// `x ueq x` → `true`, and the same where the predicate or an undefined operand decides
#[rule]
fn compare_floats_trivially(s: &mut Simplifier, test: &Operation) -> Option<Value> {
    match test {
        fcmp(predicate @ (False | True), x, _) => s.verdict(x, predicate == FloatPredicate::True),
        fcmp(_, _, POISON) => Some(s.m.poison(test.ty)),
        fcmp(predicate, x, y)
            if s.is_free(y)
                || (x == y && predicate.holds(Some(Ordering::Equal)) == predicate.holds(None)) =>
        {
            s.verdict(x, predicate.holds(None))
        }
    }
}

/// `ord x, y` → `true` if neither can be a NaN, and → `false` if one must be
#[rule]
fn compare_numbers(s: &mut Simplifier, test: &Operation) -> Option<Value> {
    match test {
        fcmp(predicate @ (Ord | Uno), x, y) => {
            let sides = [y, x].map(|side| s.facts().fp_class_under(side, test.flags));
            let is_ordered = sides.iter().all(|side| side.is_never_nan());
            (is_ordered || sides.iter().any(|side| side.is_always(FpClass::NAN)))
                .then(|| s.verdict(x, is_ordered == (predicate == FloatPredicate::Ord)))?
        }
    }
}

/// `fabs(x) < 0.0` → `false`, and other tests that the possible classes decide
#[rule]
fn compare_by_class(s: &mut Simplifier, test: &Operation) -> Option<Value> {
    match test {
        fcmp(predicate, x, imm(y)) => {
            let (bound, function) =
                (s.float_allowing_poison(y)?, s.query.context.and_then(|inst| s.function_of(inst)));
            // LLVM settles by class alone only exact tests, and the sign against zero or less.
            let classes = classes_implied(s, function, predicate, (x, y), false)?;
            let always_counts = bound.is_zero()
                || classes.exact().is_some()
                || (bound.is_negative() && is!(s, x, fabs(_)));
            if !always_counts {
                let holds = predicate.holds(Some(Ordering::Greater));
                let is_above = bound.is_negative()
                    && predicate.holds(None) == holds
                    && s.facts().fp_class_under(x, test.flags).is_never_below_zero();
                return is_above.then(|| s.verdict(x, holds))?;
            }
            let known = s.facts().fp_class_under(x, test.flags);
            if known.is_never(classes.if_true) {
                return s.verdict(x, false);
            }
            known.is_never(classes.if_false).then(|| s.verdict(x, true))?
        }
    }
}

/// `minnum(x, 1.0) < 2.0` → `true`
#[rule]
fn compare_float_extreme(s: &mut Simplifier, test: &Operation) -> Option<Value> {
    match test {
        fcmp(predicate, call(intrinsic @ (MINNUM | MAXNUM), x, float(limit)), imm(y)) => {
            let (bound, function) =
                (s.float_allowing_poison(y)?, s.query.context.and_then(|inst| s.function_of(inst)));
            // A subnormal bound that may be flushed implies nothing.
            classes_implied(s, function, predicate, (x, y), false)?;
            let side =
                if intrinsic == Intrinsic::MINNUM { Ordering::Less } else { Ordering::Greater };
            (limit.compare(bound)? == side).then(|| s.verdict(x, predicate.holds(Some(side))))?
        }
    }
}

/// `fabs(x) < <0.0, -0.0>` → `false`
#[rule]
fn compare_with_zeros(s: &mut Simplifier, test: &Operation) -> Option<Value> {
    match test {
        fcmp(predicate @ (Oge | Ult | Uge | Olt), x, ANY_ZERO) => {
            let known = s.facts().fp_class_under(x, test.flags);
            let holds = predicate.holds(Some(Ordering::Greater));
            (known.is_never_below_zero()
                && (known.is_never_nan() || predicate.holds(None) == holds))
                .then(|| s.verdict(x, holds))?
        }
    }
}
