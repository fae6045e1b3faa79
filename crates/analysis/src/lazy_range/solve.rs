//! Works out a value in a block, from its operands or from the predecessors.
//!
//! A method that returns `None` has put a question on the stack, which must be answered first.

use rustc_hash::FxHashSet;
use wavepass_ir::{
    ApInt, AttrKind, AttrPlace, BinOp, Block, CastOp, Flags, Inst, Intrinsic, Module, Op, Value,
};

use super::LazyRanges;
use crate::pattern::{Inspect, MinMax, is};
use crate::tracking::{is_null_defined, range_by_attributes_first, underlying_object};
use crate::{Belief, ConstantRange, Query};

/// After this many steps, a question gets "anything" for an answer.
const MAX_STEPS: usize = 500;

impl LazyRanges {
    pub(super) fn solve(&mut self, m: &Module) {
        let first = self.stack[0];
        for _ in 0..MAX_STEPS {
            let Some(&question @ (value, block)) = self.stack.last() else { return };
            if let Some(belief) = self.answer(m, value, block) {
                self.remember(value, block, belief);
                self.open.remove(&question);
                self.stack.pop();
            }
        }
        if !self.stack.is_empty() {
            self.remember(first.0, first.1, Belief::Overdefined);
        }
        self.stack.clear();
        self.open.clear();
    }

    /// `value` in the block of `context`.
    pub(super) fn at(&mut self, m: &Module, value: Value, context: Inst) -> Option<Belief> {
        if value.is_constant() {
            return Some(Belief::of_constant(m, value));
        }
        let block = m.block_of(context);
        if let Some(known) = self.recall(value, block) {
            return Some(self.with_assumptions(m, value, known, context));
        }
        let is_new = self.open.insert((value, block));
        self.stack.extend(is_new.then_some((value, block)));
        (!is_new).then_some(Belief::Overdefined)
    }

    pub(super) fn operand(&mut self, m: &Module, value: Value, at: Inst) -> Option<ConstantRange> {
        Some(self.at(m, value, at)?.range(m, m.width(value)))
    }

    /// Those in earlier blocks have been applied on the way here.
    pub(super) fn with_assumptions(
        &mut self,
        m: &Module,
        value: Value,
        mut belief: Belief,
        context: Inst,
    ) -> Belief {
        let block = m.block_of(context);
        let query = Query { conditions: Some(&self.assumptions), ..Query::default() };
        let held = query.at(context).facts(m).assumptions(value);
        let mut calls: Vec<Inst> = held.filter(|&call| m.block_of(call) == block).collect();
        if self.has_guards {
            let earlier = std::iter::successors(m.prev_inst(context), |&inst| m.prev_inst(inst));
            let guard = Some(Intrinsic::EXPERIMENTAL_GUARD);
            calls.extend(earlier.filter(|&inst| m.called_intrinsic(inst) == guard));
        }
        for call in calls {
            belief = belief.meet(self.locally_given(m, value, m.operand(call, 0), true));
        }
        let is_last = m[context].op.is_terminator();
        if belief.is_overdefined() && is_last && self.is_accessed(m, value, block) {
            return Belief::NotNull;
        }
        belief
    }

    fn is_accessed(&mut self, m: &Module, pointer: Value, block: Block) -> bool {
        if !m.is_ptr(m.ty(pointer)) || is_null_defined(m, m.function_of(block), m.ty(pointer)) {
            return false;
        }
        let accessed = &mut self.blocks.entry(block).or_default().accessed;
        let accessed = accessed.get_or_insert_with(|| accessed_in(m, block));
        accessed.contains(&m.strip_in_bounds_offsets(pointer))
    }

