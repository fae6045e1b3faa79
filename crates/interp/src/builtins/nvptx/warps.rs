//! What the lanes of a warp do together.

use smallvec::smallvec;
use wavepass_ir::ApInt;

use crate::builtins::waves::{nothing, number, reduce, reduce_integers, vote};
use crate::machine::{Action, Mask, Turn, lanewise};
use crate::ops::math::Math;
use crate::site::Site;
use crate::{Scalar, Stop};

pub fn action(site: Site, name: &[&str]) -> Option<Action> {
    Some(match *name {
        ["activemask"] => number(32, |turn, _| turn.active.0),
        ["bar", "warp", "sync"] => among_members(0, nothing()),
        ["vote", kind] => poll(kind, 0)?,
        ["vote", kind, "sync"] => among_members(0, poll(kind, 1)?),
        ["shfl", mode, _] => shuffle(mode, 0)?,
        ["shfl", "sync", mode, _] => among_members(0, shuffle(mode, 1)?),
        ["match", "any", "sync", _] => {
            among_members(0, lanewise(|turn, lane| Ok(smallvec![equals(turn, lane)])))
        }
        ["match", "all", "sync", _] => among_members(
            0,
            lanewise(|turn, lane| {
                let (mask, all) = (equals(turn, lane), turn.active.0);
                let agree = mask.low() == all;
                let results =
                    [ApInt::new(32, if agree { all } else { 0 }), ApInt::from_bool(agree)];
                Ok(results.into_iter().map(|bits| Scalar::derived(bits, &[&mask])).collect())
            }),
        ),
        ["elect", "sync"] => among_members(
            0,
            lanewise(|turn, lane| {
                let leader = turn.active.first();
                let results = [Scalar::int(32, leader.into()), (lane == leader).into()];
                Ok(results.into_iter().map(|it| it.loosened_if(true)).collect())
            }),
        ),
        ["redux", "sync", extreme @ ("fmin" | "fmax"), ref manner @ ..] => {
            let (floats, is_absolute) = (site.floats(site.inst), manner.contains(&"abs"));
            let ending = if manner.contains(&"NaN") { "imum" } else { "imumnum" };
            let (math, _) = Math::named(&format!("{}{ending}", &extreme[1..]))?;
            let read =
                move |x: &Scalar| floats.with_sign(x, |is_negative| is_negative && !is_absolute);
            among_members(
                1,
                reduce(0, read, move |total, next| floats.apply(math, &[total, &read(next)])),
            )
        }
        ["redux", "sync", operation] => among_members(1, reduce_integers(0, operation)?),
        _ => return None,
    })
}

/// Runs `action` once for each set of lanes that an operand names. None waits for a lane that exits.
fn among_members(operand: usize, action: Action) -> Action {
    Box::new(move |turn| {
        let (active, mut rest) = (turn.active, turn.active);
        while !rest.is_empty() {
            let lane = rest.first();
            let named = Mask(turn.settled(operand, lane, "a mask of members that is")?);
            let members = (named & turn.wave.launched) - turn.wave.leaving;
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

fn poll(kind: &str, operand: usize) -> Option<Action> {
    Some(match kind {
        "ballot" => vote(operand, 32, |ayes, _| ayes.0),
        "any" => vote(operand, 1, |ayes, _| (!ayes.is_empty()).into()),
        "all" => vote(operand, 1, |ayes, all| (ayes == all).into()),
        "uni" => vote(operand, 1, |ayes, all| (ayes.is_empty() || ayes == all).into()),
        _ => return None,
    })
}

/// The mask of the lanes whose second operand is that of `lane`.
fn equals(turn: &Turn, lane: u32) -> Scalar {
    let mask =
        turn.active.such_that(|other| turn.scalar(1, other).bits == turn.scalar(1, lane).bits);
    let all: Vec<&Scalar> = turn.active.lanes().map(|other| turn.scalar(1, other)).collect();
    Scalar::derived(ApInt::new(32, mask.0), &all)
}

/// `moved` is the operand that moves. Some forms also return whether its source was in range.
fn shuffle(mode: &str, moved: usize) -> Option<Action> {
    // From a lane, the operand and the mask of the lane's segment.
    let source: fn(i64, i64, i64) -> i64 = match mode {
        "up" => |lane, distance, _| lane - distance,
        "down" => |lane, distance, _| lane + distance,
        "bfly" => |lane, flipped, _| lane ^ flipped,
        "idx" => |lane, index, segment| lane & segment | index & !segment,
        _ => return None,
    };
    let goes_up = mode == "up";
    Some(lanewise(move |turn, lane| {
        let operand = turn.settled(moved + 1, lane, "a lane that is")? as i64 & 31;
        let packed = turn.settled(moved + 2, lane, "a clamp that is")? as i64;
        let (own, segment) = (i64::from(lane), packed >> 8 & 31);
        let (bound, source) =
            (own & segment | packed & 31 & !segment, source(own, operand, segment));
        let is_in_range = if goes_up { source >= bound } else { source <= bound };
        let source =
            Some(if is_in_range { source as u32 } else { lane }).filter(|&it| turn.active.has(it));
        let value = source.map_or_else(|| Scalar::undef(32), |it| turn.scalar(moved, it).clone());
        Ok(smallvec![value, is_in_range.into()])
    }))
}
