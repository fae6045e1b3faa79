//! Copies a block for some of its predecessors, and repairs SSA form.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use wavepass_analysis::{Query, simplify_inst};
use wavepass_ir::{Block, Inst, Module, Op, Position, RecordKind, Use, Value};
use wavepass_transform::{
    CfgEditor, Copies, SsaUpdater, copy_inst, copy_records, erase_and_find_dead_operands,
    is_trivially_dead, kill_record, remove_predecessor_keeping_phis, renew_declared_scopes,
    replace_record_value,
};

use super::Threader;

impl Threader<'_, '_> {
    /// Sends the edges from `sources` to `block` through a new block.
    pub(super) fn gather(
        &mut self,
        sources: &[Block],
        block: Block,
        suffix: &str,
    ) -> Option<Block> {
        let m = &mut *self.cx.module;
        let frequency = self.profile.flow(m, sources, block);
        let gathering = CfgEditor::default().split_predecessors(m, block, sources, suffix)?;
        self.profile.set_frequency(gathering, frequency);
        Some(gathering)
    }

    fn one_source(&mut self, sources: &[Block], block: Block) -> Option<Block> {
        if let [source] = *sources {
            Some(source)
        } else {
            self.gather(sources, block, ".thr_comm")
        }
    }

    /// Makes `sources` go through a copy of `block` that jumps to `target`.
    pub(super) fn thread(&mut self, sources: &[Block], block: Block, target: Block) -> bool {
        self.profile.require_for(self.cx, block);
        let Some(source) = self.one_source(sources, block) else { return false };
        self.ranges.note_bypass(self.cx.module, block, target);
        let (copy, copies) = self.copy_body(source, block, false);
        let m = &mut *self.cx.module;
        let (branch, jump) = (m.terminator(block), m.build_raw(Position::End(copy)).jump(target));
        m[jump].loc = m[branch].loc;
        add_entries(m, target, (block, copy), &copies);
        redirect(m, source, block, copy);
        merge_with_copies(m, block, copy, &copies);
        clean_up(m, copy);
        self.profile.divert(m, block, copy, target);
        true
    }

    /// Gives `source` a copy of `block` that branches in the same way.
    pub(super) fn copy_with_branch(&mut self, source: Block, block: Block) -> Block {
        let (copy, copies) = self.copy_body(source, block, true);
        let m = &mut *self.cx.module;
        self.profile.copy_branch(block, copy);
        redirect(m, source, block, copy);
        for target in m.successors(block).collect::<Vec<_>>() {
            add_entries(m, target, (block, copy), &copies);
        }
        merge_with_copies(m, block, copy, &copies);
        clean_up(m, copy);
        clean_up(m, block);
        copy
    }

    fn copy_body(&mut self, source: Block, block: Block, with_branch: bool) -> (Block, Copies) {
        let m = &mut *self.cx.module;
        let next = m.next_block(if with_branch { block } else { source });
        let copy = m.add_block(self.function, m.suffixed(block, ".thread"), next);
        m.set_block_origin(copy, m.origin(block));
        self.profile.set_frequency(copy, self.profile.flow(m, &[source], block));
        let (end, mut copies, mut made) = (Position::End(copy), Copies::default(), Vec::new());
        for inst in m.insts(block).collect::<Vec<_>>() {
            let (ty, name) = (m.ty(inst), m.suffixed(inst, ""));
            if m[inst].op == Op::Phi {
                // It stays a phi for now, since its entry may be another phi of `block`.
                let phi = m.build_raw(end).phi(ty, 1, name);
                let entry = m.incoming_value(inst, source).unwrap_or_else(|| m.poison(ty));
                m.add_incoming(phi, entry, source);
                copies.insert(inst.into(), phi.into());
                continue;
            }
            copy_records(m, inst, end, &copies);
            if with_branch || !m[inst].op.is_terminator() {
                let twin = copy_inst(m, inst, end, &copies);
                m.set_name(twin, name);
                copies.insert(inst.into(), twin.into());
                made.push(twin);
            }
        }
        renew_declared_scopes(m, &made, "thread");
        (copy, copies)
    }

    /// Puts a copy of `block`, with its branch, in place of the jump to it from `sources`.
    pub(super) fn copy_into(&mut self, sources: &[Block], block: Block) -> bool {
        if self.headers.contains(&block) || self.copy_cost(block).is_none() {
            return false;
        }
        let Some(source) = self.one_source(sources, block) else { return false };
        let m = &mut *self.cx.module;
        let source = jumping_block(m, source, block);
        let (jump, mut copies) = (m.terminator(source), Copies::default());
        for inst in m.insts(block).collect::<Vec<_>>() {
            let entry = m.as_phi(inst.into()).and_then(|phi| m.incoming_value(phi, source));
            let twin = entry.unwrap_or_else(|| copy_simplified(m, inst, jump, &copies));
            copies.insert(inst.into(), twin);
        }
        for target in m.successors(block).collect::<Vec<_>>() {
            add_entries(m, target, (block, source), &copies);
        }
        merge_with_copies(m, block, source, &copies);
        remove_predecessor_keeping_phis(m, block, source);
        m.erase_inst(jump);
        self.profile.copy_branch(block, source);
        true
    }
}

