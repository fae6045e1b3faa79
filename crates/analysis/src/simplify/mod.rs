//! Finds an existing value or a constant that an instruction equals. No instruction is created.
//!
//! Some rules ask whether a related expression would simplify. As in LLVM, such questions nest
//! three deep.

mod algebra;
mod arithmetic;
mod calls;
mod division;
mod fcmp;
mod float;
mod icmp;
mod icmp_operands;
mod logic;
mod logic_compare;
mod others;
mod select;
mod substitute;
mod vector;

use std::ops::Deref;

use wavepass_ir::{BinOp, Flags, Inst, IntPredicate, Module, Op, Type, Value, Values};

pub use self::substitute::simplify_with_replacement;
pub use self::vector::scalar_in_lane;
use crate::fold::{fold_load, fold_operation};
use crate::pattern::Inspect;
use crate::{Facts, Query};

const MAX_NESTING: u32 = 3;

/// What every file of rules needs.
mod prelude {
    pub use wavepass_ir::BinOp::{self, *};
    pub use wavepass_ir::IntPredicate::{self, *};
    pub use wavepass_ir::{ApInt, Flags, Intrinsic, Op, Type, Value, Values};

    pub(super) use super::{Simplifier, both_ways};
    pub use crate::pattern::Inspect;
    pub use crate::{find, find_ints, is};
}

/// A simpler value that `inst` may be replaced with.
pub fn simplify_inst(m: &mut Module, inst: Inst, query: &Query<'_>) -> Option<Value> {
    let operands = Values::from_slice(m.operands(inst));
    let result = simplify_with_operands(m, inst, &operands, query)?;
    // Only in unreachable code can an instruction equal itself.
    Some(if result == inst { m.poison(m.ty(inst)) } else { result })
}

/// What `inst` would simplify to, if it had these operands.
pub fn simplify_with_operands(
    m: &mut Module,
    inst: Inst,
    operands: &[Value],
    query: &Query<'_>,
) -> Option<Value> {
    let query = query.at(query.context.unwrap_or(inst));
    Simplifier { m, query, nesting: MAX_NESTING }.inst(inst, operands)
}

/// The same for an operation that is not an instruction yet, other than a phi, a load or a call.
pub fn simplify_op(
    m: &mut Module,
    op: Op,
    flags: Flags,
    ty: Type,
    operands: &[Value],
    query: &Query<'_>,
) -> Option<Value> {
    Simplifier { m, query: *query, nesting: MAX_NESTING }.operation(op, flags, ty, operands)
}

struct Simplifier<'a> {
    m: &'a mut Module,
    query: Query<'a>,
    /// How many more questions may nest.
    nesting: u32,
}

impl Deref for Simplifier<'_> {
    type Target = Module;

    fn deref(&self) -> &Module {
        self.m
    }
}

fn both_ways(
    a: Value,
    b: Value,
    mut rule: impl FnMut(Value, Value) -> Option<Value>,
) -> Option<Value> {
    [(a, b), (b, a)].into_iter().find_map(|(x, y)| rule(x, y))
}

