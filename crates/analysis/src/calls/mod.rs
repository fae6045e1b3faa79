//! Who calls whom: the calls of one function, and the graph that `cgscc(...)` follows.

mod callers;
mod graph;
mod sites;
mod update;

pub use self::callers::*;
pub use self::graph::{CallGraph, Component};
pub use self::sites::{Callee, call_sites};
pub use self::update::Regrouping;
