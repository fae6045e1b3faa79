//! Shifts, compared with a constant.

use wavepass_analysis::tracking::sign_test;

use super::{against_zero, test_masked};
use crate::instcombine::compare::{decided, equality, in_place_of, test_sign};
use crate::instcombine::prelude::*;

/// `4 << n == 16` → `n == 2`, and `1 << n <u 16` → `n <u 4`
#[rule]
pub fn compare_shifted_constant(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(
            predicate @ (Eq | Ne),
            shift @ binary(op @ (Shl | LShr | AShr), int(start), amount),
            int(bound),
        ) if !(start.is_zero() || (bound.is_zero() && c.has_flags(shift, Flags::EXACT))) => {
            if op == AShr
                && (start.is_all_ones()
                    || start.is_negative() != bound.is_negative()
                    || start.sgt(&bound))
            {
                return None;
            }
            // How far the bits are from the end at which the shift fills in.
            let margin = |n: &ApInt| match op {
                Shl => n.trailing_zeros(),
                AShr => n.sign_bits(),
                _ => n.leading_zeros(),
            };
            let distance = margin(&bound).saturating_sub(margin(&start));
            let arrives = op.evaluate(&start, &ApInt::new(start.bits(), distance.into()))
                == Some(bound.clone());
            match op {
                Shl if bound.is_zero() && !start.bit(0) => {
                    c.make(in_place_of(predicate, Uge), amount, distance)
                }
                LShr | AShr if bound.is_zero() => {
                    c.make(in_place_of(predicate, Ugt), amount, start.log2()?)
                }
                Shl if bound.is_zero() => decided(c, predicate == Ne),
                _ if !arrives => decided(c, predicate == Ne),
                AShr if bound.is_all_ones() && !start.is_power_of_two() => {
                    c.make(in_place_of(predicate, Uge), amount, distance)
                }
                _ => c.make(predicate, amount, distance),
            }
        }
        icmp(predicate, lshr(int(start), amount), int(bound)) if start.is_negative() => {
            c.make(equality(sign_test(predicate, &bound)?), amount, 0)
        }
        icmp(predicate @ (Ugt | Ult), lshr(int(start), amount), int(bound))
            if start.is_power_of_two() =>
        {
            let last = bound.add_i64(-i64::from(predicate == Ult));
            let distance = last.leading_zeros().checked_sub(start.leading_zeros())?;
            c.make(if predicate == Ugt { Ult } else { Uge }, amount, distance)
        }
    }
}

/// `x <<nuw 2 <u 10` → `x <u 3`, and `x << 4 == c` → `x & low == c >> 4`
#[rule]
pub fn compare_left_shift(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        // The shift keeps the sign, and whether the value is zero.
        icmp(predicate, nuw(nsw(shl(x, _))), int(bound)) if !bound.is_strictly_positive() => {
            c.make(predicate, x, bound)
        }
        icmp(predicate @ (Eq | Ne), nuw(shl(x, _)) | nsw(shl(x, _)), splat(0)) => {
            c.make(predicate, x, 0)
        }
        icmp(predicate @ (Sgt | Slt), nsw(shl(x, _)), int(bound))
            if against_zero(predicate, &bound).is_some() =>
        {
            c.make(predicate, x, bound)
        }
        icmp(predicate @ (Ult | Ugt), nuw(shl(int(start), amount)), int(bound)) => {
            let ratio = UDiv.evaluate(&bound, &start)?;
            let is_reached = ratio.is_power_of_two() && bound.urem(&start).is_zero();
            c.make(
                if predicate == Ult && !is_reached { Ule } else { predicate },
                amount,
                ratio.log2()?,
            )
        }
        icmp(predicate @ (Sgt | Slt), nuw(shl(splat(1), amount)), int(bound))
            if !bound.add_i64(-i64::from(predicate == Slt)).is_strictly_positive() =>
        {
            c.make(equality(predicate == Slt), amount, bound.bits() - 1)
        }
        icmp(predicate, shift @ shl(x, int(amount)), int(bound)) => {
            let amount = amount.to_u32().filter(|&amount| amount < bound.bits())?;
            let undone = |flag, back: fn(&ApInt, u32) -> ApInt, less: IntPredicate| match predicate
            {
                _ if !c.has_flags(shift, flag) => None,
                Eq | Ne => (bound.trailing_zeros() >= amount).then(|| back(&bound, amount)),
                _ if predicate == less => Some(back(&bound.add_i64(-1), amount).add_i64(1)),
                _ => (predicate == less.swapped()).then(|| back(&bound, amount)),
            };
            match undone(Flags::NSW, ApInt::ashr, Slt)
                .or_else(|| undone(Flags::NUW, ApInt::lshr, Ult))
            {
                Some(bound) => c.make(predicate, x, bound),
                None if c.has_one_use(shift) => {
                    compare_kept_bits(c, predicate, shift, amount, bound)
                }
                None => None,
            }
        }
    }
}

