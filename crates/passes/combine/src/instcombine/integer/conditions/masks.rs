//! Pairs of tests of one value under two masks.

use wavepass_ir::{AttrKind, FloatPredicate};

use super::Pair;
use super::idioms::as_float_bits;
use crate::instcombine::compare::bit_test::BitTest;
use crate::instcombine::prelude::*;

/// A comparison or a truncation to one bit, as a test of some bits.
pub fn as_bit_test(m: &Module, condition: Value) -> Option<BitTest> {
    let low_bit = find!(m, condition, boolean(trunc(x)) => (x, Ne))
        .or_else(|| find!(m, condition, not(boolean(trunc(x))) => (x, Eq)));
    match low_bit {
        Some((value, predicate)) => {
            let bits = m.width(value);
            Some(BitTest { value, mask: ApInt::one(bits), predicate, bound: ApInt::zero(bits) })
        }
        None => BitTest::of(m, condition),
    }
}

/// One side of an equality as the `and` of two values, and its other side.
type Side = ([Value; 2], Value);

/// `subject & mask == bound`, or `!=`, as it reads in the `&&`.
#[derive(Clone, Copy)]
struct Masked {
    test: Value,
    mask: Value,
    bound: Value,
    is_equal: bool,
}

/// Forms that `subject & mask` may be compared in.
mod form {
    /// With zero.
    pub const CLEAR: u8 = 1;
    /// With the mask.
    pub const COVERS: u8 = 2;
    /// With the subject.
    pub const WITHIN: u8 = 4;
    /// With some bits of the mask.
    pub const FIELD: u8 = 8;
    /// With some bits of the subject.
    pub const PART: u8 = 16;
}

impl Masked {
    /// The forms in which the test is an equality, and those in which it is an inequality. A test of
    /// one bit is both.
    fn forms(self, m: &Module, subject: Value) -> (u8, u8) {
        let bound = m.int_or_splat(self.bound);
        let (mut same, mut opposite) = (0, 0);
        for (side, whole, some) in
            [(subject, form::WITHIN, form::PART), (self.mask, form::COVERS, form::FIELD)]
        {
            let bits = m.int_or_splat(side);
            let (own, other) = match &bound {
                Some(bound) if bound.is_zero() => (form::CLEAR, whole),
                _ if side == self.bound => (whole, form::CLEAR),
                Some(bound) if bits.as_ref().is_some_and(|bits| bound.is_subset_of(bits)) => {
                    (some, 0)
                }
                _ => continue,
            };
            same |= own | some;
            if other != 0 && bits.is_some_and(|bits| bits.is_power_of_two()) {
                opposite |= other | some;
            }
        }
        if self.is_equal { (same, opposite) } else { (opposite, same) }
    }

    /// The mask and the bound, for a test that is an equality if `is_equal`, as one of one bit can be.
    fn constants(self, m: &Module, is_equal: bool) -> Option<(ApInt, ApInt)> {
        let (mask, bound) = (m.int_or_splat(self.mask)?, m.int_or_splat(self.bound)?);
        let bound = if self.is_equal == is_equal { bound } else { mask.xor(&bound) };
        Some((mask, bound))
    }
}

impl Pair {
    /// Whether `test` is an equality in the `&&`, and the ways to read it.
    fn sides(self, c: &mut Combiner, test: Value) -> Option<(bool, [Option<Side>; 2])> {
        let Some((predicate @ (Eq | Ne), left, right)) = self.read(c, test) else {
            let BitTest { value, mask, predicate, bound } = as_bit_test(c, test)?;
            let side = ([value, c.int(value, mask)], c.int(value, bound));
            return Some((self.in_conjunction(predicate) == Eq, [Some(side), None]));
        };
        let ones = c.is_int_like(c.ty(left)).then(|| c.int(left, -1))?;
        let factors = |side| find!(c, side, and(x, y) => [x, y]).unwrap_or([side, ones]);
        Some((predicate == Eq, [Some((factors(left), right)), Some((factors(right), left))]))
    }

    /// The value that both tests mask, and how each tests it.
    fn masked(self, c: &mut Combiner) -> Option<(Value, Masked, Masked)> {
        let ((first_is_equal, first), (second_is_equal, second)) =
            (self.sides(c, self.a)?, self.sides(c, self.b)?);
        let about = |sides: &[Option<Side>], subject, test, is_equal| {
            let &([x, y], bound) =
                sides.iter().flatten().find(|(factors, _)| factors.contains(&subject))?;
            Some(Masked { test, mask: if x == subject { y } else { x }, bound, is_equal })
        };
        second.iter().flatten().find_map(|&side| {
            side.0.into_iter().filter(|&subject| !c.is_ones(subject)).find_map(|subject| {
                let a = about(&first, subject, self.a, first_is_equal)?;
                Some((subject, a, about(&[Some(side)], subject, self.b, second_is_equal)?))
            })
        })
    }

