//! Integers whose width is known only at run time: making, inspecting and resizing them.

mod arithmetic;
mod bitwise;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use num_bigint::BigUint;

/// A two's-complement integer of a fixed width. Operations say whether they read it as signed.
///
/// Both operands of a binary operation must have the same width.
#[derive(Clone, Eq)]
pub struct ApInt(Repr);

/// The width alone picks the variant and bits above it are zero, so equal values compare equal.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Repr {
    Narrow(u32, u64),
    Wide(u32, Rc<BigUint>),
}

use Repr::{Narrow, Wide};

/// Keeps the work on wide integers out of line, so that the rest is small enough to inline.
#[cold]
#[inline(never)]
fn rarely<T>(work: impl FnOnce() -> T) -> T {
    work()
}

/// The low `bits` bits set, for `bits` up to 64.
#[inline(always)]
fn narrow_mask(bits: u32) -> u64 {
    u64::MAX.unbounded_shr(64 - bits)
}

fn wide_mask(bits: u32) -> BigUint {
    (BigUint::from(1u32) << bits) - 1u32
}

impl ApInt {
    /// The widest integer type that LLVM allows.
    pub const MAX_BITS: u32 = 1 << 23;

    /// `value`, truncated or zero-extended to `bits`.
    #[inline]
    pub fn new(bits: u32, value: u64) -> ApInt {
        if bits <= 64 {
            ApInt::narrow(bits, value)
        } else {
            rarely(|| ApInt::from_big(bits, value.into()))
        }
    }

    #[inline(always)]
    fn narrow(bits: u32, value: u64) -> ApInt {
        ApInt(Narrow(bits, value & narrow_mask(bits)))
    }

    /// `value`, truncated or sign-extended to `bits`.
    pub fn from_i64(bits: u32, value: i64) -> ApInt {
        match bits {
            ..=64 => ApInt::new(bits, value as u64),
            _ => rarely(|| ApInt::new(64, value as u64).sext(bits)),
        }
    }

    pub fn from_u128(bits: u32, value: u128) -> ApInt {
        if bits <= 64 {
            ApInt::new(bits, value as u64)
        } else {
            ApInt::from_big(bits, value.into())
        }
    }

    /// From 64-bit words, lowest first, truncated or zero-extended to `bits`.
    pub fn from_words(bits: u32, words: &[u64]) -> ApInt {
        let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        ApInt::from_big(bits, BigUint::from_bytes_le(&bytes))
    }

    /// The 64-bit words, lowest first, up to the last that is not zero. There is at least one.
    pub fn to_words(&self) -> Vec<u64> {
        if self.is_zero() { vec![0] } else { self.big().to_u64_digits() }
    }

    pub fn from_bool(value: bool) -> ApInt {
        ApInt::new(1, value.into())
    }

    #[inline(never)]
    fn from_big(bits: u32, mut value: BigUint) -> ApInt {
        if bits <= 64 {
            return ApInt::new(bits, value.iter_u64_digits().next().unwrap_or(0));
        }
        if value.bits() > u64::from(bits) {
            value &= wide_mask(bits);
        }
        ApInt(Wide(bits, Rc::new(value)))
    }

