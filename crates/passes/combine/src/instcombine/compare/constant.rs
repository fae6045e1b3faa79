//! Rules that move an operation out of an integer comparison with a constant.

use wavepass_analysis::ConstantRange;
use wavepass_analysis::fold::evaluate_checked;
use wavepass_analysis::tracking::{class_of, sign_test};
use wavepass_ir::ApFloat;

use super::bit_test::BitTest;
use crate::instcombine::prelude::*;

/// `a op b`, unless that overflows.
fn checked(op: BinOp, signed: bool, a: &ApInt, b: &ApInt) -> Option<ApInt> {
    let (result, overflows) = evaluate_checked(op, signed, a, b);
    (!overflows).then_some(result)
}

/// `a - b`, if `predicate` lets a term change sides across `operation`.
fn moved_term(
    m: &Module,
    operation: Value,
    predicate: IntPredicate,
    a: &ApInt,
    b: &ApInt,
) -> Option<ApInt> {
    if predicate.is_equality() {
        return Some(a.sub(b));
    }
    let flag = if predicate.is_signed() { Flags::NSW } else { Flags::NUW };
    checked(Sub, predicate.is_signed(), a, b).filter(|_| m.has_flags(operation, flag))
}

/// `x + 1 == 5` → `x == 4`, and `x + c1 < c2` → a plain test of `x` or of its high bits
#[rule]
pub fn compare_sum(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(predicate @ (Eq | Ne), sum @ once(binary(Add, x, y)), int(bound))
            if bound.is_zero() && !y.is_constant() =>
        {
            let negation = c.emit(Sub, 0, y);
            c.take_name(negation, sum);
            c.make(predicate, x, negation)
        }
        icmp(predicate, sum @ add(x, int(addend)), int(bound))
            if !predicate.is_equality() || c.has_one_use(sum) =>
        {
            c.make(predicate, x, moved_term(c, sum, predicate, &bound, &addend)?)
        }
        icmp(predicate, nsw(add(x, int(addend))), int(bound))
            if !predicate.is_equality() && !bound.is_negative() =>
        {
            let rest = checked(Sub, true, &bound, &addend).filter(|rest| !rest.is_negative())?;
            let sums = c.facts().range(x, true).binary(Add, Flags::empty(), &addend.into());
            sums.is_all_non_negative().then(|| c.make(predicate.signed(), x, rest))?
        }
        icmp(predicate, sum @ add(x, int(addend)), int(bound)) if !predicate.is_equality() => {
            let region = ConstantRange::where_holds(predicate, &bound).shifted(&addend.neg());
            let (plain, limit, offset) = region.as_comparison();
            let (predicate, op, operand, bound) = match predicate {
                _ if offset.is_zero() => return c.make(plain, x, limit),
                _ if !c.has_one_use(sum) => return None,
                Ult if bound.is_power_of_two()
                    && addend.trailing_zeros() >= bound.trailing_zeros() =>
                {
                    (Eq, And, bound.neg(), addend.neg())
                }
                Ult if addend.is_power_of_two() && bound == addend.neg() => {
                    (Ne, And, bound.clone(), bound.shl(1))
                }
                Ugt if bound.is_mask() && !addend.intersects(&bound) => {
                    (Ne, And, bound.not(), addend.neg())
                }
                Ugt => (Ult, Add, offset, limit),
                _ => return None,
            };
            let left = c.emit(op, x, operand);
            c.make(predicate, left, bound)
        }
    }
}

/// `c1 - x < c2` → `x > c1 - c2`, and `x - y < 0` → `x < y`
#[rule]
pub fn compare_difference(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(predicate, difference @ sub(int(minuend), x), int(bound)) => {
            c.make(predicate.swapped(), x, moved_term(c, difference, predicate, &minuend, &bound)?)
        }
        icmp(predicate @ (Eq | Ne), difference @ sub(x, y), splat(0))
            if !c.users(difference).any(|user| is!(c, user, phi(_))) =>
        {
            c.make(predicate, x, y)
        }
        icmp(predicate @ (Sgt | Slt), once(nsw(sub(x, y))), splat(0)) if !is!(c, x, int(_)) => {
            c.make(predicate, x, y)
        }
        icmp(predicate @ Sgt, once(nsw(sub(x, y))), splat(-1))
        | icmp(predicate @ Slt, once(nsw(sub(x, y))), splat(1))
            if !is!(c, x, int(_)) =>
        {
            c.make(predicate.flip_strictness(), x, y)
        }
    }
}

