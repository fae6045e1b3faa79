//! Rules for integer comparisons.

use wavepass_analysis::ConstantRange;
use wavepass_analysis::tracking::sign_test;

use super::{
    compare_before_shuffle, constant, feeds_min_max, keep_for_min_max, order_operands, pairs,
};
use crate::instcombine::prelude::*;
use crate::instcombine::shared::cases::into_phi;
use crate::instcombine::shared::demanded_bits::Demand;

pub static RULES: Rules = rules! {
    order_operands,
    compare_booleans,
    make_strict,
    invert_for_users,
    compare_phi_of_constants,
    narrow_by_dominating_branch,
    narrow_by_known_bits,
    keep_for_min_max,
    test_sign_directly,
    pairs::compare_sums,
    pairs::compare_offsets,
    pairs::compare_like_operations,
    pairs::compare_with_own_operand,
    constant::compare_sum,
    constant::compare_difference,
    constant::compare_xor,
    constant::compare_or,
    constant::compare_masked,
    constant::compare_power_of_two,
    constant::compare_count,
    constant::compare_float_bits,
    constant::compare_product,
    constant::compare_quotient,
    constant::compare_remainder,
    constant::compare_truncation,
    constant::compare_low_bits,
    compare_phi,
    pairs::compare_addresses,
    compare_select,
    pairs::compare_extreme,
    pairs::compare_before_truncation,
    pairs::compare_before_pointer_cast,
    pairs::compare_before_extension,
    compare_before_shuffle,
};

/// `p != q` → `p ^ q`, `p <u q` → `!p & q`, and the like
#[rule]
fn compare_booleans(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(_, boolean(p), 0 | 1) => c.make(Xor, p, -1),
        icmp(Ne, boolean(p), q) => c.make(Xor, p, q),
        icmp(Eq, boolean(p), q) => {
            let differ = c.emit(Xor, p, q);
            c.make(Xor, differ, -1)
        }
        compare(predicate @ (Ult | Sgt | Ule | Sge), boolean(p), q) => {
            let not = c.emit(Xor, p, -1);
            c.make(if predicate.is_true_when_equal() { Or } else { And }, not, q)
        }
    }
}

/// `x <= c` → `x < c + 1`
#[rule]
fn make_strict(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(predicate @ (Ule | Sle | Uge | Sge), x, imm(bound)) => {
            let has_neighbour =
                |lane: &ApInt| !ConstantRange::where_holds(predicate, lane).is_full();
            let first = |c: &mut Combiner, lanes: &[Value]| {
                lanes.iter().copied().find(|&lane| !c.is_undef_or_poison(lane))
            };
            let bound = c
                .with_lanes_defined(bound, first)
                .filter(|&bound| c.every_int(bound, &has_neighbour))?;
            let bound = c.emit(Add, bound, if matches!(predicate, Ule | Sle) { 1 } else { -1 });
            c.make(predicate.flip_strictness(), x, bound)
        }
    }
}

/// `br x != y, a, b` → `br x == y, b, a`, for the predicates that are not canonical
#[rule]
fn invert_for_users(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(predicate @ (Ne | Ule | Sle | Uge | Sge), _, _)
            if c.can_invert_users(test, Value::VACANT) =>
        {
            c.set_op(test, Op::ICmp(predicate.inverse()));
            c.rename(test, c.suffixed(test, ".not"));
            c.invert_users(test, Value::VACANT);
            Some(Changed)
        }
    }
}

/// `phi(c1, c2) < c` → `phi(c1 < c, c2 < c)`
#[rule]
fn compare_phi_of_constants(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(predicate, phi(phi), constant(bound))
            if c.operands(phi).iter().all(|entry| entry.is_constant()) =>
        {
            let mut entries: Vec<_> = c.incoming(phi).collect();
            for (entry, _) in &mut entries {
                *entry = c.fold_icmp(predicate, *entry, bound)?;
            }
            let merged = c.new_phi_of(c.ty(test), &entries);
            Some(Replaced(c.at(phi, |c| c.place(merged, ""))))
        }
    }
}

