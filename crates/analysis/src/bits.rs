//! Integers of which only some bits are known, and arithmetic on them.

use wavepass_ir::{ApInt, BinOp, Flags, IntPredicate};

use crate::fold::evaluate_checked;
use crate::pattern::MinMax;

/// The bits known to be zero and to be one. A bit is in both only if the value cannot exist.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct KnownBits {
    pub zero: ApInt,
    pub one: ApInt,
}

impl From<ApInt> for KnownBits {
    fn from(value: ApInt) -> KnownBits {
        KnownBits { zero: value.not(), one: value }
    }
}

impl KnownBits {
    pub fn unknown(bits: u32) -> KnownBits {
        KnownBits { zero: ApInt::zero(bits), one: ApInt::zero(bits) }
    }

    /// The neutral start for [`Self::common`].
    pub fn impossible(bits: u32) -> KnownBits {
        KnownBits { zero: ApInt::all_ones(bits), one: ApInt::all_ones(bits) }
    }

    pub fn zeros(zero: ApInt) -> KnownBits {
        KnownBits { one: ApInt::zero(zero.bits()), zero }
    }

    /// A value whose top `count` bits are zero.
    pub fn leading(bits: u32, count: u32) -> KnownBits {
        Self::zeros(ApInt::high_bits_set(bits, count.min(bits)))
    }

    /// A value whose low `count` bits are zero.
    pub fn trailing(bits: u32, count: u32) -> KnownBits {
        Self::zeros(ApInt::low_bits_set(bits, count.min(bits)))
    }

    pub fn bits(&self) -> u32 {
        self.zero.bits()
    }

    pub fn known(&self) -> ApInt {
        self.zero.or(&self.one)
    }

    pub fn is_unknown(&self) -> bool {
        self.zero.is_zero() && self.one.is_zero()
    }

    pub fn has_conflict(&self) -> bool {
        self.zero.intersects(&self.one)
    }

    pub fn constant(&self) -> Option<&ApInt> {
        self.zero.xor(&self.one).is_all_ones().then_some(&self.one)
    }

    pub fn is_zero(&self) -> bool {
        self.zero.is_all_ones()
    }

    pub fn is_non_zero(&self) -> bool {
        !self.one.is_zero()
    }

    pub fn is_negative(&self) -> bool {
        self.one.is_negative()
    }

    pub fn is_non_negative(&self) -> bool {
        self.zero.is_negative()
    }

    pub fn is_strictly_positive(&self) -> bool {
        self.is_non_negative() && self.is_non_zero()
    }

    /// Whether the value is negative, if that is known.
    pub fn sign(&self) -> Option<bool> {
        self.known().is_negative().then(|| self.is_negative())
    }

    pub fn set_sign(&mut self, negative: bool) {
        let top = self.bits() - 1;
        if negative { &mut self.one } else { &mut self.zero }.set_bit(top, true);
    }

    pub fn min(&self) -> ApInt {
        self.one.clone()
    }

    pub fn max(&self) -> ApInt {
        self.zero.not()
    }

    pub fn signed_min(&self) -> ApInt {
        let mut least = self.min();
        least.set_bit(self.bits().saturating_sub(1), !self.is_non_negative());
        least
    }

    pub fn signed_max(&self) -> ApInt {
        let mut most = self.max();
        most.set_bit(self.bits().saturating_sub(1), self.is_negative());
        most
    }

    pub fn leading_zeros(&self) -> u32 {
        self.zero.leading_ones()
    }

    pub fn trailing_zeros(&self) -> u32 {
        self.zero.trailing_ones()
    }

    /// The most bits that the unsigned value may need.
    pub fn active_bits(&self) -> u32 {
        self.bits() - self.leading_zeros()
    }

    pub fn sign_bits(&self) -> u32 {
        self.leading_zeros().max(self.one.leading_ones()).max(1)
    }

    pub fn map(&self, change: impl Fn(&ApInt) -> ApInt) -> KnownBits {
        KnownBits { zero: change(&self.zero), one: change(&self.one) }
    }

