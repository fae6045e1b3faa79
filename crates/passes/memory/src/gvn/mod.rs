//! `gvn`: gives equal values one number, and keeps the first of each. A load or an operation that
//! is redundant on all paths but one is added to that path.

mod coerce;
mod equalities;
mod explain;
mod load_pre;
mod loads;
mod numbering;
mod scalar_pre;
mod settings;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use wavepass_analysis::alias::Oracle;
use wavepass_analysis::memory::{Dependences, MemorySsa};
use wavepass_analysis::tracking::Hazards;
use wavepass_analysis::{Query, simplify_inst};
use wavepass_ir::{Block, Edge, Function, Inst, Intrinsic, Module, Op, Type, Value};
use wavepass_pipeline::{
    Context, FunctionPass, Host, Parameters, PassEntry, PassResult, Preserved,
};
use wavepass_transform::{
    CfgEditor, combine_metadata, common_attributes, drop_poison_promises, intersect_flags,
    is_trivially_dead, remove_duplicate_phis, salvage_debug_info,
};

use self::numbering::{Table, checked_result};
use self::settings::{Choices, Settings};

pub const PASS: PassEntry = PassEntry::function_with("gvn", "GVNPass", settings::PARAMETERS, build)
    .describe("Reuses equal values and loads, also where only some paths have computed them")
    .defaults("")
    .subset("the C library, garbage collection and scalable vectors")
    .switches(settings::SWITCHES);

struct Gvn<'a> {
    m: &'a mut Module,
    host: &'a mut dyn Host,
    function: Function,
    settings: Settings,
    cfg: CfgEditor,
    dependences: Dependences,
    table: Table,
    stops: Hazards,
    /// The blocks that only a branch on a constant could lead to.
    dead: IndexSet<Block, FxBuildHasher>,
    /// Each block's place in reverse postorder. Empty if that is not known.
    ranks: FxHashMap<Block, usize>,
    /// The edges on which an operation would be added, if they had a block.
    wanted_splits: Vec<Edge>,
}

fn build(parameters: &Parameters) -> Result<FunctionPass, String> {
    let choices = Choices::new(parameters);
    Ok(Box::new(move |cx, function| run(cx, function, choices.settle(cx.options))))
}

fn run(cx: &mut Context, function: Function, settings: Settings) -> PassResult {
    if settings.uses_memory_ssa {
        drop(cx.analysis::<MemorySsa>(function));
    }
    let cfg = CfgEditor::keeping_loops(cx.module, function, &mut cx.analyses)
        .and_cached_memory(function, &mut cx.analyses);
    let mut dependences = Dependences::new(Oracle::new(&cx.aliases, cx.module, function));
    (dependences.max_insts, dependences.max_blocks) = (settings.scan_insts, settings.scan_blocks);
    let table = Table::with_capacity(cx.module.function_size(function));
    let mut gvn = Gvn {
        m: cx.module,
        host: cx.host,
        function,
        settings,
        cfg,
        dependences,
        table,
        stops: Hazards::of_stopping(),
        dead: IndexSet::default(),
        ranks: FxHashMap::default(),
        wanted_splits: Vec::new(),
    };
    let mut changed = false;
    for block in gvn.m.blocks(function).collect::<Vec<_>>() {
        changed |= gvn.cfg.merge_into_predecessor(gvn.m, block);
    }
    while gvn.sweep() {
        changed = true;
    }
    if settings.pre {
        changed |= gvn.remove_partial_redundancies();
    }
    let mut preserved = gvn.cfg.finish(function, &mut cx.analyses);
    preserved.forget_cfg();
    Ok(if changed { preserved } else { Preserved::all() })
}

