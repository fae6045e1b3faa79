//! What all globals share, and those that are not functions: variables, aliases and ifuncs.

use std::ops::{Index, IndexMut};

use bitflags::bitflags;

use crate::chain::ListIter;
use crate::entities::Run;
use crate::keyword::keyword_enum;
use crate::{
    Alias, Align, AttrSet, Comdat, Def, Global, Module, Origin, Symbol, Type, Value, Variable,
};

keyword_enum! {
    Linkage {
        External = "external",
        AvailableExternally = "available_externally",
        LinkOnce = "linkonce",
        LinkOnceOdr = "linkonce_odr",
        Weak = "weak",
        WeakOdr = "weak_odr",
        Appending = "appending",
        Internal = "internal",
        Private = "private",
        ExternWeak = "extern_weak",
        Common = "common",
    }
}

impl Linkage {
    pub fn is_local(self) -> bool {
        matches!(self, Self::Internal | Self::Private)
    }

    /// Whether the linker may put something that behaves differently in its place.
    pub fn is_interposable(self) -> bool {
        matches!(self, Self::Weak | Self::LinkOnce | Self::Common | Self::ExternWeak)
    }

    /// Whether the linker may put another definition in its place, even an equivalent one.
    pub fn is_weak_for_linker(self) -> bool {
        self.is_interposable() || matches!(self, Self::WeakOdr | Self::LinkOnceOdr)
    }

    pub fn is_discardable_if_unused(self) -> bool {
        self.is_local()
            || matches!(self, Self::LinkOnce | Self::LinkOnceOdr | Self::AvailableExternally)
    }
}

keyword_enum! {
    Visibility {
        Default = "default",
        Hidden = "hidden",
        Protected = "protected",
    }
}

keyword_enum! {
    DllStorage {
        Import = "dllimport",
        Export = "dllexport",
    }
}

keyword_enum! {
    ThreadLocal {
        /// Has no keyword in the text: it is a bare `thread_local`.
        GeneralDynamic = "generaldynamic",
        LocalDynamic = "localdynamic",
        InitialExec = "initialexec",
        LocalExec = "localexec",
    }
}

keyword_enum! {
    UnnamedAddr {
        Local = "local_unnamed_addr",
        Global = "unnamed_addr",
    }
}

keyword_enum! {
    CodeModel {
        Tiny = "tiny",
        Small = "small",
        Kernel = "kernel",
        Medium = "medium",
        Large = "large",
    }
}

keyword_enum! {
    ComdatSelection {
        Any = "any",
        ExactMatch = "exactmatch",
        Largest = "largest",
        NoDeduplicate = "nodeduplicate",
        SameSize = "samesize",
    }
}

bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
    pub struct Sanitizers: u8 {
        const NO_ADDRESS = 1;
        const NO_HWADDRESS = 2;
        const MEMTAG = 4;
        const ADDRESS_DYNINIT = 8;
    }
}

impl Sanitizers {
    pub const KEYWORDS: [(&str, Sanitizers); 4] = [
        ("no_sanitize_address", Self::NO_ADDRESS),
        ("no_sanitize_hwaddress", Self::NO_HWADDRESS),
        ("sanitize_memtag", Self::MEMTAG),
        ("sanitize_address_dyninit", Self::ADDRESS_DYNINIT),
    ];
}

#[derive(Clone)]
pub struct GlobalData {
    /// See [`Module::set_linkage`], which keeps the next two in step.
    pub linkage: Linkage,
    pub visibility: Visibility,
    pub dso_local: bool,
    pub dll_storage: Option<DllStorage>,
    pub thread_local: Option<ThreadLocal>,
    pub unnamed_addr: Option<UnnamedAddr>,
    pub section: Option<Symbol>,
    pub partition: Option<Symbol>,
    pub comdat: Option<Comdat>,
    pub align: Option<Align>,
    pub origin: Origin,
    pub(crate) operands: Run,
    pub(crate) attachments: Run,
}

impl Default for GlobalData {
    fn default() -> Self {
        GlobalData {
            linkage: Linkage::External,
            visibility: Visibility::Default,
            dso_local: false,
            dll_storage: None,
            thread_local: None,
            unnamed_addr: None,
            section: None,
            partition: None,
            comdat: None,
            align: None,
            origin: Origin::UNKNOWN,
            operands: Run::default(),
            attachments: Run::default(),
        }
    }
}

