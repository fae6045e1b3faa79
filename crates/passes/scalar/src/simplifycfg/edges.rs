//! Small edits and questions that many rules share.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use wavepass_ir::{Block, Builder, CastOp, Inst, Intrinsic, Module, Value};
pub(super) use wavepass_transform::{body, case_number, erase_terminator, is_likely, select_at};

pub(super) type Insts = SmallVec<[Inst; 8]>;
pub(super) type Blocks = SmallVec<[Block; 8]>;

/// Each block once, in order of first appearance.
pub(super) fn distinct(blocks: impl Iterator<Item = Block>) -> Blocks {
    let mut seen = FxHashSet::default();
    blocks.filter(|&block| seen.insert(block)).collect()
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

/// `value` as a switch can test it.
pub(super) fn as_integer(builder: &mut Builder, value: Value) -> Value {
    match builder.ty(value) {
        ty if builder.is_ptr(ty) => {
            builder.cast(CastOp::PtrToInt, value, builder.int_ptr_type(ty), "magicptr")
        }
        _ => value,
    }
}

/// Stands in for a block that only ever branches to itself.
pub(super) fn endless_loop(m: &mut Module, beside: Block) -> Option<Block> {
    let block = m.add_block(m.function_of(beside)?, "infloop", None);
    m.build_raw(wavepass_ir::Position::End(block)).jump(block);
    Some(block)
}
