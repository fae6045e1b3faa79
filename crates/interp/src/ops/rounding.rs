//! Arithmetic that rounds in one direction. Rounding twice in the same direction does no harm, so
//! each operation is done on doubles and then narrowed.

use rustc_apfloat::Float;
use rustc_apfloat::ieee::Double;
use wavepass_ir::{ApFloat, ApInt, FloatKind, Round};

use super::float::{bits_of, value_of};

/// A mode as PTX, OpenCL or LLVM names it.
pub fn named(name: &str) -> Option<Round> {
    Some(match name {
        "rn" | "rte" | "round.tonearest" => Round::NearestTiesToEven,
        "rz" | "rtz" | "round.towardzero" => Round::TowardZero,
        "rp" | "rtp" | "round.upward" => Round::TowardPositive,
        "rm" | "rtn" | "round.downward" => Round::TowardNegative,
        _ => return None,
    })
}

pub type Operation = fn(&[f64], Round) -> f64;

pub fn operation(name: &str) -> Option<Operation> {
    fn soft(number: f64) -> Double {
        Double::from_bits(number.to_bits().into())
    }
    Some(match name {
        "add" => |x, round| hard(soft(x[0]).add_r(soft(x[1]), round).value),
        "mul" => |x, round| hard(soft(x[0]).mul_r(soft(x[1]), round).value),
        "div" => |x, round| hard(soft(x[0]).div_r(soft(x[1]), round).value),
        "rcp" => |x, round| hard(soft(1.0).div_r(soft(x[0]), round).value),
        "fma" => |x, round| hard(soft(x[0]).mul_add_r(soft(x[1]), soft(x[2]), round).value),
        "sqrt" => |x, round| {
            let root = libm::sqrt(x[0]);
            // Scaled up, so that what a small square misses by does not underflow.
            let scale = if root < 1.0 { libm::exp2(300.0) } else { 1.0 };
            let excess = libm::fma(root * scale, root * scale, -x[0] * scale * scale);
            corrected(FloatKind::Double, root, excess, round)
        },
        _ => return None,
    })
}

fn hard(number: Double) -> f64 {
    f64::from_bits(number.to_bits() as u64)
}

/// `value` has at most 64 bits.
pub fn from_int(value: &ApInt, is_signed: bool, round: Round) -> f64 {
    let wide = if is_signed { value.sext(128) } else { value.zext(128) };
    hard(Double::from_i128_r(wide.low_u128() as i128, round).value)
}

pub fn to_integral(number: f64, round: Round) -> f64 {
    ApFloat::from_f64(FloatKind::Double, number).round_to_integral(round).to_f64()
}

/// The float of `kind` that `number` rounds to.
pub fn narrow(kind: FloatKind, number: f64, round: Round) -> f64 {
    let nearest = value_of(kind, &bits_of(kind, number));
    corrected(kind, nearest, nearest - number, round)
}

/// `nearest` or its neighbour, given that it is above the true result by `excess`.
fn corrected(kind: FloatKind, nearest: f64, excess: f64, round: Round) -> f64 {
    let is_too_large = excess * nearest.signum() > 0.0;
    let is_wrong = match round {
        Round::TowardZero => is_too_large,
        Round::TowardNegative => excess > 0.0,
        Round::TowardPositive => excess < 0.0,
        Round::NearestTiesToEven | Round::NearestTiesToAway => false,
    };
    if !is_wrong {
        return nearest;
    }
    value_of(kind, &bits_of(kind, nearest).add_i64(if is_too_large { -1 } else { 1 }))
}
