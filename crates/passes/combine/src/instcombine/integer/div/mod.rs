//! Rules for integer division and remainder.

mod products;
mod quotients;
mod remainders;

use wavepass_analysis::tracking::always_continues;

use crate::instcombine::prelude::*;
use crate::instcombine::shared::cases::{self, into_select};
use crate::instcombine::shared::{demanded_bits, shuffles};

pub static QUOTIENT: Rules = rules! {
    shuffles::operate_before_shuffle,
    divide_by_undefined_lane,
    cases::merge_phis,
    divide_by_shifted_power,
    divide_by_nonzero_arm,
    divide_constant_by_cases,
    products::divide_twice,
    products::divide_scaled,
    quotients::divide_cases,
    quotients::divide_one,
    demanded_bits::simplify_bits,
    products::cancel_operand,
    products::cancel_shift,
    products::cancel_factor,
    products::divide_shifted,
    quotients::divide_by_large,
    quotients::divide_by_minus_one,
    quotients::divide_exactly_by_power,
    narrow_division,
    quotients::narrow_signed_division,
    divide_negation,
    quotients::divide_by_magnitude,
    quotients::infer_exact,
    divide_unsigned,
    quotients::divide_by_negated_power,
    quotients::divide_by_negation,
    quotients::divide_by_power_of_two,
};

pub static REMAINDER: Rules = rules! {
    shuffles::operate_before_shuffle,
    divide_by_undefined_lane,
    cases::merge_phis,
    divide_by_shifted_power,
    divide_by_nonzero_arm,
    divide_constant_by_cases,
    remainders::remainder_by_constant,
    remainders::remainder_of_multiples,
    narrow_division,
    remainders::remainder_by_power_of_two,
    remainders::remainder_by_one_step,
    remainders::remainder_by_magnitude,
    divide_negation,
    divide_unsigned,
};

/// The flag under which a product can be undone by this division or remainder.
fn exactness(op: BinOp) -> Flags {
    if matches!(op, SDiv | SRem) { Flags::NSW } else { Flags::NUW }
}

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

/// `x / (2^k << n)` → `x / (2^k <<nuw n)`, since a divisor is not zero
#[rule]
fn divide_by_shifted_power(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        binary(_, _, divisor @ once(binary(Shl | LShr, _, _))) => {
            let divisor = as_non_zero(c, divisor, 0)?;
            c.change(1, divisor)
        }
    }
}

/// A better form of `value`, or itself with more flags, given that it is not zero.
fn as_non_zero(c: &mut Combiner, value: Value, depth: u32) -> Option<Value> {
    const MAX_DEPTH: u32 = 16;
    if let Some((one, up, down)) =
        find!(c, value, once(lshr(once(shl(one @ 1, up)), down)) => (one, up, down))
    {
        return Some(emit!(c, shl(one, sub(up, down))));
    }
    let (op, power) = find!(c, value, once(binary(op @ (Shl | LShr), x, _)) => (op, x))?;
    (depth < MAX_DEPTH && c.facts().is_power_of_two(power, false)).then_some(())?;
    let (better, old) = (as_non_zero(c, power, depth + 1), c.flags(value));
    if let Some(better) = better {
        c.set(value, 0, better);
    }
    c.set_flags(value, old | if op == Shl { Flags::NUW } else { Flags::EXACT });
    (better.is_some() || c.flags(value) != old).then_some(value)
}

/// `x / (p ? y : 0)` → `x / y`, and what must reach the division may also take `p` to hold
#[rule]
fn divide_by_nonzero_arm(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        binary(_, _, chosen @ select(p, yes, no)) if c.is_zero(yes) || c.is_zero(no) => {
            let holds = !c.is_zero(yes);
            let (divisor, verdict) = (if holds { yes } else { no }, c.int(p, i64::from(holds)));
            c.change(1, divisor);
            let mut later = c.current;
            while let Some(inst) =
                c.prev_inst(later).filter(|&inst| always_continues(c, inst) && p != inst)
                && !(c.is_unused(chosen) && c.has_one_use(p) && later == c.current)
            {
                for index in 0..c.operands(inst).len() {
                    let operand = c.operand(inst, index);
                    if operand == chosen || operand == p {
                        c.set(inst, index, if operand == p { verdict } else { divisor });
                        c.requeue(inst);
                    }
                }
                later = inst;
            }
            Some(Changed)
        }
    }
}

/// `c / (p ? c1 : c2)` → `p ? c / c1 : c / c2`
#[rule]
fn divide_constant_by_cases(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        binary(_, imm(_), cases @ select(_, imm(_), imm(_))) => into_select(c, cases, true),
    }
}

/// `zext x /u zext y` → `zext (x /u y)`, and the same for a constant that fits
#[rule]
fn narrow_division(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        binary(op @ (UDiv | URem), a @ zext(x), b @ zext(y))
            if c.ty(x) == c.ty(y) && c.either_is_sole(a, b) =>
        {
            make!(c, zext(binary(op, x, y)))
        }
        binary(op @ (UDiv | URem), once(zext(x)), constant(k)) => {
            make!(c, zext(binary(op, x, c.narrowed_constant(k, c.ty(x), ZExt)?)))
        }
        binary(op @ (UDiv | URem), constant(k), once(zext(y))) => {
            make!(c, zext(binary(op, c.narrowed_constant(k, c.ty(y), ZExt)?, y)))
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
