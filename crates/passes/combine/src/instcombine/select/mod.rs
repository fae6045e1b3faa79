//! Rules for `select`.

mod arms;
mod bits;
mod booleans;
mod clamps;
mod counts;
mod equalities;
mod extremes;
mod floats;
mod nested;
mod saturation;
mod vectors;

use wavepass_ir::MdKind;

use crate::instcombine::integer::conditions::invert_other_side;
use crate::instcombine::prelude::*;
use crate::instcombine::shared::demanded_lanes::simplify_lanes;

pub static RULES: Rules = rules! {
    vectors::select_as_shuffle,
    vectors::spread_condition,
    equalities::use_condition_in_arms,
    select_among_booleans,
    bits::select_as_extension,
    floats::order_float_choice,
    floats::skip_product_with_zero,
    floats::recognize_float_extreme,
    floats::recognize_magnitude,
    floats::recognize_magnitude_by_sign_bit,
    equalities::select_on_equality,
    select_on_integer_compare,
    bits::move_tested_bit,
    arms::select_the_addend,
    saturation::saturate_on_overflow,
    bits::set_or_clear_bits,
    equalities::skip_test_for_zero,
    arms::hoist_cast,
    arms::hoist_call,
    arms::hoist_compare,
    arms::hoist_operation,
    arms::select_before_extension,
    bits::recognize_modulo,
    arms::select_the_index,
    arms::select_the_operand,
    extremes::drop_repeated_extreme,
    extremes::pick_before_cast,
    nested::select_on_phi,
    nested::skip_inner_select,
    nested::skip_select_in_operand,
    nested::select_on_not,
    vectors::select_before_reversal,
    simplify_lanes,
    vectors::select_before_blend,
    nested::select_on_assumption,
    arms::select_compared_bits,
    equalities::select_exchanged_value,
    equalities::drop_identity_operand,
    bits::recognize_funnel_shift,
    floats::recognize_copysign,
    nested::select_as_phi,
    equalities::select_on_frozen_equality,
    bits::recognize_rounding_up,
    floats::select_before_adding,
    vectors::merge_into_masked_load,
    nested::select_on_parity,
    nested::split_condition,
    invert_other_side,
    counts::recognize_next_power_of_two,
    extremes::recognize_three_way,
    equalities::chain_equalities,
    nested::select_on_one_side,
    booleans::select_between_inverses,
    equalities::settle_arm_bits,
};

static ON_INTEGER_COMPARE: Rules = rules! {
    extremes::recognize_extreme,
    extremes::step_off_limit,
    extremes::extend_to_other_arm,
    clamps::order_clamp,
    extremes::reuse_arm_as_bound,
    equalities::compare_with_limit,
    nested::select_on_negative,
    extremes::extreme_with_offset,
    bits::test_bits_together,
    bits::skip_test_of_shifted_bits,
    counts::count_lowest_bit,
    bits::recognize_non_zero_mask,
    bits::shift_by_sign,
    counts::count_with_zero,
    saturation::saturate_difference,
    saturation::saturate_sum,
    extremes::absolute_difference,
    extremes::clamp_before_operation,
};

#[rule]
fn select_among_booleans(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        boolean(select(p, _, _)) if !p.is_constant() && c.ty(p) == c.ty(value) => {
            c.apply(&booleans::RULES, value)
        }
    }
}

#[rule]
fn select_on_integer_compare(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(icmp(_, _, _), _, _) => c.apply(&ON_INTEGER_COMPARE, value),
    }
}

/// Makes the current `select` test `inverse`, the inverse of its condition.
fn select_on_inverse(c: &mut Combiner, inverse: Value) -> Outcome {
    c.swap_arms(c.current);
    c.change(0, inverse)
}

/// A `select` that is as likely to go each way as the current one.
fn choose_on(c: &mut Combiner, p: Value, yes: Value, no: Value, name: impl AsRef<[u8]>) -> Value {
    let chosen = c.select(p, yes, no, name);
    c.copy_attachments(chosen, c.current, &[MdKind::PROF, MdKind::UNPREDICTABLE]);
    chosen
}

/// A choice on the condition of the current `select`: `instead` where that chooses `arm`, and
/// `otherwise` elsewhere.
fn choose(
    c: &mut Combiner,
    arm: Value,
    instead: Value,
    otherwise: Value,
    name: impl AsRef<[u8]>,
) -> Value {
    let (p, yes) = c.pair(c.current.into());
    if arm == yes {
        choose_on(c, p, instead, otherwise, name)
    } else {
        choose_on(c, p, otherwise, instead, name)
    }
}

/// The predicate under which the current `select` chooses `arm`.
fn choosing(c: &Combiner, arm: Value, predicate: IntPredicate) -> IntPredicate {
    if arm == c.operand(c.current, 1) { predicate } else { predicate.inverse() }
}
