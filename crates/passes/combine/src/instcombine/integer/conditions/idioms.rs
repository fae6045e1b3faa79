//! Pairs of integer comparisons that spell out another test.

use wavepass_analysis::ConstantRange;
use wavepass_ir::{ApFloat, FpClass};

use super::{Pair, as_bit_test};
use crate::instcombine::prelude::*;

/// The float that `bits` is cast from, and the bits of its exponent.
pub fn as_float_bits(c: &Combiner, bits: Value) -> Option<(Value, ApInt)> {
    let x = find!(c, bits, lanewise(x) if c.may_treat_bits_as_float(x) => x)?;
    let infinity = ApFloat::infinity(c.float_kind(c.scalar_type(c.ty(x)))?);
    Some((x, ApInt::from_u128(c.width(x), infinity.to_bits())))
}

impl Pair {
    /// `x != 0 && ctpop(x) != 1` → `ctpop(x) > 1`, and `x != 0 && ctpop(x) < 2` → `ctpop(x) == 1`
    pub(super) fn of_bit_count(self, c: &mut Combiner) -> Option<Value> {
        let (Ne, x, zero) = self.read(c, self.a)? else { return None };
        let (predicate, count, bound) = self.read_bound(c, self.b)?;
        (c.is_zero(zero) && is!(c, count, ctpop(&x))).then_some(())?;
        let (predicate, bound) = match (predicate, bound.to_u32()?) {
            (Ne, 1) if self.op == And => (Ugt, 1),
            (Ne, 1) => (Ult, 2),
            (Ult, 2) | (Ule, 1) => (self.in_conjunction(Eq), 1),
            _ => return None,
        };
        // Its range may have been worked out from `x != 0`.
        c.drop_poison_promises(count.as_inst()?);
        c.revisit(count);
        Some(c.emit(predicate, count, bound))
    }

    /// `x + 128 <u 256 && x & high == 0` → `x <u 128`
    pub(super) fn of_truncation_check(self, c: &mut Combiner) -> Option<Value> {
        let (x, half) = find!(c, self.b, icmp(Ult, add(x, lax_int(half)), lax_int(size))
            if self.op == And && half.is_power_of_two() && size.is_power_of_two() && size == half.shl(1) => (x, half))?;
        let test =
            as_bit_test(c, self.a).filter(|test| test.predicate == Eq && test.bound.is_zero())?;
        let clear = (test.value == x || is!(c, test.value, trunc(&x)))
            .then(|| test.mask.zext_or_trunc(half.bits()))?;
        let limit = match clear.intersects(&half.neg()).then(|| clear.is_subset_of(&half.neg()))? {
            true => half,
            false => clear.is_negated_power_of_two().then(|| clear.neg())?,
        };
        Some(emit!(c, ult(x, limit).named(c.suffixed(c.current, ".simplified"))))
    }

    /// `x != 0 && x != 2^n` → `x & 2^n != x`
    pub(super) fn of_zero_or_power(self, c: &mut Combiner) -> Option<Value> {
        let (Ne, x, zero) = self.read(c, self.a)? else { return None };
        let (Ne, power) = self.read_about(c, self.b, x)? else { return None };
        let is_gain =
            c.is_zero(zero) && self.are_sole(c) && c.is_int_like(c.ty(x)) && !c.is_one(power);
        (is_gain && c.facts().is_power_of_two(power, true))
            .then(|| emit!(c, icmp(self.in_conjunction(Ne), and(x, power), x)))
    }

    /// `trunc x == c1 && x & high == c2` → `x & (high | low) == c2 | c1`
    pub(super) fn of_low_and_high_part(self, c: &mut Combiner) -> Option<Value> {
        let ((Eq, cut, low), (Eq, masked, high)) =
            self.read_bound(c, self.a).zip(self.read_bound(c, self.b))?
        else {
            return None;
        };
        let (x, mask) = find!(c, masked, and(x, int(mask)) if is!(c, cut, trunc(&x)) && self.are_sole(c) => (x, mask))?;
        let below = ApInt::low_bits_set(mask.bits(), low.bits());
        (!below.intersects(&mask.or(&high))).then(|| {
            emit!(
                c,
                icmp(
                    self.in_conjunction(Eq),
                    and(x, mask.or(&below)),
                    high.or(&low.zext(high.bits()))
                )
            )
        })
    }

    /// `exponent != 0 && exponent != all ones` → `is.fpclass(x, normal)`
    pub(super) fn of_exponent(self, c: &mut Combiner) -> Option<Value> {
        let ((Ne, field, least), (Ne, same, most)) =
            self.read_bound(c, self.a).zip(self.read_bound(c, self.b))?
        else {
            return None;
        };
        let (bits, mask) = find!(c, field, and(bits, int(mask)) if field == same && least.is_zero() && most == mask => (bits, mask))?;
        let (x, _) =
            as_float_bits(c, bits).filter(|(_, exponent)| *exponent == mask && self.are_sole(c))?;
        let classes = c.class_mask(if self.op == And { FpClass::NORMAL } else { !FpClass::NORMAL });
        Some(emit!(c, call(Intrinsic::IS_FPCLASS, x, classes)))
    }

    /// `x <u 16 && x & 12 != 12` → `x <u 12`
    pub(super) fn of_adjacent_masks(self, c: &mut Combiner) -> Option<Value> {
        let (first, second) = (as_bit_test(c, self.a)?, as_bit_test(c, self.b)?);
        let (high, next) = if first.predicate == Eq { (first, second) } else { (second, first) };
        let limit = next.bound;
        let is_below = (self.op, high.predicate, next.predicate) == (And, Eq, Ne)
            && high.value == next.value
            && high.bound.is_zero()
            && high.mask.is_negated_power_of_two()
            && next.mask == limit
            && limit.count_ones() > 1
            && !limit.intersects(&high.mask)
            && limit.or(&high.mask).is_negated_power_of_two();
        is_below.then(|| super::test_range(c, high.value, &ConstantRange::where_holds(Ult, &limit)))
    }
}
