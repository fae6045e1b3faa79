//! Moves the users of a flat pointer over to its twin.

use wavepass_ir::{CastOp, Inst, Op, Position, Use, Value};

use super::Rewriter;

impl Rewriter<'_> {
    pub(super) fn replace_pointer(&mut self, mut pointer: Value, twin: Value) {
        if pointer.is_constant() {
            pointer = self.hoist_cast(pointer, twin);
        }
        let mut uses: Vec<Use> = self.m.uses(pointer).collect();
        uses.dedup_by_key(|slot| self.m.user(*slot));
        for slot in uses {
            if let Some(user) =
                self.m.user(slot).as_inst().filter(|_| self.m.used_value(slot) == pointer)
            {
                self.replace_in(user, self.m.operand_index(slot), twin);
            }
        }
        self.maybe_dead.extend(pointer.as_inst().filter(|&inst| self.m.is_unused(inst)));
    }

    fn replace_in(&mut self, user: Inst, index: usize, twin: Value) {
        let pointer = self.m.operand(user, index);
        // As in LLVM, a plain access through a constant is rewritten whichever function it is in.
        if self.redirect_access(user, pointer, twin) || twin == user || !self.is_here(user) {
            return;
        }
        let is_done = match self.m[user].op {
            Op::Call(_) => self.rewrite_intrinsic(user, pointer, twin),
            Op::ICmp(_) => self.compare_twins(user, index, twin),
            Op::Cast(CastOp::AddrSpaceCast) if self.m.ty(user) == self.m.ty(twin) => {
                self.replace_value(user, twin);
                self.maybe_dead.push(user);
                true
            }
            _ => false,
        };
        if !is_done && let Some(flat) = self.cast_back(pointer, twin) {
            self.m.replace_operand(user, pointer, flat);
        }
    }

    fn redirect_access(&mut self, user: Inst, pointer: Value, twin: Value) -> bool {
        let op = self.m[user].op;
        let applies = self.m.accessed_pointer(user) == Some(pointer)
            && (!self.m.is_volatile(user) || self.spaces.rules.target.keeps_volatile(op));
        if applies {
            self.m.set_operand(user, matches!(op, Op::Store(_)).into(), twin);
        }
        applies
    }

    /// Compares in the specific space, if the other side can be had there too.
    fn compare_twins(&mut self, compare: Inst, index: usize, twin: Value) -> bool {
        let (other, ty) = (self.m.operand(compare, 1 - index), self.m.ty(twin));
        let other = match self.twin(other).filter(|&it| self.m.ty(it) == ty) {
            Some(other) => other,
            None if other.is_constant()
                && self.spaces.rules.can_cast_constant(self.m, other, self.space_of(twin)) =>
            {
                self.m.const_cast(CastOp::AddrSpaceCast, other, ty)
            }
            None => return false,
        };
        self.m.set_operand(compare, 1 - index, other);
        self.m.set_operand(compare, index, twin);
        true
    }

    /// A new cast of `twin` to flat, unless `pointer` is just that already.
    fn cast_back(&mut self, pointer: Value, twin: Value) -> Option<Value> {
        let Some(after) = twin.as_inst().or(pointer.as_inst()) else {
            return Some(self.m.const_cast(CastOp::AddrSpaceCast, twin, self.m.ty(pointer)));
        };
        if pointer.as_inst().is_some_and(|inst| self.m[inst].op == Op::Cast(CastOp::AddrSpaceCast))
        {
            return None;
        }
        let next = match self.m[after].op {
            Op::Phi => self.m.first_insertion_point(self.m.block_of(after)).next_inst(),
            _ => self.m.next_inst(after),
        };
        Some(self.cast_at(Position::Before(next?), twin, self.spaces.rules.flat).into())
    }
}
