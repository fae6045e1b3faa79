//! Rules for `mul`.

use crate::instcombine::prelude::*;
use crate::instcombine::shared::{binary, cases, distribute, shuffles};

pub static RULES: Rules = rules! {
    binary::reorder_operands,
    shuffles::operate_before_shuffle,
    shuffles::join_splats,
    cases::merge_counters,
    cases::merge_phis,
    distribute::factor_out,
    distribute::multiply_out,
    distribute::join_selects,
    multiply_by_minus_one,
    multiply_shifted,
    multiply_by_power_of_two,
    multiply_exact_shift,
    multiply_by_negated_power,
    cases::into_cases,
    cases::join_optional_step,
    multiply_by_chosen_sign,
    multiply_sum,
    multiply_magnitudes,
    multiply_negations,
    multiply_quotient,
    multiply_bits,
    multiply_by_shifted_one,
    multiply_by_boolean,
    multiply_by_own_sign,
    binary::narrow_arithmetic,
    binary::operate_on_own_condition,
    multiply_by_logarithm,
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
        mul(shift @ shl(x, imm(amount)), factor @ int(_)) => {
            let factor = c.fold(Shl, factor, amount)?;
            let kept = Flags::NUW | Flags::NSW.when(is_never_minimum(c, factor));
            make!(c, mul(x, factor), c.flags(product) & c.flags(shift) & kept)
        }
    }
}

fn is_never_minimum(m: &Module, constant: Value) -> bool {
    !m.has_undefined_lane(constant) && m.every_int(constant, &|lane| !lane.is_signed_min())
}

/// `x * 2^n` → `x << n`
#[rule]
fn multiply_by_power_of_two(c: &mut Combiner, product: Value) -> Outcome {
    match product {
        mul(x, imm(factor)) => {
            let amount = c.constant_log2(factor)?;
            let kept = Flags::NUW | Flags::NSW.when(is!(c, amount, int(_)) && !is!(c, amount, TOP));
            make!(c, shl(x, amount), c.flags(product) & kept)
        }
    }
}

/// `(x >>exact n) * (2^n + 1)` → `x + (x >>exact n)`
#[rule]
fn multiply_exact_shift(c: &mut Combiner, product: Value) -> Outcome {
    match product {
        mul(shift @ exact(binary(op @ (LShr | AShr), x, amount @ int(n))), int(factor))
            if n.bits() > 2 && factor.add_i64(-1).exact_log2()? == n.to_u32()? && !n.is_zero() =>
        {
            let is_unsigned = c.has_flags(product, Flags::NUW);
            let low = match is_unsigned && op == AShr && c.has_one_use(shift) {
                true => emit!(c, lshr(x, n), Flags::EXACT),
                false => shift,
            };
            let keeps_sign = is_unsigned || op == LShr || !is!(c, amount, TOP);
            make!(c, add(x, low), c.flags(product) & (Flags::NUW | Flags::NSW.when(keeps_sign)))
        }
    }
}

/// `x * -(2^n)` → `-x * 2^n`, if negating `x` is free or can be done in a narrower type
#[rule]
fn multiply_by_negated_power(c: &mut Combiner, product: Value) -> Outcome {
    match product {
        mul(once(x), imm(factor)) if c.every_int(factor, &ApInt::is_negated_power_of_two) => {
            let nsw = c.has_flags(product, Flags::NSW);
            let negation = c.negated(x, true, nsw)?;
            replace!(
                c,
                mul(negation, neg(factor))
                    .with(Flags::NSW.when(nsw && is_never_minimum(c, factor)))
            )
        }
        mul(once(ext(x)), lax_int(factor))
            if factor.is_negated_power_of_two() && factor.leading_ones() <= c.width(x) =>
        {
            let negation = emit!(c, neg(x).named(c.suffixed(x, ".neg")));
            make!(c, shl(zext(negation).named(c.suffixed(negation, ".z")), factor.trailing_zeros()))
        }
    }
}

/// `(p ? 1 : -1) * x` → `p ? x : -x`
#[rule]
fn multiply_by_chosen_sign(c: &mut Combiner, product: Value) -> Outcome {
    let flags = Flags::NSW.when(!c.flags(product).is_empty());
    match product {
        mul(once(select(p, 1, -1)), x) => replace!(c, select(p, x, neg(x).with(flags))),
        mul(once(select(p, -1, 1)), x) => replace!(c, select(p, neg(x).with(flags), x)),
    }
}

/// `(x + c1) * c2` → `x * c2 + c1 * c2`
#[rule]
fn multiply_sum(c: &mut Combiner, product: Value) -> Outcome {
    match product {
        mul(inner @ once(sum(x, imm(addend))), imm(factor)) => {
            let flags = c.flags(product) & c.sum_flags(inner) & Flags::NUW;
            make!(c, add(mul(x, factor), c.fold(Mul, addend, factor)?), flags)
        }
    }
}

/// `|x| * |x|` → `x * x`, and `|x| * |y|` → `|x * y|` if nothing wraps
#[rule]
fn multiply_magnitudes(c: &mut Combiner, product: Value) -> Outcome {
    match product {
        mul(a @ abs(x), a) => make!(c, mul(x, x)),
        nsw(mul(once(abs(x, 1)), once(abs(y, 1)))) => {
            replace!(c, abs(mul(x, y).with(Flags::NSW), Value::TRUE))
        }
    }
}

