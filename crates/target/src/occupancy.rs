//! How many waves an `amdgcn` execution unit can hold at once.

use crate::{Amdgcn, Feature, Generation};

/// A least and a greatest value, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    pub min: u32,
    pub max: u32,
}

const LDS_SIZES: [(Feature, u32); 4] = [
    (Feature::ADDRESSABLELOCALMEMORYSIZE32768, 32768),
    (Feature::ADDRESSABLELOCALMEMORYSIZE65536, 65536),
    (Feature::ADDRESSABLELOCALMEMORYSIZE163840, 163840),
    (Feature::ADDRESSABLELOCALMEMORYSIZE327680, 327680),
];

impl Amdgcn {
    pub const MAX_WORK_GROUP_SIZE: u32 = 1024;

    pub fn max_waves_per_eu(&self) -> u32 {
        match self.generation {
            _ if self.has(Feature::GFX90A_INSTS) => 8,
            old if old < Generation::Gfx10 => 10,
            _ if self.has(Feature::GFX10_3_INSTS) => 16,
            _ => 20,
        }
    }

    /// Whether a work-group may spread over the two compute units of a work-group processor.
    fn pairs_compute_units(&self) -> bool {
        self.generation >= Generation::Gfx10 && !self.has(Feature::CUMODE)
    }

    /// The execution units that one work-group can use.
    pub fn eus_per_cu(&self) -> u32 {
        let half = self.generation >= Generation::Gfx10 && self.has(Feature::CUMODE);
        if half && !self.has(Feature::GFX1250_INSTS) { 2 } else { 4 }
    }

    /// The bytes of LDS that one work-group can address.
    pub fn addressable_lds_bytes(&self) -> u32 {
        LDS_SIZES.iter().rfind(|row| self.has(row.0)).map_or(32768, |row| row.1)
    }

    /// The bytes of LDS that the work-groups running side by side share.
    pub fn lds_bytes(&self) -> u32 {
        self.addressable_lds_bytes() << u32::from(self.pairs_compute_units())
    }

    /// Counts in the smallest wave size that is on, where `wave_size` is the largest.
    fn waves_per_group(&self, group_size: u32) -> u32 {
        let lanes = match () {
            () if self.has(Feature::WAVEFRONTSIZE16) => 16,
            () if self.has(Feature::WAVEFRONTSIZE32) => 32,
            () => 64,
        };
        group_size.div_ceil(lanes)
    }

    fn wave_slots(&self) -> u32 {
        self.max_waves_per_eu() * self.eus_per_cu()
    }

    /// The work-groups that fit on a compute unit, as wave slots and barriers allow.
    pub fn max_groups_per_cu(&self, group_size: u32) -> u32 {
        match self.waves_per_group(group_size) {
            0 | 1 => self.wave_slots(),
            waves => (self.wave_slots() / waves).min(16 << u32::from(self.pairs_compute_units())),
        }
    }

    /// The most waves that any work-group size within `group_sizes` puts on an execution unit.
    pub fn max_occupancy(&self, group_sizes: Bounds, lds_bytes: u32) -> u32 {
        let lds_limit = self.lds_bytes() / lds_bytes.max(1);
        let fit = |size: u32| {
            (self.max_groups_per_cu(size).min(lds_limit), size.div_ceil(self.wave_size))
        };
        let (small_groups, small_waves) = fit(group_sizes.min);
        let (large_groups, large_waves) = fit(group_sizes.max);
        let waves = if large_groups * large_waves >= small_groups * small_waves {
            large_groups * large_waves
        } else {
            // As many groups as of the smallest size, each grown into the slots left over.
            small_groups * large_waves.min(self.wave_slots() / small_groups)
        };
        waves.div_ceil(self.eus_per_cu()).clamp(1, self.max_waves_per_eu())
    }

    /// The most LDS that a work-group of `group_size` may take, and still have `waves` on each unit.
    pub fn lds_bytes_at(&self, waves: u32, group_size: u32) -> u32 {
        let groups = waves * self.eus_per_cu() / group_size.div_ceil(self.wave_size).max(1);
        self.lds_bytes() / groups.max(1)
    }

    /// The most vector registers that each of `waves` on a unit may take. With `block`, waves
    /// allocate them as they run, that many at a time.
    pub fn vgprs_at(&self, waves: u32, block: Option<u32>) -> u32 {
        let narrow = u32::from(self.has(Feature::WAVEFRONTSIZE32));
        let (total, granule) = match () {
            () if self.has(Feature::GFX90A_INSTS) => return 512 / waves / 8 * 8,
            () if self.generation < Generation::Gfx10 => (256, 4 << narrow),
            () if self.has(Feature::ALLOCATE1_5XVGPRS) => (768 << narrow, 12 << narrow),
            () if self.has(Feature::GFX10_3_INSTS) => (512 << narrow, 8 << narrow),
            () => (512 << narrow, 4 << narrow),
        };
        let (granule, addressable) = match block {
            Some(block) => (block, 8 * block),
            None if self.has(Feature::HAS_1024_ADDRESSABLE_VGPRS) => (granule, 512 << narrow),
            None => (granule, 256),
        };
        (total / waves / granule * granule).min(addressable)
    }

    /// The waves per execution unit that LLVM plans for. It ignores a request that cannot be met.
    pub fn waves_per_eu(&self, requested: Bounds, group_sizes: Bounds, lds_bytes: u32) -> Bounds {
        let max = self.max_occupancy(group_sizes, lds_bytes);
        let min = self.waves_per_group(group_sizes.max).div_ceil(self.eus_per_cu()).min(max);
        let granted = Bounds { min: requested.min, max: requested.max.min(max) };
        let possible =
            (min..=granted.max).contains(&granted.min) && requested.max <= self.max_waves_per_eu();
        if possible { granted } else { Bounds { min, max } }
    }
}
