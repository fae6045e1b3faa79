//! Rules that leave a switch with fewer cases, or turn it into a branch.

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_analysis::alias::objects::arms;
use wavepass_analysis::pattern::Inspect;
use wavepass_analysis::{ConstantRange, Query};
use wavepass_ir::{
    ApInt, Arrange, BinOp, Block, Function, Inst, IntPredicate, Intrinsic, Module, Op, Position,
    Value, Values,
};
use wavepass_transform::{
    branch_weights, remove_predecessor, remove_predecessor_keeping_phis, set_branch_weights,
};

use super::dead_ends::remove_case;
use super::edges::{Blocks, distinct, erase_terminator};
use super::{Next, Simplifier, require};

pub(super) fn has_dead_default(m: &Module, switch: Inst) -> bool {
    m.first_non_phi(m.successor(switch, 0)).is_some_and(|first| m[first].op == Op::Unreachable)
}

/// Sends the default to a new block that is `unreachable`. The phis of the old one are left alone.
fn give_dead_default(m: &mut Module, function: Function, switch: Inst) {
    let (block, default) = (m.block_of(switch), m.successor(switch, 0));
    let name = m.suffixed(block, ".unreachabledefault");
    let dead = m.add_block(function, name, Some(default));
    m.build_raw(Position::End(dead)).unreachable();
    m.set_successor(switch, 0, dead);
}

fn case_numbers(m: &Module, switch: Inst) -> impl Iterator<Item = &ApInt> {
    m.case_values(switch).iter().filter_map(|&value| m.as_int(value))
}

/// The ends of the run that the sorted `numbers` form. If instead they are all that is `possible`
/// but for one gap, the ends of that, and true.
fn run_or_gap(numbers: &[&ApInt], possible: &ConstantRange) -> Option<(ApInt, ApInt, bool)> {
    let (&first, &last) = (numbers.first()?, numbers.last()?);
    let mut gaps = numbers.windows(2).filter(|pair| !pair[1].sub(pair[0]).is_one());
    let Some(gap) = gaps.next() else { return Some((first.clone(), last.clone(), false)) };
    let reaches_both_ends = *first == possible.umin() && *last == possible.umax();
    (reaches_both_ends && gaps.next().is_none())
        .then(|| (gap[0].add_i64(1), gap[1].add_i64(-1), true))
}

/// The few constants that selects and phis may give `value`, if it can be nothing else.
fn possible_constants(m: &Module, value: Value) -> Option<Values> {
    const MAX_CONSTANTS: usize = 4;
    let (mut pending, mut seen, mut constants) = (vec![value], FxHashSet::default(), Values::new());
    while let Some(value) = pending.pop() {
        match seen.insert(value) {
            false => {}
            true if m.is_immediate(value) => constants.push(value),
            true => pending.extend(arms(m, value)?),
        }
        require(constants.len() <= MAX_CONSTANTS)?;
    }
    Some(constants)
}

/// Removes the edges of `terminator` from phis, but for one to each of `kept`.
pub(super) fn drop_other_edges(
    m: &mut Module,
    terminator: Inst,
    kept: &[Block],
    remove: fn(&mut Module, Block, Block),
) {
    let mut kept = distinct(kept.iter().copied());
    for target in m.targets(terminator).collect::<Blocks>() {
        match kept.iter().position(|&other| other == target) {
            Some(index) => _ = kept.remove(index),
            None => remove(m, target, m.block_of(terminator)),
        }
    }
}

