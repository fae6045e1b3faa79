//! What one condition says about another.

use wavepass_ir::{BinOp, Flags, FloatPredicate, IntPredicate, Value};

use super::{Facts, MAX_DEPTH, Query};
use crate::ConstantRange;
use crate::pattern::{Inspect, find, is};

/// `left predicate right`, and whether its operands are promised to have the same sign.
#[derive(Clone, Copy)]
struct Comparison {
    predicate: IntPredicate,
    left: Value,
    right: Value,
    same_sign: bool,
}

impl Comparison {
    fn swapped(self) -> Self {
        Self { predicate: self.predicate.swapped(), left: self.right, right: self.left, ..self }
    }

    /// The predicate as a set: 1 for equal, 2 for greater, 4 for less.
    fn outcomes(self) -> u8 {
        use IntPredicate::*;
        let order = match self.predicate.unsigned() {
            Eq => 0,
            Ne => 6,
            Ugt | Uge => 2,
            _ => 4,
        };
        order | u8::from(self.predicate.is_true_when_equal())
    }
}

/// A condition whose outcome is asked for.
#[derive(Clone, Copy)]
enum Goal {
    Int(Comparison),
    Float(FloatPredicate, Value, Value),
    /// `trunc nuw`, which asks whether its operand is not zero.
    NonZero(Value),
}

/// Given that one of the outcomes `known` came about, whether one of `wanted` did.
fn outcome_within(known: u8, wanted: u8) -> Option<bool> {
    if known & !wanted == 0 { Some(true) } else { (known & wanted == 0).then_some(false) }
}

