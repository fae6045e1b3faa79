//! Walks up from a killer to the writes that it may make dead, and checks that nothing reads them.

use rustc_hash::FxHashSet;
use wavepass_analysis::alias::Location;
use wavepass_analysis::memory::{MemoryNode, MemorySsa, Role};
use wavepass_analysis::tracking::underlying_object;
use wavepass_ir::{Block, Inst, Op, Ordering};

use super::killers::{Cause, Killer};
use super::overwrite::{Cover, Write, is_marker, touches_only_hidden_memory};
use super::{Eliminator, MAX_BLOCKS, MAX_PARTS, MAX_STEPS, MAX_USES, REMEMBERS, removable_write};

/// What a step into another block costs, where one within the killer's costs one.
const FAR_STEP: u32 = 5;

/// What is left for one killer.
struct Budget {
    steps: u32,
    uses: u32,
    parts: u32,
}

/// Nodes in the order in which they were first met.
#[derive(Default)]
pub(super) struct Queue {
    nodes: Vec<MemoryNode>,
    seen: FxHashSet<MemoryNode>,
    next: usize,
}

impl Queue {
    pub fn push(&mut self, node: MemoryNode) {
        self.nodes.extend(self.seen.insert(node).then_some(node));
    }

    pub fn push_users(&mut self, memory: &MemorySsa, state: MemoryNode) {
        memory.users(state).for_each(|user| self.push(user));
    }

    pub fn pop(&mut self) -> Option<MemoryNode> {
        self.nodes.get(self.next).copied().inspect(|_| self.next += 1)
    }

    pub fn total(&self) -> usize {
        self.nodes.len()
    }
}

