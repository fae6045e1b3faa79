//! AMDGPU's instructions on floats.

use std::f64::consts::TAU;

use wavepass_ir::{FloatKind, Round};
use wavepass_target::Subtarget;

use crate::Scalar;
use crate::machine::{Action, elementwise, lanewise};
use crate::ops::float::Floats;
use crate::ops::math::{Math, fraction, greatest, least, multiply_add};
use crate::ops::rounding;
use crate::site::Site;

pub fn action(site: Site, name: &str) -> Option<Action> {
    let first = *site.m.call_args(site.inst).first()?;
    site.float_kind(first)?;
    let (floats, result, width) = (site.floats(first), site.floats(site.inst), site.width());
    let math = match name {
        "rcp" | "rsq" | "sqrt" | "exp2" | "tanh" => Math::named(name)?.0.approximated(),
        "log" => Math::named("log2")?.0,
        "fdiv.fast" => Math::named("fdiv")?.0.approximated(),
        // These two take whole turns.
        "sin" => Math::Approximate(|x| libm::sin(libm::fmod(x[0], 1.0) * TAU)),
        "cos" => Math::Approximate(|x| libm::cos(libm::fmod(x[0], 1.0) * TAU)),
        "fmul.legacy" => Math::Exact(|x| if has_zero_factor(x) { 0.0 } else { x[0] * x[1] }),
        "fma.legacy" => Math::Exact(|x| {
            if has_zero_factor(x) {
                0.0 + x[2]
            } else {
                multiply_add(FloatKind::Float, x[0], x[1], x[2])
            }
        }),
        "fmad.ftz" => {
            let flushing = Floats { flushes: true, ..floats };
            let [(mul, _), (add, _)] = [Math::named("fmul")?, Math::named("fadd")?];
            return Some(elementwise(move |x| {
                flushing.apply(add, &[&flushing.apply(mul, &x[..2]), x[2]])
            }));
        }
        "fract" => {
            return Some(elementwise(move |x| {
                floats.checked(floats.result(fraction(floats.kind, floats.read(x[0])), x), x)
            }));
        }
        "frexp.mant" => return Some(elementwise(move |x| floats.split(x[0], 32).0)),
        "frexp.exp" => return Some(elementwise(move |x| floats.split(x[0], width).1)),
        "class" => return Some(elementwise(move |x| floats.is_in_classes(x[0], x[1]))),
        "fmed3" => {
            let function = site.m.function_of(site.inst)?;
            let gpu = Subtarget::of(site.m, function).as_amdgcn().copied();
            let is_ieee = gpu.map_or_else(
                || site.m.function_string_attr(function, "amdgpu-ieee") != Some(b"false"),
                |gpu| gpu.is_in_ieee_mode(site.m, function),
            );
            return Some(elementwise(move |x| median(floats, is_ieee, x)));
        }
        "cvt.pkrtz" => {
            return Some(lanewise(move |turn, lane| {
                let narrow = |x| {
                    result.result(
                        rounding::narrow(result.kind, floats.read(x), Round::TowardZero),
                        &[x],
                    )
                };
                Ok([0, 1].into_iter().map(|index| narrow(turn.scalar(index, lane))).collect())
            }));
        }
        "fdot2" => {
            return Some(lanewise(move |turn, lane| {
                let (a, b, start) = (turn.arg(0, lane), turn.arg(1, lane), turn.scalar(2, lane));
                let products = a.iter().zip(b).map(|(a, b)| floats.read(a) * floats.read(b));
                let sum = products.sum::<f64>() + result.read(start);
                let sum = if turn.scalar(3, lane).bits.is_one() {
                    least(greatest(sum, 0.0), 1.0)
                } else {
                    sum
                };
                let inputs: Vec<&Scalar> = a.iter().chain(b).chain([start]).collect();
                Ok([result.result(sum, &inputs).loosened_if(true)].into_iter().collect())
            }));
        }
        _ => return None,
    };
    Some(elementwise(move |operands| floats.apply(math, operands)))
}

fn has_zero_factor(x: &[f64]) -> bool {
    x[0] == 0.0 || x[1] == 0.0
}

/// With a NaN among the three it is their minimum, unless that is the last and the mode not IEEE.
fn median(floats: Floats, is_ieee: bool, operands: &[&Scalar]) -> Scalar {
    let x = floats.read_all(operands);
    let nans = x.iter().filter(|it| it.is_nan()).count();
    let number = match nans {
        0 => greatest(least(x[0], x[1]), least(greatest(x[0], x[1]), x[2])),
        1 if x[2].is_nan() && !is_ieee => greatest(x[0], x[1]),
        _ => least(least(x[0], x[1]), x[2]),
    };
    let has_other_zero = number == 0.0 && x.iter().any(|it| it.to_bits() == (-number).to_bits());
    let signals = is_ieee && operands.iter().any(|it| floats.apfloat(it).is_signaling());
    floats
        .checked(floats.result(number, operands), operands)
        .loosened_if(nans > 1 || has_other_zero || signals)
}
