//! Folds and erases the loads and stores of a variable.

use rustc_hash::FxHashSet;
use wavepass_analysis::fold::{fold_load_at, fold_uniform_load};
use wavepass_analysis::tracking::{strip_constant_offsets, underlying_object};
use wavepass_ir::{
    AttrKind, AttrPlace, CastOp, Flags, Inst, Intrinsic as I, Linkage, Module, Op, Type, Value,
    Values, Variable,
};
use wavepass_transform::erase_if_dead;

use super::usage::writes_bytes;
use super::variables::erase_if_unused;

/// How many types are searched for a pointer before one is assumed.
const MOST_TYPES: usize = 19;

/// For a variable that always holds its initial value, or is never read.
pub(super) fn fold_accesses(m: &mut Module, variable: Variable) -> bool {
    let (mut pending, mut seen): (Vec<Value>, _) =
        (m.users(variable).collect(), FxHashSet::default());
    let mut operands = Vec::new();
    while let Some(user) = pending.pop() {
        if !seen.insert(user) {
            continue;
        }
        let goes = match (m.op(user), m.called_intrinsic(user)) {
            (Some(Op::Gep(_) | Op::Cast(CastOp::AddrSpaceCast)), _)
            | (_, Some(I::THREADLOCAL_ADDRESS)) => {
                pending.extend(m.users(user));
                false
            }
            (Some(Op::Load(_)), _) => {
                loaded(m, variable, user).map(|it| m.replace_all_uses(user, it)).is_some()
            }
            (Some(Op::Store(_)), _) => true,
            (_, intrinsic) => {
                intrinsic.is_some_and(writes_bytes)
                    && underlying_object(m, m.operand(user, 0)) == variable
            }
        };
        if let Some(inst) = user.as_inst().filter(|_| goes) {
            operands.extend_from_slice(m.operands(inst));
            m.erase_inst(inst);
        }
    }
    for &operand in &operands {
        _ = operand.as_inst().is_some() && !m.is_erased(operand) && erase_if_dead(m, operand);
    }
    m.remove_dead_constant_users(variable);
    !operands.is_empty()
}

fn loaded(m: &mut Module, variable: Variable, load: Value) -> Option<Value> {
    let (contents, ty) = (m.initializer(variable)?, m.ty(load));
    fold_uniform_load(m, contents, ty).or_else(|| {
        let (base, offset) = strip_constant_offsets(m, m.operand(load, 0), Flags::empty());
        let base = if m.called_intrinsic(base) == Some(I::THREADLOCAL_ADDRESS) {
            m.operand(base, 0)
        } else {
            base
        };
        fold_load_at(m, contents, ty, offset.to_i64().filter(|_| base == variable)?)
    })
}

/// For a variable that is never read. A pointer in it may be all that keeps a leak checker from
/// reporting some memory, so such a store stays.
pub(super) fn drop_writes(m: &mut Module, variable: Variable) -> bool {
    if !may_anchor_memory(m, variable) {
        return fold_accesses(m, variable);
    }
    let (mut pending, mut changed): (Vec<Value>, _) = (m.users(variable).collect(), false);
    while let Some(user) = pending.pop() {
        let Some(write) = user.as_inst().filter(|&it| !m.is_erased(it)) else {
            pending.extend(m.users(user).filter(|_| matches!(m.op(user), Some(Op::Gep(_)))));
            continue;
        };
        let source = match (m[write].op, m.called_intrinsic(write)) {
            (Op::Store(_), _) => m.operand(write, 0),
            (_, Some(I::MEMSET | I::MEMSET_INLINE)) => m.operand(write, 1),
            (_, Some(intrinsic)) if writes_bytes(intrinsic) => {
                match m.strip_pointer_casts(m.operand(write, 1)) {
                    source
                        if source.as_inst().is_some()
                            || source.as_variable().is_some_and(|it| m[it].constant) =>
                    {
                        source
                    }
                    _ => continue,
                }
            }
            _ => continue,
        };
        if let Some(chain) = disposable_chain(m, source) {
            std::iter::once(write).chain(chain).for_each(|it| m.erase_inst(it));
            changed = true;
        }
    }
    m.remove_dead_constant_users(variable);
    changed
}

