//! The cost of an intrinsic that the back end rewrites as simpler operations.

use wavepass_ir::{BinOp, CastOp, Intrinsic as I};

use super::Pricer;
use super::intrinsics::Call;
use crate::lowering::{Action, Node};
use crate::shape::Shape;

impl Pricer<'_> {
    pub fn sum_of(&self, ops: &[BinOp], shape: Shape) -> u32 {
        ops.iter().map(|&op| self.binary(op, shape)).sum()
    }

    fn pick(&self, shape: Shape) -> u32 {
        self.select(shape, shape.is_vector())
    }

    pub fn compare_and_pick(&self, shape: Shape) -> u32 {
        self.compare(shape) + self.pick(shape)
    }

    /// `None` if it has no such rewrite.
    pub fn expansion(&self, call: Call) -> Option<u32> {
        use BinOp::*;
        let Call { intrinsic, result: shape, operand, .. } = call;
        let (flags, wide) = (shape.with_ints(1), shape.with_ints(2 * shape.lane.bits()));
        let instead = |intrinsic| self.intrinsic(Call { intrinsic, exists: false, ..call });
        let wide_product = |extension| {
            let casts = self.cast(extension, shape, wide) + self.cast(CastOp::Trunc, wide, shape);
            2 * casts + self.binary(Mul, wide)
        };
        let checked_product =
            |extension| wide_product(extension) + self.binary(LShr, wide) + self.compare(shape);
        let signed_check = || 2 * self.compare(shape) + self.binary(Xor, flags);
        let clamped = |conversion| {
            let bounds =
                self.on_operands(I::MINNUM, operand, 2) + self.on_operands(I::MAXNUM, operand, 2);
            bounds + self.cast(conversion, operand, shape)
        };
        let after_quieting = |node| {
            let registers = self.registers(shape);
            let is_native = self.lowering.action(node, registers.shape) == Action::Native;
            is_native.then(|| registers.count + 2 * self.on_operands(I::CANONICALIZE, shape, 1))
        };
        Some(match intrinsic {
            I::FMULADD => self.sum_of(&[FMul, FAdd], shape),
            I::SMIN | I::SMAX | I::UMIN | I::UMAX => self.compare_and_pick(shape),
            I::ABS => self.compare_and_pick(shape) + self.binary(Sub, shape),
            I::UADD_WITH_OVERFLOW => self.binary(Add, shape) + self.compare(shape),
            I::USUB_WITH_OVERFLOW => self.binary(Sub, shape) + self.compare(shape),
            I::SADD_WITH_OVERFLOW => self.binary(Add, shape) + signed_check(),
            I::SSUB_WITH_OVERFLOW => self.binary(Sub, shape) + signed_check(),
            I::UMUL_WITH_OVERFLOW => checked_product(CastOp::ZExt),
            I::SMUL_WITH_OVERFLOW => checked_product(CastOp::SExt) + self.binary(AShr, shape),
            I::UADD_SAT => instead(I::UADD_WITH_OVERFLOW) + self.pick(shape),
            I::USUB_SAT => instead(I::USUB_WITH_OVERFLOW) + self.pick(shape),
            I::SADD_SAT => {
                instead(I::SADD_WITH_OVERFLOW) + self.compare_and_pick(shape) + self.pick(shape)
            }
            I::SSUB_SAT => {
                instead(I::SSUB_WITH_OVERFLOW) + self.compare_and_pick(shape) + self.pick(shape)
            }
            I::UMUL_FIX => wide_product(CastOp::ZExt) + self.sum_of(&[LShr, Shl, Or], shape),
            I::SMUL_FIX => wide_product(CastOp::SExt) + self.sum_of(&[LShr, Shl, Or], shape),
            I::FPTOUI_SAT => clamped(CastOp::FPToUI),
            I::FPTOSI_SAT => clamped(CastOp::FPToSI) + self.compare(operand) + self.pick(shape),
            I::UCMP | I::SCMP => {
                let each = self.compare(operand) + self.cast(CastOp::ZExt, flags, shape);
                2 * each + self.binary(Sub, shape)
            }
            I::MINIMUMNUM => after_quieting(Node::FMINNUM_IEEE)?,
            I::MAXIMUMNUM => after_quieting(Node::FMAXNUM_IEEE)?,
            _ => return None,
        })
    }
}
