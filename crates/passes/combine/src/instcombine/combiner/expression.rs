//! What `emit!`, `make!` and `replace!` call for each operation.
//!
//! With a name, even an empty one, the operation folds or goes to the cursor. With none, it is left
//! in no block.

use super::build::Flagged;
use crate::instcombine::prelude::*;

type Name<'a> = Option<&'a [u8]>;

impl Combiner<'_> {
    fn build(&mut self, op: Op, flags: Flags, ty: Type, operands: &[Value], name: Name) -> Value {
        match name {
            Some(name) => self.emit_op(op, flags, ty, operands, name),
            None => self.new_op(op, flags, ty, operands),
        }
    }

    pub fn build_pair(
        &mut self,
        Flagged(op, flags): Flagged,
        left: Operand,
        right: Operand,
        name: Name,
    ) -> Value {
        let (ty, operands) = self.typed_pair(left, right);
        let ty = if let Op::Binary(_) = op { ty } else { self.compare_type(ty) };
        self.build(op, flags, ty, &operands, name)
    }

    pub fn build_select(
        &mut self,
        flags: Flags,
        condition: Value,
        yes: Operand,
        no: Operand,
        name: Name,
    ) -> Value {
        let (ty, [yes, no]) = self.typed_pair(yes, no);
        self.build(Op::Select, flags, ty, &[condition, yes, no], name)
    }

    pub fn build_fneg(&mut self, flags: Flags, value: Value, name: Name) -> Value {
        self.build(Op::FNeg, flags, self.ty(value), &[value], name)
    }

    pub fn build_cast(&mut self, op: Flagged, value: Value, to: Type, name: Name) -> Value {
        match name {
            Some(name) => self.cast(op, value, to, name),
            None => self.new_op(op.0, op.1, to, &[value]),
        }
    }

    /// The intrinsic is overloaded on its first argument, and `powi` and `ldexp` on both.
    pub fn build_call(
        &mut self,
        intrinsic: Intrinsic,
        flags: Flags,
        args: &[Value],
        name: Name,
    ) -> Value {
        let count = if matches!(intrinsic, Intrinsic::POWI | Intrinsic::LDEXP) { 2 } else { 1 };
        let overloads = [0, count - 1].map(|index| self.ty(args[index]));
        let call = self.new_call(intrinsic, &overloads[..count], args, flags);
        name.map_or(call, |name| self.place(call, name))
    }
}
