//! A `select` on a comparison, read as a minimum, a maximum or a magnitude.

use std::cmp::Ordering::{Equal, Greater, Less};

use wavepass_analysis::pattern::MinMax;
use wavepass_analysis::tracking::{MAX_DEPTH, are_negations};
use wavepass_ir::FloatPredicate;

use crate::instcombine::prelude::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pick {
    Integer(MinMax),
    /// The left value where this strict predicate holds of the two.
    Float(FloatPredicate),
    /// The magnitude of the left value, whose negation is the right one.
    Magnitude {
        is_negated: bool,
    },
}

#[derive(Clone, Copy)]
pub struct Picked {
    pub pick: Pick,
    pub left: Value,
    pub right: Value,
}

/// Whether an ordering of two numbers holds for the greater one on the left.
pub fn picks_greater(predicate: FloatPredicate) -> Option<bool> {
    Some(predicate.holds(Some(Greater))).filter(|&greater| greater != predicate.holds(Some(Less)))
}

/// `select` as the greater or the lesser of the floats that it compares.
pub fn as_float_extreme(m: &Module, select: Value) -> Option<(bool, Value, Value)> {
    let (predicate, x, y, yes) = find!(m, select,
        select(fcmp(predicate, x, y), yes @ x, y) | select(fcmp(predicate, x, y), yes @ y, x)
            => (predicate, x, y, yes))?;
    Some((picks_greater(predicate)? == (yes == x), x, y))
}

impl Picked {
    pub fn by_select(m: &Module, select: Value) -> Option<Picked> {
        Self::nested(m, select, 0)
    }

    /// What `condition ? yes : no` picks, under the fast-math `flags` of the `select`.
    pub fn of(m: &Module, condition: Value, arms: (Value, Value), flags: Flags) -> Option<Picked> {
        Self::among(m, condition, arms, flags, 0)
    }

    fn nested(m: &Module, select: Value, depth: u32) -> Option<Picked> {
        let (condition, yes, no) = m.as_select(select).filter(|_| depth < MAX_DEPTH)?;
        Self::among(m, condition, (yes, no), m.flags(select), depth)
    }

    fn among(
        m: &Module,
        condition: Value,
        arms: (Value, Value),
        flags: Flags,
        depth: u32,
    ) -> Option<Picked> {
        match m.op(condition)? {
            Op::ICmp(predicate) if !predicate.is_equality() => {
                of_integers(m, predicate, m.pair(condition), arms, depth)
            }
            Op::FCmp(predicate) => {
                let flags = flags | (m.flags(condition) & Flags::NNAN);
                of_floats(m, predicate, m.pair(condition), arms, flags)
            }
            _ => None,
        }
    }
}

fn of_integers(
    m: &Module,
    predicate: IntPredicate,
    (x, y): (Value, Value),
    (yes, no): (Value, Value),
    depth: u32,
) -> Option<Picked> {
    let kind = MinMax::of_predicate(predicate)?;
    if (yes, no) == (x, y) || (yes, no) == (y, x) {
        let pick = Pick::Integer(if yes == x { kind } else { kind.inverse() });
        return Some(Picked { pick, left: x, right: y });
    }
    if are_negations(m, yes, no, false)
        && let Some(magnitude) = magnitude(m, predicate, (x, y), (yes, no))
    {
        return Some(magnitude);
    }
    let is_strict = !predicate.is_true_when_equal();
    let complements = |a: Value, b: Value| {
        is!(m, a, not(&b)) || is!(m, a, int(a) if m.int_or_splat(b) == Some(a.not()))
    };
    let clamp = || {
        let (outer, inner) = if y == yes { (kind.inverse(), no) } else { (kind, yes) };
        let limit = m.int_or_splat(y).filter(|_| is_strict && (y == yes || y == no))?;
        is!(m, inner, extreme(within, &x, int(other))
            if within == outer.inverse() && within.predicate().holds(&limit, &other))
        .then_some(outer)
    };
    // `a < c ? min(a, b) : min(c, b)`
    let of_extremes = || {
        let [first, second] = [yes, no].map(|arm| Picked::nested(m, arm, depth + 1));
        let (first, second) = first.zip(second).filter(|(a, b)| a.pick == b.pick)?;
        let Pick::Integer(inner) = first.pick else { return None };
        let (x, y) =
            if inner == kind { (x, y) } else { (inner == kind.inverse()).then_some((y, x))? };
        let orders = |picked: Picked| [(picked.left, picked.right), (picked.right, picked.left)];
        let is_compared = |a, c| (x, y) == (a, c) || (is!(m, c, not(&x)) && is!(m, a, not(&y)));
        let mut pairs = orders(first).into_iter().flat_map(|a| orders(second).map(|b| (a, b)));
        pairs.any(|((a, b), (c, d))| b == d && is_compared(a, c)).then_some(inner)
    };
    let of_complements = || match () {
        () if is_strict && complements(yes, x) && complements(no, y) => Some(kind.inverse()),
        () => (is_strict && complements(no, x) && complements(yes, y)).then_some(kind),
    };
    // A test of the sign is an unsigned comparison with a signed limit.
    let by_sign = || {
        let limit = m.int_or_splat(if x == yes { no } else { (x == no).then_some(yes)? })?;
        let is_negative = match (predicate, m.int_or_splat(y)?.to_i64()?) {
            (Slt, 0) if limit.is_signed_max() => true,
            (Sgt, -1) if limit.is_signed_min() => false,
            _ => return None,
        };
        Some(if is_negative == (x == yes) { MinMax::UMax } else { MinMax::UMin })
    };
    let kind = clamp().or_else(of_extremes).or_else(of_complements).or_else(by_sign)?;
    Some(Picked { pick: Pick::Integer(kind), left: yes, right: no })
}

