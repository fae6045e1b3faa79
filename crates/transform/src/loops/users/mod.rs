//! Simplifies what a loop computes from one of its induction variables.

mod arithmetic;
mod comparisons;

use rustc_hash::FxHashSet;
use wavepass_analysis::Cycle;
use wavepass_analysis::evolution::Solver;
use wavepass_analysis::tracking::implies_poison;
use wavepass_ir::{BinOp, CastOp, Inst, Op, Value};

use super::Closer;
use crate::expand::{Budget, Expander};
use crate::{drop_poison_promises, is_trivially_dead};

pub struct Inductions<'s, 'a> {
    pub s: &'s mut Solver<'a>,
    pub cycle: Cycle,
    pub expander: Expander,
    pub budget: Budget,
    /// What may have lost its last use. It is erased later, so that expressions stay as they are.
    pub dead: Vec<Inst>,
    /// Whether a test in the loop has become invariant.
    pub invites_unswitching: bool,
    /// Unlike the function's version, this leaves out flags that were only strengthened.
    pub has_changed: bool,
}

/// Users that are still to be looked at, each with the operand by which it was found.
#[derive(Default)]
struct Users {
    seen: FxHashSet<Inst>,
    pending: Vec<(Inst, Inst)>,
}

impl<'s, 'a> Inductions<'s, 'a> {
    pub fn new(s: &'s mut Solver<'a>, cycle: Cycle, expander: Expander, budget: Budget) -> Self {
        Self {
            s,
            cycle,
            expander,
            budget,
            dead: Vec::new(),
            invites_unswitching: false,
            has_changed: false,
        }
    }

    pub fn contains(&self, inst: Inst) -> bool {
        self.s.loops.contains(self.cycle, self.s.m.block_of(inst))
    }

    pub fn is_invariant(&self, value: Value) -> bool {
        self.s.loops.is_invariant(self.s.m, self.cycle, value)
    }

    /// The end of the preheader.
    pub fn before_loop(&self) -> Option<Inst> {
        self.s.loops.preheader(self.s.m, self.cycle).map(|block| self.s.m.terminator(block))
    }

    pub fn retire(&mut self, old: Inst, new: impl Into<Value>) {
        self.s.m.replace_all_uses(old, new);
        self.dead.push(old);
        self.has_changed = true;
    }

    /// With `casts`, the walk stops at each cast and lists it there.
    pub fn simplify_users(&mut self, phi: Inst, mut casts: Option<&mut Vec<Inst>>) {
        let mut users = Users::default();
        if self.s.covers(self.s.m.ty(phi)) {
            self.enqueue(&mut users, phi);
        }
        while let Some((user, operand)) = users.pending.pop() {
            if self.s.m.is_erased(user) {
                continue;
            }
            if is_trivially_dead(self.s.m, user) {
                self.dead.push(user);
                continue;
            }
            if user == phi || self.replace_if_invariant(user) {
                continue;
            }
            if let Op::Cast(CastOp::PtrToInt | CastOp::Trunc) = self.s.m[user].op {
                let further: Vec<Inst> = self.s.m.inst_users(user).collect();
                _ = further.into_iter().any(|it| self.replace_if_invariant(it));
            }
            let Some(operand) = self.skip_idle_operands(user, operand) else { continue };
            if self.eliminate(user, operand) {
                self.enqueue(&mut users, operand);
                continue;
            }
            let is_float_settled = self.skip_float_round_trips(user);
            if self.strengthen(user, operand) || is_float_settled {
                self.enqueue(&mut users, operand);
            }
            match (&mut casts, self.s.m[user].op) {
                _ if is_float_settled => {}
                (Some(casts), Op::Cast(_)) => casts.push(user),
                _ if self.is_recurrence(user) => self.enqueue(&mut users, user),
                _ => {}
            }
        }
    }

    fn enqueue(&self, users: &mut Users, def: Inst) {
        let inside = self.s.m.inst_users(def).filter(|&user| user != def && self.contains(user));
        users
            .pending
            .extend(inside.filter(|&user| users.seen.insert(user)).map(|user| (user, def)));
    }

    fn is_recurrence(&mut self, inst: Inst) -> bool {
        self.s.covers(self.s.m.ty(inst)) && {
            let expr = self.s.of(inst.into());
            self.s[expr].cycle() == Some(self.cycle)
        }
    }

    fn replace_if_invariant(&mut self, inst: Inst) -> bool {
        if !self.s.covers(self.s.m.ty(inst)) {
            return false;
        }
        let (expr, place) = (self.s.of(inst.into()), self.before_loop().unwrap_or(inst));
        let Self { s, cycle, expander, budget, .. } = self;
        if !s.is_invariant(expr, *cycle)
            || !expander.is_cheap(s, &[expr], *cycle, inst, *budget)
            || !expander.is_safe_at(s, expr, place)
        {
            return false;
        }
        let value = expander.expand(s, expr, place);
        let opened =
            value.as_inst().filter(|_| !s.loops.stays_closed_on_replacing(s.m, inst, value));
        self.retire(inst, value);
        let mut closer = Closer::new(self.s.m, self.s.dominators, self.s.loops);
        closer.close_values(opened.into_iter().collect());
        let phis = closer.phis;
        self.s.follow_copies(&phis);
        true
    }

    /// True also for a user that is known to lead nowhere further.
    fn eliminate(&mut self, user: Inst, operand: Inst) -> bool {
        let is_gone = match self.s.m[user].op {
            Op::ICmp(_) => {
                self.simplify_comparison(user, operand);
                return true;
            }
            Op::Binary(op @ (BinOp::URem | BinOp::SRem)) => {
                self.simplify_remainder(user, operand, op == BinOp::SRem);
                return true;
            }
            Op::Binary(BinOp::SDiv) => return self.divide_unsigned(user),
            Op::Call(_) => self.drop_overflow_check(user).is_some(),
            Op::Cast(CastOp::Trunc) => self.compare_before_truncating(user).is_some(),
            _ => false,
        };
        is_gone || self.replace_by_operand(user, operand).is_some()
    }

    fn replace_by_operand(&mut self, user: Inst, operand: Inst) -> Option<()> {
        let s = &mut *self.s;
        let expr = (s.covers(s.m.ty(user)) && s.m.ty(user) == s.m.ty(operand))
            .then(|| s.of(user.into()))?;
        let serves = s.of(operand.into()) == expr
            && (s.m[user].op != Op::Phi || s.dominators.dominates_inst(s.m, operand, user))
            && s.loops.stays_closed_on_replacing(s.m, user, operand.into());
        if !implies_poison(s.m, serves.then_some(operand)?.into(), user.into()) {
            s.flags_to_drop_for_reuse(expr, operand)?
                .into_iter()
                .for_each(|it| drop_poison_promises(s.m, it));
        }
        self.retire(user, operand);
        Some(())
    }
}
