//! Logic, shifts, masks and bit counts.

use std::rc::Rc;

use num_bigint::BigUint;

use super::{ApInt, Narrow, Wide, narrow_mask, rarely, sign_extend, wide_mask};

impl ApInt {
    /// The low `count` bits set.
    #[inline]
    pub fn low_bits_set(bits: u32, count: u32) -> ApInt {
        match bits {
            ..=64 => ApInt(Narrow(bits, narrow_mask(count.min(bits)))),
            _ => rarely(|| ApInt::from_big(bits, wide_mask(count.min(bits)))),
        }
    }

    /// The high `count` bits set.
    pub fn high_bits_set(bits: u32, count: u32) -> ApInt {
        ApInt::low_bits_set(bits, bits.saturating_sub(count)).not()
    }

    /// The bits from `start` up to, but not including, `end` set.
    pub fn bits_set(bits: u32, start: u32, end: u32) -> ApInt {
        ApInt::low_bits_set(bits, end.saturating_sub(start)).shl(start)
    }

    pub fn one_bit_set(bits: u32, index: u32) -> ApInt {
        match bits {
            ..=64 => ApInt::new(bits, 1u64.unbounded_shl(index)),
            _ => rarely(|| ApInt::one(bits).shl(index)),
        }
    }

    /// `pattern` repeated until it fills `bits`.
    pub fn splat(bits: u32, pattern: &ApInt) -> ApInt {
        let mut value = pattern.zext_or_trunc(bits);
        let mut filled = pattern.bits().max(1);
        while filled < bits {
            value = value.or(&value.shl(filled));
            filled *= 2;
        }
        value
    }

    pub fn and(&self, other: &ApInt) -> ApInt {
        self.combine(other, |a, b| a & b, |a, b| a & b)
    }

    pub fn or(&self, other: &ApInt) -> ApInt {
        self.combine(other, |a, b| a | b, |a, b| a | b)
    }

    pub fn xor(&self, other: &ApInt) -> ApInt {
        self.combine(other, |a, b| a ^ b, |a, b| a ^ b)
    }

    #[inline]
    pub fn not(&self) -> ApInt {
        match self.0 {
            Narrow(bits, value) => ApInt(Narrow(bits, value ^ narrow_mask(bits))),
            Wide(..) => rarely(|| self.xor(&ApInt::all_ones(self.bits()))),
        }
    }

    /// Whether some bit is set in both.
    pub fn intersects(&self, other: &ApInt) -> bool {
        match (&self.0, &other.0) {
            (Narrow(_, a), Narrow(_, b)) => a & b != 0,
            _ => rarely(|| !self.and(other).is_zero()),
        }
    }

    /// Whether every bit set here is set in `other`.
    pub fn is_subset_of(&self, other: &ApInt) -> bool {
        match (&self.0, &other.0) {
            (Narrow(_, a), Narrow(_, b)) => a & b == *a,
            _ => rarely(|| self.and(other) == *self),
        }
    }

    /// Like the other shifts, this moves every bit out when `amount` is the width or more.
    pub fn shl(&self, amount: u32) -> ApInt {
        match &self.0 {
            &Narrow(bits, value) => ApInt::narrow(bits, value.unbounded_shl(amount)),
            Wide(bits, value) => rarely(|| ApInt::from_big(*bits, &**value << amount.min(*bits))),
        }
    }

    pub fn lshr(&self, amount: u32) -> ApInt {
        match &self.0 {
            &Narrow(bits, value) => ApInt(Narrow(bits, value.unbounded_shr(amount))),
            Wide(bits, value) => rarely(|| ApInt::from_big(*bits, &**value >> amount)),
        }
    }

    pub fn ashr(&self, amount: u32) -> ApInt {
        match self.0 {
            Narrow(bits, value) => {
                ApInt::narrow(bits, (sign_extend(bits, value) >> amount.min(63)) as u64)
            }
            Wide(..) if self.is_negative() => rarely(|| self.not().lshr(amount).not()),
            Wide(..) => self.lshr(amount),
        }
    }

    pub fn rotate_left(&self, amount: u32) -> ApInt {
        let amount = amount % self.bits().max(1);
        self.shl(amount).or(&self.lshr(self.bits() - amount))
    }

    pub fn rotate_right(&self, amount: u32) -> ApInt {
        self.rotate_left(self.bits() - amount % self.bits().max(1))
    }

    /// The bytes in reverse order. The width must be a whole number of bytes.
    pub fn swap_bytes(&self) -> ApInt {
        self.reverse_bytes(u64::swap_bytes, |byte| byte)
    }

    pub fn reverse_bits(&self) -> ApInt {
        self.reverse_bytes(u64::reverse_bits, u8::reverse_bits)
    }

