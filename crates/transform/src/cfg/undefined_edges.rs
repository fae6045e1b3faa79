//! Cuts the edges that bring a block a value with which it is undefined.

use wavepass_analysis::tracking::{always_continues, is_null_defined};
use wavepass_ir::{
    AttrKind, AttrPlace, Block, Flags, Inst, Intrinsic, Module, Op, Position, Value,
};

use super::{erase_terminator, remove_predecessor};

/// The condition that avoids `dead` stays, as an assumption.
pub fn drop_branch_edge(m: &mut Module, branch: Inst, dead: Block) {
    let live = m.as_conditional_branch(branch).filter(|&(_, yes, no)| yes != no);
    let mut builder = m.build_at(branch);
    if let Some((condition, yes, no)) = live {
        let (holds, target) =
            if yes == dead { (builder.not(condition, ""), no) } else { (condition, yes) };
        builder.call_intrinsic(Intrinsic::ASSUME, &[], &[holds], "");
        builder.jump(target);
    } else {
        builder.unreachable();
    }
    erase_terminator(m, branch);
}

/// Cuts one edge that brings a phi of `block` a value with which the block is undefined.
pub fn cut_undefined_edge(m: &mut Module, block: Block) -> bool {
    let edges =
        m.phis(block).flat_map(|phi| m.incoming(phi).map(move |(value, from)| (phi, value, from)));
    let doomed = edges
        .filter(|&(phi, value, _)| is_undefined_for(m, value, phi))
        .map(|(_, _, from)| m.terminator(from));
    let Some(terminator) = doomed.into_iter().find(|&it| matches!(m[it].op, Op::Br | Op::Switch))
    else {
        return false;
    };
    let (Some(function), from) = (m.function_of(block), m.block_of(terminator)) else {
        return false;
    };
    let edges = m.targets(terminator).filter(|&target| target == block).count();
    (0..edges).for_each(|_| remove_predecessor(m, block, from));
    if m[terminator].op == Op::Br {
        drop_branch_edge(m, terminator, block);
    } else {
        let dead = m.add_block(function, "unreachable", Some(block));
        let mut builder = m.build_at(terminator);
        builder.position = Some(Position::End(dead));
        builder.unreachable();
        m.replace_successor(terminator, block, dead);
    }
    true
}

/// Whether the block of `inst` is sure to be undefined if `inst` has the value `constant`.
pub fn is_undefined_for(m: &Module, constant: Value, mut inst: Inst) -> bool {
    let is_undefined = m.is_undef_or_poison(constant);
    if !is_undefined && !m.is_null(constant) {
        return false;
    }
    let is_invalid = |pointer: Inst| {
        m.is_ptr(m.ty(pointer)) && !is_null_defined(m, m.function_of(pointer), m.ty(pointer))
    };
    let mut has_offset = false;
    loop {
        let could_tell = |user: Inst| {
            matches!(
                m[user].op,
                Op::Gep(_) | Op::Ret | Op::Load(_) | Op::Store(_) | Op::Call(_) | Op::Invoke(_)
            ) || matches!(m[user].op, Op::Binary(op) if op.is_int_div_rem())
        };
        let Some((slot, user)) =
            m.uses(inst).zip(m.inst_users(inst)).find(|&(_, user)| could_tell(user))
        else {
            return false;
        };
        let mut between = std::iter::successors(m.next_inst(inst), |&it| m.next_inst(it))
            .take_while(|&it| it != user);
        if m.block_of(user) != m.block_of(inst)
            || !m.comes_before(inst, user)
            || !between.all(|it| always_continues(m, it))
        {
            return false;
        }
        let refuses = |has: &dyn Fn(AttrKind) -> bool| {
            has(AttrKind::NoUndef) && (is_undefined || (has(AttrKind::NonNull) && !has_offset))
        };
        let index = m.operand_index(slot);
        return match m[user].op {
            Op::Gep(_) if index == 0 && !m.is_vector(m.ty(user)) => {
                let moves = !m.operands(user)[1..].iter().all(|&index| m.is_null(index));
                has_offset |=
                    moves && !(m[user].flags.contains(Flags::INBOUNDS) && is_invalid(user));
                inst = user;
                continue;
            }
            Op::Load(access) | Op::Store(access) => {
                !access.volatile
                    && m.accessed_pointer(user) == Some(inst.into())
                    && is_invalid(inst)
            }
            Op::Ret => m.function_of(user).is_some_and(|function| {
                refuses(&|kind| m.attrs_at(m[function].attrs, AttrPlace::Return).has(kind))
            }),
            Op::Binary(_) => index == 1,
            Op::Gep(_) => false,
            _ if m.called_intrinsic(user) == Some(Intrinsic::ASSUME) => index == 0,
            _ if !is_undefined
                && m.function_of(user)
                    .is_some_and(|it| m.function_has_attr(it, AttrKind::NullPointerIsValid)) =>
            {
                false
            }
            _ => {
                let has = |kind| m.call_has_attr_at(user, AttrPlace::Param(index), kind);
                let is_read = has(AttrKind::Dereferenceable) && is_invalid(inst) && !has_offset;
                let needs_value =
                    has(AttrKind::Dereferenceable) || has(AttrKind::DereferenceableOrNull);
                m.is_callee_use(slot)
                    || refuses(&has)
                    || if is_undefined { needs_value } else { is_read }
            }
        };
    }
}
