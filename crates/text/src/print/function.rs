//! Functions and their blocks.

use wavepass_ir::{Block, Function, FunctionOperand, Type};

use super::Printer;
use super::output::{When, put};

/// Where the comment on a block's predecessors starts.
const COMMENT_COLUMN: usize = 50;

impl Printer<'_> {
    pub(super) fn function(&mut self, function: Function) {
        let module = self.module;
        self.function_comment(function);
        if !module.has_body(function) {
            put!(self, "declare");
            self.attachments(function.into(), " ");
            self.function_header(function);
            return put!(self, '\n');
        }
        put!(self, "define");
        self.function_header(function);
        self.attachments(function.into(), " ");
        put!(self, " {");
        module.blocks(function).for_each(|block| self.block(block));
        self.use_order_directives(Some(function));
        put!(self, "}\n");
    }

    fn function_comment(&mut self, function: Function) {
        let module = self.module;
        let mut built_in =
            module.function_attrs(function).iter().filter(|it| it.kind().is_some()).peekable();
        if built_in.peek().is_some() {
            put!(self, "; Function Attrs:");
            built_in.for_each(|attribute| self.attribute(attribute, false));
            put!(self, '\n');
        }
        if module.has_intrinsic_name(function) && module[function].intrinsic().is_none() {
            put!(self, "; Unknown intrinsic\n");
        }
    }

    fn function_header(&mut self, function: Function) {
        let module = self.module;
        let (global, data) = (module.global(function), &module[function]);
        let (signature, attrs) = (module.signature(data.ty), &module[data.attrs]);
        self.prefix(global);
        self.calling_conv(data.conv);
        self.attrs(attrs.result());
        put!(self, ' ');
        self.ty(signature.result);
        put!(self, ' ');
        self.value(function.into());
        put!(self, '(');
        self.commas(module.args(function).enumerate(), |printer, (index, arg)| {
            printer.ty(module.ty(arg));
            printer.attrs(attrs.param(index));
            if module.has_body(function) {
                put!(printer, ' ');
                printer.value(arg.into());
            }
        });
        put!(self, When(signature.variadic && !signature.params.is_empty(), ", "));
        put!(self, When(signature.variadic, "..."), ')');
        if let Some(unnamed_addr) = global.unnamed_addr {
            put!(self, ' ', unnamed_addr.keyword());
        }
        self.code_address_space(module.ty(function));
        self.attr_group_reference(attrs.function());
        self.optional_string(" section ", global.section);
        self.optional_string(" partition ", global.partition);
        self.comdat_and_alignment(function.into(), " ");
        self.optional_string(" gc ", data.gc);
        for (word, which) in [
            (" prefix ", FunctionOperand::Prefix),
            (" prologue ", FunctionOperand::Prologue),
            (" personality ", FunctionOperand::Personality),
        ] {
            if let Some(value) = module.function_operand(function, which) {
                put!(self, word);
                self.typed(value);
            }
        }
    }

    /// The address space of a function or a callee, unless both it and the default are 0.
    #[inline]
    pub(super) fn code_address_space(&mut self, pointer: Type) {
        if pointer != Type::PTR || self.module.data_layout.program_address_space() != 0 {
            put!(self, " addrspace(", self.module.address_space(pointer).unwrap_or(0), ')');
        }
    }

    fn comment_on(&mut self, value: wavepass_ir::Value) {
        if let Some(text) = self.note.and_then(|note| note(value)) {
            put!(self, "; ", text.as_str(), '\n');
        }
    }

    pub(super) fn block(&mut self, block: Block) {
        let module = self.module;
        let is_entry = module.is_entry_block(block);
        if module.has_name(block) || !is_entry {
            put!(self, '\n');
            let start = self.out.0.len();
            self.bare_name(block.into());
            put!(self, ':');
            if !is_entry {
                let end = (start + COMMENT_COLUMN).max(self.out.0.len() + 1);
                self.out.0.resize(end, b' ');
                let is_reached = module.predecessors(block).next().is_some();
                put!(self, if is_reached { "; preds = " } else { "; No predecessors!" });
                self.commas(module.predecessors(block), |printer, from| printer.value(from.into()));
            }
        }
        put!(self, '\n');
        self.comment_on(block.into());
        for inst in module.insts(block) {
            module.records(inst).for_each(|record| self.record(&module[record]));
            self.comment_on(inst.into());
            self.instruction(inst);
            put!(self, '\n');
        }
    }
}
