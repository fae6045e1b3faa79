//! The bits that shifts need of their operands.

use super::{Demand, Step};
use crate::instcombine::prelude::*;
use crate::instcombine::shared::funnel::as_funnel_shift;

impl Demand<'_, '_> {
    pub(super) fn shift(&mut self, value: Value, op: BinOp, demanded: &ApInt) -> Step {
        let (bits, (x, by), flags) = (demanded.bits(), self.c.pair(value), self.c.flags(value));
        let highest = bits - demanded.trailing_zeros();
        if op == AShr && self.sign_bits(x) >= highest {
            return Err(x);
        }
        if op == AShr && demanded.is_one() {
            return self.beside(value, &|c| emit!(c, lshr(x, by).named(c.suffixed(value, ""))));
        }
        let Some(amount) = self.c.int_or_splat(by).map(|n| n.limited(u64::from(bits) - 1) as u32)
        else {
            if op == Shl && !demanded.is_negative() {
                self.dropping_flags(value, 0, &ApInt::low_bits_set(bits, demanded.active_bits()))?;
            }
            return Ok(self.facts().known_bits(value));
        };
        if op == Shl {
            self.shift_back(value, amount, demanded)?;
        }
        if op != AShr && self.is_half_of_rotation(value) {
            return Ok(self.facts().known_bits(value));
        }
        if op == Shl && demanded.trailing_zeros() >= amount {
            if flags.contains(Flags::NSW) && self.sign_bits(x) >= highest + amount {
                return Err(x);
            }
            self.shift_constant_first(value, op, amount)?;
        } else if op == LShr && demanded.leading_zeros() >= amount {
            if self.sign_bits(x) >= highest {
                return Err(x);
            }
            self.shift_constant_first(value, op, amount)?;
        }
        let mut needed = if op == Shl { demanded.lshr(amount) } else { demanded.shl(amount) };
        if flags.intersects(Flags::NUW | Flags::NSW) {
            needed = needed
                .or(&ApInt::high_bits_set(bits, amount + u32::from(flags.contains(Flags::NSW))));
        }
        let needs_sign = op == AShr && demanded.leading_zeros() < amount;
        needed.set_bit(bits - 1, needs_sign || needed.is_negative());
        let known = if op == Shl {
            self.deeper(value, 0, &needed)?
        } else {
            self.dropping_flags(value, 0, &needed)?
        };
        if op == AShr && (known.is_non_negative() || !needs_sign) {
            return self.in_place_of(value, &|c| emit!(c, lshr(x, by), flags));
        }
        Ok(known.binary(op, flags.when(op != LShr), &ApInt::new(bits, amount.into()).into()))
    }

    fn sign_bits(&self, operand: Value) -> u32 {
        self.facts().without_branches().at_depth(self.depth + 1).sign_bits(operand)
    }

    /// If only one half of a rotation were simplified, the whole would not be recognised.
    fn is_half_of_rotation(&mut self, shift: Value) -> bool {
        let user = self
            .c
            .sole_use(shift)
            .map(|slot| self.c.user(slot))
            .filter(|&user| self.c.is_binary(user, Or));
        user.and_then(|user| as_funnel_shift(self.c, user))
            .is_some_and(|(_, [high, low, _])| high == low)
    }

    /// `(c << n) >> amount` is `(c >> amount) << n` but for the bits shifted in, and so for a product.
    fn shift_constant_first(&mut self, shift: Value, op: BinOp, amount: u32) -> Step<()> {
        let (inner, back) = (self.c.operand(shift, 0), if op == Shl { LShr } else { Shl });
        if let Some((k, n)) = find!(self.c, inner, binary(&back, imm(k), n) => (k, n)) {
            let early = self.c.emit(op, k, amount);
            if self.c.emit(back, early, amount) == k {
                self.beside(shift, &|c| c.emit(back, early, n))?;
            }
        }
        match find!(self.c, inner, once(mul(x, int(k))) if op == LShr && k.trailing_zeros() >= amount => (x, k))
        {
            Some((x, k)) => self.beside(shift, &|c| c.emit(Mul, x, k.lshr(amount))).map(drop),
            None => Ok(()),
        }
    }

    /// `(x >> a) << b` is one shift, if the bits that the pair clears do not matter.
    fn shift_back(&mut self, shl: Value, left: u32, demanded: &ApInt) -> Step<()> {
        let inner = self.c.operand(shl, 0);
        let Some((op, x, right)) = find!(self.c, inner, binary(op @ (LShr | AShr), x, int(n))
            if left > 0 && !n.is_zero() && n.limited(u64::MAX) < n.bits().into() => (op, x, n.low_u64() as u32))
        else {
            return Ok(());
        };
        let ones = ApInt::all_ones(demanded.bits());
        let down = |n| if op == LShr { ones.lshr(n) } else { ones.clone() };
        let single = if right <= left { ones.shl(left - right) } else { down(right - left) };
        if down(right).shl(left).xor(&single).intersects(demanded)
            || (left != right && !self.c.has_one_use(inner))
        {
            return Ok(());
        }
        let (op, flags) =
            if right < left { (Shl, self.c.flags(shl)) } else { (op, self.c.flags(inner)) };
        self.beside(shl, &|c| {
            if left == right { x } else { c.emit((op, flags), x, left.abs_diff(right)) }
        })
        .map(drop)
    }
}
