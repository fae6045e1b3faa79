//! Floating-point arithmetic. A constrained intrinsic comes here with its environment.

use wavepass_ir::{ApFloat, FpClass, Round};

use super::prelude::*;
use crate::fold::Environment;

pub static RULES: Rules = rules! {
    negate_twice,
    of_special_operand,
    add_float_zero,
    subtract_float_negation,
    beside_infinity,
    cancel_float_terms,
    multiply_by_one,
    multiply_by_zero,
    square_root_squared,
    divide_zero,
    cancel_float_factors,
};

/// What still holds where rounding or exceptions are not the default ones.
pub static CONSTRAINED: Rules = rules! {
    of_special_operand,
    add_float_zero,
    subtract_float_negation,
};

impl Simplifier<'_> {
    pub(super) fn float(&mut self, like: Value, value: ApFloat) -> Option<Value> {
        Some(self.m.const_float(self.m.ty(like), value))
    }

    pub(super) fn nan(&mut self, like: Value) -> Option<Value> {
        self.float(like, ApFloat::nan(self.float_kind(self.scalar_type(self.ty(like)))?))
    }

    /// `nan` with each lane quiet, or poison as it was.
    pub(super) fn quieted(&mut self, nan: Value) -> Option<Value> {
        match self.as_float(nan) {
            Some(float) => self.float(nan, float.quieted()),
            None if self.is_poison(nan) => Some(nan),
            None if self.is_vector(self.ty(nan)) => {
                let query = self.query;
                self.m
                    .map_lanes(&[nan], &mut |m, lanes| Simplifier::new(m, query).quieted(lanes[0]))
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
        operands.iter().filter(|x| x.is_constant()).find_map(|&x| {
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
}

/// Whether `operation` need not trap on a signalling NaN.
fn may_vanish(operation: &Operation) -> bool {
    operation.environment.ignores_exceptions || operation.flags.contains(Flags::NNAN)
}

/// `-(-x)` → `x`
#[rule]
fn negate_twice(s: &mut Simplifier, operation: &Operation) -> Option<Value> {
    let (Op::FNeg, &[x]) = (operation.op, operation.operands) else { return None };
    s.as_fneg(x)
}

/// `x op NaN` → NaN, and → `poison` where a flag rules the operand out
#[rule]
fn of_special_operand(s: &mut Simplifier, operation: &Operation) -> Option<Value> {
    match operation {
        binary(_, _, constant(_)) | binary(_, constant(_), _) => {
            s.special_operands(operation.operands, operation.flags, operation.environment)
        }
    }
}

/// `x + -0.0` → `x`, and `x + 0.0` → `x` if the sign of zero cannot change
#[rule]
fn add_float_zero(s: &mut Simplifier, operation: &Operation) -> Option<Value> {
    match operation {
        binary(op @ (FAdd | FSub), x, zero @ ANY_ZERO) if may_vanish(operation) => {
            let keeps_sign = match s.float_allowing_poison(zero)?.is_negative() == (op == FAdd) {
                true => {
                    operation.environment.rounding.is_some_and(|mode| mode != Round::TowardNegative)
                }
                false => s.facts().fp_class(x).is_never(FpClass::NEG_ZERO),
            };
            (keeps_sign || operation.flags.contains(Flags::NSZ)).then_some(x)
        }
    }
}

/// `-0.0 - -x` → `x`
#[rule]
fn subtract_float_negation(s: &mut Simplifier, operation: &Operation) -> Option<Value> {
    match operation {
        fsub(-0.0, fneg(x)) | nsz(fsub(ANY_ZERO, fneg(x) | fsub(ANY_ZERO, x)))
            if may_vanish(operation) =>
        {
            Some(x)
        }
    }
}

/// `x + inf` and `inf - x` → `inf`, and `x - inf` → `-inf`, under `nnan`
#[rule]
fn beside_infinity(s: &mut Simplifier, operation: &Operation) -> Option<Value> {
    match operation {
        nnan(fadd(_, imm(limit)) | fsub(imm(limit), _))
            if s.every_float(limit, &ApFloat::is_infinite) =>
        {
            Some(limit)
        }
        nnan(fsub(_, imm(limit))) if s.every_float(limit, &ApFloat::is_infinite) => {
            s.m.fold_fneg(limit)
        }
    }
}

/// `x - x` → `0.0` under `nnan`, and `(x - y) + y` → `x` under `reassoc nsz`
#[rule]
fn cancel_float_terms(s: &mut Simplifier, operation: &Operation) -> Option<Value> {
    match operation {
        nnan(fadd(fneg(x) | fsub(ANY_ZERO, x), x) | fsub(x, x)) => s.zero(x),
        reassoc(nsz(fadd(fsub(x, y), y) | fsub(y, fsub(y, x)) | fsub(fadd(y, x), y))) => Some(x),
    }
}

/// `x * 1.0` and `x / 1.0` → `x`
#[rule]
fn multiply_by_one(s: &mut Simplifier, operation: &Operation) -> Option<Value> {
    match operation {
        binary(FMul | FDiv, x, 1.0) => Some(x),
    }
}

/// `x * 0.0` → a zero, if `x` is finite and its sign is known or does not matter
#[rule]
fn multiply_by_zero(s: &mut Simplifier, operation: &Operation) -> Option<Value> {
    match operation {
        fmul(x, zero @ ANY_ZERO) => {
            let known = s.facts().fp_class_under(x, operation.flags);
            let is_finite = known.is_never(FpClass::NAN | FpClass::INF);
            if operation.flags.contains(Flags::NSZ)
                && (is_finite || operation.flags.contains(Flags::NNAN))
            {
                return s.zero(x);
            }
            if known.sign.filter(|_| is_finite)? { s.m.fold_fneg(zero) } else { Some(zero) }
        }
    }
}

/// `sqrt(x) * sqrt(x)` → `x`, under `reassoc nnan nsz`
#[rule]
fn square_root_squared(s: &mut Simplifier, operation: &Operation) -> Option<Value> {
    match operation {
        reassoc(nnan(nsz(fmul(root @ call(SQRT, x), root)))) => Some(x),
    }
}

/// `0.0 / x` and `0.0 % x` → a zero, and `x / 0.0` → `poison`, as far as the flags allow
#[rule]
fn divide_zero(s: &mut Simplifier, operation: &Operation) -> Option<Value> {
    match operation {
        nnan(nsz(fdiv(ANY_ZERO, x))) => s.zero(x),
        nnan(frem(zero @ ANY_ZERO, _)) => s.float(zero, s.float_allowing_poison(zero)?),
        nnan(ninf(fdiv(x, ANY_ZERO))) => s.poison(x),
    }
}

/// `x / x` → `1.0`, `-x / x` → `-1.0`, and `(x * y) / y` → `x`, under `nnan`
#[rule]
fn cancel_float_factors(s: &mut Simplifier, operation: &Operation) -> Option<Value> {
    match operation {
        nnan(reassoc(fdiv(fmul(x, y), y))) => Some(x),
        nnan(fdiv(x, x)) => Some(s.m.const_f64(operation.ty, 1.0)),
        nnan(fdiv(fsub(ANY_ZERO, x), x) | fdiv(x, fsub(ANY_ZERO, x))) => {
            Some(s.m.const_f64(operation.ty, -1.0))
        }
    }
}
