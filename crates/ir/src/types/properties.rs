//! Questions about types that need no data layout.

use super::{Type, TypeData};
use crate::Module;

/// How deep types, constants and inline metadata may nest. Code may recurse on them.
pub const MAX_NESTING: u32 = 256;

/// What a type holds at any depth. Remembered, since named structs share their parts.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    depth: u32,
    sized: bool,
    scalable: bool,
    /// Set when an opaque struct is inside, to the value of `bodies_set` at the time.
    valid_while: Option<u32>,
}

impl Module {
    #[inline]
    pub fn is_int(&self, ty: Type) -> bool {
        matches!(self[ty], TypeData::Int { .. })
    }

    #[inline]
    pub fn is_float(&self, ty: Type) -> bool {
        matches!(self[ty], TypeData::Float(_))
    }

    #[inline]
    pub fn is_ptr(&self, ty: Type) -> bool {
        matches!(self[ty], TypeData::Ptr { .. })
    }

    #[inline]
    pub fn is_vector(&self, ty: Type) -> bool {
        matches!(self[ty], TypeData::Vector(_))
    }

    /// An integer, or a vector of integers.
    #[inline]
    pub fn is_int_like(&self, ty: Type) -> bool {
        self.is_int(self.scalar_type(ty))
    }

    /// A floating-point number, or a vector of them.
    #[inline]
    pub fn is_float_like(&self, ty: Type) -> bool {
        self.is_float(self.scalar_type(ty))
    }

    /// A pointer, or a vector of pointers.
    #[inline]
    pub fn is_ptr_like(&self, ty: Type) -> bool {
        self.is_ptr(self.scalar_type(ty))
    }

    /// `i1`, or a vector of it.
    #[inline]
    pub fn is_bool_like(&self, ty: Type) -> bool {
        self.scalar_type(ty) == Type::I1
    }

    /// An array or a struct.
    pub fn is_aggregate(&self, ty: Type) -> bool {
        matches!(self[ty], TypeData::Array { .. } | TypeData::Struct(_))
    }

    /// Whether a value of this type fits a register.
    pub fn is_single_value(&self, ty: Type) -> bool {
        use TypeData::*;
        matches!(self[ty], Int { .. } | Float(_) | Ptr { .. } | Vector(_) | X86Amx | Target(_))
    }

    /// Whether an instruction can produce a value of this type.
    #[inline]
    pub fn is_first_class(&self, ty: Type) -> bool {
        match &self[ty] {
            TypeData::Void | TypeData::Function(_) => false,
            TypeData::Struct(data) => !data.opaque,
            _ => true,
        }
    }

    /// Whether a struct, an array or a variable can hold it.
    pub fn can_be_field(&self, ty: Type) -> bool {
        self.can_be_result(ty) && !matches!(ty, Type::VOID | Type::TOKEN)
    }

    pub fn can_be_lane(&self, ty: Type) -> bool {
        match &self[ty] {
            TypeData::Target(target) => self.target_type_info(target).can_be_lane,
            data => {
                matches!(data, TypeData::Int { .. } | TypeData::Float(_) | TypeData::Ptr { .. })
            }
        }
    }

    #[inline]
    pub fn can_be_param(&self, ty: Type) -> bool {
        self.is_first_class(ty) && ty != Type::LABEL
    }

    #[inline]
    pub fn can_be_result(&self, ty: Type) -> bool {
        !matches!(ty, Type::LABEL | Type::METADATA) && self.as_function_type(ty).is_none()
    }

    /// Whether a phi, select or call of this type can carry fast-math flags.
    pub fn takes_fast_math(&self, mut ty: Type) -> bool {
        if let Some(data) = self.as_struct(ty) {
            let Some(&first) = data.fields.first() else { return false };
            let uniform = !data.identified && data.fields.iter().all(|&field| field == first);
            return uniform && self.is_float_like(first);
        }
        while let TypeData::Array { element, .. } = self[ty] {
            ty = element;
        }
        self.is_float_like(ty)
    }

