//! Rules for `select`.

mod arms;
mod bits;
mod conditions;
mod extremes;
mod floats;

use crate::instcombine::integer::conditions::{invert_other_side, join_compares};
use crate::instcombine::prelude::*;

pub static RULES: Rules = rules! {
    conditions::select_on_not,
    conditions::use_condition_in_arms,
    conditions::select_as_logic,
    join_compares,
    conditions::select_de_morgan,
    bits::select_as_extension,
    floats::order_float_choice,
    floats::recognize_float_extreme,
    floats::recognize_magnitude,
    conditions::select_on_equality,
    extremes::recognize_min_max,
    extremes::recognize_clamp,
    extremes::recognize_abs,
    extremes::reuse_arm_as_bound,
    conditions::select_on_negative,
    extremes::extreme_with_offset,
    bits::count_with_zero,
    bits::count_without_zero,
    extremes::saturate_difference,
    extremes::absolute_difference,
    bits::move_tested_bit,
    arms::select_the_addend,
    arms::hoist_from_arms,
    arms::select_before_extension,
    arms::select_the_index,
    arms::select_the_operand,
    conditions::select_on_phi,
    conditions::skip_inner_select,
    conditions::join_conditions,
    conditions::select_as_shuffle,
    floats::recognize_copysign,
    conditions::split_condition,
    invert_other_side,
};

/// Makes the current `select` test `inverse`, the inverse of its condition.
fn select_on_inverse(c: &mut Combiner, inverse: Value) -> Outcome {
    c.swap_arms(c.current);
    c.change(0, inverse)
}
