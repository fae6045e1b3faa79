//! Rules for integer division and remainder.

use wavepass_analysis::fold::evaluate_checked;

use super::mul::log2;
use crate::instcombine::prelude::*;
use crate::instcombine::shared::cases::{into_phi, into_select};
use crate::instcombine::shared::demanded_bits;

pub static RULES: Rules = rules! {
    divide_by_undefined_lane,
    divide_by_nonzero_arm,
    divide_cases,
    divide_twice,
    divide_product,
    demanded_bits::simplify_bits,
    divide_by_minus_one,
    divide_exactly_by_power,
    remainder_by_magnitude,
    narrow_signed_division,
    divide_negation,
    infer_exact,
    divide_unsigned,
    divide_by_negated_power,
    divide_by_large,
    narrow_division,
    divide_by_power_of_two,
    remainder_by_large,
};

/// `x / <c, 0>` → `poison`
#[rule]
fn divide_by_undefined_lane(c: &mut Combiner, value: Value) -> Outcome {
    let is_invalid = |m: &Module, lane| m.is_null(lane) || m.is_undef_or_poison(lane);
    match value {
        binary(_, _, constant(divisor)) if c.any_lane(divisor, is_invalid) => {
            Some(Replaced(c.poison_like(value)))
        }
    }
}

/// `x / (p ? y : 0)` → `x / y`
#[rule]
fn divide_by_nonzero_arm(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        binary(_, _, select(_, y, 0) | select(_, 0, y)) => c.change(1, y),
    }
}

/// `(p ? a : b) / c` → `p ? a / c : b / c`, and the same for a phi or for constant divisors
#[rule]
fn divide_cases(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        binary(_, imm(_), cases @ select(_, imm(_), imm(_))) => into_select(c, cases, true),
        // A division by -1 could now overflow in a case that is not taken, but it becomes a negation.
        binary(_, cases @ select(_, _, _), int(_)) => into_select(c, cases, false),
        binary(op @ (URem | SRem), cases @ select(_, _, _), imm(divisor))
            if c.every_int(divisor, &|lane| op == URem || !lane.is_all_ones()) =>
        {
            into_select(c, cases, false)
        }
        binary(op, cases @ phi(_), int(divisor)) if op != SRem || !divisor.is_signed_min() => {
            into_phi(c, cases)
        }
    }
}

/// The constant that a multiplication, a division or a shift scales by.
fn scale_of(op: BinOp, by: ApInt) -> Option<ApInt> {
    if !op.is_shift() {
        return Some(by);
    }
    by.to_u32()
        .filter(|&amount| amount < by.bits())
        .map(|amount| ApInt::one_bit_set(by.bits(), amount))
}

/// `(x / c1) / c2` → `x / (c1 * c2)`, also where the first is a shift
#[rule]
fn divide_twice(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        binary(op @ SDiv, inner @ binary(first @ SDiv, x, int(by)), int(divisor))
        | binary(op @ UDiv, inner @ binary(first @ (UDiv | LShr), x, int(by)), int(divisor)) => {
            let (product, overflows) =
                evaluate_checked(Mul, op == SDiv, &scale_of(first, by)?, &divisor);
            (!overflows).then(|| c.make((op, c.flags(value) & c.flags(inner)), x, product))?
        }
    }
}

/// `(x * c1) / c2` → `x * (c1 / c2)` or `x / (c2 / c1)`, if the product does not wrap
#[rule]
fn divide_product(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        binary(op @ SDiv, product @ nsw(binary(first @ (Mul | Shl), x, int(by))), int(divisor))
        | binary(op @ UDiv, product @ nuw(binary(first @ (Mul | Shl), x, int(by))), int(divisor)) =>
        {
            let factor =
                scale_of(first, by).filter(|factor| op == UDiv || !factor.is_signed_min())?;
            let (kept, remainder) =
                if op == SDiv { (Flags::NSW, SRem) } else { (Flags::all(), URem) };
            let ratio = |a: &ApInt, b: &ApInt| {
                remainder.evaluate(a, b).filter(ApInt::is_zero).and(op.evaluate(a, b))
            };
            match ratio(&divisor, &factor) {
                Some(ratio) => c.make((op, c.flags(value)), x, ratio),
                None => c.make((Mul, c.flags(product) & kept), x, ratio(&factor, &divisor)?),
            }
        }
    }
}

/// `x / -1` → `-x`, and `x / sign` → `x == sign`
#[rule]
fn divide_by_minus_one(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        sdiv(x, -1) => c.make((Sub, Flags::NSW), 0, x),
        sdiv(x, sign @ SIGN) => {
            let is_same = c.emit(Eq, x, sign);
            c.make_cast(ZExt, is_same)
        }
    }
}

/// `x /exact 2^n` → `x >>exact n`, and `x /exact -(2^n)` → `-(x >>exact n)`
#[rule]
fn divide_exactly_by_power(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        exact(sdiv(x, imm(divisor))) if c.every_int(divisor, &ApInt::is_strictly_positive) => {
            let amount = log2(c, divisor)?;
            c.make((AShr, Flags::EXACT), x, amount)
        }
        exact(sdiv(x, imm(divisor))) if c.every_int(divisor, &ApInt::is_negated_power_of_two) => {
            let magnitude = c.emit(Sub, 0, divisor);
            let amount = log2(c, magnitude)?;
            let shifted = c.emit_named((AShr, Flags::EXACT), x, amount, c.suffixed(value, ".neg"));
            c.make((Sub, Flags::NSW), 0, shifted)
        }
    }
}

