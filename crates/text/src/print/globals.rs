//! Global variables, aliases, ifuncs and comdats.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use wavepass_ir::{
    Alias, Global, GlobalData, Linkage, Sanitizers, Symbol, ThreadLocal, Variable, Visibility,
};

use super::Printer;
use super::output::{Identifier, Quoted, When, put};

impl Printer<'_> {
    /// Only those that something is in.
    pub(super) fn comdats(&mut self) {
        let module = self.module;
        let used = module.globals().filter_map(|global| module.global(global).comdat);
        for comdat in used.collect::<IndexSet<_, FxBuildHasher>>() {
            let data = &module[comdat];
            put!(
                self,
                "\n$",
                Identifier(&module[data.name]),
                " = comdat ",
                data.selection.keyword(),
                '\n'
            );
        }
    }

    /// From the linkage to the DLL storage class, each word after a space.
    pub(super) fn prefix(&mut self, data: &GlobalData) {
        if data.linkage != Linkage::External {
            put!(self, ' ', data.linkage.keyword());
        }
        put!(self, When(data.dso_local && !data.implies_dso_local(), " dso_local"));
        if data.visibility != Visibility::Default {
            put!(self, ' ', data.visibility.keyword());
        }
        if let Some(storage) = data.dll_storage {
            put!(self, ' ', storage.keyword());
        }
    }

    fn named_prefix(&mut self, global: Global) {
        let data = self.module.global(global);
        self.value(global.into());
        let is_external = data.linkage == Linkage::External && self.module.is_declaration(global);
        put!(self, " =", When(is_external, " external"));
        self.prefix(data);
        match data.thread_local {
            None => {}
            Some(ThreadLocal::GeneralDynamic) => put!(self, " thread_local"),
            Some(model) => put!(self, " thread_local(", model.keyword(), ')'),
        }
        if let Some(unnamed_addr) = data.unnamed_addr {
            put!(self, ' ', unnamed_addr.keyword());
        }
    }

    /// `lead`, then the string, if there is one.
    pub(super) fn optional_string(&mut self, lead: &str, text: Option<Symbol>) {
        if let Some(text) = text {
            put!(self, lead, Quoted(&self.module[text]));
        }
    }

    /// The comdat and the alignment, each after `separator`.
    pub(super) fn comdat_and_alignment(&mut self, global: Global, separator: &str) {
        let (module, data) = (self.module, self.module.global(global));
        if let Some(comdat) = data.comdat {
            put!(self, separator, "comdat");
            let name = &module[module[comdat].name];
            if name != module.name(global) {
                put!(self, "($", Identifier(name), ')');
            }
        }
        if let Some(align) = data.align {
            put!(self, separator, "align ", align.bytes());
        }
    }

    pub(super) fn variable(&mut self, variable: Variable) {
        let module = self.module;
        let (global, data) = (module.global(variable), &module[variable]);
        self.named_prefix(variable.into());
        if let Some(space @ 1..) = module.address_space(module.ty(variable)) {
            put!(self, " addrspace(", space, ')');
        }
        put!(self, When(data.externally_initialized, " externally_initialized"));
        put!(self, if data.constant { " constant " } else { " global " });
        match module.initializer(variable) {
            Some(initializer) => self.typed(initializer),
            None => self.ty(data.ty),
        }
        self.optional_string(", section ", global.section);
        self.optional_string(", partition ", global.partition);
        if let Some(model) = data.code_model {
            put!(self, ", code_model \"", model.keyword(), '"');
        }
        for (word, _) in
            Sanitizers::KEYWORDS.into_iter().filter(|it| data.sanitizers.contains(it.1))
        {
            put!(self, ", ", word);
        }
        self.comdat_and_alignment(variable.into(), ", ");
        self.attachments(variable.into(), ", ");
        self.attr_group_reference(data.attrs);
    }

    pub(super) fn alias(&mut self, alias: Alias) {
        let module = self.module;
        self.named_prefix(alias.into());
        put!(self, if module[alias].is_ifunc { " ifunc " } else { " alias " });
        self.ty(module[alias].ty);
        put!(self, ", ");
        match module.operand(alias, 0) {
            target if module.is_const_expr(target) => self.value(target),
            target => self.typed(target),
        }
        self.optional_string(", partition ", module.global(alias).partition);
        self.attachments(alias.into(), ", ");
    }
}
