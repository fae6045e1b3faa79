//! Finds an existing value or a constant that an instruction equals. No instruction is created.
//!
//! A rule takes an [`Operation`], which need not be an instruction: some rules ask whether a related
//! expression would simplify. As in LLVM, such questions nest three deep.

mod algebra;
mod calls;
mod compare;
mod float;
mod integer;
mod others;
mod select;
mod substitute;
mod vector;

use std::ops::{ControlFlow, Deref};

use wavepass_ir::{Inst, Module, TailKind};

use self::prelude::*;
pub use self::substitute::simplify_with_replacement;
pub use self::vector::scalar_in_lane;
use crate::fold::{Environment, fold_fcmp, fold_float_binary, fold_operation};
use crate::pattern::{Keys, RuleList, Subject};
use crate::{Facts, Query};

const MAX_NESTING: u32 = 3;

/// What every file of rules needs.
mod prelude {
    pub use wavepass_ir::BinOp::{self, *};
    pub use wavepass_ir::IntPredicate::{self, *};
    pub use wavepass_ir::{ApInt, Flags, Intrinsic, Op, Type, Value, Values};

    pub(super) use super::{Operation, Rules, Simplifier, both_ways};
    pub use crate::pattern::{Inspect, find, is, rule};
    pub use crate::rules;
}

/// A simpler value that `inst` may be replaced with.
pub fn simplify_inst(m: &mut Module, inst: Inst, query: &Query<'_>) -> Option<Value> {
    simplify_by_rule(m, inst, query).map(|(value, _)| value)
}

/// The same, with the name of the rule that found it.
pub fn simplify_by_rule(
    m: &mut Module,
    inst: Inst,
    query: &Query<'_>,
) -> Option<(Value, &'static str)> {
    let operands = Values::from_slice(m.operands(inst));
    let mut s = Simplifier::new(m, query.at(query.context.unwrap_or(inst)));
    let (result, rule) = (s.inst(inst, &operands)?, s.rule);
    // Only in unreachable code can an instruction equal itself.
    Some((if result == inst { m.poison(m.ty(inst)) } else { result }, rule))
}

/// What `inst` would simplify to, if it had these operands.
pub fn simplify_with_operands(
    m: &mut Module,
    inst: Inst,
    operands: &[Value],
    query: &Query<'_>,
) -> Option<Value> {
    Simplifier::new(m, query.at(query.context.unwrap_or(inst))).inst(inst, operands)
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
    Simplifier::new(m, *query).operation(op, flags, ty, operands)
}

/// What a rule is asked about. A constant stands on the right, where it may change sides.
#[derive(Clone, Copy)]
pub(crate) struct Operation<'a> {
    op: Op,
    flags: Flags,
    ty: Type,
    operands: &'a [Value],
    /// The instruction that would have these operands, if there is one.
    inst: Option<Inst>,
    environment: Environment,
}

impl<'a> Operation<'a> {
    fn new(op: Op, flags: Flags, ty: Type, operands: &'a [Value]) -> Self {
        Operation { op, flags, ty, operands, inst: None, environment: Environment::DEFAULT }
    }
}

impl Subject for &Operation<'_> {
    fn op(self, _: &Module) -> Option<Op> {
        Some(self.op)
    }

    fn flags(self, _: &Module) -> Flags {
        self.flags
    }

    fn ty(self, _: &Module) -> Type {
        self.ty
    }

    fn with_operands<T>(self, _: &Module, read: impl FnOnce(&[Value]) -> T) -> T {
        read(self.operands)
    }
}

pub(crate) type Rules = RuleList<fn(&mut Simplifier, &Operation) -> Option<Value>>;

fn rules_for(op: Op) -> Option<&'static Rules> {
    Some(match op {
        Op::Binary(Add) => &integer::arithmetic::ADD,
        Op::Binary(Sub) => &integer::arithmetic::SUB,
        Op::Binary(Mul) => &integer::arithmetic::MUL,
        Op::Binary(UDiv | SDiv | URem | SRem) => &integer::division::RULES,
        Op::Binary(Shl | LShr | AShr) => &integer::shifts::RULES,
        Op::Binary(And) => &integer::logic::AND,
        Op::Binary(Or) => &integer::logic::OR,
        Op::Binary(Xor) => &integer::logic::XOR,
        Op::Binary(_) | Op::FNeg => &float::RULES,
        Op::ICmp(_) => &compare::icmp::RULES,
        Op::FCmp(_) => &compare::fcmp::RULES,
        Op::Select => &select::RULES,
        Op::Call(site) if site.tail != Some(TailKind::MustTail) => &calls::RULES,
        Op::ExtractElement
        | Op::InsertElement
        | Op::ShuffleVector(_)
        | Op::ExtractValue(_)
        | Op::InsertValue(_) => &vector::RULES,
        Op::Cast(_) | Op::Gep(_) | Op::Phi | Op::Freeze | Op::Load(_) => &others::RULES,
        _ => return None,
    })
}

pub(crate) struct Simplifier<'a> {
    m: &'a mut Module,
    query: Query<'a>,
    /// How many more questions may nest.
    nesting: u32,
    /// The rule that applied last, which is the outermost.
    rule: &'static str,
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

