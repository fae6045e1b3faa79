//! Integer comparisons between an operation and its own operands, or between two that share one.

use crate::pattern::MinMax;
use crate::simplify::prelude::*;
use crate::tracking::compared_with;

impl Simplifier<'_> {
    /// Whether `sum` cannot wrap in the way that would matter to `predicate`.
    fn is_exact(&self, sum: Value, predicate: IntPredicate) -> bool {
        let flag = if predicate.is_signed() { Flags::NSW } else { Flags::NUW };
        predicate.is_equality() || (self.has_flags(sum, flag) && self.trusts_flags())
    }
}

/// `x + y < x` as `y < 0`, and `z + x < z + y` as `x < y`
#[rule]
pub fn compare_sums(s: &mut Simplifier, test: &Operation) -> Option<Value> {
    match test {
        compare(predicate, sum @ add(x, y), x) if s.is_exact(sum, predicate) => {
            s.nested(|s| s.zero(y).and_then(|zero| s.icmp(predicate, y, zero)))
        }
        icmp(predicate, a @ add(z, x), b @ add(z, y)) if s.is_exact(b, predicate) => {
            // The sum nearer to the shared term cannot wrap unless the other does.
            let is_nearer = s.int_or_splat(x).zip(s.int_or_splat(y)).is_some_and(|(x, y)| {
                predicate == Slt
                    && if x.is_negative() {
                        y.slt(&x)
                    } else {
                        x.slt(&y) || (x.is_zero() && y.slt(&x))
                    }
            });
            (s.is_exact(a, predicate) || is_nearer)
                .then(|| s.nested(|s| s.icmp(predicate, x, y)))?
        }
    }
}

/// `y % x <u x` and `x >> n <=u x` → `true`, and the like
#[rule]
pub fn compare_with_own_operand(s: &mut Simplifier, test: &Operation) -> Option<Value> {
    match test {
        compare(predicate @ (Slt | Sge), or(x, y), x) => {
            let added = s.facts().known_bits(y).sign();
            let lowers = match s.facts().known_bits(x).sign() {
                Some(true) => false,
                _ if added == Some(false) => false,
                sign => sign.and(added)?,
            };
            s.verdict(x, lowers == (predicate == Slt))
        }
        compare(predicate, urem(_, x), x)
            if !predicate.is_signed() || s.facts().is_non_negative(x) =>
        {
            s.verdict(x, matches!(predicate.unsigned(), Ne | Ult | Ule))
        }
        compare(predicate @ (Ule | Ugt), binary(LShr | UDiv, x, _), x) => {
            s.verdict(x, predicate == Ule)
        }
        compare(predicate @ (Ult | Uge | Ne | Eq), binary(op @ (LShr | UDiv), x, int(by)), x)
            if !(if op == LShr { by.is_zero() } else { by.is_one() })
                && s.facts().is_non_zero(x) =>
        {
            s.verdict(x, matches!(predicate, Ult | Ne))
        }
        // Scaled up, and then down by at least as much.
        compare(
            predicate @ (Ule | Ugt),
            binary(down @ (LShr | UDiv), binary(up @ Mul, x, int(first)), int(second))
            | binary(down @ UDiv, binary(up @ Shl, x, int(first)), int(second)),
            x,
        ) if factor(up, first)?.ule(&factor(down, second)?) => s.verdict(x, predicate == Ule),
        compare(predicate @ (Eq | Ne), sub(imm(minuend), x), x)
            if s.int_allowing_poison(minuend)?.bit(0) =>
        {
            s.verdict(x, predicate == Ne)
        }
    }
}

fn factor(op: BinOp, by: ApInt) -> Option<ApInt> {
    Some(if op.is_shift() { ApInt::one(by.bits()).shl(by.to_u32()?) } else { by })
}

/// `-zext x <s 1` → `true`
#[rule]
pub fn compare_negated_extension(s: &mut Simplifier, test: &Operation) -> Option<Value> {
    match test {
        icmp(predicate @ (Slt | Ne | Sge | Eq), x @ neg(zext(_)), int(bound))
            if bound.is_strictly_positive() =>
        {
            s.verdict(x, matches!(predicate, Slt | Ne))
        }
        icmp(predicate @ (Sle | Sgt), x @ neg(zext(_)), int(bound)) if !bound.is_negative() => {
            s.verdict(x, predicate == Sle)
        }
    }
}

