//! Rules for floating-point comparisons.

use wavepass_analysis::tracking::{Denormals, denormal_mode};
use wavepass_ir::{ApFloat, FloatPredicate};

use super::binary::rank;
use super::cases::into_cases;
use super::icmp::{compare_before_shuffle, feeds_min_max};
use super::prelude::*;

pub fn visit(c: &mut Combiner, fcmp: Value) -> Option<Value> {
    rules!(c, fcmp; order_operands, test_for_nan, compare_negations).or_else(|| {
        (!feeds_min_max(c, fcmp)).then(|| rules!(c, fcmp; compare_with_positive_zero, compare_with_infinity, into_cases, compare_converted_integer, compare_difference, compare_magnitude, compare_narrow, compare_before_shuffle))?
    })
}

/// `c < x` → `x > c`
fn order_operands(c: &mut Combiner, fcmp: Value) -> Option<Value> {
    let (predicate, ..) = c.as_fcmp(fcmp).filter(|found| rank(c, found.1) < rank(c, found.2))?;
    c.set_op(fcmp, Op::FCmp(predicate.swapped()));
    c.swap_operands(fcmp.as_inst()?, 0, 1);
    Some(fcmp)
}

/// `x != x` → `uno x, 0.0`, and `ord x, c` → `ord x, 0.0`
fn test_for_nan(c: &mut Combiner, fcmp: Value) -> Option<Value> {
    let (predicate, a, b) = c.as_fcmp(fcmp)?;
    let is_nan_test = matches!(predicate, FloatPredicate::Ord | FloatPredicate::Uno);
    let is_redundant =
        |x: Value| is_nan_test && !is!(c, x, pzero) && c.facts().fp_class(x).is_never_nan();
    let index = if a == b || is_redundant(b) { 1 } else { is_redundant(a).then_some(0)? };
    c.set_op(
        fcmp,
        Op::FCmp(if predicate.holds(None) { FloatPredicate::Uno } else { FloatPredicate::Ord }),
    );
    let zero = c.int(a, 0);
    c.set(fcmp, index, zero)
}

/// `-x < -y` → `x > y`, and `-x < c` → `x > -c`
fn compare_negations(c: &mut Combiner, fcmp: Value) -> Option<Value> {
    let (predicate, a, b) = c.as_fcmp(fcmp)?;
    let x = c.as_fneg(a)?;
    let y = c
        .as_fneg(b)
        .or_else(|| (c.is_immediate(b) && !feeds_min_max(c, fcmp)).then(|| c.fold_fneg(b))?)?;
    c.new_pair((predicate.swapped(), c.flags(fcmp)), x, y)
}

/// `x < -0.0` → `x < 0.0`
fn compare_with_positive_zero(c: &mut Combiner, fcmp: Value) -> Option<Value> {
    let zero =
        Some(c.operand(fcmp, 1)).filter(|&zero| is!(c, zero, fzero) && !is!(c, zero, pzero))?;
    let positive = c.int(zero, 0);
    c.set(fcmp, 1, positive)
}

/// `sitofp x < 2.5` → `x < 3`
fn compare_converted_integer(c: &mut Combiner, fcmp: Value) -> Option<Value> {
    use std::cmp::Ordering::*;
    let (predicate, a, b) = c.as_fcmp(fcmp)?;
    let ((cast, x), bound) =
        (c.as_cast(a).filter(|found| matches!(found.0, SIToFP | UIToFP))?, c.float_or_splat(b)?);
    // Beyond the precision, several integers convert to the bound.
    let is_precise = bound.is_zero()
        || bound.ilogb()? < bound.kind().precision() as i32
        || c.width(x) <= bound.kind().precision();
    let int = bound
        .to_int(c.width(x), cast == SIToFP)
        .filter(|_| is_precise && (cast == SIToFP || !bound.is_negative()))?;
    let at_bound = if bound.is_integer() {
        Equal
    } else if bound.is_negative() {
        Greater
    } else {
        Less
    };
    let int_predicate = match [Less, at_bound, Greater].map(|order| predicate.holds(Some(order))) {
        [true, false, false] => Ult,
        [true, true, false] => Ule,
        [false, true, false] => Eq,
        [true, false, true] => Ne,
        [false, false, true] => Ugt,
        [false, true, true] => Uge,
        [always, ..] => return Some(c.m.const_bool(c.m.ty(fcmp), always)),
    };
    c.new_pair(if cast == SIToFP { int_predicate.signed() } else { int_predicate }, x, int)
}

