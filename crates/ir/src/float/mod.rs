//! Floating-point values in each of the IR's formats: their encoding and classes.

mod arithmetic;
mod convert;
mod literal;
#[cfg(test)]
mod tests;

pub use rustc_apfloat::Round;

pub use self::literal::parse_double;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatKind {
    Half,
    BFloat,
    Float,
    Double,
    X86Fp80,
    Fp128,
    /// The sum of two doubles. The low 64 bits hold the larger, which decides sign and class.
    PpcFp128,
}

impl FloatKind {
    pub const fn bits(self) -> u32 {
        match self {
            FloatKind::Half | FloatKind::BFloat => 16,
            FloatKind::Float => 32,
            FloatKind::Double => 64,
            FloatKind::X86Fp80 => 80,
            FloatKind::Fp128 | FloatKind::PpcFp128 => 128,
        }
    }

    /// The bits of the significand, the leading one included.
    pub fn precision(self) -> u32 {
        if self == FloatKind::PpcFp128 { 106 } else { self.fraction_bits() + 1 }
    }

    /// The exponent of the largest finite value.
    pub fn max_exponent(self) -> i32 {
        (1 << (self.exponent_bits() - 1)) - 1
    }

    /// The exponent of the smallest normal value.
    pub fn min_exponent(self) -> i32 {
        1 - self.max_exponent() + if self == FloatKind::PpcFp128 { 53 } else { 0 }
    }

    const fn exponent_bits(self) -> u32 {
        match self {
            FloatKind::Half => 5,
            FloatKind::BFloat | FloatKind::Float => 8,
            FloatKind::Double | FloatKind::PpcFp128 => 11,
            FloatKind::X86Fp80 | FloatKind::Fp128 => 15,
        }
    }

    fn fraction_bits(self) -> u32 {
        match self {
            FloatKind::Half => 10,
            FloatKind::BFloat => 7,
            FloatKind::Float => 23,
            FloatKind::Double | FloatKind::PpcFp128 => 52,
            FloatKind::X86Fp80 => 63,
            FloatKind::Fp128 => 112,
        }
    }

    /// Every test of a value's class needs the first two masks, so they are worked out ahead.
    const SIGN_AND_EXPONENT: [(u128, u128); 7] = {
        use FloatKind::*;
        const fn masks(kind: FloatKind) -> (u128, u128) {
            let sign = 1 << if matches!(kind, PpcFp128) { 63 } else { kind.bits() - 1 };
            (sign, sign - (sign >> kind.exponent_bits()))
        }
        [
            masks(Half),
            masks(BFloat),
            masks(Float),
            masks(Double),
            masks(X86Fp80),
            masks(Fp128),
            masks(PpcFp128),
        ]
    };

    fn sign_mask(self) -> u128 {
        let (sign, _) = Self::SIGN_AND_EXPONENT[self as usize];
        sign
    }

    fn exponent_mask(self) -> u128 {
        let (_, exponent) = Self::SIGN_AND_EXPONENT[self as usize];
        exponent
    }

    fn fraction_mask(self) -> u128 {
        (1 << self.fraction_bits()) - 1
    }

    fn quiet_mask(self) -> u128 {
        1 << (self.fraction_bits() - 1)
    }

    /// The leading one of the significand, which only the x87 format stores.
    fn integer_mask(self) -> u128 {
        u128::from(self == FloatKind::X86Fp80) << 63
    }
}

/// A floating-point value. Two are equal when their formats and bits are; see also `compare`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ApFloat {
    kind: FloatKind,
    /// Low half first. A `u128` would double the alignment of everything that holds a value.
    halves: [u64; 2],
}

#[expect(clippy::should_implement_trait, reason = "named as the instructions are, like `ApInt`")]
impl ApFloat {
    /// Takes the layout of a `bitcast` to an integer.
    pub fn from_bits(kind: FloatKind, bits: u128) -> ApFloat {
        let mut bits = bits & u128::MAX >> (128 - kind.bits());
        if kind == FloatKind::X86Fp80 {
            // LLVM reads an unnormal as a NaN, and a pseudo-denormal as the normal that it equals.
            match (bits & kind.exponent_mask() != 0, bits & kind.integer_mask() != 0) {
                (true, false) => bits |= kind.exponent_mask(),
                (false, true) => bits |= 1 << 64,
                _ => {}
            }
        }
        ApFloat { kind, halves: [bits as u64, (bits >> 64) as u64] }
    }

    pub fn to_bits(self) -> u128 {
        u128::from(self.halves[1]) << 64 | u128::from(self.halves[0])
    }

    pub fn kind(self) -> FloatKind {
        self.kind
    }

    pub fn zero(kind: FloatKind) -> ApFloat {
        ApFloat::from_bits(kind, 0)
    }

    pub fn one(kind: FloatKind) -> ApFloat {
        ApFloat::power_of_two(kind, 0)
    }

