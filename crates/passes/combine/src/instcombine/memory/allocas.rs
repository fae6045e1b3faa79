//! Rules for allocas.

use rustc_hash::FxHashMap;
use wavepass_analysis::tracking::{
    is_dereferenceable, object_size, pointer_alignment, strip_constant_offsets,
};
use wavepass_ir::Align;

use super::loads::reload;
use crate::instcombine::prelude::*;

pub static RULES: Rules = rules! {
    allocate_one_array,
    read_from_constant_source,
    remove_one_way_alloca,
};

/// `alloca T, 4` → `alloca [4 x T]`
#[rule]
fn allocate_one_array(c: &mut Combiner, alloca: Value) -> Outcome {
    let Op::Alloca { ty, align, in_alloca: false, swift_error } = c.op(alloca)? else {
        return None;
    };
    let (count, one) = (c.operand(alloca, 0), c.const_u64(Type::I32, 1));
    match c.as_u64(count).filter(|_| count != one && !c.is_scalable(ty))? {
        1 => c.change(0, one),
        len => {
            let op = Op::Alloca { ty: c.array_type(ty, len), align, in_alloca: false, swift_error };
            Some(Replaced(c.emit_op(
                op,
                Flags::empty(),
                c.ty(alloca),
                &[one],
                &c.suffixed(alloca, ""),
            )))
        }
    }
}

/// What a use of a pointer into an alloca does.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Derives,
    Reads,
    Writes,
    MarksLifetime,
}

/// The user behind every use of `alloca` and of the pointers derived from it, unless one of them has no role.
/// An ordinary variable, which is both stored to and read, is given up on as soon as that shows.
fn roles(c: &Combiner, alloca: Value, limit: usize) -> Option<Vec<(Value, Role)>> {
    let (mut pointers, mut users) = (vec![alloca], Vec::new());
    let (mut is_loaded, mut is_stored) = (false, false);
    while let Some(pointer) = pointers.pop() {
        for slot in c.uses(pointer) {
            let (user, index) = (
                c.user(slot).as_inst().filter(|&user| !c.is_volatile(user))?,
                c.operand_index(slot),
            );
            let role = match (c[user].op, c.called_intrinsic(user), index) {
                (Op::Gep(_) | Op::Cast(BitCast | AddrSpaceCast), ..) => Role::Derives,
                (Op::Load(access), ..) if access.is_simple() => Role::Reads,
                (_, Some(Intrinsic::MEMCPY | Intrinsic::MEMMOVE), 1) => Role::Reads,
                (Op::Store(_), _, 1)
                | (_, Some(Intrinsic::MEMCPY | Intrinsic::MEMMOVE | Intrinsic::MEMSET), 0) => {
                    Role::Writes
                }
                _ => c.is_lifetime_marker(user).then_some(Role::MarksLifetime)?,
            };
            pointers.extend((role == Role::Derives).then_some(Value::from(user)));
            users.push((user.into(), role));
            is_loaded |= role == Role::Reads;
            is_stored |= matches!(c[user].op, Op::Store(_));
            (users.len() <= limit && !(is_loaded && is_stored)).then_some(())?;
        }
    }
    Some(users)
}

/// `memcpy(a, @constant); load a` → `load @constant`, if that copy is all that writes `a`
#[rule]
fn read_from_constant_source(c: &mut Combiner, alloca: Value) -> Outcome {
    let (Op::Alloca { align, .. }, mut users) =
        (c.op(alloca)?, roles(c, alloca, c.settings.max_copy_users)?)
    else {
        return None;
    };
    let mut writers =
        users.iter().filter_map(|&(user, role)| (role == Role::Writes).then_some(user));
    let copy = writers
        .next()
        .filter(|&copy| writers.next().is_none() && is!(c, copy, call(MEMCPY) | call(MEMMOVE)))?;
    let ((target, source), size) = (c.pair(copy), object_size(c, alloca)?);
    let (base, offset) = strip_constant_offsets(c, target, Flags::empty());
    (base == alloca
        && offset.is_zero()
        && source.as_inst().is_none()
        && c.is_constant_memory(source)
        && is_dereferenceable(c, source, Align::ONE, size))
    .then_some(())?;
    if let Some(variable) = source.as_variable().filter(|&variable| {
        c.global(variable).linkage.is_local() && c.global(variable).section.is_none()
    }) {
        c.set_alignment(variable, align.max(pointer_alignment(c, source)));
    }
    is_dereferenceable(c, source, align, size).then_some(())?;

    let is_same_space = c.ty(source) == c.ty(alloca);
    let can_move = |&(user, role): &(Value, Role)| {
        user == copy
            || role == Role::MarksLifetime
            || matches!(c.op(user), Some(Op::Gep(_) | Op::Load(_)))
    };
    (is_same_space || users.iter().all(can_move)).then_some(())?;
    if !is_same_space {
        // LLVM moves the copy as well before it erases it, which leaves this declaration behind.
        let overloads = [c.ty(source), c.ty(source), c.ty(c.operand(copy, 2))];
        c.declare(c.called_intrinsic(copy)?, &overloads);
    }
    for (user, _) in
        users.extract_if(.., |(_, role)| matches!(role, Role::Writes | Role::MarksLifetime))
    {
        c.erase(user);
    }
    if is_same_space { Some(Replaced(source)) } else { move_reads(c, &users, alloca, source) }
}

/// Rebuilds addresses and loads on `source`, which is in another address space than `alloca`.
fn move_reads(c: &mut Combiner, users: &[(Value, Role)], alloca: Value, source: Value) -> Outcome {
    let mut moved = FxHashMap::from_iter([(alloca, source)]);
    for &(user, role) in users {
        let (inst, mut operands) = (user.as_inst()?, Values::from_slice(c.operands(user)));
        operands[0] = *moved.get(&operands[0])?;
        let new = c.at(inst, |c| match role {
            Role::Reads => reload(c, inst, c.ty(user), operands[0], None),
            _ => {
                let gep = c.new_op(c[inst].op, c[inst].flags, c.gep_type(&operands), &operands);
                c.place(gep, "")
            }
        });
        c.take_name(new, user);
        if role == Role::Reads {
            c.replace(user, new);
        }
        c.revisit(user);
        moved.insert(user, new);
    }
    remove_one_way_alloca(c, alloca).or(Some(Changed))
}

/// An alloca that is only written, or only read → nothing
#[rule]
fn remove_one_way_alloca(c: &mut Combiner, alloca: Value) -> Outcome {
    let users = roles(c, alloca, usize::MAX)?;
    let has = |wanted| users.iter().any(|&(_, role)| role == wanted);
    if has(Role::Reads) && has(Role::Writes) {
        return None;
    }
    for (user, role) in users {
        if is!(c, user, store(_, _, _)) {
            c.describe_stored_value(alloca, user.as_inst()?);
        }
        if role == Role::Reads && !c.is_unused(user) {
            let unset = c.undef(c.ty(user));
            c.replace(user, unset);
        }
        c.erase(user);
    }
    c.forget_memory(alloca);
    Some(Erased)
}
