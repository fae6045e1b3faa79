//! Rules for `fmul`.

use wavepass_ir::{FpClass, MdKind};

use super::{common, is_normal, powers};
use crate::instcombine::prelude::*;
use crate::instcombine::shared::{binary, cases, distribute, shuffles};

pub static FMUL: Rules = rules! {
    binary::reorder_operands,
    shuffles::operate_before_shuffle,
    shuffles::join_splats,
    cases::merge_counters,
    cases::merge_phis,
    cases::into_cases,
    multiply_by_chosen_sign,
    common::compute_on_integers,
    multiply_by_sign,
    common::cancel_signs,
    multiply_by_boolean,
    distribute::join_selects,
    multiply_constants,
    divide_last,
    powers::multiply_roots,
    powers::multiply_powers,
    square_first,
    powers::multiply_halved_logarithm,
    multiply_zero_repeatedly,
    common::join_extremes,
    multiply_tangent,
};

/// `x * -1.0` → `-x`, and `x * 0.0` → `copysign(0.0, x)` if `x` is finite
#[rule]
fn multiply_by_sign(c: &mut Combiner, product: Value) -> Outcome {
    let flags = c.flags(product);
    match product {
        fmul(x, float(factor)) if factor.is_exactly(-1.0) => c.make_fneg(x, flags),
        fmul(x, zero @ ANY_ZERO)
            if flags.contains(Flags::NNAN)
                || c.facts().fp_class_under(x, flags).is_never(FpClass::NAN | FpClass::INF) =>
        {
            let sign =
                if c.float_allowing_poison(zero)?.is_negative() { c.fneg(x, flags) } else { x };
            replace!(c, copysign(zero, sign), flags)
        }
    }
}

/// `(p ? 1.0 : -1.0) * x` → `p ? x : -x`
#[rule]
fn multiply_by_chosen_sign(c: &mut Combiner, product: Value) -> Outcome {
    match product {
        fmul(once(select(p, float(yes), float(no))), x)
            if yes.abs().is_exactly(1.0) && no == yes.neg() =>
        {
            let negation = c.fneg(x, c.flags(product));
            let operands = if yes.is_negative() { [p, negation, x] } else { [p, x, negation] };
            c.make_op(Op::Select, c.flags(product), c.ty(product), &operands)
        }
    }
}

/// `uitofp p * x` → `p ? x : 0.0`, under `nnan nsz`
#[rule]
fn multiply_by_boolean(c: &mut Combiner, product: Value) -> Outcome {
    match product {
        nnan(nsz(fmul(uitofp(boolean(p)), x))) => {
            let zero = c.int(x, 0);
            c.make_op(Op::Select, c.flags(product), c.ty(product), &[p, x, zero])
        }
    }
}

/// `(x / c1) * c2` → `x * (c2 / c1)`, `(x + c1) * c2` → `x * c2 + c1 * c2`, and the like, under `reassoc`
#[rule]
fn multiply_constants(c: &mut Combiner, product: Value) -> Outcome {
    match product {
        reassoc(fmul(inner @ reassoc(binary(op, a, b)), imm(k)))
            if !c.has_undefined_lane(k)
                && c.every_float(k, &|lane| lane.is_finite() && !lane.is_zero()) =>
        {
            let (flags, is_sole) = (c.flags(product) & c.flags(inner), c.has_one_use(inner));
            let normal = |c: &mut Combiner, op, x, y| {
                c.fold(op, x, y).filter(|&result| is_normal(c, result))
            };
            match op {
                FDiv if is_sole && a.is_constant() => {
                    make!(c, fdiv(normal(c, FMul, k, a)?, b), flags)
                }
                FDiv => match normal(c, FDiv, k, b) {
                    Some(factor) => make!(c, fmul(a, factor), flags),
                    None => make!(c, fdiv(a, normal(c, FDiv, b, k).filter(|_| is_sole)?), flags),
                },
                FMul if b.is_constant() => make!(c, fmul(a, normal(c, FMul, k, b)?), flags),
                FAdd if is_sole && b.is_constant() => make!(c, fadd(fmul(a, k), fmul(b, k)), flags),
                FSub if is_sole && a.is_constant() => make!(c, fsub(fmul(a, k), fmul(b, k)), flags),
                _ => None,
            }
        }
    }
}

/// `(x / y) * z` → `(x * z) / y`, under `reassoc`
#[rule]
fn divide_last(c: &mut Combiner, product: Value) -> Outcome {
    match product {
        reassoc(fmul(quotient @ reassoc(once(fdiv(x, y))), z)) => {
            make!(c, fdiv(fmul(x, z), y), c.flags(product) & c.flags(quotient))
        }
    }
}

/// `(x * y) * x` → `(x * x) * y`, under `reassoc`
#[rule]
fn square_first(c: &mut Combiner, product: Value) -> Outcome {
    match product {
        reassoc(fmul(once(fmul(x, y)), x)) if x != y && !x.is_constant() => {
            let square = c.emit((FMul, c.flags(product)), x, x);
            c.make((FMul, c.flags(product)), square, y)
        }
    }
}

/// `x = phi(0.0, x * y)` → `0.0`, under `nnan nsz`
#[rule]
fn multiply_zero_repeatedly(c: &mut Combiner, product: Value) -> Outcome {
    match product {
        nnan(nsz(fmul(phi(_), _))) => cases::as_loop_step(c, product)
            .filter(|&(_, start, _)| c.is_null(start))
            .map(|(_, start, _)| Replaced(start)),
    }
}

/// `tan(x) * cos(x)` → `sin(x)`, under `contract`
#[rule]
fn multiply_tangent(c: &mut Combiner, product: Value) -> Outcome {
    match product {
        fmul(once(call(TAN, x)), once(call(COS, x))) if c.has_flags(product, Flags::CONTRACT) => {
            let sine = emit!(c, call(Intrinsic::SIN, x), c.flags(product));
            c.copy_attachments(sine, c.current, &[MdKind::FPMATH]);
            Some(Replaced(sine))
        }
    }
}
