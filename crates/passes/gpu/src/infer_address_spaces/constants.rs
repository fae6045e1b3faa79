//! Flat pointers that are constant expressions. Their nesting is limited, so recursion is safe.

use rustc_hash::FxHashSet;
use wavepass_ir::{CastOp, Inst, Op, Value, Values};

use super::Rewriter;

impl Rewriter<'_> {
    pub(super) fn constant_twin(&mut self, constant: Value, space: u32) -> Option<Value> {
        match self.m.op(constant)? {
            Op::Cast(CastOp::AddrSpaceCast) => Some(self.m.operand(constant, 0)),
            Op::Cast(CastOp::IntToPtr) => {
                let source = self.spaces.rules.round_trip_source(self.m, constant)?;
                let ty = self.type_in(source, space);
                Some(if self.m.ty(source) == ty {
                    source
                } else {
                    self.m.const_cast(CastOp::AddrSpaceCast, source, ty)
                })
            }
            Op::Cast(CastOp::BitCast) if self.m.is_ptr_like(self.m.ty(constant)) => {
                let ty = self.type_in(constant, space);
                Some(match self.twin(self.m.operand(constant, 0)) {
                    Some(source) => self.m.const_cast(CastOp::BitCast, source, ty),
                    None => self.m.const_cast(CastOp::AddrSpaceCast, constant, ty),
                })
            }
            _ => {
                let old = Values::from_slice(self.m.operands(constant));
                let mut twin =
                    |operand| self.twin(operand).or_else(|| self.constant_twin(operand, space));
                let new: Values =
                    old.iter().map(|&operand| twin(operand).unwrap_or(operand)).collect();
                (new != old).then(|| self.m.const_with_operands(constant, &new))
            }
        }
    }

    /// Within this function, replaces `constant` with a cast of its `twin`, and returns that cast.
    pub(super) fn hoist_cast(&mut self, constant: Value, twin: Value) -> Value {
        let cast = self.m.const_cast(CastOp::AddrSpaceCast, twin, self.m.ty(constant));
        if cast == constant {
            return constant;
        }
        let mut pending = Vec::new();
        // As in LLVM, the walk strays into the uses of `cast` if a user has `constant` twice in a
        // row, and so leaves the older users alone.
        let mut next = self.m.first_use(constant);
        while let Some(slot) = next {
            next = self.m.next_use(slot);
            let user = self.m.user(slot);
            match user.as_inst() {
                Some(inst) if self.is_here(inst) => self.m.replace_operand(inst, constant, cast),
                Some(_) => {}
                None => pending.extend(self.m.users(user)),
            }
        }
        self.remapped.extend(pending.first().map(|_| (constant, cast)));
        let mut seen: FxHashSet<Value> = pending.iter().copied().collect();
        while let Some(user) = pending.pop() {
            match user.as_inst() {
                Some(inst) if self.is_here(inst) => self.remap_operands(inst),
                Some(_) => {}
                None => pending.extend(self.m.users(user).filter(|&next| seen.insert(next))),
            }
        }
        cast
    }

    pub(super) fn is_here(&self, inst: Inst) -> bool {
        self.m.function_of(inst) == Some(self.function)
    }

    fn remap_operands(&mut self, inst: Inst) {
        for slot in self.m.operand_uses(inst.into()) {
            let operand = self.m.used_value(slot);
            if operand.is_constant() {
                let new = self.remap(operand);
                self.m.set_use(slot, new);
            }
        }
    }

    fn remap(&mut self, constant: Value) -> Value {
        if let Some(&known) =
            self.remapped.get(&constant).or(constant.as_const().is_none().then_some(&constant))
        {
            return known;
        }
        let old = Values::from_slice(self.m.operands(constant));
        let operands: Values = old.iter().map(|&operand| self.remap(operand)).collect();
        let new = if operands == old {
            constant
        } else {
            self.m.const_with_operands(constant, &operands)
        };
        self.remapped.insert(constant, new);
        new
    }
}
