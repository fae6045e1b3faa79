//! How much of the IR a dump shows: `-filter-print-funcs` and `-print-module-scope`.

use wavepass_analysis::{Cycle, Loops};
use wavepass_ir::{Function, Module};
use wavepass_passes::{Options, Unit};
use wavepass_text::Printer;

use crate::arguments::switches::{FILTER_FUNCTIONS, PRINT_MODULE_SCOPE};
use crate::passes::printing::{Printing, member_text};

pub(super) struct Scope<'a> {
    printing: &'a Printing,
    /// The functions to show; all, if empty.
    names: Vec<&'a str>,
    is_whole_module: bool,
}

impl<'a> Scope<'a> {
    pub fn new(options: &'a Options, printing: &'a Printing) -> Self {
        let names = options.list(&FILTER_FUNCTIONS).collect();
        Self { printing, names, is_whole_module: options.flag(&PRINT_MODULE_SCOPE) }
    }

    pub fn includes(&self, m: &Module, function: Function) -> bool {
        self.names.is_empty() || self.names.iter().any(|name| name.as_bytes() == m.name(function))
    }

    /// As in LLVM, `*` shows a module whole, but matches no function.
    fn includes_module(&self) -> bool {
        self.names.is_empty() || self.names.contains(&"*")
    }

    pub fn shows(&self, m: &Module, unit: Unit) -> bool {
        let is_included = |function| self.includes(m, function);
        match unit.functions() {
            None => self.includes_module() || m.functions().any(is_included),
            Some(functions) => functions.iter().copied().any(is_included),
        }
    }

    pub fn whole(&self, m: &Module) -> String {
        self.printing.unit(m, None)
    }

    pub fn text(&self, m: &Module, unit: Unit) -> String {
        let each =
            |function| self.includes(m, function).then(|| self.printing.unit(m, Some(function)));
        match unit {
            _ if !self.shows(m, unit) => String::new(),
            _ if self.is_whole_module => self.whole(m),
            Unit::Module if self.includes_module() => self.whole(m),
            Unit::Module => m.functions().filter_map(each).collect(),
            Unit::Component(functions) => {
                let shown = functions.iter().filter(|&&it| self.includes(m, it));
                shown.map(|&it| member_text(m, it)).collect()
            }
            Unit::Function(function) => self.printing.unit(m, Some(function)),
            Unit::Loop { function, loops, cycle } => loop_text(m, function, loops, cycle),
        }
    }
}

fn loop_text(m: &Module, function: Function, loops: &Loops, cycle: Cycle) -> String {
    let (mut printer, mut text) = (Printer::within(m, function), String::new());
    if let Some(preheader) = loops.preheader(m, cycle) {
        text.extend(["\n; Preheader:", &printer.block_text(preheader), "\n; Loop:"]);
    }
    text.extend(loops.blocks(cycle).iter().map(|&block| printer.block_text(block)));
    let exits: String = loops.exit_targets(m, cycle).map(|exit| printer.block_text(exit)).collect();
    if !exits.is_empty() {
        text.extend(["\n; Exit blocks", &exits]);
    }
    text
}
