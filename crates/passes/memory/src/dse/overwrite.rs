//! How much of one write another covers, and what may read it in between.

use wavepass_analysis::alias::objects::is_distinct;
use wavepass_analysis::alias::{Location, Overlap};
use wavepass_analysis::tracking::{object_size, strip_constant_offsets, underlying_object};
use wavepass_ir::{Flags, Inst, Intrinsic, MemoryKind, ModRef, Module, Op, Ordering, Value};

use super::Eliminator;
use super::killers::ended_by;
use crate::transfers::Transfer;

/// A write, and one place that it writes.
pub(super) type Write = (Inst, Location);

/// From the first byte to the one after the last, counted from some base.
pub(super) type Span = (i64, i64);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Cover {
    All,
    Part { later: Span, earlier: Span },
    Nothing,
    Unknown,
}

/// These are in MemorySSA, but neither read nor write a value.
pub(super) fn is_marker(m: &Module, inst: Inst) -> bool {
    use Intrinsic as I;
    matches!(
        m.called_intrinsic(inst),
        Some(I::LIFETIME_START | I::LIFETIME_END | I::INVARIANT_END | I::LAUNDER_INVARIANT_GROUP)
    )
}

pub(super) fn touches_only_hidden_memory(m: &Module, inst: Inst) -> bool {
    m[inst].op.call_site().is_some() && m.call_memory(inst).is_confined_to(MemoryKind::Inaccessible)
}

/// The base of `location`, and its bytes from there.
pub(super) fn span_of(m: &Module, location: Location) -> Option<(Value, Span)> {
    let pointer = m.strip_pointer_casts(location.pointer);
    let (base, offset) = strip_constant_offsets(m, pointer, Flags::empty());
    let start = offset.to_i64()?;
    Some((base, (start, start.saturating_add_unsigned(location.size.exact()?))))
}

impl Eliminator<'_> {
    pub(super) fn cover(&mut self, (killer, later): Write, (victim, earlier): Write) -> Cover {
        if !self.is_same_trip(victim, killer, earlier.pointer) {
            return Cover::Unknown;
        }
        let m = &*self.m;
        let [object, other] =
            [later, earlier].map(|it| underlying_object(m, m.strip_pointer_casts(it.pointer)));
        let is_whole = later.size.exact().is_some_and(|size| object_size(m, object) == Some(size));
        if object == other && is_whole && is_distinct(m, object) {
            return Cover::All;
        }
        let Some((size, covered_size)) = later.size.exact().zip(earlier.size.exact()) else {
            let is_twin = have_same_extent(m, killer, victim)
                && self.aliasing().overlap(earlier, later) == Overlap::Same;
            return if is_twin { Cover::All } else { Cover::Unknown };
        };
        let overlap = self.aliasing().overlap(later, earlier);
        let start = match overlap {
            Overlap::Same => Some(0),
            Overlap::Partial(offset) => offset.and_then(|it| u64::try_from(it).ok()),
            _ => None,
        };
        if start.is_some_and(|it| it.saturating_add(covered_size) <= size) {
            return Cover::All;
        } else if object != other {
            return if overlap == Overlap::None { Cover::Nothing } else { Cover::Unknown };
        }
        match [later, earlier].map(|it| span_of(self.m, it)) {
            [Some((base, later)), Some((other, earlier))] if base == other => {
                let ((start, end), (first, after)) = (later, earlier);
                match () {
                    _ if start <= first && after <= end => Cover::All,
                    _ if first < end && start < after => Cover::Part { later, earlier },
                    _ => Cover::Nothing,
                }
            }
            _ => Cover::Unknown,
        }
    }

    /// Whether `inst` ends the life of all that `victim` has written.
    pub(super) fn ends_life(&mut self, inst: Inst, victim @ (_, written): Write) -> bool {
        let object = underlying_object(self.m, written.pointer);
        match ended_by(self.m, inst).filter(|it| underlying_object(self.m, it.pointer) == object) {
            Some(ended) if self.m.is_lifetime_marker(inst) => {
                self.cover((inst, ended), victim) == Cover::All
            }
            Some(freed) => self.aliasing().is_same_address(freed.pointer, object),
            None => false,
        }
    }

    /// A store that releases lets other threads read.
    pub(super) fn may_read(&mut self, inst: Inst, location: Location) -> bool {
        let m = &*self.m;
        match m[inst].op {
            Op::Store(access) => access.ordering > Ordering::Monotonic,
            _ if is_marker(m, inst) || !m.may_read_memory(inst) => false,
            _ if touches_only_hidden_memory(m, inst) => false,
            _ => self.aliasing().effect_on(inst, location).contains(ModRef::READ),
        }
    }

    /// Whether `pointer`, at `earlier`, is sure to be what it is when `later` runs.
    pub(super) fn is_same_trip(&self, earlier: Inst, later: Inst, pointer: Value) -> bool {
        let [from, to] = [earlier, later].map(|it| self.m.block_of(it));
        let cycle = self.loops.innermost(from).filter(|_| !self.is_irreducible);
        from == to
            || cycle.is_some() && cycle == self.loops.innermost(to)
            || self.is_invariant(pointer)
    }

    pub(super) fn is_invariant(&self, pointer: Value) -> bool {
        let (m, mut base) = (&*self.m, self.m.strip_pointer_casts(pointer));
        if matches!(m.op(base), Some(Op::Gep(_)))
            && m.operands(base)[1..].iter().all(|&it| m.as_int(it).is_some())
        {
            base = m.strip_pointer_casts(m.operand(base, 0));
        }
        base.as_inst().map(|it| m.block_of(it)).is_none_or(|block| {
            m.is_entry_block(block) || !self.is_irreducible && self.loops.innermost(block).is_none()
        })
    }
}

/// Whether two writes of unknown size reach equally far, by their lengths or their masks.
fn have_same_extent(m: &Module, a: Inst, b: Inst) -> bool {
    let masked = |it: Inst| {
        (m.called_intrinsic(it) == Some(Intrinsic::MASKED_STORE))
            .then(|| (m.size_in_bits(m.ty(m.operand(it, 0))), m.operand(it, 2)))
    };
    let length = |it| Transfer::of(m, it).map(|it| it.length);
    length(a).is_some() && length(a) == length(b) || masked(a).is_some() && masked(a) == masked(b)
}