impl GlobalData {
    /// Whether `dso_local` goes without saying.
    pub fn implies_dso_local(&self) -> bool {
        self.linkage.is_local()
            || (self.visibility != Visibility::Default && self.linkage != Linkage::ExternWeak)
    }
}

#[derive(Clone)]
pub struct VariableData {
    /// The type of the contents.
    pub ty: Type,
    pub constant: bool,
    pub externally_initialized: bool,
    pub attrs: AttrSet,
    pub code_model: Option<CodeModel>,
    pub sanitizers: Sanitizers,
}

#[derive(Clone)]
pub struct AliasData {
    /// The type of what it stands for.
    pub ty: Type,
    pub is_ifunc: bool,
}

#[derive(Clone)]
pub struct ComdatData {
    pub name: Symbol,
    pub selection: ComdatSelection,
}

macro_rules! index_by {
    ($id:ty => $data:ty, $table:ident $($field:tt)?) => {
        impl Index<$id> for Module {
            type Output = $data;

            fn index(&self, id: $id) -> &$data {
                &self.$table[id.index()]$(.$field)?
            }
        }

        impl IndexMut<$id> for Module {
            fn index_mut(&mut self, id: $id) -> &mut $data {
                &mut self.$table[id.index()]$(.$field)?
            }
        }
    };
}

index_by!(Variable => VariableData, variables 1);
index_by!(Alias => AliasData, aliases 1);
index_by!(Comdat => ComdatData, comdats);

/// Any global.
impl Module {
    #[inline]
    pub fn global(&self, global: impl Into<Global>) -> &GlobalData {
        match global.into().value().def() {
            Def::Function(function) => &self.functions[function.index()].0,
            Def::Variable(variable) => &self.variables[variable.index()].0,
            Def::Alias(alias) => &self.aliases[alias.index()].0,
            _ => unreachable!("a global is one of these"),
        }
    }

    pub fn global_mut(&mut self, global: impl Into<Global>) -> &mut GlobalData {
        let value = global.into().value();
        self.touch(value);
        match value.def() {
            Def::Function(function) => &mut self.functions[function.index()].0,
            Def::Variable(variable) => &mut self.variables[variable.index()].0,
            Def::Alias(alias) => &mut self.aliases[alias.index()].0,
            _ => unreachable!("a global is one of these"),
        }
    }

    /// Functions, variables, aliases, then ifuncs, as in LLVM's `global_values`.
    pub fn globals(&self) -> impl Iterator<Item = Global> {
        let objects = self.functions().map(Global::from).chain(self.variables().map(Global::from));
        objects.chain(self.aliases().chain(self.ifuncs()).map(Global::from))
    }

    /// The type of what `global` points to.
    pub fn pointee_type(&self, global: impl Into<Global>) -> Type {
        match global.into().value().def() {
            Def::Function(function) => self[function].ty,
            Def::Variable(variable) => self[variable].ty,
            Def::Alias(alias) => self[alias].ty,
            _ => unreachable!("a global is one of these"),
        }
    }

    pub fn is_declaration(&self, global: impl Into<Global>) -> bool {
        match global.into().value().def() {
            Def::Function(function) => !self.has_body(function),
            Def::Variable(variable) => self.initializer(variable).is_none(),
            _ => false,
        }
    }

    /// Whether something that behaves differently may take its place when linking or loading.
    pub fn is_interposable(&self, global: impl Into<Global>) -> bool {
        let data = self.global(global);
        let preemptible =
            || self.module_flag_int("SemanticInterposition").is_some_and(|on| on != 0);
        data.linkage.is_interposable() || (!data.dso_local && preemptible())
    }

    /// Sets the linkage, and the visibility and `dso_local` that follow from it.
    pub fn set_linkage(&mut self, global: impl Into<Global>, linkage: Linkage) {
        let data = self.global_mut(global);
        if linkage.is_local() {
            (data.visibility, data.dll_storage) = (Visibility::Default, None);
        }
        data.linkage = linkage;
        data.dso_local |= data.implies_dso_local();
    }

