//! The numbers of each target's address spaces.

pub mod amdgpu {
    pub const FLAT: u32 = 0;
    pub const GLOBAL: u32 = 1;
    /// The global data share.
    pub const REGION: u32 = 2;
    /// The local data share, or LDS.
    pub const LOCAL: u32 = 3;
    pub const CONSTANT: u32 = 4;
    /// Scratch memory, where allocas live.
    pub const PRIVATE: u32 = 5;
    pub const CONSTANT_32_BIT: u32 = 6;
    pub const BUFFER_FAT_POINTER: u32 = 7;
    pub const BUFFER_RESOURCE: u32 = 8;
    pub const BUFFER_STRIDED_POINTER: u32 = 9;
}

pub mod nvptx {
    pub const GENERIC: u32 = 0;
    pub const GLOBAL: u32 = 1;
    pub const SHARED: u32 = 3;
    pub const CONSTANT: u32 = 4;
    pub const LOCAL: u32 = 5;
    pub const SHARED_CLUSTER: u32 = 7;
    pub const PARAM: u32 = 101;
}

pub mod spirv {
    pub const FUNCTION: u32 = 0;
    pub const GENERIC: u32 = 4;
}
