//! What an instruction may do besides yielding a value.

use super::Op;
use crate::{AttrKind, Inst, Intrinsic, Module, Type, Value};

impl Module {
    pub fn may_read_memory(&self, inst: Inst) -> bool {
        match self[inst].op {
            Op::Store(access) => !access.is_unordered(),
            Op::Load(_) => true,
            Op::Call(_) | Op::Invoke(_) | Op::CallBr(_) => self.call_memory(inst).may_read(),
            op => reads_and_writes(op),
        }
    }

    pub fn may_write_memory(&self, inst: Inst) -> bool {
        match self[inst].op {
            Op::Load(access) => !access.is_unordered(),
            Op::Store(_) => true,
            Op::Call(_) | Op::Invoke(_) | Op::CallBr(_) => self.call_memory(inst).may_write(),
            op => reads_and_writes(op),
        }
    }

    pub fn may_access_memory(&self, inst: Inst) -> bool {
        self.may_read_memory(inst) || self.may_write_memory(inst)
    }

    /// Whether an exception may leave the function from `inst`.
    pub fn may_throw(&self, inst: Inst) -> bool {
        match self[inst].op {
            Op::Call(_) => !self.call_has_attr(inst, AttrKind::NoUnwind),
            Op::CleanupRet => self.successor_count(inst) == 0,
            Op::CatchSwitch { has_unwind } => !has_unwind,
            Op::Resume => true,
            Op::Invoke(_) => self
                .first_non_phi(self.successor(inst, 1))
                .is_some_and(|pad| self.lets_through(pad)),
            _ => false,
        }
    }

    /// Whether `pad` is a landing pad that some exception passes by.
    fn lets_through(&self, pad: Inst) -> bool {
        let catches_all = |&clause: &Value| match self.element_count(self.ty(clause)) {
            Some(filtered) => filtered == 0,
            None => self.is_null(clause),
        };
        self[pad].op == Op::LandingPad { cleanup: false }
            && !self.operands(pad).iter().any(catches_all)
    }

    pub fn will_return(&self, inst: Inst) -> bool {
        match self[inst].op {
            Op::Store(access) => !access.volatile,
            Op::Call(_) | Op::Invoke(_) | Op::CallBr(_) => {
                self.call_has_attr(inst, AttrKind::WillReturn)
            }
            _ => true,
        }
    }

    pub fn may_have_side_effects(&self, inst: Inst) -> bool {
        self.may_write_memory(inst) || self.may_throw(inst) || !self.will_return(inst)
    }

    pub fn is_convergent(&self, inst: Inst) -> bool {
        self[inst].op.call_site().is_some() && self.call_has_attr(inst, AttrKind::Convergent)
    }

    pub fn is_atomic(&self, inst: Inst) -> bool {
        let op = self[inst].op;
        matches!(op, Op::Fence { .. }) || op.access().is_some_and(|access| access.is_atomic())
    }

    pub fn is_volatile(&self, inst: Inst) -> bool {
        let flag = match self.called_intrinsic(inst) {
            Some(
                Intrinsic::MEMCPY
                | Intrinsic::MEMCPY_INLINE
                | Intrinsic::MEMMOVE
                | Intrinsic::MEMSET
                | Intrinsic::MEMSET_INLINE
                | Intrinsic::MATRIX_COLUMN_MAJOR_STORE,
            ) => 3,
            Some(Intrinsic::MATRIX_COLUMN_MAJOR_LOAD) => 2,
            _ => return self[inst].op.access().is_some_and(|access| access.volatile),
        };
        self.operand(inst, flag) == Value::TRUE
    }

    pub fn is_lifetime_marker(&self, inst: Inst) -> bool {
        matches!(
            self.called_intrinsic(inst),
            Some(Intrinsic::LIFETIME_START | Intrinsic::LIFETIME_END)
        )
    }

    /// The address that a load, a store or an atomic touches.
    pub fn accessed_pointer(&self, inst: Inst) -> Option<Value> {
        let op = self[inst].op;
        op.access().map(|_| self.operand(inst, usize::from(matches!(op, Op::Store(_)))))
    }

    /// The type that a load, a store or an atomic moves.
    pub fn accessed_type(&self, inst: Inst) -> Option<Type> {
        match self[inst].op {
            Op::Load(_) | Op::AtomicRmw(..) => Some(self.ty(inst)),
            Op::Store(_) => Some(self.ty(self.operand(inst, 0))),
            Op::CmpXchg { .. } => Some(self.ty(self.operand(inst, 1))),
            _ => None,
        }
    }

    /// Whether `inst` is an alloca of constant size in the entry block.
    pub fn is_static_alloca(&self, inst: Inst) -> bool {
        matches!(self[inst].op, Op::Alloca { in_alloca: false, .. })
            && self.as_int(self.operand(inst, 0)).is_some()
            && self.is_entry_block(self.block_of(inst))
    }

    /// Whether `inst` can carry fast-math flags.
    pub fn is_fp_math(&self, inst: Inst) -> bool {
        use super::CastOp::{FPExt, FPTrunc};
        match self[inst].op {
            Op::FNeg | Op::FCmp(_) | Op::Cast(FPExt | FPTrunc) => true,
            Op::Binary(op) => op.is_float(),
            Op::Phi | Op::Select | Op::Call(_) => self.takes_fast_math(self.ty(inst)),
            _ => false,
        }
    }
}

fn reads_and_writes(op: Op) -> bool {
    matches!(
        op,
        Op::VaArg
            | Op::Fence { .. }
            | Op::CmpXchg { .. }
            | Op::AtomicRmw(..)
            | Op::CatchPad
            | Op::CatchRet
    )
}
