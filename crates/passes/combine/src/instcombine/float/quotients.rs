//! Rules for `fdiv` and `frem`.

use wavepass_ir::ApFloat;

use super::{common, is_normal, powers};
use crate::instcombine::prelude::*;
use crate::instcombine::shared::binary::set_both;
use crate::instcombine::shared::cases::{self, into_select};
use crate::instcombine::shared::shuffles;

pub static FDIV: Rules = rules! {
    shuffles::operate_before_shuffle,
    cases::merge_phis,
    common::cancel_signs,
    divide_by_zero,
    divide_by_constant,
    divide_constants,
    powers::share_inverse_root,
    divide_arms,
    regroup_quotient,
    cancel_dividend,
    powers::divide_by_power,
    powers::divide_power,
};

pub static FREM: Rules = rules! {
    shuffles::operate_before_shuffle,
    cases::merge_phis,
};

/// `x / 0.0` → `copysign(inf, x)`, under `nnan`
#[rule]
fn divide_by_zero(c: &mut Combiner, quotient: Value) -> Outcome {
    match quotient {
        nnan(fdiv(x, 0.0) | nsz(fdiv(x, ANY_ZERO))) => {
            replace!(c, copysign(c.const_f64(c.ty(x), f64::INFINITY), x), c.flags(quotient))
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

/// `c1 / (x * c2)` → `(c1 / c2) / x`, and `c1 / (x / c2)` → `(c1 * c2) / x`, under `reassoc arcp`
#[rule]
fn divide_constants(c: &mut Combiner, quotient: Value) -> Outcome {
    match quotient {
        reassoc(arcp(fdiv(imm(first), binary(op @ (FMul | FDiv), x, imm(second))))) => {
            let dividend = c
                .fold(if op == FMul { FDiv } else { FMul }, first, second)
                .filter(|&k| is_normal(c, k))?;
            make!(c, fdiv(dividend, x), c.flags(quotient))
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
    let (flags, are_constants) =
        (c.flags(quotient), |y: Value, z: Value| y.is_constant() && z.is_constant());
    match quotient {
        reassoc(arcp(fdiv(once(fdiv(x, y)), z))) if !are_constants(y, z) => {
            make!(c, fdiv(x, fmul(y, z)), flags)
        }
        reassoc(arcp(fdiv(z, once(fdiv(x, y))))) if !are_constants(y, z) => {
            make!(c, fdiv(fmul(y, z), x), flags)
        }
        reassoc(arcp(fdiv(z, fdiv(1.0, y)))) => make!(c, fmul(y, z), flags),
    }
}

/// `x / (x * y)` → `1 / y`, and `x / |x|` → `copysign(1, x)`, where the flags rule out a NaN
#[rule]
fn cancel_dividend(c: &mut Combiner, quotient: Value) -> Outcome {
    match quotient {
        nnan(reassoc(fdiv(x, fmul(x, y)))) => {
            let one = c.const_f64(c.ty(x), 1.0);
            set_both(c, one, y)
        }
        nnan(ninf(fdiv(x, fabs(x)) | fdiv(fabs(x), x))) => {
            replace!(c, copysign(c.const_f64(c.ty(x), 1.0), x), c.flags(quotient))
        }
    }
}
