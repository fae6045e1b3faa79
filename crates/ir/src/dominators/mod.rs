//! Dominance of blocks, instructions, uses and edges.

mod build;
mod post;
#[cfg(test)]
mod tests;
mod tree;
mod update;

use std::ops::{Deref, DerefMut};

use self::build::Search;
pub use self::post::PostDomTree;
pub use self::tree::BlockTree;
pub use self::update::EdgeChange;
use crate::{Block, Function, Inst, Module, Op, Use, Value};

/// The dominator tree of a function's reachable blocks. [`BlockTree`] has the queries on blocks.
#[derive(Clone, Debug)]
pub struct DomTree(BlockTree);

/// An edge of the control-flow graph.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Edge {
    pub from: Block,
    pub to: Block,
}

impl DomTree {
    pub fn new(module: &Module, function: Function) -> Self {
        let mut search = Search::new();
        search.extend(module.entry_block(function), |block, next| {
            next.extend(module.successors(block).rev());
        });
        Self(BlockTree::from_search(search))
    }

    pub fn entry(&self) -> Block {
        self.tops()[0]
    }

    /// Whether `value` is defined at `user`. A phi counts as standing at the start of its block, and
    /// no reachable instruction dominates itself.
    pub fn dominates_inst(&self, module: &Module, value: impl Into<Value>, user: Inst) -> bool {
        let Some(def) = value.into().as_inst() else { return true };
        let block = module.block_of(user);
        let within_block = block == module.block_of(def) && module[user].op != Op::Phi;
        if within_block && normal_edge(module, def).is_none() {
            return module.comes_before(def, user) || !self.is_reachable(block);
        }
        self.dominates_block(module, def, block)
    }

    /// Whether the result of `def` is defined all through `block`.
    pub fn dominates_block(&self, module: &Module, def: Inst, block: Block) -> bool {
        let home = module.block_of(def);
        match normal_edge(module, def) {
            _ if !self.is_reachable(block) => true,
            _ if home == block || !self.is_reachable(home) => false,
            Some(edge) => self.edge_dominates(module, edge, block),
            None => self.dominates(home, block),
        }
    }

    /// Whether `value` is defined where `slot` is read: for a phi, at the end of the incoming block.
    pub fn dominates_use(&self, module: &Module, value: impl Into<Value>, slot: Use) -> bool {
        let (Some(def), Some(user)) = (value.into().as_inst(), module.user(slot).as_inst()) else {
            return true;
        };
        let home = module.block_of(def);
        let block = module.block_of_use(slot).unwrap_or(home);
        if let Some(edge) = normal_edge(module, def) {
            return !self.is_reachable(block)
                || self.is_reachable(home) && self.edge_dominates_use(module, edge, slot);
        }
        if home != block {
            return self.dominates(home, block);
        }
        module[user].op == Op::Phi || module.comes_before(def, user) || !self.is_reachable(block)
    }

    /// Whether every path to `block` takes `edge`. One of several parallel edges dominates nothing.
    pub fn edge_dominates(&self, module: &Module, edge: Edge, block: Block) -> bool {
        let mut ways_in = module
            .predecessors(edge.to)
            .filter(|&from| from == edge.from || !self.dominates(edge.to, from));
        self.dominates(edge.to, block)
            && ways_in.next().is_none_or(|from| from == edge.from)
            && ways_in.next().is_none()
    }

    /// Whether every path to where `slot` is read takes `edge`.
    pub fn edge_dominates_use(&self, module: &Module, edge: Edge, slot: Use) -> bool {
        let (Some(user), Some(block)) = (module.user(slot).as_inst(), module.block_of_use(slot))
        else {
            return false;
        };
        let on_edge =
            module[user].op == Op::Phi && edge == Edge { from: block, to: module.block_of(user) };
        on_edge || self.edge_dominates(module, edge, block)
    }

    /// Adds `block`, which has just taken over some of the edges into its one successor.
    pub fn split_block(&mut self, module: &Module, block: Block) {
        let Some(successor) = module.single_successor(block) else { return };
        let reachable = module.predecessors(block).filter(|&from| self.is_reachable(from));
        let idom = reachable.reduce(|a, b| self.nearest_common_dominator(a, b).unwrap_or(a));
        let Some(idom) = idom else { return };
        let only_way_in = module
            .predecessors(successor)
            .all(|from| from == block || self.dominates(successor, from));
        self.add_block(block, idom);
        if only_way_in {
            self.set_idom(successor, block);
        }
    }
}

/// For an `invoke`, the edge on which its result comes to be.
fn normal_edge(module: &Module, def: Inst) -> Option<Edge> {
    matches!(module[def].op, Op::Invoke(_))
        .then(|| Edge { from: module.block_of(def), to: module.successor(def, 0) })
}

impl Deref for DomTree {
    type Target = BlockTree;

    fn deref(&self) -> &BlockTree {
        &self.0
    }
}

impl DerefMut for DomTree {
    fn deref_mut(&mut self) -> &mut BlockTree {
        &mut self.0
    }
}
