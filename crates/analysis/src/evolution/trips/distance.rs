//! Counts the steps until a recurrence is zero, or leaves a range.

use wavepass_ir::ApInt;
use wavepass_ir::IntPredicate::{Eq, Ne};

use super::exits::Question;
use super::{Limit, Proviso};
use crate::evolution::build::odd_inverse;
use crate::evolution::{Expr, Guards, Kind, Solver, Test, Wrap};
use crate::{ConstantRange, Cycle};

impl Solver<'_> {
    pub(super) fn until_zero(&mut self, expr: Expr, question: Question) -> Option<Limit> {
        if self[expr].is_constant() {
            return self[expr].is_zero().then(|| Limit::constant(expr));
        }
        let mut narrow = expr;
        while matches!(self[narrow].kind, Kind::ZExt | Kind::SExt) {
            narrow = self[narrow].terms[0];
        }
        let (cycle, mut provisos) = (question.cycle, Vec::new());
        if self[narrow].kind != Kind::Recurrence {
            (narrow, provisos) = self.as_recurrence_on_trust(expr, question)?;
        }
        if self[narrow].cycle() == Some(cycle) && self[narrow].terms.len() == 3 {
            return Some(Limit { provisos, ..Limit::constant(self.quadratic_until_zero(narrow)?) });
        }
        let (start, step) = self[narrow].linear_in(cycle)?;
        let [start, step] =
            [start, step].map(|term| self.seen_from(term, self.loops.parent(cycle)));
        let guards = self.is_invariant(step, cycle).then(|| self.guards(cycle))?;
        let guarded_step = self.clamp(step, &guards);
        let falls = self.is_negative(guarded_step);
        if !falls && !self.is_non_negative(guarded_step) {
            return None;
        }
        let distance = if falls { start } else { self.negate(start) };
        if self[step].is_one() || self[step].is_minus_one() {
            let most = self.most_single_steps(distance, cycle, &guards);
            return Some(Limit { provisos, ..Limit::exactly(distance, most) });
        }
        // If it cannot come round, then to miss zero would be undefined.
        let count = if question.is_only_exit
            && self[narrow].wrap.contains(Wrap::NW)
            && self.habits(cycle).only_leaves_by_exits
        {
            let moves =
                (self.must_end(cycle) && self.is_non_zero(start)) || self.is_non_zero(guarded_step);
            let stride = moves.then(|| if falls { self.negate(step) } else { step })?;
            self.divide(distance, stride)
        } else {
            let (step, target) = (self.int(step).filter(|it| !it.is_zero())?, self.negate(start));
            self.solve_modulo(&step, target, cycle, question.has_provisos.then_some(&mut provisos))?
        };
        let most = self.most_with_guards(count, &guards);
        Some(Limit { provisos, ..Limit::exactly(count, self.constant(most)) })
    }

    fn most_with_guards(&mut self, count: Expr, guards: &Guards) -> ApInt {
        let clamped = self.clamp(count, guards);
        self.most(clamped, false).umin(&self.most(count, false))
    }

    /// A rotated loop counts `n - 1`, behind a test that `n` is not zero.
    fn most_single_steps(&mut self, distance: Expr, cycle: Cycle, guards: &Guards) -> Expr {
        let mut most = self.most_with_guards(distance, guards);
        let (trips, zero) = (self.plus_number(distance, 1), self.number(distance, 0));
        if self.holds_on_entry(cycle, Test::new(Ne, trips, zero)) {
            most = most.umin(&self.most(trips, false).add_i64(-1));
        }
        self.constant(most)
    }

    /// The least `n` for which `step * n` wraps round to `target`.
    fn solve_modulo(
        &mut self,
        step: &ApInt,
        target: Expr,
        cycle: Cycle,
        provisos: Option<&mut Vec<Proviso>>,
    ) -> Option<Expr> {
        let (bits, twos) = (step.bits(), step.trailing_zeros());
        let power = self.constant(ApInt::one_bit_set(bits, twos));
        let entry = self.loops.sole_way_in(self.m, cycle).map(|block| self.m.terminator(block));
        if self.trailing_zeros(target) < twos
            && self.multiple_at(target, entry).trailing_zeros() < twos
        {
            let divides = Test::new(Eq, self.remainder(target, power), self.number(target, 0));
            if !self.holds(divides) {
                let provisos = provisos.filter(|_| !self.holds(divides.with(Ne)))?;
                provisos.push(Proviso::Equal(divides.left, divides.right));
            }
        }
        let inverse = self
            .constant(odd_inverse(&step.lshr(twos).zext_or_trunc(bits - twos)).zext_or_trunc(bits));
        let scaled = self.times(target, inverse);
        Some(self.divide_exactly(scaled, power))
    }

    /// For a recurrence of constants, how many steps it takes to leave `range`.
    pub(super) fn steps_within(&mut self, expr: Expr, range: ConstantRange) -> Option<Expr> {
        let mut terms = self.terms(expr);
        let range = range.shifted(&self.int(terms[0]).filter(|_| !range.is_full())?.neg());
        terms[0] = self.number(expr, 0);
        let from_zero = self.with_terms(expr, &terms, Wrap::NW);
        terms.iter().all(|&term| self[term].is_constant()).then_some(())?;
        match terms[..] {
            [zero, ..] if !range.contains_zero() => Some(zero),
            [_, step] => {
                let step = self.int(step)?;
                let last = if step.is_strictly_positive() {
                    range.upper.add_i64(-1)
                } else {
                    range.lower.clone()
                };
                let count = last.add(&step).udiv(&step);
                (!range.contains(&count.mul(&step))).then(|| self.constant(count))
            }
            [_, _, _] => self.quadratic_within(from_zero, &range),
            _ => None,
        }
    }
}
