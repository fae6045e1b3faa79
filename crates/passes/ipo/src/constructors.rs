//! `llvm.global_ctors`, the list of the functions that run before all else.

use wavepass_ir::{Arrange, Constant, Function, Linkage, Module, Value};

/// Shows `is_done` each constructor with its priority, in the order in which they run, and takes
/// those that it accepts off the list. `None` if there are none.
pub fn remove_constructors(
    m: &mut Module,
    is_done: &mut dyn FnMut(&mut Module, u64, Function) -> bool,
) -> Option<()> {
    let list = m.find_global("llvm.global_ctors")?.value().as_variable()?;
    let array = m
        .definitive_initializer(list)
        .filter(|&it| m.constant(it) == Some(&Constant::Aggregate))?;
    let mut entries: Vec<Option<Value>> = m.operands(array).iter().copied().map(Some).collect();
    let mut constructors = Vec::new();
    for (index, &entry) in m.operands(array).iter().enumerate() {
        if let [priority, callee, ..] = *m.operands(entry)
            && !m.is_null(callee)
        {
            constructors.push((
                m.as_u64(priority)?,
                index,
                callee.as_function().filter(|&it| m.args(it).len() == 0)?,
            ));
        }
    }
    constructors.arrange_by_key(|&(priority, ..)| priority);
    for (priority, index, function) in constructors {
        entries[index].take_if(|_| is_done(m, priority, function));
    }
    let kept: Vec<Value> = entries.iter().flatten().copied().collect();
    if kept.len() == entries.len() {
        return None;
    }
    let ty = m.array_type(m.element_type(m.ty(array), 0)?, kept.len() as u64);
    let (shorter, array) =
        (m.add_variable("", ty, m.address_space(m.ty(list))?), m.const_aggregate(ty, &kept));
    m[shorter].constant = m[list].constant;
    m.set_linkage(shorter, Linkage::Appending);
    m.set_initializer(shorter, Some(array));
    m.move_variable(shorter, Some(list));
    m.take_name(shorter, list);
    m.replace_all_uses(list, shorter);
    m.erase_global(list);
    Some(())
}
