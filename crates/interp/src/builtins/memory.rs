//! Copying and filling memory, and the markers of an object's lifetime.

use wavepass_ir::Ordering::NotAtomic;

use crate::machine::{Action, Manner, Turn, lanewise};
use crate::memory::{Scope, Span};
use crate::scalar::Scalars;
use crate::site::Site;
use crate::stop::Stopping;
use crate::{Scalar, Stop};

/// The bytes that a pointer operand leads to, unless the length is zero.
fn operand_span(
    turn: &mut Turn,
    lane: u32,
    index: usize,
    space: u32,
    deed: &str,
) -> Stopping<Option<Span>> {
    let (len, pointer) =
        (turn.settled(2, lane, "a length that is")?, turn.scalar(index, lane).clone());
    if len == 0 {
        return Ok(None);
    }
    let manner = Manner::plain(space, 1);
    let beyond = || Stop::not_modelled("a copy or a fill that leaves the range of its buffer");
    let pointer = turn.unfatten(&pointer, len, manner).ok_or_else(beyond)?;
    let span = turn.locate(lane, &pointer, len, manner, deed)?;
    turn.machine.spend_on_bytes(len).map(|()| Some(span))
}

pub fn copy(site: Site, may_overlap: bool) -> Action {
    let (to_space, from_space) = (site.space(0), site.space(1));
    lanewise(move |turn, lane| {
        let from = operand_span(turn, lane, 1, from_space, "load")?;
        if let Some((from, to)) = from.zip(operand_span(turn, lane, 0, to_space, "store")?) {
            if !may_overlap
                && from.object == to.object
                && (1..to.len).contains(&from.start.abs_diff(to.start))
            {
                return Err(Stop::undefined("a memcpy whose source and destination overlap"));
            }
            turn.note_access(lane, from, NotAtomic, None)?;
            let changed = turn.machine.memory.copy(to, from);
            turn.note_access(lane, to, NotAtomic, Some(changed))?;
        }
        Ok(Scalars::new())
    })
}

pub fn fill(site: Site) -> Action {
    let space = site.space(0);
    lanewise(move |turn, lane| {
        if let Some(span) = operand_span(turn, lane, 0, space, "store")? {
            let byte = turn.scalar(1, lane).clone();
            let changed = turn.machine.memory.fill(span, &byte);
            turn.note_access(lane, span, NotAtomic, Some(changed))?;
        }
        Ok(Scalars::new())
    })
}

pub fn mark_lifetime(starts: bool) -> Action {
    lanewise(move |turn, lane| {
        let (pointer, is_whole_wave) =
            (turn.scalar(0, lane).low(), turn.active == turn.wave.launched);
        let memory = &mut turn.machine.memory;
        if let Some((id, _)) =
            memory.find(pointer).filter(|&(id, _)| memory.object(id).scope == Scope::Lane)
        {
            // The lanes share this flag, and those that wait elsewhere may still use their copies.
            memory.object_mut(id).is_live = starts || !is_whole_wave;
            let span = memory.whole(id, lane);
            memory.fill(span, &if starts { Scalar::undef(8) } else { Scalar::poison(8) });
            turn.machine.spend_on_bytes(span.len as u64)?;
        }
        Ok(Scalars::new())
    })
}
