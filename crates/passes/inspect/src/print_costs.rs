//! `print<cost-model>`: lists what each instruction costs on the function's target.

use std::fmt::Write;

use wavepass_ir::{Function, Triple};
use wavepass_pipeline::{Context, FP_CONTRACT, Message, PassEntry, PassResult, Preserved, Switch};
use wavepass_target::{CostKind, CostModel, Subtarget};

const KIND: Switch = Switch::choice(
    "cost-kind",
    "throughput|latency|code-size|size-latency|all",
    "The cost that print<cost-model> lists (throughput)",
);

pub const PASS: PassEntry = PassEntry::function("print<cost-model>", "CostModelPrinterPass", run)
    .describe("Lists the cost of each instruction")
    .subset("CPUs and R600, which it refuses, and scalable vectors and rare vector intrinsics, which it warns of")
    .switches(&[&KIND, &FP_CONTRACT])
    .required();

/// Each with its value of `-cost-kind` and its label, in the order in which `all` lists them.
const KINDS: [(CostKind, &str, &str); 4] = [
    (CostKind::Throughput, "throughput", "RThru"),
    (CostKind::CodeSize, "code-size", "CodeSize"),
    (CostKind::Latency, "latency", "Lat"),
    (CostKind::SizeAndLatency, "size-latency", "SizeLat"),
];

fn run(cx: &mut Context, function: Function) -> PassResult {
    let (m, model) = (&*cx.module, cx.costs(function, CostKind::Throughput));
    if matches!(model.target, Subtarget::R600 | Subtarget::Other)
        && !Triple::parse(&m.triple).is_empty()
    {
        return Err(Message::new("print<cost-model> has no costs for this target")
            .with_hint("it knows amdgcn, nvptx and spirv, as in -mtriple=amdgcn-amd-amdhsa"));
    }
    let wanted = cx.options.text(&KIND).unwrap_or(KINDS[0].1);
    let kinds: Vec<_> =
        KINDS.iter().filter(|(_, name, _)| [name, "all"].contains(&wanted)).collect();
    let name = String::from_utf8_lossy(m.name(function));
    let mut text = format!("Printing analysis 'Cost Model Analysis' for function '{name}':\n");
    let (mut printer, mut estimated) = (cx.host.printer(m, function), None);
    for inst in m.function_insts(function) {
        let quotes = kinds.iter().map(|&&(kind, ..)| CostModel { kind, ..model }.quote(m, inst));
        let quotes =
            quotes.inspect(|quote| estimated = estimated.or(quote.is_estimate.then_some(inst)));
        let costs: Vec<u32> = quotes.map(|quote| quote.cost).collect();
        _ = writeln!(text, "Cost Model: Found {}: {}", describe(&costs), printer.instruction(inst));
    }
    cx.host.print(PASS.name, text);
    if let Some(inst) = estimated {
        cx.host.warn(
            Message::new("this cost is an estimate, and may not be LLVM's").at(m.origin(inst)),
        );
    }
    Ok(Preserved::all())
}

/// One cost, or that of each kind.
fn describe(costs: &[u32]) -> String {
    match costs {
        [only] => format!("an estimated cost of {only} for instruction"),
        [first, rest @ ..] if rest.iter().all(|cost| cost == first) => {
            format!("costs of {first} for")
        }
        _ => {
            let labelled =
                KINDS.iter().zip(costs).map(|((.., label), cost)| format!("{label}:{cost}"));
            format!("costs of {} for", labelled.collect::<Vec<_>>().join(" "))
        }
    }
}