    fn answer(&mut self, m: &Module, value: Value, block: Block) -> Option<Belief> {
        let ty = m.ty(value);
        match value.as_inst().filter(|&inst| m.block_of(inst) == block) {
            Some(phi) if m[phi].op == Op::Phi => {
                self.merge(m, block, &mut m.incoming(phi), Some(phi))
            }
            Some(inst) if m[inst].op == Op::Select => self.of_select(m, inst),
            Some(_) if m.is_ptr(ty) && Query::default().facts(m).is_non_zero(value) => {
                Some(Belief::NotNull)
            }
            Some(inst) if m.is_int_like(ty) => self.of_operation(m, inst),
            Some(_) => Some(Belief::Overdefined),
            None if m.is_entry_block(block) => Some(declared(m, value)),
            None => {
                let sources = m.predecessors(block).filter(|&from| from != block);
                self.merge(m, block, &mut sources.map(|from| (value, from)), None)
            }
        }
    }

    fn merge(
        &mut self,
        m: &Module,
        block: Block,
        entries: &mut dyn Iterator<Item = (Value, Block)>,
        phi: Option<Inst>,
    ) -> Option<Belief> {
        let mut merged = Belief::Unknown;
        for (value, from) in entries {
            merged = merged.join(m, &self.along(m, value, from, block, phi)?);
            if merged.is_overdefined() {
                break;
            }
        }
        Some(merged)
    }

    fn of_select(&mut self, m: &Module, select: Inst) -> Option<Belief> {
        let (value, (condition, yes, no)) = (select.into(), m.as_select(select.into())?);
        let (mut if_true, mut if_false) = (self.at(m, yes, select)?, self.at(m, no, select)?);
        if if_true.is_range() || if_false.is_range() {
            let range = |belief: &Belief| belief.range(m, m.width(value));
            if let Some(kind) = extreme_of_arms(m, value) {
                let or_undef = if_true.includes_undef() || if_false.includes_undef();
                let picked = range(&if_true).min_max(kind, &range(&if_false));
                return Some(Belief::within(picked, or_undef));
            }
            if let Some((negation, negated)) = Query::default().facts(m).as_abs_select(value) {
                // Not the negation's range: its flags only hold where it is selected.
                let plain = if negation == no { &if_true } else { &if_false };
                let absolute = range(plain).abs(false);
                return Some(match negated {
                    true => Belief::within(negate(&absolute), if_false.includes_undef()),
                    false => Belief::within(absolute, plain.includes_undef()),
                });
            }
        }
        let [when_true, when_false] = [(yes, true), (no, false)]
            .map(|(arm, holds)| self.locally_given(m, arm, condition, holds));
        if !(when_true.is_overdefined() && when_false.is_overdefined())
            && self.is_decided(m, condition)
        {
            (if_true, if_false) = (if_true.meet(when_true), if_false.meet(when_false));
        }
        Some(if_true.join(m, &if_false))
    }

    /// Whether all users of `condition` see the same outcome. It is slow, so ask it last.
    pub(super) fn is_decided(&self, m: &Module, condition: Value) -> bool {
        Query::default().facts(m).is_never_undef(condition)
    }

    /// With a `select` of two constants on one side, each of its cases is worked out alone.
    fn of_binary(
        &mut self,
        m: &Module,
        inst: Inst,
        (op, flags): (BinOp, Flags),
        operands: [Value; 2],
    ) -> Option<Belief> {
        let bits = m.width(operands[0]);
        let mut ranges = [(); 2].map(|()| ConstantRange::full(bits));
        for side in 0..2 {
            ranges[side] = self.operand(m, operands[side], inst)?;
            if let Some((condition, yes, no)) = m.as_select(operands[1 - side])
                && yes.is_constant()
                && no.is_constant()
                && self.is_decided(m, condition)
            {
                let [if_true, if_false] = [(true, yes), (false, no)].map(|(holds, constant)| {
                    let given = self.locally_given(m, operands[side], condition, holds);
                    let mut ranges = ranges.clone();
                    ranges[side] = ranges[side].intersect(&given.range(m, bits));
                    ranges[1 - side] = Belief::of_constant(m, constant).range(m, bits);
                    ranges[0].binary(op, flags, &ranges[1])
                });
                return Some(if_true.union(&if_false).into());
            }
        }
        Some(ranges[0].binary(op, flags, &ranges[1]).into())
    }

