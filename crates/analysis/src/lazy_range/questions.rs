//! What passes ask. A `test` is an [`Op::ICmp`] or an [`Op::FCmp`], and its answer a constant.

use smallvec::SmallVec;
use wavepass_ir::{Block, Edge, Inst, IntPredicate, Module, Op, Use, Value};

use super::LazyRanges;
use super::conditions::Given;
use super::solve::declared;
use crate::fold::fold_compare;
use crate::pattern::Inspect;
use crate::tracking::is_safe_with_any_operands;
use crate::{Belief, ConstantRange, Query};

/// How far a chain of single uses is followed to the `select` or the phi that guards it.
const MAX_USERS: usize = 3;

impl LazyRanges {
    pub fn belief_at(&mut self, m: &Module, value: Value, context: Inst) -> Belief {
        loop {
            match self.at(m, value, context) {
                Some(belief) => return belief,
                None => self.solve(m),
            }
        }
    }

    pub fn belief_on(&mut self, m: &Module, value: Value, edge: Edge, at: Option<Inst>) -> Belief {
        loop {
            match self.along(m, value, edge.from, edge.to, at) {
                Some(belief) => return belief,
                None => self.solve(m),
            }
        }
    }

    /// The operand in `slot`, in the cases in which its user's result is looked at.
    pub fn belief_of_use(&mut self, m: &Module, mut slot: Use) -> Belief {
        let value = m.used_value(slot);
        let Some(mut user) = m.user(slot).as_inst() else { return Belief::Overdefined };
        let mut belief = self.belief_at(m, value, user);
        let mut conditions = SmallVec::<[Value; 8]>::new();
        for _ in 0..MAX_USERS {
            conditions.extend((m[user].op == Op::Select).then(|| m.operand(user, 0)));
            let given = match (m[user].op, m.operand_index(slot)) {
                (Op::Select, arm @ 1..) => {
                    Some(self.locally_given(m, value, m.operand(user, 0), arm == 1))
                }
                (Op::Phi, index) => {
                    let question = Given { m, value, may_ask: false, depth: 0 };
                    self.by_edge(question, m.incoming_block(user, index), m.block_of(user))
                }
                _ => None,
            };
            if let Some(given) = given.filter(|given| !given.is_overdefined()) {
                if !conditions.drain(..).all(|condition| self.is_decided(m, condition)) {
                    break;
                }
                belief = belief.meet(given);
            }
            let next = m.sole_use(user).filter(|_| is_safe_with_any_operands(m, user));
            let Some(next) = next.and_then(|slot| Some((slot, m.user(slot).as_inst()?))) else {
                break;
            };
            (slot, user) = next;
        }
        belief
    }

    /// The range of the integer `value` at `context`.
    pub fn range_at(&mut self, m: &Module, value: Value, context: Inst) -> ConstantRange {
        self.belief_at(m, value, context).range(m, m.width(value))
    }

    pub fn constant_at(&mut self, m: &mut Module, value: Value, context: Inst) -> Option<Value> {
        if matches!(m.op(m.strip_pointer_casts(value)), Some(Op::Alloca { .. })) {
            return None;
        }
        self.belief_at(m, value, context).constant(m, m.ty(value))
    }

    pub fn constant_on(
        &mut self,
        m: &mut Module,
        value: Value,
        edge: Edge,
        context: Option<Inst>,
    ) -> Option<Value> {
        self.belief_on(m, value, edge, context).constant(m, m.ty(value))
    }

    /// `value test constant`, on `edge`.
    pub fn compare_on(
        &mut self,
        m: &mut Module,
        (test, value, constant): (Op, Value, Value),
        edge: Edge,
        context: Inst,
    ) -> Option<Value> {
        let belief = self.belief_on(m, value, edge, Some(context));
        compare_with(m, test, &belief, constant)
    }

    /// `value test constant`, by what is declared or assumed at `context`, or else by each edge
    /// into its block. The definition of `value` in that block is not looked at.
    pub fn compare_by_edges(
        &mut self,
        m: &mut Module,
        question: (Op, Value, Value),
        context: Inst,
    ) -> Option<Value> {
        self.compare_with_constant(m, question, context, false)
    }

    /// `left test right` at `context`, by all that can be found out.
    pub fn compare_at(
        &mut self,
        m: &mut Module,
        (test, left, right): (Op, Value, Value),
        context: Inst,
    ) -> Option<Value> {
        if right.is_constant() {
            return self.compare_with_constant(m, (test, left, right), context, true);
        }
        if left.is_constant() {
            return self.compare_with_constant(m, (swapped(test), right, left), context, true);
        }
        let first = Some(self.belief_at(m, left, context)).filter(|it| !it.is_overdefined())?;
        let second = self.belief_at(m, right, context);
        let outcome = match (test, &first, &second) {
            (_, Belief::Constant(a), Belief::Constant(b)) => return fold_compare(m, test, *a, *b),
            (Op::ICmp(predicate), ..) => first.compare(m, predicate, &second)?,
            _ => return None,
        };
        Some(m.const_bool(m.compare_type(m.ty(left)), outcome))
    }

    fn compare_with_constant(
        &mut self,
        m: &mut Module,
        (test, value, constant): (Op, Value, Value),
        context: Inst,
        looks_at_block: bool,
    ) -> Option<Value> {
        if let Some(outcome) = if_different(test)
            && m.is_ptr(m.ty(value))
            && m.is_null(constant)
            && Query::default().facts(m).is_non_zero(value)
        {
            return Some(Value::bool(outcome));
        }
        let belief = if looks_at_block || value.is_constant() {
            self.belief_at(m, value, context)
        } else {
            let own = value.as_inst().map_or(Belief::Overdefined, |_| declared(m, value));
            self.with_assumptions(m, value, own, context)
        };
        if let Some(result) = compare_with(m, test, &belief, constant) {
            return Some(result);
        }
        // Each edge may settle the test even though their union does not.
        let to = m.block_of(context);
        let entries: SmallVec<[(Value, Block); 8]> =
            match value.as_inst().filter(|&inst| m.block_of(inst) == to) {
                Some(phi) if m[phi].op == Op::Phi => m.incoming(phi).collect(),
                Some(_) => return None,
                None => m.predecessors(to).map(|from| (value, from)).collect(),
            };
        let mut common = None;
        for (value, from) in entries {
            let result = self.compare_on(m, (test, value, constant), Edge { from, to }, context)?;
            if *common.get_or_insert(result) != result {
                return None;
            }
        }
        common
    }
}

fn swapped(test: Op) -> Op {
    match test {
        Op::ICmp(predicate) => Op::ICmp(predicate.swapped()),
        Op::FCmp(predicate) => Op::FCmp(predicate.swapped()),
        _ => test,
    }
}

/// The outcome of `test` for two values that differ, if that settles it.
fn if_different(test: Op) -> Option<bool> {
    let Op::ICmp(predicate) = test else { return None };
    predicate.is_equality().then_some(predicate == IntPredicate::Ne)
}

fn compare_with(m: &mut Module, test: Op, belief: &Belief, constant: Value) -> Option<Value> {
    let outcome = match (belief, test) {
        (Belief::Constant(known), _) => return fold_compare(m, test, *known, constant),
        (Belief::Range { range, .. }, Op::ICmp(predicate)) => {
            range.compare(predicate, &Belief::of_constant(m, constant).range(m, range.bits()))?
        }
        _ => if_different(test).filter(|_| belief.excludes(m, constant))?,
    };
    Some(m.const_bool(m.compare_type(m.ty(constant)), outcome))
}
