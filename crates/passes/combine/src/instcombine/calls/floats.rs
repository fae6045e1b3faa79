//! Rules for the floating-point intrinsics of all targets.

use wavepass_ir::ApFloat;

use super::integers::known_sign;
use crate::instcombine::float::classes;
use crate::instcombine::prelude::*;
use Intrinsic as I;

pub static RULES: Rules = rules! {
    cancel_factor_signs,
    split_trivial_product,
    ignore_sign,
    magnitude_of_arms,
    negate_after_odd_function,
    round_before_extension,
    extreme_of_negations,
    float_extreme_of_constants,
    float_extreme_before_extension,
    extreme_as_magnitude,
    copy_known_sign,
    skip_inner_sign,
    scale_by_multiplying,
    scale_once,
    split_again,
    small_power,
    classes::test_before_sign,
    classes::test_by_comparison,
    classes::drop_impossible_classes,
};

/// `fma(-x, -y, z)` → `fma(x, y, z)`
#[rule]
fn cancel_factor_signs(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(FMA | FMULADD, fneg(x), fneg(y)) | call(FMA | FMULADD, fabs(x), fabs(y @ x)) => {
            c.set(value, 0, x);
            c.change(1, y)
        }
    }
}

/// `fma(x, 1.0, z)` → `x + z`, `fma(x, y, -0.0)` → `x * y`, and `fma(x, -1.0, z)` → `z - x`
#[rule]
fn split_trivial_product(c: &mut Combiner, value: Value) -> Outcome {
    let flags = c.flags(value);
    match value {
        // Only `fmuladd` may round a product of constants.
        call(intrinsic @ (FMA | FMULADD), x, y, z)
            if intrinsic == I::FMULADD
                || !x.is_constant()
                || is!(c, x, 1.0 | ANY_ZERO)
                || is!(c, y, 1.0 | ANY_ZERO) =>
        {
            let product = c.simplified(Op::Binary(FMul), flags, c.ty(value), &[x, y])?;
            c.make((FAdd, flags), product, z)
        }
        call(FMA | FMULADD, x, y, -0.0) | nsz(call(FMA | FMULADD, x, y, 0.0)) => {
            c.make((FMul, flags), x, y)
        }
        call(FMA | FMULADD, x, float(factor), z) if factor.is_exactly(-1.0) => {
            c.make((FSub, flags), z, x)
        }
    }
}

/// `fabs(-x)` and `cos(copysign(x, y))` → the same of `x`
#[rule]
fn ignore_sign(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        fabs(fneg(x) | copysign(x)) => replace!(c, fabs(x), c.flags(value)),
        fabs(select(_, fneg(x), x) | select(_, x, fneg(x)))
        | call(COS | AMDGCN_COS, fneg(x) | fabs(x) | copysign(x)) => c.change(0, x),
        powi(fneg(x) | fabs(x) | copysign(x), int(exponent))
            if !exponent.bit(0) && exponent.to_i64() != Some(2) =>
        {
            c.change(0, x)
        }
    }
}

/// `fabs(p ? c : x)` → `p ? fabs(c) : fabs(x)`
#[rule]
fn magnitude_of_arms(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        fabs(chosen @ select(p, yes, no))
            if [yes.is_constant(), no.is_constant(), c.has_one_use(chosen)]
                .into_iter()
                .filter(|&holds| holds)
                .count()
                >= 2 =>
        {
            let [yes, no] = [yes, no].map(|arm| c.call(I::FABS, &[arm], Flags::empty()));
            c.make_op(
                Op::Select,
                c.flags(value) | (c.flags(chosen) - Flags::NSZ),
                c.ty(value),
                &[p, yes, no],
            )
        }
    }
}

/// `sin(-x)` → `-sin(x)`
#[rule]
fn negate_after_odd_function(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(kind @ (SIN | AMDGCN_SIN), once(fneg(x))) => {
            make!(c, fneg(call(kind, x)), c.flags(value))
        }
    }
}

/// `floor(fpext x)` → `fpext floor(x)`
#[rule]
fn round_before_extension(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(
            intrinsic @ (FABS | CEIL | FLOOR | ROUND | ROUNDEVEN | NEARBYINT | RINT | TRUNC),
            once(fpext(x)),
        ) => {
            let narrow = c.call(intrinsic, &[x], c.flags(value));
            c.make_cast(FPExt, narrow)
        }
    }
}

/// `minnum(-x, -y)` → `-maxnum(x, y)`
#[rule]
fn extreme_of_negations(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(intrinsic @ (MINNUM | MAXNUM | MINIMUM | MAXIMUM), a @ fneg(x), b @ fneg(y))
            if c.has_one_use(a) || c.has_one_use(b) =>
        {
            let opposite = match intrinsic {
                I::MINNUM => I::MAXNUM,
                I::MAXNUM => I::MINNUM,
                I::MINIMUM => I::MAXIMUM,
                _ => I::MINIMUM,
            };
            let extreme = c.call(opposite, &[x, y], c.flags(value));
            c.make_fneg(extreme, c.flags(value))
        }
    }
}

/// `maxnum(maxnum(x, c1), c2)` → `maxnum(x, c)`
#[rule]
fn float_extreme_of_constants(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(
            intrinsic @ (MINNUM | MAXNUM | MINIMUM | MAXIMUM),
            inner @ call(intrinsic, x, first @ float(_)),
            second @ float(_),
        ) => {
            let bound = c.fold_call(intrinsic, &[first, second])?;
            Some(Replaced(c.call(intrinsic, &[x, bound], c.flags(value) & c.flags(inner))))
        }
    }
}