/// `x ^ c1 == c2` → `x == c1 ^ c2`, `~x < c` → `x > ~c`, and `x ^ y == 0` → `x == y`
#[rule]
pub fn compare_xor(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(predicate @ (Eq | Ne), xor(x, int(flipped)), int(bound)) => {
            c.make(predicate, x, bound.xor(&flipped))
        }
        icmp(predicate, not(x), int(bound)) => c.make(predicate.swapped(), x, bound.not()),
        icmp(predicate @ (Eq | Ne), xor(x, y), splat(0)) => c.make(predicate, x, y),
    }
}

/// `x | c1 == c2` → a test of the other bits, and `x | c1 < c2` → a test of the sign
#[rule]
pub fn compare_or(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(predicate @ (Eq | Ne), disjoint(or(x, int(set))), int(bound)) => {
            c.make(predicate, x, bound.xor(&set))
        }
        icmp(predicate @ (Eq | Ne), or(x, int(mask)), int(mask)) if mask.is_mask() => {
            c.make(if predicate == Eq { Ule } else { Ugt }, x, mask)
        }
        icmp(predicate @ (Eq | Ne), once(or(x, int(set))), int(bound)) => {
            let rest = c.emit(And, x, set.not());
            c.make(predicate, rest, bound.xor(&set))
        }
        icmp(Slt, or(x, int(set)), int(bound)) if !bound.is_negative() && set.sge(&bound) => {
            c.make(Slt, x, 0)
        }
        icmp(Sgt, or(x, int(set)), int(bound)) if !bound.is_negative() && set.sgt(&bound) => {
            c.make(Sge, x, 0)
        }
    }
}

/// `(x >> n) & c1 == c2` → `x & (c1 << n) == c2 << n`, and `x & -8 == 0` → `x <u 8`
#[rule]
pub fn compare_masked(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(Ne, and(x, 1), splat(0)) if c.is_vector(c.ty(x)) => c.make_cast(Trunc, x),
        icmp(
            predicate @ (Eq | Ne),
            once(and(binary(op @ (Shl | LShr), x, int(amount)), int(mask))),
            int(bound),
        ) => {
            let amount = amount.to_u32()?;
            let [undo, redo] =
                if op == Shl { [ApInt::lshr, ApInt::shl] } else { [ApInt::shl, ApInt::lshr] };
            let masked = (redo(&undo(&bound, amount), amount) == bound)
                .then(|| c.emit(And, x, undo(&mask, amount)))?;
            c.make(predicate, masked, undo(&bound, amount))
        }
        icmp(
            predicate @ (Eq | Ne),
            once(and(once(binary(op @ (Shl | LShr), x, amount)), int(mask))),
            int(bound),
        ) if bound.is_zero() && (!x.is_constant() || (mask.is_one() && op == LShr)) => {
            let moved = c.emit(if op == Shl { LShr } else { Shl }, mask, amount);
            let masked = c.emit(And, x, moved);
            c.make(predicate, masked, 0)
        }
        icmp(predicate @ (Eq | Ne), narrow @ once(and(once(trunc(x)), int(mask))), int(bound))
            if c.is_int(c.ty(x)) =>
        {
            let masked = c.emit_named(And, x, mask.zext(c.width(x)), c.suffixed(narrow, ""));
            c.make(predicate, masked, bound.zext(c.width(x)))
        }
        icmp(Eq, and(x, int(mask)), int(mask)) if mask.is_negated_power_of_two() => {
            c.make(Ugt, x, mask.add_i64(-1))
        }
        icmp(Ne, and(x, int(mask)), int(mask)) if mask.is_negated_power_of_two() => {
            c.make(Ult, x, mask)
        }
        icmp(predicate @ (Eq | Ne), once(and(x, int(mask))), int(bound))
            if bound.is_zero() && mask.is_negated_power_of_two() =>
        {
            c.make(if predicate == Eq { Ult } else { Uge }, x, mask.neg())
        }
    }
}

