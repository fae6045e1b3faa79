//! Drops what edits have outdated.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashSet;
use wavepass_ir::{Change, Inst, Module, Value};

use super::expr::{Dependent, Detail};
use super::{Evolutions, Expr, Solver, Store};
use crate::tracking::checked_operation;
use crate::{Cycle, Loops};

impl Evolutions {
    /// For a change to how the loop or one in it runs. Call it while their header phis are there.
    pub fn forget_loop(&self, m: &Module, loops: &Loops, cycle: Cycle) {
        self.0.borrow_mut().forget_loop(m, loops, cycle);
    }

    /// As [`forget_loop`](Self::forget_loop), for the outermost loop around `cycle`.
    pub fn forget_nest(&self, m: &Module, loops: &Loops, cycle: Cycle) {
        self.forget_loop(m, loops, loops.ancestors(cycle).last().unwrap_or(cycle));
    }

    /// For a change to the operands or the flags of `inst`.
    pub fn forget_value(&self, m: &Module, inst: Inst) {
        self.0.borrow_mut().forget_values(m, vec![inst], &mut FxHashSet::default());
    }

    /// For a phi at an exit of `cycle` that is about to get another entry.
    pub fn forget_exit_phi(&self, m: &Module, loops: &Loops, cycle: Cycle, phi: Inst) {
        self.0.borrow_mut().forget_exit_phi(m, loops, cycle, phi);
    }
}

impl Solver<'_> {
    pub fn forget_loop(&mut self, cycle: Cycle) {
        self.store.forget_loop(self.m, self.loops, cycle);
    }

    pub fn forget_nest(&mut self, cycle: Cycle) {
        self.forget_loop(self.loops.ancestors(cycle).last().unwrap_or(cycle));
    }

    pub fn forget_value(&mut self, inst: Inst) {
        self.store.forget_values(self.m, vec![inst], &mut FxHashSet::default());
    }
}

impl Store {
    #[inline]
    pub(super) fn catch_up(&mut self, m: &Module) {
        if self.searched != m.inst_count() || !self.journal.is_empty() {
            self.read_journal(m);
        }
    }

    fn read_journal(&mut self, m: &Module) {
        let searched = std::mem::replace(&mut self.searched, m.inst_count());
        self.note_assumptions(m, &mut m.insts_since(searched));
        for change in self.journal.take() {
            let (old, new) = match change {
                Change::Replaced { old, new, mut users } => {
                    users.extend(old.as_inst());
                    self.forget_values(m, users, &mut FxHashSet::default());
                    (old, new)
                }
                Change::Erased(inst) => {
                    self.unbind(inst.into());
                    (inst.into(), inst.into())
                }
            };
            if let Some(opaque) = self.opaques.remove(&old) {
                // An expression that a pass still holds goes on with the new value.
                self.nodes[opaque.index()].detail = Detail::Value(new);
                self.forget_exprs(vec![opaque]);
            }
        }
    }

    pub(super) fn bind(&mut self, value: Value, expr: Expr) {
        if let Entry::Vacant(place) = self.by_value.entry(value) {
            place.insert(expr);
            self.memo(expr).values.push(value);
        }
    }

    pub(super) fn unbind(&mut self, value: Value) -> Option<Expr> {
        let expr = self.by_value.remove(&value)?;
        self.last_values.remove(&value);
        let values = &mut self.memo(expr).values;
        if let Some(place) = values.iter().rposition(|&it| it == value) {
            values.remove(place);
        }
        Some(expr)
    }

    /// Forgets `pending`, and all that is computed from them.
    fn forget_values(&mut self, m: &Module, mut pending: Vec<Inst>, seen: &mut FxHashSet<Inst>) {
        let mut outdated = Vec::new();
        while let Some(inst) = pending.pop().filter(|_| !self.by_value.is_empty()) {
            outdated.extend(self.unbind(inst.into()));
            let passes_on = !m.is_erased(inst)
                && (m.is_int(m.ty(inst))
                    || m.is_ptr(m.ty(inst))
                    || m.called_intrinsic(inst).and_then(checked_operation).is_some());
            if passes_on {
                pending.extend(m.inst_users(inst).filter(|&user| seen.insert(user)));
            }
        }
        self.forget_exprs(outdated);
    }

    fn forget_loop(&mut self, m: &Module, loops: &Loops, cycle: Cycle) {
        let (mut pending, mut seen) = (vec![cycle], FxHashSet::default());
        let mut outdated = Vec::new();
        while let Some(cycle) = pending.pop() {
            self.trips.remove(&(cycle, false));
            self.trips.remove(&(cycle, true));
            self.habits.remove(&cycle);
            outdated.extend(self.recurrences.get(&cycle).into_iter().flatten());
            self.forget_values(m, m.phis(loops.header(cycle)).collect(), &mut seen);
            pending.extend(loops.children(cycle));
        }
        self.forget_exprs(outdated);
    }

    fn forget_exit_phi(&mut self, m: &Module, loops: &Loops, cycle: Cycle, phi: Inst) {
        let mut pending: Vec<Expr> = self.by_value.get(&phi.into()).copied().into_iter().collect();
        let (mut seen, mut from_within) = (FxHashSet::default(), Vec::new());
        while let Some(expr) = pending.pop() {
            let node = &self.nodes[expr.index()];
            let is_placed = |&inst: &Inst| !m.is_erased(inst) && m.is_placed(inst);
            if node.inst().filter(is_placed).is_some_and(|it| loops.contains(cycle, m.block_of(it)))
                || node.cycle().is_some_and(|inner| loops.encloses(cycle, inner))
            {
                from_within.push(expr);
            }
            pending.extend(node.terms.iter().filter(|&&term| seen.insert(term)));
        }
        self.forget_exprs(from_within);
        self.forget_values(m, vec![phi], &mut FxHashSet::default());
    }

    /// Drops what is remembered of `pending`, and of all the expressions that hold them.
    pub(super) fn forget_exprs(&mut self, mut pending: Vec<Expr>) {
        let mut seen = FxHashSet::default();
        while let Some(expr) = pending.pop() {
            if !seen.insert(expr) {
                continue;
            }
            let node = &mut self.nodes[expr.index()];
            pending.extend(&node.users);
            let memo = std::mem::take(&mut node.memo);
            for value in memo.values {
                self.by_value.remove(&value);
            }
            for dependent in memo.dependents {
                self.drop_answer(dependent, expr);
            }
        }
    }

    /// The answer may since have been worked out anew, and then it stays.
    fn drop_answer(&mut self, dependent: Dependent, answer: Expr) {
        match dependent {
            Dependent::SeenFrom(expr, scope) => {
                self.memo(expr).seen_from.retain(|&known| known != (scope, Some(answer)));
            }
            Dependent::Trips(cycle, has_provisos) => {
                let key = (cycle, has_provisos);
                if self.trips.get(&key).is_some_and(|trips| trips.mentions(answer)) {
                    self.trips.remove(&key);
                }
            }
            Dependent::Extension(key) => {
                if self.extensions.get(&key) == Some(&answer) {
                    self.extensions.remove(&key);
                }
            }
        }
    }
}
