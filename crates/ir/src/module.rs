//! The module, which owns every entity.

use std::ops::{Index, IndexMut};

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::attributes::AttributeStore;
use crate::block::BlockData;
use crate::chain::{Chain, Ends};
use crate::constants::Constants;
use crate::entities::{Run, TAG_COUNT};
use crate::inst::InstData;
use crate::intern::Interner;
use crate::metadata::MetadataStore;
use crate::names::NameTable;
use crate::records::Records;
use crate::types::Types;
use crate::uses::UseLists;
use crate::{
    Alias, AliasData, Arg, Asm, Block, Bundle, ComdatData, DataLayout, Def, Function, FunctionData,
    GlobalData, InlineAsm, Inst, Md, Origin, Placeholder, Symbol, Type, Use, Value, Variable,
    VariableData,
};

/// An LLVM module together with its context.
///
/// Entities are read through methods and by indexing (`module[inst].op`). Order, names and use
/// lists change only through methods, which keep them as LLVM would.
#[derive(Clone)]
pub struct Module {
    /// Printed as `ModuleID`.
    pub id: String,
    pub source_filename: Vec<u8>,
    pub triple: Vec<u8>,
    pub data_layout: DataLayout,
    /// Module-level assembly. Each line ends in a line feed.
    pub assembly: Vec<u8>,
    pub named_metadata: IndexMap<Symbol, Vec<Md>, FxBuildHasher>,
    /// What the folder has just got wrong, as LLVM's does, for the pass manager to warn of.
    pub wrong_fold: Option<&'static str>,

    pub(crate) symbols: Interner<[u8]>,
    pub(crate) types: Types,
    pub(crate) attributes: AttributeStore,
    pub(crate) index_lists: Interner<[u32]>,
    pub(crate) bundle_lists: Interner<[Bundle]>,

    /// By the tag of a value, then by its index.
    headers: [Vec<Header>; TAG_COUNT],
    pub(crate) uses: UseLists,
    pub(crate) name_bytes: Vec<u8>,
    pub(crate) global_names: NameTable,

    pub(crate) insts: Vec<InstData>,
    pub(crate) inst_order: Chain<Inst>,
    pub(crate) blocks: Vec<BlockData>,
    pub(crate) block_order: Chain<Block>,
    pub(crate) arg_owners: Vec<Function>,

    pub(crate) functions: Vec<(GlobalData, FunctionData)>,
    pub(crate) function_order: (Chain<Function>, Ends<Function>),
    pub(crate) variables: Vec<(GlobalData, VariableData)>,
    pub(crate) variable_order: (Chain<Variable>, Ends<Variable>),
    pub(crate) aliases: Vec<(GlobalData, AliasData)>,
    pub(crate) alias_order: (Chain<Alias>, Ends<Alias>),
    pub(crate) comdats: Vec<ComdatData>,
    pub(crate) comdats_by_name: FxHashMap<Symbol, crate::Comdat>,

    pub(crate) constants: Constants,
    asms: IndexSet<InlineAsm, FxBuildHasher>,
    pub(crate) metadata: MetadataStore,
    pub(crate) records: Records,
}

/// What every kind of value has.
#[derive(Clone, Copy)]
pub(crate) struct Header {
    pub ty: Type,
    pub name: Run,
    pub first_use: Option<Use>,
    /// False for plain data, whose uses LLVM does not list either.
    pub lists_uses: bool,
    pub in_metadata: bool,
    pub erased: bool,
}

impl Default for Module {
    fn default() -> Self {
        let mut module = Module {
            id: String::new(),
            source_filename: Vec::new(),
            triple: Vec::new(),
            data_layout: DataLayout::default(),
            assembly: Vec::new(),
            named_metadata: IndexMap::default(),
            wrong_fold: None,
            symbols: Interner::default(),
            types: Types::default(),
            attributes: AttributeStore::default(),
            index_lists: Interner::default(),
            bundle_lists: Interner::default(),
            headers: Default::default(),
            uses: UseLists::default(),
            name_bytes: Vec::new(),
            global_names: NameTable::default(),
            insts: Vec::new(),
            inst_order: Chain::default(),
            blocks: Vec::new(),
            block_order: Chain::default(),
            arg_owners: Vec::new(),
            functions: Vec::new(),
            function_order: Default::default(),
            variables: Vec::new(),
            variable_order: Default::default(),
            aliases: Vec::new(),
            alias_order: Default::default(),
            comdats: Vec::new(),
            comdats_by_name: FxHashMap::default(),
            constants: Constants::default(),
            asms: IndexSet::default(),
            metadata: MetadataStore::default(),
            records: Records::default(),
        };
        module.bundle_list(&[]);
        module.add_well_known_constants();
        module
    }
}

