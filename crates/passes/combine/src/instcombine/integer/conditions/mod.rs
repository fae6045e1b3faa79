//! Rules for `&&`, `||` and `!` of comparisons.

mod floats;
mod idioms;
mod integers;
mod inversion;
mod masks;
mod parts;

use wavepass_analysis::ConstantRange;
use wavepass_analysis::tracking::sign_test;

pub use self::floats::join_nan_tests_across;
pub use self::inversion::{invert_both_sides, invert_other_side};
pub use self::masks::as_bit_test;
use crate::instcombine::prelude::*;

/// `x > 1 && x < 5` → `x - 2 <u 3`, and other pairs of comparisons that are one
#[rule]
pub fn join_compares(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        logical(op, a, b) => {
            Pair { op, a, b, is_lazy: c.as_select(value).is_some() }.joined(c).map(Replaced)
        }
    }
}

/// `p & (q & r)` → `(p & q) & r`, if `p & q` is one comparison
#[rule]
pub fn join_compares_across(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        commuted(op @ (And | Or), p, inner @ once(logical(op, q, r))) => {
            let mut with = |b| Pair { op, a: p, b, is_lazy: false }.joined(c);
            let (q, r) = with(q).map(|joined| (joined, r)).or_else(|| Some((q, with(r)?)))?;
            Some(Replaced(c.logical(op, q, r, c.as_select(inner).is_some(), b"")))
        }
    }
}

/// `(x < y) ^ (x == y)` → `x <= y`, `(x < 0) ^ (y < 0)` → `(x ^ y) < 0`, and the like
#[rule]
pub fn xor_of_compares(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        binary(Xor, a @ icmp(_, _, _), b @ icmp(_, _, _)) => {
            Pair { op: Xor, a, b, is_lazy: false }.of_same_operands(c).map(Replaced)
        }
        binary(Xor, a @ icmp(p, x, int(first)), b @ icmp(q, y, int(second)))
            if c.ty(x) == c.ty(y) && c.either_is_sole(a, b) =>
        {
            let agree = sign_test(p, &first)? == sign_test(q, &second)?;
            if agree { replace!(c, slt(xor(x, y), 0)) } else { replace!(c, sgt(xor(x, y), -1)) }
        }
        binary(Xor, a @ icmp(p, x, int(first)), b @ icmp(q, x, int(second))) => {
            let (first, second) =
                (ConstantRange::where_holds(p, &first), ConstantRange::where_holds(q, &second));
            let only_one = first
                .exact_union(&second)?
                .exact_intersection(&first.exact_intersection(&second)?.inverse())?;
            if only_one.is_full() || only_one.is_empty() {
                return Some(Replaced(c.verdict(only_one.is_full())));
            }
            let freed = usize::from(c.has_one_use(a)) + usize::from(c.has_one_use(b));
            (freed > usize::from(!only_one.as_comparison().2.is_zero()))
                .then(|| Replaced(test_range(c, x, &only_one)))
        }
        binary(
            Xor,
            once(icmp(p @ (Eq | Ne), binary(And, x, bit), 0)),
            once(icmp(q @ (Eq | Ne), binary(And, y, bit), 0)),
        ) if c.facts().is_power_of_two(bit, true) => {
            replace!(c, icmp(if p == q { Ne } else { Eq }, and(xor(x, y), bit), 0))
        }
        binary(Xor, a @ icmp(_, _, _), b @ icmp(_, _, _)) => {
            // Where one implies the other, they differ if the weaker holds and the stronger does not.
            let (weaker, stronger) = (c.simplified_pair(Or, a, b)?, c.simplified_pair(And, a, b)?);
            let is_shared = !c.has_one_use(stronger);
            ([(a, b), (b, a)].contains(&(weaker, stronger))
                && (!is_shared || c.can_invert_users(stronger, value)))
            .then_some(())?;
            c.invert_predicate(stronger);
            if is_shared {
                let name = c.suffixed(stronger, ".not");
                let old =
                    c.at(c.after(stronger.as_inst()?), |c| emit!(c, not(stronger).named(name)));
                c.requeue_users(stronger);
                c.redirect_uses(stronger, old, |c, slot| c.user(slot) != old);
            }
            replace!(c, and(a, b))
        }
    }
}

