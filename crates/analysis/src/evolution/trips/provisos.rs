//! Counts that hold only if something that is not proved is true, and could be tested at run time.

use wavepass_ir::IntPredicate::{Eq, Ne};

use super::exits::Question;
use crate::Cycle;
use crate::evolution::rewrite::{Rewriter, Rule};
use crate::evolution::{Expr, Kind, Solver, Test, Wrap};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Proviso {
    Equal(Expr, Expr),
    /// The recurrence, with its step taken as signed, stays within its signed or unsigned range.
    Fits {
        recurrence: Expr,
        signed: bool,
    },
}

/// Takes on trust that the recurrences of one loop do not wrap where they are extended.
struct Trusting {
    cycle: Cycle,
    provisos: Vec<Proviso>,
}

impl Solver<'_> {
    pub(super) fn as_recurrence_on_trust(
        &mut self,
        expr: Expr,
        question: Question,
    ) -> Option<(Expr, Vec<Proviso>)> {
        let mut rule = question
            .has_provisos
            .then(|| Trusting { cycle: question.cycle, provisos: Vec::new() })?;
        let expr = Rewriter::run(self, &mut rule, expr);
        self[expr].cycle().map(|_| (expr, rule.provisos))
    }
}

impl Rule for Trusting {
    fn apply(&mut self, s: &mut Solver, rewriter: &mut Rewriter, expr: Expr) -> Expr {
        let (bits, signed) = (s[expr].bits, s[expr].kind == Kind::SExt);
        match s[expr].kind {
            Kind::Opaque => self.through_casts(s, expr).unwrap_or(expr),
            Kind::ZExt | Kind::SExt => {
                let narrow = rewriter.visit(s, self, s[expr].terms[0]);
                let Some((start, step)) = s[narrow].linear_in(self.cycle) else {
                    return s.resize(narrow, bits, signed);
                };
                self.add(Proviso::Fits { recurrence: narrow, signed });
                let (start, step) = (s.resize(start, bits, signed), s.resize(step, bits, true));
                s.recurrence(start, step, self.cycle, s[narrow].wrap)
            }
            _ => rewriter.descend(s, self, expr, Wrap::ANY),
        }
    }
}

impl Trusting {
    fn add(&mut self, proviso: Proviso) {
        if !self.provisos.contains(&proviso) {
            self.provisos.push(proviso);
        }
    }

    /// For a phi whose next value is `ext (trunc phi) + step`.
    fn through_casts(&mut self, s: &mut Solver, itself: Expr) -> Option<Expr> {
        let phi = s
            .as_header_phi(s.phi_of(itself).filter(|_| !s[itself].is_pointer())?)
            .filter(|it| it.cycle == self.cycle)?;
        let next = Some(s.of(phi.next)).filter(|&next| s[next].kind == Kind::Sum)?;
        let mut added = s.terms(next);
        let is_cast = |&term: &Expr| {
            matches!(s[term].kind, Kind::ZExt | Kind::SExt)
                && s[s[term].terms[0]].under(Kind::Trunc) == Some(itself)
        };
        let cast = added.remove(added.iter().position(is_cast)?);
        let (signed, narrow_bits) = (s[cast].kind == Kind::SExt, s[s[cast].terms[0]].bits);
        let step =
            Some(s.sum(&added, Wrap::ANY)).filter(|&step| s.is_invariant(step, self.cycle))?;
        let start = s.of(phi.first);
        let [narrow_start, narrow_step] = [start, step].map(|term| s.truncate(term, narrow_bits));
        let recurrence = s.recurrence(narrow_start, narrow_step, self.cycle, Wrap::ANY);
        let mut provisos: Vec<Proviso> = s[recurrence]
            .cycle()
            .map(|_| Proviso::Fits { recurrence, signed })
            .into_iter()
            .collect();
        for (term, narrow, signed) in [(start, narrow_start, signed), (step, narrow_step, true)] {
            let survives = Test::new(Eq, term, s.resize(narrow, s[term].bits, signed));
            if s.holds(survives.with(Ne)) {
                return None;
            }
            provisos.extend((!s.holds(survives)).then_some(Proviso::Equal(term, survives.right)));
        }
        provisos.into_iter().for_each(|proviso| self.add(proviso));
        Some(s.recurrence(start, step, self.cycle, Wrap::ANY))
    }
}
