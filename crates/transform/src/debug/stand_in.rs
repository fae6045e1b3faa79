//! Describes variables by a value of another type that has taken the place of theirs.

use wavepass_analysis::available::reinterpreting_cast;
use wavepass_ir::expression::{DEREF, FRAGMENT, STACK_VALUE, appended};
use wavepass_ir::{CastOp, DomTree, Field, Inst, Module, Record, Value};

use super::expressions::{convert, is_implicit};
use super::{replace_record_value, salvage_debug_info};

/// Lets `new`, which is there from `since` on, describe what `source` does.
pub fn describe_by(m: &mut Module, dominators: &DomTree, source: Inst, new: Value, since: Inst) {
    let old = Value::from(source);
    if !m.is_used_by_metadata(old) {
        return;
    }
    let (from, to) = (m.ty(old), m.ty(new));
    let widths = m.int_bits(from).zip(m.int_bits(to));
    let is_address =
        matches!(reinterpreting_cast(m, from, to), Some(CastOp::PtrToInt | CastOp::IntToPtr));
    if widths.is_none() && from != to && !is_address {
        return;
    }
    let mut is_stranded = false;
    for record in m.records_using(old) {
        let Some(at) = m.record_inst(record) else { continue };
        if new.as_inst().is_some() && at == since && m.next_inst(source) == Some(since) {
            m.remove_record(record);
            m.insert_record(record, m.after(since));
        } else if new.as_inst().is_some() && !dominators.dominates_inst(m, since, at) {
            is_stranded = true;
            continue;
        }
        if let Some((from, to)) = widths.filter(|(from, to)| from > to) {
            let Some(signed) = is_signed(m, record) else { continue };
            let elements = m.expression_elements(m[record].expression);
            let is_address =
                !is_implicit(elements) && elements.first().is_some_and(|&first| first != FRAGMENT);
            let mark: &[u64] = if is_implicit(elements) { &[] } else { &[STACK_VALUE] };
            let added =
                [&[DEREF][..usize::from(is_address)], &convert(to, from, signed), mark].concat();
            let elements = appended(elements, &added);
            let expression = m.expression(&elements);
            m.edit_record(record, |data| data.expression = expression);
        }
        replace_record_value(m, record, old, new);
    }
    if is_stranded {
        salvage_debug_info(m, source);
    }
}

/// Whether the type of a variable is a signed integer, if it is an integer.
fn is_signed(m: &Module, record: Record) -> Option<bool> {
    match m.scalar_field(m.field(m[record].variable, Field::Type)?, Field::Encoding) {
        5 | 6 => Some(true),
        7 | 8 => Some(false),
        _ => None,
    }
}
