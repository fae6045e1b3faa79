//! Removes debug info, and nothing that the optimiser reads.

use rustc_hash::FxHashMap;
use wavepass_ir::{
    Function, Inst, Md, MdKind, Module, NodeKind, NodeParts, Variable, Visit, depth_first,
};

/// Returns whether there was any. The module flags that give its version stay.
pub fn strip_debug_info(module: &mut Module) -> bool {
    let mut lists = std::mem::take(&mut module.named_metadata);
    let count = lists.len();
    lists.retain(|&name, _| {
        !module[name].starts_with(b"llvm.dbg.") && &module[name] != b"llvm.gcov"
    });
    let mut changed = lists.len() < count;
    module.named_metadata = lists;

    for function in module.functions().collect::<Vec<Function>>() {
        changed |= strip_function_debug_info(module, function);
    }
    for variable in module.variables().collect::<Vec<Variable>>() {
        changed |= module.attachment(variable, MdKind::DBG).is_some();
        module.set_attachment(variable, MdKind::DBG, None);
    }
    changed
}

/// Returns whether the function had a subprogram or a location.
pub fn strip_function_debug_info(module: &mut Module, function: Function) -> bool {
    let mut changed = module.subprogram(function).is_some();
    module.set_attachment(function, MdKind::DBG, None);

    let allocation_site = module.find_md_kind("heapallocsite");
    let is_stripped = |kind| kind == MdKind::ASSIGN_ID || Some(kind) == allocation_site;
    let has_debug_info = |&inst: &Inst| {
        module[inst].loc.is_some()
            || module
                .attachments(inst)
                .iter()
                .any(|&(kind, _)| kind == MdKind::LOOP || is_stripped(kind))
            || module.records(inst).next().is_some()
    };
    let mut loops = FxHashMap::default();
    for inst in module.function_insts(function).filter(has_debug_info).collect::<Vec<_>>() {
        changed |= module[inst].loc.take().is_some();
        module.erase_records(inst);
        module.retain_attachments(inst, |kind, _| !is_stripped(kind));
        if let Some(id) = module.attachment(inst, MdKind::LOOP) {
            let stripped = *loops.entry(id).or_insert_with(|| without_locations(module, id));
            module.set_attachment(inst, MdKind::LOOP, stripped);
        }
    }
    changed
}

/// A loop's properties without the locations in them, or `None` if they held nothing else.
fn without_locations(module: &mut Module, id: Md) -> Option<Md> {
    let is_tuple = |md: &Md| module.node_kind(*md) == Some(NodeKind::Tuple);
    let parts = |md| module.md_operands(md).iter().flatten().copied().filter(is_tuple);
    let inner_first: Vec<Md> = depth_first([id], parts).filter_map(Visit::left).collect();

    let mut replacements: FxHashMap<Md, Option<Md>> = FxHashMap::default();
    for node in inner_first {
        let replacement = |md: Md| match module.node_kind(md) {
            Some(NodeKind::Location) => None,
            _ => replacements.get(&md).copied().unwrap_or(Some(md)),
        };
        let is_loop = node == id || module.md_operand(node, 0) == Some(node);
        let old = module.md_operands(node).get(usize::from(is_loop)..).unwrap_or_default();
        let kept: Vec<Option<Md>> = old
            .iter()
            .filter_map(|&md| md.map_or(Some(None), |md| replacement(md).map(Some)))
            .collect();
        if kept != old {
            let parts = NodeParts { kind: NodeKind::Tuple, operands: &kept, scalars: &[] };
            let new = (!kept.is_empty()).then(|| match is_loop {
                true => module.md_self_referential(&kept),
                false => module.md_node(parts, module.is_distinct(node)),
            });
            replacements.insert(node, new);
        }
    }
    replacements.get(&id).copied().unwrap_or(Some(id))
}
