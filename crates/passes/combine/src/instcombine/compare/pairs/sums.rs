//! Comparisons of sums and differences that share a term.

use super::is_exact;
use crate::instcombine::compare::{equality, make_in_place};
use crate::instcombine::prelude::*;

/// `x + y <u x` → `~x <u y`
#[rule]
pub fn test_for_carry(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        compare(predicate @ (Ult | Uge), sum @ once(add(x, y)), x) => {
            let room = c.emit(Xor, x, -1);
            make_in_place(c, sum, predicate, room, y)
        }
        compare(predicate @ (Ult | Uge), sum @ once(binary(Add, add(x, y), imm(addend))), x) => {
            let limit = c.emit(Xor, addend, -1);
            let room = c.emit(Sub, limit, y);
            make_in_place(c, sum, predicate, room, x)
        }
        compare(predicate @ (Ult | Uge), and(binary(Add, x, addend), low), x)
            if c.int_allowing_poison(low)
                .is_some_and(|low| low.is_mask() && c.int_allowing_poison(addend) == Some(low)) =>
        {
            c.make(equality(predicate == Uge), x, 0)
        }
    }
}

/// `x + y < x` → `y < 0`, and `x + z < y + z` → `x < y`
#[rule]
pub fn cancel_terms(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        compare(predicate, a @ sum(x, y), x) if is_exact(c, a, predicate) => {
            let zero = c.int(x, 0);
            make_in_place(c, a, predicate, y, zero)
        }
        icmp(predicate, a @ sum(z, x), b @ sum(z, y))
            if is_exact(c, a, predicate) && is_exact(c, b, predicate) =>
        {
            c.make(predicate, x, y)
        }
    }
}

/// `x + 1 > y` → `x >= y`, and the same for a greater step of which both are multiples
#[rule]
pub fn absorb_step(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        compare(predicate, a @ sum(x, int(step)), y)
            if !predicate.is_equality() && is_exact(c, a, predicate) =>
        {
            let size = if matches!(predicate.unsigned(), Ult | Uge) { step.neg() } else { step };
            let is_multiple = |side| c.facts().is_masked_zero(side, &size.add_i64(-1));
            let is_least_step = size.is_one()
                || (size.is_power_of_two()
                    && !size.is_negative()
                    && is_multiple(x)
                    && is_multiple(y));
            is_least_step.then(|| make_in_place(c, a, predicate.flip_strictness(), x, y))?
        }
    }
}

/// `x + 3 < y + 1` → `x + 2 < y`
#[rule]
pub fn compare_offsets(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(predicate, a @ sum(x, imm(first)), b @ sum(y, imm(second)))
            if !predicate.is_unsigned()
                && (c.has_one_use(a) || c.has_one_use(b))
                && is_exact(c, a, predicate)
                && is_exact(c, b, predicate) =>
        {
            let splats = c.int_allowing_poison(first).zip(c.int_allowing_poison(second));
            let Some((first, second)) = splats.filter(|(a, b)| a.is_negative() == b.is_negative())
            else {
                let rest = predicate.is_equality().then(|| c.emit(Sub, second, first))?;
                let y = c.emit(Add, y, rest);
                return c.make(predicate, x, y);
            };
            let mut reduced = |sum: Value, x: Value, own: &ApInt, other: &ApInt| {
                let (rest, is_disjoint) = (own.sub(other), c.has_flags(sum, Flags::DISJOINT));
                let flags = if is_disjoint { Flags::NSW | Flags::NUW } else { c.flags(sum) };
                c.emit((Add, if rest.ule(own) { flags } else { flags - Flags::NUW }), x, rest)
            };
            let (x, y) = if first.abs().uge(&second.abs()) {
                (reduced(a, x, &first, &second), y)
            } else {
                (x, reduced(b, y, &second, &first))
            };
            c.make(predicate, x, y)
        }
    }
}

/// `x - y < x` → `0 < y`, `x - y >u x` → `y >u x`, and `x - z < y - z` → `x < y`
#[rule]
pub fn compare_differences(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        compare(predicate, a @ sub(x, y), x) if is_exact(c, a, predicate) => {
            let zero = c.int(x, 0);
            make_in_place(c, a, predicate, zero, y)
        }
        compare(predicate @ (Ugt | Ule), a @ sub(x, y), x) => make_in_place(c, a, predicate, y, x),
        compare(predicate @ (Uge | Ult), a @ sub(x, y), x) if c.facts().is_non_zero(y) => {
            make_in_place(c, a, predicate.flip_strictness(), y, x)
        }
        icmp(predicate, a @ sub(x, z), b @ sub(y, z))
        | icmp(predicate, a @ sub(z, y), b @ sub(z, x))
            if is_exact(c, a, predicate) && is_exact(c, b, predicate) =>
        {
            c.make(predicate, x, y)
        }
        icmp(predicate, nsw(neg(x)), imm(bound))
            if predicate.is_signed()
                && !c.has_undefined_lane(bound)
                && c.every_int(bound, &|n| !n.is_signed_min()) =>
        {
            let bound = c.emit(Sub, 0, bound);
            c.make(predicate.swapped(), x, bound)
        }
    }
}

/// `x - y < x + y` → `y > 0`
#[rule]
pub fn compare_sum_and_difference(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        compare(predicate, a @ sub(x, y), b @ add(x, y))
            if [a, b]
                .iter()
                .all(|&side| is_exact(c, side, predicate) && !c.flags(side).is_empty()) =>
        {
            c.make(predicate.swapped(), y, 0)
        }
    }
}
