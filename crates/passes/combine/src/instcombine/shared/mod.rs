//! Rules and searches that several families use.

pub mod binary;
pub mod cases;
pub mod demanded_bits;
pub mod demanded_lanes;
mod invert;
mod negate;
mod retype;
pub mod shuffles;