fn may_anchor_memory(m: &Module, variable: Variable) -> bool {
    if m.global(variable).linkage == Linkage::Private {
        return false;
    }
    let mut pending: Vec<Type> = vec![m[variable].ty];
    for _ in 0..MOST_TYPES {
        match pending.pop() {
            Some(ty) if m.is_ptr_like(ty) || m.as_struct(ty).is_some_and(|it| it.opaque) => {
                return true;
            }
            Some(ty) => pending
                .extend(m.subtypes(ty).filter(|&it| m.is_ptr(it) || m.element_count(it).is_some())),
            None => return false,
        }
    }
    !pending.is_empty()
}

/// The instructions that make `value` for its one user alone, from a constant or an allocation.
fn disposable_chain(m: &Module, mut value: Value) -> Option<Vec<Inst>> {
    let mut chain = Vec::new();
    while !value.is_constant() {
        let inst = value.as_inst().filter(|&it| m.has_one_use(it))?;
        chain.push(inst);
        value = match (m[inst].op, m.operands(inst)) {
            (Op::Call(_), _) if allocates(m, inst) => break,
            (Op::Gep(_), [base, indices @ ..])
                if indices.iter().all(|&it| m.as_int(it).is_some()) =>
            {
                *base
            }
            (Op::Load(_) | Op::Invoke(_), _) => return None,
            (_, &[only]) if !m.may_have_side_effects(inst) => only,
            _ => return None,
        };
    }
    Some(chain)
}

fn allocates(m: &Module, call: Inst) -> bool {
    const ALLOC_OR_REALLOC: u64 = 0b11;
    let mut kinds = m
        .call_attrs(call, AttrPlace::Function)
        .into_iter()
        .filter_map(|it| it.int(AttrKind::AllocKind));
    kinds.any(|kind| kind & ALLOC_OR_REALLOC != 0)
}

/// For a variable that holds null or `pointee`. What would be undefined on null may use `pointee`.
pub(super) fn use_only_pointee(m: &mut Module, variable: Variable, pointee: Value) -> bool {
    let (mut changed, mut is_still_read) = (false, false);
    for user in m.users(variable).collect::<Vec<_>>() {
        match user.as_inst().filter(|&it| !m.is_erased(it)).map(|it| (it, m[it].op)) {
            Some((load, Op::Load(_))) => {
                changed |= m.ty(load) == m.ty(pointee) && dereference(m, load, pointee);
                is_still_read |= !m.is_unused(load);
                if m.is_unused(load) {
                    m.erase_inst(load);
                    changed = true;
                }
            }
            Some((_, Op::Store(_))) => {}
            _ => is_still_read = true,
        }
    }
    if !is_still_read {
        changed |= drop_writes(m, variable) | erase_if_unused(m, variable);
    }
    changed
}

/// Puts `pointee` for the loaded pointer wherever that is accessed or called.
fn dereference(m: &mut Module, load: Inst, pointee: Value) -> bool {
    if m.function_of(load).is_some_and(|it| m.function_has_attr(it, AttrKind::NullPointerIsValid)) {
        return false;
    }
    let (mut pending, mut addresses, mut changed) = (vec![(load, pointee)], Vec::new(), false);
    while let Some((pointer, constant)) = pending.pop() {
        for slot in m.uses(pointer).collect::<Vec<_>>() {
            let Some(user) = m.user(slot).as_inst() else { continue };
            match m[user].op {
                Op::Load(_) => m.set_use(slot, constant),
                Op::Store(_) if m.operand_index(slot) == 1 => m.set_use(slot, constant),
                Op::Call(_) | Op::Invoke(_) if m.is_callee_use(slot) => {
                    m.replace_operand(user, pointer, constant)
                }
                Op::Cast(op @ CastOp::AddrSpaceCast) => {
                    pending.push((user, m.const_cast(op, constant, m.ty(user))));
                    addresses.push(user);
                }
                Op::Gep(source) => {
                    let mut operands = Values::from_slice(m.operands(user));
                    operands[0] = constant;
                    if operands.iter().all(|it| it.is_constant()) {
                        pending.push((user, m.const_gep(source, &operands, Flags::empty())));
                    }
                    addresses.push(user);
                }
                _ => {}
            }
            changed |= m.used_value(slot) != pointer;
        }
    }
    for address in addresses.into_iter().rev() {
        if m.is_unused(address) {
            m.erase_inst(address);
            changed = true;
        }
    }
    changed
}
