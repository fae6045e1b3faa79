//! Rules for `atomicrmw`.

use wavepass_ir::{ApFloat, RmwOp};

use crate::instcombine::prelude::*;

pub static RULES: Rules = rules! {
    exchange_fixed_result,
    spell_no_change_one_way,
};

/// The operand that decides the result of an integer operation, and the one that changes nothing.
fn extremes(op: RmwOp, bits: u32) -> Option<(Option<ApInt>, ApInt)> {
    let (zero, ones) = (ApInt::zero(bits), ApInt::all_ones(bits));
    Some(match op {
        RmwOp::Add | RmwOp::Sub | RmwOp::Xor => (None, zero),
        RmwOp::Or | RmwOp::UMax => (Some(ones), zero),
        RmwOp::And | RmwOp::UMin => (Some(zero), ones),
        RmwOp::Min => (Some(ApInt::signed_min(bits)), ApInt::signed_max(bits)),
        RmwOp::Max => (Some(ApInt::signed_max(bits)), ApInt::signed_min(bits)),
        _ => return None,
    })
}

/// `atomicrmw and p, 0` → `atomicrmw xchg p, 0`
#[rule]
fn exchange_fixed_result(c: &mut Combiner, value: Value) -> Outcome {
    let (Op::AtomicRmw(op, access), operand) = (c.op(value)?, c.operand(value, 1)) else {
        return None;
    };
    let decides = match (op, c.as_float(operand)) {
        (RmwOp::FMax | RmwOp::FMin, Some(x)) => {
            x.is_infinite() && x.is_negative() == (op == RmwOp::FMin)
        }
        (RmwOp::FAdd | RmwOp::FSub, Some(x)) => x.is_nan(),
        _ => c.as_int(operand).and_then(|x| Some(extremes(op, x.bits())?.0? == *x))?,
    };
    (decides && !access.volatile).then_some(())?;
    c.set_op(value, Op::AtomicRmw(RmwOp::Xchg, access));
    Some(Changed)
}

/// `atomicrmw add p, 0` → `atomicrmw or p, 0`, and `fsub p, 0.0` → `fadd p, -0.0`
#[rule]
fn spell_no_change_one_way(c: &mut Combiner, value: Value) -> Outcome {
    let (Op::AtomicRmw(op, access), operand) = (c.op(value)?, c.operand(value, 1)) else {
        return None;
    };
    let (op, operand) = match op {
        _ if access.volatile || op == RmwOp::Or => return None,
        RmwOp::FSub => {
            let zero = c.as_float(operand).filter(|x| x.is_positive_zero()).map(ApFloat::neg)?;
            (RmwOp::FAdd, c.float(operand, zero))
        }
        _ => {
            c.as_int(operand)
                .filter(|&x| extremes(op, x.bits()).is_some_and(|(_, neutral)| neutral == *x))?;
            (RmwOp::Or, c.int(operand, 0))
        }
    };
    c.set_op(value, Op::AtomicRmw(op, access));
    c.change(1, operand)
}
