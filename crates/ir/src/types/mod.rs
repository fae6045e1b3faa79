//! Types. All but named structs are uniqued, so equal types have equal ids.

mod properties;
mod target;

use std::cell::{Cell, RefCell};
use std::ops::Index;

pub use self::properties::MAX_NESTING;
use self::properties::Shape;
pub use self::target::{TargetType, TargetTypeInfo};
use crate::entities::id;
use crate::intern::Interner;
use crate::{FloatKind, Module, Symbol};

id!(
    /// A type. The common ones are constants, which can be used in patterns.
    Type, "type"
);

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum TypeData {
    Void,
    Label,
    Metadata,
    Token,
    X86Amx,
    Float(FloatKind),
    Int { bits: u32 },
    Ptr { space: u32 },
    Vector(VectorType),
    Array { element: Type, len: u64 },
    Struct(StructType),
    Function(FunctionType),
    Target(TargetType),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct VectorType {
    pub element: Type,
    /// For a scalable vector, the least number of lanes.
    pub len: u32,
    pub scalable: bool,
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct StructType {
    pub fields: Box<[Type]>,
    pub packed: bool,
    /// Defined as `%name = type ...`, and so unlike any other type.
    pub identified: bool,
    /// `None` for a literal struct and for a numbered one.
    pub name: Option<Symbol>,
    pub opaque: bool,
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct FunctionType {
    pub result: Type,
    pub params: Box<[Type]>,
    pub variadic: bool,
}

macro_rules! common_types {
    ($($index:literal $name:ident = $data:expr,)*) => {
        impl Type {
            $(pub const $name: Type = Type::at($index);)*
        }

        const COMMON_TYPES: &[TypeData] = &[$($data,)*];
    };
}

common_types! {
    0 VOID = TypeData::Void,
    1 LABEL = TypeData::Label,
    2 METADATA = TypeData::Metadata,
    3 TOKEN = TypeData::Token,
    4 X86_AMX = TypeData::X86Amx,
    5 HALF = TypeData::Float(FloatKind::Half),
    6 BFLOAT = TypeData::Float(FloatKind::BFloat),
    7 FLOAT = TypeData::Float(FloatKind::Float),
    8 DOUBLE = TypeData::Float(FloatKind::Double),
    9 X86_FP80 = TypeData::Float(FloatKind::X86Fp80),
    10 FP128 = TypeData::Float(FloatKind::Fp128),
    11 PPC_FP128 = TypeData::Float(FloatKind::PpcFp128),
    12 I1 = TypeData::Int { bits: 1 },
    13 I8 = TypeData::Int { bits: 8 },
    14 I16 = TypeData::Int { bits: 16 },
    15 I32 = TypeData::Int { bits: 32 },
    16 I64 = TypeData::Int { bits: 64 },
    17 I128 = TypeData::Int { bits: 128 },
    18 PTR = TypeData::Ptr { space: 0 },
}

impl From<FloatKind> for Type {
    fn from(kind: FloatKind) -> Type {
        match kind {
            FloatKind::Half => Type::HALF,
            FloatKind::BFloat => Type::BFLOAT,
            FloatKind::Float => Type::FLOAT,
            FloatKind::Double => Type::DOUBLE,
            FloatKind::X86Fp80 => Type::X86_FP80,
            FloatKind::Fp128 => Type::FP128,
            FloatKind::PpcFp128 => Type::PPC_FP128,
        }
    }
}

const RECENT: usize = 256;

#[derive(Clone)]
pub(crate) struct Types {
    all: Interner<TypeData>,
    /// Pointer and vector types are spelt out at every use, so recent ones skip the interner.
    recent: Box<[Cell<Option<Type>>; RECENT]>,
    shapes: RefCell<Vec<Option<Shape>>>,
    /// Grows whenever an opaque struct gets a body, which outdates the shapes that held one.
    bodies_set: u32,
}

impl Default for Types {
    fn default() -> Self {
        let all = Interner::default();
        for data in COMMON_TYPES {
            all.intern(data.clone());
        }
        Types {
            all,
            recent: Box::new([const { Cell::new(None) }; RECENT]),
            shapes: RefCell::default(),
            bodies_set: 0,
        }
    }
}

impl Index<Type> for Module {
    type Output = TypeData;

    #[inline]
    fn index(&self, ty: Type) -> &TypeData {
        self.types.all.get(ty.index())
    }
}

/// Making types.
impl Module {
    pub fn intern_type(&self, data: TypeData) -> Type {
        Type::at(self.types.all.intern(data))
    }

    #[inline]
    pub fn int_type(&self, bits: u32) -> Type {
        match bits {
            1 => Type::I1,
            8 => Type::I8,
            16 => Type::I16,
            32 => Type::I32,
            64 => Type::I64,
            _ => self.intern_type(TypeData::Int { bits }),
        }
    }

    pub fn ptr_type(&self, space: u32) -> Type {
        if space == 0 {
            return Type::PTR;
        }
        let slot = &self.types.recent[space as usize % RECENT];
        match slot.get() {
            Some(ty) if matches!(self[ty], TypeData::Ptr { space: known } if known == space) => ty,
            _ => self.intern_recent(slot, TypeData::Ptr { space }),
        }
    }

    pub fn vector_type(&self, element: Type, len: u32) -> Type {
        self.shaped_vector_type(VectorType { element, len, scalable: false })
    }

    pub fn shaped_vector_type(&self, vector: VectorType) -> Type {
        let place = vector.element.index().wrapping_mul(19).wrapping_add(vector.len as usize);
        let slot = &self.types.recent[place % RECENT];
        match slot.get() {
            Some(ty) if matches!(self[ty], TypeData::Vector(known) if known == vector) => ty,
            _ => self.intern_recent(slot, TypeData::Vector(vector)),
        }
    }

    fn intern_recent(&self, slot: &Cell<Option<Type>>, data: TypeData) -> Type {
        let ty = self.intern_type(data);
        slot.set(Some(ty));
        ty
    }

    pub fn array_type(&self, element: Type, len: u64) -> Type {
        self.intern_type(TypeData::Array { element, len })
    }

    pub fn struct_type(&self, fields: &[Type], packed: bool) -> Type {
        let fields = fields.into();
        let literal = StructType { fields, packed, identified: false, name: None, opaque: false };
        self.intern_type(TypeData::Struct(literal))
    }

    pub fn function_type(&self, result: Type, params: &[Type], variadic: bool) -> Type {
        self.intern_type(TypeData::Function(FunctionType {
            result,
            params: params.into(),
            variadic,
        }))
    }

    /// `scalar`, or a vector of it if `shape` is a vector.
    pub fn with_scalar_type(&self, shape: Type, scalar: Type) -> Type {
        match self.as_vector(shape) {
            Some(vector) => self.shaped_vector_type(VectorType { element: scalar, ..vector }),
            None => scalar,
        }
    }

    /// A new identified struct, opaque until it is given a body.
    pub fn add_struct(&mut self, name: Option<Symbol>) -> Type {
        let fields = Box::default();
        let opaque = StructType { fields, packed: false, identified: true, name, opaque: true };
        Type::at(self.types.all.push_unique(Box::new(TypeData::Struct(opaque))))
    }

    pub fn set_struct_body(&mut self, ty: Type, fields: &[Type], packed: bool) {
        self.types.bodies_set += 1;
        let data = self.identified_struct_mut(ty);
        *data = StructType { fields: fields.into(), packed, opaque: false, ..*data };
    }

    pub fn set_struct_name(&mut self, ty: Type, name: Option<Symbol>) {
        self.identified_struct_mut(ty).name = name;
    }

    fn identified_struct_mut(&mut self, ty: Type) -> &mut StructType {
        match self.types.all.get_mut(ty.index()) {
            TypeData::Struct(data) if data.identified => data,
            _ => panic!("only an identified struct can change"),
        }
    }

    /// Every type made so far, used or not.
    pub fn all_types(&self) -> impl ExactSizeIterator<Item = Type> + use<> {
        (0..self.types.all.len()).map(Type::at)
    }
}

/// Taking types apart.
impl Module {
    /// The width of a scalar integer type.
    #[inline]
    pub fn int_bits(&self, ty: Type) -> Option<u32> {
        match self[ty] {
            TypeData::Int { bits } => Some(bits),
            _ => None,
        }
    }

    /// The format of a scalar floating-point type.
    #[inline]
    pub fn float_kind(&self, ty: Type) -> Option<FloatKind> {
        match self[ty] {
            TypeData::Float(kind) => Some(kind),
            _ => None,
        }
    }

    /// The address space of a pointer or a vector of pointers.
    #[inline]
    pub fn address_space(&self, ty: Type) -> Option<u32> {
        match self[self.scalar_type(ty)] {
            TypeData::Ptr { space } => Some(space),
            _ => None,
        }
    }

    #[inline]
    pub fn as_vector(&self, ty: Type) -> Option<VectorType> {
        match self[ty] {
            TypeData::Vector(vector) => Some(vector),
            _ => None,
        }
    }

    /// The number of lanes of a vector that is not scalable.
    pub fn fixed_lanes(&self, ty: Type) -> Option<u32> {
        self.as_vector(ty).filter(|vector| !vector.scalable).map(|vector| vector.len)
    }

    pub fn as_struct(&self, ty: Type) -> Option<&StructType> {
        match &self[ty] {
            TypeData::Struct(data) => Some(data),
            _ => None,
        }
    }

    pub fn as_function_type(&self, ty: Type) -> Option<&FunctionType> {
        match &self[ty] {
            TypeData::Function(data) => Some(data),
            _ => None,
        }
    }

    /// The parts of `ty`, which must be a function type.
    pub fn signature(&self, ty: Type) -> &FunctionType {
        self.as_function_type(ty).expect("functions and calls have function types")
    }

    /// The lane type of a vector, or else `ty` itself.
    #[inline]
    pub fn scalar_type(&self, ty: Type) -> Type {
        self.as_vector(ty).map_or(ty, |vector| vector.element)
    }

    /// The number of fields, elements or lanes, where that is fixed.
    pub fn element_count(&self, ty: Type) -> Option<u64> {
        match &self[ty] {
            TypeData::Array { len, .. } => Some(*len),
            TypeData::Struct(data) => Some(data.fields.len() as u64),
            _ => self.fixed_lanes(ty).map(u64::from),
        }
    }

    /// The type of a field of a struct, or of any element of an array or vector.
    pub fn element_type(&self, ty: Type, index: u64) -> Option<Type> {
        match &self[ty] {
            TypeData::Array { element, .. } | TypeData::Vector(VectorType { element, .. }) => {
                Some(*element)
            }
            TypeData::Struct(data) => data.fields.get(usize::try_from(index).ok()?).copied(),
            _ => None,
        }
    }

    /// The type that `extractvalue` yields, if the indices are in range.
    pub fn extracted_type(&self, aggregate: Type, indices: &[u32]) -> Option<Type> {
        indices.iter().try_fold(aggregate, |ty, &index| {
            let in_range = self.is_aggregate(ty) && u64::from(index) < self.element_count(ty)?;
            self.element_type(ty, index.into()).filter(|_| in_range)
        })
    }

    /// The types that `ty` is directly made of, in LLVM's order.
    pub fn subtypes(&self, ty: Type) -> impl DoubleEndedIterator<Item = Type> {
        let (first, rest): (Option<Type>, &[Type]) = match &self[ty] {
            TypeData::Array { element, .. } | TypeData::Vector(VectorType { element, .. }) => {
                (Some(*element), &[])
            }
            TypeData::Struct(data) => (None, &data.fields),
            TypeData::Function(data) => (Some(data.result), &data.params),
            TypeData::Target(data) => (None, &data.types),
            _ => (None, &[]),
        };
        first.into_iter().chain(rest.iter().copied())
    }
}
