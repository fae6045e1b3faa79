//! Changes to instructions that exist. Each queues what it may have made dead or simpler.

use wavepass_ir::{Access, Align, Block, Use};
use wavepass_transform::erase_with_salvage;

use crate::instcombine::prelude::*;

impl Combiner<'_> {
    /// Visits `value` again, after what the current rule has made before.
    pub fn revisit(&mut self, value: Value) {
        if let Some(inst) = value.as_inst() {
            self.deferred.push(inst);
        }
    }

    /// Visits `inst` next, unless it is waiting already.
    pub fn requeue(&mut self, inst: Inst) {
        self.worklist.push(inst);
    }

    pub fn requeue_users(&mut self, value: Value) {
        self.m.inst_users(value).for_each(|user| self.worklist.push(user));
    }

    /// A value with fewer uses may be dead, and many rules need a single use.
    fn lost_use(&mut self, value: Value) {
        self.revisit(value);
        if let Some(slot) = self.sole_use(value).filter(|_| value.as_inst().is_some()) {
            self.revisit(self.user(slot));
        }
    }

    pub fn set(&mut self, user: impl Into<Value>, index: usize, operand: Value) {
        let user = user.into();
        let old = self.operand(user, index);
        self.m.set_operand(user, index, operand);
        self.lost_use(old);
    }

    /// Sets an operand of the current instruction.
    pub fn change(&mut self, index: usize, operand: Value) -> Outcome {
        self.set(self.current, index, operand);
        Some(Changed)
    }

    /// Sets one use of another instruction than the current one, and visits that next.
    pub fn replace_use(&mut self, slot: Use, operand: Value) {
        let user = self.user(slot);
        self.set(user, self.operand_index(slot), operand);
        self.worklist.push(user.as_inst().unwrap_or(self.current));
        self.changed = true;
    }

    /// Hands to `new` each use of `old` that `is_chosen`. Returns whether there was any.
    pub fn redirect_uses(
        &mut self,
        old: Value,
        new: Value,
        is_chosen: impl Fn(&Self, Use) -> bool,
    ) -> bool {
        let slots: Vec<Use> = self.uses(old).filter(|&slot| is_chosen(self, slot)).collect();
        slots.iter().for_each(|&slot| self.m.set_use(slot, new));
        if !slots.is_empty() {
            self.revisit(old);
        }
        !slots.is_empty()
    }

    /// Hands the uses of `old` to `new`, and its name too if `new` is fresh and has none.
    pub fn replace(&mut self, old: Value, new: Value) {
        if new.as_inst().is_some() && self.is_unused(new) && !self.has_name(new) {
            self.m.take_name(new, old);
        }
        self.replace_uses(old, new);
    }

    pub fn replace_uses(&mut self, old: Value, new: Value) {
        self.requeue_users(old);
        self.conditions.note_replacement(self.m, old, new);
        self.m.replace_all_uses(old, new);
        self.changed = true;
    }

    pub fn set_op(&mut self, value: Value, op: Op) {
        if let Some(inst) = value.as_inst() {
            self.m[inst].op = op;
        }
    }

    pub fn set_flags(&mut self, value: Value, flags: Flags) {
        if let Some(inst) = value.as_inst() {
            self.m[inst].flags = flags;
        }
    }

    /// Gives the current instruction `flags`, if it lacks some of them.
    pub fn add_flags(&mut self, flags: Flags) -> Outcome {
        let own = &mut self.m[self.current].flags;
        (!own.contains(flags)).then(|| {
            *own |= flags;
            Changed
        })
    }

    /// Exchanges two operands of the current instruction.
    pub fn swap_operands(&mut self, first: usize, second: usize) {
        self.m.swap_operands(self.current, first, second);
    }

    /// Exchanges the arms of a `select` or the targets of a `br`, with their weights.
    pub fn swap_arms(&mut self, inst: Inst) {
        self.m.swap_operands(inst, 1, 2);
        self.m.swap_branch_weights(inst);
    }

    /// Exchanges two entries of the current phi.
    pub fn swap_entries(&mut self, first: usize, second: usize) {
        let phi = self.current;
        let entry = |index| (self.operand(phi, index), self.incoming_block(phi, index));
        for (place, (value, from)) in [(first, entry(second)), (second, entry(first))] {
            self.m.set_incoming_block(phi, place, from);
            self.m.set_operand(phi, place, value);
        }
    }

    pub fn add_incoming(&mut self, phi: Inst, value: Value, from: Block) {
        self.m.add_incoming(phi, value, from);
    }

    /// Gives each case of the current switch a new value.
    pub fn set_cases(&mut self, cases: Vec<ApInt>) {
        for (index, case) in cases.into_iter().enumerate() {
            let case = self.m.const_ap_int(case);
            self.m.set_case_value(self.current, index, case);
        }
    }

    /// Makes the current call one of another intrinsic, overloaded on the type of its first argument.
    pub fn change_callee(&mut self, intrinsic: Intrinsic) -> Outcome {
        let callee = self.m.declare_intrinsic(intrinsic, &[self.ty(self.operand(self.current, 0))]);
        self.m.set_callee(self.current, callee);
        Some(Changed)
    }

    pub fn move_current_before(&mut self, next: Inst) {
        self.m.move_inst(self.current, next.into());
    }

    /// A constant `value` takes no name, and `from` keeps it.
    pub fn take_name(&mut self, value: Value, from: impl Into<Value>) {
        if value.as_inst().is_some() {
            self.m.take_name(value, from);
        }
    }

    pub fn rename(&mut self, value: Value, name: impl AsRef<[u8]>) {
        if value.as_inst().is_some() {
            self.m.set_name(value, name);
        }
    }

    /// Erases `value`, and leaves its users with poison.
    pub fn erase(&mut self, value: impl Into<Value>) {
        let value = value.into();
        let Some(inst) = value.as_inst().filter(|&inst| self.is_placed(inst)) else { return };
        if !self.is_unused(value) {
            let poison = self.poison_like(value);
            self.replace(value, poison);
        }
        let operands = Values::from_slice(self.operands(value));
        erase_with_salvage(self.m, inst);
        operands.into_iter().for_each(|operand| self.lost_use(operand));
        self.changed = true;
    }

    /// Leaves `store true, poison` for the current instruction, to say that it cannot run.
    pub fn mark_unreachable(&mut self) -> Outcome {
        let (store, nowhere) =
            (Op::Store(Access::simple(Align::ONE)), self.poison(self.ptr_type(0)));
        self.emit_op(store, Flags::empty(), Type::VOID, &[Value::TRUE, nowhere], b"");
        Some(Erased)
    }
}
