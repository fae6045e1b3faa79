//! Rules for AMDGPU intrinsics, which apply only under an `amdgcn` triple.

mod images;
mod math;
mod matrices;
mod memory;
mod waves;

use wavepass_target::Amdgcn;

pub use self::memory::demand_lanes;
use crate::instcombine::prelude::*;
use Intrinsic as I;

pub static RULES: Rules = rules! {
    drop_disabled_channels,
    test_space_of_constant,
    drop_idle_kill,
    math::generic_class_test,
    of_poison,
    math::nan_of_undefined,
    math::reciprocal_of_constant,
    math::reciprocal_of_root,
    math::generic_half_root,
    math::special_logarithm_or_power,
    math::split_constant,
    of_undefined,
    math::class_of_undefined,
    math::pack_known_halves,
    math::sixteenths_of_constant,
    math::wrap_field_bounds,
    math::field_as_shifts,
    math::median_with_extreme,
    math::median_of_constants,
    math::median_in_half,
    math::ordinary_product,
    math::digits_of_two_over_pi,
    matrices::drop_unread_registers,
    waves::known_wave_size,
    waves::read_uniform_value,
    waves::wrap_lane_number,
    waves::read_before_operation,
    waves::permute_uniformly,
    waves::ballot_of_false,
    waves::ballot_in_wave32,
    waves::count_in_wave32,
    waves::vote_on_constant,
    waves::compare_constants,
    waves::constant_on_the_right,
    waves::compare_true_with_zero,
    waves::absorb_comparison,
    waves::drop_unread_fallback,
    memory::drop_default_channels,
    images::combine_image,
};

fn gpu(c: &Combiner) -> Option<Amdgcn> {
    c.target().as_amdgcn().copied()
}

/// A call of whichever overload has these types, with the name, flags and metadata of `old`.
fn call_again(
    c: &mut Combiner,
    old: Value,
    intrinsic: Intrinsic,
    result: Type,
    args: &[Value],
) -> Option<Value> {
    let params: Vec<Type> = args.iter().map(|&arg| c.ty(arg)).collect();
    let overloads =
        c.match_intrinsic_signature(intrinsic, c.function_type(result, &params, false)).ok()?;
    let mut new = c.new_call(intrinsic, &overloads, args, c.flags(old));
    // LLVM keeps the convergence token only where it moves or narrows the read of a lane.
    if matches!(intrinsic, I::AMDGCN_READFIRSTLANE | I::AMDGCN_READLANE | I::AMDGCN_PERMLANE64) {
        new = c.with_bundles_of(new.as_inst()?, old.as_inst()?);
    }
    c.place(new, "");
    c.take_name(new, old);
    c.copy_metadata(new, old.as_inst()?);
    Some(new)
}

/// Makes an argument of the current call `poison`, since nothing reads it.
fn discard(c: &mut Combiner, index: usize) -> Outcome {
    let arg = Some(c.operand(c.current, index)).filter(|&arg| !c.is_poison(arg))?;
    let poison = c.poison_like(arg);
    c.change(index, poison)
}

/// `exp(target, 0b0001, x, y, z, w)` → `exp(target, 0b0001, x, poison, poison, poison)`
#[rule]
fn drop_disabled_channels(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(intrinsic @ (AMDGCN_EXP | AMDGCN_EXP_ROW | AMDGCN_EXP_COMPR), _, int(enabled)) => {
            let (enabled, is_packed) = (enabled.to_u32()?, intrinsic == I::AMDGCN_EXP_COMPR);
            let masks: &[u32] = if is_packed { &[3, 12] } else { &[1, 2, 4, 8] };
            let disabled = masks.iter().zip(2..).filter(|&(mask, _)| enabled & mask == 0);
            disabled.filter_map(|(_, index)| discard(c, index)).last()
        }
    }
}

/// `is.shared(null)` → `false`
#[rule]
fn test_space_of_constant(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(AMDGCN_IS_SHARED | AMDGCN_IS_PRIVATE, 0) => Some(Replaced(Value::FALSE)),
    }
}

/// `kill(true)` → nothing
#[rule]
fn drop_idle_kill(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(AMDGCN_KILL, 1) => Some(Erased),
    }
}

/// `f(x, poison)` → `poison`
#[rule]
fn of_poison(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(
            AMDGCN_RCP
            | AMDGCN_SQRT
            | AMDGCN_RSQ
            | AMDGCN_TANH
            | AMDGCN_TRIG_PREOP
            | AMDGCN_LOG
            | AMDGCN_EXP2
            | AMDGCN_CLASS
            | AMDGCN_CVT_OFF_F32_I4
            | AMDGCN_FMED3
            | AMDGCN_FMUL_LEGACY
            | AMDGCN_FMA_LEGACY
            | AMDGCN_BALLOT
            | AMDGCN_MAKE_BUFFER_RSRC,
        ) if c.call_args(c.current).iter().any(|&arg| c.is_poison(arg)) => {
            Some(Replaced(c.poison_like(value)))
        }
    }
}

/// `f(undef, undef)` → `undef`, and the same for `poison`
#[rule]
fn of_undefined(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(
            AMDGCN_FREXP_MANT
            | AMDGCN_FREXP_EXP
            | AMDGCN_CVT_PKNORM_I16
            | AMDGCN_CVT_PKNORM_U16
            | AMDGCN_CVT_PK_I16
            | AMDGCN_CVT_PK_U16
            | AMDGCN_PRNG_B32
            | AMDGCN_IS_SHARED
            | AMDGCN_IS_PRIVATE,
        ) if c.call_args(c.current).iter().all(|&arg| c.is_undef_or_poison(arg)) => {
            let is_poison = c.call_args(c.current).iter().all(|&arg| c.is_poison(arg));
            Some(Replaced(if is_poison { c.poison_like(value) } else { c.undef(c.ty(value)) }))
        }
    }
}
