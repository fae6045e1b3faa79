//! Rules for `add`.

mod constant;
pub mod idioms;

use crate::instcombine::prelude::*;
use crate::instcombine::shared::{binary, cases, distribute, shuffles};

pub static RULES: Rules = rules! {
    binary::reorder_operands,
    shuffles::operate_before_shuffle,
    shuffles::join_splats,
    cases::merge_counters,
    cases::merge_phis,
    distribute::factor_out,
    distribute::join_selects,
    idioms::multiply_by_halves,
    distribute::factor_out_shift,
    constant::add_to_cases,
    cases::join_optional_step,
    constant::add_to_difference,
    constant::add_to_boolean,
    constant::add_to_complement,
    constant::add_after_or,
    constant::add_sign_bit,
    constant::add_after_xor,
    constant::add_back,
    constant::add_across_extension,
    distribute::join_shifts,
    add_shifted_negation,
    add_cancelling_terms,
    add_booleans,
    double,
    add_negation,
    add_masked_negation,
    add_complement_and_one,
    add_twice,
    move_minuend_outwards,
    idioms::join_digits,
    idioms::join_quotient_and_remainder,
    add_own_sign,
    add_extensions,
    idioms::three_way_compare,
    add_disjoint,
    binary::narrow_arithmetic,
    add_logic,
    subtract_multiple,
    idioms::add_own_test,
    idioms::round_quotient,
    add_complements,
    binary::count_complement,
    low_mask_by_complement,
    idioms::extend_high_bits,
    idioms::add_saturating,
    idioms::add_counts,
    idioms::complete_square,
    distribute::join_displaced_shifts,
    binary::operate_on_own_condition,
    binary::infer_no_wrap,
};

/// `x + (-y << n)` → `x - (y << n)`
#[rule]
fn add_shifted_negation(c: &mut Combiner, sum: Value) -> Outcome {
    match sum {
        add(once(shl(once(neg(y)), n)), x) => make!(c, sub(x, shl(y, n))),
    }
}

/// `(x - y) + (z - x)` → `z - y`, and `((x / -(2^n)) << n) + x` → `x % 2^n`
#[rule]
pub fn add_cancelling_terms(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        sum(a @ sub(x, y), b @ sub(z, x)) => {
            make!(c, sub(z, y), c.flags(a) & c.flags(b) & (c.sum_flags(value) | Flags::NUW))
        }
        sum(shl(sdiv(x, int(divisor)), int(n)), x)
            if divisor.neg().exact_log2()? == n.to_u32()? =>
        {
            make!(c, srem(x, divisor.neg()))
        }
    }
}

/// `p + q` and `p - q` → `p ^ q`, on one bit
#[rule]
pub fn add_booleans(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        boolean(binary(Add | Sub, p, q)) => c.make(Xor, p, q),
    }
}

/// `x + x` → `x << 1`
#[rule]
fn double(c: &mut Combiner, sum: Value) -> Outcome {
    match sum {
        add(x, x) => c.make((Shl, c.flags(sum)), x, 1),
    }
}

/// `x + -y` → `x - y`
#[rule]
fn add_negation(c: &mut Combiner, sum: Value) -> Outcome {
    match sum {
        add(neg(x), neg(y)) => make!(c, neg(add(x, y))),
        add(negation @ neg(y), x) => {
            make!(c, sub(x, y), c.flags(sum) & c.flags(negation) & Flags::NSW)
        }
    }
}

/// `((x & c) ^ c) + 1 + y` → `y - (x | ~c)`, and other negations that hide behind a mask
#[rule]
fn add_masked_negation(c: &mut Combiner, sum: Value) -> Outcome {
    match sum {
        add(a @ add(xor(masked, int(flipped)), 1), b @ y)
        | add(a @ add(y, 1), b @ xor(masked, int(flipped)))
            if c.either_is_sole(a, b) =>
        {
            let (op, x, mask) =
                find!(c, masked, binary(op @ (And | Or), x, int(mask)) => (op, x, mask))?;
            let is_complement = flipped == if op == And { mask.clone() } else { mask.not() };
            is_complement
                .then(|| replace!(c, sub(y, binary(super::dual(op), x, mask.not())).named("sub")))?
        }
        add(a @ xor(and(x, int(mask)), int(flipped)), y)
            if flipped.bit(0) && flipped == mask.add_i64(1) && c.either_is_sole(a, y) =>
        {
            replace!(c, sub(y, or(x, mask.not())).named("sub"))
        }
    }
}

