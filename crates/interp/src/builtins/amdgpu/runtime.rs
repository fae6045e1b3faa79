//! What the HSA runtime tells a kernel about its launch. A field that is left unset is not modelled.

use wavepass_target::kernel_abi::{Kernarg, KernargSegment, LDS_KERNEL_ID, code_object_version};

use crate::machine::{Action, Geometry, Machine};
use crate::memory::{ObjectId, Request, Scope, Source};
use crate::shape::leaves;
use crate::site::Site;
use crate::stop::Stopping;
use crate::{Scalar, Stop};

/// What lies between a kernel's arguments. It is loaded along with narrow ones, and means nothing.
const PADDING: u64 = 0xa5;

pub fn action(site: Site, name: &str) -> Option<Action> {
    let is_old = site.m.module_flag_int("amdhsa_code_object_version").is_some_and(|it| it < 500);
    Some(match name {
        "dispatch.ptr" => launch_record("dispatch packet", 64, dispatch_packet),
        "implicitarg.ptr" if is_old => {
            launch_record("implicit arguments", 56, |_| per_axis(0, 64, [0; 3]).collect())
        }
        "implicitarg.ptr" => launch_record("implicit arguments", 256, implicit_arguments),
        "kernarg.segment.ptr" => address_of("kernarg segment", kernarg_segment),
        "lds.kernel.id" => Box::new(|turn| {
            let (m, kernel) = (turn.machine.m, turn.machine.entry);
            let node = m.find_md_kind(LDS_KERNEL_ID).and_then(|it| m.attachment(kernel, it));
            let id = node.and_then(|it| m.md_as_int(m.md_operand(it, 0)?));
            let id =
                id.ok_or_else(|| Stop::not_modelled("the LDS id of a kernel that has none"))?;
            turn.set_all(&Scalar::int(32, id.low_u64()));
            Ok(())
        }),
        _ => return None,
    })
}

/// The offset of each field that is known, and its value.
type Fields = Vec<(u64, Scalar)>;

fn per_axis(offset: u64, width: u32, values: [u32; 3]) -> impl Iterator<Item = (u64, Scalar)> {
    (offset..).step_by(width as usize / 8).zip(values.map(|it| Scalar::int(width, it.into())))
}

fn dispatch_packet(geometry: Geometry) -> Fields {
    let lanes = [0, 1, 2].map(|axis| geometry.grid[axis].wrapping_mul(geometry.block[axis]));
    let dimensions = (2, Scalar::int(16, geometry.dimensions().into()));
    per_axis(4, 16, geometry.block)
        .chain(per_axis(12, 32, lanes))
        .chain([dimensions, (10, Scalar::int(16, 0))])
        .collect()
}

/// As code object version 5 lays them out. No group is partial, and the grid has no offset.
fn implicit_arguments(geometry: Geometry) -> Fields {
    let sizes = per_axis(0, 32, geometry.grid).chain(per_axis(12, 16, geometry.block));
    let zeros = per_axis(18, 16, [0; 3]).chain(per_axis(40, 64, [0; 3]));
    let dimensions = (64, Scalar::int(16, geometry.dimensions().into()));
    let dynamic_lds = (120, Scalar::int(32, geometry.shared_bytes.into()));
    sizes.chain(zeros).chain([dimensions, dynamic_lds]).collect()
}

/// The values of the parameters that stand for implicit arguments, in their order.
pub fn hidden_arguments(geometry: Geometry) -> impl Iterator<Item = Scalar> {
    implicit_arguments(geometry).into_iter().take(9).map(|(_, value)| value)
}

fn launch_record(name: &'static str, size: u64, fields: fn(Geometry) -> Fields) -> Action {
    address_of(name, move |machine| {
        let object = allocate(machine, size, 64)?;
        for (offset, value) in fields(machine.geometry) {
            machine.memory.write(machine.memory.whole(object, 0), offset, &value);
        }
        Ok(object)
    })
}

/// Only the explicit arguments in it are modelled.
fn kernarg_segment(machine: &mut Machine) -> Stopping<ObjectId> {
    let (m, kernel) = (machine.m, machine.entry);
    let segment = KernargSegment::of(m, kernel, code_object_version(m, None));
    let end_of = |it: &Kernarg| it.offset.saturating_add(m.alloc_size(it.ty));
    let end = segment.args.iter().map(end_of).max().unwrap_or(0).saturating_add(3) & !3;
    let object = allocate(machine, segment.size.max(end), segment.align.bytes())?;
    let whole = machine.memory.whole(object, 0);
    let start = segment.start.min(end) as usize;
    machine.memory.fill(whole.part(start, end as usize - start), &Scalar::int(8, PADDING));
    for (kernarg, values) in segment.args.iter().zip(machine.arguments.clone()) {
        let place = whole.part(kernarg.offset as usize, m.store_size(kernarg.ty) as usize);
        if !kernarg.is_by_reference {
            machine.put(place, &leaves(m, kernarg.ty).map_err(Stop::not_modelled)?, &values);
            continue;
        }
        let source = machine.memory.find(values[0].low()).filter(|&(_, offset)| offset == 0);
        let source =
            source.map(|(it, _)| machine.memory.whole(it, 0)).filter(|it| it.len >= place.len);
        let source = source.ok_or_else(|| Stop::undefined("a 'byref' argument is too short"))?;
        machine.memory.copy(place, source.part(0, place.len));
    }
    Ok(object)
}

fn allocate(machine: &mut Machine, size: u64, align: u64) -> Stopping<ObjectId> {
    let (source, scope) = (Source::Runtime, Scope::Grid);
    machine.allocate(Request { source, scope, size, align, copies: 1, pointer_bits: 64 })
}

/// Gives the address of a constant object, which is made when it is first asked for.
fn address_of(
    name: &'static str,
    make: impl Fn(&mut Machine) -> Stopping<ObjectId> + 'static,
) -> Action {
    Box::new(move |turn| {
        let machine = &mut *turn.machine;
        if !machine.provided.contains_key(name) {
            let object = make(machine)?;
            machine.memory.object_mut(object).is_constant = true;
            machine.provided.insert(name, object);
        }
        let address = machine.memory.object(machine.provided[name]).address;
        turn.set_all(&Scalar::int(64, address));
        Ok(())
    })
}
