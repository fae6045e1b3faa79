//! `print<uniformity>`: lists what may differ between the lanes of a wave, in LLVM's format.

use wavepass_analysis::{Cycle, TemporalUse, Uniformity};
use wavepass_ir::{Block, Function, Inst, Module};
use wavepass_pipeline::{Context, PassEntry, PassResult, Preserved, ValuePrinter};

use crate::labels;

pub const PASS: PassEntry =
    PassEntry::function("print<uniformity>", "UniformityInfoPrinterPass", run)
        .describe("Lists the values and branches that may differ between the lanes of a wave")
        .required();

struct Listing<'a> {
    m: &'a Module,
    uniformity: &'a Uniformity,
    printer: Box<dyn ValuePrinter + 'a>,
    text: String,
}

fn run(cx: &mut Context, function: Function) -> PassResult {
    let uniformity = &cx.analysis::<Uniformity>(function);
    let m = &*cx.module;
    let mut text =
        format!("UniformityInfo for function '{}':\n", String::from_utf8_lossy(m.name(function)));
    if uniformity.is_all_uniform() {
        text += "ALL VALUES UNIFORM\n";
    } else {
        let mut listing = Listing { m, uniformity, printer: cx.host.printer(m, function), text };
        listing.summary(function);
        m.blocks(function).for_each(|block| listing.block(block));
        text = listing.text;
    }
    cx.host.print(PASS.name, text);
    Ok(Preserved::all())
}

impl Listing<'_> {
    fn summary(&mut self, function: Function) {
        let uniformity = self.uniformity;
        let args = self.m.args(function).filter(|&arg| uniformity.is_divergent(arg));
        let lines = args
            .map(|arg| format!("  DIVERGENT: {}\n", self.printer.typed_operand(arg.into())))
            .collect();
        self.section("DIVERGENT ARGUMENTS", lines);
        for (title, cycles) in [
            ("CYCLES ASSUMED DIVERGENT", &uniformity.assumed_divergent),
            ("CYCLES WITH DIVERGENT EXIT", &uniformity.divergent_exits),
        ] {
            let lines = cycles.iter().map(|&cycle| format!("  {}\n", self.cycle(cycle))).collect();
            self.section(title, lines);
        }
        let lines =
            uniformity.temporal_uses.iter().map(|&found| self.temporal_use(found)).collect();
        self.section("\nTEMPORAL DIVERGENCE LIST", lines);
    }

    fn section(&mut self, title: &str, lines: String) {
        if !lines.is_empty() {
            self.text.extend([title, ":\n", &lines]);
        }
    }

    fn temporal_use(&mut self, TemporalUse { value, user, cycle }: TemporalUse) -> String {
        let (value, user) = (self.printer.instruction(value), self.printer.instruction(user));
        format!(
            "Value         :{value}\nUsed by       :{user}\nOutside cycle :{}\n\n",
            self.cycle(cycle)
        )
    }

    fn cycle(&mut self, cycle: Cycle) -> String {
        labels::cycle(self.m, &self.uniformity.cycles, cycle, &mut *self.printer)
    }

    fn block(&mut self, block: Block) {
        let (m, label) = (self.m, labels::block(self.m, block, &mut *self.printer));
        self.text.extend(["\nBLOCK ", &label, "\nDEFINITIONS\n"]);
        let terminator = m.terminator(block);
        m.insts(block).filter(|&inst| inst != terminator).for_each(|inst| self.instruction(inst));
        self.text += "TERMINATORS\n";
        self.instruction(terminator);
        self.text += "END BLOCK\n";
    }

    fn instruction(&mut self, inst: Inst) {
        let margin =
            if self.uniformity.is_divergent(inst) { "  DIVERGENT: " } else { "             " };
        self.text.extend([margin, &self.printer.instruction(inst), "\n"]);
    }
}
