//! Integer arithmetic and logic.

pub mod arithmetic;
mod conditions;
pub mod division;
pub mod logic;
pub mod shifts;
