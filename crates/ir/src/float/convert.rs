//! Conversions between formats, and to and from integers.
//!
//! All go by way of `fp128`, which holds every value of the other IEEE formats, so that the engine
//! carries two conversions a format and not one for each pair.

use rustc_apfloat::ieee::Quad;
use rustc_apfloat::{Float, FloatConvert, Round, Status};

use super::{ApFloat, FloatKind, with_format};
use crate::ApInt;

impl ApFloat {
    pub fn from_f64(kind: FloatKind, value: f64) -> ApFloat {
        ApFloat::double(value.to_bits()).convert(kind).0
    }

    pub fn from_f32(kind: FloatKind, value: f32) -> ApFloat {
        ApFloat::from_bits(FloatKind::Float, value.to_bits().into()).convert(kind).0
    }

    pub fn to_f64(self) -> f64 {
        f64::from_bits(self.convert(FloatKind::Double).0.halves[0])
    }

    pub fn to_f32(self) -> f32 {
        f32::from_bits(self.convert(FloatKind::Float).0.halves[0] as u32)
    }

    pub(super) fn double(bits: u64) -> ApFloat {
        ApFloat::from_bits(FloatKind::Double, bits.into())
    }

    /// The nearest value in another format, and whether information was lost.
    ///
    /// A signalling NaN becomes quiet when the format changes.
    pub fn convert(self, kind: FloatKind) -> (ApFloat, bool) {
        match (self.kind, kind) {
            _ if kind == self.kind => (self, false),
            // The machine does the commonest conversions just as well, but for NaNs.
            (FloatKind::Float, FloatKind::Double) if !self.is_nan() => {
                (ApFloat::double(f64::from(f32::from_bits(self.halves[0] as u32)).to_bits()), false)
            }
            (FloatKind::Double, FloatKind::Float) if !self.is_nan() => {
                let wide = f64::from_bits(self.halves[0]);
                let narrow = wide as f32;
                (ApFloat::from_bits(kind, narrow.to_bits().into()), f64::from(narrow) != wide)
            }
            _ => ApFloat::from_quad(kind, self.to_quad()),
        }
    }

    /// LLVM converts only the larger half of a `ppc_fp128`.
    fn to_quad(self) -> Quad {
        with_format!(self.kind, F => F::from_bits(self.to_bits()).convert(&mut false).value,
            ppc => ApFloat::double(self.halves[0]).to_quad())
    }

    /// Like `to_quad`, but counts both halves of a `ppc_fp128`.
    pub(super) fn exact(self) -> Quad {
        if self.kind == FloatKind::PpcFp128 && self.is_normal() {
            (self.to_quad() + ApFloat::double(self.halves[1]).to_quad()).value
        } else {
            self.to_quad()
        }
    }

    pub(super) fn from_quad(kind: FloatKind, value: Quad) -> (ApFloat, bool) {
        let mut lost = false;
        let bits = with_format!(kind,
        F => FloatConvert::<F>::convert(value, &mut lost).value.to_bits(),
        ppc => {
            let (high, inexact) = ApFloat::from_quad(FloatKind::Double, value);
            let mut low = ApFloat::zero(FloatKind::Double);
            lost = inexact;
            if inexact && high.is_normal() {
                (low, lost) = ApFloat::from_quad(low.kind, (value - high.to_quad()).value);
            }
            low.to_bits() << 64 | high.to_bits()
        });
        (ApFloat::from_bits(kind, bits), lost)
    }

    pub fn from_int(kind: FloatKind, value: &ApInt, signed: bool) -> ApFloat {
        let negative = signed && value.is_negative();
        let magnitude = if negative { value.neg() } else { value.clone() };
        // Bits that are dropped leave a one behind, so that only the last rounding decides.
        let kept = if kind == FloatKind::Fp128 { 128 } else { 113 };
        let dropped = magnitude.active_bits().saturating_sub(kept);
        let sticky = dropped > magnitude.trailing_zeros();
        let top = Quad::from_u128(magnitude.lshr(dropped).low_u128() | u128::from(sticky)).value;
        let scaled = top.scalbn(dropped as i32);
        ApFloat::from_quad(kind, if negative { -scaled } else { scaled }).0
    }

    /// Rounds toward zero. Gives `None` for a NaN, an infinity or a value out of range.
    pub fn to_int(self, bits: u32, signed: bool) -> Option<ApInt> {
        if !self.is_finite() {
            return None;
        }
        let whole = self.exact().round_to_integral(Round::TowardZero).value.abs();
        if whole.is_zero() {
            return Some(ApInt::zero(bits));
        }
        let width = whole.ilogb() as u32 + 1;
        if width > bits || self.is_negative() && !signed {
            return None;
        }
        let shift = width.saturating_sub(128);
        let top = whole.scalbn(-(shift as i32)).to_u128(128);
        debug_assert_eq!(top.status, Status::OK);
        let magnitude = ApInt::from_u128(bits, top.value).shl(shift);
        let value = if self.is_negative() { magnitude.neg() } else { magnitude };
        (!signed || value.is_negative() == self.is_negative()).then_some(value)
    }

    /// Rounds toward zero and clamps to the range, as `llvm.fptosi.sat` does. A NaN gives zero.
    pub fn to_int_saturating(self, bits: u32, signed: bool) -> ApInt {
        self.to_int(bits, signed).unwrap_or_else(|| match (signed, self.is_negative()) {
            _ if self.is_nan() => ApInt::zero(bits),
            (true, true) => ApInt::signed_min(bits),
            (true, false) => ApInt::signed_max(bits),
            (false, true) => ApInt::zero(bits),
            (false, false) => ApInt::all_ones(bits),
        })
    }
}
