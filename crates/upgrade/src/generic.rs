//! The old intrinsics that belong to no GPU.

use wavepass_ir::{Intrinsic, Type, Value};

use super::call::OldCall;
use super::intrinsics::{Old, Plan, RESULT};

/// The start of an old name, the number of parameters that marks the old form if the name has
/// stayed, the new intrinsic, and the places of its overloaded types.
type Rule = (&'static str, Option<usize>, Intrinsic, &'static [usize]);

const RULES: &[Rule] = &[
    ("aarch64.thread.pointer", None, Intrinsic::THREAD_POINTER, &[RESULT]),
    ("arm.thread.pointer", None, Intrinsic::THREAD_POINTER, &[RESULT]),
    ("ctlz.", Some(1), Intrinsic::CTLZ, &[0]),
    ("cttz.", Some(1), Intrinsic::CTTZ, &[0]),
    ("experimental.stepvector.", None, Intrinsic::STEPVECTOR, &[RESULT]),
    ("experimental.vector.deinterleave2.", None, Intrinsic::VECTOR_DEINTERLEAVE2, &[0]),
    ("experimental.vector.extract.", Some(2), Intrinsic::VECTOR_EXTRACT, &[RESULT, 0]),
    ("experimental.vector.insert.", None, Intrinsic::VECTOR_INSERT, &[0, 1]),
    ("experimental.vector.interleave2.", None, Intrinsic::VECTOR_INTERLEAVE2, &[RESULT]),
    ("experimental.vector.partial.reduce.add", None, Intrinsic::VECTOR_PARTIAL_REDUCE_ADD, &[0, 1]),
    ("experimental.vector.reduce.v2.fadd.", None, Intrinsic::VECTOR_REDUCE_FADD, &[1]),
    ("experimental.vector.reduce.v2.fmul.", None, Intrinsic::VECTOR_REDUCE_FMUL, &[1]),
    ("experimental.vector.reverse.", None, Intrinsic::VECTOR_REVERSE, &[0]),
    ("flt.rounds", None, Intrinsic::GET_ROUNDING, &[]),
    ("invariant.group.barrier", None, Intrinsic::LAUNDER_INVARIANT_GROUP, &[0]),
    ("lifetime.end", Some(2), Intrinsic::LIFETIME_END, &[0]),
    ("lifetime.start", Some(2), Intrinsic::LIFETIME_START, &[0]),
    ("masked.gather", Some(4), Intrinsic::MASKED_GATHER, &[RESULT, 0]),
    ("masked.load", Some(4), Intrinsic::MASKED_LOAD, &[RESULT, 0]),
    ("masked.scatter", Some(4), Intrinsic::MASKED_SCATTER, &[0, 1]),
    ("masked.store", Some(4), Intrinsic::MASKED_STORE, &[0, 1]),
    ("memcpy.", Some(5), Intrinsic::MEMCPY, &[0, 1, 2]),
    ("memmove.", Some(5), Intrinsic::MEMMOVE, &[0, 1, 2]),
    ("memset.", Some(5), Intrinsic::MEMSET, &[0, 2]),
    ("objectsize.", Some(2), Intrinsic::OBJECTSIZE, &[RESULT, 0]),
    ("objectsize.", Some(3), Intrinsic::OBJECTSIZE, &[RESULT, 0]),
    ("ptr.annotation.", Some(4), Intrinsic::PTR_ANNOTATION, &[0, 1]),
    ("var.annotation", Some(4), Intrinsic::VAR_ANNOTATION, &[0, 1]),
];

pub(super) fn plan(old: &Old) -> Option<Plan> {
    let applies = |(prefix, arity, ..): &&Rule| {
        old.name.starts_with(prefix) && arity.is_none_or(|arity| arity == old.params.len())
    };
    if let Some(&(_, _, intrinsic, places)) = RULES.iter().find(applies) {
        return old.becomes(intrinsic, places);
    }
    let name = old.name.strip_prefix("experimental.").unwrap_or(old.name);
    match name.split('.').collect::<Vec<_>>()[..] {
        ["coro", "end"] if old.params.len() == 2 => old.becomes(Intrinsic::CORO_END, &[]),
        ["stackprotectorcheck"] => Some(Plan::Expand(|call| call.discard())),
        ["vector", "splice", "left" | "right", ..] => None,
        ["vector", "splice", ..] => Some(Plan::Expand(splice)),
        ["vector", "reduce", operation, _, ..]
            if name != old.name && !matches!(operation, "fadd" | "fmul") =>
        {
            let new_name = format!("llvm.vector.reduce.{operation}");
            old.becomes(Intrinsic::lookup(new_name.as_bytes())?, &[0])
        }
        _ => None,
    }
}

/// The sign of the offset has become part of the name.
fn splice(call: &mut OldCall) -> Option<Value> {
    let [first, second, offset] = call.exactly()?;
    let offset = call.module().as_int(offset)?.to_i64()?;
    let intrinsic =
        if offset < 0 { Intrinsic::VECTOR_SPLICE_RIGHT } else { Intrinsic::VECTOR_SPLICE_LEFT };
    let distance = call.builder.const_u64(Type::I32, offset.unsigned_abs());
    call.intrinsic(intrinsic, &[call.ty], &[first, second, distance])
}
