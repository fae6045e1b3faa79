//! The passes that look across functions.
//!
//! Internal to wavepass: the interface may change in any release.

pub mod arg_promotion;
pub mod called_values;
pub mod const_merge;
mod constructors;
pub mod dead_args;
pub mod declarations;
pub mod force_attrs;
pub mod function_attrs;
pub mod global_dce;
pub mod global_opt;
mod inline_cost;
pub mod inlining;
pub mod internalize;
pub mod ipsccp;
mod linkage;
mod signature;
pub mod symbols;
pub mod variadics;
mod wildcard;
