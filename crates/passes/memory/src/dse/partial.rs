//! Writes of which only parts are overwritten: they may add up, merge, or be cut short.

use rustc_hash::FxHashMap;
use wavepass_analysis::Query;
use wavepass_analysis::alias::Location;
use wavepass_analysis::memory::Address;
use wavepass_ir::{
    Align, ApInt, AttrKind, AttrPlace, Attribute, Edge, Flags, Inst, Intrinsic, ModRef, Module, Op,
    Type,
};
use wavepass_transform::disown_bits;

use super::overwrite::{Span, span_of};
use super::{Eliminator, MERGES, TRACKS_PARTS};
use crate::transfers::argument_align;

/// The runs of a write that later ones overwrite, in order and with gaps between them.
#[derive(Default)]
pub(super) struct Covered(Vec<Span>);

impl Covered {
    fn add(&mut self, (start, end): Span) {
        let first = self.0.partition_point(|&(_, it)| it < start);
        let last = self.0.partition_point(|&(it, _)| it <= end);
        let joined =
            self.0.drain(first..last).fold((start, end), |(a, b), (c, d)| (a.min(c), b.max(d)));
        self.0.insert(first, joined);
    }
}

impl Eliminator<'_> {
    /// True if all of the victim is now overwritten. The killer may instead be folded into it.
    pub(super) fn cover_part(
        &mut self,
        (killer, later): (Inst, Span),
        (victim, earlier): (Inst, Span),
    ) -> bool {
        let holds = |(start, end): Span, (first, after): Span| start <= first && after <= end;
        if self.options.flag_or(&TRACKS_PARTS, true) {
            let covered = self.covered.entry(victim).or_default();
            covered.add(later);
            if holds(covered.0[0], earlier) {
                return true;
            }
        }
        if holds(earlier, later)
            && self.options.flag_or(&MERGES, true)
            && let Some(merged) = self.merged_constant(killer, victim, later.0.abs_diff(earlier.0))
        {
            let merged = self.m.const_ap_int(merged);
            self.m.set_operand(victim, 0, merged);
            self.erase(killer);
            self.covered.insert(victim, Covered::default());
        }
        false
    }

    /// What `wide` must store to do the work of `narrow`, which writes `offset` bytes into it.
    fn merged_constant(&mut self, narrow: Inst, wide: Inst, offset: u64) -> Option<ApInt> {
        let m = &*self.m;
        let stored = |it: Inst| {
            let number = matches!(m[it].op, Op::Store(_)).then(|| m.as_int(m.operand(it, 0)))??;
            number.bits().is_multiple_of(8).then_some(number)
        };
        let (part, whole, skipped) = (stored(narrow)?, stored(wide)?, offset as u32 * 8);
        let start = if m.data_layout.is_big_endian() {
            whole.bits() - skipped - part.bits()
        } else {
            skipped
        };
        let merged = whole.insert_bits(part, start);
        self.dominators.dominates_inst(m, wide, narrow).then_some(())?;
        self.is_untouched_between(wide, narrow).map(|()| merged)
    }

    /// `Some` if nothing after `first`, which dominates `last`, may write what that does.
    fn is_untouched_between(&mut self, first: Inst, last: Inst) -> Option<()> {
        let (location, top) = (Location::of(self.m, last)?, self.m.block_of(first));
        let query = Query { dominators: Some(self.dominators), ..Query::default() };
        let mut pending = vec![(self.m.block_of(last), Address::new(location.pointer), Some(last))];
        let mut seen = FxHashMap::default();
        while let Some((to, address, until)) = pending.pop() {
            let (m, location) = (&*self.m, Location { pointer: address.pointer, ..location });
            let mut aliasing = self.oracle.ask(m, self.dominators);
            let start = if to == top { m.next_inst(first) } else { m.first_inst(to) };
            let between = std::iter::successors(start, |&it| m.next_inst(it))
                .take_while(|&it| Some(it) != until);
            let mut writes = between.filter(|&it| it != last && m.may_write_memory(it));
            writes
                .all(|it| !aliasing.effect_on(it, location).contains(ModRef::WRITE))
                .then_some(())?;
            drop(writes);
            for from in m.predecessors(to).filter(|_| to != top).collect::<Vec<_>>() {
                let there = match address.depends_on(self.m, to) {
                    true => address.across(self.m, query, Edge { from, to })?,
                    false => address.clone(),
                };
                match seen.insert(from, there.pointer) {
                    Some(known) => (known == there.pointer).then_some(())?,
                    None => pending.push((from, there, None)),
                }
            }
        }
        Some(())
    }

    pub(super) fn shorten_covered(&mut self) {
        for (call, Covered(runs)) in std::mem::take(&mut self.covered) {
            if !self.m.is_erased(call) {
                shorten(self.m, call, &runs);
            }
        }
    }
}

