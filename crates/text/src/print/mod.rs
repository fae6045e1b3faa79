//! Prints IR as LLVM's assembly writer does. `%N`, `!N` and `#N` are assigned while printing.

mod attributes;
mod function;
mod globals;
mod instruction;
mod metadata;
mod numbering;
mod output;
mod type_finder;
mod types;
mod use_order;
mod values;

use std::ops::Range;

use cranelift_entity::SecondaryMap;
use wavepass_ir::{AttrSet, Block, Function, Inst, Module, Type, Value};

use self::numbering::Numbering;
use self::output::{Output, put};
use self::use_order::UseOrders;

const MAX_RESERVED_BYTES: usize = 32 << 20;

#[derive(Clone, Debug)]
pub struct PrintOptions {
    /// Print the `uselistorder` directives that would restore every use list.
    pub preserve_use_order: bool,
    /// Print the `; ModuleID` line.
    pub module_id: bool,
}

impl Default for PrintOptions {
    fn default() -> Self {
        PrintOptions { preserve_use_order: false, module_id: true }
    }
}

pub fn print(module: &Module, options: &PrintOptions) -> Vec<u8> {
    let mut printer = Printer::with_options(module, options);
    // Nearly always enough, which spares copying the text as it grows.
    let lines = module.inst_count() + module.md_count();
    printer.out.0.reserve(lines.saturating_mul(96).min(MAX_RESERVED_BYTES));
    printer.whole_module(options.module_id);
    printer.out.0
}

/// One function, with the numbers that LLVM gives it when it prints it alone.
pub fn print_function(module: &Module, function: Function, options: &PrintOptions) -> Vec<u8> {
    let mut printer = Printer::with_options(module, options);
    printer.numbering.number_module(module);
    printer.function(function);
    printer.out.0
}

/// As [`print_function`], but only this function's metadata has numbers, as in a dump of a
/// component of the call graph.
pub fn print_member(module: &Module, function: Function) -> Vec<u8> {
    let mut printer = Printer::within(module, function);
    printer.numbering.number_module(module);
    printer.function(function);
    printer.out.0
}

/// As [`print_function`], with a comment for each block and instruction for which `note` has one.
pub fn print_annotated(
    module: &Module,
    function: Function,
    note: &dyn Fn(Value) -> Option<String>,
) -> Vec<u8> {
    let mut printer = Printer { note: Some(note), ..Printer::new(module) };
    printer.numbering.number_module(module);
    printer.function(function);
    printer.out.0
}

/// Prints pieces of one module, and keeps their numbers steady from piece to piece.
pub struct Printer<'m> {
    module: &'m Module,
    out: Output,
    numbering: Numbering,
    use_orders: UseOrders,
    note: Option<&'m dyn Fn(Value) -> Option<String>>,
    /// Text that recurs is rendered once, into here.
    rendered: Vec<u8>,
    rendered_types: SecondaryMap<Type, Range<u32>>,
    rendered_attrs: SecondaryMap<AttrSet, Range<u32>>,
}

impl<'m> Printer<'m> {
    pub fn new(module: &'m Module) -> Self {
        Printer {
            module,
            out: Output::default(),
            numbering: Numbering::default(),
            use_orders: UseOrders::default(),
            note: None,
            rendered: Vec::new(),
            rendered_types: SecondaryMap::new(),
            rendered_attrs: SecondaryMap::new(),
        }
    }

    /// Numbers metadata as if `function` were the only one.
    pub fn within(module: &'m Module, function: Function) -> Self {
        let mut printer = Printer::new(module);
        printer.numbering.only = Some(function);
        printer
    }

    fn with_options(module: &'m Module, options: &PrintOptions) -> Self {
        let use_orders = options.preserve_use_order.then(|| UseOrders::predict(module));
        Printer { use_orders: use_orders.unwrap_or_default(), ..Printer::new(module) }
    }

    /// Names and strings are escaped, so what `write` prints is ASCII.
    fn text(&mut self, write: impl FnOnce(&mut Self)) -> String {
        write(self);
        String::from_utf8_lossy(&std::mem::take(&mut self.out.0)).into_owned()
    }

    pub fn type_text(&mut self, ty: Type) -> String {
        self.text(|printer| printer.ty(ty))
    }

