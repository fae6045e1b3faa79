//! Rules that move an operation out of an integer comparison with a constant.

mod calls;
mod logic;
mod products;
mod shifts;
mod sums;

use wavepass_analysis::fold::evaluate_checked;

pub use self::calls::{compare_count, count_the_complement};
pub use self::shifts::test_shifted_sign;
use super::{casts, choices};
use crate::instcombine::prelude::*;

static RULES: Rules = rules! {
    logic::compare_xor,
    logic::compare_masked,
    logic::test_masked_shift,
    logic::test_exponent_bits,
    logic::test_masked_sign,
    logic::test_masked_equality,
    logic::compare_or,
    logic::test_union_for_zero,
    products::compare_product,
    shifts::compare_shifted_constant,
    shifts::compare_left_shift,
    shifts::compare_right_shift,
    products::compare_remainder,
    products::compare_quotient,
    sums::compare_difference,
    sums::compare_sum_of_booleans,
    sums::compare_sum,
    sums::solve_equality,
    sums::compare_operation_on_choices,
    choices::compare_three_way_select,
    casts::compare_truncation,
    calls::compare_saturated,
    calls::compare_three_way,
    calls::compare_bit_count,
    calls::undo_call,
};

#[rule]
pub fn compare_with_constant(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(_, _, constant(_)) => c.apply(&RULES, test),
    }
}

/// `a op b`, unless that overflows.
fn checked(op: BinOp, signed: bool, a: &ApInt, b: &ApInt) -> Option<ApInt> {
    let (result, overflows) = evaluate_checked(op, signed, a, b);
    (!overflows).then_some(result)
}

/// The signed predicate that says the same against zero, as `<= 0` does for `< 1`.
fn against_zero(predicate: IntPredicate, bound: &ApInt) -> Option<IntPredicate> {
    match predicate {
        _ if bound.is_zero() => Some(predicate).filter(|predicate| predicate.is_signed()),
        Slt if bound.is_one() => Some(Sle),
        Sgt if bound.is_all_ones() => Some(Sge),
        _ => None,
    }
}

/// `x & mask predicate bound`
fn test_masked(
    c: &mut Combiner,
    predicate: IntPredicate,
    x: Value,
    mask: ApInt,
    bound: ApInt,
) -> Outcome {
    let masked = c.emit(And, x, mask);
    c.make(predicate, masked, bound)
}
