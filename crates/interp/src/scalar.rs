//! One number or pointer in one lane: bits, some perhaps `undef`, or poison.

use bitflags::bitflags;
use smallvec::SmallVec;
use wavepass_ir::{ApInt, Inst};

/// The scalars of one value in one lane: a vector or an aggregate is flattened.
pub type Scalars = SmallVec<[Scalar; 4]>;

#[derive(Clone, Debug, PartialEq)]
pub struct Scalar {
    pub bits: ApInt,
    /// The bits that are `undef`, if any are. They are zero in `bits`.
    pub undef: Option<Box<ApInt>>,
    pub taint: Taint,
    /// Where it became poison or `undef`.
    pub origin: Option<Inst>,
}

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Taint: u8 {
        const POISON = 1;
        /// The language would have allowed another value, so a difference in it proves nothing.
        const LOOSE = 2;
        /// A NaN that arithmetic made: as a float it is settled, but its bits are not.
        const ANY_NAN = 4;
        /// It comes from a zero that `nsz` would have let have the other sign.
        const ANY_SIGN = 8;
        /// Fast-math flags allow any way to compute it that is equal on the real numbers.
        const REWRITABLE = 16;
        /// Its operation met a float on which real arithmetic might have given another result.
        const ROUNDED = 32;
        const OPEN = Self::LOOSE.bits() | Self::ANY_SIGN.bits() | Self::REWRITABLE.bits();
    }
}

impl From<ApInt> for Scalar {
    #[inline]
    fn from(bits: ApInt) -> Self {
        Self { bits, undef: None, taint: Taint::empty(), origin: None }
    }
}

impl From<bool> for Scalar {
    fn from(holds: bool) -> Self {
        ApInt::from_bool(holds).into()
    }
}

impl Scalar {
    pub fn int(width: u32, value: u64) -> Self {
        ApInt::new(width, value).into()
    }

    pub fn poison(width: u32) -> Self {
        Self::int(width, 0).poisoned_if(true)
    }

    pub fn undef(width: u32) -> Self {
        Self::int(width, 0).with_undef(ApInt::all_ones(width))
    }

    /// The result of an operation in which every bit of every input may matter.
    #[inline]
    pub fn derived(bits: ApInt, inputs: &[&Self]) -> Self {
        let result = Self::tainted(bits, inputs);
        if inputs.iter().all(|input| input.undef.is_none()) {
            return result;
        }
        // Some of the bits may well be settled, so this is only an upper bound.
        let all = ApInt::all_ones(result.width());
        result.with_undef(all).loosened_if(true)
    }

    /// As [`derived`](Self::derived), but it is for the caller to say which bits are `undef`.
    #[inline]
    pub fn tainted(bits: ApInt, inputs: &[&Self]) -> Self {
        let mut result = Self::from(bits);
        for input in inputs {
            if !result.is_poison() && (input.is_poison() || result.origin.is_none()) {
                result.origin = input.origin;
            }
            result.taint |= input.taint - Taint::ANY_NAN;
        }
        result
    }

    pub fn with_undef(self, mask: ApInt) -> Self {
        if mask.is_zero() {
            let origin = self.origin.filter(|_| self.is_poison());
            return Self { undef: None, origin, ..self };
        }
        Self { bits: self.bits.and(&mask.not()), undef: Some(Box::new(mask)), ..self }
    }

    #[inline]
    pub fn poisoned_if(mut self, broken: bool) -> Self {
        if broken && !self.is_poison() {
            (self.taint, self.origin) = (self.taint | Taint::POISON, None);
        }
        self
    }

    #[inline]
    pub fn loosened_if(self, is_loose: bool) -> Self {
        self.tainted_if(Taint::LOOSE, is_loose)
    }

    #[inline]
    pub fn tainted_if(mut self, taint: Taint, holds: bool) -> Self {
        if holds {
            self.taint |= taint;
        }
        self
    }

    /// The value as bits rather than as a float.
    pub fn as_bits(self) -> Self {
        let is_loose = self.taint.contains(Taint::ANY_NAN);
        Self { taint: self.taint - Taint::ANY_NAN, ..self }.loosened_if(is_loose)
    }

    /// Moves, drops or copies bits by `rearrange`, which does the same to those that are `undef`.
    pub fn rearranged(&self, rearrange: impl Fn(&ApInt) -> ApInt) -> Self {
        let result = Self::tainted(rearrange(&self.bits), &[self]);
        match &self.undef {
            Some(mask) => result.with_undef(rearrange(mask)),
            None => result,
        }
    }

    /// A pointer, moved by some bytes.
    pub fn offset_by(&self, bytes: i64) -> Self {
        Self::derived(self.bits.add_i64(bytes), &[self])
    }

    pub fn resized(&self, width: u32) -> Self {
        self.rearranged(|bits| bits.zext_or_trunc(width))
    }

    #[inline]
    pub fn width(&self) -> u32 {
        self.bits.bits()
    }

    #[inline]
    pub fn low(&self) -> u64 {
        self.bits.low_u64()
    }

    /// The low 64 bits, as a signed number.
    pub fn signed(&self) -> i64 {
        self.bits.sext_or_trunc(64).low_u64() as i64
    }

    pub fn undef_mask(&self) -> ApInt {
        self.undef.as_deref().cloned().unwrap_or_else(|| ApInt::zero(self.width()))
    }

    #[inline]
    pub fn is_poison(&self) -> bool {
        self.taint.contains(Taint::POISON)
    }

    /// Whether the language, for any reason, would have allowed another value.
    #[inline]
    pub fn is_loose(&self) -> bool {
        self.taint.intersects(Taint::OPEN)
    }

    #[inline]
    pub fn is_defined(&self) -> bool {
        !self.is_poison() && self.undef.is_none()
    }

    /// `poison` or `undef`, unless it is defined.
    pub fn flaw(&self) -> Option<&'static str> {
        (!self.is_defined()).then_some(if self.is_poison() { "poison" } else { "undef" })
    }
}

/// The same bits, the first part lowest, cut into `count` parts of another width. A part is poison
/// if any of its bits was.
pub fn regroup(parts: &[Scalar], count: usize) -> Scalars {
    let Some(old) = parts.first().map(Scalar::width) else { return Scalars::new() };
    let new = old * parts.len() as u32 / count as u32;
    let part = |index: u32| {
        let (start, end) = (index * new, (index + 1) * new);
        let (first, last) = (start / old, (end - 1) / old);
        let sources: SmallVec<[Scalar; 4]> =
            parts[first as usize..=last as usize].iter().cloned().map(Scalar::as_bits).collect();
        let gather = |field: &dyn Fn(&Scalar) -> ApInt| {
            let joined = sources.iter().map(field).reduce(|low, high| high.concat(&low));
            joined.unwrap_or_else(|| ApInt::zero(new)).extract_bits(new, start - first * old)
        };
        let inputs: SmallVec<[&Scalar; 4]> = sources.iter().collect();
        Scalar::tainted(gather(&|it| it.bits.clone()), &inputs)
            .with_undef(gather(&Scalar::undef_mask))
    };
    (0..count as u32).map(part).collect()
}
