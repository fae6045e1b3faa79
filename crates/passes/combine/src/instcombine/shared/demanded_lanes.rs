//! Simplifies a vector, given that only some of its lanes are read.

use wavepass_ir::{Constant, POISON_LANE};

use crate::instcombine::calls::amdgpu;
use crate::instcombine::prelude::*;

/// A set of lanes. Longer vectors than it can describe are left alone.
pub type Lanes = u64;

pub fn all_lanes(m: &Module, vector: Value) -> Option<Lanes> {
    m.fixed_lanes(m.ty(vector))
        .filter(|&count| count <= Lanes::BITS)
        .map(|count| Lanes::MAX >> (Lanes::BITS - count))
}

/// A vector → one without the parts that nothing reads
#[rule]
pub fn simplify_lanes(c: &mut Combiner, vector: Value) -> Outcome {
    let (simpler, _) = c.demand_lanes(vector, all_lanes(c, vector)?, 0);
    Some(c.changed_or_replaced(simpler?))
}

impl Combiner<'_> {
    /// What takes the place of `vector`, which is itself if it was changed, and its poison lanes.
    pub fn demand_lanes(
        &mut self,
        vector: Value,
        demanded: Lanes,
        depth: u32,
    ) -> (Option<Value>, Lanes) {
        let Some(all) = all_lanes(self, vector) else { return (None, 0) };
        if self.is_poison(vector) || demanded == 0 {
            return (Some(self.poison_like(vector)).filter(|&poison| poison != vector), all);
        }
        if vector.is_constant() {
            return if demanded == all {
                (None, 0)
            } else {
                self.demand_constant(vector, demanded).unwrap_or_default()
            };
        }
        if depth == self.settings.max_lane_depth || (depth > 0 && !self.has_one_use(vector)) {
            return (None, 0);
        }
        let mut step = Step { c: self, vector, depth, changed: false };
        let (replacement, poison) = step.run(demanded, all).unwrap_or_default();
        let changed = step.changed.then_some(vector);
        (
            replacement.or_else(|| (poison == all).then(|| self.poison_like(vector))).or(changed),
            poison,
        )
    }

    fn demand_constant(
        &mut self,
        vector: Value,
        demanded: Lanes,
    ) -> Option<(Option<Value>, Lanes)> {
        let (mut lanes, mut poison) = (self.const_elements(vector)?, 0);
        for (index, lane) in lanes.iter_mut().enumerate() {
            if demanded >> index & 1 == 0 || self.is_poison(*lane) {
                (*lane, poison) = (self.poison_like(*lane), poison | 1 << index);
            }
        }
        Some((Some(self.const_vector(&lanes)).filter(|&new| new != vector), poison))
    }
}

/// The work on one instruction.
struct Step<'c, 'a> {
    c: &'c mut Combiner<'a>,
    vector: Value,
    depth: u32,
    changed: bool,
}

impl Step<'_, '_> {
    /// Simplifies one operand, and returns its poison lanes.
    fn operand(&mut self, index: usize, demanded: Lanes) -> Lanes {
        let (replacement, poison) =
            self.c.demand_lanes(self.c.operand(self.vector, index), demanded, self.depth + 1);
        if let Some(new) = replacement {
            self.c.set(self.vector, index, new);
            self.changed = true;
        }
        poison
    }

    fn run(&mut self, demanded: Lanes, all: Lanes) -> Option<(Option<Value>, Lanes)> {
        let poison = match self.c.op(self.vector)? {
            Op::InsertElement => return self.insert(demanded),
            Op::ShuffleVector(mask) => return self.shuffle(self.c[mask].to_vec(), demanded, all),
            Op::Select => {
                self.operand(0, demanded);
                self.operand(1, demanded) & self.operand(2, demanded)
            }
            Op::Cast(FPTrunc | FPExt) => self.operand(0, demanded),
            Op::Call(_) => {
                return Some((amdgpu::demand_lanes(self.c, self.vector, demanded), 0));
            }
            Op::Cast(BitCast) if all_lanes(self.c, self.c.operand(self.vector, 0))? == all => {
                self.operand(0, demanded)
            }
            Op::Binary(op) if !op.is_int_div_rem() && !op.is_shift() => {
                self.operand(0, demanded) & self.operand(1, demanded)
            }
            _ => 0,
        };
        Some((None, poison))
    }

