//! What can be told of an instruction before it runs.

use wavepass_analysis::tracking::{Denormals, denormal_mode};
use wavepass_ir::{Flags, FloatKind, Inst, MdKind, Module, Value};

use crate::ops::float::Floats;
use crate::shape::leaves;
use crate::stop::Stopping;
use crate::{Leaf, Stop};

#[derive(Clone, Copy)]
pub struct Site<'m> {
    pub m: &'m Module,
    pub inst: Inst,
}

impl Site<'_> {
    pub fn operand(self, index: usize) -> Value {
        self.m.operand(self.inst, index)
    }

    pub fn flags(self) -> Flags {
        self.m[self.inst].flags
    }

    pub fn shape(self, value: impl Into<Value>) -> Stopping<Vec<Leaf>> {
        leaves(self.m, self.m.ty(value.into())).map_err(Stop::not_modelled)
    }

    /// The width of the result's first scalar.
    pub fn width(self) -> u32 {
        self.shape(self.inst).ok().and_then(|shape| Some(shape.first()?.width)).unwrap_or(1)
    }

    pub fn float_kind(self, value: impl Into<Value>) -> Option<FloatKind> {
        self.m.float_kind(self.m.scalar_type(self.m.ty(value.into())))
    }

    /// How the instruction treats `value`, which is a float or a vector of them.
    pub fn floats(self, value: impl Into<Value>) -> Floats {
        let kind = self.float_kind(value).unwrap_or(FloatKind::Double);
        let mode = denormal_mode(self.m, self.m.function_of(self.inst), kind);
        Floats {
            kind,
            flags: self.flags(),
            flushes: mode != (Denormals::Ieee, Denormals::Ieee),
            is_approximate: self.m.attachment(self.inst, MdKind::FPMATH).is_some(),
        }
    }

    /// The address space of an operand that is a pointer.
    pub fn space(self, index: usize) -> u32 {
        self.m.address_space(self.m.scalar_type(self.m.ty(self.operand(index)))).unwrap_or(0)
    }
}
