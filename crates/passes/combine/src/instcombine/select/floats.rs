//! Rules that turn a `select` on a floating-point comparison into an intrinsic.

use std::cmp::Ordering::{Greater, Less};

use wavepass_analysis::tracking::sign_test;

use crate::instcombine::prelude::*;
use Intrinsic as I;

/// Whether the sign of `value` cannot matter when it is a zero (`NSZ`) or a NaN (`NNAN`).
fn ignores_sign(c: &Combiner, value: Value, case: Flags) -> bool {
    c.has_flags(value, case)
        || c.sole_use(value).is_some_and(|slot| {
            let user = c.user(slot);
            let computes = matches!(c.op(user), Some(Op::Binary(_) | Op::Cast(FPTrunc | FPExt)))
                || matches!(
                    c.called_intrinsic(user),
                    Some(I::MAXNUM | I::MINNUM | I::FMA | I::FMULADD | I::SQRT | I::POW)
                );
            c.has_flags(user, case)
                || matches!(c.op(user), Some(Op::FCmp(_) | Op::Cast(FPToSI | FPToUI)))
                || is!(c, user, fabs(_))
                || (case == Flags::NNAN && computes)
        })
}

/// Whether an ordering of two numbers holds for the greater one on the left.
fn picks_greater(predicate: wavepass_ir::FloatPredicate) -> Option<bool> {
    Some(predicate.holds(Some(Greater))).filter(|&greater| greater != predicate.holds(Some(Less)))
}

/// `x ugt y ? x : y` → `x ole y ? y : x`
#[rule]
pub fn order_float_choice(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(condition @ once(fcmp(predicate, x, y)), yes @ x, no @ y)
        | select(condition @ once(fcmp(predicate, x, y)), yes @ y, no @ x)
            if predicate.is_unordered() =>
        {
            let flags = c.flags(condition);
            let inverse =
                c.emit_named((predicate.inverse(), flags), x, y, c.suffixed(condition, ".inv"));
            c.make_op(
                Op::Select,
                (flags & (Flags::NNAN | Flags::NINF)) | c.flags(value),
                c.ty(value),
                &[inverse, no, yes],
            )
        }
    }
}

/// `x > y ? x : y` → `maxnum(x, y)`, under `nnan nsz`
#[rule]
pub fn recognize_float_extreme(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        nnan(
            select(condition @ fcmp(predicate, x, y), yes @ x, y)
            | select(condition @ fcmp(predicate, x, y), yes @ y, x),
        ) if ignores_sign(c, value, Flags::NSZ) => {
            let intrinsic =
                if picks_greater(predicate)? == (yes == x) { I::MAXNUM } else { I::MINNUM };
            let of_inputs = Flags::NNAN | Flags::NINF;
            let flags = (c.flags(value) - of_inputs) | (c.flags(condition) & of_inputs);
            Some(Replaced(c.call(intrinsic, &[x, y], flags)))
        }
    }
}

/// `x < 0.0 ? -x : x` → `fabs(x)`, if the signs of zero and NaN do not matter
#[rule]
pub fn recognize_magnitude(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(condition @ fcmp(predicate, x, ANY_ZERO), yes @ fneg(x), x)
        | select(condition @ fcmp(predicate, x, ANY_ZERO), yes @ x, fneg(x)) => {
            let strengthened = c.add_flags(c.flags(condition) & (Flags::NNAN | Flags::NINF));
            let is_signless =
                ignores_sign(c, value, Flags::NSZ) && ignores_sign(c, value, Flags::NNAN);
            let Some(greater) = picks_greater(predicate).filter(|_| is_signless) else {
                return strengthened;
            };
            let magnitude = c.call(I::FABS, &[x], c.flags(value));
            if greater == (yes == x) {
                Some(Replaced(magnitude))
            } else {
                c.make_fneg(magnitude, c.flags(value))
            }
        }
    }
}

/// `bitcast x < 0 ? -c : c` → `copysign(c, x)`
#[rule]
pub fn recognize_copysign(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(once(icmp(predicate, bitcast(x), int(bound))), float(yes), float(no))
            if no == yes.neg() && c.ty(x) == c.ty(value) && c.width(x) == bound.bits() =>
        {
            let follows = sign_test(predicate, &bound)? == yes.is_negative();
            let (sign, magnitude) =
                (if follows { x } else { c.fneg(x, Flags::empty()) }, c.float(x, yes.abs()));
            c.make_call(I::COPYSIGN, &[magnitude, sign], Flags::empty())
        }
    }
}
