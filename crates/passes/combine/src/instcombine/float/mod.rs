//! Rules for floating-point arithmetic.

pub mod classes;
mod common;
mod linear;
pub mod negation;
mod powers;
pub mod products;
pub mod quotients;
pub mod sums;

use wavepass_ir::ApFloat;

use crate::instcombine::prelude::*;

/// The flags of one operation that stands for two: what either says of its values, and what both allow.
fn merged_flags(a: Flags, b: Flags) -> Flags {
    (a & b) | ((a | b) & (Flags::NNAN | Flags::NINF | Flags::NSZ))
}

/// The flags of the current instruction are about to take the place of those of `inner`, a difference,
/// a product or a quotient.
fn check_moved_flags(c: &mut Combiner, inner: Value) {
    let flags = c.flags(c.current);
    // An infinite factor gives an infinity or a NaN, but an infinite divisor gives a number.
    let was_poison = flags.contains(Flags::NNAN) && !c.is_binary(inner, FDiv);
    if (flags - c.flags(inner)).contains(Flags::NINF) && !was_poison {
        c.warn_of_miscompile("`ninf` moves from the result to the operands, which may be infinite");
    }
}

/// Whether each lane of a constant is a number that no denormal mode changes, and is not zero.
fn is_normal(m: &Module, constant: Value) -> bool {
    !m.has_undefined_lane(constant) && m.every_float(constant, &ApFloat::is_normal)
}
