//! Rebuilds an expression with some of its parts replaced.

use rustc_hash::FxHashMap;

use super::{Expr, Kind, Solver, Terms, Wrap};
use crate::Cycle;

pub(super) trait Rule {
    /// What takes the place of `expr`. By default, [`Rewriter::descend`].
    fn apply(&mut self, s: &mut Solver, rewriter: &mut Rewriter, expr: Expr) -> Expr;
}

#[derive(Default)]
pub(super) struct Rewriter(FxHashMap<Expr, Expr>);

impl Rewriter {
    pub fn run(s: &mut Solver, rule: &mut dyn Rule, expr: Expr) -> Expr {
        Self::default().visit(s, rule, expr)
    }

    pub fn visit(&mut self, s: &mut Solver, rule: &mut dyn Rule, expr: Expr) -> Expr {
        if let Some(&done) = self.0.get(&expr) {
            return done;
        }
        let new = rule.apply(s, self, expr);
        self.0.insert(expr, new);
        new
    }

    /// Rewrites the terms. A sum or a product that changes keeps only the flags in `kept`.
    pub fn descend(&mut self, s: &mut Solver, rule: &mut dyn Rule, expr: Expr, kept: Wrap) -> Expr {
        let terms: Terms = s.terms(expr).into_iter().map(|it| self.visit(s, rule, it)).collect();
        let kept = if s[expr].kind == Kind::Recurrence { Wrap::all() } else { kept };
        s.with_terms(expr, &terms, kept)
    }
}

/// Which trip of a loop its recurrences are moved to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Trip {
    First,
    Next,
    Previous,
}

struct MoveTo {
    trip: Trip,
    cycle: Cycle,
    allows_other_loops: bool,
    has_failed: bool,
}

impl Rule for MoveTo {
    fn apply(&mut self, s: &mut Solver, rewriter: &mut Rewriter, expr: Expr) -> Expr {
        match (s[expr].kind, self.trip) {
            (Kind::Opaque, _) => self.has_failed |= !s.is_invariant(expr, self.cycle),
            (Kind::Recurrence, _) if s[expr].cycle() != Some(self.cycle) => {
                self.has_failed |= !self.allows_other_loops;
            }
            (Kind::Recurrence, Trip::First) => return s[expr].terms[0],
            (Kind::Recurrence, Trip::Next) => return s.on_next_trip(expr),
            (Kind::Recurrence, Trip::Previous) => match s[expr].linear() {
                Some((_, step, _)) => return s.minus(expr, step),
                None => self.has_failed = true,
            },
            _ => return rewriter.descend(s, self, expr, Wrap::ANY),
        }
        expr
    }
}

impl Solver<'_> {
    pub(super) fn moved_to(
        &mut self,
        trip: Trip,
        expr: Expr,
        cycle: Cycle,
        allows_other_loops: bool,
    ) -> Option<Expr> {
        let mut rule = MoveTo { trip, cycle, allows_other_loops, has_failed: false };
        Some(Rewriter::run(self, &mut rule, expr)).filter(|_| !rule.has_failed)
    }

    /// The same operation on other terms, with those of its flags that are in `kept`.
    pub(super) fn with_terms(&mut self, expr: Expr, terms: &[Expr], kept: Wrap) -> Expr {
        let node = &self[expr];
        let (kind, bits, wrap) = (node.kind, node.bits, node.wrap & kept);
        match (kind, node.cycle()) {
            _ if node.terms[..] == *terms => expr,
            (_, Some(cycle)) => self.chain(terms, cycle, wrap),
            (Kind::Trunc, _) => self.truncate(terms[0], bits),
            (Kind::ZExt | Kind::SExt, _) => self.resize(terms[0], bits, kind == Kind::SExt),
            (Kind::PtrToInt, _) => self.address(terms[0]).unwrap_or(expr),
            (Kind::Sum, _) => self.sum(terms, wrap),
            (Kind::Product, _) => self.product(terms, wrap),
            (Kind::Quotient, _) => self.divide(terms[0], terms[1]),
            _ => self.extreme(kind, terms),
        }
    }
}
