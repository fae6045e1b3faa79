//! Rules for phis, `freeze` and terminators.

pub mod freeze;
pub mod phi;
pub mod terminators;
