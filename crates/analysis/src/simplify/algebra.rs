//! Rules that hold for many operations: regrouping, distributing, and trying each case in turn.

use smallvec::SmallVec;
use wavepass_ir::Inst;

use super::prelude::*;
use super::{MAX_NESTING, swapped};
use crate::Query;
use crate::tracking::implies_poison;

/// `x op poison` → `poison`
#[rule]
pub fn of_poison(s: &mut Simplifier, operation: &Operation) -> Option<Value> {
    match operation {
        binary(_, _, POISON) | binary(_, POISON, _) | icmp(_, _, POISON) => {
            Some(s.m.poison(operation.ty))
        }
    }
}

/// `(x op y) op z`, if `z` combines with `x` or `y` and the rest then follows
#[rule]
pub fn reassociate(s: &mut Simplifier, operation: &Operation) -> Option<Value> {
    match operation {
        binary(op, a, b) if s.nesting > 0 => {
            let parts = |whole| find!(s, whole, binary(&op, x, y) => (x, y));
            let (left, right) = (parts(a), parts(b));
            left.or(right)?;
            if op == Add
                && s.scalar_bits(operation.ty) > 1
                && promise(s, a, s.nesting) + promise(s, b, s.nesting) < 2
            {
                return None;
            }
            if op == Xor && !may_cancel(s, [a, b]) {
                return None;
            }
            // The whole, the part that joins the other operand, and the part that is left over.
            let attempts = [
                left.map(|(x, y)| (a, y, b, x)),
                right.map(|(x, y)| (b, x, a, y)),
                left.map(|(x, y)| (a, x, b, y)),
                right.map(|(x, y)| (b, y, a, x)),
            ];
            s.nested(|s| {
                attempts.into_iter().flatten().find_map(|(whole, part, other, rest)| {
                    let joined = s.binary(op, part, other)?;
                    if joined == part { Some(whole) } else { s.binary(op, rest, joined) }
                })
            })
        }
    }
}

/// How much the terms of a sum offer to the rules for `add`, which need two constants or one term
/// that can vanish. A long sum with less is not worth regrouping in every way.
fn promise(s: &Simplifier, sum: Value, depth: u32) -> u32 {
    match s.as_binary(sum) {
        _ if sum.is_constant() => 2 - u32::from(s.as_int(sum).is_some_and(|it| !it.is_zero())),
        Some((Add, x, y)) if depth > 0 => promise(s, x, depth - 1) + promise(s, y, depth - 1),
        Some((Sub, ..)) => 2,
        Some((Xor, x, y)) if x.is_constant() || y.is_constant() => 2,
        _ => 0,
    }
}

/// Whether a rule for `xor` may apply to some two terms under `roots`. Those rules need a term
/// twice, a difference, an `and` with an `or`, two constants, or one that is special.
fn may_cancel(s: &Simplifier, roots: [Value; 2]) -> bool {
    let mut terms: SmallVec<[Value; 32]> = SmallVec::from_slice(&roots);
    let (mut has_constant, mut has_and, mut has_or) = (false, false, false);
    let mut level = 0..terms.len();
    for depth in (0..=s.nesting).rev() {
        for place in level.clone() {
            let term = terms[place];
            match s.as_binary(term) {
                _ if terms[..place].contains(&term) => return true,
                _ if term.is_constant() => {
                    let is_plain =
                        s.as_int(term).is_some_and(|it| !it.is_zero() && !it.is_all_ones());
                    if std::mem::replace(&mut has_constant, true) || !is_plain {
                        return true;
                    }
                }
                Some((Xor, x, y)) if depth > 0 => terms.extend([x, y]),
                Some((Xor, x, y)) if x.is_constant() || y.is_constant() => return true,
                Some((Sub, ..)) => return true,
                Some((And, ..)) => has_and = true,
                Some((Or, ..)) => has_or = true,
                _ => {}
            }
        }
        level = level.end..terms.len();
    }
    has_and && has_or
}

/// `(x + y) * z` as `x * z + y * z`, if all of that simplifies; the same for logic
#[rule]
pub fn distribute(s: &mut Simplifier, operation: &Operation) -> Option<Value> {
    match operation {
        commuted(op @ Mul, whole @ binary(inner @ Add, x, y), z)
        | commuted(op @ And, whole @ binary(inner @ (Or | Xor), x, y), z)
        | commuted(op @ Or, whole @ binary(inner @ And, x, y), z) => s.nested(|s| {
            let halves =
                s.with_fixed_undef(|s| Some((s.binary(op, x, z)?, s.binary(op, y, z)?)))?;
            let (left, right) = halves;
            if [(x, y), (y, x)].contains(&halves) {
                Some(whole)
            } else {
                s.binary(inner, left, right)
            }
        }),
    }
}