fn magnitude(
    m: &Module,
    predicate: IntPredicate,
    (x, bound): (Value, Value),
    (yes, no): (Value, Value),
) -> Option<Picked> {
    let is_tested = |arm: Value| arm == x || is!(m, arm, sext(&x));
    let (tested, other) =
        if is_tested(yes) { (yes, no) } else { is_tested(no).then_some((no, yes))? };
    let is_negative = match predicate {
        Slt if is!(m, bound, 0 | 1) => true,
        Sgt if is!(m, bound, 0 | -1) => false,
        Sge if is!(m, bound, 0 | 1) && tested == yes => false,
        _ => return None,
    };
    let (left, right) = if is!(m, x, neg(&other)) { (other, tested) } else { (tested, other) };
    Some(Picked {
        pick: Pick::Magnitude { is_negated: is_negative == (tested == yes) },
        left,
        right,
    })
}

fn of_floats(
    m: &Module,
    predicate: FloatPredicate,
    compared: (Value, Value),
    (yes, no): (Value, Value),
    flags: Flags,
) -> Option<Picked> {
    let greater = picks_greater(predicate)?;
    // A comparison ignores the sign of zero, so it may as well be with the zero that is an arm.
    let is_zero = |value: Value| is!(m, value, ANY_ZERO);
    let zero = [(yes, no), (no, yes)].into_iter().find_map(|(arm, other)| {
        (is_zero(arm) && !is_zero(other) && !m.has_undefined_lane(arm)).then_some(arm)
    });
    let [x, y] =
        [compared.0, compared.1].map(|side| zero.filter(|_| is_zero(side)).unwrap_or(side));
    let either = |test: &dyn Fn(wavepass_ir::ApFloat) -> bool| {
        [x, y].map(|side| !m.has_undefined_lane(side) && m.every_float(side, test))
    };
    let ignores_zeros =
        flags.contains(Flags::NSZ) || either(&|side| !side.is_zero()).contains(&true);
    let numbers = either(&|side| !side.is_nan()).map(|known| known || flags.contains(Flags::NNAN));
    if !numbers.contains(&true)
        || (!ignores_zeros && (predicate.holds(Some(Equal)) || (x, y) != compared))
    {
        return None;
    }
    let picking = |greater: bool, if_nan: bool| {
        Pick::Float(FloatPredicate::from_outcomes(
            if greater { 2 } else { 4 } | u8::from(if_nan) << 3,
        ))
    };
    if (yes, no) == (x, y) || (yes, no) == (y, x) {
        let pick = picking(greater == (yes == x), predicate.holds(None) == (yes == x));
        return Some(Picked { pick, left: x, right: y });
    }
    // `x < low ? low : min(x, high)`
    let (inner, is_floor) =
        if y == no { (yes, greater) } else { (y == yes).then_some((no, !greater))? };
    let limit = m.float_or_splat(y).filter(|limit| limit.is_finite())?;
    let (inner_is_floor, clamped, other) = as_float_extreme(m, inner)?;
    let order = limit.compare(m.float_or_splat(other)?)?;
    let is_clamp = clamped == x
        && inner_is_floor != is_floor
        && order == if is_floor { Less } else { Greater };
    (is_clamp && ignores_zeros && numbers == [true, true]).then(|| Picked {
        pick: picking(is_floor, true),
        left: y,
        right: inner,
    })
}
