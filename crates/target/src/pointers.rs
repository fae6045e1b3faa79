//! What each target knows about where flat pointers point.

use wavepass_ir::{Align, AttrKind, CallingConv, Def, Intrinsic, Module, Op, Os, Triple, Value};

use crate::address_space::{amdgpu, nvptx};
use crate::{Feature, Subtarget, is_amdgpu_graphics};

/// What becomes of a target's intrinsic once the space of its pointer is known.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum IntrinsicRewrite {
    /// It asks about the space, and this is the answer.
    Answer(bool),
    /// It takes the specific pointer instead.
    Retype,
    /// As `Retype`, but in a second call. The first stays.
    Repeat,
    /// It casts to a specific space, and gives null for a pointer into any other.
    CheckedCast,
}

/// Whether an AMDGPU space has 64-bit addresses that mean the same as flat ones.
fn has_flat_addresses(space: u32) -> bool {
    matches!(space, amdgpu::FLAT | amdgpu::GLOBAL | amdgpu::CONSTANT)
        || space > amdgpu::BUFFER_STRIDED_POINTER
}

impl Subtarget {
    /// Whether a cast between the spaces leaves the bits as they are.
    pub fn is_noop_cast(&self, from: u32, to: u32) -> bool {
        self.is_amdgpu() && has_flat_addresses(from) && has_flat_addresses(to)
    }

    /// Whether the target has a cast between two different spaces.
    pub fn can_cast(&self, from: u32, to: u32) -> bool {
        let is_short = |space| matches!(space, amdgpu::LOCAL | amdgpu::PRIVATE);
        self.is_amdgpu()
            && match (from, to) {
                (amdgpu::FLAT, other) | (other, amdgpu::FLAT) if is_short(other) => true,
                (amdgpu::CONSTANT_32_BIT, other) | (other, amdgpu::CONSTANT_32_BIT) => {
                    has_flat_addresses(other)
                }
                _ => has_flat_addresses(from) && has_flat_addresses(to),
            }
    }

    /// Whether the target says that an access of at most 64 bits is fast, aligned or not.
    pub fn is_fast_access(&self, m: &Module, bits: u32, space: u32, align: Align) -> bool {
        let Some(gpu) = self.as_amdgcn() else { return false };
        let is_lenient =
            gpu.has(Feature::UNALIGNED_ACCESS_MODE) || Triple::parse(&m.triple).os == Os::AmdHsa;
        let (is_word, is_whole) = (align.bytes() >= 4, align.bytes() * 8 >= bits.into());
        match space {
            amdgpu::LOCAL | amdgpu::REGION => {
                let is_free = is_lenient && gpu.has(Feature::UNALIGNED_DS_ACCESS);
                if bits == 64 { is_word || is_free } else { is_whole && (is_word || is_free) }
            }
            amdgpu::PRIVATE | amdgpu::FLAT => {
                is_word || (is_lenient && gpu.has(Feature::UNALIGNED_SCRATCH_ACCESS))
            }
            _ if has_flat_addresses(space) || space == amdgpu::CONSTANT_32_BIT => {
                is_word || (is_lenient && gpu.has(Feature::UNALIGNED_BUFFER_ACCESS))
            }
            _ => bits >= 32 && is_word && is_whole,
        }
    }

    /// Whether a cast between the spaces takes no instruction.
    pub(crate) fn is_free_cast(&self, from: u32, to: u32) -> bool {
        self.is_noop_cast(from, to) || self.is_amdgpu() && from == amdgpu::FLAT
    }

    /// Whether a volatile access may be moved from the flat space to a specific one.
    pub fn keeps_volatile(&self, op: Op) -> bool {
        *self == Subtarget::Nvptx && matches!(op, Op::Load(_) | Op::Store(_))
    }

