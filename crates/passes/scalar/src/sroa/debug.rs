//! Describes the variables of a split alloca by its pieces.

use wavepass_ir::expression::*;
use wavepass_ir::{Field, Inst, Module, Place, Position, Record, RecordData, RecordKind};
use wavepass_transform::expressions::{with_fragment, without_fragment};
use wavepass_transform::{expressions, kill_record, variable_bits};

use super::assignments::Links;

/// A new alloca, and the bits of the old one that it holds.
pub(super) struct Piece {
    pub alloca: Inst,
    pub offset: u64,
    pub bits: u64,
}

pub(super) fn describe_pieces(
    module: &mut Module,
    links: &mut Links,
    alloca: Inst,
    pieces: &[Piece],
) {
    let records = module.records_using(alloca);
    for kind in [RecordKind::Declare, RecordKind::Value] {
        for &record in &records {
            if module[record].kind == kind && module[record].place == Place::Value(alloca.into()) {
                pieces.iter().for_each(|piece| describe_piece(module, alloca, record, piece));
            }
        }
    }
    for record in links.records(module, alloca) {
        pieces.iter().for_each(|piece| _ = track_piece(module, links, alloca, record, piece));
    }
}

/// The same for a `#dbg_assign`, which keeps its fragment apart from how to find the address.
fn track_piece(
    module: &mut Module,
    links: &mut Links,
    alloca: Inst,
    record: Record,
    piece: &Piece,
) -> Option<()> {
    let assignment = module[record]
        .assignment
        .as_ref()
        .filter(|it| it.address == Place::Value(alloca.into()))?;
    let (steps, of_value) = (
        module.expression_elements(assignment.address_expression),
        module.expression_elements(module[record].expression),
    );
    let together = fragment(of_value).map_or(steps.to_vec(), |part| with_fragment(steps, part));
    let together = piece_expression(module, record, &together, piece)?;
    let of_value =
        fragment(&together).map_or(of_value.to_vec(), |part| with_fragment(of_value, part));
    let data = RecordData { expression: module.expression(&of_value), ..module[record].clone() };
    let new =
        links.link(module, piece.alloca, data, piece.alloca.into(), without_fragment(&together));
    module.insert_record(new, module.after(piece.alloca));
    Some(())
}

fn describe_piece(module: &mut Module, alloca: Inst, record: Record, piece: &Piece) {
    let old = module.expression_elements(module[record].expression);
    let Some(elements) = piece_expression(module, record, old, piece) else { return };
    let instance = |record: Record| {
        (module[record].variable, module.field(module[record].loc, Field::InlinedAt))
    };
    let mut outdated = module.records_using(piece.alloca);
    outdated.retain(|other| {
        module[*other].kind != RecordKind::Assign && instance(*other) == instance(record)
    });
    outdated.into_iter().for_each(|other| module.erase_record(other));

    let (place, expression) = (Place::Value(piece.alloca.into()), module.expression(&elements));
    let data = RecordData { place, expression, assignment: None, ..module[record] };
    let new = module.add_record(data, Position::Before(alloca));
    // The address of a variable, as a value, means nothing once the variable is in pieces.
    if module[new].kind == RecordKind::Value && !elements.starts_with(&[DEREF]) {
        kill_record(module, new);
    }
}

/// The constant offset that an expression starts with, and the rest of it.
fn leading_offset(mut elements: &[u64]) -> Option<(i64, &[u64])> {
    let mut offset = 0i64;
    loop {
        let (step, rest) = match *elements {
            [] | [DEREF | DEREF_SIZE | FRAGMENT | EXTRACT_BITS_SEXT | EXTRACT_BITS_ZEXT, ..] => {
                return Some((offset, elements));
            }
            [PLUS_UCONST, bytes, ref rest @ ..] | [CONSTU, bytes, PLUS, ref rest @ ..] => {
                (bytes as i64, rest)
            }
            [CONSTU, bytes, MINUS, ref rest @ ..] => ((bytes as i64).wrapping_neg(), rest),
            _ => return None,
        };
        (offset, elements) = (offset.wrapping_add(step), rest);
    }
}

/// `None` if the piece holds nothing of the variable, or that cannot be said.
fn piece_expression(
    module: &Module,
    record: Record,
    elements: &[u64],
    piece: &Piece,
) -> Option<Vec<u64>> {
    let old_fragment = fragment(elements);
    let described = old_fragment.or_else(|| {
        Some(Fragment { offset: 0, size: variable_bits(module, module[record].variable)? })
    })?;
    let (offset, rest) = leading_offset(elements)?;
    let is_extract =
        |operation: &[u64]| matches!(operation[0], EXTRACT_BITS_SEXT | EXTRACT_BITS_ZEXT);
    let extract = operations(rest).find(|operation| is_extract(operation));

    // In bits from the start of the piece.
    let address = i128::from(offset) * 8 - i128::from(piece.offset);
    let start = address + extract.map_or(0, |extract| extract[1].into());
    let (from, to) = (start.max(0), (start + i128::from(described.size)).min(piece.bits.into()));
    let size = u64::try_from(to - from).ok().filter(|&size| size > 0)?;
    let part = Fragment { offset: described.offset.wrapping_add((from - start) as u64), size };

    let mut result = expressions::offset_by((address.max(0) as u64).div_ceil(8) as i64);
    let new_fragment = if part == described { old_fragment } else { Some(part) };
    let Some(new_fragment) = new_fragment else { return Some([&result, rest].concat()) };
    for operation in operations(rest).filter(|operation| operation[0] != FRAGMENT) {
        match *operation {
            [code, first, bits] if is_extract(operation) => {
                let first = u64::try_from(i128::from(first) + address.min(0)).ok();
                result.extend([
                    code,
                    first.filter(|_| bits <= new_fragment.size && old_fragment.is_none())?,
                    bits,
                ]);
            }
            _ => result.extend(operation),
        }
    }
    if extract.is_none() {
        result.extend([FRAGMENT, new_fragment.offset, new_fragment.size]);
    }
    Some(result)
}
