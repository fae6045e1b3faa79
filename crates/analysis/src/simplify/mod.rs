//! Finds an existing value or a constant that an instruction equals. Nothing is created.

use wavepass_ir::{Flags, Inst, Module, Op, Type, Value};

use crate::Query;
use crate::fold::{fold_inst, fold_operation};

/// A simpler value that `inst` may be replaced with.
pub fn simplify_inst(m: &mut Module, inst: Inst, _: &Query<'_>) -> Option<Value> {
    fold_inst(m, inst)
}

/// The same for an operation that is not an instruction yet, other than a phi, a load or a call.
pub fn simplify_op(
    m: &mut Module,
    op: Op,
    flags: Flags,
    ty: Type,
    operands: &[Value],
    _: &Query<'_>,
) -> Option<Value> {
    fold_operation(m, op, flags, ty, operands)
}
