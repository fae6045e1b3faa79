//! What instructions and constant expressions have in common.

use crate::{Constant, Def, Flags, Module, Op, Value};

impl Module {
    /// The operation of an instruction or a constant expression.
    #[inline]
    pub fn op(&self, value: impl Into<Value>) -> Option<Op> {
        match value.into().def() {
            Def::Inst(inst) => Some(self[inst].op),
            Def::Const(constant) => match &self[constant] {
                Constant::Expr(expr) => Some(expr.op),
                _ => None,
            },
            _ => None,
        }
    }

    /// The flags of an instruction or a constant expression.
    pub fn flags(&self, value: impl Into<Value>) -> Flags {
        let value = value.into();
        match (value.as_inst(), self.constant(value)) {
            (Some(inst), _) => self[inst].flags,
            (_, Some(Constant::Expr(expr))) => expr.flags,
            _ => Flags::empty(),
        }
    }
}
