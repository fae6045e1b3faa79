//! Remembers on what condition each old edge was taken, and gives the new branches theirs.

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_analysis::pattern::find;
use wavepass_ir::{Arrange, Block, Inst, Op, Value};
use wavepass_transform::{BulkUpdater, branch_weights, invert_condition, set_branch_weights};

use super::flow::Flow;
use super::{Node, Site};

#[derive(Clone)]
pub(super) struct Predicate {
    pub value: Value,
    weights: Option<Vec<u64>>,
}

impl From<bool> for Predicate {
    fn from(value: bool) -> Self {
        Predicate { value: Value::bool(value), weights: None }
    }
}

/// The predicate that holds at the end of each of some blocks.
pub(super) type Sources = FxHashMap<Block, Predicate>;

#[derive(Default)]
pub(super) struct Predicates {
    /// For each part, whether an earlier part goes on to it.
    pub enter: FxHashMap<Block, Sources>,
    /// For each part, whether a later part does not go back to it.
    leave_loop: FxHashMap<Block, Sources>,
    /// The last part that goes back to each loop header.
    pub loop_ends: FxHashMap<Block, Block>,
    /// Instructions that were moved out of an `else` block.
    pub hoisted: FxHashSet<Inst>,
    visited: FxHashSet<Block>,
}

impl Site<'_> {
    pub(super) fn collect_predicates(&mut self, order: &[Node]) -> Predicates {
        let mut all = Predicates::default();
        for &node in order.iter().rev() {
            self.collect_ways_in(node, &mut all);
            all.visited.insert(node.entry);
            if node.nested.is_some() || self.m[self.m.terminator(node.entry)].op == Op::Br {
                let headers =
                    self.successors(node).into_iter().filter(|next| all.visited.contains(next));
                all.loop_ends.extend(headers.map(|header| (header, node.entry)));
            }
        }
        all
    }

    fn collect_ways_in(&mut self, node: Node, all: &mut Predicates) {
        let (mut enter, mut leave_loop) = (Sources::default(), Sources::default());
        let is_branch =
            |&from: &Block| self.contains(from) && self.m[self.m.terminator(from)].op == Op::Br;
        for from in self.m.predecessors(node.entry).filter(is_branch).collect::<Vec<_>>() {
            let (source, branch) = (self.node_around(from), self.m.terminator(from));
            let is_forward = all.visited.contains(&source.entry);
            let sources = if is_forward { &mut enter } else { &mut leave_loop };
            let conditional =
                self.m.as_conditional_branch(branch).filter(|_| source.nested.is_none());
            let Some((_, yes, no)) = conditional else {
                if source.nested.is_none() || source != node {
                    sources.insert(source.entry, is_forward.into());
                }
                continue;
            };
            for (taken, other) in [(true, no), (false, yes)] {
                if if taken { yes } else { no } != node.entry {
                    continue;
                }
                let is_else = is_forward
                    && all.visited.contains(&other)
                    && !all.loop_ends.contains_key(&other)
                    && !sources.contains_key(&other)
                    && !sources.contains_key(&from);
                if is_else {
                    self.hoist_free_values(node.entry, other, &mut all.hoisted);
                    sources.extend([(other, false.into()), (from, true.into())]);
                } else {
                    sources.insert(from, self.predicate(branch, taken != is_forward));
                }
            }
        }
        all.enter.insert(node.entry, enter);
        all.leave_loop.insert(node.entry, leave_loop);
    }

    fn predicate(&mut self, branch: Inst, inverted: bool) -> Predicate {
        let (mut value, mut weights) = (self.m.operand(branch, 0), branch_weights(self.m, branch));
        if inverted {
            value = invert_condition(self.m, value);
            weights.iter_mut().for_each(|weights| weights.reverse());
        }
        Predicate { value, weights }
    }

    /// What an `else` block passes on at no cost is made before the `if`, to save a register copy.
    fn hoist_free_values(&mut self, block: Block, then: Block, hoisted: &mut FxHashSet<Inst>) {
        let m = &mut *self.m;
        let (Some(join), Some(above)) =
            (m.single_successor(block), self.dominators.nearest_common_dominator(block, then))
        else {
            return;
        };
        for phi in m.phis(join).collect::<Vec<_>>() {
            let Some(inst) = m.incoming_value(phi, block).and_then(Value::as_inst) else {
                continue;
            };
            let mut operands = m.operands(inst).iter().filter_map(|operand| operand.as_inst());
            if m.block_of(inst) == block
                && m[inst].op != Op::Phi
                && operands.all(|operand| self.dominators.dominates(m.block_of(operand), above))
                && self.costs.cost(m, inst) == 0
            {
                m.move_inst(inst, m.terminator(above).into());
                hoisted.insert(inst);
            }
        }
    }

    pub(super) fn set_conditions(&mut self, flow: &Flow, predicates: &Predicates) {
        let none = Sources::default();
        let mut variables = Vec::new();
        for (branches, is_loop) in [(&flow.branches, false), (&flow.loop_branches, true)] {
            for &branch in branches {
                let (block, target) =
                    (self.m.block_of(branch), self.m.successor(branch, is_loop.into()));
                let by_target = if is_loop { &predicates.leave_loop } else { &predicates.enter };
                let sources = by_target.get(&target).unwrap_or(&none);
                if let Some(Predicate { value, weights }) = sources.get(&block) {
                    self.m.set_operand(branch, 0, *value);
                    weights.iter().for_each(|weights| set_branch_weights(self.m, branch, weights));
                    continue;
                }
                // Where no predicate reaches, a part is skipped and a loop is left.
                let common = |a, &b| self.dominators.nearest_common_dominator(a, b).unwrap_or(a);
                let resets =
                    [if is_loop { target } else { block }, sources.keys().fold(block, common)];
                let mut at_end =
                    FxHashMap::from_iter(resets.map(|block| (block, Value::bool(is_loop))));
                at_end.extend(sources.iter().map(|(&from, predicate)| (from, predicate.value)));
                variables.push((at_end, self.m.operand_use(branch, 0)));
            }
        }
        let mut updater = BulkUpdater::default();
        for (at_end, slot) in variables {
            updater.rewrite(self.m, &self.dominators, &at_end, slot);
        }
        updater.finish(self.m);
    }

    /// Inverts a comparison that is now used only by its negation.
    pub(super) fn fold_negations(&mut self, predicates: &Predicates) {
        let m = &mut *self.m;
        let all = predicates
            .enter
            .values()
            .chain(predicates.leave_loop.values())
            .flat_map(Sources::values);
        let mut values: Vec<Inst> = all.filter_map(|predicate| predicate.value.as_inst()).collect();
        values.arrange();
        let mut folded = Vec::new();
        for negation in values {
            let inner = find!(m, negation, not(once(x)) => x).and_then(Value::as_inst);
            let Some(test) = inner.filter(|_| !m.is_unused(negation)) else { continue };
            m[test].op = match m[test].op {
                Op::ICmp(predicate) => Op::ICmp(predicate.inverse()),
                Op::FCmp(predicate) => Op::FCmp(predicate.inverse()),
                _ => continue,
            };
            m.replace_all_uses(negation, test);
            folded.push(negation);
        }
        folded.into_iter().for_each(|negation| m.erase_inst(negation));
    }
}
