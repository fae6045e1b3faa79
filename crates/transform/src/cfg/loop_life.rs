//! Copies loops, and puts an end to them.

use rustc_hash::FxHashMap;
use wavepass_analysis::Cycle;
use wavepass_ir::{Block, EdgeChange, MdKind, Module, Position};

use super::{CfgEditor, remove_predecessor_keeping_phis};
use crate::loops::Closer;

/// For each loop, the one that copies of its blocks belong in. A loop that is not listed gets a
/// copy of its own, when its header does.
pub type LoopHomes = FxHashMap<Option<Cycle>, Option<Cycle>>;

impl CfgEditor {
    /// Takes note of a copy of `original`, which will be reached only by way of `gate`.
    pub fn note_copy(&mut self, copy: Block, original: Block, gate: Block, homes: &mut LoopHomes) {
        (self.has_edited, self.memory) = (true, None);
        self.dominators.iter_mut().for_each(|tree| tree.add_block(copy, gate));
        let Some(loops) = &mut self.loops else { return };
        let home = loops.innermost(original);
        match homes.get(&home) {
            Some(&known) => loops.add_block(copy, known),
            None => {
                let parent = home.and_then(|it| *homes.get(&loops.parent(it))?);
                homes.insert(home, Some(loops.add_innermost(copy, parent)));
            }
        }
    }

    /// Brings the dominators up to date with edges that have been removed.
    pub fn note_lost_edges(&mut self, m: &Module, edges: &[(Block, Block)]) {
        (self.has_edited, self.memory) = (true, None);
        let changes: Vec<_> =
            edges.iter().map(|&(from, to)| EdgeChange::removed(from, to)).collect();
        if let Some((tree, function)) =
            self.dominators.as_mut().zip(edges.first().and_then(|it| m.function_of(it.0)))
        {
            tree.update(m, function, &changes);
        }
    }

    /// Says that `block`, which has no loop of its own, lies in `cycle`.
    pub fn rehome(&mut self, block: Block, cycle: Option<Cycle>) {
        for forest in self.forests() {
            forest.remove_block(block);
            forest.add_block(block, cycle);
        }
    }

    /// For a loop that has lost its back edges. Its blocks and the loops in it go to those around it.
    pub fn dissolve_loop(&mut self, m: &Module, cycle: Cycle) {
        self.loops.iter_mut().for_each(|loops| loops.dissolve(m, cycle));
    }

    /// Erases a loop that nothing leads to, and whose values nothing outside it uses.
    pub fn erase_loop(&mut self, m: &mut Module, cycle: Cycle) {
        let blocks = self.loops().blocks(cycle).to_vec();
        self.loops.iter_mut().for_each(|loops| loops.remove_nest(cycle));
        for &block in &blocks {
            m.for_each_inst_mut(block, |m, inst| m.drop_operands(inst));
        }
        blocks.into_iter().for_each(|block| m.erase_block(block));
        (self.has_edited, self.memory) = (true, None);
    }

    /// For a loop with one latch, whose back edge is never taken. It keeps LCSSA form.
    pub fn remove_back_edge(
        &mut self,
        m: &mut Module,
        cycle: Cycle,
    ) -> Vec<(wavepass_ir::Inst, wavepass_ir::Inst)> {
        let loops = self.loops();
        let (header, outermost) = (loops.header(cycle), loops.ancestors(cycle).skip(1).last());
        let mut latch = loops.latch(m, cycle).expect("the loop has one latch");
        let exit = m
            .as_conditional_branch(m.terminator(latch))
            .and_then(|(_, yes, no)| [no, yes].into_iter().find(|&it| !loops.contains(cycle, it)));
        if exit.is_none() {
            latch = self.split_critical_edge(m, latch, header).unwrap_or(latch);
        }
        let old = m.terminator(latch);
        remove_predecessor_keeping_phis(m, header, latch);
        match exit {
            Some(exit) => {
                let jump = m.build_at(old).jump(exit);
                m.copy_attachments(jump, old, &[MdKind::ANNOTATION]);
            }
            None => _ = m.build_at(Position::Before(old)).unreachable(),
        }
        m.erase_inst(old);
        self.note_lost_edges(m, &[(latch, header)]);
        self.dissolve_loop(m, cycle);
        let mut closer = Closer::new(m, self.dominators(), self.loops());
        outermost.into_iter().for_each(|nest| closer.close_nest(nest));
        closer.phis
    }
}
