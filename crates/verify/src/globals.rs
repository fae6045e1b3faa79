//! Rules for variables, aliases, ifuncs, constants, and what all globals share.

use rustc_hash::FxHashSet;
use wavepass_ir::{
    Alias, Align, Constant, DllStorage, Global, Intrinsic, Linkage, Md, MdKind, Module,
    ObjectFormat, Op, Triple, Type, TypeData, Value, Variable, Visibility, Visit, depth_first,
};

use crate::attachments::{RangeKind, check_ranges};
use crate::instructions::check_cast;
use crate::metadata::Locations;
use crate::types::{Storage, can_store};
use crate::{Check, Fault, Located, Verifier, lossy, nodes, require};

impl Verifier<'_> {
    pub(crate) fn check_globals(&mut self) -> Result<(), Fault> {
        let m = self.m;
        for variable in m.variables() {
            self.check_variable(variable).at(m, variable)?;
        }
        check_alias_cycles(m)?;
        for alias in m.aliases() {
            self.check_alias(alias).at(m, alias)?;
        }
        for ifunc in m.ifuncs() {
            self.check_ifunc(ifunc).at(m, ifunc)?;
        }
        let mut deoptimizers = m
            .functions()
            .filter(|&it| m[it].intrinsic() == Some(Intrinsic::EXPERIMENTAL_DEOPTIMIZE));
        let conv = deoptimizers.next().map(|first| m[first].conv);
        deoptimizers.find(|&other| Some(m[other].conv) != conv).map_or(Ok(()), |other| {
            Err(Fault::new(
                "every llvm.experimental.deoptimize needs the same calling convention",
                m.origin(other),
            ))
        })
    }

    fn check_variable(&mut self, variable: Variable) -> Check {
        let m = self.m;
        let (global, ty) = (m.global(variable), m[variable].ty);
        check_common(m, &self.triple, variable.into())?;
        if let Some(initializer) = m.initializer(variable) {
            require!(m.ty(initializer) == ty, "the initializer does not have the variable's type");
            require!(m.is_sized(ty), "a variable that is defined needs a type that has a size");
            require!(
                global.linkage != Linkage::Common
                    || m.is_null(initializer) && !m[variable].constant && global.comdat.is_none(),
                "a 'common' variable must be zero, not 'constant' and in no comdat"
            );
            self.check_constant(initializer)?;
        }
        require!(!m.is_scalable(ty), "a variable cannot hold a scalable vector");
        require!(can_store(m, ty, Storage::Global), "a variable cannot hold this target type");
        self.debug_info.check_variable(variable);
        check_special_variable(m, variable)
    }

    fn check_alias(&mut self, alias: Alias) -> Check {
        let m = self.m;
        let (target, linkage) = (m.operand(alias, 0), m.global(alias).linkage);
        require!(
            !matches!(linkage, Linkage::Appending | Linkage::ExternWeak | Linkage::Common),
            "an alias cannot be '{}'",
            linkage.keyword()
        );
        check_common(m, &self.triple, alias.into())?;
        require!(m.ty(alias) == m.ty(target), "an alias must have the type of what it stands for");
        require!(
            target.as_global().is_some() || m.is_const_expr(target),
            "an alias must stand for a global or a constant expression"
        );
        self.check_constant(target)?;
        let is_available =
            |global: Global| m.global(global).linkage == Linkage::AvailableExternally;
        if linkage == Linkage::AvailableExternally {
            require!(
                target.as_global().is_some_and(is_available),
                "its target must be 'available_externally' too"
            );
            return Ok(());
        }
        let parts = |value: Value| if value.as_const().is_some() { m.operands(value) } else { &[] };
        let mentioned = depth_first([target], |value| parts(value).iter().copied());
        for global in mentioned.filter_map(|visit| visit.entered()?.as_global()) {
            require!(
                !m.is_declaration(global) && !is_available(global),
                "an alias needs a definition to stand for"
            );
            require!(
                as_alias(m, global.value()).is_none() || !m.is_interposable(global),
                "an alias cannot stand for an alias that the linker may replace"
            );
        }
        Ok(())
    }

    fn check_ifunc(&mut self, ifunc: Alias) -> Check {
        let m = self.m;
        let (target, linkage) = (m.operand(ifunc, 0), m.global(ifunc).linkage);
        use Linkage::*;
        require!(
            !matches!(linkage, Appending | ExternWeak | Common | AvailableExternally),
            "an ifunc cannot be '{}'",
            linkage.keyword()
        );
        check_common(m, &self.triple, ifunc.into())?;
        for &(kind, node) in m.attachments(ifunc) {
            require!(
                !matches!(kind, MdKind::DBG | MdKind::PROF),
                "an ifunc takes no '!dbg' or '!prof'"
            );
            self.visit_node(node, Locations::Refused)?;
        }
        let resolver = strip_aliases(m, target).as_function();
        let resolver =
            resolver.filter(|&it| m.has_body(it) && m.global(it).linkage != AvailableExternally);
        require!(
            resolver.is_some_and(|it| m.is_ptr(m.return_type(it))) && m.ty(target) == m.ty(ifunc),
            "the resolver of an ifunc must be a defined function that returns a pointer"
        );
        Ok(())
    }

    /// Recursion is safe here: constants nest only so deep.
    #[inline]
    pub(crate) fn check_constant(&mut self, value: Value) -> Check {
        let m = self.m;
        let is_compound = matches!(
            m.constant(value),
            Some(Constant::Expr(_) | Constant::Aggregate | Constant::PtrAuth)
        );
        if is_compound && self.checked_constants.insert(value) {
            self.check_parts(value)
        } else {
            Ok(())
        }
    }

    fn check_parts(&mut self, value: Value) -> Check {
        let m = self.m;
        if let Some(Op::Cast(cast)) = m.op(value) {
            check_cast(m, cast, m.ty(m.operand(value, 0)), m.ty(value))?;
        }
        if let (Some(Constant::PtrAuth), Some(&symbol)) =
            (m.constant(value), m.operands(value).get(4))
        {
            require!(
                symbol.as_global().is_some() || m.is_null(symbol),
                "the deactivation symbol of 'ptrauth' must be a global or null"
            );
        }
        m.operands(value).iter().try_for_each(|&part| {
            require!(!m.is_erased(part), "a constant refers to something that has been deleted");
            self.check_constant(part)
        })
    }
}

