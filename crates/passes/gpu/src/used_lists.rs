//! Edits `llvm.used` and `llvm.compiler.used`.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use wavepass_ir::{CastOp, Linkage, Module, Type, Value, Variable};

pub(crate) const USED: &str = "llvm.used";
pub(crate) const COMPILER_USED: &str = "llvm.compiler.used";

type Entries = IndexSet<Value, FxBuildHasher>;

fn find(m: &Module, name: &str) -> Option<(Variable, Entries)> {
    let list = m.find_global(name)?.value().as_variable().filter(|&it| m.is_unused(it))?;
    let entries = m.initializer(list).map_or(&[][..], |it| m.operands(it));
    Some((list, entries.iter().copied().collect()))
}

fn add_list(m: &mut Module, name: &str, entries: Entries, pointer: Type, space: u32) -> Variable {
    let entries: Vec<Value> = entries.into_iter().collect();
    let ty = m.array_type(pointer, entries.len() as u64);
    let (list, array) = (m.add_variable(name, ty, space), m.const_aggregate(ty, &entries));
    m.set_linkage(list, Linkage::Appending);
    m.set_initializer(list, Some(array));
    m.global_mut(list).section = Some(m.symbol("llvm.metadata"));
    list
}

/// The list moves to the end of the module.
pub(crate) fn append(m: &mut Module, name: &str, global: Value) {
    let old = find(m, name).inspect(|&(list, _)| m.erase_global(list));
    let (mut entries, flat) = (old.map(|(_, entries)| entries).unwrap_or_default(), m.ptr_type(0));
    entries.insert(global);
    let to_flat =
        |it| if m.ty(it) == flat { it } else { m.const_cast(CastOp::AddrSpaceCast, it, flat) };
    let entries = entries.into_iter().map(to_flat).collect();
    add_list(m, name, entries, flat, m.data_layout.globals_address_space());
}

/// Takes variables off both lists.
pub(crate) fn remove(m: &mut Module, is_unwanted: &dyn Fn(Variable) -> bool) {
    for name in [USED, COMPILER_USED] {
        let Some((old, mut entries)) = find(m, name) else { continue };
        entries.retain(|&it| !m.strip_pointer_casts(it).as_variable().is_some_and(is_unwanted));
        if let Some(&first) = entries.first() {
            let new =
                add_list(m, "", entries, m.ty(first), m.address_space(m.ty(old)).unwrap_or(0));
            m.move_variable(new, Some(old));
            m.global_mut(new).section = m.global(old).section;
            m.take_name(new, old);
        }
        m.erase_global(old);
    }
}
