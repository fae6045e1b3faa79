//! What is left to do at the end of the text: settling whatever was used ahead of its definition.

use rustc_hash::FxHashMap;
use wavepass_ir::{
    Arrange, AttrList, AttrPlace, Def, Inst, Intrinsic, Metadata, Module, Type, Use, Value,
};
use wavepass_upgrade::{self as upgrade, UpgradeError};

use super::{At, Groups, Key, ParseError, ParseErrorKind, Parser, Result};

impl Parser<'_> {
    /// The checks come in LLVM's order, so that the first error is the same.
    pub(super) fn finish(&mut self) -> Result<()> {
        self.merge_attr_groups();
        self.check_block_addresses()?;
        self.check_types()?;
        let comdats =
            self.comdats.iter().filter_map(|(&name, &at)| Some((&self.module[name], at?)));
        if let Some((_, at)) = comdats.min() {
            return Err(self.error_at(at, "this comdat is used but never defined"));
        }
        self.module.resolve_forwards();
        self.declare_missing_globals()?;
        self.check_equivalents()?;
        self.check_nodes()?;
        upgrade::module(&mut self.module, upgrade::Source::Text)
            .map_err(|error| self.failed_upgrade(error))
    }

    fn failed_upgrade(&self, error: UpgradeError) -> Box<ParseError> {
        self.error_at(error.origin.offset().unwrap_or(0), error.message)
    }

    /// A group that is never defined counts as empty.
    fn merge_attr_groups(&mut self) {
        let mut merged: FxHashMap<(AttrList, Groups), AttrList> = FxHashMap::default();
        for (owner, groups) in std::mem::take(&mut self.attr_group_uses) {
            let added =
                || groups.iter().filter_map(|group| self.attr_groups.get(group)).flatten().cloned();
            let module = &mut self.module;
            let mut merge = |module: &Module, list| {
                let with_groups = || module.with_attrs(list, AttrPlace::Function, added());
                *merged.entry((list, groups.clone())).or_insert_with(with_groups)
            };
            match owner.def() {
                Def::Inst(call) => {
                    module.call_site_mut(call).attrs = merge(module, module.call_site(call).attrs)
                }
                Def::Function(function) => {
                    module[function].attrs = merge(module, module[function].attrs);
                    self.move_alignment_attribute(function);
                }
                Def::Variable(variable) => {
                    let own = module[module[variable].attrs].iter().cloned();
                    module[variable].attrs = module.attr_set(own.chain(added()));
                }
                _ => unreachable!("nothing else has attributes"),
            }
        }
    }

    fn check_block_addresses(&self) -> Result<()> {
        match self.block_addresses.iter().min_by_key(|entry| entry.0) {
            Some((_, waiting)) => {
                Err(self.error_at(waiting[0].function_at, "expected a function that has a body"))
            }
            None => Ok(()),
        }
    }

    fn check_types(&self) -> Result<()> {
        let undefined = self.types.iter().filter(|(_, named)| !named.defined);
        if let Some((_, named)) =
            undefined.min_by_key(|(key, named)| (matches!(key, Key::Text(_)), named.at))
        {
            return Err(self.never_defined(named.at));
        }
        // A struct can grow deep after its definition, as the structs in it are defined.
        if self.module.all_types().any(|ty| self.module.nests_too_deep(ty)) {
            let deep = self.types.values().filter(|named| self.module.nests_too_deep(named.ty));
            return Err(self.too_deep(deep.map(|named| named.at).min().unwrap_or(0)));
        }
        Ok(())
    }

    fn check_equivalents(&self) -> Result<()> {
        self.equivalents.iter().try_for_each(|(key, at)| {
            let ty = self
                .defined_global(key)
                .and_then(Value::as_global)
                .map(|global| self.module.pointee_type(global));
            let is_function = ty.is_some_and(|ty| self.module.as_function_type(ty).is_some());
            self.require(is_function, *at, "`dso_local_equivalent` needs a function")
        })
    }

    /// Intrinsics need no declaration. With `allow_incomplete`, nor does any other named global.
    fn declare_missing_globals(&mut self) -> Result<()> {
        let mut missing: Vec<_> =
            self.globals.forward.iter().map(|(key, &entry)| (key.clone(), entry)).collect();
        missing.arrange();
        for (key, (stand_in, at)) in missing {
            match &key {
                Key::Text(name) if name.starts_with(b"llvm.") => {
                    self.declare_intrinsic(name, stand_in, at)?
                }
                Key::Text(name) if self.options.allow_incomplete => {
                    self.declare_global(name, stand_in)
                }
                _ => continue,
            }
            self.globals.forward.remove(&key);
        }
        match self.globals.first_undefined() {
            Some(at) => Err(self.never_defined(at).of_kind(ParseErrorKind::Incomplete)),
            None => Ok(()),
        }
    }

    /// The call whose callee is in `slot`.
    fn call_through(&self, slot: Use) -> Option<Inst> {
        self.module.user(slot).as_inst().filter(|_| self.module.is_callee_use(slot))
    }

    fn declare_intrinsic(&mut self, name: &[u8], stand_in: Value, at: At) -> Result<()> {
        let intrinsic = Intrinsic::lookup(name);
        while let Some(slot) = self.module.first_use(stand_in) {
            let call = self
                .call_through(slot)
                .ok_or_else(|| self.error_at(at, "an intrinsic can only be called"))?;
            let ty = self.module.call_site(call).ty;
            let overloads = intrinsic
                .and_then(|id| Some((id, self.module.match_intrinsic_signature(id, ty).ok()?)));
            if let Some((id, overloads)) = overloads {
                let function = self.module.declare_intrinsic(id, &overloads);
                self.module.set_use(slot, function);
                continue;
            }
            let upgraded = upgrade::undeclared_call(&mut self.module, call, name);
            if !upgraded.map_err(|error| self.failed_upgrade(error))? {
                let problem = if intrinsic.is_some() {
                    "is called with the wrong types"
                } else {
                    "is not an intrinsic"
                };
                return Err(self.error_at(at, format!("`{}` {problem}", self.spelling(at))));
            }
        }
        Ok(())
    }

    /// A function if every use is a call of one type, and otherwise a variable.
    fn declare_global(&mut self, name: &[u8], stand_in: Value) {
        let mut types = self
            .module
            .uses(stand_in)
            .map(|slot| Some(self.module.call_site(self.call_through(slot)?).ty));
        let common = types.next().flatten().filter(|&first| types.all(|ty| ty == Some(first)));
        let space = self.module.address_space(self.module.ty(stand_in)).unwrap_or(0);
        let global: Value = match common {
            Some(ty) => self.module.add_function_in(name, ty, space).into(),
            None => self.module.add_variable(name, Type::I8, space).into(),
        };
        self.module.replace_all_uses(stand_in, global);
    }

    fn check_nodes(&mut self) -> Result<()> {
        let is_complete = self.nodes.values().all(|node| node.undefined.is_none());
        if is_complete {
            return Ok(());
        }
        let still_used =
            self.options.allow_incomplete.then(|| drop_undefined_attachments(&mut self.module));
        let undefined = self.nodes.iter().filter_map(|(&number, node)| {
            let matters = still_used.as_ref().is_none_or(|used| used.contains(&node.md));
            Some((number, node.undefined.filter(|_| matters)?))
        });
        match undefined.min() {
            Some((_, at)) => Err(self.never_defined(at).of_kind(ParseErrorKind::Incomplete)),
            None => Ok(()),
        }
    }
}

