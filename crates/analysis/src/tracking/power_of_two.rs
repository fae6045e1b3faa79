//! Proving that exactly one bit of a value is set.

use wavepass_ir::{
    ApInt, AttrKind, BinOp, CastOp, Flags, Inst, IntPredicate, Intrinsic, Op, Value,
};

use super::{Facts, MAX_DEPTH};
use crate::pattern::{Inspect, is};

impl Facts<'_> {
    /// Whether `value` is a power of two, or else zero if `or_zero` is set.
    pub fn is_power_of_two(self, value: Value, or_zero: bool) -> bool {
        if value.is_constant() {
            return self
                .every_int(value, &|int| int.is_power_of_two() || (or_zero && int.is_zero()));
        }
        let facts = self.about(value);
        (or_zero && self.width(value) == 1)
            || facts.is_tested_power_of_two(value, or_zero)
            || is!(self, value, shl(1, _) | lshr(SIGN, _))
            || (!self.is_too_deep() && facts.deeper().is_power_of_two_operation(value, or_zero))
    }

    fn is_tested_power_of_two(self, value: Value, or_zero: bool) -> bool {
        self.known_conditions(value).any(|(condition, holds)| {
            let Some((predicate, count, bound)) = self.as_icmp_with_int(condition) else {
                return false;
            };
            let counted = match if holds { predicate } else { predicate.inverse() } {
                IntPredicate::Eq => bound.is_one(),
                IntPredicate::Ult => or_zero && bound.to_u64() == Some(2),
                _ => false,
            };
            counted && is!(self, count, call(CTPOP, &value))
        })
    }

    fn is_power_of_two_operation(self, value: Value, or_zero: bool) -> bool {
        let operand = |index| self.is_power_of_two(self.operand(value, index), or_zero);
        let loses_nothing = or_zero || !self.trusted_flags(value).is_empty();
        let Some(inst) = value.as_inst() else { return false };
        match self[inst].op {
            Op::Cast(CastOp::ZExt) => operand(0),
            Op::Cast(CastOp::Trunc) => or_zero && operand(0),
            Op::Binary(BinOp::Shl | BinOp::LShr) => loses_nothing && operand(0),
            Op::Binary(BinOp::UDiv) => {
                self.trusted_flags(value).contains(Flags::EXACT) && operand(0)
            }
            Op::Binary(BinOp::Mul) => {
                operand(1) && operand(0) && (or_zero || self.is_non_zero(value))
            }
            Op::Binary(BinOp::And) if is!(self, value, and(x, neg(x))) => {
                or_zero || self.is_non_zero(self.operand(value, 0))
            }
            Op::Binary(BinOp::And) => or_zero && (operand(1) || operand(0)),
            Op::Binary(BinOp::Add) if loses_nothing => {
                if is!(self, value, add(and(x, _), x) if self.is_power_of_two(x, or_zero)) {
                    return true;
                }
                let [left, right] = [0, 1].map(|index| self.known_bits(self.operand(value, index)));
                let has_one = or_zero || left.is_non_zero() || right.is_non_zero();
                (has_one && left.max().or(&right.max()).is_power_of_two())
                    || ((or_zero || self.has_flags(value, Flags::NUW))
                        && is!(self, value, add(lshr(-1, _), 1)))
            }
            Op::Select => operand(1) && operand(2),
            Op::Phi => self.is_power_of_two_phi(inst, or_zero),
            Op::Call(_) => match self.called_intrinsic(value) {
                Some(Intrinsic::BITREVERSE | Intrinsic::BSWAP) => operand(0),
                Some(Intrinsic::FSHL | Intrinsic::FSHR) => {
                    self.operand(value, 0) == self.operand(value, 1) && operand(0)
                }
                Some(Intrinsic::VSCALE) => self
                    .function_of(inst)
                    .is_some_and(|f| self.function_has_attr(f, AttrKind::VScaleRange)),
                _ => self.as_min_max_call(value).is_some() && operand(1) && operand(0),
            },
            _ => false,
        }
    }

    fn is_power_of_two_phi(self, phi: Inst, or_zero: bool) -> bool {
        if let Some(found) = self.recurrence(phi.into())
            && (found.op == BinOp::Mul || self.operand(found.next, 0) == phi)
            && self
                .at_end_of(self.incoming_block(phi, found.start_index))
                .is_power_of_two(found.start, or_zero)
            && (or_zero || !self.trusted_flags(found.next).is_empty())
        {
            let positive = self.every_int(found.start, &ApInt::is_strictly_positive);
            let keeps = match found.op {
                BinOp::Shl | BinOp::LShr => true,
                BinOp::AShr => positive,
                BinOp::Mul => self.is_power_of_two(found.step, or_zero),
                BinOp::UDiv | BinOp::SDiv => {
                    (positive || found.op == BinOp::UDiv) && self.is_power_of_two(found.step, false)
                }
                _ => false,
            };
            if keeps {
                return true;
            }
        }
        let facts = self.at_depth(self.depth.max(MAX_DEPTH - 1));
        self.incoming(phi).all(|(value, from)| {
            value == phi || facts.at_end_of(from).is_power_of_two(value, or_zero)
        })
    }
}
