//! An expression as seen from a place outside some of its loops, which have run to their ends.

use wavepass_ir::{BinOp, CastOp, Flags, Inst, Op, Type, Value, Values};

use super::expr::Dependent;
use super::trips::is_foldable;
use super::{Expr, Kind, Solver, Terms, Wrap};
use crate::Cycle;
use crate::fold::fold_with_operands;

impl Solver<'_> {
    /// `scope` is the innermost loop around the place, if there is one.
    pub fn seen_from(&mut self, expr: Expr, scope: Option<Cycle>) -> Expr {
        self.store.catch_up(self.m);
        if self[expr].is_constant() {
            return expr;
        }
        let answers = &mut self.store.memo(expr).seen_from;
        if let Some((_, known)) = answers.iter().find(|(from, _)| *from == scope) {
            return known.unwrap_or(expr);
        }
        answers.push((scope, None));
        let seen = match self[expr].inst() {
            Some(inst) => {
                self.nested(|s| s.opaque_seen_from(inst, scope)).flatten().unwrap_or(expr)
            }
            None => self.operation_seen_from(expr, scope),
        };
        let answers = &mut self.store.memo(expr).seen_from;
        if let Some((_, answer)) = answers.iter_mut().rfind(|(from, _)| *from == scope) {
            *answer = Some(seen);
            if !self[seen].is_constant() && seen != expr {
                self.store.memo(seen).dependents.push(Dependent::SeenFrom(expr, scope));
            }
        }
        seen
    }

    pub fn value_seen_from(&mut self, value: Value, scope: Option<Cycle>) -> Expr {
        let expr = self.of(value);
        self.seen_from(expr, scope)
    }

    fn operation_seen_from(&mut self, expr: Expr, scope: Option<Cycle>) -> Expr {
        let terms: Terms =
            self.terms(expr).into_iter().map(|it| self.seen_from(it, scope)).collect();
        if self[expr].kind != Kind::Recurrence {
            return self.with_terms(expr, &terms, Wrap::all());
        }
        let expr = self.with_terms(expr, &terms, Wrap::NW);
        let is_over = |&cycle: &Cycle| scope.is_none_or(|scope| !self.loops.encloses(cycle, scope));
        let back_edges =
            self[expr].cycle().filter(is_over).and_then(|cycle| self.back_edges(cycle));
        back_edges.map_or(expr, |count| self.after_trips(expr, count))
    }

    fn opaque_seen_from(&mut self, inst: Inst, scope: Option<Cycle>) -> Option<Expr> {
        let block = self.home(inst)?;
        if self.m[inst].op == Op::Phi {
            let cycle = self.loops.headed_by(block).filter(|&it| self.loops.parent(it) == scope)?;
            return self.last_value_of(inst, cycle).map(|value| self.of(value));
        }
        let mut operands =
            is_foldable(self.m, inst).then(|| Values::from_slice(self.m.operands(inst)))?;
        let mut has_changed = false;
        for operand in operands.iter_mut().filter(|operand| !operand.is_constant()) {
            let inside = self.covers(self.m.ty(*operand)).then(|| self.of(*operand))?;
            let outside = self.seen_from(inside, scope);
            has_changed |= inside != outside;
            *operand = self.as_constant_value(outside)?;
        }
        let folded = has_changed.then(|| fold_with_operands(self.m, inst, &operands))??;
        Some(self.of(folded))
    }

    fn last_value_of(&mut self, phi: Inst, cycle: Cycle) -> Option<Value> {
        let count = self.back_edges(cycle)?;
        let header_phi = self.as_header_phi(phi)?;
        if self[count].is_zero() {
            return Some(header_phi.first);
        }
        if self.is_non_zero(count) && self.loops.is_invariant(self.m, cycle, header_phi.next) {
            return Some(header_phi.next);
        }
        self.simulate_to_end(phi, cycle, self[count].int()?.limited(u64::MAX))
    }

    fn as_constant_value(&mut self, expr: Expr) -> Option<Value> {
        let op = match self[expr].kind {
            Kind::Constant => return Some(self.m.const_ap_int(self.int(expr)?)),
            Kind::Opaque => return self[expr].value().filter(|value| value.is_constant()),
            Kind::PtrToInt => Some(CastOp::PtrToInt),
            Kind::Trunc => Some(CastOp::Trunc),
            Kind::Sum => None,
            _ => return None,
        };
        let terms = self.terms(expr).into_iter().map(|term| self.as_constant_value(term));
        let (terms, ty) = (terms.collect::<Option<Values>>()?, self.ty(expr));
        let m = &mut *self.m;
        let first = op.map_or(terms[0], |op| m.const_cast(op, terms[0], ty));
        terms[1..].iter().try_fold(first, |total, &term| match m.is_ptr(m.ty(term)) {
            true => Some(m.const_gep(Type::I8, &[term, total], Flags::empty())),
            false => m.fold_op(Op::Binary(BinOp::Add), Flags::empty(), m.ty(term), &[total, term]),
        })
    }
}
