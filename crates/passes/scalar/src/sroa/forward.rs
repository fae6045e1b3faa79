//! For an alloca that must stay because something else reads it: its own loads still get their
//! values straight from its stores.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use wavepass_ir::{Arrange, Block, Inst, Module, Op, Type, Value};
use wavepass_transform::SsaUpdater;

use super::slices::Slice;

pub(super) fn forward_stores(module: &mut Module, alloca: Inst, slices: &[Slice]) {
    let accesses: Vec<Slice> =
        slices.iter().copied().filter(|slice| !module.is_lifetime_marker(slice.user)).collect();
    let mut end = 0;
    let overlaps = |before: &Slice, slice: &Slice| {
        end = before.end.max(end);
        slice.start < end
    };
    for group in accesses.chunk_by(overlaps) {
        let Some(ty) = module.accessed_type(group[0].user) else { continue };
        let is_alike = |slice: &Slice| {
            (slice.start, slice.end) == (group[0].start, group[0].end)
                && module.accessed_type(slice.user) == Some(ty)
                && module[slice.user].op.access().is_some_and(|access| access.is_simple())
        };
        if group.iter().all(is_alike) {
            forward(module, alloca, ty, group);
        }
    }
}

fn forward(module: &mut Module, alloca: Inst, ty: Type, group: &[Slice]) {
    let undef = module.undef(ty);
    // What the bytes hold after each instruction that sets them.
    let stored = |module: &Module, inst: Inst| match module[inst].op {
        Op::Store(_) => Some(module.operand(inst, 0)),
        Op::Load(_) => None,
        _ => Some(undef),
    };
    let first = group[0].user;
    let mut updater =
        SsaUpdater::new(ty, module.name(stored(module, first).unwrap_or(first.into())));
    let mut by_block: IndexMap<Block, Vec<Inst>, FxBuildHasher> = IndexMap::default();
    for inst in group.iter().map(|slice| slice.user).chain([alloca]) {
        by_block.entry(module.block_of(inst)).or_default().push(inst);
    }
    let (mut live_in, mut replaced) = (Vec::new(), Vec::new());
    for (block, mut insts) in by_block {
        if insts.iter().any(|&inst| stored(module, inst).is_some()) {
            insts.arrange_by(|&a, &b| module.comes_before(b, a).cmp(&module.comes_before(a, b)));
        }
        let mut contents: Option<Value> = None;
        for inst in insts {
            match (stored(module, inst), contents) {
                (Some(value), _) => contents = Some(value),
                (None, Some(value)) => {
                    module.replace_all_uses(inst, value);
                    replaced.push((inst, value));
                }
                (None, None) => live_in.push(inst),
            }
        }
        contents.into_iter().for_each(|value| updater.define(block, value));
    }
    for load in live_in {
        let value = updater.value_at_start(module, module.block_of(load));
        module.replace_all_uses(load, value);
        replaced.push((load, value));
    }
    // A load that was a block's last value may have gained uses in phis since it was replaced.
    let replacement: IndexMap<Inst, Value, FxBuildHasher> = replaced.into_iter().collect();
    for (&load, &value) in &replacement {
        let chain =
            std::iter::successors(Some(value), |value| replacement.get(&value.as_inst()?).copied());
        if !module.is_unused(load) {
            module
                .replace_all_uses(load, chain.take(replacement.len() + 1).last().unwrap_or(value));
        }
    }
    replacement.keys().for_each(|&load| module.erase_inst(load));
}
