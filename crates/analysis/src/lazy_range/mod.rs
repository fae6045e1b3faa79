//! The range of an integer in one block, from the branches that lead there: LLVM's `LazyValueInfo`.

mod edges;

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_ir::{ApInt, BinOp, Block, CastOp, Flags, Inst, Intrinsic, Module, Op, Value};

use crate::pattern::Inspect;
use crate::tracking::declared_range;
use crate::{Conditions, ConstantRange, Query};

/// After this many steps, a question gets the full range for an answer.
const MAX_STEPS: usize = 500;

/// The values that an integer may have.
#[derive(Clone)]
struct Bound {
    /// Empty where no path leads, or only `undef` does.
    range: ConstantRange,
    may_be_undef: bool,
}

impl From<ConstantRange> for Bound {
    fn from(range: ConstantRange) -> Bound {
        Bound { range, may_be_undef: false }
    }
}

impl Bound {
    fn union(&self, other: &Bound) -> Bound {
        Bound {
            range: self.range.union(&other.range),
            may_be_undef: self.may_be_undef || other.may_be_undef,
        }
    }

    fn within(self, range: &ConstantRange) -> Bound {
        match self.range.is_full() {
            true => range.clone().into(),
            false if self.range.single().is_some() => self,
            false => Bound { range: self.range.intersect(range), ..self },
        }
    }

    /// A range that holds even though `undef` may be anything.
    fn certain(self) -> ConstantRange {
        if self.may_be_undef && self.range.single().is_none() {
            ConstantRange::full(self.range.bits())
        } else {
            self.range
        }
    }
}

/// Remembers its answers, so edits to the function must keep the meaning of every value.
pub struct LazyRanges {
    assumptions: Conditions,
    known: FxHashMap<(Value, Block), Bound>,
    /// The open questions. Each waits for the one after it.
    stack: Vec<(Value, Block)>,
    open: FxHashSet<(Value, Block)>,
}

/// The methods that return `None` have put a question on the stack, which must be answered first.
impl LazyRanges {
    pub fn new(assumptions: Conditions) -> LazyRanges {
        LazyRanges {
            assumptions,
            known: FxHashMap::default(),
            stack: Vec::new(),
            open: FxHashSet::default(),
        }
    }

    pub fn assumptions(&self) -> &Conditions {
        &self.assumptions
    }

    /// The range of the integer `value` at `context`.
    pub fn range_at(&mut self, m: &Module, value: Value, context: Inst) -> ConstantRange {
        loop {
            match self.at(m, value, context) {
                Some(bound) => return bound.certain(),
                None => self.solve(m),
            }
        }
    }

    fn solve(&mut self, m: &Module) {
        let first = self.stack[0];
        for _ in 0..MAX_STEPS {
            let Some(&question @ (value, block)) = self.stack.last() else { return };
            if let Some(bound) = self.answer(m, value, block) {
                self.known.insert(question, bound);
                self.open.remove(&question);
                self.stack.pop();
            }
        }
        self.known.entry(first).or_insert_with(|| full(m, first.0).into());
        self.stack.clear();
        self.open.clear();
    }

    fn at(&mut self, m: &Module, value: Value, context: Inst) -> Option<Bound> {
        if value.is_constant() {
            let may_be_undef = m.is_undef_or_poison(value);
            let otherwise =
                if may_be_undef { ConstantRange::empty(m.width(value)) } else { full(m, value) };
            let range = m.as_int(value).map_or(otherwise, |int| exactly(int.clone()));
            return Some(Bound { range, may_be_undef });
        }
        let question = (value, m.block_of(context));
        if let Some(known) = self.known.get(&question).cloned() {
            return Some(self.with_assumptions(m, value, known, context));
        }
        let is_new = self.open.insert(question);
        self.stack.extend(is_new.then_some(question));
        (!is_new).then(|| full(m, value).into())
    }

    /// Those in earlier blocks have been applied on the way here.
    fn with_assumptions(&mut self, m: &Module, value: Value, bound: Bound, context: Inst) -> Bound {
        let query = Query { conditions: Some(&self.assumptions), ..Query::default() };
        let held = query.at(context).facts(m).assumptions(value);
        let mut calls: Vec<Inst> =
            held.filter(|&call| m.block_of(call) == m.block_of(context)).collect();
        if m.find_function("llvm.experimental.guard").is_some() {
            let earlier = std::iter::successors(m.prev_inst(context), |&inst| m.prev_inst(inst));
            calls.extend(
                earlier.filter(|&inst| {
                    m.called_intrinsic(inst) == Some(Intrinsic::EXPERIMENTAL_GUARD)
                }),
            );
        }
        calls.into_iter().fold(bound, |bound, call| {
            bound.within(&self.locally_given(m, value, m.operand(call, 0), true))
        })
    }

    fn answer(&mut self, m: &Module, value: Value, block: Block) -> Option<Bound> {
        match value.as_inst().filter(|&inst| m.block_of(inst) == block) {
            Some(phi) if m[phi].op == Op::Phi => {
                self.merge(m, value, block, m.incoming(phi), Some(phi))
            }
            Some(inst) if m[inst].op == Op::Select => self.of_select(m, inst),
            Some(inst) => self.of_operation(m, inst).map(Bound::from),
            None if m.is_entry_block(block) => Some(declared(m, value).into()),
            None => {
                let sources = m.predecessors(block).filter(|&from| from != block);
                self.merge(m, value, block, sources.map(|from| (value, from)), None)
            }
        }
    }

