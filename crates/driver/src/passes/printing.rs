//! Turns IR into the strings of a report.

use wavepass_ir::{Function, Inst, Module, Type, Value};
use wavepass_passes::{Options, ValuePrinter};
use wavepass_text::{PrintOptions, Printer, print, print_annotated, print_function, print_member};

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

pub(crate) fn member_text(module: &Module, function: Function) -> String {
    into_string(print_member(module, function))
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
pub(crate) struct LentPrinter<'m> {
    module: &'m Module,
    local: Printer<'m>,
    whole: Printer<'m>,
}

impl<'m> LentPrinter<'m> {
    pub fn new(module: &'m Module, function: Function) -> Self {
        Self { module, local: Printer::within(module, function), whole: Printer::new(module) }
    }
}

impl ValuePrinter for LentPrinter<'_> {
    fn operand(&mut self, value: Value) -> String {
        self.local.operand_text(value)
    }

    fn ty(&mut self, ty: Type) -> String {
        self.local.type_text(ty)
    }

    fn typed_operand(&mut self, value: Value) -> String {
        self.local.typed_operand_text(value)
    }

    fn annotated(&mut self, function: Function, note: &dyn Fn(Value) -> Option<String>) -> String {
        into_string(print_annotated(self.module, function, note))
    }

    fn instruction(&mut self, inst: Inst) -> String {
        // LLVM numbers the metadata of other functions only for a call that is passed a node.
        let mut arguments =
            self.module.operands(inst).iter().filter_map(|&it| self.module.as_metadata(it));
        let takes_node = arguments.any(|md| self.module.as_node(md).is_some());
        if takes_node { &mut self.whole } else { &mut self.local }.inst_text(inst)
    }
}

/// With its `@`, and quoted as the IR has it.
pub(crate) fn printed_name(module: &Module, function: Function) -> String {
    Printer::new(module).operand_text(function.into())
}
