//! The printers of dominator trees, loops and cycles, in LLVM's formats.

use wavepass_analysis::{Cycle, CycleForest, Cycles, Loops};
use wavepass_ir::{Block, BlockTree, DomTree, Function, Module, PostDomTree, Visit};
use wavepass_pipeline::{Context, PassEntry, PassResult, Preserved, ValuePrinter};

const QUERY_COUNTS: &str = "LLVM's count of the questions that earlier passes asked the tree, and the DFS numbers that they can set off";

pub const DOMINATORS: PassEntry =
    PassEntry::function("print<domtree>", "DominatorTreePrinterPass", dominators)
        .describe("Prints the dominator tree")
        .subset(QUERY_COUNTS)
        .required();

pub const POST_DOMINATORS: PassEntry =
    PassEntry::function("print<postdomtree>", "PostDominatorTreePrinterPass", post_dominators)
        .describe("Prints the post-dominator tree")
        .subset(QUERY_COUNTS)
        .required();

pub const LOOPS: PassEntry = PassEntry::function("print<loops>", "LoopPrinterPass", loops)
    .describe("Lists the natural loops and their blocks")
    .required();

pub const CYCLES: PassEntry = PassEntry::function("print<cycles>", "CycleInfoPrinterPass", cycles)
    .describe("Lists the cycles, irreducible ones too, with their entries")
    .required();

const RULE: &str = "=============================--------------------------------";
const UNNUMBERED: &str = "{4294967295,4294967295}";

fn print(
    cx: &mut Context,
    function: Function,
    pass: &PassEntry,
    write: &dyn Fn(&Module, &mut dyn ValuePrinter, &str) -> String,
) -> PassResult {
    let m = &*cx.module;
    let text =
        write(m, &mut *cx.host.printer(m, function), &String::from_utf8_lossy(m.name(function)));
    cx.host.print(pass.name, text);
    Ok(Preserved::all())
}

fn dominators(cx: &mut Context, function: Function) -> PassResult {
    let tree = cx.analysis::<DomTree>(function);
    print(cx, function, &DOMINATORS, &|_, printer, name| {
        heading("Dominator", name) + &tree_lines(&tree, tree.tops(), 0, printer)
    })
}

fn post_dominators(cx: &mut Context, function: Function) -> PassResult {
    let tree = cx.analysis::<PostDomTree>(function);
    print(cx, function, &POST_DOMINATORS, &|_, printer, name| {
        let exit = format!("  [1]  <<exit node>> {UNNUMBERED} [0]\n");
        heading("PostDominator", name) + &exit + &tree_lines(&tree, tree.roots(), 1, printer)
    })
}

fn heading(kind: &str, name: &str) -> String {
    format!(
        "{kind}Tree for function: {name}\n{RULE}\nInorder {kind} Tree: DFSNumbers invalid: 0 slow queries.\n"
    )
}

/// `base` is the level of the tree's tops.
fn tree_lines(
    tree: &BlockTree,
    roots: &[Block],
    base: usize,
    printer: &mut dyn ValuePrinter,
) -> String {
    let mut text = String::new();
    for block in tree.preorder() {
        let level = base + tree.level(block).unwrap_or(0) as usize;
        let (margin, name) = ("  ".repeat(level + 1), printer.operand(block.into()));
        text += &format!("{margin}[{}] {name} {UNNUMBERED} [{level}]\n", level + 1);
    }
    text += "Roots: ";
    text.extend(roots.iter().map(|&root| printer.operand(root.into()) + " "));
    text + "\n"
}

fn outer_first(forest: &CycleForest) -> impl Iterator<Item = Cycle> {
    forest.walk(forest.tops().iter().copied()).filter_map(Visit::entered)
}

fn loops(cx: &mut Context, function: Function) -> PassResult {
    let loops = cx.analysis::<Loops>(function);
    print(cx, function, &LOOPS, &|m, printer, name| {
        let lines = outer_first(&loops).map(|cycle| loop_line(m, &loops, cycle, printer));
        format!("Loop info for function '{name}':\n{}", lines.collect::<String>())
    })
}

fn loop_line(m: &Module, loops: &Loops, cycle: Cycle, printer: &mut dyn ValuePrinter) -> String {
    let header = loops.header(cycle);
    let blocks = loops.blocks(cycle).iter().map(|&block| {
        let marks = [
            ("<header>", block == header),
            ("<latch>", m.successors(block).any(|to| to == header)),
            ("<exiting>", m.successors(block).any(|to| !loops.contains(cycle, to))),
        ];
        let mut text = printer.operand(block.into());
        text.extend(marks.into_iter().filter_map(|(mark, applies)| applies.then_some(mark)));
        text
    });
    let (depth, blocks) = (loops.depth(cycle), blocks.collect::<Vec<_>>().join(","));
    let kind = if loops.is_marked_parallel(m, cycle) { "Parallel Loop" } else { "Loop" };
    format!("{}{kind} at depth {depth} containing: {blocks}\n", "    ".repeat(depth as usize - 1))
}

fn cycles(cx: &mut Context, function: Function) -> PassResult {
    let cycles = cx.analysis::<Cycles>(function);
    print(cx, function, &CYCLES, &|m, printer, name| {
        let lines = outer_first(&cycles).map(|cycle| {
            let margin = "    ".repeat(cycles.depth(cycle) as usize);
            format!("{margin}{}\n", crate::labels::cycle(m, &cycles, cycle, printer))
        });
        format!("CycleInfo for function: {name}\n{}", lines.collect::<String>())
    })
}
