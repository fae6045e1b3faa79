//! Sums and differences, compared with a constant.

use wavepass_analysis::ConstantRange;

use super::{against_zero, checked, test_masked};
use crate::instcombine::prelude::*;

/// `a - b`, if an ordering lets a term change sides across `operation`.
fn moved_term(
    m: &Module,
    operation: Value,
    predicate: IntPredicate,
    a: &ApInt,
    b: &ApInt,
) -> Option<ApInt> {
    let flag = if predicate.is_signed() { Flags::NSW } else { Flags::NUW };
    checked(Sub, predicate.is_signed(), a, b).filter(|_| m.has_flags(operation, flag))
}

/// `c1 - x < c2` → `x > c1 - c2`, and `x - y < 0` → `x < y`
#[rule]
pub fn compare_difference(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(predicate @ (Eq | Ne), sub(imm(minuend), x), splat(bound)) => {
            let bound = c.emit(Sub, minuend, bound);
            c.make(predicate, x, bound)
        }
        icmp(predicate, difference @ sub(int(minuend), x), int(bound)) => {
            c.make(predicate.swapped(), x, moved_term(c, difference, predicate, &minuend, &bound)?)
        }
        icmp(predicate @ (Eq | Ne), difference @ sub(x, y), splat(0))
            if !c.users(difference).any(|user| is!(c, user, phi(_))) =>
        {
            c.make(predicate, x, y)
        }
        icmp(predicate @ (Sgt | Slt), once(nsw(sub(x, y))), int(bound)) => {
            c.make(against_zero(predicate, &bound)?, x, y)
        }
        icmp(predicate, difference @ once(sub(int(minuend), x)), int(bound)) => {
            let low = match predicate {
                Ult => Some((Eq, bound.add_i64(-1))),
                Ugt => Some((Ne, bound.clone())),
                _ => None,
            };
            if let Some((equality, low)) = low
                && low.add_i64(1).is_power_of_two()
                && low.is_subset_of(&minuend)
            {
                let filled = c.emit(Or, x, low);
                return c.make(equality, filled, minuend);
            }
            let complement = c.emit_named((Add, c.flags(difference)), x, minuend.not(), "notsub");
            c.make(predicate.swapped(), complement, bound.not())
        }
    }
}

/// The function of two booleans that has these results for `00`, `01`, `10` and `11`. It may take
/// two instructions only if it `saves_one`.
fn by_truth_table(
    c: &mut Combiner,
    results: [bool; 4],
    p: Value,
    q: Value,
    saves_one: bool,
) -> Outcome {
    let not = |c: &mut Combiner, x: Value| c.emit(Xor, x, -1);
    let value = match results.map(u8::from) {
        [0, 0, 0, 0] | [1, 1, 1, 1] => c.verdict(results[0]),
        [0, 0, 1, 1] => p,
        [0, 1, 0, 1] => q,
        [1, 1, 0, 0] => not(c, p),
        [1, 0, 1, 0] => not(c, q),
        [0, 1, 1, 0] => c.emit(Xor, p, q),
        [0, 0, 0, 1] => c.emit(And, p, q),
        [0, 1, 1, 1] => c.emit(Or, p, q),
        _ if !saves_one => return None,
        [0, 1, 0, 0] | [1, 1, 0, 1] => {
            let p = not(c, p);
            c.emit(if results[0] { Or } else { And }, p, q)
        }
        [0, 0, 1, 0] | [1, 0, 1, 1] => {
            let q = not(c, q);
            c.emit(if results[0] { Or } else { And }, p, q)
        }
        [_, mixed, _, both] => {
            let op = if both == 1 {
                Xor
            } else if mixed == 1 {
                And
            } else {
                Or
            };
            let inverse = c.emit(op, p, q);
            not(c, inverse)
        }
    };
    Some(Replaced(value))
}

/// `zext p + sext q == 1` → `p & !q`
#[rule]
pub fn compare_sum_of_booleans(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(
            predicate,
            sum @ binary(
                Add,
                cast(first @ (ZExt | SExt), boolean(p)),
                cast(second @ (ZExt | SExt), boolean(q)),
            ),
            int(bound),
        ) => {
            let [a, b] = [first, second].map(|cast| if cast == ZExt { 1 } else { -1 });
            let results = [0, b, a, a + b]
                .map(|sum| predicate.holds(&ApInt::from_i64(bound.bits(), sum), &bound));
            by_truth_table(c, results, p, q, c.has_one_use(sum))
        }
    }
}

/// `(p ? c1 : c2) op (q ? c3 : c4) < c` → logic on `p` and `q`
#[rule]
pub fn compare_operation_on_choices(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(
            predicate,
            operation @ binary(
                op,
                select(p, constant(a), constant(b)),
                select(q, constant(x), constant(y)),
            ),
            int(bound),
        ) if c.ty(p) == c.ty(test) && c.ty(q) == c.ty(test) => {
            let mut results = [false; 4];
            for (result, (left, right)) in results.iter_mut().zip([(b, y), (b, x), (a, y), (a, x)])
            {
                let value = c.fold(op, left, right)?;
                *result = predicate.holds(&c.int_or_splat(value)?, &bound);
            }
            by_truth_table(c, results, p, q, c.has_one_use(operation))
        }
    }
}

