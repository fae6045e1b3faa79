//! Rules for integer multiplication, division and remainder.

use super::binary::{
    factor_out, infer_no_wrap, join_selects, multiply_out, narrow_arithmetic,
    operate_before_shuffle, reorder_operands,
};
use super::cases::{into_cases, into_phi, into_select};
use super::demanded_bits::simplify_bits;
use super::prelude::*;

pub fn visit_mul(c: &mut Combiner, mul: Value) -> Option<Value> {
    rules!(c, mul; reorder_operands, operate_before_shuffle, factor_out, multiply_out, join_selects, multiply_by_minus_one,
        multiply_shifted, multiply_by_power_of_two, multiply_by_negated_power, into_cases, multiply_sum, multiply_negations,
        multiply_quotient, multiply_booleans, multiply_by_shifted_one, narrow_arithmetic, infer_no_wrap)
}

/// `x * -1` → `0 - x`
fn multiply_by_minus_one(c: &mut Combiner, mul: Value) -> Option<Value> {
    let [x] = find!(c, mul, (mul x ones))?;
    c.new_pair((Sub, c.flags(mul) & Flags::NSW), 0, x)
}

/// `(x << c1) * c2` → `x * (c2 << c1)`
fn multiply_shifted(c: &mut Combiner, mul: Value) -> Option<Value> {
    let ([shl, x], [amount, factor]) = find_ints!(c, mul, (mul (as s (shl x [a])) [b]))?;
    let factor = factor.shl(amount.to_u32()?);
    c.new_pair(
        (
            Mul,
            (c.flags(mul) & c.flags(shl))
                - if factor.is_signed_min() { Flags::NSW } else { Flags::empty() },
        ),
        x,
        factor,
    )
}

/// The logarithm of each lane of a constant.
fn log2(c: &mut Combiner, value: Value) -> Option<Value> {
    c.map_ints(value, &|lane| Some(ApInt::new(lane.bits(), lane.exact_log2()?.into())))
}

/// `x * 2^n` → `x << n`
fn multiply_by_power_of_two(c: &mut Combiner, mul: Value) -> Option<Value> {
    let (x, factor) = c.pair(mul);
    let amount = log2(c, factor)?;
    let keeps_sign = c.int_or_splat(factor).is_some_and(|factor| !factor.is_signed_min());
    c.new_pair(
        (Shl, c.flags(mul) - if keeps_sign { Flags::empty() } else { Flags::NSW }),
        x,
        amount,
    )
}

/// `x * -(2^n)` → `-x * 2^n`, if negating `x` is free
fn multiply_by_negated_power(c: &mut Combiner, mul: Value) -> Option<Value> {
    let ([x], [factor]) = find_ints!(c, mul, (mul (once x) [c]))
        .filter(|found| found.1[0].is_negated_power_of_two())?;
    let flags = if factor.is_signed_min() { Flags::empty() } else { c.flags(mul) & Flags::NSW };
    let negation = c.negated(x, true, c.has_flags(mul, Flags::NSW))?;
    c.new_pair((Mul, flags), negation, factor.neg())
}

/// `(x + c1) * c2` → `x * c2 + c1 * c2`
fn multiply_sum(c: &mut Combiner, mul: Value) -> Option<Value> {
    let [sum, x, addend, factor] = find!(c, mul, (mul (as s (once (sum x (imm a)))) (imm b)))?;
    let flags = if c.flags(sum).intersects(Flags::NUW | Flags::DISJOINT) {
        c.flags(mul) & Flags::NUW
    } else {
        Flags::empty()
    };
    let (offset, product) = (c.fold(Mul, addend, factor)?, c.emit((Mul, flags), x, factor));
    c.new_pair((Add, flags), product, offset)
}

/// `-x * c` → `x * -c`, `-x * -y` → `x * y`, and `-x * y` → `-(x * y)`
fn multiply_negations(c: &mut Combiner, mul: Value) -> Option<Value> {
    let [negation, x, y] = find!(c, mul, (mul (as n (neg x)) y))?;
    if c.is_immediate(y) {
        let factor = c.emit(Sub, 0, y);
        return c.new_pair(Mul, x, factor);
    }
    if let Some([z]) = find!(c, y, (neg z)) {
        return c.new_pair((Mul, c.flags(mul) & c.flags(negation) & c.flags(y) & Flags::NSW), x, z);
    }
    let product = c.has_one_use(negation).then(|| c.emit(Mul, x, y))?;
    c.new_pair(Sub, 0, product)
}

