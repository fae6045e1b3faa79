//! The passes that check, print or rename, and optimise nothing.
//!
//! Internal to wavepass: the interface may change in any release.

pub mod alias_eval;
pub mod check_debugify;
pub mod globals_aa;
mod labels;
pub mod names;
pub mod no_op;
pub mod print_costs;
pub mod print_demanded_bits;
pub mod print_evolutions;
pub mod print_flow;
pub mod print_likelihood;
pub mod print_memory;
pub mod print_uniformity;
pub mod verify;
pub mod verify_analyses;
