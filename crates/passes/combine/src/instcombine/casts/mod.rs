//! Rules for casts.

mod bitcasts;
mod extensions;
mod floats;
mod lanes;
mod phis;
mod pointers;
mod truncations;

pub use self::bitcasts::insert_before_cast;
use crate::instcombine::prelude::*;
use crate::instcombine::shared::cases::{into_phi, into_select};

pub static RULES: Rules = rules! {
    keep_for_truncation,
    floats::convert_exact_integer,
    floats::skip_exact_float,
    floats::convert_fraction,
    floats::convert_constant,
    pointers::through_native_integer,
    pointers::mask_address,
    pointers::add_to_integer_address,
    pointers::insert_address,
    lanes::resize_as_shuffle,
    lanes::pack_as_insertions,
    lanes::unwrap_single_lane,
    lanes::insert_as_logic,
    lanes::cast_shuffled,
    phis::cast_web_of_phis,
    lanes::cast_before_extraction,
    bitcasts::cast_operands_of_logic,
    bitcasts::cast_arms,
    bitcasts::recognize_copysign,
    join_casts,
    cast_cases,
    cast_before_shuffle,
    truncations::compute_narrow,
    truncations::simplify_truncated_bits,
    truncations::truncate_to_test,
    truncations::truncate_shifted_extension,
    truncations::truncate_operands,
    truncations::narrow_funnel_shift,
    lanes::truncate_before_splat,
    truncations::truncate_before_shift,
    lanes::truncate_lane,
    truncations::count_in_narrow_type,
    truncations::infer_lossless,
    extensions::extend_unsigned,
    extensions::compute_wide,
    extensions::mask_for_round_trip,
    extensions::shift_for_round_trip,
    extensions::extend_bit_test,
    extensions::spread_tested_bit,
    extensions::extend_masked,
    extensions::extend_shifted_pair,
    extensions::infer_non_negative,
    floats::compute_in_narrow_float,
    floats::choose_in_narrow_float,
    floats::round_in_narrow_float,
    lanes::truncate_before_insertion,
};

/// An extension that is only truncated waits: the truncation goes first, and takes it along.
#[rule]
fn keep_for_truncation(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        ext(_) if c.sole_use(value).is_some_and(|slot| is!(c, c.user(slot), trunc(_))) => {
            Some(Kept)
        }
    }
}

/// `cast (cast x)` → `cast x`
#[rule]
fn join_casts(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        cast(second, middle @ cast(first, x)) => {
            let joined =
                c.joined_cast(first, second, [c.ty(x), c.ty(middle), c.ty(value)], true)?;
            (!matches!(joined, IntToPtr | PtrToInt) || c.width(x) == c.width(value))
                .then_some(())?;
            let direct = c.new_op(Op::Cast(joined), Flags::empty(), c.ty(value), &[x]);
            if c.has_one_use(middle) {
                c.describe_by_cast_result(direct);
            }
            Some(Made(direct))
        }
    }
}

/// `cast (p ? a : b)` → `p ? cast a : cast b`, and the same for a phi
#[rule]
fn cast_cases(c: &mut Combiner, value: Value) -> Outcome {
    let is_preferred = |c: &Combiner, x| c.prefers_type(c.ty(x), c.ty(value));
    match value {
        cast(op, x @ select(condition, _, _))
            if c.fixed_lanes(c.ty(x)) == c.fixed_lanes(c.ty(value)) =>
        {
            // A select is best kept as wide as what its condition compares.
            let is_matched = c.is_compare(condition) && c.ty(c.operand(condition, 0)) == c.ty(x);
            let may_move = !is_matched || (op == Trunc && is_preferred(c, x));
            let Made(chosen) = may_move.then(|| into_select(c, x, false))?? else { return None };
            c.describe_by_cast_result(chosen);
            Some(Made(chosen))
        }
        cast(_, x @ phi(_))
            if is_preferred(c, x) || !c.is_int(c.ty(x)) || !c.is_int(c.ty(value)) =>
        {
            into_phi(c, x)
        }
    }
}

/// `cast (shuffle x, m)` → `shuffle (cast x), m`, where no size changes
#[rule]
fn cast_before_shuffle(c: &mut Combiner, value: Value) -> Outcome {
    let shape = |c: &Combiner, x| Some((c.fixed_lanes(c.ty(x))?, c.primitive_bits(c.ty(x))));
    match value {
        cast(op, once(shuffle(mask, x, UNDEF))) if shape(c, x)? == shape(c, value)? => {
            let early = c.cast(op, x, c.ty(value), "");
            c.make_shuffle(early, None, &c.mask(mask))
        }
    }
}
