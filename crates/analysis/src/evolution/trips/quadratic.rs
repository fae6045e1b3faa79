//! Counts for a recurrence of constants whose step grows: `{L,+,M,+,N}`.
//!
//! After `n` steps, twice its value is `N n² + (2M - N) n + 2L`.

use wavepass_ir::ApInt;

use crate::ConstantRange;
use crate::evolution::{Expr, Solver};

/// `a n² + b n + c`
#[derive(Clone)]
struct Parabola {
    a: ApInt,
    b: ApInt,
    c: ApInt,
}

impl Solver<'_> {
    /// One bit wider than the recurrence.
    fn doubled(&self, expr: Expr) -> Option<Parabola> {
        let term =
            |place: usize| Some(self[self[expr].terms[place]].int()?.sext(self[expr].bits + 1));
        Some(Parabola { a: term(2)?, b: term(1)?.shl(1).sub(&term(2)?), c: term(0)?.shl(1) })
    }

    fn value_after(&mut self, expr: Expr, steps: &ApInt) -> Option<ApInt> {
        let steps = self.constant(steps.clone());
        let value = self.after_trips(expr, steps);
        self.int(value)
    }

    fn as_count(&mut self, steps: ApInt, bits: u32) -> Expr {
        let fits = bits > 1 && steps.active_bits() <= bits;
        self.constant(if fits { steps.zext_or_trunc(bits) } else { steps })
    }

    pub(super) fn quadratic_until_zero(&mut self, expr: Expr) -> Option<Expr> {
        let bits = self[expr].bits;
        let steps = self.doubled(expr)?.first_crossing(bits + 1)?;
        self.value_after(expr, &steps)?.is_zero().then(|| self.as_count(steps, bits))
    }

    /// For one that starts at zero, which is in `range`.
    pub(super) fn quadratic_within(&mut self, expr: Expr, range: &ConstantRange) -> Option<Expr> {
        let (parabola, bits) =
            (self.doubled(expr)?, Some(self[expr].bits).filter(|&bits| bits > 1)?);
        let mut crossings = Vec::new();
        for edge in [range.lower.sext(bits + 1).add_i64(-1), range.upper.sext(bits + 1)] {
            let from_edge = Parabola { c: edge.shl(1).neg(), ..parabola.clone() };
            // It may pass the edge by wrapping as a signed number, or as an unsigned one.
            crossings
                .extend([from_edge.first_crossing(bits)?, from_edge.first_crossing(bits + 1)?]);
        }
        crossings.retain(|steps| {
            let mut is_within =
                |steps: &ApInt| self.value_after(expr, steps).is_some_and(|it| range.contains(&it));
            !is_within(steps) && is_within(&steps.add_i64(-1))
        });
        let first = crossings
            .into_iter()
            .reduce(|a, b| if b.limited(u64::MAX) <= a.limited(u64::MAX) { b } else { a })?;
        Some(self.as_count(first, bits))
    }
}

impl Parabola {
    /// The least `n` at which it meets or passes a multiple of `2^bits`, if a whole `n` shows that.
    fn first_crossing(&self, bits: u32) -> Option<ApInt> {
        if self.c.trailing_zeros() >= bits {
            return Some(ApInt::zero(self.c.bits()));
        }
        // Three times the bits hold every product below, so these act as true integers.
        let wide = 3 * self.a.bits();
        let upright =
            |it: &ApInt| if self.a.is_negative() { it.sext(wide).neg() } else { it.sext(wide) };
        let (a, b, c) = (upright(&self.a), upright(&self.b), upright(&self.c));
        let round_up = |it: &ApInt| it.neg().ashr(bits).shl(bits).neg();
        // Shift it by the multiple that it meets first: on its way down, if it dips that far.
        let lowest_met = round_up(&c.sub(&b.mul(&b).udiv(&a.shl(2))));
        let on_way_down = b.is_negative() && c.sgt(&lowest_met);
        let c = match b.is_negative() {
            true if on_way_down => c.add(&round_up(&c.neg())),
            true => c.sub(&lowest_met),
            false => c.sub(&round_up(&c)),
        };
        let discriminant = b.mul(&b).sub(&a.mul(&c).shl(2));
        let root = square_root(&discriminant);
        let is_exact = root.mul(&root) == discriminant;
        let offset = if on_way_down { root.add_i64((!is_exact).into()).neg() } else { root };
        let (numerator, denominator) = (offset.sub(&b), a.shl(1));
        let before = numerator.sdiv(&denominator);
        if is_exact && numerator.srem(&denominator).is_zero() {
            return Some(before);
        }
        let sign_at = |n: &ApInt| a.mul(n).add(&b).mul(n).add(&c).cmp_signed(&ApInt::zero(wide));
        Some(before.add_i64(1)).filter(|after| sign_at(&before) != sign_at(after))
    }
}

/// Rounded down.
fn square_root(square: &ApInt) -> ApInt {
    (0..square.bits() / 2).rev().fold(ApInt::zero(square.bits()), |root, bit| {
        let larger = root.or(&ApInt::one_bit_set(square.bits(), bit));
        if larger.mul(&larger).ule(square) { larger } else { root }
    })
}
