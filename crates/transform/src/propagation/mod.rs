//! Sparse conditional propagation of constants and ranges, within one function or across many.

mod calls;
mod copies;

mod prune;
mod rewrite;
mod solver;
mod transfer;

pub use self::calls::is_only_loaded_and_stored;
pub use self::solver::Solver;
pub use wavepass_analysis::Belief;
