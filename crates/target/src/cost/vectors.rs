//! The cost of moving lanes about, and of reducing a vector to one of them.

use std::ops::Range;

use wavepass_ir::{POISON_LANE, Value};

use super::Pricer;
use super::masks::Mask;
use crate::Subtarget;
use crate::shape::Shape;

/// One step of a shuffle. `len` is the length of the vectors that it works on.
pub(super) enum Movement {
    Broadcast {
        len: u32,
    },
    Reverse {
        len: u32,
    },
    Extract(Range<u32>),
    Insert {
        places: Range<u32>,
        len: u32,
    },
    Splice {
        start: u32,
        len: u32,
    },
    /// Each lane that is not poison is one of the operand's, of which each has several copies.
    Replicate(Vec<u32>),
    /// The mask is empty if it is not known.
    Permute {
        mask: Vec<u32>,
        len: u32,
    },
}

impl Movement {
    /// The steps of a shuffle of operands with `len` lanes; none if it is free.
    pub fn of_shuffle(len: u32, lanes: &[u32], is_unary: bool) -> Vec<Movement> {
        let mask = Mask { len, lanes };
        let result_len = mask.result_len();
        if mask.chosen().next().is_none() || result_len >= len && mask.is_identity() {
            return Vec::new();
        } else if result_len == len {
            return vec![Self::keeping_length(mask)];
        } else if let Some(range) = mask.extracted() {
            return vec![Movement::Extract(range)];
        } else if let Some(places) = mask.inserted() {
            return vec![Movement::Insert { places, len: result_len }];
        } else if mask.is_replication() {
            return vec![Movement::Replicate(lanes.to_vec())];
        }
        // Both operands and the result are taken to be as long as the longer.
        let longer = len.max(result_len);
        let moved = |&lane: &u32| {
            if lane < len || lane == POISON_LANE { lane } else { lane + longer - len }
        };
        let mut lanes: Vec<u32> = lanes.iter().map(moved).collect();
        lanes.resize(longer as usize, POISON_LANE);
        let mask = Mask { len: longer, lanes: &lanes };
        let is_unary = is_unary || mask.chosen().all(|(_, lane)| lane < longer);
        let step = if is_unary { Self::of_one(mask) } else { Self::of_two(mask) };
        [step]
            .into_iter()
            .chain((result_len < len).then_some(Movement::Extract(0..result_len)))
            .collect()
    }

    /// The one step that LLVM takes a shuffle to be, before it is an instruction.
    pub fn of_planned(len: u32, lanes: &[u32]) -> Movement {
        let mask = Mask { len, lanes };
        if mask.chosen().any(|(_, lane)| lane >= len) {
            return Self::of_two(mask);
        }
        mask.extracted()
            .filter(|_| !mask.is_splat())
            .map_or_else(|| Self::of_one(mask), Movement::Extract)
    }

    fn keeping_length(mask: Mask) -> Movement {
        match mask.inserted() {
            _ if mask.has_one_source() => Self::of_one(mask),
            _ if mask.is_transpose() => Self::permute(mask),
            Some(places) => Movement::Insert { places, len: mask.len },
            None => Self::of_two(mask),
        }
    }

    fn of_one(mask: Mask) -> Movement {
        match mask.len {
            len if mask.is_reverse() => Movement::Reverse { len },
            len if mask.is_first_lane_splat() || mask.is_splat() => Movement::Broadcast { len },
            _ => Self::permute(mask),
        }
    }

    fn of_two(mask: Mask) -> Movement {
        let len = mask.len;
        match (mask.inserted().filter(|_| len > 2), mask.splice_start()) {
            (Some(places), _) => Movement::Insert { places, len },
            (_, Some(start)) if !mask.is_blend() || mask.has_one_source() => {
                Movement::Splice { start, len }
            }
            _ => Self::permute(mask),
        }
    }