/// `1 << n <u 16` → `n <u 4`
#[rule]
pub fn compare_power_of_two(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(predicate @ (Eq | Ne | Ult | Ugt), shl(1, amount), int(bound))
            if bound.is_power_of_two() || !predicate.is_equality() =>
        {
            let predicate =
                if predicate == Ult && !bound.is_power_of_two() { Ule } else { predicate };
            c.make(predicate, amount, bound.log2()?)
        }
    }
}

/// `ctpop(x) == 0` and `ctlz(x) == 32` → `x == 0`, and `usub.sat(x, y) == 0` → `x <=u y`
#[rule]
pub fn compare_count(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(predicate @ (Eq | Ne), call(ABS | CTPOP | BSWAP | BITREVERSE, x), splat(0)) => {
            c.make(predicate, x, 0)
        }
        icmp(predicate @ (Eq | Ne), call(CTLZ | CTTZ, x), int(count))
            if count.to_u32() == Some(count.bits()) =>
        {
            c.make(predicate, x, 0)
        }
        icmp(predicate @ (Eq | Ne), call(USUB_SAT, x, y), splat(0)) => {
            c.make(if predicate == Eq { Ule } else { Ugt }, x, y)
        }
    }
}

/// `bitcast x == bits` → `is.fpclass(x, class)`, for the bits of an infinity or a zero
#[rule]
pub fn compare_float_bits(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(predicate @ (Eq | Ne), once(bitcast(x)), int(bits))
            if c.may_treat_bits_as_float(x) && c.compare_type(c.ty(x)) == c.ty(test) =>
        {
            let number = ApFloat::from_bits(c.float_kind(c.scalar_type(c.ty(x)))?, bits.low_u128());
            let class = (number.is_zero() || number.is_infinite()).then(|| class_of(number))?;
            let mask = c.class_mask(if predicate == Eq { class } else { !class });
            Some(Replaced(c.call(Intrinsic::IS_FPCLASS, &[x, mask], Flags::empty())))
        }
    }
}

/// `x *nuw 4 <u 10` → `x <u 3`, and `x << 4 == c` → `x & low == c >> 4`
#[rule]
pub fn compare_product(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(predicate, product @ binary(op @ (Mul | Shl), x, int(scale)), int(bound)) => {
            let factor =
                if op == Shl { ApInt::one(scale.bits()).shl(scale.to_u32()?) } else { scale };
            let signed = c.has_flags(product, Flags::NSW) && !predicate.is_unsigned();
            if factor.is_strictly_positive()
                && (signed || (c.has_flags(product, Flags::NUW) && !predicate.is_signed()))
            {
                let [division, remainder] = if signed { [SDiv, SRem] } else { [UDiv, URem] };
                let (quotient, rest) =
                    (division.evaluate(&bound, &factor)?, remainder.evaluate(&bound, &factor)?);
                let is_below = signed && rest.is_negative();
                let step = match predicate.unsigned() {
                    _ if rest.is_zero() => 0,
                    Ult => i64::from(!is_below),
                    Ugt => -i64::from(is_below),
                    _ => return None,
                };
                return c.make(predicate, x, quotient.add_i64(step));
            }
            let (amount, bits) = (factor.trailing_zeros(), bound.bits());
            (op == Shl
                && predicate.is_equality()
                && c.has_one_use(product)
                && bound.trailing_zeros() >= amount)
                .then_some(())?;
            let kept = c.emit_named(
                And,
                x,
                ApInt::low_bits_set(bits, bits - amount),
                c.suffixed(product, ".mask"),
            );
            c.make(predicate, kept, bound.lshr(amount))
        }
    }
}

