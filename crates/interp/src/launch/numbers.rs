//! Random numbers that favour the edges of their type.

use fastrand::Rng;
use wavepass_ir::{ApFloat, ApInt, FloatKind};

use crate::Leaf;
use crate::ops::float::{bits_of, from_apfloat};

pub fn pick<T: Clone>(options: &[T], rng: &mut Rng) -> T {
    // A `usize` would draw other numbers where it has 32 bits.
    options[rng.u32(..options.len() as u32) as usize].clone()
}

/// One of the numbers at which arithmetic traps or wraps.
pub fn extreme(bits: u32, rng: &mut Rng) -> ApInt {
    let edges =
        [ApInt::signed_min, ApInt::signed_min, ApInt::all_ones, ApInt::all_ones, ApInt::zero];
    pick(&edges, rng)(bits)
}

pub fn int(bits: u32, rng: &mut Rng) -> ApInt {
    let power = ApInt::one_bit_set(bits, rng.u32(..bits));
    match rng.u8(..13) {
        0..3 => ApInt::from_i64(bits, rng.i64(-2..4)),
        3 => ApInt::signed_min(bits).add_i64(rng.i64(-1..2)),
        4 | 5 => extreme(bits, rng),
        10 => ApInt::new(bits, rng.u64(..=u64::from(bits) + 1)),
        6 => power,
        7 => power.neg(),
        8 => power.add_i64(-1),
        // Small once it is cut to 32 or 64 bits.
        9 if bits > 32 => {
            let high = ApInt::one_bit_set(bits, if bits > 64 && rng.u8(..4) > 0 { 64 } else { 32 });
            high.add_i64(rng.i64(0..9))
        }
        _ => ApInt::from_u128(bits, rng.u128(..)),
    }
}

/// A number that a rule may confuse with this one, or derive from it.
pub fn near(number: &ApInt, rng: &mut Rng) -> ApInt {
    let bits = number.bits();
    match rng.u8(..8) {
        0 | 1 => number.add_i64(1),
        2 | 3 => number.add_i64(-1),
        4 => number.neg(),
        5 => number.not(),
        6 => number.xor(&ApInt::signed_min(bits)),
        _ => number.xor(&ApInt::one_bit_set(bits, if bits > 64 { 64 } else { rng.u32(..bits) })),
    }
}

pub fn float(kind: FloatKind, rng: &mut Rng) -> ApFloat {
    let infinity = ApFloat::infinity(kind);
    let magnitude = match rng.u8(..18) {
        0..3 => ApFloat::zero(kind),
        3 | 4 => infinity,
        5 => ApFloat::nan(kind),
        6 => {
            let signalling = infinity.to_bits() | 1 << (kind.precision() - 3);
            pick(&[ApFloat::nan(kind), ApFloat::from_bits(kind, signalling)], rng)
        }
        7 => ApFloat::largest(kind),
        8 => pick(&[ApFloat::smallest(kind), ApFloat::smallest_normal(kind)], rng),
        9 => ApFloat::from_bits(kind, rng.u128(..)),
        10 => ApFloat::one(kind).scalbn(rng.i32(-8..34)),
        11 | 12 => ApFloat::one(kind),
        _ => ApFloat::from_f64(kind, pick(&[0.5, 1.5, 2.0, 2.0, 3.0, 4.0, 7.0, 0.1], rng)),
    };
    magnitude.negated_if(rng.u8(..5) < 2)
}

pub(crate) fn edge(leaf: Leaf, rng: &mut Rng) -> ApInt {
    let Some(kind) = leaf.float else { return int(leaf.width, rng) };
    quieted(leaf, from_apfloat(float(kind, rng)))
}

/// Nearly every operation may take a signalling NaN for a quiet one, so it makes a poor input.
pub(crate) fn quieted(leaf: Leaf, bits: ApInt) -> ApInt {
    let number = leaf.float.map(|kind| ApFloat::from_bits(kind, bits.low_u128()));
    number.filter(|it| it.is_nan()).map_or(bits, |nan| from_apfloat(nan.quieted()))
}

/// `number` in the scalar's type.
pub(crate) fn whole(leaf: Leaf, number: u64) -> ApInt {
    leaf.float.map_or_else(|| ApInt::new(leaf.width, number), |kind| bits_of(kind, number as f64))
}
