//! The passes that clean up the values, memory and control flow of one function.
//!
//! Internal to wavepass: the interface may change in any release.

pub mod adce;
pub mod assumed_alignment;
pub mod bdce;
pub mod callsite_splitting;
pub mod constraints;
pub mod correlated;
pub mod dce;
pub mod div_rem_pairs;
pub mod drop_assumes;
pub mod early_cse;
pub mod float2int;
pub mod gep_offsets;
pub mod infer_alignment;
pub mod jump_threading;
pub mod lower_constant_intrinsics;
pub mod lower_expect;
pub mod lower_switch;
pub mod masked_accesses;
pub mod mem2reg;
pub mod nary_reassociate;
pub mod reassociate;
pub mod reg2mem;
pub mod scalarizer;
pub mod sccp;
pub mod simplifycfg;
pub mod slsr;
pub mod speculative_execution;
pub mod sroa;
pub mod tail_calls;
