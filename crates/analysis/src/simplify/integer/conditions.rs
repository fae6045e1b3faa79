//! `and` and `or` of conditions.
//!
//! The searches are stated for `and`. For `or` they see both predicates inverted.

use wavepass_ir::FloatPredicate;

use crate::ConstantRange;
use crate::simplify::prelude::*;
use crate::tracking::compared_with;

/// `p & q` → `p` or `false`, if `p` decides `q`
#[rule]
pub fn implied_logic(s: &mut Simplifier, logic: &Operation) -> Option<Value> {
    match logic {
        boolean(commuted(op, p, q)) => match s.facts().implied(p, op == And, q)? == (op == And) {
            true => Some(p),
            false => s.verdict(p, op == Or),
        },
    }
}

/// `(x == y) & f(x)`, where `f(y)` is a constant; and the like
#[rule]
pub fn logic_with_equality(s: &mut Simplifier, logic: &Operation) -> Option<Value> {
    match logic {
        commuted(op, test @ icmp(predicate @ (Eq | Ne), x, y), other) => {
            let result = s.with_fixed_undef(|s| {
                both_ways(x, y, |x, y| s.substitute(other, &[(x, y)], &mut None))
            })?;
            let decisive = s.verdict(test, op == Or)?;
            match (predicate == Eq) == (op == And) {
                true if result == decisive => Some(decisive),
                true => (Some(result) == s.verdict(test, op == And)).then_some(test),
                false => (result == decisive).then_some(other),
            }
        }
    }
}

/// `x < 4 && x < 8` → `x < 4`, and other pairs of comparisons of which one suffices
#[rule]
pub fn logic_of_compares(s: &mut Simplifier, logic: &Operation) -> Option<Value> {
    match logic {
        binary(op, cast(cast, p), cast(cast, q)) if s.ty(p) == s.ty(q) => {
            let result = s.join_compares(op, p, q)?;
            s.fold(Op::Cast(cast), logic.ty, &[result])
        }
        binary(op, p @ (icmp(_, _, _) | fcmp(_, _, _)), q) => s.join_compares(op, p, q),
    }
}

impl Simplifier<'_> {
    fn join_compares(&mut self, op: BinOp, a: Value, b: Value) -> Option<Value> {
        if !self.is_compare(a) {
            return None;
        }
        both_ways(a, b, |x, y| self.zero_test_and_order(op, x, y))
            .or_else(|| self.tests_of_one_value(op, a, b))
            .or_else(|| {
                both_ways(a, b, |x, y| {
                    self.zero_test_and_overflow(op, x, y)
                        .or_else(|| self.nan_test_and_fcmp(op, x, y))
                })
            })
    }

    fn conjunct(&self, op: BinOp, compare: Value) -> Option<(IntPredicate, Value, Value)> {
        let (predicate, left, right) = self.as_icmp(compare)?;
        Some((if op == And { predicate } else { predicate.inverse() }, left, right))
    }

    /// `y == 0` or `y != 0`, beside an unsigned comparison that involves `y` or its terms.
    fn zero_test_and_order(&mut self, op: BinOp, test: Value, order: Value) -> Option<Value> {
        let (equality, y, _) = self
            .conjunct(op, test)
            .filter(|&(predicate, _, bound)| predicate.is_equality() && self.is_zero(bound))?;
        let relation = |value| {
            compared_with(self, order, value)
                .map(|(p, other)| (if op == And { p } else { p.inverse() }, other))
        };
        if let Some((x, z)) = find!(self, y, sub(x, z) => (x, z))
            && let Some((predicate, other)) = relation(x)
            && predicate.is_unsigned()
        {
            match (equality, predicate.is_true_when_equal()) {
                (Eq, false) if other == z => return self.verdict(test, op == Or),
                (Eq, true) if other == z => return Some(test),
                (Ne, false) if other == z => return Some(order),
                _ if (equality, predicate, other) == (Ne, Ule, y)
                    && self.facts().is_non_zero(z) =>
                {
                    return Some(order);
                }
                _ => {}
            }
        }
        let (predicate, x) = relation(y)?;
        match (equality, predicate) {
            (Eq, Ult) if self.facts().is_non_zero(x) => Some(test),
            (Ne, Uge) if self.facts().is_non_zero(x) => Some(order),
            (Ne, Ugt) => Some(order),
            (Eq, Ule) => Some(test),
            (Eq, Ugt) => self.verdict(test, op == Or),
            _ => None,
        }
    }

    /// Two comparisons with constants, of one value, or of a value and of a sum or a count of it.
    fn tests_of_one_value(&mut self, op: BinOp, a: Value, b: Value) -> Option<Value> {
        let region = |compare| {
            let (predicate, x, bound) = self.conjunct(op, compare)?;
            Some((x, ConstantRange::where_holds(predicate, &self.int_or_splat(bound)?)))
        };
        let ((x, first), (y, second)) = (region(a)?, region(b)?);
        if x == y {
            return match first.intersect(&second).is_empty() {
                true => self.verdict(a, op == Or),
                false if first.contains_range(&second) => {
                    Some(if op == Or && first == second { a } else { b })
                }
                false => second.contains_range(&first).then_some(a),
            };
        }
        for (derived, wanted, base, given, test) in
            [(x, &first, y, &second, b), (y, &second, x, &first, a)]
        {
            let is_zero_test = given.single().is_some_and(ApInt::is_zero);
            if is!(self, derived, call(CTPOP, &base))
                && is_zero_test
                && wanted.contains_zero()
                && wanted.inverse().single().is_some()
            {
                return Some(test);
            }
            if let Some(offset) = find!(self, derived, add(&base, int(offset)) => offset)
                && offset.is_strictly_positive()
            {
                let flags =
                    if self.query.ignore_flags { Flags::empty() } else { self.flags(derived) };
                if given.binary(Add, flags, &offset.into()).intersect(wanted).is_empty() {
                    return self.verdict(a, op == Or);
                }
            }
        }
        None
    }

    /// `x != 0 && x * y overflows` → the overflow alone.
    fn zero_test_and_overflow(&self, op: BinOp, test: Value, other: Value) -> Option<Value> {
        let (_, x, _) = self
            .conjunct(op, test)
            .filter(|&(predicate, _, bound)| predicate == Ne && self.is_zero(bound))?;
        let bit = if op == And { other } else { find!(self, other, not(x) => x)? };
        let Op::ExtractValue(path) = self.op(bit)? else { return None };
        let (product, _, p, q) = self.facts().as_checked_arithmetic(self.operand(bit, 0))?;
        (self[path] == [1] && product == Mul && (x == p || x == q)).then_some(other)
    }

    /// `ord x, 0` or `uno x, 0`, beside a comparison that is false when `x` is a NaN.
    fn nan_test_and_fcmp(&mut self, op: BinOp, test: Value, other: Value) -> Option<Value> {
        let conjunct = |compare| {
            self.as_fcmp(compare).map(|(p, x, y)| (if op == And { p } else { p.inverse() }, x, y))
        };
        let ((nan_test, x, number), (predicate, p, q)) = (conjunct(test)?, conjunct(other)?);
        let is_tested = |value: Value| value == x || is!(self, value, fabs(&x));
        if !predicate.is_ordered()
            || !(is_tested(p) || is_tested(q))
            || !self.every_float(number, &|x| !x.is_nan())
        {
            return None;
        }
        match nan_test {
            FloatPredicate::Ord => Some(other),
            FloatPredicate::Uno => self.verdict(test, op == Or),
            _ => None,
        }
    }
}
