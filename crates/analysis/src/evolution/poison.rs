//! When the flags of an instruction hold for its expression, and what can make one poison.
//!
//! An expression is shared by all that compute it. So a flag carries over only if wrapping would
//! be undefined behaviour wherever the expression exists.

use std::iter::successors;

use rustc_hash::FxHashSet;
use wavepass_ir::{Flags, Inst, Op, Value, Values};

use super::{Expr, Kind, Solver};
use crate::tracking::{
    Undefined, always_continues, can_create, has_poison_annotations, propagates_poison, traps_on,
};
use crate::{Cycle, Query};

const MAX_SCOPE_PARTS: usize = 30;
const MAX_STRAIGHT_RUN: usize = 32;
const MAX_REUSED_VALUES: usize = 16;

impl Solver<'_> {
    /// The last instruction that some part of `roots` has to wait for.
    pub(super) fn birthplace(&self, roots: &[Expr]) -> Inst {
        let (mut seen, mut pending) = (Vec::new(), Vec::new());
        let mut enqueue = |terms: &[Expr], pending: &mut Vec<Expr>| {
            for &term in terms {
                if seen.len() < MAX_SCOPE_PARTS && !seen.contains(&term) {
                    seen.push(term);
                    pending.push(term);
                }
            }
        };
        enqueue(roots, &mut pending);
        let mut latest: Option<Inst> = None;
        while let Some(node) = pending.pop().map(|expr| &self[expr]) {
            let header = node.cycle().and_then(|it| self.m.first_inst(self.loops.header(it)));
            match header.or(node.inst()).filter(|&inst| self.home(inst).is_some()) {
                Some(def)
                    if latest.is_none_or(|it| self.dominators.dominates_inst(self.m, it, def)) =>
                {
                    latest = Some(def);
                }
                Some(_) => {}
                None => enqueue(&node.terms, &mut pending),
            }
        }
        let first = || self.m.first_inst(self.m.entry_block(self.function));
        latest.or_else(first).expect("a block has a terminator")
    }

    /// Whether `to` is sure to run after `from`, in its block or in the header that it leads to.
    pub(super) fn surely_reaches(&self, from: Inst, to: Inst) -> bool {
        let m = &*self.m;
        let runs_through = |first: Option<Inst>, end: Option<Inst>| {
            let run =
                successors(first, |&inst| m.next_inst(inst)).take_while(|&it| Some(it) != end);
            (1..)
                .zip(run)
                .all(|(count, inst)| count < MAX_STRAIGHT_RUN && always_continues(m, inst))
        };
        let (source, target) = (m.block_of(from), m.block_of(to));
        if source == target {
            return runs_through(Some(from), Some(to));
        }
        self.loops.headed_by(target).and_then(|it| self.loops.preheader(m, it)) == Some(source)
            && runs_through(Some(from), None)
            && runs_through(m.first_inst(target), Some(to))
    }

    pub(super) fn traps_if_poison(&self, inst: Inst) -> bool {
        Query::default().facts(self.m).traps_if_poison(inst.into())
    }

    pub(super) fn flags_carry_over(&mut self, inst: Inst) -> bool {
        if !self.traps_if_poison(inst) {
            return false;
        }
        let mut operands = Values::from_slice(self.m.operands(inst));
        operands.retain(|operand| self.covers(self.m.ty(*operand)));
        let roots: Vec<Expr> = operands.into_iter().map(|operand| self.of(operand)).collect();
        self.surely_reaches(self.birthplace(&roots), inst)
    }

    /// As [`flags_carry_over`](Self::flags_carry_over), for the increment of a recurrence.
    pub(super) fn step_flags_carry_over(&mut self, step: Inst, cycle: Cycle) -> bool {
        if self.flags_carry_over(step) {
            return true;
        }
        let [exiting] = self.loops.exiting_blocks(self.m, cycle)[..] else { return false };
        if !self.habits(cycle).only_leaves_by_exits {
            return false;
        }
        let m = &*self.m;
        let mut pending = vec![Value::from(step)];
        let mut poisoned: FxHashSet<Value> = pending.iter().copied().collect();
        while let Some(value) = pending.pop() {
            for slot in m.uses(value) {
                let Some(user) = m.user(slot).as_inst().filter(|&it| m.is_placed(it)) else {
                    continue;
                };
                if traps_on(m, user, Undefined::Poison, &|it| poisoned.contains(&it))
                    && self.dominators.dominates(m.block_of(user), exiting)
                {
                    return true;
                }
                if propagates_poison(m, user.into(), m.operand_index(slot))
                    && self.loops.contains(cycle, m.block_of(user))
                    && poisoned.insert(user.into())
                {
                    pending.push(user.into());
                }
            }
        }
        false
    }

    /// The values in `expr` that may be poison: all of them, or those whose poison is sure to show.
    fn poison_sources(&self, expr: Expr, all: bool) -> Vec<Value> {
        let parts = self.parts(expr, &|node| all || node.kind != Kind::LazyUMin);
        let facts = Query::default().facts(self.m);
        let values = parts.into_iter().filter_map(|part| self[part].value());
        values.filter(|&value| !facts.is_never_poison(value)).collect()
    }

    pub fn is_never_poison(&self, expr: Expr) -> bool {
        self.poison_sources(expr, true).is_empty()
    }

    pub(super) fn implies_poison(&self, cause: Expr, expr: Expr) -> bool {
        let causes = self.poison_sources(cause, true);
        causes.is_empty() || {
            let sure = self.poison_sources(expr, false);
            causes.iter().all(|value| sure.contains(value))
        }
    }

    /// Whether computing it cannot divide by zero or by poison.
    pub(super) fn is_harmless(&mut self, expr: Expr) -> bool {
        self.all_parts(expr).into_iter().all(|part| {
            let divisor = self[part].pair(Kind::Quotient).map(|(_, divisor)| divisor);
            divisor.is_none_or(|it| self.is_non_zero(it) && self.is_never_poison(it))
        })
    }

    /// If `inst` can stand for `expr`, the instructions whose flags have to go for that.
    pub fn flags_to_drop_for_reuse(&self, expr: Expr, inst: Inst) -> Option<Vec<Inst>> {
        let (m, mut flagged) = (&*self.m, Vec::new());
        if self.traps_if_poison(inst) {
            return Some(flagged);
        }
        let shared = self.poison_sources(expr, false);
        let (mut pending, mut seen) = (vec![Value::from(inst)], Vec::new());
        while let Some(value) = pending.pop() {
            if seen.contains(&value) {
                continue;
            }
            seen.push(value);
            if seen.len() > MAX_REUSED_VALUES {
                return None;
            }
            if shared.contains(&value) || Query::default().facts(m).is_never_poison(value) {
                continue;
            }
            // Without its flag, a disjoint `or` would no longer be a sum.
            let is_sum =
                matches!(m.op(value)?, Op::Binary(_)) && m.flags(value).contains(Flags::DISJOINT);
            let inst = value.as_inst()?;
            if is_sum || can_create(m, value, Undefined::Poison, false) {
                return None;
            }
            flagged.extend(has_poison_annotations(m, value).then_some(inst));
            pending.extend(m.operands(inst));
        }
        Some(flagged)
    }
}
