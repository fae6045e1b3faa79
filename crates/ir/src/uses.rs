//! Operands and use lists. A use list is ordered, newest first, and that order reaches the output.

use crate::entities::Run;
use crate::{Arrange, Inst, Module, Op, Use, Value};

#[derive(Clone, Copy)]
struct Link {
    user: Value,
    next: Option<Use>,
    prev: Option<Use>,
}

/// Every operand slot of the module. The slots of one user lie side by side.
#[derive(Clone, Default)]
pub(crate) struct UseLists {
    pub values: Vec<Value>,
    links: Vec<Link>,
}

impl UseLists {
    pub fn reserve(&mut self, count: usize) {
        self.values.reserve(count);
        self.links.reserve(count);
    }
}

/// Reading.
impl Module {
    #[inline(always)]
    pub(crate) fn operand_run(&self, user: Value) -> Run {
        match user.as_inst() {
            Some(inst) => self[inst].operands,
            None => self.constant_operand_run(user),
        }
    }

    #[cold]
    #[inline(never)]
    fn constant_operand_run(&self, user: Value) -> Run {
        match user.as_const() {
            Some(constant) => self.constants.operands(constant),
            None => user.as_global().map_or(Run::default(), |global| self.global(global).operands),
        }
    }

    /// The operands of an instruction, a constant or a global, in LLVM's order: see [`crate::Op`].
    #[inline]
    pub fn operands(&self, user: impl Into<Value>) -> &[Value] {
        &self.uses.values[self.operand_run(user.into()).range()]
    }

    /// The operation and the operands at once, for code that is hot.
    #[inline(always)]
    pub fn parts(&self, inst: Inst) -> (&Op, &[Value]) {
        let data = &self.insts[inst.index()];
        (&data.op, &self.uses.values[data.operands.range()])
    }

    #[inline]
    pub fn operand(&self, user: impl Into<Value>, index: usize) -> Value {
        self.operands(user)[index]
    }

    /// The slots that hold the operands of `user`.
    pub fn operand_uses(
        &self,
        user: Value,
    ) -> impl DoubleEndedIterator<Item = Use> + ExactSizeIterator + use<> {
        self.operand_run(user).range().map(Use::at)
    }

    #[inline]
    pub fn operand_use(&self, user: impl Into<Value>, index: usize) -> Use {
        let run = self.operand_run(user.into());
        assert!(index < run.len as usize, "no such operand");
        Use::at(run.start as usize + index)
    }

    #[inline]
    pub fn used_value(&self, slot: Use) -> Value {
        self.uses.values[slot.index()]
    }

    #[inline]
    pub fn user(&self, slot: Use) -> Value {
        self.uses.links[slot.index()].user
    }

    /// Which operand of its user `slot` is.
    #[inline]
    pub fn operand_index(&self, slot: Use) -> usize {
        slot.index() - self.operand_run(self.user(slot)).start as usize
    }

    /// Whether uses of `value` are listed at all. Those of numbers, `null` and the like are not.
    pub fn lists_uses(&self, value: Value) -> bool {
        self.header(value).lists_uses
    }

    #[inline]
    pub fn first_use(&self, value: impl Into<Value>) -> Option<Use> {
        self.header(value.into()).first_use
    }

    #[inline]
    pub fn next_use(&self, slot: Use) -> Option<Use> {
        self.uses.links[slot.index()].next
    }

    #[inline]
    pub fn uses(&self, value: impl Into<Value>) -> Uses<'_> {
        Uses { module: self, next: self.first_use(value) }
    }

    /// The user of each use, so with repeats.
    #[inline]
    pub fn users(&self, value: impl Into<Value>) -> impl Iterator<Item = Value> + Clone {
        self.uses(value).map(|slot| self.user(slot))
    }

    /// Those of [`Self::users`] that are instructions, as all users of an instruction are.
    #[inline]
    pub fn inst_users(&self, value: impl Into<Value>) -> impl Iterator<Item = Inst> + Clone {
        self.users(value).filter_map(Value::as_inst)
    }

    #[inline]
    pub fn is_unused(&self, value: impl Into<Value>) -> bool {
        self.first_use(value).is_none()
    }

    #[inline]
    pub fn sole_use(&self, value: impl Into<Value>) -> Option<Use> {
        self.first_use(value).filter(|&slot| self.next_use(slot).is_none())
    }

    #[inline]
    pub fn has_one_use(&self, value: impl Into<Value>) -> bool {
        self.sole_use(value).is_some()
    }
}

