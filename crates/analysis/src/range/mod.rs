//! Ranges of integers that may wrap around, as sets.

mod arithmetic;

use wavepass_ir::{ApInt, IntPredicate, Md, Module};

pub use self::arithmetic::Overflow;
use crate::KnownBits;

/// From `lower` up to but not including `upper`. Equal ends are all ones in the full range and
/// zero in the empty one.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct ConstantRange {
    pub lower: ApInt,
    pub upper: ApInt,
}

/// Which range stands in for a set that is in two pieces.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Prefer {
    Smallest,
    Unsigned,
    Signed,
}

impl From<ApInt> for ConstantRange {
    fn from(value: ApInt) -> Self {
        Self { upper: value.add_i64(1), lower: value }
    }
}

impl ConstantRange {
    pub fn full(bits: u32) -> Self {
        Self { lower: ApInt::all_ones(bits), upper: ApInt::all_ones(bits) }
    }

    pub fn empty(bits: u32) -> Self {
        Self { lower: ApInt::zero(bits), upper: ApInt::zero(bits) }
    }

    /// Full if the ends are equal.
    pub fn new(lower: ApInt, upper: ApInt) -> Self {
        if lower == upper { Self::full(lower.bits()) } else { Self { lower, upper } }
    }

    pub fn inclusive(first: ApInt, last: ApInt) -> Self {
        Self::new(first, last.add_i64(1))
    }

    pub fn from_known_bits(known: &KnownBits, signed: bool) -> Self {
        match known.has_conflict() {
            true => Self::empty(known.bits()),
            false if signed => Self::inclusive(known.signed_min(), known.signed_max()),
            false => Self::inclusive(known.min(), known.max()),
        }
    }

    /// The pieces of a `!range` node.
    pub fn pieces_of(m: &Module, node: Md) -> impl Iterator<Item = Self> {
        let int = |operand: Option<Md>| m.md_as_int(operand?).cloned();
        let pairs = m.md_operands(node).chunks_exact(2);
        pairs.filter_map(move |pair| Some(Self::new(int(pair[0])?, int(pair[1])?)))
    }

    /// The values `x` for which `x predicate bound` holds.
    pub fn where_holds(predicate: IntPredicate, bound: &ApInt) -> Self {
        Self::from(bound.clone()).allowed(predicate)
    }

    /// The values `x` for which `x predicate y` holds for some `y` of this range.
    pub fn allowed(&self, predicate: IntPredicate) -> Self {
        use IntPredicate::*;
        let bits = self.bits();
        let (zero, min) = (ApInt::zero(bits), ApInt::signed_min(bits));
        match predicate {
            _ if self.is_empty() => self.clone(),
            Eq => self.clone(),
            Ne if self.single().is_some() => self.inverse(),
            Ne => Self::full(bits),
            Ule => Self::inclusive(zero, self.umax()),
            Sle => Self::inclusive(min, self.smax()),
            Uge => Self::new(self.umin(), zero),
            Sge => Self::new(self.smin(), min),
            Ult => Self::new(self.umax(), zero).inverse(),
            Slt => Self::new(self.smax(), min).inverse(),
            Ugt => Self::inclusive(zero, self.umin()).inverse(),
            Sgt => Self::inclusive(min, self.smin()).inverse(),
        }
    }

    /// Whether `x predicate y` holds for every `x` of this range and `y` of `other`.
    pub fn always(&self, predicate: IntPredicate, other: &Self) -> bool {
        other.allowed(predicate.inverse()).inverse().contains_range(self)
    }

    /// The result of a comparison, if the ranges settle it.
    pub fn compare(&self, predicate: IntPredicate, other: &Self) -> Option<bool> {
        match self.always(predicate, other) {
            true => Some(true),
            false => self.always(predicate.inverse(), other).then_some(false),
        }
    }

