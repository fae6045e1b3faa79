//! Function headers and bodies.

use smallvec::SmallVec;
use wavepass_ir::{
    AttrKind, AttrPlace, AttrSet, Block, Function, FunctionOperand, Linkage, Origin, Position,
    Type, UnnamedAddr,
};

use super::{At, Key, Parser, Result};
use crate::lexer::{Name, Token};

pub(super) struct Param<'s> {
    pub ty: Type,
    pub attrs: AttrSet,
    pub name: Option<Name<'s>>,
    pub at: At,
}

impl<'s> Parser<'s> {
    pub(super) fn declaration(&mut self) -> Result<()> {
        self.advance();
        let attachments = self.function_attachments()?;
        let (function, _) = self.function_header(false)?;
        self.module.set_attachments(function, &attachments);
        self.locals.clear();
        Ok(())
    }

    pub(super) fn definition(&mut self) -> Result<()> {
        self.advance();
        let (function, key) = self.function_header(true)?;
        let attachments = self.function_attachments()?;
        self.module.set_attachments(function, &attachments);
        self.expect(b'{')?;
        self.function = Some(function);
        self.resolve_block_addresses(function, &key)?;
        if matches!(self.token, Token::Punct(b'}') | Token::Word("uselistorder")) {
            return Err(self.error("the body of a function needs at least one block"));
        }
        while !matches!(self.token, Token::Punct(b'}') | Token::Word("uselistorder")) {
            let block = self.define_block()?;
            while !self.statement(block)? {}
        }
        while !self.eat(b'}') {
            self.use_order()?;
        }
        self.function = None;
        self.locals.clear();
        self.locals.first_undefined().map_or(Ok(()), |at| Err(self.never_defined(at)))
    }

    /// `(...)`, and whether it ends in an ellipsis.
    pub(super) fn parameters(&mut self) -> Result<(Vec<Param<'s>>, bool)> {
        let (mut params, mut variadic) = (Vec::new(), false);
        self.expect(b'(')?;
        self.list(b')', |parser| {
            if parser.token == Token::Ellipsis {
                variadic = true;
                parser.advance();
                return if parser.is_at(b')') { Ok(()) } else { Err(parser.expected("`)`")) };
            }
            let (at, ty) = (parser.at, parser.ty()?);
            let attrs = parser.value_attrs(AttrPlace::Param(params.len()))?;
            let mut name = None;
            if let Token::Local(written) = parser.token {
                name = Some(written);
                parser.advance();
            }
            params.push(Param { ty, attrs, name, at });
            parser.check_param_type(ty, at)
        })?;
        Ok((params, variadic))
    }

    fn check_function_linkage(
        &self,
        linkage: Option<Linkage>,
        has_body: bool,
        at: At,
    ) -> Result<()> {
        let valid = match linkage {
            None | Some(Linkage::External) => true,
            Some(Linkage::Appending | Linkage::Common) => false,
            Some(linkage) => has_body != (linkage == Linkage::ExternWeak),
        };
        let what = if has_body { "the definition" } else { "the declaration" };
        match linkage.filter(|_| !valid) {
            Some(linkage) => Err(self
                .error_at(at, format!("{what} of a function cannot be `{}`", linkage.keyword()))),
            None => Ok(()),
        }
    }

