//! The bits of a value that follow from a condition about it.

use wavepass_ir::{ApInt, BinOp, Flags, IntPredicate, Value};

use super::Facts;
use crate::pattern::{Inspect, find, is};
use crate::{ConstantRange, KnownBits};

impl Facts<'_> {
    /// Adds what the assumptions and the dominating branches say about `value`.
    pub fn learn_from_context(self, value: Value, known: &mut KnownBits) {
        if !self.may_be_tested(value) {
            return;
        }
        for (condition, holds) in self.known_conditions(value) {
            if condition == value {
                *known = ApInt::from_bool(holds).into();
            }
            self.learn_from_condition(value, condition, holds, known);
        }
        for args in self.assumed_bundles(value, "align") {
            let log2 = args.first().and_then(|&align| self.as_int(align)?.exact_log2());
            let offset = |&offset: &Value| self.as_int(offset).map_or(0, ApInt::trailing_zeros);
            let log2 = log2.map(|log2| args.get(1).map_or(log2, |it| log2.min(offset(it))));
            known.learn(&KnownBits::trailing(known.bits(), log2.unwrap_or(0)));
        }
        if known.has_conflict() {
            *known = KnownBits::unknown(known.bits());
        }
    }

    pub(super) fn learn_from_condition(
        self,
        value: Value,
        condition: Value,
        holds: bool,
        known: &mut KnownBits,
    ) {
        let bits = known.bits();
        if let Some((predicate, left, right)) = self.as_icmp(condition) {
            let predicate = if holds { predicate } else { predicate.inverse() };
            let narrowed = left != value && is!(self, left, trunc(&value));
            let subject = if narrowed { left } else { value };
            if let Some(found) = self.bits_from_compare(subject, predicate, left, right) {
                known.learn(&self.bits_before_truncation(subject, value, &found));
            }
        } else if is!(self, condition, trunc(&value)) {
            known.learn(&self.bits_before_truncation(
                condition,
                value,
                &ApInt::from_bool(holds).into(),
            ));
        } else if self.is_too_deep() {
        } else if let Some((op, a, b)) = self.as_logical(condition) {
            let [mut first, mut second] = [KnownBits::unknown(bits), KnownBits::unknown(bits)];
            self.deeper().learn_from_condition(value, a, holds, &mut first);
            self.deeper().learn_from_condition(value, b, holds, &mut second);
            if holds == (op == BinOp::And) {
                first.learn(&second)
            } else {
                first = first.common(&second)
            }
            known.learn(&first);
        } else if let Some(inner) = find!(self, condition, not(inner) => inner) {
            self.deeper().learn_from_condition(value, inner, !holds, known);
        }
    }

    /// What is known of `value`, given the bits of `cut`, which is it or its truncation.
    fn bits_before_truncation(self, cut: Value, value: Value, known: &KnownBits) -> KnownBits {
        let bits = self.width(value);
        match self.has_flags(cut, Flags::NUW) {
            true => known.zext_or_trunc(bits),
            false => known.map(|mask| mask.zext_or_trunc(bits)),
        }
    }

    fn bits_from_compare(
        self,
        value: Value,
        predicate: IntPredicate,
        left: Value,
        right: Value,
    ) -> Option<KnownBits> {
        let bits = self.width(value);
        let is_null_test = left == value && self.is_null(right);
        let bound = if is_null_test { ApInt::zero(bits) } else { self.int_or_splat(right)? };
        let region = ConstantRange::where_holds(predicate, &bound);
        if left == value || (bound.bits() == bits && is!(self, left, ptrtoint(&value))) {
            return Some(region.known_bits());
        }
        let (op, a, b) = self.as_binary(left)?;
        let is_address = |it: Value| bound.bits() == bits && is!(self, it, ptrtoint(&value));
        let value = [a, b].into_iter().find(|&it| it == value || is_address(it))?;
        let other = self.int_or_splat(b).filter(|_| a == value);
        let amount = other.as_ref().and_then(ApInt::to_u32).filter(|&amount| amount < bits);
        let (exact, zero) = (KnownBits::from(bound.clone()), ApInt::zero(bits));
        match (predicate, op) {
            (IntPredicate::Eq, BinOp::And) => {
                Some(KnownBits { zero: exact.zero.and(&other.unwrap_or(zero)), one: bound })
            }
            (IntPredicate::Eq, BinOp::Or) => Some(KnownBits {
                one: other.map_or(zero, |mask| bound.and(&mask.not())),
                zero: exact.zero,
            }),
            (IntPredicate::Eq, BinOp::Shl) => {
                amount.map(|amount| exact.map(|mask| mask.lshr(amount)))
            }
            (IntPredicate::Eq, BinOp::LShr | BinOp::AShr) => {
                amount.map(|amount| exact.map(|mask| mask.shl(amount)))
            }
            (IntPredicate::Ne, BinOp::And) if bound.is_zero() => {
                Some(KnownBits { one: other.filter(ApInt::is_power_of_two)?, zero })
            }
            (IntPredicate::Eq | IntPredicate::Ne, _) => None,
            _ if let Some(offset) = find!(self, left, sum(&value, int(offset)) => offset) => {
                Some(region.shifted(&offset.neg()).known_bits())
            }
            (IntPredicate::Ugt | IntPredicate::Uge, _)
                if is!(self, left, and(_, _) | nuw(sub(&value, _))) =>
            {
                Some(KnownBits::leading(bits, region.umin().leading_ones()).not())
            }
            (IntPredicate::Ult | IntPredicate::Ule, _)
                if is!(self, left, or(_, _) | nuw(add(_, _))) =>
            {
                Some(KnownBits::leading(bits, region.umax().leading_zeros()))
            }
            _ => None,
        }
    }
}
