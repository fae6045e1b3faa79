//! How two values relate by their form.

use wavepass_ir::{ApInt, Flags, IntPredicate, Module, Value};

use super::Facts;
use crate::ConstantRange;
use crate::pattern::{Inspect, is};

/// Whether `x predicate bound` tests only the sign of `x`; if so, whether it holds when negative.
pub fn sign_test(predicate: IntPredicate, bound: &ApInt) -> Option<bool> {
    let region = ConstantRange::where_holds(predicate, bound);
    let is_half = !predicate.is_equality() && region.size().is_signed_min();
    (is_half && (region.lower.is_zero() || region.upper.is_zero())).then(|| region.upper.is_zero())
}

/// Whether `a == -b`, and without signed overflow if `need_nsw` is set.
pub fn are_negations(m: &Module, a: Value, b: Value, need_nsw: bool) -> bool {
    let usable = |value| !need_nsw || m.has_flags(value, Flags::NSW);
    let negates = |x: Value, y: Value| usable(x) && is!(m, x, neg(&y));
    let reverses = is!(m, a, sub(x, y) if is!(m, b, sub(&y, &x)));
    negates(a, b) || negates(b, a) || (reverses && usable(a) && usable(b))
}

impl Facts<'_> {
    /// Whether `a & b` is zero.
    pub fn have_no_common_bits(self, a: Value, b: Value) -> bool {
        self.are_disjoint_by_form(a, b)
            || self.known_bits(a).zero.or(&self.known_bits(b).zero).is_all_ones()
    }

    /// The same, without a look at their known bits.
    pub fn are_disjoint_by_form(self, a: Value, b: Value) -> bool {
        self.is_masked_by_inverse(a, b) || self.is_masked_by_inverse(b, a)
    }

    fn is_masked_by_inverse(self, a: Value, b: Value) -> bool {
        let defined = |x| self.is_never_undef(x);
        is!(self, a, and(not(m), _) if (m == b || is!(self, b, and(&m, _))) && defined(m))
            || is!(self, a, xor(and(&b, y), y) if defined(b) && defined(y))
            || is!(self, a, binary(op @ (Shl | LShr), _, n) if is!(self, b, binary(other @ (Shl | LShr), _, sub(int(span), &n))
                if other != op && span.limited(u64::MAX) >= span.bits().into()))
            || is!(self, a, ext(y) if is!(self, b, ext(not(&y))) && defined(y))
            || is!(self, a, and(x, y) if is!(self, b, not(or(&x, &y))) && defined(x) && defined(y))
    }
}