impl Gvn<'_> {
    /// Numbers the whole function anew. True if anything changed.
    fn sweep(&mut self) -> bool {
        self.table.clear();
        self.ranks.clear();
        let mut changed = false;
        for block in self.m.reverse_postorder(self.function) {
            if self.dead.contains(&block) {
                continue;
            }
            let phis: Vec<Inst> = self.m.phis(block).collect();
            if remove_duplicate_phis(self.m, block) {
                phis.into_iter()
                    .filter(|&it| self.m.is_erased(it))
                    .for_each(|it| self.table.forget(it));
                changed = true;
            }
            let mut next = self.m.first_inst(block);
            while let Some(inst) = next {
                next = self.m.next_inst(inst);
                changed |= !self.m.is_erased(inst) && self.visit(inst);
            }
        }
        changed
    }

    fn visit(&mut self, inst: Inst) -> bool {
        if self.simplify(inst) {
            return true;
        }
        let intrinsic = self.m.called_intrinsic(inst);
        let op = self.m[inst].op;
        match op {
            Op::Load(_) if self.visit_load(inst) => return true,
            Op::Br => return self.visit_branch(inst),
            Op::Switch => return self.visit_switch(inst),
            _ if intrinsic == Some(Intrinsic::ASSUME) => return self.visit_assumption(inst),
            _ if intrinsic == Some(Intrinsic::MASKED_LOAD)
                && self.forward_masked(inst).is_some() =>
            {
                return true;
            }
            _ if self.m.ty(inst) == Type::VOID => return false,
            _ => {}
        }
        let (block, number) = (self.m.block_of(inst), self.number(inst.into()));
        let may_go =
            !matches!(op, Op::Load(_) | Op::Alloca { .. } | Op::Phi) && !op.is_terminator();
        match may_go.then(|| self.leader(number, block)).flatten() {
            Some(leader) if leader == inst => false,
            Some(leader) => {
                self.weaken(leader, inst);
                self.replace(inst, leader);
                true
            }
            None => {
                self.table.add_leader(number, inst.into(), block);
                false
            }
        }
    }

    fn simplify(&mut self, inst: Inst) -> bool {
        let query = Query::new(self.cfg.dominators(), &self.dependences.plain.conditions);
        let Some(value) = simplify_inst(self.m, inst, &query) else { return false };
        let was_used = !self.m.is_unused(inst);
        if was_used {
            self.m.replace_all_uses(inst, value);
        }
        let is_dead = is_trivially_dead(self.m, inst);
        if is_dead {
            self.erase_with_salvage(inst);
        }
        if was_used || is_dead {
            self.dependences.forget_pointer(value);
        }
        was_used || is_dead
    }

    /// Leaves `kept` only the promises that `inst` makes too.
    fn weaken(&mut self, kept: Value, inst: Inst) {
        let Some(kept) = kept.as_inst() else { return };
        let m = &mut *self.m;
        if matches!(m[kept].op, Op::Binary(_)) && checked_result(m, inst).is_some() {
            drop_poison_promises(m, kept);
        } else {
            intersect_flags(m, kept, inst.into());
        }
        if m[kept].op.call_site().and(m[inst].op.call_site()).is_some()
            && let Some(attrs) = common_attributes(m, kept, inst)
        {
            m.call_site_mut(kept).attrs = attrs;
        }
        combine_metadata(m, kept, inst, false);
    }

    fn replace(&mut self, inst: Inst, value: Value) {
        self.m.replace_all_uses(inst, value);
        self.dependences.forget_pointer(value);
        self.erase_with_salvage(inst);
    }

    fn erase_with_salvage(&mut self, inst: Inst) {
        salvage_debug_info(self.m, inst);
        self.erase(inst);
    }

    fn erase(&mut self, inst: Inst) {
        self.table.forget(inst);
        self.dependences.remove(self.m, inst);
        self.cfg.erase(self.m, inst);
    }

    fn split_edge(&mut self, Edge { from, to }: Edge) -> Option<Block> {
        let block = self.cfg.split_critical_edge(self.m, from, to)?;
        self.ranks.clear();
        Some(block)
    }
}
