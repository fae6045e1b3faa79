//! Code that cannot run is emptied rather than combined. The edges themselves stay.

use rustc_hash::FxHashSet;
use wavepass_analysis::fold::{fold_constant, fold_inst};
use wavepass_ir::{Block, MdKind};
use wavepass_transform::{erase_with_salvage, is_trivially_dead};

use super::worklist::Stack;
use crate::instcombine::prelude::*;

impl Combiner<'_> {
    /// Folds constants, drops dead code and queues the rest. Returns how much that is.
    pub(super) fn fill_worklist(&mut self) -> usize {
        let blocks = self.reverse_postorder(self.function);
        self.order = blocks.iter().copied().zip(0..).collect();
        let (mut live, mut queue) = (FxHashSet::default(), Vec::new());
        for block in blocks {
            if !self.is_entry_block(block) && self.is_cut_off(block) {
                self.cut_edges(block, None);
                continue;
            }
            live.insert(block);
            self.fold_constants_in(block, &mut queue);
            if let Some(only) = self.only_live_successor(self.terminator(block)) {
                self.cut_edges(block, only);
            }
        }
        for block in
            self.blocks(self.function).filter(|block| !live.contains(block)).collect::<Vec<_>>()
        {
            self.empty_block(block, None);
        }
        self.deferred = Default::default();
        self.worklist = Stack::with_capacity(queue.len());
        let idle = self.idle_scope_declarations(&queue);
        for &inst in queue.iter().rev() {
            if is_trivially_dead(self, inst) || idle.contains(&inst) {
                erase_with_salvage(self.m, inst);
                self.changed = true;
            } else {
                self.requeue(inst);
            }
        }
        queue.len()
    }

    /// An alias scope says nothing unless one access is inside it and another apart from it.
    fn idle_scope_declarations(&self, insts: &[Inst]) -> FxHashSet<Inst> {
        let declared = |&inst: &Inst| {
            let list = find!(self, inst, call(EXPERIMENTAL_NOALIAS_SCOPE_DECL, list) => list)?;
            Some((inst, (*self.md_tuple_operands(self.as_metadata(list)?)?.first()?)?))
        };
        let mut declarations: Vec<_> = insts.iter().filter_map(declared).collect();
        if !declarations.is_empty() {
            let [inside, apart] = [MdKind::ALIAS_SCOPE, MdKind::NOALIAS].map(|kind| {
                let lists = insts
                    .iter()
                    .filter_map(|&inst| self.attachment(inst, kind))
                    .collect::<FxHashSet<_>>();
                lists
                    .into_iter()
                    .filter_map(|list| self.md_tuple_operands(list))
                    .flatten()
                    .flatten()
                    .copied()
                    .collect::<FxHashSet<_>>()
            });
            declarations.retain(|(_, scope)| !inside.contains(scope) || !apart.contains(scope));
        }
        declarations.into_iter().map(|(inst, _)| inst).collect()
    }

    fn fold_constants_in(&mut self, block: Block, queue: &mut Vec<Inst>) {
        let mut changed = false;
        self.m.for_each_inst_mut(block, |m, inst| {
            if !m.is_unused(inst)
                && let Some(constant) = fold_inst(m, inst)
            {
                m.replace_all_uses(inst, constant);
                if is_trivially_dead(m, inst) {
                    m.erase_inst(inst);
                }
                changed = true;
                return;
            }
            for slot in m.operand_uses(inst.into()) {
                let folded = fold_constant(m, m.used_value(slot));
                if folded != m.used_value(slot) {
                    m.set_use(slot, folded);
                    changed = true;
                }
            }
            queue.push(inst);
        });
        self.changed |= changed;
    }

    /// For a branch or a switch on a constant, where it goes; nowhere if that is undefined.
    pub fn only_live_successor(&self, terminator: Inst) -> Option<Option<Block>> {
        let &condition = self
            .operands(terminator)
            .first()
            .filter(|_| matches!(self[terminator].op, Op::Br | Op::Switch))?;
        if self.is_undef_or_poison(condition) {
            return Some(None);
        }
        self.as_int(condition)?;
        Some(Some(match self.as_conditional_branch(terminator) {
            Some((_, yes, no)) => {
                if condition == Value::TRUE {
                    yes
                } else {
                    no
                }
            }
            None => self
                .cases(terminator)
                .find(|case| case.0 == condition)
                .map_or(self.successor(terminator, 0), |case| case.1),
        }))
    }

    fn is_cut_off(&self, block: Block) -> bool {
        self.predecessors(block).all(|from| {
            self.dead_edges.contains(&(from, block)) || self.dominators.dominates(block, from)
        })
    }

    /// Marks the edges out of `block` dead, but for those to `live`. Returns their targets.
    fn cut_edges(&mut self, block: Block, live: Option<Block>) -> Vec<Block> {
        let mut targets: Vec<Block> = self.successors(block).collect();
        targets.retain(|&to| Some(to) != live && self.dead_edges.insert((block, to)));
        for phi in targets.iter().flat_map(|&to| self.phis(to)).collect::<Vec<_>>() {
            for index in 0..self.operands(phi).len() {
                if self.incoming_block(phi, index) == block
                    && !self.is_poison(self.operand(phi, index))
                {
                    let poison = self.poison_like(phi.into());
                    self.set(phi, index, poison);
                    self.requeue(phi);
                    self.changed = true;
                }
            }
        }
        targets
    }

    /// Empties whatever could be reached only by the edges out of `block` other than to `live`.
    pub fn kill_successors(&mut self, block: Block, live: Option<Block>) {
        let mut suspects = self.cut_edges(block, live);
        while let Some(block) = suspects.pop() {
            if self.is_cut_off(block) {
                self.empty_block(block, None);
                suspects.extend(self.cut_edges(block, None));
            }
        }
    }

    /// Erases all of `block` but its terminator, or only what follows `kept`.
    pub fn empty_block(&mut self, block: Block, kept: Option<Inst>) {
        let terminator = self.terminator(block);
        let mut next = self.prev_inst(terminator);
        self.m.erase_records(terminator);
        while let Some(inst) = next.filter(|&inst| Some(inst) != kept) {
            next = self.prev_inst(inst);
            self.m.erase_records(inst);
            if self.ty(inst) == Type::TOKEN {
                continue;
            }
            if !self.is_unused(inst) {
                let poison = self.poison_like(inst.into());
                self.replace(inst.into(), poison);
            }
            if !self[inst].op.is_eh_pad() {
                self.erase(inst);
            }
        }
        for index in 0..self.operands(terminator).len() {
            let operand = self.operand(terminator, index);
            if operand.as_inst().is_some() && self.ty(operand) != Type::TOKEN {
                let poison = self.poison_like(operand);
                self.set(terminator, index, poison);
                self.changed = true;
            }
        }
    }
}
