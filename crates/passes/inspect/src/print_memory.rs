//! `print<memoryssa>` and `print<memoryssa-walker>`: a function with the state that each access sees.

use rustc_hash::FxHashMap;
use wavepass_analysis::alias::Oracle;
use wavepass_analysis::memory::{MemoryNode, MemorySsa, Role, Walker};
use wavepass_ir::{DomTree, Function, Module, Value};
use wavepass_pipeline::{Context, FunctionPass, Parameters, PassEntry, PassResult, Preserved};

pub const PASS: PassEntry = PassEntry::function_with(
    "print<memoryssa>",
    "MemorySSAPrinterPass",
    &["no-ensure-optimized-uses"],
    build,
)
.describe("Prints each function with the write that each load may see")
.subset("LLVM's numbers for the phis that earlier passes have added")
.required();

pub const WALKER_PASS: PassEntry =
    PassEntry::function("print<memoryssa-walker>", "MemorySSAWalkerPrinterPass", with_clobbers)
        .describe("Prints each function with the clobber of each load, store and call")
        .required();

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    AsItIs,
    ResolvedReads,
    WithClobbers,
}

fn build(parameters: &Parameters) -> Result<FunctionPass, String> {
    let is_lazy = parameters.has("no-ensure-optimized-uses");
    let mode = if is_lazy { Mode::AsItIs } else { Mode::ResolvedReads };
    Ok(Box::new(move |cx, function| print(cx, function, mode)))
}

fn with_clobbers(cx: &mut Context, function: Function) -> PassResult {
    print(cx, function, Mode::WithClobbers)
}

fn print(cx: &mut Context, function: Function, mode: Mode) -> PassResult {
    let mut memory = cx.analyses.take::<MemorySsa>(cx.module, function);
    let dominators = &cx.analysis::<DomTree>(function);
    let labels = block_labels(cx, function);
    let oracle = &mut Oracle::new(&cx.aliases, cx.module, function);
    let mut walker = Walker { m: cx.module, dominators, oracle, memory: &mut memory };
    if mode == Mode::ResolvedReads {
        walker.resolve_reads();
    }
    let mut notes = FxHashMap::default();
    for block in walker.m.blocks(function).collect::<Vec<_>>() {
        for node in walker.memory.nodes_in(block).collect::<Vec<_>>() {
            let inst = walker.memory.inst(node);
            let clobber = inst.filter(|_| mode == Mode::WithClobbers).map(|_| walker.clobber(node));
            let text_of = |node| describe(walker.memory, node, &labels);
            let suffix = clobber.map(|it| format!(" - clobbered by {}", text_of(it)));
            let subject = inst.map_or(block.into(), Value::from);
            notes.insert(subject, text_of(node) + &suffix.unwrap_or_default());
        }
    }
    cx.analyses.put(function, memory);

    let m: &Module = cx.module;
    let (entry, kind) =
        if mode == Mode::WithClobbers { (WALKER_PASS, " (walker)") } else { (PASS, "") };
    let body = cx.host.printer(m, function).annotated(function, &|it| notes.get(&it).cloned());
    let name = String::from_utf8_lossy(m.name(function));
    cx.host.print(entry.name, format!("MemorySSA{kind} for function: {name}\n{body}"));
    Ok(Preserved::all())
}

/// The bare name of each block, or its number with a `%`.
fn block_labels(cx: &Context, function: Function) -> FxHashMap<Value, String> {
    let mut printer = cx.host.printer(cx.module, function);
    let labelled =
        cx.module.blocks(function).map(Value::from).map(|block| match cx.module.name(block) {
            [] => (block, printer.operand(block)),
            name => (block, String::from_utf8_lossy(name).into()),
        });
    labelled.collect()
}

fn describe(memory: &MemorySsa, node: MemoryNode, labels: &FxHashMap<Value, String>) -> String {
    let name = |node| match node {
        MemoryNode::ENTRY => "liveOnEntry".to_owned(),
        _ => memory.number(node).to_string(),
    };
    match memory.role(node) {
        Role::Entry | Role::Removed => name(node),
        Role::Read(_) => format!("MemoryUse({})", name(memory.input(node))),
        Role::Write(_) => {
            let clobber = memory.known_clobber(node).map(|it| format!("->{}", name(it)));
            let (number, input) = (name(node), name(memory.input(node)));
            format!("{number} = MemoryDef({input}){}", clobber.unwrap_or_default())
        }
        Role::Phi => {
            let entries = memory.incoming(node);
            let entries: Vec<String> = entries
                .map(|(it, from)| format!("{{{},{}}}", labels[&from.into()], name(it)))
                .collect();
            format!("{} = MemoryPhi({})", name(node), entries.join(","))
        }
    }
}
