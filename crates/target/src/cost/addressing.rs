//! Which addresses a memory instruction can compute by itself, so that their `getelementptr` is free.

use wavepass_ir::{Inst, Module, Op, Type, Value};

use super::{CostModel, Pricer};
use crate::address_space::amdgpu;
use crate::{Amdgcn, Feature, Generation, Subtarget};

/// A base register, plus `offset`, plus `scale` times a second register.
#[derive(Clone, Copy)]
pub(super) struct Address {
    offset: i64,
    scale: u64,
    pointee: Type,
    /// Whether the base is a global, in place of a register.
    is_global: bool,
}

impl Address {
    /// `None` if there are two variable indices.
    pub fn of(m: &Module, gep: Inst, operands: &[Value]) -> Option<Address> {
        let (Op::Gep(mut pointee), [base, indices @ ..]) = (m[gep].op, operands) else {
            return None;
        };
        let is_global = m.strip_pointer_casts(*base).as_global().is_some();
        if m.is_scalable(pointee) || is_global && indices.is_empty() {
            return None;
        }
        let (mut offset, mut scale) = (0i64, 0);
        for (depth, &index) in indices.iter().enumerate() {
            let known = m.int_or_splat(index).map(|index| index.sext_or_trunc(64).low_u64());
            let is_field = depth > 0 && m.as_struct(pointee).is_some();
            if is_field {
                let field = *m.struct_layout(pointee).offsets.get(known? as usize)?;
                offset = offset.wrapping_add(field as i64);
            }
            if depth > 0 {
                pointee = m.element_type(pointee, if is_field { known? } else { 0 })?;
            }
            match known {
                _ if is_field => {}
                Some(index) => {
                    offset = offset.wrapping_add(index.wrapping_mul(m.alloc_size(pointee)) as i64)
                }
                None if scale == 0 => scale = m.alloc_size(pointee),
                None => return None,
            }
        }
        let spare = 64u32.saturating_sub(m.size_in_bits(m.scalar_type(m.ty(*base))) as u32).min(63);
        Some(Address { offset: offset << spare >> spare, scale, pointee, is_global })
    }

    /// Whether it is one register, or the sum of two.
    pub fn is_plain(self) -> bool {
        !self.is_global && self.offset == 0 && self.scale <= 1
    }

    fn has_unsigned_offset(self, bits: u32) -> bool {
        (0..1 << bits).contains(&self.offset)
    }

    fn has_signed_offset(self, bits: u32) -> bool {
        (-1 << (bits - 1)..1 << (bits - 1)).contains(&self.offset)
    }
}

impl CostModel {
    /// Whether an access to what `gep` points at could do the work of `gep`.
    pub fn folds_into_own_access(&self, m: &Module, gep: Inst) -> bool {
        let space = m.address_space(m.scalar_type(m.ty(gep)));
        Address::of(m, gep, m.operands(gep)).is_some_and(|address| self.has_mode(m, address, space))
    }

    /// Whether an access to a `pointee` can add `offset`, and `scale` times a second register.
    pub fn folds_sum(
        &self,
        m: &Module,
        pointee: Type,
        offset: i64,
        scale: i64,
        space: Option<u32>,
    ) -> bool {
        self.has_mode(m, Address { offset, scale: scale as u64, pointee, is_global: false }, space)
    }

    fn has_mode(&self, m: &Module, address: Address, space: Option<u32>) -> bool {
        let Address { offset, scale, is_global, .. } = address;
        match &self.target {
            Subtarget::Nvptx if is_global => offset == 0 && scale == 0,
            Subtarget::Nvptx => scale == 0 && address.has_signed_offset(32),
            _ if is_global => false,
            Subtarget::Amdgcn(gpu) => Modes { m, gpu }.suit(address, space.unwrap_or(amdgpu::FLAT)),
            Subtarget::Spirv { .. } if scale == 0 => (-0xffff..0xffff).contains(&offset),
            _ => address.is_plain(),
        }
    }
}

