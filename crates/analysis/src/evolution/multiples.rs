//! The greatest constant that is known to divide an expression.

use wavepass_ir::{ApInt, Inst};

use super::{Expr, Kind, Solver, Wrap};

impl Solver<'_> {
    /// Zero if the expression is.
    pub fn multiple(&mut self, expr: Expr) -> ApInt {
        self.multiple_at(expr, None)
    }

    pub fn trailing_zeros(&mut self, expr: Expr) -> u32 {
        self.multiple(expr).trailing_zeros()
    }

    /// With what is assumed at `context`.
    pub(super) fn multiple_at(&mut self, expr: Expr, context: Option<Inst>) -> ApInt {
        // What holds only at one place is not remembered, so a large expression goes without.
        let context = context.filter(|_| self[expr].size < self.store.effort.huge_size);
        let remembered = self[expr].memo.multiple.as_ref().filter(|_| context.is_none());
        if let Some(known) = self[expr].int().or(remembered) {
            return known.clone();
        }
        let multiple = self.find_multiple(expr, context);
        if context.is_none() {
            self.store.memo(expr).multiple = Some(multiple.clone());
        }
        multiple
    }

    fn find_multiple(&mut self, expr: Expr, context: Option<Inst>) -> ApInt {
        let node = &self[expr];
        let (kind, bits, is_exact) = (node.kind, node.bits, node.wrap.contains(Wrap::NUW));
        let power = |zeros: u32| ApInt::one(bits).shl(zeros.min(bits));
        if let Some(value) = node.value() {
            let facts = context.map_or(self.facts(), |inst| self.facts().at(inst));
            return power(facts.known_bits(value).trailing_zeros());
        }
        if kind == Kind::Quotient {
            return power(0);
        }
        let terms = self.terms(expr).into_iter();
        let multiples: Vec<ApInt> = terms.map(|term| self.multiple_at(term, context)).collect();
        let zeros = multiples.iter().map(ApInt::trailing_zeros);
        match kind {
            Kind::ZExt | Kind::PtrToInt => multiples[0].zext_or_trunc(bits),
            Kind::Product if is_exact => multiples.iter().fold(power(0), |all, it| all.mul(it)),
            Kind::Product => power(zeros.fold(0, u32::saturating_add)),
            Kind::Trunc | Kind::SExt | Kind::Sum | Kind::Recurrence if !is_exact => {
                power(zeros.min().unwrap_or(0))
            }
            _ => multiples.iter().fold(ApInt::zero(bits), |all, it| all.gcd(it)),
        }
    }
}
