//! Simplifies a vector, given that only some of its lanes are read.

use wavepass_analysis::tracking::{GepIndex, gep_indices};
use wavepass_ir::{Constant, FloatKind, POISON_LANE};

use super::shuffles::is_first_lane_splat;

use crate::instcombine::calls::amdgpu;
use crate::instcombine::prelude::*;

/// A set of lanes. Longer vectors than it can describe are left alone.
pub type Lanes = u64;

pub fn all_lanes(m: &Module, vector: Value) -> Option<Lanes> {
    m.fixed_lanes(m.ty(vector))
        .filter(|&count| count <= Lanes::BITS)
        .map(|count| Lanes::MAX >> (Lanes::BITS - count))
}

/// Whether a constant has a lane that is no plain number of a machine's type. LLVM keeps the
/// others as packed data, and some of its rules do not look into those.
fn is_listed(m: &Module, constant: Value) -> bool {
    let lane = m.scalar_type(m.ty(constant));
    let is_packable = matches!(m.int_bits(lane), Some(8 | 16 | 32 | 64))
        || m.float_kind(lane).map(FloatKind::bits).is_some_and(|bits| bits <= 64);
    matches!(m.constant(constant), Some(Constant::Aggregate | Constant::Splat))
        && (!is_packable
            || m.any_lane(constant, |m, lane| m.is_undef_or_poison(lane) || m.is_const_expr(lane)))
}

/// The lanes of a vector of `to` lanes that overlap any of `lanes` in one of `from` lanes.
fn overlapping(lanes: Lanes, from: u32, to: u32) -> Lanes {
    let finest = from.max(to);
    let pieces = (0..finest).filter(|piece| lanes >> (piece * from / finest) & 1 != 0);
    pieces.fold(0, |found, piece| found | 1 << (piece * to / finest))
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
            Op::Gep(_) => self.address(demanded),
            Op::Select => {
                self.operand(0, demanded);
                let [unset, set] = self.decided_lanes(0);
                self.operand(1, demanded & !unset) & self.operand(2, demanded & !set)
            }
            Op::Cast(FPTrunc | FPExt) => self.operand(0, demanded),
            Op::Call(_) if is!(self.c, self.vector, call(MASKED_LOAD | MASKED_GATHER)) => {
                let [unset, set] = self.decided_lanes(1);
                self.operand(0, all & !unset) & self.operand(2, demanded & !set)
            }
            Op::Call(_) => {
                let reads_lanes = is!(self.c, self.vector, call(AMDGCN_READFIRSTLANE));
                let poison = if reads_lanes { self.operand(0, demanded) } else { 0 };
                return Some((amdgpu::demand_lanes(self.c, self.vector, demanded), poison));
            }
            Op::Cast(BitCast) => {
                let source = all_lanes(self.c, self.c.operand(self.vector, 0))?;
                let (from, to) = (source.count_ones(), all.count_ones());
                from.max(to).is_multiple_of(from.min(to)).then_some(())?;
                let poison = self.operand(0, overlapping(demanded, to, from));
                all & !overlapping(source & !poison, from, to)
            }
            Op::Binary(op) if !op.is_int_div_rem() && !op.is_shift() => {
                if let Some(twin) = (demanded == 1).then(|| self.twin_on_splat()).flatten() {
                    if !self.c.flags(self.vector).contains(self.c.flags(twin)) {
                        self.c.warn_of_miscompile(
                            "it reads a like operation that has stricter flags",
                        );
                    }
                    return Some((Some(twin), 0));
                }
                self.operand(0, demanded) & self.operand(1, demanded)
            }
            _ => 0,
        };
        Some((None, poison))
    }

    /// The lanes in which a constant operand is false, and those in which it is true.
    fn decided_lanes(&mut self, index: usize) -> [Lanes; 2] {
        let lanes = self.c.const_elements(self.c.operand(self.vector, index)).unwrap_or_default();
        [false, true].map(|wanted| {
            lanes
                .iter()
                .rfold(0, |found, &lane| found << 1 | Lanes::from(lane == Value::bool(wanted)))
        })
    }

    fn address(&mut self, demanded: Lanes) -> Lanes {
        let count = self.c.operands(self.vector).len();
        if gep_indices(self.c, self.vector).any(|index| matches!(index, GepIndex::Field(_))) {
            return 0;
        }
        let poison = self.operand(0, demanded);
        for index in 1..count {
            self.operand(index, demanded);
        }
        poison
    }

    /// An earlier copy of this operation in which one operand has its first lane spread.
    fn twin_on_splat(&self) -> Option<Value> {
        let (c, inst) = (&*self.c, self.vector.as_inst()?);
        let (op, x, y) = c.as_binary(self.vector)?;
        (!c.has_one_use(x) && !c.has_one_use(y) && c.has_one_use(inst)).then_some(())?;
        [(x, y, true), (y, x, false)].into_iter().filter(|(_, other, _)| !other.is_constant()).find_map(|(spread, other, is_left)| {
            let is_spread = |side| is!(c, side, shuffle(mask, &spread, _) if c[mask][0] == 0 && is_first_lane_splat(&c[mask]));
            c.users(other).find(|&user| {
                c.as_binary(user).is_some_and(|(same, a, b)| {
                    let (a, b) = if is_left { (a, b) } else { (b, a) };
                    same == op && ((b == other && is_spread(a)) || (op.is_commutative() && a == other && is_spread(b)))
                }) && c.dominators.dominates_inst(c, user, inst)

            })
        })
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
        if demanded == all && mask.iter().all(|&lane| lane == 0) {
            self.operand(1, 0);
            return Some((None, if self.operand(0, 1) & 1 != 0 { all } else { 0 }));
        }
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
            let is_listed = is_listed(self.c, constant);
            let mut moved = mask.iter().zip(0..).filter(|&(&lane, index)| {
                lane != POISON_LANE && lane != index + (1 - side) * count
            });
            let (&lane, index) = moved
                .next()
                .filter(|&(lane, _)| is_listed && lane / count == side && moved.next().is_none())?;
            let operands = [
                rest,
                self.c.const_elements(constant)?[(lane % count) as usize],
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
