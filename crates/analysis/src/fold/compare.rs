//! Comparisons of constants that look through casts and offsets.

use wavepass_ir::{ApInt, CastOp, Flags, FloatPredicate, Inst, IntPredicate, Module, Op, Value};

use super::{flush, fold_int_cast};
use crate::pattern::{Inspect, find};
use crate::tracking::strip_constant_offsets;

pub fn fold_icmp(
    m: &mut Module,
    predicate: IntPredicate,
    left: Value,
    right: Value,
) -> Option<Value> {
    if !m.is_const_expr(left) {
        return match m.is_const_expr(right) {
            true => fold_icmp(m, predicate.swapped(), right, left),
            false => m.fold_icmp(predicate, left, right),
        };
    }
    if let Some((left, right)) = without_casts(m, left, right) {
        return fold_icmp(m, predicate, left, right);
    }
    if m.is_ptr(m.ty(left)) && !predicate.is_signed() {
        let place = |pointer| match predicate.is_equality() {
            true => strip_address_arithmetic(m, pointer),
            false => strip_constant_offsets(m, pointer, Flags::INBOUNDS),
        };
        let [(a, first), (b, second)] = [left, right].map(place);
        if a == b {
            return Some(Value::bool(predicate.signed().holds(&first, &second)));
        }
    }
    m.fold_icmp(predicate, left, right)
}

/// The base and the offset of a constant pointer, also through `inttoptr (ptrtoint p + c)`.
fn strip_address_arithmetic(m: &Module, pointer: Value) -> (Value, ApInt) {
    let (mut base, mut total) = strip_constant_offsets(m, pointer, Flags::empty());
    while let Some((inner, step)) = find!(m, base, inttoptr(add(ptrtoint(inner), int(step)))
        if m.ty(inner) == m.ty(pointer) && step.bits() == total.bits() => (inner, step))
    {
        let (start, offset) = strip_constant_offsets(m, inner, Flags::empty());
        (base, total) = (start, total.add(&step).add(&offset));
    }
    (base, total)
}

/// The operands before a cast between pointers and integers that both have, or that null has.
fn without_casts(m: &mut Module, left: Value, right: Value) -> Option<(Value, Value)> {
    let (op, source) = m.as_cast(left)?;
    let other = match m.as_cast(right) {
        Some((same, other)) if same == op => other,
        _ if m.is_null(right) => m.null(m.ty(source)),
        _ => return None,
    };
    match op {
        CastOp::IntToPtr => {
            let ty = m.int_ptr_type(m.ty(left));
            fold_int_cast(m, source, ty, false).zip(fold_int_cast(m, other, ty, false))
        }
        CastOp::PtrToInt => (m.width(source) == m.width(left) && m.ty(source) == m.ty(other))
            .then_some((source, other)),
        _ => None,
    }
}

/// With subnormals treated as the function of `context` says.
pub fn fold_fcmp(
    m: &mut Module,
    predicate: FloatPredicate,
    left: Value,
    right: Value,
    context: Option<Inst>,
) -> Option<Value> {
    let (left, right) = (flush(m, left, context, false)?, flush(m, right, context, false)?);
    m.fold_fcmp(predicate, left, right)
}

/// Either kind of comparison, by its operation.
pub fn fold_compare(m: &mut Module, test: Op, left: Value, right: Value) -> Option<Value> {
    match test {
        Op::ICmp(predicate) => fold_icmp(m, predicate, left, right),
        Op::FCmp(predicate) => fold_fcmp(m, predicate, left, right, None),
        _ => None,
    }
}