/// `x + c1 < c2` → a plain test of `x` or of its high bits
#[rule]
pub fn compare_sum(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(predicate @ (Ult | Ugt | Slt | Sgt), sum @ sum(x, int(addend)), int(bound))
            if c.is_binary(sum, Add) =>
        {
            c.make(predicate, x, moved_term(c, sum, predicate, &bound, &addend)?)
        }
        icmp(predicate @ (Ult | Ugt), sum @ sum(x, int(addend)), int(bound))
            if c.is_binary(sum, Add) && c.has_flags(test, Flags::SAMESIGN) =>
        {
            let signed = predicate.signed();
            c.make(signed, x, moved_term(c, sum, signed, &bound, &addend)?)
        }
        icmp(predicate @ (Ult | Ugt), nsw(add(x, int(addend))), int(bound))
            if !bound.is_negative() =>
        {
            let rest = Some(bound.sub(&addend)).filter(|rest| !rest.is_negative())?;
            let sums = c.facts().range(x, true).binary(Add, Flags::empty(), &addend.into());
            sums.is_all_non_negative().then(|| c.make(predicate.signed(), x, rest))?
        }
        icmp(predicate @ (Ult | Ugt | Slt | Sgt), sum @ add(x, int(addend)), int(bound)) => {
            let region = ConstantRange::where_holds(predicate, &bound).shifted(&addend.neg());
            let ConstantRange { lower, upper } = region.clone();
            let is_least =
                |end: &ApInt, signed| if signed { end.is_signed_min() } else { end.is_zero() };
            let (signed, flipped) = (predicate.is_signed(), predicate.flip_signedness());
            let less = if signed { Slt } else { Ult };
            match predicate {
                _ if is_least(&lower, signed) => c.make(less, x, upper),
                _ if is_least(&upper, signed) => c.make(less.inverse(), x, lower),
                Ugt | Sgt if is_least(&lower, !signed) => c.make(flipped.swapped(), x, upper),
                Ult | Slt if is_least(&upper, !signed) => {
                    c.make(flipped.swapped(), x, lower.add_i64(-1))
                }
                Ult if addend.is_all_ones() && c.facts().is_non_zero(x) => c.make(Ule, x, bound),
                _ if !c.has_one_use(sum) => None,
                Ult if bound.is_power_of_two()
                    && addend.trailing_zeros() >= bound.trailing_zeros() =>
                {
                    test_masked(c, Eq, x, bound.neg(), addend.neg())
                }
                Ult if addend.is_power_of_two() && bound == addend.neg() => {
                    test_masked(c, Ne, x, bound.clone(), bound.shl(1))
                }
                Ugt if bound.add_i64(1).is_power_of_two() && !addend.intersects(&bound) => {
                    test_masked(c, Ne, x, bound.not(), addend.neg())
                }
                Ugt => {
                    let shifted = c.emit(Add, x, lower.neg());
                    c.make(Ult, shifted, region.size())
                }
                _ => {
                    let narrow = find!(c, x, zext(narrow) if c.prefers_type(c.ty(x), c.ty(narrow))
                        => narrow)?;
                    let bits = c.width(narrow);
                    let [lower, upper] = [lower, upper].map(|end| {
                        if end.active_bits() <= bits { end.trunc(bits) } else { ApInt::zero(bits) }
                    });
                    let (predicate, bound, offset) =
                        (lower != upper).then(|| ConstantRange::new(lower, upper))?.as_comparison();
                    let shifted =
                        if offset.is_zero() { narrow } else { c.emit(Add, narrow, offset) };
                    c.make(predicate, shifted, bound)
                }
            }
        }
    }
}

/// `x + 1 == 5` → `x == 4`, `x + y == 0` → `x == -y`, and the same for what else can be undone
#[rule]
pub fn solve_equality(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(predicate @ (Eq | Ne), once(binary(Add, x, constant(addend))), splat(bound)) => {
            let bound = c.emit(Sub, bound, addend);
            c.make(predicate, x, bound)
        }
        icmp(predicate @ (Eq | Ne), binary(Add, x, neg(y)) | binary(Add, neg(x), y), splat(0))
            if !y.is_constant() =>
        {
            c.make(predicate, x, y)
        }
        icmp(predicate @ (Eq | Ne), once(nuw(binary(Add, x, y))), splat(0)) => {
            let either = c.emit(Or, x, y);
            c.make(predicate, either, 0)
        }
        icmp(predicate @ (Eq | Ne), sum @ once(binary(Add, x, y)), splat(0)) => {
            let negation = c.emit(Sub, 0, y);
            c.take_name(negation, sum);
            c.make(predicate, x, negation)
        }
        icmp(predicate @ (Eq | Ne), binary(Xor, x, constant(flipped)), splat(bound)) => {
            let bound = c.emit(Xor, bound, flipped);
            c.make(predicate, x, bound)
        }
        icmp(predicate @ (Eq | Ne), binary(Xor, x, y), splat(0))
        | icmp(predicate @ (Eq | Ne), exact(binary(UDiv | SDiv, x, _)), splat(y @ 0))
        | icmp(predicate @ (Eq | Ne), exact(binary(UDiv | SDiv, x, y)), splat(1)) => {
            c.make(predicate, x, y)
        }
        icmp(
            predicate @ (Eq | Ne),
            once(exact(binary(op @ (UDiv | SDiv), x, y))),
            splat(bound),
        ) if c.cannot_overflow(Mul, op == SDiv, y, bound) => {
            let product = c.emit(Mul, y, bound);
            c.make(predicate, product, x)
        }
        icmp(predicate @ (Eq | Ne), udiv(x, y), splat(0)) => {
            c.make(if predicate == Eq { Ugt } else { Ule }, y, x)
        }
    }
}
