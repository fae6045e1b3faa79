//! The figures that AMDGPU's back end gives itself, mostly from the rates at which it issues.

use wavepass_ir::{BinOp, Flags, FloatKind, Inst, Intrinsic as I, Op};

use super::masks::Mask;
use super::vectors::Movement;
use super::{CostKind, Pricer};
use crate::address_space::amdgpu;
use crate::shape::{Lane, Shape};
use crate::{Amdgcn, Feature, Generation};

const FULL_RATE: u32 = 1;
const HALF_RATE: u32 = 2;

#[derive(Clone, Copy)]
pub(super) struct Rates<'a> {
    pricer: &'a Pricer<'a>,
    gpu: &'a Amdgcn,
}

impl Pricer<'_> {
    pub fn amdgpu(&self) -> Option<Rates<'_>> {
        self.model.target.as_amdgcn().map(|gpu| Rates { pricer: self, gpu })
    }
}

impl Rates<'_> {
    fn has_16_bit(self) -> bool {
        self.gpu.has(Feature::HAS_16_BIT_INSTS)
    }

    fn quarter_rate(self) -> u32 {
        if self.pricer.is(CostKind::CodeSize) { 2 } else { 4 }
    }

    fn double_rate(self) -> u32 {
        match (self.gpu.has(Feature::FULL_RATE_64_OPS), self.gpu.has(Feature::HALF_RATE_64_OPS)) {
            (true, _) => FULL_RATE,
            (_, true) => HALF_RATE,
            _ => self.quarter_rate(),
        }
    }

    /// The registers of a value, where tuples past 256 bits are discouraged by counting extra.
    fn weight(self, shape: Shape) -> u32 {
        let bits = shape.bits();
        self.pricer.registers(shape).count + if bits > 256 { bits.div_ceil(256) } else { 0 }
    }

    fn counts_size(self) -> bool {
        self.pricer.is(CostKind::CodeSize) || self.pricer.is(CostKind::SizeAndLatency)
    }

    /// A divergent branch takes several instructions to update the execution mask.
    pub fn conditional_branch(self) -> u32 {
        if self.counts_size() { 5 } else { 7 }
    }

    pub fn terminator(self, inst: Inst) -> u32 {
        let m = self.pricer.m;
        match m[inst].op {
            Op::Switch => m.successor_count(inst) as u32 * (self.conditional_branch() + 1),
            Op::Br if m.as_jump(inst).is_none() => self.conditional_branch(),
            _ if self.counts_size() => 1,
            Op::Br => 4,
            _ => 10,
        }
    }

    pub fn negation(self, shape: Shape) -> u32 {
        let legal = self.pricer.registers(shape).shape;
        if legal.is_float() { 0 } else { legal.len() }
    }

    pub fn binary(self, op: BinOp, shape: Shape, inst: Option<Inst>) -> Option<u32> {
        use BinOp::*;
        let legal = self.pricer.registers(shape).shape;
        let rate = match (op, legal.lane) {
            (UDiv | SDiv | URem | SRem, _) => return None,
            (Shl | LShr | AShr, Lane::Int(64)) => self.double_rate(),
            (Mul, Lane::Int(64)) => 4 * self.quarter_rate() + 4 * FULL_RATE,
            (Mul, _) => self.quarter_rate(),
            (Add | Sub | And | Or | Xor, Lane::Int(64)) => 2 * FULL_RATE,
            (FMul, lane) if inst.is_some_and(|inst| self.fuses_into_sum(inst, lane)) => 0,
            (FAdd | FSub | FMul, Lane::Float(64)) => self.double_rate(),
            (FDiv | FRem, Lane::Float(bits)) => {
                return Some(self.weight(shape) * legal.len() * self.division(bits, inst));
            }
            (FDiv | FRem, _) | (FAdd | FSub | FMul, Lane::Int(_)) => return None,
            _ => FULL_RATE,
        };
        Some(self.weight(shape) * self.steps(legal, self.has_16_bit()) * rate)
    }

    /// The instructions that cover a legal shape, where one can do two lanes.
    fn steps(self, legal: Shape, packs_16_bits: bool) -> u32 {
        let is_packed = match legal.lane {
            Lane::Int(16) | Lane::Float(16) => packs_16_bits,
            Lane::Float(32) => self.gpu.has(Feature::PACKED_FP32_OPS),
            Lane::BFloat => self.gpu.has(Feature::BF16_PK_INSTS),
            _ => false,
        };
        if is_packed { legal.len().div_ceil(2) } else { legal.len() }
    }

    fn flushes_denormals(self, kind: FloatKind) -> bool {
        let attribute = |key| self.pricer.m.function_string_attr(self.pricer.model.function, key);
        let of_float = attribute("denormal-fp-math-f32").filter(|_| kind == FloatKind::Float);
        let mode = of_float.or_else(|| attribute("denormal-fp-math"));
        matches!(mode, Some(b"preserve-sign" | b"preserve-sign,preserve-sign"))
    }

    fn fuses_into_sum(self, product: Inst, lane: Lane) -> bool {
        let m = self.pricer.m;
        let Some(sum) = m.sole_use(product).map(|slot| m.user(slot)) else { return false };
        let has_mad = || match lane {
            Lane::Float(32) => {
                self.gpu.has(Feature::MAD_MAC_F32_INSTS) && self.flushes_denormals(FloatKind::Float)
            }
            Lane::Float(16) => self.flushes_denormals(FloatKind::Half),
            _ => false,
        };
        let may_contract = (m.flags(sum) & m.flags(product)).contains(Flags::CONTRACT);
        matches!(m.op(sum), Some(Op::Binary(BinOp::FAdd | BinOp::FSub)))
            && (may_contract || self.pricer.model.always_fuses || has_mad())
    }

    /// One lane of `fdiv` or `frem`.
    fn division(self, bits: u32, inst: Option<Inst>) -> u32 {
        let (m, quarter) = (self.pricer.m, self.quarter_rate());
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

    #[rustfmt::skip]
    pub fn is_free(intrinsic: I) -> bool {
        matches!(
            intrinsic,
            I::FABS | I::AMDGCN_WORKITEM_ID_X | I::AMDGCN_WORKITEM_ID_Y | I::AMDGCN_WORKITEM_ID_Z
                | I::AMDGCN_WORKGROUP_ID_X | I::AMDGCN_WORKGROUP_ID_Y | I::AMDGCN_WORKGROUP_ID_Z
                | I::AMDGCN_LDS_KERNEL_ID | I::AMDGCN_DISPATCH_PTR | I::AMDGCN_DISPATCH_ID
                | I::AMDGCN_IMPLICITARG_PTR | I::AMDGCN_QUEUE_PTR
        )
    }

    /// The intrinsics that gain from packed instructions. `exists` says that there is such a call.
    pub fn intrinsic(self, intrinsic: I, shape: Shape, exists: bool) -> Option<u32> {
        let legal = self.pricer.registers(shape).shape;
        let (lane, mut steps) = (legal.lane, self.steps(legal, self.gpu.has(Feature::VOP3P)));
        let is_word = matches!(lane, Lane::Int(16 | 32));
        let plain = if lane == Lane::Float(64) { self.double_rate() } else { FULL_RATE };
        let has_fast_fma = self.gpu.has(Feature::FAST_FMAF);
        let (m, function) = (self.pricer.m, self.pricer.model.function);
        let rate = match intrinsic {
            I::COPYSIGN => return Some(steps),
            I::CANONICALIZE => plain,
            // In IEEE mode both operands need quieting.
            I::MINIMUMNUM | I::MAXIMUMNUM if !exists || self.gpu.is_in_ieee_mode(m, function) => {
                3 * plain
            }
            I::MINIMUMNUM | I::MAXIMUMNUM => plain,
            I::FMA | I::FMULADD => match lane {
                Lane::Float(16 | 64) => plain,
                Lane::Float(32) if has_fast_fma => plain,
                _ if has_fast_fma => HALF_RATE,
                _ => self.quarter_rate(),
            },
            I::UADD_SAT | I::USUB_SAT | I::SADD_SAT | I::SSUB_SAT if is_word => {
                steps = if lane == Lane::Int(16) && legal.len() <= 4 { 1 } else { steps };
                FULL_RATE
            }
            I::ABS if is_word => 2 * FULL_RATE,
            I::UADD_SAT | I::USUB_SAT | I::SADD_SAT | I::SSUB_SAT | I::ABS | I::ROUND => {
                self.quarter_rate()
            }
            _ => return None,
        };
        Some(self.weight(shape) * steps * rate)
    }

    /// With packed instructions, lanes of 16 bits are reduced a register at a time.
    pub fn reduction(self, shape: Shape, is_extreme: bool) -> Option<u32> {
        let rate = if is_extreme { HALF_RATE } else { FULL_RATE };
        (self.gpu.has(Feature::VOP3P) && shape.lane.bits() == 16).then(|| self.weight(shape) * rate)
    }

    pub fn extends_register_freely(self, from: Shape, to: Shape) -> bool {
        let is_scalar_int = |shape: Shape| !shape.is_vector() && !shape.is_float();
        is_scalar_int(from) && is_scalar_int(to) && self.extends_lanes_freely(from, to)
    }

    pub fn extends_lanes_freely(self, from: Shape, to: Shape) -> bool {
        match from.lane.bits() {
            16 => self.has_16_bit() && to.lane.bits() >= 32,
            bits => bits == 32 && to.lane.bits() == 64,
        }
    }

    /// A load or a store of a vector of bytes.
    pub fn byte_transfer(self, shape: Shape, space: u32) -> Option<u32> {
        let widest = match space {
            amdgpu::GLOBAL | amdgpu::CONSTANT | amdgpu::CONSTANT_32_BIT => 512,
            amdgpu::BUFFER_FAT_POINTER..=amdgpu::BUFFER_STRIDED_POINTER => 512,
            amdgpu::PRIVATE => 32,
            _ => 128,
        };
        (shape.is_vector() && shape.lane == Lane::Int(8))
            .then(|| (shape.bits() - 1).div_ceil(widest))
    }

    /// A lane of 32 bits or more is a register of its own.
    pub fn lane_access(self, lane: Lane, index: Option<u32>) -> Option<u32> {
        match (lane.bits(), index) {
            (32.., Some(_)) => Some(0),
            (32.., None) => Some(2),
            (16, Some(0)) if self.has_16_bit() => Some(0),
            _ => None,
        }
    }

    /// Narrow lanes are moved by byte permutes, each of which fills a register from two.
    pub fn movement(self, from: Shape, movement: &Movement) -> Option<u32> {
        if self.gpu.generation < Generation::Gfx8 || !matches!(from.lane.bits(), 8 | 16) {
            return None;
        }
        let per_register = 32 / from.lane.bits();
        let registers = |lanes: u32| lanes.div_ceil(per_register);
        let is_aligned = |lane: u32| lane.is_multiple_of(per_register);
        // A packed instruction can read either half of a register.
        let swizzles_freely =
            |len: u32| self.gpu.has(Feature::VOP3P) && per_register == 2 && len == 2;
        Some(match *movement {
            Movement::Broadcast { len } | Movement::Reverse { len } if swizzles_freely(len) => 0,
            Movement::Broadcast { .. } => 1,
            Movement::Reverse { len } => registers(len),
            Movement::Extract(ref run) if is_aligned(run.start) => 0,
            Movement::Extract(ref run) => registers(run.len() as u32),
            Movement::Insert { ref places, len } => {
                let touched = registers(places.end) - places.start / per_register;
                let mixes_three =
                    places.end < len && places.start % per_register < places.end % per_register;
                u32::from(!is_aligned(places.start)) * touched + u32::from(mixes_three)
            }
            Movement::Splice { start, len } => match (is_aligned(start), is_aligned(len - start)) {
                (true, true) => 0,
                (true, false) => registers(len) - (len - start) / per_register,
                (false, true) => registers(len - start),
                (false, false) => registers(len),
            },
            Movement::Permute { ref mask, len } => {
                let has_one_source = mask.is_empty() || Mask { len, lanes: mask }.has_one_source();
                if swizzles_freely(len) && has_one_source {
                    return Some(0);
                }
                let parts = mask.chunks(per_register as usize);
                parts
                    .map(|lanes| permutes(Mask { len, lanes }, per_register))
                    .reduce(|a, b| a + b)?
            }
            Movement::Replicate(_) => return None,
        })
    }
}

/// The instructions that gather the lanes of one register.
fn permutes(mask: Mask, per_register: u32) -> u32 {
    let register = |(_, lane): (u32, u32)| (lane / mask.len, lane % mask.len / per_register);
    let sources = mask.chosen().map(register);
    let firsts = sources
        .clone()
        .enumerate()
        .filter(|&(n, it)| sources.clone().take(n).all(|other| other != it));
    let moves = mask.chosen().any(|(place, lane)| lane % mask.len % per_register != place);
    (firsts.count() as u32).saturating_sub(1).max(moves.into())
}
