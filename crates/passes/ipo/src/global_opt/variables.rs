//! What becomes of a local variable whose address does not escape.

use wavepass_ir::{Access, AttrKind, DomTree, Function, Inst, Module, Op, Value, Variable};
use wavepass_pipeline::Context;
use wavepass_target::Subtarget;

use super::accesses::{drop_writes, fold_accesses, use_only_pointee};
use super::usage::{Usage, Writes};
use super::{shrink, split};

/// Each load is held against each store.
const MOST_PAIRS: usize = 100;

pub(super) fn improve(cx: &mut Context, variable: Variable, usage: &Usage) -> bool {
    if let Some(function) = usage.user.filter(|_| !usage.has_several_users)
        && is_scratch_of(cx, variable, function)
    {
        move_to_stack(cx.module, variable, function);
        return true;
    }
    let (m, mut changed) = (&mut *cx.module, false);
    if !usage.is_read {
        return drop_writes(m, variable) | erase_if_unused(m, variable);
    } else if usage.writes == Writes::None {
        // An atomic load may be done with an instruction that writes.
        m[variable].constant = !usage.is_atomic;
        changed = fold_accesses(m, variable) || !usage.is_atomic;
        if erase_if_unused(m, variable) {
            return true;
        }
    }
    if !m.is_single_value(m[variable].ty) && split::split(m, variable).is_some() {
        return true;
    }
    matches!(usage.writes, Writes::OneValue(store) if exploit_one_value(cx, variable, store, usage))
        || changed
}

pub(super) fn erase_if_unused(m: &mut Module, variable: Variable) -> bool {
    let is_unused = m.is_unused(variable);
    if is_unused {
        m.erase_global(variable);
    }
    is_unused
}

/// Whether `function`, its only user, always stores to it before it loads.
fn is_scratch_of(cx: &mut Context, variable: Variable, function: Function) -> bool {
    let m = &*cx.module;
    if !m.is_single_value(m[variable].ty)
        || m.address_space(m.ty(variable)) != Some(m.data_layout.alloca_address_space())
        || m[variable].externally_initialized
        || !m.function_has_attr(function, AttrKind::NoRecurse)
        || !m.users(variable).all(|it| {
            it.as_inst().is_some() && matches!(m.op(it), Some(Op::Load(_) | Op::Store(_)))
        })
    {
        return false;
    }
    let (loads, stores): (Vec<Inst>, Vec<Inst>) =
        m.inst_users(variable).partition(|&it| matches!(m[it].op, Op::Load(_)));
    let (dominators, m) = (cx.analysis::<DomTree>(function), &*cx.module);
    let size = |access| m.accessed_type(access).map(|it| m.store_size(it));
    let covers = |store: Inst, load: Inst| {
        dominators.dominates_inst(m, store, load) && size(load) <= size(store)
    };
    loads.len().saturating_mul(stores.len()) <= MOST_PAIRS
        && loads.iter().all(|&load| stores.iter().any(|&store| covers(store, load)))
}

fn move_to_stack(m: &mut Module, variable: Variable, function: Function) {
    let (ty, name, start) =
        (m[variable].ty, m.suffixed(variable, ""), m.block_start(m.entry_block(function)));
    let (space, preferred, least) =
        (m.data_layout.alloca_address_space(), m.preferred_align(ty), m.abi_align(ty));
    let initial = m.initializer(variable).filter(|&it| !m.is_undef_or_poison(it));
    let mut builder = m.build_raw(start);
    let alloca = builder.alloca(ty, space, preferred, name);
    initial.map(|it| builder.store(it, alloca.into(), Access::simple(least)));
    // Metadata outside the function cannot name an alloca, so it loses the variable.
    m.replace_ordinary_uses(variable.into(), alloca.into());
    m.erase_global(variable);
}

/// For a variable that holds either its initial value or what `store` puts there.
fn exploit_one_value(cx: &mut Context, variable: Variable, store: Inst, usage: &Usage) -> bool {
    let m = &mut *cx.module;
    let (value, Some(function), Some(initial)) =
        (m.operand(store, 0), m.function_of(store), m.initializer(variable))
    else {
        return false;
    };
    let space = m.address_space(m.ty(variable)).unwrap_or(0);
    let is_undefined = m.is_undef_or_poison(initial);
    let may_initialise = Subtarget::of(m, function).can_initialise(space);
    if value.is_constant()
        && is_undefined
        && may_initialise
        && m.alloc_size(m.ty(value)) == m.alloc_size(m[variable].ty)
    {
        if m[variable].ty != m.ty(value) {
            m[variable].ty = m.ty(value);
            m.set_attachments(variable, &[]);
        }
        m.set_initializer(variable, Some(value));
        fold_accesses(m, variable);
        erase_if_unused(m, variable);
        return true;
    }
    let pointee = m.strip_pointer_casts(value);
    if m.is_null(initial)
        && m.address_space(m.ty(initial)) == Some(0)
        && pointee.is_constant()
        && m.is_ptr(m.ty(pointee))
        && use_only_pointee(m, variable, value)
    {
        return true;
    }
    value.is_constant()
        && (usage.store_count == 1 && forward(cx, variable, store, function)
            || !usage.is_atomic
                && (may_initialise || !is_undefined)
                && shrink::to_flag(cx.module, variable, value).is_some())
}

/// Gives the constant of the only store to the loads that come after it.
fn forward(cx: &mut Context, variable: Variable, store: Inst, function: Function) -> bool {
    let (m, value): (_, Value) = (&*cx.module, cx.module.operand(store, 0));
    let is_plain_load = |&it: &Inst| {
        matches!(m[it].op, Op::Load(access) if access.is_simple()) && m.ty(it) == m.ty(value)
    };
    let mut loads: Vec<Inst> = m.inst_users(variable).filter(is_plain_load).collect();
    loads.retain(|&it| {
        m.function_of(it) == Some(function)
            && cx.analyses.get::<DomTree>(m, function).dominates_inst(m, store, it)
    });
    for &load in &loads {
        cx.module.replace_all_uses(load, value);
        cx.module.erase_inst(load);
    }
    !loads.is_empty()
}
