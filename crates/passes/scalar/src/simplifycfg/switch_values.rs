//! Switches whose only job is to pick the value of a phi.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use wavepass_analysis::Query;
use wavepass_analysis::fold::fold_with_operands;
use wavepass_ir::{
    ApInt, BinOp, Block, Builder, DllStorage, Inst, IntPredicate, Module, Op, Type, Value, Values,
};
use wavepass_transform::remove_predecessor;

use super::edges::{Blocks, Insts, body};
use super::switch_cases::has_dead_default;
use super::{Next, Simplifier, require};

/// The block that an edge of the switch ends in, and the constants that it brings to the phis. The
/// edge may pass through one block that folds away, given that the switch's value is `case`.
pub(super) fn results_of(
    m: &mut Module,
    switch: Inst,
    case: Option<Value>,
    target: Block,
) -> Option<(Block, Vec<Value>)> {
    let mut known: FxHashMap<Value, Value> =
        case.map(|case| (m.operand(switch, 0), case)).into_iter().collect();
    let constant = |known: &FxHashMap<Value, Value>, value: Value| {
        known.get(&value).copied().or(value.is_constant().then_some(value))
    };
    let mut from = m.block_of(switch);
    let mut join = target;
    if m.phis(target).next().is_none() {
        for inst in body(m, target).collect::<Insts>() {
            let folded = match (m[inst].op, m.operands(inst)) {
                (Op::Select, &[condition, yes, no]) => match constant(&known, condition)? {
                    Value::TRUE => constant(&known, yes),
                    Value::FALSE => constant(&known, no),
                    _ => None,
                },
                (_, operands) => {
                    let operands = operands.iter().map(|&operand| constant(&known, operand));
                    let operands: Values = operands.collect::<Option<_>>()?;
                    fold_with_operands(m, inst, &operands)
                }
            };
            require(m.uses(inst).all(|slot| m.block_of_use(slot) == Some(target)))?;
            known.insert(inst.into(), folded?);
        }
        (from, join) = (target, m.as_jump(m.terminator(target))?);
    }
    let result = |phi| {
        constant(&known, m.incoming_value(phi, from)?).filter(|&result| fits_in_table(m, result))
    };
    let results: Vec<Value> = m.phis(join).map(result).collect::<Option<_>>()?;
    (!results.is_empty()).then_some((join, results))
}

/// Whether a constant is a scalar that is the same in every thread, and known when linking.
fn fits_in_table(m: &Module, constant: Value) -> bool {
    let base = m.strip_in_bounds_offsets(constant);
    match base.as_global().map(|global| m.global(global)) {
        Some(global) => {
            global.thread_local.is_none() && global.dll_storage != Some(DllStorage::Import)
        }
        None if m.is_undef_or_poison(base) => true,
        None => !m.is_const_expr(base) && m.element_count(m.ty(base)).is_none(),
    }
}

/// The same, where there is one phi.
fn result_of(
    m: &mut Module,
    switch: Inst,
    case: Option<Value>,
    target: Block,
) -> Option<(Inst, Value)> {
    let (join, results) = results_of(m, switch, case, target).filter(|found| found.1.len() == 1)?;
    Some((m.phis(join).next()?, results[0]))
}

