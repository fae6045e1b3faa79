//! `select`.

use super::prelude::*;
use crate::lane_wise::as_blend;
use crate::pattern::MinMax;
use crate::tracking::{compared_with, implies_poison, is_interchangeable, sign_test};

pub static RULES: Rules = rules! {
    select_on_constant,
    select_of_booleans,
    select_absorbing,
    select_of_undefined,
    merge_constant_arms,
    select_of_min_max,
    select_of_blended_extreme,
    clamp_to_limit,
    drop_zero_guard,
    select_on_equality,
    select_on_bit_test,
    select_on_float_equality,
    select_on_branch_condition,
};

/// `true ? a : b` and `p ? a : a` → `a`
#[rule]
fn select_on_constant(s: &mut Simplifier, choice: &Operation) -> Option<Value> {
    match choice {
        select(POISON, yes, _) => s.poison(yes),
        select(p @ UNDEF, yes, no) if s.is_free(p) => Some(if no.is_constant() { no } else { yes }),
        select(0, _, x) | select(1, x, _) | select(_, x, x) => Some(x),
    }
}

/// `p ? true : false` → `p`, `p ? p : true` → `true`, and `p && q ? p : q` → `q`
#[rule]
fn select_of_booleans(s: &mut Simplifier, choice: &Operation) -> Option<Value> {
    match choice {
        select(p, p | 1, p | 0) if s.ty(p) == choice.ty => Some(p),
        select(p, p, 1) => s.verdict(p, true),
        select(p, 0, p) => s.verdict(p, false),
        select(land(p, q), p, q) => Some(q),
        select(lor(p, q), p, q) => Some(p),
        select(lor(p, _), 0, p) => s.verdict(p, false),
    }
}

/// `(p || q) && p` → `p`, and `!(p || q) && p` → `false`
#[rule]
fn select_absorbing(s: &mut Simplifier, choice: &Operation) -> Option<Value> {
    match choice {
        select(p, q, 0) if s.ty(p) == choice.ty => s.absorb(And, p, q),
        select(p, 1, q) if s.ty(p) == choice.ty && !s.is_zero(q) => s.absorb(Or, p, q),
    }
}

/// `p ? poison : x` → `x`, and the same for `undef` if that adds no poison
#[rule]
fn select_of_undefined(s: &mut Simplifier, choice: &Operation) -> Option<Value> {
    match choice {
        select(p, arm @ UNDEF, x) | select(p, x, arm @ UNDEF) if s.gives_way(arm, x, p) => Some(x),
    }
}

/// `p ? <1, poison> : <1, 2>` → `<1, 2>`
#[rule]
fn merge_constant_arms(s: &mut Simplifier, choice: &Operation) -> Option<Value> {
    match choice {
        select(condition, constant(yes), constant(no)) if s.fixed_lanes(choice.ty).is_some() => {
            let lanes = s.m.const_elements(yes)?.into_iter().zip(s.m.const_elements(no)?);
            let merge = |(a, b)| {
                if a == b {
                    Some(a)
                } else {
                    both_ways(a, b, |arm, other| {
                        s.gives_way(arm, other, condition).then_some(other)
                    })
                }
            };
            let merged: Values = lanes.map(merge).collect::<Option<_>>()?;
            Some(s.m.const_vector(&merged))
        }
    }
}

/// `x > y ? x : smax(x, y)` → `smax(x, y)`, and the like
#[rule]
fn select_of_min_max(s: &mut Simplifier, choice: &Operation) -> Option<Value> {
    match choice {
        select(condition, x, extreme @ min_max(_, _, _)) => {
            s.select_of_min_max(condition, x, extreme, true)
        }
        select(condition, extreme @ min_max(_, _, _), x) => {
            s.select_of_min_max(condition, x, extreme, false)
        }
    }
}

/// `x < y ? x : blend(y, smin(x, y))` → `smin(x, y)`
#[rule]
fn select_of_blended_extreme(s: &mut Simplifier, choice: &Operation) -> Option<Value> {
    match choice {
        select(condition, x, blend @ shuffle(_, _, _))
        | select(condition, blend @ shuffle(_, _, _), x) => {
            let (predicate, y) = compared_with(s, condition, x)?;
            let picks_x = if x == choice.operands[1] { predicate } else { predicate.inverse() };
            let (a, b) = as_blend(s, blend)?;
            let extreme = if a == y { b } else { (b == y).then_some(a)? };
            let kind = find!(s, extreme, min_max(kind, &x, &y) | min_max(kind, &y, &x) => kind)?;
            (MinMax::of_predicate(picks_x)? == kind).then_some(extreme)
        }
    }
}

