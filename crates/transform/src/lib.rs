//! Edits to the IR that several passes share.
//!
//! Internal to wavepass: the interface may change in any release.

mod strip_debug_info;

pub use strip_debug_info::{strip_debug_info, strip_function_debug_info};
