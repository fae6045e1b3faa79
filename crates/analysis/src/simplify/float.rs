//! Floating-point arithmetic.

use wavepass_ir::{ApFloat, FpClass, Round};

use super::prelude::*;
pub(super) use crate::fold::Environment;
use crate::fold::fold_float_binary;

impl Simplifier<'_> {
    pub(super) fn float_binary(
        &mut self,
        op: BinOp,
        flags: Flags,
        a: Value,
        b: Value,
        environment: Environment,
    ) -> Option<Value> {
        let is_default = environment == Environment::DEFAULT;
        if is_default && a.is_constant() && b.is_constant() {
            return fold_float_binary(self.m, op, a, b, self.query.context);
        }
        let (a, b) =
            if is_default && a.is_constant() && op.is_commutative() { (b, a) } else { (a, b) };
        self.special_operands(&[a, b], flags, environment)
            .or_else(|| self.float_identity(op, flags, a, b, environment))
            .or_else(|| match op {
                _ if !is_default => None,
                FAdd => self.fadd(flags, a, b),
                FSub => self.fsub(flags, a, b),
                FMul => self.product(flags, a, b),
                FDiv => self.fdiv(flags, a, b),
                _ => self
                    .float_allowing_poison(a)
                    .filter(|x| x.is_zero() && flags.contains(Flags::NNAN))
                    .and_then(|x| self.float(a, x)),
            })
    }

    pub(super) fn float(&mut self, like: Value, value: ApFloat) -> Option<Value> {
        Some(self.m.const_float(self.m.ty(like), value))
    }

    fn nan(&mut self, like: Value) -> Option<Value> {
        self.float(like, ApFloat::nan(self.float_kind(self.scalar_type(self.ty(like)))?))
    }

    /// `nan` with each lane quiet, or poison as it was.
    pub(super) fn quieted(&mut self, nan: Value) -> Option<Value> {
        match self.as_float(nan) {
            Some(float) => self.float(nan, float.quieted()),
            None if self.is_poison(nan) => Some(nan),
            None if self.is_vector(self.ty(nan)) => {
                let (query, nesting) = (self.query, self.nesting);
                self.m.map_lanes(&[nan], &mut |m, lanes| {
                    Simplifier { m, query, nesting }.quieted(lanes[0])
                })
            }
            None => self.nan(nan),
        }
    }

    /// Poison, undef and NaN decide any operation.
    pub(super) fn special_operands(
        &mut self,
        operands: &[Value],
        flags: Flags,
        environment: Environment,
    ) -> Option<Value> {
        if let Some(&poison) = operands.iter().find(|&&x| self.is_poison(x)) {
            return Some(poison);
        }
        operands.iter().find_map(|&x| {
            let (is_nan, is_free) = (self.every_float(x, &ApFloat::is_nan), self.is_free(x));
            let is_infinite = self.every_float(x, &ApFloat::is_infinite);
            if (flags.contains(Flags::NNAN) && (is_nan || is_free))
                || (flags.contains(Flags::NINF) && (is_infinite || is_free))
            {
                return self.poison(x);
            }
            if is_free && environment == Environment::DEFAULT {
                return self.nan(x);
            }
            (is_nan && !environment.is_strict).then(|| self.quieted(x))?
        })
    }

    /// Adding or subtracting zero, which some environments allow.
    fn float_identity(
        &mut self,
        op: BinOp,
        flags: Flags,
        a: Value,
        b: Value,
        environment: Environment,
    ) -> Option<Value> {
        if !matches!(op, FAdd | FSub)
            || !(environment.ignores_exceptions || flags.contains(Flags::NNAN))
        {
            return None;
        }
        let any_zero = flags.contains(Flags::NSZ);
        if let Some(zero) = self.float_allowing_poison(b).filter(|x| x.is_zero()) {
            let keeps_sign = match zero.is_negative() == (op == FAdd) {
                true => environment.rounding.is_some_and(|mode| mode != Round::TowardNegative),
                false => self.facts().fp_class(a).is_never(FpClass::NEG_ZERO),
            };
            if any_zero || keeps_sign {
                return Some(a);
            }
        }
        let negates = op == FSub && (is!(self, a, nzero) || (any_zero && is!(self, a, fzero)));
        let negated = self
            .as_fneg(b)
            .or_else(|| find!(self, b, (fsub fzero x)).filter(|_| any_zero).map(|[x]| x));
        negated.filter(|_| negates)
    }

    fn fadd(&mut self, flags: Flags, a: Value, b: Value) -> Option<Value> {
        if flags.contains(Flags::NNAN) {
            if self.every_float(b, &ApFloat::is_infinite) {
                return Some(b);
            }
            if both_ways(a, b, |x, y| {
                is!(self, x, (either (fneg {y}) (fsub fzero {y}))).then_some(x)
            })
            .is_some()
            {
                return self.zero(a);
            }
        }
        flags
            .contains(Flags::NSZ | Flags::REASSOC)
            .then(|| both_ways(a, b, |x, y| find!(self, x, (fsub x {y})).map(|[x]| x)))?
    }

    fn fsub(&mut self, flags: Flags, a: Value, b: Value) -> Option<Value> {
        if flags.contains(Flags::NNAN) {
            if a == b {
                return self.zero(a);
            }
            if self.every_float(a, &ApFloat::is_infinite) {
                return Some(a);
            }
            if self.every_float(b, &ApFloat::is_infinite) {
                return self.m.fold_fneg(b);
            }
        }
        let rest = find!(self, b, (fsub {a} x)).or_else(|| find!(self, a, (fadd {b} x)));
        rest.filter(|_| flags.contains(Flags::NSZ | Flags::REASSOC)).map(|[x]| x)
    }

    /// A product that is exact, and so serves for `fma` too.
    fn product(&mut self, flags: Flags, a: Value, b: Value) -> Option<Value> {
        if is!(self, b, fone) {
            return Some(a);
        }
        if is!(self, b, fzero) {
            let known = self.facts().fp_class_under(a, flags);
            let is_number =
                flags.contains(Flags::NNAN) || known.is_never(FpClass::NAN | FpClass::INF);
            return match known.sign {
                _ if !is_number => None,
                _ if flags.contains(Flags::NSZ) => self.zero(a),
                Some(true) if known.is_never(FpClass::NAN | FpClass::INF) => self.m.fold_fneg(b),
                sign => sign.filter(|_| known.is_never(FpClass::NAN | FpClass::INF)).map(|_| b),
            };
        }
        let [x] = find!(self, a, (call SQRT x)).filter(|_| a == b)?;
        flags.contains(Flags::REASSOC | Flags::NNAN | Flags::NSZ).then_some(x)
    }

    fn fdiv(&mut self, flags: Flags, a: Value, b: Value) -> Option<Value> {
        if is!(self, b, fone) {
            return Some(a);
        }
        if !flags.contains(Flags::NNAN) {
            return None;
        }
        if flags.contains(Flags::NSZ) && is!(self, a, fzero) {
            return self.zero(a);
        }
        if let Some([x]) = find!(self, a, (fmul x {b})).filter(|_| flags.contains(Flags::REASSOC)) {
            return Some(x);
        }
        if a == b
            || both_ways(a, b, |x, y| {
                is!(self, x, (either (fneg {y}) (fsub fzero {y}))).then_some(x)
            })
            .is_some()
        {
            return Some(self.m.const_f64(self.m.ty(a), if a == b { 1.0 } else { -1.0 }));
        }
        (flags.contains(Flags::NINF) && is!(self, b, fzero)).then(|| self.poison(a))?
    }
}
