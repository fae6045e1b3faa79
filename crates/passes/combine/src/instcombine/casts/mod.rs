//! Rules for casts.

mod bitcasts;
mod floats;
mod integers;

pub use self::bitcasts::insert_before_cast;
use crate::instcombine::prelude::*;
use crate::instcombine::shared::cases::{into_phi, into_select};

pub static RULES: Rules = rules! {
    keep_for_truncation,
    through_native_integer,
    join_casts,
    cast_cases,
    cast_before_shuffle,
    integers::compute_narrow,
    integers::simplify_truncated_bits,
    integers::truncate_to_test,
    integers::truncate_operands,
    integers::truncate_lane,
    integers::infer_lossless,
    integers::extend_unsigned,
    integers::compute_wide,
    integers::mask_for_round_trip,
    integers::shift_for_round_trip,
    integers::extend_bit_test,
    integers::spread_tested_bit,
    integers::infer_non_negative,
    floats::skip_exact_float,
    floats::round_in_narrow_float,
    floats::choose_in_narrow_float,
    floats::compute_in_narrow_float,
    floats::convert_exact_integer,
    bitcasts::resize_as_shuffle,
    bitcasts::unwrap_single_lane,
    bitcasts::insert_as_logic,
    bitcasts::cast_before_extraction,
    bitcasts::cast_operands_of_logic,
    bitcasts::cast_arms,
    add_to_integer_address,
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

/// `inttoptr i32 x` → `inttoptr (zext x to intptr)`, and the reverse for `ptrtoint`
#[rule]
fn through_native_integer(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        inttoptr(x) if c.width(x) != c.width(value) => {
            let native = c.resize(x, c.int_ptr_type(c.ty(value)), false);
            c.make_cast(IntToPtr, native)
        }
        ptrtoint(pointer) if c.width(pointer) != c.width(value) => {
            let native = c.cast(PtrToInt, pointer, c.int_ptr_type(c.ty(pointer)), "");
            c.make_cast(c.resizing(native, c.ty(value), false), native)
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

/// `ptrtoint (gep (inttoptr x), i)` → `x + i * size`
#[rule]
fn add_to_integer_address(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        ptrtoint(address @ once(gep(_, once(inttoptr(x)), index)))
            if c.ty(x) == c.ty(value) && c.ty(index) == c.ty(x) =>
        {
            let offset = c.byte_offset(address)?;
            c.make((Add, c.flags(address) & Flags::NUW), x, offset)
        }
    }
}
