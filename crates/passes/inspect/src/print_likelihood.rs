//! The printers of branch probabilities and block frequencies, in LLVM's formats.

use wavepass_analysis::{BlockFrequencies, BranchProbabilities, Probability};
use wavepass_ir::Function;
use wavepass_pipeline::{Context, PassEntry, PassResult, Preserved};

pub const BRANCHES: PassEntry =
    PassEntry::function("print<branch-prob>", "BranchProbabilityPrinterPass", branches)
        .describe("Prints the probability of each edge")
        .subset("the guess about the results of the C library's comparisons")
        .required();

pub const BLOCKS: PassEntry = PassEntry::function(
    "print<block-freq>",
    "BlockFrequencyPrinterPass",
    blocks,
)
.describe("Prints how often each block runs")
.subset("`!irr_loop` weights, and the rounding of `float`, which is here the ratio of two `int`s")
.required();

fn branches(cx: &mut Context, function: Function) -> PassResult {
    let probabilities = cx.analysis::<BranchProbabilities>(function);
    let m = &*cx.module;
    let name = String::from_utf8_lossy(m.name(function));
    let mut text = format!(
        "Printing analysis 'Branch Probability Analysis' for function '{name}':\n\
         ---- Branch Probabilities ----\n"
    );
    let mut printer = cx.host.printer(m, function);
    for from in m.blocks(function) {
        for to in m.successors(from) {
            let share = probabilities.between(m, from, to);
            let percent = (f64::from(share.0) / f64::from(1u32 << 31) * 1e4).round_ties_even();
            text += &format!(
                "  edge {} -> {} probability is {:#010x} / 0x80000000 = {}.{:02}%{}\n",
                printer.operand(from.into()),
                printer.operand(to.into()),
                share.0,
                percent as u32 / 100,
                percent as u32 % 100,
                if share > Probability::new(4, 5) { " [HOT edge]" } else { "" },
            );
        }
    }
    cx.host.print(BRANCHES.name, text);
    Ok(Preserved::all())
}

fn blocks(cx: &mut Context, function: Function) -> PassResult {
    let frequencies = cx.analysis::<BlockFrequencies>(function);
    let m = &*cx.module;
    let name = String::from_utf8_lossy(m.name(function));
    let mut text = format!(
        "Printing analysis results of BFI for function '{name}':\nblock-frequency-info: {name}\n"
    );
    for block in m.blocks(function) {
        let (name, frequency) = (String::from_utf8_lossy(m.name(block)), frequencies.of(block));
        let relative = ratio(frequency, frequencies.of_entry());
        text += &format!(" - {name}: float = {relative}, int = {frequency}");
        text.extend(frequencies.count(m, block).map(|count| format!(", count = {count}")));
        text += "\n";
    }
    cx.host.print(BLOCKS.name, text + "\n");
    Ok(Preserved::all())
}

/// With five significant digits, and at least one decimal.
fn ratio(part: u64, whole: u64) -> String {
    let (mut scaled, whole, mut decimals) = (u128::from(part) * 10, u128::from(whole.max(1)), 1);
    while (1..whole * 10_000).contains(&scaled) {
        (scaled, decimals) = (scaled * 10, decimals + 1);
    }
    let digits = format!("{:0width$}", (scaled + whole / 2) / whole, width = decimals + 1);
    let (integer, fraction) = digits.split_at(digits.len() - decimals);
    format!("{integer}.{:0<1}", fraction.trim_end_matches('0'))
}
