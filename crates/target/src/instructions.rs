//! What an `amdgcn` processor can do, where no one feature says so.

use crate::address_space::amdgpu;
use crate::{Amdgcn, Feature, Generation};

impl Amdgcn {
    /// The width of a mask that has a bit for each lane.
    pub fn mask_bits(&self) -> u32 {
        if self.wave_size == 32 { 32 } else { 64 }
    }

    /// Whether `fract` and `frexp` go wrong for infinities.
    pub fn has_fract_bug(&self) -> bool {
        self.generation == Generation::Gfx6
    }

    /// Whether the scalar unit loads bytes and halves.
    pub fn has_narrow_scalar_loads(&self) -> bool {
        self.generation >= Generation::Gfx12
    }

    /// Whether DPP moves values from one row of 16 lanes to the next.
    pub fn has_dpp_across_rows(&self) -> bool {
        self.has(Feature::DPP) && self.generation < Generation::Gfx10
    }

    pub fn has_permlanex16(&self) -> bool {
        self.generation >= Generation::Gfx10
    }

    pub fn has_permlane64(&self) -> bool {
        self.generation >= Generation::Gfx11
    }

    /// Whether one instruction loads a channel of four samples, and does so correctly.
    pub fn has_msaa_loads(&self) -> bool {
        self.generation >= Generation::Gfx11 && !self.has(Feature::MSAA_LOAD_DST_SEL_BUG)
    }

    /// Whether the null pointer of `space` has all bits set, so that 0 is an address.
    pub fn is_null_all_ones(space: u32) -> bool {
        matches!(space, amdgpu::LOCAL | amdgpu::PRIVATE | amdgpu::REGION)
    }
}
