//! What the HSA runtime tells a kernel about its launch. A field that is left unset is not modelled.

use crate::Scalar;
use crate::machine::{Action, Geometry};
use crate::memory::{Request, Scope, Source};
use crate::site::Site;

pub fn action(site: Site, name: &str) -> Option<Action> {
    let is_old = site.m.module_flag_int("amdhsa_code_object_version").is_some_and(|it| it < 500);
    Some(match name {
        "dispatch.ptr" => launch_record("dispatch packet", 64, dispatch_packet),
        "implicitarg.ptr" if is_old => {
            launch_record("implicit arguments", 56, |_| per_axis(0, 64, [0; 3]).collect())
        }
        "implicitarg.ptr" => launch_record("implicit arguments", 256, implicit_arguments),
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

fn launch_record(name: &'static str, size: u64, fields: fn(Geometry) -> Fields) -> Action {
    Box::new(move |turn| {
        let machine = &mut *turn.machine;
        if !machine.provided.contains_key(name) {
            let object = machine.allocate(Request {
                source: Source::Runtime,
                scope: Scope::Grid,
                size,
                align: 64,
                copies: 1,
                pointer_bits: 64,
            })?;
            for (offset, value) in fields(machine.geometry) {
                machine.memory.write(machine.memory.whole(object, 0), offset, &value);
            }
            machine.memory.object_mut(object).is_constant = true;
            machine.provided.insert(name, object);
        }
        let address = machine.memory.object(machine.provided[name]).address;
        turn.set_all(&Scalar::int(64, address));
        Ok(())
    })
}
