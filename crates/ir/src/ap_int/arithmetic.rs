//! Arithmetic and comparison: wrapping, with overflow reported, and saturating.

use std::cmp::Ordering;

use num_bigint::BigUint;

use super::{ApInt, Narrow, rarely, sign_extend};

impl ApInt {
    /// Applies one operation in the form that suits the width, and wraps the result.
    #[inline]
    pub(super) fn combine(
        &self,
        other: &ApInt,
        narrow: impl FnOnce(u64, u64) -> u64,
        wide: fn(&BigUint, &BigUint) -> BigUint,
    ) -> ApInt {
        debug_assert_eq!(self.bits(), other.bits());
        match (&self.0, &other.0) {
            (&Narrow(bits, a), &Narrow(_, b)) => ApInt::narrow(bits, narrow(a, b)),
            _ => self.combine_wide(other, wide),
        }
    }

    #[cold]
    #[inline(never)]
    fn combine_wide(&self, other: &ApInt, wide: fn(&BigUint, &BigUint) -> BigUint) -> ApInt {
        ApInt::from_big(self.bits(), wide(&self.big(), &other.big()))
    }

    pub fn add(&self, other: &ApInt) -> ApInt {
        self.combine(other, u64::wrapping_add, |a, b| a + b)
    }

    pub fn sub(&self, other: &ApInt) -> ApInt {
        match (&self.0, &other.0) {
            (&Narrow(bits, a), &Narrow(_, b)) => ApInt::narrow(bits, a.wrapping_sub(b)),
            _ => rarely(|| self.add(&other.neg())),
        }
    }

    pub fn mul(&self, other: &ApInt) -> ApInt {
        self.combine(other, u64::wrapping_mul, |a, b| a * b)
    }

    /// Adds a small signed number, wrapping.
    pub fn add_i64(&self, other: i64) -> ApInt {
        match self.0 {
            Narrow(bits, value) => ApInt::narrow(bits, value.wrapping_add_signed(other)),
            _ => rarely(|| self.add(&ApInt::from_i64(self.bits(), other))),
        }
    }

    pub fn neg(&self) -> ApInt {
        match self.0 {
            Narrow(bits, value) => ApInt::narrow(bits, value.wrapping_neg()),
            _ => rarely(|| self.not().add(&ApInt::one(self.bits()))),
        }
    }

    pub fn abs(&self) -> ApInt {
        self.negated_if(self.is_negative())
    }

    fn negated_if(&self, negate: bool) -> ApInt {
        if negate { self.neg() } else { self.clone() }
    }

    /// Division by zero gives zero; the IR leaves it undefined, so callers check first.
    pub fn udiv(&self, other: &ApInt) -> ApInt {
        if other.is_zero() {
            other.clone()
        } else {
            self.combine(other, |a, b| a / b, |a, b| a / b)
        }
    }

    /// The remainder by zero is the dividend, which agrees with [`ApInt::udiv`].
    pub fn urem(&self, other: &ApInt) -> ApInt {
        if other.is_zero() { self.clone() } else { self.combine(other, |a, b| a % b, |a, b| a % b) }
    }

    pub fn sdiv(&self, other: &ApInt) -> ApInt {
        self.abs().udiv(&other.abs()).negated_if(self.is_negative() != other.is_negative())
    }

    pub fn srem(&self, other: &ApInt) -> ApInt {
        self.abs().urem(&other.abs()).negated_if(self.is_negative())
    }

    /// The greatest common divisor of two unsigned values.
    pub fn gcd(&self, other: &ApInt) -> ApInt {
        let (mut a, mut b) = (self.clone(), other.clone());
        while !b.is_zero() {
            (b, a) = (a.urem(&b), b);
        }
        a
    }

    pub fn cmp_unsigned(&self, other: &ApInt) -> Ordering {
        match (&self.0, &other.0) {
            (Narrow(_, a), Narrow(_, b)) => a.cmp(b),
            _ => rarely(|| self.big().cmp(&other.big())),
        }
    }

    pub fn cmp_signed(&self, other: &ApInt) -> Ordering {
        match (&self.0, &other.0) {
            (&Narrow(bits, a), &Narrow(_, b)) => sign_extend(bits, a).cmp(&sign_extend(bits, b)),
            _ => rarely(|| {
                other.is_negative().cmp(&self.is_negative()).then_with(|| self.cmp_unsigned(other))
            }),
        }
    }

    pub fn ult(&self, other: &ApInt) -> bool {
        self.cmp_unsigned(other).is_lt()
    }

    pub fn slt(&self, other: &ApInt) -> bool {
        self.cmp_signed(other).is_lt()
    }

