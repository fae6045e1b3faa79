//! Rules for shifts.

mod absorb;
mod common;
mod left;
mod right;

use crate::instcombine::prelude::*;
use crate::instcombine::shared::{cases, demanded_bits, shuffles};

pub static RULES: Rules = rules! {
    shuffles::operate_before_shuffle,
    cases::merge_phis,
    common::unsigned_amount,
    demanded_bits::simplify_bits,
    common::shift_constant_by_cases,
    common::shift_shifted_constant,
    right::sign_of_quotient,
    absorb::shift_in_place,
    common::shift_cases,
    common::shift_before_constant,
    common::shift_twice,
    common::shift_constant_by_sum,
    common::shift_shifted_operand,
    common::narrow_amount,
    left::drop_mask,
    left::shift_extended,
    right::shift_exact_operand,
    right::shift_out_count,
    common::shift_opposite_ways,
    left::shift_truncated,
    left::shift_operand_back,
    left::shift_difference,
    right::shift_sum_back,
    right::shift_extended,
    right::shift_out_sign,
    right::shift_truncated,
    right::shift_product,
    right::shift_swapped_bytes,
    common::infer_flags,
    common::shift_round_trip,
    left::shift_multiple,
    left::shift_one,
    right::shift_out_carry,
    right::shift_by_own_zeros,
    right::spread_low_bit,
    right::extend_high_field,
    right::shift_unsigned,
    right::shift_complement,
};

/// An amount by which a shift is not poison.
fn in_range(amount: &ApInt) -> Option<u32> {
    amount.to_u32().filter(|&count| count < amount.bits())
}
