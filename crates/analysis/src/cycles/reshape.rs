//! Keeps the loops true while a pass makes, moves and ends them.

use rustc_hash::FxHashSet;
use wavepass_ir::{Block, Module, Visit, depth_first};

use super::{Cycle, Loops};

impl Loops {
    /// Adds a loop of one new block, as the last under `parent`.
    pub fn add_innermost(&mut self, header: Block, parent: Option<Cycle>) -> Cycle {
        let new = self.new_cycle(header);
        self.adopt(parent, new);
        self.list_block(header, parent);
        self.node_mut(new).depth = parent.map_or(1, |it| self.depth(it) + 1);
        new
    }

    /// Forgets a loop with all its blocks.
    pub fn remove_nest(&mut self, cycle: Cycle) {
        let parent = self.parent(cycle);
        for outer in self.ancestors(parent).collect::<Vec<_>>() {
            let mut blocks = std::mem::take(&mut self.node_mut(outer).blocks);
            blocks.retain(|&block| !self.contains(cycle, block));
            self.node_mut(outer).blocks = blocks;
        }
        for block in std::mem::take(&mut self.node_mut(cycle).blocks) {
            self.0.innermost.remove(&block);
        }
        self.children_mut(parent).retain(|&other| other != cycle);
    }

    /// Ends a loop that has lost its back edges. Each of its blocks and loops goes to the innermost
    /// loop around it that it still leads back to.
    pub fn dissolve(&mut self, m: &Module, cycle: Cycle) {
        let mut homeless = self.blocks(cycle).to_vec();
        let mut children = std::mem::take(&mut self.node_mut(cycle).children);
        let has_children = !children.is_empty();
        let outers: Vec<Cycle> = self.ancestors(cycle).skip(1).collect();
        let parent = self.parent(cycle);
        self.children_mut(parent).retain(|&other| other != cycle);
        // Their order under a new parent is the reverse, as LLVM has it.
        children.reverse();
        let mut homes = Vec::new();
        for &outer in &outers {
            let rest: FxHashSet<Block> = homeless.iter().copied().collect();
            let leads_back = |&block: &Block| {
                m.successors(block).any(|to| !rest.contains(&to) && self.contains(outer, to))
            };
            let sources = |block| m.predecessors(block).filter(|from| rest.contains(from));
            let staying: FxHashSet<Block> =
                depth_first(homeless.iter().copied().filter(leads_back), sources)
                    .filter_map(Visit::entered)
                    .collect();
            homeless.retain(|block| !staying.contains(block));
            if !homeless.is_empty() {
                self.node_mut(outer)
                    .blocks
                    .retain(|block| !rest.contains(block) || staying.contains(block));
            }
            homes.push((outer, staying));
        }
        let home_of = |block| {
            homes.iter().find(|(_, staying)| staying.contains(&block)).map(|&(outer, _)| outer)
        };
        for block in std::mem::take(&mut self.node_mut(cycle).blocks) {
            if self.innermost(block) == Some(cycle) {
                self.0.innermost.remove(&block);
                self.0.innermost.extend(home_of(block).map(|home| (block, home)));
            }
        }
        for child in children {
            let home = home_of(self.header(child));
            self.adopt(home, child);
        }
        if has_children {
            self.renumber();
        }
    }

    /// Makes `header`, which is in the loop, its header. It trades places with the first block.
    pub fn move_to_header(&mut self, cycle: Cycle, header: Block) {
        self.set_header(cycle, header);
        let blocks = &mut self.node_mut(cycle).blocks;
        let index = blocks.iter().position(|&block| block == header);
        blocks.swap(0, index.expect("the block is in the loop"));
    }

    /// Shrinks a loop to the blocks in `kept`, under `header`. Returns a new loop around it, which
    /// has all that it had before.
    pub fn nest(&mut self, inner: Cycle, header: Block, kept: &FxHashSet<Block>) -> Cycle {
        let (old_header, parent) = (self.header(inner), self.parent(inner));
        let outer = self.new_cycle(old_header);
        for sibling in self.children_mut(parent).iter_mut().filter(|sibling| **sibling == inner) {
            *sibling = outer;
        }
        let blocks = self.blocks(inner).to_vec();
        let children = std::mem::take(&mut self.node_mut(inner).children);
        self.adopt(Some(outer), inner);
        for child in children {
            let stays = kept.contains(&self.header(child));
            self.adopt(Some(if stays { inner } else { outer }), child);
        }
        self.move_to_header(inner, header);
        self.node_mut(inner).blocks.retain(|block| kept.contains(block));
        for &block in blocks.iter().filter(|block| !kept.contains(block)) {
            if self.innermost(block) == Some(inner) {
                self.0.innermost.insert(block, outer);
            }
        }
        let node = self.node_mut(outer);
        (node.parent, node.blocks) = (parent, blocks);
        self.renumber();
        outer
    }

    /// Adds the loop that an irreducible cycle of `blocks` has become, now that it is entered by
    /// way of the new `guards`. A loop that had the cycle's header, `blocks[0]`, is dissolved.
    pub fn add_loop(&mut self, guards: &[Block], blocks: &[Block]) {
        let dissolved = self.headed_by(blocks[0]);
        let parent = dissolved.map_or(self.innermost(blocks[0]), |old| self.parent(old));
        let new = self.new_cycle(guards[0]);
        self.adopt(parent, new);
        self.list_block(guards[0], parent);
        guards[1..].iter().for_each(|&guard| self.add_block(guard, Some(new)));
        for &block in blocks {
            self.node_mut(new).blocks.push(block);
            if [parent, dissolved.or(parent)].contains(&self.innermost(block)) {
                self.0.innermost.insert(block, new);
            }
        }
        let inside: FxHashSet<Block> = blocks.iter().copied().collect();
        let mut siblings = std::mem::take(self.children_mut(parent));
        let kept = partition(&mut siblings, |sibling| !inside.contains(&self.header(sibling)));
        for child in siblings.split_off(kept) {
            let adopted =
                if Some(child) == dissolved { self.children(child).to_vec() } else { vec![child] };
            adopted.into_iter().for_each(|child| self.adopt(Some(new), child));
        }
        *self.children_mut(parent) = siblings;
        self.renumber();
    }
}

/// Swaps items from both ends until those that `stay` come first, and returns their number.
fn partition(items: &mut [Cycle], stay: impl Fn(Cycle) -> bool) -> usize {
    let count = items.iter().filter(|&&item| stay(item)).count();
    let (front, back) = items.split_at_mut(count);
    let misplaced = front.iter_mut().filter(|item| !stay(**item));
    misplaced
        .zip(back.iter_mut().rev().filter(|item| stay(**item)))
        .for_each(|(a, b)| std::mem::swap(a, b));
    count
}
