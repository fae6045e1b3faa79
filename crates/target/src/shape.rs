//! Types as a back end sees them: numbers and vectors of numbers, with pointers as integers.

use wavepass_ir::{FloatKind, Module, Type};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Lane {
    Int(u32),
    Float(u32),
    BFloat,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Shape {
    pub lane: Lane,
    /// `None` for a scalar.
    pub lanes: Option<u32>,
}

/// Larger values have no shape, which keeps every cost far from overflow.
const MAX_BITS: u64 = 1 << 16;

impl Lane {
    pub fn bits(self) -> u32 {
        match self {
            Lane::Int(bits) | Lane::Float(bits) => bits,
            Lane::BFloat => 16,
        }
    }
}

impl Shape {
    /// For a table, where 0 lanes stands for a scalar.
    pub const fn listed(lane: Lane, lanes: u32) -> Shape {
        Shape { lane, lanes: if lanes == 0 { None } else { Some(lanes) } }
    }

    pub fn of(m: &Module, ty: Type) -> Option<Shape> {
        let scalar = m.scalar_type(ty);
        let lane = match m.float_kind(scalar) {
            Some(FloatKind::BFloat) => Lane::BFloat,
            Some(kind) => Lane::Float(kind.bits()),
            None if m.is_int(scalar) || m.is_ptr(scalar) => {
                Lane::Int(m.size_in_bits(scalar) as u32)
            }
            None => return None,
        };
        let is_bounded = !m.is_scalable(ty) && m.size_in_bits(ty) <= MAX_BITS;
        is_bounded.then(|| Shape { lane, lanes: m.fixed_lanes(ty) })
    }

    pub fn is_vector(self) -> bool {
        self.lanes.is_some()
    }

    pub fn is_float(self) -> bool {
        !matches!(self.lane, Lane::Int(_))
    }

    pub fn len(self) -> u32 {
        self.lanes.unwrap_or(1)
    }

    pub fn bits(self) -> u32 {
        self.len() * self.lane.bits()
    }

    pub fn scalar(self) -> Shape {
        Shape { lanes: None, ..self }
    }

    pub fn with_len(self, len: u32) -> Shape {
        Shape { lanes: Some(len), ..self }
    }

    /// As many lanes, each an integer of this width.
    pub fn with_ints(self, bits: u32) -> Shape {
        Shape { lane: Lane::Int(bits), ..self }
    }
}