    /// The test `(x + offset) predicate bound` for membership, as `(predicate, bound, offset)`.
    pub fn as_comparison(&self) -> (IntPredicate, ApInt, ApInt) {
        use IntPredicate::*;
        let (lower, upper, zero) =
            (self.lower.clone(), self.upper.clone(), ApInt::zero(self.bits()));
        match () {
            () if lower == upper => (if self.is_empty() { Ult } else { Uge }, zero.clone(), zero),
            () if self.single().is_some() => (Eq, lower, zero),
            () if self.inverse().single().is_some() => (Ne, upper, zero),
            () if lower.is_signed_min() => (Slt, upper, zero),
            () if lower.is_zero() => (Ult, upper, zero),
            () if upper.is_signed_min() => (Sge, lower, zero),
            () if upper.is_zero() => (Uge, lower, zero),
            () => (Ult, upper.sub(&lower), lower.neg()),
        }
    }

    pub fn bits(&self) -> u32 {
        self.lower.bits()
    }

    pub fn is_full(&self) -> bool {
        self.lower == self.upper && !self.lower.is_zero()
    }

    pub fn is_empty(&self) -> bool {
        self.lower == self.upper && self.lower.is_zero()
    }

    pub fn single(&self) -> Option<&ApInt> {
        self.size().is_one().then_some(&self.lower)
    }

    /// The number of members, but zero for the full range.
    pub fn size(&self) -> ApInt {
        self.upper.sub(&self.lower)
    }

    fn last(&self) -> ApInt {
        self.upper.add_i64(-1)
    }

    pub fn is_smaller_than(&self, other: &Self) -> bool {
        !self.is_full() && (other.is_full() || self.size().ult(&other.size()))
    }

    /// Whether it runs past the largest unsigned value on to zero.
    pub fn wraps(&self) -> bool {
        self.lower.ugt(&self.upper) && !self.upper.is_zero()
    }

    pub fn wraps_signed(&self) -> bool {
        self.lower.sgt(&self.upper) && !self.upper.is_signed_min()
    }

    pub fn umin(&self) -> ApInt {
        if self.is_full() || self.wraps() { ApInt::zero(self.bits()) } else { self.lower.clone() }
    }

    pub fn umax(&self) -> ApInt {
        if self.is_full() || self.wraps() { ApInt::all_ones(self.bits()) } else { self.last() }
    }

    pub fn smin(&self) -> ApInt {
        let unbounded = self.is_full() || self.wraps_signed();
        if unbounded { ApInt::signed_min(self.bits()) } else { self.lower.clone() }
    }

    pub fn smax(&self) -> ApInt {
        let unbounded = self.is_full() || self.wraps_signed();
        if unbounded { ApInt::signed_max(self.bits()) } else { self.last() }
    }

    pub fn is_all_non_negative(&self) -> bool {
        !self.smin().is_negative()
    }

    pub fn is_all_negative(&self) -> bool {
        self.smax().is_negative()
    }

    /// The most bits that a member needs as an unsigned number.
    pub fn active_bits(&self) -> u32 {
        if self.is_empty() { 0 } else { self.umax().active_bits() }
    }

    /// The most bits that a member needs as a signed number.
    pub fn significant_bits(&self) -> u32 {
        self.smin().significant_bits().max(self.smax().significant_bits())
    }

    pub fn contains(&self, value: &ApInt) -> bool {
        self.is_full() || value.sub(&self.lower).ult(&self.size())
    }

    pub fn contains_zero(&self) -> bool {
        self.contains(&ApInt::zero(self.bits()))
    }

    pub fn contains_range(&self, other: &Self) -> bool {
        if self.lower == self.upper || other.lower == other.upper {
            return self.is_full() || other.is_empty();
        }
        self.contains(&other.lower) && other.size().ule(&self.upper.sub(&other.lower))
    }

    pub fn inverse(&self) -> Self {
        match self.lower == self.upper {
            true => Self { lower: self.lower.not(), upper: self.upper.not() },
            false => Self { lower: self.upper.clone(), upper: self.lower.clone() },
        }
    }

