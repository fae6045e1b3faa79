//! Rules that turn a `select` on a floating-point comparison into an intrinsic.

use wavepass_analysis::tracking::sign_test;
use wavepass_ir::FpClass;

use super::choose;
use crate::instcombine::compare::picks::picks_greater;
use crate::instcombine::float::classes::ignores_sign;
use crate::instcombine::prelude::*;
use Intrinsic as I;

/// `x == 0.0 ? x * y : x` → `x`, if the product is that same zero
#[rule]
pub fn skip_product_with_zero(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(fcmp(Oeq | Ueq, x, 0.0), product @ fmul(x, y), x)
        | select(fcmp(One | Une, x, 0.0), x, product @ fmul(x, y)) => {
            let flags = (c.flags(product) - Flags::NSZ) | (c.flags(value) & Flags::NSZ);
            let factor = c.facts().fp_class_under(y, flags);
            (factor.is_never(FpClass::NAN | FpClass::INF)
                && (flags.contains(Flags::NSZ) || factor.is_never(FpClass::NEGATIVE)))
            .then_some(Replaced(x))
        }
    }
}

/// `bitcast x < 0 ? -x : x` → `fabs(x)`, and its negation
#[rule]
pub fn recognize_magnitude_by_sign_bit(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(test @ icmp(predicate, lanewise(x), int(bound)), negation @ fneg(x), x)
        | select(test @ icmp(predicate, lanewise(x), int(bound)), x, negation @ fneg(x)) => {
            match sign_test(predicate, &bound)? == (negation == c.operand(value, 1)) {
                true => replace!(c, fabs(x), c.flags(value)),
                false => c
                    .either_is_sole(test, negation)
                    .then(|| make!(c, fneg(fabs(x)), c.flags(value)))?,
            }
        }
    }
}

/// `x > 0.0 ? x + c : c` → `(x > 0.0 ? x : 0.0) + c`, under `nnan nsz`
#[rule]
pub fn select_before_adding(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        nnan(nsz(
            select(
                once(fcmp(predicate, x, zero @ ANY_ZERO)),
                sum @ once(binary(FAdd, x, addend)),
                constant(addend),
            )
            | select(
                once(fcmp(predicate, x, zero @ ANY_ZERO)),
                constant(addend),
                sum @ once(binary(FAdd, x, addend)),
            ),
        )) if !predicate.is_equality() => {
            let of_values = Flags::NNAN | Flags::NINF | Flags::NSZ;
            let flags =
                (c.flags(value) & c.flags(sum)) | ((c.flags(value) | c.flags(sum)) & of_values);
            let chosen = choose(c, sum, x, zero, "");
            c.take_name(chosen, value);
            c.set_flags(chosen, flags);
            let moved = c.emit((FAdd, flags), chosen, addend);
            c.take_name(moved, sum);
            Some(Replaced(moved))
        }
    }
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
            replace!(
                c,
                select(inverse, no, yes),
                (flags & (Flags::NNAN | Flags::NINF)) | c.flags(value)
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
        select(test @ fcmp(Ole | Ule, x, ANY_ZERO), fsub(0.0, x), x)
        | select(test @ fcmp(Ogt | Ugt, x, ANY_ZERO), x, fsub(0.0, x))
            if c.has_flags(test, Flags::NNAN)
                || ignores_sign(c, value, Flags::NNAN)
                || c.facts().fp_class(x).is_never_nan() =>
        {
            replace!(c, fabs(x), c.flags(value))
        }
        select(condition @ fcmp(predicate, x, ANY_ZERO), yes @ fneg(x), x)
        | select(condition @ fcmp(predicate, x, ANY_ZERO), yes @ x, fneg(x)) => {
            let negation = if yes == x { c.operand(value, 2) } else { yes };
            let negates_nan =
                predicate.holds(None) == (yes != x) && c.has_flags(negation, Flags::NNAN);
            let strengthened = c.add_flags(
                (c.flags(condition) & (Flags::NNAN | Flags::NINF)) | Flags::NNAN.when(negates_nan),
            );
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
        select(once(icmp(predicate, bitcast(x), int(bound))), constant(yes), constant(no))
            if c.ty(x) == c.ty(value) && c.width(x) == bound.bits() =>
        {
            let yes = c
                .float_allowing_poison(yes)
                .filter(|yes| c.float_allowing_poison(no) == Some(yes.neg()))?;
            let follows = sign_test(predicate, &bound)? == yes.is_negative();
            let (sign, magnitude) =
                (if follows { x } else { c.fneg(x, Flags::empty()) }, c.float(x, yes.abs()));
            c.make_call(I::COPYSIGN, &[magnitude, sign], Flags::empty())
        }
    }
}