    fn permute(mask: Mask) -> Movement {
        Movement::Permute { mask: mask.lanes.to_vec(), len: mask.len }
    }
}

impl Pricer<'_> {
    /// Reading or writing one lane. `index` is `None` if it is not a constant.
    pub fn lane_access(&self, vector: Shape, index: Option<u32>) -> u32 {
        let special = self.amdgpu().and_then(|gpu| gpu.lane_access(vector.lane, index));
        special.unwrap_or_else(|| self.registers(vector.scalar()).count)
    }

    fn lane_accesses(&self, vector: Shape, indices: impl Iterator<Item = u32>) -> u32 {
        let (first, later) = (self.lane_access(vector, Some(0)), self.lane_access(vector, Some(1)));
        indices.map(|index| if index == 0 { first } else { later }).sum()
    }

    /// Taking a vector apart. It is free for a scalar.
    pub fn unpacking(&self, shape: Shape) -> u32 {
        self.lane_accesses(shape, 0..shape.lanes.unwrap_or(0))
    }

    /// Taking apart each distinct vector among `values`, constants aside.
    pub fn unpacking_all(&self, values: &[Value]) -> u32 {
        let is_new = |&(index, value): &(usize, &Value)| {
            !value.is_constant() && !values[..index].contains(value)
        };
        let distinct = values.iter().enumerate().filter(is_new);
        distinct.filter_map(|(_, &value)| self.shape(value)).map(|it| self.unpacking(it)).sum()
    }

    /// Putting a vector together. It is free for a scalar.
    pub fn packing(&self, shape: Shape) -> u32 {
        self.packing_lanes(shape, 0..shape.lanes.unwrap_or(0))
    }

    fn packing_lanes(&self, shape: Shape, places: impl Iterator<Item = u32>) -> u32 {
        let is_one_register = self.model.target == Subtarget::Nvptx
            && shape.bits() == 32
            && matches!(shape.lane.bits(), 8 | 16);
        if is_one_register { 1 } else { self.lane_accesses(shape, places) }
    }

    pub fn movement(&self, from: Shape, movement: &Movement) -> u32 {
        if let Some(cost) = self.amdgpu().and_then(|gpu| gpu.movement(from, movement)) {
            return cost;
        }
        let accesses = |indices: Range<u32>| self.lane_accesses(from, indices);
        match *movement {
            Movement::Broadcast { len } => accesses(0..1) + accesses(0..len),
            Movement::Extract(ref run) | Movement::Insert { places: ref run, .. } => {
                accesses(run.clone()) + accesses(0..run.len() as u32)
            }
            Movement::Reverse { len }
            | Movement::Splice { len, .. }
            | Movement::Permute { len, .. } => 2 * accesses(0..len),
            Movement::Replicate(ref lanes) => {
                let mask = Mask { len: from.len(), lanes };
                let mut read: Vec<u32> = mask.chosen().map(|(_, lane)| lane).collect();
                read.dedup();
                let places = mask.chosen().map(|(place, _)| place);
                self.lane_accesses(from, read.into_iter())
                    + self.packing_lanes(from.with_len(mask.result_len()), places)
            }
        }
    }

    /// Halves a vector until one lane is left, `step` being the cost of combining two of a shape.
    pub fn tree_reduction(&self, mut shape: Shape, step: impl Fn(Shape) -> u32) -> u32 {
        let (register_len, mut levels) = (self.registers(shape).shape.len(), shape.len().ilog2());
        let mut cost = 0;
        while shape.len() > register_len {
            let half = shape.with_len(shape.len() / 2);
            cost +=
                self.movement(shape, &Movement::Extract(half.len()..2 * half.len())) + step(half);
            (shape, levels) = (half, levels - 1);
        }
        let within_register = Movement::Permute { mask: Vec::new(), len: shape.len() };
        cost + levels * (self.movement(shape, &within_register) + step(shape))
            + self.lane_access(shape, Some(0))
    }
}
