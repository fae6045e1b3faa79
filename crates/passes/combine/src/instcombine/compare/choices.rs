//! Comparisons of a value that is chosen: by a `select`, a phi, a minimum or a maximum.

use wavepass_analysis::ConstantRange;
use wavepass_analysis::pattern::MinMax;

use super::{decided, strict};
use crate::instcombine::prelude::*;
use crate::instcombine::shared::binary::unordered_pair;
use crate::instcombine::shared::cases::into_phi;

/// `(p ? -x : x) != 0` → `x != 0`
#[rule]
pub fn test_either_sign(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(Ne, select(_, neg(x), x) | select(_, x, neg(x)), zero @ 0) => c.make(Ne, x, zero),
    }
}

/// `phi(c1, c2) < c` → `phi(c1 < c, c2 < c)`
#[rule]
pub fn compare_phi_of_constants(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(predicate, phi(phi), constant(bound))
            if c.operands(phi).iter().all(|entry| entry.is_constant()) =>
        {
            let mut entries: Vec<_> = c.incoming(phi).collect();
            for (entry, _) in &mut entries {
                *entry = c.fold_op(Op::ICmp(predicate), c.ty(test), &[*entry, bound])?;
            }
            let merged = c.new_phi_of(c.ty(test), &entries);
            Some(Replaced(c.at(phi, |c| c.place(merged, ""))))
        }
    }
}

/// `phi(x, c1) < c` → `phi(x < c, c1 < c)`
#[rule]
pub fn compare_phi(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(_, cases @ phi(_), constant(_)) => into_phi(c, cases),
    }
}

/// `(x == y ? c1 : x < y ? c2 : c3) < c` → the tests of `x` and `y` for which that holds
#[rule]
pub fn compare_three_way_select(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        once(icmp(
            predicate,
            select(icmp(Eq, x, y), int(equal), select(compare(order, x, z), int(yes), int(no)))
            | select(icmp(Ne, x, y), select(compare(order, x, z), int(yes), int(no)), int(equal)),
            int(bound),
        )) if c.ty(test) == Type::I1 => {
            let (less, greater) = match order {
                Slt if z == y => (yes, no),
                Sgt if z.is_constant() && c.neighbouring_bound(Sgt, z)? == y => (no, yes),
                _ => return None,
            };
            let mut any = Value::FALSE;
            for (order, result) in [(Slt, less), (Eq, equal), (Sgt, greater)] {
                if predicate.holds(&result, &bound) {
                    let case = c.emit(order, x, y);
                    any = c.emit(Or, any, case);
                }
            }
            Some(Replaced(any))
        }
    }
}

/// `(p ? a : b) < x` → `p ? a < x : b < x`, if an arm simplifies
#[rule]
pub fn compare_select(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        compare(predicate, chosen @ select(condition, yes, no), x) => {
            let known = [(yes, true), (no, false)].map(|(arm, taken)| {
                c.simplified_compare(predicate, arm, x).or_else(|| {
                    let holds = c.facts().implied_compare(condition, taken, predicate, arm, x)?;
                    Some(c.verdict(holds))
                })
            });
            let will_fold = is!(c, x, int(_))
                && [yes, no].iter().any(|&arm| is!(c, arm, once(call(SCMP | UCMP, _))));
            let is_gain = match known {
                [Some(_), Some(_)] => true,
                [None, None] => will_fold && c.has_one_use(chosen),
                _ if c.has_one_use(chosen) => true,
                [Some(Value::TRUE), _] => narrow_below_branch(c, chosen, no),
                [_, Some(Value::TRUE)] => narrow_below_branch(c, chosen, yes),
                _ => false,
            };
            let name = is_gain.then(|| c.suffixed(test, ""))?;
            let [yes, no] = [(known[0], yes), (known[1], no)].map(|(known, arm)| {
                known.unwrap_or_else(|| c.emit_named(predicate, arm, x, &name))
            });
            c.make_select(condition, yes, no)
        }
    }
}

