//! Edits the control flow of one function, and keeps the analyses that it has borrowed true.

use std::ops::Deref;

use rustc_hash::FxHashSet;
use wavepass_analysis::memory::MemorySsa;
use wavepass_analysis::{Analyses, Cycle, CycleForest, Cycles, Loops, Preserved};
use wavepass_ir::{Block, DomTree, EdgeChange, Function, Module, Visit, depth_first};

use super::remove_predecessor;

/// A pass that keeps an analysis changes blocks and edges only through this, and only reads the
/// analysis. The default keeps nothing.
#[derive(Default)]
pub struct CfgEditor {
    pub(super) dominators: Option<DomTree>,
    pub(super) loops: Option<Loops>,
    pub(super) cycles: Option<Cycles>,
    pub(super) memory: Option<MemorySsa>,
    pub(super) keeps_lcssa: bool,
    pub(super) has_edited: bool,
}

impl CfgEditor {
    pub fn keeping_dominators(m: &Module, function: Function, analyses: &mut Analyses) -> Self {
        Self { dominators: Some(analyses.take(m, function)), ..Self::default() }
    }

    /// Keeps the dominators only if an earlier pass has left them.
    pub fn keeping_cached_dominators(function: Function, analyses: &mut Analyses) -> Self {
        Self { dominators: analyses.take_cached(function), ..Self::default() }
    }

    /// With the dominators.
    pub fn keeping_loops(m: &Module, function: Function, analyses: &mut Analyses) -> Self {
        let loops = Some(analyses.take(m, function));
        Self { loops, ..Self::keeping_dominators(m, function, analyses) }
    }

    /// With the dominators, and the loops if an earlier pass has left them.
    pub fn keeping_cycles(m: &Module, function: Function, analyses: &mut Analyses) -> Self {
        let (cycles, loops) = (Some(analyses.take(m, function)), analyses.take_cached(function));
        Self { cycles, loops, ..Self::keeping_dominators(m, function, analyses) }
    }

    /// For a function in LCSSA form, whose loops are kept: a new exit block gets its phis.
    pub fn and_lcssa(self) -> Self {
        Self { keeps_lcssa: true, ..self }
    }

    /// Also keeps MemorySSA, if it is cached. It always is within `loop-mssa(...)`.
    pub fn and_cached_memory(self, function: Function, analyses: &mut Analyses) -> Self {
        Self { memory: analyses.take_cached(function), ..self }
    }

    pub fn keeps_lcssa(&self) -> bool {
        self.keeps_lcssa
    }

    /// Gives the analyses back, and says what is preserved if only this has changed the graph.
    pub fn finish(self, function: Function, analyses: &mut Analyses) -> Preserved {
        let mut preserved = if self.has_edited { Preserved::none() } else { Preserved::cfg() };
        if let Some(dominators) = self.dominators {
            analyses.put(function, dominators);
            preserved = preserved.and::<DomTree>();
        }
        if let Some(loops) = self.loops {
            analyses.put(function, loops);
            preserved = preserved.and::<Loops>();
        }
        if let Some(cycles) = self.cycles {
            analyses.put(function, cycles);
            preserved = preserved.and::<Cycles>();
        }
        if let Some(memory) = self.memory {
            analyses.put(function, memory);
            preserved = preserved.and::<MemorySsa>();
        }
        preserved
    }

    pub fn dominators(&self) -> &DomTree {
        self.dominators.as_ref().expect("the editor keeps the dominators")
    }

    pub fn loops(&self) -> &Loops {
        self.loops.as_ref().expect("the editor keeps the loops")
    }

    pub fn cycles(&self) -> &Cycles {
        self.cycles.as_ref().expect("the editor keeps the cycles")
    }

    pub(super) fn forests(&mut self) -> impl Iterator<Item = &mut CycleForest> {
        self.loops.as_deref_mut().into_iter().chain(self.cycles.as_deref_mut())
    }

    /// Lets `edit` change where `blocks` lead, also by way of new blocks, and catches up with it.
    /// A new block may hold copies of accesses. It must erase no block, and make or break no cycle while those are kept.
    pub fn rewire<R>(
        &mut self,
        m: &mut Module,
        blocks: &[Block],
        edit: impl FnOnce(&mut Module) -> R,
    ) -> R {
        let Some(function) = blocks.first().and_then(|&block| m.function_of(block)) else {
            return edit(m);
        };
        let before: Vec<Vec<Block>> =
            blocks.iter().map(|&block| m.successors(block).collect()).collect();
        let first_new = m.block_number_limit(function);
        let result = edit(m);
        self.catch_up(m, function, blocks.iter().copied().zip(before).collect(), first_new);
        result
    }

