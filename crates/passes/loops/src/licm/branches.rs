//! Copies before the loop a branch that always goes the same way, so that what it guards, and the
//! phis where its sides meet, can be hoisted under it.

use rustc_hash::FxHashMap;
use wavepass_ir::{Block, Inst, Position, Value};

use super::Mover;

/// A branch on something that does not change, whose sides meet at once.
#[derive(Clone, Copy)]
struct Fork {
    source: Block,
    condition: Value,
    /// One of them may be the join itself.
    sides: [Block; 2],
    join: Block,
}

#[derive(Default)]
pub(super) struct Forks {
    found: Vec<Fork>,
    /// Where the code of each block of the loop goes when it is hoisted.
    homes: FxHashMap<Block, Block>,
    pub hoisted: Vec<Inst>,
}

impl Mover<'_> {
    pub(super) fn note_fork(&mut self, source: Block) -> Option<()> {
        let (m, loops) = (&*self.m, self.cfg.loops());
        let (condition, yes, no) = m.as_conditional_branch(m.terminator(source))?;
        let is_side = |it| loops.contains(self.cycle, it) && it != loops.header(self.cycle);
        (self.is_invariant(condition) && yes != no && is_side(yes) && is_side(no)).then_some(())?;
        let leads = |from, to| m.successors(from).any(|it| it == to);
        let join = match () {
            _ if leads(yes, no) => no,
            _ if leads(no, yes) => yes,
            _ => m.blocks(self.function).find(|&it| leads(yes, it) && leads(no, it))?,
        };
        let fork = Fork { source, condition, sides: [yes, no], join };
        self.cfg.dominators().strictly_dominates(source, join).then(|| self.forks.found.push(fork))
    }

    /// The block before the loop that stands for `block`.
    pub(super) fn home_of(&mut self, block: Block) -> Block {
        let Forks { found, homes, .. } = &self.forks;
        let guard_of = |block: Block| {
            let guards = |it: &&Fork| it.join != block && it.sides.contains(&block);
            found.iter().find(guards).copied().filter(|_| !homes.contains_key(&block))
        };
        let guards = std::iter::successors(guard_of(block), |it| guard_of(it.source));
        for fork in guards.take(found.len()).collect::<Vec<_>>().into_iter().rev() {
            self.copy_fork(fork);
        }
        self.settled_home(block)
    }

    fn settled_home(&mut self, block: Block) -> Block {
        *self.forks.homes.entry(block).or_insert(self.preheader)
    }

    fn copy_fork(&mut self, Fork { source, condition, sides, join }: Fork) -> Option<()> {
        let gate = self.settled_home(source);
        let (jump, homes) = (self.m.terminator(gate), &mut self.forks.homes);
        let next = self.m.as_jump(jump)?;
        [sides[0], sides[1], join].iter().all(|it| !homes.contains_key(it)).then_some(())?;
        let function = self.function;
        let new_join = self.cfg.rewire(self.m, &[gate], |m| {
            let [yes, no, join] = [sides[0], sides[1], join].map(|old| {
                let add = || m.add_block(function, m.suffixed(old, ".licm"), Some(next));
                *homes.entry(old).or_insert_with(add)
            });
            m.move_block(join, Some(next));
            m.build_raw(Position::End(join)).jump(next);
            for side in [yes, no].into_iter().filter(|&it| it != join) {
                m.build_raw(Position::End(side)).jump(join);
            }
            for phi in m.phis(next).collect::<Vec<_>>() {
                m.replace_incoming_block(phi, gate, join);
            }
            m.build_at(jump).branch(condition, yes, no);
            m.erase_inst(jump);
            join
        });
        if gate == self.preheader {
            self.preheader = new_join;
            homes.retain(|&old, &mut home| home != gate || old == source);
        }
        Some(())
    }

    /// Makes `phi` fit for the home of its block, if the forks account for every way to it.
    pub(super) fn prepare_phi(&mut self, phi: Inst) -> Option<()> {
        let (m, block) = (&*self.m, self.m.block_of(phi));
        let sources: Vec<Block> = m.incoming_blocks(phi).collect();
        let is_covered = |from: &Block| {
            self.forks.found.iter().filter(|it| it.join == block).any(|fork| {
                fork.sides.map(|it| if it == block { fork.source } else { it }).contains(from)
            })
        };
        let is_fixed = m.operands(phi).iter().all(|&it| self.is_invariant(it));
        let are_distinct = (1..sources.len()).all(|at| !sources[..at].contains(&sources[at]));
        (is_fixed && sources.iter().all(is_covered) && are_distinct).then_some(())?;
        let homes: Vec<Block> = sources.into_iter().map(|it| self.home_of(it)).collect();
        let home = self.home_of(block);
        let ways_in = self.m.predecessors(home).filter(|it| homes.contains(it)).count();
        (ways_in == homes.len() && ways_in == self.m.predecessors(home).count()).then_some(())?;
        homes
            .into_iter()
            .enumerate()
            .for_each(|(at, from)| self.m.set_incoming_block(phi, at, from));
        Some(())
    }

    /// What was hoisted under a copied branch, but is used beyond it, goes above the branch.
    pub(super) fn lift_above_forks(&mut self) {
        let mut last: Option<Inst> = None;
        for inst in std::mem::take(&mut self.forks).hoisted.into_iter().rev() {
            let (m, tree) = (&*self.m, self.cfg.dominators());
            if m.uses(inst).any(|it| !tree.dominates_use(m, inst, it))
                && let Some(above) = tree.idom(m.block_of(inst))
            {
                let follower = last.filter(|&it| tree.dominates(m.block_of(it), above));
                self.move_before(inst, follower.unwrap_or(m.terminator(above)));
                last = Some(inst);
            }
        }
    }
}