/// `-x * c` → `x * -c`, `-x * -y` → `x * y`, and `-x * y` → `-(x * y)`
#[rule]
fn multiply_negations(c: &mut Combiner, product: Value) -> Outcome {
    match product {
        mul(neg(x), constant(factor)) => make!(c, mul(x, neg(factor))),
        mul(a @ neg(x), b @ neg(y)) => {
            make!(c, mul(x, y), c.flags(product) & c.flags(a) & c.flags(b) & Flags::NSW)
        }
        mul(once(neg(x)), y) => make!(c, neg(mul(x, y))),
        binary(Mul, y, neg(x)) => make!(c, mul(c.negated(y, false, false)?, x)),
    }
}

/// `(x / y) * y` → `x - x % y`, and `(x /exact c1) * c2` → `x /exact (c1 / c2)`
#[rule]
fn multiply_quotient(c: &mut Combiner, product: Value) -> Outcome {
    let remainder = |op| if op == SDiv { SRem } else { URem };
    match product {
        mul(once(exact(binary(op @ (SDiv | UDiv), x, imm(divisor)))), factor @ int(k))
            if c.every_int(divisor, &|lane| {
                remainder(op).evaluate(lane, &k).is_some_and(|rest| rest.is_zero())
                    && (op == UDiv || *lane != k.neg())
            }) =>
        {
            make!(c, binary(op, x, binary(op, divisor, factor)).with(Flags::EXACT))
        }
        mul(quotient @ once(binary(op @ (SDiv | UDiv), x, y)), factor)
            if factor == y
                || is!(c, factor, neg(&y))
                || (c.is_immediate(factor) && c.emit(Sub, 0, factor) == y) =>
        {
            if c.has_flags(quotient, Flags::EXACT) {
                return if factor == y { Some(Replaced(x)) } else { make!(c, neg(x)) };
            }
            let x = c.frozen(x, &c.suffixed(x, ".fr"));
            let rest = c.emit(remainder(op), x, y);
            if factor == y { make!(c, sub(x, rest)) } else { make!(c, sub(rest, x)) }
        }
    }
}

/// `p * q` → `p & q`, on one bit
#[rule]
fn multiply_bits(c: &mut Combiner, product: Value) -> Outcome {
    match product {
        boolean(mul(p, q)) | mul(p @ and(_, 1), q @ and(_, 1)) => make!(c, and(p, q)),
    }
}

/// `x * (1 << n)` → `x << n`, and the same with one more or one less
#[rule]
fn multiply_by_shifted_one(c: &mut Combiner, product: Value) -> Outcome {
    let flags = |c: &Combiner, power| c.flags(product) & (c.flags(power) | Flags::NUW);
    let (name, frozen) = (
        |c: &Combiner| c.suffixed(product, ""),
        |c: &mut Combiner, x| c.frozen(x, &c.suffixed(x, ".fr")),
    );
    match product {
        mul(x, power @ shl(1, n)) => replace!(c, shl(x, n).named(name(c)), flags(c, power)),
        mul(x, once(add(power @ once(shl(1, n)), 1))) => {
            let x = frozen(c, x);
            replace!(c, add(shl(x, n).named("mulshl"), x).named(name(c)), flags(c, power))
        }
        mul(x, once(not(once(shl(-1, n))))) => {
            let x = frozen(c, x);
            replace!(c, sub(shl(x, n).named("mulshl"), x).named(name(c)))
        }
    }
}

/// `zext p * x` → `p ? x : 0`, and the same for other factors that are 0 or else 1 or -1
#[rule]
fn multiply_by_boolean(c: &mut Combiner, product: Value) -> Outcome {
    match product {
        mul(
            a @ cast(first @ (ZExt | SExt), boolean(p)),
            b @ cast(second @ (ZExt | SExt), boolean(q)),
        ) if c.either_is_sole(a, b) || (first, p) == (second, q) => {
            make!(c, cast(if first == second { ZExt } else { SExt }, and(p, q).named("mulbool")))
        }
        mul(zext(boolean(p)), x) => make!(c, select(p, x, 0)),
        mul(mask @ sext(boolean(p)), x) if c.has_one_use(mask) || c.is_immediate(x) => {
            make!(
                c,
                select(
                    p,
                    neg(x).with((c.flags(product) & Flags::NSW).when(c.has_one_use(mask))),
                    0
                )
            )
        }
        mul(once(ashr(x, TOP)), imm(k)) => make!(c, select(slt(x, 0).named("isneg"), neg(k), 0)),
        mul(lshr(x, TOP), y) => make!(c, select(slt(x, 0).named("isneg"), y, 0)),
        mul(once(and(x, 1)), y) => make!(c, select(trunc(x).to(c.compare_type(c.ty(x))), y, 0)),
    }
}

/// `((x >>s 31) | 1) * x` → `|x|`
#[rule]
fn multiply_by_own_sign(c: &mut Combiner, product: Value) -> Outcome {
    match product {
        mul(or(ashr(x, LAX_TOP), 1), x) => {
            replace!(c, abs(x, Value::bool(c.has_flags(product, Flags::NSW))))
        }
    }
}

/// `x * y` → `x << log2(y)`, if the logarithm is free
#[rule]
fn multiply_by_logarithm(c: &mut Combiner, product: Value) -> Outcome {
    match product {
        mul(power, x) => {
            make!(c, shl(x, c.free_log2(power, false)?), c.flags(product) & Flags::NUW)
        }
    }
}
