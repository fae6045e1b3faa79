//! Floating-point intrinsics.

use wavepass_ir::{ApFloat, FpClass};

use crate::fold::{Environment, constrained_operation};
use crate::simplify::float;
use crate::simplify::prelude::*;
use Intrinsic as I;

/// `constrained.fadd(x, y)` as `x + y`, as far as its environment allows
#[rule]
pub fn constrained_arithmetic(s: &mut Simplifier, operation: &Operation) -> Option<Value> {
    match operation {
        call(intrinsic, x, y) => {
            let (op, environment) = (
                Op::Binary(constrained_operation(intrinsic)?),
                Environment::of(s, s.args(operation)),
            );
            let plain = Operation { op, operands: &[x, y], environment, ..*operation };
            if environment == Environment::DEFAULT {
                s.simplify(plain)
            } else {
                s.apply(&float::CONSTRAINED, &plain)
            }
        }
    }
}

/// `floor(ceil(x))` → `ceil(x)`, and `floor(sitofp x)` → `sitofp x`
#[rule]
pub fn round_integer(s: &mut Simplifier, operation: &Operation) -> Option<Value> {
    match operation {
        call(
            FLOOR | CEIL | TRUNC | RINT | NEARBYINT | ROUND | ROUNDEVEN,
            x @ (call(FLOOR | CEIL | TRUNC | RINT | NEARBYINT | ROUND | ROUNDEVEN)
            | cast(SIToFP | UIToFP, _)),
        ) => Some(x),
    }
}

/// `fabs(x)` → `x`, if its sign bit is clear
#[rule]
pub fn magnitude_of_positive(s: &mut Simplifier, operation: &Operation) -> Option<Value> {
    match operation {
        fabs(x) if s.facts().fp_class(x).sign == Some(false) => Some(x),
    }
}

/// `exp(log(x))` and `log2(pow(2.0, x))` → `x`, under `reassoc`
#[rule]
pub fn undo_transcendental(s: &mut Simplifier, operation: &Operation) -> Option<Value> {
    match operation {
        reassoc(
            call(EXP, call(LOG, x)) | call(EXP2, call(LOG2, x)) | call(EXP10, call(LOG10, x)),
        ) => Some(x),
        reassoc(
            call(LOG, call(EXP, x)) | call(LOG2, call(EXP2, x)) | call(LOG10, call(EXP10, x)),
        ) => Some(x),
        reassoc(call(LOG2, call(POW, base, x)))
            if s.every_float(base, &|base| base.is_exactly(2.0)) =>
        {
            Some(x)
        }
        reassoc(call(LOG10, call(POW, base, x)))
            if s.every_float(base, &|base| base.is_exactly(10.0)) =>
        {
            Some(x)
        }
    }
}

/// `powi(x, 0)` → `1.0`, and `powi(x, 1)` → `x`
#[rule]
pub fn trivial_power(s: &mut Simplifier, operation: &Operation) -> Option<Value> {
    match operation {
        call(POWI, _, 0) => Some(s.m.const_f64(operation.ty, 1.0)),
        call(POWI, x, 1) => Some(x),
    }
}

/// `ldexp(x, 0)` → `x`, and the same for a zero, an infinity or an undefined operand
#[rule]
pub fn scale_trivially(s: &mut Simplifier, operation: &Operation) -> Option<Value> {
    match operation {
        call(LDEXP, x @ POISON, _) | call(LDEXP, x, POISON) => Some(x),
        call(LDEXP, x @ UNDEF) if s.is_free(x) => s.nan(x),
        call(LDEXP, x, exponent @ UNDEF) if s.is_free(exponent) => Some(x),
        call(LDEXP, x @ float(number)) if number.is_nan() => s.quieted(x),
        call(LDEXP, x @ float(number)) if number.is_zero() || number.is_infinite() => Some(x),
        call(LDEXP, x, 0) => Some(x),
    }
}

