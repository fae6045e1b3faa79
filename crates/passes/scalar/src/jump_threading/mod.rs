//! `jump-threading`: sends a predecessor that decides a branch straight to its target, through a
//! copy of the block.
//!
//! Lanes that met in the block would not meet in its copies, so the pass leaves a function alone
//! if its branches can diverge, and never copies a convergent call.

mod branches;
mod copies;
mod known;
mod loads;
mod paths;
mod profile;
mod selects;

use rustc_hash::FxHashSet;
use wavepass_analysis::LazyRanges;
use wavepass_analysis::tracking::always_continues;
use wavepass_ir::{AttrKind, Block, DomTree, Function, NameBuf, Op, Position};
use wavepass_pipeline::{Context, Explanation, PassEntry, PassResult, Preserved, Switch};
use wavepass_target::{CostKind, CostModel, LaneRules};
use wavepass_transform::{
    bypass_empty_block, erase_dead_blocks, fold_single_entry_phis, remove_redundant_records,
};

use self::profile::Profile;

pub const PASS: PassEntry = PassEntry::function("jump-threading", "JumpThreadingPass", run)
    .describe("Sends a predecessor that decides a branch straight to its target")
    .subset(
        "guards, `indirectbr`, new atom groups for copied locations, and conditions that are \
         computed in over 200 steps",
    )
    .switches(&[&MAX_COST, &MAX_PHIS, &MAX_IMPLYING, &ACROSS_HEADERS]);

const MAX_COST: Switch =
    Switch::count("jump-threading-threshold", "The size of the largest block to copy");
const MAX_PHIS: Switch =
    Switch::count("jump-threading-phi-threshold", "The most phis in a block to copy");
const MAX_IMPLYING: Switch = Switch::count(
    "jump-threading-implication-search-threshold",
    "How many earlier branches are asked whether they imply a condition",
);
const ACROSS_HEADERS: Switch =
    Switch::flag("jump-threading-across-loop-headers", "Threads through the headers of loops too");

const QUESTION: &str = "Why this branch was not threaded";

/// The most entries that bypassing an empty block may add to phis.
const MAX_NEW_ENTRIES: usize = 1000;

/// Each method that tries an edit says whether it made it.
struct Threader<'a, 'c> {
    cx: &'a mut Context<'c>,
    function: Function,
    ranges: LazyRanges,
    costs: CostModel,
    max_cost: u32,
    profile: Profile,
    /// Threading into or through one of these would make a loop irreducible.
    headers: FxHashSet<Block>,
    /// Those of the input, whose instructions may use themselves.
    unreachable: FxHashSet<Block>,
    /// Empty blocks that hold the names of erased ones, which LLVM frees only when it is done.
    name_holders: Vec<Block>,
    explained: FxHashSet<Block>,
}

fn run(cx: &mut Context, function: Function) -> PassResult {
    if LaneRules::of(cx.module, function).is_some() {
        explain_divergence(cx, function);
        return Ok(Preserved::all());
    }
    let mut threader = Threader::new(cx, function);
    let mut changed = false;
    while threader.sweep() {
        changed = true;
    }
    let Threader { ranges, name_holders, .. } = threader;
    let m = &mut *cx.module;
    erase_dead_blocks(m, &name_holders);
    if changed {
        for block in m.blocks(function).collect::<Vec<_>>() {
            remove_redundant_records(m, block);
        }
        cx.analyses.invalidate(function, &Preserved::none());
        cx.analyses.put(function, DomTree::new(m, function));
    }
    cx.analyses.put(function, ranges);
    Ok(Preserved::none().and::<DomTree>().and::<LazyRanges>().if_changed(changed))
}

fn explain_divergence(cx: &mut Context, function: Function) {
    if !cx.host.wants_explanations(function) {
        return;
    }
    let m = &*cx.module;
    for branch in m.blocks(function).map(|block| m.terminator(block)) {
        if m.successor_count(branch) > 1 {
            let reason = "branches can diverge on this target, so `jump-threading` does not run";
            cx.host.explain(Explanation::new(branch, QUESTION).say(reason), m);
        }
    }
}

