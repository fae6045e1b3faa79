//! Pairs of floating-point comparisons.

use wavepass_ir::FloatPredicate::{self, Ole, Olt, Ule, Ult, Uno};

use super::Pair;
use crate::instcombine::float::classes::join_class_tests;
use crate::instcombine::prelude::*;

/// The comparison with zero that `op` of several is one of: all are numbers, or any is a NaN.
fn nan_test(op: BinOp) -> FloatPredicate {
    if op == And { FloatPredicate::Ord } else { Uno }
}

/// `ord x & (ord y & p)` → `ord(x, y) & p`
#[rule]
pub fn join_nan_tests_across(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        commuted(op, a @ fcmp(test, x, ANY_ZERO), commuted(op, b @ fcmp(test, y, ANY_ZERO), p))
            if test == nan_test(op) && c.ty(x) == c.ty(y) =>
        {
            make!(c, binary(op, fcmp(test, x, y).with(c.flags(a) & c.flags(b)), p))
        }
    }
}

/// `value` without the operations that change only its sign.
fn without_sign(m: &Module, value: Value) -> Value {
    let value = m.as_fneg(value).unwrap_or(value);
    let value = find!(m, value, fabs(x) => x).unwrap_or(value);
    find!(m, value, copysign(x) => x).unwrap_or(value)
}

impl Pair {
    pub(super) fn of_floats(self, c: &mut Combiner) -> Option<Value> {
        let ((p, x, y), flags) = (c.as_fcmp(self.a)?, c.flags(self.a) & c.flags(self.b));
        let (q, z, w) = match c.as_fcmp(self.b)? {
            (q, z, w) if (x, y) == (w, z) => (q.swapped(), w, z),
            plain => plain,
        };
        if (x, y) == (z, w) {
            return Some(match self.outcomes(p as u8, q as u8) {
                outcomes @ (0 | 15) => c.int(self.a, i64::from(outcomes & 1)),
                outcomes => emit!(c, fcmp(FloatPredicate::from_outcomes(outcomes), x, y), flags),
            });
        }
        if [p, q] == [nan_test(self.op); 2]
            && !self.is_lazy
            && c.ty(x) == c.ty(z)
            && is!(c, y, 0.0)
            && is!(c, w, 0.0)
        {
            return Some(emit!(c, fcmp(p, x, z), flags));
        }
        self.eagerly(c, Pair::of_finite_number)
            .or_else(|| join_class_tests(c, self.op, self.a, self.b))
            .or_else(|| self.of_symmetric_bounds(c))
    }

    /// `ord x && fabs(x) une inf` → `fabs(x) one inf`
    fn of_finite_number(self, c: &mut Combiner) -> Option<Value> {
        let x = find!(c, self.a, fcmp(Ord, x, ANY_ZERO) if self.op == And => x)?;
        let (predicate, y, bound) = c.as_fcmp(self.b)?;
        let is_about_x = without_sign(c, x) == without_sign(c, y);
        let ordered = FloatPredicate::from_outcomes(predicate as u8 & FloatPredicate::Ord as u8);
        (is_about_x && predicate.is_unordered() && c.every_float(bound, &|lane| lane.is_infinite()))
            .then(|| emit!(c, fcmp(ordered, y, bound), c.flags(self.a) & c.flags(self.b)))
    }

    /// `x < c && x > -c` → `fabs(x) < c`
    fn of_symmetric_bounds(self, c: &mut Combiner) -> Option<Value> {
        let ((p, x, first), (q, y, second)) = (c.as_fcmp(self.a)?, c.as_fcmp(self.b)?);
        let (first, second) = (c.float_allowing_poison(first)?, c.float_allowing_poison(second)?);
        (x == y && p.swapped() == q && first == second.neg() && self.are_sole(c)).then_some(())?;
        let is_upper_bound = |p: FloatPredicate| {
            matches!(if self.op == And { p } else { p.swapped() }, Olt | Ole | Ult | Ule)
        };
        let (predicate, bound) =
            [(p, first), (q, second)].into_iter().find(|&(p, _)| is_upper_bound(p))?;
        let flags = c.flags(self.a) | c.flags(self.b).when(!self.is_lazy);
        Some(emit!(c, fcmp(predicate, fabs(x), c.float(x, bound)), flags))
    }
}