/// `copysign(x, x)` and `copysign(-x, x)` → `x`, and `copysign(x, -x)` → `-x`
#[rule]
pub fn copy_own_sign(s: &mut Simplifier, operation: &Operation) -> Option<Value> {
    match operation {
        call(COPYSIGN, sign | fneg(sign), sign) | call(COPYSIGN, x, sign @ fneg(x)) => Some(sign),
    }
}

/// `is.fpclass(x, none)` → `false`, and `is.fpclass(x, all)` → `true`
#[rule]
pub fn test_trivial_class(s: &mut Simplifier, operation: &Operation) -> Option<Value> {
    match operation {
        call(IS_FPCLASS, x, int(mask)) => {
            match FpClass::from_bits_truncate(mask.low_u64() as u16) {
                classes if classes.is_empty() || classes.is_all() => s.verdict(x, classes.is_all()),
                _ => s.is_free(x).then(|| s.m.undef(operation.ty)),
            }
        }
    }
}

/// `maxnum(x, NaN)` → `x`, `maxnum(maxnum(x, y), x)` → `maxnum(x, y)`, and the like
#[rule]
pub fn float_extreme(s: &mut Simplifier, operation: &Operation) -> Option<Value> {
    match operation {
        call(intrinsic @ (MAXNUM | MINNUM | MAXIMUM | MINIMUM | MAXIMUMNUM | MINIMUMNUM), a, b) => {
            let ((a, b), flags) = (if a.is_constant() { (b, a) } else { (a, b) }, operation.flags);
            if a == b || s.is_free(b) {
                return Some(a);
            }
            let spreads_nan = matches!(intrinsic, I::MAXIMUM | I::MINIMUM);
            let is_min = matches!(intrinsic, I::MINNUM | I::MINIMUM | I::MINIMUMNUM);
            // A signalling NaN may or may not come out of these two, so it decides nothing.
            let heeds_signals = matches!(intrinsic, I::MINNUM | I::MAXNUM);
            if s.every_float(b, &|x| x.is_nan() && !(heeds_signals && x.is_signaling())) {
                return if spreads_nan { s.quieted(b) } else { Some(a) };
            }
            let is_limit = |x: &ApFloat| {
                x.is_infinite()
                    || (flags.contains(Flags::NINF) && x.abs() == ApFloat::largest(x.kind()))
            };
            if let Some(limit) = s.float_or_splat(b).filter(is_limit) {
                let wins = limit.is_negative() == is_min;
                if flags.contains(Flags::NNAN) || (wins != spreads_nan && !heeds_signals) {
                    return Some(if wins { b } else { a });
                }
            }
            both_ways(a, b, |extreme, other| {
                let (x, y) =
                    (s.called_intrinsic(extreme)? == intrinsic).then(|| s.pair(extreme))?;
                let is_extreme = matches!(
                    s.called_intrinsic(other),
                    Some(I::MINNUM | I::MAXNUM | I::MINIMUM | I::MAXIMUM)
                );
                let is_alike = is_extreme
                    && spreads_nan
                        == matches!(s.called_intrinsic(other), Some(I::MINIMUM | I::MAXIMUM));
                (other == x
                    || other == y
                    || (is_alike && [(x, y), (y, x)].contains(&s.pair(other))))
                .then_some(extreme)
            })
        }
    }
}

/// `fma(x, NaN, z)` → NaN
#[rule]
pub fn special_fused_operand(s: &mut Simplifier, operation: &Operation) -> Option<Value> {
    match operation {
        call(FMA | FMULADD, x, y, z) => {
            s.special_operands(&[x, y, z], Flags::empty(), Environment::DEFAULT)
        }
        call(EXPERIMENTAL_CONSTRAINED_FMA, x, y, z) => {
            s.special_operands(&[x, y, z], Flags::empty(), Environment::of(s, s.args(operation)))
        }
    }
}
