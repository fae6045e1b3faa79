//! The records of variables, functions and aliases.

use wavepass_ir::{
    Alias, AttrSet, Comdat, Def, Function, FunctionOperand, Global, GlobalData, Symbol, Value,
    Variable,
};

use super::{Table, Writer, alignment};
use crate::codes::choices::{
    CODE_MODELS, DLL_STORAGES, LINKAGES, SELECTIONS, THREAD_MODELS, UNNAMED_ADDRS,
};
use crate::codes::module as codes;

/// What globals name by a number from 1. Each entry's record goes before its first user.
#[derive(Default)]
struct Shared {
    sections: Table<Symbol>,
    collectors: Table<Symbol>,
    comdats: Table<Comdat>,
}

/// The fields that all kinds of global have, as numbers.
struct Common {
    name: [u64; 2],
    ty: u64,
    space: u64,
    linkage: u64,
    visibility: u64,
    dll_storage: u64,
    thread_local: u64,
    unnamed_addr: u64,
    dso_local: u64,
    align: u64,
    section: u64,
    comdat: u64,
    partition: [u64; 2],
}

impl Writer<'_> {
    /// Returns how many there are.
    pub(super) fn number_globals(&mut self) -> usize {
        let module = &*self.module;
        let variables = module.variables().map(Value::from);
        let aliases = module.aliases().chain(module.ifuncs()).map(Value::from);
        self.values.0.extend(variables.chain(module.functions().map(Value::from)).chain(aliases));
        self.values.0.len()
    }

    pub(super) fn global_records(&mut self) {
        let mut shared = Shared::default();
        let globals: Vec<Global> = self.values.0.iter().map_while(|it| it.as_global()).collect();
        for &global in &globals {
            let common = self.common_fields(global, &mut shared);
            let (code, fields) = match global.value().def() {
                Def::Variable(variable) => (codes::VARIABLE, self.variable(variable, &common)),
                Def::Function(function) => {
                    (codes::FUNCTION, self.function(function, &common, &mut shared))
                }
                Def::Alias(alias) => self.alias(alias, &common),
                _ => unreachable!("a global is one of these"),
            };
            self.stream.record(code, &[&common.name[..], &fields].concat());
        }
        // A reader fills the variables, then the aliases, then the functions, each from the last.
        let (functions, others): (Vec<_>, Vec<_>) =
            globals.iter().rev().map(|it| it.value()).partition(|it| it.as_function().is_some());
        let (variables, aliases): (Vec<_>, Vec<_>) =
            others.into_iter().partition(|it| it.as_variable().is_some());
        [variables, aliases, functions].concat().into_iter().for_each(|it| self.note_made(it));
    }

    fn string(&mut self, symbol: Option<Symbol>) -> [u64; 2] {
        let (start, text) = (self.strings.len(), symbol.map_or(&[][..], |it| &self.module[it]));
        self.strings.extend(text);
        [start as u64, text.len() as u64]
    }

    fn shared_name(&mut self, table: &mut Table<Symbol>, code: u64, name: Option<Symbol>) -> u64 {
        let Some(name) = name else { return 0 };
        if table.find(&name).is_none() {
            self.stream.text_record(code, &[], &self.module[name]);
        }
        table.number(name) + 1
    }

    fn comdat(&mut self, comdat: Comdat, table: &mut Table<Comdat>) -> u64 {
        if table.find(&comdat).is_none() {
            let [start, length] = self.string(Some(self.module[comdat].name));
            let selection = SELECTIONS.encode(self.module[comdat].selection);
            self.stream.record(codes::COMDAT, &[start, length, selection]);
        }
        table.number(comdat) + 1
    }

    fn common_fields(&mut self, global: Global, shared: &mut Shared) -> Common {
        let GlobalData { linkage, section, comdat, partition, .. } = *self.module.global(global);
        let name = self.string(Some(self.module.symbol(self.module.name(global))));
        let (ty, partition) = (self.ty(self.module.pointee_type(global)), self.string(partition));
        let section = self.shared_name(&mut shared.sections, codes::SECTION, section);
        let comdat = comdat.map_or(0, |comdat| self.comdat(comdat, &mut shared.comdats));
        let data = self.module.global(global);
        Common {
            name,
            ty,
            space: self.module.address_space(self.module.ty(global)).unwrap_or(0).into(),
            linkage: LINKAGES.iter().find(|&&(_, it)| it == linkage).map_or(0, |&(code, _)| code),
            visibility: data.visibility as u64,
            dll_storage: DLL_STORAGES.encode(data.dll_storage),
            thread_local: THREAD_MODELS.encode(data.thread_local),
            unnamed_addr: UNNAMED_ADDRS.encode(data.unnamed_addr),
            dso_local: data.dso_local.into(),
            align: alignment(data.align),
            section,
            comdat,
            partition,
        }
    }

    fn optional_value(&self, value: Option<Value>) -> u64 {
        value.map_or(0, |value| self.value(value) + 1)
    }

    fn variable(&mut self, variable: Variable, it: &Common) -> Vec<u64> {
        const HAS_TYPE: u64 = 2;
        let attrs = self.module.attr_list(self.module[variable].attrs, AttrSet::EMPTY, &[]);
        let (attrs, data) = (self.attribute_list(attrs), &self.module[variable]);
        let flags = it.space << 2 | HAS_TYPE | u64::from(data.constant);
        let initializer = self.optional_value(self.module.initializer(variable));
        [
            &[it.ty, flags, initializer, it.linkage, it.align, it.section, it.visibility][..],
            &[it.thread_local, it.unnamed_addr, data.externally_initialized.into()],
            &[it.dll_storage, it.comdat, attrs, it.dso_local],
            &it.partition,
            &[data.sanitizers.bits().into(), CODE_MODELS.encode(data.code_model)],
        ]
        .concat()
    }

    fn function(&mut self, function: Function, it: &Common, shared: &mut Shared) -> Vec<u64> {
        use FunctionOperand::{Personality, Prefix, Prologue};
        let attrs = self.attribute_list(self.module[function].attrs);
        let collector =
            self.shared_name(&mut shared.collectors, codes::COLLECTOR, self.module[function].gc);
        let [personality, prefix, prologue] = [Personality, Prefix, Prologue]
            .map(|which| self.optional_value(self.module.function_operand(function, which)));
        let (conv, is_declaration) =
            (self.module[function].conv.0, !self.module.has_body(function));
        [
            &[it.ty, conv.into(), is_declaration.into(), it.linkage, attrs, it.align][..],
            &[it.section, it.visibility, collector, it.unnamed_addr, prologue, it.dll_storage],
            &[it.comdat, prefix, personality, it.dso_local, it.space],
            &it.partition,
        ]
        .concat()
    }

    fn alias(&self, alias: Alias, it: &Common) -> (u64, Vec<u64>) {
        let target = self.value(self.module.operand(alias, 0));
        let (code, storage): (_, &[u64]) = match self.module[alias].is_ifunc {
            true => (codes::IFUNC, &[]),
            false => (codes::ALIAS, &[it.dll_storage, it.thread_local, it.unnamed_addr]),
        };
        let start = [it.ty, it.space, target, it.linkage, it.visibility];
        (code, [&start[..], storage, &[it.dso_local], &it.partition].concat())
    }
}
