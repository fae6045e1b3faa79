//! What the targets have in common: ids, barriers, votes and reading another lane.

use smallvec::smallvec;
use wavepass_ir::ApInt;

use crate::machine::{Action, Mask, Pause, Turn, fallible, lanewise};
use crate::memory::Scope;
use crate::ops::integer;
use crate::scalar::Scalars;
use crate::stop::Stopping;
use crate::{Scalar, Stop};

/// A place in the grid, or a size of it, which has a value for each axis.
#[derive(Clone, Copy)]
pub enum Coordinate {
    LocalId,
    GroupId,
    GlobalId,
    GroupSize,
    GroupCount,
    GlobalSize,
}

impl Coordinate {
    /// Past the third axis, an id is 0 and a size is 1.
    pub fn read(self, turn: &Turn, lane: u32, axis: usize) -> u64 {
        let geometry = turn.machine.geometry;
        let along = |values: [u32; 3], beyond| values.get(axis).map_or(beyond, |&it| u64::from(it));
        let (local, group) = (
            along(geometry.local_id(turn.local_index(lane)), 0),
            along(geometry.group_id(turn.machine.group), 0),
        );
        let (size, count) = (along(geometry.block, 1), along(geometry.grid, 1));
        match self {
            Self::LocalId => local,
            Self::GroupId => group,
            Self::GlobalId => group * size + local,
            Self::GroupSize => size,
            Self::GroupCount => count,
            Self::GlobalSize => count * size,
        }
    }

    /// The first operand is the number of the axis.
    pub fn along_operand(self, width: u32) -> Action {
        lanewise(move |turn, lane| {
            let axis = turn.settled(0, lane, "an axis that is")?.min(3) as usize;
            Ok(smallvec![Scalar::int(64, self.read(turn, lane, axis)).resized(width)])
        })
    }

    /// `axis` is "x", "y" or "z".
    pub fn along(self, axis: &str) -> Option<Action> {
        let axis = ["x", "y", "z"].iter().position(|&it| it == axis)?;
        Some(number(32, move |turn, lane| self.read(turn, lane, axis)))
    }
}

pub fn number(width: u32, compute: impl Fn(&Turn, u32) -> u64 + 'static) -> Action {
    lanewise(move |turn, lane| Ok(smallvec![Scalar::int(64, compute(turn, lane)).resized(width)]))
}

pub fn barrier() -> Action {
    Box::new(|turn| {
        let absent = turn.wave.launched - turn.active;
        if !absent.is_empty() {
            let message =
                format!("a barrier that only some lanes reach: lane {} does not", absent.first());
            return Err(Stop::undefined(message));
        }
        turn.wave.pause = Some(Pause::Barrier);
        Ok(())
    })
}

/// What `tally` makes of the lanes in which an operand is true, and of all that are active.
pub fn vote(operand: usize, width: u32, tally: fn(Mask, Mask) -> u64) -> Action {
    Box::new(move |turn| {
        let (ayes, flawed) = turn.ballot(operand);
        let bits = ApInt::new(64, tally(ayes, turn.active)).zext_or_trunc(width);
        turn.set_all(&Scalar::derived(bits, &flawed.iter().collect::<Vec<_>>()));
        Ok(())
    })
}

/// Gives each lane the operand of the lane that `source` names, or else `absent` of its width.
pub fn read_lane(
    operand: usize,
    absent: fn(u32) -> Scalar,
    source: impl Fn(&mut Turn, u32) -> Stopping<u32> + 'static,
) -> Action {
    lanewise(move |turn, lane| {
        let source = source(turn, lane)?;
        Ok(match turn.active.has(source) {
            true => Scalars::from(turn.arg(operand, source)),
            false => turn.arg(operand, lane).iter().map(|own| absent(own.width())).collect(),
        })
    })
}

pub fn zero(width: u32) -> Scalar {
    Scalar::int(width, 0)
}

pub fn nothing() -> Action {
    Box::new(|_| Ok(()))
}

/// Returns its first operand.
pub fn identity() -> Action {
    lanewise(|turn, lane| Ok(turn.arg(0, lane).into()))
}

pub fn fence() -> Action {
    Box::new(|turn| {
        turn.fence();
        Ok(())
    })
}

/// Gives every active lane what `combine` makes of an operand of them all, the lowest first.
pub fn reduce(
    operand: usize,
    start: impl Fn(&Scalar) -> Scalar + 'static,
    combine: impl Fn(&Scalar, &Scalar) -> Scalar + 'static,
) -> Action {
    Box::new(move |turn| {
        let first = start(turn.scalar(operand, turn.active.first()));
        let others = turn.active.lanes().skip(1).map(|lane| turn.scalar(operand, lane));
        let total = others.fold(first, |total, next| combine(&total, next));
        turn.set_all(&total);
        Ok(())
    })
}

/// As [`reduce`], by the name of an operation on integers.
pub fn reduce_integers(operand: usize, name: &str) -> Option<Action> {
    let (combine, negates) = (integer::by_name(name)?, name == "sub");
    Some(reduce(
        operand,
        move |first| {
            if negates { Scalar::derived(first.bits.neg(), &[first]) } else { first.clone() }
        },
        move |a, b| Scalar::derived(combine(&a.bits, &b.bits), &[a, b]),
    ))
}

/// Whether a flat pointer leads to memory that these lanes share.
pub fn points_into(scope: Scope) -> Action {
    fallible(move |machine, x| {
        let home = machine.memory.find(x[0].low()).map(|(id, _)| machine.memory.object(id).scope);
        Ok(Scalar::derived(ApInt::from_bool(home == Some(scope)), x))
    })
}