#[derive(Clone)]
pub struct Uses<'m> {
    module: &'m Module,
    next: Option<Use>,
}

impl Iterator for Uses<'_> {
    type Item = Use;

    #[inline]
    fn next(&mut self) -> Option<Use> {
        let slot = self.next?;
        self.next = self.module.next_use(slot);
        Some(slot)
    }
}

/// Editing.
impl Module {
    /// Gives `user` new slots that hold `operands`, followed by `spare` vacant ones.
    #[inline]
    pub(crate) fn allocate_operands(
        &mut self,
        user: Value,
        operands: &[Value],
        spare: usize,
    ) -> Run {
        let run = Run::push(&mut self.uses.values, operands.iter().copied());
        let end = run.range().end + spare;
        self.uses.values.resize(end, Value::VACANT);
        self.uses.links.resize(end, Link { user, next: None, prev: None });
        run.range().for_each(|index| self.link(Use::at(index)));
        run
    }

    #[inline]
    fn link(&mut self, slot: Use) {
        let header = self.header_mut(self.used_value(slot));
        if !header.lists_uses {
            return;
        }
        let next = header.first_use.replace(slot);
        let link = &mut self.uses.links[slot.index()];
        (link.prev, link.next) = (None, next);
        if let Some(next) = next {
            self.uses.links[next.index()].prev = Some(slot);
        }
    }

    #[inline]
    fn unlink(&mut self, slot: Use) {
        let value = self.used_value(slot);
        if !self.header(value).lists_uses {
            return;
        }
        let Link { prev, next, .. } = self.uses.links[slot.index()];
        match prev {
            Some(prev) => self.uses.links[prev.index()].next = next,
            None => self.header_mut(value).first_use = next,
        }
        if let Some(next) = next {
            self.uses.links[next.index()].prev = prev;
        }
    }

    #[inline]
    pub(crate) fn relink(&mut self, slot: Use, value: Value) {
        self.unlink(slot);
        self.uses.values[slot.index()] = value;
        self.link(slot);
    }

    /// Makes `slot` the newest use of `value`. Its user must not be a uniqued constant.
    pub fn set_use(&mut self, slot: Use, value: impl Into<Value>) {
        debug_assert!(self.user(slot).as_const().is_none(), "constants are immutable");
        self.relink(slot, value.into());
        self.touch(self.user(slot));
    }

    pub fn set_operand(&mut self, user: impl Into<Value>, index: usize, value: impl Into<Value>) {
        self.set_use(self.operand_use(user, index), value);
    }

    /// Exchanges two operands. Unlike setting both, this keeps each one's place in its use list.
    pub fn swap_operands(&mut self, inst: Inst, first: usize, second: usize) {
        let (a, b) = (self.operand_use(inst, first), self.operand_use(inst, second));
        if self.used_value(a) == self.used_value(b) {
            return;
        }
        self.uses.values.swap(a.index(), b.index());
        self.uses.links.swap(a.index(), b.index());
        for slot in [a, b] {
            let value = self.used_value(slot);
            if !self.lists_uses(value) {
                continue;
            }
            let Link { prev, next, .. } = self.uses.links[slot.index()];
            match prev {
                Some(prev) => self.uses.links[prev.index()].next = Some(slot),
                None => self.header_mut(value).first_use = Some(slot),
            }
            if let Some(next) = next {
                self.uses.links[next.index()].prev = Some(slot);
            }
        }
        self.touch(inst.into());
    }

