//! What taking an edge, or assuming a condition, tells about an integer.

use wavepass_ir::{ApInt, BinOp, Block, CastOp, Flags, Inst, IntPredicate, Module, Op, Value};

use super::{Bound, LazyRanges, exactly, full};
use crate::pattern::{Inspect, find, is};
use crate::tracking::MAX_DEPTH;
use crate::{ConstantRange, KnownBits, Query};

/// A question about `value`, given the outcome of a condition.
#[derive(Clone, Copy)]
struct Given<'m> {
    m: &'m Module,
    value: Value,
    /// Whether the other side of a comparison may be asked about too.
    may_ask: bool,
    depth: u32,
}

impl LazyRanges {
    pub(super) fn on_edge(
        &mut self,
        m: &Module,
        value: Value,
        from: Block,
        to: Block,
        phi: Option<Inst>,
    ) -> Option<Bound> {
        let terminator = m.terminator(from);
        let local = match (m[terminator].op, m.as_conditional_branch(terminator)) {
            _ if value.is_constant() => return self.at(m, value, terminator),
            (_, Some((condition, yes, no))) if yes != no => {
                self.after_branch(m, value, condition, yes == to)?
            }
            (Op::Switch, _) => after_switch(m, value, terminator, to),
            _ => full(m, value),
        };
        if local.single().is_some() {
            return Some(local.into());
        }
        let mut before = self.at(m, value, terminator)?;
        if let Some(phi) = phi {
            before = self.with_assumptions(m, value, before, phi);
        }
        Some(before.within(&local))
    }

    fn after_branch(
        &mut self,
        m: &Module,
        value: Value,
        condition: Value,
        taken: bool,
    ) -> Option<ConstantRange> {
        let direct = self.given(Given { m, value, may_ask: true, depth: 0 }, condition, taken)?;
        if !direct.is_full() || !is_foldable(m, value) {
            return Some(direct);
        }
        let fixed = m.operands(value).iter().filter(|&&operand| m.is_int(m.ty(operand))).find_map(
            |&operand| {
                Some((operand, self.locally_given(m, operand, condition, taken).single()?.clone()))
            },
        );
        Some(fixed.and_then(|(operand, int)| fold_with(m, value, operand, &int)).unwrap_or(direct))
    }

    /// Asks no further question.
    pub(super) fn locally_given(
        &mut self,
        m: &Module,
        value: Value,
        condition: Value,
        holds: bool,
    ) -> ConstantRange {
        self.given(Given { m, value, may_ask: false, depth: 0 }, condition, holds)
            .unwrap_or_else(|| full(m, value))
    }

    fn given(&mut self, question: Given, condition: Value, holds: bool) -> Option<ConstantRange> {
        let Given { m, value, depth, .. } = question;
        let deeper = Given { depth: depth + 1, ..question };
        if let (Some((predicate, left, right)), Some(test)) =
            (m.as_icmp(condition), condition.as_inst())
        {
            return self.given_comparison(
                question,
                test,
                if holds { predicate } else { predicate.inverse() },
                left,
                right,
            );
        }
        if let Some(safe) = without_overflow(m, value, condition) {
            return Some(if holds { safe.inverse() } else { safe });
        }
        Some(match (find!(m, condition, not(x) => x), m.as_logical(condition)) {
            _ if condition == value && depth == 0 => exactly(ApInt::from_bool(holds)),
            _ if m.as_cast(condition) == Some((CastOp::Trunc, value)) => {
                let int = |bit: bool| exactly(ApInt::new(m.width(value), bit.into()));
                match (m.has_flags(condition, Flags::NUW), holds) {
                    (true, _) => int(holds),
                    (false, true) => int(false).inverse(),
                    (false, false) => exactly(ApInt::all_ones(m.width(value))).inverse(),
                }
            }
            _ if deeper.depth == MAX_DEPTH => full(m, value),
            (Some(inner), _) => self.given(deeper, inner, !holds)?,
            (_, Some((op, a, b))) => {
                let (a, b) = (self.given(deeper, a, holds)?, self.given(deeper, b, holds)?);
                if holds == (op == BinOp::And) { a.intersect(&b) } else { a.union(&b) }
            }
            _ => full(m, value),
        })
    }

