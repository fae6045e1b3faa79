//! `loop-unroll` and `loop-unroll-full`: put copies of a loop's body in a row.
//!
//! [`plan`] weighs a loop against the target's thresholds, and [`edit`] makes the copies.

mod edit;
mod hints;
mod options;
mod plan;

use wavepass_analysis::evolution::Evolutions;
use wavepass_analysis::tracking::Conditions;
use wavepass_analysis::{Cycle, Loops};
use wavepass_ir::{DomTree, Function, Visit};
use wavepass_pipeline::{
    Context, FunctionPass, LoopPass, LoopVisit, Message, Parameters, PassEntry, PassResult,
    Preserved,
};
use wavepass_transform::CfgEditor;
use wavepass_transform::loops::{Closer, Simplifier};

use self::edit::Unroller;
use self::options::{REVISIT_CHILDREN, Request, SWITCHES};

const LEFT_OUT: &str = "debug info for sample profiles, and peeling to make an induction variable";

pub const PASS: PassEntry = PassEntry::function_with(
    "loop-unroll",
    "LoopUnrollPass",
    &[
        "[no-]partial",
        "[no-]peeling",
        "[no-]runtime",
        "[no-]upperbound",
        "[no-]profile-peeling",
        "full-unroll-max=N",
        "O0",
        "O1",
        "O2",
        "O3",
        "only-forced",
    ],
    build,
)
.describe("Unrolls loops fully, in part or with a remainder loop, and peels them")
.subset(LEFT_OUT)
.defaults("O2|O0|O1|O3")
.switches(SWITCHES);

pub const FULL_PASS: PassEntry = PassEntry::on_loops_with(
    "loop-unroll-full",
    "LoopFullUnrollPass",
    &["O3", "only-forced"],
    build_full,
)
.describe("Unrolls loops that then are no loops any more, and peels others")
.subset(LEFT_OUT)
.switches(SWITCHES);

fn build(parameters: &Parameters) -> Result<FunctionPass, String> {
    let request = Request::of(parameters)?;
    Ok(Box::new(move |cx, function| run(cx, function, &request)))
}

fn build_full(parameters: &Parameters) -> Result<LoopPass, String> {
    let request = Request::of(parameters)?.only_in_full();
    Ok(Box::new(move |cx, visit| run_full(cx, visit, &request)))
}

fn run(cx: &mut Context, function: Function, request: &Request) -> PassResult {
    if cx.analysis::<Loops>(function).tops().is_empty() {
        return Ok(Preserved::all());
    }
    let (evolutions, version) = (cx.evolutions(function), cx.module[function].version());
    let (mut cfg, m) =
        (CfgEditor::keeping_loops(cx.module, function, &mut cx.analyses), &mut *cx.module);
    let conditions = &Conditions::assumed_in(m, function);
    for top in cfg.loops().tops().to_vec() {
        Simplifier { m, cfg: &mut cfg, conditions, evolutions: Some(&evolutions) }
            .simplify_nest(top);
        let mut closer = Closer::new(m, cfg.dominators(), cfg.loops());
        closer.close_nest(top);
        closer.finish(Some(&evolutions));
    }
    let (loops, mut has_changed) = (cfg.loops(), m[function].version() != version);
    let inner_first: Vec<Cycle> =
        loops.walk(loops.tops().iter().rev().copied()).filter_map(Visit::left).collect();
    _ = cfg.finish(function, &mut cx.analyses);
    for cycle in inner_first {
        has_changed |= attempt(cx, function, cycle, request)?;
    }
    Ok(preserved().if_changed(has_changed))
}

fn run_full(cx: &mut Context, visit: &mut LoopVisit, request: &Request) -> PassResult {
    let LoopVisit { function, cycle, .. } = *visit;
    let parent = cx.analysis::<Loops>(function).parent(cycle);
    let (first_new, children) = {
        let loops = cx.analysis::<Loops>(function);
        (loops.next_cycle(), loops.children(cycle).to_vec())
    };
    if !attempt(cx, function, cycle, request)? {
        return Ok(Preserved::all());
    }
    let loops = cx.analysis::<Loops>(function);
    let siblings = parent.map_or(loops.tops(), |it| loops.children(it));
    let is_new = |it: &Cycle| *it >= first_new || children.contains(it);
    visit.added(&loops, &siblings.iter().copied().filter(is_new).collect::<Vec<_>>());
    if !siblings.contains(&cycle) {
        visit.deleted(cycle);
    } else if cx.options.flag(&REVISIT_CHILDREN) {
        visit.revisit();
        visit.added(&loops, loops.children(cycle));
    }
    Ok(preserved())
}

fn preserved() -> Preserved {
    Preserved::none().and::<DomTree>().and::<Loops>().and::<Evolutions>()
}

/// Says whether it has changed the loop.
fn attempt(
    cx: &mut Context,
    function: Function,
    cycle: Cycle,
    request: &Request,
) -> Result<bool, Message> {
    let Some(plan) = plan::choose(cx, function, cycle, request)? else { return Ok(false) };
    let evolutions = cx.evolutions(function);
    let mut cfg = CfgEditor::keeping_loops(cx.module, function, &mut cx.analyses).and_lcssa();
    let merges_loads = !request.is_only_full;
    let outcome = Unroller { cx, cfg: &mut cfg, function, evolutions: &evolutions, merges_loads }
        .carry_out(cycle, plan);
    _ = cfg.finish(function, &mut cx.analyses);
    outcome
}