/// `x % -c` → `x % c`
#[rule]
fn remainder_by_magnitude(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        srem(_, imm(divisor)) => {
            let magnitude =
                c.map_ints(divisor, &|lane| Some(lane.abs())).filter(|&new| new != divisor)?;
            c.change(1, magnitude)
        }
    }
}

/// `sext x /s c` → `sext (x /s c)`, but not for -1, by which the narrow division may overflow
#[rule]
fn narrow_signed_division(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        sdiv(once(sext(x)), int(divisor))
            if divisor.significant_bits() <= c.width(x) && !divisor.is_all_ones() =>
        {
            let narrow = c.emit(SDiv, x, divisor.trunc(c.width(x)));
            c.make_cast(SExt, narrow)
        }
    }
}

/// `-x /s c` → `x /s -c`, `-x /s y` → `-(x /s y)`, and `-x %s y` → `-(x %s y)`, if `-x` does not wrap
#[rule]
fn divide_negation(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        sdiv(nsw(neg(x)), int(divisor)) if !divisor.is_signed_min() => {
            c.make((SDiv, c.flags(value)), x, divisor.neg())
        }
        binary(op @ (SDiv | SRem), once(nsw(neg(x))), y) => {
            let name = if op == SDiv { c.suffixed(value, "") } else { Default::default() };
            let positive = c.emit_named((op, c.flags(value)), x, y, name);
            c.make((Sub, Flags::NSW), 0, positive)
        }
    }
}

/// `x /s -(2^n)` → `-(x >> n)`, if `x` is not negative
#[rule]
fn divide_by_negated_power(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        sdiv(x, imm(divisor))
            if c.every_int(divisor, &ApInt::is_negated_power_of_two)
                && c.facts().is_non_negative(x) =>
        {
            let magnitude = c.emit(Sub, 0, divisor);
            let amount = log2(c, magnitude)?;
            let shifted = c.emit_named((LShr, c.flags(value)), x, amount, c.suffixed(value, ""));
            c.make(Sub, 0, shifted)
        }
    }
}

/// `x %u c` → `x <u c ? x : x - c`, if `c` has its top bit set
#[rule]
fn remainder_by_large(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        urem(x, imm(divisor)) if c.every_int(divisor, &ApInt::is_negative) => {
            let x = c.frozen(x, &c.suffixed(x, ".fr"));
            let (is_below, rest) = (c.emit(Ult, x, divisor), c.emit(Sub, x, divisor));
            c.make_select(is_below, x, rest)
        }
    }
}

/// `x /s 2^n` → `x /exact 2^n`, if the low bits of `x` are clear
#[rule]
fn infer_exact(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        sdiv(x, int(divisor))
            if divisor.abs().is_power_of_two()
                && c.facts().known_bits(x).trailing_zeros() >= divisor.trailing_zeros() =>
        {
            c.add_flags(Flags::EXACT)
        }
    }
}

/// `x /s y` → `x /u y`, if neither is negative
#[rule]
fn divide_unsigned(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        binary(op @ (SDiv | SRem), x, y)
            if c.facts().is_non_negative(x)
                && (c.facts().is_non_negative(y)
                    || (op == SDiv && c.facts().is_power_of_two(y, true))) =>
        {
            c.make((if op == SDiv { UDiv } else { URem }, c.flags(value)), x, y)
        }
    }
}

/// `zext x /u zext y` → `zext (x /u y)`, and the same for a constant that fits
#[rule]
fn narrow_division(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        binary(op @ (UDiv | URem), a @ zext(x), b @ zext(y))
            if c.ty(x) == c.ty(y) && (c.has_one_use(a) || c.has_one_use(b)) =>
        {
            let narrow = c.emit(op, x, y);
            c.make_cast(ZExt, narrow)
        }
        binary(op @ (UDiv | URem), once(zext(x)), constant(divisor)) => {
            let divisor = c.narrowed_constant(divisor, c.ty(x), ZExt)?;
            let narrow = c.emit(op, x, divisor);
            c.make_cast(ZExt, narrow)
        }
    }
}

/// `x /u 2^n` → `x >> n`, and `x %u 2^n` → `x & (2^n - 1)`
#[rule]
fn divide_by_power_of_two(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        urem(x, divisor) if c.facts().is_power_of_two(divisor, true) => {
            let mask = c.emit(Add, divisor, -1);
            c.make(And, x, mask)
        }
        udiv(x, divisor) => {
            let amount = match log2(c, divisor).or_else(|| find!(c, divisor, shl(1, n) => n)) {
                Some(amount) => amount,
                None if c.facts().is_power_of_two(divisor, true) => {
                    c.call(Intrinsic::CTTZ, &[divisor, Value::TRUE], Flags::empty())
                }
                None => return None,
            };
            Some(Replaced(c.emit_named((LShr, c.flags(value)), x, amount, c.suffixed(value, ""))))
        }
    }
}

/// `x /u c` → `x >=u c`, if `c` has its top bit set
#[rule]
fn divide_by_large(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        udiv(x, imm(divisor)) if c.every_int(divisor, &ApInt::is_negative) => {
            let fits = c.emit(Uge, x, divisor);
            c.make_cast(ZExt, fits)
        }
    }
}
