//! Rules that narrow an integer comparison by what is known of its operands.

use wavepass_analysis::tracking::sign_test;
use wavepass_analysis::{ConstantRange, KnownBits};

use super::picks::Pick;
use super::{decided, in_place_of, sole_pick};
use crate::instcombine::prelude::*;
use crate::instcombine::shared::demanded_bits::Demand;

/// `x < 5` → `x == 4`, below a branch on `x > 3`
#[rule]
pub fn narrow_by_dominating_branch(c: &mut Combiner, icmp: Value) -> Outcome {
    match icmp {
        icmp(predicate, x, int(bound)) => {
            let wanted = ConstantRange::where_holds(predicate, &bound);
            let keeps_form = || {
                predicate.is_equality()
                    || c.sole_use(icmp).is_some_and(|slot| c.as_min_max(c.user(slot)).is_some())
                    || (sign_test(predicate, &bound).is_some()
                        && c.users(icmp).any(|user| c.op(user) == Some(Op::Br)))
            };
            let outcome = c.facts().branch_conditions(x).find_map(|(condition, holds)| {
                let (known, limit) =
                    find!(c, condition, icmp(known, &x, int(limit)) => (known, limit))?;
                let possible =
                    ConstantRange::where_holds(if holds { known } else { known.inverse() }, &limit);
                let parts = [
                    (Eq, possible.intersect(&wanted)),
                    (Ne, possible.intersect(&wanted.inverse())),
                ];
                let settled = parts.iter().find(|(_, values)| values.is_empty());
                settled.map(|&(test, _)| (test, None)).or_else(|| {
                    let mut parts = parts.iter().filter(|_| !keeps_form());
                    parts.find_map(|(test, values)| Some((*test, Some(values.single()?.clone()))))
                })
            });
            match outcome? {
                (test, Some(only)) => c.make(test, x, only),
                (test, None) => decided(c, test == Ne),
            }
        }
    }
}

/// The bits of the left side that a comparison with a constant looks at.
fn compared_bits(c: &Combiner, icmp: Value, bits: u32) -> ApInt {
    match c.as_icmp_with_int(icmp) {
        Some((predicate, _, bound)) if sign_test(predicate, &bound).is_some() => {
            ApInt::signed_min(bits)
        }
        Some((Ugt, _, bound)) => ApInt::all_ones(bits).shl(bound.trailing_ones()),
        Some((Ult, _, bound)) => ApInt::all_ones(bits).shl(bound.trailing_zeros()),
        _ => ApInt::all_ones(bits),
    }
}

/// `x <s y` → `x <u y`, `x < 1` → `x == 0`, or a constant, by the bits that are known
#[rule]
pub fn narrow_by_known_bits(c: &mut Combiner, icmp: Value) -> Outcome {
    match icmp {
        icmp(predicate, a, b) => {
            let bits = c.width(a);
            let demanded = [compared_bits(c, icmp, bits), ApInt::all_ones(bits)];
            let mut demand = Demand::new(c).without_branches();
            let Ok((left, right)) = demand
                .operand(icmp, 0, &demanded[0])
                .and_then(|left| Ok((left, demand.operand(icmp, 1, &demanded[1])?)))
            else {
                return Some(Changed);
            };
            if let Some(known) = as_constant(c, a, &left) {
                return c.make(predicate, known, b);
            }
            if let Some(known) = as_constant(c, b, &right) {
                return c.make(predicate, a, known);
            }
            if let Some(holds) = left.compare(predicate, &right) {
                return decided(c, holds);
            }
            if predicate.is_equality() {
                return narrow_equality(c, predicate, a, &left, &right);
            }
            narrow_ordering(c, predicate, &left, &right).or_else(|| {
                let is_news = predicate.is_signed() || !c.has_flags(icmp, Flags::SAMESIGN);
                (left.sign()? == right.sign()? && is_news).then(|| {
                    c.set_op(icmp, Op::ICmp(predicate.unsigned()));
                    c.set_flags(icmp, Flags::SAMESIGN);
                    Changed
                })
            })
        }
    }
}