impl Simplifier<'_> {
    /// `switch (select c, 1, 2)` becomes `br c`.
    pub(super) fn switch_on_select(&mut self, switch: Inst) -> Option<Next> {
        let m = &mut *self.m;
        let select = m.operand(switch, 0).as_inst().filter(|&select| m[select].op == Op::Select)?;
        let edge = |side: usize| {
            let value = Some(m.operand(select, side)).filter(|&value| m.as_int(value).is_some())?;
            Some(
                m.case_values(switch)
                    .iter()
                    .position(|&case| case == value)
                    .map_or(0, |index| index + 1),
            )
        };
        let (condition, edges) = (m.operand(select, 0), [edge(1)?, edge(2)?]);
        let [yes, no] = edges.map(|edge| m.successor(switch, edge));
        let weights = branch_weights(m, switch).map(|all| edges.map(|edge| all[edge]));
        drop_other_edges(m, switch, &[yes, no], remove_predecessor_keeping_phis);
        let mut builder = m.build_at(switch);
        let branch = if yes == no { builder.jump(yes) } else { builder.branch(condition, yes, no) };
        if let Some(weights) = weights.filter(|weights| yes != no && weights[0] != weights[1]) {
            set_branch_weights(m, branch, &weights);
        }
        erase_terminator(m, switch);
        Some(Next::SameBlock)
    }

    /// With two targets, one of them for a run of values, the switch is a test for that range.
    pub(super) fn switch_range_to_compare(&mut self, switch: Inst) -> Option<Next> {
        let m = &mut *self.m;
        require(self.options.ranges_to_compares)?;
        let has_default = !has_dead_default(m, switch);
        let targets = <[Block; 2]>::try_from(
            &distinct(m.targets(switch).skip(usize::from(!has_default)))[..],
        )
        .ok()?;
        let numbers = targets.map(|target| {
            let cases = m.cases(switch).filter(|&(_, to)| to == target);
            let mut numbers: Vec<&ApInt> = cases.filter_map(|(value, _)| m.as_int(value)).collect();
            numbers.arrange_by(|a, b| a.cmp_unsigned(b));
            numbers
        });
        let mut sides = usize::from(has_default)..2;
        let lone = sides.clone().find(|&side| numbers[side].len() == 1);
        let possible = Query::default().facts(m).range(m.operand(switch, 0), false);
        let run_of = |side: usize| {
            let (first, last, is_gap) = run_or_gap(&numbers[side], &possible)?;
            Some((side ^ usize::from(is_gap), last.sub(&first).add_i64(1), first))
        };
        let (side, count, first) = lone.map_or_else(|| sides.find_map(run_of), run_of)?;
        let (mut value, mut builder) = (m.operand(switch, 0), m.build_at(switch));
        let name = builder.suffixed(value, ".off");
        if !first.is_zero() && !count.is_one() {
            let offset = builder.const_ap_int(first.neg());
            value = builder.binary(BinOp::Add, value, offset, name);
        }
        let is_inside = match builder.const_ap_int(count.clone()) {
            _ if count.is_one() => {
                let only = builder.const_ap_int(first);
                builder.icmp(IntPredicate::Eq, value, only, "")
            }
            limit if builder.is_null(limit) => Value::TRUE,
            limit => builder.icmp(IntPredicate::Ult, value, limit, "switch"),
        };
        let branch = builder.branch(is_inside, targets[side], targets[1 - side]);
        if let Some(weights) = branch_weights(m, switch) {
            let mut totals = [0; 2];
            m.targets(switch)
                .zip(weights)
                .for_each(|(to, weight)| totals[usize::from(to != targets[side])] += weight);
            set_branch_weights(m, branch, &totals);
        }
        if !has_default {
            // The new block goes in a later sweep, but until then its name is taken.
            remove_predecessor(m, m.successor(switch, 0), m.block_of(switch));
            give_dead_default(m, self.function, switch);
        }
        drop_other_edges(m, switch, &targets, remove_predecessor_keeping_phis);
        m.erase_inst(switch);
        Some(Next::SameBlock)
    }

    /// By the known bits of the value, some cases never match, or the default is never taken.
    pub(super) fn remove_impossible_cases(&mut self, switch: Inst) -> Option<Next> {
        let m = &mut *self.m;
        let query = Query { conditions: Some(&self.assumptions), ..Query::default() };
        let (value, facts) = (m.operand(switch, 0), query.at(switch).facts(m));
        let (known, width) = (facts.known_bits(value), facts.significant_bits(value));
        let listed = possible_constants(m, value);
        let is_possible = |number: &ApInt| {
            !known.zero.intersects(number)
                && known.one.is_subset_of(number)
                && number.significant_bits() <= width
        };
        let dead: Vec<Value> = m
            .case_values(switch)
            .iter()
            .copied()
            .filter(|&case| {
                !m.as_int(case).is_some_and(is_possible)
                    || listed.as_ref().is_some_and(|all| !all.contains(&case))
            })
            .collect();
        if !dead.is_empty() {
            for case in dead {
                remove_case(
                    m,
                    switch,
                    m.case_values(switch).iter().position(|&other| other == case)?,
                );
            }
            return Some(Next::SameBlock);
        }
        let open_bits = known.bits() - known.known().count_ones();
        require(!has_dead_default(m, switch))?;
        let (block, default) = (m.block_of(switch), m.successor(switch, 0));
        let uncovered =
            1u64.checked_shl(open_bits).map(|all| all - m.case_values(switch).len() as u64);
        let is_covered = |all: &Values| {
            all.iter().all(|&it| m.case_values(switch).contains(&it) || m.is_undef_or_poison(it))
        };
        match uncovered {
            _ if listed.as_ref().is_some_and(is_covered) => remove_predecessor(m, default, block),
            Some(0) => remove_predecessor(m, default, block),
            // Each bit is set in an even number of all possible values, so the rest give the last away.
            Some(1) if open_bits > 1 && m.data_layout.largest_legal_int() >= known.bits() => {
                let missing = case_numbers(m, switch)
                    .fold(ApInt::zero(known.bits()), |all, number| all.xor(number));
                let missing = m.const_ap_int(missing);
                let weights = branch_weights(m, switch);
                m.add_case(switch, missing, default);
                if let Some(mut weights) = weights {
                    let of_default = std::mem::take(&mut weights[0]);
                    weights.push(of_default);
                    set_branch_weights(m, switch, &weights);
                }
            }
            _ => return None,
        }
        give_dead_default(m, self.function, switch);
        Some(Next::SameBlock)
    }

    /// Cases with a stride, such as 8, 16, 24 and 32, become 0, 1, 2 and 3 of a rotated value.
    pub(super) fn compact_cases(&mut self, switch: Inst) -> Option<Next> {
        const MIN_CASES: usize = 4;
        const MIN_PERCENT_USED: u128 = 40;
        let m = &mut *self.m;
        let (value, ty) = (m.operand(switch, 0), m.ty(m.operand(switch, 0)));
        require(m.scalar_bits(ty) <= m.data_layout.largest_legal_int().min(64))?;
        let numbers: Vec<i64> = case_numbers(m, switch).filter_map(ApInt::to_i64).collect();
        let base = *numbers.iter().min().filter(|_| numbers.len() >= MIN_CASES)?;
        let span = numbers.iter().max()?.abs_diff(base);
        let shift = numbers.iter().map(|number| number.abs_diff(base).trailing_zeros()).min()?;
        let is_dense =
            |span: u64| numbers.len() as u128 * 100 >= (u128::from(span) + 1) * MIN_PERCENT_USED;
        require(!is_dense(span) && is_dense(span >> shift))?;

        let (offset, turn) =
            (m.const_i64(ty, base), m.const_u64(ty, (m.scalar_bits(ty) - shift).into()));
        let mut builder = m.build_at(switch);
        let moved = builder.binary(BinOp::Sub, value, offset, "");
        let rotated = builder.call_intrinsic(Intrinsic::FSHL, &[ty], &[moved, moved, turn], "");
        m.set_operand(switch, 0, rotated);
        for (index, number) in numbers.into_iter().enumerate() {
            let case = m.const_u64(ty, number.abs_diff(base) >> shift);
            m.set_case_value(switch, index, case);
        }
        Some(Next::SameBlock)
    }

    /// Cases whose blocks only jump on, to one place and with the same values, can share a block.
    pub(super) fn merge_equal_cases(&mut self, switch: Inst) -> Option<Next> {
        let m = &mut *self.m;
        let mut first_like: FxHashMap<(Block, Vec<Option<Value>>), Block> = FxHashMap::default();
        let mut merged = None;
        for index in 0..m.successor_count(switch) {
            let block = m.successor(switch, index);
            let jump = m.first_inst(block).and_then(|first| m.as_jump(first));
            let Some(join) = jump.filter(|_| m.unique_predecessor(block).is_some()) else {
                continue;
            };
            let first = *first_like
                .entry((join, m.phis(join).map(|phi| m.incoming_value(phi, block)).collect()))
                .or_insert(block);
            if first != block {
                m.set_successor(switch, index, first);
                merged = Some(Next::SameBlock);
            }
        }
        merged
    }
}
