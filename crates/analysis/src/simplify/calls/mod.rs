//! Calls, which are nearly all of intrinsics.

mod floats;
mod integers;

use super::prelude::*;
use crate::fold::fold_call;
use crate::lane_wise::is_splat;
use crate::tracking::{intrinsic_propagates_poison, is_null_defined};

pub static RULES: Rules = rules! {
    call_of_nothing,
    fold_constant_call,
    call_on_poison,
    undo_inner_call,
    mask_pointer,
    load_no_lane,
    take_back_subvector,
    activate_no_lane,
    floats::constrained_arithmetic,
    floats::round_integer,
    floats::magnitude_of_positive,
    floats::undo_transcendental,
    floats::trivial_power,
    floats::scale_trivially,
    floats::copy_own_sign,
    floats::test_trivial_class,
    floats::float_extreme,
    floats::special_fused_operand,
    integers::known_vscale,
    integers::count_single_bit,
    integers::count_shifted_bit,
    integers::min_max_of_limit,
    integers::min_max_of_own_operand,
    integers::min_max_of_ordered,
    integers::decide_three_way,
    integers::saturate_trivially,
    integers::overflow_trivially,
    integers::funnel_trivially,
    integers::fixed_point_trivially,
};

impl Simplifier<'_> {
    fn args<'a>(&self, call: &Operation<'a>) -> &'a [Value] {
        &call.operands[..call.inst.map_or(0, |inst| self.call_args(inst).len())]
    }
}

/// `null()` and `undef()` → `poison`
#[rule]
fn call_of_nothing(s: &mut Simplifier, call: &Operation) -> Option<Value> {
    let callee = *call.operands.last()?;
    let is_null = s.is_null(callee) && !is_null_defined(s, s.function_of(call.inst?), s.ty(callee));
    (is_null || s.is_undef_or_poison(callee)).then(|| s.m.poison(call.ty))
}

/// `f(c)` → a constant
#[rule]
fn fold_constant_call(s: &mut Simplifier, call: &Operation) -> Option<Value> {
    let (callee, args) = (call.operands.last()?.as_function()?, s.args(call));
    let is_known = |arg: &Value| arg.is_constant() || arg.as_metadata_arg().is_some();
    args.iter().all(is_known).then(|| fold_call(s.m, call.inst?, callee, args))?
}

/// `f(poison)` → `poison`, for an intrinsic that passes it on
#[rule]
fn call_on_poison(s: &mut Simplifier, operation: &Operation) -> Option<Value> {
    match operation {
        call(intrinsic)
            if s.args(operation).iter().any(|&arg| s.is_poison(arg))
                && intrinsic_propagates_poison(intrinsic) =>
        {
            Some(s.m.poison(operation.ty))
        }
    }
}

/// `bswap(bswap(x))` → `x`, and `abs(abs(x))` → `abs(x)`
#[rule]
fn undo_inner_call(s: &mut Simplifier, operation: &Operation) -> Option<Value> {
    match operation {
        call(intrinsic @ (BSWAP | BITREVERSE | VECTOR_REVERSE), call(intrinsic, x)) => Some(x),
        call(intrinsic @ (CANONICALIZE | ARITHMETIC_FENCE | ABS), inner @ call(intrinsic)) => {
            Some(inner)
        }
        // A poison lane would move to the other end.
        call(VECTOR_REVERSE, splat) if is_splat(s, splat) => Some(splat),
    }
}

/// `ptrmask(p, -1)` → `p`, and `ptrmask(null, mask)` → `null`
#[rule]
fn mask_pointer(s: &mut Simplifier, operation: &Operation) -> Option<Value> {
    match operation {
        call(PTRMASK, constant(pointer)) if s.is_free(pointer) || s.is_null(pointer) => {
            s.zero(pointer)
        }
        call(PTRMASK, pointer, -1 | ptrtoint(pointer))
        | call(PTRMASK, pointer @ call(PTRMASK, _, mask), mask) => Some(pointer),
        call(PTRMASK, pointer, mask @ UNDEF) if s.is_free(mask) => Some(pointer),
        call(PTRMASK, pointer, imm(mask)) => {
            let clear = s.facts().known_bits(pointer).zero.zext_or_trunc(s.width(mask));
            let clear = s.int(mask, clear)?;
            let kept = s.m.fold_binary(Or, mask, clear)?;
            s.is_all_ones(kept).then_some(pointer)
        }
    }
}

/// `masked.load(p, none, x)` → `x`
#[rule]
fn load_no_lane(s: &mut Simplifier, operation: &Operation) -> Option<Value> {
    match operation {
        call(MASKED_LOAD | MASKED_GATHER, _, 0 | UNDEF, otherwise) => Some(otherwise),
    }
}

/// `vector.extract(vector.insert(v, x, 0), 0)` → `x`, and the same the other way round
#[rule]
fn take_back_subvector(s: &mut Simplifier, operation: &Operation) -> Option<Value> {
    match operation {
        call(VECTOR_EXTRACT, call(VECTOR_INSERT, _, x, 0), 0) if s.ty(x) == operation.ty => Some(x),
        call(VECTOR_INSERT, rest, call(VECTOR_EXTRACT, x, 0), 0)
            if s.ty(x) == operation.ty && (rest == x || s.is_free(rest)) =>
        {
            Some(x)
        }
    }
}

/// `get.active.lane.mask(x, 0)` → `false`
#[rule]
fn activate_no_lane(s: &mut Simplifier, operation: &Operation) -> Option<Value> {
    match operation {
        call(GET_ACTIVE_LANE_MASK, _, 0) => Some(s.m.null(operation.ty)),
    }
}
