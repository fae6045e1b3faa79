//! Which loads and stores of vectors a target has, and how fast they are.

use wavepass_ir::{Align, Module, Type};

use crate::address_space::{amdgpu, nvptx};
use crate::{Amdgcn, Feature, Generation, Ptx, Subtarget};

/// The rules for the loads, or for the stores, of one address space.
#[derive(Clone, Copy)]
pub struct AccessRules {
    pub target: Subtarget,
    pub ptx: Ptx,
    pub space: u32,
    pub is_load: bool,
}

impl AccessRules {
    pub fn widest_bytes(&self) -> u64 {
        use amdgpu::*;
        match (&self.target, self.space) {
            (Subtarget::Amdgcn(gpu), PRIVATE) => gpu.private_element_bytes(),
            (Subtarget::Amdgcn(_), GLOBAL | CONSTANT..=BUFFER_STRIDED_POINTER) => 64,
            (Subtarget::R600, LOCAL | REGION) => 8,
            (Subtarget::R600, PRIVATE) => 4,
            (Subtarget::Nvptx, nvptx::GLOBAL) if self.ptx.has_wide_accesses() => 32,
            _ => 16,
        }
    }

    /// The widest access that is worth making out of lanes of this size.
    pub fn widest_bytes_for(&self, lane_bits: u64) -> u64 {
        let is_capped = self.target.as_amdgcn().is_some() && (!self.is_load || lane_bits < 32);
        self.widest_bytes().min(if is_capped { 16 } else { u64::MAX })
    }

    /// Whether one access is possible, and no slower than one for each lane.
    pub fn is_fast(&self, bytes: u64, align: Align, lane_bits: u64) -> bool {
        align.bytes().is_multiple_of(bytes) || {
            let (is_possible, speed) = self.misaligned(bytes * 8, align);
            is_possible && speed >= self.misaligned(lane_bits, align).1
        }
    }

    /// Whether the back end would keep such an access in one piece.
    pub fn stays_whole(&self, bytes: u64, align: Align) -> bool {
        match (&self.target, self.space) {
            (Subtarget::Amdgcn(gpu), amdgpu::PRIVATE) => {
                (align.bytes() >= 4 || gpu.is_lenient(Feature::UNALIGNED_SCRATCH_ACCESS))
                    && bytes <= gpu.private_element_bytes()
            }
            (Subtarget::R600, amdgpu::PRIVATE) => false,
            (Subtarget::Nvptx, _) => align.bytes() >= bytes,
            _ => true,
        }
    }

    /// Whether an access of the vector `ty` can leave out lanes that are known beforehand.
    pub fn takes_constant_mask(&self, m: &Module, ty: Type, align: Align) -> bool {
        let (lane_bits, bytes) = (m.primitive_bits(m.scalar_type(ty)), m.store_size(ty));
        let fits = match self.is_load {
            true => lane_bits >= 8,
            false => self.widest_bytes() == 32 && bytes == 32 && matches!(lane_bits, 32 | 64),
        };
        self.target == Subtarget::Nvptx && fits && align.bytes() >= bytes
    }

    /// Whether an access below its natural alignment is possible, and a rank of its speed.
    fn misaligned(&self, bits: u64, align: Align) -> (bool, u64) {
        let is_word = align.bytes() >= 4;
        let gpu = match &self.target {
            Subtarget::Amdgcn(gpu) => gpu,
            Subtarget::R600 if bits >= 32 && bits.is_power_of_two() => {
                return (bits > 32 && is_word, 1);
            }
            _ => return (false, 0),
        };
        let is_natural = align.bytes() >= bits.div_ceil(8).next_power_of_two();
        match self.space {
            amdgpu::LOCAL | amdgpu::REGION => gpu.misaligned_in_lds(bits, align, is_natural),
            amdgpu::PRIVATE | amdgpu::FLAT if is_word => (true, bits),
            amdgpu::PRIVATE | amdgpu::FLAT => {
                (gpu.is_lenient(Feature::UNALIGNED_SCRATCH_ACCESS), 0)
            }
            amdgpu::BUFFER_FAT_POINTER..=amdgpu::BUFFER_STRIDED_POINTER => {
                let is_allowed = is_natural || gpu.has(Feature::RELAXED_BUFFER_OOB_MODE);
                if is_allowed && bits >= 32 { (is_word, 1) } else { (false, 0) }
            }
            _ => (is_word || gpu.is_lenient(Feature::UNALIGNED_BUFFER_ACCESS), bits),
        }
    }
}

impl Amdgcn {
    /// Whether the processor has this kind of unaligned access, and it is switched on.
    fn is_lenient(&self, access: Feature) -> bool {
        self.has(access) && self.has(Feature::UNALIGNED_ACCESS_MODE)
    }

    pub(crate) fn has_flat_scratch(&self) -> bool {
        self.has(Feature::ARCHITECTED_FLAT_SCRATCH)
            || self.has(Feature::ENABLE_FLAT_SCRATCH) && self.has(Feature::FLAT_SCRATCH_INSTS)
    }

    fn private_element_bytes(&self) -> u64 {
        match () {
            _ if self.has_flat_scratch() || self.has(Feature::MAX_PRIVATE_ELEMENT_SIZE_16) => 16,
            _ if self.has(Feature::MAX_PRIVATE_ELEMENT_SIZE_8) => 8,
            _ => 4,
        }
    }

    fn misaligned_in_lds(&self, bits: u64, align: Align, is_natural: bool) -> (bool, u64) {
        let (is_lenient, bytes) = (self.is_lenient(Feature::UNALIGNED_DS_ACCESS), align.bytes());
        let is_modern = self.generation >= Generation::Gfx7;
        let has_bug = self.has(Feature::LDS_MISALIGNED_BUG) && !self.has(Feature::CUMODE);
        // An instruction with two addresses needs only the alignment of each half.
        let is_aligned = match bits {
            _ if bytes < 4 && !is_lenient || has_bug && bits > 32 && !is_natural => None,
            ..=32 => Some(is_natural),
            64 if is_modern || is_natural => Some(bytes >= 4),
            96 if is_modern => Some(is_natural),
            128 if self.has(Feature::CI_INSTS) && self.has(Feature::ENABLE_DS128) => {
                Some(bytes >= 8)
            }
            _ => None,
        };
        match is_aligned {
            None => (false, 0),
            Some(true) => (true, bits),
            Some(false) if is_lenient && bits > 32 => (true, if bytes < 4 { 32 } else { 1 }),
            Some(false) => (is_lenient, 0),
        }
    }
}
