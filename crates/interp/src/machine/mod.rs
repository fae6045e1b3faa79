//! The state of a run, and what one instruction of one wave can reach.

mod accesses;
mod atomics;
mod constants;
mod device;
mod fixed_lds;
mod mask;
mod turn;

use rustc_hash::FxHashMap;
use wavepass_ir::{Function, Inst, Module, Value};

pub use self::accesses::Manner;
pub use self::atomics::Change;
pub use self::constants::{Gep, cast_address};
pub use self::device::{Device, Geometry};
pub use self::fixed_lds::FixedLds;
pub use self::mask::Mask;
pub use self::turn::{Action, Operands, Slot, Turn, elementwise, fallible, lanewise};
use crate::memory::{Memory, ObjectId, Races, Request, Source};
use crate::scalar::{Scalars, Taint};
use crate::stop::Stopping;
use crate::{Leaf, Place, Scalar, Stop};

pub struct Machine<'m> {
    pub m: &'m Module,
    pub device: Device,
    /// The function that was launched, and what its first lane was given.
    pub entry: Function,
    pub arguments: Vec<Scalars>,
    pub fixed_lds: Option<FixedLds>,
    pub geometry: Geometry,
    pub memory: Memory,
    pub races: Races,
    /// The values of the constants that the code uses.
    pub constants: Vec<Scalar>,
    pub globals: FxHashMap<Value, ObjectId>,
    /// What the runtime provides, by the name of the intrinsic that asks for it.
    pub provided: FxHashMap<&'static str, ObjectId>,
    pub printed: Vec<u8>,
    /// The first place at which the run went one of several allowed ways.
    pub first_choice: Option<Inst>,
    /// The first access that only the lockstep of a wave puts in order with another lane's.
    pub first_in_lockstep: Option<Inst>,
    pub last_choice: Option<Inst>,
    /// Those of every value so far.
    pub taints: Taint,
    /// The calls of unknown functions, unless such a call stops the run.
    pub calls: Option<Vec<Call>>,
    /// How many lanes of the group have said yes at this barrier, and did at the last.
    pub ayes: u32,
    pub last_ayes: u32,
    pub is_one_lane: bool,
    /// Whether some code has been laid out for the size of these groups.
    pub has_tailored_code: bool,
    /// How often a wave has been given its turn.
    pub turns: u64,
    /// The index of the group that is running.
    pub group: u32,
    pub steps: u64,
    pub step_limit: u64,
    next_token: u64,
}

/// What a wave's instructions can see and change of it.
pub struct Wave {
    pub index: u32,
    /// The lanes that exist, which are the lowest.
    pub launched: Mask,
    pub lane_count: usize,
    pub registers: Vec<Scalar>,
    /// The objects of every frame, oldest first.
    pub stack: Vec<ObjectId>,
    /// Whether it has passed a fence, which makes its later atomics release.
    pub has_fenced: bool,
    pub pause: Option<Pause>,
    /// The lanes that have ended, or have nothing left to do but to end.
    pub leaving: Mask,
    /// How many instructions it has run.
    pub row: u32,
}

/// Why a wave lets the others run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pause {
    Barrier,
    /// It may be waiting for another to change something in memory.
    Polling,
}

/// One lane's call of a function that is only declared.
pub struct Call {
    pub place: Place,
    pub callee: Vec<u8>,
    pub arguments: Vec<(Leaf, Scalar)>,
}

impl Wave {
    pub fn new(geometry: Geometry, index: u32) -> Self {
        let count =
            geometry.wave_size.min(geometry.group_size() as u32 - index * geometry.wave_size);
        let (registers, stack) = Default::default();
        Self {
            index,
            launched: Mask::below(count),
            lane_count: count as usize,
            registers,
            stack,
            has_fenced: false,
            pause: None,
            leaving: Mask::default(),
            row: 0,
        }
    }
}

impl<'m> Machine<'m> {
    pub fn new(
        m: &'m Module,
        entry: Function,
        device: Device,
        geometry: Geometry,
        step_limit: u64,
    ) -> Self {
        let (memory, races, constants, globals, provided, printed) = Default::default();
        Self {
            m,
            device,
            entry,
            arguments: Vec::new(),
            fixed_lds: None,
            geometry,
            memory,
            races,
            constants,
            globals,
            provided,
            printed,
            first_choice: None,
            first_in_lockstep: None,
            last_choice: None,
            taints: Taint::empty(),
            calls: None,
            ayes: 0,
            last_ayes: 0,
            turns: 0,
            is_one_lane: geometry.lane_count() == 1,
            has_tailored_code: false,
            group: 0,
            steps: 0,
            step_limit,
            next_token: 0,
        }
    }

    #[inline]
    pub fn spend(&mut self, steps: u64) -> Stopping {
        self.steps = self.steps.saturating_add(steps);
        if self.steps <= self.step_limit {
            return Ok(());
        }
        Err(Stop::limit(format!(
            "the run passed the limit of {} lane-instructions",
            self.step_limit
        )))
    }

    /// Work on many bytes at once counts too, so that the limit bounds the time.
    pub fn spend_on_bytes(&mut self, bytes: u64) -> Stopping {
        self.spend(bytes / 64)
    }

    pub fn allocate(&mut self, request: Request) -> Stopping<ObjectId> {
        let object = self.memory.allocate(request)?;
        self.spend_on_bytes(request.size * u64::from(request.copies)).map(|()| object)
    }

    /// Grows with all that a wave does outside its registers, and whenever another wave has run.
    pub fn effects(&self) -> u64 {
        self.memory.changes + self.turns + self.printed.len() as u64
    }

    pub fn function_at(&self, address: u64) -> Option<Function> {
        let (object, offset) = self.memory.find(address)?;
        let Source::Value(value) = self.memory.object(object).source else { return None };
        value.as_function().filter(|_| offset == 0)
    }

    pub fn new_token(&mut self) -> Scalar {
        self.next_token += 1;
        Scalar::int(64, self.next_token)
    }
}
