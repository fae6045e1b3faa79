//! Regions: parts of the control-flow graph that are entered at one block and left for one block.

use rustc_hash::FxHashMap;
use wavepass_ir::{Block, DomTree, Module, PostDomTree, Visit, depth_first};

use crate::Frontiers;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Region(u32);

struct Node {
    entry: Block,
    exit: Block,
    parent: Option<Region>,
    children: Vec<Region>,
}

/// The tree of the smallest regions, as LLVM's `RegionInfo` has it. The whole function is not among
/// them, and nor is a single block with one way out.
#[derive(Default)]
pub struct Regions {
    nodes: Vec<Node>,
    tops: Vec<Region>,
    innermost: FxHashMap<Block, Region>,
}

impl Regions {
    pub fn new(m: &Module, dominators: &DomTree, post_dominators: &PostDomTree) -> Regions {
        let test = RegionTest { m, dominators, frontiers: Frontiers::new(m, dominators) };
        let mut regions = Regions::default();
        // Leads from a block past all the regions in a row that start there.
        let mut skips: FxHashMap<Block, Block> = FxHashMap::default();
        for entry in dominators.postorder() {
            let skip = |block| skips.get(&block).copied().unwrap_or(block);
            let (mut inner, mut last_exit, mut exit) = (None, None, entry);
            while let Some(next) = post_dominators.idom(skip(exit)) {
                exit = next;
                if test.holds(entry, exit) {
                    last_exit = Some(exit);
                    if m.single_successor(entry) != Some(exit) {
                        inner = Some(regions.add(entry, exit, inner));
                    }
                }
                if !dominators.dominates(entry, exit) {
                    break;
                }
            }
            skips.extend(last_exit.map(skip).map(|end| (entry, end)));
        }
        regions.link(dominators);
        regions
    }

    /// `inner` is the next smaller region with the same entry.
    fn add(&mut self, entry: Block, exit: Block, inner: Option<Region>) -> Region {
        let region = Region(self.nodes.len() as u32);
        self.nodes.push(Node { entry, exit, parent: None, children: Vec::new() });
        match inner {
            Some(inner) => self.adopt(Some(region), inner),
            None => self.add_block(entry, region),
        }
        region
    }

    fn adopt(&mut self, parent: Option<Region>, child: Region) {
        self.nodes[child.0 as usize].parent = parent;
        parent
            .map_or(&mut self.tops, |parent| &mut self.nodes[parent.0 as usize].children)
            .push(child);
    }

    /// Finds the region around every block, and around the largest region that starts at each.
    fn link(&mut self, dominators: &DomTree) {
        for block in dominators.preorder() {
            let above = dominators.idom(block).and_then(|idom| self.innermost(idom));
            let around = self.ancestors(above).find(|&region| self.exit(region) != block);
            match self.ancestors(self.innermost(block)).last() {
                Some(largest) => self.adopt(around, largest),
                None => self.innermost.extend(around.map(|region| (block, region))),
            }
        }
    }

    fn node(&self, region: Region) -> &Node {
        &self.nodes[region.0 as usize]
    }

    /// Every region, outer ones first.
    pub fn preorder(&self) -> Vec<Region> {
        let children = |region| self.node(region).children.iter().copied();
        depth_first(self.tops.iter().copied(), children).filter_map(Visit::entered).collect()
    }

    pub fn entry(&self, region: Region) -> Block {
        self.node(region).entry
    }

    /// The block that follows the region, and is not in it.
    pub fn exit(&self, region: Region) -> Block {
        self.node(region).exit
    }

    fn innermost(&self, block: Block) -> Option<Region> {
        self.innermost.get(&block).copied()
    }

    fn ancestors(&self, region: Option<Region>) -> impl Iterator<Item = Region> {
        std::iter::successors(region, |&region| self.node(region).parent)
    }

    /// The child of `region` that holds `block`; `None` for a block of `region` itself.
    pub fn child_around(&self, region: Region, block: Block) -> Option<Region> {
        self.ancestors(self.innermost(block)).take_while(|&inner| inner != region).last()
    }

    pub fn contains(&self, dominators: &DomTree, region: Region, block: Block) -> bool {
        let Node { entry, exit, .. } = *self.node(region);
        dominators.is_reachable(block)
            && dominators.dominates(entry, block)
            && !(dominators.dominates(exit, block) && dominators.dominates(entry, exit))
    }

    /// Every block, those of nested regions included, in depth-first order.
    pub fn blocks(&self, m: &Module, region: Region) -> Vec<Block> {
        let Node { entry, exit, .. } = *self.node(region);
        let inside = |block| m.successors(block).filter(move |&next| next != exit);
        depth_first([entry], inside).filter_map(Visit::entered).collect()
    }

    pub fn add_block(&mut self, block: Block, region: Region) {
        self.innermost.insert(block, region);
    }

    /// Nested regions that had the same exit are not told.
    pub fn set_exit(&mut self, region: Region, exit: Block) {
        self.nodes[region.0 as usize].exit = exit;
    }
}

struct RegionTest<'a> {
    m: &'a Module,
    dominators: &'a DomTree,
    frontiers: Frontiers,
}

impl RegionTest<'_> {
    /// Whether no edge enters or leaves between `entry` and `exit`, which post-dominates it.
    fn holds(&self, entry: Block, exit: Block) -> bool {
        let Self { m, dominators, frontiers } = self;
        let mut escapes =
            frontiers.of(entry).iter().filter(|&&block| block != entry && block != exit);
        if !dominators.dominates(entry, exit) {
            return escapes.next().is_none();
        }
        let is_inside =
            |block| dominators.dominates(entry, block) && !dominators.dominates(exit, block);
        let beyond = frontiers.of(exit);
        // Every escape must be among those, and counting spares a search in deeply nested loops.
        if frontiers.of(entry).len() > beyond.len() + 2 {
            return false;
        }
        escapes.all(|block| {
            beyond.binary_search(block).is_ok() && !m.predecessors(*block).any(is_inside)
        }) && !beyond
            .iter()
            .any(|&block| block != exit && dominators.strictly_dominates(entry, block))
    }
}
