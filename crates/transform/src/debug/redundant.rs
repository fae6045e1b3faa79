//! Removing debug records that add nothing.

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_ir::{Block, Field, Md, Module, Record, RecordKind, expression};

/// Erases each `#dbg_value` that is overridden before the next instruction, or that repeats what
/// the block has said already. True if there was one.
pub fn remove_redundant_records(module: &mut Module, block: Block) -> bool {
    let mut changed = false;
    for find in [overridden, repeated] {
        for record in if module.has_records() { find(module, block) } else { vec![] } {
            module.erase_record(record);
            changed = true;
        }
    }
    changed
}

/// A variable in one inlined copy of its function.
fn instance(module: &Module, record: Record) -> (Md, Option<Md>) {
    (module[record].variable, module.field(module[record].loc, Field::InlinedAt))
}

fn describes_value(module: &Module, record: Record) -> bool {
    matches!(module[record].kind, RecordKind::Value | RecordKind::Assign)
}

fn overridden(module: &Module, block: Block) -> Vec<Record> {
    let (mut found, mut later) = (Vec::new(), FxHashSet::default());
    for inst in module.insts(block) {
        later.clear();
        for record in module.records(inst).rev() {
            let part = expression::fragment(module.expression_elements(module[record].expression));
            if module[record].kind == RecordKind::Label {
                later.clear();
            } else if describes_value(module, record)
                && !later.insert((instance(module, record), part))
                && module[record].kind == RecordKind::Value
            {
                found.push(record);
            }
        }
    }
    found
}

fn repeated(module: &Module, block: Block) -> Vec<Record> {
    let mut latest = FxHashMap::default();
    let records = module.insts(block).flat_map(|inst| module.records(inst));
    let repeats = |&record: &Record| {
        let data = &module[record];
        let said = (data.kind == RecordKind::Value).then(|| (data.place.values(), data.expression));
        describes_value(module, record)
            && latest.insert(instance(module, record), said) == Some(said)
            && said.is_some()
    };
    records.filter(repeats).collect()
}
