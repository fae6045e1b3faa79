//! Makes the module of one partition.

use rustc_hash::FxHashSet;
use wavepass_ir::{Function, Global, Linkage, Module};
use wavepass_pipeline::Message;

use super::{Graph, Partition, quoted};

/// A copy of `whole` that defines only the functions of `partition`. Variables that all parts
/// can see are defined in the first.
pub fn extract(
    whole: &Module,
    graph: &Graph,
    partition: &Partition,
    is_first: bool,
) -> Result<Module, Message> {
    let own: FxHashSet<Function> =
        partition.members.iter().map(|it| graph.nodes[it.0].function).collect();
    let mut m = whole.clone();
    for function in whole.definitions().filter(|it| !own.contains(it)) {
        m.delete_body(function);
        m.global_mut(function).comdat = None;
    }
    let is_local = |global: Global| whole.global(global).linkage.is_local();
    for variable in whole.variables() {
        if !is_first && !is_local(variable.into()) && !whole.is_declaration(variable) {
            m.set_initializer(variable, None);
            m.set_linkage(variable, Linkage::External);
            m.global_mut(variable).comdat = None;
        }
    }

    let locals = whole.variables().map(Global::from).filter(|&it| is_local(it));
    let optional: Vec<Global> = locals.chain(whole.aliases().map(Global::from)).collect();
    optional.iter().for_each(|&global| m.remove_dead_constant_users(global));
    for global in optional {
        if m.is_unused(global) {
            m.erase_global(global);
        }
    }
    check_aliases(&m)?;
    Ok(m)
}

fn check_aliases(m: &Module) -> Result<(), Message> {
    for alias in m.aliases().chain(m.ifuncs()) {
        let target = m.strip_in_bounds_offsets(m.operand(alias, 0)).as_global();
        if let Some(target) = target.filter(|&it| m.is_declaration(it)) {
            let (name, target) = (quoted(m, alias), quoted(m, target));
            return Err(Message::new(format!(
                "a part needs the alias {name}, but does not define {target}"
            ))
            .with_hint(format!("LLVM 22 fails here too; use {target} in place of the alias"))
            .at(m.origin(alias)));
        }
    }
    Ok(())
}
