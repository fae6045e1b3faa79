//! The IR passes of the AMDGPU back end.

pub mod fat_pointers;
