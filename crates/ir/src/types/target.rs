//! Target extension types, and what LLVM knows of each family.

use super::{Type, TypeData, VectorType};
use crate::{Module, Symbol};

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct TargetType {
    pub name: Symbol,
    pub types: Box<[Type]>,
    pub ints: Box<[u32]>,
}

impl TargetType {
    /// How many types and integers the type of this name takes, if LLVM checks that.
    pub fn parameter_counts(name: &[u8]) -> Option<(usize, usize)> {
        match name {
            b"aarch64.svcount" => Some((0, 0)),
            b"riscv.vector.tuple" => Some((1, 1)),
            b"amdgcn.named.barrier" => Some((0, 1)),
            _ => None,
        }
    }
}

#[derive(Clone, Copy)]
pub struct TargetTypeInfo {
    /// The type whose size and alignment it has; `void` when it has none.
    pub layout: Type,
    pub has_zero: bool,
    pub can_be_global: bool,
    pub can_be_local: bool,
    pub can_be_lane: bool,
    pub token_like: bool,
}

impl Module {
    pub fn target_type_info(&self, ty: &TargetType) -> TargetTypeInfo {
        let bare = |layout| TargetTypeInfo {
            layout,
            has_zero: false,
            can_be_global: false,
            can_be_local: false,
            can_be_lane: false,
            token_like: false,
        };
        let global = |layout| TargetTypeInfo { can_be_global: true, ..bare(layout) };
        let storable = |layout| TargetTypeInfo { can_be_local: true, ..global(layout) };
        let register = |element, len| {
            let vector = VectorType { element, len, scalable: true };
            let layout = self.intern_type(TypeData::Vector(vector));
            TargetTypeInfo { has_zero: true, can_be_local: true, ..bare(layout) }
        };
        let int = |index: usize| ty.ints.get(index).copied().unwrap_or(0);
        match &self[ty.name] {
            b"spirv.Image" | b"spirv.SignedImage" => storable(Type::PTR),
            b"spirv.Type" if int(1) > 0 && int(2) > 0 && int(2) <= 1 << 20 => {
                storable(self.array_type(self.int_type(int(2) * 8), (int(1) / int(2)).into()))
            }
            b"spirv.Type" => storable(Type::I32),
            b"spirv.IntegralConstant" | b"spirv.Literal" => bare(Type::VOID),
            b"spirv.Padding" | b"dx.Padding" => global(self.array_type(Type::I8, int(0).into())),
            b"aarch64.svcount" => register(Type::I1, 16),
            b"riscv.vector.tuple" => {
                let part = ty.types.first().and_then(|&part| self.as_vector(part));
                register(Type::I8, part.map_or(8, |part| part.len.max(8)).saturating_mul(int(0)))
            }
            b"amdgcn.named.barrier" => global(self.vector_type(Type::I32, 4)),
            b"llvm.test.vectorelement" => {
                TargetTypeInfo { can_be_local: true, can_be_lane: true, ..bare(Type::I32) }
            }
            name if name.starts_with(b"spirv.") => {
                TargetTypeInfo { has_zero: true, ..storable(Type::PTR) }
            }
            name if name.starts_with(b"dx.") => {
                TargetTypeInfo { token_like: true, ..storable(Type::PTR) }
            }
            _ => bare(Type::VOID),
        }
    }

    /// `token`, or a target type that must be handled like it.
    pub fn is_token_like(&self, ty: Type) -> bool {
        match &self[ty] {
            TypeData::Target(data) => self.target_type_info(data).token_like,
            _ => ty == Type::TOKEN,
        }
    }
}
