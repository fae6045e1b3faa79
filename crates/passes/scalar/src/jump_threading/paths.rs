//! Chooses which predecessors to thread, and where to.

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_analysis::fold::fold_compare;
use wavepass_analysis::pattern::Inspect;
use wavepass_ir::{AttrKind, Block, Edge, Inst, Module, Op, Type, Value};
use wavepass_pipeline::Explanation;

use super::branches::{defined_in, freest_successor, keep_one_edge, replace_known_uses};
use super::{MAX_PHIS, QUESTION, Threader};

/// How deep comparisons of comparisons are evaluated.
const MAX_DEPTH: u32 = 8;

/// No block can be put on an edge out of an `indirectbr`.
pub(super) fn can_redirect(m: &Module, from: Block) -> bool {
    m[m.terminator(from)].op != Op::IndirectBr
}

/// Where `branch` goes for `constant`; `None` if that is `undef`.
fn target_for(m: &Module, branch: Inst, constant: Value) -> Option<Block> {
    let is_zero = m.as_int(constant)?.is_zero();
    let index = match m[branch].op {
        Op::Switch => {
            m.case_values(branch).iter().position(|&it| it == constant).map_or(0, |it| it + 1)
        }
        _ => is_zero.into(),
    };
    Some(m.successor(branch, index))
}

/// Whether no two copies of `inst` may exist.
fn forbids_copying(m: &Module, inst: Inst) -> bool {
    let is_elsewhere = |slot| m.block_of_use(slot) != Some(m.block_of(inst));
    (m.ty(inst) == Type::TOKEN && m.uses(inst).any(is_elsewhere))
        || (matches!(m[inst].op, Op::Call(_))
            && (m.is_convergent(inst) || m.call_has_attr(inst, AttrKind::NoDuplicate)))
}

impl Threader<'_, '_> {
    /// The size of a copy of `block` without its terminator, if one may be made and is small enough.
    pub(super) fn copy_cost(&mut self, block: Block) -> Option<u32> {
        let m = &*self.cx.module;
        let branch = m.terminator(block);
        let max_phis = self.cx.options.count(&MAX_PHIS).unwrap_or(76);
        m.phis(block).nth(max_phis as usize).is_none().then_some(())?;
        // A switch that is gone saves more than a branch.
        let (bonus, mut size) = (if m[branch].op == Op::Switch { 6 } else { 0 }, 0u32);
        for inst in m.insts(block).filter(|&inst| m[inst].op != Op::Phi && inst != branch) {
            size += match m[inst].op {
                _ if forbids_copying(m, inst) => {
                    self.explain(block, inst, "must not be copied: all lanes have to meet at it");
                    return None;
                }
                _ if self.costs.cost(m, inst) == 0 => 0,
                Op::Call(_) if m.called_intrinsic(inst).is_none() => 4,
                Op::Call(_) if !m.is_vector(m.ty(inst)) => 2,
                _ => 1,
            };
            if size.saturating_sub(bonus) > self.max_cost {
                self.explain(block, inst, "takes a copy of the block over the size limit");
                return None;
            }
        }
        Some(size.saturating_sub(bonus))
    }

    fn explain(&mut self, block: Block, culprit: Inst, reason: &'static str) {
        if self.cx.host.wants_explanations(self.function) && self.explained.insert(block) {
            let explanation = Explanation::new(self.cx.module.terminator(block), QUESTION);
            self.cx.host.explain(explanation.point_at(culprit, reason), self.cx.module);
        }
    }

    pub(super) fn thread_known_edges(&mut self, branch: Inst, condition: Value) -> bool {
        let block = self.cx.module.block_of(branch);
        if self.headers.contains(&block) {
            return false;
        }
        let mut known = self.known_by_source(condition, branch);
        if known.is_empty() {
            return self.thread_two_blocks(branch).is_some();
        }
        let (m, mut seen) = (&mut *self.cx.module, FxHashSet::default());
        known.retain(|&(_, from)| seen.insert(from) && can_redirect(m, from));
        let mut routes: Vec<(Block, Option<Block>)> =
            known.iter().map(|&(constant, from)| (from, target_for(m, branch, constant))).collect();
        let Some(&(_, mut target)) = routes.first() else { return false };
        if routes.iter().any(|&(_, other)| other != target) {
            routes.retain(|(_, to)| to.is_none_or(|to| !self.headers.contains(&to)));
            target = commonest_target(m, branch, &routes);
        } else if target.is_some() && m.predecessors(block).count() == routes.len() {
            let kept = m.targets(branch).position(|to| Some(to) == target);
            keep_one_edge(m, branch, kept.unwrap_or(0));
            self.profile.forget(block);
            let (first, _) = known[0];
            match condition.as_inst() {
                Some(it) if m.is_unused(it) && !m.may_have_side_effects(it) => m.erase_inst(it),
                Some(it) if known.iter().all(|&(constant, _)| constant == first) => {
                    replace_known_uses(m, it, first, block);
                }
                _ => {}
            }
            return true;
        }
        let mut sources = Vec::new();
        for &(from, _) in routes.iter().filter(|&&(_, to)| to == target) {
            sources.extend(m.successors(from).filter(|&to| to == block).map(|_| from));
        }
        let target = target.unwrap_or_else(|| m.successor(branch, freest_successor(m, branch)));
        let may_thread = !sources.is_empty()
            && target != block
            && !self.headers.contains(&target)
            && self.copy_cost(block).is_some();
        may_thread && self.thread(&sources, block, target)
    }

