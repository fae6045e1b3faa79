//! Votes, single lanes and reductions.

use smallvec::smallvec;
use wavepass_ir::{ApInt, Flags, FloatPredicate, IntPredicate};

use crate::Scalar;
use crate::builtins::waves::{read_lane, reduce, reduce_integers, vote};
use crate::machine::{Action, Mask, Turn, lanewise};
use crate::ops::integer::{self, chosen_by};
use crate::ops::math::Math;
use crate::site::Site;
use crate::stop::Stopping;

pub fn action(site: Site, name: &str) -> Option<Action> {
    let predicate = || usize::try_from(site.m.as_u64(site.operand(2))?).ok();
    Some(match name {
        "ballot" => vote(0, site.width(), |ayes, _| ayes.0),
        "inverse.ballot" => lanewise(|turn, lane| {
            let mask = turn.scalar(0, lane);
            Ok(smallvec![mask.rearranged(|bits| ApInt::from_bool(Mask(bits.low_u64()).has(lane)))])
        }),
        "wqm.vote" => lanewise(|turn, lane| {
            let quad = (turn.active & Mask(0xF << (lane & !3))).lanes();
            let votes: Vec<&Scalar> = quad.map(|it| turn.scalar(0, it)).collect();
            let any = votes.iter().any(|vote| vote.bits.is_one());
            Ok(smallvec![Scalar::derived(ApInt::from_bool(any), &votes)])
        }),
        "icmp" => {
            let predicate = *IntPredicate::ALL.get(predicate()?.checked_sub(32)?)?;
            compare_all(site.width(), move |a, b| integer::compare(predicate, Flags::empty(), a, b))
        }
        "fcmp" => {
            let (predicate, floats) =
                (*FloatPredicate::ALL.get(predicate()?)?, site.floats(site.operand(0)));
            compare_all(site.width(), move |a, b| floats.compare(predicate, a, b))
        }
        "readfirstlane" => read_lane(0, Scalar::undef, |turn, _| Ok(turn.active.first())),
        "readlane" => read_lane(0, Scalar::undef, |turn, _| named_lane(turn)),
        "wave.shuffle" => read_lane(0, Scalar::undef, |turn, lane| {
            Ok(turn.settled(1, lane, "a lane that is")? as u32 % turn.machine.geometry.wave_size)
        }),
        "writelane" => lanewise(|turn, lane| {
            let is_written = named_lane(turn)? == lane;
            Ok(if is_written { turn.arg(0, turn.active.first()) } else { turn.arg(2, lane) }.into())
        }),
        "mbcnt.lo" => count_lower_lanes(0),
        "mbcnt.hi" => count_lower_lanes(32),
        _ => {
            let operation = name.strip_prefix("wave.reduce.")?;
            reduce_integers(0, operation).or_else(|| reduce_floats(site, operation))?
        }
    })
}

/// The second operand, which the hardware takes from the first active lane.
fn named_lane(turn: &mut Turn) -> Stopping<u32> {
    Ok(turn.settled(1, turn.active.first(), "a lane that is")? as u32
        % turn.machine.geometry.wave_size)
}

fn compare_all(width: u32, compare: impl Fn(&Scalar, &Scalar) -> Scalar + 'static) -> Action {
    Box::new(move |turn| {
        let mut mask = Scalar::int(64, 0);
        for lane in turn.active.lanes() {
            let verdict = compare(turn.scalar(0, lane), turn.scalar(1, lane));
            mask.bits.set_bit(lane, verdict.bits.is_one());
            mask = chosen_by(mask, &verdict);
        }
        turn.set_all(&mask.resized(width));
        Ok(())
    })
}

/// Counts the set bits that stand for lower lanes, from `first` on, and adds the second operand.
fn count_lower_lanes(first: u32) -> Action {
    lanewise(move |turn, lane| {
        let (mask, start) = (turn.scalar(0, lane), turn.scalar(1, lane));
        let count = (Mask(mask.low() << first) & Mask::below(lane)).count();
        Ok(smallvec![Scalar::derived(start.bits.add_i64(count.into()), &[mask, start])])
    })
}

/// The order of the sum is the compiler's choice.
fn reduce_floats(site: Site, operation: &str) -> Option<Action> {
    let (floats, (math, _)) = (site.floats(site.inst), Math::named(operation)?);
    let (negates, is_sum) = (operation == "fsub", matches!(operation, "fadd" | "fsub"));
    Some(reduce(
        0,
        move |first| floats.with_sign(first, |is_negative| is_negative != negates),
        move |total, next| floats.apply(math, &[total, next]).loosened_if(is_sum),
    ))
}
