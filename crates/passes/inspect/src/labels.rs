//! How LLVM's printers of cycles and of uniformity name blocks and cycles.

use wavepass_analysis::{Cycle, CycleForest};
use wavepass_ir::{Block, Module};
use wavepass_pipeline::ValuePrinter;

/// The bare name, or the number.
pub fn block(m: &Module, block: Block, printer: &mut dyn ValuePrinter) -> String {
    match m.name(block) {
        [] => printer.operand(block.into()).split_off(1),
        name => String::from_utf8_lossy(name).into(),
    }
}

pub fn cycle(
    m: &Module,
    cycles: &CycleForest,
    cycle: Cycle,
    printer: &mut dyn ValuePrinter,
) -> String {
    let entries = cycles.entries(cycle);
    let labels: Vec<String> = entries.iter().map(|&entry| block(m, entry, printer)).collect();
    let mut text = format!("depth={}: entries({})", cycles.depth(cycle), labels.join(" "));
    for &other in cycles.blocks(cycle).iter().filter(|it| !entries.contains(it)) {
        text.extend([" ", &block(m, other, printer)]);
    }
    text
}
