//! Facts about the IR that passes share, and the cache that keeps them between passes.
//!
//! Internal to wavepass: the interface may change in any release.

mod cache;
mod call_order;

pub use cache::{Analyses, FunctionAnalysis, Preserved};
pub use call_order::bottom_up_components;
