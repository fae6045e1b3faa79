//! `dce`: erases instructions that are unused and have no effect.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use wavepass_ir::{Function, Inst, Module};
use wavepass_pipeline::{Context, PassEntry, PassResult, Preserved};
use wavepass_transform::{erase_and_find_dead_operands, is_trivially_dead};

pub const PASS: PassEntry = PassEntry::function("dce", "DCEPass", run)
    .describe("Erases instructions that are unused and have no effect");

/// The order of erasing decides what is salvaged into debug records.
type Worklist = IndexSet<Inst, FxBuildHasher>;

fn run(cx: &mut Context, function: Function) -> PassResult {
    let module = &mut *cx.module;
    let (mut worklist, mut changed) = (Worklist::default(), false);
    for inst in module.function_insts(function).collect::<Vec<_>>() {
        changed |= !worklist.contains(&inst) && erase_if_dead(module, inst, &mut worklist);
    }
    while let Some(inst) = worklist.pop() {
        erase_if_dead(module, inst, &mut worklist);
    }
    Ok(Preserved::cfg().if_changed(changed))
}

fn erase_if_dead(module: &mut Module, inst: Inst, worklist: &mut Worklist) -> bool {
    let is_dead = is_trivially_dead(module, inst);
    if is_dead {
        erase_and_find_dead_operands(module, inst, |operand| _ = worklist.insert(operand));
    }
    is_dead
}
