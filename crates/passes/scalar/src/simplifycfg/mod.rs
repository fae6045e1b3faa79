//! `simplifycfg`: tries a list of rules on each block, until none applies anywhere.
//!
//! The order of the rules, and when a block is tried again, are LLVM's. They decide the output.

mod common_target;
mod compare_chains;
mod comparisons;
mod dead_ends;
mod edges;
mod empty_blocks;
mod hoist;
mod indirect;
mod lookup;
mod options;
mod returns;
mod sink;
mod speculate;
mod stores;
mod switch_cases;
mod switch_operands;
mod switch_values;
mod thread;

use rustc_hash::FxHashSet;
use wavepass_analysis::{Conditions, Facts, Query};
use wavepass_ir::{AttrKind, Block, Function, Inst, Intrinsic, Module, Op, Value};
use wavepass_pipeline::{
    Context, FunctionPass, Message, Parameters, PassEntry, PassResult, Preserved,
};
use wavepass_target::{CostKind, CostModel};
use wavepass_transform::{
    cut_undefined_edge, erase_dead_blocks, erase_if_dead, fold_terminator, leading_token,
    merge_into_predecessor, remove_duplicate_phis, remove_unreachable_blocks,
};

use self::options::{DEFAULTS, Limits, Options, PARAMETERS, SWITCHES};

pub const PASS: PassEntry =
    PassEntry::function_with("simplifycfg", "SimplifyCFGPass", PARAMETERS, build)
        .describe("Removes, merges and speculates blocks, and folds branches and switches")
        .defaults(DEFAULTS)
        .subset("most exception handling, and the costs of CPUs")
        .switches(SWITCHES);

fn build(parameters: &Parameters) -> Result<FunctionPass, String> {
    let options = Options::new(parameters)?;
    Ok(Box::new(move |cx, function| run(cx, function, options.overridden_by(cx.options))))
}

fn run(cx: &mut Context, function: Function, mut options: Options) -> PassResult {
    let has = |kind| cx.module.function_has_attr(function, kind);
    if has(AttrKind::OptForFuzzing) {
        (options.simplify_branches, options.speculate) = (false, false);
    }
    let costs = cx.costs(function, CostKind::SizeAndLatency);
    let kind = if has(AttrKind::MinSize) { CostKind::CodeSize } else { costs.kind };
    let m = &mut *cx.module;
    let steps_left = 1000 * (m.function_size(function) + 1);
    let mut changed = remove_unreachable_blocks(m, function) | returns::merge_returns(m, function);
    let mut simplifier = Simplifier {
        assumptions: Conditions::assumed_in(m, function),
        m,
        function,
        options,
        limits: Limits::new(cx.options),
        costs,
        added_costs: CostModel { kind, ..costs },
        loop_headers: FxHashSet::default(),
        steps_left,
    };
    changed |= simplifier.sweep()?;
    if changed && remove_unreachable_blocks(simplifier.m, function) {
        while simplifier.sweep()? | remove_unreachable_blocks(simplifier.m, function) {}
    }
    let m = &*cx.module;
    if let Some(token) = m.blocks(function).find_map(|block| token_that_llvm_misplaces(m, block)) {
        let reason = "it merges this token's block into one that has a convergent operation";
        cx.host.warn(Message::llvm_aborts(reason).at(m.origin(token)));
    }
    Ok(Preserved::none().if_changed(changed))
}

/// LLVM keeps a block apart for its token only if the block before it has such a token too.
fn token_that_llvm_misplaces(m: &Module, block: Block) -> Option<Inst> {
    let above = m.unique_predecessor(block).filter(|&it| m.unique_successor(it) == Some(block))?;
    leading_token(m, block).filter(|_| leading_token(m, above).is_none())
}

struct Simplifier<'m> {
    m: &'m mut Module,
    function: Function,
    options: Options,
    limits: Limits,
    /// For what is speculated.
    costs: CostModel,
    /// For what is added or copied, of which only the size counts under `minsize`.
    added_costs: CostModel,
    assumptions: Conditions,
    loop_headers: FxHashSet<Block>,
    /// Stops two rules that undo each other.
    steps_left: usize,
}

/// Looks at the terminator of a block. `None` means that it did not apply, and changed nothing.
type Rule<'m> = fn(&mut Simplifier<'m>, Inst) -> Option<Next>;

/// What follows a change.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Next {
    SameBlock,
    NextBlock,
}

