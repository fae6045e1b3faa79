//! The expression of a choice between two values, which is a minimum or a maximum if anything.

use wavepass_ir::{IntPredicate, Value};

use super::{Expr, Kind, Solver};
use crate::pattern::{Inspect, MinMax};

impl Solver<'_> {
    fn is_zero_int(&self, value: Value) -> bool {
        self.m.as_int(value).is_some_and(|int| int.is_zero())
    }

    pub(super) fn may_look_into_select(&self, select: Value) -> bool {
        let (m, ty) = (&*self.m, self.m.ty(select));
        match m.as_icmp(m.operand(select, 0)) {
            _ if m.int_bits(ty) == Some(1) => true,
            Some((predicate, _, right)) if predicate.is_equality() => self.is_zero_int(right),
            Some((_, left, _)) => self.bits_of(m.ty(left)) <= self.bits_of(ty),
            None => true,
        }
    }

    pub(super) fn translate_choice(
        &mut self,
        condition: Value,
        yes: Value,
        no: Value,
    ) -> Option<Expr> {
        if let Some(outcome) = self.m.as_int(condition) {
            return Some(self.of(if outcome.is_one() { yes } else { no }));
        }
        let by_comparison =
            self.m.as_icmp(condition).and_then(|(predicate, left, right)| match predicate {
                IntPredicate::Eq if self.is_zero_int(right) => self.choice_by_zero(left, yes, no),
                IntPredicate::Ne if self.is_zero_int(right) => self.choice_by_zero(left, no, yes),
                _ => match MinMax::of_predicate(predicate)? {
                    MinMax::UMax | MinMax::SMax => {
                        self.choice_by_order(predicate.is_signed(), [yes, no, left, right])
                    }
                    _ => self.choice_by_order(predicate.is_signed(), [yes, no, right, left]),
                },
            });
        by_comparison.or_else(|| self.choice_of_bits(condition, yes, no))
    }

    /// `a > b ? a + d : b + d` is `max(a, b) + d`, and with the arms swapped a minimum.
    fn choice_by_order(&mut self, signed: bool, values: [Value; 4]) -> Option<Expr> {
        let [bits, _, compared_bits, _] = values.map(|value| self.bits_of(self.m.ty(value)));
        let [yes, no, a, b] =
            (compared_bits <= bits).then(|| values.map(|value| self.of(value)))?;
        if self[yes].is_pointer() && (yes, no) == (a, b) {
            return Some(self.maximum(signed, a, b));
        }
        if self[yes].is_pointer() && (yes, no) == (b, a) {
            return Some(self.minimum(signed, a, b));
        }
        let [a, b] = [a, b].map(|side| self.address(side).map(|it| self.resize(it, bits, signed)));
        let (a, b) = (a?, b?);
        [true, false].into_iter().find_map(|is_max| {
            let offset = self.minus(yes, if is_max { a } else { b });
            (offset == self.minus(no, if is_max { b } else { a })).then(|| {
                let extreme =
                    if is_max { self.maximum(signed, a, b) } else { self.minimum(signed, a, b) };
                self.plus(extreme, offset)
            })
        })
    }

    fn choice_by_zero(&mut self, tested: Value, if_zero: Value, otherwise: Value) -> Option<Expr> {
        let bits = self.bits_of(self.m.ty(if_zero));
        // `x == 0 ? C + y : x + y` is `umax(x, C) + y`, if `C` is at most one.
        if self.m.width(tested) <= bits {
            let x = self.of(tested);
            let (x, if_zero, otherwise) =
                (self.resize(x, bits, false), self.of(if_zero), self.of(otherwise));
            let y = self.minus(otherwise, x);
            if let Some(floor) =
                self.difference(if_zero, y).filter(|&it| self[it].is_zero() || self[it].is_one())
            {
                let clamped = self.maximum(false, x, floor);
                return Some(self.plus(clamped, y));
            }
        }
        // `x == 0 ? 0 : umin(x, y)` is the lazy minimum.
        let mut x = self.is_zero_int(if_zero).then(|| self.of(tested))?;
        x = self[x].under(Kind::ZExt).unwrap_or(x);
        let otherwise = (self[x].bits <= bits).then(|| self.of(otherwise))?;
        let parts = self
            .parts(otherwise, &|it| matches!(it.kind, Kind::UMin | Kind::LazyUMin | Kind::ZExt));
        parts.contains(&x).then(|| self.least_count(&[x, otherwise], true))?
    }

    /// `c ? x : C` on single bits is `C + lazy_umin(c, x - C)`.
    fn choice_of_bits(&mut self, condition: Value, yes: Value, no: Value) -> Option<Expr> {
        self.m.as_int(yes).or(self.m.as_int(no)).filter(|constant| constant.bits() == 1)?;
        let [mut condition, mut x, mut constant] = [condition, yes, no].map(|value| self.of(value));
        if self[x].is_constant() {
            (condition, x, constant) = (self.complement(condition), constant, x);
        }
        let change = self.minus(x, constant);
        let change = self.extreme(Kind::LazyUMin, &[condition, change]);
        Some(self.plus(constant, change))
    }
}