/// `(x + 1) + ~y` → `x - y`
#[rule]
fn add_complement_and_one(c: &mut Combiner, sum: Value) -> Outcome {
    match sum {
        add(add(x, 1), not(y)) | add(add(not(y), x), 1) => make!(c, sub(x, y)),
    }
}

/// `(x + y) + y` → `x + (y << 1)`
#[rule]
fn add_twice(c: &mut Combiner, sum: Value) -> Outcome {
    match sum {
        add(once(add(x, y)), y) => make!(c, add(x, shl(y, 1).named("reass.add"))),
    }
}

/// `(c - x) + y` → `(y - x) + c`
#[rule]
fn move_minuend_outwards(c: &mut Combiner, sum: Value) -> Outcome {
    match sum {
        add(a @ add(y, imm(addend)), b @ sub(imm(minuend), x)) if c.either_is_sole(a, b) => {
            make!(c, add(sub(y, x), add(addend, minuend)))
        }
        add(once(sub(imm(minuend), x)), y) => make!(c, add(sub(y, x).named("reass.sub"), minuend)),
    }
}

/// `(x & 2^n) + x` → `x & (2^n - 1)`, if bit `n` is a copy of the sign
#[rule]
fn add_own_sign(c: &mut Combiner, sum: Value) -> Outcome {
    match sum {
        add(and(x, int(bit)), x)
            if bit.is_power_of_two() && c.facts().sign_bits(x) > bit.leading_zeros() =>
        {
            make!(c, and(x, bit.add_i64(-1)))
        }
    }
}

/// `zext (x -nuw y) + zext y` → `zext x`, and `zext p + sext p` → `0`
#[rule]
fn add_extensions(c: &mut Combiner, sum: Value) -> Outcome {
    match sum {
        add(zext(nuw(sub(x, y))), zext(y)) => make!(c, zext(x)),
        add(zext(boolean(p)), sext(p)) => Some(Replaced(c.int(sum, 0))),
    }
}

/// `x + y` → `x | y`, if they share no bits
#[rule]
fn add_disjoint(c: &mut Combiner, sum: Value) -> Outcome {
    match sum {
        binary(Add, x, y) if c.facts().have_no_common_bits(x, y) => {
            c.make((Or, Flags::DISJOINT), x, y)
        }
    }
}

/// `(x ^ y) + (x & y)` → `x | y`, `(x | y) + (x & y)` → `x + y`, and sums with the lowest set bit
#[rule]
fn add_logic(c: &mut Combiner, sum: Value) -> Outcome {
    match sum {
        add(xor(x, y), and(x, y)) => make!(c, or(x, y)),
        add(or(x, y), and(x, y)) => binary::set_both(c, x, y),
        add(x, once(or(neg(x), x))) => make!(c, and(add(x, -1).with(c.flags(sum)), x)),
        add(once(and(x, once(neg(x)))), -1) => make!(c, and(add(x, -1), not(x))),
    }
}

/// `~(x * c) + x` → `x * (1 - c) - 1`, and `x * -(2^n) + y` → `y - (x << n)`
#[rule]
fn subtract_multiple(c: &mut Combiner, sum: Value) -> Outcome {
    match sum {
        add(once(not(once(mul(x, int(factor))))), x) => {
            make!(c, add(mul(x, factor.neg().add_i64(1)), -1))
        }
        add(once(mul(x, int(factor))), y) if factor.is_negated_power_of_two() => {
            make!(c, sub(y, shl(x, factor.trailing_zeros())))
        }
    }
}

/// `~x + ~y` → `-2 - (x + y)`
#[rule]
fn add_complements(c: &mut Combiner, sum: Value) -> Outcome {
    match sum {
        binary(Add, x, y) if !y.is_constant() && c.sheds_not(x) && c.sheds_not(y) => {
            make!(c, sub(-2, add(c.inverse(x)?, c.inverse(y)?)))
        }
    }
}

/// `(1 << n) - 1` → `~(-1 << n)`
#[rule]
fn low_mask_by_complement(c: &mut Combiner, sum: Value) -> Outcome {
    match sum {
        add(once(shl(1, n)), -1) => {
            make!(c, not(shl(-1, n).with(c.flags(sum) | Flags::NSW).named("notmask")))
        }
    }
}
