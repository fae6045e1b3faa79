//! The IR passes of the AMDGPU back end.

mod abi;
pub mod annotate_flow;
pub mod annotate_uniform;
mod clobbers;
pub mod fat_pointers;
pub mod image_loads;
pub mod late_prepare;
pub mod prepare;
pub mod undefined_phis;
pub mod uniform_intrinsics;
pub mod unify_exits;
pub mod wave_atomics;
