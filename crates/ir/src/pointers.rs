//! Looks through the operations that only rename or move a pointer.

use crate::{AttrKind, AttrPlace, CastOp, Flags, Module, Op, Value};

impl Module {
    /// Looks through casts, `getelementptr`s of all zeros and calls that return an argument.
    #[inline]
    pub fn strip_pointer_casts(&self, pointer: Value) -> Value {
        self.strip(pointer, true, |gep| self.has_zero_indices(gep))
    }

    /// As [`Self::strip_pointer_casts`], but not into another address space.
    pub fn strip_casts_in_space(&self, pointer: Value) -> Value {
        self.strip(pointer, false, |gep| self.has_zero_indices(gep))
    }

    fn has_zero_indices(&self, gep: Value) -> bool {
        self.operands(gep)[1..].iter().all(|&index| self.is_null(index))
    }

    /// As [`Self::strip_pointer_casts`], but through any `inbounds` offset.
    pub fn strip_in_bounds_offsets(&self, pointer: Value) -> Value {
        self.strip(pointer, true, |gep| self.flags(gep).contains(Flags::INBOUNDS))
    }

    /// The argument that a call is known to return.
    pub fn returned_argument(&self, call: Value) -> Option<Value> {
        let call = call.as_inst().filter(|&inst| self[inst].op.call_site().is_some())?;
        self.call_has_value_attr(call, AttrKind::Returned).then_some(())?;
        let is_returned = |&index: &usize| {
            self.call_has_attr_at(call, AttrPlace::Param(index), AttrKind::Returned)
        };
        let args = self.call_args(call);
        (0..args.len()).find(is_returned).map(|index| args[index])
    }

    fn strip(
        &self,
        mut pointer: Value,
        leaves_space: bool,
        passes: impl Fn(Value) -> bool,
    ) -> Value {
        let source = |value: Value| match self.op(value)? {
            Op::Gep(_) => passes(value).then(|| self.operand(value, 0)),
            Op::Cast(CastOp::AddrSpaceCast) if !leaves_space => None,
            Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast) => Some(self.operand(value, 0)),
            _ => self.returned_argument(value),
        };
        // Unreachable code may hold a cycle, which a mark moved at every power of two finds.
        let (mut mark, mut steps) = (pointer, 0u32);
        while let Some(next) = source(pointer).filter(|&it| it != mark && self.is_ptr(self.ty(it)))
        {
            pointer = next;
            steps += 1;
            if steps.is_power_of_two() {
                mark = pointer;
            }
        }
        pointer
    }
}
