//! Answers for a pointer that a phi or a select chooses.

use wavepass_ir::{Op, Value, Visit, depth_first};

use super::{Aliasing, Location, Overlap, Size};
use crate::tracking::underlying_object;

/// How many blocks are searched for a way back to a value's own.
const MAX_BLOCKS: usize = 32;

/// What holds whichever arm is taken.
fn either(a: Overlap, b: Overlap) -> Overlap {
    match (a, b) {
        _ if a == b => a,
        (Overlap::Partial(_) | Overlap::Same, Overlap::Partial(_) | Overlap::Same) => {
            Overlap::Partial(None)
        }
        _ => Overlap::Unknown,
    }
}

impl Aliasing<'_> {
    fn overlap_of_arms(&mut self, pairs: &[(Location, Location)]) -> Overlap {
        let mut all = None;
        for &(a, b) in pairs {
            let overlap = self.overlap(a, b);
            if *all.insert(all.map_or(overlap, |all| either(all, overlap))) == Overlap::Unknown {
                break;
            }
        }
        all.unwrap_or(Overlap::None)
    }

    pub(super) fn overlap_of_select(&mut self, select: Location, other: Location) -> Overlap {
        let m = self.m;
        let arm = |of: Location, index| of.at(m.operand(of.pointer, index));
        let in_step = m.op(other.pointer) == Some(Op::Select)
            && self.is_same_value(arm(select, 0).pointer, arm(other, 0).pointer);
        self.overlap_of_arms(
            &[1, 2]
                .map(|index| (arm(select, index), if in_step { arm(other, index) } else { other })),
        )
    }

    pub(super) fn overlap_of_phi(&mut self, own: Location, other: Location) -> Overlap {
        let m = self.m;
        let Some(phi) = m.as_phi(own.pointer) else { return Overlap::Unknown };
        if let Some(twin) = m
            .as_phi(other.pointer)
            .filter(|&it| m.block_of(it) == m.block_of(phi) && !self.crosses_trips)
        {
            let pairs = m.incoming(phi).filter_map(|(value, from)| {
                Some((own.at(value), other.at(m.incoming_value(twin, from)?)))
            });
            return self.overlap_of_arms(&pairs.collect::<Vec<_>>());
        }
        let entries = m.operands(phi).iter().copied().filter(|&value| value != phi);
        let (steps, mut sources): (Vec<Value>, Vec<Value>) =
            entries.partition(|&value| underlying_object(m, value) == phi);
        sources.dedup();
        // Phis among several sources would make the search grow too fast.
        let has_phi = steps.iter().chain(&sources).any(|&value| m.as_phi(value).is_some());
        if sources.is_empty() || has_phi && sources.iter().any(|&it| it != sources[0]) {
            return if m.operands(phi).is_empty() { Overlap::None } else { Overlap::Unknown };
        }
        // A pointer that steps from itself may be anywhere in the object of its start.
        let size = if steps.is_empty() { own.size } else { Size::Around };
        let pairs: Vec<_> =
            sources.into_iter().map(|source| (Location::new(source, size), other)).collect();
        let crossed = std::mem::replace(&mut self.crosses_trips, true);
        let overlap = self.overlap_of_arms(&pairs);
        self.crosses_trips = crossed;
        if steps.is_empty() { overlap } else { Overlap::none_if(overlap == Overlap::None) }
    }

    /// Across trips, one name may stand for two values.
    pub(super) fn is_same_value(&self, a: Value, b: Value) -> bool {
        let m = self.m;
        let home = a.as_inst().filter(|_| self.crosses_trips).map(|inst| m.block_of(inst));
        a == b
            && home.filter(|&it| !m.is_entry_block(it)).is_none_or(|home| {
                let mut reached = depth_first(m.successors(home), |it| m.successors(it))
                    .filter_map(Visit::entered);
                reached.by_ref().take(MAX_BLOCKS - 1).all(|block| block != home)
                    && reached.next().is_none()
            })
    }
}
