//! The intrinsics of AMDGPU, by their names after `llvm.amdgcn.`.

mod buffers;
mod flow;
mod integers;
mod lanes;
mod math;
mod runtime;
mod shuffles;

pub use self::runtime::hidden_arguments;
use super::waves::{Coordinate, barrier, identity, nothing, number, points_into};
use crate::machine::{Action, cast_address, fallible};
use crate::memory::Scope;
use crate::site::Site;

pub fn action(site: Site, name: &str) -> Option<Action> {
    Some(match name {
        "wavefrontsize" => number(32, |turn, _| turn.machine.geometry.wave_size.into()),
        "wave.id" => number(32, |turn, _| turn.wave.index.into()),
        // Of a barrier in two halves, the second does all the waiting.
        "s.barrier" | "s.barrier.wait" => barrier(),
        "s.barrier.signal"
        | "wave.barrier"
        | "sched.barrier"
        | "sched.group.barrier"
        | "iglp.opt"
        | "s.waitcnt"
        | "s.nop"
        | "s.sleep"
        | "s.setprio"
        | "unreachable" => nothing(),
        _ if name.starts_with("s.wait.") => nothing(),
        "wqm" | "softwqm" => identity(),
        // No lane runs only to give a pixel its derivatives.
        "ps.live" | "live.mask" => number(1, |_, _| 1),
        "is.shared" => points_into(Scope::Group),
        "is.private" => points_into(Scope::Lane),
        "addrspacecast.nonnull" => {
            let (from, to) = (site.space(0), *site.shape(site.inst).ok()?.first()?);
            fallible(move |machine, x| cast_address(machine.device, x[0], from, to))
        }
        _ => match name.rsplit_once('.') {
            Some(("workitem.id", axis)) => Coordinate::LocalId.along(axis)?,
            Some(("workgroup.id", axis)) => Coordinate::GroupId.along(axis)?,
            _ => [
                runtime::action,
                lanes::action,
                shuffles::action,
                flow::action,
                buffers::action,
                math::action,
                integers::action,
            ]
            .iter()
            .find_map(|family| family(site, name))?,
        },
    })
}
