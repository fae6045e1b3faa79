//! Rules for allocas.

use wavepass_analysis::alias::access_through;
use wavepass_analysis::tracking::{object_size, strip_constant_offsets};
use wavepass_ir::{AttrKind, MemoryKind, ModRef};

use super::constant_copies;
use crate::instcombine::prelude::*;

pub static RULES: Rules = rules! {
    allocate_one_array,
    share_empty_alloca,
    constant_copies::read_from_constant_source,
    remove_one_way_alloca,
};

/// `alloca T, 4` → `alloca [4 x T]`, and any other count gets the index type
#[rule]
fn allocate_one_array(c: &mut Combiner, alloca: Value) -> Outcome {
    let Op::Alloca { ty, align, in_alloca, swift_error } = c.op(alloca)? else { return None };
    let (count, one) = (c.operand(alloca, 0), c.const_u64(Type::I32, 1));
    match c.as_u64(count) {
        Some(1) => (count != one).then(|| c.change(0, one))?,
        Some(len) => {
            let op = Op::Alloca { ty: c.array_type(ty, len), align, in_alloca, swift_error };
            Some(Replaced(c.emit_op(
                op,
                Flags::empty(),
                c.ty(alloca),
                &[one],
                &c.suffixed(alloca, ""),
            )))
        }
        None if c.is_undef_or_poison(count) => (!c.is_unused(alloca)
            && !c.inst_users(alloca).any(|user| c.is_lifetime_marker(user)))
        .then(|| Replaced(c.null(c.ty(alloca)))),
        None => {
            let resized = c.resize(count, c.index_type(c.ty(alloca)), false);
            (resized != count).then(|| c.change(0, resized))?
        }
    }
}

/// An alloca of no bytes → one at the start of the function, which all such allocas share
#[rule]
fn share_empty_alloca(c: &mut Combiner, alloca: Value) -> Outcome {
    let empty_align = |c: &Combiner, inst: Inst| match c[inst].op {
        Op::Alloca { ty, align, .. } if c.alloc_size(ty) == 0 => Some(align),
        _ => None,
    };
    let (own, count) = (empty_align(c, c.current)?, c.operand(alloca, 0));
    if !c.is_one(count) {
        let one = c.int(count, 1);
        return c.change(0, one);
    }
    let first = c.first_inst(c.entry_block(c.function)).filter(|&first| first != c.current)?;
    let (Some(_), Op::Alloca { ty, align, in_alloca, swift_error }) =
        (empty_align(c, first), c[first].op)
    else {
        c.move_current_before(first);
        return Some(Changed);
    };
    (c.ty(first) == c.ty(alloca)).then_some(())?;
    c.set_op(first.into(), Op::Alloca { ty, align: align.max(own), in_alloca, swift_error });
    Some(Replaced(first.into()))
}

/// Whether all that `call` does is to write through `pointer`.
fn only_writes_to(m: &Module, call: Inst, pointer: Value) -> bool {
    let args = m.call_args(call).iter().enumerate();
    let mut written = args.filter(|&(index, &arg)| {
        m.is_ptr(m.ty(arg)) && access_through(m, call, index).contains(ModRef::WRITE)
    });
    m.is_unused(call)
        && m.will_return(call)
        && !m.may_throw(call)
        && m.bundles(call).next().is_none()
        && !m.call_memory(call).with(MemoryKind::Argument, ModRef::empty()).may_write()
        && written.clone().next().is_some()
        && written.all(|(_, &arg)| arg == pointer)
}

/// Everything that uses `alloca` or a pointer derived from it, if it is only read or only written.
fn one_way_users(c: &Combiner, alloca: Value) -> Option<Vec<Inst>> {
    use Intrinsic as I;
    // A sanitizer is to see a read of what was never written.
    let is_watched = [AttrKind::SanitizeMemory, AttrKind::SanitizeAddress]
        .iter()
        .any(|&kind| c.function_has_attr(c.function, kind));
    let mut seen = if is_watched { ModRef::WRITE } else { ModRef::empty() };
    let (mut pointers, mut users) = (vec![alloca], Vec::new());
    while let Some(pointer) = pointers.pop() {
        for slot in c.uses(pointer) {
            let user = c.user(slot).as_inst().filter(|&user| !c.is_volatile(user))?;
            seen |= match (c[user].op, c.called_intrinsic(user)) {
                (Op::Gep(_) | Op::Cast(BitCast | AddrSpaceCast), _)
                | (_, Some(I::LAUNDER_INVARIANT_GROUP | I::STRIP_INVARIANT_GROUP)) => {
                    pointers.push(user.into());
                    ModRef::empty()
                }
                (Op::ICmp(Eq | Ne), _) => {
                    // The address has not escaped, so no global can hold it.
                    let other = c.operand(user, 1 - c.operand_index(slot));
                    (c.is_ptr(c.ty(other))
                        && (c.is_null(other)
                            || is!(c, other, load(_, from) if from.as_variable().is_some())))
                    .then_some(ModRef::empty())?
                }
                (Op::Load(_), _) => ModRef::READ,
                (Op::Store(_), _) => (c.operand(user, 1) == pointer).then_some(ModRef::WRITE)?,
                (_, Some(I::MEMCPY | I::MEMMOVE | I::MEMSET)) if c.operand(user, 0) == pointer => {
                    ModRef::WRITE
                }
                (_, Some(I::MEMCPY | I::MEMMOVE)) => ModRef::READ,
                (_, Some(I::OBJECTSIZE)) => object_size(c, alloca).and(Some(ModRef::empty()))?,
                (
                    _,
                    Some(
                        I::ASSUME
                        | I::INVARIANT_START
                        | I::INVARIANT_END
                        | I::LIFETIME_START
                        | I::LIFETIME_END,
                    ),
                ) => ModRef::empty(),
                (Op::Call(_), None) => only_writes_to(c, user, pointer).then_some(ModRef::WRITE)?,
                _ => return None,
            };
            (seen != ModRef::READ | ModRef::WRITE).then_some(())?;
            users.push(user);
        }
    }
    Some(users)
}

/// The answer to a call of `objectsize` on a pointer into `alloca`.
fn bytes_left(c: &mut Combiner, query: Inst, alloca: Value) -> Value {
    let (base, offset) = strip_constant_offsets(c, c.operand(query, 0), Flags::empty());
    match object_size(c, alloca).filter(|_| base == alloca) {
        Some(size) => c.const_u64(c.ty(query), size.saturating_sub(offset.limited(u64::MAX))),
        None => c.int(query.into(), if c.is_null(c.operand(query, 1)) { -1 } else { 0 }),
    }
}

/// An alloca that is only written, or only read → nothing
#[rule]
fn remove_one_way_alloca(c: &mut Combiner, alloca: Value) -> Outcome {
    let users = one_way_users(c, alloca)?;
    for &user in &users {
        if is!(c, user, call(OBJECTSIZE)) {
            let size = bytes_left(c, user, alloca);
            c.replace(user.into(), size);
        }
    }
    for user in users {
        if !c.is_placed(user) {
            continue;
        }
        match c[user].op {
            Op::Store(_) => c.describe_stored_value(alloca, user),
            Op::ICmp(predicate) => c.replace(user.into(), Value::bool(predicate == Ne)),
            Op::Load(_) => {
                let unset = c.undef(c.ty(user));
                c.replace(user.into(), unset);
            }
            _ => {}
        }
        c.erase(user);
    }
    c.forget_memory(alloca);
    Some(Erased)
}
