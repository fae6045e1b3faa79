//! The dominator trees as analyses. They live in `ir`, since the verifier needs them.

use wavepass_ir::{BlockTree, DomTree, Function, Module, PostDomTree};

use super::{Analyses, Analysis, Reads};

impl Analysis for DomTree {
    type Of = Function;
    const NAME: &'static str = "domtree";
    const READS: Reads = Reads::Cfg;

    fn compute(module: &Module, function: Function, _: &mut Analyses) -> Self {
        DomTree::new(module, function)
    }

    fn agrees_with(&self, fresh: &Self, _: &Module, _: Function) -> bool {
        have_same_shape(self, fresh)
    }
}

impl Analysis for PostDomTree {
    type Of = Function;
    const NAME: &'static str = "postdomtree";
    const READS: Reads = Reads::Cfg;

    fn compute(module: &Module, function: Function, _: &mut Analyses) -> Self {
        PostDomTree::new(module, function)
    }

    fn agrees_with(&self, fresh: &Self, _: &Module, _: Function) -> bool {
        have_same_shape(self, fresh)
    }
}

/// The order of children depends on a tree's history, so it does not count.
fn have_same_shape(kept: &BlockTree, fresh: &BlockTree) -> bool {
    let is_in_place = |block| kept.is_reachable(block) && kept.idom(block) == fresh.idom(block);
    kept.preorder().count() == fresh.preorder().count() && fresh.preorder().all(is_in_place)
}
