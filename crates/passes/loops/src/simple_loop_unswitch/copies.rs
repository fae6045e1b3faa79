//! Copies a loop, with its preheader and its exits, for one outcome of a branch.

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_ir::{Block, EdgeChange, Inst, Visit, depth_first};
use wavepass_transform::{
    Copies, copy_contents, erase_if_dead, remove_predecessor, remove_predecessor_keeping_phis,
    use_copies,
};

use super::Unswitcher;
use super::exits::replace_by_jump;

/// What is the same for all copies.
pub(super) struct Original {
    pub preheader: Block,
    pub exits: Vec<Block>,
    /// Where the branch is.
    pub block: Block,
    /// The blocks that only one of its sides leads to, each with that side.
    pub owners: FxHashMap<Block, Block>,
}

pub(super) struct Version {
    pub side: Block,
    pub preheader: Block,
    copies: Copies,
}

impl Version {
    pub fn copy_of(&self, block: Block) -> Option<Block> {
        self.copies.get(&block.into())?.as_block()
    }
}

impl Unswitcher<'_> {
    pub(super) fn owners(&self, branch: Inst) -> FxHashMap<Block, Block> {
        let (tree, block) = (self.cfg.dominators(), self.m.block_of(branch));
        let mut owners = FxHashMap::default();
        for side in self.m.targets(branch) {
            if !owners.contains_key(&side) && self.is_only_reached_from(side, block) {
                let below =
                    |it| tree.children(it).iter().copied().filter(move |_| self.contains(it));
                let owned = depth_first([side], below).filter_map(Visit::entered);
                owners.extend(owned.map(|it| (it, side)));
            }
        }
        owners
    }

    /// In the copy, the branch always goes to `side`. Its new edges go on `changes`.
    pub(super) fn copy_for(
        &mut self,
        original: &Original,
        side: Block,
        changes: &mut Vec<EdgeChange>,
    ) -> Version {
        let is_needed = |block: &Block| original.owners.get(block).is_none_or(|&it| it == side);
        let (needed, skipped): (Vec<Block>, Vec<Block>) =
            self.loops().blocks(self.cycle).iter().partition(|it| is_needed(it));
        let (mut copies, mut blocks) = (Copies::default(), Vec::new());
        for block in [original.preheader].into_iter().chain(needed) {
            blocks.push(self.copy_block(block, original.preheader, &mut copies));
        }
        for &exit in original.exits.iter().filter(|it| is_needed(it)) {
            blocks.push(self.copy_exit(exit, original.preheader, &mut copies));
        }
        let m = &mut *self.m;
        use_copies(m, &blocks, &copies);
        let version = Version { side, preheader: blocks[0], copies };
        for from in skipped {
            for to in m.successors(from).filter_map(|it| version.copy_of(it)).collect::<Vec<_>>() {
                remove_predecessor_keeping_phis(m, to, from);
            }
        }
        let [fork, target] =
            [original.block, side].map(|it| version.copy_of(it).expect("it is needed"));
        let others = m.successors(original.block).filter(|&it| it != side);
        for to in others.filter_map(|it| version.copy_of(it)).collect::<Vec<_>>() {
            remove_predecessor_keeping_phis(m, to, fork);
        }
        let branch = m.terminator(fork);
        let condition = m.operand(branch, 0);
        replace_by_jump(m, branch, target);
        erase_if_dead(m, condition);
        for phi in m.phis(target).collect::<Vec<_>>() {
            let mut is_repeat = false;
            m.remove_incoming_if(phi, |_, from| {
                from == fork && std::mem::replace(&mut is_repeat, true)
            });
        }
        for from in blocks {
            let mut seen = FxHashSet::default();
            let targets = m.successors(from).filter(|&to| seen.insert(to));
            changes.extend(targets.map(|to| EdgeChange::added(from, to)));
        }
        version
    }

    fn copy_block(&mut self, block: Block, next: Block, copies: &mut Copies) -> Block {
        let suffix = if self.m.has_name(block) { ".us" } else { "" };
        let copy = self.m.add_block(self.function, self.m.suffixed(block, suffix), Some(next));
        copy_contents(self.m, block, copy, ".us", copies);
        copy
    }

    /// Only the phis are copied. The rest of `exit` becomes the block where the versions meet.
    fn copy_exit(&mut self, exit: Block, next: Block, copies: &mut Copies) -> Block {
        let meeting = self.split_exit(exit);
        self.m.take_name(meeting, exit);
        self.m.set_name(exit, self.m.suffixed(meeting, ".split"));
        let copy = self.copy_block(exit, next, copies);
        let m = &mut *self.m;
        let values = m.insts(exit).zip(m.insts(copy)).filter(|&(it, _)| !m[it].op.is_terminator());
        for (value, twin) in values.collect::<Vec<_>>() {
            if let Some(evolutions) =
                self.evolutions.as_ref().filter(|_| m.as_phi(value.into()).is_some())
            {
                evolutions.forget_exit_phi(m, self.cfg.loops(), self.cycle, value);
            }
            let (ty, start) = (m.ty(value), m.first_insertion_point(meeting));
            let phi = m.build_raw(start).phi(ty, 2, ".us-phi");
            m[phi].loc = start.next_inst().and_then(|it| m[it].loc);
            m.replace_all_uses(value, phi);
            m.add_incoming(phi, value, exit);
            m.add_incoming(phi, twin, copy);
        }
        copy
    }

    /// Erases the copies that the decided branch has cut off.
    pub(super) fn erase_dead_copies(&mut self, exits: &[Block], versions: &mut [Version]) {
        let mut dead = Vec::new();
        for &block in self.cfg.loops().blocks(self.cycle).iter().chain(exits) {
            for version in &mut *versions {
                let is_dead = |&it: &Block| !self.cfg.dominators().is_reachable(it);
                if let Some(copy) = version.copy_of(block).filter(is_dead) {
                    version.copies.remove(&block.into());
                    for to in self.m.successors(copy).collect::<Vec<_>>() {
                        remove_predecessor(self.m, to, copy);
                    }
                    dead.push(copy);
                }
            }
        }
        self.erase_blocks(&dead);
    }

    pub(super) fn erase_blocks(&mut self, dead: &[Block]) {
        for &block in dead {
            self.m.for_each_inst_mut(block, |m, inst| {
                if !m.is_unused(inst) {
                    let poison = m.poison(m.ty(inst));
                    m.replace_all_uses(inst, poison);
                }
                m.drop_operands(inst);
            });
        }
        dead.iter().for_each(|&block| self.m.erase_block(block));
    }
}