/// `x >s INT_MIN ? x : INT_MIN` → `x`
#[rule]
fn clamp_to_limit(s: &mut Simplifier, choice: &Operation) -> Option<Value> {
    match choice {
        select(icmp(predicate @ (Sgt | Slt | Ugt | Ult), x, int(limit)), x, int(limit))
            if MinMax::of_predicate(predicate)?.inverse().limit(limit.bits()) == limit =>
        {
            Some(x)
        }
    }
}

/// `n == 0 ? fshl(x, y, n) : x` → `x`: a guard against a shift by zero, or its sign, changes nothing
#[rule]
fn drop_zero_guard(s: &mut Simplifier, choice: &Operation) -> Option<Value> {
    match choice {
        select(icmp(Eq, n, 0), equal, different) | select(icmp(Ne, n, 0), different, equal) => {
            let is_negated =
                |abs, negation| is!(s, abs, call(ABS, &n)) && is!(s, negation, neg(call(ABS, &n)));
            let is_idle =
                is!(s, equal, call(FSHL, &different, _, &n) | call(FSHR, _, &different, &n))
                    || is!(s, different, call(FSHL | FSHR, &equal, &equal, &n))
                    || is_negated(equal, different)
                    || is_negated(different, equal);
            is_idle.then_some(different)
        }
    }
}

/// `x == y ? f(y) : f(x)` → `f(x)`, also where `x | y == 0` says that both are zero
#[rule]
fn select_on_equality(s: &mut Simplifier, choice: &Operation) -> Option<Value> {
    match choice {
        select(eq(x, y), equal, different) | select(ne(x, y), different, equal) => {
            s.select_on_equivalence(&[(x, y)], equal, different)
        }
        select(
            icmp(predicate @ (Eq | Ne), binary(Or, x, y), z @ 0)
            | icmp(predicate @ (Eq | Ne), binary(And, x, y), z @ -1),
            yes,
            no,
        ) => {
            let (equal, different) = if predicate == Eq { (yes, no) } else { (no, yes) };
            s.select_on_equivalence(&[(x, z), (y, z)], equal, different)
        }
    }
}

/// `x & 4 == 0 ? x | 4 : x` → `x | 4`: a test of bits that picks `x`, or `x` with those bits forced
#[rule]
fn select_on_bit_test(s: &mut Simplifier, choice: &Operation) -> Option<Value> {
    match choice {
        select(condition @ (icmp(_, _, _) | trunc(_) | not(trunc(_))), yes, no) => {
            let (x, mask, when_clear) = s.as_bit_test(condition)?;
            let (clear, set) = if when_clear { (yes, no) } else { (no, yes) };
            let other = if clear == x { set } else { (set == x).then_some(clear)? };
            if is!(s, other, and(&x, int(c)) if c == mask.not()) {
                return Some(set);
            }
            let forces = mask.is_power_of_two() && is!(s, other, or(&x, int(c)) if c == mask);
            (forces && (clear == x || !s.has_flags(clear, Flags::DISJOINT))).then_some(clear)
        }
    }
}

/// `x == 1.0 ? f(1.0) : f(x)` → `f(x)`, and `x == y ? x : y` → `y` if the sign of zero is no matter
#[rule]
fn select_on_float_equality(s: &mut Simplifier, choice: &Operation) -> Option<Value> {
    match choice {
        select(fcmp(Oeq, a, b) | nnan(fcmp(Ueq, a, b)), equal, different)
        | select(fcmp(Une, a, b) | nnan(fcmp(One, a, b)), different, equal) => {
            // Equal numbers are the same number, except for zeros and what may be flushed to them.
            let is_distinct = |x| s.every_float(x, &|x| !x.is_zero() && !x.is_denormal());
            if (is_distinct(a) || is_distinct(b))
                && let Some(result) =
                    both_ways(a, b, |x, y| s.select_on_equivalence(&[(x, y)], equal, different))
            {
                return Some(result);
            }
            let ignores_sign = is!(s, choice.operands[0], fcmp(Oeq | Une, _, _))
                && s.query.context.is_some_and(|inst| s.has_flags(inst.into(), Flags::NSZ));
            (ignores_sign && [(a, b), (b, a)].contains(&(equal, different))).then_some(different)
        }
    }
}