    /// For a branch that is decided by the edge into its block's only predecessor.
    fn thread_two_blocks(&mut self, branch: Inst) -> Option<()> {
        let m = &*self.cx.module;
        let (block, (condition, yes, no)) = (m.block_of(branch), m.as_conditional_branch(branch)?);
        let middle = m.single_predecessor(block)?;
        let (_, left, right) = m.as_conditional_branch(m.terminator(middle))?;
        let is_merge = m.single_predecessor(middle).is_none() && !m.is_eh_pad(middle);
        (is_merge && left != middle && right != middle && !self.headers.contains(&middle))
            .then_some(())?;
        let sources: Vec<Block> =
            m.predecessors(middle).filter(|&it| can_redirect(m, it)).collect();
        let outcomes: Vec<Option<Value>> = (sources.iter())
            .map(|&from| self.evaluate(condition, Edge { from, to: middle }, block, 0))
            .collect();
        let (source, target) = [(Value::FALSE, no), (Value::TRUE, yes)].into_iter().find_map(
            |(outcome, target)| {
                let mut found =
                    sources.iter().zip(&outcomes).filter(|(_, it)| **it == Some(outcome));
                let (&source, _) = found.next().filter(|_| found.next().is_none())?;
                Some((source, target))
            },
        )?;
        (target != block && !self.headers.contains(&target)).then_some(())?;
        (self.copy_cost(block)? + self.copy_cost(middle)? <= self.max_cost).then_some(())?;
        self.profile.require_for(self.cx, block);
        let copy = self.copy_with_branch(source, middle);
        self.thread(&[copy], block, target);
        Some(())
    }

    /// `value` in `block`, which is reached by way of `edge`.
    fn evaluate(&mut self, value: Value, edge: Edge, block: Block, depth: u32) -> Option<Value> {
        let m = &mut *self.cx.module;
        match (defined_in(m, value, edge.to), defined_in(m, value, block)) {
            _ if value.is_constant() => Some(value),
            (None, None) => self.ranges.constant_on(m, value, edge, None),
            (Some(_), _) => {
                m.incoming_value(m.as_phi(value)?, edge.from).filter(|it| it.is_constant())
            }
            (_, Some(test)) if m.is_compare(value) && depth < MAX_DEPTH => {
                let (test, (left, right)) = (m[test].op, m.pair(value));
                let [left, right] =
                    [left, right].map(|it| self.evaluate(it, edge, block, depth + 1));
                fold_compare(self.cx.module, test, left?, right?)
            }
            _ => None,
        }
    }

    /// A branch on `phi` is likely to simplify at the end of a block that only jumps here.
    pub(super) fn copy_into_jumping_source(&mut self, phi: Inst) -> bool {
        let m = &*self.cx.module;
        let source = m.incoming_blocks(phi).find(|&from| m.as_jump(m.terminator(from)).is_some());
        let block = m.block_of(phi);
        source.is_some_and(|source| self.copy_into(&[source], block))
    }

    /// Where one side of the `xor` is known, the branch is on the other side alone.
    pub(super) fn split_xor(&mut self, xor: Inst) -> bool {
        let m = &*self.cx.module;
        let (block, sides): (_, [Value; 2]) = (m.block_of(xor), m.pair(xor.into()).into());
        let Some(phi) = m.phis(block).next() else { return false };
        if sides.iter().any(|&side| m.as_int(side).is_some()) || m.is_eh_pad(block) {
            return false;
        }
        let mut by_side = (0..2).map(|side| (side, self.known_by_source(sides[side], xor)));
        let Some((side, known)) = by_side.find(|(_, known)| !known.is_empty()) else {
            return false;
        };
        let m = &mut *self.cx.module;
        let [ones, zeros] = [Value::TRUE, Value::FALSE]
            .map(|wanted| known.iter().filter(|&&(constant, _)| constant == wanted).count());
        let chosen = (ones + zeros > 0).then_some(Value::bool(ones > zeros));
        let agrees = |it: Value| Some(it) == chosen || m.is_undef_or_poison(it);
        let sources: Vec<Block> =
            known.iter().filter_map(|&(constant, from)| agrees(constant).then_some(from)).collect();
        if sources.len() != m.operands(phi).len() {
            return sources.iter().all(|&from| can_redirect(m, from))
                && self.copy_into(&sources, block);
        }
        let result = match chosen {
            None => m.undef(Type::I1),
            Some(Value::FALSE) if sides[1 - side] != xor => sides[1 - side],
            Some(constant) => {
                m.set_operand(xor, side, constant);
                return true;
            }
        };
        m.replace_all_uses(xor, result);
        m.erase_inst(xor);
        true
    }
}

/// Of several with as many routes, the first successor. `None` if all routes are for `undef`.
fn commonest_target(m: &Module, branch: Inst, routes: &[(Block, Option<Block>)]) -> Option<Block> {
    let mut counts: FxHashMap<Block, usize> = FxHashMap::default();
    routes.iter().filter_map(|&(_, to)| to).for_each(|to| *counts.entry(to).or_default() += 1);
    m.targets(branch).rev().filter(|to| counts.contains_key(to)).max_by_key(|to| counts[to])
}
