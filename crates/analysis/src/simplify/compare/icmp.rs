//! Integer and pointer comparisons.

use wavepass_ir::{AttrKind, CastOp, Def, Module, UnnamedAddr, Visibility};

use super::operands;
use crate::alias::objects::is_fresh;
use crate::fold::fold_cast;
use crate::simplify::algebra;
use crate::simplify::prelude::*;
use crate::tracking::{
    object_size, range_by_metadata_first, sign_test, strip_constant_offsets, underlying_object,
};
use crate::{ConstantRange, Query};

pub static RULES: Rules = rules! {
    algebra::of_poison,
    compare_trivially,
    compare_booleans,
    compare_with_zero,
    compare_sign_of_converted,
    compare_by_range,
    compare_multiple,
    compare_nonzero_with_one,
    compare_casts,
    operands::compare_sums,
    operands::compare_with_own_operand,
    operands::compare_negated_extension,
    operands::compare_shifted_power,
    operands::compare_like_operations,
    operands::compare_min_max,
    compare_monotonic,
    compare_different,
    compare_by_conditions,
    compare_pointers,
    algebra::over_select,
    algebra::over_phi,
};

/// `x <= x` → `true`, and `x == undef` → `undef`
#[rule]
fn compare_trivially(s: &mut Simplifier, test: &Operation) -> Option<Value> {
    match test {
        icmp(Eq | Ne, _, y @ UNDEF) if s.is_free(y) => Some(s.m.undef(test.ty)),
        icmp(predicate, x, y) if x == y || s.is_free(y) => {
            s.verdict(x, predicate.is_true_when_equal())
        }
    }
}

/// `p != false` → `p`, and `p <=u q` → `true` if `p` implies `q`
#[rule]
fn compare_booleans(s: &mut Simplifier, test: &Operation) -> Option<Value> {
    match test {
        icmp(predicate, boolean(p), bound @ (0 | 1)) => {
            let bound = ApInt::from_bool(s.is_one(bound));
            match [false, true].map(|bit| predicate.holds(&ApInt::from_bool(bit), &bound)) {
                [false, true] => Some(p),
                [true, false] => find!(s, p, not(q) => q),
                [always, _] => s.verdict(p, always),
            }
        }
        compare(Ule | Sge, boolean(p), q)
            if !q.is_constant() && !p.is_constant() && s.facts().implied(p, true, q)? =>
        {
            s.verdict(p, true)
        }
    }
}

/// `x < 0` → a constant, if the sign of `x` is known, or that it is not zero
#[rule]
fn compare_with_zero(s: &mut Simplifier, test: &Operation) -> Option<Value> {
    match test {
        icmp(predicate, x, 0) => {
            let facts = s.facts();
            let is_negative = || facts.known_bits(x).sign();
            let holds = match predicate {
                Ult | Uge => predicate == Uge,
                Eq | Ule | Ne | Ugt => {
                    facts.is_non_zero(x).then_some(matches!(predicate, Ne | Ugt))?
                }
                Slt | Sge => is_negative()? == (predicate == Slt),
                Sle | Sgt => {
                    is_negative().filter(|&negative| negative || facts.is_non_zero(x))?
                        == (predicate == Sle)
                }
            };
            s.verdict(x, holds)
        }
    }
}

/// `bitcast (uitofp x) <s 0` → `false`
#[rule]
fn compare_sign_of_converted(s: &mut Simplifier, test: &Operation) -> Option<Value> {
    match test {
        icmp(predicate, bits @ bitcast(float @ cast(UIToFP, _)), imm(y))
            if s.width(bits) == s.width(float) =>
        {
            let asks_negative = sign_test(predicate, &s.int_allowing_poison(y)?)?;
            s.verdict(y, !asks_negative)
        }
    }
}

/// `x & 7 <u 8` → `true`, by the range of an operation or the ranges that are declared
#[rule]
fn compare_by_range(s: &mut Simplifier, test: &Operation) -> Option<Value> {
    match test {
        icmp(predicate, x, y) => {
            let holds = match s.int_allowing_poison(y) {
                Some(bound) => {
                    let plain = Query { conditions: None, ..s.query }.facts(s.m);
                    plain.range(x, predicate.is_signed()).compare(predicate, &bound.into())?
                }
                None => {
                    let right = range_by_metadata_first(s, y).filter(|_| s.trusts_flags())?;
                    range_by_metadata_first(s, x)?.compare(predicate, &right)?
                }
            };
            s.verdict(x, holds)
        }
    }
}

/// `x *nuw 4 == 6` → `false`
#[rule]
fn compare_multiple(s: &mut Simplifier, test: &Operation) -> Option<Value> {
    match test {
        icmp(predicate @ (Eq | Ne), product @ binary(Mul, _, imm(factor)), imm(y))
            if s.trusts_flags() =>
        {
            let (factor, bound) = (s.int_allowing_poison(factor)?, s.int_allowing_poison(y)?);
            let misses = |flag, op: BinOp| {
                s.has_flags(product, flag)
                    && op.evaluate(&bound, &factor).is_some_and(|rest| !rest.is_zero())
            };
            (misses(Flags::NUW, URem) || misses(Flags::NSW, SRem))
                .then(|| s.verdict(y, predicate == Ne))?
        }
    }
}