/// The test of whether `x` is in `range`.
fn test_range(c: &mut Combiner, x: Value, range: &ConstantRange) -> Value {
    let (predicate, bound, offset) = range.as_comparison();
    let shifted = if offset.is_zero() { x } else { c.emit(Add, x, offset) };
    c.emit(predicate, shifted, bound)
}

/// `a op b`, where `b` may be poison without harm if the pair is lazy and `a` decides.
///
/// Its rules are written for `&&`. In an `||`, every predicate is read and written inverted.
#[derive(Clone, Copy)]
struct Pair {
    op: BinOp,
    a: Value,
    b: Value,
    is_lazy: bool,
}

type PairRule = fn(Pair, &mut Combiner) -> Option<Value>;

impl Pair {
    fn joined(self, c: &mut Combiner) -> Option<Value> {
        const OF_INTEGERS: &[PairRule] = &[
            Pair::of_same_operands,
            |pair, c| pair.either_way(c, Pair::of_excluded_start),
            |pair, c| pair.of_known_value(c).or_else(|| pair.of_value_known_later(c)),
            |pair, c| pair.either_way(c, Pair::of_bit_count),
            |pair, c| pair.eagerly(c, Pair::of_bounds_check),
            |pair, c| pair.eagerly(c, Pair::of_truncation_check),
            Pair::of_adjacent_masks,
            |pair, c| pair.eagerly(c, Pair::of_wrap_check),
            Pair::of_same_test,
            |pair, c| pair.eagerly(c, Pair::of_zero_or_power),
            |pair, c| pair.either_way(c, Pair::of_low_and_high_part),
            |pair, c| pair.either_way(c, Pair::of_mixed_signs),
            |pair, c| pair.either_way(c, Pair::of_exponent),
            Pair::of_ranges,
        ];
        let rules = match (c.op(self.a)?, c.op(self.b)?) {
            (Op::FCmp(_), Op::FCmp(_)) => return self.of_floats(c),
            (Op::ICmp(_), Op::ICmp(_)) => OF_INTEGERS,
            _ => &[],
        };
        self.of_masks(c)
            .or_else(|| rules.iter().find_map(|rule| rule(self, c)))
            .or_else(|| self.of_adjacent_parts(c))
    }

    /// Tries `rule` on the two in each order. Whatever the first reads is safe to read eagerly.
    fn either_way(self, c: &mut Combiner, rule: PairRule) -> Option<Value> {
        rule(self, c).or_else(|| rule(self.reversed(), c))
    }

    /// The same, for a rule that would spread poison in a lazy pair.
    fn eagerly(self, c: &mut Combiner, rule: PairRule) -> Option<Value> {
        if self.is_lazy { None } else { self.either_way(c, rule) }
    }

    fn reversed(self) -> Pair {
        Pair { a: self.b, b: self.a, is_lazy: false, ..self }
    }

    fn outcomes(self, first: u8, second: u8) -> u8 {
        match self.op {
            And => first & second,
            Or => first | second,
            _ => first ^ second,
        }
    }

    /// The predicate as it reads in the `&&` that this pair is, or is the inverse of.
    fn in_conjunction(self, predicate: IntPredicate) -> IntPredicate {
        if self.op == And { predicate } else { predicate.inverse() }
    }

    /// One of the two comparisons, as it reads in the `&&`.
    fn read(self, m: &Module, test: Value) -> Option<(IntPredicate, Value, Value)> {
        m.as_icmp(test).map(|(predicate, x, y)| (self.in_conjunction(predicate), x, y))
    }

    /// The same, with `x` on its left.
    fn read_about(self, m: &Module, test: Value, x: Value) -> Option<(IntPredicate, Value)> {
        find!(m, test, compare(predicate, &x, y) => (self.in_conjunction(predicate), y))
    }

    /// The same, for a comparison with an integer.
    fn read_bound(self, m: &Module, test: Value) -> Option<(IntPredicate, Value, ApInt)> {
        m.as_icmp_with_int(test).map(|(predicate, x, k)| (self.in_conjunction(predicate), x, k))
    }

    /// The result, if the `&&` can never hold.
    fn never(self, c: &mut Combiner) -> Value {
        c.int(self.a, i64::from(self.op == Or))
    }

    fn are_sole(self, m: &Module) -> bool {
        m.has_one_use(self.a) && m.has_one_use(self.b)
    }
}
