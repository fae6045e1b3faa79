//! Answers from the distance between two addresses.

use wavepass_ir::{ApInt, BinOp, Flags, Op, Value};

use super::linear::{Address, Linear, Term, Widened};
use super::objects::is_alloca;
use super::{Aliasing, Location, Overlap, Size};
use crate::pattern::Inspect;
use crate::tracking::underlying_object;
use crate::{ConstantRange, Facts, Prefer, Query};

impl<'a> Aliasing<'a> {
    /// The pointer of `gep` is a `getelementptr`.
    pub(super) fn overlap_of_offsets(&mut self, gep: Location, other: Location) -> Overlap {
        let m = self.m;
        let has_sizes = gep.size.bound().is_some() || other.size.bound().is_some();
        if !has_sizes && !matches!(m.op(other.pointer), Some(Op::Gep(_))) {
            return Overlap::Unknown;
        }
        let addresses = has_sizes.then(|| [gep, other].map(|it| Address::of(m, it.pointer)));
        match addresses {
            Some([a, b]) if a.base == gep.pointer && b.base == other.pointer => Overlap::Unknown,
            Some([a, b])
                if a.offset.bits() == b.offset.bits() && a.terms.len() >= b.terms.len() =>
            {
                self.overlap_of_addresses(a, b, [gep.size, other.size])
            }
            // The sign of a partial overlap is left as it comes out, as LLVM leaves it.
            Some([a, b]) if a.offset.bits() == b.offset.bits() => {
                self.overlap_of_addresses(b, a, [other.size, gep.size])
            }
            _ => {
                let [a, b] =
                    [gep, other].map(|it| Location::around(underlying_object(m, it.pointer)));
                Overlap::none_if(self.overlap(a, b) == Overlap::None)
            }
        }
    }

    fn overlap_of_addresses(
        &mut self,
        mut distance: Address,
        other: Address,
        [size, other_size]: [Size; 2],
    ) -> Overlap {
        self.subtract(&mut distance, &other);
        if distance.terms.is_empty() {
            // Nothing in bounds lies before the start of an object.
            let starts_object =
                |base: Value| is_alloca(self.m, base) || base.as_variable().is_some();
            let clears = |gap: &ApInt, size: Size| !gap.is_negative() && reaches(gap, size);
            if distance.is_in_bounds
                && clears(&distance.offset, other_size)
                && starts_object(other.base)
                || other.is_in_bounds
                    && clears(&distance.offset.neg(), size)
                    && starts_object(distance.base)
            {
                return Overlap::None;
            } else if distance.offset.is_zero() {
                return self.overlap(
                    Location::new(distance.base, size),
                    Location::new(other.base, other_size),
                );
            }
        }
        match self.overlap(Location::around(distance.base), Location::around(other.base)) {
            Overlap::Same if distance.terms.is_empty() => {
                at_constant_distance(&distance.offset, size, other_size)
            }
            Overlap::Same if distance.only_grows && reaches(&distance.offset, other_size) => {
                Overlap::None
            }
            Overlap::Same => Overlap::none_if(
                self.is_always_clear(&distance, [size, other_size]).unwrap_or(false),
            ),
            bases => bases,
        }
    }

    fn subtract(&self, from: &mut Address, other: &Address) {
        from.only_grows &= from.offset.uge(&other.offset);
        from.offset = from.offset.sub(&other.offset);
        for term in &other.terms {
            let is_twin = |own: &Term| {
                self.is_same_value(own.variable.value, term.variable.value)
                    && own.variable.is_cast_like(term.variable, self.m)
            };
            let Some(index) = from.terms.iter().position(is_twin) else {
                from.terms.push(Term { is_subtracted: true, ..term.clone() });
                from.only_grows = false;
                continue;
            };
            let own = &mut from.terms[index];
            let scale = signed_scale(own);
            from.only_grows &= scale.uge(&term.scale);
            (own.scale, own.is_subtracted, own.is_exact) = (scale.sub(&term.scale), false, false);
            if own.scale.is_zero() {
                from.terms.remove(index);
            }
        }
    }

