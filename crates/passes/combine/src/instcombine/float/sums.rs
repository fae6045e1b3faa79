//! Rules for `fadd` and `fsub`.

use wavepass_ir::FpClass;

use super::classes::ignores_sign;
use super::{check_moved_flags, common, is_normal, linear};
use crate::instcombine::prelude::*;
use crate::instcombine::shared::cases::{self, into_select};
use crate::instcombine::shared::{binary, distribute, shuffles};

pub static FADD: Rules = rules! {
    binary::reorder_operands,
    shuffles::operate_before_shuffle,
    shuffles::join_splats,
    cases::merge_counters,
    cases::merge_phis,
    cases::into_cases,
    add_unnoticed_zero,
    add_negated_float,
    common::compute_on_integers,
    distribute::join_selects,
    interpolate,
    factor_sum,
    complete_square,
    add_to_reduction,
    add_multiple,
    cancel_negated_term,
    linear::collect_terms,
    common::join_extremes,
};

pub static FSUB: Rules = rules! {
    shuffles::operate_before_shuffle,
    cases::merge_phis,
    subtract_from_zero,
    common::compute_on_integers,
    subtract_difference,
    subtract_from_negation,
    subtract_arms,
    subtract_constant,
    subtract_negated_float,
    distribute::join_selects,
    cancel_term,
    add_multiple,
    gather_float_subtrahends,
    subtract_reductions,
    factor_sum,
    linear::collect_terms,
    join_float_subtrahends,
};

/// `x + 0.0` → `x`, if the only user takes both zeros alike
#[rule]
fn add_unnoticed_zero(c: &mut Combiner, sum: Value) -> Outcome {
    match sum {
        fadd(x, ANY_ZERO) if c.has_one_use(sum) && ignores_sign(c, sum, Flags::NSZ) => {
            Some(Replaced(x))
        }
    }
}

/// `value`, a product or a quotient, built again without the one negation that it holds.
fn without_negation(c: &mut Combiner, value: Value, flags: Flags) -> Option<Value> {
    let (op, x, y) = find!(c, value, once(commuted(op, fneg(x), y)) => (op, x, y))
        .or_else(|| find!(c, value, once(fdiv(x, fneg(y))) => (FDiv, x, y)))?;
    check_moved_flags(c, value);
    Some(c.emit((op, flags), x, y))
}

/// `x + -y` → `x - y`, also through a product or a quotient
#[rule]
fn add_negated_float(c: &mut Combiner, sum: Value) -> Outcome {
    let flags = c.flags(sum);
    match sum {
        fadd(fneg(y), x) => c.make((FSub, flags), x, y),
        fadd(negation @ binary(FMul | FDiv, _, _), x) => {
            let y = without_negation(c, negation, flags)?;
            c.make((FSub, flags), x, y)
        }
    }
}

/// `y * (1 - t) + x * t` → `y + t * (x - y)`, under `reassoc nsz`
#[rule]
fn interpolate(c: &mut Combiner, sum: Value) -> Outcome {
    match sum {
        reassoc(nsz(fadd(once(fmul(y, once(fsub(1.0, t)))), once(fmul(x, t))))) => {
            make!(c, fadd(y, fmul(t, fsub(x, y))), c.flags(sum))
        }
    }
}

/// `x * z + y * z` → `(x + y) * z`, and the same for a shared divisor, under `reassoc nsz`
#[rule]
fn factor_sum(c: &mut Combiner, value: Value) -> Outcome {
    let flags = c.flags(value);
    match value {
        reassoc(nsz(binary(
            op,
            once(commuted(inner @ (FMul | FDiv), x, z)),
            once(commuted(inner, y, z)),
        ))) => {
            let joined = c.emit((op, flags), x, y);
            (!is!(c, joined, float(_)) || is_normal(c, joined))
                .then(|| c.make((inner, flags), joined, z))?
        }
    }
}

/// `x * x + 2 * x * y + y * y` → `(x + y) * (x + y)`, under `reassoc nsz`
#[rule]
fn complete_square(c: &mut Combiner, sum: Value) -> Outcome {
    match sum {
        reassoc(nsz(
            fadd(once(fmul(x, x)), once(fmul(fadd(fmul(x, float(two)), y), y)))
            | fadd(
                once(fmul(fmul(x, y), float(two)) | fmul(fmul(x, float(two)), y)),
                once(fadd(fmul(x, x), fmul(y, y))),
            ),
        )) if two.is_exactly(2.0) => {
            let base = emit!(c, fadd(x, y), c.flags(sum));
            make!(c, fmul(base, base), c.flags(sum))
        }
    }
}

/// The sum of `start` and the lanes of `vector`, with the flags of the current instruction.
fn reduction(c: &mut Combiner, start: Value, vector: Value) -> Value {
    let call = c.new_call(
        Intrinsic::VECTOR_REDUCE_FADD,
        &[c.ty(vector)],
        &[start, vector],
        c.flags(c.current),
    );
    c.place(call, "")
}

/// `sum(0.0, v) + x` → `sum(x, v)`, and the same for two constants, under `reassoc nsz`
#[rule]
fn add_to_reduction(c: &mut Combiner, sum: Value) -> Outcome {
    match sum {
        reassoc(nsz(fadd(once(call(VECTOR_REDUCE_FADD, ANY_ZERO, v)), x))) => {
            Some(Replaced(reduction(c, x, v)))
        }
        reassoc(nsz(fadd(once(call(VECTOR_REDUCE_FADD, float(start), v)), float(k)))) => {
            let start = c.float(sum, k.add(start));
            Some(Replaced(reduction(c, start, v)))
        }
    }
}

