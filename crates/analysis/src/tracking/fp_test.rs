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
    let size = bound.abs();
    let is_among = !bound.is_zero() && size.compare(least) == Some(Ordering::Less);
    let below_least = if is_among { least.sub(tiny) } else { tiny };

    // The classes with a member that is less than the bound, equal to it, and greater.
    let [mut less, mut equal, mut greater] = [FpClass::empty(); 3];
    for (class, low, high) in [
        (FpClass::ZERO, zero, zero),
        (FpClass::SUBNORMAL, if flushes { zero } else { tiny }, below_least),
        (FpClass::NORMAL, least, ApFloat::largest(kind)),
        (FpClass::INF, ApFloat::infinity(kind), ApFloat::infinity(kind)),
    ] {
        let (Some(from), Some(to)) = (low.compare(size), high.compare(size)) else { break };
        for (half, negative) in
            [(FpClass::POSITIVE, false), (FpClass::NEGATIVE, magnitude.is_none())]
        {
            let (inward, outward) =
                if negative { (&mut greater, &mut less) } else { (&mut less, &mut greater) };
            let is_beside = negative == bound.is_negative() || bound.is_zero();
            let part_if = |holds: bool| if holds { class & half } else { FpClass::empty() };
            *inward |= part_if(is_beside && from.is_lt());
            *outward |= part_if(!is_beside || to.is_gt());
            equal |= part_if(is_beside && from.is_le() && to.is_ge());
        }
    }

    let (mut if_true, mut if_false) = (FpClass::empty(), FpClass::empty());
    for (order, classes) in [
        (Some(Ordering::Less), less),
        (Some(Ordering::Equal), equal),
        (Some(Ordering::Greater), greater),
        (None, if bound.is_nan() { FpClass::all() } else { FpClass::NAN }),
    ] {
        *if predicate.holds(order) { &mut if_true } else { &mut if_false } |= classes;
    }
    Some(ClassTest { value: magnitude.unwrap_or(left), if_true, if_false })
}
