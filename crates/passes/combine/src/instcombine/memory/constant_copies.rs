//! Reads a constant itself, in place of a local copy of it.

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_analysis::alias::{access_through, captures};
use wavepass_analysis::tracking::{is_dereferenceable, pointer_alignment};
use wavepass_ir::{Align, AttrKind, AttrPlace, Attribute, Linkage, ModRef, Visit, depth_first};

use super::ALIASING;
use super::loads::reload;
use crate::instcombine::prelude::*;

fn is_copy(m: &Module, inst: Inst) -> bool {
    is!(m, inst, call(MEMCPY | MEMCPY_INLINE | MEMMOVE, _, _, _, 0))
}

/// Whether a call does no more with an operand than to read through it.
fn only_reads(m: &Module, call: Inst, index: usize) -> bool {
    if index + 1 == m.operands(call).len() {
        return true;
    }
    let is_kept = !captures::of_operand(m, call, index).anyhow().is_empty();
    let is_read_only = !m.call_memory(call).may_write();
    !m.call_has_attr_at(call, AttrPlace::Param(index), AttrKind::InAlloca)
        && ((is_read_only && m.is_unused(call))
            || (!is_kept
                && (is_read_only || !access_through(m, call, index).contains(ModRef::WRITE))))
}

/// The copy that is the only write to `alloca`, and the markers of its lifetime.
fn only_write(c: &Combiner, alloca: Value) -> Option<(Inst, Vec<Inst>)> {
    let (mut copy, mut markers) = (None, Vec::new());
    let (mut pending, mut seen) = (vec![(alloca, false)], FxHashSet::default());
    while let Some((pointer, is_moved)) = pending.pop() {
        for slot in c.uses(pointer) {
            let (user, index) = (c.user(slot).as_inst()?, c.operand_index(slot));
            let is_moved = match c[user].op {
                Op::Load(access) if access.is_simple() => continue,
                Op::Phi | Op::Select => true,
                Op::Cast(BitCast | AddrSpaceCast) => is_moved,
                Op::Gep(_) => {
                    is_moved || !c.operands(user)[1..].iter().all(|&index| c.is_null(index))
                }
                Op::Call(_) | Op::Invoke(_) => {
                    if c.is_lifetime_marker(user) {
                        markers.push(user);
                    } else if !only_reads(c, user, index) {
                        (is_copy(c, user)
                            && index == 0
                            && !is_moved
                            && copy.replace(user).is_none())
                        .then_some(())?;
                    }
                    continue;
                }
                _ => return None,
            };
            if seen.insert((user, is_moved)) {
                pending.push((user.into(), is_moved));
            }
            (seen.len() < c.settings.max_copy_users).then_some(())?;
        }
    }
    Some((copy?, markers))
}

/// Raises the alignment of a variable, if this module has the last word on it.
fn realign(c: &mut Combiner, pointer: Value, align: Align) {
    let Some(variable) = pointer.as_variable() else { return };
    let global = c.global(variable);
    let is_ours = !c.is_declaration(variable)
        && !global.linkage.is_weak_for_linker()
        && global.linkage != Linkage::AvailableExternally
        && (global.dso_local || global.implies_dso_local())
        && (global.section.is_none() || global.align.is_none());
    if is_ours && pointer_alignment(c, pointer) < align {
        c.set_alignment(variable, align);
    }
}

/// `memcpy(a, @constant); load a` → `load @constant`, if that copy is all that writes `a`
#[rule]
pub fn read_from_constant_source(c: &mut Combiner, alloca: Value) -> Outcome {
    let (Op::Alloca { ty, align, .. }, (copy, markers)) = (c.op(alloca)?, only_write(c, alloca)?)
    else {
        return None;
    };
    let source = Some(c.strip_pointer_casts(c.operand(copy, 1)))
        .filter(|&source| c.is_constant_memory(source))?;
    realign(c, source, align);
    let size = Some(c.store_size(ty))
        .filter(|&size| size > 0 && !c.is_scalable(ty) && c.is_one(c.operand(alloca, 0)))?;
    (source.as_inst().is_none() && is_dereferenceable(c, source, align, size)).then_some(())?;
    let movers =
        if c.ty(source) == c.ty(alloca) { None } else { Some(movable_users(c, alloca, source)?) };
    markers.into_iter().for_each(|marker| c.erase(marker));
    let Some(users) = movers else {
        c.replace(alloca, source);
        c.erase(copy);
        return Some(Changed);
    };
    let mut moved = FxHashMap::from_iter([(alloca, source)]);
    for &user in &users {
        let operands: Values =
            c.operands(user).iter().map(|operand| *moved.get(operand).unwrap_or(operand)).collect();
        let new = c.at(user, |c| move_user(c, user, &operands));
        moved.insert(user.into(), new);
    }
    users.into_iter().rev().for_each(|user| c.erase(user));
    c.forget_memory(alloca);
    Some(Erased)
}