/// Drops the attachments and the debug and scope intrinsics that name an undefined node. Returns the
/// undefined nodes that something else still holds.
fn drop_undefined_attachments(module: &mut Module) -> rustc_hash::FxHashSet<wavepass_ir::Md> {
    let undefined: rustc_hash::FxHashSet<_> =
        module.all_metadata().filter(|&md| matches!(module[md], Metadata::Pending)).collect();
    let mut held: Vec<_> = module.named_metadata.values().flatten().copied().collect();
    held.extend(module.all_metadata().flat_map(|md| module.md_operands(md)).flatten());
    for global in module.globals().collect::<Vec<_>>() {
        module.retain_attachments(global, |_, md| !undefined.contains(&md));
    }
    for inst in module.insts_since(0) {
        module.retain_attachments(inst, |_, md| !undefined.contains(&md));
        module[inst].loc.take_if(|loc| undefined.contains(loc));
        for record in module.records(inst) {
            let record = &module[record];
            held.extend([record.variable, record.expression, record.loc]);
        }
        let named: Vec<_> =
            module.operands(inst).iter().filter_map(|&value| module.as_metadata(value)).collect();
        let is_droppable = matches!(
            module.called_intrinsic(inst),
            Some(
                Intrinsic::DBG_VALUE
                    | Intrinsic::DBG_DECLARE
                    | Intrinsic::DBG_ASSIGN
                    | Intrinsic::DBG_LABEL
                    | Intrinsic::EXPERIMENTAL_NOALIAS_SCOPE_DECL
            )
        );
        if is_droppable && named.iter().any(|md| undefined.contains(md)) {
            module.erase_inst(inst);
        } else {
            held.extend(named);
        }
    }
    held.into_iter().filter(|md| undefined.contains(md)).collect()
}