/// `x >=u 1` → `true`, if `x` is not zero
#[rule]
fn compare_nonzero_with_one(s: &mut Simplifier, test: &Operation) -> Option<Value> {
    match test {
        icmp(Uge, x, 1) if s.facts().is_non_zero(x) => s.verdict(x, true),
    }
}

/// `zext x < zext y` as `x < y`, and the same for a constant, which may also be out of reach
#[rule]
fn compare_casts(s: &mut Simplifier, test: &Operation) -> Option<Value> {
    match test {
        icmp(predicate, a @ cast(_, _), b) => s.nested(|s| s.compare_casts(predicate, a, b)),
    }
}

/// `x | y >=u x & z` → `true`: the left only grows from a value, and the right only shrinks from it
#[rule]
fn compare_monotonic(s: &mut Simplifier, test: &Operation) -> Option<Value> {
    match test {
        compare(predicate @ (Uge | Ult), a, b) => {
            let grown = |x, by| if s.facts().is_non_zero(by) { x } else { a };
            let below_a = find!(s, a, or(x, y) | call(UADD_SAT, x, y) => [a, x, y])
                .or_else(|| find!(s, a, nuw(mul(x, y)) => [a, grown(x, y), grown(y, x)]))
                .unwrap_or([a; 3]);
            let above_b =
                find!(s, b, binary(LShr | UDiv | URem, x, _) | call(USUB_SAT, x) => [b, x, x])
                    .or_else(|| find!(s, b, and(x, y) => [b, x, y]))
                    .unwrap_or([b; 3]);
            below_a.iter().any(|x| above_b.contains(x)).then(|| s.verdict(a, predicate == Uge))?
        }
        compare(predicate @ (Uge | Ult), call(UADD_SAT, x, y), add(x, y))
        | compare(predicate @ (Uge | Ult), sub(x, y), call(USUB_SAT, x, y))
            if x != y || !s.is_undef_like(x) =>
        {
            s.verdict(x, predicate == Uge)
        }
    }
}

/// `x == y` → `false`, if the two cannot be equal
#[rule]
fn compare_different(s: &mut Simplifier, test: &Operation) -> Option<Value> {
    match test {
        icmp(predicate @ (Eq | Ne), x, y) if !s.is_zero(y) && s.facts().are_different(x, y) => {
            s.verdict(x, predicate == Ne)
        }
    }
}

/// `x < y` → a constant, by an assumption or by the branch into this block
#[rule]
fn compare_by_conditions(s: &mut Simplifier, test: &Operation) -> Option<Value> {
    match test {
        icmp(predicate, x, y) => {
            let facts = s.facts();
            let assumed = facts.assumptions(x).chain(facts.assumptions(y)).find_map(|assume| {
                facts.implied_compare(s.operand(assume, 0), true, predicate, x, y)
            });
            let holds = assumed.or_else(|| facts.implied_by_branch_compare(predicate, x, y))?;
            s.verdict(x, holds)
        }
    }
}

/// `p + 4 == p + 8` → `false`, and the same for pointers into different objects
#[rule]
fn compare_pointers(s: &mut Simplifier, test: &Operation) -> Option<Value> {
    match test {
        icmp(predicate, x, y) => {
            let address = |side: Value| match find!(s, side, ptrtoint(pointer) => pointer) {
                Some(pointer) => (s.width(pointer) == s.width(side)).then_some(pointer),
                None => s.is_ptr(s.ty(side)).then_some(side),
            };
            let (p, q) = (address(x)?, address(y)?);
            let holds = (s.ty(p) == s.ty(q)).then(|| s.compare_pointers(predicate, p, q))??;
            s.verdict(x, holds)
        }
    }
}

impl Simplifier<'_> {
    fn compare_casts(&mut self, predicate: IntPredicate, a: Value, b: Value) -> Option<Value> {
        let (op, x) = self.as_cast(a)?;
        let narrow = self.ty(x);
        let other = self.as_cast(b).filter(|&(_, y)| self.ty(y) == narrow);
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
        let is_fresh = |pointer| is_fresh(self, underlying_object(self, pointer));
        let is_apart = |pointer| is_apart_from_heap(self, underlying_object(self, pointer));
        if (is_fresh(first) && is_apart(second)) || (is_fresh(second) && is_apart(first)) {
            return Some(predicate == Ne);
        }
        let size = |object: Value| object_size(self, object).filter(|&size| size > 0);
        let (first_size, second_size) = (size(first)?, size(second)?);
        let distance = x.sub(&y);
        let is_inside = distance.abs().limited(u64::MAX)
            < if distance.is_negative() { second_size } else { first_size };
        (is_inside && (is_on_stack(first) || is_on_stack(second))).then_some(predicate == Ne)
    }
}

/// Whether no allocator can return the address of `object`, not even one that another module has.
fn is_apart_from_heap(m: &Module, object: Value) -> bool {
    match (object.def(), object.as_global().map(|global| m.global(global))) {
        (Def::Inst(inst), _) => m.is_static_alloca(inst),
        (Def::Arg(arg), _) => m.arg_attrs(arg).has(AttrKind::ByVal),
        (_, global) => global.is_some_and(|global| {
            let is_own = global.linkage.is_local()
                || global.visibility != Visibility::Default
                || global.unnamed_addr == Some(UnnamedAddr::Global);
            is_own && global.thread_local.is_none()
        }),
    }
}
