//! Looking through the operations that leave an address as it is.

use super::{CastOp, Op};
use crate::{AttrKind, AttrPlace, Module, Value};

impl Module {
    /// Looks through casts between pointers, `getelementptr` with only zeros, and calls that return
    /// an argument, as LLVM's `stripPointerCasts` does.
    pub fn strip_pointer_casts(&self, mut pointer: Value) -> Value {
        // Unreachable code may hold a cycle, which ends when it comes back to a remembered value.
        let (mut remembered, mut steps) = (pointer, 0u64);
        while let Some(source) = self.same_address(pointer).filter(|&source| source != remembered) {
            (pointer, steps) = (source, steps + 1);
            if steps.is_power_of_two() {
                remembered = pointer;
            }
        }
        pointer
    }

    fn same_address(&self, pointer: Value) -> Option<Value> {
        let op = self.op(pointer).filter(|_| self.is_ptr(self.ty(pointer)))?;
        let operands = self.operands(pointer);
        match op {
            Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast) => {
                Some(operands[0]).filter(|&source| self.is_ptr(self.ty(source)))
            }
            Op::Gep(_) => {
                operands[1..].iter().all(|&index| self.is_null(index)).then(|| operands[0])
            }
            Op::Call(_) | Op::Invoke(_) | Op::CallBr(_) => {
                let call = pointer.as_inst()?;
                let returned = |&index: &usize| {
                    self.call_has_attr_at(call, AttrPlace::Param(index), AttrKind::Returned)
                };
                (0..self.call_args(call).len()).find(returned).map(|index| operands[index])
            }
            _ => None,
        }
    }
}
