//! Truncations, and the addresses of pointers.

use wavepass_ir::ApInt;

use super::MAX_CAST_DEPTH;
use crate::evolution::{Expr, Kind, Solver, Terms, Wrap};

impl Solver<'_> {
    /// Truncates, extends or leaves it, whichever gives it these bits.
    pub fn resize(&mut self, expr: Expr, bits: u32, signed: bool) -> Expr {
        self.resize_at(expr, bits, signed, 0)
    }

    pub(super) fn resize_at(&mut self, expr: Expr, bits: u32, signed: bool, depth: u32) -> Expr {
        match self[expr].bits {
            own if own < bits => self.extend_at(expr, bits, signed, depth),
            own if own > bits => self.truncate_at(expr, bits, depth),
            _ => expr,
        }
    }

    /// Extends by whatever bits keep the expression simplest.
    pub fn extend_somehow(&mut self, expr: Expr, bits: u32) -> Expr {
        if self[expr].bits >= bits || self[expr].int().is_some_and(ApInt::is_negative) {
            return self.resize(expr, bits, true);
        }
        if let Some(whole) = self[expr].under(Kind::Trunc) {
            return self.extend_somehow(whole, bits);
        }
        let unsigned = self.resize(expr, bits, false);
        if self[unsigned].kind != Kind::ZExt {
            return unsigned;
        }
        let signed = self.resize(expr, bits, true);
        if let Some(cycle) = self[expr].cycle().filter(|_| self[signed].kind == Kind::SExt) {
            let terms: Terms =
                self.terms(expr).into_iter().map(|it| self.extend_somehow(it, bits)).collect();
            return self.chain(&terms, cycle, Wrap::NW);
        }
        if self[signed].kind != Kind::SExt || self[expr].kind == Kind::SMax {
            signed
        } else {
            unsigned
        }
    }

    pub fn truncate(&mut self, expr: Expr, bits: u32) -> Expr {
        self.resize(expr, bits, false)
    }

    fn truncate_at(&mut self, expr: Expr, bits: u32, depth: u32) -> Expr {
        if let Some(known) = self.find_cast(Kind::Trunc, expr, bits) {
            return known;
        }
        if let Some(int) = self[expr].int() {
            return self.constant(int.trunc(bits));
        }
        let kind = self[expr].kind;
        if kind.is_resize() {
            return self.resize_at(self[expr].terms[0], bits, kind == Kind::SExt, depth + 1);
        }
        if depth <= MAX_CAST_DEPTH {
            if let Some(terms) = self.truncated_terms(expr, bits, depth + 1) {
                return self.with_terms(expr, &terms, Wrap::ANY);
            }
            if self.find_cast(Kind::Trunc, expr, bits).is_none()
                && self.trailing_zeros(expr) >= bits
            {
                return self.constant(ApInt::zero(bits));
            }
        }
        self.verbatim_cast(Kind::Trunc, expr, bits)
    }

    /// A sum or a product is truncated term by term only if that makes no more casts.
    fn truncated_terms(&mut self, expr: Expr, bits: u32, depth: u32) -> Option<Terms> {
        let mut spare_casts = match self[expr].kind {
            Kind::Sum | Kind::Product => 1,
            Kind::Recurrence => usize::MAX,
            _ => return None,
        };
        let mut terms = self.terms(expr);
        for term in &mut terms {
            let was_cast = self[*term].kind.is_resize();
            *term = self.truncate_at(*term, bits, depth);
            let is_new_cast = !was_cast && self[*term].kind == Kind::Trunc;
            spare_casts = spare_casts.checked_sub(usize::from(is_new_cast))?;
        }
        Some(terms)
    }

    /// A pointer as an integer, if its index has all of its bits. An integer stays as it is.
    pub fn address(&mut self, expr: Expr) -> Option<Expr> {
        let Some(ty) = self[expr].pointer else { return Some(expr) };
        let (space, layout) = (self.m.address_space(ty)?, &self.m.data_layout);
        if layout.is_non_integral(space) || layout.pointer_bits(space) != self[expr].bits {
            return None;
        }
        match self[expr].value() {
            Some(value) if self.m.is_null(value) => Some(self.number(expr, 0)),
            Some(_) => Some(self.verbatim_cast(Kind::PtrToInt, expr, self[expr].bits)),
            None => {
                let terms = self.terms(expr).into_iter().map(|term| self.address(term));
                let terms = terms.collect::<Option<Terms>>()?;
                Some(self.with_terms(expr, &terms, Wrap::all()))
            }
        }
    }
}