    /// `%x`, `@f` or `42`, without the type.
    pub fn operand_text(&mut self, value: Value) -> String {
        self.text(|printer| printer.value(value))
    }

    /// `i32 %x`
    pub fn typed_operand_text(&mut self, value: Value) -> String {
        self.text(|printer| printer.typed(value))
    }

    /// An instruction as LLVM prints it alone: indented, and with no line feed.
    pub fn inst_text(&mut self, inst: Inst) -> String {
        self.numbering.number_module(self.module);
        if let Some(function) = self.module.function_of(inst) {
            self.numbering.number_call_attrs(self.module, function);
        }
        self.text(|printer| printer.instruction(inst))
    }

    /// A block as LLVM prints it alone, after a blank line.
    pub fn block_text(&mut self, block: Block) -> String {
        self.numbering.number_module(self.module);
        if let Some(function) = self.module.function_of(block) {
            self.numbering.number_call_attrs(self.module, function);
        }
        self.text(|printer| printer.block(block))
    }

    /// A function whose `!N` and `#N` count from its own first mention of each.
    pub fn function_text(&mut self, function: Function) -> String {
        self.text(|printer| printer.function(function))
    }

    /// Prints what `render` would, from `known` if that is not empty. Returns where it is kept.
    #[inline(always)]
    fn remembered(
        &mut self,
        known: Range<u32>,
        render: impl FnOnce(&mut Self),
    ) -> Option<Range<u32>> {
        /// Longer text is rare, and keeping every level of a deep type would take quadratic space.
        const MAX_REMEMBERED: usize = 256;
        if !known.is_empty() {
            self.out.0.extend_from_slice(&self.rendered[known.start as usize..known.end as usize]);
            return None;
        }
        let from = self.out.0.len();
        render(self);
        let start = self.rendered.len() as u32;
        let text = Some(&self.out.0[from..]).filter(|text| text.len() <= MAX_REMEMBERED)?;
        self.rendered.extend_from_slice(text);
        Some(start..self.rendered.len() as u32)
    }

    /// Calls `write` on each item, with commas between.
    #[inline]
    fn commas<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T),
    ) {
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                put!(self, ", ");
            }
            write(self, item);
        }
    }

    fn whole_module(&mut self, module_id: bool) {
        let module = self.module;
        if module_id && !module.id.is_empty() && !module.id.contains('\n') {
            put!(self, "; ModuleID = '", module.id.as_str(), "'\n");
        }
        self.module_properties();
        self.type_definitions();
        self.comdats();
        self.section(module.variables(), Self::variable);
        self.section(module.aliases(), Self::alias);
        self.section(module.ifuncs(), Self::alias);
        self.numbering.number_named_metadata(module);
        self.numbering.number_function_attrs(module);
        for function in module.functions() {
            put!(self, '\n');
            self.function(function);
        }
        self.use_order_directives(None);
        self.section(self.numbering.attr_groups().into_iter().enumerate(), Self::attr_group);
        self.section(&module.named_metadata, |printer, (&name, nodes)| {
            printer.named_metadata(name, nodes)
        });
        self.section(self.numbering.nodes().into_iter().enumerate(), Self::node_definition);
    }

    /// A blank line if there are any items, then a line for each.
    fn section<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut line: impl FnMut(&mut Self, T),
    ) {
        for (index, item) in items.into_iter().enumerate() {
            if index == 0 {
                put!(self, '\n');
            }
            line(self, item);
            put!(self, '\n');
        }
    }

    fn module_properties(&mut self) {
        use self::output::Quoted;
        let module = self.module;
        if !module.source_filename.is_empty() {
            put!(self, "source_filename = ", Quoted(&module.source_filename), '\n');
        }
        if !module.data_layout.text().is_empty() {
            put!(self, "target datalayout = \"", module.data_layout.text(), "\"\n");
        }
        if !module.triple.is_empty() {
            put!(self, "target triple = \"", &module.triple[..], "\"\n");
        }
        let lines = module.assembly.split_inclusive(|&byte| byte == b'\n');
        self.section(lines, |printer, line| {
            put!(printer, "module asm ", Quoted(line.strip_suffix(b"\n").unwrap_or(line)));
        });
    }
}