impl Pricer<'_> {
    pub fn folds_into_access(&self, gep: Inst, operands: &[Value]) -> bool {
        let m = self.m;
        let Some(address) = Address::of(m, gep, operands) else { return false };
        let mut users = m.inst_users(gep);
        let sole_user = users.next().filter(|&first| users.all(|other| other == first));
        let pointee = sole_user.and_then(|user| m.accessed_type(user)).unwrap_or(address.pointee);
        let space = m.address_space(m.scalar_type(m.ty(gep)));
        operands.len() == 1 || self.model.has_mode(m, Address { pointee, ..address }, space)
    }
}

/// AMDGPU's addressing modes.
struct Modes<'a> {
    m: &'a Module,
    gpu: &'a Amdgcn,
}

impl Modes<'_> {
    fn suit(&self, address: Address, space: u32) -> bool {
        let gpu = self.gpu;
        match space {
            amdgpu::FLAT => self.suits_flat(address, space),
            amdgpu::PRIVATE if gpu.has_flat_scratch() => self.suits_flat(address, space),
            amdgpu::PRIVATE => self.suits_buffer(address),
            amdgpu::REGION if !gpu.has(Feature::GDS) => self.suits_global(address),
            amdgpu::LOCAL | amdgpu::REGION => address.has_unsigned_offset(16) && address.scale <= 1,
            amdgpu::CONSTANT | amdgpu::CONSTANT_32_BIT..=amdgpu::BUFFER_STRIDED_POINTER => {
                self.suits_scalar_load(address, space)
            }
            _ => self.suits_global(address),
        }
    }

    fn suits_scalar_load(&self, address: Address, space: u32) -> bool {
        let (m, accessed) = (self.m, address.pointee);
        let generation = self.gpu.generation;
        if address.offset % 4 != 0 {
            return self.suits_buffer(address);
        }
        if generation < Generation::Gfx12 && m.is_sized(accessed) && m.store_size(accessed) < 4 {
            return self.suits_global(address);
        }
        let fits = match generation {
            Generation::Gfx6 => address.has_unsigned_offset(10),
            Generation::Gfx7 => address.has_unsigned_offset(34),
            Generation::Gfx8 => address.has_unsigned_offset(20),
            Generation::Gfx12 => address.has_signed_offset(24),
            _ => address.has_signed_offset(21),
        };
        fits && address.scale <= 1 && (address.offset >= 0 || space >= amdgpu::BUFFER_FAT_POINTER)
    }

    fn suits_global(&self, address: Address) -> bool {
        if self.gpu.has(Feature::FLAT_GLOBAL_INSTS) {
            self.suits_flat(address, amdgpu::GLOBAL)
        } else if self.gpu.generation >= Generation::Gfx8 || self.gpu.has(Feature::FLAT_FOR_GLOBAL)
        {
            self.suits_flat(address, amdgpu::FLAT)
        } else {
            self.suits_buffer(address)
        }
    }

    fn suits_buffer(&self, address: Address) -> bool {
        let bits = if self.gpu.generation >= Generation::Gfx12 { 23 } else { 12 };
        (address.offset as u32) < 1 << bits && address.scale <= 1
    }

    fn suits_flat(&self, address: Address, space: u32) -> bool {
        let (gpu, is_negative) = (self.gpu, address.offset < 0);
        let bits = match gpu.generation {
            Generation::Gfx12 => 24,
            Generation::Gfx10 => 12,
            _ => 13,
        };
        let is_barred = match space {
            amdgpu::FLAT => {
                gpu.has(Feature::FLAT_SEGMENT_OFFSET_BUG)
                    || is_negative && gpu.generation < Generation::Gfx12
            }
            amdgpu::PRIVATE if is_negative => {
                gpu.has(Feature::NEGATIVE_SCRATCH_OFFSET_BUG)
                    || gpu.has(Feature::NEGATIVE_UNALIGNED_SCRATCH_OFFSET_BUG)
                        && address.offset % 4 != 0
            }
            _ => false,
        };
        let fits =
            gpu.has(Feature::FLAT_INST_OFFSETS) && !is_barred && address.has_signed_offset(bits);
        address.scale == 0 && (address.offset == 0 || fits)
    }
}