/// Gives `arm` to the other users of `chosen`, if they only run where the current equality fails.
fn narrow_below_branch(c: &mut Combiner, chosen: Value, arm: Value) -> bool {
    let (test, block) = (c.current, c.block_of(c.current));
    let Some((condition, _, failed)) = c.as_conditional_branch(c.terminator(block)) else {
        return false;
    };
    let is_below = |user: Inst| user == test || c.dominators.dominates(failed, c.block_of(user));
    let is_narrowed = condition == test
        && c[test].op == Op::ICmp(Eq)
        && chosen.as_inst().is_some_and(|select| c.block_of(select) == block)
        && failed != block
        && c.single_predecessor(failed).is_some()
        && c.inst_users(chosen).all(is_below);
    if is_narrowed {
        c.redirect_uses(chosen, arm, |c, slot| c.user(slot) != test);
    }
    is_narrowed
}

/// `smax(x, 0) < 2` → `x < 2`, where one operand's comparison is known
#[rule]
pub fn compare_extreme(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        compare(predicate, extreme @ min_max(kind, a, b), z) => {
            let is_non_negative = |x| c.facts().is_non_negative(x);
            let predicate =
                match predicate.is_equality() || predicate.is_signed() == kind.is_signed() {
                    true => predicate,
                    false => (kind.is_signed() && is_non_negative(z) && is_non_negative(extreme))
                        .then(|| predicate.signed())?,
                };
            let [first, second] = [a, b].map(|side| c.known_outcome(predicate, side, z));
            [(a, b, first, second), (b, a, second, first)].into_iter().find_map(
                |(x, y, holds, other)| {
                    let (holds, wins) = (holds?, kind.predicate());
                    let decides = match predicate {
                        Eq | Ne if holds == (predicate == Eq) && x != a && first.is_some() => {
                            return None;
                        }
                        Eq if holds => return c.make(wins.flip_strictness(), x, y),
                        Ne if !holds => return c.make(wins.swapped(), x, y),
                        Eq | Ne => c.known_outcome(wins, x, z)?,
                        _ => holds == (strict(predicate) == wins),
                    };
                    match if decides { Some(holds) } else { other } {
                        Some(holds) => decided(c, holds),
                        None => c.make(predicate, y, z),
                    }
                },
            )
        }
    }
}

/// `min(max(x, low), high) == x` → `x - low <=u high - low`
#[rule]
pub fn compare_clamp(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        compare(
            predicate @ (Eq | Ne),
            once(min_max(outer @ (SMin | UMin), once(min_max(inner, x, int(low))), int(high))),
            x,
        ) if inner == MinMax::inverse(outer) && outer.predicate().holds(&low, &high) => {
            let within = ConstantRange::inclusive(low, high);
            let (predicate, bound, offset) =
                if predicate == Eq { within } else { within.inverse() }.as_comparison();
            let shifted = if offset.is_zero() { x } else { c.emit(Add, x, offset) };
            Some(Replaced(c.emit(predicate, shifted, bound)))
        }
    }
}

/// `(p ? x : y) == (p ? y : x)` → `x == y`, and the same for phis and for a minimum and a maximum
#[rule]
pub fn compare_symmetric_pair(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(Eq | Ne, a @ (select(_, _, _) | phi(_) | min_max(_, _, _)), b)
        | fcmp(Oeq | One | Ueq | Une | Ord | Uno, a @ (select(_, _, _) | phi(_)), b) => {
            let (x, y) = unordered_pair(c, a, b)?;
            c.set(test, 0, x);
            c.change(1, y)
        }
    }
}

/// `(p ? a : b) < (p ? x : y)` → `p ? a < x : b < y`, if one of those simplifies
#[rule]
pub fn compare_selects(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(predicate, left @ select(p, a, b), right @ select(p, x, y))
            if c.has_one_use(left) || c.has_one_use(right) =>
        {
            let (yes, no) = match c.simplified_compare(predicate, a, x) {
                Some(yes) => (yes, c.emit(predicate, b, y)),
                None => {
                    c.simplified_compare(predicate, b, y).map(|no| (c.emit(predicate, a, x), no))?
                }
            };
            c.make_select(p, yes, no)
        }
    }
}
