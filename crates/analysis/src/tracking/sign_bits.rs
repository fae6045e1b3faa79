//! How many copies of its sign bit an integer has.

use wavepass_ir::{ApInt, BinOp, CastOp, Intrinsic, Op, Value};

use super::{Facts, Lanes};
use crate::pattern::{Inspect, find};

impl Facts<'_> {
    /// At least 1, for the sign bit itself.
    pub fn sign_bits(self, value: Value) -> u32 {
        self.about(value).sign_bits_in(value, Lanes::ALL)
    }

    /// The most bits that `value` needs as a signed number.
    pub fn significant_bits(self, value: Value) -> u32 {
        self.width(value) - self.sign_bits(value) + 1
    }

    fn sign_bits_in(self, value: Value, lanes: Lanes) -> u32 {
        if self.is_too_deep() || self.is_scrambled(value) {
            return 1;
        }
        let structural = self.sign_bits_of_operation(value, lanes).unwrap_or(1);
        // For these LLVM does not go on to the known bits, which can tell lanes apart.
        let is_final = matches!(
            self.op(value),
            Some(Op::ExtractElement | Op::Cast(CastOp::SExt | CastOp::Trunc))
        );
        if structural == self.width(value) || is_final {
            return structural;
        }
        structural.max(self.bits_in(value, lanes).sign_bits())
    }

    fn sign_bits_of_operation(self, value: Value, lanes: Lanes) -> Option<u32> {
        let bits = self.width(value);
        let of = |operand| self.deeper().sign_bits_in(operand, lanes);
        let operand = |index| of(self.operand(value, index));
        // LLVM follows lanes through shuffles and constants only.
        if let Some(sources) = lanes
            .sources(self.m, value)
            .filter(|_| self.as_shuffle(value).is_some() || self.is_immediate(value))
        {
            return sources
                .iter()
                .map(|&(source, lanes)| {
                    self.as_int(source)
                        .map_or_else(|| self.deeper().sign_bits_in(source, lanes), ApInt::sign_bits)
                })
                .min();
        }
        if let Some((_, low, high)) = self.as_signed_clamp(value) {
            return Some(low.sign_bits().min(high.sign_bits()));
        }
        match self.op(value)? {
            Op::Cast(CastOp::SExt | CastOp::Trunc) => (operand(0) + bits)
                .checked_sub(self.width(self.operand(value, 0)))
                .filter(|&n| n > 0),
            Op::Binary(op) => {
                self.sign_bits_of_binary(value, op, &operand).map(|n| n.clamp(1, bits))
            }
            Op::ExtractElement => {
                Some(self.deeper().sign_bits_in(self.operand(value, 0), Lanes::ALL))
            }
            Op::Cast(CastOp::BitCast) => {
                // The pieces of lanes that are all signs are all signs.
                let source = Some(self.operand(value, 0))
                    .filter(|&x| self.is_int_like(self.ty(x)) && self.is_vector(self.ty(x)))?;
                let wide = self.width(source);
                (wide.is_multiple_of(bits)
                    && self.deeper().sign_bits_in(source, Lanes::ALL) == wide)
                    .then_some(bits)
            }
            Op::Select => Some(operand(1).min(operand(2))),
            Op::Phi if self.operands(value).len() <= 4 => {
                let entries = self.incoming(value.as_inst()?);
                entries
                    .map(|(entry, from)| self.at_end_of(from).deeper().sign_bits_in(entry, lanes))
                    .min()
            }
            Op::Call(_) if self.called_intrinsic(value)? == Intrinsic::ABS => {
                Some((operand(0) - 1).max(1))
            }
            _ => None,
        }
    }

    fn sign_bits_of_binary(
        self,
        value: Value,
        op: BinOp,
        operand: &dyn Fn(usize) -> u32,
    ) -> Option<u32> {
        let (bits, (left, right)) = (self.width(value), self.pair(value));
        let constant = self.int_or_splat(right);
        let amount = constant.as_ref().and_then(ApInt::to_u32).filter(|&amount| amount < bits);
        let positive = constant.filter(ApInt::is_strictly_positive);
        let both = || Some(operand(1)).filter(|&n| n > 1).map(|n| n.min(operand(0)));
        let is_bit = |x| self.deeper().known_bits(x).active_bits() <= 1;
        match op {
            BinOp::SDiv => Some(positive?.log2()? + operand(0)),
            BinOp::SRem => {
                Some(operand(0).max(positive.map_or(1, |divisor| bits - divisor.ceil_log2())))
            }
            BinOp::AShr => Some(operand(0) + amount.unwrap_or(0)),
            // An extension whose zeros are all shifted out may as well have copied the sign.
            BinOp::Shl => {
                match find!(self, left, zext(x) if bits - self.width(x) <= amount? => x) {
                    Some(x) => {
                        (self.deeper().sign_bits(x) + bits - self.width(x)).checked_sub(amount?)
                    }
                    None => amount.and_then(|amount| operand(0).checked_sub(amount)),
                }
            }
            BinOp::And | BinOp::Or | BinOp::Xor => both(),
            BinOp::Add if self.is_ones(right) && is_bit(left) => Some(bits),
            BinOp::Add if self.is_ones(right) && self.deeper().is_non_negative(left) => {
                Some(operand(0))
            }
            BinOp::Sub if self.is_null(left) && is_bit(right) => Some(bits),
            BinOp::Sub if self.is_null(left) && self.deeper().is_non_negative(right) => {
                Some(operand(1))
            }
            BinOp::Add | BinOp::Sub => Some(both()? - 1),
            BinOp::Mul => (operand(0) + operand(1)).checked_sub(bits + 1),
            _ => None,
        }
    }

    /// A signed minimum of a maximum, or the reverse: the input and its two bounds.
    pub(super) fn as_signed_clamp(&self, value: Value) -> Option<(Value, ApInt, ApInt)> {
        find! {
            self, value,
            smin(smax(x, int(low)), int(high)) | smax(smin(x, int(high)), int(low))
                if low.sle(&high) => (x, low, high)
        }
    }
}
