//! The passes that check, print or rename, and optimise nothing.
//!
//! Internal to wavepass: the interface may change in any release.

pub mod names;
pub mod print_costs;
pub mod print_uniformity;
pub mod verify;
