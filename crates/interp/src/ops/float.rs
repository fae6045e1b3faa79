//! Floating-point arithmetic, with fast-math flags and the function's denormal mode.
//!
//! Every operation is done on doubles and rounded. For the basic ones that gives the correctly
//! rounded result in the narrower types too, since a double has more than twice their digits.

use smallvec::SmallVec;
use wavepass_ir::{ApFloat, ApInt, Flags, FloatKind, FloatPredicate};

use super::math::Math;
use crate::Scalar;
use crate::scalar::Taint;

/// How one instruction treats floats of one kind.
#[derive(Clone, Copy)]
pub struct Floats {
    pub kind: FloatKind,
    pub flags: Flags,
    /// Whether subnormal numbers are taken for zero.
    pub flushes: bool,
    /// Whether the instruction allows an error, as with `!fpmath`.
    pub is_approximate: bool,
}

const REWRITING: Flags = Flags::REASSOC.union(Flags::ARCP).union(Flags::CONTRACT).union(Flags::AFN);

pub fn value_of(kind: FloatKind, bits: &ApInt) -> f64 {
    match kind {
        FloatKind::Float => f32::from_bits(bits.low_u64() as u32).into(),
        FloatKind::Double => f64::from_bits(bits.low_u64()),
        _ => ApFloat::from_bits(kind, bits.low_u128()).to_f64(),
    }
}

pub fn bits_of(kind: FloatKind, value: f64) -> ApInt {
    match kind {
        _ if value.is_nan() => from_apfloat(ApFloat::nan(kind)),
        FloatKind::Float => ApInt::new(32, (value as f32).to_bits().into()),
        FloatKind::Double => ApInt::new(64, value.to_bits()),
        _ => from_apfloat(ApFloat::from_f64(kind, value)),
    }
}

pub fn from_apfloat(value: ApFloat) -> ApInt {
    ApInt::from_u128(value.kind().bits(), value.to_bits())
}

/// On small whole numbers and their halves, floats of every kind behave as the reals do.
#[inline]
fn is_plain(number: f64) -> bool {
    let halves = 2.0 * number.abs();
    (1.0..=64.0).contains(&halves) && f64::from(halves as u8) == halves
}

impl Floats {
    pub fn plain(kind: FloatKind) -> Self {
        Self { kind, flags: Flags::empty(), flushes: false, is_approximate: false }
    }

    pub fn apfloat(self, value: &Scalar) -> ApFloat {
        ApFloat::from_bits(self.kind, value.bits.low_u128())
    }

    fn is_flushed(self, value: f64) -> bool {
        self.flushes && value != 0.0 && value.abs() < ApFloat::smallest_normal(self.kind).to_f64()
    }

    #[inline]
    pub fn read(self, value: &Scalar) -> f64 {
        let number = value_of(self.kind, &value.bits);
        if self.is_flushed(number) { 0f64.copysign(number) } else { number }
    }

    /// Zero in place of a subnormal number, if the mode says so.
    pub fn flushed(self, value: &Scalar) -> Scalar {
        match self.is_flushed(value_of(self.kind, &value.bits)) {
            true => Scalar::derived(bits_of(self.kind, self.read(value)), &[value]),
            false => value.clone(),
        }
    }

    #[inline]
    pub fn read_all(self, values: &[&Scalar]) -> SmallVec<[f64; 4]> {
        values.iter().map(|it| self.read(it)).collect()
    }

    /// Applies what the flags promise of an operand or a result with this value.
    #[inline]
    pub fn promised(self, result: Scalar, number: f64) -> Scalar {
        let is_broken = self.flags.contains(Flags::NNAN) && number.is_nan()
            || self.flags.contains(Flags::NINF) && number.is_infinite();
        result
            .poisoned_if(is_broken)
            .loosened_if(self.is_flushed(number))
            .tainted_if(Taint::ANY_SIGN, self.flags.contains(Flags::NSZ) && number == 0.0)
            .tainted_if(Taint::ROUNDED, !is_plain(number))
    }

    /// Applies what the flags promise of each of the float `operands`.
    #[inline]
    pub fn checked(self, result: Scalar, operands: &[&Scalar]) -> Scalar {
        operands
            .iter()
            .fold(result, |result, it| self.promised(result, value_of(self.kind, &it.bits)))
    }

