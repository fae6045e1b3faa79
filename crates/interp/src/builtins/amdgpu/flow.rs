//! What `si-annotate-control-flow` emits. The branches already part and join the lanes, so these
//! only compute the masks that the hardware would keep, and hold the two to each other.

use smallvec::smallvec;

use crate::machine::{Action, Mask, Turn, lanewise};
use crate::ops::integer::chosen_by;
use crate::scalar::Scalars;
use crate::site::Site;
use crate::{Scalar, Stop};

pub fn action(site: Site, name: &str) -> Option<Action> {
    let width = site.shape(site.inst).ok()?.last().map_or(64, |leaf| leaf.width);
    let bits = move |mask: Mask| Scalar::int(64, mask.0).resized(width);
    let ayes = |turn: &Turn| turn.ballot(0).0;
    Some(match name {
        "if" => Box::new(move |turn| {
            let waiting = bits(turn.active - ayes(turn));
            for lane in turn.active.lanes() {
                turn.set(lane, smallvec![turn.scalar(0, lane).clone(), waiting.clone()]);
            }
            Ok(())
        }),
        "else" => lanewise(move |turn, lane| {
            let waiting = Mask(turn.settled(0, lane, "a mask that is")?);
            Ok(smallvec![waiting.has(lane).into(), bits(turn.active - waiting)])
        }),
        "if.break" => Box::new(move |turn| {
            let leaving = ayes(turn);
            for lane in turn.active.lanes() {
                let (leaves, gone) = (turn.scalar(0, lane), turn.scalar(1, lane));
                let all = Scalar::derived(bits(leaving).bits.or(&gone.bits), &[gone]);
                turn.set_element(lane, 0, chosen_by(all, leaves));
            }
            Ok(())
        }),
        "loop" => lanewise(|turn, lane| {
            Ok(smallvec![Mask(turn.settled(0, lane, "a mask that is")?).has(lane).into()])
        }),
        "end.cf" => lanewise(|turn, lane| {
            let elsewhere =
                (Mask(turn.settled(0, lane, "a mask that is")?) & turn.wave.launched) - turn.active;
            if elsewhere.is_empty() {
                return Ok(Scalars::new());
            }
            Err(Stop::undefined(format!(
                "an end.cf that wakes lane {}, which is not here",
                elsewhere.first()
            )))
        }),
        _ => return None,
    })
}
