//! The `!prof` weights of branches, switches and selects.

pub use wavepass_analysis::branch_weights;
use wavepass_ir::{Inst, MdKind, Module, Type};

/// Scales the weights to fit 32 bits. If all are zero, the attachment is dropped.
pub fn set_branch_weights(module: &mut Module, inst: Inst, weights: &[u64]) {
    match weights.iter().any(|&weight| weight > 0) {
        true => keep_branch_weights(module, inst, weights),
        false => module.set_attachment(inst, MdKind::PROF, None),
    }
}

/// The same, even if all are zero.
pub fn keep_branch_weights(module: &mut Module, inst: Inst, weights: &[u64]) {
    write_branch_weights(module, inst, weights, false);
}

/// Whether the weights come from `llvm.expect`, and not from a profile.
pub fn are_weights_expected(module: &Module, inst: Inst) -> bool {
    let origin = module.attachment(inst, MdKind::PROF).and_then(|it| module.md_operand(it, 1));
    origin.is_some_and(|origin| module.md_text(origin).is_some())
}

/// As [`keep_branch_weights`], and says whether they [are expected](are_weights_expected).
pub fn write_branch_weights(module: &mut Module, inst: Inst, weights: &[u64], expected: bool) {
    let shift =
        weights.iter().max().map_or(0, |largest| 32u32.saturating_sub(largest.leading_zeros()));
    let mut operands = vec![Some(module.md_string("branch_weights"))];
    operands.extend(expected.then(|| Some(module.md_string("expected"))));
    operands.extend(weights.iter().map(|weight| Some(module.md_int(Type::I32, weight >> shift))));
    let profile = module.md_tuple(&operands);
    module.set_attachment(inst, MdKind::PROF, Some(profile));
}
