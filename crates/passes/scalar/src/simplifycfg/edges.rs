//! Small edits and questions that many rules share.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use wavepass_analysis::pattern::{Inspect, find};
use wavepass_ir::{ApInt, Block, Builder, CastOp, Inst, Intrinsic, MdKind, Module, Op, Value};
use wavepass_transform::{branch_weights, erase_if_dead};

pub(super) type Insts = SmallVec<[Inst; 8]>;
pub(super) type Blocks = SmallVec<[Block; 8]>;

/// Each block once, in order of first appearance.
pub(super) fn distinct(blocks: impl Iterator<Item = Block>) -> Blocks {
    let mut seen = FxHashSet::default();
    blocks.filter(|&block| seen.insert(block)).collect()
}

/// Erases a branch or a switch that has been replaced, and its condition if that is dead now.
pub(super) fn erase_terminator(m: &mut Module, terminator: Inst) {
    let condition = m.operand(terminator, 0);
    m.erase_inst(terminator);
    erase_if_dead(m, condition);
}

/// The instructions of `block` before its terminator.
pub(super) fn body(m: &Module, block: Block) -> impl DoubleEndedIterator<Item = Inst> + Clone {
    let mut insts = m.insts(block);
    insts.next_back();
    insts
}

/// The calls of `llvm.assume` in `block`, and the instructions there that nothing else needs.
pub(super) fn only_for_assumptions(m: &Module, block: Block) -> FxHashSet<Inst> {
    let mut found = FxHashSet::default();
    for inst in body(m, block).rev() {
        if m.called_intrinsic(inst) == Some(Intrinsic::ASSUME)
            || !m.may_have_side_effects(inst) && m.inst_users(inst).all(|it| found.contains(&it))
        {
            found.insert(inst);
        }
    }
    found
}

/// A select on the condition of `branch`, right before it and with its weights.
pub(super) fn select_at(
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

/// An integer constant, or the address that a constant pointer has.
pub(super) fn case_number(m: &Module, constant: Value) -> Option<ApInt> {
    match m.address_space(m.ty(constant)) {
        None => m.as_int(constant).cloned(),
        Some(space) if m.data_layout.is_unstable(space) || !constant.is_constant() => None,
        Some(_) if m.is_null(constant) => Some(ApInt::zero(m.width(constant))),
        Some(_) => {
            find!(m, constant, inttoptr(int(address)) => address.zext_or_trunc(m.width(constant)))
        }
    }
}

/// `value` as a switch can test it.
pub(super) fn as_integer(builder: &mut Builder, value: Value) -> Value {
    match builder.ty(value) {
        ty if builder.is_ptr(ty) => {
            builder.cast(CastOp::PtrToInt, value, builder.int_ptr_type(ty), "magicptr")
        }
        _ => value,
    }
}

/// Whether the weights say that successor `index` is nearly always taken.
pub(super) fn is_likely(m: &Module, branch: Inst, index: usize) -> bool {
    let weights =
        branch_weights(m, branch).filter(|_| m.attachment(branch, MdKind::UNPREDICTABLE).is_none());
    weights.is_some_and(|weights| {
        weights[index] > 0 && weights[index] >= weights[1 - index].saturating_mul(99)
    })
}

/// Stands in for a block that only ever branches to itself.
pub(super) fn endless_loop(m: &mut Module, beside: Block) -> Option<Block> {
    let block = m.add_block(m.function_of(beside)?, "infloop", None);
    m.build_raw(wavepass_ir::Position::End(block)).jump(block);
    Some(block)
}