    fn reverse_bytes(&self, narrow: fn(u64) -> u64, each_byte: fn(u8) -> u8) -> ApInt {
        let bits = self.bits();
        if let Narrow(_, value) = self.0 {
            return ApInt::new(64, narrow(value)).lshr(64 - bits).trunc(bits);
        }
        let reversed: Vec<u8> = self.to_le_bytes().into_iter().rev().map(each_byte).collect();
        let padding = bits.next_multiple_of(8) - bits;
        ApInt::from_big(bits, BigUint::from_bytes_le(&reversed) >> padding)
    }

    /// Every byte of the width, least significant first.
    pub fn to_le_bytes(&self) -> Vec<u8> {
        let mut bytes = self.big().to_bytes_le();
        bytes.resize(self.bits().div_ceil(8) as usize, 0);
        bytes
    }

    pub fn from_le_bytes(bits: u32, bytes: &[u8]) -> ApInt {
        ApInt::from_big(bits, BigUint::from_bytes_le(bytes))
    }

    pub fn bit(&self, index: u32) -> bool {
        match &self.0 {
            Narrow(_, value) => index < 64 && value >> index & 1 == 1,
            Wide(_, value) => rarely(|| value.bit(index.into())),
        }
    }

    /// Changes one bit. An index past the width changes nothing.
    pub fn set_bit(&mut self, index: u32, on: bool) {
        match &mut self.0 {
            Narrow(bits, value) if index < *bits => {
                *value = *value & !(1 << index) | u64::from(on) << index;
            }
            Wide(bits, value) if index < *bits => {
                rarely(|| Rc::make_mut(value).set_bit(index.into(), on));
            }
            _ => {}
        }
    }

    /// The `count` bits that begin at `start`, as an integer of that width.
    pub fn extract_bits(&self, count: u32, start: u32) -> ApInt {
        self.lshr(start).zext_or_trunc(count)
    }

    /// A copy with `field` written over the bits that begin at `start`.
    pub fn insert_bits(&self, field: &ApInt, start: u32) -> ApInt {
        let hole = ApInt::low_bits_set(self.bits(), field.bits()).shl(start).not();
        self.and(&hole).or(&field.zext_or_trunc(self.bits()).shl(start))
    }

    /// This value as the high bits, and `low` as the low bits, of a wider one.
    pub fn concat(&self, low: &ApInt) -> ApInt {
        low.zext(self.bits() + low.bits()).insert_bits(self, low.bits())
    }

    pub fn count_ones(&self) -> u32 {
        match &self.0 {
            Narrow(_, value) => value.count_ones(),
            Wide(_, value) => rarely(|| value.count_ones() as u32),
        }
    }

    pub fn leading_zeros(&self) -> u32 {
        self.bits() - self.active_bits()
    }

    pub fn leading_ones(&self) -> u32 {
        match self.0 {
            Narrow(bits, value) => value.unbounded_shl(64 - bits).leading_ones(),
            Wide(..) => rarely(|| self.not().leading_zeros()),
        }
    }

    pub fn trailing_zeros(&self) -> u32 {
        match &self.0 {
            Narrow(bits, value) => value.trailing_zeros().min(*bits),
            Wide(bits, value) => rarely(|| value.trailing_zeros().map_or(*bits, |it| it as u32)),
        }
    }

    pub fn trailing_ones(&self) -> u32 {
        match self.0 {
            Narrow(_, value) => value.trailing_ones(),
            Wide(..) => rarely(|| self.not().trailing_zeros()),
        }
    }

    /// How many of the top bits equal the sign bit, itself included.
    pub fn sign_bits(&self) -> u32 {
        if self.is_negative() { self.leading_ones() } else { self.leading_zeros() }
    }

    pub fn is_power_of_two(&self) -> bool {
        match self.0 {
            Narrow(_, value) => value.is_power_of_two(),
            Wide(..) => self.count_ones() == 1,
        }
    }

    pub fn is_negated_power_of_two(&self) -> bool {
        self.is_negative() && self.neg().is_power_of_two()
    }

    /// Whether the value is one or more ones at the low end, and nothing else.
    pub fn is_mask(&self) -> bool {
        !self.is_zero() && self.count_ones() == self.active_bits()
    }

    /// The logarithm rounded down, or `None` for zero.
    pub fn log2(&self) -> Option<u32> {
        self.active_bits().checked_sub(1)
    }

    pub fn exact_log2(&self) -> Option<u32> {
        self.log2().filter(|_| self.is_power_of_two())
    }

    /// The logarithm rounded up; the width for zero.
    pub fn ceil_log2(&self) -> u32 {
        self.add_i64(-1).active_bits()
    }
}
