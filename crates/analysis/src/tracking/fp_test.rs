//! Floating-point comparisons with a constant, read as tests of class.

use std::cmp::Ordering;

use wavepass_ir::{ApFloat, FloatPredicate, FpClass, Function, Module, Value};

use super::{Denormals, denormal_mode};
use crate::pattern::{Inspect, find};

/// The classes that `value` may have when a comparison is true, and when it is false.
#[derive(Clone, Copy)]
pub struct ClassTest {
    pub value: Value,
    pub if_true: FpClass,
    pub if_false: FpClass,
}

impl ClassTest {
    /// The classes for which the comparison is true, if the class alone decides.
    pub fn exact(self) -> Option<FpClass> {
        (!self.if_true.intersects(self.if_false)).then_some(self.if_true)
    }
}

/// What `left predicate right` tells about `left`, or about its operand if it is an `fabs` and
/// `through_fabs` is set.
pub fn classes_implied(
    m: &Module,
    function: Option<Function>,
    predicate: FloatPredicate,
    (left, right): (Value, Value),
    through_fabs: bool,
) -> Option<ClassTest> {
    let bound = m.float_allowing_poison(right)?;
    let kind = bound.kind();
    let magnitude = find!(m, left, fabs(x) if through_fabs => x);
    let flushes = denormal_mode(m, function, kind).0 != Denormals::Ieee;
    if flushes && bound.is_denormal() {
        return None;
    }
    let (zero, tiny, least) =
        (ApFloat::zero(kind), ApFloat::smallest(kind), ApFloat::smallest_normal(kind));
    // Unless the bound lies among the subnormal numbers, any one of them speaks for all.
    let is_among = !bound.is_zero() && bound.abs().compare(least) == Some(Ordering::Less);
    let below_least = if is_among { least.sub(tiny) } else { tiny };

    let mut test = ClassTest {
        value: magnitude.unwrap_or(left),
        if_true: FpClass::empty(),
        if_false: FpClass::empty(),
    };
    let mut note = |class, order| {
        *if predicate.holds(order) { &mut test.if_true } else { &mut test.if_false } |= class
    };
    note(FpClass::NAN, None);
    for (class, low, high) in [
        (FpClass::ZERO, zero, zero),
        (FpClass::SUBNORMAL, if flushes { zero } else { tiny }, below_least),
        (FpClass::NORMAL, least, ApFloat::largest(kind)),
        (FpClass::INF, ApFloat::infinity(kind), ApFloat::infinity(kind)),
    ] {
        for (half, negative) in
            [(FpClass::POSITIVE, false), (FpClass::NEGATIVE, magnitude.is_none())]
        {
            let [a, b] = [low, high].map(|end| end.negated_if(negative).compare(bound));
            note(class & half, a);
            note(class & half, b);
            if a != b {
                note(class & half, Some(Ordering::Equal));
            }
        }
    }
    Some(test)
}
