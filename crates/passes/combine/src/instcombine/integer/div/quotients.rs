//! Quotients that need no division.

use wavepass_analysis::tracking::are_negations;

use crate::instcombine::prelude::*;
use crate::instcombine::shared::cases::{into_phi, into_select};

/// `(p ? a : b) / c` → `p ? a / c : b / c`, and the same for a phi
#[rule]
pub fn divide_cases(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        // A division by -1 could now overflow in a case that is not taken, but it becomes a negation.
        binary(_, cases @ select(_, _, _), int(_)) => into_select(c, cases, false),
        binary(_, cases @ phi(_), int(_)) => into_phi(c, cases),
    }
}

/// `1 /u x` → `x == 1`, and `1 /s x` → `x + 1 <u 3 ? x : 0`
#[rule]
pub fn divide_one(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        udiv(one @ 1, x) => make!(c, zext(eq(x, one))),
        sdiv(one @ 1, x) => {
            let x = c.frozen(x, &c.suffixed(x, ".fr"));
            make!(c, select(ult(add(x, one), 3), x, 0))
        }
    }
}

/// `x /u c` → `x >=u c`, if `c` has its top bit set
#[rule]
pub fn divide_by_large(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        udiv(x, imm(divisor)) if c.every_int(divisor, &ApInt::is_negative) => {
            make!(c, zext(uge(x, divisor)))
        }
        udiv(x, sext(boolean(_))) => make!(c, zext(eq(x, -1))),
    }
}

/// `x / -1` → `-x`, and `x / sign` → `x == sign`
#[rule]
pub fn divide_by_minus_one(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        sdiv(x, -1 | sext(boolean(_))) => make!(c, neg(x), Flags::NSW),
        sdiv(x, sign @ SIGN) => make!(c, zext(eq(x, sign))),
    }
}

/// `x /exact 2^n` → `x >>exact n`, and `x /exact -(2^n)` → `-(x >>exact n)`
#[rule]
pub fn divide_exactly_by_power(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        exact(sdiv(x, imm(divisor))) if c.every_int(divisor, &ApInt::is_strictly_positive) => {
            make!(c, ashr(x, c.constant_log2(divisor)?), Flags::EXACT)
        }
        exact(sdiv(x, nsw(shl(1, n)))) => make!(c, ashr(x, n), Flags::EXACT),
        exact(sdiv(x, imm(divisor))) => {
            let n = negated_log2(c, divisor)?;
            make!(c, neg(ashr(x, n).named(c.suffixed(value, ".neg"))), Flags::EXACT | Flags::NSW)
        }
    }
}

fn negated_log2(c: &mut Combiner, constant: Value) -> Option<Value> {
    let magnitude =
        c.every_int(constant, &ApInt::is_negated_power_of_two).then(|| c.emit(Sub, 0, constant))?;
    c.constant_log2(magnitude)
}

/// `sext x /s c` → `sext (x /s c)`, but not for -1, by which the narrow division may overflow
#[rule]
pub fn narrow_signed_division(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        sdiv(once(sext(x)), int(divisor))
            if divisor.significant_bits() <= c.width(x) && !divisor.is_all_ones() =>
        {
            let narrow = c.emit(SDiv, x, divisor.trunc(c.width(x)));
            c.make_cast(SExt, narrow)
        }
    }
}

/// `|x| / x` and `x / |x|` → `x >= 0 ? 1 : -1`
#[rule]
pub fn divide_by_magnitude(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        sdiv(once(abs(x, 1)), x) | sdiv(x, once(abs(x, 1))) => make!(c, select(sgt(x, -1), 1, -1)),
    }
}

/// `x /s 2^n` → `x /exact 2^n`, if the low bits of `x` are clear
#[rule]
pub fn infer_exact(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        sdiv(x, int(divisor))
            if divisor.abs().is_power_of_two()
                && c.facts().known_bits(x).trailing_zeros() >= divisor.trailing_zeros() =>
        {
            c.add_flags(Flags::EXACT)
        }
    }
}

/// `x /s -(2^n)` → `-(x >> n)`, if `x` is not negative
#[rule]
pub fn divide_by_negated_power(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        sdiv(x, imm(divisor)) => {
            let n = negated_log2(c, divisor).filter(|_| c.facts().is_non_negative(x))?;
            make!(c, neg(lshr(x, n).named(c.suffixed(value, ""))), c.flags(value))
        }
    }
}

/// `x / -x` → `x == sign ? 1 : -1`
#[rule]
pub fn divide_by_negation(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        sdiv(x, y) if are_negations(c, x, y, false) => {
            make!(c, select(eq(x, ApInt::signed_min(c.width(x))), 1, -1))
        }
    }
}

/// `x /u 2^n` → `x >> n`
#[rule]
pub fn divide_by_power_of_two(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        udiv(x, divisor) => {
            let n = c.free_log2(divisor, true).or_else(|| {
                c.facts()
                    .is_power_of_two(divisor, true)
                    .then(|| emit!(c, cttz(divisor, Value::TRUE)))
            })?;
            replace!(c, lshr(x, n).named(c.suffixed(value, "")), c.flags(value))
        }
    }
}
