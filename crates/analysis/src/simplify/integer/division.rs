//! Integer division and remainder.

use crate::simplify::algebra;
use crate::simplify::prelude::*;
use crate::tracking::are_negations;

pub static RULES: Rules = rules! {
    algebra::of_poison,
    divide_by_negation,
    divide_trivially,
    divide_without_remainder,
    divide_smaller,
    algebra::of_equal_operands,
    algebra::over_select,
    algebra::over_phi,
    divide_inexactly,
    divide_exact_multiple,
    remainder_twice,
    remainder_of_multiple,
};

impl Simplifier<'_> {
    /// The result of `op`, where the division gives `quotient` and leaves nothing over.
    fn exactly(&mut self, op: BinOp, quotient: Value) -> Option<Value> {
        if matches!(op, UDiv | SDiv) { Some(quotient) } else { self.zero(quotient) }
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
        let is_remainder = is!(self, a, srem(_, &b));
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
}

/// `x /s -x` → `-1`, and `x %s -x` and `x %s sext p` → `0`
#[rule]
fn divide_by_negation(s: &mut Simplifier, division: &Operation) -> Option<Value> {
    match division {
        sdiv(x, y) if are_negations(s, x, y, true) => s.ones(x),
        srem(x, y) if are_negations(s, x, y, false) || is!(s, y, sext(boolean(_))) => s.zero(x),
    }
}

/// `x / 0` → `poison`, and `0 / y` → `0`; `undef` may be that zero
#[rule]
fn divide_trivially(s: &mut Simplifier, division: &Operation) -> Option<Value> {
    match division {
        binary(_, x, constant(y)) if s.is_free(y) || s.is_zero(y) => s.poison(x),
        binary(_, constant(x), _) if s.is_free(x) || s.is_zero(x) => s.zero(x),
    }
}

/// `x / x` → `1`, `x / y` → `x` if `y` is at most one, and `(x * y) / y` → `x` if that did not wrap
#[rule]
fn divide_without_remainder(s: &mut Simplifier, division: &Operation) -> Option<Value> {
    match division {
        binary(op, x, x) => {
            let one = s.int(x, ApInt::one(s.width(x)))?;
            s.exactly(op, one)
        }
        binary(op, x, y) => match s.facts().known_bits(y).active_bits() {
            0 => s.poison(x),
            1 => s.exactly(op, x),
            _ => None,
        },
        binary(op @ (SDiv | SRem), nsw(mul(x, y)), y)
        | binary(op @ (UDiv | URem), nuw(mul(x, y)), y)
            if s.trusts_flags() =>
        {
            s.exactly(op, x)
        }
        binary(op @ (SDiv | SRem), mul(x @ sdiv(_, y), y), y)
        | binary(op @ (UDiv | URem), mul(x @ udiv(_, y), y), y) => s.exactly(op, x),
    }
}

/// `x / y` → `0`, and `x % y` → `x`, if `x` is the smaller in magnitude
#[rule]
fn divide_smaller(s: &mut Simplifier, division: &Operation) -> Option<Value> {
    match division {
        binary(op, x, y) => {
            s.nested(|s| s.is_smaller_in_magnitude(x, y, matches!(op, SDiv | SRem)).then_some(()))?;
            if matches!(op, UDiv | SDiv) { s.zero(x) } else { Some(x) }
        }
    }
}

/// `x /exact c` → `poison`, if a low bit of `x` would be left over
#[rule]
fn divide_inexactly(s: &mut Simplifier, division: &Operation) -> Option<Value> {
    match division {
        exact(binary(_, x, int(divisor)))
            if s.facts().known_bits(x).one.trailing_zeros() < divisor.trailing_zeros() =>
        {
            s.poison(x)
        }
    }
}

/// `(x *nsw c) /u c` → `x`, if that is exact and `c` is no power of two; the same the other way round
#[rule]
fn divide_exact_multiple(s: &mut Simplifier, division: &Operation) -> Option<Value> {
    match division {
        exact(
            udiv(nsw(mul(x, int(factor))), int(factor))
            | sdiv(nuw(mul(x, int(factor))), int(factor)),
        ) if !factor.is_power_of_two() => Some(x),
    }
}

/// `(x % y) % y` → `x % y`
#[rule]
fn remainder_twice(s: &mut Simplifier, division: &Operation) -> Option<Value> {
    match division {
        binary(op @ (URem | SRem), inner @ binary(op, _, y), y) => Some(inner),
    }
}

/// `(y << n) % y` and `(x * 6) % 3` → `0`, if the product did not wrap
#[rule]
fn remainder_of_multiple(s: &mut Simplifier, division: &Operation) -> Option<Value> {
    match division {
        srem(x @ nsw(shl(y, _)), y) | urem(x @ nuw(shl(y, _)), y) if s.trusts_flags() => s.zero(x),
        binary(op @ SRem, nsw(mul(x, imm(factor))), int(divisor))
        | binary(op @ URem, nuw(mul(x, imm(factor))), int(divisor))
            if s.trusts_flags()
                && s.every_int(factor, &|lane| {
                    op.evaluate(lane, &divisor).is_some_and(|rest| rest.is_zero())
                }) =>
        {
            s.zero(x)
        }
    }
}
