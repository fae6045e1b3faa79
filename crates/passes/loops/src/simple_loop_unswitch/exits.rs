//! Moves out the branches that leave a loop before it has done anything. That needs no copy.

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_analysis::Query;
use wavepass_ir::{Block, EdgeChange, Inst, MdKind, Module, Op, Value};
use wavepass_transform::{branch_weights, keep_branch_weights, remove_predecessor_keeping_phis};

use super::Unswitcher;
use super::conditions::{EarlyTest, condition_of, deciding_value, sides};
use crate::shared::split_edge_to_header;

/// A successor of a switch. The default has no value.
#[derive(Clone, Copy)]
struct Arm {
    value: Option<Value>,
    target: Block,
    weight: u64,
}

impl Unswitcher<'_> {
    /// Follows the loop from its header for as long as the branches move out.
    pub(super) fn move_exits_out(&mut self) -> bool {
        let (mut block, mut seen) = (self.loops().header(self.cycle), FxHashSet::default());
        let mut changed = false;
        while self.contains(block) && seen.insert(block) && self.first_effect(block).is_none() {
            let branch = self.m.terminator(block);
            let moved = match self.m[branch].op {
                Op::Switch => self.move_cases_out(branch),
                _ => self.move_branch_out(branch),
            };
            changed |= moved.is_some();
            let Some(next) = moved.and_then(|()| self.m.as_jump(self.m.terminator(block))) else {
                break;
            };
            block = next;
        }
        changed
    }

    pub(super) fn first_effect(&self, block: Block) -> Option<Inst> {
        let memory = self.cfg.memory();
        let write = memory.and_then(|it| it.states_in(block).find_map(|node| it.writer(node)));
        write.or_else(|| self.m.insts(block).find(|&inst| self.m.may_have_side_effects(inst)))
    }

    /// A phi of `exit` that takes a value of the loop from `from`.
    pub(super) fn varying_phi(&self, from: Block, exit: Block) -> Option<Inst> {
        let varies = |value| !self.is_invariant(value);
        self.m.phis(exit).find(|&phi| self.m.incoming_value(phi, from).is_some_and(varies))
    }

    fn move_branch_out(&mut self, branch: Inst) -> Option<()> {
        let (_, yes, no) = self.m.as_conditional_branch(branch)?;
        let (condition, block) = (condition_of(self.m, branch), self.m.block_of(branch));
        let (is_whole, leaves_if) = (self.is_invariant(condition), !self.contains(yes));
        let (exit, onward) = sides(leaves_if, yes, no);
        let may_move = !self.contains(exit)
            && (is_whole || deciding_value(self.m, condition) == Some(leaves_if))
            && self.varying_phi(block, exit).is_none();
        let terms =
            may_move.then(|| self.invariant_terms(condition)).filter(|it| !it.is_empty())?;

        self.forget_evolutions(self.reach_of(&[exit]));
        let (fork, preheader) = split_edge_to_header(self.m, &mut self.cfg, self.cycle);
        let is_freed = is_whole && self.m.unique_predecessor(exit).is_some();
        let target = if is_freed { exit } else { self.split_exit(exit) };
        let jump = self.m.terminator(fork);
        if is_whole {
            // A stand-in keeps the old edge until the new one is known.
            let stand_in = self.cfg.rewire(self.m, &[fork], |m| {
                let stand_in = m.clone_inst(branch);
                m.insert_inst(stand_in, branch.into());
                m.move_inst(branch, jump.into());
                m.erase_inst(jump);
                m.set_operand(branch, 0, condition);
                m.set_successor(branch, usize::from(!leaves_if), target);
                m.set_successor(branch, usize::from(leaves_if), preheader);
                stand_in
            });
            self.cfg.rewire(self.m, &[block], |m| replace_by_jump(m, stand_in, onward));
        } else {
            let test = EarlyTest::new(self, branch, &terms, leaves_if, Query::default());
            self.cfg.rewire(self.m, &[fork], |m| test.replace(m, jump, target, preheader));
        }
        pass_values(self.m, [block, fork], [exit, target], is_whole);
        for term in terms {
            self.m.replace_uses_if(term, Value::bool(!leaves_if), |m, slot| {
                let user = m.user(slot).as_inst();
                user.is_some_and(|it| self.cfg.loops().contains(self.cycle, m.block_of(it)))
            });
        }
        if is_whole {
            self.leave_outer_loops(preheader);
        }
        Some(())
    }

    /// An exit that is only `unreachable` stays, since a switch that has been here may have it.
    fn may_take_early(&self, from: Block, exit: Block) -> bool {
        !self.contains(exit)
            && self.varying_phi(from, exit).is_none()
            && self.m.first_non_phi(exit).is_some_and(|it| self.m[it].op != Op::Unreachable)
    }

    fn move_cases_out(&mut self, switch: Inst) -> Option<()> {
        let (condition, block) = (self.m.operand(switch, 0), self.m.block_of(switch));
        (!condition.is_constant() && self.is_invariant(condition)).then_some(())?;
        let weights = branch_weights(self.m, switch);
        let values = [None].into_iter().chain(self.m.case_values(switch).iter().copied().map(Some));
        let mut staying: Vec<Arm> = (values.zip(self.m.targets(switch)).enumerate())
            .map(|(at, (value, target))| Arm {
                value,
                target,
                weight: weights.as_ref().map_or(0, |it| it[at]),
            })
            .collect();
        let indices: Vec<usize> = (0..staying.len())
            .filter(|&at| self.may_take_early(block, staying[at].target))
            .collect();
        let default_leaves = *indices.first()? == 0;
        let mut leaving: Vec<Arm> = indices.iter().map(|&at| staying[at]).collect();
        self.forget_evolutions(self.reach_of(&Vec::from_iter(leaving.iter().map(|it| it.target))));
        for &at in indices.iter().rev() {
            if at == 0 {
                // This only frees the exit. The default is set for good below.
                self.m.set_successor(switch, 0, block);
            } else {
                self.m.remove_case(switch, at - 1);
                staying.swap_remove(at);
            }
        }

        let (fork, preheader) = split_edge_to_header(self.m, &mut self.cfg, self.cycle);
        let jump = self.m.terminator(fork);
        let room = leaving.len() - usize::from(default_leaves);
        let early = self.m.build_raw(jump).switch(condition, preheader, room);
        self.m.erase_inst(jump);
        (self.m[early].loc, self.m[early].origin) = (self.m[switch].loc, self.m[switch].origin);
        let changes = self.free_exits(&mut leaving, block, fork);
        fill_early_switch(self.m, early, &leaving, &staying);
        let common = shrink_switch(self.m, switch, staying, default_leaves);
        self.cfg.note_edges(self.m, self.function, &changes);
        common.inspect(|&it| self.cfg.note_fewer_edges(self.m, it));
        self.leave_outer_loops(preheader);
        Some(())
    }

    /// Gives the `arms` targets that `fork` can lead to in place of `block`.
    fn free_exits(&mut self, arms: &mut [Arm], block: Block, fork: Block) -> Vec<EdgeChange> {
        let (mut targets, mut changes) = (FxHashMap::default(), Vec::new());
        for arm in arms {
            let exit = arm.target;
            arm.target = *targets.entry(exit).or_insert_with(|| {
                let is_shared = self.m.predecessors(exit).next().is_some();
                let target = if is_shared { self.split_exit(exit) } else { exit };
                pass_values(self.m, [block, fork], [exit, target], true);
                changes.extend([EdgeChange::removed(block, exit), EdgeChange::added(fork, target)]);
                target
            });
        }
        changes
    }

    /// With an exit gone, the loop may no longer lead back to the loops around it.
    fn leave_outer_loops(&mut self, preheader: Block) {
        let loops = self.loops();
        let homes = loops.exit_targets(self.m, self.cycle).filter_map(|it| loops.innermost(it));
        let parent = homes.max_by_key(|&it| loops.depth(it));
        let outer = loops.ancestors(self.cycle).skip(1);
        let left: Vec<_> = outer.take_while(|&it| Some(it) != parent).collect();
        if !left.is_empty() {
            self.cfg.move_loop_out(self.cycle, preheader, parent);
            left.into_iter().for_each(|cycle| self.restore_form(cycle));
        }
    }
}