impl Simplifier<'_> {
    /// With at most two results besides the default, selects will do.
    pub(super) fn switch_to_select(&mut self, switch: Inst) -> Option<Next> {
        let m = &mut *self.m;
        let (mut phi, mut results) = (None, IndexMap::<Value, Values, FxBuildHasher>::default());
        for index in 0..m.case_values(switch).len() {
            let case = m.case_values(switch)[index];
            let (own_phi, result) =
                result_of(m, switch, Some(case), m.successor(switch, index + 1))?;
            results.entry(result).or_default().push(case);
            require(
                *phi.get_or_insert(own_phi) == own_phi
                    && results.len() <= 2
                    && results[&result].len() <= self.limits.max_cases_per_result,
            )?;
        }
        let (phi, block) = (phi?, m.block_of(switch));
        let default = result_of(m, switch, None, m.successor(switch, 0))
            .filter(|found| found.0 == phi)
            .map(|found| found.1);
        require(default.is_some() || has_dead_default(m, switch))?;

        let (value, join) = (m.operand(switch, 0), m.block_of(phi));
        let mut builder = m.build_at(switch);
        let mut pick = |case: Value, result: Value, otherwise: Value| {
            let matches = builder.icmp(IntPredicate::Eq, value, case, "switch.selectcmp");
            builder.select(matches, result, otherwise, "switch.select")
        };
        let results: Vec<(Value, &[Value])> =
            results.iter().map(|(&result, cases)| (result, &cases[..])).collect();
        let picked = match (&results[..], default) {
            (&[(first, &[a]), (second, &[b])], _) => {
                let otherwise = default.map_or(second, |default| pick(b, second, default));
                pick(a, first, otherwise)
            }
            (&[(result, cases)], Some(default)) => {
                let matches = test_membership(&mut builder, value, cases)?;
                builder.select(matches, result, default, "")
            }
            _ => return None,
        };
        builder.jump(join);
        m.remove_incoming_if(phi, |_, from| from == block);
        m.add_incoming(phi, picked, block);
        for target in m.targets(switch).filter(|&target| target != join).collect::<Blocks>() {
            remove_predecessor(m, target, block);
        }
        m.erase_inst(switch);
        Some(Next::SameBlock)
    }

    /// Where a case passes its own constant to a phi, it can pass the switch's value, and cases that
    /// do so become equal.
    pub(super) fn forward_switch_value(&mut self, switch: Inst) -> Option<Next> {
        let m = &mut *self.m;
        require(self.options.forward_switch_value)?;
        let (block, value, version) =
            (m.block_of(switch), m.operand(switch, 0), m[self.function].version());
        let mut through_empty: IndexMap<Inst, Blocks, FxBuildHasher> = IndexMap::default();
        for (case, target) in m.cases(switch).collect::<Vec<_>>() {
            for phi in m.phis(target).collect::<Insts>() {
                if m.incoming(phi).filter(|entry| entry.1 == block).eq([(case, block)]) {
                    m.set_incoming_value(phi, block, value);
                }
            }
            let join = m
                .first_non_phi(target)
                .and_then(|first| m.as_jump(first))
                .filter(|_| m.single_predecessor(target).is_some());
            if let Some(phi) = join.and_then(|join| {
                m.phis(join).find(|&phi| m.incoming_value(phi, target) == Some(case))
            }) {
                through_empty.entry(phi).or_default().push(target);
            }
        }
        for (phi, sources) in through_empty {
            if sources.len() > 1 || m.operands(phi).contains(&value) {
                sources.into_iter().for_each(|from| m.set_incoming_value(phi, from, value));
            }
        }
        (m[self.function].version() != version).then_some(Next::SameBlock)
    }
}

/// One test for whether `value` is among `cases`: they differ in a few bits, or there are two.
fn test_membership(builder: &mut Builder, value: Value, cases: &[Value]) -> Option<Value> {
    let numbers: Vec<ApInt> =
        cases.iter().filter_map(|&case| builder.as_int(case).cloned()).collect();
    let least = numbers.iter().min_by(|a, b| a.cmp_signed(b))?.clone();
    let fold = |op: fn(&ApInt, &ApInt) -> ApInt, base: &ApInt| {
        numbers.iter().map(|number| number.sub(base)).reduce(|a, b| op(&a, &b))
    };
    let zero = ApInt::zero(least.bits());
    let (always_set, offsets) = (fold(ApInt::and, &zero)?, fold(ApInt::or, &least)?);
    let known = Query::default().facts(builder).known_bits(value);
    let fills = |free_bits: u32| cases.len().is_power_of_two() && free_bits == cases.len().ilog2();
    let free_bits = known.active_bits().checked_sub(always_set.count_ones());
    if !always_set.is_zero() && known.max().uge(&always_set) && free_bits.is_some_and(fills) {
        let mask = builder.const_ap_int(always_set);
        let masked = builder.binary(BinOp::And, value, mask, "");
        return Some(builder.icmp(IntPredicate::Eq, masked, mask, ""));
    } else if fills(offsets.count_ones()) {
        let [base, mask, zero] = [least, offsets.not(), zero].map(|int| builder.const_ap_int(int));
        let offset = if base == zero { value } else { builder.binary(BinOp::Sub, value, base, "") };
        let masked = builder.binary(BinOp::And, offset, mask, "switch.and");
        return Some(builder.icmp(IntPredicate::Eq, masked, zero, "switch.selectcmp"));
    }
    let &[a, b] = cases else { return None };
    let tests = [(a, "switch.selectcmp.case1"), (b, "switch.selectcmp.case2")]
        .map(|(case, name)| builder.icmp(IntPredicate::Eq, value, case, name));
    Some(builder.op(
        Op::Binary(BinOp::Or),
        Default::default(),
        Type::I1,
        &tests,
        b"switch.selectcmp",
    ))
}
