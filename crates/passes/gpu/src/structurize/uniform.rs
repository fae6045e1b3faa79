//! Leaves alone the regions in which a whole wave branches the same way.

use wavepass_analysis::Uniformity;
use wavepass_ir::Block;

use super::{Node, Site};

impl Site<'_> {
    /// Marks the region's own terminators with `!structurizecfg.uniform` if it can be skipped.
    pub(super) fn mark_if_uniform(
        &mut self,
        nodes: &[Node],
        uniformity: &Uniformity,
        relaxed: bool,
    ) -> bool {
        let m = &*self.m;
        let mark = m.md_kind("structurizecfg.uniform");
        let branches = |&block: &Block| m.as_conditional_branch(m.terminator(block)).is_some();
        let own = nodes.iter().filter(|node| node.nested.is_none()).map(|node| node.entry);
        if own.clone().filter(branches).any(|block| uniformity.has_divergent_branch(block)) {
            return false;
        }
        // Nested regions may have been rewritten since the analysis, so only their marks count.
        let nested = nodes
            .iter()
            .filter_map(|node| node.nested)
            .flat_map(|nested| self.regions.blocks(m, nested));
        let is_marked = |block| m.attachment(m.terminator(block), mark).is_some();
        if !(relaxed && own.clone().filter(branches).count() <= 1
            || nested.filter(branches).all(is_marked))
        {
            return false;
        }
        let empty = self.m.md_tuple(&[]);
        own.for_each(|block| self.m.set_attachment(self.m.terminator(block), mark, Some(empty)));
        true
    }
}
