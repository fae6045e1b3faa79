//! Edits that change how a loop or a cycle is entered, closed or left.

use wavepass_analysis::Cycle;
use wavepass_ir::{Block, Inst, MdKind, Module, Position, Visit, depth_first};

use super::{CfgEditor, Guards, Hub};

impl CfgEditor {
    /// Sends the edges of `hub`, which leave the loop, through one block. `None` if they already
    /// have one target.
    pub fn join_exits(
        &mut self,
        m: &mut Module,
        cycle: Cycle,
        hub: &Hub,
        max_flags: u32,
    ) -> Option<Guards> {
        let guards = hub.build(m, self.dominators.as_mut()?, "loop.exit", max_flags)?;
        let loops = self.loops.as_mut()?;
        // A block that was put on an exit edge now leads to the guards, wherever it led before.
        let parent = loops.parent(cycle);
        let strays =
            hub.sources().filter(|&it| !loops.contains(cycle, it) && loops.innermost(it) != parent);
        for block in strays.chain(guards.blocks.iter().copied()).collect::<Vec<_>>() {
            loops.remove_block(block);
            loops.add_block(block, parent);
        }
        self.has_edited = true;
        Some(guards)
    }

    /// Sends the edges of `hub`, which go to the entries of an irreducible cycle, through a new
    /// header.
    pub fn join_entries(&mut self, m: &mut Module, cycle: Cycle, hub: &Hub) -> Option<Guards> {
        let guards = hub.build(m, self.dominators.as_mut()?, "irr", u32::MAX)?;
        let cycles = self.cycles.as_mut()?;
        if let Some(loops) = &mut self.loops {
            loops.add_loop(&guards.blocks, cycles.blocks(cycle));
        }
        guards.blocks.iter().for_each(|&guard| cycles.add_block(guard, Some(cycle)));
        cycles.set_header(cycle, guards.blocks[0]);
        self.has_edited = true;
        Some(guards)
    }

    /// Sends the back edges from `latches` through a new block after the last of them.
    pub fn join_back_edges(
        &mut self,
        m: &mut Module,
        header: Block,
        preheader: Block,
        latches: &[Block],
    ) {
        let Some((function, &last)) = m.function_of(header).zip(latches.last()) else { return };
        let joined = m.add_block(function, m.suffixed(header, ".backedge"), m.next_block(last));
        m.set_block_origin(joined, m.origin(header));
        let jump = m.build_raw(Position::End(joined)).jump(header);
        m[jump].loc = m.first_non_phi(header).and_then(|first| m[first].loc);
        for phi in m.phis(header).collect::<Vec<_>>() {
            move_back_entries(m, phi, preheader, jump);
        }
        let mut metadata = None;
        for &latch in latches {
            let branch = m.terminator(latch);
            metadata = metadata.or(m.attachment(branch, MdKind::LOOP));
            m.set_attachment(branch, MdKind::LOOP, None);
            m.replace_successor(branch, header, joined);
        }
        m.set_attachment(jump, MdKind::LOOP, metadata);
        self.note_forwarder(m, header, joined, latches);
    }

    /// Says that the loop is now entered at `header`, which is one of its blocks.
    pub fn set_header(&mut self, cycle: Cycle, header: Block) {
        self.loops.iter_mut().for_each(|loops| loops.move_to_header(cycle, header));
    }

    /// Some of the back edges of `cycle` have been split off, and now close a loop around the one
    /// that `header` is left with. Returns that outer loop.
    pub fn separate_loops(&mut self, m: &Module, cycle: Cycle, header: Block) -> Option<Cycle> {
        let latches =
            m.predecessors(header).filter(|&from| self.dominators().dominates(header, from));
        let behind = |block| m.predecessors(block).filter(move |_| block != header);
        let kept = depth_first(latches, behind).filter_map(Visit::entered).collect();
        Some(self.loops.as_mut()?.nest(cycle, header, &kept))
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