/// The constant to put for an operand whose bits are all known.
fn as_constant(c: &mut Combiner, value: Value, known: &KnownBits) -> Option<Value> {
    let (number, ty) = (known.constant().filter(|_| !value.is_constant())?, c.ty(value));
    if c.is_int_like(ty) {
        return Some(c.int(value, number.clone()));
    }
    let address = c.const_ap_int(number.clone());
    let address = c.splat_like(ty, address);
    c.fold_cast_to(IntToPtr, address, ty)
}

fn narrow_equality(
    c: &mut Combiner,
    predicate: IntPredicate,
    a: Value,
    left: &KnownBits,
    right: &KnownBits,
) -> Outcome {
    let (possible, bound) = (left.max(), right.constant()?);
    if bound.is_zero() {
        // A moving bit is seen until it has passed the highest one that is possible.
        let moving = find!(c, a, and(x, int(mask)) if mask == possible => x).unwrap_or(a);
        let (bit, amount) = find!(c, moving, shl(int(bit), amount) => (bit, amount))?;
        let (start, end) = (bit.exact_log2()?, possible.and(&bit.neg()).add(&bit).exact_log2()?);
        return c.make(in_place_of(predicate, Uge), amount, end - start);
    }
    (bound.is_power_of_two() && possible == *bound).then(|| c.make(predicate.inverse(), a, 0))?
}

fn narrow_ordering(
    c: &mut Combiner,
    predicate: IntPredicate,
    left: &KnownBits,
    right: &KnownBits,
) -> Outcome {
    let (test, (a, b)) = (c.current.into(), c.pair(c.current.into()));
    let [ours, theirs] =
        [left, right].map(|known| ConstantRange::from_known_bits(known, predicate.is_signed()));
    if predicate.is_true_when_equal() {
        return ours.always(predicate.swapped(), &theirs).then(|| c.make(Eq, a, b))?;
    }
    let is_clamp = (c.as_min_max(a).is_some() || c.as_min_max(b).is_some())
        && sole_pick(c, test).is_some_and(|picked| !matches!(picked.pick, Pick::Magnitude { .. }));
    if is_clamp {
        return None;
    }
    if ours.always(predicate.flip_strictness(), &theirs) {
        return c.make(Ne, a, b);
    }
    let bound = c.int_or_splat(b)?;
    if let Some(only) = ours.intersect(&ConstantRange::where_holds(predicate, &bound)).single() {
        return c.make(Eq, a, only.clone());
    }
    match predicate {
        Ult if left.trailing_zeros() >= bound.ceil_log2() => c.make(Eq, a, 0),
        Ugt if left.trailing_zeros() >= bound.active_bits() => c.make(Ne, a, 0),
        _ => None,
    }
}

/// `x * odd == 0` → `x == 0`, `x % 2ⁿ == 0` → `x & (2ⁿ - 1) == 0`, and the like
#[rule]
pub fn test_for_zero(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(Sgt, smin(positive, x), zero @ 0) if c.facts().is_positive(positive) => {
            c.make(Sgt, x, zero)
        }
        icmp(predicate @ (Eq | Ne), once(binary(URem | SRem, x, y)), zero @ 0)
            if c.facts().is_power_of_two(y, true) =>
        {
            let low = c.emit(Add, y, -1);
            let masked = c.emit(And, x, low);
            c.make(predicate, masked, zero)
        }
        // Only powers of two divide a power of two.
        icmp(predicate @ (Eq | Ne), urem(x, y), zero @ 0)
            if c.facts().known_bits(y).one.count_ones() >= 2
                && c.facts().known_bits(x).max().count_ones() == 1 =>
        {
            c.make(predicate, x, zero)
        }
        icmp(predicate @ (Eq | Ne), mul(odd, x), zero @ 0)
            if c.facts().known_bits(odd).one.bit(0) =>
        {
            c.make(predicate, x, zero)
        }
        icmp(predicate @ (Eq | Ne), product @ mul(factor, x), zero @ 0)
            if c.flags(product).intersects(Flags::NUW | Flags::NSW)
                && c.facts().is_non_zero(factor) =>
        {
            c.make(predicate, x, zero)
        }
        // A division that rounds up.
        icmp(
            predicate @ (Eq | Ne),
            commuted(Add | Or, lshr(x, int(amount)), zext(icmp(Ne, and(x, int(low)), 0))),
            0,
        ) if low.is_mask() && amount.to_u32() == Some(low.count_ones()) => c.make(predicate, x, 0),
    }
}