    /// What holds of a value that is this one or `other`.
    pub fn common(&self, other: &KnownBits) -> KnownBits {
        KnownBits { zero: self.zero.and(&other.zero), one: self.one.and(&other.one) }
    }

    /// Adds what else is known of the same value.
    pub fn learn(&mut self, other: &KnownBits) {
        *self = KnownBits { zero: self.zero.or(&other.zero), one: self.one.or(&other.one) };
    }

    pub fn zext_or_trunc(&self, bits: u32) -> KnownBits {
        KnownBits { zero: self.max().zext_or_trunc(bits).not(), one: self.one.zext_or_trunc(bits) }
    }

    pub fn sext_or_trunc(&self, bits: u32) -> KnownBits {
        self.map(|mask| mask.sext_or_trunc(bits))
    }

    pub fn not(&self) -> KnownBits {
        KnownBits { zero: self.one.clone(), one: self.zero.clone() }
    }

    fn flip_sign(&self) -> KnownBits {
        let (mut flipped, top) = (self.clone(), self.bits().saturating_sub(1));
        flipped.zero.set_bit(top, self.one.bit(top));
        flipped.one.set_bit(top, self.zero.bit(top));
        flipped
    }

    pub fn and(&self, other: &KnownBits) -> KnownBits {
        KnownBits { zero: self.zero.or(&other.zero), one: self.one.and(&other.one) }
    }

    pub fn or(&self, other: &KnownBits) -> KnownBits {
        KnownBits { zero: self.zero.and(&other.zero), one: self.one.or(&other.one) }
    }

    pub fn xor(&self, other: &KnownBits) -> KnownBits {
        let differing = self.zero.and(&other.one).or(&self.one.and(&other.zero));
        KnownBits { zero: self.common(other).known(), one: differing }
    }

    /// Any integer operation. A result that is always poison counts as zero.
    pub fn binary(&self, op: BinOp, flags: Flags, other: &KnownBits) -> KnownBits {
        let result = match op {
            BinOp::And => self.and(other),
            BinOp::Or => self.or(other),
            BinOp::Xor => self.xor(other),
            BinOp::Add | BinOp::Sub => self.add_or_sub(op == BinOp::Add, flags, other),
            BinOp::Mul => self.mul(other),
            BinOp::UDiv => self.udiv(other, flags),
            BinOp::SDiv => self.sdiv(other, flags),
            BinOp::URem => self.urem(other),
            BinOp::SRem => self.srem(other),
            BinOp::Shl | BinOp::LShr | BinOp::AShr => self.shift(op, flags, other, false),
            _ => Self::unknown(self.bits()),
        };
        result.or_zero()
    }

    fn or_zero(self) -> KnownBits {
        if self.has_conflict() { ApInt::zero(self.bits()).into() } else { self }
    }

    /// A bit of the sum is known where both operands are, and the extreme sums carry alike.
    fn add_with_carry(&self, other: &KnownBits, carry: i64) -> KnownBits {
        if self.is_unknown() || other.is_unknown() {
            return Self::unknown(self.bits());
        }
        let most = self.max().add(&other.max()).add_i64(carry);
        let least = self.one.add(&other.one).add_i64(carry);
        let never_carries = most.xor(&self.zero).xor(&other.zero).not();
        let always_carries = least.xor(&self.one).xor(&other.one);
        let known = self.known().and(&other.known()).and(&never_carries.or(&always_carries));
        KnownBits { zero: most.not().and(&known), one: least.and(&known) }
    }