impl Simplifier<'_> {
    fn inst(&mut self, inst: Inst, operands: &[Value]) -> Option<Value> {
        let (op, ty) = (self[inst].op, self.ty(inst));
        match op {
            Op::Phi => self.phi(inst, operands),
            Op::Call(_) => self.call(inst, operands),
            Op::Load(access) if !access.volatile => fold_load(self.m, operands[0], ty),
            _ => {
                let trusted = if self.query.ignore_flags { Flags::FAST } else { Flags::all() };
                self.operation(op, self[inst].flags & trusted, ty, operands)
            }
        }
    }

    fn operation(&mut self, op: Op, flags: Flags, ty: Type, operands: &[Value]) -> Option<Value> {
        match (op, operands) {
            (Op::Binary(op), &[a, b]) => self.flagged_binary(op, flags, a, b),
            (Op::FNeg, &[x]) => self.fold(op, ty, operands).or_else(|| self.as_fneg(x)),
            (Op::ICmp(predicate), &[a, b]) => self.icmp(predicate, a, b),
            (Op::FCmp(predicate), &[a, b]) => self.fcmp(predicate, flags, a, b),
            (Op::Select, &[condition, yes, no]) => self.select(condition, yes, no),
            (Op::Cast(op), &[x]) => self.cast(op, x, ty),
            (Op::Gep(source), _) => self.gep(source, flags, operands),
            (Op::Freeze, &[x]) => self.facts().is_well_defined(x).then_some(x),
            (Op::ExtractElement, &[vector, index]) => self.extract_element(vector, index),
            (Op::InsertElement, &[vector, lane, index]) => self.insert_element(vector, lane, index),
            (Op::ShuffleVector(mask), &[a, b]) => self.shuffle(a, b, self[mask].to_vec(), ty),
            (Op::ExtractValue(path), &[whole]) => {
                self.fold(op, ty, operands).or_else(|| self.extract_value(whole, path))
            }
            (Op::InsertValue(path), &[whole, part]) => {
                self.fold(op, ty, operands).or_else(|| self.insert_value(whole, part, path))
            }
            _ => None,
        }
    }

    fn binary(&mut self, op: BinOp, a: Value, b: Value) -> Option<Value> {
        self.flagged_binary(op, Flags::empty(), a, b)
    }

    fn flagged_binary(&mut self, op: BinOp, flags: Flags, a: Value, b: Value) -> Option<Value> {
        if op.is_float() {
            return self.float_binary(op, flags, a, b, float::Environment::DEFAULT);
        }
        if let Some(folded) = self.fold(Op::Binary(op), self.ty(a), &[a, b]) {
            return Some(folded);
        }
        let (a, b) = if a.is_constant() && op.is_commutative() { (b, a) } else { (a, b) };
        if let Some(poison) = [a, b].into_iter().find(|&x| self.is_poison(x)) {
            return Some(poison);
        }
        match op {
            BinOp::Add => self.add(flags, a, b),
            BinOp::Sub => self.sub(flags, a, b),
            BinOp::Mul => self.mul(flags, a, b),
            BinOp::And => self.and(a, b),
            BinOp::Or => self.or(a, b),
            BinOp::Xor => self.xor(a, b),
            BinOp::Shl | BinOp::LShr | BinOp::AShr => self.shift(op, flags, a, b),
            _ => self.divide(op, flags, a, b),
        }
    }

    /// Asks a nested question, if there is room for one.
    fn nested<T>(&mut self, ask: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.nesting = self.nesting.checked_sub(1)?;
        let answer = ask(self);
        self.nesting += 1;
        answer
    }

    fn with_query<T>(&mut self, query: Query<'_>, ask: impl FnOnce(&mut Simplifier) -> T) -> T {
        ask(&mut Simplifier { m: self.m, query, nesting: self.nesting })
    }

    fn proves(&mut self, predicate: IntPredicate, a: Value, b: Value) -> bool {
        self.icmp(predicate, a, b).is_some_and(|result| self.is_all_ones(result))
    }

    fn facts(&self) -> Facts<'_> {
        self.query.facts(self.m)
    }

    fn fold(&mut self, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
        fold_operation(self.m, op, Flags::empty(), ty, operands)
    }

    /// Whether `value` is undefined, and so may be taken for any value.
    fn is_free(&self, value: Value) -> bool {
        !self.query.fixed_undef && self.is_undef_like(value)
    }

    fn zero(&mut self, like: Value) -> Option<Value> {
        Some(self.m.null(self.m.ty(like)))
    }

    fn ones(&mut self, like: Value) -> Option<Value> {
        Some(self.m.all_ones(self.m.ty(like)))
    }

    fn int(&mut self, like: Value, int: wavepass_ir::ApInt) -> Option<Value> {
        Some(self.m.const_int(self.m.ty(like), int))
    }

    fn poison(&mut self, like: Value) -> Option<Value> {
        Some(self.m.poison(self.m.ty(like)))
    }

    /// The result of comparing values like `operand`.
    fn verdict(&mut self, operand: Value, holds: bool) -> Option<Value> {
        Some(self.m.const_bool(self.m.ty(operand), holds))
    }

    fn is_bool(&self, value: Value) -> bool {
        self.is_bool_like(self.ty(value))
    }
}
