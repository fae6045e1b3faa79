//! The cost of conversions.

use wavepass_ir::{CastOp, Inst, Module, Op, Type};
use wavepass_target::address_space::amdgpu;

use super::Pricer;
use super::registers::{Lane, Lowering, Shape};

/// Whether the data layout alone shows that the cast needs no code.
pub(super) fn is_free_anywhere(m: &Module, op: CastOp, cast: Inst) -> bool {
    let (from, to) = (m.ty(m.operand(cast, 0)), m.ty(cast));
    let lane_bits = |ty: Type| m.size_in_bits(m.scalar_type(ty));
    let is_native = |bits: u64| u32::try_from(bits).is_ok_and(|it| m.data_layout.is_legal_int(it));
    match op {
        CastOp::IntToPtr => is_native(lane_bits(from)) && lane_bits(from) <= lane_bits(to),
        CastOp::PtrToInt => is_native(lane_bits(to)) && lane_bits(to) >= lane_bits(from),
        CastOp::PtrToAddr => is_native(lane_bits(to)),
        CastOp::BitCast => from == to,
        CastOp::Trunc => !m.is_scalable(to) && is_native(m.size_in_bits(to)),
        _ => false,
    }
}

impl Pricer<'_> {
    pub fn cast_instruction(&self, op: CastOp, cast: Inst) -> Option<u32> {
        let (m, source) = (self.m, self.m.operand(cast, 0));
        let (from, to) = (Shape::of(m, m.ty(source))?, Shape::of(m, m.ty(cast))?);
        let is_free = match op {
            CastOp::AddrSpaceCast => {
                let is_wide = |space| matches!(space, 0 | amdgpu::GLOBAL | amdgpu::CONSTANT | 10..);
                let (from, to) = (m.address_space(m.ty(source))?, m.address_space(m.ty(cast))?);
                from == amdgpu::FLAT || is_wide(from) && is_wide(to)
            }
            CastOp::ZExt | CastOp::SExt => {
                let is_extending_load = matches!(m.op(source), Some(Op::Load(_)))
                    && !from.is_vector()
                    && matches!((from.lane_bits(), to.lane_bits()), (8 | 16, 16 | 32));
                is_extending_load || op == CastOp::ZExt && self.zero_extends_freely(from, to)
            }
            _ => is_free_anywhere(m, op, cast),
        };
        Some(if is_free { 0 } else { self.cast(op, from, to) })
    }

    fn zero_extends_freely(&self, from: Shape, to: Shape) -> bool {
        match from.lane_bits() {
            16 => self.has_16_bit() && to.lane_bits() >= 32,
            bits => bits == 32 && to.lane_bits() == 64,
        }
    }

    fn cast(&self, op: CastOp, from: Shape, to: Shape) -> u32 {
        let (source, result) = (self.registers(from), self.registers(to));
        let (source_bits, result_bits) = (source.shape.total_bits(), result.shape.total_bits());
        let fills_same_registers = source.count == result.count && source_bits == result_bits;
        let is_scalar_int =
            |shape: Shape| matches!(shape, Shape { lane: Lane::Int(_), lanes: None });
        let is_relabelling = fills_same_registers && is_scalar_int(from) == is_scalar_int(to);
        let is_free = match op {
            CastOp::Trunc if self.m.data_layout.is_legal_int(to.total_bits()) => true,
            CastOp::Trunc => is_relabelling || result_bits < source_bits && result_bits % 32 == 0,
            CastOp::BitCast => is_relabelling,
            CastOp::ZExt => {
                is_scalar_int(source.shape)
                    && is_scalar_int(result.shape)
                    && self.zero_extends_freely(source.shape, result.shape)
            }
            _ => false,
        };
        let lowering = lowering(op, result.shape);
        if is_free {
            0
        } else if source.count == result.count && lowering == Lowering::Native {
            source.count
        } else if !from.is_vector() && !to.is_vector() {
            1
        } else if !from.is_vector() || !to.is_vector() {
            self.every_lane(from) + self.every_lane(to)
        } else if fills_same_registers && op == CastOp::SExt {
            2 * source.count
        } else if fills_same_registers && (op == CastOp::ZExt || lowering != Lowering::Expanded) {
            source.count
        } else {
            self.vector_cast_in_pieces(op, from, to)
        }
    }

    fn vector_cast_in_pieces(&self, op: CastOp, from: Shape, to: Shape) -> u32 {
        let is_halved =
            |shape: Shape| shape.len().is_power_of_two() && !self.is_legal_vector(shape);
        let half = |shape: Shape| shape.with_len(shape.len() / 2);
        if (is_halved(from) || is_halved(to))
            && from.len().is_multiple_of(2)
            && to.len().is_multiple_of(2)
        {
            2 * self.cast(op, half(from), half(to))
        } else {
            2 * self.every_lane(to) + to.len() * self.cast(op, from.scalar(), to.scalar())
        }
    }
}

fn lowering(op: CastOp, result: Shape) -> Lowering {
    use CastOp::*;
    let is_odd_tuple = !result.len().is_power_of_two();
    match (op, result.lane, result.lanes) {
        (FPToSI | FPToUI, Lane::Int(16), None) => Lowering::Custom,
        (_, _, None) | (BitCast, ..) => Lowering::Native,
        (SIToFP | UIToFP, Lane::Float(32), Some(..8)) => Lowering::Native,
        (SExt | ZExt | FPExt, Lane::Int(32) | Lane::Float(32), _) if is_odd_tuple => {
            Lowering::Native
        }
        _ => Lowering::Expanded,
    }
}
