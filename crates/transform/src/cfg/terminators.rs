//! Replacing terminators by simpler ones.

use smallvec::SmallVec;
use wavepass_ir::{
    Block, Constant, Inst, IntPredicate, MdKind, Module, Op, Position, Value, Values,
};

use super::{branch_weights, remove_predecessor, set_branch_weights};
use crate::erase_if_dead;

/// Turns a terminator whose destination is known into a jump, and a switch with one case into a
/// branch: LLVM's `ConstantFoldTerminator`. True if anything changed.
pub fn fold_terminator(module: &mut Module, block: Block, erase_dead_condition: bool) -> bool {
    let terminator = module.terminator(block);
    let (target, mut changed) = match module[terminator].op {
        Op::Br => (branch_target(module, terminator), false),
        Op::Switch => switch_target(module, terminator),
        Op::IndirectBr => (indirect_target(module, terminator), false),
        _ => return false,
    };
    if let Some(target) = target {
        let condition = jump_instead(module, terminator, target);
        if erase_dead_condition {
            erase_if_dead(module, condition);
        }
        changed = true;
    } else if module[terminator].op == Op::Switch && module.cases(terminator).len() == 1 {
        branch_instead(module, terminator);
        changed = true;
    }
    changed
}

fn branch_target(module: &Module, branch: Inst) -> Option<Block> {
    match module.as_conditional_branch(branch)? {
        (Value::TRUE, yes, _) => Some(yes),
        (condition, yes, no) => (condition == Value::FALSE || yes == no).then_some(no),
    }
}

fn indirect_target(module: &Module, branch: Inst) -> Option<Block> {
    let address = module.strip_pointer_casts(module.operand(branch, 0));
    (module.constant(address)? == &Constant::BlockAddress)
        .then(|| module.operand(address, 0).as_block())?
}

/// Also removes the cases that go where the default does, and says whether there were any.
fn switch_target(module: &mut Module, switch: Inst) -> (Option<Block>, bool) {
    let default = module.successor(switch, 0);
    let (mut index, mut changed) = (0, false);
    while let Some(&value) = module.case_values(switch).get(index) {
        let target = module.successor(switch, index + 1);
        if value == module.operand(switch, 0) {
            return (Some(target), changed);
        } else if target != default {
            index += 1;
            continue;
        }
        if let Some(mut weights) =
            branch_weights(module, switch).filter(|weights| weights.len() > 2)
        {
            weights[0] += weights.swap_remove(index + 1);
            set_branch_weights(module, switch, &weights);
        }
        let condition = module.operand(switch, 0);
        remove_predecessor(module, default, module.block_of(switch));
        module.remove_case(switch, index);
        changed = true;
        if module.operand(switch, 0) != condition {
            // The condition was a phi of the default block, which has just been folded.
            index = 0;
        }
    }
    if module.as_int(module.operand(switch, 0)).is_some() || module.cases(switch).len() == 0 {
        return (Some(default), changed);
    }
    let is_dead_end =
        module.first_non_phi(default).is_some_and(|first| module[first].op == Op::Unreachable);
    let only = module.successor(switch, 1);
    ((is_dead_end && module.cases(switch).all(|case| case.1 == only)).then_some(only), changed)
}

/// Returns the operand that chose the destination.
fn jump_instead(module: &mut Module, terminator: Inst, target: Block) -> Value {
    let block = module.block_of(terminator);
    let mut others: SmallVec<[Block; 4]> = module.targets(terminator).collect();
    match others.iter().position(|&other| other == target) {
        Some(kept) => {
            others.remove(kept);
            let jump = module.build_at(terminator).jump(target);
            if module[terminator].op == Op::Br {
                module.copy_attachments(jump, terminator, &[MdKind::LOOP, MdKind::ANNOTATION]);
            }
        }
        // An `indirectbr` to a block that it does not list.
        None => _ = module.build_raw(terminator).unreachable(),
    }
    others.into_iter().for_each(|other| remove_predecessor(module, other, block));
    let condition = module.operand(terminator, 0);
    module.erase_inst(terminator);
    condition
}

fn branch_instead(module: &mut Module, switch: Inst) {
    let (value, case) = (module.operand(switch, 0), module.case_values(switch)[0]);
    let (default, target) = (module.successor(switch, 0), module.successor(switch, 1));
    let mut builder = module.build_at(switch);
    let condition = builder.icmp(IntPredicate::Eq, value, case, "cond");
    let branch = builder.branch(condition, target, default);
    if let Some(weights) = branch_weights(module, switch) {
        set_branch_weights(module, branch, &[weights[1], weights[0]]);
    }
    module.copy_attachments(branch, switch, &[MdKind::MAKE_IMPLICIT]);
    module.erase_inst(switch);
}

/// Replaces `inst`, and the rest of its block, by `unreachable`.
pub fn change_to_unreachable(module: &mut Module, inst: Inst) {
    let block = module.block_of(inst);
    let end = module.build_at(inst).unreachable();
    for successor in module.successors(block).collect::<SmallVec<[Block; 4]>>() {
        remove_predecessor(module, successor, block);
    }
    while let Some(next) = module.next_inst(end) {
        module.erase_inst(next);
    }
    module.move_records(Position::End(block), Position::Before(end));
}

/// Replaces an `invoke` by a call, and a jump to its normal destination.
pub fn change_to_call(module: &mut Module, invoke: Inst) -> Inst {
    let (block, normal, unwind) =
        (module.block_of(invoke), module.successor(invoke, 0), module.successor(invoke, 1));
    let mut operands = Values::from_slice(module.operands(invoke));
    operands.drain(operands.len() - 3..operands.len() - 1);
    let (op, ty) = (Op::Call(module.call_site(invoke)), module.ty(invoke));
    let call = module.build_at(invoke).inst(op, ty, &operands, "");
    module.copy_metadata(call, invoke);
    if let Some(weights) = branch_weights(module, invoke) {
        set_branch_weights(module, call, &[weights.iter().sum()]);
    }
    module.take_name(call, invoke);
    module.replace_all_uses(invoke, call);
    module.build_at(invoke).jump(normal);
    remove_predecessor(module, unwind, block);
    module.erase_inst(invoke);
    call
}