/// `x / 10 == 3` → `x - 30 <u 10`: the dividends that give one quotient are a range
#[rule]
pub fn compare_quotient(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(predicate @ (Eq | Ne), lshr(x, int(amount)), int(bound))
            if bound.is_zero() && amount.to_u32() == Some(amount.bits() - 1) =>
        {
            if predicate == Eq {
                c.make(Sgt, x, -1)
            } else {
                c.make(Slt, x, 0)
            }
        }
        icmp(
            predicate,
            quotient @ binary(op @ (LShr | AShr | UDiv | SDiv), x, int(scale)),
            int(bound),
        ) if predicate.is_equality() || predicate.is_signed() == matches!(op, AShr | SDiv) => {
            let (first, last) = dividends(op, c.has_flags(quotient, Flags::EXACT), scale, &bound)?;
            let (is_sole, drops_bits) = (c.has_one_use(quotient), op.is_shift() && first != last);
            match predicate.unsigned() {
                Ult | Ugt if op == AShr && !is_sole => None,
                Ult => c.make(predicate, x, first),
                Ugt => c.make(predicate, x, last),
                Eq | Ne if drops_bits && !is_sole => None,
                Eq | Ne if drops_bits && !first.is_zero() => {
                    let high =
                        c.emit_named(And, x, first.xor(&last).not(), c.suffixed(quotient, ".mask"));
                    c.make(predicate, high, first)
                }
                Eq | Ne => {
                    let range = ConstantRange::inclusive(first, last);
                    let (predicate, bound, offset) =
                        if predicate == Eq { range } else { range.inverse() }.as_comparison();
                    let shifted = if offset.is_zero() {
                        x
                    } else {
                        c.emit_named(Add, x, offset, c.suffixed(x, ".off"))
                    };
                    c.make(predicate, shifted, bound)
                }
                _ => None,
            }
        }
    }
}

/// The least and the greatest `x` for which `x op scale` is `quotient`.
fn dividends(op: BinOp, is_exact: bool, scale: ApInt, quotient: &ApInt) -> Option<(ApInt, ApInt)> {
    let (bits, signed) = (scale.bits(), matches!(op, AShr | SDiv));
    let divisor = if op.is_shift() { ApInt::one(bits).shl(scale.to_u32()?) } else { scale };
    let is_plain = (divisor.is_strictly_positive() && !divisor.is_one())
        || (op == LShr && divisor.is_signed_min());
    let product = checked(Mul, signed, quotient, &divisor).filter(|_| is_plain)?;
    let slack = if is_exact { ApInt::zero(bits) } else { divisor.add_i64(-1) };
    let end = |step, reaches: bool| {
        if reaches { checked(step, signed, &product, &slack) } else { Some(product.clone()) }
    };
    end(Sub, op == SDiv && !quotient.is_strictly_positive())
        .zip(end(Add, op != SDiv || !quotient.is_negative()))
}

/// `x %s 8 == c` → `x & (sign | 7) == c`, where the sign does not matter to zero
#[rule]
pub fn compare_remainder(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(predicate @ (Eq | Ne), once(srem(x, int(divisor))), int(bound))
            if divisor.is_power_of_two() && !bound.is_negative() =>
        {
            let low = divisor.add_i64(-1);
            let masked = c.emit(
                And,
                x,
                if bound.is_zero() { low } else { low.or(&ApInt::signed_min(low.bits())) },
            );
            c.make(predicate, masked, bound)
        }
    }
}

/// `trunc nuw x <u c` → `x <u c`, `trunc x == c` → `x & low == c`, and a sign test through a shift
#[rule]
pub fn compare_truncation(c: &mut Combiner, test: Value) -> Outcome {
    let prefers_wide = |c: &Combiner, x| c.prefers_type(c.ty(c.operand(test, 0)), c.ty(x));
    match test {
        icmp(predicate, nsw(trunc(x)), int(bound)) if prefers_wide(c, x) => {
            c.make(predicate, x, bound.sext(c.width(x)))
        }
        icmp(predicate, nuw(trunc(x)), int(bound))
            if prefers_wide(c, x) && !predicate.is_signed() =>
        {
            c.make(predicate, x, bound.zext(c.width(x)))
        }
        icmp(predicate @ (Eq | Ne), once(trunc(x)), int(bound)) if prefers_wide(c, x) => {
            let low = c.emit(And, x, ApInt::low_bits_set(c.width(x), bound.bits()));
            c.make(predicate, low, bound.zext(c.width(x)))
        }
        icmp(predicate, trunc(shr(x, int(amount))), int(bound))
            if amount.to_u32() == Some(c.width(x) - bound.bits()) =>
        {
            if sign_test(predicate, &bound)? { c.make(Slt, x, 0) } else { c.make(Sgt, x, -1) }
        }
    }
}

/// `trunc x <u 8` → `x & 248 == 0`
#[rule]
pub fn compare_low_bits(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(predicate, once(trunc(_)), int(_)) if !predicate.is_equality() => {
            let BitTest { value, mask, predicate, bound } = BitTest::of(c, test)?;
            let masked = c.emit(And, value, mask);
            c.make(predicate, masked, bound)
        }
    }
}