/// `x < 5` → `x == 4`, below a branch on `x > 3`
#[rule]
fn narrow_by_dominating_branch(c: &mut Combiner, icmp: Value) -> Outcome {
    match icmp {
        icmp(predicate, x, int(bound)) => {
            let wanted = ConstantRange::where_holds(predicate, &bound);
            let keeps_form = predicate.is_equality()
                || feeds_min_max(c, icmp)
                || (sign_test(predicate, &bound).is_some()
                    && c.users(icmp).any(|user| c.op(user) == Some(Op::Br)));
            let outcome = c.facts().known_conditions(x).find_map(|(condition, holds)| {
                let (known, limit) =
                    find!(c, condition, icmp(known, &x, int(limit)) => (known, limit))?;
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
                (test, Some(only)) => c.make(test, x, only),
                (test, None) => Some(Replaced(c.verdict(test == Ne))),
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
fn narrow_by_known_bits(c: &mut Combiner, icmp: Value) -> Outcome {
    match icmp {
        icmp(predicate, a, b) => {
            let (bits, is_min_max) = (c.width(a), feeds_min_max(c, icmp));
            let demanded = [compared_bits(c, icmp, bits), ApInt::all_ones(bits)];
            let mut demand = Demand::new(c).without_branches();
            let Ok((left, right)) = demand
                .operand(icmp, 0, &demanded[0])
                .and_then(|left| Ok((left, demand.operand(icmp, 1, &demanded[1])?)))
            else {
                return Some(Changed);
            };
            if let Some(holds) = left.compare(predicate, &right) {
                return Some(Replaced(c.verdict(holds)));
            }
            let [ours, theirs] = [&left, &right]
                .map(|known| ConstantRange::from_known_bits(known, predicate.is_signed()));
            if !predicate.is_true_when_equal() && predicate != Ne && !is_min_max {
                if ours.always(predicate.flip_strictness(), &theirs) {
                    return c.make(Ne, a, b);
                }
                if let Some(bound) = c.int_or_splat(b) {
                    if let Some(only) =
                        ours.intersect(&ConstantRange::where_holds(predicate, &bound)).single()
                    {
                        return c.make(Eq, a, only.clone());
                    }
                    match predicate {
                        Ult if left.trailing_zeros() >= bound.ceil_log2() => {
                            return c.make(Eq, a, 0);
                        }
                        Ugt if left.trailing_zeros() >= bound.active_bits() => {
                            return c.make(Ne, a, 0);
                        }
                        _ => {}
                    }
                }
            }
            if predicate.is_equality() {
                let is_only_bit =
                    right.constant().is_some_and(|bit| bit.is_power_of_two() && left.max() == *bit);
                return is_only_bit.then(|| c.make(predicate.inverse(), a, 0))?;
            }
            (left.sign()? == right.sign()?
                && (predicate.is_signed() || !c.has_flags(icmp, Flags::SAMESIGN)))
            .then(|| {
                c.set_op(icmp, Op::ICmp(predicate.unsigned()));
                c.set_flags(icmp, Flags::SAMESIGN);
                Changed
            })
        }
    }
}

/// `x >u 0x7fffffff` → `x <s 0`
#[rule]
fn test_sign_directly(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(predicate, x, int(bound)) if predicate.is_unsigned() => {
            match sign_test(predicate, &bound)? {
                true => c.make(Slt, x, 0),
                false => c.make(Sgt, x, -1),
            }
        }
    }
}

/// `phi(x, c1) < c` → `phi(x < c, c1 < c)`
#[rule]
fn compare_phi(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(_, cases @ phi(_), constant(_)) => into_phi(c, cases),
    }
}

/// `(p ? a : b) < x` → `p ? a < x : b < x`, if an arm simplifies
#[rule]
fn compare_select(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        compare(predicate, chosen @ select(condition, yes, no), x) => {
            let known = [(yes, true), (no, false)].map(|(arm, taken)| {
                c.simplified(Op::ICmp(predicate), Flags::empty(), c.ty(test), &[arm, x]).or_else(
                    || {
                        let holds =
                            c.facts().implied_compare(condition, taken, predicate, arm, x)?;
                        Some(c.verdict(holds))
                    },
                )
            });
            let is_gain = known.iter().all(Option::is_some)
                || (c.has_one_use(chosen) && known.iter().flatten().any(|arm| arm.is_constant()));
            let name = is_gain.then(|| c.suffixed(test, ""))?;
            let [yes, no] = [(known[0], yes), (known[1], no)].map(|(known, arm)| {
                known.unwrap_or_else(|| c.emit_named(predicate, arm, x, &name))
            });
            c.make_select(condition, yes, no)
        }
    }
}
