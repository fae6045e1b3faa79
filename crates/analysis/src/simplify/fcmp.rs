//! Floating-point comparisons.

use std::cmp::Ordering;

use wavepass_ir::FloatPredicate;

use super::prelude::*;
use crate::fold::fold_fcmp;
use crate::tracking::classes_implied;

impl Simplifier<'_> {
    pub(super) fn fcmp(
        &mut self,
        predicate: FloatPredicate,
        flags: Flags,
        a: Value,
        b: Value,
    ) -> Option<Value> {
        if a.is_constant() {
            return match b.is_constant() {
                true => fold_fcmp(self.m, predicate, a, b, self.query.context),
                false => self.fcmp(predicate.swapped(), flags, b, a),
            };
        }
        if self.is_poison(b) && !matches!(predicate, FloatPredicate::False | FloatPredicate::True) {
            return Some(self.m.poison(self.m.compare_type(self.m.ty(a))));
        }
        match self.decide_fcmp(predicate, flags, a, b) {
            Some(holds) => self.verdict(a, holds),
            None => self.compare_by_cases(Op::FCmp(predicate), a, b),
        }
    }

    fn decide_fcmp(
        &self,
        predicate: FloatPredicate,
        flags: Flags,
        a: Value,
        b: Value,
    ) -> Option<bool> {
        use FloatPredicate::*;
        let if_nan = predicate.holds(None);
        if matches!(predicate, False | True)
            || self.is_free(b)
            || (a == b && predicate.holds(Some(Ordering::Equal)) == if_nan)
        {
            return Some(if_nan);
        }
        let class = |x| self.facts().fp_class_under(x, flags);
        if matches!(predicate, Ord | Uno) && class(b).is_never_nan() && class(a).is_never_nan() {
            return Some(predicate == Ord);
        }
        let bound = self.float_allowing_poison(b)?;
        let function = self.query.context.and_then(|inst| self.function_of(inst));
        let known = class(a);
        let test = classes_implied(self, function, predicate, (a, b), false)?;
        // LLVM settles by class alone only exact tests, and the sign against zero or less.
        let by_sign = bound.is_zero() || (bound.is_negative() && known.is_never_below_zero());
        if test.exact().is_some() || by_sign {
            if known.is_never(test.if_true) {
                return Some(false);
            }
            if known.is_never(test.if_false) {
                return Some(true);
            }
        }
        let (limit, side) = match find!(self, a, (call MINNUM _ c)) {
            Some([limit]) => (limit, Ordering::Less),
            None => (find!(self, a, (call MAXNUM _ c))?[0], Ordering::Greater),
        };
        (self.float_or_splat(limit)?.compare(bound)? == side).then(|| predicate.holds(Some(side)))
    }
}