/// `(x / y) * y` → `x - x % y`
fn multiply_quotient(c: &mut Combiner, mul: Value) -> Option<Value> {
    let [quotient, x, y, factor] =
        find!(c, mul, (mul (as q (once (either (sdiv x y) (udiv x y)))) f))?;
    let is_negated = c.int_or_splat(y).is_some_and(|y| c.int_or_splat(factor) == Some(y.neg()));
    (factor == y || is_negated).then_some(())?;
    let x = c.frozen(x, &c.suffixed(x, ".fr"));
    let remainder = c.emit(if c.is_binary(quotient, SDiv) { SRem } else { URem }, x, y);
    if factor == y { c.new_pair(Sub, x, remainder) } else { c.new_pair(Sub, remainder, x) }
}

/// `p * q` → `p & q` on one bit, and `zext p * x` → `p ? x : 0`
fn multiply_booleans(c: &mut Combiner, mul: Value) -> Option<Value> {
    let (a, b) = c.pair(mul);
    let is_bit = |x: Value| is!(c, x, (and _ 1));
    if c.is_bool(mul) || (is_bit(a) && is_bit(b)) {
        return c.new_pair(And, a, b);
    }
    let boolean = |x: Value| find!(c, x, (zext p)).map(|[p]| p).filter(|&p| c.is_bool(p));
    match (boolean(a), boolean(b)) {
        (Some(p), Some(q)) if c.has_one_use(a) || c.has_one_use(b) => {
            let both = c.emit_named(And, p, q, "mulbool");
            c.new_cast(ZExt, both, mul)
        }
        (Some(p), _) => c.new_select(p, b, 0),
        (_, q) => c.new_select(q?, a, 0),
    }
}

/// `x * (1 << n)` → `x << n`
fn multiply_by_shifted_one(c: &mut Combiner, mul: Value) -> Option<Value> {
    let [power, amount, x] = find!(c, mul, (mul (as p (shl 1 n)) x))?;
    c.new_pair((Shl, c.flags(mul) & (c.flags(power) | Flags::NUW)), x, amount)
}

pub fn visit_division(c: &mut Combiner, value: Value) -> Option<Value> {
    rules!(c, value; divide_by_undefined_lane, divide_by_nonzero_arm, divide_cases, divide_twice, divide_product, simplify_bits, divide_by_minus_one,
        divide_exactly_by_power, remainder_by_magnitude, narrow_signed_division, infer_exact, divide_unsigned, narrow_division, divide_by_power_of_two, divide_by_large)
}

/// `x / <c, 0>` → `poison`
fn divide_by_undefined_lane(c: &mut Combiner, value: Value) -> Option<Value> {
    let is_invalid = |m: &Module, lane| m.is_null(lane) || m.is_undef_or_poison(lane);
    c.any_lane(c.operand(value, 1), is_invalid).then(|| c.poison_like(value))
}

/// `x / (p ? y : 0)` → `x / y`
fn divide_by_nonzero_arm(c: &mut Combiner, value: Value) -> Option<Value> {
    let [y] = find!(c, c.operand(value, 1), (either (select _ y 0) (select _ 0 y)))?;
    c.set(value, 1, y)
}

/// `(p ? a : b) / c` → `p ? a / c : b / c`, and the same for a phi or for constant divisors
fn divide_cases(c: &mut Combiner, value: Value) -> Option<Value> {
    let (a, b) = c.pair(value);
    if c.is_immediate(a) && is!(c, b, (select _ (imm _) (imm _))) {
        return into_select(c, value, b, true);
    }
    // The new divisions run whichever case is taken, so no lane of them may overflow.
    let (op, ..) = c.as_binary(value)?;
    c.every_int(b, &|divisor| matches!(op, UDiv | URem) || !divisor.is_all_ones()).then_some(())?;
    match c.int_or_splat(b) {
        Some(divisor) if op != SRem || !divisor.is_signed_min() => {
            into_select(c, value, a, false).or_else(|| into_phi(c, value, a))
        }
        _ => matches!(op, URem | SRem).then(|| into_select(c, value, a, false))?,
    }
}

