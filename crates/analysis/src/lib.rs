//! Facts about the IR that passes share, and the cache that keeps them between passes.
//!
//! Internal to wavepass: the interface may change in any release.

mod cache;
mod call_order;
mod cycles;
mod frontier;
mod regions;

pub use cache::{Analyses, FunctionAnalysis, Preserved};
pub use call_order::bottom_up_components;
pub use cycles::{Cycle, CycleForest, Cycles, Loops};
pub use frontier::{Frontiers, iterated_frontier};
pub use regions::{Region, Regions};
