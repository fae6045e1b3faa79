//! Bytes in separate allocations, little-endian. A pointer is an allocation's number and an offset.

use std::ops::Range;

use wavepass_ir::{ApInt, Module, Type};

use crate::semantics::{Lane, Lanes, Stop, lane_types, regroup};

#[derive(Default)]
pub struct Memory {
    allocations: Vec<Lanes>,
}

impl Memory {
    /// Returns a pointer to the first byte.
    pub fn allocate(&mut self, bytes: Lanes) -> Lane {
        self.allocations.push(bytes);
        Some(ApInt::new(64, (self.allocations.len() as u64) << 32))
    }

    /// An access outside an allocation is undefined.
    pub fn bytes(&mut self, pointer: &Lane, len: u64) -> Result<&mut [Lane], Stop> {
        let address = pointer.as_ref().ok_or(Stop::Undefined)?.low_u64();
        let (number, offset) = ((address >> 32) as usize, address as u32 as usize);
        let range: Range<usize> = offset..offset.saturating_add(len as usize);
        let allocation = self.allocations.get_mut(number.wrapping_sub(1));
        allocation.and_then(|bytes| bytes.get_mut(range)).ok_or(Stop::Undefined)
    }

    pub fn load(&mut self, m: &Module, pointer: &Lane, ty: Type) -> Result<Lanes, Stop> {
        let bytes = self.bytes(pointer, m.store_size(ty))?;
        let lane = |(range, bits): (Range<usize>, u32)| {
            let padded = regroup(&bytes[range.clone()], 8, 8 * range.len() as u32).swap_remove(0);
            padded.map(|padded| padded.zext_or_trunc(bits))
        };
        Ok(places(m, ty)?.into_iter().map(lane).collect())
    }

    pub fn store(
        &mut self,
        m: &Module,
        pointer: &Lane,
        ty: Type,
        value: &Lanes,
    ) -> Result<(), Stop> {
        let bytes = self.bytes(pointer, m.store_size(ty))?;
        for ((range, _), lane) in places(m, ty)?.into_iter().zip(value) {
            let bits = 8 * range.len() as u32;
            let padded = lane.as_ref().map(|lane| lane.zext_or_trunc(bits));
            bytes[range].clone_from_slice(&regroup(&[padded], bits, 8));
        }
        Ok(())
    }
}

/// The bytes and the width of each lane, for types whose lanes lie in whole bytes with no gaps.
fn places(m: &Module, ty: Type) -> Result<Vec<(Range<usize>, u32)>, Stop> {
    let mut end = 0;
    let place = |lane: Type| {
        let start = end;
        end += m.store_size(lane) as usize;
        (start..end, m.size_in_bits(lane) as u32)
    };
    let places = lane_types(m, ty).into_iter().map(place).collect();
    if end as u64 == m.store_size(ty) { Ok(places) } else { Err(Stop::Unknown) }
}
