//! The passes that look across functions.
//!
//! Internal to wavepass: the interface may change in any release.

pub mod force_attrs;
pub mod function_attrs;
pub mod global_dce;
mod inline_cost;
pub mod inlining;
pub mod internalize;
mod linkage;
mod wildcard;
