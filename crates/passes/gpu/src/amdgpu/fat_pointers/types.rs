//! The types that stand for those with fat pointers in them.

use rustc_hash::FxHashMap;
use wavepass_ir::{Module, Type, TypeData};
use wavepass_target::address_space::amdgpu;

/// What a fat pointer becomes.
#[derive(Clone, Copy)]
pub enum Form {
    /// Its bits, as it lies in memory.
    Integer,
    /// A struct of the resource and the offset. A vector becomes a struct of two vectors.
    Pair,
}

pub struct TypeMap {
    form: Form,
    known: FxHashMap<Type, Type>,
}

/// Whether `ty` is a fat pointer, or a vector of them.
pub fn is_fat(m: &Module, ty: Type) -> bool {
    m.address_space(m.scalar_type(ty)) == Some(amdgpu::BUFFER_FAT_POINTER)
}

/// The types of the resource and the offset, if `ty` is what a fat pointer has become.
pub fn as_pair(m: &Module, ty: Type) -> Option<[Type; 2]> {
    let [resource, offset] = *m.as_struct(ty).filter(|it| !it.identified)?.fields else {
        return None;
    };
    let is_resource = m.address_space(m.scalar_type(resource)) == Some(amdgpu::BUFFER_RESOURCE);
    (is_resource && m.scalar_type(offset) == Type::I32).then_some([resource, offset])
}

impl TypeMap {
    pub fn new(form: Form) -> Self {
        TypeMap { form, known: FxHashMap::default() }
    }

    pub fn changes(&mut self, m: &mut Module, ty: Type) -> bool {
        self.of(m, ty) != ty
    }

    pub fn of(&mut self, m: &mut Module, ty: Type) -> Type {
        if let Some(&known) = self.known.get(&ty) {
            return known;
        }
        let new = match self.form {
            _ if !is_fat(m, ty) => self.with_new_members(m, ty),
            Form::Integer => m.int_ptr_type(ty),
            Form::Pair => {
                let parts = [m.ptr_type(amdgpu::BUFFER_RESOURCE), Type::I32];
                m.struct_type(&parts.map(|part| m.with_scalar_type(ty, part)), false)
            }
        };
        self.known.insert(ty, new);
        new
    }

    fn with_new_members(&mut self, m: &mut Module, ty: Type) -> Type {
        let old: Vec<Type> = m.subtypes(ty).collect();
        let new: Vec<Type> = old.iter().map(|&it| self.of(m, it)).collect();
        match &m[ty] {
            _ if new == old => ty,
            &TypeData::Array { len, .. } => m.array_type(new[0], len),
            TypeData::Function(function) => m.function_type(new[0], &new[1..], function.variadic),
            TypeData::Struct(data) if !data.identified => m.struct_type(&new, data.packed),
            TypeData::Struct(data) => {
                let (name, is_packed) = (data.name, data.packed);
                m.set_struct_name(ty, None);
                let successor = m.add_struct(name);
                m.set_struct_body(successor, &new, is_packed);
                successor
            }
            _ => ty,
        }
    }
}
