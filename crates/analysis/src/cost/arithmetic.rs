//! The cost of arithmetic on AMDGPU.

use wavepass_ir::{BinOp, Flags, FloatKind, Inst, Op};
use wavepass_target::{Feature, Generation};

use super::registers::{Lane, Shape};
use super::{EXPENSIVE, FULL_RATE, HALF_RATE, Pricer, is_division};
use crate::tracking::{Denormals, denormal_mode};

impl Pricer<'_> {
    pub fn negation(&self, shape: Shape) -> u32 {
        let legal = self.registers(shape).shape;
        if matches!(legal.lane, Lane::Int(_)) { legal.len() } else { 0 }
    }

    /// `inst` is the instruction, if it exists.
    pub fn binary(&self, op: BinOp, shape: Shape, inst: Option<Inst>) -> u32 {
        use BinOp::*;
        let registers = self.registers(shape);
        let (lane, len) = (registers.shape.lane, registers.shape.len());
        let rate = match (op, lane) {
            (UDiv | SDiv | URem | SRem, _) => None,
            (Shl | LShr | AShr, Lane::Int(64)) => Some(self.double_rate()),
            (Mul, Lane::Int(64)) => Some(4 * self.quarter_rate() + 4 * FULL_RATE),
            (Mul, _) => Some(self.quarter_rate()),
            (Add | Sub | And | Or | Xor, Lane::Int(64)) => Some(2 * FULL_RATE),
            (FMul, _) if inst.is_some_and(|inst| self.fuses_into_sum(inst, lane)) => Some(0),
            (FAdd | FSub | FMul, Lane::Float(64)) => Some(self.double_rate()),
            (FAdd | FSub | FMul, Lane::Int(_)) => None,
            (FDiv | FRem, Lane::Float(bits)) => Some(self.division(bits, inst)),
            (FDiv | FRem, _) => None,
            _ => Some(FULL_RATE),
        };
        let steps = if is_division(op) { len } else { self.packed_steps(registers.shape) };
        let fallback = if is_division(op) { EXPENSIVE } else { 1 };
        rate.map_or(fallback, |rate| registers.weight() * steps * rate)
    }

    /// The instructions that cover a legal shape, where one can do two lanes.
    pub fn packed_steps(&self, legal: Shape) -> u32 {
        let is_packed = match legal.lane {
            Lane::Int(16) | Lane::Float(16) => true,
            Lane::Float(32) => self.gpu.has(Feature::PACKED_FP32_OPS),
            Lane::BFloat => self.gpu.has(Feature::BF16_PK_INSTS),
            _ => false,
        };
        if is_packed { legal.len().div_ceil(2) } else { legal.len() }
    }

    fn flushes_denormals(&self, kind: FloatKind) -> bool {
        let mode = denormal_mode(self.m, Some(self.function), kind);
        matches!(mode, (Denormals::PreserveSign, Denormals::PreserveSign))
    }

    fn fuses_into_sum(&self, product: Inst, lane: Lane) -> bool {
        let m = self.m;
        let Some(sum) = m.sole_use(product).map(|slot| m.user(slot)) else { return false };
        let has_mad = || match lane {
            Lane::Float(32) => {
                self.gpu.has(Feature::MAD_MAC_F32_INSTS) && self.flushes_denormals(FloatKind::Float)
            }
            Lane::Float(16) => self.flushes_denormals(FloatKind::Half),
            _ => false,
        };
        matches!(m.op(sum), Some(Op::Binary(BinOp::FAdd | BinOp::FSub)))
            && ((m.flags(sum) & m.flags(product)).contains(Flags::CONTRACT) || has_mad())
    }

    /// One lane of `fdiv` or `frem`.
    fn division(&self, bits: u32, inst: Option<Inst>) -> u32 {
        let (m, quarter) = (self.m, self.quarter_rate());
        if bits == 64 {
            let workaround = if self.gpu.generation == Generation::Gfx6 { 3 } else { 0 };
            return 7 * self.double_rate() + quarter + 3 * HALF_RATE + workaround;
        }
        let dividend = inst.and_then(|inst| m.float_or_splat(m.operand(inst, 0)));
        let flushes = self.flushes_denormals(FloatKind::Float);
        if dividend.is_some_and(|it| it.is_exactly(1.0)) && (bits == 16 || flushes) {
            quarter
        } else if bits == 16 {
            4 * FULL_RATE + 2 * quarter
        } else if inst.is_some_and(|inst| m.flags(inst).contains(Flags::AFN)) {
            FULL_RATE + quarter
        } else {
            // A function that flushes has to switch the mode on and off again.
            10 * FULL_RATE + quarter + 2 * u32::from(flushes)
        }
    }
}
