//! `print<demanded-bits>`, in LLVM's format.

use wavepass_analysis::{Conditions, DemandedBits, Query};
use wavepass_ir::{DomTree, Function};
use wavepass_pipeline::{Context, PassEntry, PassResult, Preserved};

pub const PASS: PassEntry =
    PassEntry::function("print<demanded-bits>", "DemandedBitsPrinterPass", run)
        .describe("Prints the bits of each integer that something looks at")
        .subset("LLVM's order of the instructions, which is by their addresses")
        .required();

fn run(cx: &mut Context, function: Function) -> PassResult {
    let (demanded, tree) =
        (cx.analysis::<DemandedBits>(function), cx.analysis::<DomTree>(function));
    let m = &*cx.module;
    let assumptions = Conditions::assumed_in(m, function);
    let facts = Query::new(&tree, &assumptions).facts(m);
    let name = String::from_utf8_lossy(m.name(function));
    let mut text = format!("Printing analysis 'Demanded Bits Analysis' for function '{name}':\n");
    let mut printer = cx.host.printer(m, function);
    for inst in m.function_insts(function) {
        if !m.is_int_like(m.ty(inst)) || demanded.is_dead(m, inst) {
            continue;
        }
        let (line, bits) = (printer.instruction(inst), demanded.of(m, inst).limited(u64::MAX));
        text += &format!("DemandedBits: {bits:#x} for {line}\n");
        for (index, &operand) in m.operands(inst).iter().enumerate() {
            let bits = demanded.of_operand(facts, inst, index).limited(u64::MAX);
            text +=
                &format!("DemandedBits: {bits:#x} for {} in {line}\n", printer.operand(operand));
        }
    }
    cx.host.print(PASS.name, text);
    Ok(Preserved::all())
}
