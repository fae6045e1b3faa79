//! How two values relate by their form.

use wavepass_ir::{ApInt, Flags, IntPredicate, Module, Value};

use super::Facts;
use crate::pattern::Inspect;
use crate::{ConstantRange, find, is};

/// Whether `x predicate bound` tests only the sign of `x`; if so, whether it holds when negative.
pub fn sign_test(predicate: IntPredicate, bound: &ApInt) -> Option<bool> {
    let region = ConstantRange::where_holds(predicate, bound);
    let is_half = !predicate.is_equality() && region.size().is_signed_min();
    (is_half && (region.lower.is_zero() || region.upper.is_zero())).then(|| region.upper.is_zero())
}

/// Whether `a == -b`, and without signed overflow if `need_nsw` is set.
pub fn are_negations(m: &Module, a: Value, b: Value, need_nsw: bool) -> bool {
    let usable = |value| !need_nsw || m.has_flags(value, Flags::NSW);
    let negates = |x: Value, y: Value| usable(x) && is!(m, x, (neg { y }));
    let reverses = find!(m, a, (sub x y)).is_some_and(|[x, y]| is!(m, b, (sub {y} {x})));
    negates(a, b) || negates(b, a) || (reverses && usable(a) && usable(b))
}

/// Whether two comparisons always disagree.
pub fn are_inverses(m: &Module, a: Value, b: Value) -> bool {
    let Some((first, x, y)) = m.as_icmp(a) else { return false };
    let Some((second, z)) = super::compared_with(m, b, x) else { return false };
    if m.flags(a) != m.flags(b) {
        return false;
    }
    match m.int_or_splat(y).zip(m.int_or_splat(z)) {
        Some((y, z)) if m.flags(a).is_empty() || y.is_negative() == z.is_negative() => {
            ConstantRange::where_holds(first, &y).inverse()
                == ConstantRange::where_holds(second, &z)
        }
        _ => y == z && first == second.inverse(),
    }
}

impl Facts<'_> {
    /// Whether `a & b` is zero.
    pub fn have_no_common_bits(self, a: Value, b: Value) -> bool {
        self.is_masked_by_inverse(a, b)
            || self.is_masked_by_inverse(b, a)
            || self.known_bits(a).zero.or(&self.known_bits(b).zero).is_all_ones()
    }

    fn is_masked_by_inverse(self, a: Value, b: Value) -> bool {
        let defined = |x| self.is_never_undef(x);
        find!(self, a, (and (not m) _))
            .is_some_and(|[m]| (m == b || is!(self, b, (and {m} _))) && defined(m))
            || find!(self, a, (xor (and {b} y) y)).is_some_and(|[y]| defined(b) && defined(y))
            || find!(self, a, (ext y))
                .is_some_and(|[y]| is!(self, b, (ext(not { y }))) && defined(y))
            || find!(self, a, (and x y))
                .is_some_and(|[x, y]| is!(self, b, (not (or {x} {y}))) && defined(x) && defined(y))
    }
}
