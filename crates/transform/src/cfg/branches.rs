//! Small edits and questions for rules that replace a branch.

use wavepass_ir::{Block, Inst, MdKind, Module, Op, Value};

use super::branch_weights;
use crate::erase_if_dead;

/// Erases a branch or a switch that has been replaced, and its condition if that is dead now.
pub fn erase_terminator(m: &mut Module, terminator: Inst) {
    let condition = m.operand(terminator, 0);
    m.erase_inst(terminator);
    erase_if_dead(m, condition);
}

/// The instructions of `block` before its terminator.
pub fn body(m: &Module, block: Block) -> impl DoubleEndedIterator<Item = Inst> + Clone {
    let mut insts = m.insts(block);
    insts.next_back();
    insts
}

/// A select on the condition of `branch`, right before it and with its weights.
pub fn select_at(
    m: &mut Module,
    branch: Inst,
    [yes, no]: [Value; 2],
    name: impl AsRef<[u8]>,
) -> Inst {
    let (condition, ty) = (m.operand(branch, 0), m.ty(yes));
    let select = m.build_at(branch).inst(Op::Select, ty, &[condition, yes, no], name);
    m.copy_attachments(select, branch, &[MdKind::PROF, MdKind::UNPREDICTABLE]);
    select
}

/// Whether the weights say that successor `index` is nearly always taken.
pub fn is_likely(m: &Module, branch: Inst, index: usize) -> bool {
    let weights =
        branch_weights(m, branch).filter(|_| m.attachment(branch, MdKind::UNPREDICTABLE).is_none());
    weights.is_some_and(|weights| {
        weights[index] > 0 && weights[index] >= weights[1 - index].saturating_mul(99)
    })
}
