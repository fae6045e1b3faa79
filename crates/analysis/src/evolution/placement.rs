//! Where an expression stands: whether a loop changes it, and at which blocks it can be had.

use wavepass_ir::{Block, Inst};

use super::{Expr, Solver};
use crate::Cycle;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Variance {
    Invariant,
    /// It changes from trip to trip, by recurrences of that loop alone.
    Predictable,
    Unpredictable,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Availability {
    AtStart,
    AtEnd,
    Never,
}

impl Solver<'_> {
    pub fn variance(&mut self, expr: Expr, cycle: Cycle) -> Variance {
        let (node, version) = (&self[expr], self.m[self.function].version());
        match node.memo.variance {
            _ if node.is_constant() => return Variance::Invariant,
            Some((then, of, known)) if (then, of) == (version, cycle) => return known,
            _ => {}
        }
        let varies_if = |it| if it { Variance::Unpredictable } else { Variance::Invariant };
        let header = |cycle| self.loops.header(cycle);
        let variance = match (node.cycle(), node.inst()) {
            (Some(own), _) if own == cycle => Variance::Predictable,
            (Some(own), _) if self.dominators.dominates(header(cycle), header(own)) => {
                Variance::Unpredictable
            }
            (Some(own), _) if self.loops.encloses(own, cycle) => Variance::Invariant,
            (Some(_), _) => {
                varies_if(!self.terms(expr).into_iter().all(|it| self.is_invariant(it, cycle)))
            }
            (_, Some(inst)) => {
                varies_if(self.home(inst).is_none_or(|block| self.loops.contains(cycle, block)))
            }
            _ => {
                let terms = self.terms(expr).into_iter();
                terms.map(|term| self.variance(term, cycle)).max().unwrap_or(Variance::Invariant)
            }
        };
        self.store.memo(expr).variance = Some((version, cycle, variance));
        variance
    }

    pub fn is_invariant(&mut self, expr: Expr, cycle: Cycle) -> bool {
        self.variance(expr, cycle) == Variance::Invariant
    }

    /// `None` for one that has been erased.
    pub(super) fn home(&self, inst: Inst) -> Option<Block> {
        (!self.m.is_erased(inst) && self.m.is_placed(inst)).then(|| self.m.block_of(inst))
    }

    fn availability(&mut self, expr: Expr, block: Block) -> Availability {
        let (node, version) = (&self[expr], self.m[self.function].version());
        match node.memo.availability {
            _ if node.is_constant() => return Availability::AtStart,
            Some((then, at, known)) if (then, at) == (version, block) => return known,
            _ => {}
        }
        let precedes = |earlier| self.dominators.dominates(earlier, block);
        let availability = match (node.cycle(), node.inst().map(|inst| self.home(inst))) {
            (Some(own), _) if !precedes(self.loops.header(own)) => Availability::Never,
            (_, Some(Some(home))) if home == block => Availability::AtEnd,
            (_, Some(home)) if !home.is_some_and(precedes) => Availability::Never,
            _ => {
                let terms = self.terms(expr).into_iter();
                terms.map(|it| self.availability(it, block)).max().unwrap_or(Availability::AtStart)
            }
        };
        self.store.memo(expr).availability = Some((version, block, availability));
        availability
    }

    pub fn is_ready_at_start(&mut self, expr: Expr, block: Block) -> bool {
        self.availability(expr, block) == Availability::AtStart
    }

    pub fn is_ready_at_end(&mut self, expr: Expr, block: Block) -> bool {
        self.availability(expr, block) != Availability::Never
    }

    /// Whether it is fixed before the loop is entered.
    pub fn is_ready_for(&mut self, expr: Expr, cycle: Cycle) -> bool {
        self.is_invariant(expr, cycle) && self.is_ready_at_start(expr, self.loops.header(cycle))
    }
}
