//! The cost of moving lanes about, and of operations that are done one lane at a time.

use smallvec::SmallVec;
use wavepass_ir::{BinOp, Inst, POISON_LANE};
use wavepass_target::Feature;

use super::Pricer;
use super::registers::{Lane, Shape};

impl Pricer<'_> {
    /// Reading or writing one lane. `index` is `None` if it is not a constant.
    pub fn lane_access(&self, vector: Shape, index: Option<u64>) -> u32 {
        match (vector.lane_bits(), index) {
            (32.., Some(_)) => 0,
            (32.., None) => 2,
            (16, Some(0)) if self.has_16_bit() => 0,
            _ => 1,
        }
    }

    /// Taking a vector apart, or putting one together.
    pub fn every_lane(&self, shape: Shape) -> u32 {
        let lanes = 0..shape.lanes.unwrap_or(0);
        lanes.map(|index| self.lane_access(shape, Some(index.into()))).sum()
    }

    /// A comparison, or a `select` with a condition for each lane.
    pub fn lane_by_lane(&self, shape: Shape) -> u32 {
        self.every_lane(shape) + shape.len() * self.registers(shape.scalar()).count
    }

    pub fn select_instruction(&self, select: Inst, shape: Shape) -> u32 {
        let m = self.m;
        let &[condition, yes, no] = m.operands(select) else { return 1 };
        if m.ty(condition) == m.ty(select) && (m.is_null(no) || m.is_all_ones(yes)) {
            self.binary(BinOp::And, shape, None)
        } else if m.is_vector(m.ty(condition)) {
            self.lane_by_lane(shape)
        } else {
            self.select(shape)
        }
    }

    /// A `select` with one condition.
    pub fn select(&self, shape: Shape) -> u32 {
        let registers = self.registers(shape);
        let is_whole = match (registers.shape.lane, registers.shape.lanes) {
            (_, None) => false,
            (Lane::Int(16) | Lane::Float(16) | Lane::BFloat, _) => true,
            (Lane::Int(32), Some(len)) => len == 2,
            (Lane::Float(32), Some(len)) => len < 8,
            _ => false,
        };
        if is_whole { registers.count } else { self.lane_by_lane(shape) }
    }

    pub fn shuffle(&self, from: Shape, mask: &[u32]) -> u32 {
        let chosen = || (0u32..).zip(mask.iter().copied()).filter(|&(_, lane)| lane != POISON_LANE);
        if from.lane_bits() >= 32 || passes_one_operand(from.len(), mask) {
            return 0;
        }
        if !self.has_16_bit() || !matches!(from.lane_bits(), 8 | 16) {
            let is_splat = chosen().all(|(_, lane)| lane == 0);
            return self.estimate(mask.len() as u32 + if is_splat { 1 } else { mask.len() as u32 });
        }
        let is_one_register =
            from.total_bits() == 32 && chosen().all(|(_, lane)| lane < from.len());
        if is_one_register && from.len() == 2 && mask.len() == 2 && self.gpu.has(Feature::VOP3P) {
            return 0;
        }
        if mask.len() > 1 && chosen().all(|(_, lane)| lane == 0) {
            return self.estimate(1);
        }
        let per_register = 32 / from.lane_bits();
        let registers = mask.chunks(per_register as usize);
        self.estimate(registers.map(|lanes| byte_permutes(lanes, from.len(), per_register)).sum())
    }
}

/// Whether a shuffle of operands with `len` lanes gives one of them, perhaps padded.
pub(super) fn passes_one_operand(len: u32, mask: &[u32]) -> bool {
    let chosen = || (0u32..).zip(mask).filter(|&(_, &lane)| lane != POISON_LANE);
    let is_in_place = |start| chosen().all(|(place, &lane)| place < len && lane == start + place);
    mask.len() >= len as usize && (is_in_place(0) || is_in_place(len))
}

/// The instructions that gather `lanes` into one register.
fn byte_permutes(lanes: &[u32], source_len: u32, per_register: u32) -> u32 {
    let mut sources = SmallVec::<[(u32, u32); 4]>::new();
    let mut moves = false;
    for (place, &lane) in (0..).zip(lanes).filter(|&(_, &lane)| lane != POISON_LANE) {
        let (operand, index) = (lane / source_len, lane % source_len);
        moves |= index % per_register != place;
        if !sources.contains(&(operand, index / per_register)) {
            sources.push((operand, index / per_register));
        }
    }
    (sources.len() as u32).saturating_sub(1).max(moves.into())
}
