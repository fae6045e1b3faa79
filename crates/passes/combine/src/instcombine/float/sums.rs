//! Rules for `fadd` and `fsub`.

use wavepass_ir::FpClass;

use super::{check_moved_flags, is_normal};
use crate::instcombine::prelude::*;
use crate::instcombine::shared::cases::{self, into_select};
use crate::instcombine::shared::{binary, shuffles};

pub static FADD: Rules = rules! {
    binary::reorder_operands,
    shuffles::operate_before_shuffle,
    shuffles::join_splats,
    cases::merge_complementary_phis,
    cases::into_cases,
    add_negated_float,
    add_exact_integers,
    binary::join_selects,
    factor_sum,
    join_constant_terms,
};

pub static FSUB: Rules = rules! {
    shuffles::operate_before_shuffle,
    subtract_from_zero,
    subtract_difference,
    subtract_from_negation,
    subtract_arms,
    subtract_constant,
    subtract_negated_float,
    binary::join_selects,
    cancel_term,
    factor_sum,
    join_float_subtrahends,
    join_constant_terms,
};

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

/// `sitofp x + sitofp y` → `sitofp (x + y)`, if all of it is exact
#[rule]
fn add_exact_integers(c: &mut Combiner, sum: Value) -> Outcome {
    match sum {
        binary(FAdd, a @ cast(SIToFP | UIToFP, _), b) => {
            let (cast, x) = c.as_exact_integer(a)?;
            let y = match c.as_exact_integer(b) {
                Some((same, y)) if same == cast && c.ty(y) == c.ty(x) => y,
                _ => {
                    let int =
                        c.fold_cast_to(if cast == SIToFP { FPToSI } else { FPToUI }, b, c.ty(x))?;
                    (c.fold_cast_to(cast, int, c.ty(b))? == b).then_some(int)?
                }
            };
            let signed = cast == SIToFP;
            let exact = c
                .cannot_overflow(Add, signed, x, y)
                .then(|| c.emit((Add, if signed { Flags::NSW } else { Flags::NUW }), x, y))?;
            c.make_cast(cast, exact)
        }
    }
}

/// `x * z + y * z` → `(x + y) * z`, and `x * c + x` → `x * (c + 1)`, under `reassoc nsz`
#[rule]
fn factor_sum(c: &mut Combiner, value: Value) -> Outcome {
    let flags = c.flags(value);
    match value {
        reassoc(nsz(commuted(op, fmul(x, imm(factor)), x))) => {
            let one = c.const_f64(c.ty(x), 1.0);
            let factor = c.fold(op, factor, one)?;
            c.make((FMul, flags), x, factor)
        }
        reassoc(nsz(fsub(x, fmul(x, imm(factor))))) => {
            let one = c.const_f64(c.ty(x), 1.0);
            let factor = c.fold(FSub, one, factor)?;
            c.make((FMul, flags), x, factor)
        }
        reassoc(nsz(binary(
            op,
            once(commuted(inner @ (FMul | FDiv), x, z)),
            once(commuted(inner, y, z)),
        ))) => {
            let joined = c.emit((op, flags), x, y);
            (!joined.is_constant() || is_normal(c, joined))
                .then(|| c.make((inner, flags), joined, z))?
        }
    }
}

/// `(c1 - x) + c2` → `(c1 + c2) - x`, and `c1 - (x + c2)` → `(c1 - c2) - x`, under `reassoc nsz`
#[rule]
fn join_constant_terms(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        reassoc(nsz(
            commuted(op @ FAdd, fsub(imm(first), x), imm(second))
            | binary(op @ FSub, imm(first), fadd(x, imm(second))),
        )) if c.is_float(c.ty(value)) => {
            let total = c.fold(op, first, second)?;
            Some(Replaced(c.emit((FSub, c.flags(value)), total, x)))
        }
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

/// `x - -y` → `x + y`, also through a product or a quotient
#[rule]
fn subtract_negated_float(c: &mut Combiner, difference: Value) -> Outcome {
    let flags = c.flags(difference);
    match difference {
        fsub(x, fneg(y)) => c.make((FAdd, flags), x, y),
        fsub(x, negation @ binary(FMul | FDiv, _, _)) => {
            let y = without_negation(c, negation, flags)?;
            c.make((FAdd, flags), x, y)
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

/// `(x - y) - w` → `x - (y + w)`, and `((x - y) + z) - w` → `(x + z) - (y + w)`, under `reassoc nsz`
#[rule]
fn join_float_subtrahends(c: &mut Combiner, difference: Value) -> Outcome {
    let flags = c.flags(difference);
    match difference {
        reassoc(nsz(fsub(once(fadd(once(fsub(x, y)), z)), w))) => {
            let (plus, minus) = (c.emit((FAdd, flags), x, z), c.emit((FAdd, flags), y, w));
            c.make((FSub, flags), plus, minus)
        }
        reassoc(nsz(fsub(once(fsub(x, y)), w))) => {
            let minus = c.emit((FAdd, flags), y, w);
            c.make((FSub, flags), x, minus)
        }
    }
}
