//! Global variables, aliases, ifuncs and comdats, and the prefix that functions share with them.

use wavepass_ir::{
    AliasData, AttrSet, CodeModel, Comdat, ComdatSelection, DllStorage, Global, GlobalData,
    Linkage, Origin, Sanitizers, ThreadLocal, Type, UnnamedAddr, Value, Variable, Visibility,
};

use super::{At, Key, Parser, Result};
use crate::lexer::{Name, Token};

/// What stands before `global`, `alias` or a function's calling convention.
#[derive(Clone, Copy)]
pub(super) struct Prefix {
    pub linkage: Option<Linkage>,
    dso_local: bool,
    visibility: Visibility,
    dll_storage: Option<DllStorage>,
    thread_local: Option<ThreadLocal>,
    pub unnamed_addr: Option<UnnamedAddr>,
}

impl Prefix {
    fn apply(self, data: &mut GlobalData) {
        data.linkage = self.linkage.unwrap_or(Linkage::External);
        data.visibility = self.visibility;
        data.dso_local = self.dso_local || data.implies_dso_local();
        data.dll_storage = self.dll_storage;
        data.thread_local = self.thread_local;
        data.unnamed_addr = self.unnamed_addr;
    }
}

impl<'s> Parser<'s> {
    pub(super) fn prefix(&mut self) -> Result<Prefix> {
        let linkage = self.eat_keyword(Linkage::from_keyword);
        let dso_local = !self.eat_word("dso_preemptable") && self.eat_word("dso_local");
        let visibility = self.eat_keyword(Visibility::from_keyword).unwrap_or(Visibility::Default);
        let dll_storage = self.eat_keyword(DllStorage::from_keyword);
        let clashes = dso_local && dll_storage == Some(DllStorage::Import);
        self.require(!clashes, self.at, "what is `dllimport` cannot be `dso_local`")?;
        Ok(Prefix {
            linkage,
            dso_local,
            visibility,
            dll_storage,
            thread_local: None,
            unnamed_addr: None,
        })
    }

    pub(super) fn check_prefix(&self, prefix: Prefix, at: At) -> Result<()> {
        let is_plain = prefix.visibility == Visibility::Default && prefix.dll_storage.is_none();
        let message = "an `internal` or `private` global has no visibility or DLL storage class";
        self.require(is_plain || !prefix.linkage.is_some_and(Linkage::is_local), at, message)
    }

