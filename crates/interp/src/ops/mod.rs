//! What each operation makes of the scalars of one lane.

pub mod casts;
pub mod float;
pub mod integer;
pub mod math;
pub mod rounding;