impl<'a> Simplifier<'a> {
    fn new(m: &'a mut Module, query: Query<'a>) -> Self {
        Simplifier { m, query, nesting: MAX_NESTING, rule: "" }
    }

    fn inst(&mut self, inst: Inst, operands: &[Value]) -> Option<Value> {
        if self.ty(inst) == Type::VOID {
            return None;
        }
        let trusted = if self.query.ignore_flags { Flags::FAST } else { Flags::all() };
        let operation =
            Operation::new(self[inst].op, self[inst].flags & trusted, self.ty(inst), operands);
        self.simplify(Operation { inst: Some(inst), ..operation })
    }

    fn operation(&mut self, op: Op, flags: Flags, ty: Type, operands: &[Value]) -> Option<Value> {
        self.simplify(Operation::new(op, flags, ty, operands))
    }

    fn binary(&mut self, op: BinOp, a: Value, b: Value) -> Option<Value> {
        self.operation(Op::Binary(op), Flags::empty(), self.ty(a), &[a, b])
    }

    fn icmp(&mut self, predicate: IntPredicate, a: Value, b: Value) -> Option<Value> {
        self.operation(Op::ICmp(predicate), Flags::empty(), self.compare_type(self.ty(a)), &[a, b])
    }

    fn simplify(&mut self, operation: Operation) -> Option<Value> {
        if operation.operands.iter().all(|operand| operand.is_constant())
            && let ControlFlow::Break(folded) = self.fold_constants(&operation)
        {
            self.rule = "fold_constants";
            return folded;
        }
        if let &[a, b] = operation.operands
            && a.is_constant()
            && !b.is_constant()
            && let Some(op) = swapped(operation.op)
        {
            return self.apply(rules_for(op)?, &Operation { op, operands: &[b, a], ..operation });
        }
        self.apply(rules_for(operation.op)?, &operation)
    }

    /// Some operations on constants are left as they are if they do not fold, as when the denormal
    /// mode is known only at run time. Others go on to their rules.
    fn fold_constants(&mut self, operation: &Operation) -> ControlFlow<Option<Value>> {
        let (&Operation { op, ty, operands, .. }, context) = (operation, self.query.context);
        ControlFlow::Break(match (op, operands) {
            (Op::Binary(op), &[a, b]) if op.is_float() => {
                fold_float_binary(self.m, op, a, b, context)
            }
            (Op::FCmp(predicate), &[a, b]) => fold_fcmp(self.m, predicate, a, b, context),
            (Op::ICmp(_) | Op::Cast(_) | Op::ExtractElement, _) => self.fold(op, ty, operands),
            (
                Op::Binary(_)
                | Op::FNeg
                | Op::Select
                | Op::InsertElement
                | Op::ExtractValue(_)
                | Op::InsertValue(_),
                _,
            ) if let Some(folded) = self.fold(op, ty, operands) => Some(folded),
            _ => return ControlFlow::Continue(()),
        })
    }

    fn apply(&mut self, rules: &Rules, operation: &Operation) -> Option<Value> {
        rules.candidates(Keys::of(self.m, operation)).find_map(|rule| {
            let result = (rule.apply)(self, operation)?;
            self.rule = rule.name;
            Some(result)
        })
    }

    /// Asks a nested question, if there is room for one.
    fn nested<T>(&mut self, ask: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.nesting = self.nesting.checked_sub(1)?;
        let answer = ask(self);
        self.nesting += 1;
        answer
    }

    /// Asks a question in which `undef` must not be taken for whichever value is convenient.
    fn with_fixed_undef<T>(&mut self, ask: impl FnOnce(&mut Simplifier) -> T) -> T {
        self.with_query(Query { fixed_undef: true, ..self.query }, ask)
    }

    fn with_query<T>(&mut self, query: Query<'_>, ask: impl FnOnce(&mut Simplifier) -> T) -> T {
        ask(&mut Simplifier { m: self.m, query, nesting: self.nesting, rule: "" })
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

    /// Whether the flags of the operands may be relied on.
    fn trusts_flags(&self) -> bool {
        !self.query.ignore_flags
    }

    fn zero(&mut self, like: Value) -> Option<Value> {
        Some(self.m.null(self.m.ty(like)))
    }

    fn ones(&mut self, like: Value) -> Option<Value> {
        Some(self.m.all_ones(self.m.ty(like)))
    }

    fn int(&mut self, like: Value, int: ApInt) -> Option<Value> {
        Some(self.m.const_int(self.m.ty(like), int))
    }

    fn poison(&mut self, like: Value) -> Option<Value> {
        Some(self.m.poison(self.m.ty(like)))
    }

    /// The result of comparing values like `operand`.
    fn verdict(&mut self, operand: Value, holds: bool) -> Option<Value> {
        Some(self.m.const_bool(self.m.ty(operand), holds))
    }
}

/// The operation that gives the same result with its two operands exchanged.
fn swapped(op: Op) -> Option<Op> {
    match op {
        Op::Binary(binary) => binary.is_commutative().then_some(op),
        Op::ICmp(predicate) => Some(Op::ICmp(predicate.swapped())),
        Op::FCmp(predicate) => Some(Op::FCmp(predicate.swapped())),
        _ => None,
    }
}
