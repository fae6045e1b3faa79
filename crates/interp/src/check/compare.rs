//! Whether one outcome refines another: it may be more defined, but never less.

use wavepass_ir::Arrange;

use crate::execute::{Holder, Outcome};
use crate::launch::{Interface, spell_scalar};
use crate::ops::float::value_of;
use crate::scalar::Taint;
use crate::{Cause, Leaf, Place, Scalar, Stop};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Before,
    After,
}

/// One way in which two runs differ.
#[derive(Clone, Debug)]
pub enum Mismatch {
    Value {
        spot: Spot,
        leaf: Leaf,
        values: [Scalar; 2],
        /// Who put it there.
        writer: Option<(Side, Place)>,
    },
    /// The second side alone is undefined, traps or never ends.
    Stops(Box<Stop>),
    DoesNotTrap(Box<Stop>),
    Printed,
    Calls,
}

#[derive(Clone, Copy, Debug)]
pub enum Spot {
    Element(Holder, u64),
    /// The lane is named if there are several, and the element if the value has several.
    Returned {
        lane: Option<u64>,
        element: Option<u64>,
    },
    /// An argument of a call of an unknown function.
    Passed,
}

pub(super) enum Comparison {
    Refines,
    /// The language leaves a choice there, so it proves nothing.
    Open(Mismatch),
    Differs(Mismatch),
}

struct Judge {
    /// Whether fast-math flags were the first run's only freedom, and nothing was rounded in either.
    is_exact: bool,
    has_chosen: bool,
    first_open: Option<Mismatch>,
}

/// The first run has ended or trapped, and the second has met no limit and nothing unknown.
pub(super) fn compare(interface: &Interface, before: &Outcome, after: &Outcome) -> Comparison {
    let is_exact = !before.taints.intersects(Taint::LOOSE | Taint::ANY_SIGN | Taint::ROUNDED)
        && !after.taints.contains(Taint::ROUNDED);
    let mut judge = Judge {
        is_exact,
        has_chosen: before.first_choice.is_some() && !is_exact,
        first_open: None,
    };
    match judge.outcomes(interface, before, after) {
        Err(mismatch) => Comparison::Differs(*mismatch),
        Ok(()) => judge.first_open.map_or(Comparison::Refines, Comparison::Open),
    }
}

/// The error is a difference that no choice explains.
type Judging = Result<(), Box<Mismatch>>;

impl Judge {
    fn outcomes(&mut self, interface: &Interface, before: &Outcome, after: &Outcome) -> Judging {
        match (&before.stop, &after.stop) {
            (None, None) => {}
            (Some(_), Some(stop)) if stop.cause == Cause::Trap => return Ok(()),
            (Some(trap), None) => {
                return self.note(self.has_chosen, Mismatch::DoesNotTrap(trap.clone()));
            }
            (_, Some(stop)) => {
                // With another value in that operand, the first side might be undefined too.
                let is_open =
                    stop.is_open && before.taints.intersects(Taint::OPEN) && !self.is_exact;
                let is_open = is_open || stop.cause != Cause::Undefined && self.has_chosen;
                return self.note(is_open, Mismatch::Stops(stop.clone()));
            }
        }
        self.regions(interface, before, after)?;
        let len = interface.result.len() as u64;
        let has_lanes = before.returned.len() as u64 > len;
        for ((index, &leaf), values) in (0..)
            .zip(interface.result.iter().cycle())
            .zip(before.returned.iter().zip(&after.returned))
        {
            let spot = Spot::Returned {
                lane: has_lanes.then_some(index / len),
                element: (len > 1).then_some(index % len),
            };
            self.values(spot, leaf, values.into(), &|| {
                Some((Side::After, *after.returns.get((index / len) as usize)?))
            })?;
        }
        self.calls(before, after)?;
        if sorted_lines(&before.printed) != sorted_lines(&after.printed) {
            self.note(self.has_chosen, Mismatch::Printed)?;
        }
        Ok(())
    }

    fn regions(&mut self, interface: &Interface, before: &Outcome, after: &Outcome) -> Judging {
        for (&old, &new) in before.regions.iter().zip(&after.regions) {
            if let Holder::Parameter(index) = old.holder
                && interface.parameters[index].memory.is_some_and(|it| !it.is_result)
            {
                continue;
            }
            for (index, (expected, got)) in
                (0..).zip(before.values(old).zip(after.values(new.as_elements_of(old))))
            {
                let writer = || {
                    let in_second =
                        after.writer(new.as_elements_of(old), index).map(|it| (Side::After, it));
                    in_second.or_else(|| Some((Side::Before, before.writer(old, index)?)))
                };
                self.values(
                    Spot::Element(old.holder, index),
                    old.element,
                    [&expected, &got],
                    &writer,
                )?;
            }
        }
        Ok(())
    }