    fn facts_for(&self, term: &Term) -> Facts<'a> {
        Query { context: term.context, ..self.query }.facts(self.m).without_branches()
    }

    /// Whether the distance, which has variables, keeps accesses of these sizes apart.
    fn is_always_clear(&self, distance: &Address, sizes: [Size; 2]) -> Option<bool> {
        let bits = distance.offset.bits();
        let [size, other_size] = sizes.map(|it| {
            it.bound()
                .filter(|bytes| u64::BITS - bytes.leading_zeros() <= bits)
                .map(|it| ApInt::new(bits, it))
        });
        let (size, other_size, offset) = (size?, other_size?, &distance.offset);

        let period = distance.terms.iter().map(step_of).reduce(|a, b| a.gcd(&b))?;
        let rest = offset.srem(&period);
        let phase = if rest.is_negative() { rest.add(&period) } else { rest };
        if phase.uge(&other_size) && period.sub(&phase).uge(&size) {
            return Some(true);
        }
        let extent = |size: &ApInt| ConstantRange::new(ApInt::zero(bits), size.clone());
        let touched = self.range_of(distance).binary(BinOp::Add, Flags::empty(), &extent(&size));
        if touched.intersect(&extent(&other_size)).is_empty() {
            return Some(true);
        }
        if let Some(least) = self.least_magnitude(&distance.terms) {
            let (below, above) = (offset.sub(&least), offset.add(&least));
            if below.is_negative()
                && below.neg().uge(&size)
                && !above.is_negative()
                && above.uge(&other_size)
            {
                return Some(true);
            }
        }
        let gap = self.gap_of_shifted_twins(&distance.terms)?;
        Some([size, other_size].iter().all(|size| gap.uge(&size.add(&offset.abs()))))
    }

    fn range_of(&self, distance: &Address) -> ConstantRange {
        let exactly = |number: &ApInt| ConstantRange::inclusive(number.clone(), number.clone());
        distance.terms.iter().fold(exactly(&distance.offset), |sum, term| {
            let (facts, value) = (self.facts_for(term), term.variable.value);
            let by_bits = ConstantRange::from_known_bits(&facts.known_bits(value), true);
            let range = term.variable.apply_to_range(
                facts.range(value, false).intersect_preferring(&by_bits, Prefer::Signed),
            );
            let op = if term.is_subtracted { BinOp::Sub } else { BinOp::Add };
            sum.binary(op, Flags::empty(), &scaled(&range, term))
        })
    }

    /// The least absolute value of the sum of `terms`, if that cannot be zero.
    fn least_magnitude(&self, terms: &[Term]) -> Option<ApInt> {
        let m = self.m;
        let cannot_wrap = |term: &Term| {
            let spare_bits = term.variable.bits(m).saturating_sub(m.width(term.variable.value));
            term.variable.cut == 0 && (term.is_exact || term.scale.active_bits() <= spare_bits)
        };
        let is_non_zero = match terms {
            [term] => self.facts_for(term).is_non_zero(term.variable.value),
            [a, b] if self.are_opposed(a, b) && !self.crosses_trips => self
                .facts_for(if a.context.is_some() { a } else { b })
                .are_different(a.variable.value, b.variable.value),
            _ => false,
        };
        (is_non_zero && terms.iter().all(cannot_wrap)).then(|| terms[0].scale.abs())
    }

    fn are_opposed(&self, a: &Term, b: &Term) -> bool {
        signed_scale(a) == signed_scale(b).neg()
            && a.variable.cut == 0
            && a.variable.is_cast_like(b.variable, self.m)
    }

    /// The least distance between `ext(x + c) * k` and `ext(x + d) * k`, even if the sums wrap.
    fn gap_of_shifted_twins(&self, terms: &[Term]) -> Option<ApInt> {
        let [a, b] = terms else { return None };
        let [x, y] = [a, b].map(|term| Linear::of(self.m, Widened::plain(term.variable.value)));
        let are_twins = self.are_opposed(a, b)
            && x.scale == y.scale
            && x.variable.is_cast_like(y.variable, self.m)
            && self.is_same_value(x.variable.value, y.variable.value);
        let shift = are_twins.then(|| x.offset.sub(&y.offset))?;
        Some(shift.umin(&shift.neg()).zext_or_trunc(a.scale.bits()).mul(&a.scale.abs()))
    }
}

fn signed_scale(term: &Term) -> ApInt {
    if term.is_subtracted { term.scale.neg() } else { term.scale.clone() }
}

/// What the term is always a multiple of. Only a power of two survives wrapping.
fn step_of(term: &Term) -> ApInt {
    if term.is_exact {
        term.scale.abs()
    } else {
        ApInt::one_bit_set(term.scale.bits(), term.scale.trailing_zeros())
    }
}

fn scaled(range: &ConstantRange, term: &Term) -> ConstantRange {
    let ends = [range.smin(), range.smax()];
    if range.is_empty() {
        return range.clone();
    } else if !term.is_exact
        && ends.iter().any(|end| matches!(end.smul_overflow(&term.scale), (_, true)))
    {
        return ConstantRange::full(range.bits());
    }
    let [a, b] = ends.map(|end| end.smul_saturating(&term.scale));
    ConstantRange::inclusive(a.smin(&b), a.smax(&b))
}

/// Whether the unsigned `gap` is at least all of `size`.
fn reaches(gap: &ApInt, size: Size) -> bool {
    size.bound().is_some_and(|bytes| gap.limited(u64::MAX) >= bytes)
}

/// The first access starts `offset` bytes after the second.
fn at_constant_distance(offset: &ApInt, size: Size, other_size: Size) -> Overlap {
    let (lower, upper) = if offset.is_negative() { (size, other_size) } else { (other_size, size) };
    let (Some(room), gap) = (lower.bound(), offset.abs().limited(u64::MAX)) else {
        return Overlap::Unknown;
    };
    if gap >= room {
        return Overlap::None;
    }
    let is_inside = upper.bound().is_some_and(|bytes| bytes <= room - gap);
    Overlap::Partial(
        offset.neg().to_i64().and_then(|it| i32::try_from(it).ok()).filter(|_| is_inside),
    )
}
