//! The scalars that a type is made of, and where each lies in memory.

use wavepass_ir::{FloatKind, Module, Type, TypeData};

/// A value with more scalars than this is not kept in registers.
const MAX_LEAVES: u64 = 1 << 14;
const MAX_WIDTH: u32 = 1 << 14;

/// One scalar of a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Leaf {
    pub width: u32,
    pub float: Option<FloatKind>,
    /// The address space, for a pointer.
    pub space: Option<u32>,
    /// In bits, since the elements of a vector are packed.
    pub offset: u64,
}

impl Leaf {
    pub const fn int(width: u32) -> Self {
        Self { width, float: None, space: None, offset: 0 }
    }

    pub fn of_float(kind: FloatKind) -> Self {
        Self { float: Some(kind), ..Self::int(kind.bits()) }
    }

    /// Whether the two are of one type, wherever they lie.
    pub fn is_like(self, other: Self) -> bool {
        Self { offset: other.offset, ..self } == other
    }

    pub fn is_int(self) -> bool {
        self.float.is_none() && self.space.is_none()
    }

    /// This scalar as element `index` of an array.
    pub fn at(self, index: u64) -> Self {
        Self { offset: 8 * self.bytes() * index, ..self }
    }

    pub fn bytes(self) -> u64 {
        self.width.div_ceil(8).into()
    }
}

/// The error names what is not modelled.
pub fn leaves(m: &Module, ty: Type) -> Result<Vec<Leaf>, &'static str> {
    let mut all = Vec::new();
    add_leaves(m, ty, 0, &mut all)?;
    Ok(all)
}

fn add_leaves(m: &Module, ty: Type, offset: u64, all: &mut Vec<Leaf>) -> Result<(), &'static str> {
    const TOO_LARGE: &str = "a value of more than 16,384 elements or bits";
    let mut repeat = |element, count: u64, stride: u64| {
        (count <= MAX_LEAVES).then_some(()).ok_or(TOO_LARGE)?;
        (0..count).try_for_each(|index| {
            add_leaves(m, element, offset.wrapping_add(index.wrapping_mul(stride)), all)
        })
    };
    let leaf = match m[ty] {
        TypeData::Void | TypeData::Label | TypeData::Metadata => return Ok(()),
        TypeData::Vector(vector) if vector.scalable => return Err("a scalable vector"),
        TypeData::Vector(vector) => {
            return repeat(vector.element, vector.len.into(), m.size_in_bits(vector.element));
        }
        TypeData::Array { element, .. } if m.is_sized(element) && m.alloc_size(element) == 0 => {
            return Ok(());
        }
        TypeData::Array { element, len } if m.is_sized(element) => {
            return repeat(element, len, m.alloc_size(element).wrapping_mul(8));
        }
        TypeData::Struct(ref fields) if m.is_sized(ty) => {
            let layout = m.struct_layout(ty);
            let mut placed = fields.fields.iter().zip(layout.offsets.iter());
            return placed.try_for_each(|(&field, at)| {
                add_leaves(m, field, offset.wrapping_add(at.wrapping_mul(8)), all)
            });
        }
        TypeData::Int { bits } if bits > MAX_WIDTH => return Err(TOO_LARGE),
        TypeData::Int { bits } => Leaf::int(bits),
        TypeData::Float(kind) if kind.bits() <= 64 => Leaf::of_float(kind),
        TypeData::Float(_) => return Err("a float of more than 64 bits"),
        TypeData::Ptr { space } => {
            Leaf { space: Some(space), ..Leaf::int(m.data_layout.pointer_bits(space)) }
        }
        TypeData::Token => Leaf::int(64),
        TypeData::Target(_) => return Err("an image or another type of the target's own"),
        _ => return Err("a value of this type"),
    };
    all.push(Leaf { offset, ..leaf });
    if all.len() as u64 > MAX_LEAVES { Err(TOO_LARGE) } else { Ok(()) }
}

/// The scalars of the member that `indices` pick, as a range of those of `ty`.
pub fn member(m: &Module, mut ty: Type, indices: &[u32]) -> std::ops::Range<usize> {
    let count = |ty| leaves(m, ty).map_or(0, |all| all.len());
    let mut start = 0;
    for &index in indices {
        let inner = m.element_type(ty, index.into()).unwrap_or(Type::VOID);
        start += match m.as_struct(ty) {
            Some(fields) => fields.fields[..index as usize].iter().map(|&it| count(it)).sum(),
            None => index as usize * count(inner),
        };
        ty = inner;
    }
    start..start + count(ty)
}
