//! The passes that remove, merge and move loads and stores.
//!
//! Internal to wavepass: the interface may change in any release.

pub mod dse;
pub mod gvn;
pub mod memcpyopt;
pub mod mldst_motion;
pub mod sink;
mod transfers;
pub mod vectorizer;
