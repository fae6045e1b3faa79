//! Casts, addresses and phis.

use wavepass_ir::{CastOp, Inst};

use super::prelude::*;
use crate::fold::fold_operation;
use crate::tracking::underlying_object;

impl Simplifier<'_> {
    pub(super) fn cast(&mut self, op: CastOp, value: Value, to: Type) -> Option<Value> {
        if value.is_constant() {
            return self.fold(Op::Cast(op), to, &[value]);
        }
        if op == CastOp::BitCast && self.ty(value) == to {
            return Some(value);
        }
        if let Some((first, source)) = self.as_cast(value)
            && self.ty(source) == to
        {
            return (self.joined_cast(first, op, [to, self.ty(value), to], true)?
                == CastOp::BitCast)
                .then_some(source);
        }
        // ptrtoint (p + (x - ptrtoint p)) → x
        let (Op::Gep(Type::I8), &[base, offset]) = (self.op(value)?, self.operands(value)) else {
            return None;
        };
        let [x] = find!(self, offset, (sub x (ptrtoint {base})))?;
        (op == CastOp::PtrToInt && self.ty(x) == to && to == self.index_type(self.ty(base)))
            .then_some(x)
    }

    pub(super) fn gep(&mut self, source: Type, flags: Flags, operands: &[Value]) -> Option<Value> {
        let ((&base, indices), ty) = (operands.split_first()?, self.gep_type(operands));
        let keeps_type = self.ty(base) == ty;
        if keeps_type && indices.iter().all(|&index| self.is_zero(index)) {
            return Some(base);
        }
        if operands.iter().any(|&operand| self.is_poison(operand)) {
            return Some(self.m.poison(ty));
        }
        if self.is_free(base) {
            return Some(self.m.undef(ty));
        }
        if let &[index] = indices
            && !self.is_scalable(source)
            && self.is_sized(source)
        {
            let size = self.alloc_size(source);
            if size == 0 && keeps_type {
                return Some(base);
            }
            if let Some(target) =
                self.pointer_at_distance(base, index, size).filter(|&target| self.ty(target) == ty)
            {
                return Some(target);
            }
        }
        fold_operation(self.m, Op::Gep(source), flags, ty, operands)
    }

    /// The `p` for which `index` is `(p - base) / size`.
    fn pointer_at_distance(&self, base: Value, index: Value, size: u64) -> Option<Value> {
        let distance = match (self.as_binary(index)?, size) {
            (_, 1) => index,
            ((SDiv, x, by), _) if self.int_or_splat(by)?.to_u64() == Some(size) => x,
            ((AShr, x, by), _)
                if 1u64.checked_shl(self.int_or_splat(by)?.to_u32()?) == Some(size) =>
            {
                x
            }
            _ => return None,
        };
        let [target] = find!(self, distance, (sub (ptrtoint p) (ptrtoint {base})))?;
        (self.width(index) == self.width(base)
            && underlying_object(self, target) == underlying_object(self, base))
        .then_some(target)
    }

    pub(super) fn phi(&mut self, phi: Inst, entries: &[Value]) -> Option<Value> {
        let is_open = |&entry: &Value| self.is_poison(entry) || self.is_free(entry);
        let has_undef = entries.iter().any(|entry| is_open(entry) && !self.is_poison(*entry));
        let mut defined = entries.iter().copied().filter(|entry| *entry != phi && !is_open(entry));
        let Some(common) = defined.next() else {
            return if has_undef {
                Some(self.m.undef(self.m.ty(phi)))
            } else {
                self.poison(phi.into())
            };
        };
        let is_usable = defined.all(|entry| entry == common)
            && (!entries.iter().any(is_open) || self.dominates_phi(common, phi))
            && (!has_undef || self.facts().is_never_poison(common));
        is_usable.then_some(common)
    }
}
