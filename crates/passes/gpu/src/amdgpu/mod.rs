//! The IR passes of the AMDGPU back end.

mod abi;
pub mod always_inline;
pub mod annotate_flow;
pub mod annotate_uniform;
pub mod attributor;
mod clobbers;
pub mod fat_pointers;
pub mod image_loads;
pub mod kernel_arguments;
pub mod kernel_attributes;
pub mod late_prepare;
pub mod lds;
pub mod preload;
pub mod prepare;
pub mod printf;
pub mod promote_alloca;
pub mod promote_kernel_arguments;
pub mod undefined_phis;
pub mod uniform_intrinsics;
pub mod unify_exits;
pub mod wave_atomics;
