//! The normal form of a test: strict where it can be, with a recurrence left and a constant right.

use wavepass_ir::IntPredicate::{Eq, Ne, Sge, Sle, Uge, Ule};
use wavepass_ir::{ApInt, Op};

use crate::ConstantRange;
use crate::evolution::{Expr, Kind, Solver, Test, Wrap};

const MAX_ROUNDS: usize = 3;

impl Solver<'_> {
    /// One that is decided becomes `0 == 0` or `0 != 0`.
    pub fn normalize(&mut self, mut test: Test) -> Test {
        for _ in 0..MAX_ROUNDS {
            match self.normalize_once(test) {
                Ok(same) if same == test => break,
                Ok(better) => test = better,
                Err(outcome) => {
                    let zero = self.constant(ApInt::zero(1));
                    return Test::new(if outcome { Eq } else { Ne }, zero, zero);
                }
            }
        }
        test
    }

    /// The error is the outcome, if there can only be one.
    fn normalize_once(&mut self, mut test: Test) -> Result<Test, bool> {
        match (self[test.left].int(), self[test.right].int()) {
            (Some(left), Some(right)) => return Err(test.predicate.holds(left, right)),
            (Some(_), None) => test = test.swapped(),
            _ => {}
        }
        if self[test.right].cycle().is_some_and(|cycle| self.is_ready_for(test.left, cycle)) {
            test = test.swapped();
        }
        if let Some(bound) = self.int(test.right) {
            test = self.normalize_bound(test, &bound)?;
        }
        if self.are_same_value(test.left, test.right) {
            return Err(test.predicate.is_true_when_equal());
        }
        Ok(self.make_strict(test).unwrap_or(test))
    }

    fn normalize_bound(&mut self, test: Test, bound: &ApInt) -> Result<Test, bool> {
        if test.predicate.is_equality() {
            let sides = self.as_difference(test.left).filter(|_| bound.is_zero());
            return Ok(sides.map_or(test, |(left, right)| test.between(left, right)));
        }
        let region = ConstantRange::where_holds(test.predicate, bound);
        let (predicate, bound) = match (region.single(), region.inverse().single()) {
            _ if region.is_full() || region.is_empty() => return Err(region.is_full()),
            (Some(only), _) => (Eq, only.clone()),
            (_, Some(missing)) => (Ne, missing.clone()),
            _ if test.is_strict() => return Ok(test),
            _ => (
                test.predicate.flip_strictness(),
                bound.add_i64(if test.is_greater() { -1 } else { 1 }),
            ),
        };
        Ok(Test::new(predicate, test.left, self.constant(bound)))
    }

    /// Moves one side away from the other by one, if it has the room.
    fn make_strict(&mut self, test: Test) -> Option<Test> {
        let (signed, right) = (test.predicate.is_signed(), &self[test.right]);
        let starts_with_constant = matches!(right.kind, Kind::Sum | Kind::Recurrence)
            && self[right.terms[0]].is_constant();
        let moves_right: [bool; 2] = match test.predicate {
            Uge if !right.is_constant() && !starts_with_constant => [false, true],
            Sle | Sge | Ule | Uge => [true, false],
            _ => return None,
        };
        moves_right.into_iter().find_map(|is_right| {
            let (side, upward) =
                (if is_right { test.right } else { test.left }, is_right != test.is_greater());
            let has_room = match (upward, signed) {
                (true, true) => !self.most(side, true).is_signed_max(),
                (true, false) => !self.most(side, false).is_all_ones(),
                (false, true) => !self.least(side, true).is_signed_min(),
                (false, false) => !self.least(side, false).is_zero(),
            };
            let step = has_room.then(|| self.number(side, if upward { 1 } else { -1 }))?;
            let moved = self.sum(&[step, side], Wrap::of_sign(signed).when(signed || upward));
            let (left, right) = if is_right { (test.left, moved) } else { (moved, test.right) };
            Some(Test::new(test.predicate.flip_strictness(), left, right))
        })
    }

    /// Also for two opaque instructions that do the same.
    pub(super) fn are_same_value(&self, a: Expr, b: Expr) -> bool {
        let m = &*self.m;
        let recipe = |expr: Expr| {
            let inst = self[expr].inst().filter(|&inst| !m.is_erased(inst))?;
            matches!(m[inst].op, Op::Binary(_) | Op::Gep(_))
                .then(|| (m[inst].op, m[inst].flags, m.operands(inst)))
        };
        a == b || recipe(a).is_some_and(|own| recipe(b) == Some(own))
    }
}
