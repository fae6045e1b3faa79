//! Runs a kernel: one group after another, whose waves take turns at barriers.

mod arguments;
mod outcome;
mod repetition;
mod thread;
mod trace;

use std::mem::take;

use wavepass_ir::{Arrange, Function, Module, Variable};

use self::arguments::Passed;
pub use self::outcome::{Holder, Outcome, Region};
use self::thread::{Codes, Thread};
pub use self::trace::{Row, Trace, Window};
use crate::launch::{Argument, Launch, MAX_GROUP_SIZE};
use crate::machine::{Device, FixedLds, Machine};
use crate::memory::Scope;
use crate::shape::leaves;
use crate::stop::Stopping;
use crate::{Place, Scalar, Stop};

/// The most instructions that a run takes unless told otherwise, counted once for each lane.
pub const STEP_LIMIT: u64 = 50_000_000;

/// A function that can be run, again and again.
pub struct Program<'m> {
    pub m: &'m Module,
    pub function: Function,
    device: Device,
    fixed_lds: Option<FixedLds>,
    codes: Codes,
    /// Those that `codes` refer to.
    constants: Vec<Scalar>,
}

/// How to run, and what to keep.
#[derive(Clone)]
pub struct Settings {
    pub step_limit: u64,
    /// These become regions of the outcome.
    pub variables: Vec<Variable>,
    /// Whether a call of an unknown function that returns nothing is noted, and the run goes on.
    pub notes_calls: bool,
    pub schedule: Schedule,
    pub window: Option<Window>,
}

impl Default for Settings {
    fn default() -> Self {
        let (variables, schedule) = (Vec::new(), Schedule::Strict);
        Self { step_limit: STEP_LIMIT, variables, notes_calls: false, schedule, window: None }
    }
}

/// The order of groups and waves. Unless it is strict, a load that races reads what is there.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Schedule {
    Strict,
    Forwards,
    Backwards,
}

impl Schedule {
    fn order(self, count: u32) -> impl Iterator<Item = u32> {
        (0..count).map(move |index| if self == Self::Backwards { count - 1 - index } else { index })
    }
}

impl<'m> Program<'m> {
    pub fn new(m: &'m Module, function: Function) -> Self {
        let (codes, constants) = Default::default();
        let (device, fixed_lds) = (Device::of(m, function), FixedLds::of(m, function));
        Self { m, function, device, fixed_lds, codes, constants }
    }

    pub(crate) fn is_on_gpu(&self) -> bool {
        self.device.family.is_some()
    }

    pub fn run(&mut self, launch: &Launch, settings: &Settings) -> Outcome {
        let mut machine =
            Machine::new(self.m, self.function, self.device, launch.geometry, settings.step_limit);
        machine.fixed_lds = self.fixed_lds;
        machine.constants = take(&mut self.constants);
        machine.calls = settings.notes_calls.then(Vec::new);
        machine.races.forgives_loads = settings.schedule != Schedule::Strict;
        let (regions, returned, returns, trace) = Default::default();
        let mut run =
            Run { machine, program: self, launch, settings, regions, returned, returns, trace };
        let stop = run.all_groups().err();
        let Run { machine, regions, returned, returns, trace, .. } = run;
        let reached = take(&mut self.codes.reached);
        // Code that holds the address of a global is of no use with another run's memory.
        if machine.globals.is_empty() && !machine.has_tailored_code {
            self.constants = machine.constants;
        } else {
            self.codes = Codes::default();
        }
        let mut calls = machine.calls.unwrap_or_default();
        calls.arrange_by_key(|call| (call.place.group, call.place.wave, call.place.lane));
        let Machine { printed, steps, first_choice, first_in_lockstep, taints, memory, .. } =
            machine;
        Outcome {
            stop,
            regions,
            returned,
            returns,
            printed,
            steps,
            trace,
            first_choice,
            first_in_lockstep,
            reached,
            calls,
            taints,
            memory,
        }
    }
}

struct Run<'a, 'm> {
    machine: Machine<'m>,
    program: &'a mut Program<'m>,
    launch: &'a Launch,
    settings: &'a Settings,
    regions: Vec<Region>,
    returned: Vec<Scalar>,
    returns: Vec<Place>,
    trace: Trace,
}

