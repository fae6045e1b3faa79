//! Nested sets of blocks, which is what loops and general cycles have in common.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};
use wavepass_ir::{Block, Module, Visit, depth_first};

/// A loop or a cycle of one [`CycleForest`]. One that was made later is greater.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Cycle(u32);

/// Every list here is in LLVM's order, which passes follow when they make and name blocks.
#[derive(Clone, Debug, Default)]
pub struct CycleForest {
    nodes: Vec<Node>,
    pub(super) tops: Vec<Cycle>,
    pub(super) innermost: FxHashMap<Block, Cycle>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Node {
    pub parent: Option<Cycle>,
    pub children: Vec<Cycle>,
    pub entries: SmallVec<[Block; 2]>,
    pub blocks: Vec<Block>,
    pub depth: u32,
    /// When a walk of the forest enters and leaves the cycle. One added since has none.
    span: Option<(u32, u32)>,
}

impl CycleForest {
    fn node(&self, cycle: Cycle) -> &Node {
        &self.nodes[cycle.0 as usize]
    }

    /// What the next cycle to be made will be.
    pub fn next_cycle(&self) -> Cycle {
        Cycle(self.nodes.len() as u32)
    }

    pub fn tops(&self) -> &[Cycle] {
        &self.tops
    }

    pub fn parent(&self, cycle: Cycle) -> Option<Cycle> {
        self.node(cycle).parent
    }

    pub fn children(&self, cycle: Cycle) -> &[Cycle] {
        &self.node(cycle).children
    }

    /// `cycle`, its parent, and so on to the top.
    pub fn ancestors(&self, cycle: impl Into<Option<Cycle>>) -> impl Iterator<Item = Cycle> {
        std::iter::successors(cycle.into(), |&cycle| self.parent(cycle))
    }

    /// Enters and leaves each of `roots` and the cycles in it.
    pub fn walk(
        &self,
        roots: impl IntoIterator<Item = Cycle>,
    ) -> impl Iterator<Item = Visit<Cycle>> {
        depth_first(roots, |cycle| self.children(cycle).iter().copied())
    }

    /// 1 for a cycle that is in no other.
    pub fn depth(&self, cycle: Cycle) -> u32 {
        self.node(cycle).depth
    }

    pub fn header(&self, cycle: Cycle) -> Block {
        self.entries(cycle)[0]
    }

    /// The blocks with a predecessor outside, the header first.
    pub fn entries(&self, cycle: Cycle) -> &[Block] {
        &self.node(cycle).entries
    }

    pub fn is_reducible(&self, cycle: Cycle) -> bool {
        self.entries(cycle).len() == 1
    }

    /// Those of nested cycles included.
    pub fn blocks(&self, cycle: Cycle) -> &[Block] {
        &self.node(cycle).blocks
    }

    pub fn innermost(&self, block: Block) -> Option<Cycle> {
        self.innermost.get(&block).copied()
    }

    /// Whether `inner` is `outer` or lies in it.
    pub fn encloses(&self, outer: Cycle, inner: Cycle) -> bool {
        match self.node(outer).span.zip(self.node(inner).span) {
            Some((outer, inner)) => outer.0 <= inner.0 && inner.1 <= outer.1,
            None => self.ancestors(inner).any(|it| it == outer),
        }
    }

    pub fn contains(&self, cycle: Cycle, block: Block) -> bool {
        self.innermost(block).is_some_and(|inner| self.encloses(cycle, inner))
    }

    /// The innermost cycle that holds both blocks.
    pub fn common(&self, a: Block, b: Block) -> Option<Cycle> {
        self.ancestors(self.innermost(a)).find(|&cycle| self.contains(cycle, b))
    }

    /// The blocks inside that have a successor outside.
    pub fn exiting_blocks(&self, m: &Module, cycle: Cycle) -> Vec<Block> {
        let leaves = |&block: &Block| m.successors(block).any(|next| !self.contains(cycle, next));
        self.blocks(cycle).iter().copied().filter(leaves).collect()
    }

    /// The target of each edge that leaves, so with repeats.
    pub fn exit_targets(&self, m: &Module, cycle: Cycle) -> impl Iterator<Item = Block> {
        let targets = self.blocks(cycle).iter().flat_map(|&block| m.successors(block));
        targets.filter(move |&target| !self.contains(cycle, target))
    }

