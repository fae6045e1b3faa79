//! Turns IR into the strings of a report.

use wavepass_ir::{Function, Inst, Module, Value};
use wavepass_passes::{Options, ValuePrinter};
use wavepass_text::{PrintOptions, Printer, print, print_function};

use crate::arguments::switches::USE_ORDER;

pub(crate) struct Printing(PrintOptions);

impl Printing {
    pub fn new(options: &Options) -> Self {
        Self(PrintOptions { preserve_use_order: options.flag(&USE_ORDER), ..Default::default() })
    }

    /// One function, or else the whole module.
    pub fn unit(&self, module: &Module, function: Option<Function>) -> String {
        into_string(match function {
            Some(function) => print_function(module, function, &self.0),
            None => print(module, &self.0),
        })
    }
}

pub(crate) fn name_of(module: &Module, function: Function) -> String {
    String::from_utf8_lossy(module.name(function)).into_owned()
}

/// The printer escapes nearly every byte that is not ASCII, so this rarely copies.
fn into_string(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes)
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into())
}

/// Lends the printer to the passes, which cannot depend on its crate.
pub(crate) struct LentPrinter<'m>(pub Printer<'m>);

impl ValuePrinter for LentPrinter<'_> {
    fn operand(&mut self, value: Value) -> String {
        self.0.operand_text(value)
    }

    fn typed_operand(&mut self, value: Value) -> String {
        self.0.typed_operand_text(value)
    }

    fn instruction(&mut self, inst: Inst) -> String {
        self.0.inst_text(inst)
    }
}
