//! Unsigned quotients and remainders.

use wavepass_ir::ApInt;

use super::without;
use crate::evolution::{Expr, Kind, Solver, Terms, Wrap};

impl Solver<'_> {
    pub fn divide(&mut self, mut dividend: Expr, divisor: Expr) -> Expr {
        if let Some(known) = self.find(Kind::Quotient, &[dividend, divisor], None) {
            return known;
        }
        if self[dividend].is_zero() || self[divisor].is_one() {
            return dividend;
        }
        if let Some(by) = self.int(divisor).filter(|by| !by.is_zero()) {
            if let Some(simpler) = self.divide_by_constant(dividend, divisor, &by) {
                return simpler;
            }
            dividend = self.without_idle_start(dividend, &by).unwrap_or(dividend);
        }
        // `(smax(C, x) - C) / x` is zero.
        if let Some((offset, clamped)) = self.with_constant(Kind::Sum, dividend)
            && offset.is_negative()
            && !offset.is_signed_min()
            && self.with_constant(Kind::SMax, clamped) == Some((offset.neg(), divisor))
        {
            return self.number(dividend, 0);
        }
        self.verbatim(Kind::Quotient, &[dividend, divisor], None)
    }

    /// Whether it gives the same with enough bits more for any multiple of `by`.
    fn stays_whole(&mut self, expr: Expr, by: &ApInt) -> bool {
        let bits = self[expr].bits + by.ceil_log2();
        let widen_terms = |s: &mut Self| -> Terms {
            s.terms(expr).into_iter().map(|term| s.resize(term, bits, false)).collect()
        };
        let early = self[expr].cycle().is_none().then(|| widen_terms(self));
        let wide = self.resize(expr, bits, false);
        let terms = early.unwrap_or_else(|| widen_terms(self));
        wide == self.with_terms(expr, &terms, Wrap::ANY)
    }

    fn divide_evenly(&mut self, dividend: Expr, divisor: Expr) -> Option<Expr> {
        let quotient = self.divide(dividend, divisor);
        let is_even =
            self[quotient].kind != Kind::Quotient && self.times(quotient, divisor) == dividend;
        is_even.then_some(quotient)
    }

    fn divide_by_constant(&mut self, dividend: Expr, divisor: Expr, by: &ApInt) -> Option<Expr> {
        let (kind, mut terms) = (self[dividend].kind, self.terms(dividend));
        match kind {
            Kind::Constant => self.int(dividend).map(|int| self.constant(int.udiv(by))),
            Kind::Recurrence => {
                let (_, step, cycle) = self[dividend].linear()?;
                (self.int(step)?.urem(by).is_zero() && self.stays_whole(dividend, by)).then(|| {
                    terms.iter_mut().for_each(|term| *term = self.divide(*term, divisor));
                    self.chain(&terms, cycle, Wrap::NW)
                })
            }
            Kind::Product if self.stays_whole(dividend, by) => {
                terms
                    .iter_mut()
                    .find_map(|it| self.divide_evenly(*it, divisor).map(|new| *it = new))?;
                Some(self.product(&terms, Wrap::ANY))
            }
            Kind::Sum if self.stays_whole(dividend, by) => {
                for term in &mut terms {
                    *term = self.divide_evenly(*term, divisor)?;
                }
                Some(self.sum(&terms, Wrap::ANY))
            }
            Kind::Quotient => Some(match self[terms[1]].int()?.umul_overflow(by) {
                (_, true) => self.number(dividend, 0),
                (both, false) => {
                    let both = self.constant(both);
                    self.divide(terms[0], both)
                }
            }),
            _ => None,
        }
    }

    /// `{x,+,N} / (k * N)` does not depend on `x % N`.
    fn without_idle_start(&mut self, dividend: Expr, by: &ApInt) -> Option<Expr> {
        let (start, step, cycle) = self[dividend].linear()?;
        let stride = self.int(step).filter(|stride| by.urem(stride).is_zero())?;
        let idle = self.remainder(start, step);
        let idle_int = self.int(idle)?;
        let is_whole = self.stays_whole(dividend, by);
        // With a power of two, wrapping round leaves the low bits as they are.
        let may_wrap = stride.is_power_of_two() && idle_int.ult(&stride);
        if idle_int.is_zero() || !(is_whole || may_wrap) {
            return None;
        }
        let start = self.minus(start, idle);
        (self[start].kind != Kind::Sum)
            .then(|| self.recurrence(start, step, cycle, Wrap::NW.when(is_whole)))
    }

    /// For a division that is known to leave nothing over.
    pub fn divide_exactly(&mut self, dividend: Expr, divisor: Expr) -> Expr {
        if self[dividend].kind != Kind::Product || !self[dividend].wrap.contains(Wrap::NUW) {
            return self.divide(dividend, divisor);
        }
        let factors = self.terms(dividend);
        match factors.iter().position(|&factor| factor == divisor) {
            Some(place) => self.product(&without(&factors, place), Wrap::ANY),
            None => self.divide_after_cancelling(dividend, divisor),
        }
    }

    fn divide_after_cancelling(&mut self, mut dividend: Expr, mut divisor: Expr) -> Expr {
        let mut factors = self.terms(dividend);
        if let Some((scale, by)) = self.int(factors[0]).zip(self.int(divisor))
            && let common = scale.abs().gcd(&by.abs())
            && common.active_bits() > 1
        {
            factors[0] = self.constant(scale.udiv(&common));
            (dividend, divisor) =
                (self.product(&factors, Wrap::ANY), self.constant(by.udiv(&common)));
        }
        self.divide(dividend, divisor)
    }

    /// `ceil(dividend / divisor)`, with no sum that could wrap.
    pub fn divide_rounding_up(&mut self, dividend: Expr, divisor: Expr) -> Expr {
        let one = self.number(dividend, 1);
        let unless_zero = self.extreme(Kind::UMin, &[dividend, one]);
        let rest = self.minus(dividend, unless_zero);
        let quotient = self.divide(rest, divisor);
        self.plus(unless_zero, quotient)
    }

    pub fn remainder(&mut self, dividend: Expr, divisor: Expr) -> Expr {
        match self[divisor].int().and_then(ApInt::exact_log2) {
            Some(0) => self.number(dividend, 0),
            Some(low_bits) => {
                let low = self.truncate(dividend, low_bits);
                self.resize(low, self[dividend].bits, false)
            }
            None => {
                let quotient = self.divide(dividend, divisor);
                let whole = self.product(&[quotient, divisor], Wrap::NUW);
                self.minus(dividend, whole)
            }
        }
    }

    /// The dividend and the divisor of what [`remainder`](Self::remainder) makes.
    pub fn as_remainder(&mut self, expr: Expr) -> Option<(Expr, Expr)> {
        let bits = self[expr].bits;
        if let Some(low) = self[expr].under(Kind::ZExt) {
            let dividend = self[low].under(Kind::Trunc).filter(|&it| self[it].bits <= bits)?;
            let divisor = self.constant(ApInt::one_bit_set(bits, self[low].bits));
            return Some((self.resize(dividend, bits, false), divisor));
        }
        let (whole, dividend) = self[expr].pair(Kind::Sum).filter(|_| !self[expr].is_pointer())?;
        self[whole].under(Kind::Product)?;
        let candidates: &[(Expr, bool)] = match self[whole].terms[..] {
            [scale, a, b] if self[scale].is_constant() => &[(a, false), (b, false)],
            [a, b] => &[(b, false), (a, false), (b, true), (a, true)],
            _ => return None,
        };
        candidates.iter().find_map(|&(factor, is_negated)| {
            let divisor = if is_negated { self.negate(factor) } else { factor };
            (self.remainder(dividend, divisor) == expr).then_some((dividend, divisor))
        })
    }
}