/// `source` if it only jumps to `block`, and otherwise a new block on that edge.
fn jumping_block(m: &mut Module, source: Block, block: Block) -> Block {
    let branch = m.terminator(source);
    if m.as_jump(branch).is_some() {
        return source;
    }
    let mut editor = CfgEditor::default();
    let on_edge = editor.split_critical_edge(m, source, block);
    on_edge.or_else(|| editor.split_predecessors(m, block, &[source], ".split")).unwrap_or(source)
}

/// The debug records that are copied still name the originals, for [`merge_with_copies`] to mend.
fn copy_simplified(m: &mut Module, inst: Inst, next: Inst, copies: &Copies) -> Value {
    let copy = copy_inst(m, inst, next.into(), copies);
    let simpler = simplify_inst(m, copy, &Query::default().at(copy));
    if simpler.is_some() && !m.may_have_side_effects(copy) {
        m.erase_inst(copy);
        for record in m.records(inst).rev().collect::<Vec<_>>() {
            m.add_record(m[record].clone(), Position::Ahead(next));
        }
    } else {
        m.set_name(copy, m.suffixed(inst, ""));
        copy_records(m, inst, copy.into(), &Copies::default());
    }
    simpler.unwrap_or(copy.into())
}

/// Gives the phis of `target` an entry for `copy` that is like the one for `original`.
fn add_entries(m: &mut Module, target: Block, (original, copy): (Block, Block), copies: &Copies) {
    for phi in m.phis(target).collect::<Vec<_>>() {
        if let Some(value) = m.incoming_value(phi, original) {
            m.add_incoming(phi, *copies.get(&value).unwrap_or(&value), copy);
        }
    }
}

fn redirect(m: &mut Module, source: Block, old: Block, new: Block) {
    let branch = m.terminator(source);
    for index in 0..m.successor_count(branch) {
        if m.successor(branch, index) == old {
            remove_predecessor_keeping_phis(m, old, source);
            m.set_successor(branch, index, new);
        }
    }
}

/// Each use outside `block` of one of its values now gets that or its copy, by the path taken.
fn merge_with_copies(m: &mut Module, block: Block, copy: Block, copies: &Copies) {
    let mut next = m.first_inst(block);
    while let Some(inst) = next {
        let outside: Vec<Use> =
            m.uses(inst).filter(|&it| m.block_of_use(it) != Some(block)).collect();
        let mut records = m.records_using(inst);
        records.retain(|&mut record| {
            matches!(m[record].kind, RecordKind::Value | RecordKind::Assign)
                && m.record_inst(record).is_some_and(|it| m.block_of(it) != block)
        });
        let is_needed = !outside.is_empty() || !records.is_empty();
        if let Some(&twin) = copies.get(&inst.into()).filter(|_| is_needed) {
            let mut updater = SsaUpdater::new(m.ty(inst), m.name(inst));
            updater.define(block, inst);
            updater.define(copy, twin);
            outside.into_iter().rev().for_each(|slot| updater.rewrite(m, slot));
            for record in records {
                match m.record_inst(record).and_then(|it| updater.known_at_end(m.block_of(it))) {
                    Some(value) => replace_record_value(m, record, inst.into(), value),
                    None => kill_record(m, record),
                }
            }
        }
        next = m.next_inst(inst);
    }
}

/// Simplifies the instructions of `block`, and whatever that affects elsewhere.
fn clean_up(m: &mut Module, block: Block) {
    let mut pending = IndexSet::<Inst, FxBuildHasher>::default();
    let visit = |m: &mut Module, inst: Inst, pending: &mut IndexSet<Inst, FxBuildHasher>| {
        if is_trivially_dead(m, inst) {
            erase_and_find_dead_operands(m, inst, |operand| _ = pending.insert(operand));
        } else if let Some(simpler) = simplify_inst(m, inst, &Query::default()) {
            pending.extend(m.inst_users(inst).filter(|&user| user != inst));
            if !m.is_unused(inst) {
                m.replace_all_uses(inst, simpler);
            }
            if is_trivially_dead(m, inst) {
                m.erase_inst(inst);
            }
        }
    };
    for inst in m.insts(block).filter(|&it| !m[it].op.is_terminator()).collect::<Vec<_>>() {
        if !pending.contains(&inst) {
            visit(m, inst, &mut pending);
        }
    }
    while let Some(inst) = pending.pop() {
        visit(m, inst, &mut pending);
    }
}
