//! `mem2reg`: promotes the allocas of the entry block to SSA values.

use wavepass_ir::{DomTree, Function, Inst, Op};
use wavepass_pipeline::{Context, PassEntry, PassResult, Preserved};
use wavepass_transform::{is_promotable, promote_allocas};

pub const PASS: PassEntry = PassEntry::function("mem2reg", "PromotePass", run)
    .describe("Turns allocas that are only loaded and stored into SSA values");

fn run(cx: &mut Context, function: Function) -> PassResult {
    let dominators = cx.analysis::<DomTree>(function);
    let module = &mut *cx.module;
    let mut changed = false;
    // Promoting an alloca that held the address of another can make that one promotable.
    loop {
        let is_candidate = |&inst: &Inst| {
            matches!(module[inst].op, Op::Alloca { .. }) && is_promotable(module, inst)
        };
        let allocas: Vec<Inst> =
            module.insts(module.entry_block(function)).filter(is_candidate).collect();
        if allocas.is_empty() {
            return Ok(Preserved::cfg().if_changed(changed));
        }
        promote_allocas(module, allocas, &dominators);
        changed = true;
    }
}