    fn add_or_sub(&self, is_add: bool, flags: Flags, other: &KnownBits) -> KnownBits {
        let bits = self.bits();
        if self.is_unknown() && other.is_unknown() {
            return Self::unknown(bits);
        }
        let mut result = if is_add {
            self.add_with_carry(other, 0)
        } else {
            self.add_with_carry(&other.not(), 1)
        };
        // The run of ones just below the sign.
        let below_sign = |bound: &ApInt| {
            let run = bound.shl(1).leading_ones();
            ApInt::bits_set(bits, bits - 1 - run, bits - 1)
        };
        let nsw = flags.contains(Flags::NSW);
        if flags.contains(Flags::NUW) {
            let (mask, bound) = match is_add {
                true => (&mut result.one, self.min().uadd_saturating(&other.min())),
                false => (&mut result.zero, self.max().usub_saturating(&other.min()).not()),
            };
            *mask = mask.or(&ApInt::high_bits_set(bits, bound.leading_ones()));
            if nsw {
                *mask = mask.or(&below_sign(&bound));
            }
        }
        if nsw {
            let (low, high) = (other.signed_min(), other.signed_max());
            let (least, most) = match is_add {
                true => (
                    self.signed_min().sadd_saturating(&low),
                    self.signed_max().sadd_saturating(&high),
                ),
                false => (
                    self.signed_min().ssub_saturating(&high),
                    self.signed_max().ssub_saturating(&low),
                ),
            };
            if !least.is_negative() {
                result.one = result.one.or(&below_sign(&least));
                result.set_sign(false);
            }
            if most.is_negative() {
                result.zero = result.zero.or(&below_sign(&most.not()));
                result.set_sign(true);
            }
        }
        result
    }

    fn mul(&self, other: &KnownBits) -> KnownBits {
        let bits = self.bits();
        let (most, overflows) = self.max().umul_overflow(&other.max());
        let mut result = Self::leading(bits, if overflows { 0 } else { most.leading_zeros() });
        // Above its trailing zeros, each factor is known for a run of bits; the shorter run counts.
        let run = |x: &KnownBits| x.known().trailing_ones() - x.trailing_zeros();
        let exact = self.trailing_zeros() + other.trailing_zeros() + run(self).min(run(other));
        let mask = ApInt::low_bits_set(bits, exact.min(bits));
        result.learn(&KnownBits::from(self.one.mul(&other.one)).map(|x| x.and(&mask)));
        result
    }

    fn udiv(&self, other: &KnownBits, flags: Flags) -> KnownBits {
        if self.is_zero() || other.is_zero() {
            return ApInt::zero(self.bits()).into();
        }
        let most = if other.is_non_zero() { self.max().udiv(&other.min()) } else { self.max() };
        Self::leading(self.bits(), most.leading_zeros()).with_exact_low_bits(self, other, flags)
    }

    fn sdiv(&self, other: &KnownBits, flags: Flags) -> KnownBits {
        let bits = self.bits();
        if (self.is_non_negative() && other.is_non_negative()) || self.is_zero() || other.is_zero()
        {
            return self.udiv(other, flags);
        }
        let exact = flags.contains(Flags::EXACT);
        let extreme = match (self.sign(), other.sign()) {
            (Some(true), Some(true)) => {
                match self.signed_min().sdiv_overflow(&other.signed_max()) {
                    (_, true) => Some(ApInt::signed_max(bits)),
                    (quotient, _) => Some(quotient),
                }
            }
            (Some(true), Some(false)) if exact || self.signed_max().neg().uge(&other.max()) => {
                Some(self.signed_min().sdiv(&other.min().umax(&ApInt::one(bits))))
            }
            (Some(false), Some(true))
                if self.is_non_zero() && (exact || self.min().uge(&other.signed_min().neg())) =>
            {
                Some(self.max().sdiv(&other.signed_max()))
            }
            _ => None,
        };
        let result = match extreme {
            Some(most) if most.is_negative() => Self::leading(bits, most.leading_ones()).not(),
            Some(most) => Self::leading(bits, most.leading_zeros()),
            None => Self::unknown(bits),
        };
        result.with_exact_low_bits(self, other, flags)
    }

