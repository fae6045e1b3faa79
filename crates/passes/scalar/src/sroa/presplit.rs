//! Cuts wide integer loads that only feed stores, and those stores, at the bounds of partitions.
//! Such a pair is a copy, and its parts need no shifting and masking.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use wavepass_ir::{Access, Inst, Module, Op, Value};
use wavepass_transform::copy_alias_tags;

use super::convert::offset_pointer;
use super::partitions::partitions;
use super::rewrite::LOOP_TAGS;
use super::slices::{Slice, Slices};
use super::{Work, alloca_under};

/// An access that spans partitions.
struct Spanning {
    start: u64,
    /// Where its parts start and end, counted from its own start.
    bounds: Vec<u64>,
}

impl Spanning {
    fn parts(&self) -> impl Iterator<Item = (u64, u64)> {
        self.bounds.windows(2).map(|bounds| (bounds[0], bounds[1] - bounds[0]))
    }

    fn cuts(&self) -> &[u64] {
        &self.bounds[..self.bounds.len() - 1]
    }
}

type Accesses = IndexMap<Inst, Spanning, FxBuildHasher>;

/// The load that `access` is, or whose value it stores.
fn load_of(module: &Module, access: Inst) -> Option<Inst> {
    let load = if let Op::Store(_) = module[access].op {
        module.operand(access, 0).as_inst()?
    } else {
        access
    };
    matches!(module[load].op, Op::Load(_)).then_some(load)
}

fn is_simple(module: &Module, access: Inst) -> bool {
    module[access].op.access().is_some_and(Access::is_simple)
}

fn find_copies(module: &Module, slices: &[Slice]) -> Accesses {
    let (mut accesses, mut kept_whole) = (Accesses::default(), FxHashSet::default());
    for partition in partitions(slices) {
        for slice in partition.slices {
            let Some(load) = load_of(module, slice.user) else { continue };
            let only_stored = || {
                module
                    .inst_users(load)
                    .all(|user| matches!(module[user].op, Op::Store(access) if access.is_simple()))
            };
            if !slice.splittable
                || slice.end <= partition.end
                || (load == slice.user && !only_stored())
            {
                kept_whole.insert(load);
            } else if load == slice.user || is_simple(module, load) {
                accesses.insert(slice.user, Spanning { start: slice.start, bounds: vec![0] });
            }
        }
        for slice in partition.all_slices() {
            accesses
                .get_mut(&slice.user)
                .into_iter()
                .for_each(|it| it.bounds.push(slice.end.min(partition.end) - it.start));
        }
    }
    // A copy within the alloca must be cut alike on both sides.
    for (&access, spanning) in &accesses {
        kept_whole.extend(
            load_of(module, access)
                .filter(|load| accesses.get(load).is_some_and(|it| it.cuts() != spanning.cuts())),
        );
    }
    accesses.retain(|&access, _| {
        load_of(module, access).is_some_and(|load| !kept_whole.contains(&load))
    });
    accesses
}

pub(super) fn split_copies(work: &mut Work, module: &mut Module, slices: &mut Slices) {
    if !slices.all.iter().any(|slice| slice.splittable && load_of(module, slice.user).is_some()) {
        return;
    }
    let accesses = find_copies(module, &slices.all);
    let is_load = |access: &Inst| matches!(module[*access].op, Op::Load(_));
    let (loads, stores): (Vec<_>, Vec<_>) =
        accesses.iter().partition(|(access, _)| is_load(access));
    slices.all.retain(|slice| !accesses.contains_key(&slice.user));
    let mut note_slice = |module: &Module, part: Inst, start: u64, len: u64| {
        let slot = module.operand_use(part, module.operands(part).len() - 1);
        slices.all.push(Slice { start, end: start + len, slot, user: part, splittable: false });
    };

    let mut load_parts: FxHashMap<Inst, Vec<Inst>> = FxHashMap::default();
    for (&load, spanning) in loads {
        let parts: Vec<Inst> =
            spanning.parts().map(|(offset, len)| load_part(module, load, offset, len)).collect();
        parts.iter().zip(spanning.parts()).for_each(|(&part, (offset, len))| {
            note_slice(module, part, spanning.start + offset, len)
        });
        for store in module
            .inst_users(load)
            .filter(|store| !accesses.contains_key(store))
            .collect::<Vec<_>>()
        {
            for (&part, (offset, _)) in parts.iter().zip(spanning.parts()) {
                let new = store_part(module, store, part, offset);
                copy_alias_tags(module, new, store, offset);
            }
            work.revisit(module, module.operand(store, 1));
            work.dead.push(store);
        }
        load_parts.insert(load, parts);
        work.dead.push(load);
    }
    for (&store, spanning) in stores {
        let Some(load) = load_of(module, store) else { continue };
        let known = load_parts.get(&load);
        for (index, (offset, len)) in spanning.parts().enumerate() {
            let part =
                known.map_or_else(|| load_part(module, load, offset, len), |parts| parts[index]);
            let new = store_part(module, store, part, offset);
            note_slice(module, new, spanning.start + offset, len);
        }
        if known.is_none() {
            work.revisit(module, module.operand(load, 0));
        }
        work.dead.extend(module.has_one_use(load).then_some(load));
        work.dead.push(store);
    }
    slices.sort();
}

impl Work {
    /// The other side of a copy has new accesses, so it is no longer ready for promotion.
    fn revisit(&mut self, module: &Module, pointer: Value) {
        if let Some(alloca) = alloca_under(module, pointer) {
            self.allocas.insert(alloca);
            if pointer == alloca {
                self.promotable.shift_remove(&alloca);
            }
        }
    }
}

/// The address and the alignment of the part of `old` at `offset`.
fn part_address(module: &mut Module, old: Inst, offset: u64) -> (Value, Access) {
    let pointer = module.operand(old, module.operands(old).len() - 1);
    let (ty, prefix) = (module.ty(pointer), module.suffixed(pointer, "."));
    let align =
        module[old].op.access().map(|access| access.align.at_offset(offset)).unwrap_or_default();
    (offset_pointer(&mut module.build_at(old), pointer, offset, ty, &prefix), Access::simple(align))
}

fn load_part(module: &mut Module, load: Inst, offset: u64, len: u64) -> Inst {
    let (address, access) = part_address(module, load, offset);
    let (ty, name) = (module.int_type(len as u32 * 8), module.suffixed(load, ""));
    let part = module.build_at(load).load(ty, address, access, name);
    module.copy_attachments(part, load, &LOOP_TAGS);
    part
}

fn store_part(module: &mut Module, store: Inst, value: Inst, offset: u64) -> Inst {
    let (address, access) = part_address(module, store, offset);
    let part = module.build_at(store).store(value.into(), address, access);
    module.copy_attachments(part, store, &LOOP_TAGS);
    part
}
