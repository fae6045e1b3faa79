//! Runs a kernel: one group after another, whose waves take turns at barriers.

mod thread;

use rustc_hash::FxHashMap;
use smallvec::smallvec;
use wavepass_ir::{Function, Inst, Module};

use self::thread::Thread;
use crate::machine::{Device, Geometry, Machine};
use crate::memory::{ObjectId, Request, Scope, Source};
use crate::scalar::Scalars;
use crate::shape::leaves;
use crate::stop::Stopping;
use crate::{Cause, Leaf, Scalar, Stop};

const MAX_GROUP_SIZE: u64 = 1024;
/// What GPU runtimes promise of a buffer.
const BUFFER_ALIGN: u64 = 256;

pub struct Launch {
    pub function: Function,
    pub geometry: Geometry,
    pub arguments: Vec<Argument>,
    /// The most instructions to run, counted once for each lane.
    pub step_limit: u64,
}

pub enum Argument {
    /// The scalars of a number, a vector or an aggregate.
    Value(Vec<Scalar>),
    /// What a pointer leads to.
    Buffer { element: Leaf, values: Vec<Scalar> },
}

pub struct Outcome {
    pub ending: Stopping<Finished>,
    /// What `printf` wrote.
    pub printed: Vec<u8>,
    pub steps: u64,
    /// The first place at which the run went one of several allowed ways.
    pub first_choice: Option<Inst>,
}

#[derive(Debug)]
pub struct Finished {
    /// The contents of each [`Argument::Buffer`], in order.
    pub buffers: Vec<Vec<Scalar>>,
    /// What the first lane returned.
    pub returned: Vec<Scalar>,
}

struct Buffer {
    object: ObjectId,
    element: Leaf,
    count: usize,
}

pub fn execute(m: &Module, launch: &Launch) -> Outcome {
    let mut machine =
        Machine::new(m, Device::of(m, launch.function), launch.geometry, launch.step_limit);
    let ending = run(&mut machine, launch);
    Outcome {
        ending,
        printed: machine.printed,
        steps: machine.steps,
        first_choice: machine.first_choice,
    }
}

fn run(machine: &mut Machine, launch: &Launch) -> Stopping<Finished> {
    let geometry = launch.geometry;
    if !(1..=MAX_GROUP_SIZE).contains(&geometry.group_size())
        || !(1..=64).contains(&geometry.wave_size)
    {
        let limits = format!("a group has 1 to {MAX_GROUP_SIZE} lanes, and a wave 1 to 64");
        return Err(Stop::new(Cause::Limit, limits));
    }
    let (arguments, buffers) = pass_arguments(machine, launch)?;
    let (mut codes, mut returned) = (FxHashMap::default(), None);
    for group in 0..u32::try_from(geometry.group_count()).unwrap_or(u32::MAX) {
        machine.group = group;
        let cleared = machine.memory.start_group();
        machine.spend_on_bytes(cleared)?;
        let wave_count = (geometry.group_size() as u32).div_ceil(geometry.wave_size);
        let start = |index| Thread::start(machine, &mut codes, index, launch.function, &arguments);
        let mut threads: Vec<Thread> = (0..wave_count).map(start).collect::<Stopping<_>>()?;
        loop {
            threads.iter_mut().try_for_each(|thread| thread.run(machine, &mut codes))?;
            let Some(waiting) = threads.iter().find(|thread| !thread.has_ended()) else { break };
            if threads.iter().any(Thread::has_ended) {
                let stop = Stop::undefined("a barrier that only some waves of the group reach");
                return Err(waiting.place(machine, stop));
            }
            machine.races.pass_barrier();
        }
        returned.get_or_insert(threads.swap_remove(0).returned);
    }
    let contents = |&Buffer { object, element, count }: &Buffer| {
        let (span, leaf) = (machine.memory.whole(object, 0), |index| Leaf {
            offset: 8 * element.bytes() * index as u64,
            ..element
        });
        (0..count).map(|index| machine.memory.read(span, leaf(index))).collect()
    };
    Ok(Finished {
        buffers: buffers.iter().map(contents).collect(),
        returned: returned.unwrap_or_default().into_vec(),
    })
}

fn pass_arguments(machine: &mut Machine, launch: &Launch) -> Stopping<(Vec<Scalars>, Vec<Buffer>)> {
    let (m, mut passed, mut buffers) = (machine.m, Vec::new(), Vec::new());
    for (index, parameter) in m.args(launch.function).enumerate() {
        let shape = leaves(m, m.ty(parameter)).map_err(Stop::not_modelled)?;
        passed.push(match (launch.arguments.get(index), &shape[..]) {
            (Some(Argument::Value(values)), _)
                if values.iter().map(Scalar::width).eq(shape.iter().map(|leaf| leaf.width)) =>
            {
                values[..].into()
            }
            (
                Some(&Argument::Buffer { element, ref values }),
                &[Leaf { space: Some(space), width, .. }],
            ) => {
                let scope = machine.device.scope(space).unwrap_or(Scope::Grid);
                let size = element.bytes() * values.len() as u64;
                let object = machine.allocate(Request {
                    source: Source::Parameter(index),
                    scope,
                    size,
                    align: BUFFER_ALIGN,
                    copies: 1,
                    pointer_bits: width,
                })?;
                let span = machine.memory.whole(object, 0);
                for (place, value) in (0..).zip(values) {
                    machine.memory.write(
                        span,
                        place * element.bytes(),
                        &value.resized(element.width),
                    );
                }
                buffers.push(Buffer { object, element, count: values.len() });
                smallvec![Scalar::int(width, machine.memory.object(object).address)]
            }
            _ => {
                return Err(Stop::undefined(format!(
                    "argument {} does not fit its parameter",
                    index + 1
                )));
            }
        });
    }
    Ok((passed, buffers))
}