    fn of_operation(&mut self, m: &Module, inst: Inst) -> Option<Belief> {
        let (value, operands) = (Value::from(inst), m.operands(inst));
        match m[inst].op {
            Op::Binary(op) => {
                self.of_binary(m, inst, (op, m[inst].flags), [operands[0], operands[1]])
            }
            Op::Cast(CastOp::Trunc | CastOp::ZExt | CastOp::SExt) => {
                Some(resized(m, value, &self.operand(m, operands[0], inst)?))
            }
            Op::InsertElement => {
                let (lane, rest) = (self.at(m, operands[1], inst)?, self.at(m, operands[0], inst)?);
                Some(match lane {
                    Belief::Constant(_) => Belief::Overdefined,
                    _ => lane.join(m, &rest),
                })
            }
            Op::ExtractValue(path) => {
                match Query::default().facts(m).as_checked_arithmetic(operands[0]) {
                    Some((op, _, left, right)) if m[path] == [0] => {
                        self.of_binary(m, inst, (op, Flags::empty()), [left, right])
                    }
                    _ => match inserted(m, operands[0], &m[path]) {
                        Some(part) => self.at(m, part, inst),
                        None => Some(Belief::Overdefined),
                    },
                }
            }
            Op::Call(_) if m.called_intrinsic(inst).is_some_and(is_modelled) => {
                let mut args = Vec::new();
                for &arg in m.call_args(inst) {
                    args.push(self.operand(m, arg, inst)?);
                }
                let computed = ConstantRange::of_intrinsic(m.called_intrinsic(inst)?, &args);
                Some(computed.map_or(Belief::Overdefined, Belief::from).meet(declared(m, value)))
            }
            _ => Some(declared(m, value)),
        }
    }
}

/// The minimum or maximum of its arms that `select` is, also where it compares something else.
fn extreme_of_arms(m: &Module, select: Value) -> Option<MinMax> {
    if let Some((kind, ..)) = m.as_min_max(select) {
        return Some(kind);
    }
    let (condition, yes, no) = m.as_select(select)?;
    let (predicate, x, y) = m.as_icmp(condition)?;
    let is_complement = |arm: Value, of: Value| {
        is!(m, arm, not(&of)) || m.as_int(arm).zip(m.as_int(of)).is_some_and(|(a, b)| a.not() == *b)
    };
    let kind = MinMax::of_predicate(predicate).filter(|_| !predicate.is_true_when_equal())?;
    // `x < low ? low : min(x, high)`
    let is_clamp = |(inner, of, bound): (MinMax, Value, Value)| {
        let are_ordered =
            m.as_int(y).zip(m.as_int(bound)).is_some_and(|(a, b)| predicate.holds(a, b));
        yes == y && inner == kind && of == x && are_ordered
    };
    if (is_complement(yes, x) && is_complement(no, y)) || m.as_min_max(no).is_some_and(is_clamp) {
        return Some(kind.inverse());
    }
    (is_complement(yes, y) && is_complement(no, x)).then_some(kind)
}

fn is_modelled(intrinsic: Intrinsic) -> bool {
    use Intrinsic as I;
    MinMax::of_intrinsic(intrinsic).is_some()
        || matches!(intrinsic, I::UADD_SAT | I::SADD_SAT | I::USUB_SAT | I::SSUB_SAT)
        || matches!(intrinsic, I::ABS | I::CTLZ | I::CTTZ | I::CTPOP)
}

