//! How often each edge is taken and each block is run, from `!prof` weights and from guesses.

mod branches;
mod coldness;
mod flow;
mod frequencies;
mod numbers;

pub use self::branches::{BranchProbabilities, branch_weights};
pub use self::frequencies::BlockFrequencies;
pub use self::numbers::Probability;
