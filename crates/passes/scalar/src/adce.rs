//! `adce`: takes everything to be dead until something with an effect needs it. Unlike `dce`, this
//! removes dead cycles, and branches that decide nothing.

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_analysis::iterated_frontier;
use wavepass_ir::{
    Block, Field, Function, Inst, InstSet, Md, MdKind, Module, NodeKind, Op, PostDomTree, Visit,
    depth_first,
};
use wavepass_pipeline::{Context, PassEntry, PassResult, Switch};
use wavepass_transform::{CfgEditor, remove_predecessor, salvage_debug_info};

pub const PASS: PassEntry = PassEntry::function("adce", "ADCEPass", run)
    .describe("Erases all that nothing with an effect depends on, branches included")
    .switches(&[&REMOVE_BRANCHES, &REMOVE_LOOPS]);

const REMOVE_BRANCHES: Switch =
    Switch::flag("adce-remove-control-flow", "Lets adce remove branches that decide nothing (on)");
const REMOVE_LOOPS: Switch = Switch::flag(
    "adce-remove-loops",
    "Lets adce remove loops that do nothing, though they may not end",
);

/// What counts as an effect, besides those of instructions.
#[derive(Clone, Copy)]
struct Kept {
    branches: bool,
    loops: bool,
}

fn run(cx: &mut Context, function: Function) -> PassResult {
    let post_dominators = cx.analysis::<PostDomTree>(function);
    let kept = Kept {
        branches: !cx.options.flag_or(&REMOVE_BRANCHES, true),
        loops: !cx.options.flag(&REMOVE_LOOPS),
    };
    let mut cfg = CfgEditor::keeping_cached_dominators(function, &mut cx.analyses);
    let module = &mut *cx.module;
    let version = module[function].version();
    let mut live = Liveness::find(module, function, &post_dominators, kept).insts;
    bypass_dead_branches(module, &mut cfg, function, &mut live);
    erase_dead(module, function, &live);
    let preserved = cfg.finish(function, &mut cx.analyses);
    Ok(preserved.if_changed(module[function].version() != version))
}

struct Liveness<'m> {
    module: &'m Module,
    insts: InstSet,
    /// Live instructions whose operands are not marked yet.
    pending: Vec<Inst>,
    /// By block number.
    blocks: Vec<BlockState>,
    /// Blocks whose controlling branches are not marked yet.
    newly_needed: Vec<Block>,
}

#[derive(Clone, Copy, Default)]
struct BlockState {
    live: bool,
    /// It matters whether the block runs: it is live, or it feeds a live phi.
    needed: bool,
    has_live_phi: bool,
}

impl<'m> Liveness<'m> {
    fn find(
        module: &'m Module,
        function: Function,
        post_dominators: &PostDomTree,
        kept: Kept,
    ) -> Self {
        let blocks = vec![BlockState::default(); module.block_number_limit(function)];
        let mut live = Liveness {
            module,
            insts: InstSet::default(),
            pending: vec![],
            blocks,
            newly_needed: vec![],
        };
        live.mark_roots(function, post_dominators, kept);
        while !live.pending.is_empty() {
            live.mark_operands();
            let needed = std::mem::take(&mut live.newly_needed);
            let is_undecided = |block| !live.insts.contains(module.terminator(block));
            for block in iterated_frontier(
                post_dominators,
                needed,
                |block| module.predecessors(block),
                is_undecided,
            ) {
                live.mark(module.terminator(block));
            }
        }
        live
    }

    fn mark_roots(&mut self, function: Function, post_dominators: &PostDomTree, kept: Kept) {
        let module = self.module;
        for inst in module.function_insts(function) {
            let op = module[inst].op;
            let leaves =
                op.is_terminator() && (kept.branches || !matches!(op, Op::Br | Op::Switch));
            let has_effect = module.may_have_side_effects(inst) && !profiles_constant(module, inst);
            if leaves || op.is_eh_pad() || has_effect {
                self.mark(inst);
            }
        }
        // A loop may never end, so it stays, and so does all that leads only to no return.
        for (latch, _) in module.back_edges(function).into_iter().filter(|_| kept.loops) {
            self.mark(module.terminator(latch));
        }
        let mut dead_ends = post_dominators.tops().to_vec();
        dead_ends.retain(|&top| module[module.terminator(top)].op != Op::Ret);
        for block in post_dominators.walk(&dead_ends).filter_map(Visit::entered) {
            self.mark(module.terminator(block));
        }
        self.mark_block(module.entry_block(function));
    }

    fn mark(&mut self, inst: Inst) {
        if self.insts.insert(inst) {
            self.pending.push(inst);
        }
    }

