//! The state of a run, and what one instruction of one wave can reach.

mod accesses;
mod constants;
mod device;
mod mask;
mod turn;

use rustc_hash::FxHashMap;
use wavepass_ir::{Function, Inst, Module, Value};

pub use self::accesses::Manner;
pub use self::constants::{Gep, cast_address};
pub use self::device::{Device, Geometry};
pub use self::mask::Mask;
pub use self::turn::{Action, Operands, Slot, Turn, elementwise, fallible, lanewise};
use crate::memory::{Memory, ObjectId, Races, Request, Source};
use crate::stop::Stopping;
use crate::{Cause, Scalar, Stop};

pub struct Machine<'m> {
    pub m: &'m Module,
    pub device: Device,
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
    pub is_at_barrier: bool,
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
            is_at_barrier: false,
        }
    }
}

impl<'m> Machine<'m> {
    pub fn new(m: &'m Module, device: Device, geometry: Geometry, step_limit: u64) -> Self {
        let (memory, races, constants, globals, provided, printed) = Default::default();
        Self {
            m,
            device,
            geometry,
            memory,
            races,
            constants,
            globals,
            provided,
            printed,
            first_choice: None,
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
        Err(Stop::new(
            Cause::Limit,
            format!("the run passed the limit of {} lane-instructions", self.step_limit),
        ))
    }

    /// Work on many bytes at once counts too, so that the limit bounds the time.
    pub fn spend_on_bytes(&mut self, bytes: u64) -> Stopping {
        self.spend(bytes / 64)
    }

    pub fn allocate(&mut self, request: Request) -> Stopping<ObjectId> {
        let object = self.memory.allocate(request)?;
        self.spend_on_bytes(request.size * u64::from(request.copies)).map(|()| object)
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
