//! The passes that exist for GPUs.
//!
//! Internal to wavepass: the interface may change in any release.

pub mod amdgpu;
pub mod atomic_expand;
mod constant_users;
pub mod constructors;
mod emit;
pub mod fix_irreducible;
pub mod infer_address_spaces;
pub mod kernel_info;
pub mod libcalls;
pub mod nvptx;
mod redirect;
pub mod split;
pub mod structurize;
mod transfer_loops;
pub mod unify_loop_exits;
mod used_lists;