    pub fn ule(&self, other: &ApInt) -> bool {
        self.cmp_unsigned(other).is_le()
    }

    pub fn sle(&self, other: &ApInt) -> bool {
        self.cmp_signed(other).is_le()
    }

    pub fn ugt(&self, other: &ApInt) -> bool {
        self.cmp_unsigned(other).is_gt()
    }

    pub fn sgt(&self, other: &ApInt) -> bool {
        self.cmp_signed(other).is_gt()
    }

    pub fn uge(&self, other: &ApInt) -> bool {
        self.cmp_unsigned(other).is_ge()
    }

    pub fn sge(&self, other: &ApInt) -> bool {
        self.cmp_signed(other).is_ge()
    }

    pub fn umin(&self, other: &ApInt) -> ApInt {
        if self.ule(other) { self } else { other }.clone()
    }

    pub fn umax(&self, other: &ApInt) -> ApInt {
        if self.uge(other) { self } else { other }.clone()
    }

    pub fn smin(&self, other: &ApInt) -> ApInt {
        if self.sle(other) { self } else { other }.clone()
    }

    pub fn smax(&self, other: &ApInt) -> ApInt {
        if self.sge(other) { self } else { other }.clone()
    }
}

/// Each `_overflow` form gives the wrapped result and whether it differs from the true one.
impl ApInt {
    pub fn uadd_overflow(&self, other: &ApInt) -> (ApInt, bool) {
        let sum = self.add(other);
        let overflow = sum.ult(other);
        (sum, overflow)
    }

    pub fn sadd_overflow(&self, other: &ApInt) -> (ApInt, bool) {
        let sum = self.add(other);
        let sign = self.is_negative();
        let overflow = sign == other.is_negative() && sign != sum.is_negative();
        (sum, overflow)
    }

    pub fn usub_overflow(&self, other: &ApInt) -> (ApInt, bool) {
        (self.sub(other), self.ult(other))
    }

    pub fn ssub_overflow(&self, other: &ApInt) -> (ApInt, bool) {
        let difference = self.sub(other);
        let sign = self.is_negative();
        let overflow = sign != other.is_negative() && sign != difference.is_negative();
        (difference, overflow)
    }

    pub fn umul_overflow(&self, other: &ApInt) -> (ApInt, bool) {
        let product = self.mul(other);
        let overflow = !other.is_zero() && product.udiv(other) != *self;
        (product, overflow)
    }

    pub fn smul_overflow(&self, other: &ApInt) -> (ApInt, bool) {
        let product = self.mul(other);
        let overflow = !other.is_zero()
            && (product.sdiv(other) != *self || self.is_signed_min() && other.is_all_ones());
        (product, overflow)
    }

    pub fn sdiv_overflow(&self, other: &ApInt) -> (ApInt, bool) {
        (self.sdiv(other), self.is_signed_min() && other.is_all_ones())
    }

    pub fn sshl_overflow(&self, amount: u32) -> (ApInt, bool) {
        (self.shl(amount), amount >= self.sign_bits())
    }

    pub fn uadd_saturating(&self, other: &ApInt) -> ApInt {
        saturate_unsigned(self.uadd_overflow(other))
    }

    pub fn sadd_saturating(&self, other: &ApInt) -> ApInt {
        saturate_signed(self.sadd_overflow(other), self.is_negative())
    }

    pub fn usub_saturating(&self, other: &ApInt) -> ApInt {
        self.umax(other).sub(other)
    }

    pub fn ssub_saturating(&self, other: &ApInt) -> ApInt {
        saturate_signed(self.ssub_overflow(other), self.is_negative())
    }

    pub fn umul_saturating(&self, other: &ApInt) -> ApInt {
        saturate_unsigned(self.umul_overflow(other))
    }

    pub fn smul_saturating(&self, other: &ApInt) -> ApInt {
        saturate_signed(self.smul_overflow(other), self.is_negative() != other.is_negative())
    }

    pub fn sshl_saturating(&self, amount: u32) -> ApInt {
        saturate_signed(self.sshl_overflow(amount), self.is_negative())
    }
}

fn saturate_unsigned((value, overflow): (ApInt, bool)) -> ApInt {
    if overflow { ApInt::all_ones(value.bits()) } else { value }
}

fn saturate_signed((value, overflow): (ApInt, bool), negative: bool) -> ApInt {
    match (overflow, negative) {
        (false, _) => value,
        (true, true) => ApInt::signed_min(value.bits()),
        (true, false) => ApInt::signed_max(value.bits()),
    }
}