    fn insert(&mut self, demanded: Lanes) -> Option<(Option<Value>, Lanes)> {
        let Some(index) = self.c.as_u64(self.c.operand(self.vector, 2)) else {
            self.operand(0, demanded);
            return None;
        };
        let lane = if index < Lanes::BITS.into() { 1 << index } else { 0 };
        let scalar = self.c.operand(self.vector, 1);
        if let Some((source, from)) = find!(self.c, scalar, extract(v, int(i)) => (v, i))
            && demanded == lane
            && from.to_u64() == Some(index)
            && self.c.ty(source) == self.c.ty(self.vector)
        {
            return Some((Some(source), 0));
        }
        let poison = self.operand(0, demanded & !lane);
        if demanded & lane == 0 {
            self.c.requeue(self.vector.as_inst()?);
            return Some((Some(self.c.operand(self.vector, 0)), poison));
        }
        Some((None, poison & !lane))
    }

    fn shuffle(
        &mut self,
        mut mask: Vec<u32>,
        demanded: Lanes,
        all: Lanes,
    ) -> Option<(Option<Value>, Lanes)> {
        let count = all_lanes(self.c, self.c.operand(self.vector, 0))?.count_ones();
        let is_read =
            |&(index, &lane): &(usize, &u32)| demanded >> index & 1 != 0 && lane != POISON_LANE;
        let mut read = [0; 2];
        mask.iter()
            .enumerate()
            .filter(is_read)
            .for_each(|(_, &lane)| read[(lane / count) as usize] |= 1 << (lane % count));
        let undefined = [self.operand(0, read[0]), self.operand(1, read[1])];
        let keeps_size = mask.len() == count as usize;
        if keeps_size
            && mask
                .iter()
                .enumerate()
                .all(|(index, &lane)| demanded >> index & 1 == 0 || lane as usize == index)
        {
            return Some((Some(self.c.operand(self.vector, 0)), 0));
        }
        let (before, mut poison) = (mask.clone(), 0);
        for (index, lane) in mask.iter_mut().enumerate() {
            if !is_read(&(index, lane))
                || undefined[(*lane / count) as usize] >> (*lane % count) & 1 != 0
            {
                (*lane, poison) = (POISON_LANE, poison | 1 << index);
            }
        }
        if let Some(insert) = keeps_size.then(|| self.as_insertion(&mask)).flatten() {
            return Some((Some(insert), poison));
        }
        if mask != before && poison != all {
            self.c.set_op(self.vector, Op::ShuffleVector(self.c.indices(&mask)));
            self.changed = true;
        }
        Some((None, poison))
    }

    /// A shuffle that takes one lane from a constant and leaves the others in place is an insertion.
    fn as_insertion(&mut self, mask: &[u32]) -> Option<Value> {
        let count = mask.len() as u32;
        [1, 0].into_iter().find_map(|side: u32| {
            let (constant, rest) = (
                self.c.operand(self.vector, side as usize),
                self.c.operand(self.vector, 1 - side as usize),
            );
            let is_listed = self.c.constant(constant) == Some(&Constant::Aggregate)
                && self.c.any_lane(constant, Module::is_undef_or_poison);
            let mut moved = mask.iter().zip(0..).filter(|&(&lane, index)| {
                lane != POISON_LANE && lane != index + (1 - side) * count
            });
            let (&lane, index) = moved
                .next()
                .filter(|&(lane, _)| is_listed && lane / count == side && moved.next().is_none())?;
            let operands = [
                rest,
                self.c.operand(constant, (lane % count) as usize),
                self.c.const_u64(Type::I64, index.into()),
            ];
            let (insert, name) = (
                self.c.new_op(Op::InsertElement, Flags::empty(), self.c.ty(rest), &operands),
                self.c.suffixed(self.vector, ""),
            );
            Some(self.c.at(self.vector.as_inst()?, |c| c.place(insert, name)))
        })
    }
}
