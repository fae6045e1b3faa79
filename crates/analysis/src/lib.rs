//! Facts about the IR that passes share, and the cache that keeps them between passes.
//!
//! Internal to wavepass: the interface may change in any release.

// Compiled patterns name this crate, here as elsewhere.
extern crate self as wavepass_analysis;

mod address_spaces;
pub mod alias;
pub mod available;
mod belief;
mod bits;
mod cache;
pub mod calls;
mod cycles;
mod demanded_bits;
mod ephemeral;
pub mod evolution;
pub mod fold;
mod frontier;
mod globals;
pub mod lane_wise;
mod lazy_range;
mod likelihood;
pub mod memory;
pub mod pattern;
mod range;
mod reach;
mod regions;
mod scoped_map;
pub mod simplify;
pub mod tracking;
mod uniformity;

pub use address_spaces::{AddressSpaces, FlatReason, PointerRules};
pub use belief::Belief;
pub use bits::KnownBits;
pub use cache::{Analyses, Analysis, Preserved, Reads, Subject, WholeModule};
pub use cycles::{CopyOf, Cycle, CycleForest, Cycles, Loops, SimpleLoop, hint_in};
pub use demanded_bits::DemandedBits;
pub use ephemeral::ephemeral_values;
pub use frontier::{Frontiers, iterated_frontier};
pub use globals::{comdat_of, used_globals};
pub use lazy_range::LazyRanges;
pub use likelihood::{BlockFrequencies, BranchProbabilities, Probability, branch_weights};
pub use range::{ConstantRange, Overflow, Prefer};
pub use reach::Paths;
pub use regions::{Region, Regions};
pub use scoped_map::ScopedMap;
pub use simplify::{simplify_inst, simplify_op};
pub use tracking::{Conditions, Facts, Query};
pub use uniformity::{Cause, TemporalUse, Uniformity};
