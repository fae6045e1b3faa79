//! Integer addition, subtraction and multiplication.

use wavepass_ir::CastOp;

use crate::simplify::algebra;
use crate::simplify::prelude::*;
use crate::tracking::{are_negations, strip_constant_offsets};

pub static ADD: Rules = rules! {
    algebra::of_poison,
    add_constant,
    add_opposites,
    add_to_own_difference,
    add_sign_twice,
    arithmetic_as_logic,
    algebra::reassociate,
};

pub static SUB: Rules = rules! {
    algebra::of_poison,
    subtract_trivially,
    negate_sign_bit,
    subtract_flipped_bits,
    regroup_difference,
    pointer_difference,
    arithmetic_as_logic,
    algebra::of_equal_operands,
};

pub static MUL: Rules = rules! {
    algebra::of_poison,
    multiply_by_constant,
    multiply_exact_quotient,
    arithmetic_as_logic,
    algebra::reassociate,
    algebra::distribute,
    algebra::over_select,
    algebra::over_phi,
};

/// `x + 0` → `x`, `x + undef` → `undef`, and `x +nuw -1` → `-1`
#[rule]
fn add_constant(s: &mut Simplifier, sum: &Operation) -> Option<Value> {
    match sum {
        add(_, y @ UNDEF) if s.is_free(y) => Some(y),
        nuw(add(_, ones @ -1)) => Some(ones),
        add(x, 0) => Some(x),
    }
}

/// `x + -x` → `0`, and `x + ~x` → `-1`
#[rule]
fn add_opposites(s: &mut Simplifier, sum: &Operation) -> Option<Value> {
    match sum {
        add(x @ sub(_, _), y) if are_negations(s, x, y, false) => s.zero(x),
        add(not(x), x) => s.ones(x),
    }
}

/// `(y - x) + x` → `y`
#[rule]
fn add_to_own_difference(s: &mut Simplifier, sum: &Operation) -> Option<Value> {
    match sum {
        add(sub(y, x), x) => Some(y),
    }
}

/// `(x ^ sign) + sign` → `x`, if the sum does not wrap
#[rule]
fn add_sign_twice(s: &mut Simplifier, sum: &Operation) -> Option<Value> {
    match sum {
        add(xor(x, SIGN), SIGN) if !sum.flags.is_empty() => Some(x),
    }
}

/// On one bit, `+` and `-` are `^`, and `*` is `&`
#[rule]
fn arithmetic_as_logic(s: &mut Simplifier, operation: &Operation) -> Option<Value> {
    match operation {
        boolean(nsw(mul(p, _))) => s.zero(p),
        boolean(binary(op, p, q)) => {
            s.nested(|s| s.binary(if op == Mul { And } else { Xor }, p, q))
        }
    }
}

/// `x - 0` → `x`, `x - x` and `0 -nuw x` → `0`, and `x - undef` → `undef`
#[rule]
fn subtract_trivially(s: &mut Simplifier, difference: &Operation) -> Option<Value> {
    match difference {
        sub(x, y) if s.is_free(x) || s.is_free(y) => Some(s.m.undef(difference.ty)),
        sub(x, 0) => Some(x),
        sub(x, x) | nuw(neg(x)) => s.zero(x),
    }
}

/// `-x` → `x`, if only its sign bit can be set
#[rule]
fn negate_sign_bit(s: &mut Simplifier, difference: &Operation) -> Option<Value> {
    match difference {
        neg(x) if s.facts().known_bits(x).zero.is_signed_max() => {
            if difference.flags.contains(Flags::NSW) { s.zero(x) } else { Some(x) }
        }
    }
}

/// `mask -nuw (x ^ mask)` → `x`
#[rule]
fn subtract_flipped_bits(s: &mut Simplifier, difference: &Operation) -> Option<Value> {
    match difference {
        nuw(sub(imm(mask), xor(x, mask))) if s.every_int(mask, &ApInt::is_mask) => Some(x),
    }
}

/// `(x + y) - z` as `x + (y - z)`, and the like, if both steps simplify
#[rule]
fn regroup_difference(s: &mut Simplifier, difference: &Operation) -> Option<Value> {
    match difference {
        sub(add(x, y), z) => {
            s.nested(|s| s.binary(Sub, y, z).and_then(|rest| s.binary(Add, x, rest)))
        }
        sub(z, add(x, y)) => {
            s.nested(|s| s.binary(Sub, z, x).and_then(|rest| s.binary(Sub, rest, y)))
        }
        sub(z, sub(x, y)) => {
            s.nested(|s| s.binary(Sub, z, x).and_then(|rest| s.binary(Add, rest, y)))
        }
        sub(trunc(x), trunc(y)) if s.ty(x) == s.ty(y) => s.nested(|s| {
            let wide = s.binary(Sub, x, y)?;
            s.operation(Op::Cast(CastOp::Trunc), Flags::empty(), difference.ty, &[wide])
        }),
    }
}

/// `ptrtoint (p + c1) - ptrtoint (p + c2)` → `c1 - c2`
#[rule]
fn pointer_difference(s: &mut Simplifier, difference: &Operation) -> Option<Value> {
    match difference {
        sub(address @ ptrtoint(p), ptrtoint(q)) => {
            let [(first, x), (second, y)] =
                [p, q].map(|pointer| strip_constant_offsets(s, pointer, Flags::empty()));
            let bits = s.width(address);
            (first == second)
                .then(|| s.int(address, x.sext_or_trunc(bits).sub(&y.sext_or_trunc(bits))))?
        }
    }
}

/// `x * 0` and `x * undef` → `0`, and `x * 1` → `x`
#[rule]
fn multiply_by_constant(s: &mut Simplifier, product: &Operation) -> Option<Value> {
    match product {
        mul(x, y @ (0 | UNDEF)) if s.is_zero(y) || s.is_free(y) => s.zero(x),
        mul(x, 1) => Some(x),
    }
}

/// `(x /exact y) * y` → `x`
#[rule]
fn multiply_exact_quotient(s: &mut Simplifier, product: &Operation) -> Option<Value> {
    match product {
        mul(exact(binary(UDiv | SDiv, x, y)), y) if s.trusts_flags() => Some(x),
    }
}