    fn calls(&mut self, before: &Outcome, after: &Outcome) -> Judging {
        if before.calls.len() != after.calls.len() {
            return self.note(self.has_chosen, Mismatch::Calls);
        }
        for (old, new) in before.calls.iter().zip(&after.calls) {
            let [old_shape, new_shape] =
                [old, new].map(|call| call.arguments.iter().map(|(leaf, _)| leaf.width));
            if old.callee != new.callee || !old_shape.eq(new_shape) {
                return self.note(self.has_chosen, Mismatch::Calls);
            }
            for ((leaf, expected), (_, got)) in old.arguments.iter().zip(&new.arguments) {
                self.values(Spot::Passed, *leaf, [expected, got], &|| {
                    Some((Side::After, new.place))
                })?;
            }
        }
        Ok(())
    }

    fn values(
        &mut self,
        spot: Spot,
        leaf: Leaf,
        [expected, got]: [&Scalar; 2],
        writer: &dyn Fn() -> Option<(Side, Place)>,
    ) -> Judging {
        if allows(leaf, expected, got) {
            return Ok(());
        }
        let is_open = self.has_chosen
            || expected.taint.contains(Taint::LOOSE)
            || expected.is_loose() && !self.is_exact
            // Such a value may have fewer `undef` bits than it shows.
            || got.undef.is_some() && got.is_loose()
            || both(leaf, expected, got, f64::is_nan);
        if is_open && self.first_open.is_some() {
            return Ok(());
        }
        self.note(
            is_open,
            Mismatch::Value {
                spot,
                leaf,
                values: [expected.clone(), got.clone()],
                writer: writer(),
            },
        )
    }

    fn note(&mut self, is_open: bool, mismatch: Mismatch) -> Judging {
        if !is_open {
            return Err(Box::new(mismatch));
        }
        self.first_open.get_or_insert(mismatch);
        Ok(())
    }
}

fn allows(leaf: Leaf, expected: &Scalar, got: &Scalar) -> bool {
    if expected.is_poison() || got.is_poison() {
        return expected.is_poison();
    } else if expected.undef.is_some() || got.undef.is_some() {
        return expected
            .bits
            .xor(&got.bits)
            .or(&got.undef_mask())
            .is_subset_of(&expected.undef_mask());
    }
    expected.bits == got.bits
        || expected.taint.contains(Taint::ANY_NAN) && both(leaf, expected, got, f64::is_nan)
        || expected.taint.contains(Taint::ANY_SIGN) && both(leaf, expected, got, |it| it == 0.0)
}

fn both(leaf: Leaf, a: &Scalar, b: &Scalar, holds: fn(f64) -> bool) -> bool {
    leaf.float.is_some_and(|kind| {
        [a, b].iter().all(|it| it.is_defined() && holds(value_of(kind, &it.bits)))
    })
}

/// Lanes may print in any order.
fn sorted_lines(text: &[u8]) -> Vec<&[u8]> {
    let mut lines: Vec<&[u8]> = text.split(|&byte| byte == b'\n').collect();
    lines.arrange();
    lines
}

impl Mismatch {
    /// As the start of a sentence in lower case.
    pub fn describe(&self, name_of: &mut dyn FnMut(Holder) -> String) -> String {
        let (spot, leaf, values) = match self {
            Self::Value { spot, leaf, values, .. } => (*spot, *leaf, values),
            Self::Stops(stop) if stop.cause == Cause::Trap => {
                return "only the second side traps".to_owned();
            }
            Self::Stops(stop) if stop.cause == Cause::Endless => {
                return "only the second side never ends".to_owned();
            }
            Self::Stops(stop) => {
                return format!("only the second side is undefined: {}", stop.message);
            }
            Self::DoesNotTrap(_) => return "only the first side traps".to_owned(),
            Self::Printed => return "printf writes something else".to_owned(),
            Self::Calls => return "other functions are called".to_owned(),
        };
        let subject = match spot {
            Spot::Element(holder, index) => format!("{}[{index}]", name_of(holder)),
            Spot::Returned { lane, element } => {
                let element =
                    element.map(|index| format!("element {index} of ")).unwrap_or_default();
                let lane = lane.map(|lane| format!(" in lane {lane}")).unwrap_or_default();
                format!("{element}the result{lane}")
            }
            Spot::Passed => "an argument of a call".to_owned(),
        };
        let [before, after] = values.each_ref().map(|value| {
            let mut text = String::new();
            spell_scalar(&mut text, leaf, value);
            text
        });
        format!("{subject} was {before}, and is now {after}")
    }

    /// The lane and the instruction at fault.
    pub fn place(&self) -> Option<(Side, Place)> {
        match self {
            Self::Value { writer, .. } => *writer,
            Self::Stops(stop) => Some((Side::After, stop.place?)),
            Self::DoesNotTrap(trap) => Some((Side::Before, trap.place?)),
            Self::Printed | Self::Calls => None,
        }
    }
}
