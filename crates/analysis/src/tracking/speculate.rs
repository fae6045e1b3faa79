//! Whether an instruction may run where it did not, and whether execution gets past it.

use wavepass_ir::{AttrKind, AttrPlace, BinOp, Inst, Module, Op};

use super::{Facts, Query, are_loads_watched};

/// Whether the next instruction, or a successor, is sure to run after `inst`.
pub fn always_continues(m: &Module, inst: Inst) -> bool {
    !matches!(m[inst].op, Op::Ret | Op::Unreachable | Op::CatchPad)
        && !m.may_throw(inst)
        && m.will_return(inst)
}

/// Whether `inst` has no effect and no undefined behaviour, whatever guarded it before.
pub fn is_safe_to_speculate(m: &Module, inst: Inst) -> bool {
    Query::default().facts(m).may_speculate(inst)
}

impl Facts<'_> {
    /// The same, if it is to run at the context.
    pub fn may_speculate(self, inst: Inst) -> bool {
        let m = self.m;
        let constant = |index| m.int_or_splat(m.operand(inst, index));
        match m[inst].op {
            Op::Binary(BinOp::UDiv | BinOp::URem) => {
                constant(1).is_some_and(|divisor| !divisor.is_zero())
            }
            Op::Binary(BinOp::SDiv | BinOp::SRem) => constant(1).is_some_and(|divisor| {
                !divisor.is_zero()
                    && (!divisor.is_all_ones() || constant(0).is_some_and(|x| !x.is_signed_min()))
            }),
            Op::Load(access) => {
                let ty = m.ty(inst);
                access.is_unordered()
                    && !are_loads_watched(m, inst)
                    && !m.is_scalable(ty)
                    && self.is_readable(m.operand(inst, 0), access.align, m.store_size(ty))
            }
            Op::Call(_) => m.called_function(inst).is_some_and(|callee| {
                m.attrs_at(m[callee].attrs, AttrPlace::Function).has(AttrKind::Speculatable)
            }),
            Op::Binary(_)
            | Op::FNeg
            | Op::Cast(_)
            | Op::ICmp(_)
            | Op::FCmp(_)
            | Op::Gep(_)
            | Op::Select
            | Op::Freeze
            | Op::ExtractElement
            | Op::InsertElement
            | Op::ShuffleVector(_)
            | Op::ExtractValue(_)
            | Op::InsertValue(_) => true,
            _ => false,
        }
    }
}
