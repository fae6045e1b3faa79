//! How a value is cut up or widened to fit AMDGPU registers.

use wavepass_ir::{FloatKind, Module, Type};

use super::Pricer;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Lane {
    Int(u32),
    Float(u32),
    BFloat,
}

/// A scalar or a vector, with pointers taken as integers.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) struct Shape {
    pub lane: Lane,
    /// `None` for a scalar.
    pub lanes: Option<u32>,
}

/// What holds a value once its type is legal.
#[derive(Clone, Copy)]
pub(super) struct Registers {
    pub count: u32,
    pub shape: Shape,
}

/// How the back end deals with an operation on a legal type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Lowering {
    Native,
    Custom,
    Expanded,
}

/// Larger values are not priced, which keeps every cost far from overflow.
const MAX_BITS: u64 = 1 << 16;

impl Shape {
    pub fn of(m: &Module, ty: Type) -> Option<Shape> {
        let scalar = m.scalar_type(ty);
        let lane = match m.float_kind(scalar) {
            Some(FloatKind::BFloat) => Lane::BFloat,
            Some(_) => Lane::Float(m.scalar_bits(scalar)),
            None if m.is_int(scalar) || m.is_ptr(scalar) => {
                Lane::Int(m.size_in_bits(scalar) as u32)
            }
            None => return None,
        };
        let is_priced = !m.is_scalable(ty) && m.size_in_bits(ty) <= MAX_BITS;
        is_priced.then(|| Shape { lane, lanes: m.fixed_lanes(ty) })
    }

    pub fn is_vector(self) -> bool {
        self.lanes.is_some()
    }

    pub fn len(self) -> u32 {
        self.lanes.unwrap_or(1)
    }

    pub fn lane_bits(self) -> u32 {
        match self.lane {
            Lane::Int(bits) | Lane::Float(bits) => bits,
            Lane::BFloat => 16,
        }
    }

    pub fn total_bits(self) -> u32 {
        self.len() * self.lane_bits()
    }

    pub fn scalar(self) -> Shape {
        Shape { lanes: None, ..self }
    }

    pub fn with_len(self, len: u32) -> Shape {
        Shape { lanes: Some(len), ..self }
    }
}

impl Registers {
    /// Register tuples past 256 bits are discouraged by counting them several times.
    pub fn weight(self) -> u32 {
        let bits = self.shape.total_bits();
        self.count + if bits > 256 { bits.div_ceil(256) } else { 0 }
    }
}

impl Pricer<'_> {
    pub fn registers(&self, mut shape: Shape) -> Registers {
        let mut count = 1;
        while let Some(len) = shape.lanes {
            if self.is_legal_vector(shape) {
                return Registers { count, shape };
            }
            shape = match len {
                1 => shape.scalar(),
                _ if len.is_power_of_two() => {
                    count *= 2;
                    shape.with_len(len / 2)
                }
                _ => shape.with_len(len.next_power_of_two()),
            };
        }
        let narrowest = if self.has_16_bit() { 16 } else { 32 };
        shape.lane = match shape.lane {
            Lane::Int(1) => shape.lane,
            Lane::Int(bits) | Lane::Float(bits) if bits > 64 => {
                count *= bits.next_power_of_two() / 64;
                Lane::Int(64)
            }
            Lane::Int(bits) => Lane::Int(bits.next_power_of_two().max(narrowest)),
            Lane::Float(16) | Lane::BFloat if !self.has_16_bit() => Lane::Float(32),
            lane => lane,
        };
        Registers { count, shape }
    }

    pub fn is_legal_vector(&self, shape: Shape) -> bool {
        match shape.lane_bits() {
            16 => self.has_16_bit() && matches!(shape.len(), 2 | 4 | 8 | 16 | 32),
            32 => matches!(shape.len(), 2..=12 | 16 | 32),
            64 => matches!(shape.len(), 2..=4 | 8 | 16),
            _ => false,
        }
    }
}
