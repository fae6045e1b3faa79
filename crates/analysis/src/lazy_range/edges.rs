//! What taking an edge tells about a value.

use wavepass_ir::{ApInt, Block, CastOp, Flags, Inst, Module, Op, Value};

use super::LazyRanges;
use super::conditions::Given;
use super::solve::resized;
use crate::pattern::Inspect;
use crate::{Belief, ConstantRange};

impl LazyRanges {
    /// `value` on the way from `from` to `to`, with what is assumed at `context`.
    pub(super) fn along(
        &mut self,
        m: &Module,
        value: Value,
        from: Block,
        to: Block,
        context: Option<Inst>,
    ) -> Option<Belief> {
        if value.is_constant() {
            return Some(Belief::of_constant(m, value));
        }
        let local = self.by_edge(Given { m, value, may_ask: true, depth: 0 }, from, to)?;
        if local.is_single() {
            return Some(local);
        }
        let mut before = self.at(m, value, m.terminator(from))?;
        if let Some(context) = context.or(value.as_inst()) {
            before = self.with_assumptions(m, value, before, context);
        }
        Some(local.meet(before))
    }

    /// What the edge alone says.
    pub(super) fn by_edge(&mut self, question: Given, from: Block, to: Block) -> Option<Belief> {
        let (m, terminator) = (question.m, question.m.terminator(from));
        match (m[terminator].op, m.as_conditional_branch(terminator)) {
            (_, Some((condition, yes, no))) if yes != no => {
                self.after_branch(question, condition, yes == to)
            }
            (Op::Switch, _) if m.is_int(m.ty(question.value)) => {
                Some(after_switch(m, question.value, terminator, to).into())
            }
            _ => Some(Belief::Overdefined),
        }
    }

    fn after_branch(&mut self, question: Given, condition: Value, taken: bool) -> Option<Belief> {
        let Given { m, value, .. } = question;
        if condition == value {
            return Some(ConstantRange::from(ApInt::from_bool(taken)).into());
        }
        let direct = self.given(question, condition, taken)?;
        if !direct.is_overdefined() || !m.is_int(m.ty(value)) || !is_foldable(m, value) {
            return Some(direct);
        }
        let folded = |operand, int: &ApInt| {
            Some(fold_with(m, value, operand, int).map_or(Belief::Overdefined, Belief::from))
        };
        if m.operands(value).contains(&condition) {
            return folded(condition, &ApInt::from_bool(taken));
        }
        for &operand in m.operands(value) {
            let given = self.locally_given(m, operand, condition, taken);
            if let (Belief::Range { range, .. }, Some((op, _))) = (&given, m.as_cast(value))
                && matches!(op, CastOp::Trunc | CastOp::ZExt | CastOp::SExt)
            {
                return Some(resized(m, value, range));
            }
            if let Some(int) = given.single_int() {
                return folded(operand, int);
            }
        }
        Some(direct)
    }
}

fn after_switch(m: &Module, value: Value, switch: Inst, to: Block) -> ConstantRange {
    let (tested, is_default) = (m.operand(switch, 0), m.successor(switch, 0) == to);
    let cases = m.cases(switch).filter(|&(_, target)| (target == to) != is_default);
    let cases = cases.filter_map(|(case, _)| m.as_int(case));
    let (empty, full) = (ConstantRange::empty(m.width(value)), ConstantRange::full(m.width(value)));
    let exactly = |case: &ApInt| ConstantRange::from(case.clone());
    match (tested == value, is_default) {
        (true, true) => cases.fold(full, |range, case| range.intersect(&exactly(case).inverse())),
        (true, false) => cases.fold(empty, |range, case| range.union(&exactly(case))),
        (false, false) if is_foldable(m, value) => {
            let mut results = cases.map(|case| fold_with(m, value, tested, case));
            results.try_fold(empty, |range, result| Some(range.union(&result?))).unwrap_or(full)
        }
        _ => full,
    }
}

fn is_foldable(m: &Module, value: Value) -> bool {
    value
        .as_inst()
        .is_some_and(|inst| matches!(m[inst].op, Op::Cast(_) | Op::Binary(_) | Op::Freeze))
}

/// The one value that `user` has if its `operand` is `int`.
fn fold_with(m: &Module, user: Value, operand: Value, int: &ApInt) -> Option<ConstantRange> {
    let operands = m.operands(user);
    let known = |index: usize| {
        if operands[index] == operand { Some(int) } else { m.as_int(operands[index]) }
    };
    let range = |index: usize| {
        known(index).map_or(ConstantRange::full(int.bits()), |int| int.clone().into())
    };
    let result = match m.op(user).filter(|_| operands.contains(&operand))? {
        Op::Cast(op) => range(0).cast(op, m.width(user)),
        Op::Binary(op) => match known(0).zip(known(1)) {
            Some((left, right)) => op.evaluate(left, right)?.into(),
            None => range(0).binary(op, Flags::empty(), &range(1)),
        },
        _ => range(0),
    };
    result.single().is_some().then_some(result)
}
