//! `select`.

use wavepass_ir::{FloatPredicate, FpClass};

use super::prelude::*;
use crate::tracking::{compared_with, implies_poison, is_interchangeable, sign_test};

impl Simplifier<'_> {
    pub(super) fn select(&mut self, condition: Value, yes: Value, no: Value) -> Option<Value> {
        if let Some(folded) = self.fold(Op::Select, self.ty(yes), &[condition, yes, no]) {
            return Some(folded);
        }
        if self.is_poison(condition) {
            return self.poison(yes);
        }
        if self.is_free(condition) {
            return Some(if no.is_constant() { no } else { yes });
        }
        if self.is_zero(condition) {
            return Some(no);
        }
        if self.is_one(condition) || yes == no {
            return Some(yes);
        }
        self.select_of_booleans(condition, yes, no)
            .or_else(|| {
                both_ways(yes, no, |arm, other| {
                    self.gives_way(arm, other, condition).then_some(other)
                })
            })
            .or_else(|| self.merge_constant_arms(condition, yes, no))
            .or_else(|| self.select_on_icmp(condition, yes, no))
            .or_else(|| self.select_on_bit_test(condition, yes, no))
            .or_else(|| self.select_on_fcmp(condition, yes, no))
            .or_else(|| {
                self.facts().implied_by_branch(condition).map(|holds| if holds { yes } else { no })
            })
    }

    /// Whether `arm` is undefined enough to be taken for `other`.
    fn gives_way(&self, arm: Value, other: Value, condition: Value) -> bool {
        self.is_poison(arm) || (self.is_free(arm) && implies_poison(self, other, condition))
    }

    fn merge_constant_arms(&mut self, condition: Value, yes: Value, no: Value) -> Option<Value> {
        self.fixed_lanes(self.ty(yes)).filter(|_| yes.is_constant() && no.is_constant())?;
        let lanes = self.m.const_elements(yes)?.into_iter().zip(self.m.const_elements(no)?);
        let merge = |(a, b)| {
            if a == b {
                Some(a)
            } else {
                both_ways(a, b, |arm, other| self.gives_way(arm, other, condition).then_some(other))
            }
        };
        let merged: Values = lanes.map(merge).collect::<Option<_>>()?;
        Some(self.m.const_vector(&merged))
    }

    fn select_of_booleans(&mut self, condition: Value, yes: Value, no: Value) -> Option<Value> {
        if self.ty(condition) != self.ty(yes) {
            return None;
        }
        let (is_or, is_and) =
            (yes == condition || self.is_one(yes), no == condition || self.is_zero(no));
        if is_or && is_and {
            return Some(condition);
        }
        if (yes == condition && self.is_one(no)) || (no == condition && self.is_zero(yes)) {
            return self.verdict(condition, yes == condition);
        }
        if is!(self, condition, (land {yes} {no})) {
            return Some(no);
        }
        let (op, other) =
            if self.is_zero(no) { (And, yes) } else { self.is_one(yes).then_some((Or, no))? };
        let dual = if op == And { Or } else { And };
        let decided = self.verdict(condition, op == Or);
        let rest = |whole, op, part: Value| match self.as_logical(whole)? {
            (found, x, y) | (found, y, x) if found == op && x == part => Some(y),
            _ => None,
        };
        both_ways(condition, other, |whole, part| {
            if rest(whole, dual, part).is_some() {
                return Some(part);
            }
            // (x || !y) && (x || y) → x
            let (_, p, q) = self.as_logical(whole).filter(|found| found.0 == dual)?;
            both_ways(p, q, |x, not| {
                rest(part, dual, x).filter(|&y| is!(self, not, (not { y }))).map(|_| x)
            })
        })
        .or_else(|| rest(condition, op, other).map(|_| condition))
        .or_else(|| {
            both_ways(condition, other, |x, y| rest(find!(self, x, (not w))?[0], dual, y))
                .and(decided)
        })
    }

    fn select_on_icmp(&mut self, condition: Value, yes: Value, no: Value) -> Option<Value> {
        let (predicate, a, b) = self.as_icmp(condition)?;
        let extreme = self
            .select_of_min_max(condition, yes, no, true)
            .or_else(|| self.select_of_min_max(condition, no, yes, false));
        if extreme.is_some() || !predicate.is_equality() {
            return extreme;
        }
        let (equal, different) = if predicate == Eq { (yes, no) } else { (no, yes) };
        if self.is_zero(b) {
            // Guards against a shift by zero, and against the sign of zero, change nothing.
            if is!(self, equal, (either (call FSHL {different} _ {a}) (call FSHR _ {different} {a})))
                || is!(self, different, (either (call FSHL {equal} {equal} {a}) (call FSHR {equal} {equal} {a})))
                || both_ways(equal, different, |abs, neg| {
                    (is!(self, abs, (call ABS {a})) && is!(self, neg, (neg (call ABS {a}))))
                        .then_some(a)
                })
                .is_some()
            {
                return Some(different);
            }
        }
        let both = find!(self, a, (or x y))
            .filter(|_| self.is_zero(b))
            .or_else(|| find!(self, a, (and x y)).filter(|_| self.is_ones(b)));
        both_ways(a, b, |x, y| self.select_on_equivalence(&[(x, y)], equal, different)).or_else(
            || {
                both.and_then(|[x, y]| {
                    self.select_on_equivalence(&[(x, b), (y, b)], equal, different)
                })
            },
        )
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
        let query = crate::Query { fixed_undef: true, ..self.query };
        let exact = self
            .with_query(query, |s| s.substitute(different, pairs, &mut Some(None)))
            .unwrap_or(different);
        let refined = self.substitute(equal, pairs, &mut None).unwrap_or(equal);
        (exact == refined).then_some(different)
    }

    /// A test of some bits of `x` that picks between `x` and `x` with those bits forced.
    fn select_on_bit_test(&self, condition: Value, yes: Value, no: Value) -> Option<Value> {
        let (x, mask, when_clear) = self.as_bit_test(condition)?;
        let (clear, set) = if when_clear { (yes, no) } else { (no, yes) };
        let other = if clear == x { set } else { (set == x).then_some(clear)? };
        if find_ints!(self, other, (and { x }[c])).is_some_and(|(_, [c])| c == mask.not()) {
            return Some(set);
        }
        let forces = mask.is_power_of_two()
            && find_ints!(self, other, (or { x }[c])).is_some_and(|(_, [c])| c == mask);
        (forces && (clear == x || !self.has_flags(clear, Flags::DISJOINT))).then_some(clear)
    }

    /// The value, the mask, and whether the condition holds when those bits are all clear.
    fn as_bit_test(&self, condition: Value) -> Option<(Value, ApInt, bool)> {
        if let Some([x]) = find!(self, condition, (trunc x)) {
            return Some((x, ApInt::one(self.width(x)), false));
        }
        let (predicate, x, bound) = self.as_icmp_with_int(condition)?;
        let (mask, when_clear) = match (predicate, sign_test(predicate, &bound)) {
            (_, Some(negative)) => (ApInt::signed_min(bound.bits()), !negative),
            (Ult | Uge, _) if bound.is_power_of_two() => (bound.neg(), predicate == Ult),
            (Ugt | Ule, _) if bound.add_i64(1).is_power_of_two() => (bound.not(), predicate == Ule),
            (Eq | Ne, _) if bound.is_zero() => {
                return find_ints!(self, x, (and x [c]))
                    .map(|([x], [mask])| (x, mask, predicate == Eq));
            }
            _ => return None,
        };
        let x = find!(self, x, (trunc x)).map_or(x, |[x]| x);
        Some((x, mask.zext_or_trunc(self.width(x)), when_clear))
    }

    fn select_on_fcmp(&mut self, condition: Value, yes: Value, no: Value) -> Option<Value> {
        let (predicate, a, b) = self.as_fcmp(condition)?;
        let (equal, different) = match predicate {
            FloatPredicate::Oeq => (yes, no),
            FloatPredicate::Une => (no, yes),
            _ => return None,
        };
        // Equal numbers are the same number, except for zeros and what may be flushed to them.
        let is_distinct = |x: Value| self.every_float(x, &|x| !x.is_zero() && !x.is_denormal());
        if (is_distinct(a) || is_distinct(b))
            && let Some(result) =
                both_ways(a, b, |x, y| self.select_on_equivalence(&[(x, y)], equal, different))
        {
            return Some(result);
        }
        let ignores_sign =
            self.query.context.is_some_and(|inst| self.has_flags(inst.into(), Flags::NSZ))
                || [a, b]
                    .iter()
                    .any(|&x| x.is_constant() && self.facts().fp_class(x).is_never(FpClass::ZERO));
        (ignores_sign && ((yes, no) == (a, b) || (yes, no) == (b, a))).then_some(different)
    }
}