/// `(p ? a : b) op y`, if both arms give the same
#[rule]
pub fn over_select(s: &mut Simplifier, operation: &Operation) -> Option<Value> {
    match operation {
        binary(op, chosen @ select(_, _, _), y) => {
            s.nested(|s| s.binary_over_select(op, chosen, &|arm| (arm, y)))
        }
        binary(op, x, chosen @ select(_, _, _)) if !is!(s, x, select(_, _, _)) => {
            s.nested(|s| s.binary_over_select(op, chosen, &|arm| (x, arm)))
        }
        icmp(_, a @ select(_, _, _), b) | fcmp(_, a @ select(_, _, _), b) => {
            s.nested(|s| s.compare_over_select(operation.op, a, b))
        }
        icmp(_, a, b @ select(_, _, _)) | fcmp(_, a, b @ select(_, _, _))
            if !is!(s, a, select(_, _, _)) =>
        {
            s.nested(|s| s.compare_over_select(swapped(operation.op)?, b, a))
        }
    }
}

/// `phi(a, b) op y`, if all entries give the same
#[rule]
pub fn over_phi(s: &mut Simplifier, operation: &Operation) -> Option<Value> {
    match operation {
        binary(_, phi(phi), other) | icmp(_, phi(phi), other) | fcmp(_, phi(phi), other) => {
            s.nested(|s| s.common_result(operation, phi, other, &|entry| [entry, other]))
        }
        binary(_, other, phi(phi)) | icmp(_, other, phi(phi)) | fcmp(_, other, phi(phi))
            if !is!(s, other, phi(_)) =>
        {
            s.nested(|s| s.common_result(operation, phi, other, &|entry| [other, entry]))
        }
    }
}

/// `x op y`, where the branch into this block says that the two are equal
#[rule]
pub fn of_equal_operands(s: &mut Simplifier, operation: &Operation) -> Option<Value> {
    match operation {
        binary(op, x, y)
            if s.nesting == MAX_NESTING && s.facts().implied_by_branch_compare(Eq, x, y)? =>
        {
            match op {
                Sub | Xor | URem | SRem => s.zero(x),
                UDiv | SDiv => s.int(x, ApInt::one(s.width(x))),
                _ => Some(y),
            }
        }
    }
}

impl Simplifier<'_> {
    fn binary_over_select(
        &mut self,
        op: BinOp,
        select: Value,
        operands: &dyn Fn(Value) -> (Value, Value),
    ) -> Option<Value> {
        let (_, yes, no) = self.as_select(select)?;
        let results = [yes, no].map(operands).map(|(x, y)| self.binary(op, x, y));
        match results {
            [x, y] if x == y => x,
            [Some(x), other] | [other, Some(x)] if self.is_free(x) => other,
            [Some(x), Some(y)] => ((x, y) == (yes, no)).then_some(select),
            [Some(known), None] | [None, Some(known)] => {
                // The result for one arm may be just what the other arm would compute.
                let (x, y) = operands(if results[0].is_some() { no } else { yes });
                (is!(self, known, commuted(&op, &x, &y)) && self.flags(known).is_empty())
                    .then_some(known)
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

    /// What `operation` gives for every entry of `phi`, beside `other`.
    fn common_result(
        &mut self,
        operation: &Operation,
        phi: Inst,
        other: Value,
        operands: &dyn Fn(Value) -> [Value; 2],
    ) -> Option<Value> {
        if !self.dominates_phi(other, phi) {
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
            let result = self.with_query(query, |s| {
                s.operation(operation.op, Flags::empty(), operation.ty, &operands(entry))
            })?;
            if *common.get_or_insert(result) != result {
                return None;
            }
        }
        common
    }

    fn compare_over_select(&mut self, op: Op, a: Value, b: Value) -> Option<Value> {
        let (reverse, ty) = (swapped(op)?, self.compare_type(self.ty(a)));
        let (condition, yes, no) = self.as_select(a)?;
        let mut case = |arm: Value, taken: bool| {
            let is = |s: &Self, op, operands| {
                s.op(condition) == Some(op) && s.pair(condition) == operands
            };
            match self.operation(op, Flags::empty(), ty, &[arm, b]) {
                Some(result) if result != condition => Some(result),
                None if !is(self, op, (arm, b)) && !is(self, reverse, (b, arm)) => None,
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
        for (_, op, other) in joins.into_iter().filter(|&(applies, ..)| applies) {
            if implies_poison(self, other, condition)
                && let Some(result) = self.binary(op, condition, other)
            {
                return Some(result);
            }
        }
        (self.is_one(if_false) && self.is_zero(if_true))
            .then(|| self.binary(Xor, condition, if_false))?
    }
}
