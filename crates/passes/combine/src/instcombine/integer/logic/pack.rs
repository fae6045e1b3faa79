//! Values that an `or` puts together from fields.

use crate::instcombine::compare::bit_test::BitTest;
use crate::instcombine::prelude::*;
use crate::instcombine::shared::funnel::as_funnel_shift;

/// `(x << n) | (y >>u (width - n))` → `fshl(x, y, n)`, and other ways to spell it
#[rule]
pub fn recognize_funnel_shift(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        or(once(shl(_, _)), lshr(_, _) | zext(_)) => {
            let (intrinsic, args) = as_funnel_shift(c, value)?;
            c.make_call(intrinsic, &args, Flags::empty())
        }
    }
}

/// `bswap(x) ++ bswap(y)` → `bswap(y ++ x)`, and `(x >>s 31) ++ x` → `sext x`
#[rule]
pub fn join_halves(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        or(once(zext(low)), once(shl(once(zext(high)), int(half))))
            if c.ty(low) == c.ty(high)
                && half.to_u32()? == c.width(low)
                && 2 * c.width(low) == half.bits() =>
        {
            if let Some((reversal, x, y)) = find!(c, low, call(reversal @ (BSWAP | BITREVERSE), x) => (reversal, x, find!(c, high, call(&reversal, y) => y)?))
            {
                return replace!(c, call(reversal, or(zext(y), shl(zext(x), half))));
            }
            let x = c.before_cast(low, SExt);
            is!(c, high, maybe_sext(ashr(&x, TOP))).then(|| replace!(c, sext(x)))?
        }
    }
}

/// `(value & mask) * factor`
struct ScaledField {
    value: Value,
    mask: ApInt,
    factor: ApInt,
    flags: Flags,
}

impl ScaledField {
    /// Also reads a choice between zero and a constant, by one bit.
    fn of(m: &Module, term: Value) -> Option<ScaledField> {
        let flags = m.flags(term);
        find!(m, term, mul(and(value, int(mask)), int(factor)) => ScaledField { value, mask, factor, flags }).or_else(|| {
            let (condition, yes, no) = find!(m, term, select(p, int(yes), int(no)) => (p, yes, no))?;
            let BitTest { value, mask, predicate, bound } = super::conditions::as_bit_test(m, condition)?;
            let (clear, set) = if predicate == Eq { (yes, no) } else { (no, yes) };
            let place = mask.exact_log2().filter(|&place| place <= set.trailing_zeros())?;
            (bound.is_zero() && clear.is_zero() && m.ty(value) == m.ty(term))
                .then(|| ScaledField { value, mask, factor: set.lshr(place), flags })
        })
    }

    fn joined(c: &mut Combiner, a: Value, b: Value) -> Option<Value> {
        let (a, b) = (Self::of(c, a)?, Self::of(c, b)?);
        (a.value == b.value && a.factor == b.factor && !a.mask.intersects(&b.mask))
            .then(|| emit!(c, mul(and(a.value, a.mask.or(&b.mask)), a.factor), a.flags & b.flags))
    }
}

/// `(x & m1) * c | (x & m2) * c` → `(x & (m1 | m2)) * c`, if disjoint, also across a third term
#[rule]
pub fn join_scaled_fields(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        disjoint(binary(Or, a @ (mul(_, _) | select(_, _, _)), b)) => {
            ScaledField::joined(c, a, b).map(Replaced)
        }
        disjoint(or(a @ (mul(_, _) | select(_, _, _)), once(disjoint(or(b, rest))))) => {
            replace!(c, or(ScaledField::joined(c, a, b)?, rest), Flags::DISJOINT)
        }
    }
}
