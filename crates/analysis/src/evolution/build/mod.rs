//! Builds expressions in their canonical form.

mod casts;
mod extend;
mod extremes;
mod order;
mod products;
mod quotients;
mod recurrences;
mod sums;
mod wrapping;

use wavepass_ir::ApInt;

pub(super) use self::recurrences::odd_inverse;
use super::{Expr, Kind, Solver, Terms, Wrap};

/// Past these depths of simplifying, an expression is taken as it is.
const MAX_ARITHMETIC_DEPTH: u32 = 32;
const MAX_CAST_DEPTH: u32 = 8;

/// One attempt to simplify a sum or a product, whose terms are in order.
type Rule = fn(&mut Solver, &Terms, Wrap, u32) -> Option<Expr>;

impl Solver<'_> {
    fn arithmetic(&mut self, kind: Kind, terms: &[Expr], wrap: Wrap, depth: u32) -> Expr {
        let mut terms = Terms::from_slice(terms);
        if let Some(only) = self.gather(kind, &mut terms) {
            return only;
        }
        if depth <= MAX_ARITHMETIC_DEPTH && !self.has_huge(&terms) {
            if let Some(known) = self.find(kind, &terms, None) {
                if !self[known].wrap.contains(wrap) {
                    let wrap = self.strengthen(kind, &terms, wrap);
                    self.promise(known, wrap);
                }
                return known;
            }
            let rules = if kind == Kind::Sum { sums::RULES } else { products::RULES };
            if let Some(simpler) = rules.iter().find_map(|rule| rule(self, &terms, wrap, depth + 1))
            {
                return simpler;
            }
        }
        let wrap = self.strengthen(kind, &terms, wrap);
        let expr = self.verbatim(kind, &terms, None);
        self.promise(expr, wrap);
        expr
    }

    fn has_huge(&self, terms: &[Expr]) -> bool {
        terms.iter().any(|&term| self[term].size.min(0xffff) >= self.store.effort.huge_size)
    }

    /// Folds the constants into one and sorts the terms. Returns the result if that is all of it.
    fn gather(&mut self, kind: Kind, terms: &mut Terms) -> Option<Expr> {
        if let [only] = terms[..] {
            return Some(only);
        }
        let (extreme, bits) = (kind.as_min_max(), self[terms[0]].bits);
        let combine = |a: ApInt, b: ApInt| match extreme {
            Some(extreme) if extreme.predicate().holds(&a, &b) => a,
            Some(_) => b,
            None if kind == Kind::Sum => a.add(&b),
            None => a.mul(&b),
        };
        let folded = terms.iter().filter_map(|&term| self.int(term)).reduce(combine);
        terms.retain(|term| !self[*term].is_constant());
        let (neutral, absorbing) = match extreme {
            Some(extreme) => (extreme.inverse().limit(bits), Some(extreme.limit(bits))),
            None if kind == Kind::Sum => (ApInt::zero(bits), None),
            None => (ApInt::one(bits), Some(ApInt::zero(bits))),
        };
        if terms.is_empty() || (folded.is_some() && folded == absorbing) {
            return folded.map(|int| self.constant(int));
        }
        self.put_in_order(terms);
        if let Some(int) = folded.filter(|int| *int != neutral) {
            terms.insert(0, self.constant(int));
        }
        (terms.len() == 1).then(|| terms[0])
    }

    /// Replaces terms of the same kind as the whole by their own, while `may_take` agrees.
    fn flatten(
        &self,
        kind: Kind,
        terms: &Terms,
        may_take: &mut dyn FnMut(usize, Expr) -> bool,
    ) -> Option<Terms> {
        let first = terms.iter().position(|&term| self[term].kind == kind)?;
        let mut flat = terms.clone();
        while self[flat[first]].kind == kind && may_take(flat.len(), flat[first]) {
            let inner = flat.remove(first);
            flat.extend_from_slice(&self[inner].terms);
        }
        (flat.len() != terms.len()).then_some(flat)
    }
}

fn without(terms: &[Expr], place: usize) -> Terms {
    let mut rest = Terms::from_slice(terms);
    rest.remove(place);
    rest
}
