//! The numbers of one record, taken from the front.

use wavepass_ir::{Align, ApInt};

use super::{Result, require};
use crate::codes::unfold_sign;

const TOO_SHORT: &str = "a record is too short";

#[derive(Clone, Copy)]
pub(super) struct Record<'r>(pub &'r [u64]);

impl<'r> Record<'r> {
    #[inline]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub fn optional(&mut self) -> Option<u64> {
        self.0.split_off_first().copied()
    }

    /// A number that older versions did not write yet.
    #[inline]
    pub fn or_zero(&mut self) -> u64 {
        self.optional().unwrap_or(0)
    }

    #[inline]
    pub fn number(&mut self) -> Result<u64> {
        Ok(self.optional().ok_or(TOO_SHORT)?)
    }

    #[inline]
    pub fn numbers<const N: usize>(&mut self) -> Result<[u64; N]> {
        let (&numbers, rest) = self.0.split_first_chunk().ok_or(TOO_SHORT)?;
        self.0 = rest;
        Ok(numbers)
    }

    pub fn take(&mut self, count: u64) -> Result<Record<'r>> {
        let taken = usize::try_from(count).ok().and_then(|count| self.0.split_off(..count));
        Ok(Record(taken.ok_or(TOO_SHORT)?))
    }

    /// A count, then that many numbers.
    pub fn counted(&mut self) -> Result<Record<'r>> {
        let count = self.number()?;
        self.take(count)
    }

    /// The numbers before the next 0, which is dropped.
    pub fn until_zero(&mut self) -> Result<Record<'r>> {
        let count = self.0.iter().position(|&number| number == 0).ok_or(TOO_SHORT)?;
        let taken = self.take(count as u64);
        self.optional();
        taken
    }

    pub fn text(self) -> Vec<u8> {
        self.0.iter().map(|&character| character as u8).collect()
    }

    /// All that is left, as the words of one integer.
    pub fn wide_int(self, bits: u32) -> ApInt {
        let words: Vec<u64> = self.0.iter().map(|&word| unfold_sign(word) as u64).collect();
        ApInt::from_words(bits, &words)
    }

    /// A width, then two bounds of that width.
    pub fn range(&mut self) -> Result<(ApInt, ApInt)> {
        let bits = int_width(self.number()?)?;
        if bits <= 64 {
            return Ok(self.numbers()?.map(|it| ApInt::from_i64(bits, unfold_sign(it))).into());
        }
        let counts = self.number()?;
        let lower = self.take(counts & u64::from(u32::MAX))?.wide_int(bits);
        Ok((lower, self.take(counts >> 32)?.wide_int(bits)))
    }
}

pub(super) fn int_width(bits: u64) -> Result<u32> {
    require((1..=ApInt::MAX_BITS.into()).contains(&bits), "an integer has an impossible width")?;
    Ok(bits as u32)
}

pub(super) fn address_space(space: u64) -> Result<u32> {
    require(space < 1 << 24, "an address space must fit in 24 bits")?;
    Ok(space as u32)
}

#[inline]
pub(super) fn alignment(code: u64) -> Result<Option<Align>> {
    require(code <= u64::from(Align::MAX.log2()) + 1, "an alignment can be 2^32 at most")?;
    Ok(code.checked_sub(1).map(|log2| Align::from_log2(log2 as u32)))
}

/// The item at a place that the file claims.
#[inline]
pub(super) fn item<T>(list: &[T], index: u64) -> Option<&T> {
    list.get(usize::try_from(index).ok()?)
}

/// The item at a place that is counted from 1, where 0 is none.
pub(super) fn optional_item<T: Copy>(list: &[T], number: u64) -> Result<Option<T>> {
    let Some(index) = number.checked_sub(1) else { return Ok(None) };
    Ok(Some(*item(list, index).ok_or("a record names an entry that its table lacks")?))
}
