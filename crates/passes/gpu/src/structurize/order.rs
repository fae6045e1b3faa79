//! The row in which the parts of a region are laid out.

use rustc_hash::FxHashSet;
use wavepass_ir::{Block, strongly_connected};

use super::{Node, Site};

impl Site<'_> {
    /// A topological order in which nothing comes between the parts of a cycle. It is returned
    /// backwards, so that the next part is popped.
    pub(super) fn order(&self) -> Vec<Node> {
        let mut order = Vec::new();
        let mut pending = self.components(self.node_around(self.entry()), None);
        while let Some(component) = pending.pop() {
            if component.len() <= 2 {
                order.extend(component);
            } else {
                // Without the edges back to its first part, the cycle falls apart.
                let rest = component[1..].iter().copied().collect();
                pending.extend(self.components(component[0], Some(&rest)));
            }
        }
        order.reverse();
        order
    }

    /// The strongly connected components that `root` reaches through `allowed`, `root`'s last.
    fn components(&self, root: Node, allowed: Option<&FxHashSet<Node>>) -> Vec<Vec<Node>> {
        let successors = |node| {
            let inside = self.successors(node).into_iter().filter(|&next| next != self.exit());
            let nodes = inside.map(|next| self.node_around(next));
            nodes.filter(|next| allowed.is_none_or(|allowed| allowed.contains(next))).collect()
        };
        strongly_connected(&[root], &successors)
    }

    pub(super) fn successors(&self, node: Node) -> Vec<Block> {
        match node.nested {
            Some(nested) => vec![self.regions.exit(nested)],
            None => self.m.successors(node.entry).collect(),
        }
    }
}
