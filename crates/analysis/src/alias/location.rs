//! A place in memory: where it starts, how far it reaches, and what its metadata says.

use wavepass_ir::{
    AttrKind, AttrPlace, Inst, Intrinsic, Md, MdKind, MemoryEffects, MemoryKind, ModRef, Module,
    Op, Type, Value,
};

use super::{access_through, pointer_operands};
use crate::tracking::object_size;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    pub pointer: Value,
    pub size: Size,
    pub tags: Tags,
}

/// The bytes that an access touches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Size {
    Exactly(u64),
    AtMost(u64),
    /// Any from the pointer on.
    Onward,
    /// Any in the pointer's object.
    Around,
}

impl Size {
    pub fn of_type(m: &Module, ty: Type) -> Self {
        if m.is_scalable(ty) { Self::Onward } else { Self::Exactly(m.store_size(ty)) }
    }

    pub fn bound(self) -> Option<u64> {
        match self {
            Self::Exactly(bytes) | Self::AtMost(bytes) => Some(bytes),
            Self::Onward | Self::Around => None,
        }
    }

    pub fn exact(self) -> Option<u64> {
        self.bound().filter(|_| matches!(self, Self::Exactly(_)))
    }
}

/// The metadata of an access that bears on aliasing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Tags {
    /// `!tbaa`
    pub ty: Option<Md>,
    /// `!alias.scope`
    pub scopes: Option<Md>,
    /// `!noalias`
    pub apart_from: Option<Md>,
}

impl Tags {
    pub fn of(m: &Module, inst: Inst) -> Self {
        let [ty, scopes, apart_from] = [MdKind::TBAA, MdKind::ALIAS_SCOPE, MdKind::NOALIAS]
            .map(|kind| m.attachment(inst, kind));
        Self { ty, scopes, apart_from }
    }
}

impl Location {
    pub fn new(pointer: Value, size: Size) -> Self {
        Self { pointer, size, tags: Tags::default() }
    }

    /// All of the object that `pointer` points into.
    pub fn around(pointer: Value) -> Self {
        Self::new(pointer, Size::Around)
    }

    /// What a load, a store, an atomic or a `va_arg` touches.
    pub fn of(m: &Module, inst: Inst) -> Option<Self> {
        let (pointer, size) = match m[inst].op {
            Op::VaArg => (m.operand(inst, 0), Size::Onward),
            _ => (m.accessed_pointer(inst)?, Size::of_type(m, m.accessed_type(inst)?)),
        };
        Some(Self { pointer, size, tags: Tags::of(m, inst) })
    }

    /// The one place that `inst` may write to, if there is just one.
    pub fn written_by(m: &Module, inst: Inst) -> Option<Self> {
        if m[inst].op.call_site().is_none() {
            return Self::of(m, inst).filter(|_| m.may_write_memory(inst));
        }
        let writes = m.call_memory(inst) & MemoryEffects::WRITE;
        let is_plain = writes.may_write() && m.bundles(inst).next().is_none();
        (is_plain && writes.is_confined_to(MemoryKind::Argument)).then_some(())?;
        let mut targets = pointer_operands(m, inst)
            .filter(|&index| access_through(m, inst, index).contains(ModRef::WRITE))
            .filter(|&index| {
                !m.call_has_attr_at(inst, AttrPlace::Param(index), AttrKind::ReadOnly)
            });
        let first = Self::of_argument(m, inst, targets.next()?);
        targets.try_fold(first, |all, index| {
            (m.operand(inst, index) == all.pointer).then_some(Self { size: Size::Around, ..all })
        })
    }

    /// What `call` may touch through its operand `index`.
    pub fn of_argument(m: &Module, call: Inst, index: usize) -> Self {
        use Intrinsic as I;
        let pointer = m.operand(call, index);
        let length = |at| m.as_u64(m.operand(call, at)).map_or(Size::Onward, Size::Exactly);
        let at_most = |ty| Size::of_type(m, ty).bound().map_or(Size::Onward, Size::AtMost);
        let size = match m.called_intrinsic(call).filter(|_| index < m.call_args(call).len()) {
            Some(
                I::MEMSET
                | I::MEMSET_INLINE
                | I::MEMCPY
                | I::MEMCPY_INLINE
                | I::MEMMOVE
                | I::MEMCPY_ELEMENT_UNORDERED_ATOMIC
                | I::MEMMOVE_ELEMENT_UNORDERED_ATOMIC
                | I::MEMSET_ELEMENT_UNORDERED_ATOMIC,
            ) => length(2),
            Some(I::LIFETIME_START | I::LIFETIME_END) => {
                object_size(m, pointer).map_or(Size::Onward, Size::Exactly)
            }
            Some(I::INVARIANT_START) => length(0),
            Some(I::INVARIANT_END) if index == 0 => Size::Exactly(0),
            Some(I::INVARIANT_END) => length(1),
            Some(I::MASKED_LOAD) => at_most(m.ty(call)),
            Some(I::MASKED_STORE) => at_most(m.ty(m.operand(call, 0))),
            _ => Size::Around,
        };
        Self { pointer, size, tags: Tags::of(m, call) }
    }

    pub(super) fn at(self, pointer: Value) -> Self {
        Self::new(pointer, self.size)
    }
}