/// Phis are left as they are.
pub(super) fn replace_by_jump(m: &mut Module, branch: Inst, target: Block) {
    m.build_at(branch).jump(target);
    m.erase_inst(branch);
}

/// What `exit` gets from `block` now comes from `fork` to `target`, which is `exit` or follows it.
fn pass_values(
    m: &mut Module,
    [block, fork]: [Block; 2],
    [exit, target]: [Block; 2],
    is_cut: bool,
) {
    if exit == target {
        return m.redirect_phis(exit, block, fork);
    }
    let start = m.block_start(target);
    for phi in m.phis(exit).collect::<Vec<_>>() {
        let (ty, name) = (m.ty(phi), m.suffixed(phi, ".split"));
        let joined = m.build_raw(start).phi(ty, 2, name);
        for index in (0..m.operands(phi).len()).rev() {
            if m.incoming_block(phi, index) == block {
                let value =
                    if is_cut { m.remove_incoming(phi, index) } else { m.operand(phi, index) };
                m.add_incoming(joined, value, fork);
            }
        }
        m.replace_all_uses(phi, joined);
        m.add_incoming(joined, phi, exit);
    }
}

/// `early` has no cases yet, and its default leads into the loop.
fn fill_early_switch(m: &mut Module, early: Inst, leaving: &[Arm], staying: &[Arm]) {
    let preheader = m.successor(early, 0);
    let mut weights = vec![staying.iter().map(|it| it.weight).sum()];
    let mut add = |m: &mut Module, arm: &Arm, target| {
        if let Some(value) = arm.value {
            m.add_case(early, value, target);
            weights.push(arm.weight);
        }
    };
    leaving.iter().for_each(|arm| add(m, arm, arm.target));
    if let Arm { value: None, target, weight } = leaving[0] {
        m.set_successor(early, 0, target);
        staying.iter().for_each(|arm| add(m, arm, preheader));
        weights[0] = weight;
    }
    set_weights(m, early, &weights);
}

/// Makes the switch whole again, with the `arms` that it has left. Returns their target if they
/// have only one, and the switch has become a jump.
fn shrink_switch(
    m: &mut Module,
    switch: Inst,
    mut arms: Vec<Arm>,
    default_left: bool,
) -> Option<Block> {
    let (block, live) = (m.block_of(switch), &arms[usize::from(default_left)..]);
    let last = *live.last()?;
    if live.iter().all(|it| it.target == last.target) {
        live[1..].iter().for_each(|_| remove_predecessor_keeping_phis(m, last.target, block));
        replace_by_jump(m, switch, last.target);
        return Some(last.target);
    }
    if default_left {
        m.set_successor(switch, 0, last.target);
        m.remove_case(switch, arms.len() - 2);
        arms.swap_remove(0);
    }
    set_weights(m, switch, &Vec::from_iter(arms.iter().map(|it| it.weight)));
    None
}

fn set_weights(m: &mut Module, switch: Inst, weights: &[u64]) {
    match weights.len() > 1 && weights.iter().any(|&it| it > 0) {
        true => keep_branch_weights(m, switch, weights),
        false => m.set_attachment(switch, MdKind::PROF, None),
    }
}