impl Module {
    /// Makes room for this many more instructions. Room that is never written to costs no memory,
    /// while a table that outgrows its room is copied.
    pub fn reserve_insts(&mut self, count: usize) {
        self.insts.reserve(count);
        self.headers[Inst::TAG].reserve(count);
        self.inst_order.reserve(count);
        self.uses.reserve(2 * count);
    }

    pub fn symbol(&self, bytes: impl AsRef<[u8]>) -> Symbol {
        Symbol::at(self.symbols.intern(bytes.as_ref()))
    }

    /// The symbol for `bytes`, if anything in the module has been given it.
    pub fn find_symbol(&self, bytes: impl AsRef<[u8]>) -> Option<Symbol> {
        self.symbols.find(bytes.as_ref()).map(Symbol::at)
    }

    #[inline(always)]
    pub(crate) fn header(&self, value: Value) -> &Header {
        &self.headers[value.tag()][value.index()]
    }

    #[inline(always)]
    pub(crate) fn header_mut(&mut self, value: Value) -> &mut Header {
        &mut self.headers[value.tag()][value.index()]
    }

    /// Registers `value`, which must be the next id of its kind.
    #[inline(always)]
    pub(crate) fn add_value(&mut self, value: impl Into<Value>, ty: Type) {
        let value = value.into();
        debug_assert_eq!(value.index(), self.headers[value.tag()].len());
        self.headers[value.tag()].push(Header {
            ty,
            name: Run::default(),
            first_use: None,
            lists_uses: true,
            in_metadata: false,
            erased: false,
        });
    }

    #[inline]
    pub fn ty(&self, value: impl Into<Value>) -> Type {
        self.header(value.into()).ty
    }

    /// Changes the type in place. The caller mends the users.
    pub fn set_type(&mut self, inst: Inst, ty: Type) {
        self.header_mut(inst.into()).ty = ty;
        self.touch(inst.into());
    }

    /// Erased entities stay as tombstones, so that stale worklist entries can be told.
    #[inline]
    pub fn is_erased(&self, value: impl Into<Value>) -> bool {
        self.header(value.into()).erased
    }

    /// The function that an instruction, parameter or block is in.
    #[inline]
    pub fn function_of(&self, value: impl Into<Value>) -> Option<Function> {
        match value.into().def() {
            Def::Inst(inst) => self[self[inst].block?].function,
            Def::Block(block) => self[block].function,
            Def::Arg(arg) => Some(self.arg_owners[arg.index()]),
            _ => None,
        }
    }

    /// Where `value` was written. For a parameter that is its function.
    pub fn origin(&self, value: impl Into<Value>) -> Origin {
        let value = value.into();
        match value.def() {
            Def::Inst(inst) => self[inst].origin,
            Def::Block(block) => self[block].origin,
            Def::Arg(arg) => self.global(self.arg_owners[arg.index()]).origin,
            _ => value.as_global().map_or(Origin::UNKNOWN, |global| self.global(global).origin),
        }
    }

    /// Notes that the function that holds `value` has changed.
    pub(crate) fn touch(&mut self, value: Value) {
        self.touch_function(value.as_function().or_else(|| self.function_of(value)));
    }

    #[inline]
    pub(crate) fn touch_block(&mut self, block: Block) {
        self.touch_function(self[block].function);
    }

    #[inline]
    fn touch_function(&mut self, function: Option<Function>) {
        if let Some(function) = function {
            let version = &mut self.functions[function.index()].1.version;
            *version = version.wrapping_add(1);
        }
    }

    /// A value with nothing but a type, to be replaced in all its uses later.
    pub fn add_placeholder(&mut self, ty: Type) -> Value {
        let placeholder = Placeholder::at(self.headers[Placeholder::TAG].len());
        self.add_value(placeholder, ty);
        placeholder.into()
    }

    pub fn inline_asm(&mut self, asm: InlineAsm) -> Value {
        let (index, new) = self.asms.insert_full(asm);
        if new {
            self.add_value(Asm::at(index), Type::PTR);
        }
        Asm::at(index).into()
    }

    /// The position of `arg` among its function's parameters.
    pub fn arg_index(&self, arg: Arg) -> usize {
        arg.index() - self[self.arg_owners[arg.index()]].args.start as usize
    }
}

impl Index<Symbol> for Module {
    type Output = [u8];

    #[inline]
    fn index(&self, symbol: Symbol) -> &[u8] {
        self.symbols.get(symbol.index())
    }
}

impl Index<Asm> for Module {
    type Output = InlineAsm;

    fn index(&self, asm: Asm) -> &InlineAsm {
        &self.asms[asm.index()]
    }
}

impl Index<Inst> for Module {
    type Output = InstData;

    #[inline(always)]
    fn index(&self, inst: Inst) -> &InstData {
        &self.insts[inst.index()]
    }
}

impl IndexMut<Inst> for Module {
    fn index_mut(&mut self, inst: Inst) -> &mut InstData {
        if let Some(block) = self[inst].block {
            self.touch_block(block);
        }
        &mut self.insts[inst.index()]
    }
}
