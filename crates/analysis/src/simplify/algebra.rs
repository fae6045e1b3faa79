//! Rules that hold for many operations: regrouping, distributing, and trying each case in turn.

use wavepass_ir::Inst;

use super::prelude::*;
use crate::Query;
use crate::tracking::implies_poison;

impl Simplifier<'_> {
    /// `(x op y) op z`, if `z` combines with `x` or `y` and the rest then follows.
    pub(super) fn reassociate(&mut self, op: BinOp, a: Value, b: Value) -> Option<Value> {
        let parts = |whole| self.is_binary(whole, op).then(|| self.pair(whole));
        let (left, right) = (parts(a), parts(b));
        // The whole, the part that joins the other operand, and the part that is left over.
        let attempts = [
            left.map(|(x, y)| (a, y, b, x)),
            right.map(|(x, y)| (b, x, a, y)),
            left.map(|(x, y)| (a, x, b, y)),
            right.map(|(x, y)| (b, y, a, x)),
        ];
        self.nested(|s| {
            attempts.into_iter().flatten().find_map(|(whole, part, other, rest)| {
                let joined = s.binary(op, part, other)?;
                if joined == part { Some(whole) } else { s.binary(op, rest, joined) }
            })
        })
    }

    /// `(x inner y) op z` as `(x op z) inner (y op z)`.
    pub(super) fn distribute(
        &mut self,
        op: BinOp,
        inner: BinOp,
        a: Value,
        b: Value,
    ) -> Option<Value> {
        self.nested(|s| {
            both_ways(a, b, |whole, other| {
                let (x, y) = s.is_binary(whole, inner).then(|| s.pair(whole))?;
                let query = Query { fixed_undef: true, ..s.query };
                let (left, right) = s.with_query(query, |s| {
                    Some((s.binary(op, x, other)?, s.binary(op, y, other)?))
                })?;
                let is_unchanged = (left, right) == (x, y) || (left, right) == (y, x);
                if is_unchanged { Some(whole) } else { s.binary(inner, left, right) }
            })
        })
    }

    /// An operand that is a `select` or a `phi`, where every case gives the same.
    pub(super) fn by_cases(&mut self, op: BinOp, a: Value, b: Value) -> Option<Value> {
        self.nested(|s| s.binary_over_select(op, a, b).or_else(|| s.over_phi(Op::Binary(op), a, b)))
    }

    fn binary_over_select(&mut self, op: BinOp, a: Value, b: Value) -> Option<Value> {
        let select = [a, b].into_iter().find(|&x| self.as_select(x).is_some())?;
        let (_, yes, no) = self.as_select(select)?;
        let operands = |arm| if select == a { (arm, b) } else { (a, arm) };
        let results = [yes, no].map(|arm| self.binary(op, operands(arm).0, operands(arm).1));
        match results {
            [x, y] if x == y => x,
            [Some(x), other] | [other, Some(x)] if self.is_free(x) => other,
            [Some(x), Some(y)] => ((x, y) == (yes, no)).then_some(select),
            [Some(known), None] | [None, Some(known)] => {
                // The result for one arm may be just what the other arm would compute.
                let (x, y) = operands(if results[0].is_some() { no } else { yes });
                let (found, p, q) = self.as_binary(known)?;
                let is_same = (p, q) == (x, y) || (op.is_commutative() && (p, q) == (y, x));
                (found == op && is_same && self.flags(known).is_empty()).then_some(known)
            }
            [None, None] => None,
        }
    }

    pub(super) fn dominates_phi(&self, value: Value, phi: Inst) -> bool {
        let Some(inst) = value.as_inst() else { return true };
        self.is_placed(inst)
            && self.is_placed(phi)
            && match self.query.dominators {
                Some(tree) => tree.dominates_inst(self.m, inst, phi),
                None => self.is_entry_block(self.block_of(inst)) && !self[inst].op.is_terminator(),
            }
    }

    fn over_phi(&mut self, op: Op, a: Value, b: Value) -> Option<Value> {
        let phi = self.as_phi(a).or_else(|| self.as_phi(b))?;
        if !self.dominates_phi(if a == phi { b } else { a }, phi) {
            return None;
        }
        let mut common = None;
        for index in 0..self.operands(phi).len() {
            let entry = self.operand(phi, index);
            if entry == phi {
                continue;
            }
            let query = Query {
                context: self.find_terminator(self.incoming_block(phi, index)),
                ..self.query
            };
            let operands = if a == phi { [entry, b] } else { [a, entry] };
            let result =
                self.with_query(query, |s| s.operation(op, Flags::empty(), s.ty(a), &operands))?;
            if *common.get_or_insert(result) != result {
                return None;
            }
        }
        common
    }

    /// A comparison of a `select` or a `phi`.
    pub(super) fn compare_by_cases(&mut self, op: Op, a: Value, b: Value) -> Option<Value> {
        self.nested(|s| s.compare_over_select(op, a, b).or_else(|| s.over_phi(op, a, b)))
    }

    fn compare_over_select(&mut self, op: Op, a: Value, b: Value) -> Option<Value> {
        let swapped = |op| match op {
            Op::ICmp(predicate) => Op::ICmp(predicate.swapped()),
            Op::FCmp(predicate) => Op::FCmp(predicate.swapped()),
            _ => op,
        };
        let (op, a, b) = if self.as_select(a).is_some() { (op, a, b) } else { (swapped(op), b, a) };
        let (condition, yes, no) = self.as_select(a)?;
        let mut case = |arm: Value, taken: bool| {
            let is = |s: &Self, op, operands| {
                s.op(condition) == Some(op) && s.pair(condition) == operands
            };
            match self.operation(op, Flags::empty(), self.ty(a), &[arm, b]) {
                Some(result) if result != condition => Some(result),
                None if !is(self, op, (arm, b)) && !is(self, swapped(op), (b, arm)) => None,
                _ => self.verdict(condition, taken),
            }
        };
        let (if_true, if_false) = (case(yes, true)?, case(no, false)?);
        if if_true == if_false {
            return Some(if_true);
        }
        if self.is_vector(self.ty(condition)) != self.is_vector(self.ty(b)) {
            return None;
        }
        let joins = [(self.is_zero(if_false), And, if_true), (self.is_one(if_true), Or, if_false)];
        for (_, op, other) in joins.into_iter().filter(|join| join.0) {
            if implies_poison(self, other, condition)
                && let Some(result) = self.binary(op, condition, other)
            {
                return Some(result);
            }
        }
        (self.is_one(if_false) && self.is_zero(if_true))
            .then(|| self.binary(Xor, condition, if_false))?
    }

    /// `a op b` where the branch into this block says that the two are equal.
    pub(super) fn of_equal_operands(&mut self, op: BinOp, a: Value, b: Value) -> Option<Value> {
        if self.nesting != super::MAX_NESTING
            || !self.facts().implied_by_branch_compare(Eq, a, b)?
        {
            return None;
        }
        match op {
            Sub | Xor | URem | SRem => self.zero(a),
            UDiv | SDiv => self.int(a, ApInt::one(self.width(a))),
            _ => Some(b),
        }
    }
}
