//! Whether one test follows from another. This brings the two to one width and one predicate.

use rustc_hash::FxHashSet;
use wavepass_ir::IntPredicate::{self, Eq, Ne, Ule};
use wavepass_ir::{ApInt, BinOp, Block, Value};

use crate::evolution::{Solver, Test};
use crate::pattern::Inspect;

impl Solver<'_> {
    /// `place` is a block at whose start `condition` is known to have this outcome.
    pub(super) fn follows_from_condition(
        &mut self,
        goal: Test,
        condition: Value,
        outcome: bool,
        place: Option<Block>,
    ) -> bool {
        let (mut pending, mut entered) = (vec![condition], Vec::new());
        let (mut seen, mut follows) = (FxHashSet::default(), false);
        while let Some(part) = pending.pop().filter(|_| !follows) {
            follows = part == Value::bool(!outcome);
            if follows || !seen.insert(part) || !self.busy.conditions.insert(part) {
                continue;
            }
            if let Some((op, first, second)) = self.m.as_logical(part) {
                entered.push(part);
                pending
                    .extend([second, first].into_iter().filter(|_| (op == BinOp::And) == outcome));
                continue;
            }
            let by_test = |s: &mut Self| {
                s.test_of(part, outcome).is_some_and(|it| s.follows_from(goal, it, place))
            };
            follows = self.nested(by_test) == Some(true);
            self.busy.conditions.remove(&part);
        }
        for part in entered {
            self.busy.conditions.remove(&part);
        }
        follows
    }

    pub(super) fn follows_from(
        &mut self,
        mut goal: Test,
        mut known: Test,
        place: Option<Block>,
    ) -> bool {
        let (bits, known_bits) = (self[goal.left].bits, self[known.left].bits);
        if bits < known_bits
            && self
                .narrowed(known, bits)
                .is_some_and(|it| self.follows_at_one_width(goal, it, place))
        {
            return true;
        }
        let narrower = if bits < known_bits { &mut goal } else { &mut known };
        if bits != known_bits {
            if self.has_pointer(*narrower) {
                return false;
            }
            let (bits, signed) = (bits.max(known_bits), narrower.predicate.is_signed());
            *narrower = narrower.between(
                self.resize(narrower.left, bits, signed),
                self.resize(narrower.right, bits, signed),
            );
        }
        self.follows_at_one_width(goal, known, place)
    }

    fn has_pointer(&self, test: Test) -> bool {
        self[test.left].is_pointer() || self[test.right].is_pointer()
    }

    /// The same test in fewer bits, if both sides fit.
    fn narrowed(&mut self, test: Test, bits: u32) -> Option<Test> {
        if test.predicate.is_signed() || self.has_pointer(test) {
            return None;
        }
        let most = self.constant(ApInt::low_bits_set(self[test.left].bits, bits));
        let fits = [test.left, test.right]
            .into_iter()
            .all(|side| self.is_evident(Test::new(Ule, side, most)));
        fits.then(|| {
            Test::new(
                test.predicate,
                self.truncate(test.left, bits),
                self.truncate(test.right, bits),
            )
        })
    }

    fn follows_at_one_width(
        &mut self,
        given_goal: Test,
        given: Test,
        place: Option<Block>,
    ) -> bool {
        let mut goal = self.normalize(given_goal);
        if goal.left == goal.right {
            return goal.predicate.is_true_when_equal();
        }
        let mut known = self.normalize(given);
        if known.left == known.right {
            return !known.predicate.is_true_when_equal();
        }
        if goal.left == known.right || goal.right == known.left {
            let turned = if self[goal.right].is_constant() { &mut known } else { &mut goal };
            *turned = turned.swapped();
        }
        if let Some(goal) = with_common_predicate(goal, known) {
            return self.follows_alike(goal, known, place);
        }
        if let Some(goal) = with_common_predicate(goal, known.swapped()) {
            return self.follows_turned_round(goal, known, place);
        }
        if !goal.predicate.is_equality()
            && goal.predicate == known.predicate.flip_signedness()
            && let Some(follows) = self.follows_across_signs(goal, known, place)
        {
            return follows;
        }
        self.follows_from_missing_end(goal, known, place) == Some(true)
            || (known.predicate == Eq
                && goal.predicate.is_true_when_equal()
                && self.follows_alike(goal, known, place))
            || (goal.predicate == Ne
                && !known.predicate.is_true_when_equal()
                && self.follows_alike(known.between(goal.left, goal.right), known, place))
            || self.follows_by_ranges(goal, known) == Some(true)
    }

    /// For `a < b` from `c > d`. Constants are kept on the right, and recurrences on the left.
    fn follows_turned_round(&mut self, goal: Test, known: Test, place: Option<Block>) -> bool {
        let may_turn =
            |test: Test| !self[test.right].is_constant() && self[test.left].cycle().is_none();
        if may_turn(goal) {
            return self.follows_alike(goal.swapped(), known, place);
        }
        if may_turn(known) {
            return self.follows_alike(goal, known.swapped(), place);
        }
        let flip = |s: &mut Self, test: Test| {
            (!s.has_pointer(test))
                .then(|| test.swapped().between(s.complement(test.left), s.complement(test.right)))
        };
        flip(self, goal).is_some_and(|goal| self.follows_alike(goal, known, place))
            || flip(self, known).is_some_and(|known| self.follows_alike(goal, known, place))
    }

    /// For the signed form of a test from its unsigned one, or the other way round.
    fn follows_across_signs(
        &mut self,
        goal: Test,
        known: Test,
        place: Option<Block>,
    ) -> Option<bool> {
        if (self.is_non_negative(known.left) && self.is_non_negative(known.right))
            || (self.is_negative(known.left) && self.is_negative(known.right))
        {
            return Some(self.follows_alike(goal, known, place));
        }
        let (goal, known) = (goal.ascending(), known.ascending());
        let agrees = if goal.predicate.is_signed() {
            self.is_non_negative(goal.right)
        } else {
            self.is_negative(goal.right)
        };
        agrees.then(|| self.follows_alike(known.between(goal.left, goal.right), known, None))
    }

    /// `x != C` is `x > C`, if `C` is the least that `x` can be.
    fn follows_from_missing_end(
        &mut self,
        goal: Test,
        known: Test,
        place: Option<Block>,
    ) -> Option<bool> {
        let known = if self[known.left].is_constant() { known.swapped() } else { known };
        let end = self.int(known.right).filter(|_| known.predicate == Ne)?;
        if self.least(known.left, goal.predicate.is_signed()) != end || goal.predicate.is_equality()
        {
            return None;
        }
        let (goal, next) = (goal.ascending().swapped(), self.constant(end.add_i64(1)));
        Some(
            (!goal.is_strict() && self.follows_alike(goal, known.between(known.left, next), place))
                || self.follows_alike(goal, known, place),
        )
    }
}

/// `goal`, with a predicate that both it and `known` can be read with.
fn with_common_predicate(goal: Test, known: Test) -> Option<Test> {
    let is_flipped = |a: IntPredicate, b| !a.is_equality() && a.flip_signedness() == b;
    match () {
        () if goal.predicate == known.predicate => {
            Some(Test { same_sign: goal.same_sign && known.same_sign, ..goal })
        }
        () if !is_flipped(goal.predicate, known.predicate) => None,
        () if known.same_sign => Some(goal.with(goal.predicate)),
        () => goal.same_sign.then(|| goal.with(known.predicate)),
    }
}
