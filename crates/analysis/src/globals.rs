//! What ties a global to others, or keeps it alive.

use rustc_hash::FxHashSet;
use wavepass_ir::{Comdat, Global, Module};

/// An alias is in the comdat of what it stands for.
pub fn comdat_of(m: &Module, mut global: Global) -> Option<Comdat> {
    while let Some(alias) = global.value().as_alias().filter(|&it| !m[it].is_ifunc) {
        let mut target = m.operand(alias, 0);
        while m.is_const_expr(target) {
            target = m.operand(target, 0);
        }
        global = target.as_global()?;
    }
    m.global(global).comdat
}

/// The members of `llvm.used` or `llvm.compiler.used`.
pub fn used_globals(m: &Module, list: &str) -> FxHashSet<Global> {
    let array = m.find_global(list).and_then(|it| m.initializer(it.value().as_variable()?));
    let entries = array.map_or(&[][..], |it| m.operands(it));
    entries.iter().filter_map(|&it| m.strip_pointer_casts(it).as_global()).collect()
}
