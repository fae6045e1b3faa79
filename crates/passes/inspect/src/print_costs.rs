//! `print<cost-model>`: lists what each instruction costs on AMDGPU.

use std::fmt::Write;

use wavepass_analysis::cost::{CostKind, CostModel};
use wavepass_ir::Function;
use wavepass_pipeline::{Context, Message, PassEntry, PassResult, Preserved, Switch};
use wavepass_target::Subtarget;

const KIND: Switch =
    Switch::text("cost-kind", "kind", "The cost to print: code-size or size-latency");

pub const PASS: PassEntry = PassEntry::function("print<cost-model>", "CostModelPrinterPass", run)
    .describe("Lists the cost of each instruction, as module splitting counts it")
    .subset("targets other than amdgcn, throughput and latency, and exact costs of rare operations")
    .switches(&[&KIND])
    .required();

fn run(cx: &mut Context, function: Function) -> PassResult {
    let m = &*cx.module;
    let kind = match cx.options.text(&KIND) {
        Some("code-size") => CostKind::CodeSize,
        Some("size-latency") => CostKind::SizeAndLatency,
        other => {
            let kind = other.unwrap_or("throughput");
            return Err(Message::new(format!("the cost kind '{kind}' is not supported"))
                .with_hint("add -cost-kind=code-size or -cost-kind=size-latency"));
        }
    };
    if Subtarget::of(m, function).as_amdgcn().is_none() {
        return Err(Message::new("print<cost-model> supports only amdgcn")
            .with_hint("add -mtriple=amdgcn-amd-amdhsa"));
    }
    let name = String::from_utf8_lossy(m.name(function));
    let mut text = format!("Printing analysis 'Cost Model Analysis' for function '{name}':\n");
    let (model, mut printer) = (CostModel::new(m, function, kind), cx.host.printer(m, function));
    for inst in m.function_insts(function) {
        let (cost, line) = (model.cost(m, inst), printer.instruction(inst));
        _ = writeln!(text, "Cost Model: Found an estimated cost of {cost} for instruction: {line}");
    }
    cx.host.print(PASS.name, text);
    Ok(Preserved::all())
}