/// `sum(x, v) - sum(y, w)` → `sum(x, v - w) - y`, under `reassoc nsz`
#[rule]
fn subtract_reductions(c: &mut Combiner, difference: Value) -> Outcome {
    match difference {
        reassoc(nsz(fsub(
            once(call(VECTOR_REDUCE_FADD, x, v)),
            once(call(VECTOR_REDUCE_FADD, y, w)),
        ))) if c.ty(v) == c.ty(w) => {
            let lanes = emit!(c, fsub(v, w), c.flags(difference));
            make!(c, fsub(reduction(c, x, lanes), y), c.flags(difference))
        }
    }
}

/// `x * c + x` → `x * (c + 1)`, and the same for either difference, under `reassoc nsz`
#[rule]
fn add_multiple(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        reassoc(nsz(commuted(op, fmul(x, imm(k)), x))) => {
            make!(c, fmul(x, binary(op, k, c.const_f64(c.ty(x), 1.0))), c.flags(value))
        }
        reassoc(nsz(fsub(x, fmul(x, imm(k))))) => {
            make!(c, fmul(x, fsub(c.const_f64(c.ty(x), 1.0), k)), c.flags(value))
        }
    }
}

/// `(-x - y) + (x + z)` → `z - y`, under `reassoc nsz`
#[rule]
fn cancel_negated_term(c: &mut Combiner, sum: Value) -> Outcome {
    match sum {
        reassoc(nsz(fadd(fsub(fneg(x), y), fadd(x, z)))) => make!(c, fsub(z, y), c.flags(sum)),
    }
}

/// `-0.0 - x` → `fneg x`
#[rule]
fn subtract_from_zero(c: &mut Combiner, difference: Value) -> Outcome {
    match difference {
        fneg(x) => c.make_fneg(x, c.flags(difference)),
    }
}

/// `z - (x - y)` → `z + (y - x)`, if the sign of zero cannot change
#[rule]
fn subtract_difference(c: &mut Combiner, difference: Value) -> Outcome {
    let flags = c.flags(difference);
    match difference {
        fsub(z, once(fsub(x, y)))
            if flags.contains(Flags::NSZ) || c.facts().fp_class(z).is_never(FpClass::NEG_ZERO) =>
        {
            let reversed = c.emit((FSub, flags), y, x);
            c.make((FAdd, flags), z, reversed)
        }
    }
}

/// `-x - y` → `-(x + y)`, under `nsz`
#[rule]
fn subtract_from_negation(c: &mut Combiner, difference: Value) -> Outcome {
    match difference {
        nsz(fsub(once(fneg(x)), y)) => {
            let sum = c.emit((FAdd, c.flags(difference)), x, y);
            c.make_fneg(sum, c.flags(difference))
        }
    }
}

/// `c - (p ? a : b)` → `p ? c - a : c - b`
#[rule]
fn subtract_arms(c: &mut Combiner, difference: Value) -> Outcome {
    match difference {
        fsub(constant(_), cases @ select(_, _, _)) => into_select(c, cases, false),
    }
}

/// `x - c` → `x + -c`
#[rule]
fn subtract_constant(c: &mut Combiner, difference: Value) -> Outcome {
    match difference {
        fsub(x, imm(constant)) => {
            let negation = c.fold_fneg(constant)?;
            c.make((FAdd, c.flags(difference)), x, negation)
        }
    }
}

/// `x - -y` → `x + y`, also through a cast, a product or a quotient
#[rule]
fn subtract_negated_float(c: &mut Combiner, difference: Value) -> Outcome {
    let flags = c.flags(difference);
    match difference {
        fsub(x, fneg(y)) => make!(c, fadd(x, y), flags),
        fsub(x, once(cast(op @ (FPTrunc | FPExt), fneg(y)))) => {
            make!(c, fadd(x, cast(op, y)).with(flags))
        }
        fsub(x, negation @ binary(FMul | FDiv, _, _)) => {
            make!(c, fadd(x, without_negation(c, negation, flags)?), flags)
        }
    }
}

/// `(y - x) - y` and `y - (x + y)` → `-x`, under `reassoc nsz`
#[rule]
fn cancel_term(c: &mut Combiner, difference: Value) -> Outcome {
    match difference {
        reassoc(nsz(fsub(fsub(y, x), y) | fsub(y, fadd(y, x)))) => {
            c.make_fneg(x, c.flags(difference))
        }
    }
}

/// `((x - y) + z) - w` → `(x + z) - (y + w)`, under `reassoc nsz`
#[rule]
fn gather_float_subtrahends(c: &mut Combiner, difference: Value) -> Outcome {
    match difference {
        reassoc(nsz(fsub(once(fadd(once(fsub(x, y)), z)), w))) => {
            make!(c, fsub(fadd(x, z), fadd(y, w)), c.flags(difference))
        }
    }
}

/// `(x - y) - w` → `x - (y + w)`, under `reassoc nsz`
#[rule]
fn join_float_subtrahends(c: &mut Combiner, difference: Value) -> Outcome {
    match difference {
        reassoc(nsz(fsub(once(fsub(x, y)), w))) => {
            make!(c, fsub(x, fadd(y, w)), c.flags(difference))
        }
    }
}
