//! `loop-simplify`: gives each loop a preheader, one back edge, and exits that only it leads to.

mod back_edges;
mod exits;

use rustc_hash::FxHashSet;
use wavepass_analysis::{Conditions, Cycle, Query, simplify_inst};
use wavepass_ir::{Block, Function, Inst, Module, Op, Value};
use wavepass_pipeline::{Context, PassEntry, PassResult};
use wavepass_transform::{CfgEditor, change_to_unreachable};

pub const PASS: PassEntry = PassEntry::function("loop-simplify", "LoopSimplifyPass", run)
    .describe("Gives each loop a preheader, a single back edge and exits of its own");

/// A loop with more back edges than this is not searched for a loop within.
const MAX_BACK_EDGES_TO_NEST: usize = 7;

struct Simplifier<'m> {
    m: &'m mut Module,
    cfg: CfgEditor,
    conditions: Conditions,
}

fn run(cx: &mut Context, function: Function) -> PassResult {
    let cfg = CfgEditor::keeping_loops(cx.module, function, &mut cx.analyses)
        .and_cached_memory(function, &mut cx.analyses);
    let version = cx.module[function].version();
    let conditions = Conditions::assumed_in(cx.module, function);
    let mut simplifier = Simplifier { m: cx.module, cfg, conditions };
    for top in simplifier.cfg.loops().tops().to_vec() {
        let (mut pending, mut next) = (vec![top], 0);
        while let Some(&cycle) = pending.get(next) {
            pending.extend(simplifier.cfg.loops().children(cycle));
            next += 1;
        }
        while let Some(cycle) = pending.pop() {
            if let Some(outer) = simplifier.simplify(cycle) {
                pending.extend([outer, cycle]);
            }
        }
    }
    let preserved = simplifier.cfg.finish(function, &mut cx.analyses);
    Ok(preserved.if_changed(cx.module[function].version() != version))
}

impl Simplifier<'_> {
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

    fn add_preheader(&mut self, cycle: Cycle) -> Option<Block> {
        let loops = self.cfg.loops();
        let header = loops.header(cycle);
        let outside: Vec<Block> =
            self.m.predecessors(header).filter(|&from| !loops.contains(cycle, from)).collect();
        let preheader = self.split(header, &outside, ".preheader")?;
        self.place_after_one_of(preheader, &outside, cycle);
        Some(preheader)
    }

    fn dedicate_exits(&mut self, cycle: Cycle) {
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
        let value =
            simplify_inst(self.m, phi, &Query::new(self.cfg.dominators(), &self.conditions));
        if let Some(value) = value {
            self.m.replace_all_uses(phi, value);
            self.m.erase_inst(phi);
        }
        value.is_some()
    }
}
