//! Reads and writes scalars as little-endian bytes.

use smallvec::SmallVec;
use wavepass_ir::ApInt;

use super::{Memory, Span};
use crate::scalar::Taint;
use crate::{Leaf, Scalar};

#[derive(Clone, Copy)]
pub(super) struct Byte {
    bits: u8,
    undef: u8,
    taint: Taint,
}

impl Byte {
    pub const UNSET: Self = Self { bits: 0, undef: u8::MAX, taint: Taint::empty() };

    /// Whether a program could tell the two apart.
    fn differs(self, other: Self) -> bool {
        (self.bits, self.undef) != (other.bits, other.undef)
            || (self.taint ^ other.taint).contains(Taint::POISON)
    }
}

fn gather(bytes: &[Byte], width: u32, field: impl Fn(&Byte) -> u8) -> ApInt {
    match width {
        ..=64 => ApInt::new(
            width,
            bytes.iter().rev().fold(0, |sum, byte| sum << 8 | u64::from(field(byte))),
        ),
        _ => ApInt::from_le_bytes(
            8 * bytes.len() as u32,
            &bytes.iter().map(field).collect::<Vec<_>>(),
        )
        .zext_or_trunc(width),
    }
}

fn scatter(bits: &ApInt) -> SmallVec<[u8; 8]> {
    if bits.bits() <= 64 { bits.low_u64().to_le_bytes().into() } else { bits.to_le_bytes().into() }
}

impl Memory {
    #[inline]
    fn bytes(&self, span: Span) -> &[Byte] {
        &self.object(span.object).bytes[span.start..][..span.len]
    }

    /// `span` is that of the whole value, of which `leaf` is a part.
    #[inline]
    pub fn read(&self, span: Span, leaf: Leaf) -> Scalar {
        let span = span.part((leaf.offset / 8) as usize, leaf.bytes() as usize);
        let bytes = self.bytes(span);
        let mut value = Scalar::from(gather(bytes, leaf.width, |byte| byte.bits));
        if bytes.iter().all(|byte| byte.undef == 0 && byte.taint.is_empty()) {
            return value;
        }
        value.taint = bytes.iter().map(|byte| byte.taint).collect();
        value.origin = self
            .object(span.object)
            .origins
            .get(&span.start)
            .copied()
            .filter(|_| value.is_poison());
        let value = value.with_undef(gather(bytes, leaf.width, |byte| byte.undef));
        let is_whole_nan =
            leaf.float.is_some() && bytes.iter().all(|it| it.taint.contains(Taint::ANY_NAN));
        if is_whole_nan { value } else { value.as_bits() }
    }

    /// Returns whether that changed anything. `offset` is in bytes.
    #[inline]
    pub fn write(&mut self, span: Span, offset: u64, value: &Scalar) -> bool {
        let (object, start) = (self.object_mut(span.object), span.start + offset as usize);
        if let Some(origin) = value.origin.filter(|_| value.is_poison()) {
            object.origins.insert(start, origin);
        }
        let (bits, undef) = (scatter(&value.bits), value.undef.as_deref().map(scatter));
        let mut changed = false;
        for (index, byte) in
            object.bytes[start..][..value.width().div_ceil(8) as usize].iter_mut().enumerate()
        {
            let new = Byte {
                bits: bits[index],
                undef: undef.as_ref().map_or(0, |it| it[index]),
                taint: value.taint,
            };
            changed |= std::mem::replace(byte, new).differs(new);
        }
        self.noted(changed)
    }

    /// Sets every byte to `value`, which is an `i8`.
    pub fn fill(&mut self, span: Span, value: &Scalar) -> bool {
        let new = Byte {
            bits: value.low() as u8,
            undef: value.undef_mask().low_u64() as u8,
            taint: value.taint,
        };
        let changed = self.bytes(span).iter().any(|old| old.differs(new));
        self.object_mut(span.object).bytes[span.start..][..span.len].fill(new);
        self.noted(changed)
    }

    pub fn copy(&mut self, to: Span, from: Span) -> bool {
        let bytes: SmallVec<[Byte; 64]> = self.bytes(from).into();
        let changed = self.bytes(to).iter().zip(&bytes).any(|(old, &new)| old.differs(new));
        self.object_mut(to.object).bytes[to.start..][..to.len].copy_from_slice(&bytes);
        self.noted(changed)
    }

    #[inline]
    fn noted(&mut self, changed: bool) -> bool {
        self.changes += u64::from(changed);
        changed
    }

    pub fn loosen(&mut self, span: Span) {
        let bytes = &mut self.object_mut(span.object).bytes[span.start..][..span.len];
        bytes.iter_mut().for_each(|byte| byte.taint |= Taint::LOOSE);
    }
}
