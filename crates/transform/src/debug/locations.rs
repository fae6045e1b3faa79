//! The source location of an instruction that has moved, or that stands for several.

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_ir::{Field, Inst, Md, Module, NodeKind};

/// Takes away a location that would mislead. A call gets line 0 instead, since inlining needs a
/// scope.
pub fn drop_location(module: &mut Module, inst: Inst) {
    if module[inst].loc.is_none() {
        return;
    }
    let is_real_call =
        module[inst].op.call_site().is_some() && module.called_intrinsic(inst).is_none();
    let scope = module.function_of(inst).and_then(|function| module.subprogram(function));
    module[inst].loc =
        scope.filter(|_| is_real_call).map(|scope| module.location(0, 0, scope, None));
}

/// What two locations have in common.
pub fn merge_locations(module: &mut Module, a: Option<Md>, b: Option<Md>) -> Option<Md> {
    let (a, b) = (a?, b?);
    if a == b {
        return Some(a);
    }
    let [frames_a, frames_b] =
        [a, b].map(|loc| module.field_chain(loc, Field::InlinedAt).collect::<Vec<_>>());
    let instance =
        |loc: Md| (module.enclosing_subprogram(loc), module.field(loc, Field::InlinedAt));
    let depths: FxHashMap<_, _> =
        frames_a.iter().enumerate().map(|(depth, &loc)| (instance(loc), depth)).collect();
    let shared = frames_b
        .iter()
        .enumerate()
        .find_map(|(depth, &loc)| Some((*depths.get(&instance(loc))?, depth)));

    let mut merged = None;
    if let Some((depth_a, depth_b)) = shared {
        merged = module.field(frames_a[depth_a], Field::InlinedAt);
        for (&a, &b) in frames_a[..=depth_a].iter().rev().zip(frames_b[..=depth_b].iter().rev()) {
            let Some(frame) = merge_frames(module, a, b, merged) else { break };
            merged = Some(frame);
        }
    }
    merged.or_else(|| Some(module.location(0, 0, module.field(a, Field::Scope)?, None)))
}

/// `None` unless both are in one subprogram.
fn merge_frames(module: &mut Module, a: Md, b: Md, inlined_at: Option<Md>) -> Option<Md> {
    let scopes = |loc: Md| {
        let all = module.field_chain(loc, Field::Scope).skip(1);
        all.take_while(|&scope| module.node_kind(scope).is_some_and(NodeKind::is_local_scope))
    };
    let scopes_a: FxHashSet<Md> = scopes(a).collect();
    let scope = scopes(b).find(|scope| scopes_a.contains(scope))?;
    let both = |field| [a, b].map(|loc| module.scalar_field(loc, field));
    let same = |field| Some(both(field)).filter(|[a, b]| a == b).map(|[value, _]| value);
    let file = |md: Md| module.field(md, Field::File);
    let same_file =
        [a, b].iter().all(|&loc| module.field(loc, Field::Scope).and_then(file) == file(scope));
    let line = same(Field::Line).filter(|_| same_file || a == b);

    // Of two groups of key instructions, the one with the better rank wins.
    let atoms = both(Field::AtomRank).into_iter().zip(both(Field::AtomGroup));
    let (rank, group) =
        atoms.filter(|&(_, group)| group != 0 && line.is_some()).min().unwrap_or_default();
    let mut draft = module.draft(a);
    draft.set(Field::Scope, Some(scope)).set(Field::InlinedAt, inlined_at);
    draft.set_scalar(Field::Line, line.unwrap_or(0));
    draft.set_scalar(Field::Column, line.and(same(Field::Column)).unwrap_or(0));
    draft.set_scalar(Field::IsImplicitCode, same(Field::IsImplicitCode).unwrap_or(0));
    draft.set_scalar(Field::AtomGroup, group).set_scalar(Field::AtomRank, rank);
    Some(module.md_node(draft.parts(), false))
}
