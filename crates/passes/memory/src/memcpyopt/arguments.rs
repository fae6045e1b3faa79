//! A call that is given a copy which it cannot change may be given the original.

use wavepass_analysis::Query;
use wavepass_analysis::alias::{Location, Size, access_through, captures};
use wavepass_analysis::tracking::object_size;
use wavepass_ir::{Align, AttrKind, AttrPlace, Inst, ModRef};
use wavepass_transform::ensure_alignment;

use super::Optimiser;
use super::slots::as_slot;
use crate::transfers::{Kind, argument_align};

impl Optimiser<'_> {
    pub(super) fn visit_arguments(&mut self, call: Inst) -> Option<()> {
        self.memory.node_of(call)?;
        let mut outcome = None;
        for index in 0..self.m.call_args(call).len() {
            outcome = self.pass_original(call, index).or(outcome);
        }
        outcome
    }

    fn pass_original(&mut self, call: Inst, index: usize) -> Option<()> {
        let (m, argument) = (&*self.m, self.m.operand(call, index));
        m.is_ptr(m.ty(argument)).then_some(())?;
        let attrs = m.call_attrs(call, AttrPlace::Param(index));
        let by_value = attrs.iter().find_map(|it| it.ty(AttrKind::ByVal));
        let (size, align) = match by_value {
            Some(ty) => (m.alloc_size(ty), argument_align(m, call, index)?),
            None => self.read_only_slot(call, index)?,
        };
        let copy =
            self.last_transfer(call, Location::new(argument, Size::Exactly(size)), Kind::Copy)?;
        let m = &*self.m;
        let (source, original, copied) =
            (m.strip_pointer_casts(copy.source), copy.read(m), m.as_u64(copy.length)?);
        let is_possible = !m.is_volatile(copy.call)
            && m.strip_pointer_casts(copy.target) == m.strip_pointer_casts(argument)
            && (copied == size || copied > size && by_value.is_some())
            && m.ty(source) == m.ty(argument);
        is_possible.then_some(())?;
        let facts = Query::new(self.dominators, &self.plain.conditions).at(call).facts(m);
        let is_aligned = argument_align(m, copy.call, 1).unwrap_or(Align::ONE) >= align
            || facts.known_bits(source).trailing_zeros() >= align.log2()
            || ensure_alignment(self.m, source, align);
        let is_unchanged = is_aligned
            && !self.is_written_between(original, copy.call, call)
            && (by_value.is_some() || !self.writes(call, original));
        is_unchanged.then(|| {
            self.combine_alias_tags(call, copy.call);
            self.m.set_operand(call, index, source);
        })
    }

    /// The size and alignment of the alloca that `call` is given, and neither keeps nor changes.
    fn read_only_slot(&mut self, call: Inst, index: usize) -> Option<(u64, Align)> {
        let (m, argument) = (&*self.m, self.m.operand(call, index));
        let (slot, align) = as_slot(m, m.strip_pointer_casts(argument))?;
        let size = object_size(m, slot.into())?;
        let is_read_only = !access_through(m, call, index).contains(ModRef::WRITE)
            && captures::of_operand(m, call, index).anyhow().is_empty()
            && (m.call_has_attr_at(call, AttrPlace::Param(index), AttrKind::NoAlias)
                || !self.writes(call, Location::around(argument)));
        is_read_only.then_some((size, align))
    }
}
