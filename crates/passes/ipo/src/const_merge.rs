//! `constmerge`: keeps one of each set of constant variables with the same contents.

use rustc_hash::FxHashMap;
use wavepass_analysis::used_globals;
use wavepass_ir::{Align, MdKind, Module, UnnamedAddr, Value, Variable};
use wavepass_pipeline::{Context, PassEntry, PassResult, Preserved};

pub const PASS: PassEntry = PassEntry::module("constmerge", "ConstantMergePass", run)
    .describe("Merges constant variables that have the same contents");

fn run(cx: &mut Context) -> PassResult {
    let mut changed = false;
    // Merging two variables can make the contents of others equal.
    while erase_unused(cx.module) | merge_equals(cx.module) {
        changed = true;
    }
    Ok(Preserved::none().if_changed(changed))
}

fn erase_unused(m: &mut Module) -> bool {
    let mut changed = false;
    for variable in m.variables().collect::<Vec<_>>() {
        m.remove_dead_constant_users(variable);
        if m.is_unused(variable) && m.global(variable).linkage.is_local() {
            m.erase_global(variable);
            changed = true;
        }
    }
    changed
}

fn merge_equals(m: &mut Module) -> bool {
    let listed = ["llvm.used", "llvm.compiler.used"].map(|it| used_globals(m, it));
    let contents = |variable: Variable| {
        let data = m.global(variable);
        let is_mergeable = m[variable].constant
            && m.address_space(m.ty(variable)) == Some(0)
            && data.section.is_none()
            && data.thread_local.is_none()
            && !data.linkage.is_weak_for_linker()
            && listed.iter().all(|it| !it.contains(&variable.into()))
            && m.attachments(variable).iter().all(|&(kind, _)| kind == MdKind::DBG);
        Some((variable, m.definitive_initializer(variable).filter(|_| is_mergeable)?))
    };
    let candidates: Vec<(Variable, Value)> = m.variables().filter_map(contents).collect();
    let is_local = |m: &Module, it: Variable| m.global(it).linkage.is_local();
    let is_nameless =
        |m: &Module, it: Variable| m.global(it).unnamed_addr == Some(UnnamedAddr::Global);
    let mut keepers = FxHashMap::default();
    for &(variable, contents) in &candidates {
        let keeper = keepers.entry(contents).or_insert(variable);
        if (!is_local(m, variable), is_nameless(m, variable)) >= (!is_local(m, *keeper), true) {
            *keeper = variable;
        }
    }
    let mut changed = false;
    for (variable, contents) in candidates {
        let keeper = keepers[&contents];
        if keeper != variable
            && is_local(m, variable)
            && (is_nameless(m, variable) || is_nameless(m, keeper))
        {
            if !is_nameless(m, variable) {
                m.global_mut(keeper).unnamed_addr = None;
            }
            merge(m, variable, keeper);
            changed = true;
        }
    }
    changed
}

fn merge(m: &mut Module, old: Variable, keeper: Variable) {
    if m.global(old).align.or(m.global(keeper).align).is_some() {
        m.global_mut(keeper).align = Some(alignment(m, old).max(alignment(m, keeper)));
    }
    let attachments = [m.attachments(keeper), m.attachments(old)].concat();
    m.set_attachments(keeper, &attachments);
    m.replace_all_uses(old, keeper);
    m.erase_global(old);
}

/// A large variable gets 16 bytes unless it says otherwise.
fn alignment(m: &Module, variable: Variable) -> Align {
    let ty = m[variable].ty;
    let least = Align::from_log2(if m.size_in_bits(ty) > 128 { 4 } else { 0 });
    m.global(variable).align.unwrap_or_else(|| m.preferred_align(ty).max(least))
}
