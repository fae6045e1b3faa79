//! Keeps a place in memory in a register: it is loaded before the loop, and stored after it.

use rustc_hash::FxHashMap;
use wavepass_analysis::Paths;
use wavepass_analysis::alias::captures;
use wavepass_analysis::alias::objects::{dies_on_unwind, is_fresh, is_local, is_writable};
use wavepass_analysis::tracking::{is_dereferenceable, underlying_object};
use wavepass_ir::{
    Access, Align, Arrange, AttrKind, Block, Captured, Inst, Intrinsic, Md, MdKind, Module, Op,
    Ordering, Position, Type, Value,
};
use wavepass_pipeline::RemarkKind;
use wavepass_transform::{SsaUpdater, common_promise, merge_assignment_ids, merge_locations};

use super::places::Place;
use super::{Mover, ONE_THREAD};

/// What the loop does with one place.
struct Plan {
    pointer: Value,
    accesses: Vec<Inst>,
    ty: Type,
    /// For the new load and stores.
    access: Access,
    is_loaded: bool,
    is_surely_loaded: bool,
    is_surely_stored: bool,
    /// Otherwise the stores stay, and only the loads go.
    moves_stores: bool,
}

impl Mover<'_> {
    /// True if anything was promoted. `may_stop` says whether control may not get past some call.
    pub(super) fn promote_all(&mut self, may_stop: bool) -> bool {
        let m = &*self.m;
        let blocks = self.cfg.loops().exits(m, self.cycle);
        let suspends = |it| m.called_intrinsic(it) == Some(Intrinsic::CORO_SUSPEND);
        if blocks.iter().any(|&it| m[m.terminator(it)].op.is_eh_pad())
            || self.accesses().any(suspends)
        {
            return false;
        }
        let exits: Vec<Position> = blocks.iter().map(|&it| m.first_insertion_point(it)).collect();
        let (mut changed, mut is_busy) = (false, true);
        while std::mem::take(&mut is_busy) {
            for place in self.promotable_places().unwrap_or_default() {
                if let Some(plan) = self.plan(&place, &blocks, may_stop) {
                    self.promote(&plan, &exits);
                    (changed, is_busy) = (true, true);
                }
            }
        }
        changed
    }

    fn plan(&mut self, place: &Place, exits: &[Block], may_stop: bool) -> Option<Plan> {
        let (m, pointers) = (&*self.m, place.pointers());
        let is_access = |&it: &Inst| {
            matches!(m[it].op, Op::Load(_) | Op::Store(_))
                && m.function_of(it) == Some(self.function)
                && self.contains(it)
        };
        let uses = pointers.iter().flat_map(|&it| m.uses(it));
        let as_address = uses.filter(|&it| m.operand_index(it) + 1 == m.operands(m.user(it)).len());
        let accesses: Vec<Inst> =
            as_address.filter_map(|it| m.user(it).as_inst()).filter(is_access).collect();
        let (ty, first) = (m.accessed_type(*accesses.first()?)?, m[accesses[0]].op.access()?);
        let mut plan = Plan {
            pointer: pointers[0],
            accesses: Vec::new(),
            ty,
            access: Access { ordering: first.ordering, ..Access::simple(Align::ONE) },
            is_loaded: false,
            is_surely_loaded: false,
            is_surely_stored: false,
            moves_stores: false,
        };
        let mut is_readable = false;
        for &inst in &accesses {
            let own = self.m[inst].op.access().filter(|it| it.is_unordered())?;
            let is_sure = self.is_sure_to_run(inst);
            let proves_readable = if matches!(self.m[inst].op, Op::Load(_)) {
                (plan.is_loaded, plan.is_surely_loaded) = (true, plan.is_surely_loaded || is_sure);
                (!is_readable || own.align > plan.access.align) && self.may_run_early(inst)
            } else {
                let (m, tree) = (&*self.m, self.cfg.dominators());
                plan.is_surely_stored |= is_sure;
                plan.moves_stores |=
                    is_sure || exits.iter().all(|&it| tree.dominates(m.block_of(inst), it));
                let facts = self.facts_at(m.terminator(self.preheader));
                is_readable = is_readable
                    || facts.is_readable(m.operand(inst, 1), own.align, m.store_size(ty));
                is_sure
            };
            if proves_readable {
                (is_readable, plan.access.align) = (true, plan.access.align.max(own.align));
            }
            (self.m.accessed_type(inst) == Some(ty) && own.ordering == first.ordering)
                .then_some(())?;
        }
        let (m, object) = (&*self.m, underlying_object(self.m, plan.pointer));
        let is_aligned =
            first.ordering == Ordering::NotAtomic || plan.access.align.bytes() >= m.store_size(ty);
        let is_hidden_on_unwind =
            || dies_on_unwind(m, object) || is_fresh(m, object) && self.is_private(object);
        plan.moves_stores = !place.has_other_readers
            && (!may_stop || is_hidden_on_unwind())
            && (plan.moves_stores || self.may_add_store(plan.pointer, ty));
        (is_readable && is_aligned && (plan.moves_stores || plan.is_loaded))
            .then_some(Plan { accesses, ..plan })
    }

    /// A store on a path that had none must not fault, nor race with another thread.
    fn may_add_store(&self, pointer: Value, ty: Type) -> bool {
        let (m, object) = (&*self.m, underlying_object(self.m, pointer));
        let is_only_promised =
            object.as_arg().is_some_and(|it| m.arg_attrs(it).has(AttrKind::Writable));
        is_writable(m, object)
            && (!is_only_promised || is_dereferenceable(m, pointer, Align::ONE, m.store_size(ty)))
            && (self.options.flag(&ONE_THREAD) || is_local(m, object) && self.is_private(object))
    }

    /// Whether nothing before or in the loop captures `object`.
    fn is_private(&self, object: Value) -> bool {
        let (paths, start) =
            (Paths::new(self.cfg.dominators()), self.cfg.loops().header(self.cycle));
        !captures::before(self.m, paths, object, self.m.terminator(start), false)
            .intersects(Captured::PROVENANCE)
    }

    fn promote(&mut self, plan: &Plan, exits: &[Position]) {
        let (first, text) =
            (plan.accesses[0], "Moving accesses to memory location out of the loop");
        self.remark(first, RemarkKind::Passed, "PromoteLoopAccessesToScalar", text);
        let m = &mut *self.m;
        let tags = shared_tags(m, &plan.accesses);
        let model =
            if matches!(m[first].op, Op::Load(_)) { first.into() } else { m.operand(first, 0) };
        let mut updater = SsaUpdater::new(plan.ty, m.name(model));
        let load = (plan.is_loaded || !plan.is_surely_stored).then(|| {
            let (name, end) = (m.suffixed(plan.pointer, ".promoted"), m.terminator(self.preheader));
            let load = m.build_raw(end).load(plan.ty, plan.pointer, plan.access, name);
            m.set_attachments(load, if plan.is_surely_loaded { &tags } else { &[] });
            self.cfg.note_placed(m, load);
            load
        });
        updater.define(self.preheader, load.map_or_else(|| m.poison(plan.ty), Value::from));
        let replaced = forward_values(m, &plan.accesses, &mut updater);
        if plan.moves_stores {
            self.store_at_exits(
                plan,
                exits,
                &mut updater,
                if plan.is_surely_stored { &tags } else { &[] },
            );
        }
        for &inst in &plan.accesses {
            // A load may have been stored, and so have got new users since it was replaced.
            let onward = |it: &Value| replaced.get(it).copied();
            match std::iter::successors(onward(&inst.into()), onward).take(replaced.len()).last() {
                Some(value) => self.replace(inst, value),
                None if plan.moves_stores => self.cfg.erase(self.m, inst),
                None => {}
            }
        }
        load.filter(|&it| self.m.is_unused(it)).inspect(|&it| self.cfg.erase(self.m, it));
    }

    fn store_at_exits(
        &mut self,
        plan: &Plan,
        exits: &[Position],
        updater: &mut SsaUpdater,
        tags: &[(MdKind, Md)],
    ) {
        let locations: Vec<_> = plan.accesses.iter().map(|&it| self.m[it].loc).collect();
        let loc = locations.into_iter().reduce(|a, b| merge_locations(self.m, a, b)).flatten();
        for &position in exits {
            let exit = self.m.block_at(position);
            let (last, sources) =
                (updater.value_at_start(self.m, exit), Vec::from_iter(self.m.predecessors(exit)));
            let [value, pointer] =
                [last, plan.pointer].map(|it| self.exit_phi(it, exit, &sources).unwrap_or(it));
            let m = &mut *self.m;
            let store = m.build_raw(position).store(value, pointer, plan.access);
            (m[store].loc, m[store].origin) = (loc, m[plan.accesses[0]].origin);
            m.set_attachments(store, tags);
            merge_assignment_ids(m, store, &plan.accesses);
            self.cfg.note_placed(m, store);
        }
    }
}

