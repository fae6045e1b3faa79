//! The links between a store and the `#dbg_assign` records that describe it.

use wavepass_analysis::tracking::pointer_distance;
use wavepass_ir::expression::{FRAGMENT, Fragment, PLUS_UCONST, fragment};
use wavepass_ir::{Inst, Md, MdKind, Module, NodeDraft, NodeKind, Place, Record, Value};

use super::variable_bits;

/// Makes `merged` the assignment that all of `stores` were.
pub fn merge_assignment_ids(m: &mut Module, merged: Inst, stores: &[Inst]) {
    let ids: Vec<Md> =
        stores.iter().filter_map(|&it| m.attachment(it, MdKind::ASSIGN_ID)).collect();
    let Some((&kept, lost)) = ids.split_first() else { return };
    m.set_attachment(merged, MdKind::ASSIGN_ID, Some(kept));
    let function = stores.iter().find_map(|&it| m.function_of(it)).filter(|_| !lost.is_empty());
    for inst in function.into_iter().flat_map(|it| m.function_insts(it)).collect::<Vec<_>>() {
        if m.attachment(inst, MdKind::ASSIGN_ID).is_some_and(|id| lost.contains(&id)) {
            m.set_attachment(inst, MdKind::ASSIGN_ID, Some(kept));
        }
        for record in m.records(inst).collect::<Vec<_>>() {
            if m[record].assignment.as_ref().is_some_and(|it| lost.contains(&it.id)) {
                m.edit_record(record, |data| {
                    data.assignment.iter_mut().for_each(|it| it.id = kept)
                });
            }
        }
    }
}

/// Says that `write` no longer writes the `lost` bits: a start after `target`, and a count.
pub fn disown_bits(m: &mut Module, write: Inst, target: Value, lost: (i64, u64)) {
    let Some((id, function)) = m.attachment(write, MdKind::ASSIGN_ID).zip(m.function_of(write))
    else {
        return;
    };
    let records = m.function_insts(function).flat_map(|inst| m.records(inst));
    let linked: Vec<Record> =
        records.filter(|&it| m[it].assignment.as_ref().is_some_and(|it| it.id == id)).collect();
    let nothing = m.md_node(NodeDraft::new(NodeKind::AssignId).parts(), true);
    for record in linked {
        let orphan = match lost_part(m, record, target, lost) {
            Some(Fragment { size: 0, .. }) => continue,
            Some(part) => {
                let (mut data, whole) =
                    (m[record].clone(), m.expression_elements(m[record].expression));
                let bare = &whole[..whole.len() - fragment(whole).map_or(0, |_| 3)];
                let elements = [bare, &[FRAGMENT, part.offset, part.size]].concat();
                data.expression = m.expression(&elements);
                // The copy comes second.
                let copy = m.new_record(data);
                m.insert_record_before(copy, record);
                m.remove_record(record);
                m.insert_record_before(record, copy);
                copy
            }
            None => record,
        };
        let address =
            m[orphan].assignment.as_ref().and_then(|it| it.address.values().first().copied());
        let nowhere = address.map(|it| Place::Value(m.poison(m.ty(it))));
        m.edit_record(orphan, |data| {
            if let Some(assignment) = &mut data.assignment {
                assignment.id = nothing;
                assignment.address = nowhere.unwrap_or(assignment.address.clone());
            }
        });
    }
}

/// The part of the variable that lies in the lost bits. `None` if that may be all that `record` is about.
fn lost_part(
    m: &Module,
    record: Record,
    target: Value,
    (start, count): (i64, u64),
) -> Option<Fragment> {
    let assignment = m[record].assignment.as_ref()?;
    let own = fragment(m.expression_elements(m[record].expression))
        .or_else(|| Some(Fragment { offset: 0, size: variable_bits(m, m[record].variable)? }))?;
    let skipped = match *m.expression_elements(assignment.address_expression) {
        [] => 0,
        [PLUS_UCONST, bytes, ..] => i128::from(bytes),
        _ => return None,
    };
    let distance = i128::from(pointer_distance(m, *assignment.address.values().first()?, target)?);
    let first = (distance - skipped) * 8 + i128::from(start);
    let [first, end] =
        [first, first + i128::from(count)].map(|it| it.clamp(0, own.size.into()) as u64);
    (end - first < own.size)
        .then(|| Fragment { offset: own.offset.wrapping_add(first), size: end - first })
}
