//! Erasing and merging whole blocks.

use smallvec::SmallVec;
use wavepass_ir::{Block, Inst, Intrinsic, Module, Op, Position};

use super::{fold_single_entry_phis, remove_predecessor};

/// Erases blocks that only each other lead to. Their values become poison.
pub fn erase_dead_blocks(module: &mut Module, dead: &[Block]) {
    for &block in dead {
        for successor in module.successors(block).collect::<SmallVec<[Block; 4]>>() {
            remove_predecessor(module, successor, block);
        }
        while let Some(last) = module.last_inst(block) {
            module.erase_records(last);
            module.erase_inst(last);
        }
    }
    for &block in dead {
        module.erase_block(block);
    }
}

/// The convergence token that must come before any other convergent operation of `block`.
pub fn leading_token(module: &Module, block: Block) -> Option<Inst> {
    module.insts(block).find(|&inst| module.is_convergent(inst)).filter(|&first| {
        matches!(
            module.called_intrinsic(first),
            Some(
                Intrinsic::EXPERIMENTAL_CONVERGENCE_ENTRY
                    | Intrinsic::EXPERIMENTAL_CONVERGENCE_LOOP
            )
        )
    })
}

/// Appends `block` to its only predecessor, if that leads nowhere else. True if it did.
pub fn merge_into_predecessor(module: &mut Module, block: Block) -> bool {
    let Some(predecessor) = module.unique_predecessor(block).filter(|&other| other != block) else {
        return false;
    };
    let branch = module.terminator(predecessor);
    let can_merge = matches!(module[branch].op, Op::Br | Op::Switch | Op::IndirectBr)
        && module.unique_successor(predecessor) == Some(block)
        && module.block_address_of(block).is_none()
        && !module.phis(block).any(|phi| module.operands(phi).contains(&phi.into()));
    let displaces_token = || {
        leading_token(module, block).is_some()
            && module.insts(predecessor).any(|inst| module.is_convergent(inst))
    };
    if !can_merge || displaces_token() {
        return false;
    }
    fold_single_entry_phis(module, block);
    module.replace_all_uses(block, predecessor);
    module.erase_inst(branch);
    module.splice(Position::End(predecessor), module.block_start(block), None);
    if !module.has_name(predecessor) {
        module.take_name(predecessor, block);
    }
    module.erase_block(block);
    true
}
