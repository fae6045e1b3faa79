//! What several loop passes need of their context.

use wavepass_analysis::{Cycle, Loops};
use wavepass_ir::{Block, Function, Module};
use wavepass_pipeline::{Context, LoopVisit, Remark, RemarkKind, SourceLocation, Switch};
use wavepass_target::CostKind;
use wavepass_transform::CfgEditor;
use wavepass_transform::expand::Budget;

pub(crate) const EXPANSION_BUDGET: Switch = Switch::count(
    "scev-cheap-expansion-budget",
    "What code that computes a count or an exit value may cost (4)",
);

pub(crate) fn expansion_budget(cx: &Context, function: Function) -> Budget {
    Budget {
        costs: cx.costs(function, CostKind::Throughput),
        units: cx.options.count(&EXPANSION_BUDGET).unwrap_or(4),
    }
}

/// A remark at the start of the loop.
pub(crate) fn loop_remark(
    m: &Module,
    loops: &Loops,
    cycle: Cycle,
    kind: RemarkKind,
    pass: &'static str,
    name: &str,
) -> Remark {
    let header = loops.header(cycle);
    let location = loops.start_location(m, cycle).and_then(|it| SourceLocation::of(m, it));
    Remark::new(kind, pass, name, m.function_of(header).expect("the loop is placed"))
        .at(m.origin(header), location)
}

/// An editor that keeps all that the loop's manager relies on.
pub(crate) fn editor_for(cx: &mut Context, visit: &LoopVisit) -> CfgEditor {
    let cfg = CfgEditor::keeping_loops(cx.module, visit.function, &mut cx.analyses).and_lcssa();
    match visit.keeps_memory_ssa {
        true => cfg.and_cached_memory(visit.function, &mut cx.analyses),
        false => cfg,
    }
}

/// Gives a loop that has a preheader a new one. Returns the old and the new.
pub(crate) fn split_edge_to_header(
    m: &mut Module,
    cfg: &mut CfgEditor,
    cycle: Cycle,
) -> (Block, Block) {
    let old = cfg.loops().preheader(m, cycle).expect("the loop has a preheader");
    (old, cfg.split_before(m, m.terminator(old), m.suffixed(old, ".split")))
}
