//! The passes that put loops into shape and optimise them.
//!
//! Internal to wavepass: the interface may change in any release.

mod certainty;
pub mod indvars;
pub mod lcssa;
pub mod licm;
pub mod loop_deletion;
pub mod loop_idiom;
pub mod loop_instsimplify;
pub mod loop_rotate;
pub mod loop_simplify;
pub mod loop_simplifycfg;
pub mod loop_sink;
pub mod loop_unroll;
mod shared;
pub mod simple_loop_unswitch;