    fn mark_block(&mut self, block: Block) {
        if !std::mem::replace(&mut self.blocks[self.module.block_number(block)].live, true) {
            self.need(block);
            let terminator = self.module.terminator(block);
            if self.module.as_jump(terminator).is_some() {
                self.mark(terminator);
            }
        }
    }

    fn need(&mut self, block: Block) {
        if !std::mem::replace(&mut self.blocks[self.module.block_number(block)].needed, true) {
            self.newly_needed.push(block);
        }
    }

    fn mark_operands(&mut self) {
        let module = self.module;
        while let Some(inst) = self.pending.pop() {
            let block = module.block_of(inst);
            self.mark_block(block);
            module
                .operands(inst)
                .iter()
                .filter_map(|operand| operand.as_inst())
                .for_each(|operand| self.mark(operand));
            if module.as_jump(inst).is_none() {
                module.targets(inst).for_each(|target| self.mark_block(target));
            }
            if module[inst].op == Op::Phi
                && !std::mem::replace(
                    &mut self.blocks[module.block_number(block)].has_live_phi,
                    true,
                )
            {
                module.predecessors(block).for_each(|from| self.need(from));
            }
        }
    }
}

/// Whether `inst` records, for a profile, a value that is known anyway.
fn profiles_constant(module: &Module, inst: Inst) -> bool {
    let callee = module.called_function(inst).filter(|_| matches!(module[inst].op, Op::Call(_)));
    callee.is_some_and(|callee| module.name(callee) == b"__llvm_profile_instrument_target")
        && module.call_args(inst).first().is_some_and(|value| value.is_constant())
}

/// Turns each dead branch into a jump towards the exit.
fn bypass_dead_branches(
    module: &mut Module,
    cfg: &mut CfgEditor,
    function: Function,
    live: &mut InstSet,
) {
    let terminators = module.blocks(function).map(|block| module.terminator(block));
    let dead: Vec<Inst> = terminators
        .filter(|&branch| live.insert(branch) && module.as_jump(branch).is_none())
        .collect();
    if dead.is_empty() {
        return;
    }
    let exits = module.blocks(function).filter(|&block| module.successors(block).next().is_none());
    let backwards = depth_first(exits, |block| module.predecessors(block).collect::<Vec<_>>());
    let closeness: FxHashMap<Block, usize> = backwards.filter_map(Visit::left).zip(0..).collect();
    let blocks: Vec<Block> = dead.iter().map(|&branch| module.block_of(branch)).collect();
    cfg.rewire(module, &blocks, |module| {
        for branch in dead {
            let (block, mut targets) =
                (module.block_of(branch), module.targets(branch).collect::<Vec<_>>());
            let closest = (0..targets.len())
                .rev()
                .max_by_key(|&index| closeness.get(&targets[index]).unwrap_or(&0));
            let kept = targets.remove(closest.unwrap_or(0));
            targets.into_iter().for_each(|target| remove_predecessor(module, target, block));
            live.insert(module.build_at(branch).jump(kept));
            module.erase_inst(branch);
        }
    });
}

fn erase_dead(module: &mut Module, function: Function, live: &InstSet) {
    if module.has_records() {
        erase_records_of_dead_scopes(module, function, live);
    }
    let dead: Vec<Inst> =
        module.function_insts(function).rev().filter(|&inst| !live.contains(inst)).collect();
    dead.iter().for_each(|&inst| salvage_debug_info(module, inst));
    dead.iter().for_each(|&inst| module.drop_operands(inst));
    dead.iter().for_each(|&inst| module.erase_inst(inst));
}

/// A variable is of no use in a scope that has no code left.
fn erase_records_of_dead_scopes(module: &mut Module, function: Function, live: &InstSet) {
    let mut alive: FxHashSet<Md> = FxHashSet::default();
    let mut stack = Vec::new();
    for inst in module.function_insts(function) {
        alive.extend(module.attachment(inst, MdKind::ASSIGN_ID));
        stack.extend(module[inst].loc.filter(|_| live.contains(inst)));
        while let Some(md) = stack.pop() {
            if alive.insert(md) && module.node_kind(md) != Some(NodeKind::Subprogram) {
                stack.extend(
                    [Field::Scope, Field::InlinedAt]
                        .into_iter()
                        .filter_map(|field| module.field(md, field)),
                );
            }
        }
    }
    let mut records: Vec<_> =
        module.function_insts(function).flat_map(|inst| module.records(inst)).collect();
    records.retain(|&record| {
        let ties = [
            module.field(module[record].loc, Field::Scope),
            module[record].assignment.as_ref().map(|it| it.id),
        ];
        !ties.iter().flatten().any(|md| alive.contains(md))
    });
    records.into_iter().for_each(|record| module.erase_record(record));
}
