//! Rules for calls.

pub mod amdgpu;
mod assumptions;
mod floats;
mod integers;
mod masked;
pub mod memory;
mod nvptx;
mod powers;
mod sites;
mod vectors;

use wavepass_analysis::lane_wise::is_lane_wise;
use wavepass_analysis::tracking::is_safe_to_speculate;
use wavepass_target::Subtarget;

use crate::instcombine::memory::transfers;
use crate::instcombine::prelude::*;
use crate::instcombine::shared::binary::{set_both, unordered_pair};
use crate::instcombine::shared::cases::{into_phi, into_select};
use crate::instcombine::shared::demanded_lanes;

pub static RULES: Rules = rules! {
    sites::inherit_nounwind,
    transfers::drop_empty_transfer,
    transfers::keep_volatile_transfer,
    demanded_lanes::simplify_lanes,
    order_arguments,
    transfers::raise_alignment,
    transfers::transfer_as_scalar,
    transfers::describe_accessed_bytes,
    transfers::drop_empty_lifetime,
    combine_intrinsic,
    call_on_cases,
    vectors::call_before_shuffle,
    vectors::call_before_reversal,
    settle_repeated_extreme,
    sites::describe_allocation,
    sites::mark_non_null_arguments,
    sites::match_signature,
    sites::drop_convergent,
    sites::drop_undefined_call,
    powers::simplify_power,
    powers::power_of_two_by_scaling,
    powers::logarithm_of_power,
    powers::simplify_root,
    sites::use_returned_argument,
    sites::drop_target_check,
};

/// `smax(c, x)` → `smax(x, c)`, and `smax(p ? x : y, p ? y : x)` → `smax(x, y)`
#[rule]
fn order_arguments(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(intrinsic, a, b) if intrinsic.is_commutative() => {
            let (x, y) = unordered_pair(c, a, b)
                .or((a.is_constant() && !b.is_constant()).then_some((b, a)))?;
            set_both(c, x, y)
        }
    }
}

/// Each kind of intrinsic, and those of the module's target, have lists of their own.
#[rule]
fn combine_intrinsic(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(_) => {
            let lists = [
                &floats::RULES,
                &integers::RULES,
                &vectors::RULES,
                &masked::RULES,
                &memory::RULES,
                &assumptions::RULES,
            ];
            c.apply_lists(&lists, value).or_else(|| match c.target() {
                Subtarget::Amdgcn(_) => c.apply(&amdgpu::RULES, value),
                Subtarget::Nvptx => c.apply(&nvptx::RULES, value),
                _ => None,
            })
        }
    }
}

/// `f(p ? a : b)` → `p ? f(a) : f(b)`, and the same for a phi, for an intrinsic without effects
#[rule]
fn call_on_cases(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(intrinsic) if is_safe_to_speculate(c, c.current)  => {
            Values::from_slice(c.call_args(c.current)).into_iter().find_map(|arg| {
                let may_split = is!(c, arg, select(p, _, _) if (is_lane_wise(intrinsic) && c.is_vector(c.ty(value))) || !c.is_vector(c.ty(p)));
                if may_split { into_select(c, arg, false) } else { into_phi(c, arg) }
            })
        }
    }
}

/// `m = smax(phi(x, m), y)` → `smax(x, y)`: later trips round the loop change nothing
#[rule]
fn settle_repeated_extreme(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(
            kind @ (SMAX | SMIN | UMAX | UMIN | MAXNUM | MINNUM | MAXIMUM | MINIMUM | MAXIMUMNUM
            | MINIMUMNUM),
            a,
            b,
        ) => [(a, b), (b, a)].into_iter().find_map(|(running, step)| {
            let phi = c.as_phi(running)?;
            let start = match *c.operands(phi) {
                [start, next] | [next, start] if next == value => start,
                _ => return None,
            };
            let is_invariant = |x: Value| c.dominators.dominates_inst(c, x, phi);
            (is_invariant(step) && is_invariant(start))
                .then(|| replace!(c, call(kind, start, step), c.flags(value)))?
        }),
    }
}
