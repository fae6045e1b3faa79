//! The intrinsics of NVPTX, by their names after `llvm.nvvm.`.

use super::waves::{Coordinate, barrier, number, read_lane, vote};
use crate::machine::{Action, Mask};
use crate::site::Site;
use crate::{Scalar, Stop};

pub fn action(site: Site, name: &str) -> Option<Action> {
    Some(match name.split('.').collect::<Vec<_>>()[..] {
        ["read", "ptx", "sreg", "tid", axis] => Coordinate::LocalId.along(axis)?,
        ["read", "ptx", "sreg", "ntid", axis] => Coordinate::GroupSize.along(axis)?,
        ["read", "ptx", "sreg", "ctaid", axis] => Coordinate::GroupId.along(axis)?,
        ["read", "ptx", "sreg", "nctaid", axis] => Coordinate::GroupCount.along(axis)?,
        ["read", "ptx", "sreg", "laneid"] => number(32, |_, lane| lane.into()),
        ["read", "ptx", "sreg", "warpsize"] => number(32, |_, _| 32),
        ["activemask"] => number(32, |turn, _| turn.active.0),
        ["barrier", "cta", "sync", "aligned", "all"] => barrier(),
        ["vote", "ballot", "sync"] => among_members(vote(1, site.width(), |ayes, _| ayes.0)),
        ["vote", "any", "sync"] => among_members(vote(1, 1, |ayes, _| (!ayes.is_empty()).into())),
        ["vote", "all", "sync"] => among_members(vote(1, 1, |ayes, all| (ayes == all).into())),
        ["shfl", "sync", mode, "i32" | "f32"] => among_members(shuffle(mode)?),
        _ => return None,
    })
}

/// Runs `action` once for each set of lanes that the first operand names.
fn among_members(action: Action) -> Action {
    Box::new(move |turn| {
        let (active, mut rest) = (turn.active, turn.active);
        while !rest.is_empty() {
            let lane = rest.first();
            let members =
                Mask(turn.settled(0, lane, "a mask of members that is")?) & turn.wave.launched;
            if !members.has(lane) {
                return Err(
                    Stop::undefined("a mask of members that lacks its own lane").in_lane(lane)
                );
            } else if !(members - active).is_empty() {
                return Err(
                    Stop::not_modelled("a wait for lanes that are on another path").in_lane(lane)
                );
            }
            (turn.active, rest) = (members, rest - members);
            action(turn)?;
        }
        Ok(())
    })
}

fn shuffle(mode: &str) -> Option<Action> {
    // From a lane, the operand and the mask of the lane's segment.
    let source: fn(i64, i64, i64) -> i64 = match mode {
        "up" => |lane, distance, _| lane - distance,
        "down" => |lane, distance, _| lane + distance,
        "bfly" => |lane, flipped, _| lane ^ flipped,
        "idx" => |lane, index, segment| lane & segment | index & !segment,
        _ => return None,
    };
    let goes_up = mode == "up";
    Some(read_lane(1, Scalar::undef, move |turn, lane| {
        let operand = turn.settled(2, lane, "a lane that is")? as i64 & 31;
        let packed = turn.settled(3, lane, "a clamp that is")? as i64;
        let (own, segment) = (i64::from(lane), packed >> 8 & 31);
        let (bound, source) =
            (own & segment | packed & 31 & !segment, source(own, operand, segment));
        let is_in_range = if goes_up { source >= bound } else { source <= bound };
        Ok(if is_in_range { source as u32 } else { lane })
    }))
}
