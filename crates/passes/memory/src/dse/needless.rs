//! Stores of what is there already, and stores that nothing reads before the function ends.

use wavepass_analysis::alias::objects::initial_value;
use wavepass_analysis::fold::repeated_byte;
use wavepass_analysis::memory::{MemoryNode, Role};
use wavepass_analysis::pattern::Inspect;
use wavepass_analysis::tracking::underlying_object;
use wavepass_ir::{Edge, Inst, IntPredicate, Op, Value};
use wavepass_transform::is_same_operation;

use super::killers::Killer;
use super::overwrite::{Cover, Write};
use super::search::Queue;
use super::{Eliminator, MAX_USES, removable_write};
use crate::transfers::{Kind, Transfer};

impl Eliminator<'_> {
    pub(super) fn changes_nothing(
        &mut self,
        Killer { inst, node, object, .. }: Killer,
    ) -> Option<bool> {
        let is_store = matches!(self.m[inst].op, Op::Store(_));
        let value = match is_store {
            true => self.m.operand(inst, 0),
            false => Transfer::of_kind(self.m, inst, Kind::Fill)?.source,
        };
        let (pointer, ty) = (removable_write(self.m, inst)?.pointer, self.m.ty(value));
        if value.is_constant() && initial_value(self.m, object, ty) == Some(value) {
            return Some(self.walker().clobber_but_itself(node) == MemoryNode::ENTRY);
        }
        is_store.then_some(())?;
        if let Some(tested) = self.load_found_equal(inst, pointer, value) {
            let clobber = self.walker().clobber_but_itself(node);
            if self.memory.dominates(self.m, self.dominators, clobber, tested) {
                return Some(true);
            }
        }
        let seen = self.memory.input(self.load_from(pointer, value)?);
        if seen == self.memory.input(node) {
            return Some(true);
        }
        let mut states = Queue::default();
        states.push(self.walker().clobber(node));
        while let Some(state) = states.pop() {
            match self.memory.role(state) {
                Role::Phi => self.memory.incoming(state).for_each(|(it, _)| states.push(it)),
                _ => (state == seen || state == node).then_some(())?,
            }
        }
        Some(true)
    }

    /// The node of `value`, if that is a load from `pointer`.
    fn load_from(&self, pointer: Value, value: Value) -> Option<MemoryNode> {
        let load = value.as_inst().filter(|&it| matches!(self.m[it].op, Op::Load(_)))?;
        self.memory.node_of(load).filter(|_| self.m.operand(load, 0) == pointer)
    }

    /// A load from `pointer` that the branch above `store` has found to be `value`.
    fn load_found_equal(&self, store: Inst, pointer: Value, value: Value) -> Option<MemoryNode> {
        let (m, home) = (&*self.m, self.m.block_of(store));
        let from = self.dominators.idom(home)?;
        let (condition, yes, no) = m.as_conditional_branch(m.terminator(from))?;
        let (predicate, left, right) =
            m.as_icmp(condition).filter(|it| it.0.is_equality() && yes != no)?;
        let to = if predicate == IntPredicate::Eq { yes } else { no };
        let other = if right == value { left } else { Some(right).filter(|_| left == value)? };
        self.load_from(pointer, other)
            .filter(|_| self.dominators.edge_dominates(m, Edge { from, to }, home))
    }

    /// Erases `write` if the last write to its bytes wrote the same.
    pub(super) fn erase_if_repeated(&mut self, write: Inst) -> Option<()> {
        let (location, node) = (removable_write(self.m, write)?, self.memory.node_of(write)?);
        let last = self
            .memory
            .writer(self.memory.known_clobber(node).unwrap_or(self.memory.input(node)))?;
        if self.m.operands(write) != self.m.operands(last)
            || !is_same_operation(self.m, write, last)
        {
            let fill = Transfer::of_kind(self.m, last, Kind::Fill)?;
            let stored =
                matches!(self.m[write].op, Op::Store(_)).then(|| self.m.operand(write, 0))?;
            (repeated_byte(self.m, stored)? == fill.source).then_some(())?;
            (self.cover((last, fill.written(self.m)), (write, location)) == Cover::All)
                .then_some(())?;
        }
        (!self.may_read(write, location)).then(|| self.erase(write))
    }

    pub(super) fn erase_unread_at_exit(&mut self, writes: &[Inst]) {
        loop {
            self.has_freed_object = false;
            for &write in writes.iter().rev() {
                if let Some(location) = removable_write(self.m, write)
                    && self.is_hidden_after_return(underlying_object(self.m, location.pointer))
                    && self.is_never_read((write, location)).is_some()
                {
                    self.erase(write);
                }
            }
            if !self.has_freed_object {
                return;
            }
        }
    }

    fn is_never_read(&mut self, (write, location): Write) -> Option<()> {
        let (limit, mut users) = (self.options.count(&MAX_USES).unwrap_or(150), Queue::default());
        users.push_users(&self.memory, self.memory.node_of(write)?);
        while let Some(user) = users.pop() {
            let is_harmless = users.total() < limit as usize
                && match self.memory.inst(user) {
                    Some(inst) => !self.may_read(inst, location),
                    None => self.is_invariant(location.pointer),
                };
            is_harmless.then(|| users.push_users(&self.memory, user))?;
        }
        Some(())
    }
}
