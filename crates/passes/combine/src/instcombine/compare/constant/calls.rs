//! Results of intrinsics, compared with a constant.

use wavepass_analysis::ConstantRange;

use super::{against_zero, test_masked};
use crate::instcombine::compare::{equality, in_place_of};
use crate::instcombine::prelude::*;
use Intrinsic as I;

/// `ctpop(~x) == c` → `ctpop(x) == 32 - c`
#[rule]
pub fn count_the_complement(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(predicate, once(call(CTPOP, x)), imm(bound)) if !predicate.is_signed() => {
            let bits = c.width(x);
            let is_count = predicate.is_equality()
                || c.every_int(bound, &|n| n.limited(u64::MAX) <= bits.into());
            (is_count && c.invertible(x, c.has_one_use(x))?).then_some(())?;
            let complement = c.inverse(x)?;
            let (count, bound) =
                (c.call(I::CTPOP, &[complement], Flags::empty()), c.emit(Sub, bits, bound));
            Some(Replaced(c.emit(predicate.swapped(), count, bound)))
        }
    }
}

/// `usub.sat(x, c1) < c2` → a test of `x`, if the values that pass are one range
#[rule]
pub fn compare_saturated(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(predicate, once(call(kind @ (UADD_SAT | USUB_SAT), x, int(term))), int(bound)) => {
            let (limit, unsaturated, addend) = match kind {
                I::UADD_SAT => (
                    ApInt::all_ones(term.bits()),
                    ConstantRange::where_holds(Ule, &term.not()),
                    term,
                ),
                _ => (ApInt::zero(term.bits()), ConstantRange::where_holds(Uge, &term), term.neg()),
            };
            let passing = ConstantRange::where_holds(predicate, &bound).shifted(&addend.neg());
            let region = match predicate.holds(&limit, &bound) {
                true => unsaturated.inverse().exact_union(&passing)?,
                false => unsaturated.exact_intersection(&passing)?,
            };
            let (predicate, bound, offset) = region.as_comparison();
            let shifted = c.emit(Add, x, offset);
            c.make(predicate, shifted, bound)
        }
    }
}

/// `scmp(x, y) < 1` → `x <= y`
#[rule]
pub fn compare_three_way(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(predicate, call(kind @ (SCMP | UCMP), x, y), int(bound)) => {
            let holds = |order| predicate.holds(&ApInt::from_i64(bound.bits(), order), &bound);
            let direct = match [-1, 0, 1].map(holds) {
                [true, false, false] => Ult,
                [true, true, false] => Ule,
                [false, true, false] => Eq,
                [true, false, true] => Ne,
                [false, false, true] => Ugt,
                [false, true, true] => Uge,
                _ => return None,
            };
            c.make(if kind == I::SCMP { direct.signed() } else { direct }, x, y)
        }
    }
}

/// `ctpop(x | 1) == 1` → `x & -2 == 0`, and `ctlz(x) > 23` → `x <u 256`
#[rule]
pub fn compare_bit_count(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(predicate @ (Eq | Ne | Ugt), once(call(CTPOP, x)), splat(1)) => {
            compare_other_bits(c, predicate == Eq, x)
        }
        icmp(Ult, once(call(CTPOP, x)), int(bound)) if bound.to_u32() == Some(2) => {
            compare_other_bits(c, true, x)
        }
        icmp(predicate, count @ call(CTPOP | CTLZ | CTTZ, _), int(bound)) => {
            compare_count(c, predicate, count, &bound)
        }
    }
}

/// Tests for the bits of `x` beside the one that is known to be set.
fn compare_other_bits(c: &mut Combiner, wants_none: bool, x: Value) -> Outcome {
    let set = Some(c.facts().known_bits(x).one).filter(ApInt::is_power_of_two)?;
    test_masked(c, equality(wants_none), x, set.not(), ApInt::zero(set.bits()))
}

