//! Divides the callee's profile counts between the copy and what is left of the original.

use wavepass_ir::{Inst, Md, MdKind, Module, Type};

use super::{Copy, Site};

pub(super) fn divide_counts(m: &mut Module, Site { call, callee, .. }: Site, copy: &Copy) {
    let entry =
        m.attachment(callee, MdKind::PROF).filter(|&it| label(m, it) == b"function_entry_count");
    let Some((entry, total)) = entry.and_then(|it| Some((it, number(m, it, 1)?))) else { return };
    if total == 0 || total == u64::MAX {
        return;
    }
    let taken = sampled_count(m, call).unwrap_or(0).min(total);
    copy.pairs.iter().for_each(|&(_, new)| scale(m, new, taken, total));
    if taken > 0 {
        let mut operands = m.md_operands(entry).to_vec();
        operands[1] = Some(m.md_int(Type::I64, total - taken));
        let entry = m.md_tuple(&operands);
        m.set_attachment(callee, MdKind::PROF, Some(entry));
        copy.pairs.iter().for_each(|&(old, _)| scale(m, old, total - taken, total));
    }
}

fn label(m: &Module, node: Md) -> &[u8] {
    m.md_operand(node, 0).and_then(|it| m.md_text(it)).unwrap_or_default()
}

fn number(m: &Module, node: Md, index: usize) -> Option<u64> {
    m.md_as_int(m.md_operand(node, index)?)?.to_u64()
}

/// How often `call` ran. Only a sampled profile says so on the call itself.
fn sampled_count(m: &Module, call: Inst) -> Option<u64> {
    let format = m.md_operand(m.md_operand(m.module_flag("ProfileSummary")?, 0)?, 1)?;
    let counts =
        m.attachment(call, MdKind::PROF).filter(|_| m.md_text(format) == Some(b"SampleProfile"))?;
    number(m, counts, if label(m, counts) == b"VP" { 2 } else { 1 })
}

/// Multiplies the counts on `inst`, if it is a call, by `part / whole`.
fn scale(m: &mut Module, inst: Inst, part: u64, whole: u64) {
    let Some(counts) =
        m.attachment(inst, MdKind::PROF).filter(|_| m[inst].op.call_site().is_some())
    else {
        return;
    };
    let mut operands = m.md_operands(counts).to_vec();
    // A value profile alternates keys and counts.
    let (first, ty) = match label(m, counts) {
        b"VP" => (2, Type::I64),
        b"branch_weights" if operands.len() == 2 => (1, Type::I32),
        _ => return,
    };
    for index in (first..operands.len()).step_by(2) {
        if let Some(count) = number(m, counts, index).filter(|&it| it != u64::MAX) {
            let scaled = u128::from(count) * u128::from(part) / u128::from(whole);
            operands[index] = Some(m.md_int(ty, scaled as u64));
        }
    }
    let counts = m.md_tuple(&operands);
    m.set_attachment(inst, MdKind::PROF, Some(counts));
}
