//! The bits that logic and arithmetic need of their operands.

use wavepass_analysis::KnownBits;

use super::{Demand, Step, bypass};
use crate::instcombine::prelude::*;

impl Demand<'_, '_> {
    pub(super) fn logic(&mut self, value: Value, op: BinOp, demanded: &ApInt) -> Step {
        // Where one side decides a bit, the other's does not matter.
        let open = |known: &KnownBits| match op {
            And => demanded.and(&known.max()),
            Or => demanded.and(&known.one.not()),
            _ => demanded.clone(),
        };
        let right = self.dropping_flags(value, 1, demanded)?;
        let left = self.dropping_flags(value, 0, &open(&right))?;
        if demanded.is_one()
            && let Some((x, y)) = find!(self.c, value, xor(ctpop(x), ctpop(y)) => (x, y))
        {
            return self.beside(value, &|c| emit!(c, ctpop(xor(x, y))));
        }
        let known = self.facts().bits_of_binary(value, &left, &right);
        let known = self.settle(value, demanded, known)?;
        let (a, b) = self.c.pair(value);
        bypass(op, demanded, (a, &left), (b, &right))?;
        if op == Xor {
            return self.xor(value, demanded, &left, &right).map(|()| known);
        }
        self.shrink(value, 1, &if op == And { open(&left) } else { demanded.clone() })?;
        if op == Or
            && !self.c.has_flags(value, Flags::DISJOINT)
            && (left.zero.or(&right.zero).is_all_ones() || self.facts().are_disjoint_by_form(a, b))
        {
            self.c.set_flags(value, Flags::DISJOINT);
            return Err(value);
        }
        Ok(known)
    }

    fn xor(
        &mut self,
        value: Value,
        demanded: &ApInt,
        left: &KnownBits,
        right: &KnownBits,
    ) -> Step<()> {
        let (a, b) = self.c.pair(value);
        if demanded.is_subset_of(&left.zero.or(&right.zero)) {
            self.in_place_of(value, &|c| {
                emit!(c, or(a, b), Flags::DISJOINT.when(demanded.is_all_ones()))
            })?;
        }
        if demanded.is_subset_of(&right.known()) && right.one.is_subset_of(&left.one) {
            self.beside(value, &|c| c.emit(And, a, right.one.not().and(demanded)))?;
        }
        let Some(flipped) = self.c.int_or_splat(b) else { return Ok(()) };
        if !flipped.is_all_ones() {
            if demanded.is_subset_of(&flipped) {
                return self.set_constant(value, 1, ApInt::all_ones(flipped.bits()));
            }
            self.shrink(value, 1, demanded)?;
        }
        // A bit that is set on both sides may as well be cleared by the mask.
        let kept = left.one.and(&flipped).and(demanded).not();
        match find!(self.c, a, once(and(_, int(mask))) if !kept.is_all_ones() && self.c.is_int(self.c.ty(a)) => mask)
        {
            Some(mask) => self
                .beside(value, &|c| emit!(c, xor(and(a, mask.and(&kept)), flipped.and(&kept))))
                .map(drop),
            None => Ok(()),
        }
    }

    pub(super) fn sum(&mut self, value: Value, op: BinOp, demanded: &ApInt) -> Step {
        let (bits, ty, (a, b)) = (demanded.bits(), self.c.ty(value), self.c.pair(value));
        if op == Add && !demanded.bit(0) {
            if let Some((p, q)) =
                find!(self.c, value, add(once(zext(boolean(p))), once(sext(boolean(q)))) => (p, q))
            {
                return self.beside(value, &|c| emit!(c, sext(and(not(p), q)).to(ty)));
            }
            if let Some((p, q)) = find!(self.c, value, add(sext(boolean(p)), sext(boolean(q))) if self.c.either_is_sole(a, b) => (p, q))
            {
                return self.beside(value, &|c| emit!(c, sext(or(p, q)).to(ty)));
            }
        }
        // Carries only move up, and none comes from below the lowest bit that the right side may have.
        let low = ApInt::low_bits_set(bits, demanded.active_bits());
        let right = self.wrapping_operand(value, 1, &low, demanded)?;
        let untouched = demanded.not().and(&right.zero).trailing_ones();
        let left = self.wrapping_operand(
            value,
            0,
            &low.and(&ApInt::low_bits_set(bits, untouched).not()),
            demanded,
        )?;
        bypass(op, demanded, (a, &left), (b, &right))?;
        if op == Sub && self.c.every_int(a, &|mask| mask.is_mask() && low.is_subset_of(mask)) {
            return self.beside(value, &|c| emit!(c, not(b)));
        }
        if op == Add && is!(self.c, b, int(bit) if bit.exact_log2() == demanded.log2()) {
            return self.beside(value, &|c| c.emit(Xor, a, b));
        }
        Ok(left.binary(op, self.c.flags(value), &right))
    }

    /// An operand of arithmetic, which may come to wrap unless the top bit is `demanded`.
    fn wrapping_operand(
        &mut self,
        user: Value,
        index: usize,
        needed: &ApInt,
        demanded: &ApInt,
    ) -> Step {
        self.shrink(user, index, needed)
            .and_then(|()| self.deeper(user, index, needed))
            .inspect_err(|_| {
                if !demanded.is_negative() {
                    self.c.set_flags(user, Flags::empty());
                }
            })
    }

    pub(super) fn product(&mut self, value: Value, demanded: &ApInt) -> Step {
        let (low, (a, b)) =
            (ApInt::low_bits_set(demanded.bits(), demanded.active_bits()), self.c.pair(value));
        self.wrapping_operand(value, 0, &low, demanded)?;
        self.wrapping_operand(value, 1, &low, demanded)?;
        if let Some(place) = demanded
            .exact_log2()
            .filter(|&place| is!(self.c, b, int(k) if k.trailing_zeros() == place))
        {
            return self.beside(value, &|c| c.emit(Shl, a, place));
        }
        if a == b && demanded.active_bits() <= 2 {
            return self.beside(value, &|c| c.emit(And, a, 1));
        }
        Ok(self.facts().known_bits(value))
    }

    pub(super) fn division(&mut self, value: Value, op: BinOp, demanded: &ApInt) -> Step {
        let (bits, (x, divisor)) = (demanded.bits(), self.c.pair(value));
        let Some(divisor) =
            self.c.int_or_splat(divisor).filter(|k| op == UDiv || k.is_power_of_two())
        else {
            return Ok(self.facts().known_bits(value));
        };
        let needed = match op {
            UDiv => ApInt::high_bits_set(bits, bits - divisor.trailing_zeros()),
            _ if demanded.ult(&divisor) => return Err(x),
            _ => divisor.add_i64(-1).or(&ApInt::signed_min(bits)),
        };
        Ok(self.dropping_flags(value, 0, &needed)?.binary(op, self.c.flags(value), &divisor.into()))
    }
}
