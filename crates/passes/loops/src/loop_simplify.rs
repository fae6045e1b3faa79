//! `loop-simplify`: gives each loop a preheader, one back edge, and exits that only it leads to.

use wavepass_analysis::Conditions;
use wavepass_analysis::evolution::Evolutions;
use wavepass_ir::Function;
use wavepass_pipeline::{Context, PassEntry, PassResult};
use wavepass_transform::CfgEditor;
use wavepass_transform::loops::Simplifier;

pub const PASS: PassEntry = PassEntry::function("loop-simplify", "LoopSimplifyPass", run)
    .describe("Gives each loop a preheader, a single back edge and exits of its own");

fn run(cx: &mut Context, function: Function) -> PassResult {
    let evolutions = cx.analyses.cached::<Evolutions>(function);
    let mut cfg = CfgEditor::keeping_loops(cx.module, function, &mut cx.analyses)
        .and_cached_memory(function, &mut cx.analyses);
    let (conditions, mut changed) = (&Conditions::assumed_in(cx.module, function), false);
    for top in cfg.loops().tops().to_vec() {
        let (m, cfg, evolutions) = (&mut *cx.module, &mut cfg, evolutions.as_deref());
        changed |= Simplifier { m, cfg, conditions, evolutions }.simplify_nest(top);
    }
    Ok(cfg.finish(function, &mut cx.analyses).and::<Evolutions>().if_changed(changed))
}
