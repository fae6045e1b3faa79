//! Atomic changes of memory, and fences.

use wavepass_ir::{ApInt, Flags, IntPredicate};

use super::accesses::extent;
use super::{Manner, Pause, Turn};
use crate::memory::{Scope, Span};
use crate::ops::float::Floats;
use crate::ops::integer;
use crate::ops::math::Math;
use crate::scalar::Scalars;
use crate::stop::Stopping;
use crate::{Leaf, Scalar};

/// What an atomic makes of the old value and its operand.
#[derive(Clone, Copy)]
pub enum Change {
    Exchange,
    OnIntegers { combine: fn(&ApInt, &ApInt) -> ApInt, commutes: bool },
    OnFloats(Floats, Math),
}

impl Change {
    /// By the keyword of `atomicrmw`.
    pub fn named(name: &str, floats: Floats) -> Option<Self> {
        Some(match name {
            "xchg" => Self::Exchange,
            _ if name.starts_with('f') => Self::OnFloats(floats, Math::named(name)?.0),
            _ => Self::OnIntegers {
                combine: integer::by_name(name)?,
                commutes: !matches!(name, "nand" | "usub_cond"),
            },
        })
    }

    fn commutes(self) -> bool {
        matches!(self, Self::OnIntegers { commutes: true, .. })
    }

    fn apply(self, old: &Scalar, operand: &Scalar) -> Scalar {
        match self {
            Self::Exchange => operand.clone(),
            Self::OnIntegers { combine, .. } => {
                Scalar::derived(combine(&old.bits, &operand.bits), &[old, operand])
            }
            Self::OnFloats(floats, math) => floats.apply(math, &[old, operand]),
        }
    }
}

impl Turn<'_, '_> {
    /// Replaces a value by what `change` makes of it, and returns the old one. The final value is
    /// settled only if such changes `commute`.
    fn update(
        &mut self,
        lane: u32,
        pointer: &Scalar,
        shape: &[Leaf],
        manner: Manner,
        commutes: bool,
        change: &dyn Fn(usize, &Scalar) -> Scalar,
    ) -> Stopping<Scalars> {
        let Some(pointer) = self.unfatten(pointer, extent(shape), manner) else {
            return Ok(shape.iter().map(|leaf| Scalar::int(leaf.width, 0)).collect());
        };
        let span = self.locate(lane, &pointer, extent(shape), manner, "store")?;
        let (old, is_contended) = (self.machine.get(span, shape), self.is_contended(span));
        let new: Scalars = old
            .iter()
            .enumerate()
            .map(|(index, it)| change(index, it).loosened_if(is_contended && !commutes))
            .collect();
        self.machine.taints |= new.iter().map(|it| it.taint).collect();
        self.machine.put(span, shape, &new);
        self.note_access(lane, span, manner.ordering, Some(true))?;
        Ok(old.into_iter().map(|it| it.loosened_if(is_contended)).collect())
    }

    /// Gives the old value.
    pub fn modify(
        &mut self,
        lane: u32,
        pointer: &Scalar,
        shape: &[Leaf],
        manner: Manner,
        change: Change,
        values: &[Scalar],
    ) -> Stopping<Scalars> {
        let apply = |index: usize, old: &Scalar| change.apply(old, &values[index]);
        self.update(lane, pointer, shape, manner, change.commutes(), &apply)
    }

    /// Gives the old value, and whether it was replaced.
    pub fn compare_and_exchange(
        &mut self,
        lane: u32,
        [pointer, expected, new]: &[Scalar; 3],
        shape: &[Leaf],
        manner: Manner,
    ) -> Stopping<Scalars> {
        let matches =
            |old: &Scalar| integer::compare(IntPredicate::Eq, Flags::empty(), old, expected);
        let mut result = self.update(lane, pointer, shape, manner, false, &|_, old| {
            let verdict = matches(old);
            integer::chosen_by(if verdict.bits.is_one() { new } else { old }.clone(), &verdict)
        })?;
        result.push(matches(&result[0]));
        self.wave.pause = Some(Pause::Polling);
        Ok(result)
    }

    pub(super) fn is_contended(&self, span: Span) -> bool {
        self.machine.memory.object(span.object).scope != Scope::Lane && !self.machine.is_one_lane
    }

    pub fn fence(&mut self) {
        self.wave.has_fenced = true;
        self.machine.races.acquire(self.machine.group, self.wave.index as u8);
    }
}