    /// For an exponent in the normal range.
    fn power_of_two(kind: FloatKind, exponent: i32) -> ApFloat {
        let biased = u128::from((exponent + kind.max_exponent()).unsigned_abs());
        let field = biased << kind.exponent_mask().trailing_zeros();
        ApFloat::from_bits(kind, field | kind.integer_mask())
    }

    pub fn infinity(kind: FloatKind) -> ApFloat {
        ApFloat::from_bits(kind, kind.exponent_mask() | kind.integer_mask())
    }

    /// The positive quiet NaN with no payload.
    pub fn nan(kind: FloatKind) -> ApFloat {
        ApFloat::from_bits(kind, ApFloat::infinity(kind).to_bits() | kind.quiet_mask())
    }

    pub fn largest(kind: FloatKind) -> ApFloat {
        let bits = match kind {
            FloatKind::X86Fp80 => kind.exponent_mask() - 1,
            FloatKind::PpcFp128 => 0x7C8F_FFFF_FFFF_FFFE_7FEF_FFFF_FFFF_FFFF,
            _ => ApFloat::infinity(kind).to_bits() - 1,
        };
        ApFloat::from_bits(kind, bits)
    }

    /// The smallest positive value, which is denormal.
    pub fn smallest(kind: FloatKind) -> ApFloat {
        ApFloat::from_bits(kind, 1)
    }

    pub fn smallest_normal(kind: FloatKind) -> ApFloat {
        ApFloat::power_of_two(kind, kind.min_exponent())
    }

    fn magnitude(self) -> u128 {
        self.to_bits() & (self.kind.sign_mask() - 1)
    }

    /// Whether the sign bit is set, as it is in `-0.0` and some NaNs.
    pub fn is_negative(self) -> bool {
        self.to_bits() & self.kind.sign_mask() != 0
    }

    /// Whether the value is a zero of either sign.
    pub fn is_zero(self) -> bool {
        self.magnitude() == 0
    }

    pub fn is_positive_zero(self) -> bool {
        self.is_zero() && !self.is_negative()
    }

    pub fn is_negative_zero(self) -> bool {
        self.is_zero() && self.is_negative()
    }

    pub fn is_finite(self) -> bool {
        self.magnitude() < self.kind.exponent_mask()
    }

    pub fn is_infinite(self) -> bool {
        self.magnitude() == self.kind.exponent_mask() | self.kind.integer_mask()
    }

    pub fn is_nan(self) -> bool {
        !self.is_finite() && !self.is_infinite()
    }

    pub fn is_signaling(self) -> bool {
        self.is_nan() && self.to_bits() & self.kind.quiet_mask() == 0
    }

    pub fn is_denormal(self) -> bool {
        !self.is_zero() && self.to_bits() & self.kind.exponent_mask() == 0
    }

    pub fn is_normal(self) -> bool {
        self.is_finite() && self.to_bits() & self.kind.exponent_mask() != 0
    }

    /// A NaN made quiet; any other value unchanged.
    pub fn quieted(self) -> ApFloat {
        let quiet = if self.is_nan() { self.kind.quiet_mask() } else { 0 };
        ApFloat::from_bits(self.kind, self.to_bits() | quiet)
    }

    pub fn negated_if(self, negate: bool) -> ApFloat {
        if negate { self.neg() } else { self }
    }

    pub fn neg(self) -> ApFloat {
        let second_sign = u128::from(self.kind == FloatKind::PpcFp128) << 127;
        let bits = self.to_bits() ^ self.kind.sign_mask() ^ second_sign;
        ApFloat { halves: [bits as u64, (bits >> 64) as u64], ..self }
    }

    pub fn abs(self) -> ApFloat {
        self.negated_if(self.is_negative())
    }

    pub fn copy_sign(self, sign: ApFloat) -> ApFloat {
        self.negated_if(self.is_negative() != sign.is_negative())
    }
}

/// Evaluates `$body` with `$F` naming the `rustc_apfloat` type of `$kind`.
///
/// `ppc` is for the one format that cannot take part in every operation.
macro_rules! with_format {
    ($kind:expr, $F:ident => $body:expr) => {
        with_format!($kind, $F => $body, ppc => {
            type $F = rustc_apfloat::ppc::DoubleDouble;
            $body
        })
    };
    ($kind:expr, $F:ident => $body:expr, ppc => $ppc:expr) => {{
        use rustc_apfloat::ieee;
        match $kind {
            FloatKind::Half => { type $F = ieee::Half; $body }
            FloatKind::BFloat => { type $F = ieee::BFloat; $body }
            FloatKind::Float => { type $F = ieee::Single; $body }
            FloatKind::Double => { type $F = ieee::Double; $body }
            FloatKind::X86Fp80 => { type $F = ieee::X87DoubleExtended; $body }
            FloatKind::Fp128 => { type $F = ieee::Quad; $body }
            FloatKind::PpcFp128 => $ppc,
        }
    }};
}

use with_format;
