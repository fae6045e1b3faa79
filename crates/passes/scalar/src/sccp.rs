//! `sccp`: propagates constants and ranges along the edges that can be taken.

use wavepass_ir::Function;
use wavepass_pipeline::{Context, PassEntry, PassResult};
use wavepass_transform::CfgEditor;
use wavepass_transform::propagation::Solver;

pub const PASS: PassEntry = PassEntry::function("sccp", "SCCPPass", run)
    .describe("Propagates constants and ranges, and removes the branches that they rule out")
    .subset("the folding of CPU intrinsics");

fn run(cx: &mut Context, function: Function) -> PassResult {
    let mut cfg = CfgEditor::keeping_dominators(cx.module, function, &mut cx.analyses);
    let mut solver = Solver::new(cx.module);
    solver.add_function(function, cfg.dominators(), false);
    solver.solve(&[function]);
    let changed = solver.apply(function, &mut cfg);
    solver.describe_result(function);
    Ok(cfg.finish(function, &mut cx.analyses).if_changed(changed))
}
