//! Proving that two values differ.

use wavepass_ir::{BinOp, CastOp, Flags, IntPredicate, Op, Value};

use super::{Facts, Lanes, strip_constant_offsets};
use crate::KnownBits;
use crate::pattern::{Inspect, find};

impl Facts<'_> {
    /// Whether `a != b` in every lane.
    pub fn are_different(self, a: Value, b: Value) -> bool {
        if a == b || self.ty(a) != self.ty(b) || self.is_too_deep() {
            return false;
        }
        if let Some((x, y)) = self.differing_inputs(a, b) {
            return self.deeper().are_different(x, y);
        }
        let known = if self.is_int_like(self.ty(a)) {
            self.bits_in(a, Lanes::ALL)
        } else {
            KnownBits::unknown(1)
        };
        self.are_different_phis(a, b)
            || self.is_changed_copy(a, b)
            || self.is_changed_copy(b, a)
            || (!known.is_unknown()
                && known.compare(IntPredicate::Ne, &self.bits_in(b, Lanes::ALL)) == Some(true))
            || self.walks_away_from(a, b)
            || self.walks_away_from(b, a)
            || self.are_tested_different(a, b)
    }

    /// The inputs in which `a` and `b` differ, if they apply the same one-to-one function to them.
    fn differing_inputs(self, a: Value, b: Value) -> Option<(Value, Value)> {
        let op = self.op(a).filter(|&op| self.op(b) == Some(op))?;
        if let Op::Cast(CastOp::ZExt | CastOp::SExt | CastOp::PtrToInt) = op {
            let (x, y) = (self.operand(a, 0), self.operand(b, 0));
            return (self.width(x) <= self.width(a)).then_some((x, y));
        }
        let ((op, a0, a1), (b0, b1)) = (self.as_binary(a)?, self.pair(b));
        let flagged = !(self.flags(a) & self.flags(b)).is_empty();
        let (on_left, on_right) = match op {
            BinOp::Add | BinOp::Xor | BinOp::Sub => (true, true),
            BinOp::Or => (flagged, flagged),
            BinOp::Mul => {
                (flagged && self.int_or_splat(a1).is_some_and(|factor| !factor.is_zero()), false)
            }
            _ => (flagged && op.is_shift(), false),
        };
        let crosswise = on_right && op.is_commutative();
        let options = [
            (on_right && a0 == b0, a1, b1),
            (on_left && a1 == b1, a0, b0),
            (crosswise && a0 == b1, a1, b0),
            (crosswise && a1 == b0, a0, b1),
        ];
        options.into_iter().find(|option| option.0).map(|(_, x, y)| (x, y))
    }

    fn are_different_phis(self, a: Value, b: Value) -> bool {
        let Some((a, b)) = self.as_phi(a).zip(self.as_phi(b)) else { return false };
        let mut recursions = 0;
        self.block_of(a) == self.block_of(b)
            && self.incoming(a).all(|(x, from)| {
                let Some(y) = self.incoming_value(b, from) else { return false };
                let are_ints = self.int_or_splat(x).is_some() && self.int_or_splat(y).is_some();
                recursions += u32::from(!are_ints);
                x != y
                    && (are_ints
                        || (recursions == 1 && self.at_end_of(from).deeper().are_different(x, y)))
            })
    }

    /// Whether `changed` is `value` after an operation that cannot leave it as it is.
    fn is_changed_copy(self, changed: Value, value: Value) -> bool {
        if let Some(offset) =
            find!(self, changed, sum(&value, offset) | xor(&value, offset) => offset)
        {
            return self.deeper().is_non_zero(offset);
        }
        if let Some((_, yes, no)) = self.as_select(changed) {
            return [yes, no].iter().all(|&arm| self.deeper().are_different(arm, value));
        }
        let scales = match self.as_binary(changed) {
            Some((BinOp::Mul, x, factor)) => {
                x == value && self.int_or_splat(factor).is_some_and(|c| c.active_bits() > 1)
            }
            Some((BinOp::Shl, x, amount)) => {
                x == value && self.int_or_splat(amount).is_some_and(|c| !c.is_zero())
            }
            _ => false,
        };
        scales && self.has_no_wrap_flag(changed) && self.deeper().is_non_zero(value)
    }

    /// Whether `next` steps through an object in a loop, away from `fixed`, which it starts at or past.
    fn walks_away_from(self, next: Value, fixed: Value) -> bool {
        let Some(phi) =
            find!(self, next, gep(_, phi(phi), constant(_)) if self.is_ptr(self.ty(next)) => phi)
        else {
            return false;
        };
        let start = match *self.operands(phi) {
            [start, again] | [again, start] if again == next => start,
            _ => return false,
        };
        let [(base, first), (previous, step), (other, limit)] = [start, next, fixed]
            .map(|pointer| strip_constant_offsets(self.m, pointer, Flags::INBOUNDS));
        let leaves = if step.is_negative() { first.sle(&limit) } else { first.sge(&limit) };
        previous == phi && base == other && !step.is_zero() && leaves
    }

    fn are_tested_different(self, a: Value, b: Value) -> bool {
        self.known_conditions(a).chain(self.known_conditions(b)).any(|(condition, holds)| {
            self.implied_compare(condition, holds, IntPredicate::Ne, a, b) == Some(true)
        })
    }
}
