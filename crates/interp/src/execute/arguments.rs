//! Gives the entry its arguments, and the buffers their memory.

use smallvec::smallvec;
use wavepass_ir::{ApInt, AttrKind, Function, Variable};
use wavepass_target::kernel_abi::{explicit_args, is_kernel};

use super::{Holder, Region};
use crate::builtins::hidden_arguments;
use crate::launch::{Argument, Buffer, element_of};
use crate::machine::Machine;
use crate::memory::{ObjectId, Request, Scope, Source};
use crate::scalar::{Scalars, regroup};
use crate::shape::leaves;
use crate::stop::Stopping;
use crate::{Leaf, Scalar, Stop};

/// What GPU runtimes promise of a buffer.
const BUFFER_ALIGN: u64 = 256;

/// One parameter's value for each of the first lanes. The later lanes get the same in turn.
pub type Passed = Vec<Scalars>;

/// Adds each buffer to `regions` as soon as it has its memory.
pub fn pass(
    machine: &mut Machine,
    function: Function,
    arguments: &[Argument],
    regions: &mut Vec<Region>,
) -> Stopping<Vec<Passed>> {
    let (m, mut passed) = (machine.m, Vec::<Passed>::new());
    let (given, mut hidden) =
        (explicit_args(m, function).count(), hidden_arguments(machine.geometry));
    for (index, parameter) in m.args(function).enumerate() {
        let shape = leaves(m, m.ty(parameter)).map_err(Stop::not_modelled)?;
        let fits =
            |values: &Scalars| values.iter().map(Scalar::width).eq(shape.iter().map(|it| it.width));
        let values: Passed = match arguments.get(index) {
            _ if index >= given => hidden.next().map(|it| smallvec![it]).into_iter().collect(),
            Some(_) if shape.is_empty() => vec![Scalars::new()],
            Some(Argument::Values(values)) => {
                values.chunks(shape.len()).map(Scalars::from).collect()
            }
            Some(&Argument::Alias(earlier)) => passed.get(earlier).cloned().unwrap_or_default(),
            Some(Argument::Buffer(buffer)) if !shape.is_empty() => {
                let object = allocate(machine, index, buffer, shape[0])?;
                // Such an argument lies in the kernarg segment.
                machine.memory.object_mut(object).is_constant =
                    is_kernel(m, function) && m.arg_attrs(parameter).has(AttrKind::ByRef);
                let (element, count) = (buffer.element, buffer.count);
                regions.push(Region { holder: Holder::Parameter(index), element, count, object });
                vec![handle(machine, object, &shape)]
            }
            _ => Vec::new(),
        };
        if values.is_empty() || !values.iter().all(fits) {
            return Err(Stop::undefined(format!(
                "argument {} does not fit its parameter",
                index + 1
            )));
        }
        passed.push(values);
    }
    Ok(passed)
}

fn allocate(
    machine: &mut Machine,
    index: usize,
    buffer: &Buffer,
    pointer: Leaf,
) -> Stopping<ObjectId> {
    let scope = pointer.space.and_then(|space| machine.device.scope(space)).unwrap_or(Scope::Grid);
    let object = machine.allocate(Request {
        source: Source::Parameter(index),
        scope,
        size: buffer.bytes(),
        align: BUFFER_ALIGN,
        copies: 1,
        pointer_bits: if pointer.space.is_some() { pointer.width } else { 64 },
    })?;
    machine.memory.object_mut(object).is_result = true;
    fill(machine, object, buffer);
    Ok(object)
}

pub fn fill(machine: &mut Machine, object: ObjectId, buffer: &Buffer) {
    let span = machine.memory.whole(object, 0);
    for index in 0..buffer.count {
        machine.memory.write(span, index * buffer.element.bytes(), &buffer.value(index));
    }
}

/// A pointer to the object or, for a parameter that is wide enough, AMDGPU's descriptor of it.
fn handle(machine: &Machine, object: ObjectId, shape: &[Leaf]) -> Scalars {
    let object = machine.memory.object(object);
    let descriptor =
        ApInt::from_u128(128, u128::from(object.size) << 64 | u128::from(object.address));
    match shape.iter().map(|leaf| leaf.width).sum() {
        128 => regroup(&[descriptor.into()], shape.len()),
        160 => smallvec![descriptor.zext(160).shl(32).into()],
        width => smallvec![Scalar::int(64, object.address).resized(width)],
    }
}

/// Gives a variable its memory now, so that it can be read after a run that never touched it.
pub fn watch(machine: &mut Machine, variable: Variable) -> Stopping<Region> {
    machine.evaluate(variable.into())?;
    let (m, object) = (machine.m, machine.globals[&variable.into()]);
    let element = element_of(m, m[variable].ty).unwrap_or(Leaf::int(8));
    machine.memory.object_mut(object).is_result = true;
    let count = machine.memory.object(object).size / element.bytes();
    Ok(Region { holder: Holder::Variable(variable), element, count, object })
}
