//! `lcssa`: makes every value that is used outside its loop leave it through a phi in an exit block.

use wavepass_analysis::Loops;
use wavepass_analysis::evolution::Evolutions;
use wavepass_analysis::memory::MemorySsa;
use wavepass_ir::{DomTree, Function, Inst, Module, Value};
use wavepass_pipeline::{Context, Message, PassEntry, PassResult, Preserved};
use wavepass_transform::loops::Closer;

pub const PASS: PassEntry = PassEntry::function("lcssa", "LCSSAPass", run)
    .describe("Passes each value that leaves a loop through a phi at the exit");

fn run(cx: &mut Context, function: Function) -> PassResult {
    let (loops, dominators) = (cx.analysis::<Loops>(function), cx.analysis::<DomTree>(function));
    let m = &*cx.module;
    if let Some(marker) = m.function_insts(function).find(|&it| marks_from_outside(m, &loops, it)) {
        let reason = "it gives this marker a phi in place of its alloca";
        cx.host.warn(Message::llvm_aborts(reason).at(m.origin(marker)));
    }
    let evolutions = cx.analyses.cached::<Evolutions>(function);
    let mut closer = Closer::new(cx.module, &dominators, &loops);
    loops.tops().iter().for_each(|&top| closer.close_nest(top));
    let changed = closer.finish(evolutions.as_deref());
    Ok(Preserved::cfg().and::<Evolutions>().and::<MemorySsa>().if_changed(changed))
}

/// Whether `inst` is a lifetime marker outside the loop that holds its `alloca`.
fn marks_from_outside(m: &Module, loops: &Loops, inst: Inst) -> bool {
    let slot = m.is_lifetime_marker(inst).then(|| m.operand(inst, 0)).and_then(Value::as_inst);
    let cycle = slot.and_then(|slot| loops.innermost(m.block_of(slot)));
    cycle.is_some_and(|cycle| !loops.contains(cycle, m.block_of(inst)))
}