/// The result of `cast`, a truncation or an extension, whose operand is in `source`.
pub(super) fn resized(m: &Module, cast: Value, source: &ConstantRange) -> Belief {
    let Some((op, _)) = m.as_cast(cast) else { return Belief::Overdefined };
    if op == CastOp::Trunc && m.has_flags(cast, Flags::NUW) {
        let kept = ConstantRange::full(m.width(cast)).cast(CastOp::ZExt, source.bits());
        let zero = ApInt::zero(source.bits());
        let pieces = match source.wraps() {
            true => [(&source.lower, &zero), (&zero, &source.upper)]
                .map(|(lower, upper)| ConstantRange::new(lower.clone(), upper.clone())),
            false => [source.clone(), ConstantRange::empty(source.bits())],
        };
        let [top, bottom] = pieces.map(|piece| piece.intersect(&kept).cast(op, m.width(cast)));
        return top.union(&bottom).into();
    }
    source.cast(op, m.width(cast)).into()
}

/// What a chain of `insertvalue`s has put at `path`.
fn inserted(m: &Module, mut aggregate: Value, path: &[u32]) -> Option<Value> {
    if let (&[index], true) = (path, aggregate.as_const().is_some()) {
        return m.operands(aggregate).get(index as usize).copied();
    }
    // Unreachable code may insert into its own result.
    for _ in 0..MAX_STEPS {
        let Op::InsertValue(at) = m.op(aggregate)? else { return None };
        if m[at].iter().zip(path).all(|(a, b)| a == b) {
            return (m[at].len() == path.len()).then(|| m.operand(aggregate, 1));
        }
        aggregate = m.operand(aggregate, 0);
    }
    None
}

fn accessed_in(m: &Module, block: Block) -> FxHashSet<Value> {
    use Intrinsic as I;
    let mut accessed = FxHashSet::default();
    let mut add = |pointer: Value, base: fn(&Module, Value) -> Value| {
        if m.is_ptr(m.ty(pointer)) && m.address_space(m.ty(pointer)) == Some(0) {
            accessed.insert(base(m, pointer));
        }
    };
    for inst in m.insts(block) {
        match (m[inst].op, m.called_intrinsic(inst)) {
            (Op::Load(_), _) => add(m.operand(inst, 0), underlying_object),
            (Op::Store(_), _) => add(m.operand(inst, 1), underlying_object),
            (_, Some(I::MEMCPY | I::MEMCPY_INLINE | I::MEMMOVE | I::MEMSET | I::MEMSET_INLINE)) => {
                let args = m.call_args(inst);
                if m.is_null(args[3]) && m.as_int(args[2]).is_some_and(|size| !size.is_zero()) {
                    args[..2].iter().for_each(|&pointer| add(pointer, underlying_object));
                }
            }
            (Op::Call(_) | Op::Invoke(_) | Op::CallBr(_), _) => {
                for (index, &arg) in m.call_args(inst).iter().enumerate() {
                    let has = |kind| m.call_has_attr_at(inst, AttrPlace::Param(index), kind);
                    if m.is_ptr(m.ty(arg))
                        && (has(AttrKind::Dereferenceable)
                            || has(AttrKind::NonNull) && has(AttrKind::NoUndef))
                    {
                        add(arg, Module::strip_in_bounds_offsets);
                    }
                }
            }
            _ => {}
        }
    }
    accessed
}

fn negate(range: &ConstantRange) -> ConstantRange {
    let zero = ConstantRange::from(ApInt::zero(range.bits()));
    zero.binary(BinOp::Sub, Flags::empty(), range)
}

/// What attributes or metadata say. LLVM does not read `!range` on a vector.
pub(super) fn declared(m: &Module, value: Value) -> Belief {
    let is_vector_load = matches!(m.op(value), Some(Op::Load(_))) && m.is_vector(m.ty(value));
    let is_integer = m.is_int_like(m.ty(value)) && !is_vector_load;
    is_integer
        .then(|| range_by_attributes_first(m, value))
        .flatten()
        .map_or(Belief::Overdefined, Belief::from)
}
