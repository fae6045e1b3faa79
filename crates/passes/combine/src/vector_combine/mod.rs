//! `vector-combine`: trades vector operations for scalar ones and back, where the target's costs
//! say that this pays.
//!
//! `-pass-remarks=vector-combine` names the rule behind each change.

mod chains;
mod identity;
mod lanes;
mod memory;
mod reductions;
mod shuffles;
mod tools;
mod widths;

use rustc_hash::FxHashSet;
use wavepass_analysis::{Preserved, rules};
use wavepass_ir::{DomTree, Function};
use wavepass_pipeline::{Context, FunctionPass, Parameters, PassEntry, PassResult, Switch};
use wavepass_transform::{erase_if_dead, is_trivially_dead};

use crate::rewriter::Rules;
use crate::rewriter::prelude::*;

const NAME: &str = "vector-combine";

const DISABLE: Switch = Switch::flag("disable-vector-combine", "Makes vector-combine do nothing");
const MAX_SCAN: Switch = Switch::count(
    "vector-combine-max-scan-instrs",
    "The most instructions that a rule of vector-combine looks through",
);

pub const PASS: PassEntry = PassEntry::function_with(NAME, "VectorCombinePass", &["early"], build)
    .describe("Trades vector operations for scalar ones and back, by the target's costs; `early` is the part that LLVM runs before it vectorizes")
    .subset("vector predication, interleaving, masks of bits, and the rarer rules for shuffles")
    .switches(&[&DISABLE, &MAX_SCAN]);

/// Rules that undo each other would otherwise run for ever.
const CHANGES_PER_INSTRUCTION: usize = 100;

static EARLY: Rules = rules! {
    memory::load_whole_register,
    memory::load_padding,
    lanes::scalarize_operation,
    memory::load_lanes_alone,
    memory::load_as_scalar,
    widths::unpack_by_shifts,
    memory::store_one_lane,
};

static ON_VECTORS: Rules = rules! {
    lanes::negate_whole_vector,
    lanes::insert_before_operation,
    lanes::move_lane_by_shuffle,
    shuffles::permute_operands,
    shuffles::merge_operations,
    shuffles::merge_selects,
    shuffles::merge_casts,
    shuffles::merge_shuffles,
    chains::merge_resized_pieces,
    shuffles::merge_calls,
    identity::cancel_shuffles,
    memory::load_used_lanes,
    widths::cast_before_shuffle,
    widths::combine_before_casts,
    widths::shift_before_extension,
};

static ON_SCALARS: Rules = rules! {
    reductions::sort_reduced_lanes,
    reductions::reduce_before_cast,
    reductions::recognize_halving,
    lanes::operate_before_extraction,
    reductions::merge_reductions,
};

fn build(parameters: &Parameters) -> Result<FunctionPass, String> {
    let is_early = parameters.has("early");
    Ok(Box::new(move |context, function| run(context, function, is_early)))
}

fn run(context: &mut Context, function: Function, is_early: bool) -> PassResult {
    let m = &*context.module;
    let is_vector = |inst: Inst| {
        m.is_vector(m.ty(inst))
            || m.operands(inst).first().is_some_and(|&first| m.is_vector(m.ty(first)))
    };
    if context.options.flag(&DISABLE) || !m.function_insts(function).any(is_vector) {
        return Ok(Preserved::all());
    }
    let dominators = context.analysis::<DomTree>(function);
    let (version, max_scan) =
        (context.module[function].version(), context.options.count(&MAX_SCAN));
    let r = &mut Rewriter::new(context, function, &dominators, NAME, max_scan.unwrap_or(30));
    let mut work = Worklist { is_early, ..Worklist::default() };
    let mut budget = CHANGES_PER_INSTRUCTION * r.function_size(function);
    for block in r.live_blocks() {
        for inst in r.insts(block).collect::<Vec<_>>() {
            if r.is_placed(inst) {
                work.visit(r, inst);
            }
        }
    }
    while let Some(inst) = work.stack.pop() {
        work.waiting.remove(&inst);
        if r.is_placed(inst) && is_trivially_dead(r, inst) {
            work.erase(r, inst);
        } else if r.is_placed(inst) && budget > 0 && dominators.is_reachable(r.block_of(inst)) {
            budget -= usize::from(work.visit(r, inst));
        }
    }
    Ok(Preserved::cfg().if_changed(r[function].version() != version))
}

#[derive(Default)]
struct Worklist {
    is_early: bool,
    stack: Vec<Inst>,
    waiting: FxHashSet<Inst>,
}

impl Worklist {
    fn push(&mut self, value: Value) {
        self.stack.extend(value.as_inst().filter(|&inst| self.waiting.insert(inst)));
    }

    fn push_with_users(&mut self, m: &Module, value: Value) {
        if value.as_inst().is_some() {
            m.users(value).chain([value]).for_each(|each| self.push(each));
        }
    }

    /// Returns whether a rule applied.
    fn visit(&mut self, r: &mut Rewriter, inst: Inst) -> bool {
        let late = if r.fixed_lanes(r.ty(inst)).is_some() { &ON_VECTORS } else { &ON_SCALARS };
        let result =
            r.apply(&EARLY, inst).or_else(|| (!self.is_early).then(|| r.apply(late, inst))?);
        let Some(new) = result else { return false };
        std::mem::take(&mut r.touched).into_iter().for_each(|value| self.push(value));
        if new != inst {
            tools::hand_over(r, inst, new);
            self.push_with_users(r, new);
            if is_trivially_dead(r, inst) || matches!(r[inst].op, Op::Store(_)) {
                self.erase(r, inst);
            }
        }
        true
    }

    fn erase(&mut self, m: &mut Module, inst: Inst) {
        let operands = Values::from_slice(m.operands(inst));
        m.erase_inst(inst);
        for operand in operands {
            if operand.as_inst().is_some_and(|inst| m.is_placed(inst)) && !erase_if_dead(m, operand)
            {
                self.push_with_users(m, operand);
            }
        }
    }
}
