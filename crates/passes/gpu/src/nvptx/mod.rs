//! The IR passes of the NVPTX back end.

pub mod allocas;
pub mod arguments;
pub mod copies;
pub mod globals;
pub mod invariant_loads;
mod kernels;
pub mod ranges;
pub mod reflect;
