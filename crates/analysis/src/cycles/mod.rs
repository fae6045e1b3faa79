//! Cycles of the control-flow graph: natural loops, and the general kind that may have several entries.

mod forest;
mod general;
mod loops;
mod regroup;
mod reshape;

pub use self::forest::{Cycle, CycleForest};
pub use self::general::Cycles;
pub use self::loops::{Loops, SimpleLoop, hint_in};
pub use self::regroup::CopyOf;
