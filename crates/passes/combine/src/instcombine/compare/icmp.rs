//! The rules for integer comparisons in order, and those that give them their canonical form.

use wavepass_analysis::tracking::sign_test;

use super::{
    addresses, casts, choices, constant, keep_for_min_max, known, order_operands, overflow, pairs,
    tables, test_sign, vectors,
};
use crate::instcombine::prelude::*;

pub static RULES: Rules = rules! {
    order_operands,
    choices::test_either_sign,
    casts::compare_before_truncation,
    compare_booleans,
    make_strict,
    invert_for_users,
    overflow::check_signed_sum,
    choices::compare_phi_of_constants,
    constant::count_the_complement,
    known::narrow_by_dominating_branch,
    casts::compare_with_extended_boolean,
    known::narrow_by_known_bits,
    keep_for_min_max,
    known::test_for_zero,
    test_sign_directly,
    pairs::compare_operations,
    constant::compare_with_constant,
    constant::test_shifted_sign,
    choices::compare_phi,
    casts::compare_made_pointer,
    tables::look_up_in_table,
    addresses::compare_addresses,
    choices::compare_select,
    choices::compare_extreme,
    choices::compare_clamp,
    pairs::compare_with_function_of_itself,
    choices::compare_symmetric_pair,
    choices::compare_selects,
    pairs::compare_sum_and_difference,
    addresses::compare_private_address,
    casts::compare_float_bits,
    casts::compare_vector_bits,
    casts::compare_before_pointer_cast,
    casts::compare_low_bits,
    casts::compare_before_extension,
    pairs::compare_complements,
    overflow::settle_unsigned_sum,
    overflow::check_wide_product,
    casts::compare_sign_with_boolean,
    pairs::test_equality,
    pairs::test_for_power_of_two,
    overflow::reuse_overflow_bit,
    reuse_exchange_result,
    pairs::test_high_bits,
    vectors::compare_before_reversal,
    vectors::compare_before_shuffle,
    addresses::compare_laundered_pointer,
    vectors::compare_as_one_integer,
    casts::mask_before_extension,
};

/// `p != q` → `p ^ q`, `p <u q` → `!p & q`, and the like
#[rule]
fn compare_booleans(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(Eq | Ule | Sge, boolean(p), 0) | icmp(Ne | Ult | Sgt, boolean(p), 1) => {
            c.make(Xor, p, -1)
        }
        icmp(Ne, boolean(p), q) => c.make(Xor, p, q),
        icmp(Eq, boolean(p), q) => {
            let differ = c.emit(Xor, p, q);
            c.make(Xor, differ, -1)
        }
        compare(predicate @ (Ult | Sgt | Ule | Sge), boolean(p), q) => {
            let not = c.emit(Xor, p, -1);
            c.make(if predicate.is_true_when_equal() { Or } else { And }, not, q)
        }
    }
}

/// `x <= c` → `x < c + 1`
#[rule]
fn make_strict(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(predicate @ (Ule | Sle | Uge | Sge), x, imm(bound)) => {
            let bound = c.neighbouring_bound(predicate, bound)?;
            c.make(predicate.flip_strictness(), x, bound)
        }
    }
}

/// `br x != y, a, b` → `br x == y, b, a`, for the predicates that are not canonical
#[rule]
fn invert_for_users(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(predicate @ (Ne | Ule | Sle | Uge | Sge), _, _)
            if c.can_invert_users(test, Value::VACANT) =>
        {
            c.set_op(test, Op::ICmp(predicate.inverse()));
            c.rename(test, c.suffixed(test, ".not"));
            c.invert_users(test, Value::VACANT);
            Some(Changed)
        }
    }
}

/// `x >u 0x7fffffff` → `x <s 0`
#[rule]
fn test_sign_directly(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(predicate @ (Ugt | Ult), x, int(bound)) => {
            test_sign(c, x, sign_test(predicate, &bound)?)
        }
    }
}

/// `cmpxchg(p, x, y).0 == x` → `cmpxchg(p, x, y).1`
#[rule]
fn reuse_exchange_result(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(Eq, extractvalue(path, exchange), expected)
            if matches!(c.op(exchange), Some(Op::CmpXchg { weak: false, .. }))
                && c[path] == [0]
                && c.operand(exchange, 1) == expected =>
        {
            c.make_field(exchange, 1)
        }
    }
}