impl Facts<'_> {
    /// The value of `goal`, given that `condition` is `holds`.
    pub fn implied(self, condition: Value, holds: bool, goal: Value) -> Option<bool> {
        if condition == goal {
            return Some(holds);
        }
        if self.ty(condition) != self.ty(goal) {
            return None;
        }
        if let Some(comparison) = self.comparison(goal) {
            return self.implied_goal(condition, holds, Goal::Int(comparison));
        }
        if let Some(x) = find!(self, goal, nuw(trunc(x)) => x) {
            return self.implied_goal(condition, holds, Goal::NonZero(x));
        }
        if let Some((predicate, left, right)) = self.as_fcmp(goal) {
            return self.implied_goal(condition, holds, Goal::Float(predicate, left, right));
        }
        if self.is_too_deep() {
            return None;
        }
        if let Some(inner) = find!(self, goal, not(inner) => inner) {
            return self.deeper().implied(condition, holds, inner).map(|value| !value);
        }
        let (op, a, b) = self.as_logical(goal)?;
        let decisive = op == BinOp::Or;
        [a, b]
            .into_iter()
            .any(|part| self.deeper().implied(condition, holds, part) == Some(decisive))
            .then_some(decisive)
    }

    /// The value of `left predicate right`, given that `condition` is `holds`.
    pub fn implied_compare(
        self,
        condition: Value,
        holds: bool,
        predicate: IntPredicate,
        left: Value,
        right: Value,
    ) -> Option<bool> {
        if self.is_vector(self.ty(condition)) != self.is_vector(self.ty(left)) {
            return None;
        }
        self.implied_goal(
            condition,
            holds,
            Goal::Int(Comparison { predicate, left, right, same_sign: false }),
        )
    }

    /// The condition of the branch that alone leads to the context's block, and its outcome.
    fn entry_condition(&self) -> Option<(Value, bool)> {
        let block = self.block_of(self.query.context.filter(|&inst| self.is_placed(inst))?);
        let branch = self.find_terminator(self.single_predecessor(block)?)?;
        self.as_conditional_branch(branch).map(|(condition, yes, _)| (condition, yes == block))
    }

    /// The value of `goal`, by the branch that alone leads to the context's block.
    pub fn implied_by_branch(self, goal: Value) -> Option<bool> {
        let (condition, holds) = self.entry_condition()?;
        self.at_depth(0).implied(condition, holds, goal)
    }

    pub fn implied_by_branch_compare(
        self,
        predicate: IntPredicate,
        left: Value,
        right: Value,
    ) -> Option<bool> {
        let (condition, holds) = self.entry_condition()?;
        self.at_depth(0).implied_compare(condition, holds, predicate, left, right)
    }

    fn comparison(&self, value: Value) -> Option<Comparison> {
        let (predicate, left, right) = self.as_icmp(value)?;
        Some(Comparison {
            predicate,
            left,
            right,
            same_sign: self.has_flags(value, Flags::SAMESIGN),
        })
    }

    fn implied_goal(self, condition: Value, holds: bool, goal: Goal) -> Option<bool> {
        if self.is_too_deep() {
            return None;
        }
        if let (Some(known), Goal::Int(goal)) = (self.comparison(condition), goal) {
            let predicate = if holds { known.predicate } else { known.predicate.inverse() };
            return self.implied_by_comparison(Comparison { predicate, ..known }, goal);
        }
        if let (Some((known, a, b)), Goal::Float(wanted, x, y)) = (self.as_fcmp(condition), goal) {
            let known = if holds { known } else { known.inverse() };
            return self.implied_by_float_comparison((known, a, b), (wanted, x, y));
        }
        if let Some(verdict) = self.implied_by_truncation(condition, holds, goal) {
            return Some(verdict);
        }
        if let Some(inner) = find!(self, condition, not(inner) => inner) {
            return self.deeper().implied_goal(inner, !holds, goal);
        }
        let (_, a, b) =
            self.as_logical(condition).filter(|&(op, ..)| holds == (op == BinOp::And))?;
        [a, b].into_iter().find_map(|part| self.deeper().implied_goal(part, holds, goal))
    }

    /// Where the condition or the goal is a `trunc nuw`, and the other tests the same value.
    fn implied_by_truncation(self, condition: Value, holds: bool, goal: Goal) -> Option<bool> {
        let non_zero = |x: Value| (x, ConstantRange::non_zero(self.width(x)));
        let bounded = |Comparison { predicate, left, right, .. }| {
            Some((left, ConstantRange::where_holds(predicate, &self.int_or_splat(right)?)))
        };
        let truncated = find!(self, condition, nuw(trunc(x)) => non_zero(x));
        let ((x, known), (y, wanted)) = match goal {
            Goal::Int(goal) => (truncated?, bounded(goal)?),
            Goal::NonZero(y) => {
                (truncated.or_else(|| bounded(self.comparison(condition)?))?, non_zero(y))
            }
            Goal::Float(..) => return None,
        };
        let known = (x == y).then(|| if holds { known } else { known.inverse() })?;
        if wanted.contains_range(&known) {
            Some(true)
        } else {
            wanted.inverse().contains_range(&known).then_some(false)
        }
    }

    fn implied_by_float_comparison(
        self,
        known: (FloatPredicate, Value, Value),
        goal: (FloatPredicate, Value, Value),
    ) -> Option<bool> {
        let ((known, a, b), (wanted, x, y)) = (known, goal);
        if (a, b) == (x, y) || (a, b) == (y, x) {
            return outcome_within(
                known as u8,
                if a == x { wanted } else { wanted.swapped() } as u8,
            );
        }
        let (first, second) =
            self.float_or_splat(b).zip(self.float_or_splat(y)).filter(|_| a == x)?;
        // Where `x` may lie with respect to the second bound, for each place beside the first.
        let [equal, greater, less] = match first.compare(second)? {
            std::cmp::Ordering::Less => [4, 7, 4],
            std::cmp::Ordering::Equal => [1, 2, 4],
            std::cmp::Ordering::Greater => [2, 2, 7],
        };
        let places = [(1, equal), (2, greater), (4, less), (8, 8)];
        let possible = places
            .iter()
            .filter(|place| known as u8 & place.0 != 0)
            .fold(0, |all, place| all | place.1);
        outcome_within(possible, wanted as u8)
    }

    fn implied_by_comparison(self, mut known: Comparison, mut goal: Comparison) -> Option<bool> {
        if self.ty(known.left) != self.ty(goal.left) {
            return None;
        }
        // Bring a shared operand to the left of both.
        if known.left == goal.right {
            goal = goal.swapped();
        }
        if goal.left == known.right {
            known = known.swapped();
        }
        if known.right == goal.right && known.left != goal.left && !self.is_immediate(known.right) {
            (known, goal) = (known.swapped(), goal.swapped());
        }
        let comparable = known.same_sign
            || goal.same_sign
            || known.predicate.is_signed() == goal.predicate.is_signed();
        if known.left == goal.left {
            if self.int_or_splat(known.right).is_some() || self.int_or_splat(goal.right).is_some() {
                let verdict = self.implied_by_ranges(known, goal);
                if verdict.is_some() || (known.right.is_constant() && goal.right.is_constant()) {
                    return verdict;
                }
            }
            if known.right == goal.right {
                let comparable =
                    comparable || known.predicate.is_equality() || goal.predicate.is_equality();
                return outcome_within(known.outcomes(), goal.outcomes()).filter(|_| comparable);
            }
        }
        if let Some(verdict) = self.implied_by_sum(known, goal) {
            return Some(verdict);
        }
        let predicate = if goal.same_sign { known.predicate } else { goal.predicate };
        (comparable && known.outcomes() == goal.outcomes() && self.is_wider(predicate, known, goal))
            .then_some(true)
    }

    fn implied_by_ranges(self, known: Comparison, goal: Comparison) -> Option<bool> {
        let facts = Query::default().facts(self.m).at_depth(MAX_DEPTH - 1);
        let [first, second] =
            [known, goal].map(|side| facts.range(side.right, side.predicate.is_signed()));
        let readings = |side: Comparison| {
            [side.predicate, side.predicate.flip_signedness()]
                .into_iter()
                .take(1 + usize::from(side.same_sign))
        };
        readings(known).find_map(|given| {
            let region: ConstantRange = first.allowed(given);
            readings(goal).find_map(|wanted| region.compare(wanted, &second))
        })
    }

    /// An unsigned sum that is below one of its terms has wrapped, so it is below the other too.
    fn implied_by_sum(self, known: Comparison, goal: Comparison) -> Option<bool> {
        let (Comparison { left: a, right: b, .. }, bound) = (known, goal.right);
        let ordered =
            |side: Comparison| matches!(side.predicate, IntPredicate::Ult | IntPredicate::Uge);
        if known.left == goal.left
            && ordered(known)
            && ordered(goal)
            && is!(self, a, add(&b, &bound))
        {
            return Some(known.predicate == goal.predicate);
        }
        // The sign of an exact difference follows from the order of its operands.
        if known.predicate.is_signed()
            && self.is_zero(goal.right)
            && goal.predicate.is_signed()
            && is!(self, goal.left, nsw(sub(&a, &b)))
        {
            return outcome_within(known.outcomes(), goal.outcomes());
        }
        None
    }

    /// Whether the operands of `goal` lie at least as far apart as those of `known`.
    fn is_wider(self, predicate: IntPredicate, known: Comparison, goal: Comparison) -> bool {
        let (known, goal) = if known.outcomes() & 2 != 0 {
            (known.swapped(), goal.swapped())
        } else {
            (known, goal)
        };
        !predicate.is_equality()
            && self.is_at_most(predicate.is_signed(), goal.left, known.left)
            && self.is_at_most(predicate.is_signed(), known.right, goal.right)
    }

    fn is_at_most(self, signed: bool, low: Value, high: Value) -> bool {
        let flag = if signed { Flags::NSW } else { Flags::NUW };
        let offset = |value: Value| {
            let exact = self.flags(value).intersects(flag | Flags::DISJOINT);
            find!(self, value, sum(x, int(c)) if exact => (x, c))
        };
        if let Some(((x, a), (y, b))) = offset(low).zip(offset(high))
            && x == y
        {
            return if signed { a.sle(&b) } else { a.ule(&b) };
        }
        low == high
            || match signed {
                true => {
                    is!(self, high, nsw(add(&low, int(c))) | or(&low, int(c)) if !c.is_negative())
                        || is!(self, high, smax(&low, _))
                        || is!(self, low, smin(&high, _))
                }
                false => {
                    is!(self, high, nuw(add(&low, _)) | or(&low, _) | umax(&low, _))
                        || is!(
                            self,
                            low,
                            lshr(&high, _) | udiv(&high, int(_)) | and(&high, _) | umin(&high, _)
                        )
                }
            }
    }
}
