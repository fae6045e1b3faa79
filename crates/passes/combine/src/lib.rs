//! The passes that rewrite a few instructions at a time.
//!
//! Internal to wavepass: the interface may change in any release.

pub mod aggressive_instcombine;
pub mod instcombine;
pub mod instsimplify;
mod remarks;
mod rewriter;
pub mod vector_combine;
