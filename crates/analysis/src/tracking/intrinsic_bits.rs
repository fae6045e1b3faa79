//! The known bits of a call of an intrinsic.

use wavepass_ir::{ApInt, BinOp, Intrinsic, Value};

use super::{Facts, Lanes};
use crate::pattern::{Inspect, MinMax};
use crate::{ConstantRange, KnownBits};

impl Facts<'_> {
    pub(super) fn bits_of_intrinsic(self, call: Value, lanes: Lanes) -> Option<KnownBits> {
        let (intrinsic, bits) = (self.called_intrinsic(call)?, self.width(call));
        let arg = |index| self.deeper().bits_in(self.operand(call, index), lanes);
        let flag = || self.operand(call, 1) == Value::TRUE;
        let at_most = |count: u32| {
            KnownBits::leading(bits, bits.saturating_sub(u32::BITS - count.leading_zeros()))
        };
        Some(match intrinsic {
            Intrinsic::ABS => arg(0).abs(flag()),
            Intrinsic::BITREVERSE => arg(0).map(ApInt::reverse_bits),
            Intrinsic::BSWAP => arg(0).map(ApInt::swap_bytes),
            Intrinsic::CTLZ => at_most(arg(0).one.leading_zeros().min(bits - u32::from(flag()))),
            Intrinsic::CTTZ => at_most(arg(0).one.trailing_zeros().min(bits - u32::from(flag()))),
            Intrinsic::CTPOP => at_most(arg(0).max().count_ones()),
            Intrinsic::FSHL | Intrinsic::FSHR => {
                let amount = self
                    .int_or_splat(self.operand(call, 2))?
                    .urem(&ApInt::new(bits, bits.into()))
                    .low_u64() as u32;
                let left = if intrinsic == Intrinsic::FSHL { amount } else { bits - amount };
                let high = arg(0);
                let low = if self.operand(call, 0) == self.operand(call, 1) {
                    high.clone()
                } else {
                    arg(1)
                };
                let mut known = high.map(|mask| mask.shl(left));
                known.learn(&low.map(|mask| mask.lshr(bits - left)));
                known
            }
            Intrinsic::UADD_SAT => arg(0).saturating(BinOp::Add, false, &arg(1)),
            Intrinsic::USUB_SAT => arg(0).saturating(BinOp::Sub, false, &arg(1)),
            Intrinsic::SADD_SAT => arg(0).saturating(BinOp::Add, true, &arg(1)),
            Intrinsic::SSUB_SAT => arg(0).saturating(BinOp::Sub, true, &arg(1)),
            Intrinsic::PTRMASK => arg(0).and(&arg(1).map(|mask| mask.zext_or_trunc(bits))),
            Intrinsic::VECTOR_REDUCE_XOR | Intrinsic::VECTOR_REDUCE_ADD => {
                let vector = self.operand(call, 0);
                let op =
                    if intrinsic == Intrinsic::VECTOR_REDUCE_XOR { BinOp::Xor } else { BinOp::Add };
                self.deeper()
                    .bits_in(vector, Lanes::ALL)
                    .repeated(op, self.fixed_lanes(self.ty(vector))?)
            }
            Intrinsic::VECTOR_REDUCE_AND
            | Intrinsic::VECTOR_REDUCE_OR
            | Intrinsic::VECTOR_REDUCE_UMAX
            | Intrinsic::VECTOR_REDUCE_UMIN
            | Intrinsic::VECTOR_REDUCE_SMAX
            | Intrinsic::VECTOR_REDUCE_SMIN
            | Intrinsic::VECTOR_REVERSE => self.deeper().bits_in(self.operand(call, 0), Lanes::ALL),
            Intrinsic::VSCALE => self.vscale_range(call).known_bits(),
            _ => {
                let kind = MinMax::of_intrinsic(intrinsic)?;
                let mut known = arg(0).min_max(kind, &arg(1));
                if let Some((_, low, high)) = self.as_signed_clamp(call) {
                    known.learn(&ConstantRange::inclusive(low, high).known_bits());
                }
                known
            }
        })
    }
}