/// `|x| > 0.0` → `x != 0.0`, and the like
fn compare_magnitude(c: &mut Combiner, fcmp: Value) -> Option<Value> {
    let (predicate, a, _) = c.as_fcmp(fcmp).filter(|found| is!(c, found.2, pzero))?;
    let [x] = find!(c, a, (fabs x))?;
    let outcomes = predicate as u8 & !4;
    c.set_op(fcmp, Op::FCmp(FloatPredicate::from_outcomes(outcomes | (outcomes & 2) << 1)));
    c.set(fcmp, 0, x)
}

/// `fpext x < fpext y` → `x < y`, and the same for a constant that fits
fn compare_narrow(c: &mut Combiner, fcmp: Value) -> Option<Value> {
    let (predicate, a, b) = c.as_fcmp(fcmp)?;
    let [x] = find!(c, a, (fpext x))?;
    if predicate.is_equality()
        && c.float_or_splat(b).is_some_and(ApFloat::is_finite)
        && c.narrowed_float(b, c.ty(x)).is_none()
    {
        // No value of the narrow type is equal to such a constant.
        let outcomes =
            predicate as u8 & !1 | u8::from(predicate.holds(Some(std::cmp::Ordering::Less)));
        return c.new_pair(FloatPredicate::from_outcomes(outcomes), x, 0);
    }
    // A subnormal bound may be flushed, where the wide one was not.
    let y = c.narrowed_float(b, c.ty(x)).filter(|&y| {
        !b.is_constant() || c.float_or_splat(y).is_some_and(|bound| !bound.is_denormal())
    })?;
    c.new_pair((predicate, c.flags(fcmp)), x, y)
}

/// `x - y < 0.0` → `x < y`, unless two infinities or a flushed difference could tell them apart
fn compare_difference(c: &mut Combiner, fcmp: Value) -> Option<Value> {
    let (predicate, difference, _) = c.as_fcmp(fcmp).filter(|found| is!(c, found.2, fzero))?;
    let [x, y] = find!(c, difference, (once (fsub x y)))?;
    let kind = c.float_kind(c.scalar_type(c.ty(x)))?;
    let agrees_on_infinities = predicate.holds(None)
        == predicate.holds(Some(std::cmp::Ordering::Equal))
        || c.flags(difference).intersects(Flags::NNAN | Flags::NINF)
        || [y, x].iter().any(|&side| c.facts().fp_class(side).is_never_infinite());
    (agrees_on_infinities
        && denormal_mode(c, Some(c.function), kind) == (Denormals::Ieee, Denormals::Ieee))
        .then_some(())?;
    // `ninf` spoke of the difference, which is not infinite when both operands are.
    let of_operands = c.flags(difference) & (Flags::NNAN | Flags::NINF);
    c.set_flags(fcmp, (c.flags(fcmp) - Flags::NINF) | of_operands);
    c.set(fcmp, 0, x);
    c.set(fcmp, 1, y)
}

/// `x < inf` → `x != inf`, and `x <= inf` → `ord x, 0.0`
fn compare_with_infinity(c: &mut Combiner, fcmp: Value) -> Option<Value> {
    use std::cmp::Ordering::*;
    let (predicate, x, bound) = c.as_fcmp(fcmp)?;
    let side = if c.float_or_splat(bound).filter(|bound| bound.is_infinite())?.is_negative() {
        Greater
    } else {
        Less
    };
    let (differs, equals) = (predicate.holds(Some(side)), predicate.holds(Some(Equal)));
    let outcomes = (predicate as u8 & !6) | if differs { 6 } else { 0 };
    let bound = if differs == equals { c.int(x, 0) } else { bound };
    (outcomes != predicate as u8)
        .then(|| c.new_pair((FloatPredicate::from_outcomes(outcomes), c.flags(fcmp)), x, bound))?
}
