//! Integer addition, subtraction, multiplication and shifts.

use wavepass_ir::CastOp;

use super::prelude::*;
use crate::tracking::{are_negations, strip_constant_offsets};

impl Simplifier<'_> {
    pub(super) fn add(&mut self, flags: Flags, a: Value, b: Value) -> Option<Value> {
        if self.is_free(b) || (flags.contains(Flags::NUW) && self.is_ones(b)) {
            return Some(b);
        }
        if self.is_zero(b) {
            return Some(a);
        }
        if are_negations(self, a, b, false) {
            return self.zero(a);
        }
        if let Some(y) = both_ways(a, b, |x, other| find!(self, other, (sub y {x})).map(|[y]| y)) {
            return Some(y);
        }
        if is!(self, a, (not { b })) || is!(self, b, (not { a })) {
            return self.ones(a);
        }
        if !flags.is_empty()
            && is!(self, b, sign)
            && let Some([y]) = find!(self, a, (xor y sign))
        {
            return Some(y);
        }
        self.as_boolean(Xor, a, b).or_else(|| self.reassociate(Add, a, b))
    }

    /// On one bit, arithmetic is logic.
    fn as_boolean(&mut self, logic: BinOp, a: Value, b: Value) -> Option<Value> {
        self.is_bool(a).then(|| self.nested(|s| s.binary(logic, a, b)))?
    }

    pub(super) fn sub(&mut self, flags: Flags, a: Value, b: Value) -> Option<Value> {
        if self.is_free(a) || self.is_free(b) {
            return Some(self.m.undef(self.m.ty(a)));
        }
        if self.is_zero(b) {
            return Some(a);
        }
        if a == b || (self.is_zero(a) && flags.contains(Flags::NUW)) {
            return self.zero(a);
        }
        if self.is_zero(a) && self.facts().known_bits(b).zero.is_signed_max() {
            return if flags.contains(Flags::NSW) { self.zero(a) } else { Some(b) };
        }
        if flags.contains(Flags::NUW)
            && self.every_int(a, &ApInt::is_mask)
            && let Some([x]) = find!(self, b, (xor x {a}))
        {
            return Some(x);
        }
        self.nested(|s| s.regroup_difference(a, b))
            .or_else(|| self.pointer_difference(a, b))
            .or_else(|| self.as_boolean(Xor, a, b))
            .or_else(|| self.of_equal_operands(Sub, a, b))
    }

    fn regroup_difference(&mut self, a: Value, b: Value) -> Option<Value> {
        // (x + y) - b → x + (y - b)
        if let Some([x, y]) = find!(self, a, (add x y))
            && let Some(result) = both_ways(x, y, |x, y| {
                self.binary(Sub, y, b).and_then(|rest| self.binary(Add, x, rest))
            })
        {
            return Some(result);
        }
        // a - (x + y) → (a - x) - y
        if let Some([x, y]) = find!(self, b, (add x y)) {
            return both_ways(x, y, |x, y| {
                self.binary(Sub, a, x).and_then(|rest| self.binary(Sub, rest, y))
            });
        }
        // a - (x - y) → (a - x) + y
        if let Some([x, y]) = find!(self, b, (sub x y)) {
            return self.binary(Sub, a, x).and_then(|rest| self.binary(Add, rest, y));
        }
        let ([x], [y]) = (find!(self, a, (trunc x))?, find!(self, b, (trunc y))?);
        let wide = (self.ty(x) == self.ty(y)).then(|| self.binary(Sub, x, y))??;
        self.cast(CastOp::Trunc, wide, self.ty(a))
    }

    fn pointer_difference(&mut self, a: Value, b: Value) -> Option<Value> {
        let place = |x: Value| {
            find!(self, x, (ptrtoint p)).map(|[p]| strip_constant_offsets(self, p, Flags::empty()))
        };
        let ((first, x), (second, y), bits) = (place(a)?, place(b)?, self.width(a));
        (first == second).then(|| self.int(a, x.sext_or_trunc(bits).sub(&y.sext_or_trunc(bits))))?
    }

    pub(super) fn mul(&mut self, flags: Flags, a: Value, b: Value) -> Option<Value> {
        if self.is_free(b) || self.is_zero(b) {
            return self.zero(a);
        }
        if self.is_one(b) {
            return Some(a);
        }
        let quotient = |x: Value, y: Value| {
            find!(self, x, (exact (either (udiv x {y}) (sdiv x {y})))).map(|[x]| x)
        };
        if let Some(x) = both_ways(a, b, quotient).filter(|_| !self.query.ignore_flags) {
            return Some(x);
        }
        if self.is_bool(a) && flags.contains(Flags::NSW) {
            return self.zero(a);
        }
        self.as_boolean(And, a, b)
            .or_else(|| self.reassociate(Mul, a, b))
            .or_else(|| self.distribute(Mul, Add, a, b))
            .or_else(|| self.by_cases(Mul, a, b))
    }

    fn is_poison_amount(&self, amount: Value) -> bool {
        let too_far = |lane: Value| {
            self.int_or_splat(lane).is_some_and(|n| n.limited(n.bits().into()) == n.bits().into())
        };
        self.is_free(amount) || self.every_lane(amount, &|lane| self.is_free(lane) || too_far(lane))
    }

    pub(super) fn shift(&mut self, op: BinOp, flags: Flags, a: Value, b: Value) -> Option<Value> {
        if self.is_zero(a) {
            return self.zero(a);
        }
        if self.is_zero(b) || find!(self, b, (sext x)).is_some_and(|[x]| self.is_bool(x)) {
            return Some(a);
        }
        if self.is_poison_amount(b) {
            return self.poison(a);
        }
        if let Some(result) = self.by_cases(op, a, b) {
            return Some(result);
        }
        let (amount, bits) = (self.facts().known_bits(b), self.width(a));
        if amount.min().limited(bits.into()) == bits.into() {
            return self.poison(a);
        }
        if amount.trailing_zeros() >= bits.next_power_of_two().ilog2() {
            return Some(a);
        }
        if flags.contains(Flags::NSW) {
            let before = self.facts().known_bits(a);
            if before.sign().is_some()
                && before.binary(Shl, Flags::empty(), &amount).sign()
                    == before.sign().map(|sign| !sign)
            {
                return self.poison(a);
            }
        }
        if op != Shl && a == b {
            return self.zero(a);
        }
        if self.is_free(a) {
            return if flags.is_empty() { self.zero(a) } else { Some(a) };
        }
        if op == Shl { self.left_shift(flags, a, b) } else { self.right_shift(op, flags, a, b) }
    }

    fn left_shift(&mut self, flags: Flags, a: Value, b: Value) -> Option<Value> {
        if let Some([x]) = find!(self, a, (exact (shr x {b}))).filter(|_| !self.query.ignore_flags)
        {
            return Some(x);
        }
        if flags.contains(Flags::NUW) && self.every_int(a, &ApInt::is_negative) {
            return Some(a);
        }
        let into_sign = self.int_or_splat(b).and_then(|n| n.to_u32()) == Some(self.width(a) - 1);
        (flags.contains(Flags::NUW | Flags::NSW) && into_sign).then(|| self.zero(a))?
    }

    fn right_shift(&mut self, op: BinOp, flags: Flags, a: Value, b: Value) -> Option<Value> {
        if flags.contains(Flags::EXACT) && self.facts().known_bits(a).one.bit(0) {
            return Some(a);
        }
        if op == AShr && is!(self, a, (either ones (shl ones {b}))) {
            return self.ones(a);
        }
        let lossless = if op == AShr { Flags::NSW } else { Flags::NUW };
        if let Some([x]) = find!(self, a, (shl x {b}))
            && self.has_flags(a, lossless)
            && !self.query.ignore_flags
        {
            return Some(x);
        }
        if op == AShr {
            return (self.facts().sign_bits(a) == self.width(a)).then_some(a);
        }
        // ((x << n) | y) >> n → x, if y fits below
        let ([x, y], amount) =
            (find!(self, a, (or (nuw (shl x {b})) y))?, self.int_or_splat(b)?.to_u32()?);
        (!self.query.ignore_flags && self.facts().known_bits(y).active_bits() <= amount)
            .then_some(x)
    }
}
