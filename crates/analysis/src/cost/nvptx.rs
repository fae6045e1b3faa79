//! The instructions that need no code on NVPTX.

use wavepass_ir::{CastOp, Inst, Module, Op};

use super::addressing::Address;

/// `None` where NVPTX has no rule of its own.
pub(super) fn is_free(m: &Module, inst: Inst) -> Option<bool> {
    let source = *m.operands(inst).first()?;
    let (from, to) = (m.ty(source), m.ty(inst));
    match m[inst].op {
        Op::Gep(_) if source.as_global().is_some() => {
            Some(m.operands(inst)[1..].iter().all(|&index| m.is_null(index)))
        }
        Op::Gep(_) => Some(Address::of(m, inst).is_some_and(Address::is_displacement)),
        // Two 16-bit lanes share a register; wider lanes have one each.
        Op::Cast(CastOp::BitCast) if !m.is_int(from) && !m.is_int(to) => {
            let register =
                |ty| if m.is_vector(ty) { m.scalar_bits(ty).max(32) } else { m.scalar_bits(ty) };
            Some(register(from) == register(to))
        }
        Op::Cast(CastOp::ZExt | CastOp::SExt) => {
            let widths = (m.int_bits(from)?, m.int_bits(to)?);
            Some(
                matches!(m.op(source), Some(Op::Load(_)))
                    && matches!(widths, (8 | 16 | 32, 16 | 32 | 64)),
            )
        }
        Op::Cast(CastOp::Trunc) => {
            (m.int_bits(from) == Some(16) && m.int_bits(to)? > 1).then_some(true)
        }
        _ => None,
    }
}