    /// `x & a == 0 && x & b == 0` → `x & (a | b) == 0`, and the like
    pub(super) fn of_masks(self, c: &mut Combiner) -> Option<Value> {
        let (x, a, b) = self.masked(c)?;
        let ((a_is, a_is_not), (b_is, b_is_not)) = (a.forms(c, x), b.forms(c, x));
        let (both, neither, equal) = (a_is & b_is, a_is_not & b_is_not, self.in_conjunction(Eq));
        if both | neither == 0 {
            return match a_is_not & form::CLEAR != 0 && b_is & form::FIELD != 0 {
                true => self.of_any_and_field(c, x, a, b),
                false => (b_is_not & form::CLEAR != 0 && a_is & form::FIELD != 0)
                    .then(|| self.of_any_and_field(c, x, b, a))?,
            };
        }
        if both & (form::CLEAR | form::COVERS | form::WITHIN) != 0 {
            (!self.is_lazy || c.facts().is_well_defined(b.mask)).then_some(())?;
            let (op, is_clear) = (
                if both & (form::CLEAR | form::COVERS) != 0 { Or } else { And },
                both & form::CLEAR != 0,
            );
            let mask = c.emit(op, a.mask, b.mask);
            let bound = if is_clear {
                c.int(x, 0)
            } else if op == Or {
                mask
            } else {
                x
            };
            return Some(emit!(c, icmp(equal, and(x, mask), bound)));
        }
        if let Some((first, second)) = c.int_or_splat(a.mask).zip(c.int_or_splat(b.mask)) {
            for (forms, stronger) in [
                (form::CLEAR | form::COVERS, first.and(&second)),
                (form::WITHIN, first.or(&second)),
            ] {
                if neither & forms != 0 && (stronger == first || stronger == second) {
                    return Some(if stronger == first {
                        self.a
                    } else {
                        self.unconditional(c, self.b)
                    });
                }
            }
            if (both | neither) & form::FIELD != 0 {
                return self.of_fields(c, x, [a, b], both & form::FIELD != 0);
            }
        }
        let are_bits = neither & form::CLEAR != 0
            && [a, b].iter().all(|each| c.facts().is_power_of_two(each.mask, false));
        let second = match are_bits.then_some(self.is_lazy)? {
            true => c.emit_op(Op::Freeze, Flags::empty(), c.ty(x), &[b.mask], b""),
            false => b.mask,
        };
        let mask = c.emit(Or, a.mask, second);
        Some(emit!(c, icmp(equal, and(x, mask), mask)))
    }

    /// `test`, made fit to stand for the whole pair.
    fn unconditional(self, c: &mut Combiner, test: Value) -> Value {
        if self.is_lazy {
            c.set_flags(test, Flags::empty());
        }
        test
    }

    /// `x & 1 == 0 && x & 6 == 2` → `x & 7 == 2`, and `x & 3 != 1 && x & 7 != 5` → `x & 3 != 1`
    fn of_fields(
        self,
        c: &mut Combiner,
        x: Value,
        tests: [Masked; 2],
        are_equal: bool,
    ) -> Option<Value> {
        let ((first, p), (second, q)) =
            (tests[0].constants(c, are_equal)?, tests[1].constants(c, are_equal)?);
        let shared = first.and(&second);
        if p.xor(&q).intersects(&shared) {
            return are_equal.then(|| self.never(c));
        }
        let (predicate, mask, bound) = match are_equal {
            true => (Eq, first.or(&second), p.or(&q)),
            false => (shared == first || shared == second).then(|| (Ne, shared, p.and(&q)))?,
        };
        Some(emit!(c, icmp(self.in_conjunction(predicate), and(x, mask), bound)))
    }

    /// `x & 12 != 0 && x & 7 == 1` → `x & 15 == 9`, and the test for a NaN by its two fields
    fn of_any_and_field(
        self,
        c: &mut Combiner,
        x: Value,
        any: Masked,
        field: Masked,
    ) -> Option<Value> {
        let (any, (mask, bound)) = (c.int_or_splat(any.mask)?, field.constants(c, true)?);
        if !any.intersects(&mask) {
            let (float, exponent) = as_float_bits(c, x)?;
            let is_nan_test = [&mask, &bound] == [&exponent; 2]
                && any.or(&exponent).is_signed_max()
                && !c.function_has_attr(c.function, AttrKind::StrictFP);
            let predicate = if self.op == And { FloatPredicate::Uno } else { FloatPredicate::Ord };
            return is_nan_test.then(|| emit!(c, fcmp(predicate, float, 0)));
        }
        let outside = any.and(&mask.not());
        if !any.intersects(&bound) && outside.is_power_of_two() {
            return Some(emit!(
                c,
                icmp(self.in_conjunction(Eq), and(x, any.or(&mask)), outside.or(&bound))
            ));
        }
        if any.intersects(&bound) && (outside.is_zero() || mask.is_subset_of(&any)) {
            if c.is_compare(field.test) {
                c.set_flags(field.test, Flags::empty());
            }
            return Some(field.test);
        }
        outside.is_zero().then(|| self.never(c))
    }
}