    /// Every member plus `offset`.
    pub fn shifted(&self, offset: &ApInt) -> Self {
        match self.lower == self.upper {
            true => self.clone(),
            false => Self { lower: self.lower.add(offset), upper: self.upper.add(offset) },
        }
    }

    /// The common members, unless they lie in two pieces.
    pub fn exact_intersection(&self, other: &Self) -> Option<Self> {
        if self.is_empty() || other.is_full() {
            return Some(self.clone());
        }
        if other.is_empty() || self.is_full() {
            return Some(other.clone());
        }
        let lower = match (self.contains(&other.lower), other.contains(&self.lower)) {
            (true, true) if self.lower != other.lower => return None,
            (true, _) => &other.lower,
            (false, true) => &self.lower,
            (false, false) => return Some(Self::empty(self.bits())),
        };
        let size = self.upper.sub(lower).umin(&other.upper.sub(lower));
        Some(Self { lower: lower.clone(), upper: lower.add(&size) })
    }

    pub fn exact_union(&self, other: &Self) -> Option<Self> {
        Some(self.inverse().exact_intersection(&other.inverse())?.inverse())
    }

    pub fn intersect(&self, other: &Self) -> Self {
        self.intersect_preferring(other, Prefer::Smallest)
    }

    pub fn intersect_preferring(&self, other: &Self, prefer: Prefer) -> Self {
        let (a, b) = self.wrapping_first(other);
        self.exact_intersection(other).unwrap_or_else(|| prefer.choose(a.clone(), b.clone()))
    }

    pub fn union(&self, other: &Self) -> Self {
        self.union_preferring(other, Prefer::Smallest)
    }

    pub fn union_preferring(&self, other: &Self, prefer: Prefer) -> Self {
        let (a, b) = self.wrapping_first(other);
        let span = |from: &Self, to: &Self| Self::new(from.lower.clone(), to.upper.clone());
        self.exact_union(other).unwrap_or_else(|| prefer.choose(span(a, b), span(b, a)))
    }

    /// The order in which LLVM breaks ties.
    fn wrapping_first<'a>(&'a self, other: &'a Self) -> (&'a Self, &'a Self) {
        let swap = self.lower.ule(&self.upper) && other.lower.ugt(&other.upper);
        if swap { (other, self) } else { (self, other) }
    }

    /// The leading bits that all members share.
    pub fn known_bits(&self) -> KnownBits {
        if self.is_empty() {
            return KnownBits::unknown(self.bits());
        }
        let shared =
            ApInt::high_bits_set(self.bits(), self.umin().xor(&self.umax()).leading_zeros());
        KnownBits::from(self.umin()).map(|mask| mask.and(&shared))
    }
}

impl Prefer {
    fn choose(self, a: ConstantRange, b: ConstantRange) -> ConstantRange {
        let wraps = |range: &ConstantRange| match self {
            Prefer::Smallest => false,
            Prefer::Unsigned => range.wraps(),
            Prefer::Signed => range.wraps_signed(),
        };
        let first = if wraps(&a) == wraps(&b) { a.is_smaller_than(&b) } else { wraps(&b) };
        if first { a } else { b }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_contains_another_if_it_has_all_its_members() {
        let numbers = || (0..8).map(|number| ApInt::new(3, number));
        let pairs = numbers().flat_map(|lower| numbers().map(move |upper| (lower.clone(), upper)));
        let mut ranges: Vec<_> =
            pairs.map(|(lower, upper)| ConstantRange::new(lower, upper)).collect();
        ranges.push(ConstantRange::empty(3));
        for outer in &ranges {
            for inner in &ranges {
                let expected = numbers().all(|it| outer.contains(&it) || !inner.contains(&it));
                assert_eq!(outer.contains_range(inner), expected, "{outer:?} and {inner:?}");
            }
        }
    }
}