impl<'a, 'c> Threader<'a, 'c> {
    fn new(cx: &'a mut Context<'c>, function: Function) -> Self {
        let tree = cx.analysis::<DomTree>(function);
        let m = &*cx.module;
        let is_small = m.function_has_attr(function, AttrKind::MinSize);
        let back_edges = m.back_edges(function).into_iter();
        let keeps_loops = !cx.options.flag(&ACROSS_HEADERS);
        Threader {
            function,
            ranges: cx.analyses.take(m, function),
            costs: cx.costs(function, CostKind::SizeAndLatency),
            max_cost: cx.options.count(&MAX_COST).unwrap_or(if is_small { 3 } else { 6 }),
            profile: Profile::cached(&cx.analyses, function),
            headers: back_edges.filter(|_| keeps_loops).map(|(_, header)| header).collect(),
            unreachable: m.blocks(function).filter(|&block| !tree.is_reachable(block)).collect(),
            name_holders: Vec::new(),
            explained: FxHashSet::default(),
            cx,
        }
    }

    fn sweep(&mut self) -> bool {
        let (mut next, mut changed) = (Some(self.cx.module.entry_block(self.function)), false);
        while let Some(block) = next {
            let is_skipped = self.unreachable.contains(&block);
            while !is_skipped && self.simplify(block) {
                changed = true;
            }
            next = self.cx.module.next_block(block);
            changed |= !is_skipped && self.remove_if_useless(block);
        }
        changed
    }

    fn simplify(&mut self, block: Block) -> bool {
        let m = &*self.cx.module;
        (m.is_entry_block(block) || m.predecessors(block).next().is_some())
            && (self.absorb_predecessor(block)
                || self.unfold_own_select(block)
                || self.simplify_branch(block))
    }

    /// Erases a block that nothing leads to, or that only jumps on.
    fn remove_if_useless(&mut self, block: Block) -> bool {
        let m = &mut *self.cx.module;
        let (name, last) = (m.suffixed(block, ""), m.terminator(block));
        if m.is_entry_block(block) {
            return false;
        }
        if m.predecessors(block).next().is_none() {
            self.headers.remove(&block);
            erase_dead_blocks(m, &[block]);
        } else {
            let Some(target) = m.as_jump(last) else { return false };
            if self.headers.contains(&block)
                || self.headers.contains(&target)
                || bypass_empty_block(m, last, MAX_NEW_ENTRIES).is_none()
            {
                return false;
            }
        }
        self.forget(block, name);
        true
    }

    fn forget(&mut self, block: Block, name: NameBuf) {
        self.ranges.forget_block(block);
        let m = &mut *self.cx.module;
        if !name.is_empty() && m.find_local(self.function, &name).is_none() {
            let holder = m.add_block(self.function, name, None);
            m.build_raw(Position::End(holder)).unreachable();
            self.name_holders.push(holder);
            self.unreachable.insert(holder);
        }
    }

    /// Makes one block of `block` and its only predecessor, under the name of `block`.
    fn absorb_predecessor(&mut self, block: Block) -> bool {
        let m = &mut *self.cx.module;
        let Some(source) = m.single_predecessor(block) else { return false };
        let (jump, name) = (m.terminator(source), m.suffixed(source, ""));
        if !matches!(m[jump].op, Op::Br | Op::Switch | Op::IndirectBr)
            || m.successor_count(jump) != 1
            || source == block
            || self.unreachable.contains(&source)
            || m.block_address_of(block).is_some_and(|address| m.is_constant_live(address))
        {
            return false;
        }
        if self.headers.remove(&source) {
            self.headers.insert(block);
        }
        fold_single_entry_phis(m, block);
        m.replace_all_uses(source, block);
        m.erase_inst(jump);
        m.splice(m.block_start(block), m.block_start(source), None);
        if m.is_entry_block(source) {
            m.move_block_after(block, source);
        }
        m.erase_block(source);
        // What was known in `block` may not hold from its new start on.
        if !m.insts(block).all(|inst| always_continues(m, inst)) {
            self.ranges.forget_block(block);
        }
        self.forget(source, name);
        true
    }
}