    fn with_exact_low_bits(mut self, left: &KnownBits, right: &KnownBits, flags: Flags) -> Self {
        if !flags.contains(Flags::EXACT) {
            return self;
        }
        if left.one.bit(0) {
            self.one.set_bit(0, true);
        }
        let Some(most) = left.one.trailing_zeros().checked_sub(right.trailing_zeros()) else {
            return Self::impossible(self.bits());
        };
        if let Some(least) = left.trailing_zeros().checked_sub(right.one.trailing_zeros()) {
            self.learn(&Self::trailing(self.bits(), least));
            if least == most && least < self.bits() {
                self.one.set_bit(least, true);
            }
        }
        self
    }

    /// A remainder keeps the bits below the divisor's lowest one.
    fn remainder_low_bits(&self, other: &KnownBits) -> KnownBits {
        let kept = if other.is_zero() { 0 } else { other.trailing_zeros() };
        self.map(|mask| mask.and(&ApInt::low_bits_set(self.bits(), kept)))
    }

    fn urem(&self, other: &KnownBits) -> KnownBits {
        let mut result = self.remainder_low_bits(other);
        let is_mask = other.constant().is_some_and(ApInt::is_power_of_two);
        let leading = (other.leading_zeros() + u32::from(is_mask)).max(self.leading_zeros());
        result.learn(&Self::leading(self.bits(), leading));
        result
    }

    fn srem(&self, other: &KnownBits) -> KnownBits {
        let bits = self.bits();
        let mut result = self.remainder_low_bits(other);
        let mut leading = self.sign_bits().max(other.sign_bits());
        let mut is_zero = false;
        if let Some(low) = other.constant().and_then(ApInt::exact_log2) {
            (leading, is_zero) = (bits - low, self.trailing_zeros() >= low);
        }
        if self.is_non_negative() || is_zero {
            result.learn(&Self::leading(bits, leading));
        } else if self.is_negative() && result.is_non_zero() {
            result.learn(&Self::leading(bits, leading).not());
        }
        result
    }

    fn shift_by(&self, op: BinOp, flags: Flags, amount: u32) -> KnownBits {
        match op {
            BinOp::AShr => self.map(|mask| mask.ashr(amount)),
            BinOp::LShr => Self { zero: self.max().lshr(amount).not(), one: self.one.lshr(amount) },
            _ => {
                let mut result =
                    Self { zero: self.max().shl(amount).not(), one: self.one.shl(amount) };
                let lost = ApInt::high_bits_set(self.bits(), amount);
                if flags.contains(Flags::NSW) {
                    if self.zero.intersects(&lost) || (amount > 0 && flags.contains(Flags::NUW)) {
                        result.set_sign(false);
                    } else if self.one.intersects(&lost) {
                        result.set_sign(true);
                    }
                }
                result
            }
        }
    }

    /// What all shifts have in common that `amount` allows and that are not poison.
    pub fn shift(&self, op: BinOp, flags: Flags, amount: &KnownBits, moves: bool) -> KnownBits {
        let bits = self.bits();
        let least = (amount.min().limited(bits.into()) as u32).max(moves.into());
        if self.is_unknown() {
            let mut result = match op {
                BinOp::Shl => Self::trailing(bits, least),
                BinOp::LShr => Self::leading(bits, least),
                _ => Self::leading(bits, if least == bits { bits } else { 0 }),
            };
            if flags.contains(Flags::NUW | Flags::NSW) && least > 0 {
                result.set_sign(false);
            }
            return result;
        }
        let mut most = amount.max().limited(u64::from(bits) - 1) as u32;
        let (zeros, ones) = (self.one.leading_zeros(), self.zero.leading_zeros());
        for (flag, limit) in [
            (Flags::NUW | Flags::NSW, zeros.saturating_sub(1)),
            (Flags::NUW, zeros),
            (Flags::NSW, zeros.max(ones).saturating_sub(1)),
            (Flags::EXACT, self.one.trailing_zeros()),
        ] {
            most = if flags.contains(flag) { most.min(limit) } else { most };
        }
        let (never, always) = (amount.zero.low_u64() as u32, amount.one.low_u64() as u32);
        let mut result = Self::impossible(bits);
        for amount in (least..=most).filter(|n| n & never == 0 && n & always == always) {
            result = result.common(&self.shift_by(op, flags, amount));
            if result.is_unknown() {
                break;
            }
        }
        result.or_zero()
    }

