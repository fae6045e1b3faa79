//! Leaves a loop with one back edge: the others go to a new outer loop, or all are joined.

use wavepass_analysis::Cycle;
use wavepass_ir::{Block, Inst, MdKind, Module, Position, Value, Visit, depth_first};

use super::Simplifier;

impl Simplifier<'_> {
    /// If a phi of the header stays the same on some back edges, they make a loop of their own.
    pub(super) fn separate_outer_loop(&mut self, cycle: Cycle) -> Option<Cycle> {
        let mut insts = self.nest.loops.blocks(cycle).iter().flat_map(|&block| self.m.insts(block));
        if insts.any(|inst| self.m.is_convergent(inst)) {
            return None;
        }
        let is_inner = |this: &Self, phi: Inst, (value, from): (Value, Block)| {
            value == phi && this.nest.loops.contains(cycle, from)
        };
        let phi = self.header_phis(cycle).into_iter().find(|&phi| {
            !self.fold_phi(phi) && self.m.incoming(phi).any(|entry| is_inner(self, phi, entry))
        })?;
        let outer_entries = self.m.incoming(phi).filter(|&entry| !is_inner(self, phi, entry));
        let sources: Vec<Block> = outer_entries.map(|entry| entry.1).collect();
        let header = self.m.block_of(phi);
        let outer_header = self.split(header, &sources, ".outer")?;
        self.place_after_one_of(outer_header, &sources, cycle);

        let m = &*self.m;
        let latches =
            m.predecessors(header).filter(|&from| self.nest.dominators.dominates(header, from));
        let behind = |block| m.predecessors(block).filter(move |_| block != header);
        let kept = depth_first(latches, behind).filter_map(Visit::entered).collect();
        let outer = self.nest.loops.nest(cycle, header, &kept);
        self.dedicate_exits(cycle);
        Some(outer)
    }

    pub(super) fn join_back_edges(&mut self, cycle: Cycle, preheader: Block) {
        let header = self.nest.loops.header(cycle);
        let latches: Vec<Block> =
            self.m.predecessors(header).filter(|&from| from != preheader).collect();
        let Some(&last) = latches.last().filter(|_| self.can_redirect(&latches)) else { return };
        let m = &mut *self.m;
        let joined =
            m.add_block(self.function, m.suffixed(header, ".backedge"), m.next_block(last));
        m.set_block_origin(joined, m.origin(header));
        let jump = m.build_raw(Position::End(joined)).jump(header);
        m[jump].loc = m.first_non_phi(header).and_then(|first| m[first].loc);
        for phi in m.phis(header).collect::<Vec<_>>() {
            move_back_entries(m, phi, preheader, jump);
        }
        let mut metadata = None;
        for latch in latches {
            let branch = m.terminator(latch);
            metadata = metadata.or(m.attachment(branch, MdKind::LOOP));
            m.set_attachment(branch, MdKind::LOOP, None);
            m.replace_successor(branch, header, joined);
        }
        m.set_attachment(jump, MdKind::LOOP, metadata);
        self.nest.loops.add_block(joined, Some(cycle));
        self.nest.dominators.split_block(m, joined);
    }
}

/// Leaves `phi` with the entry for `preheader` and one for the block that `jump` ends.
fn move_back_entries(m: &mut Module, phi: Inst, preheader: Block, jump: Inst) {
    let entries: Vec<_> = m.incoming(phi).filter(|entry| entry.1 != preheader).collect();
    let (ty, name) = (m.ty(phi), m.suffixed(phi, ".be"));
    let merged = m.build_raw(jump).phi(ty, entries.len(), name);
    entries.iter().for_each(|&(value, from)| m.add_incoming(merged, value, from));
    if let Some(index @ 1..) = m.incoming_index(phi, preheader) {
        m.set_operand(phi, 0, m.operand(phi, index));
        m.set_incoming_block(phi, 0, preheader);
    }
    for index in (1..m.operands(phi).len()).rev() {
        m.remove_incoming(phi, index);
    }
    m.add_incoming(phi, merged, m.block_of(jump));
    if entries.iter().all(|entry| entry.0 == entries[0].0) {
        m.replace_all_uses(merged, entries[0].0);
        m.erase_inst(merged);
    }
}
