//! What one earlier instruction means to a load.

use rustc_hash::FxHashMap;
use wavepass_ir::{Block, DomTree, Inst, Intrinsic, MdKind, ModRef, Module, Op, Ordering};

use super::Dependence;
use crate::alias::objects::{is_alloca, is_fresh};
use crate::alias::{Aliasing, Location, Overlap, Size};
use crate::tracking::underlying_object;

/// Shows `judge` the instructions before `until`, or else all, last first, with the budget left.
pub(super) fn scan_back(
    m: &Module,
    (block, until): (Block, Option<Inst>),
    mut budget: u32,
    judge: &mut dyn FnMut(Inst, u32) -> Option<Dependence>,
) -> Dependence {
    let mut next = until.map_or(m.last_inst(block), |it| m.prev_inst(it));
    while let Some(inst) = next {
        budget = budget.wrapping_sub(1);
        if budget == 0 {
            return Dependence::Unknown;
        } else if let Some(found) = judge(inst, budget) {
            return found;
        }
        next = m.prev_inst(inst);
    }
    if m.is_entry_block(block) { Dependence::Caller } else { Dependence::Earlier }
}

/// The one place that `inst` touches, if it orders nothing else.
pub(super) fn accessed_location(m: &Module, inst: Inst) -> Option<Location> {
    use Intrinsic as I;
    let index = match m[inst].op {
        Op::Load(it) | Op::Store(it)
            if !it.is_unordered() && it.ordering != Ordering::Monotonic =>
        {
            return None;
        }
        Op::Load(_) | Op::Store(_) | Op::VaArg => return Location::of(m, inst),
        _ => match m.called_intrinsic(inst)? {
            I::LIFETIME_START | I::LIFETIME_END | I::MASKED_LOAD => 0,
            I::INVARIANT_START | I::MASKED_STORE => 1,
            I::INVARIANT_END => 2,
            _ => return None,
        },
    };
    Some(Location::of_argument(m, inst, index))
}

/// The nearest access above `load` through the same pointer, if both have `!invariant.group`.
pub(super) fn invariant_mate(m: &Module, dominators: &DomTree, load: Inst) -> Option<Inst> {
    let address = |it| m.attachment(it, MdKind::INVARIANT_GROUP).and(m.accessed_pointer(it));
    let pointer = Some(m.strip_pointer_casts(address(load)?)).filter(|it| !it.is_constant())?;
    let dominates = |a: Inst, b: Inst| dominators.dominates_inst(m, a, b);
    let is_mate = |&it: &Inst| it != load && address(it) == Some(pointer) && dominates(it, load);
    m.inst_users(pointer).filter(is_mate).reduce(|a, b| if dominates(a, b) { b } else { a })
}

pub(super) struct Scan<'a> {
    pub m: &'a Module,
    pub aliasing: Aliasing<'a>,
    pub load: Inst,
    pub location: Location,
    pub is_invariant: bool,
    pub offsets: &'a mut FxHashMap<Inst, i32>,
}

impl Scan<'_> {
    /// `None` if the load may look past `inst`.
    pub fn judge(&mut self, inst: Inst, budget: u32) -> Option<Dependence> {
        let (m, source, clobber) =
            (self.m, Some(Dependence::Source(inst)), Some(Dependence::Clobber(inst)));
        let own_ordering = || m[self.load].op.access().map_or(Ordering::SeqCst, |it| it.ordering);
        match m[inst].op {
            Op::Load(access) => {
                let is_bound = access.ordering > Ordering::Monotonic
                    || access.ordering == Ordering::Monotonic
                        && own_ordering() > Ordering::NotAtomic;
                if is_bound { clobber } else { self.judge_load(inst) }
            }
            Op::Store(access) if access.ordering.min(own_ordering()) > Ordering::Unordered => {
                clobber
            }
            Op::Store(_) => self.judge_store(inst, budget),
            Op::Select if self.location.pointer == inst => source,
            Op::Alloca { .. } if self.starts_object(inst) => source,
            // Loads may move above a release fence.
            Op::Fence { ordering: Ordering::Release, .. } => None,
            op if op.call_site().is_none() => clobber.filter(|_| self.may_write(inst)),
            _ => match m.called_intrinsic(inst) {
                Some(Intrinsic::LIFETIME_START) => {
                    let object = Location::new(m.operand(inst, 0), Size::Onward);
                    source.filter(|_| self.aliasing.overlap(object, self.location) == Overlap::Same)
                }
                Some(Intrinsic::MASKED_LOAD | Intrinsic::MASKED_STORE) => {
                    match self.aliasing.overlap(accessed_location(m, inst)?, self.location) {
                        Overlap::None => None,
                        Overlap::Same => source,
                        _ => clobber.filter(|_| m.may_write_memory(inst)),
                    }
                }
                _ if is_fresh(m, inst.into()) && self.starts_object(inst) => source,
                _ => clobber.filter(|_| self.may_write(inst)),
            },
        }
    }

    fn may_write(&mut self, inst: Inst) -> bool {
        !self.is_invariant && self.writes(inst)
    }

    fn writes(&mut self, inst: Inst) -> bool {
        self.m.may_write_memory(inst)
            && self.aliasing.effect_on(inst, self.location).contains(ModRef::WRITE)
    }

    fn starts_object(&mut self, allocation: Inst) -> bool {
        let object = underlying_object(self.m, self.location.pointer);
        object == allocation
            || !is_alloca(self.m, object)
                && self.aliasing.is_same_address(allocation.into(), object)
    }

    fn judge_load(&mut self, earlier: Inst) -> Option<Dependence> {
        match self.aliasing.overlap(Location::of(self.m, earlier)?, self.location) {
            Overlap::Same => Some(Dependence::Source(earlier)),
            Overlap::Partial(Some(offset)) => {
                self.offsets.insert(earlier, offset);
                Some(Dependence::Clobber(earlier))
            }
            _ => None,
        }
    }

    fn judge_store(&mut self, store: Inst, budget: u32) -> Option<Dependence> {
        if self.aliasing.effect_on(store, self.location).is_empty() {
            return None;
        }
        match self.aliasing.overlap(Location::of(self.m, store)?, self.location) {
            Overlap::None => None,
            Overlap::Same => Some(Dependence::Source(store)),
            _ if self.is_invariant || self.would_change_nothing(store, budget).is_some() => None,
            _ => Some(Dependence::Clobber(store)),
        }
    }

    /// `Some` if `store` either misses the location wholly, or puts back what it holds.
    fn would_change_nothing(&mut self, store: Inst, budget: u32) -> Option<()> {
        let m = self.m;
        let read = m.operand(store, 0).as_inst().filter(|&it| matches!(m[it].op, Op::Load(_)))?;
        let align = m[store].op.access()?.align.min(m[self.load].op.access()?.align);
        let is_candidate = m.block_of(read) == m.block_of(store)
            && Location::of(m, store)?.size == self.location.size
            && align.bytes() >= self.location.size.bound()?
            && self.aliasing.overlap(Location::of(m, read)?, self.location) == Overlap::Same;
        let mut between = std::iter::successors(Some(read), |&it| m.next_inst(it))
            .take_while(|&it| it != store)
            .zip(1..);
        (is_candidate && between.all(|(it, count)| count <= budget && !self.writes(it)))
            .then_some(())
    }
}
