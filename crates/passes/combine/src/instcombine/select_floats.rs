//! Rules that turn a `select` on a floating-point comparison into an intrinsic.

use std::cmp::Ordering::{Greater, Less};

use super::prelude::*;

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
                || is!(c, user, (fabs _))
                || (case == Flags::NNAN && computes)
        })
}

/// Whether an ordering of two numbers holds for the greater one on the left.
fn picks_greater(predicate: wavepass_ir::FloatPredicate) -> Option<bool> {
    Some(predicate.holds(Some(Greater))).filter(|&greater| greater != predicate.holds(Some(Less)))
}

/// `x > y ? x : y` → `maxnum(x, y)`, under `nnan nsz`
pub fn recognize_float_extreme(c: &mut Combiner, select: Value) -> Option<Value> {
    let (condition, yes, no) = c.as_select(select)?;
    let (predicate, x, y) = c
        .as_fcmp(condition)
        .filter(|found| (yes, no) == (found.1, found.2) || (no, yes) == (found.1, found.2))?;
    (c.has_flags(select, Flags::NNAN) && ignores_sign(c, select, Flags::NSZ)).then_some(())?;
    let intrinsic = if picks_greater(predicate)? == (yes == x) { I::MAXNUM } else { I::MINNUM };
    let of_inputs = Flags::NNAN | Flags::NINF;
    let flags = (c.flags(select) - of_inputs) | (c.flags(condition) & of_inputs);
    Some(c.call(intrinsic, &[x, y], flags))
}

/// `x < 0.0 ? -x : x` → `fabs(x)`, if the signs of zero and NaN do not matter
pub fn recognize_magnitude(c: &mut Combiner, select: Value) -> Option<Value> {
    let (condition, yes, _) = c.as_select(select)?;
    let (predicate, x, _) = c.as_fcmp(condition).filter(|found| is!(c, found.2, fzero))?;
    is!(c, select, (either (select _ (fneg {x}) {x}) (select _ {x} (fneg {x})))).then_some(())?;
    let strengthened = c.add_flags(select, c.flags(condition) & (Flags::NNAN | Flags::NINF));
    let Some(greater) = picks_greater(predicate)
        .filter(|_| ignores_sign(c, select, Flags::NSZ) && ignores_sign(c, select, Flags::NNAN))
    else {
        return strengthened;
    };
    let magnitude = c.call(I::FABS, &[x], c.flags(select));
    if greater == (yes == x) { Some(magnitude) } else { c.new_fneg(magnitude, c.flags(select)) }
}

/// `bitcast x < 0 ? -c : c` → `copysign(c, x)`
pub fn recognize_copysign(c: &mut Combiner, select: Value) -> Option<Value> {
    let (condition, yes, no) = c.as_select(select).filter(|found| c.has_one_use(found.0))?;
    let first = c.float_or_splat(yes).filter(|first| c.float_or_splat(no) == Some(first.neg()))?;
    let (predicate, bits, bound) = c.as_icmp_with_int(condition)?;
    let [x] = find!(c, bits, (bitcast x))
        .filter(|&[x]| c.ty(x) == c.ty(select) && c.width(x) == c.width(bits))?;
    let follows = wavepass_analysis::tracking::sign_test(predicate, &bound)? == first.is_negative();
    let (sign, magnitude) =
        (if follows { x } else { c.fneg(x, Flags::empty()) }, c.float(x, first.abs()));
    Some(c.new_call(I::COPYSIGN, &[c.ty(x)], &[magnitude, sign], Flags::empty()))
}
