//! Comparisons that ask which bits of a value lie within a mask that is no constant.

use wavepass_analysis::tracking::MAX_DEPTH;

use crate::instcombine::compare::{equality, in_place_of};
use crate::instcombine::prelude::*;

/// The end of a number at which a run of ones starts.
#[derive(Clone, Copy, PartialEq, Eq)]
enum End {
    Low,
    High,
}

/// Whether all the ones of `value`, if it has any, are one run from `end`.
fn is_run(c: &Combiner, value: Value, end: End, depth: u32) -> bool {
    let is_constant_run = |n: &ApInt| {
        n.is_zero() || if end == End::Low { n.is_mask() } else { n.is_negated_power_of_two() }
    };
    if c.every_int(value, &is_constant_run) || c.is_bool(value) {
        return true;
    }
    let (same, other) = (
        |x| is_run(c, x, end, depth + 1),
        |x| is_run(c, x, if end == End::Low { End::High } else { End::Low }, depth + 1),
    );
    let is_bit = |x| c.facts().at_depth(depth + 1).is_power_of_two(x, true);
    depth < MAX_DEPTH
        && (is!(c, value, sext(x) | ashr(x, _) if same(x))
            || is!(c, value, binary(And | Or, x, y) | select(_, x, y) | min_max(_, x, y) if same(y) && same(x))
            || is!(c, value, not(x) | call(BITREVERSE, x) if other(x))
            || match end {
                End::Low => {
                    is!(c, value, zext(x) | lshr(x, _) if same(x))
                        || is!(c, value, xor(x, add(x, -1)))
                        || is!(c, value, add(x, -1) if is_bit(x))
                }
                End::High => {
                    is!(c, value, shl(x, _) if same(x))
                        || is!(c, value, xor(x, neg(x)))
                        || is!(c, value, neg(x) if is_bit(x))
                }
            })
}

/// `x & low == x`, `~x | low == -1` and `x & ~low == 0` → `x <=u low`
pub fn compare_with_low_mask(
    c: &mut Combiner,
    predicate: IntPredicate,
    logic: Value,
    other: Value,
) -> Outcome {
    let direct = match predicate {
        Eq | Uge => Ule,
        Ne | Ult => Ugt,
        Slt | Sge => predicate.swapped(),
        _ => return None,
    };
    let (x, low) = if let Some(mask) = find!(c, logic, and(&other, mask) => mask) {
        let is_ordered = if is_run(c, mask, End::Low, 0) {
            !predicate.is_signed() || c.facts().is_non_negative(mask)
        } else {
            is_run(c, other, End::High, 0)
                && (!predicate.is_signed() || c.facts().is_non_zero(other))
        };
        is_ordered.then_some((other, mask))?
    } else {
        let (op, a, b) =
            c.as_binary(logic).filter(|_| predicate.is_equality() && c.has_one_use(logic))?;
        [(a, b), (b, a)].into_iter().find_map(|(x, mask)| match op {
            Or if c.is_ones(other) && is_run(c, mask, End::Low, 0) => Some((c.inverse(x)?, mask)),
            And if c.is_zero(other) && is_run(c, mask, End::High, 0) => Some((x, c.inverse(mask)?)),
            _ => None,
        })?
    };
    Some(Replaced(c.emit(direct, x, low)))
}

/// `x & -8 == sign` → `x <s sign + 8`
#[rule]
pub fn test_rounded_down(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(predicate @ (Eq | Ne), binary(And, x, high), least @ SIGN)
            if c.every_int(high, &|n| n.is_zero() || n.is_negated_power_of_two()) =>
        {
            let bound = c.emit(Sub, least, high);
            c.make(in_place_of(predicate, Slt), x, bound)
        }
    }
}

/// `(x << a) & (y >> b) == 0` → `(y >> (a + b)) & x == 0`, if the sum is a constant
#[rule]
pub fn join_opposite_shifts(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(
            predicate @ (Eq | Ne),
            both @ once(and(
                narrow @ binary(first @ (Shl | LShr), x, a),
                cut @ (wide @ binary(second @ (Shl | LShr), y, b)
                | trunc(wide @ binary(second @ (Shl | LShr), y, b))),
            )),
            0,
        ) if first != second => {
            let (ty, bits, is_cut) = (c.ty(wide), c.width(wide), cut != wide);
            let saves = is!(c, both, and(once(binary(Shl | LShr, _, _)), _))
                && (!is_cut || c.has_one_use(cut) || c.has_one_use(a));
            let amounts = [a, b].map(|amount| find!(c, amount, zext(x) => x).unwrap_or(amount));
            let sum_fits =
                (bits + c.width(narrow) - 2).checked_shr(c.width(amounts[0])).unwrap_or(0) == 0;
            if !(saves || x.is_constant() || y.is_constant())
                || c.ty(amounts[0]) != c.ty(amounts[1])
                || !sum_fits
            {
                return None;
            }
            let total =
                c.simplified(Op::Binary(Add), Flags::empty(), c.ty(amounts[0]), &amounts)?;
            let total = total.is_constant().then(|| c.cast(ZExt, total, ty, ""))?;
            c.every_int(total, &|n| n.limited(bits.into()) < bits.into()).then_some(())?;
            if is_cut && second == LShr {
                // No bit that the narrow shift drops may meet one of the wide value.
                let amount = c.int_or_splat(total).and_then(|total| total.to_u32());
                let has_room = |value: Value, needed: Option<u32>| {
                    let known = c.facts().known_bits(value);
                    value.is_constant()
                        && (known.active_bits() <= 1
                            || needed.is_some_and(|n| n <= known.leading_zeros()))
                };
                let rest = amount.map(|amount| bits - 1 - amount);
                (amount == Some(0) || rest == Some(0) || has_room(x, amount) || has_room(y, rest))
                    .then_some(())?;
            }
            let [moved, kept] =
                if second == LShr { [y, x] } else { [x, y] }.map(|side| c.cast(ZExt, side, ty, ""));
            let moved = c.emit(LShr, moved, total);
            let common = c.emit(And, moved, kept);
            Some(Replaced(c.emit(predicate, common, 0)))
        }
    }
}

/// `x & (x - 1) == 0` → `ctpop(x) <u 2`, and the other ways to ask that
#[rule]
pub fn test_for_power_of_two(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(predicate @ (Eq | Ne), once(and(add(x, -1), x)), 0)
        | compare(predicate @ (Eq | Ne), once(and(neg(x), x)), x)
        | compare(predicate @ (Uge | Ult), once(xor(add(x, -1), x)), x) => {
            let count = c.call(Intrinsic::CTPOP, &[x], Flags::empty());
            if predicate.is_true_when_equal() {
                c.make(Ult, count, 2)
            } else {
                c.make(Ugt, count, 1)
            }
        }
    }
}

/// `1 << n >u x` → `x >> n == 0`, and the same for the mask below that bit
#[rule]
pub fn test_high_bits(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        compare(predicate @ (Ugt | Ule), once(shl(1, amount)), x)
        | compare(
            predicate @ (Uge | Ult),
            once(not(shl(-1, amount)) | add(shl(1, amount), -1)),
            x,
        ) => {
            let high = c.emit_named(LShr, x, amount, c.suffixed(x, ".highbits"));
            c.make(equality(matches!(predicate, Ugt | Uge)), high, 0)
        }
    }
}
