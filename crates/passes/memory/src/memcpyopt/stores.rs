//! Stores that are fills or copies in all but name.

use rustc_hash::FxHashSet;
use wavepass_analysis::alias::Location;
use wavepass_analysis::fold::{is_non_integral, repeated_byte};
use wavepass_analysis::tracking::always_continues;
use wavepass_ir::{Inst, Intrinsic, MdKind, ModRef, Op, Type};

use super::Optimiser;
use super::slots::Copy;

impl Optimiser<'_> {
    pub(super) fn visit_store(&mut self, store: Inst) -> Option<()> {
        let m = &mut *self.m;
        let (value, pointer) = (m.operand(store, 0), m.operand(store, 1));
        let (ty, access) = (m.ty(value), m[store].op.access().filter(|it| it.is_simple())?);
        if m.attachment(store, MdKind::NONTEMPORAL).is_some()
            || is_non_integral(m, ty)
            || m.is_scalable(ty)
        {
            return None;
        } else if let Some(load) = value.as_inst().filter(|&it| matches!(m[it].op, Op::Load(_))) {
            return self.visit_store_of_load(store, load);
        }
        let byte = self.may_add_transfers.then(|| repeated_byte(m, value))??;
        self.gather_from(store, pointer).or_else(|| {
            let length = self
                .m
                .is_aggregate(ty)
                .then(|| self.m.const_u64(Type::I64, self.m.store_size(ty)))?;
            let ends = [(pointer, Some(access.align)), (byte, None)];
            let fill = self.add_transfer(store, Intrinsic::MEMSET, ends, length);
            self.m.copy_attachments(fill, store, &[MdKind::ASSIGN_ID]);
            self.erase(store);
            self.next = Some(fill);
            Some(())
        })
    }

    fn visit_store_of_load(&mut self, store: Inst, load: Inst) -> Option<()> {
        let m = &*self.m;
        let (read, written) =
            (m[load].op.access().filter(|it| it.is_simple())?, m[store].op.access()?);
        (m.has_one_use(load) && m.block_of(load) == m.block_of(store)).then_some(())?;
        let (source, target, size) =
            (m.operand(load, 0), m.operand(store, 1), m.store_size(m.ty(load)));
        let copy = Copy { read: load, write: store, source, target, size };
        if self.may_add_transfers
            && m.is_aggregate(m.ty(load))
            && let Some(place) = self.place_for_copy(store, load)
        {
            let may_overlap =
                self.plain_effect(store, Location::of(self.m, load)?).contains(ModRef::WRITE);
            let which = if may_overlap { Intrinsic::MEMMOVE } else { Intrinsic::MEMCPY };
            let ends = [(target, Some(written.align)), (source, Some(read.align))];
            let length = self.m.const_u64(Type::I64, size);
            let call = self.add_transfer(place, which, ends, length);
            self.m.copy_attachments(call, store, &[MdKind::ASSIGN_ID]);
            self.next = Some(call);
        } else {
            self.write_directly(copy, read.align.min(written.align), None)
                .or_else(|| self.share_slot(copy))?;
        }
        self.erase(store);
        self.erase(load);
        Some(())
    }

    /// The last place at which the source is unchanged, if `store` can be moved up to there.
    fn place_for_copy(&mut self, store: Inst, load: Inst) -> Option<Inst> {
        let source = Location::of(self.m, load)?;
        let clobber =
            self.accesses_between(load, store).into_iter().find(|&it| self.writes(it, source));
        let Some(clobber) = clobber else { return Some(store) };
        for inst in self.companions(store, clobber, source)?.into_iter().rev() {
            self.move_before(inst, clobber);
        }
        Some(clobber)
    }

    /// `store` and all that must move above `barrier` with it, last first.
    fn companions(&mut self, store: Inst, barrier: Inst, source: Location) -> Option<Vec<Inst>> {
        let m = &*self.m;
        let mut aliasing = self.plain.ask(m, self.dominators);
        let mut conflicts = |inst: Inst, lifted: Inst| match Location::of(m, lifted) {
            Some(location) => aliasing.effect_on(inst, location),
            None if m.may_access_memory(inst) => aliasing.effect_of_any_on_call(inst, lifted),
            None => ModRef::empty(),
        };
        let mut needed = FxHashSet::from_iter([m.operand(store, 1)]);
        let (mut lifted, mut accesses) = (vec![store], vec![store]);
        let between = std::iter::successors(m.prev_inst(store), |&it| m.prev_inst(it));
        for inst in between.take_while(|&it| it != barrier) {
            always_continues(m, inst).then_some(())?;
            let is_access = m.may_access_memory(inst);
            if needed.contains(&inst.into())
                || is_access && accesses.iter().any(|&it| !conflicts(inst, it).is_empty())
            {
                let op = m[inst].op;
                (!is_access || matches!(op, Op::Load(_) | Op::Store(_) | Op::VaArg | Op::Call(_)))
                    .then_some(())?;
                accesses.extend(is_access.then_some(inst));
                needed.extend(m.operands(inst));
                lifted.push(inst);
            }
        }
        let can_pass = accesses.iter().all(|&it| conflicts(barrier, it).is_empty());
        let spares_source =
            accesses[1..].iter().all(|&it| !aliasing.effect_on(it, source).contains(ModRef::WRITE));
        (can_pass && spares_source && !needed.contains(&barrier.into())).then_some(lifted)
    }
}
