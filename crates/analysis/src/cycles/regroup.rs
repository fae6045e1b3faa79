//! Keeps the loops true when one of them, or a copy of it, loses edges.

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_ir::{Arrange, Block, Module, Visit, depth_first};

use super::{Cycle, Loops};

/// The copy of a block, if it has one.
pub type CopyOf<'a> = &'a dyn Fn(Block) -> Option<Block>;

/// Where the blocks that used to be one loop now belong.
struct Sorted {
    /// Those that still lead back to the header.
    looped: FxHashSet<Block>,
    /// The loop around what is left.
    parent: Option<Cycle>,
    /// The innermost outer loop that each of the others leads back to.
    homes: FxHashMap<Block, Cycle>,
}

impl Loops {
    /// Makes the loop, with its preheader, the last one under `parent`, which is further out.
    pub fn move_out(&mut self, cycle: Cycle, preheader: Block, parent: Option<Cycle>) {
        let old = self.parent(cycle);
        let left = self.ancestors(old).take_while(|&it| Some(it) != parent);
        for outer in left.collect::<Vec<_>>() {
            let mut blocks = std::mem::take(&mut self.node_mut(outer).blocks);
            blocks.retain(|&block| block != preheader && !self.contains(cycle, block));
            self.node_mut(outer).blocks = blocks;
        }
        self.set_innermost(preheader, parent);
        self.children_mut(old).retain(|&other| other != cycle);
        self.adopt(parent, cycle);
        self.renumber();
    }

    /// Forgets blocks in or after `cycle`, and returns those of its loops that go with them.
    pub fn remove_dead(&mut self, cycle: Cycle, dead: &[Block]) -> Vec<Cycle> {
        dead.iter().for_each(|&block| self.set_innermost(block, None));
        let dead: FxHashSet<Block> = dead.iter().copied().collect();
        let (gone, kept) =
            self.children(cycle).iter().partition(|&&it| dead.contains(&self.header(it)));
        self.node_mut(cycle).children = kept;
        for outer in self.ancestors(cycle).collect::<Vec<_>>() {
            self.node_mut(outer).blocks.retain(|block| !dead.contains(block));
        }
        gone
    }

    /// Hands what no longer leads back to the header to the loops around. `exits` are those that
    /// the loop had. Returns the loops that have left it, and whether it is still one itself.
    pub fn shed(
        &mut self,
        m: &Module,
        cycle: Cycle,
        preheader: Block,
        exits: &[Block],
    ) -> (Vec<Cycle>, bool) {
        let exits = exits.iter().filter_map(|&it| Some((it, self.innermost(it)?))).collect();
        let Sorted { looped, parent, homes } = self.sort(m, preheader, self.blocks(cycle), exits);
        let is_loop = !looped.is_empty();
        if is_loop && parent != self.parent(cycle) {
            self.move_out(cycle, preheader, parent);
        }
        let mut strays = self.blocks(cycle).to_vec();
        strays.retain(|block| !looped.contains(block));
        strays.extend((!is_loop).then_some(preheader));
        for outer in self.ancestors(cycle).collect::<Vec<_>>() {
            let stays =
                |block: &Block| homes.get(block).is_some_and(|&home| self.encloses(outer, home));
            let leaving: FxHashSet<&Block> = strays.iter().filter(|it| !stays(it)).collect();
            self.node_mut(outer).blocks.retain(|block| !leaving.contains(block));
        }
        for block in strays {
            if block == preheader || self.innermost(block) == Some(cycle) {
                self.set_innermost(block, homes.get(&block).copied());
            }
        }
        let (kept, freed): (Vec<Cycle>, Vec<Cycle>) =
            self.children(cycle).iter().partition(|&&it| looped.contains(&self.header(it)));
        self.node_mut(cycle).children = kept;
        for &child in &freed {
            let home = homes.get(&self.header(child)).copied();
            self.adopt(home, child);
        }
        if !is_loop {
            let around = self.parent(cycle);
            self.children_mut(around).retain(|&other| other != cycle);
        }
        if !freed.is_empty() {
            self.renumber();
        }
        (freed, is_loop)
    }

