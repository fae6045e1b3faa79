//! What a run leaves behind.

use rustc_hash::FxHashSet;
use wavepass_ir::{Inst, Variable};

use super::Trace;
use crate::machine::Call;
use crate::memory::{Accessor, Memory, ObjectId};
use crate::scalar::Taint;
use crate::{Leaf, Place, Scalar, Stop};

pub struct Outcome {
    /// Why it did not reach its end.
    pub stop: Option<Box<Stop>>,
    /// The buffers in the order of their parameters, and then the variables that were asked for.
    pub regions: Vec<Region>,
    /// The scalars that each lane of the first group returned.
    pub returned: Vec<Scalar>,
    /// Where each of those lanes returned.
    pub(crate) returns: Vec<Place>,
    /// What `printf` wrote.
    pub printed: Vec<u8>,
    /// The instructions that ran, counted once for each lane.
    pub steps: u64,
    pub trace: Trace,
    /// The first place at which the run went one of several allowed ways.
    pub first_choice: Option<Inst>,
    /// The first access that only the lockstep of a wave puts in order with another lane's.
    pub first_in_lockstep: Option<Inst>,
    pub(crate) reached: FxHashSet<Inst>,
    pub(crate) calls: Vec<Call>,
    pub(crate) taints: Taint,
    pub(super) memory: Memory,
}

/// Memory that outlasts the run, as an array of scalars.
#[derive(Clone, Copy, Debug)]
pub struct Region {
    pub holder: Holder,
    pub element: Leaf,
    pub count: u64,
    pub(super) object: ObjectId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holder {
    Parameter(usize),
    Variable(Variable),
}

impl Region {
    /// Its bytes, cut up as those of `other` are.
    pub(crate) fn as_elements_of(self, other: Self) -> Self {
        Self {
            element: other.element,
            count: self.count * self.element.bytes() / other.element.bytes(),
            ..self
        }
    }
}

impl Outcome {
    pub fn values(&self, region: Region) -> impl Iterator<Item = Scalar> {
        let span = self.memory.whole(region.object, 0);
        (0..region.count).map(move |index| self.memory.read(span, region.element.at(index)))
    }

    /// The lane that last wrote an element.
    pub(crate) fn writer(&self, region: Region, index: u64) -> Option<Place> {
        let first = (index * region.element.bytes()) as usize;
        let mut bytes = first..first + region.element.bytes() as usize;
        let Accessor { group, wave, lane, inst, row, .. } =
            bytes.find_map(|offset| self.memory.last_writer(region.object, offset))?;
        Some(Place { inst, group, wave: wave.into(), lane: lane.into(), row })
    }
}
