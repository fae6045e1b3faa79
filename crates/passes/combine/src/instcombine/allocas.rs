//! Rules for allocas.

use rustc_hash::FxHashMap;
use wavepass_analysis::alias::is_constant_memory;
use wavepass_analysis::tracking::{
    is_dereferenceable, object_size, pointer_alignment, strip_constant_offsets,
};
use wavepass_ir::{Align, Use};
use wavepass_transform::{declares_of, describe_store};

use super::loads::reload;
use super::prelude::*;

/// How many uses of an alloca are followed in search of its one copy.
const MAX_USES: usize = 300;

pub fn visit(c: &mut Combiner, alloca: Value) -> Option<Value> {
    rules!(c, alloca; allocate_one_array, read_from_constant_source, remove_one_way_alloca)
}

/// `alloca T, 4` → `alloca [4 x T]`
fn allocate_one_array(c: &mut Combiner, alloca: Value) -> Option<Value> {
    let Op::Alloca { ty, align, in_alloca: false, swift_error } = c.op(alloca)? else {
        return None;
    };
    let (count, one) = (c.operand(alloca, 0), c.const_u64(Type::I32, 1));
    match c.as_u64(count).filter(|_| count != one && !c.is_scalable(ty))? {
        1 => c.set(alloca, 0, one),
        len => {
            let op = Op::Alloca { ty: c.array_type(ty, len), align, in_alloca: false, swift_error };
            Some(c.emit_op(op, Flags::empty(), c.ty(alloca), &[one], &c.suffixed(alloca, "")))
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

/// Every use of `alloca` and of the pointers derived from it, unless one of them has no role.
/// An ordinary variable, which is both stored to and read, is given up on as soon as that shows.
fn roles(c: &Combiner, alloca: Value, limit: usize) -> Option<Vec<(Use, Role)>> {
    let (mut pointers, mut found) = (vec![alloca], Vec::new());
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
            found.push((slot, role));
            is_loaded |= role == Role::Reads;
            is_stored |= matches!(c[user].op, Op::Store(_));
            (found.len() <= limit && !(is_loaded && is_stored)).then_some(())?;
        }
    }
    Some(found)
}

/// `memcpy(a, @constant); load a` → `load @constant`, if that copy is all that writes `a`
fn read_from_constant_source(c: &mut Combiner, alloca: Value) -> Option<Value> {
    let (Op::Alloca { align, .. }, uses) = (c.op(alloca)?, roles(c, alloca, MAX_USES)?) else {
        return None;
    };
    let mut writers =
        uses.iter().filter(|found| found.1 == Role::Writes).map(|found| c.user(found.0));
    let copy = writers.next().filter(|&copy| {
        writers.next().is_none() && is!(c, copy, (either (call MEMCPY) (call MEMMOVE)))
    })?;
    let ((target, source), size) = (c.pair(copy), object_size(c, alloca)?);
    let (base, offset) = strip_constant_offsets(c, target, Flags::empty());
    (base == alloca
        && offset.is_zero()
        && source.as_inst().is_none()
        && is_constant_memory(c, source)
        && is_dereferenceable(c, source, Align::ONE, size))
    .then_some(())?;
    if let Some(variable) = source.as_variable().filter(|&variable| {
        c.global(variable).linkage.is_local() && c.global(variable).section.is_none()
    }) {
        c.global_mut(variable).align = Some(align.max(pointer_alignment(c, source)));
    }
    is_dereferenceable(c, source, align, size).then_some(())?;
    let mut users: Vec<(Value, Role)> =
        uses.iter().map(|&(slot, role)| (c.user(slot), role)).collect();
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
        c.m.declare_intrinsic(c.m.called_intrinsic(copy)?, &overloads);
    }
    for (user, _) in
        users.extract_if(.., |found| matches!(found.1, Role::Writes | Role::MarksLifetime))
    {
        c.erase(user);
    }
    if is_same_space { Some(source) } else { move_reads(c, &users, alloca, source) }
}

/// Rebuilds addresses and loads on `source`, which is in another address space than `alloca`.
fn move_reads(
    c: &mut Combiner,
    users: &[(Value, Role)],
    alloca: Value,
    source: Value,
) -> Option<Value> {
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
    remove_one_way_alloca(c, alloca).or(Some(alloca))
}

/// An alloca that is only written, or only read → nothing
fn remove_one_way_alloca(c: &mut Combiner, alloca: Value) -> Option<Value> {
    let uses = roles(c, alloca, usize::MAX)?;
    let has = |role| uses.iter().any(|found| found.1 == role);
    if has(Role::Reads) && has(Role::Writes) {
        return None;
    }
    for (user, role) in uses.iter().map(|&(slot, role)| (c.user(slot), role)).collect::<Vec<_>>() {
        if let Some(store) = user.as_inst().filter(|&user| matches!(c[user].op, Op::Store(_))) {
            declares_of(c, alloca)
                .into_iter()
                .for_each(|declare| describe_store(c.m, declare, store));
        }
        if !c.is_unused(user) {
            let stand_in =
                if role == Role::Reads { c.m.undef(c.m.ty(user)) } else { c.poison_like(user) };
            c.replace(user, stand_in);
        }
        c.erase(user);
    }
    c.forget_memory(alloca);
    c.erase(alloca)
}
