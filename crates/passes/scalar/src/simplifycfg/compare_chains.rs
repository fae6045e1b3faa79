//! `br (x == 1 || x == 5 || ...)` becomes a switch on `x`.

use rustc_hash::FxHashSet;
use wavepass_analysis::pattern::{Inspect, find};
use wavepass_analysis::{ConstantRange, Query};
use wavepass_ir::{ApInt, Arrange, BinOp, Block, Builder, Inst, Module, Op, Position, Value};
use wavepass_transform::add_edge;

use super::edges::{as_integer, case_number, erase_terminator};
use super::{Next, Simplifier, require};

/// A test for a range counts as this many cases at most.
const MAX_RANGE: u64 = 8;

/// A tree of `||`, whose tests hold for a few constants, or of `&&`, whose tests fail for them.
struct Chain {
    is_any: bool,
    value: Option<Value>,
    constants: Vec<ApInt>,
    tests: usize,
    /// One operand that is something else.
    extra: Option<Value>,
}

fn logical_operands(m: &Module, value: Value, is_any: bool) -> Option<[Value; 2]> {
    match (m.op(value)?, m.operands(value), is_any) {
        (Op::Binary(BinOp::Or), &[a, b], true) | (Op::Select, &[a, Value::TRUE, b], true) => {
            Some([a, b])
        }
        (Op::Binary(BinOp::And), &[a, b], false) | (Op::Select, &[a, b, Value::FALSE], false) => {
            Some([a, b])
        }
        _ => None,
    }
}

impl Chain {
    /// With `skip_first`, the first test is taken to be the extra operand.
    fn of(m: &Module, root: Value, mut skip_first: bool) -> Option<Chain> {
        let is_any = [true, false]
            .into_iter()
            .find(|&is_any| logical_operands(m, root, is_any).is_some())?;
        let mut chain = Chain { is_any, value: None, constants: Vec::new(), tests: 0, extra: None };
        let (mut stack, mut seen) = (vec![root], FxHashSet::default());
        while let Some(operand) = stack.pop() {
            if let Some([a, b]) = logical_operands(m, operand, is_any) {
                stack.extend([b, a].into_iter().filter(|&next| seen.insert(next)));
                continue;
            }
            let test = chain.test(m, operand).filter(|_| !std::mem::take(&mut skip_first));
            match test.filter(|(value, _)| chain.value.is_none_or(|known| known == *value)) {
                Some((value, constants)) => {
                    chain.value = Some(value);
                    chain.constants.extend(constants);
                    chain.tests += 1;
                }
                None => require(chain.extra.replace(operand).is_none())?,
            }
        }
        Some(chain)
    }

    /// The value that `test` looks at, and the constants for which it decides the chain.
    fn test(&self, m: &Module, test: Value) -> Option<(Value, Vec<ApInt>)> {
        let (test, is_negated) =
            find!(m, test, not(inner) => (inner, true)).unwrap_or((test, false));
        if let Some(value) = find!(m, test, nuw(trunc(value)) => value) {
            return Some((
                value,
                vec![ApInt::new(m.width(value), (self.is_any != is_negated).into())],
            ));
        }
        let Some(Op::ICmp(predicate)) = m.op(test) else { return None };
        let predicate = if self.is_any != is_negated { predicate } else { predicate.inverse() };
        // A test that ignores one bit stands for two constants.
        if let Some((value, mask, bound)) =
            find!(m, test, compare(Eq | Ne, and(x, int(mask)), int(n)) => (x, mask, n))
            && predicate == wavepass_ir::IntPredicate::Eq
            && mask.not().is_power_of_two()
            && bound.is_subset_of(&mask)
        {
            return Some((value, vec![bound.or(&mask.not()), bound]));
        }
        if let Some((value, bit, bound)) =
            find!(m, test, compare(Eq | Ne, or(value, int(bit)), int(bound)) => (value, bit, bound))
            && predicate == wavepass_ir::IntPredicate::Eq
            && bit.is_power_of_two()
            && bit.is_subset_of(&bound)
        {
            return Some((value, vec![bound.xor(&bit), bound]));
        }
        let (mut value, mut range) = (
            m.operand(test, 0),
            ConstantRange::where_holds(predicate, &case_number(m, m.operand(test, 1))?),
        );
        if predicate != wavepass_ir::IntPredicate::Eq
            && m.op(value) == Some(Op::Binary(BinOp::Add))
            && let Some(offset) = m.as_int(m.operand(value, 1))
        {
            (value, range) = (m.operand(value, 0), range.shifted(&offset.neg()));
        }
        let count = range.size().to_u64().filter(|count| (1..=MAX_RANGE).contains(count))?;
        Some((value, (0..count).map(|step| range.lower.add_i64(step as i64)).collect()))
    }
}

impl Simplifier<'_> {
    pub(super) fn compare_chain_to_switch(&mut self, branch: Inst) -> Option<Next> {
        let m = &mut *self.m;
        let (condition, yes, no) = m.as_conditional_branch(branch)?;
        let mut chain = Chain::of(m, condition, false).or_else(|| Chain::of(m, condition, true))?;
        chain.constants.arrange_by(|a, b| b.cmp_unsigned(a));
        chain.constants.dedup();
        let value = chain
            .value
            .filter(|_| chain.tests > 1 && (chain.extra.is_none() || chain.constants.len() > 1))?;
        let (target, default) = if chain.is_any { (yes, no) } else { (no, yes) };
        if let Some(extra) = chain.extra {
            test_first(m, branch, extra, chain.is_any, target);
        }
        let (block, count) = (m.block_of(branch), chain.constants.len());
        let (last, first) = (chain.constants.first()?, chain.constants.last()?);
        let mut builder = m.build_at(branch);
        let value = as_integer(&mut builder, value);
        if last.sub(first).to_u64() == Some(count as u64 - 1) {
            let is_inside = test_range(
                &mut builder,
                value,
                &ConstantRange::inclusive(first.clone(), last.clone()),
            );
            builder.branch(is_inside, target, default);
        } else {
            let switch = builder.switch(value, default, count);
            for constant in chain.constants {
                let constant = m.const_ap_int(constant);
                m.add_case(switch, constant, target);
            }
            (1..count).for_each(|_| add_edge(m, target, block, block));
        }
        erase_terminator(m, branch);
        Some(Next::NextBlock)
    }
}

fn test_range(builder: &mut Builder, mut value: Value, range: &ConstantRange) -> Value {
    let (predicate, bound, offset) = range.as_comparison();
    if !offset.is_zero() {
        let offset = builder.const_ap_int(offset);
        value = builder.binary(BinOp::Add, value, offset, "");
    }
    let bound = builder.const_ap_int(bound);
    builder.icmp(predicate, value, bound, "")
}

/// Branches on `extra` before the rest of the chain. It may now be tested where it was not before.
fn test_first(m: &mut Module, branch: Inst, mut extra: Value, is_any: bool, target: Block) {
    let head = m.block_of(branch);
    let rest = m.split_block(Position::Before(branch), "switch.early.test");
    let jump = m.terminator(head);
    if !Query::default().at(branch).facts(m).is_well_defined(extra) {
        extra = m.build_at(jump).freeze(extra, "").into();
    }
    let (yes, no) = if is_any { (target, rest) } else { (rest, target) };
    m.build_at(jump).branch(extra, yes, no);
    m.erase_inst(jump);
    add_edge(m, target, head, rest);
}