    fn given_comparison(
        &mut self,
        question: Given,
        test: Inst,
        predicate: IntPredicate,
        left: Value,
        right: Value,
    ) -> Option<ConstantRange> {
        let Given { m, value, may_ask, .. } = question;
        for (predicate, side, other) in
            [(predicate, left, right), (predicate.swapped(), right, left)]
        {
            if let Some(offset) = offset_of(m, value, side, predicate) {
                let known = may_ask || other.is_constant();
                let bound = if known { self.at(m, other, test)?.certain() } else { full(m, value) };
                return Some(bound.allowed(predicate).shifted(&offset.neg()));
            }
        }
        if let Some((a, b)) = find!(m, value, sub(ptrtoint(a), ptrtoint(b)) => (a, b))
            && predicate.is_equality()
            && ([a, b] == [left, right] || [b, a] == [left, right])
            && m.width(a) == m.width(value)
        {
            return Some(ConstantRange::where_holds(predicate, &ApInt::zero(m.width(value))));
        }
        let indirect =
            m.as_int(right).and_then(|bound| given_derived(m, value, predicate, left, bound));
        Some(indirect.unwrap_or_else(|| full(m, value)))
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
    let added = |sum: Value, base: Value| find!(m, sum, sum(&base, int(c)) => c);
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
    if let Some(mask) = find!(m, derived, and(&value, int(mask)) => mask) {
        return match predicate {
            IntPredicate::Eq => {
                let known = KnownBits { zero: mask.and(&bound.not()), one: mask.and(bound) };
                Some(ConstantRange::from_known_bits(&known, false))
            }
            IntPredicate::Ne if !mask.is_zero() && bound.is_subset_of(&mask) => {
                let lowest = ApInt::one_bit_set(bits, mask.trailing_zeros());
                Some(ConstantRange::new(bound.add(&lowest), bound.clone()))
            }
            _ => None,
        };
    }
    if let Some(amount) = find!(m, derived, ashr(&value, int(amount)) => amount) {
        let amount = amount
            .to_u32()
            .filter(|&amount| amount < bits && predicate.is_signed() && !passing.is_empty())?;
        let (low, high) = (passing.smin(), passing.smax());
        let (least, most) =
            (ApInt::signed_min(bits).ashr(amount), ApInt::signed_max(bits).ashr(amount));
        let (low, high) = (low.smax(&least), high.smin(&most));
        return low.sle(&high).then(|| {
            ConstantRange::inclusive(
                low.shl(amount),
                high.shl(amount).or(&ApInt::low_bits_set(bits, amount)),
            )
        });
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

fn after_switch(m: &Module, value: Value, switch: Inst, to: Block) -> ConstantRange {
    let tested = m.operand(switch, 0);
    let is_default = m.successor(switch, 0) == to;
    let cases = m
        .cases(switch)
        .filter(|case| (case.1 == to) != is_default)
        .filter_map(|case| m.as_int(case.0));
    let empty = ConstantRange::empty(m.width(value));
    match (tested == value, is_default) {
        (true, true) => cases
            .fold(full(m, value), |range, case| range.intersect(&exactly(case.clone()).inverse())),
        (true, false) => cases.fold(empty, |range, case| range.union(&exactly(case.clone()))),
        (false, false) if is_foldable(m, value) => {
            let mut results = cases.map(|case| fold_with(m, value, tested, case));
            results
                .try_fold(empty, |range, result| Some(range.union(&result?)))
                .unwrap_or_else(|| full(m, value))
        }
        _ => full(m, value),
    }
}

fn is_foldable(m: &Module, value: Value) -> bool {
    value
        .as_inst()
        .is_some_and(|inst| matches!(m[inst].op, Op::Cast(_) | Op::Binary(_) | Op::Freeze))
}

/// The one value that `user` has if its `operand` is `int`.
fn fold_with(m: &Module, user: Value, operand: Value, int: &ApInt) -> Option<ConstantRange> {
    let operands = m.operands(user);
    let range = |index: usize| match operands[index] == operand {
        true => exactly(int.clone()),
        false => m
            .as_int(operands[index])
            .map_or_else(|| full(m, operands[index]), |other| exactly(other.clone())),
    };
    let result = match m.op(user).filter(|_| operands.contains(&operand))? {
        Op::Cast(op) => range(0).cast(op, m.width(user)),
        Op::Binary(op) => range(0).binary(op, Flags::empty(), &range(1)),
        _ => range(0),
    };
    result.single().is_some().then_some(result)
}