    /// `pending` has blocks with the successors that they had. New blocks are numbered from `first_new`.
    fn catch_up(
        &mut self,
        m: &Module,
        function: Function,
        mut pending: Vec<(Block, Vec<Block>)>,
        first_new: usize,
    ) {
        let (mut changes, mut new_blocks, mut next) = (Vec::new(), FxHashSet::default(), 0);
        while let Some((from, old)) =
            pending.get_mut(next).map(|(from, old)| (*from, std::mem::take(old)))
        {
            next += 1;
            // Losing one of two edges to a block changes no dominator, but does change the graph.
            self.has_edited |= !m.successors(from).eq(old.iter().copied());
            let (mut known, mut kept): (FxHashSet<Block>, FxHashSet<Block>) =
                (old.iter().copied().collect(), m.successors(from).collect());
            for to in m.successors(from).filter(|&to| known.insert(to)) {
                changes.push(EdgeChange::added(from, to));
                if m.block_number(to) >= first_new && new_blocks.insert(to) {
                    pending.push((to, Vec::new()));
                }
            }
            changes.extend(
                old.into_iter()
                    .filter(|&to| kept.insert(to))
                    .map(|to| EdgeChange::removed(from, to)),
            );
        }
        let blocks = pending.iter().map(|&(block, _)| block);
        let new: Vec<Block> = blocks.filter(|it| new_blocks.contains(it)).collect();
        self.note_edges_and_copies(m, function, &changes, &new);
        for forest in self.forests() {
            for &(block, _) in pending.iter().filter(|(block, _)| new_blocks.contains(block)) {
                forest.add_block(block, home_of_new_block(m, forest, block, &new_blocks));
            }
        }
    }

    /// For an edit that has changed edges between existing blocks, and no cycle. The order of the
    /// `changes` decides that of the dominator tree's children.
    pub fn note_edges(&mut self, m: &Module, function: Function, changes: &[EdgeChange]) {
        self.note_edges_and_copies(m, function, changes, &[]);
    }

    /// As [`note_edges`](Self::note_edges), where accesses were also copied to the ends of `grown`.
    pub fn note_edges_and_copies(
        &mut self,
        m: &Module,
        function: Function,
        changes: &[EdgeChange],
        grown: &[Block],
    ) {
        self.has_edited |= !changes.is_empty();
        let Some(dominators) = self.dominators.as_mut().filter(|_| !changes.is_empty()) else {
            return;
        };
        let disturbed = self.memory.as_ref().map(|it| it.before_rewiring(dominators, changes));
        dominators.update(m, function, changes);
        if let Some((memory, disturbed)) = self.memory.as_mut().zip(disturbed) {
            memory.after_rewiring(m, dominators, (changes, grown), disturbed);
        }
    }

    /// Erases a block that nothing leads to any more, and whose work another block has taken over.
    pub fn erase_bypassed(&mut self, m: &mut Module, block: Block) {
        if let Some(dominators) = &mut self.dominators {
            if let Some(idom) = dominators.idom(block) {
                dominators
                    .children(block)
                    .to_vec()
                    .into_iter()
                    .for_each(|it| dominators.set_idom(it, idom));
            }
            dominators.remove_block(block);
        }
        self.forests().for_each(|forest| forest.remove_block(block));
        if let Some((memory, dominators)) = self.memory.as_mut().zip(self.dominators.as_ref()) {
            memory.note_bypassed(m, dominators, block);
        }
        for successor in m.successors(block).collect::<Vec<_>>() {
            remove_predecessor(m, successor, block);
        }
        m.erase_block(block);
        self.has_edited = true;
    }

    /// For a pass that takes a whole region apart, so that for a while the graph cannot be read.
    pub fn rebuild(&mut self) -> Rebuilding<'_> {
        self.has_edited = true;
        Rebuilding(self.dominators.as_mut().expect("the editor keeps the dominators"))
    }
}

/// The innermost cycle that holds both the way into `block` and a way out of it.
fn home_of_new_block(
    m: &Module,
    forest: &CycleForest,
    block: Block,
    new: &FxHashSet<Block>,
) -> Option<Cycle> {
    let onward = depth_first([block], |it| m.successors(it).filter(move |_| new.contains(&it)));
    let ends = onward.filter_map(Visit::entered).filter(|it| !new.contains(it));
    let homes =
        ends.flat_map(|to| m.predecessors(block).filter_map(move |from| forest.common(from, to)));
    homes.max_by_key(|&cycle| forest.depth(cycle))
}

/// The dominators while a region is put together anew, in which the builder says where each block
/// hangs.
pub struct Rebuilding<'a>(&'a mut DomTree);

impl Rebuilding<'_> {
    /// Adds an empty block before `next`, which will be reached only by way of `gate`.
    pub fn add_block(&mut self, m: &mut Module, name: &str, next: Block, gate: Block) -> Block {
        let function = m.function_of(gate).expect("the block is in a function");
        let block = m.add_block(function, name, Some(next));
        m.set_block_origin(block, m.origin(gate));
        self.0.add_block(block, gate);
        block
    }

    /// Says that `gate` is now the last block that every path to `block` passes.
    pub fn reach_through(&mut self, block: Block, gate: Block) {
        self.0.set_idom(block, gate);
    }
}

impl Deref for Rebuilding<'_> {
    type Target = DomTree;

    fn deref(&self) -> &DomTree {
        self.0
    }
}