    /// The key for the definition of a global, which must not have one yet.
    pub(super) fn new_global_key(&self, name: Name<'s>, at: At) -> Result<Key<'s>> {
        let key = self.new_key(Some(name), self.globals.next_number(), at)?;
        if self.defined_global(&key).is_some() { Err(self.defined_twice(at)) } else { Ok(key) }
    }

    /// Gives a new global its prefix and the uses that waited for it. If they expect another address
    /// space, LLVM blames `mismatch_at`, or else the first use.
    pub(super) fn define_global(
        &mut self,
        (key, at): (&Key<'s>, At),
        global: Global,
        prefix: Prefix,
        mismatch_at: Option<At>,
    ) -> Result<()> {
        let data = self.module.global_mut(global);
        prefix.apply(data);
        data.origin = Origin::at(at);
        if let Some((stand_in, used_at)) = self.globals.define(key, global.into()) {
            let (used_as, ty) = (self.module.ty(stand_in), self.module.ty(global));
            let what = "the use and the definition disagree: this global";
            self.require_same(used_as, ty, mismatch_at.unwrap_or(used_at), what)?;
            self.module.replace_all_uses(stand_in, global);
        }
        Ok(())
    }

    pub(super) fn named_global(&mut self, name: Name<'s>) -> Result<()> {
        let at = self.at;
        let key = self.new_global_key(name, at)?;
        self.advance();
        self.expect(b'=')?;
        let mut prefix = self.prefix()?;
        prefix.thread_local = self.thread_local()?;
        prefix.unnamed_addr = self.eat_keyword(UnnamedAddr::from_keyword);
        self.check_prefix(prefix, at)?;
        match self.word() {
            Some("alias" | "ifunc") => self.alias((&key, at), prefix),
            _ => self.variable((&key, at), prefix),
        }
    }

    fn thread_local(&mut self) -> Result<Option<ThreadLocal>> {
        if !self.eat_word("thread_local") {
            return Ok(None);
        } else if !self.is_at(b'(') {
            return Ok(Some(ThreadLocal::GeneralDynamic));
        }
        let model = |word: &str| {
            ThreadLocal::from_keyword(word).filter(|&model| model != ThreadLocal::GeneralDynamic)
        };
        self.parenthesized(|parser| {
            parser.keyword("`localdynamic`, `initialexec` or `localexec`", model)
        })
        .map(Some)
    }

    fn variable(&mut self, name: (&Key<'s>, At), prefix: Prefix) -> Result<()> {
        let space = self.optional_address_space()?.unwrap_or(0);
        let externally_initialized = self.eat_word("externally_initialized");
        let constant = self.eat_word("constant");
        if !constant && !self.eat_word("global") {
            return Err(self.expected("`global`, `constant`, `alias` or `ifunc`"));
        }
        let (type_at, ty) = (self.at, self.ty()?);
        let is_declaration =
            matches!(prefix.linkage, Some(Linkage::External | Linkage::ExternWeak));
        let initializer = if is_declaration { None } else { Some(self.constant(ty)?) };
        let storable = self.module.as_function_type(ty).is_none()
            && !matches!(ty, Type::LABEL | Type::METADATA | Type::TOKEN | Type::X86_AMX);
        self.require_type(storable, type_at, "a type that a variable can hold", ty)?;

        let variable = self.module.add_variable(name.0.text(), ty, space);
        self.module.set_initializer(variable, initializer);
        let data = &mut self.module[variable];
        (data.constant, data.externally_initialized) = (constant, externally_initialized);
        self.define_global(name, variable.into(), prefix, Some(type_at))?;
        let mut attachments = Vec::new();
        while self.eat(b',') {
            match self.token {
                Token::MetadataName(kind) => attachments.push(self.attachment(kind)?),
                _ => self.variable_property(variable)?,
            }
        }
        self.module.set_attachments(variable, &attachments);
        let attrs = self.function_attrs(false)?;
        self.note_attr_groups(variable, &attrs);
        if attrs.set != AttrSet::EMPTY {
            self.module[variable].attrs = attrs.set;
        }
        Ok(())
    }

    fn variable_property(&mut self, variable: Variable) -> Result<()> {
        let sanitizer = |word: &str| Sanitizers::KEYWORDS.into_iter().find(|known| known.0 == word);
        if let Some((_, flag)) = self.eat_keyword(sanitizer) {
            self.module[variable].sanitizers |= flag;
        } else if self.eat_word("code_model") {
            let (at, name) = (self.at, self.string()?);
            let model = str::from_utf8(&name).ok().and_then(CodeModel::from_keyword);
            self.require(
                model.is_some(),
                at,
                "the code models are tiny, small, kernel, medium and large",
            )?;
            self.module[variable].code_model = model;
        } else if self.eat_word("section") {
            self.module.global_mut(variable).section = self.optional_symbol()?;
        } else if self.eat_word("partition") {
            self.module.global_mut(variable).partition = self.optional_symbol()?;
        } else if self.eat_word("align") {
            self.module.global_mut(variable).align = Some(self.alignment()?);
        } else if self.word() == Some("comdat") {
            let name = self.module.name(variable).to_vec();
            self.module.global_mut(variable).comdat = self.optional_comdat(&name)?;
        } else {
            return Err(self.expected("a property of a variable, such as `align` or `section`"));
        }
        Ok(())
    }

    fn alias(&mut self, name: (&Key<'s>, At), prefix: Prefix) -> Result<()> {
        use Linkage::{Appending, Common, ExternWeak};
        let is_ifunc = self.word() == Some("ifunc");
        self.advance();
        let linkable = is_ifunc || !matches!(prefix.linkage, Some(Appending | Common | ExternWeak));
        self.require(linkable, name.1, "an alias cannot have this linkage")?;
        let (type_at, ty) = (self.at, self.ty()?);
        self.expect(b',')?;
        let target_at = self.at;
        let target: Value = match self.word() {
            Some("bitcast" | "getelementptr" | "addrspacecast" | "inttoptr") => {
                self.const_expr()?
            }
            _ => self.typed_constant()?,
        };
        let target_type = self.module.ty(target);
        self.require_type(self.module.is_ptr(target_type), target_at, "a pointer", target_type)?;

        let alias = self.module.add_alias(name.0.text(), AliasData { ty, is_ifunc }, target);
        let mut attachments = Vec::new();
        while self.eat(b',') {
            if is_ifunc && let Token::MetadataName(kind) = self.token {
                attachments.push(self.attachment(kind)?);
            } else {
                self.expect_word("partition")?;
                self.module.global_mut(alias).partition = self.optional_symbol()?;
            }
        }
        self.module.set_attachments(alias, &attachments);
        self.define_global(name, alias.into(), prefix, Some(type_at))
    }

    /// `comdat($name)`, or `comdat` for the one named like its owner.
    pub(super) fn optional_comdat(&mut self, owner: &[u8]) -> Result<Option<Comdat>> {
        let mut at = self.at;
        if !self.eat_word("comdat") {
            return Ok(None);
        }
        let name = if self.eat(b'(') {
            let Token::Comdat(name) = self.token else { return Err(self.expected("a comdat")) };
            at = self.at;
            self.advance();
            self.expect(b')')?;
            self.module.symbol(Key::from(name).text())
        } else {
            self.require(!owner.is_empty(), self.at, "an unnamed global must name its comdat")?;
            self.module.symbol(owner)
        };
        self.comdats.entry(name).or_insert(Some(at));
        Ok(Some(self.module.comdat(name)))
    }

    pub(super) fn comdat_definition(&mut self, name: Name<'s>) -> Result<()> {
        let (at, name) = (self.at, self.module.symbol(Key::from(name).text()));
        self.advance();
        self.expect(b'=')?;
        self.expect_word("comdat")?;
        let selection =
            self.keyword("a kind of comdat, such as `any`", ComdatSelection::from_keyword)?;
        if self.comdats.insert(name, None) == Some(None) {
            return Err(self.defined_twice(at));
        }
        let comdat = self.module.comdat(name);
        self.module[comdat].selection = selection;
        Ok(())
    }
}
