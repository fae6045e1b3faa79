//! What an atomic computes, in ordinary instructions.

use wavepass_ir::{BinOp, Flags, Inst, IntPredicate, Intrinsic, Op, RmwOp, Type, Value};

use crate::emit::Emitter;

/// The value that `op` stores over `old`.
pub(super) fn updated(e: &mut Emitter, op: RmwOp, old: Value, operand: Value) -> Value {
    use IntPredicate::*;
    let ty = e.ty(old);
    let binary = |e: &mut Emitter, op| e.apply_named(op, old, operand, "new");
    let keep_if = |e: &mut Emitter, predicate| {
        let keeps = e.compare(predicate, old, operand);
        e.select(keeps, old, operand, "new")
    };
    match op {
        RmwOp::Xchg => operand,
        RmwOp::Add => binary(e, BinOp::Add),
        RmwOp::Sub => binary(e, BinOp::Sub),
        RmwOp::And => binary(e, BinOp::And),
        RmwOp::Or => binary(e, BinOp::Or),
        RmwOp::Xor => binary(e, BinOp::Xor),
        RmwOp::FAdd => binary(e, BinOp::FAdd),
        RmwOp::FSub => binary(e, BinOp::FSub),
        RmwOp::Max => keep_if(e, Sgt),
        RmwOp::Min => keep_if(e, Sle),
        RmwOp::UMax => keep_if(e, Ugt),
        RmwOp::UMin => keep_if(e, Ule),
        RmwOp::FMax => extreme(e, Intrinsic::MAXNUM, old, operand),
        RmwOp::FMin => extreme(e, Intrinsic::MINNUM, old, operand),
        RmwOp::FMaximum => extreme(e, Intrinsic::MAXIMUM, old, operand),
        RmwOp::FMinimum => extreme(e, Intrinsic::MINIMUM, old, operand),
        RmwOp::Nand => {
            let both = e.apply(BinOp::And, old, operand);
            e.not(both, "new")
        }
        RmwOp::UIncWrap => {
            let next = e.apply_const(BinOp::Add, old, 1);
            let (wraps, zero) = (e.compare(Uge, old, operand), e.null(ty));
            e.select(wraps, zero, next, "new")
        }
        RmwOp::UDecWrap => {
            let next = e.apply_const(BinOp::Sub, old, 1);
            let (is_zero, is_above) = (e.compare_to_zero(Eq, old), e.compare(Ugt, old, operand));
            let wraps = e.apply(BinOp::Or, is_zero, is_above);
            e.select(wraps, operand, next, "new")
        }
        RmwOp::USubCond => {
            let (fits, rest) = (e.compare(Uge, old, operand), e.apply(BinOp::Sub, old, operand));
            e.select(fits, rest, old, "new")
        }
        RmwOp::USubSat => e.intrinsic_named(Intrinsic::USUB_SAT, &[ty], &[old, operand], "new"),
    }
}

/// A minimum or a maximum, which is simplified where other operations are.
fn extreme(e: &mut Emitter, intrinsic: Intrinsic, old: Value, operand: Value) -> Value {
    let result = e.math(intrinsic, &[old, operand]);
    if let Some(call) = result.as_inst().filter(|&it| e.called_intrinsic(it) == Some(intrinsic)) {
        let (fold, op, operands) = (e.folder, e[call].op, e.operands(call).to_vec());
        let ty = e.ty(call);
        if let Some(simple) = fold(e, op, Flags::empty(), ty, &operands) {
            e.erase_inst(call);
            return simple;
        }
    }
    result
}

/// `operands` are the pointer, the expected value and the new one.
pub(super) fn exchange(e: &mut Emitter, op: Op, operands: &[Value]) -> Inst {
    let ty = e.struct_type(&[e.ty(operands[1]), Type::I1], false);
    e.inst(op, ty, operands, "")
}

/// The pair that a `cmpxchg` gives.
pub(super) fn outcome(e: &mut Emitter, old: Value, success: Value) -> Value {
    let ty = e.struct_type(&[e.ty(old), Type::I1], false);
    let empty = e.poison(ty);
    let half = e.insert_value(empty, old, &[0], "");
    e.insert_value(half, success, &[1], "")
}
