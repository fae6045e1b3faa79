//! Proves comparisons of expressions. `false` only ever means "not proved".

mod evident;
mod implied;
mod invariant;
mod normal;
mod places;
mod same_predicate;

use wavepass_ir::IntPredicate::{self, Sge, Slt, Ult};
use wavepass_ir::{Block, Flags, Value};

use super::rewrite::Trip;
use super::{Expr, Solver};
use crate::pattern::Inspect;

/// `left predicate right`
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Test {
    pub predicate: IntPredicate,
    /// Whether the sides are promised to have the same sign.
    pub same_sign: bool,
    pub left: Expr,
    pub right: Expr,
}

impl Test {
    pub fn new(predicate: IntPredicate, left: Expr, right: Expr) -> Self {
        Self { predicate, same_sign: false, left, right }
    }

    pub fn swapped(self) -> Self {
        Self { predicate: self.predicate.swapped(), left: self.right, right: self.left, ..self }
    }

    pub fn inverse(self) -> Self {
        Self { predicate: self.predicate.inverse(), ..self }
    }

    pub fn with(self, predicate: IntPredicate) -> Self {
        Self::new(predicate, self.left, self.right)
    }

    pub fn between(self, left: Expr, right: Expr) -> Self {
        Self { left, right, ..self }
    }

    pub fn is_greater(self) -> bool {
        use IntPredicate::*;
        matches!(self.predicate, Ugt | Uge | Sgt | Sge)
    }

    pub fn is_strict(self) -> bool {
        !self.predicate.is_equality() && !self.predicate.is_true_when_equal()
    }

    /// The same test with its smaller side on the left.
    fn ascending(self) -> Self {
        if self.is_greater() { self.swapped() } else { self }
    }
}

impl Solver<'_> {
    /// What it means for a scalar `icmp` to have this outcome.
    pub fn test_of(&mut self, condition: Value, outcome: bool) -> Option<Test> {
        let (predicate, left, right) =
            self.m.as_icmp(condition).filter(|it| self.covers(self.m.ty(it.1)))?;
        let same_sign = self.m.has_flags(condition, Flags::SAMESIGN);
        let test = Test { predicate, same_sign, left: self.of(left), right: self.of(right) };
        Some(if outcome { test } else { test.inverse() })
    }

    /// Whether it holds wherever both sides exist.
    pub fn holds(&mut self, test: Test) -> bool {
        let test = self.normalize(test);
        let by_parts =
            |s: &mut Self| s.holds_by_induction(test) == Some(true) || s.holds_as_signed(test);
        self.nested(by_parts) == Some(true) || self.is_evident(test)
    }

    pub fn holds_at(&mut self, test: Test, block: Block) -> bool {
        self.holds(test) || self.holds_on_reaching(block, test)
    }

    pub fn outcome(&mut self, test: Test) -> Option<bool> {
        if self.holds(test) { Some(true) } else { self.holds(test.inverse()).then_some(false) }
    }

    pub fn outcome_at(&mut self, test: Test, block: Block) -> Option<bool> {
        self.outcome(test)
            .or_else(|| self.holds_on_reaching(block, test).then_some(true))
            .or_else(|| self.holds_on_reaching(block, test.inverse()).then_some(false))
    }

    /// For a test whose left side is a recurrence, and whose right side is invariant in its loop.
    pub fn holds_on_every_trip(&mut self, test: Test) -> bool {
        let Some(cycle) = self[test.left].cycle() else { return false };
        self.holds_on_entry(cycle, test.between(self[test.left].terms[0], test.right)) && {
            let next = self.on_next_trip(test.left);
            self.holds_on_back_edge(cycle, test.between(next, test.right))
        }
    }

    /// By induction over the innermost or last loop that either side has.
    fn holds_by_induction(&mut self, test: Test) -> Option<bool> {
        let parts = [test.left, test.right]
            .into_iter()
            .flat_map(|side| self.parts(side, &|it| it.has_recurrence));
        let cycle = parts.filter_map(|part| self[part].cycle()).reduce(|latest, cycle| {
            let is_later = self
                .dominators
                .strictly_dominates(self.loops.header(latest), self.loops.header(cycle));
            if is_later { cycle } else { latest }
        })?;
        let mut split = |side| {
            Some((
                self.moved_to(Trip::First, side, cycle, true)?,
                self.moved_to(Trip::Next, side, cycle, true)?,
            ))
        };
        let ((first_left, next_left), (first_right, next_right)) =
            (split(test.left)?, split(test.right)?);
        Some(
            self.is_ready_for(first_left, cycle)
                && self.is_ready_for(first_right, cycle)
                && self.holds_on_back_edge(cycle, test.between(next_left, next_right))
                && self.holds_on_entry(cycle, test.between(first_left, first_right)),
        )
    }

    /// `x <u n` is `0 <=s x <s n`, if `n` is not negative.
    fn holds_as_signed(&mut self, test: Test) -> bool {
        if test.predicate != Ult || std::mem::replace(&mut self.busy.is_splitting_test, true) {
            return false;
        }
        let zero = self.number(test.left, 0);
        let holds = self.is_non_negative(test.right)
            && self.holds(Test::new(Sge, test.left, zero))
            && self.holds(test.with(Slt));
        self.busy.is_splitting_test = false;
        holds
    }
}
