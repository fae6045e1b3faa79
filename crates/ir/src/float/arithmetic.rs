//! Arithmetic, rounded to nearest with ties to even, and comparison.

use std::cmp::Ordering;

use rustc_apfloat::{Float, Round};

use super::{ApFloat, FloatKind, with_format};

/// Runs an expression on the `rustc_apfloat` forms of the named values, which share one format.
macro_rules! evaluate {
    ($first:ident $(, $rest:ident)* => $body:expr) => {
        ApFloat::from_bits($first.kind, with_format!($first.kind, F => {
            let $first = F::from_bits($first.to_bits());
            $(let $rest = F::from_bits($rest.to_bits());)*
            $body.to_bits()
        }))
    };
}

#[expect(clippy::should_implement_trait, reason = "named as the instructions are, like `ApInt`")]
impl ApFloat {
    pub fn add(self, other: ApFloat) -> ApFloat {
        let this = self;
        evaluate!(this, other => (this + other).value)
    }

    pub fn sub(self, other: ApFloat) -> ApFloat {
        // A NaN operand is passed on with its sign unchanged.
        self.add(other.negated_if(!other.is_nan()))
    }

    pub fn mul(self, other: ApFloat) -> ApFloat {
        let this = self;
        evaluate!(this, other => (this * other).value)
    }

    pub fn div(self, other: ApFloat) -> ApFloat {
        let this = self;
        evaluate!(this, other => (this / other).value)
    }

    /// The remainder with the sign of `self`, as `frem` and C's `fmod` give.
    pub fn rem(self, other: ApFloat) -> ApFloat {
        // The result is exact, so the widest format serves them all.
        ApFloat::from_quad(self.kind, self.exact().c_fmod(other.exact()).value).0
    }

    /// `self * factor + addend`, rounded once.
    pub fn fma(self, factor: ApFloat, addend: ApFloat) -> ApFloat {
        let this = self;
        evaluate!(this, factor, addend => this.mul_add(factor, addend).value)
    }

    /// `self` times two to the power `exponent`.
    pub fn scalbn(self, exponent: i32) -> ApFloat {
        ApFloat::from_quad(self.kind, self.exact().scalbn(exponent)).0
    }

    /// A fraction of magnitude in [0.5, 1) and the power of two that scales it back.
    ///
    /// The power is 0 for zeros, infinities and NaNs.
    pub fn frexp(self) -> (ApFloat, i32) {
        let exponent = self.ilogb().map_or(0, |exponent| exponent + 1);
        (self.scalbn(-exponent), exponent)
    }

    /// The exponent of the leading one of a finite value other than zero.
    pub fn ilogb(self) -> Option<i32> {
        (self.is_finite() && !self.is_zero()).then(|| self.exact().ilogb())
    }

    /// The reciprocal, if it is exact and neither it nor the value is denormal.
    pub fn exact_inverse(self) -> Option<ApFloat> {
        let (fraction, exponent) = self.frexp();
        let inverse = fraction.scalbn(2 - exponent);
        (fraction.abs().is_exactly(0.5) && self.is_normal() && inverse.is_normal())
            .then_some(inverse)
    }

    pub fn round_to_integral(self, round: Round) -> ApFloat {
        ApFloat::from_quad(self.kind, self.exact().round_to_integral(round).value).0
    }

    pub fn is_integer(self) -> bool {
        self.is_finite()
            && self.round_to_integral(Round::TowardZero).compare(self) == Some(Ordering::Equal)
    }

    /// Whether this is `value`, once that is rounded to this format. The zeros differ.
    pub fn is_exactly(self, value: f64) -> bool {
        self == ApFloat::from_f64(self.kind, value)
    }

    /// `None` when either is a NaN. The two zeros are equal.
    pub fn compare(self, other: ApFloat) -> Option<Ordering> {
        if self.is_nan() || other.is_nan() {
            return None;
        }
        let rank = |value: ApFloat| {
            let magnitude = value.magnitude() as i128;
            if value.is_negative() { -magnitude } else { magnitude }
        };
        let order = rank(self).cmp(&rank(other));
        if order.is_eq() && self.kind == FloatKind::PpcFp128 {
            return f64::from_bits(self.halves[1]).partial_cmp(&f64::from_bits(other.halves[1]));
        }
        Some(order)
    }

    /// `llvm.minnum`: a quiet NaN loses, and a signalling one wins and becomes quiet.
    pub fn minnum(self, other: ApFloat) -> ApFloat {
        self.pick(other, Ordering::Less, ApFloat::is_signaling)
    }

    pub fn maxnum(self, other: ApFloat) -> ApFloat {
        self.pick(other, Ordering::Greater, ApFloat::is_signaling)
    }

    /// `llvm.minimum`: any NaN wins.
    pub fn minimum(self, other: ApFloat) -> ApFloat {
        self.pick(other, Ordering::Less, ApFloat::is_nan)
    }

    pub fn maximum(self, other: ApFloat) -> ApFloat {
        self.pick(other, Ordering::Greater, ApFloat::is_nan)
    }

    /// `llvm.minimumnum`: any NaN loses.
    pub fn minimumnum(self, other: ApFloat) -> ApFloat {
        self.pick(other, Ordering::Less, |_| false)
    }

    pub fn maximumnum(self, other: ApFloat) -> ApFloat {
        self.pick(other, Ordering::Greater, |_| false)
    }

    /// The operand further in the direction `wanted`, counting `-0.0` as less than `0.0`.
    fn pick(self, other: ApFloat, wanted: Ordering, nan_wins: fn(ApFloat) -> bool) -> ApFloat {
        let take_other = match other.compare(self) {
            Some(order) => order.then(self.is_negative().cmp(&other.is_negative())) == wanted,
            None => !nan_wins(self) && (nan_wins(other) || self.is_nan()),
        };
        if take_other { other } else { self }.quieted()
    }
}
