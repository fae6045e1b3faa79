//! Integer comparisons between an operation and its own operands, or between two that share one.

use super::prelude::*;
use crate::pattern::MinMax;
use crate::tracking::compared_with;

impl Simplifier<'_> {
    pub(super) fn compare_binaries(
        &mut self,
        predicate: IntPredicate,
        a: Value,
        b: Value,
    ) -> Option<Value> {
        if let Some(result) = self.nested(|s| s.compare_sums(predicate, a, b)) {
            return Some(result);
        }
        let decided = self
            .decide_by_operand(predicate, a, b)
            .or_else(|| self.decide_by_operand(predicate.swapped(), b, a));
        match decided.or_else(|| self.decide_by_constants(predicate, a, b)) {
            Some(holds) => self.verdict(a, holds),
            None => self.nested(|s| s.compare_like_operations(predicate, a, b)),
        }
    }

    /// Cancels a term that both sides have.
    fn compare_sums(&mut self, predicate: IntPredicate, a: Value, b: Value) -> Option<Value> {
        let flag = if predicate.is_signed() { Flags::NSW } else { Flags::NUW };
        let is_exact = |sum| {
            predicate.is_equality() || (self.has_flags(sum, flag) && !self.query.ignore_flags)
        };
        let (left_exact, right_exact) = (is_exact(a), is_exact(b));
        for (sum, term, exact, predicate) in
            [(a, b, left_exact, predicate), (b, a, right_exact, predicate.swapped())]
        {
            if let Some([rest]) = find!(self, sum, (add {term} r)).filter(|_| exact)
                && let Some(result) = self.zero(a).and_then(|zero| self.icmp(predicate, rest, zero))
            {
                return Some(result);
            }
        }
        let [p, q] = find!(self, a, (add p q))?;
        let (x, [y]) = [(p, q), (q, p)]
            .into_iter()
            .find_map(|(shared, x)| Some((x, find!(self, b, (add {shared} y))?)))?;
        // The sum nearer to the shared term cannot wrap unless the other does.
        let is_nearer = self.int_or_splat(x).zip(self.int_or_splat(y)).is_some_and(|(x, y)| {
            predicate == Slt
                && if x.is_negative() { y.slt(&x) } else { x.slt(&y) || (x.is_zero() && y.slt(&x)) }
        });
        (right_exact && (left_exact || is_nearer)).then(|| self.icmp(predicate, x, y))?
    }

    /// `a` is computed from `b`.
    fn decide_by_operand(&self, predicate: IntPredicate, a: Value, b: Value) -> Option<bool> {
        let (op, left, right) = self.as_binary(a)?;
        let facts = self.facts();
        // Whether `a <u b`, or only `a <=u b`.
        let below = |strictly: bool| match predicate {
            Ule | Ugt => Some(predicate == Ule),
            Ult | Uge | Ne | Eq if strictly => Some(matches!(predicate, Ult | Ne)),
            _ => None,
        };
        match op {
            Or if matches!(predicate, Slt | Sge) && (left == b || right == b) => {
                let added = facts.known_bits(if left == b { right } else { left }).sign();
                let lowers = match facts.known_bits(b).sign() {
                    Some(true) => false,
                    _ if added == Some(false) => false,
                    sign => sign.and(added)?,
                };
                Some(lowers == (predicate == Slt))
            }
            URem if right == b && (!predicate.is_signed() || facts.is_non_negative(b)) => {
                Some(matches!(predicate.unsigned(), Ne | Ult | Ule))
            }
            LShr | UDiv if left == b => {
                let shrinks = self
                    .int_or_splat(right)
                    .is_some_and(|c| if op == LShr { !c.is_zero() } else { !c.is_one() });
                below(shrinks && facts.is_non_zero(b))
            }
            LShr | UDiv => {
                // Scaled up, and then down by at least as much.
                let (scale, x, up) = self.as_binary(left).filter(|found| found.1 == b)?;
                let factor = |shifts: bool, by: Value| {
                    self.int_or_splat(by).and_then(|c| {
                        if shifts { Some(ApInt::one(c.bits()).shl(c.to_u32()?)) } else { Some(c) }
                    })
                };
                let is_scaled = matches!((scale, op), (Mul, _) | (Shl, UDiv)) && x == b;
                (is_scaled && factor(scale == Shl, up)?.ule(&factor(op == LShr, right)?))
                    .then(|| below(false))?
            }
            Sub if right == b && predicate.is_equality() => {
                self.int_allowing_poison(left)?.bit(0).then_some(predicate == Ne)
            }
            _ => None,
        }
    }

    fn decide_by_constants(&self, predicate: IntPredicate, a: Value, b: Value) -> Option<bool> {
        if is!(self, a, (neg (zext _))) {
            let bound = self.int_or_splat(b)?;
            return match predicate {
                Slt | Ne | Sge | Eq if bound.is_strictly_positive() => {
                    Some(matches!(predicate, Slt | Ne))
                }
                Sle | Sgt if !bound.is_negative() => Some(predicate == Sle),
                _ => None,
            };
        }
        let [base] =
            find!(self, a, (shl c _)).filter(|&[c]| self.every_int(c, &ApInt::is_power_of_two))?;
        let bound = self.int_allowing_poison(b)?;
        let keeps_bit =
            self.is_one(base) || (!self.flags(a).is_empty() && !self.query.ignore_flags);
        match predicate {
            Eq | Ne if !bound.is_power_of_two() && (keeps_bit || !bound.is_zero()) => {
                Some(predicate == Ne)
            }
            Ugt | Ule if bound.is_signed_min() => Some(predicate == Ule),
            _ => None,
        }
    }

    fn compare_like_operations(
        &mut self,
        predicate: IntPredicate,
        a: Value,
        b: Value,
    ) -> Option<Value> {
        let ((op, p, q), (other, x, y)) = (self.as_binary(a)?, self.as_binary(b)?);
        let flags =
            if self.query.ignore_flags { Flags::empty() } else { self.flags(a) & self.flags(b) };
        if op != other {
            return None;
        }
        if p == x {
            if op == Shl {
                let keeps_order = flags.contains(Flags::NUW)
                    && (!predicate.is_signed() || flags.contains(Flags::NSW));
                return (keeps_order && self.facts().is_non_zero(p))
                    .then(|| self.icmp(predicate, q, y))?;
            }
            let (first, second) = self
                .int_or_splat(q)
                .zip(self.int_or_splat(y))
                .filter(|_| matches!(op, And | Or))?;
            let (small, large, predicate) = if first.is_subset_of(&second) {
                (first, second, predicate)
            } else {
                (second, first, predicate.swapped())
            };
            let is_ordered = small.is_subset_of(&large)
                && (!predicate.is_signed() || small.is_negative() == large.is_negative());
            return (is_ordered && matches!(predicate.unsigned(), Ule | Ugt))
                .then(|| self.verdict(a, predicate.unsigned() == Ule))?;
        }
        let keeps_order = match op {
            UDiv | LShr => flags.contains(Flags::EXACT) && !predicate.is_signed(),
            SDiv => flags.contains(Flags::EXACT) && predicate.is_equality(),
            AShr => flags.contains(Flags::EXACT),
            Shl => {
                flags.contains(Flags::NSW) || (flags.contains(Flags::NUW) && !predicate.is_signed())
            }
            _ => false,
        };
        (q == y && keeps_order).then(|| self.icmp(predicate, p, x))?
    }

    pub(super) fn compare_min_max(
        &mut self,
        predicate: IntPredicate,
        a: Value,
        b: Value,
    ) -> Option<Value> {
        self.min_max_against(predicate, a, b)
            .or_else(|| self.min_max_against(predicate.swapped(), b, a))
    }

    /// A minimum or maximum against one of its operands, or against the opposite extreme of one.
    fn min_max_against(
        &mut self,
        predicate: IntPredicate,
        extreme: Value,
        value: Value,
    ) -> Option<Value> {
        let (kind, x, y) = self.as_min_max(extreme)?;
        let (beyond, is_operand) = (kind.predicate(), value == x || value == y);
        let is_opposite = |(other, p, q): (MinMax, Value, Value)| {
            other == kind.inverse() && [p, q].iter().any(|z| [x, y].contains(z))
        };
        if !is_operand && !self.as_min_max(value).is_some_and(is_opposite) {
            return None;
        }
        if predicate == beyond.flip_strictness() || predicate == beyond.swapped() {
            return self.verdict(value, predicate == beyond.flip_strictness());
        }
        // Whether `value` wins.
        let question = match predicate {
            _ if !is_operand => return None,
            _ if predicate == Eq || predicate == beyond.inverse() => beyond.flip_strictness(),
            _ if predicate == Ne || predicate == beyond => beyond.swapped(),
            _ => return None,
        };
        let other = if value == x { y } else { x };
        let existing = self
            .as_select(extreme)
            .map(|found| found.0)
            .filter(|&test| compared_with(self, test, value) == Some((question, other)));
        existing.or_else(|| self.nested(|s| s.icmp(question, value, other)))
    }
}
