//! Rules for integer comparisons.

use wavepass_analysis::ConstantRange;
use wavepass_analysis::tracking::sign_test;
use wavepass_ir::FloatPredicate;

use super::binary::rank;
use super::cases::into_phi;
use super::demanded_bits::Demand;
use super::icmp_constant::{compare_operation_with_constant, compare_sums};
use super::icmp_pairs::*;
use super::prelude::*;

pub fn visit(c: &mut Combiner, icmp: Value) -> Option<Value> {
    rules!(c, icmp; order_operands, compare_booleans, make_strict, invert_for_users, compare_phi_of_constants,
        narrow_by_dominating_branch, narrow_by_known_bits)
    .or_else(|| {
        (!feeds_min_max(c, icmp)).then(|| {
            rules!(c, icmp; test_sign_directly, compare_sums, compare_offsets, compare_like_operations, compare_with_own_operand, compare_operation_with_constant, compare_phi, compare_addresses,
                compare_select, compare_extreme, compare_before_truncation, compare_before_pointer_cast,
                compare_before_extension, compare_before_shuffle)
        })?
    })
}

/// A minimum, maximum or `abs` is worth more than what its comparison could become.
pub fn feeds_min_max(c: &Combiner, compare: Value) -> bool {
    let Some(select) = c.sole_use(compare).map(|slot| c.user(slot)) else { return false };
    let Some((_, yes, no)) = c.as_select(select).filter(|found| found.0 == compare) else {
        return false;
    };
    let (a, b) = c.pair(compare);
    let is_ordering = c
        .as_icmp(compare)
        .map_or(c.as_fcmp(compare).is_some_and(|found| !found.0.is_equality()), |found| {
            !found.0.is_equality()
        });
    is_ordering
        && ((yes, no) == (a, b) || (yes, no) == (b, a) || c.facts().as_abs_select(select).is_some())
}

/// `c < x` → `x > c`
fn order_operands(c: &mut Combiner, icmp: Value) -> Option<Value> {
    let (predicate, ..) = c.as_icmp(icmp).filter(|found| rank(c, found.1) < rank(c, found.2))?;
    c.set_op(icmp, Op::ICmp(predicate.swapped()));
    c.swap_operands(icmp.as_inst()?, 0, 1);
    visit(c, icmp).or(Some(icmp))
}

/// `p != q` → `p ^ q`, `p <u q` → `!p & q`, and the like
fn compare_booleans(c: &mut Combiner, icmp: Value) -> Option<Value> {
    let (predicate, p, q) = c.as_icmp(icmp).filter(|found| c.is_bool(found.1))?;
    let (op, negated, other) = match predicate {
        _ if c.is_zero(q) || c.is_one(q) => return c.new_pair(Xor, p, -1),
        Ne => return c.new_pair(Xor, p, q),
        Eq => {
            let differ = c.emit(Xor, p, q);
            return c.new_pair(Xor, differ, -1);
        }
        Ult | Sgt => (And, p, q),
        Ugt | Slt => (And, q, p),
        Ule | Sge => (Or, p, q),
        Uge | Sle => (Or, q, p),
    };
    let not = c.emit(Xor, negated, -1);
    c.new_pair(op, not, other)
}

/// `x <= c` → `x < c + 1`
fn make_strict(c: &mut Combiner, icmp: Value) -> Option<Value> {
    let (predicate, x, bound) =
        c.as_icmp(icmp).filter(|found| found.0.is_true_when_equal() && found.0 != Eq)?;
    let bound = c.with_lanes_defined(bound)?;
    c.every_int(bound, &|bound| !ConstantRange::where_holds(predicate, bound).is_full())
        .then_some(())?;
    let bound = c.emit(Add, bound, if matches!(predicate, Ule | Sle) { 1 } else { -1 });
    c.new_pair(predicate.flip_strictness(), x, bound)
}

/// `br x != y, a, b` → `br x == y, b, a`, for the predicates that are not canonical
pub fn invert_for_users(c: &mut Combiner, compare: Value) -> Option<Value> {
    let inverse = match c.op(compare)? {
        Op::ICmp(predicate @ (Ne | Ule | Sle | Uge | Sge)) => Op::ICmp(predicate.inverse()),
        _ => return None,
    };
    c.can_invert_users(compare, Value::VACANT).then_some(())?;
    c.set_op(compare, inverse);
    c.m.set_name(compare, c.m.suffixed(compare, ".not"));
    c.invert_users(compare, Value::VACANT);
    Some(compare)
}

