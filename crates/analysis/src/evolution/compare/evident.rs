//! Tests that the two sides settle by themselves, with no condition and no induction.

use rustc_hash::FxHashMap;
use wavepass_ir::ApInt;
use wavepass_ir::IntPredicate::{Eq, Ne};

use crate::evolution::{Expr, Kind, Solver, Test, Wrap};

const MAX_PEELED_LAYERS: usize = 8;

impl Solver<'_> {
    pub fn is_evident(&mut self, test: Test) -> bool {
        if test.predicate.is_equality() {
            return self.holds_by_ranges(test);
        }
        let Test { predicate, left: low, right: high, .. } = test.ascending();
        let (signed, is_loose) = (predicate.is_signed(), !test.is_strict());
        let source = self[low].under(Kind::extension(signed));
        let by_extension = source.is_some() && source == self[high].under(Kind::extension(!signed));
        let (min, max) = if signed { (Kind::SMin, Kind::SMax) } else { (Kind::UMin, Kind::UMax) };
        let has =
            |whole: Expr, kind, term| self[whole].kind == kind && self[whole].terms.contains(&term);
        let by_extreme = has(low, min, high) || has(high, max, low);
        (is_loose && by_extension)
            || self.holds_by_ranges(test)
            || (is_loose && by_extreme)
            || self.holds_by_starts(test) == Some(true)
            || self.holds_by_offsets(test) == Some(true)
    }

    pub fn holds_by_ranges(&mut self, test: Test) -> bool {
        let Test { predicate, left, right, .. } = test;
        if self.are_same_value(left, right) {
            return predicate.is_true_when_equal();
        }
        let mut by_sign =
            |signed| self.range(left, signed).always(predicate, &self.range(right, signed));
        match predicate {
            Eq => false,
            Ne => {
                by_sign(true)
                    || by_sign(false)
                    || self.difference(left, right).is_some_and(|it| self.is_non_zero(it))
            }
            _ => by_sign(predicate.is_signed()),
        }
    }

    /// Two recurrences that go in step, and do not wrap, stay as they start.
    fn holds_by_starts(&mut self, test: Test) -> Option<bool> {
        let (left, step, cycle) = self[test.left].linear()?;
        let (right, _) = self[test.right].linear_in(cycle).filter(|it| it.1 == step)?;
        let common = self[test.left].wrap & self[test.right].wrap;
        Some(
            common.contains(Wrap::of_sign(test.predicate.is_signed()))
                && self.holds(test.between(left, right)),
        )
    }

    /// `x + C` against `x + D`, if neither wraps.
    fn holds_by_offsets(&self, test: Test) -> Option<bool> {
        let own = Wrap::of_sign(test.predicate.is_signed());
        let split = |side: Expr| match self[side].pair(Kind::Sum) {
            Some((offset, rest)) => {
                Some((self.int(offset)?, rest)).filter(|_| self[side].wrap.contains(own))
            }
            None => Some((ApInt::zero(self[side].bits), side)),
        };
        let ((left, x), (right, y)) = (split(test.left)?, split(test.right)?);
        Some(x == y && test.predicate.holds(&left, &right))
    }

    /// `a - b`, if that is plain to see without building it.
    pub fn constant_difference(&self, mut a: Expr, mut b: Expr) -> Option<ApInt> {
        let bits = Some(self[a].bits).filter(|&bits| bits == self[b].bits)?;
        let (mut difference, mut scale) = (ApInt::zero(bits), ApInt::one(bits));
        for _ in 0..MAX_PEELED_LAYERS {
            if a == b {
                return Some(difference);
            }
            if self[a].cycle().is_some() && self[b].cycle().is_some() {
                let (start, step, cycle) = self[a].linear()?;
                (a, b) = (start, self[b].linear_in(cycle).filter(|it| it.1 == step)?.0);
            } else if let Some((factor, x)) = self.with_constant(Kind::Product, a)
                && let Some((_, y)) =
                    self.with_constant(Kind::Product, b).filter(|it| it.0 == factor)
            {
                (a, b, scale) = (x, y, scale.mul(&factor));
            } else {
                let (constant, left_over) = self.cancel_terms(a, b)?;
                difference = difference.add(&constant.mul(&scale));
                match left_over {
                    [None, None] => return Some(difference),
                    [Some(x), Some(y)] if x != a && y != b => (a, b) = (x, y),
                    _ => return None,
                }
            }
        }
        None
    }

    /// The difference of the constants of two sums, and the one term of each that the other lacks.
    fn cancel_terms(&self, a: Expr, b: Expr) -> Option<(ApInt, [Option<Expr>; 2])> {
        let (mut constant, mut counts) =
            (ApInt::zero(self[a].bits), FxHashMap::<Expr, i32>::default());
        let terms_of = |side: Expr| {
            if self[side].kind == Kind::Sum { self.terms(side) } else { [side][..].into() }
        };
        let sides = [(terms_of(a), 1), (terms_of(b), -1)];
        for (terms, sign) in &sides {
            for &term in terms {
                match self[term].int() {
                    Some(int) => {
                        constant = if *sign > 0 { constant.add(int) } else { constant.sub(int) }
                    }
                    None => *counts.entry(term).or_default() += sign,
                }
            }
        }
        let [first, second] = sides.map(|(mut terms, sign)| {
            terms.retain(|term| counts.get(term).is_some_and(|count| count * sign > 0));
            (terms.len() <= 1).then(|| terms.first().copied())
        });
        Some((constant, [first?, second?]))
    }
}