    /// The width of an integer, a float or a vector of either; 0 for pointers and the rest.
    pub fn primitive_bits(&self, ty: Type) -> u64 {
        match self[ty] {
            TypeData::Vector(vector) => u64::from(vector.len) * u64::from(self.scalar_bits(ty)),
            TypeData::X86Amx => 8192,
            _ => self.scalar_bits(ty).into(),
        }
    }

    /// The width of an integer or a float, or of one lane of them; otherwise 0.
    #[inline]
    pub fn scalar_bits(&self, ty: Type) -> u32 {
        match self[self.scalar_type(ty)] {
            TypeData::Int { bits } => bits,
            TypeData::Float(kind) => kind.bits(),
            _ => 0,
        }
    }

    /// Whether the type has a size. The layout queries need one that has.
    #[inline]
    pub fn is_sized(&self, ty: Type) -> bool {
        match self[ty] {
            TypeData::Int { .. } | TypeData::Float(_) | TypeData::Ptr { .. } => true,
            _ => self.shape(ty, MAX_NESTING).is_some_and(|shape| shape.sized),
        }
    }

    /// Whether the type is or holds a scalable vector.
    pub fn is_scalable(&self, ty: Type) -> bool {
        match self[ty] {
            TypeData::Int { .. } | TypeData::Float(_) | TypeData::Ptr { .. } => false,
            TypeData::Vector(vector) => vector.scalable,
            _ => self.shape(ty, MAX_NESTING).is_some_and(|shape| shape.scalable),
        }
    }

    /// Whether the type nests deeper than [`MAX_NESTING`], as one that holds itself does.
    pub fn nests_too_deep(&self, ty: Type) -> bool {
        self.shape(ty, MAX_NESTING).is_none()
    }

    fn shape(&self, ty: Type, depth_left: u32) -> Option<Shape> {
        let known = self.types.shapes.borrow().get(ty.index()).copied().flatten();
        let current = |shape: &Shape| shape.valid_while.is_none_or(|n| n == self.types.bodies_set);
        if let Some(shape) = known.filter(current) {
            return (shape.depth <= depth_left).then_some(shape);
        }
        let shape = self.compute_shape(ty, depth_left)?;
        let mut shapes = self.types.shapes.borrow_mut();
        shapes.resize(self.types.all.len(), None);
        shapes[ty.index()] = Some(shape);
        Some(shape)
    }

    fn compute_shape(&self, ty: Type, depth_left: u32) -> Option<Shape> {
        let mut shape = Shape { depth: 0, sized: true, scalable: false, valid_while: None };
        for part in self.subtypes(ty) {
            let part = self.shape(part, depth_left.checked_sub(1)?)?;
            shape.depth = shape.depth.max(part.depth + 1);
            shape.sized &= part.sized;
            shape.scalable |= part.scalable;
            shape.valid_while = shape.valid_while.or(part.valid_while);
        }
        match &self[ty] {
            TypeData::Void
            | TypeData::Label
            | TypeData::Metadata
            | TypeData::Token
            | TypeData::Function(_) => (shape.sized, shape.scalable) = (false, false),
            TypeData::Vector(vector) => shape.scalable = vector.scalable,
            TypeData::Struct(data) if data.opaque => {
                shape.sized = false;
                shape.valid_while = Some(self.types.bodies_set);
            }
            TypeData::Struct(data) if shape.scalable => {
                let first = data.fields[0];
                shape.sized = self.is_vector(first) && data.fields.iter().all(|&ty| ty == first);
            }
            TypeData::Target(data) => {
                let layout = self.shape(self.target_type_info(data).layout, MAX_NESTING)?;
                (shape.sized, shape.scalable) = (layout.sized, layout.scalable);
            }
            _ => {}
        }
        Some(shape)
    }
}