/// `(x / c1) / c2` → `x / (c1 * c2)`, also where the first is a shift
fn divide_twice(c: &mut Combiner, value: Value) -> Option<Value> {
    let (op, inner, outer) = c.as_binary(value).filter(|found| matches!(found.0, SDiv | UDiv))?;
    let (inner_op, x, mut first) =
        c.as_binary(inner).filter(|found| found.0 == op || (found.0, op) == (LShr, UDiv))?;
    if inner_op == LShr {
        let one = c.int(x, 1);
        first = c.fold(Shl, one, first)?;
    }
    let (product, overflows) = wavepass_analysis::fold::evaluate_checked(
        Mul,
        op == SDiv,
        &c.int_or_splat(first)?,
        &c.int_or_splat(outer)?,
    );
    (!overflows).then(|| c.new_pair((op, c.flags(value) & c.flags(inner)), x, product))?
}

/// `(x * c1) / c2` → `x * (c1 / c2)` or `x / (c2 / c1)`, if the product does not wrap
fn divide_product(c: &mut Combiner, value: Value) -> Option<Value> {
    let (op, product, divisor) =
        c.as_binary(value).filter(|found| matches!(found.0, SDiv | UDiv))?;
    let (([x], [scale]), divisor) =
        (find_ints!(c, product, (either (mul x [c]) (shl x [c])))?, c.int_or_splat(divisor)?);
    let factor = if c.is_binary(product, Shl) {
        ApInt::one(scale.bits()).shl(scale.to_u32()?)
    } else {
        scale
    };
    let (flag, remainder) = if op == SDiv { (Flags::NSW, SRem) } else { (Flags::NUW, URem) };
    (c.has_flags(product, flag) && !factor.is_signed_min()).then_some(())?;
    let ratio = |a: &ApInt, b: &ApInt| {
        remainder.evaluate(a, b).filter(ApInt::is_zero).and(op.evaluate(a, b))
    };
    match ratio(&divisor, &factor) {
        Some(ratio) => c.new_pair((op, c.flags(value)), x, ratio),
        None => {
            c.new_pair((Mul, c.flags(product) & (flag | Flags::NSW)), x, ratio(&factor, &divisor)?)
        }
    }
}

/// `x / -1` → `-x`, and `x / sign` → `x == sign`
fn divide_by_minus_one(c: &mut Combiner, value: Value) -> Option<Value> {
    let ([x], [divisor]) = find_ints!(c, value, (sdiv x [c]))?;
    if divisor.is_all_ones() {
        return c.new_pair((Sub, Flags::NSW), 0, x);
    }
    let is_same = divisor.is_signed_min().then(|| c.emit(Eq, x, divisor))?;
    c.new_cast(ZExt, is_same, value)
}

/// `x /exact 2^n` → `x >>exact n`, and `x /exact -(2^n)` → `-(x >>exact n)`
fn divide_exactly_by_power(c: &mut Combiner, value: Value) -> Option<Value> {
    let [x, divisor] = find!(c, value, (exact (sdiv x y)))?;
    if c.every_int(divisor, &ApInt::is_strictly_positive) {
        let amount = log2(c, divisor)?;
        return c.new_pair((AShr, Flags::EXACT), x, amount);
    }
    let magnitude =
        c.every_int(divisor, &ApInt::is_negated_power_of_two).then(|| c.emit(Sub, 0, divisor))?;
    let amount = log2(c, magnitude)?;
    let shifted = c.emit_named((AShr, Flags::EXACT), x, amount, c.suffixed(value, ".neg"));
    c.new_pair((Sub, Flags::NSW), 0, shifted)
}

