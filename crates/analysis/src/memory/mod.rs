//! Which write a read may see: MemorySSA with its walker, and the older search block by block.

mod build;
mod chain;
mod dependence;
mod edges;
mod graph;
mod scan;
mod translate;
mod update;
mod walker;

pub use self::dependence::{Dependence, Dependences, Finding};
pub use self::edges::Disturbed;
pub use self::graph::{MemoryNode, MemorySsa, Role};
pub use self::translate::Address;
pub use self::walker::{Walker, clobbers, upward_location};
