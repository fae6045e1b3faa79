//! Rules and searches that several families use.

pub mod binary;
pub mod cases;
pub mod demanded_bits;
pub mod demanded_classes;
pub mod demanded_lanes;
pub mod distribute;
pub mod funnel;
mod invert;
mod logarithm;
mod negate;
pub mod offsets;
pub mod permute;
mod retype;
pub mod shuffles;
