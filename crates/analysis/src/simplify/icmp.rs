//! Integer and pointer comparisons.

use wavepass_ir::{AttrKind, CastOp, Def, Linkage};

use super::prelude::*;
use crate::ConstantRange;
use crate::fold::fold_cast;
use crate::tracking::{declared_range, object_size, strip_constant_offsets};

impl Simplifier<'_> {
    pub(super) fn icmp(&mut self, predicate: IntPredicate, a: Value, b: Value) -> Option<Value> {
        let ty = self.compare_type(self.ty(a));
        if a.is_constant() {
            return if b.is_constant() {
                self.fold(Op::ICmp(predicate), ty, &[a, b])
            } else {
                self.icmp(predicate.swapped(), b, a)
            };
        }
        if self.is_poison(b) {
            return Some(self.m.poison(ty));
        }
        if self.is_free(b) && predicate.is_equality() {
            return Some(self.m.undef(ty));
        }
        if a == b || self.is_free(b) {
            return self.verdict(a, predicate.is_true_when_equal());
        }
        if self.is_bool(a)
            && let Some(result) = self.compare_booleans(predicate, a, b)
        {
            return Some(result);
        }
        if let Some(holds) = self.decide_by_bounds(predicate, a, b) {
            return self.verdict(a, holds);
        }
        self.nested(|s| s.compare_casts(predicate, a, b))
            .or_else(|| self.compare_binaries(predicate, a, b))
            .or_else(|| self.compare_min_max(predicate, a, b))
            .or_else(|| {
                self.decide_by_relation(predicate, a, b).and_then(|holds| self.verdict(a, holds))
            })
            .or_else(|| self.compare_by_cases(Op::ICmp(predicate), a, b))
    }

    fn compare_booleans(&mut self, predicate: IntPredicate, a: Value, b: Value) -> Option<Value> {
        if self.is_zero(b) || self.is_one(b) {
            let bound = ApInt::from_bool(self.is_one(b));
            return match [false, true].map(|bit| predicate.holds(&ApInt::from_bool(bit), &bound)) {
                [false, true] => Some(a),
                [true, false] => find!(self, a, (not x)).map(|[x]| x),
                [always, _] => self.verdict(a, always),
            };
        }
        let (cause, effect) = match predicate {
            Uge | Sle => (b, a),
            Ule | Sge => (a, b),
            _ => return None,
        };
        self.facts().implied(cause, true, effect)?.then(|| self.verdict(a, true))?
    }

    fn decide_by_bounds(&self, predicate: IntPredicate, a: Value, b: Value) -> Option<bool> {
        let facts = self.facts();
        if self.is_zero(b) {
            let verdict = match predicate {
                Ult | Uge => Some(predicate == Uge),
                Eq | Ule | Ne | Ugt => {
                    facts.is_non_zero(a).then_some(matches!(predicate, Ne | Ugt))
                }
                Slt | Sge => {
                    facts.known_bits(a).sign().map(|negative| negative == (predicate == Slt))
                }
                Sle | Sgt => facts
                    .known_bits(a)
                    .sign()
                    .filter(|&negative| negative || facts.is_non_zero(a))
                    .map(|negative| negative == (predicate == Sle)),
            };
            if verdict.is_some() {
                return verdict;
            }
        }
        let Some(bound) = self.int_allowing_poison(b) else {
            let declared = |x| declared_range(self, x).filter(|_| !self.query.ignore_flags);
            return declared(b).and_then(|right| declared(a)?.compare(predicate, &right));
        };
        let plain = crate::Query { conditions: None, ..self.query }.facts(self.m);
        plain
            .range(a, predicate.is_signed())
            .compare(predicate, &bound.clone().into())
            .or_else(|| {
                // A product that does not wrap is a multiple of its factor.
                let (_, [factor]) = find_ints!(self, a, (mul _ [c]))
                    .filter(|_| predicate.is_equality() && !self.query.ignore_flags)?;
                let misses = |flag, op: BinOp| {
                    self.has_flags(a, flag)
                        && op.evaluate(&bound, &factor).is_some_and(|rest| !rest.is_zero())
                };
                (misses(Flags::NUW, URem) || misses(Flags::NSW, SRem)).then_some(predicate == Ne)
            })
            .or_else(|| {
                (matches!(predicate, Uge | Ult) && bound.is_one() && facts.is_non_zero(a))
                    .then_some(predicate == Uge)
            })
    }

    fn compare_casts(&mut self, predicate: IntPredicate, a: Value, b: Value) -> Option<Value> {
        let (op, x) = self.as_cast(a)?;
        let narrow = self.ty(x);
        let other = self.as_cast(b).filter(|found| self.ty(found.1) == narrow);
        let inner = if op == CastOp::ZExt { predicate.unsigned() } else { predicate };
        match (op, other) {
            (CastOp::PtrToInt, _) if self.width(x) != self.width(a) => None,
            (CastOp::PtrToInt | CastOp::ZExt | CastOp::SExt, Some((same, y))) if same == op => {
                self.icmp(inner, x, y)
            }
            (CastOp::PtrToInt, _) if b.is_constant() => {
                let pointer = self.m.const_cast(CastOp::IntToPtr, b, narrow);
                self.icmp(predicate, x, pointer)
            }
            (CastOp::ZExt, Some((CastOp::SExt, y))) | (CastOp::SExt, Some((CastOp::ZExt, y)))
                if x == y =>
            {
                match if op == CastOp::ZExt { predicate } else { predicate.swapped() } {
                    Ule | Sge => self.verdict(a, true),
                    Ugt | Slt => self.verdict(a, false),
                    _ => None,
                }
            }
            (CastOp::ZExt | CastOp::SExt, _) if self.is_immediate(b) => {
                let cut = fold_cast(self.m, CastOp::Trunc, b, narrow)?;
                if fold_cast(self.m, op, cut, self.m.ty(b))? == b {
                    return self.icmp(inner, x, cut);
                }
                let reach = ConstantRange::full(self.width(x)).cast(op, self.width(a));
                let bounds = self.facts().range_of_constant(b)?;
                match reach.compare(predicate, &bounds) {
                    Some(holds) => self.verdict(a, holds),
                    // The bound lies between the positive and the negative values.
                    None if op == CastOp::SExt
                        && predicate.is_unsigned()
                        && reach.intersect(&bounds).is_empty() =>
                    {
                        let zero = self.zero(x)?;
                        self.icmp(if matches!(predicate, Ugt | Uge) { Slt } else { Sge }, x, zero)
                    }
                    None => None,
                }
            }
            _ => None,
        }
    }

    fn decide_by_relation(&mut self, predicate: IntPredicate, a: Value, b: Value) -> Option<bool> {
        if let Some(holds) = self
            .decide_by_monotony(predicate, a, b)
            .or_else(|| self.decide_by_monotony(predicate.swapped(), b, a))
        {
            return Some(holds);
        }
        let facts = self.facts();
        if predicate.is_equality() && !self.is_zero(b) && facts.are_different(a, b) {
            return Some(predicate == Ne);
        }
        let mut assumptions = facts.assumptions(a).chain(facts.assumptions(b));
        let known = assumptions.find_map(|assume| {
            facts.implied_compare(self.operand(assume, 0), true, predicate, a, b)
        });
        known.or_else(|| facts.implied_by_branch_compare(predicate, a, b)).or_else(|| {
            let address = |x: Value| match find!(self, x, (ptrtoint p)) {
                Some([pointer]) => (self.width(pointer) == self.width(x)).then_some(pointer),
                None => self.is_ptr(self.ty(x)).then_some(x),
            };
            let (p, q) = (address(a)?, address(b)?);
            (self.ty(p) == self.ty(q)).then(|| self.compare_pointers(predicate, p, q))?
        })
    }

    /// `x | y >=u x & z`: the left only grows from a value, and the right only shrinks from it.
    fn decide_by_monotony(&self, predicate: IntPredicate, a: Value, b: Value) -> Option<bool> {
        matches!(predicate, Uge | Ult).then_some(())?;
        let below_a = find!(self, a, (either (or x y) (call UADD_SAT x y)))
            .map_or([a; 3], |[x, y]| [a, x, y]);
        let above_b = match find!(self, b, (either (either (lshr x _) (udiv x _)) (either (urem x _) (call USUB_SAT x))))
        {
            Some([x]) => [b, x, x],
            None => find!(self, b, (and x y)).map_or([b; 3], |[x, y]| [b, x, y]),
        };
        if below_a.iter().any(|x| above_b.contains(x)) {
            return Some(predicate == Uge);
        }
        let [x, y] = find!(self, a, (call UADD_SAT x y))
            .filter(|&[x, y]| is!(self, b, (add {x} {y})))
            .or_else(|| {
                find!(self, b, (call USUB_SAT x y)).filter(|&[x, y]| is!(self, a, (sub {x} {y})))
            })?;
        (x != y || !self.is_undef_like(x)).then_some(predicate == Uge)
    }

    fn compare_pointers(&self, predicate: IntPredicate, a: Value, b: Value) -> Option<bool> {
        let required = if predicate.is_equality() { Flags::empty() } else { Flags::INBOUNDS };
        let [(first, x), (second, y)] =
            [a, b].map(|pointer| strip_constant_offsets(self, pointer, required));
        if first == second && !predicate.is_signed() {
            return Some(predicate.signed().holds(&x, &y));
        }
        if !predicate.is_equality() {
            return None;
        }
        let is_on_stack = |object: Value| match object.def() {
            Def::Arg(arg) => self.arg_attrs(arg).has(AttrKind::ByVal),
            _ => matches!(self.op(object), Some(Op::Alloca { .. })),
        };
        let size = |object: Value| {
            let is_open = object.as_variable().is_some_and(|v| {
                self.is_declaration(v)
                    || self.is_interposable(v)
                    || self.global(v).linkage == Linkage::ExternWeak
            });
            object_size(self, object).filter(|&size| size > 0 && !is_open)
        };
        let (first_size, second_size) = (size(first)?, size(second)?);
        let distance = x.sub(&y);
        let is_inside = distance.abs().limited(u64::MAX)
            < if distance.is_negative() { second_size } else { first_size };
        (is_inside && (is_on_stack(first) || is_on_stack(second))).then_some(predicate == Ne)
    }
}