    fn function_header(&mut self, has_body: bool) -> Result<(Function, Key<'s>)> {
        let linkage_at = self.at;
        let mut prefix = self.prefix()?;
        let conv = self.calling_conv()?;
        let result_attrs = self.value_attrs(AttrPlace::Return)?;
        let (result_at, result) = (self.at, self.type_or_void()?);
        self.check_function_linkage(prefix.linkage, has_body, linkage_at)?;
        self.check_prefix(prefix, linkage_at)?;
        self.check_result_type(result, result_at)?;

        let name_at = self.at;
        let Token::Global(name) = self.token else {
            return Err(self.expected("the name of the function"));
        };
        let key = self.new_global_key(name, name_at)?;
        self.advance();
        let (params, variadic) = self.parameters()?;
        prefix.unnamed_addr = self.eat_keyword(UnnamedAddr::from_keyword);
        let space = self.program_address_space()?;
        let attrs = self.function_attrs(false)?;
        if let Some(at) = attrs.builtin {
            return Err(self.error_at(at, "only a call can be `builtin`"));
        }
        let returns_by_pointer =
            params.first().is_some_and(|first| self.module[first.attrs].has(AttrKind::StructRet));
        let message = "a function with an `sret` parameter must return `void`";
        self.require(!returns_by_pointer || result == Type::VOID, result_at, message)?;

        let types: SmallVec<[Type; 8]> = params.iter().map(|param| param.ty).collect();
        let param_attrs: SmallVec<[AttrSet; 8]> = params.iter().map(|param| param.attrs).collect();
        let ty = self.module.function_type(result, &types, variadic);
        let function = self.module.add_function_in(key.text(), ty, space);
        self.module[function].conv = conv;
        self.module[function].attrs = self.module.attr_list(attrs.set, result_attrs, &param_attrs);
        self.note_attr_groups(function, &attrs);
        self.function_properties(function, &key)?;
        self.move_alignment_attribute(function);
        for (arg, param) in self.module.args(function).zip(&params) {
            self.define_local(param.name, arg.into(), param.at)?;
        }
        self.define_global((&key, name_at), function.into(), prefix, None)?;
        Ok((function, key))
    }

    /// What may follow the attributes, in its fixed order.
    fn function_properties(&mut self, function: Function, key: &Key<'s>) -> Result<()> {
        if self.eat_word("section") {
            self.module.global_mut(function).section = self.optional_symbol()?;
        }
        if self.eat_word("partition") {
            self.module.global_mut(function).partition = self.optional_symbol()?;
        }
        self.module.global_mut(function).comdat = self.optional_comdat(key.text())?;
        self.module.global_mut(function).align = self.optional_alignment()?;
        if self.eat_word("gc") {
            self.module[function].gc = self.optional_symbol()?;
        }
        for (word, which) in [
            ("prefix", FunctionOperand::Prefix),
            ("prologue", FunctionOperand::Prologue),
            ("personality", FunctionOperand::Personality),
        ] {
            if self.eat_word(word) {
                let value = self.typed_constant()?;
                self.module.set_function_operand(function, which, Some(value));
            }
        }
        Ok(())
    }

    /// `align` may be written among the attributes, but it is a property of the function.
    pub(super) fn move_alignment_attribute(&mut self, function: Function) {
        let module = &mut self.module;
        if let Some(align) = module.function_attrs(function).align() {
            module.global_mut(function).align = Some(align);
            let is_alignment =
                |attribute: &wavepass_ir::Attribute| attribute.kind() == Some(AttrKind::Alignment);
            module[function].attrs =
                module.without_attrs(module[function].attrs, AttrPlace::Function, is_alignment);
        }
    }

    fn resolve_block_addresses(&mut self, function: Function, key: &Key<'s>) -> Result<()> {
        for waiting in self.block_addresses.remove(key).unwrap_or_default() {
            let address =
                self.own_block_address(function.into(), waiting.block, waiting.block_at)?;
            let (used_as, ty) = (self.module.ty(waiting.placeholder), self.module.ty(address));
            self.require_same(used_as, ty, waiting.block_at, "this block address")?;
            self.module.replace_all_uses(waiting.placeholder, address);
        }
        Ok(())
    }

    /// One instruction with its debug records, name and attachments. True if it ends the block.
    fn statement(&mut self, block: Block) -> Result<bool> {
        while self.is_at(b'#') {
            let record = self.debug_record()?;
            self.module.add_record(record, Position::End(block));
        }
        let at = self.at;
        let mut name = None;
        if let Token::Local(written) = self.token {
            name = Some(written);
            self.advance();
            self.expect(b'=')?;
        }
        let inst = self.instruction()?;
        self.module[inst].origin = Origin::at(at);
        if self.is_at(b',') {
            self.inst_attachments(inst)?;
        }
        self.module.insert_inst(inst, Position::End(block));
        if self.module.ty(inst) == Type::VOID {
            self.require(name.is_none(), at, "this instruction has no result to name")?;
        } else {
            self.define_local(name, inst.into(), at)?;
        }
        Ok(self.module[inst].op.is_terminator())
    }
}
