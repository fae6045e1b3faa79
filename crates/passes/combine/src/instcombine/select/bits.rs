//! Rules that turn a `select` into work on bits.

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

/// `x == 0 ? 32 : ctlz(x, true)` → `ctlz(x, false)`
#[rule]
pub fn count_with_zero(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(
            eq(x, 0),
            int(width),
            arm @ (count @ call(CTLZ | CTTZ, x) | cast(ZExt | Trunc, count @ call(CTLZ | CTTZ, x))),
        ) if width.to_u32() == Some(c.width(x)) => {
            for inst in [count.as_inst()?, arm.as_inst()?] {
                c.drop_poison_promises(inst);
                c.requeue(inst);
            }
            c.set(count, 1, Value::FALSE);
            Some(Replaced(arm))
        }
    }
}

/// `x == 0 ? y : ctlz(x, false)` → `x == 0 ? y : ctlz(x, true)`
#[rule]
pub fn count_without_zero(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(eq(x, 0), _, count @ once(call(CTLZ | CTTZ, x, 0))) => {
            c.drop_undefined_behaviour_promises(count.as_inst()?);
            c.set(count, 1, Value::TRUE);
            Some(Changed)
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
