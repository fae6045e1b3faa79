//! Bypasses a block that holds only phis and a jump, unless that would change the shape of a loop.

use wavepass_ir::Inst;
use wavepass_transform::bypass_empty_block;

use super::{Next, Simplifier, require};

impl Simplifier<'_> {
    pub(super) fn bypass_empty_block(&mut self, jump: Inst) -> Option<Next> {
        let m = &mut *self.m;
        let (block, target) = (m.block_of(jump), m.as_jump(jump)?);
        let shapes_loop = [block, target].iter().any(|block| self.loop_headers.contains(block));
        require(
            !(self.options.keep_loops && shapes_loop && m.predecessors(block).nth(1).is_some()),
        )?;
        bypass_empty_block(m, jump, self.limits.max_new_entries).and(Some(Next::NextBlock))
    }
}
