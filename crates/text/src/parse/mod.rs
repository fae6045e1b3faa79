//! Builds a module from text in one pass, with no syntax tree.
//!
//! A value that is used before its definition gets a placeholder, which is replaced in all its
//! uses later. That reverses the order of those uses, exactly as it does in LLVM.

mod attributes;
mod calls;
mod constants;
mod cursor;
mod debug_info;
mod error;
mod expressions;
mod finish;
mod function;
mod globals;
mod instructions;
mod memory;
mod metadata;
mod newer;
mod numbers;
mod removed;
mod scope;
mod terminators;
mod types;
mod use_order;

use rustc_hash::FxHashMap;
use wavepass_ir::{Attribute, DataLayout, Function, Md, Module, Symbol, Triple, Type, Value};

use self::attributes::Groups;
pub use self::error::{ParseError, ParseErrorKind};
use self::metadata::NumberedNode;
pub use self::newer::Translation;
use self::scope::{Key, Scope};
use self::types::NamedType;
use crate::lexer::Token;

#[derive(Clone, Default, Debug)]
pub struct ParseOptions {
    /// Becomes the `ModuleID`, and the `source_filename` unless the text has one.
    pub file_name: String,
    /// Replaces the text's triple, and supplies the data layout if the text has none.
    pub triple: Option<String>,
    /// Replaces the text's data layout.
    pub data_layout: Option<String>,
    /// Does not fill in a missing data layout from the triple.
    pub keep_missing_layout: bool,
    /// Declares the globals and drops the metadata that the text uses but does not define.
    pub allow_incomplete: bool,
}

impl ParseOptions {
    pub fn triple_override(&self) -> Option<Triple> {
        let triple = self.triple.as_deref().filter(|triple| !triple.is_empty())?;
        Some(Triple::normalize(triple.as_bytes()))
    }

    /// The data layout of a module whose input has this triple and this layout.
    pub fn layout_for(&self, triple: &[u8], written: Vec<u8>) -> Vec<u8> {
        match &self.data_layout {
            Some(layout) => layout.clone().into_bytes(),
            None if written.is_empty() && !self.keep_missing_layout => {
                let triple = self.triple_override().unwrap_or_else(|| Triple::parse(triple));
                let older = wavepass_upgrade::newer_triple(triple.text());
                let triple = older.map_or(triple, |older| Triple::parse(&older.triple));
                triple.default_data_layout().unwrap_or_default().into_bytes()
            }
            None => written,
        }
    }
}

/// Reads a module and upgrades what is old in it. It is not verified.
pub fn parse(source: &[u8], options: &ParseOptions) -> std::result::Result<Module, ParseError> {
    parse_translating(source, options).map(|(module, _)| module)
}

/// As [`parse`], and tells which forms were newer than LLVM 22.
pub fn parse_translating(
    source: &[u8],
    options: &ParseOptions,
) -> std::result::Result<(Module, Vec<Translation>), ParseError> {
    let mut parser = Parser::new(source, options);
    parser.module_body().map_err(|error| *error)?;
    Ok((parser.module, parser.translations))
}

const MAX_RESERVED_INSTS: usize = 1 << 19;

type Result<T> = std::result::Result<T, Box<ParseError>>;

/// The offset in the source at which a token starts.
type At = usize;

struct Parser<'s> {
    source: &'s [u8],
    /// `source` if it is UTF-8, or else empty. A word that is cut from it needs no check.
    text: &'s str,
    options: &'s ParseOptions,
    token: Token<'s>,
    at: At,
    token_end: usize,
    /// How many types, constants and inline nodes enclose the current token.
    depth: u32,

    module: Module,
    /// The function whose body is being read.
    function: Option<Function>,
    locals: Scope<'s>,
    globals: Scope<'s>,
    types: FxHashMap<Key<'s>, NamedType>,
    nodes: FxHashMap<u32, NumberedNode>,
    /// The first composite type with each `identifier:`, which stands for all of them.
    composites: FxHashMap<Md, Md>,
    attr_groups: FxHashMap<u32, Vec<Attribute>>,
    /// Functions, calls and variables, with the groups that each names.
    attr_group_uses: Vec<(Value, Groups)>,
    /// Where each comdat was used, or `None` once it is defined.
    comdats: FxHashMap<Symbol, Option<At>>,
    /// By function: the `blockaddress` constants that wait for its body.
    block_addresses: FxHashMap<Key<'s>, Vec<WaitingAddress<'s>>>,
    /// `dso_local_equivalent` constants whose operand must turn out to be a function.
    equivalents: Vec<(Key<'s>, At)>,
    debug_format: Option<DebugFormat>,
    translations: Vec<Translation>,
}

struct WaitingAddress<'s> {
    block: Key<'s>,
    placeholder: Value,
    function_at: At,
    block_at: At,
}

/// A module has debug records or debug intrinsics, never both.
#[derive(Clone, Copy, PartialEq, Eq)]
enum DebugFormat {
    Records,
    Intrinsics,
}

