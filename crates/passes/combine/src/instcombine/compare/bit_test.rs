//! Comparisons, read as tests of some bits.

use wavepass_analysis::ConstantRange;

use crate::instcombine::prelude::*;

/// `value & mask predicate bound`, where the predicate is `==` or `!=`.
pub struct BitTest {
    pub value: Value,
    pub mask: ApInt,
    pub predicate: IntPredicate,
    pub bound: ApInt,
}

impl BitTest {
    /// Also reads `x <u 8` as `x & -8 == 0`, and the like.
    pub fn of(m: &Module, icmp: Value) -> Option<BitTest> {
        let (predicate, value, bound) =
            find!(m, icmp, icmp(predicate, value, lax_int(bound)) => (predicate, value, bound))?;
        if predicate.is_equality() {
            let masked = find!(m, value, and(x, lax_int(mask)) => (x, mask));
            let (value, mask) = masked.unwrap_or((value, ApInt::all_ones(bound.bits())));
            return Some(BitTest { value, mask, predicate, bound });
        }
        let region = ConstantRange::where_holds(predicate, &bound);
        let mut options = [(Eq, region.clone()), (Ne, region.inverse())];
        if region.lower.is_signed_min() && region.upper.is_zero() {
            options.reverse();
        }
        let (predicate, block) = options.into_iter().find(|(_, block)| {
            let size = block.upper.sub(&block.lower);
            size.is_power_of_two() && block.lower.trailing_zeros() >= size.trailing_zeros()
        })?;
        let value = find!(m, value, trunc(wide) => wide).unwrap_or(value);
        let [mask, bound] = [block.lower.sub(&block.upper), block.lower]
            .map(|bits| bits.zext_or_trunc(m.width(value)));
        Some(BitTest { value, mask, predicate, bound })
    }
}