    fn merge(
        &mut self,
        m: &Module,
        result: Value,
        block: Block,
        entries: impl Iterator<Item = (Value, Block)>,
        phi: Option<Inst>,
    ) -> Option<Bound> {
        let mut merged = Bound::from(ConstantRange::empty(m.width(result)));
        for (value, from) in entries {
            merged = merged.union(&self.on_edge(m, value, from, block, phi)?);
            if merged.range.is_full() {
                break;
            }
        }
        Some(merged)
    }

    fn of_select(&mut self, m: &Module, select: Inst) -> Option<Bound> {
        let (condition, yes, no) = m.as_select(select.into())?;
        let (mut if_true, mut if_false) = (self.at(m, yes, select)?, self.at(m, no, select)?);
        let facts = Query::default().facts(m);
        if !(if_true.range.is_full() && if_false.range.is_full()) {
            let picked = m
                .as_min_max(select.into())
                .map(|(kind, ..)| if_true.range.min_max(kind, &if_false.range));
            let absolute = facts.as_abs_select(select.into()).map(|(negation, negated)| {
                // Not the negation's range: its flags only hold where it is selected.
                let range = if negation == no { &if_true } else { &if_false }.range.abs(false);
                if negated { negate(&range) } else { range }
            });
            if let Some(range) = picked.or(absolute) {
                return Some(Bound { range, ..if_true.union(&if_false) });
            }
        }
        if facts.is_never_undef(condition) {
            if_true = if_true.within(&self.locally_given(m, yes, condition, true));
            if_false = if_false.within(&self.locally_given(m, no, condition, false));
        }
        Some(if_true.union(&if_false))
    }

    /// With a `select` of two constants on one side, each of its cases is worked out alone.
    fn of_binary(
        &mut self,
        m: &Module,
        inst: Inst,
        op: BinOp,
        flags: Flags,
        (left, right): (Value, Value),
    ) -> Option<ConstantRange> {
        let ranges = [self.at(m, left, inst)?.certain(), self.at(m, right, inst)?.certain()];
        let choice =
            [(1, right, left), (0, left, right)].into_iter().find_map(|(side, select, other)| {
                let (condition, yes, no) = m.as_select(select)?;
                let cases = [(true, m.as_int(yes)?), (false, m.as_int(no)?)];
                Query::default()
                    .facts(m)
                    .is_never_undef(condition)
                    .then_some((side, other, condition, cases))
            });
        let Some((side, other, condition, cases)) = choice else {
            return Some(ranges[0].binary(op, flags, &ranges[1]));
        };
        let [if_true, if_false] = cases.map(|(holds, constant)| {
            let mut ranges = ranges.clone();
            ranges[side] = exactly(constant.clone());
            ranges[1 - side] =
                ranges[1 - side].intersect(&self.locally_given(m, other, condition, holds));
            ranges[0].binary(op, flags, &ranges[1])
        });
        Some(if_true.union(&if_false))
    }

    fn of_operation(&mut self, m: &Module, inst: Inst) -> Option<ConstantRange> {
        let (value, operands) = (Value::from(inst), m.operands(inst));
        if let Op::Binary(op) = m[inst].op {
            return self.of_binary(m, inst, op, m[inst].flags, (operands[0], operands[1]));
        }
        let mut range = |operand| self.at(m, operand, inst).map(Bound::certain);
        Some(match m[inst].op {
            Op::Cast(CastOp::Trunc) if m[inst].flags.contains(Flags::NUW) => {
                let kept =
                    ConstantRange::full(m.width(value)).cast(CastOp::ZExt, m.width(operands[0]));
                range(operands[0])?.intersect(&kept).cast(CastOp::Trunc, m.width(value))
            }
            Op::Cast(op @ (CastOp::Trunc | CastOp::ZExt | CastOp::SExt)) => {
                range(operands[0])?.cast(op, m.width(value))
            }
            Op::ExtractValue(path) if m[path] == [0] => {
                match Query::default().facts(m).as_checked_arithmetic(operands[0]) {
                    Some((op, _, left, right)) => {
                        self.of_binary(m, inst, op, Flags::empty(), (left, right))?
                    }
                    None => full(m, value),
                }
            }
            Op::Call(_) => {
                let integers = m.call_args(inst).iter().all(|&arg| m.is_int(m.ty(arg)));
                let Some(intrinsic) = m.called_intrinsic(inst).filter(|_| integers) else {
                    return Some(declared(m, value));
                };
                let args: Vec<_> =
                    m.call_args(inst).iter().map(|&arg| range(arg)).collect::<Option<_>>()?;
                let computed = ConstantRange::of_intrinsic(intrinsic, &args);
                computed.unwrap_or(full(m, value)).intersect(&declared(m, value))
            }
            _ => declared(m, value),
        })
    }
}

fn full(m: &Module, value: Value) -> ConstantRange {
    ConstantRange::full(m.width(value))
}

fn exactly(value: ApInt) -> ConstantRange {
    ConstantRange::inclusive(value.clone(), value)
}

fn negate(range: &ConstantRange) -> ConstantRange {
    exactly(ApInt::zero(range.bits())).binary(BinOp::Sub, Flags::empty(), range)
}

fn declared(m: &Module, value: Value) -> ConstantRange {
    declared_range(m, value).unwrap_or_else(|| full(m, value))
}
