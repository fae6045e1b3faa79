//! Comparisons.

pub mod fcmp;
pub mod icmp;
mod operands;