/// Compares the bits that a left shift keeps, where they stand before it.
fn compare_kept_bits(
    c: &mut Combiner,
    predicate: IntPredicate,
    shift: Value,
    amount: u32,
    bound: ApInt,
) -> Outcome {
    let (x, bits, name) = (c.operand(shift, 0), bound.bits(), c.suffixed(shift, ".mask"));
    if predicate.is_equality() {
        if bound.trailing_zeros() < amount {
            return decided(c, predicate == Ne);
        }
        let kept = c.emit_named(And, x, ApInt::low_bits_set(bits, bits - amount), name);
        return c.make(predicate, kept, bound.lshr(amount));
    }
    if let Some(is_negative) = sign_test(predicate, &bound) {
        let sign = c.emit_named(And, x, ApInt::one_bit_set(bits, bits - amount - 1), name);
        return c.make(equality(!is_negative), sign, 0);
    }
    let limit = bound.add_i64((predicate == Ugt).into());
    if matches!(predicate, Ult | Ugt) && limit.is_power_of_two() {
        return test_masked(
            c,
            equality(predicate == Ult),
            x,
            limit.neg().lshr(amount),
            ApInt::zero(bits),
        );
    }
    if amount == 0 || !c.prefers_width(bits, bits - amount) {
        return None;
    }
    let (predicate, bound) = match bound.trailing_zeros() >= amount {
        true => (predicate, bound),
        false => {
            let next = c.neighbouring_bound(predicate, c.operand(c.current, 1))?;
            let next = c.int_or_splat(next).filter(|next| next.trailing_zeros() >= amount)?;
            (predicate.flip_strictness(), next)
        }
    };
    let narrow = c.with_scalar_type(c.ty(x), c.int_type(bits - amount));
    let kept = c.cast((Trunc, c.flags(shift) & Flags::NSW), x, narrow, "");
    c.make(predicate, kept, bound.extract_bits(bits - amount, amount))
}

/// `x >> 2 < 5` → `x < 20`, and `x >> 2 == c` → `x & -4 == c << 2`
#[rule]
pub fn compare_right_shift(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(predicate @ (Eq | Ne), exact(shr(x, _)), splat(0)) => c.make(predicate, x, 0),
        icmp(predicate, shift @ binary(op @ (LShr | AShr), x, int(amount)), int(bound)) => {
            let bits = bound.bits();
            let amount = amount.to_u32().filter(|amount| (1..bits).contains(amount))?;
            let (is_exact, is_sole) = (c.has_flags(shift, Flags::EXACT), c.has_one_use(shift));
            let back = if op == AShr { ApInt::ashr } else { ApInt::lshr };
            let survives = |n: &ApInt| back(&n.shl(amount), amount) == *n;
            let (before, next) = (bound.add_i64(-1), bound.add_i64(1));
            let (first, after) = (bound.shl(amount), next.shl(amount));
            let last = after.add_i64(-1);
            match (op, predicate) {
                (_, Eq | Ne) if !survives(&bound) => decided(c, predicate == Ne),
                (_, Eq | Ne) if is_exact => c.make(predicate, x, first),
                (_, Eq | Ne) if !is_sole => None,
                (_, Eq) if bound.is_zero() => c.make(Ult, x, after),
                (_, Ne) if bound.is_zero() => c.make(Ugt, x, last),
                (_, Eq | Ne) => {
                    let mask = ApInt::all_ones(bits).shl(amount);
                    let high = c.emit_named(And, x, mask, c.suffixed(shift, ".mask"));
                    c.make(predicate, high, first)
                }
                (LShr, Ult) if survives(&bound) => c.make(Ult, x, first),
                (LShr, Ugt) if is_exact && survives(&bound) => c.make(Ugt, x, first),
                (LShr, Ugt) if survives(&next) => c.make(Ugt, x, last),
                _ if op == LShr || !is_sole => None,
                (_, Slt | Ult)
                    if is_exact && before.is_power_of_two() && bound.leading_zeros() > amount =>
                {
                    c.make(predicate, x, before.shl(amount).add_i64(1))
                }
                _ if (is_exact || matches!(predicate, Slt | Ult)) && survives(&bound) => {
                    c.make(predicate, x, first)
                }
                (_, Sgt) if !bound.is_signed_max() && !after.is_signed_min() && survives(&next) => {
                    c.make(Sgt, x, last)
                }
                (_, Ugt) if survives(&next) || after.is_signed_min() => c.make(Ugt, x, last),
                (_, Ugt | Ult) if bits > 2 && bound.sign_bits() <= amount => {
                    test_sign(c, x, predicate == Ugt)
                }
                _ => None,
            }
        }
    }
}

/// `x >> 31 == 0` → `x >= 0`, also if the shift is cut short or done in two steps
#[rule]
pub fn test_shifted_sign(c: &mut Combiner, test: Value) -> Outcome {
    let unextended = |c: &Combiner, amount: Value| find!(c, amount, zext(x) => x).unwrap_or(amount);
    match test {
        icmp(predicate @ (Eq | Ne), shr(x, amount) | trunc(shr(x, amount)), 0)
            if c.is_number(amount, c.width(x) - 1) =>
        {
            c.make(in_place_of(predicate, Sge), x, 0)
        }
        icmp(
            predicate @ (Eq | Ne),
            outer @ (shr(shr(x, first), second) | shr(trunc(shr(x, first)), second)),
            0,
        ) => {
            let amounts = [second, first].map(|amount| unextended(c, amount));
            let (ty, most) = (c.ty(amounts[0]), c.width(x) + c.width(outer) - 2);
            if ty != c.ty(amounts[1]) || most.checked_shr(c.width(amounts[0])).unwrap_or(0) != 0 {
                return None;
            }
            let total = c.simplified(Op::Binary(Add), Flags::empty(), ty, &amounts)?;
            c.is_number(total, c.width(x) - 1).then(|| c.make(in_place_of(predicate, Sge), x, 0))?
        }
    }
}
