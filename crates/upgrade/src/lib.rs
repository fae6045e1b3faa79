//! Brings old IR up to date, as LLVM 22 does when it reads text or bitcode.
//! Internal to wavepass: nothing here is a stable interface.
//!
//! LLVM upgrades old attributes, loop hints and data layouts only in bitcode, so that reader does
//! it. Of the CPU targets' old intrinsics, only those that need a new name are upgraded.

mod amdgcn;
mod annotations;
mod arguments;
mod call;
mod debug;
mod generic;
mod intrinsics;
mod module_flags;
mod newer;
mod nvvm;

use wavepass_ir::{Inst, MdKind, Module, Origin, Type};

pub use self::intrinsics::undeclared_call;
pub use self::newer::{NewerTriple, newer_triple, restore_attribute_values};

#[derive(Debug)]
pub struct UpgradeError {
    pub message: String,
    pub origin: Origin,
}

impl UpgradeError {
    fn about(name: &[u8], problem: &str, origin: Origin) -> Self {
        Self { message: format!("`@{}` {problem}", String::from_utf8_lossy(name)), origin }
    }
}

/// What a module was read from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    Text,
    Bitcode,
}

/// Runs once every name is resolved.
pub fn module(module: &mut Module, source: Source) -> Result<(), UpgradeError> {
    for inst in module.insts_since(0) {
        upgrade_alias_tag(module, inst);
    }
    intrinsics::upgrade(module, source)?;
    module_flags::upgrade(module);
    annotations::upgrade(module);
    if source == Source::Text {
        trim_section_names(module);
    }
    module_flags::spread_branch_protection(module);
    Ok(())
}

/// Gives an alias tag from before struct paths, which was just a type, the form of an access.
fn upgrade_alias_tag(module: &mut Module, inst: Inst) {
    let Some(tag) = module.attachment(inst, MdKind::TBAA) else { return };
    let is_node =
        |index| module.md_operand(tag, index).is_some_and(|md| module.as_node(md).is_some());
    let (ty, immutable) = match *module.md_operands(tag) {
        [] => return,
        [_, _, _, ..] if is_node(0) => return,
        [name, parent, immutable] => (module.md_tuple(&[name, parent]), Some(immutable)),
        _ => (tag, None),
    };
    let offset = module.null(Type::I64);
    let mut access = vec![Some(ty), Some(ty), Some(module.md_value(offset))];
    access.extend(immutable);
    let access = module.md_tuple(&access);
    module.set_attachment(inst, MdKind::TBAA, Some(access));
}

fn trim_section_names(module: &mut Module) {
    for variable in module.variables().collect::<Vec<_>>() {
        let section = module.global(variable).section.map(|section| &module[section]);
        if let Some(section) = section.filter(|name| name.starts_with(b"__DATA, __objc_catlist")) {
            let parts: Vec<_> =
                section.split(|&byte| byte == b',').map(<[u8]>::trim_ascii).collect();
            module.global_mut(variable).section = Some(module.symbol(parts.join(&b',')));
        }
    }
}
