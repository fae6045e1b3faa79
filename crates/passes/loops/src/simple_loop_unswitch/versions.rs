//! Makes a version of the loop for each outcome of a branch, and chooses among them before it.

use rustc_hash::FxHashSet;
use wavepass_analysis::pattern::Inspect;
use wavepass_analysis::tracking::Hazards;
use wavepass_analysis::{Conditions, Cycle, Query};
use wavepass_ir::{Block, EdgeChange, Inst, MdKind, Op, Position, Value};
use wavepass_pipeline::{LoopVisit, Switch};
use wavepass_transform::loops::replace_hints;
use wavepass_transform::{Copies, copy_inst, remove_predecessor, remove_predecessor_keeping_phis};

use super::candidates::{Basis, Candidate};
use super::conditions::{EarlyTest, bare, condition_of, deciding_value, mark_unweighted, sides};
use super::copies::{Original, Version};
use super::exits::replace_by_jump;
use super::{Unswitcher, bounds, steady};
use crate::certainty::FirstTrip;
use crate::shared::split_edge_to_header;

pub(super) const DROP_IMPLICIT_CHECKS: Switch = Switch::flag(
    "simple-loop-unswitch-drop-non-trivial-implicit-null-checks",
    "Always drop !make.implicit from a branch that a loop is copied for",
);

/// How the version is chosen.
enum Test {
    /// By the branch itself, which no version then has.
    Whole { needs_freeze: bool },
    /// By some terms of its condition. The original loop keeps the branch.
    Terms(Vec<Value>),
    /// By computing its condition once more, in these steps. The original keeps the branch.
    Steady(Vec<Inst>),
}

