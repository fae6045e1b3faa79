//! What the outcome of a condition tells about a value.

use wavepass_ir::{ApInt, BinOp, CastOp, Flags, Inst, IntPredicate, Module, Op, Value};

use super::LazyRanges;
use crate::pattern::{Inspect, find, is};
use crate::tracking::MAX_DEPTH;
use crate::{Belief, ConstantRange, KnownBits, Query};

/// A question about `value`, given the outcome of a condition.
#[derive(Clone, Copy)]
pub(super) struct Given<'m> {
    pub m: &'m Module,
    pub value: Value,
    /// Whether the other side of a comparison may be asked about too.
    pub may_ask: bool,
    pub depth: u32,
}

impl LazyRanges {
    /// Asks no further question.
    pub(super) fn locally_given(
        &mut self,
        m: &Module,
        value: Value,
        condition: Value,
        holds: bool,
    ) -> Belief {
        self.given(Given { m, value, may_ask: false, depth: 0 }, condition, holds)
            .unwrap_or(Belief::Overdefined)
    }

    pub(super) fn given(
        &mut self,
        question: Given,
        condition: Value,
        holds: bool,
    ) -> Option<Belief> {
        let Given { m, value, depth, .. } = question;
        let deeper = Given { depth: depth + 1, ..question };
        let Some(test) = condition.as_inst() else { return Some(Belief::Overdefined) };
        if let Op::ICmp(predicate) = m[test].op {
            let predicate = if holds { predicate } else { predicate.inverse() };
            return self.given_comparison(question, test, predicate);
        }
        if let Some(safe) = without_overflow(m, value, condition) {
            return Some(if holds { safe.inverse() } else { safe }.into());
        }
        Some(match (find!(m, condition, not(x) => x), m.as_logical(condition)) {
            _ if m.as_cast(condition) == Some((CastOp::Trunc, value)) => {
                let int = |bit: bool| ConstantRange::from(ApInt::new(m.width(value), bit.into()));
                Belief::from(match (m.has_flags(condition, Flags::NUW), holds) {
                    (true, _) => int(holds),
                    _ if m.is_vector(m.ty(value)) => ConstantRange::full(m.width(value)),
                    (false, true) => int(false).inverse(),
                    (false, false) => {
                        ConstantRange::from(ApInt::all_ones(m.width(value))).inverse()
                    }
                })
            }
            _ if deeper.depth == MAX_DEPTH => Belief::Overdefined,
            (Some(inner), _) => self.given(deeper, inner, !holds)?,
            (_, Some((op, a, b))) => {
                let (a, b) = (self.given(deeper, a, holds)?, self.given(deeper, b, holds)?);
                if holds == (op == BinOp::And) { a.meet(b) } else { a.join(m, &b) }
            }
            _ => Belief::Overdefined,
        })
    }

    fn given_comparison(
        &mut self,
        question: Given,
        test: Inst,
        predicate: IntPredicate,
    ) -> Option<Belief> {
        let Given { m, value, may_ask, .. } = question;
        let (left, right) = m.pair(test.into());
        match predicate {
            _ if left != value || !right.is_constant() => {}
            IntPredicate::Eq => return Some(Belief::of_constant(m, right)),
            IntPredicate::Ne if !m.is_undef_or_poison(right) => {
                return Some(Belief::other_than(m, right));
            }
            _ => {}
        }
        let Some(bits) = m.int_bits(m.ty(value)) else { return Some(Belief::Overdefined) };
        for (predicate, side, other) in
            [(predicate, left, right), (predicate.swapped(), right, left)]
        {
            if let Some(offset) = offset_of(m, value, side, predicate) {
                let bound = match may_ask || other.is_constant() {
                    true => self.operand(m, other, test)?,
                    false => ConstantRange::full(bits),
                };
                return Some(bound.allowed(predicate).shifted(&offset.neg()).into());
            }
        }
        let indirect =
            m.as_int(right).and_then(|bound| given_derived(m, value, predicate, left, bound));
        let difference = || {
            let (BinOp::Sub, a, b) = m.as_binary(value)? else { return None };
            let [a, b] = [a, b].map(|side| {
                find!(m, side, ptrtoint(pointer) if m.width(pointer) == bits => pointer)
                    .unwrap_or(side)
            });
            (predicate.is_equality() && ([a, b] == [left, right] || [b, a] == [left, right]))
                .then(|| ConstantRange::where_holds(predicate, &ApInt::zero(bits)))
        };
        Some(indirect.or_else(difference).map_or(Belief::Overdefined, Belief::from))
    }
}