/// The alias tags that hold for all of `accesses`.
fn shared_tags(m: &mut Module, accesses: &[Inst]) -> Vec<(MdKind, Md)> {
    use MdKind as K;
    let mut shared = Vec::new();
    for kind in [K::TBAA, K::TBAA_STRUCT, K::ALIAS_SCOPE, K::NOALIAS, K::NOALIAS_ADDRSPACE] {
        let first = m
            .attachment(accesses[0], kind)
            .filter(|_| kind != K::TBAA_STRUCT || accesses.len() == 1);
        let merge = |all, &it: &Inst| common_promise(m, kind, all, m.attachment(it, kind)?);
        shared.extend(
            first.and_then(|it| accesses[1..].iter().try_fold(it, merge)).map(|it| (kind, it)),
        );
    }
    shared
}

/// Gives the users of each load the value that it would read. Returns that for each load.
fn forward_values(
    m: &mut Module,
    accesses: &[Inst],
    updater: &mut SsaUpdater,
) -> FxHashMap<Value, Value> {
    let mut by_block: FxHashMap<Block, Vec<Inst>> = FxHashMap::default();
    accesses.iter().for_each(|&it| by_block.entry(m.block_of(it)).or_default().push(it));
    let (mut replaced, mut early_loads) = (FxHashMap::default(), Vec::new());
    let is_store = |m: &Module, it: Inst| matches!(m[it].op, Op::Store(_));
    for &access in accesses {
        let Some(mut local) = by_block.remove(&m.block_of(access)) else { continue };
        if local.iter().any(|&it| is_store(m, it)) {
            local.arrange_by(|&a, &b| m.comes_before(b, a).cmp(&m.comes_before(a, b)));
        }
        let mut stored = None;
        for inst in local {
            match stored {
                _ if is_store(m, inst) => stored = Some(m.operand(inst, 0)),
                Some(value) => {
                    m.replace_all_uses(inst, value);
                    replaced.insert(inst.into(), value);
                }
                None => early_loads.push(inst),
            }
        }
        stored.inspect(|&value| updater.define(m.block_of(access), value));
    }
    for load in early_loads {
        let value = updater.value_at_start(m, m.block_of(load));
        let value = if value == load { m.poison(m.ty(load)) } else { value };
        m.replace_all_uses(load, value);
        replaced.insert(load.into(), value);
    }
    replaced
}
