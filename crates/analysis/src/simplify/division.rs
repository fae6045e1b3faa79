//! Integer division and remainder.

use super::prelude::*;
use crate::tracking::are_negations;

impl Simplifier<'_> {
    pub(super) fn divide(&mut self, op: BinOp, flags: Flags, a: Value, b: Value) -> Option<Value> {
        let (is_div, signed) = (matches!(op, UDiv | SDiv), matches!(op, SDiv | SRem));
        if op == SDiv && are_negations(self, a, b, true) {
            return self.ones(a);
        }
        if op == SRem
            && (are_negations(self, a, b, false)
                || find!(self, b, (sext x)).is_some_and(|[x]| self.is_bool(x)))
        {
            return self.zero(a);
        }
        if self.is_free(b) || self.is_zero(b) {
            return self.poison(a);
        }
        if self.is_free(a) || self.is_zero(a) {
            return self.zero(a);
        }
        let divisor = self.facts().known_bits(b);
        // Where the division leaves no remainder.
        let quotient = match divisor.active_bits() {
            _ if a == b => self.int(a, ApInt::one(divisor.bits())),
            0 => return self.poison(a),
            1 => Some(a),
            _ => self.exact_factor(a, b, signed),
        };
        if let Some(quotient) = quotient {
            return if is_div { Some(quotient) } else { self.zero(a) };
        }
        if self.nested(|s| s.is_smaller_in_magnitude(a, b, signed).then_some(())).is_some() {
            return if is_div { self.zero(a) } else { Some(a) };
        }
        self.of_equal_operands(op, a, b).or_else(|| self.by_cases(op, a, b)).or_else(|| {
            if is_div { self.exact_division(flags, a, b) } else { self.remainder(op, a, b) }
        })
    }

    /// The `x` for which `product` is `x * divisor` without overflow.
    fn exact_factor(&self, product: Value, divisor: Value, signed: bool) -> Option<Value> {
        let [x] = find!(self, product, (mul x {divisor}))?;
        let (flag, division) = if signed { (Flags::NSW, SDiv) } else { (Flags::NUW, UDiv) };
        let is_quotient =
            self.as_binary(x).is_some_and(|found| found.0 == division && found.2 == divisor);
        (is_quotient || (self.has_flags(product, flag) && !self.query.ignore_flags)).then_some(x)
    }

    fn is_smaller_in_magnitude(&mut self, a: Value, b: Value, signed: bool) -> bool {
        if !signed {
            return self
                .int_or_splat(b)
                .is_some_and(|bound| self.facts().known_bits(a).max().ult(&bound))
                || self.proves(Ult, a, b);
        }
        let (dividend, divisor) =
            (self.int_or_splat(a).filter(|x| !x.is_signed_min()), self.int_or_splat(b));
        let is_remainder = is!(self, a, (srem _ {b}));
        let mut proves = |predicate, x: Value, bound: ApInt| {
            self.int(x, bound).is_some_and(|bound| self.proves(predicate, x, bound))
        };
        is_remainder
            || dividend.is_some_and(|x| proves(Slt, b, x.abs().neg()) || proves(Sgt, b, x.abs()))
            || divisor.is_some_and(|y| match y.is_signed_min() {
                true => proves(Ne, a, y),
                false => proves(Sgt, a, y.abs().neg()) && proves(Slt, a, y.abs()),
            })
    }

    fn exact_division(&mut self, flags: Flags, a: Value, b: Value) -> Option<Value> {
        let divisor = self.int_or_splat(b).filter(|_| flags.contains(Flags::EXACT))?;
        (self.facts().known_bits(a).one.trailing_zeros() < divisor.trailing_zeros())
            .then(|| self.poison(a))?
    }

    fn remainder(&mut self, op: BinOp, a: Value, b: Value) -> Option<Value> {
        if self.as_binary(a).is_some_and(|found| found.0 == op && found.2 == b) {
            return Some(a);
        }
        let divides = |factor: ApInt| {
            self.int_or_splat(b)
                .is_some_and(|y| op.evaluate(&factor, &y).is_some_and(|rest| rest.is_zero()))
        };
        let is_multiple = is!(self, a, (shl {b} _))
            || find_ints!(self, a, (mul _ [c])).is_some_and(|(_, [c])| divides(c));
        let lossless = self.has_flags(a, if op == SRem { Flags::NSW } else { Flags::NUW })
            && !self.query.ignore_flags;
        (is_multiple && lossless).then(|| self.zero(a))?
    }
}
