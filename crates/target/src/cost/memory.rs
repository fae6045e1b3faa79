//! The cost of loads and stores.

use wavepass_ir::{CastOp, Inst, Op, Type};

use super::untargeted::LOAD_LATENCY;
use super::{CostKind, EXPENSIVE, Pricer};
use crate::shape::Shape;

impl Pricer<'_> {
    pub fn access(&self, inst: Inst) -> u32 {
        let m = self.m;
        let is_store = matches!(m[inst].op, Op::Store(_));
        if !is_store && self.is(CostKind::Latency) {
            return LOAD_LATENCY;
        }
        let ty = if is_store { m.ty(m.operand(inst, 0)) } else { self.loaded_type(inst) };
        let Some(shape) = Shape::of(m, ty) else {
            return if m.is_aggregate(ty) { EXPENSIVE } else { self.estimate(EXPENSIVE) };
        };
        let space = m.accessed_pointer(inst).and_then(|pointer| m.address_space(m.ty(pointer)));
        let of_bytes =
            self.amdgpu().zip(space).and_then(|(gpu, space)| gpu.byte_transfer(shape, space));
        of_bytes.unwrap_or_else(|| self.transfer(shape, is_store))
    }

    /// A load that is only truncated counts as a narrower one.
    fn loaded_type(&self, load: Inst) -> Type {
        let m = self.m;
        let narrowed = m.sole_use(load).map(|slot| m.user(slot)).filter(|&user| {
            self.is(CostKind::CodeSize)
                && m.op(user) == Some(Op::Cast(CastOp::Trunc))
                && !m.is_vector(m.ty(load))
        });
        m.ty(narrowed.unwrap_or(load.into()))
    }

    pub fn transfer(&self, shape: Shape, is_store: bool) -> u32 {
        let registers = self.registers(shape);
        let goes_by_lane = self.is(CostKind::Throughput)
            && shape.bits().next_multiple_of(8) < registers.shape.bits()
            && !self.lowering.transfers_whole(shape, is_store);
        registers.count + if goes_by_lane { self.lanes_for_memory(shape, is_store) } else { 0 }
    }

    fn lanes_for_memory(&self, shape: Shape, is_store: bool) -> u32 {
        if is_store { self.unpacking(shape) } else { self.packing(shape) }
    }

    /// A masked access goes lane by lane, each behind a branch unless the mask is known.
    /// `scattered` says that each lane has a pointer of its own.
    pub fn masked_access(
        &self,
        shape: Shape,
        is_store: bool,
        scattered: bool,
        branches: bool,
    ) -> u32 {
        let pointers = shape.with_ints(self.m.data_layout.pointer_bits(0));
        let branch = self.amdgpu().map_or(1, |gpu| gpu.conditional_branch());
        let phi = u32::from(self.is(CostKind::Throughput));
        let tests = self.unpacking(shape.with_ints(1)) + shape.len() * (branch + phi);
        u32::from(scattered) * self.unpacking(pointers)
            + u32::from(branches) * tests
            + shape.len() * self.transfer(shape.scalar(), is_store)
            + self.lanes_for_memory(shape, is_store)
    }
}
