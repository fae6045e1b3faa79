//! Leaves a loop with one back edge: the others go to a new outer loop, or all are joined.

use wavepass_analysis::Cycle;
use wavepass_ir::{Block, Inst, Value};

use super::Simplifier;

impl Simplifier<'_> {
    /// If a phi of the header stays the same on some back edges, they make a loop of their own.
    pub(super) fn separate_outer_loop(&mut self, cycle: Cycle) -> Option<Cycle> {
        let mut insts =
            self.cfg.loops().blocks(cycle).iter().flat_map(|&block| self.m.insts(block));
        if insts.any(|inst| self.m.is_convergent(inst)) {
            return None;
        }
        let is_inner = |this: &Self, phi: Inst, (value, from): (Value, Block)| {
            value == phi && this.cfg.loops().contains(cycle, from)
        };
        let phi = self.header_phis(cycle).into_iter().find(|&phi| {
            !self.fold_phi(phi) && self.m.incoming(phi).any(|entry| is_inner(self, phi, entry))
        })?;
        let outer_entries = self.m.incoming(phi).filter(|&entry| !is_inner(self, phi, entry));
        let sources: Vec<Block> = outer_entries.map(|entry| entry.1).collect();
        let header = self.m.block_of(phi);
        if let Some(evolutions) = self.evolutions {
            evolutions.forget_loop(self.m, self.cfg.loops(), cycle);
        }
        let outer_header = self.split(header, &sources, ".outer")?;
        self.place_after_one_of(outer_header, &sources, cycle);

        let outer = self.cfg.separate_loops(self.m, cycle, header)?;
        self.dedicate_exits(cycle);
        Some(outer)
    }

    pub(super) fn join_back_edges(&mut self, cycle: Cycle, preheader: Block) {
        let header = self.cfg.loops().header(cycle);
        let latches: Vec<Block> =
            self.m.predecessors(header).filter(|&from| from != preheader).collect();
        if self.can_redirect(&latches) {
            self.cfg.join_back_edges(self.m, header, preheader, &latches);
        }
    }
}
