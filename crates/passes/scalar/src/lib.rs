//! The passes that clean up the values, memory and control flow of one function.
//!
//! Internal to wavepass: the interface may change in any release.

pub mod adce;
pub mod dce;
pub mod early_cse;
pub mod lower_switch;
pub mod mem2reg;
pub mod sccp;
pub mod simplifycfg;
pub mod sroa;
