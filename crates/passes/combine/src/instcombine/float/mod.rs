//! Rules for floating-point arithmetic.

pub mod classes;
pub mod negation;
pub mod products;
pub mod sums;

use wavepass_ir::ApFloat;

use crate::instcombine::prelude::*;

/// Whether each lane of a constant is a number that no denormal mode changes, and is not zero.
fn is_normal(m: &Module, constant: Value) -> bool {
    !m.has_undefined_lane(constant) && m.every_float(constant, &ApFloat::is_normal)
}
