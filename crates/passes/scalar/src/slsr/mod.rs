//! `slsr`: computes a sum, a product or an address from a similar one that dominates it.
//!
//! After `x = b + 2 * s`, the sum `b + 3 * s` is `x + s`. Unrolled loops are full of such.

mod forms;
mod rewrite;
mod search;

use rustc_hash::FxHashMap;
use wavepass_analysis::Loops;
use wavepass_analysis::evolution::{Evolutions, Expr, Solver};
use wavepass_ir::{DomTree, Function, Inst, Value};
use wavepass_pipeline::{Context, PassEntry, PassResult, Preserved, Switch};
use wavepass_target::{CostKind, CostModel};

use self::forms::Form;
use self::search::Likeness;

pub const PASS: PassEntry = PassEntry::function("slsr", "StraightLineStrengthReducePass", run)
    .describe("Computes sums, products and addresses from similar earlier ones")
    .switches(&[&MIND_POISON]);

const MIND_POISON: Switch = Switch::flag(
    "enable-poison-reuse-guard",
    "With false, slsr reuses a value even if that may be poison more often",
);

/// One way to read an instruction, and the earlier one from which it can be had.
#[derive(Clone, Copy)]
struct Reading {
    form: Form,
    shortcut: Option<Shortcut>,
}

#[derive(Clone, Copy)]
struct Shortcut {
    /// The number of the earlier reading.
    from: usize,
    /// The one part in which the two differ, and by how much.
    part: Part,
    difference: Value,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Part {
    Count,
    Base,
    Stride,
}

struct Reducer<'a> {
    s: Solver<'a>,
    costs: CostModel,
    minds_poison: bool,
    /// Those of one instruction are neighbours.
    readings: Vec<Reading>,
    /// The readings that agree in all parts but one, and dominate the instruction last seen.
    alike: FxHashMap<Likeness, Vec<usize>>,
    /// The strides that compute each expression, any of which may serve as a difference.
    strides: FxHashMap<Expr, Vec<Inst>>,
}

fn run(cx: &mut Context, function: Function) -> PassResult {
    let evolutions = cx.evolutions(function);
    let (tree, loops) = (cx.analysis::<DomTree>(function), cx.analysis::<Loops>(function));
    let insts: Vec<Inst> = tree.preorder().flat_map(|it| cx.module.insts(it)).collect();
    let mut reducer = Reducer {
        costs: cx.costs(function, CostKind::SizeAndLatency),
        minds_poison: cx.options.flag_or(&MIND_POISON, true),
        s: evolutions.solver(cx.module, &tree, &loops),
        readings: Vec::new(),
        alike: FxHashMap::default(),
        strides: FxHashMap::default(),
    };
    insts.into_iter().for_each(|inst| reducer.read(inst));
    let changed = rewrite::take_shortcuts(reducer.s.m, &reducer.readings, cx.host);
    Ok(Preserved::cfg().and::<Evolutions>().if_changed(changed))
}
