//! The generic intrinsics on floats.

use wavepass_ir::Round;

use crate::Scalar;
use crate::machine::{Action, elementwise, lanewise};
use crate::ops::math::Math;
use crate::ops::{casts, integer, rounding};
use crate::scalar::{Scalars, Taint};
use crate::site::Site;

/// A library has most of these too, and its caller has checked the operands.
pub fn action(site: Site, name: &str) -> Option<Action> {
    let (m, args) = (site.m, site.m.call_args(site.inst));
    site.float_kind(*args.first()?)?;
    let (floats, width) = (site.floats(args[0]), site.width());
    let to_int = |round| {
        elementwise(move |x| {
            let whole = rounding::to_integral(floats.read(x[0]), round);
            let result = casts::float_to_int(whole, x[0], width, true, false);
            // Out of range, the result is any number, and not poison.
            if x[0].is_poison() { result } else { integer::freeze(&result) }
        })
    };
    Some(match name {
        "fabs" => elementwise(move |x| floats.with_sign(x[0], |_| false)),
        "copysign" => elementwise(move |x| {
            let sign = floats.checked(x[1].clone().as_bits(), &[x[1]]);
            let mut result = floats.with_sign(x[0], |_| sign.bits.is_negative());
            result.taint |= sign.taint & Taint::ROUNDED;
            integer::chosen_by(result, &sign)
        }),
        "is.fpclass" => elementwise(move |x| floats.is_in_classes(x[0], x[1])),
        "fptosi.sat" | "fptoui.sat" => {
            let is_signed = name == "fptosi.sat";
            elementwise(move |x| {
                casts::float_to_int(floats.read(x[0]), x[0], width, is_signed, true)
            })
        }
        "lround" | "llround" => to_int(Round::NearestTiesToAway),
        "lrint" | "llrint" => to_int(Round::NearestTiesToEven),
        "fptrunc.round" => {
            let mode = m.md_text(m.as_metadata(args[1])?)?;
            let (round, narrow) =
                (rounding::named(str::from_utf8(mode).ok()?)?, site.floats(site.inst));
            lanewise(move |turn, lane| {
                let round =
                    |x| narrow.result(rounding::narrow(narrow.kind, floats.read(x), round), &[x]);
                Ok(turn.arg(0, lane).iter().map(round).collect())
            })
        }
        "ldexp" => elementwise(move |x| floats.scale(x[0], x[1])),
        "powi" => elementwise(move |x| {
            let power = libm::pow(floats.read(x[0]), x[1].signed() as f64);
            floats.checked(floats.result(power, x), &x[..1]).loosened_if(true)
        }),
        "frexp" => {
            let exponent_width = site.shape(site.inst).ok()?.last()?.width;
            pairs(move |x| {
                let (fraction, exponent) = floats.split(x, exponent_width);
                (fraction, exponent.loosened_if(!floats.read(x).is_finite()))
            })
        }
        "modf" => pairs(move |x| {
            let (fraction, whole) = libm::modf(floats.read(x));
            (floats.result(fraction, &[x]), floats.result(whole, &[x]))
        }),
        "sincos" => {
            let [(sin, _), (cos, _)] = [Math::named("sin")?, Math::named("cos")?];
            pairs(move |x| (floats.apply(sin, &[x]), floats.apply(cos, &[x])))
        }
        _ => {
            let (math, _) = Math::named(name).filter(|&(_, arity)| arity == args.len())?;
            elementwise(move |operands| floats.apply(math, operands))
        }
    })
}

/// Returns a struct of two, each with an element for each of the operand's.
fn pairs(compute: impl Fn(&Scalar) -> (Scalar, Scalar) + 'static) -> Action {
    lanewise(move |turn, lane| {
        let (mut first, second): (Scalars, Scalars) =
            turn.arg(0, lane).iter().map(&compute).unzip();
        first.extend(second);
        Ok(first)
    })
}
