//! Edits after which a loop has fewer blocks, or lies in other loops.

use wavepass_analysis::{CopyOf, Cycle, Loops};
use wavepass_ir::{Block, Module};

use super::CfgEditor;

impl CfgEditor {
    fn loops_mut(&mut self) -> &mut Loops {
        self.has_edited = true;
        self.loops.as_mut().expect("the editor keeps the loops")
    }

    /// For an edit that is too large to follow. A loop manager that needs it computes it anew.
    pub fn forget_memory(&mut self) {
        self.memory = None;
    }

    /// `block` has lost one of several edges from the same predecessor.
    pub fn note_fewer_edges(&mut self, m: &Module, block: Block) {
        self.has_edited = true;
        if let Some((memory, dominators)) = self.memory.as_mut().zip(self.dominators.as_ref()) {
            memory.note_edges_into(m, dominators, block);
        }
    }

    /// Call it for blocks in or after `cycle` that are about to be erased, while they have their
    /// terminators. Returns the loops that go with them.
    pub fn note_dead_blocks(&mut self, m: &Module, cycle: Cycle, dead: &[Block]) -> Vec<Cycle> {
        self.memory.iter_mut().for_each(|memory| memory.remove_blocks(m, dead));
        self.loops_mut().remove_dead(cycle, dead)
    }

    /// See [`Loops::move_out`].
    pub fn move_loop_out(&mut self, cycle: Cycle, preheader: Block, parent: Option<Cycle>) {
        self.loops_mut().move_out(cycle, preheader, parent);
    }

    /// See [`Loops::shed`].
    pub fn shed_from_loop(
        &mut self,
        m: &Module,
        cycle: Cycle,
        preheader: Block,
        exits: &[Block],
    ) -> (Vec<Cycle>, bool) {
        self.loops_mut().shed(m, cycle, preheader, exits)
    }

    /// See [`Loops::add_partial_copy`].
    pub fn note_partial_copy(
        &mut self,
        m: &Module,
        cycle: Cycle,
        ends: (Block, &[Block]),
        copy_of: CopyOf,
    ) -> Vec<Cycle> {
        self.loops_mut().add_partial_copy(m, cycle, ends, copy_of)
    }
}
