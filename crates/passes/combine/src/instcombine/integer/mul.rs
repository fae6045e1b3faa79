//! Rules for `mul`.

use crate::instcombine::prelude::*;
use crate::instcombine::shared::{binary, cases, shuffles};

pub static RULES: Rules = rules! {
    binary::reorder_operands,
    shuffles::operate_before_shuffle,
    shuffles::join_splats,
    binary::factor_out,
    binary::multiply_out,
    binary::join_selects,
    multiply_by_minus_one,
    multiply_shifted,
    multiply_by_power_of_two,
    multiply_by_negated_power,
    cases::into_cases,
    multiply_sum,
    multiply_negations,
    multiply_quotient,
    multiply_booleans,
    multiply_by_shifted_one,
    binary::narrow_arithmetic,
    binary::infer_no_wrap,
};

/// `x * -1` → `0 - x`
#[rule]
fn multiply_by_minus_one(c: &mut Combiner, product: Value) -> Outcome {
    match product {
        mul(x, -1) => c.make((Sub, c.flags(product) & Flags::NSW), 0, x),
    }
}

/// `(x << c1) * c2` → `x * (c2 << c1)`
#[rule]
fn multiply_shifted(c: &mut Combiner, product: Value) -> Outcome {
    match product {
        mul(shift @ shl(x, int(amount)), int(factor)) => {
            let factor = factor.shl(amount.to_u32()?);
            let lost = if factor.is_signed_min() { Flags::NSW } else { Flags::empty() };
            c.make((Mul, (c.flags(product) & c.flags(shift)) - lost), x, factor)
        }
    }
}

/// The logarithm of each lane of a constant. An undefined lane may be one.
pub fn log2(c: &mut Combiner, value: Value) -> Option<Value> {
    let powers =
        c.with_lanes_defined(value, |c, _| Some(c.const_u64(c.scalar_type(c.ty(value)), 1)))?;
    c.map_ints(powers, &|lane| Some(ApInt::new(lane.bits(), lane.exact_log2()?.into())))
}

/// `x * 2^n` → `x << n`
#[rule]
fn multiply_by_power_of_two(c: &mut Combiner, product: Value) -> Outcome {
    match product {
        mul(x, imm(factor)) => {
            let amount = log2(c, factor)?;
            let keeps_sign = is!(c, factor, int(power) if !power.is_signed_min());
            let lost = if keeps_sign { Flags::empty() } else { Flags::NSW };
            c.make((Shl, c.flags(product) - lost), x, amount)
        }
    }
}

/// `x * -(2^n)` → `-x * 2^n`, if negating `x` is free
#[rule]
fn multiply_by_negated_power(c: &mut Combiner, product: Value) -> Outcome {
    match product {
        mul(once(x), int(factor)) if factor.is_negated_power_of_two() => {
            let nsw = c.flags(product) & Flags::NSW;
            let negation = c.negated(x, true, !nsw.is_empty())?;
            c.make(
                (Mul, if factor.is_signed_min() { Flags::empty() } else { nsw }),
                negation,
                factor.neg(),
            )
        }
    }
}

/// `(x + c1) * c2` → `x * c2 + c1 * c2`
#[rule]
fn multiply_sum(c: &mut Combiner, product: Value) -> Outcome {
    match product {
        mul(inner @ once(sum(x, imm(addend))), imm(factor)) => {
            let is_exact = c.flags(inner).intersects(Flags::NUW | Flags::DISJOINT);
            let flags = if is_exact { c.flags(product) & Flags::NUW } else { Flags::empty() };
            let (offset, scaled) = (c.fold(Mul, addend, factor)?, c.emit((Mul, flags), x, factor));
            c.make((Add, flags), scaled, offset)
        }
    }
}

/// `-x * c` → `x * -c`, `-x * -y` → `x * y`, and `-x * y` → `-(x * y)`
#[rule]
fn multiply_negations(c: &mut Combiner, product: Value) -> Outcome {
    match product {
        mul(neg(x), imm(factor)) => {
            let factor = c.emit(Sub, 0, factor);
            c.make(Mul, x, factor)
        }
        mul(a @ neg(x), b @ neg(y)) => {
            c.make((Mul, c.flags(product) & c.flags(a) & c.flags(b) & Flags::NSW), x, y)
        }
        mul(once(neg(x)), y) => {
            let positive = c.emit(Mul, x, y);
            c.make(Sub, 0, positive)
        }
    }
}

/// `(x / y) * y` → `x - x % y`
#[rule]
fn multiply_quotient(c: &mut Combiner, product: Value) -> Outcome {
    match product {
        mul(once(binary(op @ (SDiv | UDiv), x, y)), factor)
            if factor == y
                || c.int_or_splat(y).is_some_and(|y| c.int_or_splat(factor) == Some(y.neg())) =>
        {
            let x = c.frozen(x, &c.suffixed(x, ".fr"));
            let remainder = c.emit(if op == SDiv { SRem } else { URem }, x, y);
            if factor == y { c.make(Sub, x, remainder) } else { c.make(Sub, remainder, x) }
        }
    }
}

/// `p * q` → `p & q` on one bit, and `zext p * x` → `p ? x : 0`
#[rule]
fn multiply_booleans(c: &mut Combiner, product: Value) -> Outcome {
    match product {
        boolean(mul(p, q)) | mul(p @ and(_, 1), q @ and(_, 1)) => c.make(And, p, q),
        mul(a @ zext(boolean(p)), b @ zext(boolean(q))) if c.has_one_use(a) || c.has_one_use(b) => {
            let both = c.emit_named(And, p, q, "mulbool");
            c.make_cast(ZExt, both)
        }
        mul(zext(boolean(p)), x) => c.make_select(p, x, 0),
    }
}

/// `x * (1 << n)` → `x << n`
#[rule]
fn multiply_by_shifted_one(c: &mut Combiner, product: Value) -> Outcome {
    match product {
        mul(power @ shl(1, amount), x) => {
            c.make((Shl, c.flags(product) & (c.flags(power) | Flags::NUW)), x, amount)
        }
    }
}
