//! The expression of a phi: a recurrence, a choice, or what all its entries share.

use wavepass_ir::{BinOp, Edge, Flags, Inst, Op, Value, Values};

use super::rewrite::{Rewriter, Rule, Trip};
use super::{Expr, Kind, Solver, Terms, Wrap};
use crate::pattern::Inspect;
use crate::{Cycle, Query, simplify_inst};

/// A phi in a loop's header, with one value on entering and one on coming round.
#[derive(Clone, Copy)]
pub(super) struct HeaderPhi {
    pub phi: Inst,
    pub cycle: Cycle,
    pub first: Value,
    pub next: Value,
}

impl Solver<'_> {
    pub(super) fn translate_phi(&mut self, phi: Inst) -> Option<Expr> {
        if let Some(header_phi) = self.as_header_phi(phi)
            && let Some(expr) = self.counter(header_phi).or_else(|| self.induction(header_phi))
        {
            return Some(expr);
        }
        let conditions = self.store.conditions.clone();
        let query = Query { fixed_undef: true, ..Query::new(self.dominators, &conditions) };
        match simplify_inst(self.m, phi, &query) {
            Some(same) => Some(self.of(same)),
            None => self.shared_operation(phi).or_else(|| self.choice_by_branch(phi)),
        }
    }

    pub(super) fn as_header_phi(&self, phi: Inst) -> Option<HeaderPhi> {
        let cycle = self.loops.headed_by(self.home(phi)?)?;
        let [first, next] = [false, true].map(|is_inside| {
            let entries = self.m.incoming(phi);
            let mut entries =
                entries.filter(|&(_, from)| self.loops.contains(cycle, from) == is_inside);
            let (value, _) = entries.next()?;
            entries.all(|(other, _)| other == value).then_some(value)
        });
        Some(HeaderPhi { phi, cycle, first: first?, next: next? })
    }

    /// For a phi that a value from outside the loop is added to.
    fn counter(&mut self, header_phi: HeaderPhi) -> Option<Expr> {
        let HeaderPhi { phi, cycle, next, .. } = header_phi;
        let add = self.as_arithmetic(next).filter(|it| it.op == BinOp::Add)?;
        let step =
            if add.left == phi { add.right } else { (add.right == phi).then_some(add.left)? };
        let step = self.loops.is_invariant(self.m, cycle, step).then(|| self.of(step))?;
        Some(self.settle(header_phi, step, add.wrap, None))
    }

    /// Works out the next value in terms of the phi, which stands for itself meanwhile.
    fn induction(&mut self, header_phi: HeaderPhi) -> Option<Expr> {
        let HeaderPhi { phi, next, .. } = header_phi;
        let itself = self.opaque(phi.into());
        self.store.bind(phi.into(), itself);
        let next = self.of(next);
        let expr = match self[next].kind {
            Kind::Sum => self.stepping(header_phi, itself, next),
            _ => self.lagging(header_phi, itself, next),
        };
        if expr.is_none() {
            self.store.unbind(phi.into());
        }
        expr
    }

    fn stepping(&mut self, header_phi: HeaderPhi, itself: Expr, sum: Expr) -> Option<Expr> {
        let HeaderPhi { phi, cycle, next, .. } = header_phi;
        let mut added = self.terms(sum);
        added.remove(added.iter().position(|&term| term == itself)?);
        let added: Terms = added.into_iter().map(|term| self.on_back_edge(term, cycle)).collect();
        let step = self.sum(&added, Wrap::ANY);
        if !self.is_invariant(step, cycle) && self[step].cycle() != Some(cycle) {
            return None;
        }
        let wrap = match (self.as_arithmetic(next), self.m.op(next)) {
            (Some(add), _) => add.wrap.when(add.op == BinOp::Add && add.left == phi),
            (None, Some(Op::Gep(_))) if self.m.operand(next, 0) == phi => {
                let flags = self.m.flags(next);
                let climbs =
                    flags.contains(Flags::NUW) || (!flags.is_empty() && self.is_non_negative(step));
                Wrap::NW.when(!flags.is_empty()) | Wrap::NUW.when(climbs)
            }
            _ => Wrap::ANY,
        };
        Some(self.settle(header_phi, step, wrap, Some(itself)))
    }

    fn settle(
        &mut self,
        header_phi: HeaderPhi,
        step: Expr,
        wrap: Wrap,
        stand_in: Option<Expr>,
    ) -> Expr {
        let HeaderPhi { phi, cycle, first, next } = header_phi;
        let start = self.of(first);
        let expr = self.recurrence(start, step, cycle, wrap);
        self.store.forget_exprs(stand_in.into_iter().collect());
        self.store.bind(phi.into(), expr);
        self.promise_by_range(expr);
        if self.is_invariant(step, cycle)
            && next.as_inst().is_some_and(|next| self.step_flags_carry_over(next, cycle))
        {
            // This is made only for the flags that it leaves on the next value's expression.
            let second = self.plus(start, step);
            self.recurrence(second, step, cycle, wrap);
        }
        expr
    }

    /// For a phi that holds what another recurrence held on the trip before.
    fn lagging(&mut self, header_phi: HeaderPhi, itself: Expr, next: Expr) -> Option<Expr> {
        let HeaderPhi { phi, cycle, first, .. } = header_phi;
        let behind = self.moved_to(Trip::Previous, next, cycle, false)?;
        let start = self.moved_to(Trip::First, behind, cycle, false)?;
        let is_same = self.is_harmless(behind)
            && self.implies_poison(behind, start)
            && self.of(first) == start;
        is_same.then(|| {
            self.store.forget_exprs(vec![itself]);
            self.store.bind(phi.into(), behind);
            behind
        })
    }

    /// With the latch's condition taken to be what leads round again.
    fn on_back_edge(&mut self, expr: Expr, cycle: Cycle) -> Expr {
        let latch = self.loops.latch(self.m, cycle).map(|latch| self.m.terminator(latch));
        let Some((condition, yes, _)) = latch.and_then(|it| self.m.as_conditional_branch(it))
        else {
            return expr;
        };
        let outcome = yes == self.loops.header(cycle);
        Rewriter::run(self, &mut GoingRound { cycle, condition, outcome }, expr)
    }

    fn shared_operation(&mut self, phi: Inst) -> Option<Expr> {
        let entries = Values::from_slice(self.m.operands(phi));
        let operation = |entry: &Value| entry.as_inst().and(self.m.as_binary(*entry));
        let first = operation(entries.first()?)?;
        let expr =
            entries.iter().all(|it| operation(it) == Some(first)).then(|| self.of(entries[0]))?;
        entries.into_iter().all(|entry| self.of(entry) == expr).then_some(expr)
    }

    /// For a phi at the foot of a diamond or a triangle.
    fn choice_by_branch(&mut self, phi: Inst) -> Option<Expr> {
        let (m, block) = (&*self.m, self.m.block_of(phi));
        let top = self.dominators.idom(block).filter(|_| m.operands(phi).len() == 2)?;
        let (condition, yes, no) = m.as_conditional_branch(m.terminator(top))?;
        if yes == no || !m.incoming_blocks(phi).all(|from| self.dominators.is_reachable(from)) {
            return None;
        }
        let leads = |to, entry| {
            self.dominators.edge_dominates_use(m, Edge { from: top, to }, m.operand_use(phi, entry))
        };
        let if_true =
            [0, 1].into_iter().find(|&entry| leads(yes, entry) && leads(no, 1 - entry))?;
        let arms = [m.operand(phi, if_true), m.operand(phi, 1 - if_true)];
        let is_ready = |arm| {
            let arm = self.of(arm);
            self.is_ready_at_start(arm, block)
        };
        arms.into_iter()
            .all(is_ready)
            .then(|| self.translate_choice(condition, arms[0], arms[1]))?
    }
}

struct GoingRound {
    cycle: Cycle,
    condition: Value,
    outcome: bool,
}

impl Rule for GoingRound {
    fn apply(&mut self, s: &mut Solver, rewriter: &mut Rewriter, expr: Expr) -> Expr {
        let Some(value) = s[expr].value() else {
            return rewriter.descend(s, self, expr, Wrap::ANY);
        };
        match s.m.as_select(value) {
            _ if s.is_invariant(expr, self.cycle) => expr,
            Some((condition, yes, no)) if condition == self.condition => {
                s.of(if self.outcome { yes } else { no })
            }
            None if value == self.condition => s.number(expr, self.outcome.into()),
            _ => expr,
        }
    }
}