    /// Rounds `number`, which was computed from `inputs`.
    #[inline]
    pub fn result(self, number: f64, inputs: &[&Scalar]) -> Scalar {
        let mut bits = bits_of(self.kind, number);
        let rounded = value_of(self.kind, &bits);
        if self.is_flushed(rounded) {
            bits = bits_of(self.kind, 0f64.copysign(rounded));
        }
        let mut result = Scalar::derived(bits, inputs);
        result.taint.set(Taint::ANY_NAN, number.is_nan());
        self.promised(result, rounded)
            .loosened_if(self.is_approximate)
            .tainted_if(Taint::REWRITABLE, self.flags.intersects(REWRITING))
    }

    pub fn apply(self, math: Math, operands: &[&Scalar]) -> Scalar {
        let numbers = self.read_all(operands);
        let (number, is_settled) = math.evaluate(self.kind, &numbers);
        // Whether a signalling NaN acts as a quiet one is left open.
        let has_signal =
            || !number.is_nan() && operands.iter().any(|it| self.apfloat(it).is_signaling());
        let is_loose = !is_settled || numbers.iter().any(|it| it.is_nan()) && has_signal();
        self.checked(self.result(number, operands), operands).loosened_if(is_loose)
    }

    /// `value` times two to the power `exponent`.
    pub fn scale(self, value: &Scalar, exponent: &Scalar) -> Scalar {
        let far = if exponent.bits.is_negative() { i64::MIN } else { i64::MAX };
        let power = exponent.bits.to_i64().unwrap_or(far).clamp(-10_000, 10_000) as i32;
        let scaled = ApFloat::from_f64(self.kind, self.read(value)).scalbn(power);
        self.checked(self.result(scaled.to_f64(), &[value, exponent]), &[value])
    }

    /// The fraction and the exponent, which is zero for an infinity or a NaN.
    pub fn split(self, value: &Scalar, exponent_width: u32) -> (Scalar, Scalar) {
        let number = self.read(value);
        let (fraction, exponent) =
            if number.is_finite() { libm::frexp(number) } else { (number, 0) };
        let exponent = Scalar::derived(ApInt::from_i64(exponent_width, exponent.into()), &[value]);
        (self.checked(self.result(fraction, &[value]), &[value]), self.checked(exponent, &[value]))
    }

    pub fn compare(self, predicate: FloatPredicate, a: &Scalar, b: &Scalar) -> Scalar {
        let holds = predicate.holds(self.read(a).partial_cmp(&self.read(b)));
        let result = Scalar::derived(ApInt::from_bool(holds), &[a, b]);
        Self { flags: self.flags - Flags::NSZ, ..self }.checked(result, &[a, b])
    }

    /// `magnitude` with the sign bit that `sign` makes of its own. All other bits stay as they are.
    pub fn with_sign(self, magnitude: &Scalar, sign: impl Fn(bool) -> bool) -> Scalar {
        let mut result = magnitude.clone();
        result.bits.set_bit(self.kind.bits() - 1, sign(magnitude.bits.is_negative()));
        Self { flushes: false, ..self }.checked(result, &[magnitude])
    }

    /// The bit of the value's class in the mask of `llvm.is.fpclass`.
    pub fn class(self, value: &Scalar) -> u32 {
        let number = self.apfloat(value);
        let from_zero =
            [number.is_zero(), number.is_denormal(), number.is_normal(), number.is_infinite()];
        match from_zero.iter().position(|&holds| holds) {
            None => u32::from(!number.is_signaling()),
            Some(steps) if number.is_negative() => 5 - steps as u32,
            Some(steps) => 6 + steps as u32,
        }
    }

    pub fn is_in_classes(self, value: &Scalar, mask: &Scalar) -> Scalar {
        let tells_nans_apart =
            value.taint.contains(Taint::ANY_NAN) && matches!(mask.low() & 3, 1 | 2);
        Scalar::derived(ApInt::from_bool(mask.low() >> self.class(value) & 1 == 1), &[value, mask])
            .loosened_if(tells_nans_apart)
    }
}