    /// The space that a flat `pointer` is in by the target's conventions.
    pub fn assumed_space(&self, m: &Module, pointer: Value) -> Option<u32> {
        match (pointer.def(), self) {
            (Def::Arg(arg), _) => {
                let (conv, attrs) = (m[m.function_of(arg)?].conv, m.arg_attrs(arg));
                if self.is_amdgpu() {
                    let is_entry =
                        matches!(conv, CallingConv::AMDGPU_KERNEL | CallingConv::SPIR_KERNEL)
                            || is_amdgpu_graphics(conv);
                    return (is_entry && !attrs.has(AttrKind::ByRef)).then_some(amdgpu::GLOBAL);
                }
                match (conv == CallingConv::PTX_KERNEL, attrs.has(AttrKind::ByVal)) {
                    _ if *self != Subtarget::Nvptx => None,
                    (true, false) => {
                        (Triple::parse(&m.triple).os != Os::Nvcl).then_some(nvptx::GLOBAL)
                    }
                    (false, true) => Some(nvptx::LOCAL),
                    _ => None,
                }
            }
            (Def::Inst(inst), Subtarget::Nvptx) => {
                matches!(m[inst].op, Op::Alloca { .. }).then_some(nvptx::LOCAL)
            }
            // Only the host fills constant memory, and it knows only global addresses.
            (Def::Inst(inst), _) if self.is_amdgpu() && matches!(m[inst].op, Op::Load(_)) => {
                (m.address_space(m.ty(m.operand(inst, 0))) == Some(amdgpu::CONSTANT))
                    .then_some(amdgpu::GLOBAL)
            }
            _ => None,
        }
    }

    /// The space that `intrinsic` tests its pointer for.
    pub fn tested_space(&self, intrinsic: Intrinsic) -> Option<u32> {
        Some(match (self, intrinsic) {
            (Subtarget::Amdgcn(_), Intrinsic::AMDGCN_IS_SHARED) => amdgpu::LOCAL,
            (Subtarget::Amdgcn(_), Intrinsic::AMDGCN_IS_PRIVATE) => amdgpu::PRIVATE,
            (Subtarget::Nvptx, Intrinsic::NVVM_ISSPACEP_CONST) => nvptx::CONSTANT,
            (Subtarget::Nvptx, Intrinsic::NVVM_ISSPACEP_GLOBAL) => nvptx::GLOBAL,
            (Subtarget::Nvptx, Intrinsic::NVVM_ISSPACEP_LOCAL) => nvptx::LOCAL,
            (Subtarget::Nvptx, Intrinsic::NVVM_ISSPACEP_SHARED) => nvptx::SHARED,
            (Subtarget::Nvptx, Intrinsic::NVVM_ISSPACEP_SHARED_CLUSTER) => nvptx::SHARED_CLUSTER,
            _ => return None,
        })
    }

    /// Whether the first argument of `intrinsic` is a flat pointer whose space is worth knowing.
    pub fn wants_space_of_argument(&self, intrinsic: Intrinsic) -> bool {
        [amdgpu::GLOBAL, nvptx::CONSTANT]
            .iter()
            .any(|&space| self.rewrite_for_space(intrinsic, space).is_some())
    }

    /// What to do with a call of `intrinsic` whose first argument is known to be in `space`.
    pub fn rewrite_for_space(&self, intrinsic: Intrinsic, space: u32) -> Option<IntrinsicRewrite> {
        use IntrinsicRewrite::*;
        match (self, intrinsic) {
            (
                Subtarget::Amdgcn(_),
                Intrinsic::AMDGCN_LOAD_TO_LDS | Intrinsic::AMDGCN_MAKE_BUFFER_RSRC,
            ) => Some(Retype),
            (
                Subtarget::Amdgcn(_),
                Intrinsic::AMDGCN_FLAT_ATOMIC_FMAX_NUM | Intrinsic::AMDGCN_FLAT_ATOMIC_FMIN_NUM,
            ) => (has_flat_addresses(space) || space == amdgpu::CONSTANT_32_BIT).then_some(Retype),
            (Subtarget::Nvptx, Intrinsic::NVVM_PREFETCH_TENSORMAP) => {
                matches!(space, nvptx::CONSTANT | nvptx::PARAM).then_some(Repeat)
            }
            (Subtarget::Nvptx, _) => match (self.tested_space(intrinsic)?, space) {
                (_, nvptx::PARAM) | (nvptx::SHARED, nvptx::SHARED_CLUSTER) => None,
                (nvptx::SHARED_CLUSTER, nvptx::SHARED) => Some(Answer(true)),
                (tested, _) => Some(Answer(tested == space)),
            },
            (Subtarget::Spirv { .. }, Intrinsic::SPV_GENERIC_CAST_TO_PTR_EXPLICIT) => {
                Some(CheckedCast)
            }
            _ => Some(Answer(self.tested_space(intrinsic)? == space)),
        }
    }
}
