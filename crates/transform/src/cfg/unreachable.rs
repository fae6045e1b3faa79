//! Finding the code that can never run, and removing it.

use wavepass_ir::{AttrKind, Block, Function, Inst, Intrinsic, Module, Op, TailKind, Type, Value};

use super::{change_to_call, change_to_unreachable, erase_dead_blocks, fold_terminator};

/// Folds constant branches, cuts blocks short where they are sure to be undefined or not to go on,
/// and erases what is then out of reach. True if anything changed.
pub fn remove_unreachable_blocks(module: &mut Module, function: Function) -> bool {
    let mut reached = vec![false; module.block_number_limit(function)];
    let mut stack = vec![module.entry_block(function)];
    reached[module.block_number(stack[0])] = true;
    let mut changed = false;
    while let Some(block) = stack.pop() {
        if let Some(first_dead) =
            module.insts(block).find_map(|inst| first_never_run(module, function, inst))
        {
            change_to_unreachable(module, first_dead);
            changed = true;
        }
        let terminator = module.terminator(block);
        if matches!(module[terminator].op, Op::Invoke(_))
            && module.call_has_attr(terminator, AttrKind::NoUnwind)
        {
            let call = change_to_call(module, terminator);
            if module.is_unused(call) && !module.may_have_side_effects(call) {
                module.erase_inst(call);
            }
            changed = true;
        }
        changed |= fold_terminator(module, block, true);
        let is_new =
            |&next: &Block| !std::mem::replace(&mut reached[module.block_number(next)], true);
        stack.extend(module.successors(block).filter(is_new));
    }
    let dead: Vec<Block> =
        module.blocks(function).filter(|&block| !reached[module.block_number(block)]).collect();
    erase_dead_blocks(module, &dead);
    changed || !dead.is_empty()
}

/// `inst` if it is undefined, or the next instruction if control never gets there.
fn first_never_run(module: &Module, function: Function, inst: Inst) -> Option<Inst> {
    let is_invalid = |pointer: Value| {
        let null_is_invalid = || {
            module.ty(pointer) == Type::PTR
                && !module.function_has_attr(function, AttrKind::NullPointerIsValid)
        };
        module.is_undef_or_poison(pointer) || (module.is_null(pointer) && null_is_invalid())
    };
    let next = || module.next_inst(inst).filter(|&next| module[next].op != Op::Unreachable);
    match (module[inst].op, module.operands(inst)) {
        (Op::Store(access), &[_, pointer]) => {
            (!access.volatile && is_invalid(pointer)).then_some(inst)
        }
        (Op::Call(_) | Op::Invoke(_), &[.., callee]) if is_invalid(callee) => Some(inst),
        (Op::Call(site), &[first, ..]) => match module.called_intrinsic(inst) {
            Some(Intrinsic::ASSUME)
                if first == Value::FALSE || module.is_undef_or_poison(first) =>
            {
                Some(inst)
            }
            Some(Intrinsic::EXPERIMENTAL_GUARD) if first == Value::FALSE => next(),
            _ if site.tail != Some(TailKind::MustTail)
                && module.call_has_attr(inst, AttrKind::NoReturn) =>
            {
                next()
            }
            _ => None,
        },
        _ => None,
    }
}