impl Run<'_, '_> {
    fn all_groups(&mut self) -> Stopping {
        let Self { machine, launch, settings, regions, .. } = self;
        let geometry = launch.geometry;
        if !(1..=MAX_GROUP_SIZE).contains(&geometry.group_size())
            || !(1..=64).contains(&geometry.wave_size)
        {
            return Err(Stop::limit(format!(
                "a group has 1 to {MAX_GROUP_SIZE} lanes, and a wave 1 to 64"
            )));
        }
        // Every lane runs at least one instruction, so a grid that is too large fails at once.
        if geometry.lane_count() > settings.step_limit {
            machine.spend(geometry.lane_count())?;
        }
        if let Some(lds) = machine.fixed_lds {
            machine.memory.allocate_at_zero(lds.bytes(geometry.shared_bytes))?;
        }
        let passed = arguments::pass(machine, self.program.function, &launch.arguments, regions)?;
        machine.arguments = passed.iter().map(|lanes| lanes[0].clone()).collect();
        for &variable in &settings.variables {
            regions.push(arguments::watch(machine, variable)?);
        }
        for group in settings.schedule.order(geometry.group_count().min(u32::MAX.into()) as u32) {
            let mut threads = self.start_group(group, &passed)?;
            let ending = self.finish_group(&mut threads);
            if let Some(trace) = threads.iter_mut().find_map(|thread| thread.trace.take()) {
                self.trace = trace;
            }
            ending?;
            if group == 0 {
                let m = self.program.m;
                let shape = leaves(m, m.return_type(self.program.function)).unwrap_or_default();
                for (place, values) in threads.iter().flat_map(|thread| &thread.returned).flatten()
                {
                    let seen = |(&leaf, value)| self.machine.as_seen_outside(leaf, value);
                    self.returned.extend(shape.iter().zip(values).map(seen));
                    self.returns.push(*place);
                }
            }
        }
        Ok(())
    }

    fn start_group(&mut self, group: u32, passed: &[Passed]) -> Stopping<Vec<Thread>> {
        let Self { machine, program, launch, settings, .. } = self;
        machine.group = group;
        let cleared = machine.memory.start_group();
        machine.spend_on_bytes(16 * cleared)?;
        for region in &self.regions {
            if let Holder::Parameter(index) = region.holder
                && let Argument::Buffer(buffer) = &launch.arguments[index]
                && machine.memory.object(region.object).scope == Scope::Group
            {
                arguments::fill(machine, region.object, buffer);
            }
        }
        let arguments_of = |lane: u32| {
            passed.iter().map(|values| values[lane as usize % values.len()].clone()).collect()
        };
        let start = |wave| {
            let mut thread =
                Thread::start(machine, &mut program.codes, wave, program.function, &arguments_of)?;
            let window = settings.window.as_ref().filter(|it| (it.group, it.wave) == (group, wave));
            thread.trace = window.map(|window| Trace::of(window.rows.clone()));
            Ok(thread)
        };
        (0..launch.geometry.wave_count()).map(start).collect()
    }

    fn finish_group(&mut self, threads: &mut [Thread]) -> Stopping {
        let (machine, codes) = (&mut self.machine, &mut self.program.codes);
        loop {
            for wave in self.settings.schedule.order(threads.len() as u32) {
                threads[wave as usize].run(machine, codes)?;
            }
            if threads.iter().any(|thread| !thread.has_ended() && !thread.is_at_barrier()) {
                continue;
            }
            let Some(waiting) = threads.iter().find(|thread| !thread.has_ended()) else {
                return Ok(());
            };
            if let Some(absent) = threads.iter().position(Thread::has_ended) {
                let message =
                    format!("a barrier that only some lanes reach: wave {absent} has ended");
                return Err(waiting.place(machine, Stop::undefined(message)));
            }
            machine.races.pass_barrier();
            machine.last_ayes = take(&mut machine.ayes);
            threads.iter_mut().for_each(Thread::pass_barrier);
        }
    }
}
