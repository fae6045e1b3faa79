//! Rules for integer comparisons of two operations, or of an operation and its own operand.

mod equality;
mod masks;
mod own;
mod scaled;
mod sums;

pub use self::masks::{test_for_power_of_two, test_high_bits};
pub use self::own::compare_with_function_of_itself;
pub use self::sums::compare_sum_and_difference;
use super::overflow;
use crate::instcombine::prelude::*;

static OPERATIONS: Rules = rules! {
    own::compare_with_own_negation,
    sums::test_for_carry,
    masks::test_rounded_down,
    sums::cancel_terms,
    sums::absorb_step,
    sums::compare_offsets,
    sums::compare_differences,
    own::compare_with_own_xor,
    own::compare_with_own_or,
    scaled::cancel_factor,
    own::compare_with_own_remainder,
    scaled::compare_like_operations,
    own::compare_with_own_mask_or_double,
    overflow::check_product_by_division,
    own::compare_with_own_and,
    own::test_for_sign_extension,
    masks::join_opposite_shifts,
};

static EQUALITIES: Rules = rules! {
    equality::cancel_xor,
    equality::compare_under_mask,
    equality::compare_shifted_alike,
    equality::compare_permuted_alike,
    equality::test_sign_halves,
    equality::test_single_bit,
    equality::gather_constant,
    equality::test_flipped_bit,
    equality::cancel_offset,
};

#[rule]
pub fn compare_operations(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        compare(_, first @ binary(_, _, _), other)
            if first == c.operand(test, 0) || c.as_binary(other).is_none() =>
        {
            c.apply(&OPERATIONS, test)
        }
    }
}

#[rule]
pub fn test_equality(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(Eq | Ne, _, _) => c.apply(&EQUALITIES, test),
    }
}

/// `~x < ~y` → `x > y`, and `bit & ~y == 0` → `bit & y != 0`
#[rule]
pub fn compare_complements(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(predicate @ (Eq | Ne), binary(And, bit, not(y)), zero @ 0)
            if c.facts().is_power_of_two(bit, false) =>
        {
            let masked = c.emit(And, bit, y);
            c.make(predicate.inverse(), masked, zero)
        }
        icmp(predicate, a, b) if c.is_int_like(c.ty(a)) => {
            let saves = c.invertible(a, c.has_one_use(a))? | c.invertible(b, c.has_one_use(b))?;
            let a = saves.then(|| c.inverse(a))??;
            let b = c.inverted(b, true)?;
            c.make(predicate.swapped(), a, b)
        }
    }
}

/// Whether `operation` cannot wrap in a way that `predicate` would notice.
fn is_exact(m: &Module, operation: Value, predicate: IntPredicate) -> bool {
    let flag = if predicate.is_signed() { Flags::NSW } else { Flags::NUW };
    predicate.is_equality() || m.flags(operation).intersects(flag | Flags::DISJOINT)
}