impl Unswitcher<'_> {
    pub(super) fn make_versions(&mut self, candidate: Candidate, visit: &mut LoopVisit) {
        self.cfg.forget_memory();
        let Candidate { inst, basis } = candidate;
        let conditions = Conditions::assumed_in(self.m, self.function);
        let (branch, test, outcome, hints) = match basis {
            Basis::Steady { steps, outcome } => {
                (inst, Test::Steady(steps), outcome, Some(steady::HINTS))
            }
            Basis::Bound { earlier, bound, onward } => {
                let branch = self.skip_if_implied(inst, [earlier, bound], onward);
                let needs_freeze = self.needs_freeze(branch, &conditions);
                (branch, Test::Whole { needs_freeze }, true, Some(bounds::HINTS))
            }
            Basis::Terms(terms) => {
                let condition = condition_of(self.m, inst);
                let (test, outcome) = match terms[0] == condition {
                    true => {
                        (Test::Whole { needs_freeze: self.needs_freeze(inst, &conditions) }, true)
                    }
                    false => (Test::Terms(terms), deciding_value(self.m, condition) == Some(true)),
                };
                let is_select = self.m[inst].op == Op::Select;
                (if is_select { self.branch_for_select(inst) } else { inst }, test, outcome, None)
            }
        };
        let (siblings, is_loop) = self.unswitch(branch, &test, outcome, &conditions, visit);
        visit.added(self.loops(), &siblings);
        match hints {
            _ if !is_loop => visit.deleted(self.cycle),
            // The loop still has its branch, and would be unswitched for ever.
            Some(prefix) => {
                let entry = [Some(self.m.md_string(format!("{prefix}.disable")))];
                replace_hints(self.m, self.cfg.loops(), self.cycle, prefix, &entry);
            }
            None => visit.revisit(),
        }
    }

    fn is_sure_to_run(&mut self, inst: Inst) -> bool {
        let Some(preheader) = self.loops().preheader(self.m, self.cycle) else { return false };
        let (block, stops) = (self.m.block_of(inst), &mut Hazards::of_stopping());
        stops.before(self.m, inst).is_none()
            && FirstTrip { m: self.m, cfg: &self.cfg, cycle: self.cycle, preheader, stops }
                .reaches(block)
    }

    /// A branch on poison is undefined, which matters unless the loop would have taken it anyway.
    fn needs_freeze(&mut self, inst: Inst, conditions: &Conditions) -> bool {
        let mut condition = self.m.operand(inst, 0);
        if self.m[inst].op != Op::Select {
            if !self.may_freeze() || self.is_sure_to_run(inst) {
                return false;
            }
            condition = bare(self.m, condition);
        }
        let preheader = self.loops().preheader(self.m, self.cycle).expect("the loop has one");
        let query = Query::new(self.cfg.dominators(), conditions).at(self.m.terminator(preheader));
        !query.facts(self.m).is_well_defined(condition)
    }

    fn branch_for_select(&mut self, select: Inst) -> Inst {
        let m = &mut *self.m;
        let (condition, yes, no) = m.as_select(select.into()).expect("it is a select");
        let head = m.block_of(select);
        let tail = m.split_block(select.into(), "");
        let side = m.add_block(self.function, "", Some(tail));
        m.set_block_origin(side, m.origin(select));
        let jump = m.build_raw(Position::End(side)).jump(tail);
        m[jump].loc = m[select].loc;
        let old = m.terminator(head);
        let branch = m.build_at(old).branch(condition, side, tail);
        m.copy_attachments(branch, select, &[MdKind::PROF]);
        m.erase_inst(old);

        let mut seen = FxHashSet::default();
        let onward: Vec<Block> = m.successors(tail).filter(|&it| seen.insert(it)).collect();
        let added = [(head, side), (head, tail), (side, tail)].into_iter();
        let added = added.chain(onward.iter().map(|&to| (tail, to)));
        let mut changes: Vec<_> = added.map(|(from, to)| EdgeChange::added(from, to)).collect();
        changes.extend(onward.iter().map(|&to| EdgeChange::removed(head, to)));
        self.cfg.note_edges(m, self.function, &changes);
        [side, tail].into_iter().for_each(|block| self.cfg.rehome(block, Some(self.cycle)));

        let ty = m.ty(select);
        let phi = m.build_at(select).phi(ty, 2, "unswitched.select");
        m.add_incoming(phi, yes, side);
        m.add_incoming(phi, no, head);
        m.replace_all_uses(select, phi);
        m.erase_inst(select);
        branch
    }

    /// A two-way `branch` gets a copy for `outcome`, and a switch one for all but its default.
    /// Returns the new loops beside this one, and whether it is still one.
    fn unswitch(
        &mut self,
        branch: Inst,
        test: &Test,
        outcome: bool,
        conditions: &Conditions,
        visit: &mut LoopVisit,
    ) -> (Vec<Cycle>, bool) {
        let is_switch = self.m[branch].op == Op::Switch;
        let kept = self.m.successor(branch, usize::from(outcome && !is_switch));
        let mut seen = FxHashSet::from_iter([kept]);
        let copied: Vec<Block> = self.m.targets(branch).filter(|&it| seen.insert(it)).collect();
        let (parent, exits) =
            (self.loops().parent(self.cycle), self.loops().exits(self.m, self.cycle));
        let reach = self.reach_of(&exits);
        self.forget_evolutions(reach);
        let (block, owners) = (self.m.block_of(branch), self.owners(branch));
        let (fork, preheader) = split_edge_to_header(self.m, &mut self.cfg, self.cycle);
        let mut original = Original { preheader, exits, block, owners };
        let mut changes = Vec::new();
        let mut versions: Vec<Version> =
            copied.iter().map(|&side| self.copy_for(&original, side, &mut changes)).collect();
        if self.m.attachment(branch, MdKind::MAKE_IMPLICIT).is_some()
            && (self.options.flag(&DROP_IMPLICIT_CHECKS) || !self.is_sure_to_run(branch))
        {
            self.m.set_attachment(branch, MdKind::MAKE_IMPLICIT, None);
        }

        let (jump, first) = (self.m.terminator(fork), versions[0].preheader);
        let mut known = Vec::new();
        match test {
            &Test::Whole { needs_freeze } => {
                known.extend((!is_switch).then(|| condition_of(self.m, branch)));
                self.move_branch(branch, jump, &versions, preheader, needs_freeze);
            }
            Test::Terms(terms) => {
                let query = Query::new(self.cfg.dominators(), conditions).at(branch);
                EarlyTest::new(self, branch, terms, outcome, query)
                    .replace(self.m, jump, first, preheader);
                known.extend(terms);
            }
            Test::Steady(steps) => {
                self.repeat_test(branch, steps, jump, sides(outcome, first, preheader))
            }
        }
        changes.extend(versions.iter().map(|it| EdgeChange::added(fork, it.preheader)));
        self.cfg.note_edges(self.m, self.function, &changes);
        if matches!(test, Test::Whole { .. }) {
            self.decide(block, kept, &copied);
        }

        self.erase_dead_copies(&original.exits, &mut versions);
        let mut others = Vec::new();
        for version in &versions {
            let (ends, copy_of) = ((preheader, &original.exits[..]), |it| version.copy_of(it));
            others.extend(self.cfg.note_partial_copy(self.m, self.cycle, ends, &copy_of));
        }
        self.erase_dead_originals(&mut original.exits, visit);
        let (freed, is_loop) =
            self.cfg.shed_from_loop(self.m, self.cycle, preheader, &original.exits);
        others.extend(freed);
        self.use_outcome(&known, outcome, first, preheader);
        self.restore_forms(&others, is_loop, parent, reach);
        others.retain(|&it| self.loops().parent(it) == parent);
        (others, is_loop)
    }

    /// Puts `branch` in the place of `jump`, and leaves a copy of it behind.
    fn move_branch(
        &mut self,
        branch: Inst,
        jump: Inst,
        versions: &[Version],
        preheader: Block,
        needs_freeze: bool,
    ) {
        let m = &mut *self.m;
        let stand_in = m.clone_inst(branch);
        m.insert_inst(stand_in, branch.into());
        m.move_inst(branch, jump.into());
        m.erase_inst(jump);
        m[branch].loc = None;
        for index in 0..m.successor_count(branch) {
            let version = versions.iter().find(|it| it.side == m.successor(branch, index));
            m.set_successor(branch, index, version.map_or(preheader, |it| it.preheader));
        }
        let mut condition = condition_of(m, branch);
        if needs_freeze {
            let name = m.suffixed(condition, ".fr");
            condition = m.build_raw(branch).freeze(condition, name).into();
        }
        if needs_freeze || m[branch].op == Op::Br {
            m.set_operand(branch, 0, condition);
        }
    }

    /// Makes the original loop's branch, which ends `block`, a jump to `kept`.
    fn decide(&mut self, block: Block, kept: Block, copied: &[Block]) {
        let branch = self.m.terminator(block);
        let mut lost: Vec<Block> = self.m.targets(branch).collect();
        lost.remove(lost.iter().position(|&it| it == kept).expect("it is a successor"));
        lost.into_iter().for_each(|to| remove_predecessor_keeping_phis(self.m, to, block));
        replace_by_jump(self.m, branch, kept);
        let changes: Vec<_> = copied.iter().map(|&to| EdgeChange::removed(block, to)).collect();
        self.cfg.note_edges(self.m, self.function, &changes);
    }

    fn repeat_test(&mut self, branch: Inst, steps: &[Inst], jump: Inst, (yes, no): (Block, Block)) {
        let (m, mut copies) = (&mut *self.m, Copies::default());
        for &step in steps.iter().rev() {
            let copy = copy_inst(m, step, jump.into(), &copies);
            copies.insert(step.into(), copy.into());
        }
        let early = m.build_raw(jump).branch(copies[&steps[0].into()], yes, no);
        m.erase_inst(jump);
        match m.attachment(branch, MdKind::PROF) {
            Some(_) => m.copy_attachments(early, branch, &[MdKind::PROF]),
            None => mark_unweighted(m, early),
        }
    }

    fn erase_dead_originals(&mut self, exits: &mut Vec<Block>, visit: &mut LoopVisit) {
        let mut pending = [&exits[..], self.loops().blocks(self.cycle)].concat();
        let (mut dead, mut seen) = (Vec::new(), FxHashSet::default());
        while let Some(block) = pending.pop() {
            if !self.cfg.dominators().is_reachable(block) && seen.insert(block) {
                for to in self.m.successors(block).collect::<Vec<_>>() {
                    remove_predecessor(self.m, to, block);
                    pending.push(to);
                }
                dead.push(block);
            }
        }
        exits.retain(|exit| !seen.contains(exit));
        for gone in self.cfg.note_dead_blocks(self.m, self.cycle, &dead) {
            visit.deleted(gone);
        }
        self.erase_blocks(&dead);
    }

    /// No term has `outcome` in the original. In the copy one has, which tells only if it is alone.
    fn use_outcome(&mut self, terms: &[Value], outcome: bool, copy: Block, original: Block) {
        let (m, tree) = (&mut *self.m, self.cfg.dominators());
        for &term in terms {
            for slot in m.uses(term).collect::<Vec<_>>() {
                let Some(block) = m.user(slot).as_inst().map(|it| m.block_of(it)) else { continue };
                if tree.dominates(original, block) {
                    m.set_use(slot, Value::bool(!outcome));
                } else if terms.len() == 1 && tree.dominates(copy, block) {
                    m.set_use(slot, Value::bool(outcome));
                }
            }
        }
    }

    /// From the inside out: the `others`, this loop, and those from `parent` to just short of `reach`.
    fn restore_forms(
        &mut self,
        others: &[Cycle],
        is_loop: bool,
        parent: Option<Cycle>,
        reach: Option<Cycle>,
    ) {
        let mut cycles: Vec<Cycle> =
            others.iter().copied().chain(is_loop.then_some(self.cycle)).collect();
        let reach = reach.filter(|_| cycles.iter().all(|&it| self.loops().parent(it).is_some()));
        if reach != Some(self.cycle) {
            cycles.extend(self.loops().ancestors(parent).take_while(|&it| Some(it) != reach));
        }
        cycles.into_iter().for_each(|cycle| self.restore_form(cycle));
    }
}