    /// Sets the visibility, and the `dso_local` that follows from it.
    pub fn set_visibility(&mut self, global: impl Into<Global>, visibility: Visibility) {
        let data = self.global_mut(global);
        data.visibility = visibility;
        data.dso_local |= data.implies_dso_local();
    }

    /// Removes `global` for good. Metadata that names it gets `null` there.
    pub fn erase_global(&mut self, global: impl Into<Global>) {
        let value = global.into().value();
        match value.def() {
            Def::Function(function) => {
                self.drop_body(function);
                self.function_order.0.remove(&mut self.function_order.1, function);
            }
            Def::Variable(id) => self.variable_order.0.remove(&mut self.variable_order.1, id),
            Def::Alias(id) => self.alias_order.0.remove(&mut self.alias_order.1, id),
            _ => unreachable!("a global is one of these"),
        }
        self.drop_operands(value);
        self.unregister_name(value);
        self.remove_dead_constant_users(value);
        self.bury(value);
    }

    /// The comdat of this name, made with the selection `any` if it is new.
    pub fn comdat(&mut self, name: Symbol) -> Comdat {
        *self.comdats_by_name.entry(name).or_insert_with(|| {
            self.comdats.push(ComdatData { name, selection: ComdatSelection::Any });
            Comdat::at(self.comdats.len() - 1)
        })
    }
}

/// Variables.
impl Module {
    /// Appends an external declaration.
    pub fn add_variable(&mut self, name: impl AsRef<[u8]>, ty: Type, space: u32) -> Variable {
        let variable = Variable::at(self.variables.len());
        self.add_value(variable, self.ptr_type(space));
        let operands = self.allocate_operands(variable.into(), &[], 1);
        let data = VariableData {
            ty,
            constant: false,
            externally_initialized: false,
            attrs: AttrSet::EMPTY,
            code_model: None,
            sanitizers: Sanitizers::empty(),
        };
        self.variables.push((GlobalData { operands, ..GlobalData::default() }, data));
        let (chain, ends) = &mut self.variable_order;
        chain.grow();
        chain.insert(ends, variable, None);
        self.set_name(variable, name);
        variable
    }

    pub fn variables(&self) -> ListIter<'_, Variable> {
        self.variable_order.0.iter(self.variable_order.1)
    }

    /// Moves `variable` before `next`, or else to the end of the module.
    pub fn move_variable(&mut self, variable: Variable, next: Option<Variable>) {
        if next != Some(variable) {
            let (chain, ends) = &mut self.variable_order;
            chain.remove(ends, variable);
            chain.insert(ends, variable, next);
        }
    }

    pub fn initializer(&self, variable: Variable) -> Option<Value> {
        self.operands(variable).first().copied().filter(|&value| value != Value::VACANT)
    }

    /// The initializer, if it is sure to be what the variable starts with.
    pub fn definitive_initializer(&self, variable: Variable) -> Option<Value> {
        self.initializer(variable)
            .filter(|_| !self[variable].externally_initialized && !self.is_interposable(variable))
    }

    pub fn set_initializer(&mut self, variable: Variable, value: Option<Value>) {
        self.global_mut(variable).operands.len = 1;
        self.set_operand(variable, 0, value.unwrap_or(Value::VACANT));
        self.global_mut(variable).operands.len = value.is_some().into();
    }
}

/// Aliases and ifuncs. Operand 0 is the aliasee or the resolver.
impl Module {
    pub fn add_alias(&mut self, name: impl AsRef<[u8]>, data: AliasData, target: Value) -> Alias {
        let alias = Alias::at(self.aliases.len());
        self.add_value(alias, self.ty(target));
        let operands = self.allocate_operands(alias.into(), &[target], 0);
        self.aliases.push((GlobalData { operands, ..GlobalData::default() }, data));
        let (chain, ends) = &mut self.alias_order;
        chain.grow();
        chain.insert(ends, alias, None);
        self.set_name(alias, name);
        alias
    }

    pub fn aliases(&self) -> impl Iterator<Item = Alias> {
        self.alias_order.0.iter(self.alias_order.1).filter(|&alias| !self[alias].is_ifunc)
    }

    pub fn ifuncs(&self) -> impl Iterator<Item = Alias> {
        self.alias_order.0.iter(self.alias_order.1).filter(|&alias| self[alias].is_ifunc)
    }
}
