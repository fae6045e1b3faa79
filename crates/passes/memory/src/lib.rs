//! The passes that remove, merge and move loads and stores.
//!
//! Internal to wavepass: the interface may change in any release.