impl Eliminator<'_> {
    pub(super) fn kill_above(&mut self, killer: Killer) {
        let count = |switch, default| self.options.count(switch).unwrap_or(default);
        let mut budget = Budget {
            steps: count(&MAX_STEPS, 90),
            uses: count(&MAX_USES, 150),
            parts: count(&MAX_PARTS, 5),
        };
        let mut starts = Queue::default();
        starts.push(self.memory.input(killer.node));
        while let Some(start) = starts.pop().filter(|_| !self.m.is_erased(killer.inst)) {
            let Some(found) = self.find_candidate(killer, start, &mut budget) else { continue };
            let Some(victim) = self.memory.writer(found) else {
                let rank = |node| self.ranks.get(&self.memory.block(node));
                let above = self.memory.incoming(found).filter(|&(it, _)| rank(it) > rank(found));
                above.for_each(|(state, _)| starts.push(state));
                continue;
            };
            let Some(location) = Location::written_by(self.m, victim) else { continue };
            if self.is_unread(killer, found, (victim, location), &mut budget) {
                starts.push(self.memory.input(found));
                self.kill(killer, (victim, location));
            }
        }
    }

    fn kill(&mut self, killer: Killer, victim @ (inst, location): Write) {
        let is_dead = match killer.cause {
            Cause::EndOfObject => killer.object == underlying_object(self.m, location.pointer),
            _ => match self.cover((killer.inst, killer.location), victim) {
                Cover::Part { later, earlier } => {
                    self.cover_part((killer.inst, later), (inst, earlier))
                }
                cover => cover == Cover::All,
            },
        };
        if is_dead {
            self.erase(inst);
        }
    }

    /// The nearest phi, or write that `killer` covers some of, from `start` on up.
    fn find_candidate(
        &mut self,
        killer: Killer,
        start: MemoryNode,
        budget: &mut Budget,
    ) -> Option<MemoryNode> {
        (budget.uses > 0 && budget.steps > 0 && self.memory.role(start) != Role::Removed)
            .then_some(())?;
        // While all that is passed is unrelated, the walk also finds the killer's clobber.
        let mut is_clear = self.options.flag_or(&REMEMBERS, true)
            && self.memory.input(killer.node) == start
            && !self.m.may_read_memory(killer.inst);
        let mut node = start;
        while node != MemoryNode::ENTRY {
            let is_near = self.memory.block(node) == self.memory.block(killer.node);
            budget.steps = budget
                .steps
                .checked_sub(if is_near { 1 } else { FAR_STEP })
                .filter(|&it| it > 0)?;
            let Some(write) = self.memory.writer(node) else { return Some(node) };
            let cover = match self.can_pass_unseen(killer, write) {
                true => Cover::Unknown,
                false => self.examine(killer, start, node, write)?,
            };
            let is_hit = matches!(cover, Cover::All | Cover::Part { .. });
            if is_clear && is_hit && node != start && killer.cause != Cause::EndOfObject {
                self.memory.set_clobber(killer.node, node);
            }
            is_clear &= cover == Cover::Nothing;
            match cover {
                Cover::All => return Some(node),
                Cover::Part { .. } if budget.parts > 1 => {
                    budget.parts -= 1;
                    return Some(node);
                }
                Cover::Part { .. } => budget.steps -= 1,
                Cover::Nothing | Cover::Unknown => {}
            }
            node = self.memory.input(node);
        }
        if is_clear && node != start {
            self.memory.set_clobber(killer.node, node);
        }
        None
    }

    /// A fence orders stores that are made, but does not make a store visible that would not be.
    fn can_pass_unseen(&mut self, killer: Killer, write: Inst) -> bool {
        matches!(self.m[write].op, Op::Fence { .. })
            || is_marker(self.m, write)
            || touches_only_hidden_memory(self.m, write)
            || self.m.may_throw(write) && self.is_hidden_on_unwind(killer.object)
    }

    /// How `killer` covers `write`. `None` if the walk must end there.
    fn examine(
        &mut self,
        killer: Killer,
        start: MemoryNode,
        node: MemoryNode,
        write: Inst,
    ) -> Option<Cover> {
        let (m, home) = (&*self.m, self.m.block_of(killer.inst));
        let may_unwind = m.may_throw(write)
            || if m.block_of(write) == home {
                self.throwing.contains(&home)
            } else {
                !self.throwing.is_empty()
            };
        let is_ordered = match m[write].op {
            Op::CmpXchg { failure, .. } if failure > Ordering::Monotonic => true,
            op => op.access().is_some_and(|it| it.ordering > Ordering::Monotonic),
        };
        let is_intrinsic = m.called_intrinsic(write).is_some();
        if is_ordered
            || may_unwind && !self.is_hidden_on_unwind(killer.object)
            || !is_intrinsic && self.may_read(write, killer.location)
        {
            return None;
        }
        let aside = self
            .memory
            .users(node)
            .filter(|&it| !self.memory.dominates(self.m, self.dominators, start, it));
        let aside: Vec<Inst> = aside.filter_map(|it| self.memory.inst(it)).collect();
        aside.into_iter().all(|it| !self.may_read(it, killer.location)).then_some(())?;
        Some(match removable_write(self.m, write) {
            Some(location) if killer.cause != Cause::EndOfObject => {
                self.cover((killer.inst, killer.location), (write, location))
            }
            Some(location)
                if self.is_same_trip(write, killer.inst, location.pointer)
                    && self.ends_life(killer.inst, (write, location)) =>
            {
                Cover::All
            }
            _ => Cover::Unknown,
        })
    }

    /// Whether every path from `victim` overwrites it before anything may read it.
    fn is_unread(
        &mut self,
        killer: Killer,
        node: MemoryNode,
        victim: Write,
        budget: &mut Budget,
    ) -> bool {
        let (mut killers, mut users) = (vec![killer.inst], Queue::default());
        let (_, location) = victim;
        users.push_users(&self.memory, node);
        while let Some(user) = users.pop() {
            if budget.uses as usize <= users.total() - users.next {
                return false;
            }
            budget.uses -= 1;
            let (m, block, tree) = (&*self.m, self.memory.block(user), self.dominators);
            let Some(inst) = self.memory.inst(user) else {
                if !killers.iter().any(|&it| tree.strictly_dominates(m.block_of(it), block)) {
                    users.push_users(&self.memory, user);
                }
                continue;
            };
            if killers.iter().any(|&it| tree.dominates_inst(m, it, inst))
                || self.ends_life(inst, victim)
            {
                continue;
            } else if is_marker(self.m, inst) {
                users.push_users(&self.memory, user);
                continue;
            }
            let writes_first = killer.cause == Cause::Initializes
                && inst == killer.inst
                && killer.object == underlying_object(self.m, location.pointer);
            if self.m.may_throw(inst) && !self.is_hidden_on_unwind(killer.object)
                || !writes_first && self.may_read(inst, location)
                || user == node && !self.is_invariant(location.pointer)
            {
                return false;
            } else if user == node || user == killer.node || self.memory.is_read(user) {
                continue;
            }
            if !Location::written_by(self.m, inst)
                .is_some_and(|it| self.cover((inst, it), victim) == Cover::All)
            {
                users.push_users(&self.memory, user);
            } else if self.ranks.get(&block) >= self.ranks.get(&self.memory.block(node)) {
                return false;
            } else if !self.is_hidden_after_return(killer.object) {
                killers.push(inst);
            }
        }
        self.is_hidden_after_return(killer.object)
            || self.lie_on_every_way_out(&killers, self.memory.block(node))
    }

    fn lie_on_every_way_out(&self, killers: &[Inst], start: Block) -> bool {
        let (m, tree) = (&*self.m, self.post_dominators);
        let blocks: Vec<Block> = killers.iter().map(|&it| m.block_of(it)).collect();
        let is_dead_end = |it: &Block| m[m.terminator(*it)].op == Op::Unreachable;
        let join =
            blocks.iter().try_fold(blocks[0], |all, &it| tree.nearest_common_dominator(all, it));
        let mut ends = match join {
            Some(join) if tree.dominates(join, start) => vec![join],
            Some(_) if !tree.roots().iter().any(is_dead_end) => return false,
            _ => tree.roots().iter().copied().filter(|it| !is_dead_end(it)).collect(),
        };
        let (limit, mut next) = (self.options.count(&MAX_BLOCKS).unwrap_or(50) as usize, 0);
        while let Some(&block) = ends.get(next) {
            next += 1;
            if blocks.contains(&block) || !self.dominators.is_reachable(block) {
                continue;
            }
            for from in m.predecessors(block) {
                ends.extend((ends.len() < limit && !ends.contains(&from)).then_some(from));
            }
            if block == start || ends.len() >= limit {
                return false;
            }
        }
        true
    }
}
