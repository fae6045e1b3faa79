//! The GPU that a run stands for, and the shape of its grid.

use wavepass_ir::{Function, Module, Triple};
use wavepass_target::address_space::{amdgpu, nvptx, spirv};
use wavepass_target::{Family, Generation, Subtarget};

use crate::memory::Scope;

#[derive(Clone, Copy)]
pub struct Device {
    pub family: Option<Family>,
    /// Whether `ds_permute` and `ds_bpermute` reach across all of a wave of 64.
    pub permutes_whole_wave: bool,
    /// C programs for x86 take the address of a packed field, and count on the processor.
    pub needs_alignment: bool,
}

impl Device {
    pub fn of(m: &Module, function: Function) -> Self {
        let generation = Subtarget::of(m, function).as_amdgcn().map(|gpu| gpu.generation);
        let triple = Triple::parse(&m.triple);
        Self {
            family: Family::of(&triple),
            permutes_whole_wave: !matches!(generation, Some(Generation::Gfx10 | Generation::Gfx11)),
            needs_alignment: triple.arch_name() != b"x86_64",
        }
    }

    /// Who shares the memory of an address space; `None` if it can point into any.
    pub fn scope(self, space: u32) -> Option<Scope> {
        match (self.family, space) {
            (Some(Family::Amdgcn), amdgpu::FLAT)
            | (Some(Family::Nvptx), nvptx::GENERIC | nvptx::PARAM)
            | (Some(Family::Spirv), spirv::GENERIC) => None,
            (Some(Family::Amdgcn), amdgpu::PRIVATE) | (Some(Family::Nvptx), nvptx::LOCAL) => {
                Some(Scope::Lane)
            }
            // Clang passes buffers and keeps variables in this one too.
            (Some(Family::Spirv), spirv::FUNCTION) => None,
            (Some(Family::Nvptx), nvptx::SHARED_CLUSTER) => Some(Scope::Group),
            // Every GPU family gives the memory of a group the same number.
            (_, amdgpu::LOCAL) => Some(Scope::Group),
            (family, _) => family.map(|_| Scope::Grid),
        }
    }

    /// Whether nothing may change the memory of an address space while a kernel runs.
    pub fn is_constant(self, space: u32) -> bool {
        matches!(
            (self.family, space),
            (Some(Family::Amdgcn), amdgpu::CONSTANT | amdgpu::CONSTANT_32_BIT)
                | (Some(Family::Nvptx), nvptx::CONSTANT)
        )
    }

    /// The bits of the pointer that a generic null becomes in `space`.
    pub fn null(self, space: u32) -> u64 {
        let is_segment = self.family == Some(Family::Amdgcn)
            && matches!(space, amdgpu::LOCAL | amdgpu::PRIVATE | amdgpu::REGION);
        if is_segment { u32::MAX.into() } else { 0 }
    }

    /// Whether a pointer in `space` is a buffer's descriptor above a 32-bit offset.
    pub fn is_fat(self, space: u32) -> bool {
        self.family == Some(Family::Amdgcn) && space == amdgpu::BUFFER_FAT_POINTER
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Geometry {
    /// The number of groups in each dimension.
    pub grid: [u32; 3],
    /// The number of lanes of one group in each dimension.
    pub block: [u32; 3],
    pub wave_size: u32,
    /// The size of an array in a group's memory that is declared without one.
    pub shared_bytes: u32,
}

impl Geometry {
    pub fn group_size(self) -> u64 {
        product(self.block)
    }

    pub fn group_count(self) -> u64 {
        product(self.grid)
    }

    pub fn lane_count(self) -> u64 {
        self.group_size().saturating_mul(self.group_count())
    }

    pub fn wave_count(self) -> u32 {
        (self.group_size() as u32).div_ceil(self.wave_size)
    }

    pub fn group_id(self, index: u32) -> [u32; 3] {
        unflatten(index, self.grid)
    }

    pub fn local_id(self, index: u32) -> [u32; 3] {
        unflatten(index, self.block)
    }

    pub fn dimensions(self) -> u32 {
        (1..3)
            .rfind(|&axis| self.grid[axis] > 1 || self.block[axis] > 1)
            .map_or(1, |axis| axis as u32 + 1)
    }
}

fn product(sizes: [u32; 3]) -> u64 {
    sizes.into_iter().map(u64::from).fold(1, u64::saturating_mul)
}

fn unflatten(index: u32, [x, y, _]: [u32; 3]) -> [u32; 3] {
    [index % x, index / x % y, index / x / y]
}
