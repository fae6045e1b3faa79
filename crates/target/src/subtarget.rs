//! The target of one function.

use std::cell::RefCell;

use wavepass_ir::{CallingConv, Function, Module, Os, Triple, Type};

use crate::address_space::{amdgpu, nvptx, spirv};
use crate::lowering::Lowering;
use crate::shape::Shape;
use crate::{Amdgcn, CPU_ATTRIBUTE, FEATURES_ATTRIBUTE, Family, Feature, lowering_tables};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subtarget {
    Amdgcn(Amdgcn),
    R600,
    /// LLVM's NVPTX passes take the processor from `-mcpu` alone, so none is kept here.
    Nvptx,
    Spirv {
        vulkan: bool,
    },
    /// A CPU, or no target at all.
    Other,
}

impl Subtarget {
    /// Reads the triple and two attributes, so ask once for a function and not for each instruction.
    pub fn of(module: &Module, function: Function) -> Subtarget {
        // A module has few strings of features, a library's and a kernel's, each with dozens.
        const REMEMBERED: usize = 8;
        thread_local! {
            static RECENT: RefCell<Vec<([Vec<u8>; 3], Subtarget)>> = const { RefCell::new(Vec::new()) };
        }
        let attribute = |key| module.function_string_attr(function, key).unwrap_or_default();
        let texts = [&module.triple[..], attribute(CPU_ATTRIBUTE), attribute(FEATURES_ATTRIBUTE)];
        RECENT.with_borrow_mut(|recent| {
            if let Some(&(_, subtarget)) = recent.iter().find(|(known, _)| *known == texts) {
                return subtarget;
            }
            let subtarget = Self::read(texts);
            recent.truncate(REMEMBERED - 1);
            recent.insert(0, (texts.map(<[u8]>::to_vec), subtarget));
            subtarget
        })
    }

    fn read([triple, processor, features]: [&[u8]; 3]) -> Subtarget {
        let triple = Triple::parse(triple);
        match Family::of(&triple) {
            Some(Family::Amdgcn) => {
                let [processor, features] = [processor, features].map(String::from_utf8_lossy);
                Subtarget::Amdgcn(Amdgcn::new(triple.os, &processor, &features))
            }
            Some(Family::R600) => Subtarget::R600,
            Some(Family::Nvptx) => Subtarget::Nvptx,
            Some(Family::Spirv) => Subtarget::Spirv { vulkan: triple.os == Os::Vulkan },
            None => Subtarget::Other,
        }
    }

    pub fn as_amdgcn(&self) -> Option<&Amdgcn> {
        match self {
            Subtarget::Amdgcn(gpu) => Some(gpu),
            _ => None,
        }
    }

    /// Whether LLVM counts on the functions of a C library.
    pub fn has_c_library(&self) -> bool {
        !matches!(self, Subtarget::Amdgcn(_) | Subtarget::Nvptx)
    }

    /// Whether LLVM counts on one instruction for `llvm.ctpop`.
    pub fn counts_bits_fast(&self) -> bool {
        matches!(self, Subtarget::Amdgcn(_) | Subtarget::Spirv { .. })
    }

    pub fn is_amdgpu(&self) -> bool {
        matches!(self, Subtarget::Amdgcn(_) | Subtarget::R600)
    }

    pub(crate) fn lowering(&self) -> Option<&'static Lowering> {
        match self {
            Subtarget::Amdgcn(gpu) => Some(lowering_tables::AMDGCN[gpu.processor]),
            Subtarget::Nvptx => Some(lowering_tables::NVPTX),
            Subtarget::Spirv { .. } => Some(lowering_tables::SPIRV),
            Subtarget::R600 | Subtarget::Other => None,
        }
    }

    /// Whether the target has a register for exactly this type.
    pub fn is_legal_type(&self, m: &Module, ty: Type) -> bool {
        self.lowering().zip(Shape::of(m, ty)).is_some_and(|(it, shape)| it.is_legal(shape))
    }

    /// Whether an integer of `from` bits can serve as one of `to` bits with no instruction.
    pub fn truncates_freely(&self, from: u32, to: u32) -> bool {
        match self {
            Subtarget::Amdgcn(gpu) if to == 16 && gpu.has(Feature::HAS_16_BIT_INSTS) => from >= 32,
            Subtarget::Amdgcn(_) | Subtarget::R600 => to < from && to.is_multiple_of(32),
            _ => matches!((self, from, to), (Subtarget::Nvptx, 64, 32)),
        }
    }

    /// Whether a variable in `space` may have an initial value other than `undef`.
    pub fn can_initialise(&self, space: u32) -> bool {
        match self {
            Subtarget::Amdgcn(_) => {
                !matches!(space, amdgpu::LOCAL | amdgpu::REGION | amdgpu::PRIVATE)
            }
            Subtarget::Nvptx => !matches!(space, nvptx::SHARED | nvptx::LOCAL | nvptx::PARAM),
            _ => space == 0,
        }
    }

    /// Whether a switch may become a load from a table.
    pub fn builds_lookup_tables(&self) -> bool {
        !matches!(self, Subtarget::Amdgcn(_) | Subtarget::Nvptx)
    }

    /// What `llvm.amdgcn.wavefrontsize` folds to.
    pub fn known_wave_size(&self) -> Option<u32> {
        self.as_amdgcn()?.known_wave_size()
    }

    /// The address space that takes in the others, for a function of the convention `conv`.
    pub fn flat_address_space(&self, conv: CallingConv) -> Option<u32> {
        match self {
            Subtarget::Amdgcn(_) if !is_amdgpu_graphics(conv) => Some(amdgpu::FLAT),
            Subtarget::Nvptx => Some(nvptx::GENERIC),
            Subtarget::Spirv { vulkan: true } => Some(spirv::FUNCTION),
            Subtarget::Spirv { vulkan: false } => Some(spirv::GENERIC),
            _ => None,
        }
    }
}

/// A kernel, or a shader that the hardware starts.
pub fn is_amdgpu_entry_point(conv: CallingConv) -> bool {
    use CallingConv as C;
    let chained = matches!(conv, C::AMDGPU_CS_CHAIN | C::AMDGPU_CS_CHAIN_PRESERVE);
    matches!(conv, C::AMDGPU_KERNEL | C::SPIR_KERNEL) || is_amdgpu_shader(conv) && !chained
}

pub fn is_amdgpu_shader(conv: CallingConv) -> bool {
    use CallingConv as C;
    let stages =
        [C::AMDGPU_VS, C::AMDGPU_LS, C::AMDGPU_HS, C::AMDGPU_ES, C::AMDGPU_GS, C::AMDGPU_PS];
    let compute = [C::AMDGPU_CS, C::AMDGPU_CS_CHAIN, C::AMDGPU_CS_CHAIN_PRESERVE];
    stages.contains(&conv) || compute.contains(&conv)
}

/// A shader, or a function that shaders call.
pub fn is_amdgpu_graphics(conv: CallingConv) -> bool {
    is_amdgpu_shader(conv)
        || matches!(conv, CallingConv::AMDGPU_GFX | CallingConv::AMDGPU_GFX_WHOLE_WAVE)
}
