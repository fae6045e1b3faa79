//! Rules for `fmul`, `fdiv` and `frem`.

use wavepass_ir::{ApFloat, FpClass};

use super::is_normal;
use crate::instcombine::prelude::*;
use crate::instcombine::shared::cases::{self, into_select};
use crate::instcombine::shared::{binary, shuffles};

pub static FMUL: Rules = rules! {
    binary::reorder_operands,
    shuffles::operate_before_shuffle,
    shuffles::join_splats,
    cases::merge_complementary_phis,
    cases::into_cases,
    cancel_signs,
    multiply_by_sign,
    multiply_by_chosen_sign,
    binary::join_selects,
    regroup_product,
    square_first,
    multiply_by_boolean,
};

pub static FDIV: Rules = rules! {
    shuffles::operate_before_shuffle,
    divide_by_constant,
    cancel_signs,
    divide_arms,
    regroup_quotient,
};

pub static FREM: Rules = rules! {
    shuffles::operate_before_shuffle,
};

/// `-x * -y` → `x * y`, `-x * c` → `x * -c`, and `|x| * |y|` → `|x * y|`; the same for quotients
#[rule]
fn cancel_signs(c: &mut Combiner, value: Value) -> Outcome {
    let flags = c.flags(value);
    match value {
        binary(op, fabs(x), fabs(x)) => Some(Replaced(c.emit((op, flags), x, x))),
        binary(op, a @ fabs(x), b @ fabs(y)) if c.has_one_use(a) || c.has_one_use(b) => {
            let plain = c.emit((op, flags), x, y);
            let magnitude = c.new_call(Intrinsic::FABS, &[c.ty(x)], &[plain], flags);
            Some(Replaced(c.place(magnitude, c.suffixed(value, ""))))
        }
        binary(op, fneg(x), fneg(y)) => c.make((op, flags), x, y),
        binary(op, fneg(x), imm(constant)) => {
            let y = c.fold_fneg(constant)?;
            c.make((op, flags), x, y)
        }
        binary(op, imm(constant), fneg(y)) => {
            let x = c.fold_fneg(constant)?;
            c.make((op, flags), x, y)
        }
    }
}

/// `x * -1.0` → `-x`, and `x * 0.0` → `copysign(0.0, x)` if `x` is finite
#[rule]
fn multiply_by_sign(c: &mut Combiner, product: Value) -> Outcome {
    let flags = c.flags(product);
    match product {
        fmul(x, float(factor)) if factor.is_exactly(-1.0) => c.make_fneg(x, flags),
        fmul(x, zero @ float(factor))
            if factor.is_zero()
                && c.facts().fp_class_under(x, flags).is_never(FpClass::NAN | FpClass::INF) =>
        {
            let sign = if factor.is_negative() { c.fneg(x, flags) } else { x };
            c.make_call(Intrinsic::COPYSIGN, &[zero, sign], flags)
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

/// `(x + c1) * c2` → `x * c2 + c1 * c2`, and `(x / y) * z` → `(x * z) / y`, under `reassoc`
#[rule]
fn regroup_product(c: &mut Combiner, product: Value) -> Outcome {
    match product {
        reassoc(fmul(inner @ reassoc(once(fdiv(x, y))), z)) => {
            let flags = c.flags(product) & c.flags(inner);
            if y.is_constant() && z.is_constant() {
                let factor = c.fold(FDiv, z, y).filter(|&factor| is_normal(c, factor))?;
                return c.make((FMul, flags), x, factor);
            }
            let dividend = c.emit((FMul, flags), x, z);
            c.make((FDiv, flags), dividend, y)
        }
        reassoc(fmul(
            inner @ reassoc(once(binary(op @ FAdd, x, imm(y)) | binary(op @ FSub, imm(x), y))),
            imm(factor),
        )) if c.every_float(factor, &|lane| lane.is_finite() && !lane.is_zero()) => {
            let flags = c.flags(product) & c.flags(inner);
            let [x, y] = [x, y].map(|term| c.emit((FMul, flags), term, factor));
            c.make((op, flags), x, y)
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

/// `x / c` → `x * (1 / c)`, if that is exact or `arcp` allows it
#[rule]
fn divide_by_constant(c: &mut Combiner, quotient: Value) -> Outcome {
    let flags = c.flags(quotient);
    let allows = |divisor: ApFloat| {
        divisor.exact_inverse().is_some() || (flags.contains(Flags::ARCP) && divisor.is_normal())
    };
    match quotient {
        fdiv(x, imm(divisor)) if !is!(c, x, fneg(_)) && c.every_float(divisor, &allows) => {
            let one = c.const_f64(c.ty(x), 1.0);
            let inverse = c.fold(FDiv, one, divisor).filter(|&inverse| is_normal(c, inverse))?;
            c.make((FMul, flags), x, inverse)
        }
    }
}

/// `c / (p ? a : b)` → `p ? c / a : c / b`, and the other way round
#[rule]
fn divide_arms(c: &mut Combiner, quotient: Value) -> Outcome {
    match quotient {
        fdiv(constant(_), cases @ select(_, _, _)) | fdiv(cases @ select(_, _, _), constant(_)) => {
            into_select(c, cases, false)
        }
    }
}

/// `(x / y) / z` → `x / (y * z)`, and `z / (x / y)` → `(y * z) / x`, under `reassoc arcp`
#[rule]
fn regroup_quotient(c: &mut Combiner, quotient: Value) -> Outcome {
    let flags = c.flags(quotient);
    match quotient {
        reassoc(arcp(fdiv(once(fdiv(x, y)), z))) if !(y.is_constant() && z.is_constant()) => {
            let divisor = c.emit((FMul, flags), y, z);
            c.make((FDiv, flags), x, divisor)
        }
        reassoc(arcp(fdiv(z, once(fdiv(x, y))))) => {
            let dividend = c.emit((FMul, flags), y, z);
            c.make((FDiv, flags), dividend, x)
        }
    }
}
