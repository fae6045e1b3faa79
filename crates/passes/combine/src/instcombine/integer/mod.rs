//! Rules for integer arithmetic and logic.

pub mod add;
pub mod conditions;
pub mod div;
pub mod logic;
pub mod mul;
pub mod shifts;
pub mod sub;