    pub fn min_max(&self, kind: MinMax, other: &KnownBits) -> KnownBits {
        // Each kind is an unsigned maximum, once some bits are flipped.
        let flipped = KnownBits::from(kind.inverse().limit(self.bits()));
        let (a, b) = (self.xor(&flipped), other.xor(&flipped));
        let at_least = |x: &KnownBits, bound: ApInt| {
            let tied = ApInt::high_bits_set(x.bits(), x.zero.or(&bound).leading_ones());
            KnownBits { zero: x.zero.clone(), one: x.one.or(&bound.and(&tied)) }
        };
        let result = match (a.min().uge(&b.max()), b.min().uge(&a.max())) {
            (true, _) => a,
            (_, true) => b,
            _ => at_least(&a, b.min()).common(&at_least(&b, a.min())),
        };
        result.xor(&flipped)
    }

    /// A sum or a difference that stops at the ends of the range.
    pub fn saturating(&self, op: BinOp, signed: bool, other: &KnownBits) -> KnownBits {
        let (bits, is_add) = (self.bits(), op == BinOp::Add);
        let ends = |x: &KnownBits| {
            if signed { [x.signed_min(), x.signed_max()] } else { [x.min(), x.max()] }
        };
        let (left, mut right) = (ends(self), ends(other));
        if !is_add {
            right.reverse();
        }
        // For the least and the greatest result, the end that it stops at, if any.
        let [low, high] = [0, 1].map(|end| {
            let is_upward = if signed { !left[end].is_negative() } else { is_add };
            let limit = [[MinMax::UMin, MinMax::UMax], [MinMax::SMin, MinMax::SMax]]
                [usize::from(signed)][usize::from(is_upward)];
            evaluate_checked(op, signed, &left[end], &right[end])
                .1
                .then(|| KnownBits::from(limit.limit(bits)))
        });
        if let Some(limit) = low.clone().filter(|_| low == high) {
            return limit;
        }
        let exact = self.binary(op, if signed { Flags::NSW } else { Flags::NUW }, other);
        [low, high].iter().flatten().fold(exact, |known, limit| known.common(limit))
    }

    /// An associative operation over `count` values, of each of which this is known.
    pub fn repeated(&self, op: BinOp, count: u32) -> KnownBits {
        if count <= 1 {
            return self.clone();
        }
        let half = self.repeated(op, count / 2);
        let even = half.binary(op, Flags::empty(), &half);
        if count.is_multiple_of(2) { even } else { even.binary(op, Flags::empty(), self) }
    }

    pub fn abs(&self, min_is_poison: bool) -> KnownBits {
        let flags = if min_is_poison { Flags::NSW } else { Flags::empty() };
        let bits = self.bits();
        match self.sign() {
            Some(false) => self.clone(),
            Some(true) => KnownBits::from(ApInt::zero(bits)).binary(BinOp::Sub, flags, self),
            None => {
                let kept = ApInt::low_bits_set(bits, (self.trailing_zeros() + 1).min(bits));
                let mut result = self.map(|mask| mask.and(&kept));
                if min_is_poison || self.is_non_zero() {
                    result.set_sign(false);
                }
                result
            }
        }
    }

    /// The result of a comparison, if the known bits settle it.
    pub fn compare(&self, predicate: IntPredicate, other: &KnownBits) -> Option<bool> {
        use IntPredicate::*;
        match predicate {
            Eq if !self.common(&other.not()).is_unknown() => Some(false),
            Eq => Some(self.constant()? == other.constant()?),
            Ugt if self.max().ule(&other.min()) => Some(false),
            Ugt => self.min().ugt(&other.max()).then_some(true),
            Sgt => self.flip_sign().compare(Ugt, &other.flip_sign()),
            Ult | Slt => other.compare(predicate.swapped(), self),
            _ => self.compare(predicate.inverse(), other).map(|holds| !holds),
        }
    }
}
