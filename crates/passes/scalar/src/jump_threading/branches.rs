//! What is tried on the terminator of a block, in order, and the folds that need no copy.

use wavepass_analysis::Query;
use wavepass_analysis::fold::fold_inst;
use wavepass_analysis::pattern::{Inspect, find};
use wavepass_analysis::tracking::always_continues;
use wavepass_ir::{BinOp, Block, Inst, Module, Op, Value};
use wavepass_transform::{
    fold_terminator, is_trivially_dead, remove_predecessor, remove_predecessor_keeping_phis,
    replace_record_value,
};

use super::profile::pass_weights_back;
use super::{MAX_IMPLYING, Threader};

/// `value`, if it is an instruction of `block`.
pub(super) fn defined_in(m: &Module, value: Value, block: Block) -> Option<Inst> {
    value.as_inst().filter(|&inst| m.block_of(inst) == block)
}

pub(super) fn phi_in(m: &Module, value: Value, block: Block) -> Option<Inst> {
    m.as_phi(value).filter(|&phi| m.block_of(phi) == block)
}

/// What `value` is as `block` is entered from `from`.
pub(super) fn coming_from(m: &Module, value: Value, block: Block, from: Block) -> Value {
    phi_in(m, value, block).and_then(|phi| m.incoming_value(phi, from)).unwrap_or(value)
}

/// Where a branch on `undef` goes: to the successor that has the fewest predecessors.
pub(super) fn freest_successor(m: &Module, branch: Inst) -> usize {
    let predecessors = |&index: &usize| m.predecessors(m.successor(branch, index)).count();
    (0..m.successor_count(branch)).min_by_key(predecessors).unwrap_or(0)
}

fn replace_by_jump(m: &mut Module, branch: Inst, target: Block) {
    m.build_at(branch).jump(target);
    m.erase_inst(branch);
}

/// Keeps only successor `kept`. The phis of the others stay, even with one entry.
pub(super) fn keep_one_edge(m: &mut Module, branch: Inst, kept: usize) {
    for index in (0..m.successor_count(branch)).filter(|&index| index != kept) {
        remove_predecessor_keeping_phis(m, m.successor(branch, index), m.block_of(branch));
    }
    replace_by_jump(m, branch, m.successor(branch, kept));
}

/// `known` is `value` at the end of `block`. Replaces the uses that are sure to get there, or that
/// come after.
pub(super) fn replace_known_uses(m: &mut Module, known: Inst, value: Value, block: Block) -> bool {
    let uses_before = m.uses(known).count();
    if m.block_of(known) == block {
        m.replace_uses_if(known, value, |m, slot| defined_in(m, m.user(slot), block).is_none());
    }
    let mut next = m.last_inst(block);
    while let Some(inst) = next {
        for record in m.records(inst).collect::<Vec<_>>() {
            replace_record_value(m, record, known.into(), value);
        }
        if inst == known || !always_continues(m, inst) {
            break;
        }
        m.replace_operand(inst, known, value);
        next = m.prev_inst(inst);
    }
    let is_dead = m.is_unused(known) && !m.may_have_side_effects(known);
    if is_dead {
        m.erase_inst(known);
    }
    is_dead || m.uses(known).count() < uses_before
}

impl Threader<'_, '_> {
    pub(super) fn simplify_branch(&mut self, block: Block) -> bool {
        let m = &mut *self.cx.module;
        let branch = m.terminator(block);
        if !matches!(m[branch].op, Op::Br | Op::Switch) || m.as_jump(branch).is_some() {
            return false;
        }
        let has_folded = fold_condition(m, branch).is_some();
        let condition = m.operand(branch, 0);
        let frozen = find!(m, condition, once(freeze(x)) if m.is_undef_or_poison(x) => condition);
        if m.is_undef_or_poison(condition) || frozen.is_some() {
            keep_one_edge(m, branch, freest_successor(m, branch));
            frozen.and_then(Value::as_inst).into_iter().for_each(|freeze| m.erase_inst(freeze));
        } else if m.as_int(condition).is_some() {
            fold_terminator(m, block, true);
        } else if condition.as_inst().is_some() {
            return self.simplify_computed_branch(branch, condition);
        } else {
            return self.thread_known_edges(branch, condition) || has_folded;
        }
        self.profile.forget(block);
        true
    }

    fn simplify_computed_branch(&mut self, branch: Inst, condition: Value) -> bool {
        let m = &mut *self.cx.module;
        let (block, is_switch) = (m.block_of(branch), m[branch].op == Op::Switch);
        let thawed = find!(m, condition, freeze(x) => x).unwrap_or(condition);
        let mut tested = thawed;
        if let Some(test) = thawed.as_inst().filter(|_| m.is_compare(thawed))
            && let (left, right) = m.pair(thawed)
            && right.is_constant()
        {
            let result = self.ranges.compare_by_edges(m, (m[test].op, left, right), branch);
            if result.is_some_and(|result| replace_known_uses(m, test, result, block))
                || (!is_switch && self.unfold_incoming_select(block, left, Some(test)))
            {
                return true;
            }
            tested = left;
        }
        if (is_switch && self.unfold_incoming_select(block, condition, None))
            || self.merge_redundant_load(tested).is_some()
        {
            return true;
        }
        if let Some(phi) = phi_in(self.cx.module, condition, block).filter(|_| !is_switch) {
            pass_weights_back(self.cx.module, phi, branch);
        }
        if self.thread_known_edges(branch, condition) {
            return true;
        }
        let m = &*self.cx.module;
        match (phi_in(m, thawed, block), defined_in(m, condition, block)) {
            _ if is_switch => false,
            (Some(phi), _) => self.copy_into_jumping_source(phi),
            (_, Some(xor)) if m[xor].op == Op::Binary(BinOp::Xor) => self.split_xor(xor),
            _ => self.fold_implied(branch).is_some(),
        }
    }

    /// Folds a branch that one of those on the only way to it decides.
    fn fold_implied(&mut self, branch: Inst) -> Option<()> {
        let m = &mut *self.cx.module;
        let (block, (condition, yes, no)) = (m.block_of(branch), m.as_conditional_branch(branch)?);
        let frozen = find!(m, condition, once(freeze(x)) => x);
        let mut below = block;
        for _ in 0..self.cx.options.count(&MAX_IMPLYING).unwrap_or(3) {
            let above = m.single_predecessor(below)?;
            let (earlier, if_true, _) = m.as_conditional_branch(m.terminator(above))?;
            let (held, facts) = (if_true == below, Query::default().facts(m));
            let is_repeat = frozen.is_some() && frozen == find!(m, earlier, freeze(x) => x);
            let implied = facts.implied(earlier, held, frozen.unwrap_or(condition));
            if let Some(holds) = implied.or(is_repeat.then_some(held)) {
                remove_predecessor(m, if holds { no } else { yes }, block);
                replace_by_jump(m, branch, if holds { yes } else { no });
                frozen.and(condition.as_inst()).into_iter().for_each(|it| m.erase_inst(it));
                self.profile.forget(block);
                return Some(());
            }
            below = above;
        }
        None
    }
}

fn fold_condition(m: &mut Module, branch: Inst) -> Option<()> {
    let condition = m.operand(branch, 0).as_inst()?;
    let constant = fold_inst(m, condition)?;
    m.replace_all_uses(condition, constant);
    if is_trivially_dead(m, condition) {
        m.erase_inst(condition);
    }
    Some(())
}