/// `p ? a : b` → `a`, if the branch into this block says that `p` holds
#[rule]
fn select_on_branch_condition(s: &mut Simplifier, choice: &Operation) -> Option<Value> {
    match choice {
        select(p, yes, no) => Some(if s.facts().implied_by_branch(p)? { yes } else { no }),
    }
}

impl Simplifier<'_> {
    /// `p op q`, as a `select`, where one side is part of the other.
    fn absorb(&mut self, op: BinOp, p: Value, q: Value) -> Option<Value> {
        let dual = if op == And { Or } else { And };
        let shared = both_ways(p, q, |whole, part| {
            let is_part = |x: Value, y: Value| is!(self, part, commuted_logical(&dual, &x, &y));
            let common =
                || find!(self, whole, commuted_logical(&dual, x, not(y)) if is_part(x, y) => x);
            find!(self, whole, commuted_logical(&dual, &part, _) => part).or_else(common)
        });
        shared.or_else(|| {
            both_ways(p, q, |x, y| find!(self, x, not(commuted_logical(&dual, &y, _)) => x))?;
            self.verdict(p, op == Or)
        })
    }

    /// Whether `arm` is undefined enough to be taken for `other`.
    fn gives_way(&self, arm: Value, other: Value, condition: Value) -> bool {
        self.is_poison(arm) || (self.is_free(arm) && implies_poison(self, other, condition))
    }

    /// `x > y ? x : max(x, y)` and the like; `x` is picked when `condition` is `taken`.
    fn select_of_min_max(
        &self,
        condition: Value,
        x: Value,
        extreme: Value,
        taken: bool,
    ) -> Option<Value> {
        let (predicate, y) = compared_with(self, condition, x)?;
        let predicate = if taken { predicate } else { predicate.inverse() };
        let (kind, ..) = self
            .as_min_max_call(extreme)
            .filter(|&(_, p, q)| (p, q) == (x, y) || (p, q) == (y, x))?;
        let wins = kind.predicate();
        if [wins, wins.flip_strictness(), Eq].contains(&predicate) {
            return Some(extreme);
        }
        [wins.swapped(), wins.inverse(), Ne].contains(&predicate).then_some(x)
    }

    /// If the arms agree wherever the condition holds, the other arm serves for both.
    fn select_on_equivalence(
        &mut self,
        pairs: &[(Value, Value)],
        equal: Value,
        different: Value,
    ) -> Option<Value> {
        if pairs.iter().any(|&(old, new)| !is_interchangeable(self, old, new)) {
            return None;
        }
        let exact = self
            .with_fixed_undef(|s| s.substitute(different, pairs, &mut Some(None)))
            .unwrap_or(different);
        let refined = self.substitute(equal, pairs, &mut None).unwrap_or(equal);
        (exact == refined).then_some(different)
    }

    /// The value, the mask, and whether the condition holds when those bits are all clear.
    fn as_bit_test(&self, condition: Value) -> Option<(Value, ApInt, bool)> {
        if let Some(x) = find!(self, condition, trunc(x) | not(trunc(x)) => x) {
            return Some((x, ApInt::one(self.width(x)), self.is_binary(condition, Xor)));
        }
        let (predicate, x, bound) = self.as_icmp_with_int(condition)?;
        let (mask, when_clear) = match (predicate, sign_test(predicate, &bound)) {
            (_, Some(negative)) => (ApInt::signed_min(bound.bits()), !negative),
            (Ult | Uge, _) if bound.is_power_of_two() => (bound.neg(), predicate == Ult),
            (Ugt | Ule, _) if bound.add_i64(1).is_power_of_two() => (bound.not(), predicate == Ule),
            (Eq | Ne, _) if bound.is_zero() => {
                return find!(self, x, and(x, int(mask)) => (x, mask, predicate == Eq));
            }
            _ => return None,
        };
        let x = find!(self, x, trunc(wide) => wide).unwrap_or(x);
        Some((x, mask.zext_or_trunc(self.width(x)), when_clear))
    }
}