/// `x /s 2^n` → `x /exact 2^n`, if the low bits of `x` are clear
fn infer_exact(c: &mut Combiner, value: Value) -> Option<Value> {
    let ([x], [divisor]) = find_ints!(c, value, (sdiv x [c]))?;
    (divisor.abs().is_power_of_two()
        && c.facts().known_bits(x).trailing_zeros() >= divisor.trailing_zeros())
    .then(|| c.add_flags(value, Flags::EXACT))?
}

/// `sext x /s c` → `sext (x /s c)`, but not for -1, by which the narrow division may overflow
fn narrow_signed_division(c: &mut Combiner, value: Value) -> Option<Value> {
    let ([x], [divisor]) = find_ints!(c, value, (sdiv (once (sext x)) [c]))?;
    let narrow = (divisor.significant_bits() <= c.width(x) && !divisor.is_all_ones())
        .then(|| c.emit(SDiv, x, divisor.trunc(c.width(x))))?;
    c.new_cast(SExt, narrow, value)
}

/// `x % -c` → `x % c`
fn remainder_by_magnitude(c: &mut Combiner, value: Value) -> Option<Value> {
    let [divisor] = find!(c, value, (srem _ (imm c)))?;
    let magnitude = c.map_ints(divisor, &|lane| Some(lane.abs()))?;
    (magnitude != divisor).then(|| c.set(value, 1, magnitude))?
}

/// `x /s y` → `x /u y`, if neither is negative
fn divide_unsigned(c: &mut Combiner, value: Value) -> Option<Value> {
    let (op, a, b) = c.as_binary(value).filter(|found| matches!(found.0, SDiv | SRem))?;
    let is_unsigned = c.facts().is_non_negative(a)
        && (c.facts().is_non_negative(b) || (op == SDiv && c.facts().is_power_of_two(b, true)));
    is_unsigned.then(|| c.new_pair((if op == SDiv { UDiv } else { URem }, c.flags(value)), a, b))?
}

/// `zext x /u zext y` → `zext (x /u y)`, and the same for a constant that fits
fn narrow_division(c: &mut Combiner, value: Value) -> Option<Value> {
    let (op, a, b) = c.as_binary(value).filter(|found| matches!(found.0, UDiv | URem))?;
    let [x] = find!(c, a, (zext x))?;
    let y = match find!(c, b, (zext y)) {
        Some([y]) if c.ty(x) == c.ty(y) && (c.has_one_use(a) || c.has_one_use(b)) => y,
        _ => c.has_one_use(a).then(|| c.narrowed_constant(b, c.ty(x), ZExt))??,
    };
    let narrow = c.emit(op, x, y);
    c.new_cast(ZExt, narrow, value)
}

/// `x /u 2^n` → `x >> n`, and `x %u 2^n` → `x & (2^n - 1)`
fn divide_by_power_of_two(c: &mut Combiner, value: Value) -> Option<Value> {
    let (op, x, divisor) = c.as_binary(value)?;
    if op == URem {
        let mask = c.facts().is_power_of_two(divisor, true).then(|| c.emit(Add, divisor, -1))?;
        return c.new_pair(And, x, mask);
    }
    let amount = (op == UDiv).then(|| {
        log2(c, divisor).or_else(|| find!(c, divisor, (shl 1 n)).map(|[n]| n)).or_else(|| {
            c.facts()
                .is_power_of_two(divisor, true)
                .then(|| c.call(Intrinsic::CTTZ, &[divisor, Value::TRUE], Flags::empty()))
        })
    })??;
    Some(c.emit_named((LShr, c.flags(value)), x, amount, c.suffixed(value, "")))
}

/// `x /u c` → `x >=u c`, if `c` has its top bit set
fn divide_by_large(c: &mut Combiner, value: Value) -> Option<Value> {
    let ([x], [divisor]) =
        find_ints!(c, value, (udiv x [c])).filter(|found| found.1[0].is_negative())?;
    let fits = c.emit(Uge, x, divisor);
    c.new_cast(ZExt, fits, value)
}

impl Combiner<'_> {
    /// `value`, made safe to use twice.
    pub fn frozen(&mut self, value: Value, name: &[u8]) -> Value {
        if self.facts().is_never_undef(value) {
            value
        } else {
            self.emit_op(Op::Freeze, Flags::empty(), self.ty(value), &[value], name)
        }
    }
}
