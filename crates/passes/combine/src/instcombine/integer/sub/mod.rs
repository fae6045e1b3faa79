//! Rules for `sub`.

mod addresses;
pub mod idioms;

use super::add;
use crate::instcombine::prelude::*;
use crate::instcombine::shared::cases::{self, into_phi, into_select};
use crate::instcombine::shared::{binary, distribute, shuffles};

pub static RULES: Rules = rules! {
    shuffles::operate_before_shuffle,
    cases::merge_phis,
    subtract_negation,
    distribute::factor_out_shift,
    subtract_from_constant_sum,
    add_the_negation,
    keep_negation,
    distribute::factor_out,
    distribute::join_selects,
    add::add_booleans,
    subtract_from_ones,
    idioms::subtract_masks,
    gather_subtrahends,
    cancel_shared_term,
    subtract_complements,
    subtract_reductions,
    subtract_from_constant,
    idioms::subtract_from_mask,
    cancel_operand,
    idioms::subtract_logic,
    idioms::negate_on_condition,
    binary::count_complement,
    idioms::subtract_extreme_of_terms,
    subtract_own_arm,
    idioms::subtract_own_bits,
    idioms::subtract_inverted_extreme,
    addresses::subtract_addresses,
    idioms::magnitude_by_sign,
    add::idioms::extend_high_bits,
    idioms::subtract_extreme,
    idioms::count_clear_bits,
    idioms::difference_of_squares,
    binary::operate_on_own_condition,
    cancel_extended_term,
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
        sub(imm(minuend), sum @ add(x, imm(addend))) => {
            let kept = Flags::NUW | Flags::NSW.when(c.cannot_overflow(Sub, true, minuend, addend));
            make!(c, sub(sub(minuend, addend), x).with(c.flags(difference) & c.flags(sum) & kept))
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

/// `-1 - x` → `~x`, and `(x + -1) - y` → `~y + x`
#[rule]
fn subtract_from_ones(c: &mut Combiner, difference: Value) -> Outcome {
    match difference {
        sub(-1, x) => make!(c, not(x)),
        sub(once(add(x, -1)), y) => make!(c, add(not(y), x)),
    }
}

/// `((x - y) + z) - w` → `(x + z) - (y + w)`, and `(x - y) - z` → `x - (y + z)`
#[rule]
fn gather_subtrahends(c: &mut Combiner, difference: Value) -> Outcome {
    match difference {
        sub(once(add(once(sub(x, y)), z)), w) => make!(c, sub(add(x, z), add(y, w))),
        sub(inner @ once(sub(x, y)), z) => {
            let shared = c.flags(difference) & c.flags(inner);
            make!(c, sub(x, add(y, z)), shared.when(shared.contains(Flags::NUW)))
        }
    }
}

/// `(x + z) - (y + z)` → `x - y`, and `(x + c1) - (y + c2)` → `(x - y) + (c1 - c2)`
#[rule]
fn cancel_shared_term(c: &mut Combiner, difference: Value) -> Outcome {
    match difference {
        sub(binary(Add, x, z), add(y, z)) => make!(c, sub(x, y)),
        sub(once(add(x, imm(first))), once(add(y, imm(second)))) => {
            make!(c, add(sub(x, y), sub(first, second)))
        }
        sub(a @ sum(z, x), b @ sum(z, y)) => {
            make!(
                c,
                sub(x, y),
                c.flags(difference) & c.sum_flags(b) & (c.sum_flags(a) | Flags::NUW)
            )
        }
    }
}

/// `~x - ~y` → `y - x`
#[rule]
fn subtract_complements(c: &mut Combiner, difference: Value) -> Outcome {
    match difference {
        sub(x, y) => {
            let sheds = c.invertible(x, c.has_one_use(x))? | c.invertible(y, c.has_one_use(y))?;
            let x = sheds.then(|| c.inverse(x))??;
            make!(c, sub(c.inverse(y)?, x))
        }
    }
}

/// `sum(v) - sum(w)` → `sum(v - w)`
#[rule]
fn subtract_reductions(c: &mut Combiner, difference: Value) -> Outcome {
    match difference {
        sub(once(call(VECTOR_REDUCE_ADD, v)), once(call(VECTOR_REDUCE_ADD, w)))
            if c.ty(v) == c.ty(w) =>
        {
            replace!(c, call(Intrinsic::VECTOR_REDUCE_ADD, sub(v, w)))
        }
    }
}

/// `c - (p ? a : b)` → `p ? c - a : c - b`, and other operands that absorb a constant
#[rule]
fn subtract_from_constant(c: &mut Combiner, difference: Value) -> Outcome {
    match difference {
        sub(constant(k), cast(cast @ (ZExt | SExt), boolean(p))) => {
            make!(c, select(p, add(k, if cast == ZExt { -1 } else { 1 }), k))
        }
        sub(constant(k), not(x)) => make!(c, add(x, add(k, 1))),
        sub(constant(_), cases @ select(_, _, _)) => into_select(c, cases, false),
        sub(constant(_), cases @ phi(_)) => into_phi(c, cases),
        sub(constant(k), sub(imm(inner), x)) => make!(c, add(x, sub(k, inner))),
    }
}

/// `x - (x + y)` and `(x - y) - x` → `-y`
#[rule]
fn cancel_operand(c: &mut Combiner, difference: Value) -> Outcome {
    match difference {
        sub(x, add(x, y)) | sub(sub(x, y), x) => make!(c, neg(y)),
    }
}

/// `(p ? x : y) - x` → `p ? 0 : y - x`, and the same the other way round
#[rule]
fn subtract_own_arm(c: &mut Combiner, difference: Value) -> Outcome {
    match difference {
        sub(chosen @ once(select(p, yes, no)), x) | sub(x, chosen @ once(select(p, yes, no)))
            if x == yes || x == no =>
        {
            let y = if x == yes { no } else { yes };
            let rest = if chosen == c.operand(difference, 0) {
                c.emit(Sub, y, x)
            } else {
                c.emit(Sub, x, y)
            };
            let (zero, old) = (c.int(x, 0), chosen.as_inst()?);
            let arms = if x == yes { [p, zero, rest] } else { [p, rest, zero] };
            Some(Made(c.new_copy(old, &arms).into()))
        }
    }
}

/// `sext (x +nsw y) - sext (x +nsw z)` → `sext y - sext z`, if that takes no more instructions
#[rule]
fn cancel_extended_term(c: &mut Combiner, difference: Value) -> Outcome {
    match difference {
        sub(signext(nsw(add(x, y))), signext(x)) => replace!(c, sext(y)),
        sub(a @ signext(first @ nsw(add(x, y))), b @ signext(second @ nsw(add(x, z)))) => {
            let freed =
                |wide, sum| usize::from(c.has_one_use(wide)) << usize::from(c.has_one_use(sum));
            let added = [y, z].iter().filter(|term| !term.is_constant()).count();
            (freed(a, first) + freed(b, second) >= added).then(|| {
                replace!(c, sub(sext(y), sext(z)).with(c.flags(difference) & Flags::NSW))
            })?
        }
    }
}
