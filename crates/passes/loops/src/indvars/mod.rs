//! `indvars`: simplifies a loop's induction variables, its exit tests and the values that leave it.

mod counter;
mod exit_tests;
mod exit_values;
mod floats;
mod narrow_tests;
mod twins;
mod widen;
mod widen_users;

use wavepass_analysis::Loops;
use wavepass_ir::{Block, DomTree, Inst, Op};
use wavepass_pipeline::{Context, LoopVisit, PassEntry, PassResult, Preserved, Switch};
use wavepass_transform::expand::Expander;
use wavepass_transform::loops::Inductions;
use wavepass_transform::{erase_if_dead, erase_if_only_self_serving};

use self::exit_values::Eagerness;
use crate::shared::{EXPANSION_BUDGET, expansion_budget};

pub const PASS: PassEntry = PassEntry::on_loops("indvars", "IndVarSimplifyPass", run)
    .describe("Widens and merges induction variables, and simplifies exit tests and exit values")
    .subset("guard intrinsics, and -replexitval=unusedindvarinloop")
    .switches(&[
        &EXIT_VALUES,
        &TESTED_RANGES,
        &KEEP_TESTS,
        &PREDICATE,
        &PREDICATE_TRAPS,
        &WIDEN,
        &EXPANSION_BUDGET,
    ]);

const EXIT_VALUES: Switch = Switch::choice(
    "replexitval",
    "cheap|never|noharduse|always",
    "When a value that leaves a loop is computed outside it",
);
const TESTED_RANGES: Switch = Switch::flag(
    "indvars-post-increment-ranges",
    "Widen by the ranges that tests in the loop give (true)",
);
const KEEP_TESTS: Switch =
    Switch::flag("disable-lftr", "Do not turn exit tests into tests of a counter");
const PREDICATE: Switch = Switch::flag(
    "indvars-predicate-loops",
    "Decide the exits of a loop with no effects before it (true)",
);
const PREDICATE_TRAPS: Switch = Switch::flag(
    "indvars-predicate-loop-traps",
    "Do so despite stores, for exits that trap (true)",
);
const WIDEN: Switch =
    Switch::flag("indvars-widen-indvars", "Widen induction variables that are extended (true)");

fn run(cx: &mut Context, visit: &mut LoopVisit) -> PassResult {
    let (function, cycle, options) = (visit.function, visit.cycle, cx.options);
    let (evolutions, budget) = (cx.evolutions(function), expansion_budget(cx, function));
    let (loops, dominators) = (cx.analysis::<Loops>(function), cx.analysis::<DomTree>(function));
    let Some(shape) = loops.simple_form(cx.module, cycle) else { return Ok(Preserved::all()) };
    let version = cx.module[function].version();
    let mut solver = evolutions.solver(cx.module, &dominators, &loops);
    let mut this =
        Inductions::new(&mut solver, cycle, Expander::with_phis_named("indvars"), budget);

    floats::count_in_integers(&mut this);
    let widens = options.flag_or(&WIDEN, true);
    simplify_and_widen(
        &mut this,
        shape.header,
        widens.then(|| options.flag_or(&TESTED_RANGES, true)),
    );
    match options.text(&EXIT_VALUES) {
        Some("never") => {}
        Some("always") => exit_values::compute_outside(&mut this, Eagerness::Always),
        Some("noharduse") => exit_values::compute_outside(&mut this, Eagerness::UnlessNeededInside),
        _ => exit_values::compute_outside(&mut this, Eagerness::IfCheap),
    }
    twins::merge(&mut this, shape);
    narrow_tests::narrow(&mut this, shape);
    if exit_tests::settle(&mut this, shape) {
        this.s.forget_nest(cycle);
    }
    if options.flag_or(&PREDICATE, true)
        && exit_tests::decide_before_loop(&mut this, shape, options.flag_or(&PREDICATE_TRAPS, true))
    {
        this.s.forget_loop(cycle);
    }
    if !options.flag(&KEEP_TESTS) {
        counter::test_counters(&mut this, shape);
    }
    while let Some(inst) = this.dead.pop() {
        match this.s.m[inst].op {
            Op::Phi => erase_if_only_self_serving(this.s.m, inst),
            _ => erase_if_dead(this.s.m, inst),
        };
    }
    sink_unused_invariants(&mut this, shape.preheader);
    exit_values::use_first_values(&mut this, shape);
    for phi in this.s.m.phis(shape.header).collect::<Vec<_>>() {
        erase_if_only_self_serving(this.s.m, phi);
    }
    visit.invites_unswitching |= this.invites_unswitching;
    Ok(Preserved::cfg().if_changed(this.s.m[function].version() != version))
}

/// `widening` says whether to use the ranges that tests give, if there is to be any.
fn simplify_and_widen(this: &mut Inductions, header: Block, widening: Option<bool>) {
    let mut phis: Vec<Inst> = this.s.m.phis(header).collect();
    while !phis.is_empty() {
        // All are simplified before any is widened, since that settles which expressions cannot wrap.
        let mut plans = Vec::new();
        while let Some(phi) = phis.pop() {
            let (mut casts, had_changed) = (Vec::new(), std::mem::take(&mut this.has_changed));
            this.simplify_users(phi, Some(&mut casts));
            this.has_changed |= had_changed;
            plans.extend(widen::Plan::of(this, phi, &casts));
        }
        if let Some(uses_tested_ranges) = widening {
            phis.extend(
                plans.into_iter().rev().filter_map(|plan| plan.widen(this, uses_tested_ranges)),
            );
        }
    }
}

/// Moves what the preheader computes only for later to the loop's one exit.
fn sink_unused_invariants(this: &mut Inductions, preheader: Block) {
    let (loops, cycle) = (this.s.loops, this.cycle);
    let [exit] = loops.exit_targets(this.s.m, cycle).collect::<Vec<_>>()[..] else { return };
    for inst in this.s.m.insts(preheader).rev().skip(1).collect::<Vec<_>>() {
        let m = &mut *this.s.m;
        let stays = matches!(m[inst].op, Op::Phi | Op::Alloca { .. })
            || m[inst].op.is_eh_pad()
            || m.may_have_side_effects(inst)
            || m.may_read_memory(inst)
            || m.uses(inst)
                .filter_map(|slot| m.block_of_use(slot))
                .any(|it| it == preheader || loops.contains(cycle, it));
        if !stays {
            m.move_inst(inst, m.first_insertion_point(exit));
            this.s.forget_value(inst);
        }
    }
}
