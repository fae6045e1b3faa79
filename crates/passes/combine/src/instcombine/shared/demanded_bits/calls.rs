//! The bits that intrinsics need of their arguments.

use wavepass_analysis::KnownBits;

use super::{Demand, Step};
use crate::instcombine::prelude::*;

impl Demand<'_, '_> {
    pub(super) fn call(&mut self, call: Value, intrinsic: Intrinsic, demanded: &ApInt) -> Step {
        let (x, bits) = (self.c.operand(call, 0), demanded.bits());
        let ignores_low = |count: &dyn Fn(&ApInt) -> u32| is!(self.c, self.c.operand(call, 1), int(k) if count(&k) <= demanded.trailing_zeros());
        match intrinsic {
            Intrinsic::ABS if demanded.is_one() => Err(x),
            Intrinsic::UMAX if ignores_low(&ApInt::active_bits) => Err(x),
            Intrinsic::UMIN if ignores_low(&|k| k.not().active_bits()) => Err(x),
            Intrinsic::CTPOP
                if demanded.is_one()
                    && bits.is_multiple_of(2)
                    && let Some(x) = find!(self.c, x, not(x) => x) =>
            {
                self.beside(call, &|c| emit!(c, ctpop(x)))
            }
            Intrinsic::BSWAP
                if demanded.log2().map(|top| top / 8) == Some(demanded.trailing_zeros() / 8) =>
            {
                let (above, below) =
                    (demanded.leading_zeros() & !7, demanded.trailing_zeros() & !7);
                self.in_place_of(call, &|c| {
                    c.emit(if above > below { LShr } else { Shl }, x, above.abs_diff(below))
                })
            }
            Intrinsic::FSHL | Intrinsic::FSHR
                if let Some(n) = self.c.int_or_splat(self.c.operand(call, 2)) =>
            {
                let n = n.urem(&ApInt::new(bits, bits.into())).low_u64() as u32;
                self.funnel_shift(
                    call,
                    if intrinsic == Intrinsic::FSHL { n } else { bits - n },
                    demanded,
                )
            }
            Intrinsic::PTRMASK => self.pointer_mask(call, demanded),
            _ => Ok(self.facts().known_bits(call)),
        }
    }

    fn funnel_shift(&mut self, call: Value, left: u32, demanded: &ApInt) -> Step {
        let ((x, y), right) = (self.c.pair(call), demanded.bits() - left);
        let needed = [demanded.lshr(left), demanded.shl(right)];
        let (high, low) = if x == y {
            // A rotation stays one, unless a side is as good as constant.
            let known = self.facts().at_depth(self.depth + 1).known_bits(x);
            if let Some(side) = needed
                .iter()
                .position(|bits| bits.is_subset_of(&known.known()))
                .filter(|_| !x.is_constant())
            {
                self.set_constant(call, side, known.one.clone())?;
            }
            (known.clone(), known)
        } else {
            let halves = self
                .deeper(call, 0, &needed[0])
                .and_then(|high| Ok((high, self.deeper(call, 1, &needed[1])?)));
            halves.inspect_err(|_| {
                call.as_inst().into_iter().for_each(|call| self.c.drop_poison_promises(call))
            })?
        };
        let mut known = high.map(|mask| mask.shl(left));
        known.learn(&low.map(|mask| mask.lshr(right)));
        Ok(known)
    }

    fn pointer_mask(&mut self, call: Value, demanded: &ApInt) -> Step {
        let (pointer, mask) = self.c.pair(call);
        let address = self.deeper(call, 0, demanded)?;
        let needed = demanded.and(&address.max()).zext_or_trunc(self.c.width(mask));
        let kept = self.deeper(call, 1, &needed)?.map(|bits| bits.zext_or_trunc(demanded.bits()));
        let known = address.and(&kept);
        if demanded.is_subset_of(&known.zero) && !self.c.is_zero(mask) {
            self.set_constant(call, 1, ApInt::zero(needed.bits()))?;
        }
        if demanded.is_subset_of(&kept.one.or(&address.zero)) {
            return Err(pointer);
        }
        self.shrink(call, 1, &needed)?;
        self.trim_offset(call).map(|()| known)
    }

    /// An offset needs no bits that the mask clears, if they lie below the alignment of its base.
    fn trim_offset(&mut self, call: Value) -> Step<()> {
        let Some((gep, base, offset, mask)) = find!(self.c, call, call(_, gep @ gep(source, base, int(offset)), int(mask))
            if source == Type::I8 && offset.bits() == mask.bits() && self.c.is_ptr(self.c.ty(gep)) => (gep, base, offset, mask))
        else {
            return Ok(());
        };
        let known: KnownBits = self.facts().at_depth(self.depth + 1).known_bits(base);
        let trimmed =
            offset.and(&mask.or(
                &ApInt::low_bits_set(mask.bits(), known.trailing_zeros().min(mask.bits())).not(),
            ));
        if trimmed == offset || known.is_zero() {
            return Ok(());
        }
        let flags = Flags::INBOUNDS.when(self.c.has_flags(gep, Flags::INBOUNDS));
        let offset = self.c.const_ap_int(trimmed);
        self.beside(call, &|c| {
            let nearer = c.emit_op(
                Op::Gep(Type::I8),
                flags,
                c.ty(gep),
                &[base, offset],
                &c.suffixed(gep, ""),
            );
            c.set(call, 0, nearer);
            call
        })
        .map(drop)
    }
}
