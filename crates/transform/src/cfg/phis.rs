//! Keeping phis in step with the edges into their block.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use wavepass_ir::{Block, Inst, Module, Value};

type Phis = SmallVec<[Inst; 8]>;

/// Tells the phis of `block` that one edge from `from` is going away. A phi that is left with one
/// value is replaced by it.
pub fn remove_predecessor(module: &mut Module, block: Block, from: Block) {
    for phi in module.phis(block).collect::<Phis>() {
        if let Some(index) = module.incoming_index(phi, from) {
            module.remove_incoming(phi, index);
        }
        if let Some(value) = module.uniform_incoming(phi) {
            replace_phi(module, phi, value);
        }
    }
}

/// As [`remove_predecessor`], but every phi stays, even with one entry or none.
pub fn remove_predecessor_keeping_phis(module: &mut Module, block: Block, from: Block) {
    for phi in module.phis(block).collect::<Phis>() {
        if let Some(index) = module.incoming_index(phi, from) {
            module.remove_incoming(phi, index);
        }
    }
}

/// A phi that merges only itself is left to become poison.
fn replace_phi(module: &mut Module, phi: Inst, value: Value) {
    module.replace_all_uses(phi, value);
    module.erase_inst(phi);
}

/// Replaces each phi of a block that has one predecessor by its value. True if there was one.
pub fn fold_single_entry_phis(module: &mut Module, block: Block) -> bool {
    let phis: Phis = module.phis(block).collect();
    for &phi in &phis {
        replace_phi(module, phi, module.operands(phi).first().copied().unwrap_or(phi.into()));
    }
    !phis.is_empty()
}

/// Of phis with the same entries in the same order, keeps the first. True if any went.
pub fn remove_duplicate_phis(module: &mut Module, block: Block) -> bool {
    let mut changed = false;
    while module.phis(block).nth(1).is_some() {
        let mut first_with: FxHashMap<_, Inst> = FxHashMap::default();
        let duplicates: Vec<(Inst, Inst)> = (module.phis(block))
            .filter_map(|phi| {
                let entries: SmallVec<[_; 4]> = module.incoming(phi).collect();
                let first =
                    *first_with.entry((module.ty(phi), module[phi].flags, entries)).or_insert(phi);
                (first != phi).then_some((phi, first))
            })
            .collect();
        if duplicates.is_empty() {
            break;
        }
        for (phi, first) in duplicates {
            replace_phi(module, phi, first.into());
        }
        changed = true;
    }
    changed
}

/// Gives the phis of `block` an entry for `from`, with the values that `like` brings.
pub fn add_edge(m: &mut Module, block: Block, from: Block, like: Block) {
    for phi in m.phis(block).collect::<Vec<_>>() {
        m.incoming_value(phi, like).into_iter().for_each(|value| m.add_incoming(phi, value, from));
    }
}

/// In each phi of `block`, makes the first entry for `old` one for `new`.
pub fn redirect_one_entry(m: &mut Module, block: Block, old: Block, new: Block) {
    for phi in m.phis(block).collect::<Phis>() {
        if let Some(entry) = m.incoming_index(phi, old) {
            m.set_incoming_block(phi, entry, new);
        }
    }
}
