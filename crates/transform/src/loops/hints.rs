//! Edits a loop's `!llvm.loop` metadata.

use wavepass_analysis::{Cycle, Loops};
use wavepass_ir::{Md, MdKind, Module};

/// Drops the entries whose names start with `prefix`, and adds one.
pub fn replace_hints(
    m: &mut Module,
    loops: &Loops,
    cycle: Cycle,
    prefix: &str,
    entry: &[Option<Md>],
) {
    let is_replaced = |entry: &Option<Md>| {
        let name = entry.and_then(|it| m.md_text((*m.md_tuple_operands(it)?.first()?)?));
        name.is_some_and(|it| it.starts_with(prefix.as_bytes()))
    };
    let old = loops.metadata(m, cycle).into_iter().flat_map(|id| &m.md_operands(id)[1..]);
    let mut entries: Vec<_> = old.copied().filter(|it| !is_replaced(it)).collect();
    entries.push(Some(m.md_tuple(entry)));
    let id = m.md_self_referential(&entries);
    for latch in loops.latches(m, cycle).collect::<Vec<_>>() {
        m.set_attachment(m.terminator(latch), MdKind::LOOP, Some(id));
    }
}
