//! A short cut for hash code, in which every question about bits would search far and find nothing.

use wavepass_ir::{BinOp, Intrinsic, Op, Value};

use super::{Facts, MAX_DEPTH};
use crate::pattern::Inspect;

impl Facts<'_> {
    /// Whether it is plain from its operations alone that nothing is known of a value's bits, nor
    /// of its sign bits. `false` says nothing.
    pub(super) fn is_scrambled(&self, value: Value) -> bool {
        self.is_scrambled_at(value, self.depth)
    }

    fn is_scrambled_at(&self, value: Value, depth: u32) -> bool {
        let Some(inst) = value.as_inst() else { return false };
        if depth >= MAX_DEPTH {
            return true;
        }
        let scrambled = |operand| self.is_scrambled_at(operand, depth + 1);
        // Logic between a value and itself plus a number has known bits, whatever the value.
        let is_offset = |x, y| matches!(self.as_binary(y), Some((BinOp::Add | BinOp::Sub, a, b)) if a == x || b == x);
        let are_unrelated = |a, b| !is_offset(a, b) && !is_offset(b, a);
        let (op, operands) = self.parts(inst);
        let by_operation = match (*op, operands) {
            (Op::Binary(BinOp::Add | BinOp::Sub), &[a, b]) => {
                self[inst].flags.is_empty() && a != b && (scrambled(b) || scrambled(a))
            }
            (Op::Binary(BinOp::Xor), &[a, b]) => {
                are_unrelated(a, b) && (scrambled(b) || scrambled(a))
            }
            (Op::Binary(BinOp::And | BinOp::Or), &[a, b]) => {
                self[inst].flags.is_empty() && are_unrelated(a, b) && scrambled(b) && scrambled(a)
            }
            (Op::Call(_), &[high, low, _, _]) => {
                matches!(self.called_intrinsic(inst), Some(Intrinsic::FSHL | Intrinsic::FSHR))
                    && self.attachments(inst).is_empty()
                    && super::value_attrs(self.m, value).all(|attrs| attrs.is_empty())
                    && scrambled(high)
                    && (high == low || scrambled(low))
            }
            _ => false,
        };
        by_operation && !self.may_be_tested(value)
    }
}
