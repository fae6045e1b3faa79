//! Casts between numbers.

use wavepass_ir::{ApFloat, ApInt, CastOp, Flags, FloatKind, Round};

use super::float::{Floats, from_apfloat, value_of};
use super::rounding;
use crate::Scalar;

pub fn resize(op: CastOp, flags: Flags, value: &Scalar, width: u32) -> Scalar {
    let (old, x) = (value.width(), &value.bits);
    let result = value.rearranged(|bits| {
        if op == CastOp::SExt { bits.sext(width) } else { bits.zext_or_trunc(width) }
    });
    let is_broken = flags.contains(Flags::NNEG) && x.is_negative()
        || flags.contains(Flags::NUW) && result.bits.zext(old) != *x
        || flags.contains(Flags::NSW) && result.bits.sext(old) != *x;
    result.poisoned_if(is_broken)
}

pub fn int_to_float(kind: FloatKind, value: &Scalar, is_signed: bool) -> Scalar {
    Scalar::derived(from_apfloat(ApFloat::from_int(kind, &value.bits, is_signed)), &[value])
}

/// `value` has at most 64 bits.
pub fn int_to_float_rounding(to: Floats, value: &Scalar, is_signed: bool, round: Round) -> Scalar {
    if round == Round::NearestTiesToEven {
        return int_to_float(to.kind, value, is_signed);
    }
    let number = rounding::from_int(&value.bits, is_signed, round);
    to.result(rounding::narrow(to.kind, number, round), &[value])
}

/// Rounds towards zero. Out of range, it gives poison unless it `saturates`.
pub fn float_to_int(
    number: f64,
    input: &Scalar,
    width: u32,
    is_signed: bool,
    saturates: bool,
) -> Scalar {
    let number = ApFloat::from_f64(FloatKind::Double, number);
    let bits = if saturates {
        Some(number.to_int_saturating(width, is_signed))
    } else {
        number.to_int(width, is_signed)
    };
    Scalar::derived(bits.clone().unwrap_or_else(|| ApInt::zero(width)), &[input])
        .poisoned_if(bits.is_none())
}

pub fn float_to_float(from: Floats, to: Floats, value: &Scalar) -> Scalar {
    from.promised(to.result(from.read(value), &[value]), value_of(from.kind, &value.bits))
}
