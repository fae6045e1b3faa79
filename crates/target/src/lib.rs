//! What LLVM knows of AMDGPU, NVPTX and SPIR-V targets.
//!
//! A target belongs to a function, not to a run: [`TargetFlags::stamp`] writes `-mcpu` and `-mattr`
//! into attributes, and [`Subtarget::of`] reads nothing but those and the module's triple. That
//! one [`Subtarget`] answers for costs, legal types, divergence and address spaces.
//!
//! Internal to wavepass: the interface may change in any release.

mod accesses;
pub mod address_space;
mod amdgcn;
pub mod atomics;
mod calls;
mod cost;
mod divergence;
#[rustfmt::skip]
#[path = "generated/divergence.rs"]
mod divergence_tables;
mod family;
mod features;
mod flags;
mod instructions;
pub mod kernel_abi;
mod launch_bounds;
mod lowering;
#[rustfmt::skip]
#[path = "generated/lowering.rs"]
mod lowering_tables;
mod memories;
mod occupancy;
mod pointers;
mod ptx;
mod shape;
mod subtarget;
#[rustfmt::skip]
#[path = "generated/tables.rs"]
mod tables;

pub use self::accesses::AccessRules;
pub use self::amdgcn::{Amdgcn, Generation, WaveSizeSource};
pub use self::calls::{Mismatch, SwitchForm, pass_values_alike};
pub use self::cost::{CostKind, CostModel, Quote, stays_a_call};
pub use self::divergence::{DivergenceSource, LaneRules, LaneVerdict, is_always_uniform};
pub use self::family::{COMMON_TRIPLES, Family, Processor};
pub use self::features::{Feature, FeatureSet};
pub use self::flags::{CPU_ATTRIBUTE, FEATURES_ATTRIBUTE, TargetFlags};
pub use self::launch_bounds::{
    BadAttribute, LaunchBound, LaunchRules, Numbers, PtxLimits, required_group_size,
};
pub use self::memories::Memories;
pub use self::occupancy::Bounds;
pub use self::pointers::IntrinsicRewrite;
pub use self::ptx::Ptx;
pub use self::subtarget::{Subtarget, is_amdgpu_entry_point, is_amdgpu_graphics, is_amdgpu_shader};