    /// Replaces `old` with `new` among the operands of `inst`.
    pub fn replace_operand(&mut self, inst: Inst, old: impl Into<Value>, new: impl Into<Value>) {
        let (old, new) = (old.into(), new.into());
        if old == new {
            return;
        }
        for slot in self.operand_uses(inst.into()) {
            if self.used_value(slot) == old {
                self.set_use(slot, new);
            }
        }
    }

    /// Vacates every operand, so that a group of dead values can be erased in any order.
    pub fn drop_operands(&mut self, user: impl Into<Value>) {
        for slot in self.operand_uses(user.into()) {
            self.relink(slot, Value::VACANT);
        }
    }

    /// LLVM's `replaceAllUsesWith`. The uses move one by one, so their order is reversed.
    /// Constants are rebuilt, and metadata and debug records follow. When `old` is a block, the
    /// phis of its successors are told.
    pub fn replace_all_uses(&mut self, old: impl Into<Value>, new: impl Into<Value>) {
        let (old, new) = (old.into(), new.into());
        if old == new {
            return;
        }
        self.note_replacement(old, new);
        self.replace_in_metadata(old, new);
        self.replace_ordinary_uses(old, new);
        if let (Some(old), Some(new)) = (old.as_block(), new.as_block()) {
            self.redirect_successor_phis(old, old, new);
        }
    }

    /// Like [`Self::replace_all_uses`], but metadata and debug records keep `old`.
    pub fn replace_ordinary_uses(&mut self, old: Value, new: Value) {
        while let Some(slot) = self.first_use(old).filter(|_| old != new) {
            match self.user(slot).as_const() {
                Some(constant) => self.replace_in_constant(constant, slot, new),
                None => self.set_use(slot, new),
            }
        }
    }

    /// Replaces the uses by instructions and globals that `chosen` picks.
    pub fn replace_uses_if(
        &mut self,
        old: impl Into<Value>,
        new: impl Into<Value>,
        mut chosen: impl FnMut(&Module, Use) -> bool,
    ) {
        let new = new.into();
        let mut next = self.first_use(old);
        while let Some(slot) = next {
            next = self.next_use(slot);
            if self.user(slot).as_const().is_none() && chosen(self, slot) {
                self.set_use(slot, new);
            }
        }
    }

    /// For each use of `value`, in the order that a reader gives them, its present place. `None` if
    /// that is the order already. `read_at` tells when the reader makes a user; the uses that it
    /// makes up to `defined_at` wait on a placeholder, and so end up last and oldest first.
    pub fn places_after_reading(
        &self,
        value: Value,
        defined_at: Option<usize>,
        read_at: &dyn Fn(Value) -> Option<usize>,
    ) -> Option<Vec<usize>> {
        self.next_use(self.first_use(value)?)?;
        let read = |slot: Use| Some((read_at(self.user(slot))?, self.operand_index(slot)));
        let mut uses: Vec<_> = self.uses(value).filter_map(read).enumerate().collect();
        uses.arrange_by_key(|&(_, read @ (user, _))| {
            let is_forward = defined_at.is_some_and(|defined| user <= defined);
            if is_forward { Err(read) } else { Ok(std::cmp::Reverse(read)) }
        });
        let places: Vec<usize> = uses.into_iter().map(|(place, _)| place).collect();
        (!places.is_sorted()).then_some(places)
    }

    /// Puts a use list in the given order. `order` holds each use of one value once.
    pub fn reorder_uses(&mut self, order: &[Use]) {
        for &slot in order.iter().rev() {
            self.relink(slot, self.used_value(slot));
        }
    }

    /// Marks `value` erased. A use that is left becomes poison, so that no id dangles.
    pub(crate) fn bury(&mut self, value: Value) {
        if !self.is_unused(value) || (self.header(value).in_metadata && value.is_local()) {
            let poison = self.poison(self.ty(value));
            if value.is_local() {
                self.replace_in_metadata(value, poison);
            }
            self.replace_ordinary_uses(value, poison);
        }
        self.remove_from_metadata(value);
        self.header_mut(value).erased = true;
    }
}
