//! The intrinsics that fill, copy or move a run of bytes.

use wavepass_analysis::alias::Location;
use wavepass_ir::{Align, AttrPlace, Inst, Intrinsic, Module, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Fill,
    Copy,
    Move,
}

/// A call of one of them, as it was when this was made. Those on atomic elements are not counted.
#[derive(Clone, Copy)]
pub struct Transfer {
    pub call: Inst,
    pub kind: Kind,
    pub target: Value,
    /// A pointer, or the byte of a fill.
    pub source: Value,
    pub length: Value,
}

impl Transfer {
    pub fn of(m: &Module, call: Inst) -> Option<Self> {
        let kind = match m.called_intrinsic(call)? {
            Intrinsic::MEMSET | Intrinsic::MEMSET_INLINE => Kind::Fill,
            Intrinsic::MEMCPY | Intrinsic::MEMCPY_INLINE => Kind::Copy,
            Intrinsic::MEMMOVE => Kind::Move,
            _ => return None,
        };
        let [target, source, length] = [0, 1, 2].map(|index| m.operand(call, index));
        Some(Self { call, kind, target, source, length })
    }

    pub fn of_kind(m: &Module, call: Inst, kind: Kind) -> Option<Self> {
        Self::of(m, call).filter(|it| it.kind == kind)
    }

    pub fn written(self, m: &Module) -> Location {
        Location::of_argument(m, self.call, 0)
    }

    pub fn read(self, m: &Module) -> Location {
        Location::of_argument(m, self.call, 1)
    }
}

/// What the attributes of `call` say of its argument `index`.
pub fn argument_align(m: &Module, call: Inst, index: usize) -> Option<Align> {
    m.attrs_at(m.call_site(call).attrs, AttrPlace::Param(index)).align()
}
