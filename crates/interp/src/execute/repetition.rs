//! Proves that a loop is endless, by finding a frame in a state that it has been in before.

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::Scalar;
use crate::machine::Mask;

/// The state is noted whenever the count of trips has doubled, and then looked for on this many.
const LONGEST_PERIOD: u64 = 64;

/// All that decides what a wave does in its innermost frame, for as long as no other wave runs.
#[derive(Clone, PartialEq)]
pub struct State<'a> {
    /// How much the run has changed outside the registers.
    pub effects: u64,
    pub stage: usize,
    pub active: Mask,
    pub waiting: Cow<'a, BTreeMap<usize, Mask>>,
    pub registers: Cow<'a, [Scalar]>,
}

#[derive(Default)]
pub struct Repetition {
    trips: u64,
    noted: Option<(u64, State<'static>)>,
}

impl Repetition {
    /// Call this at the start of each trip.
    pub fn is_found_in(&mut self, state: State) -> bool {
        self.trips += 1;
        if self.trips >= LONGEST_PERIOD && self.trips.is_power_of_two() {
            let (waiting, registers) =
                (Cow::Owned(state.waiting.into_owned()), Cow::Owned(state.registers.into_owned()));
            self.noted = Some((self.trips, State { waiting, registers, ..state }));
            return false;
        }
        self.noted.take_if(|(trips, _)| self.trips - *trips > LONGEST_PERIOD);
        self.noted.as_ref().is_some_and(|(_, noted)| *noted == state)
    }
}