/// All that depends on `alloca`, each after its operands, if it can work on `source` instead,
/// which is in another address space.
fn movable_users(c: &Combiner, alloca: Value, source: Value) -> Option<Vec<Inst>> {
    let next = |value: Value| {
        let passes_on = value == alloca
            || matches!(
                c.op(value),
                Some(Op::Gep(_) | Op::Phi | Op::Select | Op::Cast(AddrSpaceCast))
            );
        c.inst_users(value)
            .filter(move |&user| passes_on && !c.is_lifetime_marker(user))
            .map(Value::from)
    };
    let mut users: Vec<Inst> =
        depth_first([alloca], next).filter_map(Visit::left).filter_map(Value::as_inst).collect();
    users.pop();
    users.reverse();
    let (from, mut types) =
        (c.address_space(c.ty(source))?, FxHashMap::from_iter([(alloca, c.ty(source))]));
    let members: FxHashSet<Inst> =
        users.iter().copied().filter(|&user| !is!(c, user, load(_, _))).collect();
    for &user in &users {
        // A pointer from elsewhere may be mixed in, where the type has not changed.
        let new_type = |pointer: &Value| {
            types.get(pointer).copied().or(pointer
                .as_inst()
                .filter(|inst| !members.contains(inst) || is!(c, *inst, load(_, _)))
                .map(|inst| c.ty(inst)))
        };
        let common = |pointers: &[Value]| {
            let ty = new_type(pointers.first()?)?;
            pointers.iter().all(|pointer| new_type(pointer) == Some(ty)).then_some(ty)
        };
        let ty = match c[user].op {
            Op::Load(_) => continue,
            Op::Call(_) if is_copy(c, user) => continue,
            Op::Gep(_) if c.is_ptr(c.ty(user)) => common(&c.operands(user)[..1])?,
            Op::Phi => common(c.operands(user))?,
            Op::Select => common(&c.operands(user)[1..])?,
            Op::Cast(AddrSpaceCast) => {
                let to = c.address_space(c.ty(user))?;
                (from == to || c.target().can_cast(from, to)).then_some(c.ty(user))?
            }
            _ => return None,
        };
        types.insert(user.into(), ty);
    }
    Some(users)
}

/// Does what `old` does, on operands that may be in another address space.
fn move_user(c: &mut Combiner, old: Inst, operands: &[Value]) -> Value {
    let new = match c[old].op {
        Op::Load(_) => reload(c, old, c.ty(old), operands[0], None),
        Op::Cast(_) if c.ty(operands[0]) == c.ty(old) => return operands[0],
        Op::Call(_) => return copy_again(c, old, &operands[..4]),
        Op::Phi => {
            let entries: Vec<_> = operands.iter().copied().zip(c.incoming_blocks(old)).collect();
            let phi = c.new_phi_of(c.ty(operands[0]), &entries);
            c.place(phi, "")
        }
        op => {
            let ty = match op {
                Op::Cast(_) => c.ty(old),
                _ => c.ty(operands[usize::from(op == Op::Select)]),
            };
            let new = c.new_op(op, c[old].flags, ty, operands);
            c.copy_metadata(new, old);
            c.place(new, "")
        }
    };
    c.take_name(new, old);
    if let Op::Load(_) = c[old].op {
        c.replace(old.into(), new);
    }
    new
}

fn copy_again(c: &mut Combiner, old: Inst, args: &[Value]) -> Value {
    let overloads = [0, 1, 2].map(|index| c.ty(args[index]));
    let new = c.new_call(
        c.called_intrinsic(old).unwrap_or(Intrinsic::MEMCPY),
        &overloads,
        args,
        Flags::empty(),
    );
    for place in [0, 1].map(AttrPlace::Param) {
        if let Some((new, align)) =
            new.as_inst().zip(c.attrs_at(c.call_site(old).attrs, place).align())
        {
            c.add_call_attr(new, place, Attribute::align(align));
        }
    }
    c.copy_attachments(new, old, ALIASING);
    c.place(new, "")
}
