//! A shuffle taken apart, and the kinds of mask that rules look for.

use wavepass_analysis::lane_wise::is_blend;
use wavepass_ir::POISON_LANE;

use crate::instcombine::prelude::*;

/// A shuffle of vectors of fixed length.
pub struct Shuffle {
    pub sources: [Value; 2],
    pub mask: Vec<u32>,
    /// The lanes of each source.
    pub count: u32,
}

impl Shuffle {
    pub fn of(m: &Module, value: Value) -> Option<Shuffle> {
        let (a, b, mask) = m.as_shuffle(value)?;
        Some(Shuffle { sources: [a, b], mask: mask.to_vec(), count: m.fixed_lanes(m.ty(a))? })
    }

    pub fn unary(m: &Module, value: Value) -> Option<Shuffle> {
        Self::of(m, value).filter(|shuffle| m.is_poison(shuffle.sources[1]))
    }

    /// A shuffle that keeps each lane in place, and takes some from either source.
    pub fn blend(m: &Module, value: Value) -> Option<Shuffle> {
        Self::of(m, value).filter(|shuffle| is_blend(&shuffle.mask, shuffle.count))
    }

    /// A shuffle that gives the first lanes of its only source.
    pub fn narrowing(m: &Module, value: Value) -> Option<Shuffle> {
        Self::unary(m, value)
            .filter(|shuffle| shuffle.is_identity() && shuffle.len() < shuffle.count)
    }

    /// A shuffle that gives its only source, followed by poison lanes.
    pub fn widening(m: &Module, value: Value) -> Option<Shuffle> {
        Self::unary(m, value)
            .filter(|shuffle| shuffle.is_identity() && shuffle.len() > shuffle.count)
    }

    pub fn len(&self) -> u32 {
        self.mask.len() as u32
    }

    pub fn remapped(&self, change: impl Fn(u32) -> u32) -> Vec<u32> {
        self.mask
            .iter()
            .map(|&lane| if lane == POISON_LANE { lane } else { change(lane) })
            .collect()
    }

    pub fn commuted(&self) -> Shuffle {
        Shuffle {
            sources: [self.sources[1], self.sources[0]],
            mask: self.remapped(|lane| (lane + self.count) % (2 * self.count)),
            count: self.count,
        }
    }

    /// Whether each lane of the first source stays in place, or is left out.
    fn is_identity(&self) -> bool {
        self.mask
            .iter()
            .zip(0..)
            .all(|(&lane, index)| lane == POISON_LANE || (lane == index && index < self.count))
    }

    pub fn make(&self, c: &mut Combiner) -> Outcome {
        c.make_shuffle(self.sources[0], Some(self.sources[1]), &self.mask)
    }

    /// Exchanges the sources of the current instruction, which is this shuffle.
    pub fn commute(&self, c: &mut Combiner) -> Outcome {
        c.set_op(c.current.into(), Op::ShuffleVector(c.indices(&self.commuted().mask)));
        c.swap_operands(0, 1);
        Some(Changed)
    }
}
