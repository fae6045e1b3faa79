//! The intrinsics of every target.

pub mod floats;
pub mod integers;
mod vectors;

use smallvec::smallvec;

use super::memory;
use super::waves::{Coordinate, barrier, identity, nothing, number};
use crate::machine::{Action, lanewise};
use crate::scalar::Scalars;
use crate::site::Site;
use crate::{Cause, Scalar, Stop};

pub fn action(site: Site, name: &str) -> Option<Action> {
    let width = site.width();
    let any_of = |value: u64| {
        lanewise(move |_, _| Ok(smallvec![Scalar::int(64, value).resized(width).loosened_if(true)]))
    };
    Some(match name {
        "donothing"
        | "sideeffect"
        | "prefetch"
        | "fake.use"
        | "var.annotation"
        | "pseudoprobe"
        | "invariant.end"
        | "stackrestore"
        | "experimental.noalias.scope.decl" => nothing(),
        "expect"
        | "expect.with.probability"
        | "launder.invariant.group"
        | "strip.invariant.group"
        | "arithmetic.fence"
        | "ssa.copy"
        | "annotation"
        | "ptr.annotation" => identity(),
        // The optimiser may know more than is answered here.
        "is.constant" | "invariant.start" | "stacksave" => any_of(0),
        "objectsize" => any_of(if site.m.is_null(site.operand(1)) { u64::MAX } else { 0 }),
        "assume" => lanewise(|turn, lane| match turn.settled(0, lane, "an assumption of")? {
            0 => Err(Stop::undefined("an assumption that is false")),
            _ => Ok(Scalars::new()),
        }),
        "trap" | "debugtrap" | "ubsantrap" => trap(),
        "experimental.convergence.entry"
        | "experimental.convergence.anchor"
        | "experimental.convergence.loop" => Box::new(|turn| {
            let token = turn.machine.new_token();
            turn.set_all(&token);
            Ok(())
        }),
        "memcpy" | "memcpy.inline" => memory::copy(site, false),
        "memmove" => memory::copy(site, true),
        "memset" | "memset.inline" => memory::fill(site),
        "lifetime.start" => memory::mark_lifetime(true),
        "lifetime.end" => memory::mark_lifetime(false),
        "spv.thread.id" => Coordinate::GlobalId.along_operand(width),
        "spv.thread.id.in.group" => Coordinate::LocalId.along_operand(width),
        "spv.group.id" => Coordinate::GroupId.along_operand(width),
        "spv.flattened.thread.id.in.group" => {
            number(width, |turn, lane| turn.local_index(lane).into())
        }
        "spv.group.memory.barrier.with.group.sync" => barrier(),
        _ => vectors::action(site, name)
            .or_else(|| integers::action(site, name))
            .or_else(|| floats::action(site, name))?,
    })
}

pub fn trap() -> Action {
    Box::new(|_| Err(Stop::new(Cause::Trap, "a trap")))
}