/// If `flag` says whether `value` and a constant overflow, the values for which they do not.
fn without_overflow(m: &Module, value: Value, flag: Value) -> Option<ConstantRange> {
    let Op::ExtractValue(path) = m.op(flag)? else { return None };
    let (op, signed, left, right) =
        Query::default().facts(m).as_checked_arithmetic(m.operand(flag, 0))?;
    let constant = m.as_int(right).filter(|_| left == value && m[path] == [1])?;
    // At twice the width and more, the limits of the result can be solved for without wrapping.
    let bits = constant.bits();
    let widen = |int: &ApInt| if signed { int.sext(2 * bits + 1) } else { int.zext(2 * bits + 1) };
    let limits = match signed {
        true => [ApInt::signed_min(bits), ApInt::signed_max(bits)],
        false => [ApInt::zero(bits), ApInt::all_ones(bits)],
    };
    let ([min, max], constant) = (limits.each_ref().map(widen), widen(constant));
    let [a, b] = [&min, &max].map(|limit| match op {
        BinOp::Add => limit.sub(&constant),
        BinOp::Sub => limit.add(&constant),
        _ if constant.is_zero() => limit.clone(),
        _ => limit.sdiv(&constant),
    });
    Some(ConstantRange::inclusive(
        a.smin(&b).smax(&min).trunc(bits),
        a.smax(&b).smin(&max).trunc(bits),
    ))
}

/// A number such that, if `side` passes a test by `predicate`, so does `value` plus that number.
fn offset_of(m: &Module, value: Value, side: Value, predicate: IntPredicate) -> Option<ApInt> {
    use IntPredicate::{Uge, Ugt, Ule, Ult};
    let added = |sum: Value, base: Value| find!(m, sum, sum(&base, int(c)) if m.operand(sum, 0) == base => c);
    let implies = match predicate {
        _ if side == value => true,
        Ult | Ule => is!(m, side, or(&value, _)),
        Ugt | Uge => is!(m, side, and(&value, _)),
        _ => false,
    };
    added(side, value)
        .or_else(|| Some(added(value, side)?.neg()))
        .or_else(|| implies.then(|| ApInt::zero(m.width(value))))
}

/// What `derived predicate bound` tells about `value`, which `derived` is computed from.
fn given_derived(
    m: &Module,
    value: Value,
    predicate: IntPredicate,
    derived: Value,
    bound: &ApInt,
) -> Option<ConstantRange> {
    let bits = m.width(value);
    let passing = ConstantRange::where_holds(predicate, bound);
    if let Some(mask) = find!(m, derived, binary(And, &value, int(mask)) => mask) {
        return match predicate {
            IntPredicate::Eq => {
                let known = KnownBits { zero: mask.and(&bound.not()), one: mask.and(bound) };
                Some(ConstantRange::from_known_bits(&known, false))
            }
            IntPredicate::Ne if mask.is_zero() && bound.is_zero() => {
                Some(ConstantRange::empty(bits))
            }
            IntPredicate::Ne if bound.is_subset_of(&mask) => {
                let lowest = ApInt::one_bit_set(bits, mask.trailing_zeros());
                Some(ConstantRange::new(bound.add(&lowest), bound.clone()))
            }
            _ => None,
        };
    }
    if let Some(amount) = find!(m, derived, ashr(&value, int(amount)) => amount) {
        return given_shifted(predicate, bound, amount.limited(bits.into()) as u32);
    }
    if is!(m, derived, call(CTPOP, &value)) {
        let [least, most] =
            [passing.umin(), passing.umax()].map(|count| count.limited(bits.into()) as u32);
        return Some(ConstantRange::inclusive(
            ApInt::low_bits_set(bits, least),
            ApInt::high_bits_set(bits, most),
        ));
    }
    let shrinks = is!(m, derived, urem(&value, _) | trunc(&value));
    (shrinks && !passing.is_empty())
        .then(|| ConstantRange::new(passing.umin().zext(bits), ApInt::zero(bits)))
}

/// The values `x` for which `(x >> amount) predicate bound` holds, where both are signed.
fn given_shifted(predicate: IntPredicate, bound: &ApInt, amount: u32) -> Option<ConstantRange> {
    use IntPredicate::{Sge, Sgt, Sle, Slt};
    let limit = match predicate {
        Slt | Sge => bound.clone(),
        Sle | Sgt if !bound.is_signed_max() => bound.add_i64(1),
        _ => return None,
    };
    let below = ConstantRange::new(ApInt::signed_min(bound.bits()), limit.shl(amount));
    (limit.shl(amount).ashr(amount) == limit)
        .then(|| if matches!(predicate, Slt | Sle) { below } else { below.inverse() })
}