/// `1 << n == 6` → `false`, and `2 << n <=u sign` → `true`
#[rule]
pub fn compare_shifted_power(s: &mut Simplifier, test: &Operation) -> Option<Value> {
    match test {
        icmp(predicate, shifted @ shl(imm(base), _), imm(y))
            if s.every_int(base, &ApInt::is_power_of_two) =>
        {
            let bound = s.int_allowing_poison(y)?;
            let keeps_bit = s.is_one(base) || (!s.flags(shifted).is_empty() && s.trusts_flags());
            match predicate {
                Eq | Ne if !bound.is_power_of_two() && (keeps_bit || !bound.is_zero()) => {
                    s.verdict(y, predicate == Ne)
                }
                Ugt | Ule if bound.is_signed_min() => s.verdict(y, predicate == Ule),
                _ => None,
            }
        }
    }
}

/// `x >>exact n <u y >>exact n` as `x <u y`, and the same for each operation that keeps order
#[rule]
pub fn compare_like_operations(s: &mut Simplifier, test: &Operation) -> Option<Value> {
    let shared = |s: &Simplifier, a: Value, b: Value| {
        if s.trusts_flags() { s.flags(a) & s.flags(b) } else { Flags::empty() }
    };
    match test {
        icmp(predicate, a @ shl(z, x), b @ shl(z, y))
            if shared(s, a, b).contains(if predicate.is_signed() {
                Flags::NUW | Flags::NSW
            } else {
                Flags::NUW
            }) && s.facts().is_non_zero(z) =>
        {
            s.nested(|s| s.icmp(predicate, x, y))
        }
        compare(
            predicate @ (Ule | Ugt | Sle | Sgt),
            a @ binary(op @ (And | Or), x, int(small)),
            binary(op, x, int(large)),
        ) if small.is_subset_of(&large)
            && (small != large || a == test.operands[0])
            && (!predicate.is_signed() || small.is_negative() == large.is_negative()) =>
        {
            s.nested(|s| s.verdict(x, predicate.unsigned() == Ule))
        }
        icmp(predicate, a @ binary(op, x, z), b @ binary(op, y, z)) => {
            let flags = shared(s, a, b);
            let keeps_order = match op {
                UDiv | LShr => flags.contains(Flags::EXACT) && !predicate.is_signed(),
                SDiv => flags.contains(Flags::EXACT) && predicate.is_equality(),
                AShr => flags.contains(Flags::EXACT),
                Shl => {
                    flags.contains(Flags::NSW)
                        || (flags.contains(Flags::NUW) && !predicate.is_signed())
                }
                _ => false,
            };
            keeps_order.then(|| s.nested(|s| s.icmp(predicate, x, y)))?
        }
    }
}

/// `smax(x, y) >= x` and `smax(x, y) >= smin(x, z)` → `true`, and `smax(x, y) == x` as `x >= y`
#[rule]
pub fn compare_min_max(s: &mut Simplifier, test: &Operation) -> Option<Value> {
    match test {
        compare(predicate, extreme @ (min_max(_, _, _) | select(_, _, _)), value) => {
            s.min_max_against(predicate, extreme, value)
        }
    }
}

impl Simplifier<'_> {
    /// A minimum or maximum against one of its operands, or against the opposite extreme of one.
    fn min_max_against(
        &mut self,
        predicate: IntPredicate,
        extreme: Value,
        value: Value,
    ) -> Option<Value> {
        let (kind, x, y) = self.as_min_max(extreme)?;
        let (beyond, is_operand) = (kind.predicate(), value == x || value == y);
        let is_opposite = |(other, p, q): (MinMax, Value, Value)| {
            other == kind.inverse() && [p, q].iter().any(|z| [x, y].contains(z))
        };
        if !is_operand && !self.as_min_max(value).is_some_and(is_opposite) {
            return None;
        }
        if predicate == beyond.flip_strictness() || predicate == beyond.swapped() {
            return self.verdict(value, predicate == beyond.flip_strictness());
        }
        // Whether `value` wins.
        let question = match predicate {
            _ if !is_operand => return None,
            _ if predicate == Eq || predicate == beyond.inverse() => beyond.flip_strictness(),
            _ if predicate == Ne || predicate == beyond => beyond.swapped(),
            _ => return None,
        };
        let other = if value == x { y } else { x };
        let existing = self
            .as_select(extreme)
            .map(|(test, ..)| test)
            .filter(|&test| compared_with(self, test, value) == Some((question, other)));
        existing.or_else(|| self.nested(|s| s.icmp(question, value, other)))
    }
}
