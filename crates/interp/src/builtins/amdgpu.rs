//! The intrinsics of AMDGPU, by their names after `llvm.amdgcn.`.

use smallvec::smallvec;
use wavepass_ir::ApInt;

use super::generic::nothing;
use super::waves::{Coordinate, barrier, number, read_lane, vote};
use crate::Scalar;
use crate::machine::{Action, Geometry, Mask, elementwise, lanewise};
use crate::memory::{Request, Scope, Source};
use crate::ops::integer;
use crate::ops::math::Math;
use crate::site::Site;

pub fn action(site: Site, name: &str) -> Option<Action> {
    Some(match name {
        "wavefrontsize" => number(32, |turn, _| turn.machine.geometry.wave_size.into()),
        "dispatch.ptr" => launch_record("dispatch packet", 64, dispatch_packet),
        "implicitarg.ptr" => launch_record("implicit arguments", 256, implicit_arguments),
        "s.barrier" => barrier(),
        "wave.barrier" | "sched.barrier" | "s.waitcnt" => nothing(),
        "ballot" => vote(0, site.width(), |ayes, _| ayes.0),
        "readfirstlane" => read_lane(0, Scalar::undef, |turn, _| Ok(turn.active.first())),
        "readlane" => read_lane(0, Scalar::undef, |turn, _| {
            Ok(turn.settled(1, turn.active.first(), "a lane that is")? as u32
                % turn.machine.geometry.wave_size)
        }),
        "writelane" => lanewise(|turn, lane| {
            let first = turn.active.first();
            let is_written = turn.settled(1, first, "a lane that is")? as u32
                % turn.machine.geometry.wave_size
                == lane;
            Ok(if is_written { turn.arg(0, first) } else { turn.arg(2, lane) }.into())
        }),
        "mbcnt.lo" => count_lower_lanes(0),
        "mbcnt.hi" => count_lower_lanes(32),
        "ds.bpermute" => read_lane(
            1,
            |width| Scalar::int(width, 0),
            |turn, lane| {
                let reach = if turn.machine.device.permutes_whole_wave {
                    turn.machine.geometry.wave_size
                } else {
                    32
                };
                Ok(lane - lane % reach
                    + turn.settled(0, lane, "a lane that is")? as u32 / 4 % reach)
            },
        ),
        "rcp" | "rsq" | "sqrt" | "exp2" => approximately(site, name)?,
        "log" => approximately(site, "log2")?,
        "sin" => approximately(site, "sin of turns")?,
        "cos" => approximately(site, "cos of turns")?,
        _ => match name.rsplit_once('.')? {
            ("workitem.id", axis) => Coordinate::LocalId.along(axis)?,
            ("workgroup.id", axis) => Coordinate::GroupId.along(axis)?,
            ("wave.reduce", operation) if operation != "sub" => {
                reduce(integer::by_name(operation)?)
            }
            _ => return None,
        },
    })
}

fn approximately(site: Site, name: &str) -> Option<Action> {
    let (floats, (math, _)) = (site.floats(site.inst), Math::named(name)?);
    Some(elementwise(move |operands| floats.apply(math.approximated(), operands)))
}

/// Counts the set bits that stand for lower lanes, from `first` on, and adds the second operand.
fn count_lower_lanes(first: u32) -> Action {
    lanewise(move |turn, lane| {
        let (mask, start) = (turn.scalar(0, lane), turn.scalar(1, lane));
        let count = (Mask(mask.low() << first) & Mask::below(lane)).count();
        Ok(smallvec![Scalar::derived(start.bits.add_i64(count.into()), &[mask, start])])
    })
}

fn reduce(combine: fn(&ApInt, &ApInt) -> ApInt) -> Action {
    Box::new(move |turn| {
        let values = turn.active.lanes().map(|lane| turn.scalar(0, lane).clone());
        let total = values.reduce(|a, b| Scalar::derived(combine(&a.bits, &b.bits), &[&a, &b]));
        total.iter().for_each(|total| turn.set_all(total));
        Ok(())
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
    per_axis(4, 16, geometry.block).chain(per_axis(12, 32, lanes)).chain([dimensions]).collect()
}

/// As code object version 5 lays them out. No group is partial, and the grid has no offset.
fn implicit_arguments(geometry: Geometry) -> Fields {
    let sizes = per_axis(0, 32, geometry.grid).chain(per_axis(12, 16, geometry.block));
    let zeros = per_axis(18, 16, [0; 3]).chain(per_axis(40, 64, [0; 3]));
    sizes.chain(zeros).chain([(64, Scalar::int(16, geometry.dimensions().into()))]).collect()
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
