//! Rules that turn a `select` into work on bits.

use wavepass_analysis::tracking::{implies_poison, sign_test};

use super::{choose, choosing};
use crate::instcombine::compare::bit_test::BitTest;
use crate::instcombine::prelude::*;

/// `p ? 1 : 0` → `zext p`, `p ? -1 : 0` → `sext p`, and the same with `!p`
#[rule]
pub fn select_as_extension(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(p, set @ (1 | -1), 0) | select(p, 0, set @ (1 | -1))
            if !c.is_bool(value) && c.is_vector(c.ty(p)) == c.is_vector(c.ty(value)) =>
        {
            let p = if set == c.operand(value, 1) { p } else { c.not(p) };
            c.make_cast(if c.is_one(set) { ZExt } else { SExt }, p)
        }
    }
}

/// `x & y == 0 ? (x >> n) & 1 : 1` → `zext (x & (y | 1 << n) != 0)`
#[rule]
pub fn test_bits_together(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(once(icmp(Eq, once(and(x, y)), 0)), once(and(bit, 1)), 1) => {
            let other = match find!(c, bit, once(lshr(source, amount)) => (source, amount)) {
                Some((source, amount)) => (source == x && c.every_int_below(amount, c.width(x)))
                    .then(|| c.emit(Shl, 1, amount))?,
                None => (bit == x).then(|| c.int(x, 1))?,
            };
            make!(c, zext(ne(and(x, or(y, other)), 0)))
        }
    }
}

/// `x & 255 == 0 ? 0 : x << 24` → `x << 24`
#[rule]
pub fn skip_test_of_shifted_bits(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(icmp(Eq, and(x, int(low)), 0), 0, shifted @ shl(x, int(amount)))
        | select(icmp(Ne, and(x, int(low)), 0), shifted @ shl(x, int(amount)), 0)
            if low.is_mask() && amount.to_u32() == Some(low.leading_zeros()) =>
        {
            c.set_flags(shifted, Flags::empty());
            Some(Replaced(shifted))
        }
    }
}

/// `x <u 2 ? -x : -1` → `sext (x != 0)`
#[rule]
pub fn recognize_non_zero_mask(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(once(icmp(predicate @ Ult, x, bound)), neg(x), -1)
        | select(once(icmp(predicate @ Ugt, x, bound)), -1, neg(x))
            if c.is_number(bound, if predicate == Ult { 2 } else { 1 }) =>
        {
            make!(c, sext(ne(x, 0)))
        }
    }
}

/// `x < 0 ? x >>s n : x >> n` → `x >>s n`
#[rule]
pub fn shift_by_sign(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(
            test @ icmp(predicate @ Sgt, x, bound),
            plain @ lshr(x, amount),
            signed @ ashr(x, amount),
        )
        | select(
            test @ icmp(predicate @ Slt, x, bound),
            signed @ ashr(x, amount),
            plain @ lshr(x, amount),
        ) if c.every_int(bound, &|n| !n.is_negative() || (predicate == Sgt && n.is_all_ones())) => {
            replace!(
                c,
                ashr(x, amount).named(c.suffixed(test, "")),
                c.flags(plain) & c.flags(signed)
            )
        }
    }
}

/// `p ? x & ~c : x | c` → `(x & ~c) | (p ? 0 : c)`
#[rule]
pub fn set_or_clear_bits(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(_, cleared @ and(x, int(kept)), once(or(x, bits @ int(set))))
        | select(_, once(or(x, bits @ int(set))), cleared @ and(x, int(kept)))
            if kept == set.not() =>
        {
            let zero = c.int(x, 0);
            let chosen = choose(c, cleared, zero, bits, "masksel");
            c.make(Or, cleared, chosen)
        }
    }
}

/// `x %s n < 0 ? x %s n + n : x %s n` → `x & (n - 1)`, for a power of two
#[rule]
pub fn recognize_modulo(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(icmp(predicate, rest @ srem(x, n), int(bound)), raised, rest)
        | select(icmp(predicate, rest @ srem(x, n), int(bound)), rest, raised)
            if sign_test(choosing(c, raised, predicate), &bound)? =>
        {
            let is_raised = (is!(c, raised, add(&rest, &n)) && c.facts().is_power_of_two(n, true))
                || (c.is_one(raised) && is!(c, n, int(n) if n.to_u32() == Some(2)));
            is_raised.then(|| make!(c, and(x, add(n, -1))))?
        }
    }
}

/// `n == 0 ? x : x << n | y >> (32 - n)` → `fshl(x, y, n)`, and the same to the right
#[rule]
pub fn recognize_funnel_shift(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(
            once(icmp(Eq, amount, 0)),
            unmoved,
            once(or(once(shl(x, maybe_zext(left))), once(lshr(y, maybe_zext(right))))),
        ) if c.width(value).is_power_of_two() => {
            let is_rest = |rest| is!(c, rest, once(sub(splat(width), &amount)) if c.is_number(width, c.width(value)));
            let goes_left = match () {
                () if (amount, unmoved) == (left, x) && is_rest(right) => true,
                () if (amount, unmoved) == (right, y) && is_rest(left) => false,
                () => return None,
            };
            let [x, y] = [x, y].map(|side| {
                if side == unmoved || c.facts().is_never_poison(side) {
                    side
                } else {
                    c.freeze(side, "")
                }
            });
            make!(
                c,
                call(if goes_left { Intrinsic::FSHL } else { Intrinsic::FSHR }, x, y, zext(amount))
            )
        }
    }
}

