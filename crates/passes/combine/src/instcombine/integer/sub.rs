//! Rules for `sub`.

use super::add;
use crate::instcombine::prelude::*;
use crate::instcombine::shared::cases::{into_phi, into_select};
use crate::instcombine::shared::{binary, shuffles};

pub static RULES: Rules = rules! {
    shuffles::operate_before_shuffle,
    subtract_negation,
    binary::factor_out_shift,
    subtract_from_constant_sum,
    add_the_negation,
    keep_negation,
    binary::factor_out,
    binary::join_selects,
    add::add_booleans,
    subtract_from_ones,
    subtract_from_sum,
    gather_subtrahends,
    join_subtrahends,
    cancel_shared_term,
    subtract_cases,
    subtract_from_mask,
    subtract_logic,
    subtract_addresses,
    subtract_extreme,
    binary::narrow_arithmetic,
    binary::infer_no_wrap,
};

static NEGATION: Rules = rules! {
    binary::narrow_arithmetic,
    binary::infer_no_wrap,
};

/// `x - -y` → `x + y`, and `x - c` → `x + -c`
#[rule]
fn subtract_negation(c: &mut Combiner, difference: Value) -> Outcome {
    let nsw = c.flags(difference) & Flags::NSW;
    match difference {
        sub(x, negation @ neg(y)) => c.make((Add, nsw & c.flags(negation)), x, y),
        sub(x, imm(subtrahend)) => {
            let is_exact = !c.has_undefined_lane(subtrahend)
                && c.every_int(subtrahend, &|lane| !lane.is_signed_min());
            let addend = c.emit(Sub, 0, subtrahend);
            c.make((Add, if is_exact { nsw } else { Flags::empty() }), x, addend)
        }
    }
}

/// `c1 - (x + c2)` → `(c1 - c2) - x`
#[rule]
fn subtract_from_constant_sum(c: &mut Combiner, difference: Value) -> Outcome {
    match difference {
        sub(int(minuend), sum @ add(x, int(addend))) => {
            let (rest, overflows) = minuend.ssub_overflow(&addend);
            let lost = if overflows { Flags::NSW } else { Flags::empty() };
            c.make((Sub, (c.flags(difference) & c.flags(sum)) - lost), rest, x)
        }
    }
}

/// `x - y` → `-y + x`, if negating `y` is free
#[rule]
fn add_the_negation(c: &mut Combiner, difference: Value) -> Outcome {
    match difference {
        sub(x, y) => {
            let is_plain = c.is_zero(x);
            let is_abs =
                |user| is!(c, user, select(_, &y, &difference) | select(_, &difference, &y));
            if is_plain && c.users(difference).any(is_abs) {
                return None;
            }
            let negation =
                c.negated(y, is_plain, is_plain && c.has_flags(difference, Flags::NSW))?;
            c.make(Add, negation, x)
        }
    }
}

/// `0 - x` stays a negation, if it could not sink into `x`
#[rule]
fn keep_negation(c: &mut Combiner, difference: Value) -> Outcome {
    match difference {
        neg(_) => c.apply(&NEGATION, difference).or(Some(Kept)),
    }
}

/// `-1 - x` → `~x`
#[rule]
fn subtract_from_ones(c: &mut Combiner, difference: Value) -> Outcome {
    match difference {
        sub(-1, x) => c.make(Xor, x, -1),
    }
}

/// `(x + -1) - y` → `~y + x`
#[rule]
fn subtract_from_sum(c: &mut Combiner, difference: Value) -> Outcome {
    match difference {
        sub(once(add(x, -1)), y) => {
            let not = c.emit(Xor, y, -1);
            c.make(Add, not, x)
        }
    }
}

/// `((x - y) + z) - w` → `(x + z) - (y + w)`
#[rule]
fn gather_subtrahends(c: &mut Combiner, difference: Value) -> Outcome {
    match difference {
        sub(once(add(once(sub(x, y)), z)), w) => {
            let (plus, minus) = (c.emit(Add, x, z), c.emit(Add, y, w));
            c.make(Sub, plus, minus)
        }
    }
}

/// `(x - y) - z` → `x - (y + z)`
#[rule]
fn join_subtrahends(c: &mut Combiner, difference: Value) -> Outcome {
    match difference {
        sub(inner @ once(sub(x, y)), z) => {
            let shared = c.flags(difference) & c.flags(inner);
            let flags = if shared.contains(Flags::NUW) { shared } else { Flags::empty() };
            let sum = c.emit((Add, flags), y, z);
            c.make((Sub, flags), x, sum)
        }
    }
}

/// `(x + z) - (y + z)` → `x - y`, and `(x + c1) - (y + c2)` → `(x - y) + (c1 - c2)`
#[rule]
fn cancel_shared_term(c: &mut Combiner, difference: Value) -> Outcome {
    match difference {
        sub(a @ sum(x, z), b @ sum(y, z)) => {
            let exact =
                |sum| if c.has_flags(sum, Flags::DISJOINT) { Flags::all() } else { c.flags(sum) };
            c.make((Sub, c.flags(difference) & exact(b) & (exact(a) | Flags::NUW)), x, y)
        }
        sub(once(add(x, int(first))), once(add(y, int(second)))) => {
            let variables = c.emit(Sub, x, y);
            c.make(Add, variables, first.sub(&second))
        }
    }
}

/// `c - (p ? a : b)` → `p ? c - a : c - b`, and the same for a phi
#[rule]
fn subtract_cases(c: &mut Combiner, difference: Value) -> Outcome {
    match difference {
        sub(imm(_), cases @ select(_, _, _)) => into_select(c, cases, false),
        sub(imm(_), cases @ phi(_)) => into_phi(c, cases),
    }
}

/// `mask - x` → `x ^ mask`, if nothing is borrowed
#[rule]
fn subtract_from_mask(c: &mut Combiner, difference: Value) -> Outcome {
    match difference {
        sub(int(mask), x)
            if mask.is_mask() && c.facts().without_branches().is_masked_zero(x, &mask.not()) =>
        {
            c.make(Xor, x, mask)
        }
    }
}

/// `(x | y) - (x & y)` → `x ^ y`, and `x - (x & y)` → `x & ~y`
#[rule]
fn subtract_logic(c: &mut Combiner, difference: Value) -> Outcome {
    match difference {
        sub(or(x, y), and(x, y)) => c.make(Xor, x, y),
        sub(x, once(and(x, y)) | and(x, constant(y))) => {
            let not = c.emit_named(Xor, y, -1, c.suffixed(y, ".not"));
            c.make(And, x, not)
        }
    }
}

/// `ptrtoint (gep p, i) - ptrtoint p` → `i * size`
#[rule]
fn subtract_addresses(c: &mut Combiner, difference: Value) -> Outcome {
    match difference {
        sub(ptrtoint(address @ gep(_, base, index)), ptrtoint(base))
            if c.ty(index) == c.ty(difference) =>
        {
            c.byte_offset(address).map(Replaced)
        }
    }
}

/// `x - umin(x, y)` and `umax(x, y) - y` → `usub.sat(x, y)`
#[rule]
fn subtract_extreme(c: &mut Combiner, difference: Value) -> Outcome {
    match difference {
        sub(x, once(umin(x, y))) | sub(once(umax(x, y)), y) => {
            Some(Replaced(c.call(Intrinsic::USUB_SAT, &[x, y], Flags::empty())))
        }
    }
}
