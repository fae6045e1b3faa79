//! Recurrences, and their values on a given trip.

use wavepass_ir::ApInt;

use super::without;
use crate::Cycle;
use crate::evolution::{Expr, Kind, Solver, Terms, Wrap};

impl Solver<'_> {
    pub fn recurrence(&mut self, start: Expr, step: Expr, cycle: Cycle, wrap: Wrap) -> Expr {
        if self[step].cycle() != Some(cycle) {
            return self.chain(&[start, step], cycle, wrap);
        }
        let mut terms = self.terms(step);
        terms.insert(0, start);
        self.chain(&terms, cycle, wrap & Wrap::NW)
    }

    /// A recurrence from its start, its step, the step's step, and so on.
    pub fn chain(&mut self, terms: &[Expr], cycle: Cycle, wrap: Wrap) -> Expr {
        match terms {
            [only] => return *only,
            [rest @ .., last] if self[*last].is_zero() => {
                return self.chain(rest, cycle, Wrap::ANY);
            }
            _ => {}
        }
        let wrap = self.strengthen(Kind::Recurrence, terms, wrap);
        self.nest_outer_first(terms, cycle, wrap).unwrap_or_else(|| {
            let expr = self.verbatim(Kind::Recurrence, terms, Some(cycle));
            self.promise(expr, wrap);
            expr
        })
    }

    /// The recurrence of the outer or the earlier loop belongs in the start of the other.
    fn nest_outer_first(&mut self, terms: &[Expr], cycle: Cycle, wrap: Wrap) -> Option<Expr> {
        let (start, loops) = (terms[0], self.loops);
        let other = self[start].cycle().filter(|&other| !loops.encloses(other, cycle))?;
        if !self.dominators.dominates(loops.header(cycle), loops.header(other)) {
            return None;
        }
        let (mut outer, mut inner) = (Terms::from_slice(terms), self.terms(start));
        outer[0] = inner[0];
        outer.iter().all(|&term| self.is_invariant(term, cycle)).then_some(())?;
        inner[0] = self.chain(&outer, cycle, wrap & (Wrap::NW | self[start].wrap));
        inner.iter().all(|&term| self.is_invariant(term, other)).then_some(())?;
        Some(self.chain(&inner, other, self[start].wrap & (Wrap::NW | wrap)))
    }

    /// What a recurrence grows by, which may be a recurrence itself.
    pub fn step(&mut self, recurrence: Expr) -> Expr {
        let cycle = self[recurrence].cycle().expect("it is a recurrence");
        self.chain(&without(&self[recurrence].terms, 0), cycle, Wrap::ANY)
    }

    pub fn on_next_trip(&mut self, recurrence: Expr) -> Expr {
        let mut terms = self.terms(recurrence);
        for place in 1..terms.len() {
            terms[place - 1] = self.plus(terms[place - 1], terms[place]);
        }
        self.with_terms(recurrence, &terms, Wrap::ANY)
    }

    /// The value of a recurrence after `trips` back edges.
    pub fn after_trips(&mut self, recurrence: Expr, trips: Expr) -> Expr {
        let (terms, bits) = (self.terms(recurrence), self[recurrence].bits);
        (1..).zip(&terms[1..]).fold(terms[0], |total, (order, &term)| {
            let ways = self.binomial(trips, order, bits);
            let scaled = self.times(term, ways);
            self.plus(total, scaled)
        })
    }

    /// `n` choose `k`, modulo `2^bits`. The twos of `k!` are divided out of a product that is wider
    /// by as many bits, and its odd part has an inverse.
    fn binomial(&mut self, n: Expr, k: u32, bits: u32) -> Expr {
        let twos: u32 = (1..=k).map(u32::trailing_zeros).sum();
        let odd_factors = (1..=k).map(|it| ApInt::new(bits, (it >> it.trailing_zeros()).into()));
        let odd = odd_factors.fold(ApInt::one(bits), |all, factor| all.mul(&factor));
        let mut falling = self.resize(n, bits + twos, false);
        for less in 1..k {
            let less = self.number(n, less.into());
            let factor = self.minus(n, less);
            let factor = self.resize(factor, bits + twos, false);
            falling = self.times(falling, factor);
        }
        let power = self.constant(ApInt::one_bit_set(bits + twos, twos));
        let halved = self.divide(falling, power);
        let (inverse, halved) =
            (self.constant(odd_inverse(&odd)), self.resize(halved, bits, false));
        self.times(inverse, halved)
    }
}

/// The `x` for which `odd * x` is one. Each of Newton's steps doubles the bits that are right.
pub(in crate::evolution) fn odd_inverse(odd: &ApInt) -> ApInt {
    let two = ApInt::one(odd.bits()).shl(1);
    (0..=odd.bits().ilog2()).fold(odd.clone(), |x, _| x.mul(&two.sub(&odd.mul(&x))))
}
