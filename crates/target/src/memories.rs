//! Which address spaces are the same memory, and which are never written.

use wavepass_ir::Triple;

use crate::address_space::{amdgpu, nvptx};

/// The memories of a GPU whose address spaces tell pointers apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Memories {
    Amdgpu,
    Nvptx,
}

impl Memories {
    pub fn of(triple: &Triple) -> Option<Self> {
        match triple {
            _ if triple.is_amdgcn() || triple.arch_name() == b"r600" => Some(Self::Amdgpu),
            _ => triple.is_nvptx().then_some(Self::Nvptx),
        }
    }

    /// Whether a pointer in `space` may point into any other.
    pub fn is_generic(self, space: u32) -> bool {
        space == if self == Self::Amdgpu { amdgpu::FLAT } else { nvptx::GENERIC }
    }

    /// Two accesses to read-only memory count as apart, since their order cannot matter.
    pub fn may_overlap(self, a: u32, b: u32) -> bool {
        use amdgpu::{BUFFER_STRIDED_POINTER as LAST, FLAT, LOCAL, PRIVATE, REGION};
        let either = |space| a == space || b == space;
        match self {
            Self::Amdgpu if a > LAST || b > LAST => true,
            Self::Amdgpu if either(REGION) => a == b,
            Self::Amdgpu if either(LOCAL) || either(PRIVATE) => a == b || either(FLAT),
            Self::Amdgpu => a != b || !self.is_read_only(a),
            Self::Nvptx => {
                a == b
                    || either(nvptx::GENERIC)
                    || either(nvptx::SHARED) && either(nvptx::SHARED_CLUSTER)
            }
        }
    }

    pub fn is_read_only(self, space: u32) -> bool {
        match self {
            Self::Amdgpu => matches!(space, amdgpu::CONSTANT | amdgpu::CONSTANT_32_BIT),
            Self::Nvptx => matches!(space, nvptx::CONSTANT | nvptx::PARAM),
        }
    }

    /// Whether the host, which cannot know an address in such a space, fills `source`.
    pub fn is_filled_by_host(self, source: u32) -> bool {
        self == Self::Amdgpu && source == amdgpu::CONSTANT
    }

    /// Whether a pointer from the host cannot point into `space`.
    pub fn is_hidden_from_host(self, space: u32) -> bool {
        self == Self::Amdgpu && matches!(space, amdgpu::LOCAL | amdgpu::PRIVATE)
    }
}
