//! The intrinsics of NVPTX, by their names after `llvm.nvvm.`.

mod math;
mod warps;

use smallvec::smallvec;
use wavepass_target::CPU_ATTRIBUTE;

use super::waves::{Coordinate, barrier, fence, identity, nothing, number, points_into};
use crate::machine::{Action, Manner, Mask, lanewise};
use crate::memory::Scope;
use crate::site::Site;
use crate::{Scalar, Stop};

pub fn action(site: Site, name: &str) -> Option<Action> {
    let words: Vec<&str> = name.split('.').collect();
    Some(match words[..] {
        ["read", "ptx", "sreg", ref register @ ..] => special_register(register)?,
        ["barrier", "cta", "sync", .., "all"] => barrier(),
        ["barrier", "cta", "sync", .., "count"] => of_whole_group(barrier()),
        ["barrier", "cta", "red", .., "all"] => voting_barrier(),
        ["membar", _] => fence(),
        ["nanosleep"] | ["prefetch" | "prefetchu", ..] => nothing(),
        ["move", _] | ["internal", "addrspace", "wrap"] => identity(),
        ["isspacep", "shared"] => points_into(Scope::Group),
        ["isspacep", "local"] => points_into(Scope::Lane),
        ["isspacep", "global"] => points_into(Scope::Grid),
        ["ldu", "global", _] => {
            let (shape, manner) = (site.shape(site.inst).ok()?, Manner::plain(site.space(0), 1));
            lanewise(move |turn, lane| {
                turn.load(lane, &turn.scalar(0, lane).clone(), &shape, manner)
            })
        }
        ["reflect"] => reflect(site),
        _ => warps::action(site, &words).or_else(|| math::action(site, &words))?,
    })
}

fn special_register(name: &[&str]) -> Option<Action> {
    Some(match *name {
        ["tid", axis] => Coordinate::LocalId.along(axis)?,
        ["ntid", axis] => Coordinate::GroupSize.along(axis)?,
        ["ctaid", axis] => Coordinate::GroupId.along(axis)?,
        ["nctaid", axis] => Coordinate::GroupCount.along(axis)?,
        ["laneid"] => number(32, |_, lane| lane.into()),
        ["warpid"] => number(32, |turn, _| turn.wave.index.into()),
        ["warpsize"] => number(32, |_, _| 32),
        ["dynamic_smem_size"] => number(32, |turn, _| turn.machine.geometry.shared_bytes.into()),
        ["lanemask", "eq"] => number(32, |_, lane| 1 << lane),
        ["lanemask", "lt"] => number(32, |_, lane| Mask::below(lane).0),
        ["lanemask", "le"] => number(32, |_, lane| Mask::below(lane + 1).0),
        ["lanemask", "ge"] => number(32, |_, lane| !Mask::below(lane).0),
        ["lanemask", "gt"] => number(32, |_, lane| !Mask::below(lane + 1).0),
        _ => return None,
    })
}

/// `barrier`, if the count in the second operand takes in every warp.
fn of_whole_group(barrier: Action) -> Action {
    Box::new(move |turn| {
        let count = turn.settled(1, turn.active.first(), "a barrier whose count is")?;
        if count < turn.machine.geometry.group_size() {
            return Err(Stop::not_modelled("a barrier for a part of the group"));
        }
        barrier(turn)
    })
}

fn voting_barrier() -> Action {
    let wait = barrier();
    Box::new(move |turn| {
        for lane in turn.active.lanes() {
            turn.machine.ayes += turn.settled(1, lane, "a vote that is")? as u32;
        }
        wait(turn)
    })
}

/// The outcome of the vote at a barrier, by its name after `barrier.cta.red.`.
pub fn after_barrier(name: &str) -> Option<Action> {
    let tally: fn(u64, u64) -> Scalar = match name.split('.').next()? {
        "popc" => |ayes, _| Scalar::int(32, ayes),
        "and" => |ayes, all| (ayes == all).into(),
        _ => |ayes, _| (ayes > 0).into(),
    };
    Some(Box::new(move |turn| {
        turn.set_all(&tally(turn.machine.last_ayes.into(), turn.machine.geometry.group_size()));
        Ok(())
    }))
}

/// What `nvvm-reflect` would put in place of the call.
pub fn reflect(site: Site) -> Action {
    let (m, width) = (site.m, site.width());
    let flushes = m.module_flag_int("nvvm-reflect-ftz").unwrap_or(0);
    let processor =
        m.function_of(site.inst).and_then(|it| m.function_string_attr(it, CPU_ATTRIBUTE));
    let processor = String::from_utf8_lossy(processor.unwrap_or_default());
    let version = processor.trim_matches(|it: char| !it.is_ascii_digit()).parse::<u16>().ok();
    lanewise(move |turn, lane| {
        let answer = match &turn.read_string(lane, &turn.scalar(0, lane).clone())?[..] {
            b"__CUDA_FTZ" => flushes,
            b"__CUDA_ARCH" => {
                let unknown = || Stop::not_modelled("__CUDA_ARCH without a processor");
                10 * u64::from(version.ok_or_else(unknown)?)
            }
            _ => 0,
        };
        Ok(smallvec![Scalar::int(64, answer).resized(width)])
    })
}