    /// Takes note of a copy of the loop, with its preheader and exits, that lacks some blocks and
    /// edges. Returns the new loops that lie in no other new one.
    pub fn add_partial_copy(
        &mut self,
        m: &Module,
        cycle: Cycle,
        (preheader, exits): (Block, &[Block]),
        copy_of: CopyOf,
    ) -> Vec<Cycle> {
        let Some(preheader) = copy_of(preheader) else { return Vec::new() };
        let blocks: Vec<Block> = self.blocks(cycle).iter().filter_map(|&it| copy_of(it)).collect();
        let exits: Vec<_> =
            exits.iter().filter_map(|&it| copy_of(it).zip(self.innermost(it))).collect();
        let Sorted { looped, parent, homes } = self.sort(m, preheader, &blocks, exits.clone());
        let whole = (!looped.is_empty()).then(|| {
            self.add_block(preheader, parent);
            self.add_innermost(blocks[0], parent)
        });
        for &block in blocks[1..].iter().filter(|it| looped.contains(it)) {
            self.add_block(block, whole);
        }
        let strays = [preheader].into_iter().chain(blocks);
        for (block, home) in strays.filter_map(|it| Some((it, *homes.get(&it)?))).chain(exits) {
            self.add_block(block, Some(home));
        }
        let mut added = Vec::from_iter(whole);
        for child in self.children(cycle).to_vec() {
            match copy_of(self.header(child)) {
                Some(header) if looped.contains(&header) => {
                    _ = self.copy_nest(child, whole, copy_of)
                }
                Some(header) => {
                    added.extend(self.copy_nest(child, homes.get(&header).copied(), copy_of));
                }
                None => {}
            }
        }
        added
    }

    /// The loops around already list the copied blocks.
    fn copy_nest(&mut self, top: Cycle, parent: Option<Cycle>, copy_of: CopyOf) -> Option<Cycle> {
        let (mut open, mut last) = (Vec::new(), None);
        for visit in self.walk([top]).collect::<Vec<_>>() {
            let Visit::Enter(original) = visit else {
                last = open.pop();
                continue;
            };
            let blocks: Vec<_> =
                self.blocks(original).iter().filter_map(|&it| copy_of(it)).collect();
            let (copy, around) = (self.new_cycle(blocks[0]), open.last().copied().or(parent));
            self.adopt(around, copy);
            blocks.iter().for_each(|&block| self.set_innermost(block, Some(copy)));
            let depth = around.map_or(1, |it| self.depth(it) + 1);
            let node = self.node_mut(copy);
            (node.blocks, node.depth) = (blocks, depth);
            open.push(copy);
        }
        last
    }

    /// `blocks` start with the header, and `exits` come with the loops that they lie in.
    fn sort(
        &self,
        m: &Module,
        preheader: Block,
        blocks: &[Block],
        mut exits: Vec<(Block, Cycle)>,
    ) -> Sorted {
        let mut rest: FxHashSet<Block> = blocks.iter().copied().collect();
        let sources = |block| m.predecessors(block).filter(|from| rest.contains(from));
        let looped: FxHashSet<Block> =
            depth_first(sources(blocks[0]), sources).filter_map(Visit::entered).collect();
        rest.retain(|block| !looped.contains(block));
        rest.extend(looped.is_empty().then_some(preheader));
        exits.arrange_by_key(|&(_, home)| self.depth(home));
        let (parent, mut homes) = (exits.last().map(|&(_, home)| home), FxHashMap::default());
        // The deepest exit comes first, with all that leads to it.
        while let Some((block, home)) = exits.pop() {
            for from in m.predecessors(block).filter(|from| rest.remove(from)) {
                homes.insert(from, home);
                exits.push((from, home));
            }
        }
        Sorted { looped, parent, homes }
    }

    fn set_innermost(&mut self, block: Block, cycle: Option<Cycle>) {
        match cycle {
            Some(cycle) => self.0.innermost.insert(block, cycle),
            None => self.0.innermost.remove(&block),
        };
    }
}
