//! The `!prof` weights of branches, switches and selects.

use wavepass_ir::{Inst, MdKind, Module, Op, Type};

/// One weight for each successor, or for each side of a select.
pub fn branch_weights(module: &Module, inst: Inst) -> Option<Vec<u64>> {
    let (kind, rest) = module.md_operands(module.attachment(inst, MdKind::PROF)?).split_first()?;
    let weights: Vec<u64> =
        rest.iter().filter_map(|&weight| module.md_as_int(weight?)?.to_u64()).collect();
    let expected = if module[inst].op == Op::Select { 2 } else { module.successor_count(inst) };
    (module.md_text((*kind)?)? == b"branch_weights" && weights.len() == expected).then_some(weights)
}

/// Scales the weights to fit 32 bits. If all are zero, the attachment is dropped.
pub fn set_branch_weights(module: &mut Module, inst: Inst, weights: &[u64]) {
    match weights.iter().any(|&weight| weight > 0) {
        true => keep_branch_weights(module, inst, weights),
        false => module.set_attachment(inst, MdKind::PROF, None),
    }
}

/// The same, even if all are zero.
pub fn keep_branch_weights(module: &mut Module, inst: Inst, weights: &[u64]) {
    let shift =
        weights.iter().max().map_or(0, |largest| 32u32.saturating_sub(largest.leading_zeros()));
    let mut operands = vec![Some(module.md_string("branch_weights"))];
    operands.extend(weights.iter().map(|weight| Some(module.md_int(Type::I32, weight >> shift))));
    let profile = module.md_tuple(&operands);
    module.set_attachment(inst, MdKind::PROF, Some(profile));
}
