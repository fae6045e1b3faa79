//! The simple form of a loop: a preheader, one back edge, and exits that only it leads to.

mod back_edges;
mod exits;

use rustc_hash::FxHashSet;
use wavepass_analysis::evolution::Evolutions;
use wavepass_analysis::{Conditions, Cycle, Query, simplify_inst};
use wavepass_ir::{Block, Inst, Module, Op, Value};

use crate::{CfgEditor, change_to_unreachable};

/// A loop with more back edges than this is not searched for a loop within.
const MAX_BACK_EDGES_TO_NEST: usize = 7;

/// It keeps LCSSA form if the editor does.
pub struct Simplifier<'a> {
    pub m: &'a mut Module,
    pub cfg: &'a mut CfgEditor,
    pub conditions: &'a Conditions,
    pub evolutions: Option<&'a Evolutions>,
}

impl Simplifier<'_> {
    /// Does `top` and the loops in it, and says whether that changed anything.
    pub fn simplify_nest(&mut self, top: Cycle) -> bool {
        let function =
            self.m.function_of(self.cfg.loops().header(top)).expect("the loop is placed");
        let version = self.m[function].version();
        let (mut pending, mut next) = (vec![top], 0);
        while let Some(&cycle) = pending.get(next) {
            pending.extend(self.cfg.loops().children(cycle));
            next += 1;
        }
        while let Some(cycle) = pending.pop() {
            if let Some(outer) = self.simplify(cycle) {
                pending.extend([outer, cycle]);
            }
        }
        let changed = self.m[function].version() != version;
        if let Some(evolutions) = self.evolutions.filter(|_| changed) {
            evolutions.forget_nest(self.m, self.cfg.loops(), top);
        }
        changed
    }

    /// Stops early if the loop turns out to be two, and returns the new outer one.
    fn simplify(&mut self, cycle: Cycle) -> Option<Cycle> {
        self.cut_dead_entries(cycle);
        let exiting = self.cfg.loops().exiting_blocks(self.m, cycle);
        exiting.iter().for_each(|&block| self.leave_on_undef(cycle, block));
        let preheader =
            self.cfg.loops().preheader(self.m, cycle).or_else(|| self.add_preheader(cycle));
        self.dedicate_exits(cycle);
        let back_edges = self.cfg.loops().latches(self.m, cycle).count();
        if let Some(preheader) = preheader.filter(|_| back_edges > 1) {
            if back_edges <= MAX_BACK_EDGES_TO_NEST
                && let Some(outer) = self.separate_outer_loop(cycle)
            {
                return Some(outer);
            }
            self.join_back_edges(cycle, preheader);
        }
        for phi in self.header_phis(cycle) {
            self.fold_phi(phi);
        }
        self.merge_exiting_blocks(cycle, &exiting, preheader);
        None
    }

    /// Only unreachable code can enter a loop elsewhere than at its header.
    fn cut_dead_entries(&mut self, cycle: Cycle) {
        let loops = self.cfg.loops();
        let sources = loops.blocks(cycle)[1..].iter().flat_map(|&block| self.m.predecessors(block));
        let mut seen = FxHashSet::default();
        let dead: Vec<Block> =
            sources.filter(|&from| !loops.contains(cycle, from) && seen.insert(from)).collect();
        self.cfg.rewire(self.m, &dead, |m| {
            dead.iter().for_each(|&it| change_to_unreachable(m, m.terminator(it)))
        });
    }

    fn leave_on_undef(&mut self, cycle: Cycle, block: Block) {
        let branch = self.m.terminator(block);
        if let Some((condition, yes, _)) = self.m.as_conditional_branch(branch)
            && self.m.is_undef_or_poison(condition)
        {
            self.m.set_operand(branch, 0, Value::bool(!self.cfg.loops().contains(cycle, yes)));
        }
    }

    pub fn add_preheader(&mut self, cycle: Cycle) -> Option<Block> {
        let loops = self.cfg.loops();
        let header = loops.header(cycle);
        let outside: Vec<Block> =
            self.m.predecessors(header).filter(|&from| !loops.contains(cycle, from)).collect();
        let preheader = self.split(header, &outside, ".preheader")?;
        self.place_after_one_of(preheader, &outside, cycle);
        Some(preheader)
    }

    pub fn dedicate_exits(&mut self, cycle: Cycle) {
        for exit in self.cfg.loops().exits(self.m, cycle) {
            let is_inside = |from: &Block| self.cfg.loops().contains(cycle, *from);
            let (inside, outside): (Vec<Block>, Vec<Block>) =
                self.m.predecessors(exit).partition(is_inside);
            if !outside.is_empty() {
                self.split(exit, &inside, ".loopexit");
            }
        }
    }

    fn can_redirect(&self, sources: &[Block]) -> bool {
        sources.iter().all(|&from| self.m[self.m.terminator(from)].op != Op::IndirectBr)
    }

    fn split(&mut self, block: Block, sources: &[Block], suffix: &str) -> Option<Block> {
        self.can_redirect(sources)
            .then(|| self.cfg.split_predecessors(self.m, block, sources, suffix))?
    }

    /// Lets one of `sources` fall through to `block`, by preference one that the loop follows.
    fn place_after_one_of(&mut self, block: Block, sources: &[Block], cycle: Cycle) {
        if self.m.prev_block(block).is_some_and(|prev| sources.contains(&prev)) {
            return;
        }
        let borders = |&&from: &&Block| {
            self.m.next_block(from).is_some_and(|next| self.cfg.loops().contains(cycle, next))
        };
        self.m.move_block_after(block, *sources.iter().find(borders).unwrap_or(&sources[0]));
    }

    fn header_phis(&self, cycle: Cycle) -> Vec<Inst> {
        self.m.phis(self.cfg.loops().header(cycle)).collect()
    }

    /// True if the phi is gone.
    fn fold_phi(&mut self, phi: Inst) -> bool {
        let value = simplify_inst(self.m, phi, &Query::new(self.cfg.dominators(), self.conditions));
        let value = value.filter(|&it| {
            !self.cfg.keeps_lcssa() || self.cfg.loops().stays_closed_on_replacing(self.m, phi, it)
        });
        if let Some(value) = value {
            self.m.replace_all_uses(phi, value);
            self.m.erase_inst(phi);
        }
        value.is_some()
    }
}