/// `maxnum(fpext x, fpext y)` → `fpext maxnum(x, y)`
#[rule]
fn float_extreme_before_extension(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(intrinsic @ (MINNUM | MAXNUM | MINIMUM | MAXIMUM), once(fpext(x)), once(fpext(y)))
            if c.ty(x) == c.ty(y) =>
        {
            let narrow = c.call(intrinsic, &[x, y], c.flags(value));
            c.rename(narrow, c.suffixed(value, ""));
            c.make_cast(FPExt, narrow)
        }
    }
}

/// `copysign(x, y)` → `fabs(x)` or `-fabs(x)`, if the sign of `y` is known
#[rule]
fn copy_known_sign(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(COPYSIGN, x, y) => {
            let (is_negative, flags) = (c.facts().fp_class(y).sign?, c.flags(value));
            let magnitude = c.call(I::FABS, &[x], flags);
            Some(Replaced(if is_negative { c.fneg(magnitude, flags) } else { magnitude }))
        }
    }
}

/// `copysign(-x, y)` and `copysign(x, copysign(z, y))` → `copysign(x, y)`
#[rule]
fn skip_inner_sign(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(COPYSIGN, x, inner @ call(COPYSIGN, _, y)) => {
            Some(Replaced(c.call(I::COPYSIGN, &[x, y], c.flags(value) & c.flags(inner))))
        }
        call(COPYSIGN, float(number)) if number.is_negative() => {
            let magnitude = c.float(value, number.abs());
            c.change(0, magnitude)
        }
        call(COPYSIGN, fneg(x) | fabs(x)) => c.change(0, x),
    }
}

/// `ldexp(x, 3)` → `x * 8.0`, and `ldexp(x, zext p)` → `x * (p ? 2.0 : 1.0)`
#[rule]
fn scale_by_multiplying(c: &mut Combiner, value: Value) -> Outcome {
    let one = ApFloat::one(c.float_kind(c.scalar_type(c.ty(value)))?);
    match value {
        call(LDEXP, x, cast(cast @ (ZExt | SExt), boolean(p))) => {
            let [yes, no] = [one.scalbn(if cast == ZExt { 1 } else { -1 }), one]
                .map(|factor| c.float(x, factor));
            let factor = c.select(p, yes, no, "");
            c.make((FMul, c.flags(value)), x, factor)
        }
        call(LDEXP, x, int(exponent)) => {
            let power = one.scalbn(exponent.to_i64()?.try_into().ok()?);
            let factor = power.is_normal().then(|| c.float(x, power))?;
            c.make((FMul, c.flags(value)), x, factor)
        }
    }
}

/// `powi(x, 2)` → `x * x`, and `powi(x, -1)` → `1.0 / x`
#[rule]
fn small_power(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(POWI, x, int(exponent)) if exponent.to_i64() == Some(2) => {
            c.make((FMul, c.flags(value)), x, x)
        }
        call(POWI, x, -1) => {
            let one = c.const_f64(c.ty(x), 1.0);
            c.make((FDiv, c.flags(value)), one, x)
        }
    }
}

/// `maxnum(x, -x)` → `fabs(x)`, and `minnum` is its negation
#[rule]
fn extreme_as_magnitude(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(MAXNUM | MAXIMUM, fneg(x), x) | call(MAXNUM | MAXIMUM, x, fneg(x)) => {
            replace!(c, fabs(x), c.flags(value))
        }
        call(MINNUM | MINIMUM, once(fneg(x)), x) | call(MINNUM | MINIMUM, x, once(fneg(x))) => {
            replace!(c, fneg(fabs(x)), c.flags(value))
        }
    }
}

/// `ldexp(ldexp(x, a), b)` → `ldexp(x, a + b)`, and `ldexp(x, p ? a : 0)` → `p ? ldexp(x, a) : x`
#[rule]
fn scale_once(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(LDEXP, inner @ once(call(LDEXP, x, a)), b) if c.ty(a) == c.ty(b) => {
            let may_regroup = (c.flags(value) & c.flags(inner)).contains(Flags::REASSOC);
            let total = (may_regroup || known_sign(c, a, false)? == known_sign(c, b, false)?)
                .then(|| c.emit(Add, a, b))?;
            c.set(value, 1, total);
            c.set_flags(value, c.flags(value) | c.flags(inner));
            c.change(0, x)
        }
        call(LDEXP, x, once(select(p, a, 0))) => {
            replace!(c, select(p, call(I::LDEXP, x, a).with(c.flags(value)), x))
        }
        call(LDEXP, x, once(select(p, 0, a))) => {
            replace!(c, select(p, x, call(I::LDEXP, x, a).with(c.flags(value))))
        }
    }
}

/// `frexp(frexp(x).0)` → `{frexp(x).0, 0}`
#[rule]
fn split_again(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(FREXP, POISON) => Some(Replaced(c.poison_like(value))),
        call(FREXP, extractvalue(_, parts @ call(FREXP))) if c.ty(parts) == c.ty(value) => {
            let exponent = c.subtypes(c.ty(value)).nth(1)?;
            let operands = [parts, c.null(exponent)];
            Some(Replaced(c.emit_op(
                Op::InsertValue(c.indices(&[1])),
                Flags::empty(),
                c.ty(value),
                &operands,
                b"",
            )))
        }
    }
}
