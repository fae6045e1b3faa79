//! Rules for phis, `freeze` and terminators.

pub mod freeze;
mod hoist;
pub mod phi;
mod pointers;
pub mod returns;
mod slices;
pub mod terminators;