pub(crate) fn check_common(m: &Module, triple: &Triple, global: Global) -> Check {
    let (data, is_declaration) = (m.global(global), m.is_declaration(global));
    let linkage = data.linkage;
    let defined_elsewhere = is_declaration || linkage == Linkage::AvailableExternally;
    require!(
        !is_declaration || matches!(linkage, Linkage::External | Linkage::ExternWeak),
        "a declaration cannot be '{}'",
        linkage.keyword()
    );
    require!(
        data.align.is_none_or(|align| align <= Align::MAX),
        "an alignment can be 2^32 at most"
    );
    require!(
        linkage != Linkage::Appending
            || global
                .value()
                .as_variable()
                .is_some_and(|it| matches!(m[m[it].ty], TypeData::Array { .. })),
        "only a variable that is an array can be 'appending'"
    );
    require!(!defined_elsewhere || data.comdat.is_none(), "only a definition can be in a comdat");
    require!(
        data.dso_local || !data.implies_dso_local(),
        "a local or hidden global must be 'dso_local'"
    );
    match data.dll_storage {
        Some(DllStorage::Export) => {
            require!(
                data.visibility != Visibility::Hidden,
                "'dllexport' and 'hidden' contradict each other"
            );
        }
        Some(DllStorage::Import) => require!(
            defined_elsewhere && data.visibility == Visibility::Default && !data.dso_local,
            "'dllimport' needs a global defined elsewhere, of default visibility and not 'dso_local'"
        ),
        None => {}
    }
    require!(
        linkage != Linkage::Private
            || triple.object_format() != ObjectFormat::Coff
            || data.comdat.is_none_or(|comdat| &m[m[comdat].name] != m.name(global)),
        "in COFF, the global that a comdat is named after cannot be 'private'"
    );
    m.attachments(global)
        .iter()
        .try_for_each(|&(kind, node)| check_attachment(m, global, kind, node))
}