    fn big(&self) -> Cow<'_, BigUint> {
        match &self.0 {
            Narrow(_, value) => Cow::Owned((*value).into()),
            Wide(_, value) => Cow::Borrowed(value),
        }
    }

    pub fn zero(bits: u32) -> ApInt {
        ApInt::new(bits, 0)
    }

    pub fn one(bits: u32) -> ApInt {
        ApInt::new(bits, 1)
    }

    pub fn all_ones(bits: u32) -> ApInt {
        ApInt::low_bits_set(bits, bits)
    }

    pub fn signed_min(bits: u32) -> ApInt {
        ApInt::one_bit_set(bits, bits.saturating_sub(1))
    }

    pub fn signed_max(bits: u32) -> ApInt {
        ApInt::low_bits_set(bits, bits.saturating_sub(1))
    }

    /// Reads unsigned digits into the fewest bits that hold them, and at least one.
    ///
    /// Gives `None` for no digits, a bad digit, or a value wider than [`ApInt::MAX_BITS`].
    pub fn parse(digits: &[u8], radix: u32) -> Option<ApInt> {
        let mut narrow = Some(0u64);
        for &byte in digits {
            let digit = char::from(byte).to_digit(radix)?;
            narrow =
                narrow.and_then(|sum| sum.checked_mul(radix.into())?.checked_add(digit.into()));
        }
        if let Some(value) = narrow {
            let bits = (64 - value.leading_zeros()).max(1);
            return (!digits.is_empty()).then(|| ApInt::new(bits, value));
        }
        let digits = &digits[digits.iter().take_while(|&&byte| byte == b'0').count()..];
        if (digits.len() as u64 - 1) * u64::from(radix.ilog2()) > ApInt::MAX_BITS.into() {
            return None;
        }
        let value = parse_wide(digits, radix)?;
        let bits = u32::try_from(value.bits()).ok().filter(|&bits| bits <= ApInt::MAX_BITS)?;
        Some(ApInt::from_big(bits, value))
    }

    #[inline]
    pub fn bits(&self) -> u32 {
        match self.0 {
            Narrow(bits, _) | Wide(bits, _) => bits,
        }
    }

    /// The bits needed to hold the value as unsigned; 0 for zero.
    pub fn active_bits(&self) -> u32 {
        match &self.0 {
            Narrow(_, value) => 64 - value.leading_zeros(),
            Wide(_, value) => rarely(|| value.bits() as u32),
        }
    }

    /// The bits needed to hold the value as signed, the sign included.
    pub fn significant_bits(&self) -> u32 {
        self.bits() - self.sign_bits() + 1
    }

    pub fn to_u64(&self) -> Option<u64> {
        match self.0 {
            Narrow(_, value) => Some(value),
            Wide(..) => rarely(|| (self.active_bits() <= 64).then(|| self.low_u64())),
        }
    }

    pub fn to_u32(&self) -> Option<u32> {
        self.to_u64()?.try_into().ok()
    }

    pub fn to_i64(&self) -> Option<i64> {
        match self.0 {
            Narrow(bits, value) => Some(sign_extend(bits, value)),
            Wide(..) => rarely(|| (self.significant_bits() <= 64).then(|| self.low_u64() as i64)),
        }
    }

    /// The unsigned value, or `limit` if it is larger.
    pub fn limited(&self, limit: u64) -> u64 {
        self.to_u64().map_or(limit, |value| value.min(limit))
    }

    #[inline]
    pub fn low_u64(&self) -> u64 {
        match &self.0 {
            Narrow(_, value) => *value,
            Wide(_, value) => rarely(|| value.iter_u64_digits().next().unwrap_or(0)),
        }
    }

    pub fn low_u128(&self) -> u128 {
        let high = match &self.0 {
            Narrow(..) => 0,
            Wide(_, value) => value.iter_u64_digits().nth(1).unwrap_or(0),
        };
        u128::from(high) << 64 | u128::from(self.low_u64())
    }

    pub fn is_zero(&self) -> bool {
        self.to_u64() == Some(0)
    }

    pub fn is_one(&self) -> bool {
        self.to_u64() == Some(1)
    }

    pub fn is_all_ones(&self) -> bool {
        match self.0 {
            Narrow(bits, value) => value == narrow_mask(bits),
            Wide(bits, _) => rarely(|| self.count_ones() == bits),
        }
    }

    pub fn is_negative(&self) -> bool {
        self.bit(self.bits().wrapping_sub(1))
    }

    pub fn is_strictly_positive(&self) -> bool {
        !self.is_negative() && !self.is_zero()
    }

    pub fn is_signed_min(&self) -> bool {
        self.is_negative() && self.is_power_of_two()
    }

    pub fn is_signed_max(&self) -> bool {
        !self.is_negative() && self.count_ones() + 1 == self.bits()
    }

    pub fn zext(&self, bits: u32) -> ApInt {
        debug_assert!(bits >= self.bits());
        self.zext_or_trunc(bits)
    }

    pub fn sext(&self, bits: u32) -> ApInt {
        debug_assert!(bits >= self.bits());
        self.sext_or_trunc(bits)
    }

    pub fn trunc(&self, bits: u32) -> ApInt {
        debug_assert!(bits <= self.bits());
        self.zext_or_trunc(bits)
    }

    pub fn zext_or_trunc(&self, bits: u32) -> ApInt {
        if bits <= 64 {
            ApInt::new(bits, self.low_u64())
        } else {
            rarely(|| ApInt::from_big(bits, self.big().into_owned()))
        }
    }

    pub fn sext_or_trunc(&self, bits: u32) -> ApInt {
        match self.0 {
            Narrow(own, value) if bits <= 64 => ApInt::new(bits, sign_extend(own, value) as u64),
            _ => rarely(|| match bits > self.bits() && self.is_negative() {
                true => self.not().zext(bits).not(),
                false => self.zext_or_trunc(bits),
            }),
        }
    }

    pub fn write_decimal(&self, out: &mut Vec<u8>, signed: bool) {
        if signed && self.is_negative() {
            out.push(b'-');
            return self.neg().write_decimal(out, false);
        }
        match self.to_u64() {
            Some(value) => out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes()),
            None => out.extend_from_slice(self.big().to_str_radix(10).as_bytes()),
        }
    }

    pub fn to_decimal(&self, signed: bool) -> String {
        let mut digits = Vec::new();
        self.write_decimal(&mut digits, signed);
        String::from_utf8_lossy(&digits).into_owned()
    }
}

#[inline(always)]
fn sign_extend(bits: u32, value: u64) -> i64 {
    let unused = 64 - bits.max(1);
    (value as i64) << unused >> unused
}

/// Halves long numbers, since reading digit by digit takes quadratic time.
fn parse_wide(digits: &[u8], radix: u32) -> Option<BigUint> {
    if digits.len() <= 4096 || radix.is_power_of_two() {
        return BigUint::parse_bytes(digits, radix);
    }
    let (high, low) = digits.split_at(digits.len() / 2);
    let scale = BigUint::from(radix).pow(low.len() as u32);
    Some(parse_wide(high, radix)? * scale + parse_wide(low, radix)?)
}

impl PartialEq for ApInt {
    fn eq(&self, other: &ApInt) -> bool {
        match (&self.0, &other.0) {
            (Narrow(bits, value), Narrow(other_bits, other)) => {
                bits == other_bits && value == other
            }
            _ => rarely(|| self.0 == other.0),
        }
    }
}

impl Hash for ApInt {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl fmt::Debug for ApInt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "i{} {}", self.bits(), self.to_decimal(true))
    }
}