/// Cuts the overwritten end off a fill or a copy, and the overwritten start off a fill. What is
/// left is still whole steps of its alignment.
fn shorten(m: &mut Module, call: Inst, mut runs: &[Span]) -> Option<()> {
    use Intrinsic as I;
    let (has_loose_start, has_loose_end) = match m.called_intrinsic(call)? {
        I::MEMSET | I::MEMSET_ELEMENT_UNORDERED_ATOMIC => (true, true),
        I::MEMSET_INLINE => (true, false),
        I::MEMCPY | I::MEMCPY_ELEMENT_UNORDERED_ATOMIC => (false, true),
        _ => return None,
    };
    let (_, (start, mut end)) = span_of(m, Location::written_by(m, call)?)?;
    let align = argument_align(m, call, 0).unwrap_or(Align::ONE);
    let &(first, after) = runs.last()?;
    if has_loose_end && start < first && first < end && end <= after {
        let kept = align.round_up(first.abs_diff(start));
        if cut(m, call, (start, end), 0, kept).is_some() {
            (end, runs) = (start + kept as i64, &runs[..runs.len() - 1]);
        }
    }
    let &(first, after) = runs.first().filter(|_| has_loose_start)?;
    (first <= start && start < after).then_some(())?;
    let skipped = after.abs_diff(start) / align.bytes() * align.bytes();
    cut(m, call, (start, end), skipped, end.abs_diff(start).checked_sub(skipped)?)
}

/// Lets `call`, which writes `span`, write only `kept` bytes after the `skipped` ones.
fn cut(m: &mut Module, call: Inst, (start, end): Span, skipped: u64, kept: u64) -> Option<()> {
    let (size, last) = (end.abs_diff(start), m.operand(call, 3));
    let element = if m.ty(last) == Type::I1 { 1 } else { m.as_u64(last)? };
    (kept < size && kept.is_multiple_of(element)).then_some(())?;
    let (target, ty, place) = (m.operand(call, 0), m.ty(m.operand(call, 2)), AttrPlace::Param(0));
    let length = m.const_u64(ty, kept);
    m.set_operand(call, 2, length);
    m.add_call_attr(
        call,
        place,
        Attribute::align(argument_align(m, call, 0).unwrap_or(Align::ONE)),
    );
    if skipped > 0 {
        let operands = [target, m.const_u64(ty, skipped)];
        let moved =
            m.build_at(call).without_folding().gep(Type::I8, &operands, Flags::INBOUNDS, "");
        m.set_operand(call, 0, moved);
        let lasting = [AttrKind::Alignment, AttrKind::NonNull, AttrKind::NoUndef].map(Some);
        m.call_site_mut(call).attrs =
            m.without_attrs(m.call_site(call).attrs, place, |it| !lasting.contains(&it.kind()));
    }
    let lost = start.wrapping_add_unsigned(if skipped > 0 { 0 } else { kept }).wrapping_mul(8);
    disown_bits(m, call, target, (lost, (size - kept).wrapping_mul(8)));
    Some(())
}