/// Whether a branch or a select prefers the inverse of this predicate.
pub fn is_uncanonical(predicate: FloatPredicate) -> bool {
    matches!(predicate, FloatPredicate::One | FloatPredicate::Oge | FloatPredicate::Ole)
}

/// `phi(c1, c2) < c` → `phi(c1 < c, c2 < c)`
fn compare_phi_of_constants(c: &mut Combiner, icmp: Value) -> Option<Value> {
    let (predicate, phi, bound) = c.as_icmp(icmp).filter(|found| found.2.is_constant())?;
    let phi =
        c.as_phi(phi).filter(|&phi| c.operands(phi).iter().all(|entry| entry.is_constant()))?;
    let entries: Vec<_> = c.incoming(phi).collect();
    let verdicts: Vec<_> = entries
        .into_iter()
        .map(|(entry, from)| Some((c.fold_icmp(predicate, entry, bound)?, from)))
        .collect::<Option<_>>()?;
    let merged = c.new_phi_of(c.ty(icmp), &verdicts);
    Some(c.at(phi, |c| c.place(merged, "")))
}

/// `x < 5` → `x == 4`, below a branch on `x > 3`
fn narrow_by_dominating_branch(c: &mut Combiner, icmp: Value) -> Option<Value> {
    let (predicate, x, bound) = c.as_icmp_with_int(icmp)?;
    let wanted = ConstantRange::where_holds(predicate, &bound);
    let keeps_form = predicate.is_equality()
        || feeds_min_max(c, icmp)
        || (sign_test(predicate, &bound).is_some()
            && c.users(icmp).any(|user| c.op(user) == Some(Op::Br)));
    let outcome = c.facts().known_conditions(x).find_map(|(condition, holds)| {
        let (known, _, limit) = c.as_icmp_with_int(condition).filter(|found| found.1 == x)?;
        let possible =
            ConstantRange::where_holds(if holds { known } else { known.inverse() }, &limit);
        [(Eq, possible.intersect(&wanted)), (Ne, possible.intersect(&wanted.inverse()))]
            .into_iter()
            .find_map(|(test, values)| match values.single() {
                None => values.is_empty().then_some((test, None)),
                Some(only) => (!keeps_form).then(|| (test, Some(only.clone()))),
            })
    });
    match outcome? {
        (test, Some(only)) => c.new_pair(test, x, only),
        (test, None) => Some(c.m.const_bool(c.m.ty(icmp), test == Ne)),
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
fn narrow_by_known_bits(c: &mut Combiner, icmp: Value) -> Option<Value> {
    let (predicate, a, b) = c.as_icmp(icmp)?;
    let (bits, is_min_max) = (c.width(a), feeds_min_max(c, icmp));
    let demanded = [compared_bits(c, icmp, bits), ApInt::all_ones(bits)];
    let mut demand = Demand { c, depth: 0, uses_branches: false };
    let Ok((left, right)) = demand
        .operand(icmp, 0, &demanded[0])
        .and_then(|left| Ok((left, demand.operand(icmp, 1, &demanded[1])?)))
    else {
        return Some(icmp);
    };
    if let Some(holds) = left.compare(predicate, &right) {
        return Some(c.m.const_bool(c.m.ty(icmp), holds));
    }
    let [ours, theirs] =
        [&left, &right].map(|known| ConstantRange::from_known_bits(known, predicate.is_signed()));
    if !predicate.is_true_when_equal() && predicate != Ne && !is_min_max {
        if ours.always(predicate.flip_strictness(), &theirs) {
            return c.new_pair(Ne, a, b);
        }
        if let Some(bound) = c.int_or_splat(b) {
            if let Some(only) =
                ours.intersect(&ConstantRange::where_holds(predicate, &bound)).single()
            {
                return c.new_pair(Eq, a, only.clone());
            }
            match predicate {
                Ult if left.trailing_zeros() >= bound.ceil_log2() => return c.new_pair(Eq, a, 0),
                Ugt if left.trailing_zeros() >= bound.active_bits() => return c.new_pair(Ne, a, 0),
                _ => {}
            }
        }
    }
    if predicate.is_equality() {
        let is_only_bit =
            right.constant().is_some_and(|bit| bit.is_power_of_two() && left.max() == *bit);
        return is_only_bit.then(|| c.new_pair(predicate.inverse(), a, 0))?;
    }
    (left.sign()? == right.sign()?
        && (predicate.is_signed() || !c.has_flags(icmp, Flags::SAMESIGN)))
    .then(|| {
        c.set_op(icmp, Op::ICmp(predicate.unsigned()));
        c.set_flags(icmp, Flags::SAMESIGN);
        icmp
    })
}

/// `x >u 0x7fffffff` → `x <s 0`
fn test_sign_directly(c: &mut Combiner, icmp: Value) -> Option<Value> {
    let (predicate, x, bound) = c.as_icmp_with_int(icmp).filter(|found| found.0.is_unsigned())?;
    if sign_test(predicate, &bound)? { c.new_pair(Slt, x, 0) } else { c.new_pair(Sgt, x, -1) }
}

/// `phi(x, c1) < c` → `phi(x < c, c1 < c)`
fn compare_phi(c: &mut Combiner, icmp: Value) -> Option<Value> {
    let (phi, bound) = c.pair(icmp);
    bound.is_constant().then(|| into_phi(c, icmp, phi))?
}

/// `(p ? a : b) < x` → `p ? a < x : b < x`, if an arm simplifies
fn compare_select(c: &mut Combiner, icmp: Value) -> Option<Value> {
    let (predicate, a, b) = c.as_icmp(icmp)?;
    [(predicate, a, b), (predicate.swapped(), b, a)].into_iter().find_map(
        |(predicate, select, x)| {
            let (condition, yes, no) = c.as_select(select)?;
            let known = [(yes, true), (no, false)].map(|(arm, taken)| {
                let implied = c
                    .facts()
                    .implied_compare(condition, taken, predicate, arm, x)
                    .map(|holds| c.m.const_bool(c.m.ty(icmp), holds));
                c.simplified(Op::ICmp(predicate), Flags::empty(), c.ty(icmp), &[arm, x]).or(implied)
            });
            let is_gain = known.iter().all(Option::is_some)
                || (c.has_one_use(select) && known.iter().flatten().any(|arm| arm.is_constant()));
            let name = is_gain.then(|| c.suffixed(icmp, ""))?;
            let [yes, no] = [(known[0], yes), (known[1], no)].map(|(known, arm)| {
                known.unwrap_or_else(|| c.emit_named(predicate, arm, x, &name))
            });
            c.new_select(condition, yes, no)
        },
    )
}

/// `sext x < sext y` → `x < y`, and the same for `zext` and for a constant that fits
fn compare_before_extension(c: &mut Combiner, icmp: Value) -> Option<Value> {
    let (predicate, a, b) = c.as_icmp(icmp)?;
    let (mut cast, mut x) = c.as_cast(a).filter(|found| matches!(found.0, ZExt | SExt))?;
    let y = match c.as_cast(b).filter(|found| matches!(found.0, ZExt | SExt)) {
        Some((other, y)) => {
            if other != cast {
                cast =
                    (c.has_flags(a, Flags::NNEG) || c.has_flags(b, Flags::NNEG)).then_some(SExt)?;
            }
            let ty = if c.width(x) < c.width(y) { c.ty(y) } else { c.ty(x) };
            (c.ty(x) == c.ty(y) || c.has_one_use(a) || c.has_one_use(b)).then_some(())?;
            x = c.cast(cast, x, ty, "");
            c.cast(cast, y, ty, "")
        }
        None => c.narrowed_constant(b, c.ty(x), cast)?,
    };
    c.new_pair(if cast == SExt { predicate } else { predicate.unsigned() }, x, y)
}

/// `shuffle(x, m) < shuffle(y, m)` → `shuffle(x < y, m)`, also for a splat against a constant
pub fn compare_before_shuffle(c: &mut Combiner, compare: Value) -> Option<Value> {
    let (a, b) = c.pair(compare);
    let unary = |side: Value| {
        c.as_shuffle(side)
            .filter(|found| c.is_undef_like(found.1))
            .map(|(x, _, mask)| (x, mask.to_vec()))
    };
    let (x, mask) = unary(a)?;
    let y = match unary(b) {
        Some((y, other)) => {
            (other == mask && c.ty(x) == c.ty(y) && (c.has_one_use(a) || c.has_one_use(b)))
                .then_some(y)?
        }
        None => {
            let lane = c
                .splat_value(b)
                .filter(|_| c.has_one_use(a) && mask.iter().all(|&lane| lane == mask[0]))?;
            c.m.splat_like(c.m.ty(x), lane)
        }
    };
    let early = c.emit_op(c.op(compare)?, Flags::empty(), c.compare_type(c.ty(x)), &[x, y], b"");
    c.new_shuffle(early, None, &mask)
}