/// `x & 15 == 0 ? x : (x + 16) & -16` → `(x + 15) & -16`
#[rule]
pub fn recognize_rounding_up(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(icmp(Eq, and(x, lax_int(low)), 0), x, raised)
        | select(icmp(Ne, and(x, lax_int(low)), 0), raised, x)
            if low.is_mask() =>
        {
            let step = find!(c, raised, and(add(&x, lax_int(step)), lax_int(high)) | add(and(&x, lax_int(high)), lax_int(step))
                if high == low.not() && (step == low.add_i64(1) || (step == low && c.is_binary(raised, And))) => step)?;
            if !c.has_one_use(raised) {
                return (step == low && implies_poison(c, raised, x)).then_some(Replaced(raised));
            }
            let rounded =
                emit!(c, and(add(x, low.clone()).named(c.suffixed(x, ".biased")), low.not()));
            c.take_name(rounded, value);
            Some(Replaced(rounded))
        }
    }
}

/// `x & 4 == 0 ? 0 : 16` → `(x & 4) << 2`, and `x & 4 == 0 ? y : y | 16` → `y | (x & 4) << 2`
#[rule]
pub fn move_tested_bit(c: &mut Combiner, select: Value) -> Outcome {
    match select {
        select(condition @ (icmp(_, _, _) | trunc(_)), yes, no)
            if c.compare_type(c.ty(select)) == c.ty(condition) =>
        {
            let bit = TestedBit::of(c, condition)?;
            let (clear, set) = if bit.holds_if_set { (no, yes) } else { (yes, no) };
            let saved = u32::from(c.has_one_use(condition));
            if let Some((clear, set)) = c.int_or_splat(clear).zip(c.int_or_splat(set)) {
                if clear.is_zero() || set.is_zero() {
                    return bit.moved(c, &clear.or(&set), set.is_zero(), 1 + saved).map(Replaced);
                }
                (clear.bits() == bit.mask.bits() && (!bit.needs_mask || saved > 0)).then_some(())?;
                let op = [Or, Xor, Add, Sub]
                    .into_iter()
                    .find(|op| op.evaluate(&clear, &bit.mask).as_ref() == Some(&set))?;
                let masked = bit.moved(c, &bit.mask, false, 1)?;
                return Some(Replaced(c.emit(op, clear, masked)));
            }
            [(clear, set, false), (set, clear, true)].into_iter().find_map(
                |(y, changed, inverts)| {
                    let (op, target) = find!(c, changed, binary(op, &y, int(by)) => (op, by))?;
                    (op.is_shift() || matches!(op, Or | Xor | Add | Sub)).then_some(())?;
                    let moved =
                        bit.moved(c, &target, inverts, saved + u32::from(c.has_one_use(changed)))?;
                    Some(Replaced(c.emit((op, c.flags(changed)), y, moved)))
                },
            )
        }
    }
}

/// A condition that looks at one bit of `value`.
struct TestedBit {
    value: Value,
    mask: ApInt,
    /// Whether `value` may have other bits set.
    needs_mask: bool,
    holds_if_set: bool,
}

impl TestedBit {
    fn of(c: &Combiner, condition: Value) -> Option<TestedBit> {
        if let Some(value) = find!(c, condition, trunc(value) => value) {
            let (mask, needs_mask) =
                (ApInt::one(c.width(value)), !c.has_flags(condition, Flags::NUW));
            return Some(TestedBit { value, mask, needs_mask, holds_if_set: true });
        }
        let BitTest { mut value, mut mask, bound, predicate } = BitTest::of(c, condition)?;
        let needs_mask = !is!(c, condition, icmp(Eq | Ne, _, _));
        if needs_mask {
            mask = mask.and(&c.facts().known_bits(value).max());
        } else {
            value = Some(c.operand(condition, 0)).filter(|&masked| masked != value)?;
        }
        (mask.is_power_of_two() && bound.is_zero()).then_some(TestedBit {
            value,
            mask,
            needs_mask,
            holds_if_set: predicate == Ne,
        })
    }

    /// The bit, or its inverse, moved to `target`, if that takes no more than `budget` instructions.
    fn moved(&self, c: &mut Combiner, target: &ApInt, inverts: bool, budget: u32) -> Option<Value> {
        let (from, to, ty) = (self.mask.exact_log2()?, target.exact_log2()?, c.ty(c.current));
        let steps = [self.needs_mask, inverts, from != to, self.mask.bits() != target.bits()];
        (steps.into_iter().map(u32::from).sum::<u32>() <= budget).then_some(())?;
        let mut bit =
            if self.needs_mask { c.emit(And, self.value, self.mask.clone()) } else { self.value };
        if to < from {
            bit = c.emit(LShr, bit, i64::from(from - to));
        }
        bit = c.resize(bit, ty, false);
        if to > from {
            bit = c.emit(Shl, bit, i64::from(to - from));
        }
        Some(if inverts { c.emit(Xor, bit, target.clone()) } else { bit })
    }
}