    /// The blocks outside that have a predecessor inside.
    pub fn exits(&self, m: &Module, cycle: Cycle) -> Vec<Block> {
        let mut seen = FxHashSet::default();
        self.exit_targets(m, cycle).filter(|&exit| seen.insert(exit)).collect()
    }

    /// The source of each edge from inside to the header.
    pub fn latches(&self, m: &Module, cycle: Cycle) -> impl Iterator<Item = Block> {
        m.predecessors(self.header(cycle)).filter(move |&from| self.contains(cycle, from))
    }
}

/// Editing.
impl CycleForest {
    pub(super) fn node_mut(&mut self, cycle: Cycle) -> &mut Node {
        &mut self.nodes[cycle.0 as usize]
    }

    /// A cycle that holds only its header, and is not yet linked in.
    pub(super) fn new_cycle(&mut self, header: Block) -> Cycle {
        self.nodes.push(Node {
            entries: smallvec![header],
            blocks: vec![header],
            ..Node::default()
        });
        let cycle = Cycle(self.nodes.len() as u32 - 1);
        self.innermost.insert(header, cycle);
        cycle
    }

    /// The list that holds the cycles under `parent`.
    pub(super) fn children_mut(&mut self, parent: Option<Cycle>) -> &mut Vec<Cycle> {
        match parent {
            Some(parent) => &mut self.node_mut(parent).children,
            None => &mut self.tops,
        }
    }

    /// Makes `child`, which is in no list, the last one under `parent`.
    pub(super) fn adopt(&mut self, parent: Option<Cycle>, child: Cycle) {
        self.node_mut(child).parent = parent;
        self.children_mut(parent).push(child);
    }

    /// Call after changing how cycles nest.
    pub(super) fn renumber(&mut self) {
        let visits: Vec<_> = self.walk(self.tops.iter().copied()).collect();
        let mut depth = 0;
        for (clock, visit) in (0..).zip(visits) {
            match visit {
                Visit::Enter(cycle) => {
                    depth += 1;
                    let node = self.node_mut(cycle);
                    (node.depth, node.span) = (depth, Some((clock, clock)));
                }
                Visit::Leave(cycle) => {
                    depth -= 1;
                    self.node_mut(cycle).span.iter_mut().for_each(|(_, left)| *left = clock);
                }
            }
        }
    }

    /// Puts a new block in `cycle`, if there is one, and in all around it.
    pub fn add_block(&mut self, block: Block, cycle: Option<Cycle>) {
        self.innermost.extend(cycle.map(|cycle| (block, cycle)));
        self.list_block(block, cycle);
    }

    pub(super) fn list_block(&mut self, block: Block, mut cycle: Option<Cycle>) {
        while let Some(node) = cycle.map(|cycle| self.node_mut(cycle)) {
            node.blocks.push(block);
            cycle = node.parent;
        }
    }

    /// Takes out a block that is no entry.
    pub fn remove_block(&mut self, block: Block) {
        let mut cycle = self.innermost.remove(&block);
        while let Some(node) = cycle.map(|cycle| self.node_mut(cycle)) {
            node.blocks.retain(|&other| other != block);
            cycle = node.parent;
        }
    }

    /// Makes `header`, which is in `cycle`, its only entry.
    pub fn set_header(&mut self, cycle: Cycle, header: Block) {
        self.node_mut(cycle).entries = smallvec![header];
    }
}

/// Finds the outermost cycle around another while a forest is built from the inside out.
#[derive(Default)]
pub(super) struct Outermost(FxHashMap<Cycle, Cycle>);

impl Outermost {
    pub fn nest(&mut self, inner: Cycle, outer: Cycle) {
        self.0.insert(inner, outer);
    }

    pub fn around(&mut self, mut cycle: Cycle) -> Cycle {
        let top = std::iter::successors(Some(cycle), |cycle| self.0.get(cycle).copied()).last();
        let top = top.unwrap_or(cycle);
        while let Some(above) = self.0.get_mut(&cycle) {
            cycle = std::mem::replace(above, top);
        }
        top
    }
}
