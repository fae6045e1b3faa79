//! What several loop passes need of their context.

use wavepass_analysis::{Cycle, Loops};
use wavepass_ir::{Function, Module};
use wavepass_pipeline::{Context, Remark, RemarkKind, SourceLocation, Switch};
use wavepass_target::CostKind;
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