impl<'m> Simplifier<'m> {
    /// Goes over all blocks until nothing changes. True if anything did.
    fn sweep(&mut self) -> Result<bool, Message> {
        self.loop_headers =
            self.m.back_edges(self.function).into_iter().map(|edge| edge.1).collect();
        let start = self.m[self.function].version();
        loop {
            let before = self.m[self.function].version();
            let mut next = Some(self.m.entry_block(self.function));
            while let Some(block) = next.filter(|&block| !self.m.is_erased(block)) {
                next = self.m.next_block(block);
                while self.simplify(block)? == Some(Next::SameBlock) {}
            }
            if self.m[self.function].version() == before {
                return Ok(before != start);
            }
        }
    }

    fn simplify(&mut self, block: Block) -> Result<Option<Next>, Message> {
        let count = self.m.inst_count();
        let next = self.try_rules(block);
        for new in self.m.insts_since(count) {
            if !self.m.is_erased(new) && self.m.called_intrinsic(new) == Some(Intrinsic::ASSUME) {
                self.assumptions.add(self.m, new);
            }
        }
        if next.is_some() {
            self.steps_left = self.steps_left.checked_sub(1).ok_or_else(|| {
                Message::new("simplifycfg does not settle on this function")
                    .at(self.m.origin(self.function))
            })?;
        }
        Ok(next)
    }

    fn try_rules(&mut self, block: Block) -> Option<Next> {
        let m = &mut *self.m;
        if !m.is_entry_block(block)
            && (m.predecessors(block).next().is_none()
                || m.single_predecessor(block) == Some(block))
        {
            erase_dead_blocks(m, &[block]);
            return Some(Next::NextBlock);
        }
        fold_terminator(m, block, true);
        remove_duplicate_phis(m, block);
        if cut_undefined_edge(m, block) {
            return Some(Next::SameBlock);
        } else if merge_into_predecessor(m, block)
            || (self.options.sink && sink::sink_common_code(m, block, &self.limits).is_some())
            || self.phis_to_selects(block).is_some()
        {
            return Some(Next::NextBlock);
        }
        let terminator = self.m.terminator(block);
        let rules: &[Rule<'m>] = match self.m[terminator].op {
            Op::Br if self.m.as_jump(terminator).is_some() => {
                &[Self::bypass_empty_block, Self::compare_into_switch]
            }
            Op::Br if self.options.simplify_branches => &[
                Self::use_what_predecessor_compared,
                Self::join_comparisons,
                Self::compare_chain_to_switch,
                Self::use_implied_condition,
                Self::fold_into_predecessor_branch,
                Self::hoist_common_code,
                Self::speculate_side_block,
                Self::thread_known_edges,
                Self::combine_with_predecessor_branch,
                Self::merge_conditional_stores,
                Self::merge_mirrored_branches,
            ],
            Op::Switch => &[
                Self::use_what_predecessor_compared,
                Self::switch_on_select,
                Self::join_comparisons,
                Self::switch_range_to_compare,
                Self::remove_impossible_cases,
                Self::switch_on_three_way,
                Self::switch_to_select,
                Self::forward_switch_value,
                Self::switch_to_lookup,
                Self::switch_on_powers_of_two,
                Self::compact_cases,
                Self::hoist_common_code,
                Self::merge_equal_cases,
                Self::switch_on_minimum,
            ],
            Op::IndirectBr => &[Self::prune_indirect_targets, Self::indirect_on_select],
            Op::Unreachable => &[Self::shorten_dead_end],
            _ => &[],
        };
        rules.iter().find_map(|rule| rule(self, terminator))
    }

    /// What is known just before `inst`.
    fn facts_at(&self, inst: Inst) -> Facts<'_> {
        Query { conditions: Some(&self.assumptions), ..Query::default() }.at(inst).facts(self.m)
    }

    /// The branch that alone leads here has settled the condition.
    fn use_implied_condition(&mut self, branch: Inst) -> Option<Next> {
        let condition = self.m.operand(branch, 0);
        let known = Query::default().at(branch).facts(self.m).implied_by_branch(condition)?;
        self.m.set_operand(branch, 0, Value::bool(known));
        erase_if_dead(self.m, condition);
        Some(Next::SameBlock)
    }
}

/// `None` unless `holds`, for rules that are written as a list of requirements.
fn require(holds: bool) -> Option<()> {
    holds.then_some(())
}