fn check_attachment(m: &Module, global: Global, kind: MdKind, node: Md) -> Check {
    match kind {
        MdKind::ASSOCIATED | MdKind::IMPLICIT_REF => {
            let name = lossy(m.md_kind_name(kind));
            let other = match *m.md_operands(node) {
                [only] => nodes::value(m, only).filter(|&value| m.is_ptr(m.ty(value))),
                _ => None,
            };
            require!(
                other.is_some_and(|other| strip_aliases(m, other) != global.value()),
                "'!{name}' needs one pointer to another global"
            );
            require!(
                kind == MdKind::ASSOCIATED || !m.is_declaration(global),
                "a declaration takes no '!{name}'"
            );
            Ok(())
        }
        MdKind::ABSOLUTE_SYMBOL => {
            check_ranges(m, node, m.int_ptr_type(m.ty(global)), RangeKind::MayBeFull)
        }
        _ => Ok(()),
    }
}

/// `llvm.used`, `llvm.global_ctors` and their kin.
fn check_special_variable(m: &Module, variable: Variable) -> Check {
    let lists_globals = match m.name(variable) {
        b"llvm.used" | b"llvm.compiler.used" => true,
        b"llvm.global_ctors" | b"llvm.global_dtors" => false,
        _ => return Ok(()),
    };
    let (name, initializer) = (lossy(m.name(variable)), m.initializer(variable));
    require!(
        initializer.is_none() || m.global(variable).linkage == Linkage::Appending,
        "{name} must be 'appending'"
    );
    require!(m.is_unused(variable), "nothing may use {name}");
    let TypeData::Array { element, .. } = m[m[variable].ty] else { return Ok(()) };
    if !lists_globals {
        let code = m.ptr_type(m.data_layout.program_address_space());
        let fields = m.as_struct(element).map_or(&[][..], |entry| &entry.fields);
        require!(
            matches!(*fields, [Type::I32, function, data] if function == code && m.is_ptr(data)),
            "each entry of {name} must be {{ i32, ptr, ptr }}"
        );
        return Ok(());
    }
    let is_member = |&entry: &Value| {
        let member = m.strip_pointer_casts(entry);
        member.as_global().is_some()
            && m.has_name(member)
            && member.as_alias().is_none_or(|it| !m[it].is_ifunc)
    };
    let is_list = |list| {
        m.constant(list) == Some(&Constant::Aggregate) && m.operands(list).iter().all(is_member)
    };
    require!(
        m.is_ptr(element) && initializer.is_none_or(is_list),
        "{name} must list named globals"
    );
    Ok(())
}

fn as_alias(m: &Module, value: Value) -> Option<Alias> {
    value.as_alias().filter(|&alias| !m[alias].is_ifunc)
}

fn strip_aliases(m: &Module, pointer: Value) -> Value {
    let next = |value| as_alias(m, m.strip_pointer_casts(value)).map(|alias| m.operand(alias, 0));
    let last = depth_first([pointer], next).filter_map(Visit::entered).last();
    m.strip_pointer_casts(last.unwrap_or(pointer))
}

fn check_alias_cycles(m: &Module) -> Result<(), Fault> {
    let parts = |value: Value| {
        let leads_on = value.as_const().is_some() || as_alias(m, value).is_some();
        if leads_on { m.operands(value) } else { &[] }
    };
    let mut open = FxHashSet::default();
    let mut culprit = None;
    for visit in depth_first(m.aliases().map(Value::from), |value| parts(value).iter().copied()) {
        match visit {
            Visit::Leave(value) => _ = open.remove(&value),
            Visit::Enter(value) => {
                open.insert(value);
                culprit = as_alias(m, value).or(culprit);
                if let Some(alias) =
                    culprit.filter(|_| parts(value).iter().any(|it| open.contains(it)))
                {
                    return Err(Fault::new(
                        "this alias stands for itself in the end",
                        m.origin(alias),
                    ));
                }
            }
        }
    }
    Ok(())
}