impl<'s> Parser<'s> {
    fn new(source: &'s [u8], options: &'s ParseOptions) -> Self {
        let mut module = Module::default();
        // Few instructions are written in under 32 bytes.
        module.reserve_insts((source.len() / 32).min(MAX_RESERVED_INSTS));
        module.id.clone_from(&options.file_name);
        module.source_filename = options.file_name.clone().into_bytes();
        let mut parser = Parser {
            source,
            text: str::from_utf8(source).unwrap_or_default(),
            options,
            token: Token::End,
            at: 0,
            token_end: 0,
            depth: 0,
            module,
            function: None,
            locals: Scope::default(),
            globals: Scope::default(),
            types: FxHashMap::default(),
            nodes: FxHashMap::default(),
            composites: FxHashMap::default(),
            attr_groups: FxHashMap::default(),
            attr_group_uses: Vec::new(),
            comdats: FxHashMap::default(),
            block_addresses: FxHashMap::default(),
            equivalents: Vec::new(),
            debug_format: None,
            translations: Vec::new(),
        };
        parser.advance();
        parser
    }

    fn module_body(&mut self) -> Result<()> {
        self.target_definitions()?;
        while self.token != Token::End {
            self.top_level_entity()?;
        }
        self.finish()?;
        if let Some(triple) = self.options.triple_override() {
            self.module.triple = triple.text().to_vec();
        }
        Ok(())
    }

    /// The layout decides default alignments and address spaces, so these lines must come first.
    fn target_definitions(&mut self) -> Result<()> {
        let mut written = (Vec::new(), 0);
        loop {
            if self.eat_word("source_filename") {
                self.source_filename()?;
            } else if !self.eat_word("target") {
                break;
            } else if self.eat_word("triple") {
                self.expect(b'=')?;
                self.module.triple = self.string()?.into_owned();
            } else if self.eat_word("datalayout") {
                self.expect(b'=')?;
                let at = self.at;
                written = (self.string()?.into_owned(), at);
            } else {
                return Err(self.expected("`triple` or `datalayout`"));
            }
        }
        let (layout, at) = written;
        let layout = self.older_layout(self.options.layout_for(&self.module.triple, layout), at)?;
        self.module.data_layout =
            DataLayout::parse(&layout).map_err(|why| self.error_at(at, why))?;
        Ok(())
    }

    fn source_filename(&mut self) -> Result<()> {
        self.expect(b'=')?;
        self.module.source_filename = self.string()?.into_owned();
        Ok(())
    }

    fn top_level_entity(&mut self) -> Result<()> {
        match self.token {
            Token::Word("define") => self.definition(),
            Token::Word("declare") => self.declaration(),
            Token::Global(name) => self.named_global(name),
            Token::MetadataId(_) | Token::Punct(b'!') => self.node_definition(),
            Token::MetadataName(name) => self.named_metadata(name),
            Token::Local(name) => self.type_definition(name),
            Token::Comdat(name) => self.comdat_definition(name),
            Token::SummaryId => self.skip_summary_entry(),
            Token::Word("attributes") => self.attr_group_definition(),
            Token::Word("uselistorder") => self.use_order(),
            Token::Word("uselistorder_bb") => self.block_use_order(),
            Token::Word("module") => self.module_assembly(),
            Token::Word("target" | "source_filename") => {
                Err(self
                    .error("`target` and `source_filename` lines must come before everything else"))
            }
            _ => Err(self.expected("a function, a global, a type, attributes or metadata")),
        }
    }

    fn module_assembly(&mut self) -> Result<()> {
        self.advance();
        self.expect_word("asm")?;
        let text = self.string()?;
        let assembly = &mut self.module.assembly;
        assembly.extend_from_slice(&text);
        if assembly.last().is_some_and(|&last| last != b'\n') {
            assembly.push(b'\n');
        }
        Ok(())
    }

    /// `opt` reads past the entries of a ThinLTO summary, and does not print them.
    fn skip_summary_entry(&mut self) -> Result<()> {
        self.advance();
        self.expect(b'=')?;
        match self.keyed_word() {
            Some("flags" | "blockcount") => return self.unsigned(u64::MAX).map(drop),
            Some("gv" | "module" | "typeid") => self.expect(b'(')?,
            _ => {
                return Err(self.expected("`gv:`, `module:`, `typeid:`, `flags:` or `blockcount:`"));
            }
        }
        let mut open = 1usize;
        while open > 0 {
            match self.token {
                Token::Punct(b'(') => open += 1,
                Token::Punct(b')') => open -= 1,
                Token::End => return Err(self.expected("the `)` that closes this summary entry")),
                _ => {}
            }
            self.advance();
        }
        Ok(())
    }

    fn type_text(&self, ty: Type) -> String {
        crate::Printer::new(&self.module).type_text(ty)
    }
}
