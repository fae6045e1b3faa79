//! Minimums and maximums.

use rustc_hash::FxHashSet;
use wavepass_ir::IntPredicate::{Ne, Ule};

use crate::evolution::{Expr, Kind, Solver, Terms, Test};

impl Solver<'_> {
    pub fn extreme(&mut self, kind: Kind, terms: &[Expr]) -> Expr {
        let Some(plain) = kind.as_min_max() else { return self.lazy_minimum(terms.into()) };
        let mut terms = Terms::from_slice(terms);
        if let Some(known) = self.gather(kind, &mut terms).or_else(|| self.find(kind, &terms, None))
        {
            return known;
        }
        if let Some(flat) = self.flatten(kind, &terms, &mut |_, _| true) {
            return self.extreme(kind, &flat);
        }
        let (wins, mut place) = (plain.predicate().flip_strictness(), 0);
        while let Some(&[first, second]) = terms.get(place..place + 2) {
            if first == second || self.is_evident(Test::new(wins, first, second)) {
                terms.remove(place + 1);
            } else if self.is_evident(Test::new(wins.swapped(), first, second)) {
                terms.remove(place);
            } else {
                place += 1;
            }
        }
        if let [only] = terms[..] { only } else { self.verbatim(kind, &terms, None) }
    }

    pub fn maximum(&mut self, signed: bool, a: Expr, b: Expr) -> Expr {
        self.extreme(if signed { Kind::SMax } else { Kind::UMax }, &[a, b])
    }

    pub fn minimum(&mut self, signed: bool, a: Expr, b: Expr) -> Expr {
        self.extreme(if signed { Kind::SMin } else { Kind::UMin }, &[a, b])
    }

    /// The least of counts that may differ in width.
    pub fn least_count(&mut self, counts: &[Expr], is_lazy: bool) -> Option<Expr> {
        let bits = counts.iter().map(|&count| self[count].bits).max()?;
        let wide: Terms = counts.iter().map(|&count| self.resize(count, bits, false)).collect();
        Some(self.extreme(if is_lazy { Kind::LazyUMin } else { Kind::UMin }, &wide))
    }

    fn lazy_minimum(&mut self, mut terms: Terms) -> Expr {
        loop {
            if let [only] = terms[..] {
                return only;
            }
            if let Some(known) = self.find(Kind::LazyUMin, &terms, None) {
                return known;
            }
            let mut simpler = self.without_repeats(&terms, &mut FxHashSet::default());
            if simpler == terms {
                let unnest = |&term: &Expr| match self[term].kind {
                    Kind::LazyUMin => self.terms(term),
                    _ => [term][..].into(),
                };
                simpler = terms.iter().flat_map(unnest).collect();
            }
            if simpler == terms && !self.join_neighbours(&mut simpler) {
                return self.verbatim(Kind::LazyUMin, &terms, None);
            }
            terms = simpler;
        }
    }

    /// A term that has been met before, also within another minimum, adds nothing.
    fn without_repeats(&mut self, terms: &[Expr], seen: &mut FxHashSet<Expr>) -> Terms {
        let mut kept = Terms::new();
        for &term in terms {
            if !seen.insert(term) {
                continue;
            }
            if matches!(self[term].kind, Kind::UMin | Kind::LazyUMin) {
                let inner = self.without_repeats(&self.terms(term), seen);
                kept.extend(
                    (!inner.is_empty()).then(|| self.with_terms(term, &inner, self[term].wrap)),
                );
            } else {
                kept.push(term);
            }
        }
        kept
    }

    /// Joins the first two neighbours of which the earlier hides no poison of the later.
    fn join_neighbours(&mut self, terms: &mut Terms) -> bool {
        let zero = self.number(terms[0], 0);
        for place in 1..terms.len() {
            let (earlier, later) = (terms[place - 1], terms[place]);
            if !self.is_harmless(later) {
                continue;
            }
            if self.implies_poison(later, earlier) || self.is_evident(Test::new(Ne, earlier, zero))
            {
                terms[place - 1] = self.minimum(false, earlier, later);
            } else if !self.is_evident(Test::new(Ule, earlier, later)) {
                continue;
            }
            terms.remove(place);
            return true;
        }
        false
    }
}