/// `count predicate bound` as a test of the bits that are counted.
pub fn compare_count(
    c: &mut Combiner,
    predicate: IntPredicate,
    count: Value,
    bound: &ApInt,
) -> Outcome {
    let (x, bits, is_sole) = (c.operand(count, 0), c.width(count), c.has_one_use(count));
    let (n, zero) = (bound.to_u32().filter(|&n| n <= bits)?, ApInt::zero(bits));
    match (c.called_intrinsic(count)?, predicate) {
        (I::CTPOP, Eq | Ne) if n == 0 => c.make(predicate, x, 0),
        (I::CTPOP, Eq | Ne) if n == bits => c.make(predicate, x, -1),
        (I::CTPOP, Ugt) if n + 1 == bits => c.make(Eq, x, -1),
        (I::CTPOP, Ult) if n == bits => c.make(Ne, x, -1),
        (I::CTLZ | I::CTTZ, Eq | Ne) if n == bits => c.make(predicate, x, 0),
        (I::CTLZ, Ugt) if n < bits => c.make(Ult, x, ApInt::one_bit_set(bits, bits - n - 1)),
        (I::CTLZ, Ult) if n > 0 => c.make(Ugt, x, ApInt::low_bits_set(bits, bits - n)),
        _ if !is_sole => None,
        (I::CTLZ, Eq | Ne) => test_masked(
            c,
            predicate,
            x,
            ApInt::high_bits_set(bits, n + 1),
            ApInt::one_bit_set(bits, bits - n - 1),
        ),
        (I::CTTZ, Eq | Ne) => test_masked(
            c,
            predicate,
            x,
            ApInt::low_bits_set(bits, n + 1),
            ApInt::one_bit_set(bits, n),
        ),
        (I::CTTZ, Ugt) if n < bits => test_masked(c, Eq, x, ApInt::low_bits_set(bits, n + 1), zero),
        (I::CTTZ, Ult) if n > 0 => test_masked(c, Ne, x, ApInt::low_bits_set(bits, n), zero),
        _ => None,
    }
}

/// `bswap(x) == c` → `x == bswap(c)`, `usub.sat(x, y) == 0` → `x <=u y`, and the like
#[rule]
pub fn undo_call(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(predicate @ (Eq | Ne), call(ABS, x), splat(bound @ (0 | SIGN))) => {
            c.make(predicate, x, bound)
        }
        icmp(predicate @ (Eq | Ne), call(BSWAP, x), int(bound)) => {
            c.make(predicate, x, bound.swap_bytes())
        }
        icmp(predicate @ (Eq | Ne), call(BITREVERSE, x), int(bound)) => {
            c.make(predicate, x, bound.reverse_bits())
        }
        icmp(
            predicate @ (Eq | Ne),
            call(kind @ (FSHL | FSHR), x, x, splat(amount)),
            splat(bound),
        ) => {
            let back = if kind == I::FSHL { I::FSHR } else { I::FSHL };
            let bound = c.fold_call(back, &[bound, bound, amount])?;
            c.make(predicate, x, bound)
        }
        icmp(predicate @ (Eq | Ne), call(FSHL | FSHR, x, x), bound @ (0 | -1)) => {
            c.make(predicate, x, bound)
        }
        icmp(predicate @ (Eq | Ne), once(call(UMAX | UADD_SAT, x, y)), splat(0)) => {
            let either = c.emit(Or, x, y);
            c.make(predicate, either, 0)
        }
        icmp(predicate @ (Eq | Ne), call(USUB_SAT, x, y), splat(0)) => {
            c.make(in_place_of(predicate, Ule), x, y)
        }
        icmp(predicate @ (Eq | Ne), call(SSUB_SAT, x, y), splat(0)) => c.make(predicate, x, y),
        icmp(predicate, call(SSUB_SAT, x, y), int(bound)) => {
            c.make(against_zero(predicate, &bound)?, x, y)
        }
        icmp(
            predicate @ (Eq | Ne),
            once(extractvalue(path, call(SSUB_WITH_OVERFLOW | USUB_WITH_OVERFLOW, x, y))),
            splat(0),
        ) if c[path] == [0] => c.make(predicate, x, y),
    }
}
