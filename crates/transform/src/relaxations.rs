//! `!mmra`: tags, each a prefix and a suffix, that let an operation ignore the ordering of those
//! that have the prefix with other suffixes.

use wavepass_ir::{Inst, Md, MdKind, Module};

fn prefix(module: &Module, tag: Md) -> Option<&[u8]> {
    module.md_text(module.md_operand(tag, 0)?)
}

/// A lone tag is written without a list around it.
fn tags(module: &Module, inst: Inst) -> Vec<Md> {
    match module.attachment(inst, MdKind::MMRA) {
        Some(tag) if prefix(module, tag).is_some() => vec![tag],
        Some(list) => module.md_operands(list).iter().flatten().copied().collect(),
        None => Vec::new(),
    }
}

pub fn have_same_relaxations(module: &Module, a: Inst, b: Inst) -> bool {
    let (a, b) = (tags(module, a), tags(module, b));
    a.iter().all(|tag| b.contains(tag)) && b.iter().all(|tag| a.contains(tag))
}

/// Leaves `kept` ordered with all that either instruction was ordered with.
pub(crate) fn combine(module: &mut Module, kept: Inst, replaced: Inst) {
    if [kept, replaced].iter().all(|&inst| module.attachment(inst, MdKind::MMRA).is_none()) {
        return;
    }
    let both = [replaced, kept].map(|inst| tags(module, inst));
    let is_shared = |&&tag: &&Md| {
        both.iter().all(|tags| tags.iter().any(|&it| prefix(module, it) == prefix(module, tag)))
    };
    let shared: Vec<_> = both.iter().flatten().filter(is_shared).map(|&tag| Some(tag)).collect();
    let list = module.md_tuple(&shared);
    module.set_attachment(kept, MdKind::MMRA, Some(list));
}
