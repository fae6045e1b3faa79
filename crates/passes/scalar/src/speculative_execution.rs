//! `speculative-execution`: runs the cheap work of a short conditional block ahead of its branch.
//!
//! A wave whose lanes disagree runs that work anyway, and an emptied block can become a `select`.

use smallvec::SmallVec;
use wavepass_analysis::tracking::is_safe_to_speculate;
use wavepass_ir::{Block, Function, Inst, Module, Op};
use wavepass_pipeline::{Context, Parameters, PassEntry, PassResult, Preserved, Switch};
use wavepass_target::{CostKind, LaneRules};
use wavepass_transform::drop_location;

pub const PASS: PassEntry = PassEntry::function_with(
    "speculative-execution",
    "SpeculativeExecutionPass",
    &["only-if-divergent-target"],
    |parameters: &Parameters| {
        let needs_divergence = parameters.has("only-if-divergent-target");
        Ok(Box::new(move |cx, function| run(cx, function, needs_divergence)))
    },
)
.describe("Moves the cheap work of a short conditional block ahead of its branch")
.switches(&[&MAX_COST, &MAX_LEFT, &NEEDS_DIVERGENCE]);

const MAX_COST: Switch =
    Switch::count("spec-exec-max-speculation-cost", "The most work to take out of one block");
const MAX_LEFT: Switch =
    Switch::count("spec-exec-max-not-hoisted", "The most instructions that may stay behind");
const NEEDS_DIVERGENCE: Switch = Switch::flag(
    "spec-exec-only-if-divergent-target",
    "Speculates only on a target whose branches can diverge",
);

fn run(cx: &mut Context, function: Function, needs_divergence: bool) -> PassResult {
    let needs_divergence = needs_divergence || cx.options.flag(&NEEDS_DIVERGENCE);
    if needs_divergence && LaneRules::of(cx.module, function).is_none() {
        return Ok(Preserved::all());
    }
    let costs = cx.costs(function, CostKind::SizeAndLatency);
    let max_cost = cx.options.count(&MAX_COST).unwrap_or(7);
    let max_left = cx.options.count(&MAX_LEFT).unwrap_or(5) as usize;
    let movable = |m: &Module, block: Block| {
        let (mut moved, mut left) = (SmallVec::<[Inst; 8]>::new(), SmallVec::<[Inst; 8]>::new());
        let mut total = 0u32;
        for inst in m.insts(block) {
            let waits = left.iter().any(|&it| m.operands(inst).contains(&it.into()));
            if waits || is_never_moved(m[inst].op) || !is_safe_to_speculate(m, inst) {
                left.push(inst);
            } else {
                total = total.saturating_add(costs.cost(m, inst));
                moved.push(inst);
            }
            (total <= max_cost && left.len() <= max_left).then_some(())?;
        }
        Some(moved)
    };
    let (m, mut changed) = (&mut *cx.module, false);
    for block in m.blocks(function).collect::<Vec<_>>() {
        let Some(moved) = optional_side(m, block).and_then(|side| movable(m, side)) else {
            continue;
        };
        for inst in moved {
            m.move_inst(inst, m.terminator(block).into());
            drop_location(m, inst);
        }
        // As in LLVM, even if nothing could be moved.
        changed = true;
    }
    Ok(Preserved::cfg().if_changed(changed))
}

fn is_never_moved(op: Op) -> bool {
    matches!(op, Op::Load(_)) || matches!(op, Op::Binary(op) if op.is_int_div_rem())
}

/// The one side of the branch of `block` that does anything before the two meet again.
fn optional_side(m: &Module, block: Block) -> Option<Block> {
    let (_, yes, no) = m.as_conditional_branch(m.terminator(block))?;
    (yes != no && yes != block && no != block).then_some(())?;
    let onward = |side| m.single_predecessor(side).and(m.single_successor(side));
    let is_empty = |side| m.first_inst(side) == m.last_inst(side);
    match (onward(yes), onward(no)) {
        (Some(next), _) if next == no => Some(yes),
        (_, Some(next)) if next == yes => Some(no),
        (Some(a), Some(b)) if a == b && a != block && is_empty(no) => Some(yes),
        (Some(a), Some(b)) if a == b && a != block && is_empty(yes) => Some(no),
        _ => None,
    }
}
