//! Replaces aliases by what they stand for, and tidies `llvm.used` and `llvm.compiler.used`.

use rustc_hash::FxHashSet;
use wavepass_analysis::used_globals;
use wavepass_ir::{Alias, Arrange, CastOp, Comdat, Function, Global, Linkage, Module, Op, Value};

use super::erase_if_unneeded;

const LISTS: [&str; 2] = ["llvm.used", "llvm.compiler.used"];

pub(super) fn resolve(m: &mut Module, pinned: &FxHashSet<Comdat>) -> bool {
    let (aliases, mut changed): (Vec<Alias>, _) = (m.aliases().collect(), false);
    let mut listed: FxHashSet<Global> = LISTS.iter().flat_map(|it| used_globals(m, it)).collect();
    for alias in aliases {
        changed |=
            erase_if_unneeded(m, alias.into(), pinned) || bypass(m, alias, &mut listed).is_some();
    }
    for ifunc in m.ifuncs().collect::<Vec<_>>() {
        if let Some(target) = sole_choice(m, ifunc).filter(|_| !m.is_unused(ifunc)) {
            m.replace_all_uses(ifunc, target);
            changed = true;
        }
        changed |= erase_if_unneeded(m, ifunc.into(), pinned);
    }
    changed
}

fn bypass(m: &mut Module, alias: Alias, listed: &mut FxHashSet<Global>) -> Option<()> {
    let is_final = |it: Global| !m.global(it).linkage.is_interposable() && m.global(it).dso_local;
    let (aliasee, data) = (m.operand(alias, 0), m.global(alias).clone());
    let target = m
        .strip_pointer_casts(aliasee)
        .as_global()
        .filter(|&it| is_final(it) && is_final(alias.into()))?;
    m.remove_dead_constant_users(target);
    let is_listed = listed.contains(&alias.into());
    let is_known_outside = is_listed || !data.linkage.is_local();
    let renames =
        is_known_outside && m.global(target).linkage.is_local() && !listed.contains(&target);
    let in_list = |user: Value| {
        let outer = std::iter::successors(Some(user), |&it| {
            m.users(it).next().filter(|_| it.as_const().is_some())
        });
        outer.last().is_some_and(|it| LISTS.iter().any(|list| m.name(it) == list.as_bytes()))
    };
    let uses: Vec<_> = m.uses(alias).filter(|&slot| !is_listed || !in_list(m.user(slot))).collect();
    if data.linkage.is_weak_for_linker() || uses.is_empty() && !renames {
        return None;
    }
    let lists = LISTS.map(|name| members(m, name));
    m.replace_all_uses(alias, aliasee);
    if renames {
        m.take_name(target, alias);
        m.set_linkage(target, data.linkage);
        let own = m.global_mut(target);
        (own.dso_local, own.visibility, own.dll_storage) =
            (data.dso_local, data.visibility, data.dll_storage);
        listed.extend(is_listed.then_some(target));
    }
    if renames || !is_known_outside {
        m.erase_global(alias);
    } else if is_listed {
        // The lists go on naming the alias.
        LISTS
            .into_iter()
            .zip(lists)
            .for_each(|(name, members)| _ = rewrite_list(m, name, &members));
    }
    Some(())
}

/// The function that a resolver returns, if it does nothing else.
fn sole_choice(m: &Module, ifunc: Alias) -> Option<Function> {
    let resolver = m.strip_pointer_casts(m.operand(ifunc, 0)).as_function()?;
    let last = m
        .function_insts(resolver)
        .next_back()
        .filter(|&it| m[it].op == Op::Ret && m.is_entry_block(m.block_of(it)))?;
    let target = m.operands(last).first()?.as_function().filter(|&it| m.ty(it) == m.ty(ifunc))?;
    let is_blocked = m.is_interposable(ifunc)
        || m.is_interposable(resolver)
        || m.function_insts(resolver).any(|it| m.may_have_side_effects(it))
        || !m.has_body(target) && m.users(ifunc).any(|it| it.as_alias().is_some());
    (!is_blocked).then_some(target)
}

fn members(m: &Module, list: &str) -> Vec<Value> {
    let array = m.find_global(list).and_then(|it| m.initializer(it.value().as_variable()?));
    array.map_or(&[][..], |it| m.operands(it)).iter().map(|&it| m.strip_pointer_casts(it)).collect()
}

/// Sorts the lists, lists nothing twice, and moves them to the end. Returns whether they differ.
pub(super) fn tidy_used_lists(m: &mut Module) -> bool {
    let (mut seen, mut changed) = (FxHashSet::default(), false);
    for name in LISTS {
        let mut members = members(m, name);
        members.retain(|&it| seen.insert(it));
        members.arrange_by(|&a, &b| m.name(a).cmp(m.name(b)));
        changed |= rewrite_list(m, name, &members).is_some();
    }
    changed
}

/// `None` if there is no such list.
fn rewrite_list(m: &mut Module, name: &str, members: &[Value]) -> Option<()> {
    let old = m.find_global(name)?.value().as_variable().filter(|&it| m.is_unused(it))?;
    let (pointer, space) = (m.element_type(m[old].ty, 0)?, m.address_space(m.ty(old))?);
    let former = m.initializer(old);
    m.erase_global(old);
    former
        .and_then(|it| m.operands(it).first().copied())
        .into_iter()
        .for_each(|it| m.remove_dead_constant_users(it));
    if !members.is_empty() {
        let cast = |&it: &Value| {
            if m.ty(it) == pointer { it } else { m.const_cast(CastOp::AddrSpaceCast, it, pointer) }
        };
        let entries: Vec<Value> = members.iter().map(cast).collect();
        let ty = m.array_type(pointer, entries.len() as u64);
        let (list, array) = (m.add_variable(name, ty, space), m.const_aggregate(ty, &entries));
        m.set_linkage(list, Linkage::Appending);
        m.set_initializer(list, Some(array));
        m.global_mut(list).section = Some(m.symbol("llvm.metadata"));
    }
    Some(())
}
