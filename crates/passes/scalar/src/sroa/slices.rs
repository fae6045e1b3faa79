//! Which bytes of an alloca each of its accesses touches.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_analysis::tracking::constant_gep_offset;
use wavepass_ir::{
    ApInt, AttrKind, AttrPlace, Captured, CastOp, Inst, Intrinsic, Module, Op, Type, Use, Value,
};
use wavepass_transform::allocated_type;

#[derive(Clone, Copy)]
pub(super) struct Slice {
    pub start: u64,
    pub end: u64,
    /// The pointer operand of the access.
    pub slot: Use,
    pub user: Inst,
    /// Whether the access can be done in parts.
    pub splittable: bool,
}

/// How far the address of the alloca gets.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default)]
pub(super) enum Reach {
    /// Every access is a slice.
    #[default]
    Known,
    /// Every write is a slice.
    ReadElsewhere,
    Escapes,
}

#[derive(Default)]
pub(super) struct Slices {
    /// In the order of [`Self::sort`].
    pub all: Vec<Slice>,
    pub reach: Reach,
    size: u64,
    /// Accesses that do nothing, or are out of bounds.
    pub dead_users: Vec<Inst>,
    /// Operands of phis and selects that are never chosen, or are out of bounds.
    pub dead_operands: Vec<Use>,
    /// Operands of assumptions, which promotion drops.
    pub assumed: Vec<Use>,
}

/// `memset`, or `memcpy` or `memmove`. Their operands are destination, value or source, length and
/// whether they are volatile.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum BlockOp {
    Fill,
    Copy,
}

impl BlockOp {
    pub fn of(module: &Module, inst: Inst) -> Option<BlockOp> {
        match module.called_intrinsic(inst)? {
            Intrinsic::MEMSET | Intrinsic::MEMSET_INLINE => Some(BlockOp::Fill),
            Intrinsic::MEMCPY | Intrinsic::MEMCPY_INLINE | Intrinsic::MEMMOVE => {
                Some(BlockOp::Copy)
            }
            _ => None,
        }
    }

    pub fn length(module: &Module, inst: Inst) -> Option<u64> {
        module.as_int(module.operand(inst, 2)).map(|length| length.limited(u64::MAX))
    }
}

impl Slices {
    pub fn of(module: &Module, alloca: Inst) -> Slices {
        let size = module.alloc_size(allocated_type(module, alloca));
        let mut walk = Walk {
            module,
            slices: Slices { size, ..Slices::default() },
            pending: Vec::new(),
            followed: FxHashSet::default(),
            dead: FxHashSet::default(),
            copies: FxHashMap::default(),
        };
        walk.follow(
            alloca,
            Some(ApInt::zero(module.scalar_bits(module.index_type(module.ty(alloca))))),
        );
        while let Some((slot, offset)) = walk.pending.pop() {
            if walk.visit(slot, offset).is_none() {
                return Slices { reach: Reach::Escapes, ..Slices::default() };
            }
        }
        walk.slices.all.retain(|slice| !walk.dead.contains(&slice.user));
        walk.slices.sort();
        walk.slices
    }

    /// By start; then those that cannot be split first; then the longest first.
    pub fn sort(&mut self) {
        self.all.sort_by_key(|slice| (slice.start, slice.splittable, Reverse(slice.end)));
    }

    /// A load or a store may be split only if neither of its ends falls inside another access.
    pub fn pin_accesses_that_cut_others(&mut self, module: &Module) {
        /// In a larger alloca, only an access to the whole of it is split.
        const MAX_EXAMINED_SIZE: u64 = 1024;
        let mut is_inside = vec![false; self.size.min(MAX_EXAMINED_SIZE) as usize + 1];
        if self.size <= MAX_EXAMINED_SIZE {
            self.all.iter().for_each(|slice| {
                is_inside[slice.start as usize + 1..slice.end as usize].fill(true)
            });
        }
        let is_clean = |at: u64| match self.size {
            ..=MAX_EXAMINED_SIZE => !is_inside[at as usize],
            size => at == 0 || at == size,
        };
        for slice in self.all.iter_mut().filter(|slice| module[slice.user].op.access().is_some()) {
            slice.splittable &= is_clean(slice.start) && is_clean(slice.end);
        }
        self.sort();
    }
}

struct Walk<'m> {
    module: &'m Module,
    slices: Slices,
    /// Uses of pointers into the alloca, each with its offset if that is constant.
    pending: Vec<(Use, Option<ApInt>)>,
    followed: FxHashSet<Inst>,
    dead: FxHashSet<Inst>,
    /// For a copy, the slice of the side that was met first.
    copies: FxHashMap<Inst, usize>,
}

impl Walk<'_> {
    fn follow(&mut self, pointer: Inst, offset: Option<ApInt>) {
        if self.followed.insert(pointer) {
            self.pending.extend(self.module.uses(pointer).map(|slot| (slot, offset.clone())));
        }
    }

    fn kill(&mut self, user: Inst) {
        if self.dead.insert(user) {
            self.slices.dead_users.push(user);
        }
    }

    fn add(&mut self, slot: Use, user: Inst, start: u64, len: u64, splittable: bool) {
        if len == 0 || start >= self.slices.size {
            return self.kill(user);
        }
        let end = start.saturating_add(len).min(self.slices.size);
        self.slices.all.push(Slice { start, end, slot, user, splittable });
    }

    /// `None` if the use makes the alloca impossible to analyse.
    fn visit(&mut self, slot: Use, offset: Option<ApInt>) -> Option<()> {
        let module = self.module;
        let user = module.user(slot).as_inst()?;
        let start = offset.as_ref().map(|offset| offset.limited(u64::MAX));
        match module[user].op {
            Op::Gep(_)
            | Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast)
            | Op::Phi
            | Op::Select
                if module.is_unused(user) =>
            {
                self.kill(user);
            }
            Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast) => self.follow(user, offset),
            Op::Gep(_) => {
                let step = constant_gep_offset(module, user.into());
                self.follow(
                    user,
                    offset.zip(step).map(|(base, step)| base.add(&step.sext_or_trunc(base.bits()))),
                );
            }
            Op::Load(_) if start.is_none() => self.slices.reach = Reach::ReadElsewhere,
            Op::Load(access) | Op::Store(access) => {
                let ty = module.accessed_type(user).filter(|&ty| !module.is_scalable(ty))?;
                let (start, len, is_store) =
                    (start?, module.store_size(ty), module.ty(user) == Type::VOID);
                if is_store && module.operand(user, 0) == module.used_value(slot) {
                    return None;
                } else if is_store && start.saturating_add(len) > self.slices.size {
                    self.kill(user);
                } else {
                    self.add(
                        slot,
                        user,
                        start,
                        len,
                        module.is_int(ty) && !access.volatile && fills_its_bytes(module, ty),
                    );
                }
            }
            Op::Phi | Op::Select => self.merge(slot, user, offset)?,
            Op::Call(_) | Op::Invoke(_) | Op::CallBr(_) => self.call(slot, user, start)?,
            _ => return None,
        }
        Some(())
    }

    fn call(&mut self, slot: Use, call: Inst, start: Option<u64>) -> Option<()> {
        let module = self.module;
        if let Some(op) = BlockOp::of(module, call) {
            let len = BlockOp::length(module, call);
            if len == Some(0) || start.is_some_and(|start| start >= self.slices.size) {
                self.kill(call);
            } else if op == BlockOp::Fill {
                self.add(slot, call, start?, len.unwrap_or(u64::MAX), len.is_some());
            } else if !self.dead.contains(&call) {
                self.copy(slot, call, start?, len);
            }
            return Some(());
        }
        match module.called_intrinsic(call) {
            Some(Intrinsic::ASSUME) => self.slices.assumed.push(slot),
            Some(Intrinsic::LIFETIME_START | Intrinsic::LIFETIME_END) => {
                self.add(slot, call, start?, u64::MAX, true)
            }
            Some(_) if start.is_none() => return None,
            _ => {
                self.slices.reach = only_reads(module, call, module.operand_index(slot))
                    .then_some(Reach::ReadElsewhere)?
            }
        }
        Some(())
    }

    fn copy(&mut self, slot: Use, call: Inst, start: u64, len: Option<u64>) {
        let module = self.module;
        let onto_itself = module.operand(call, 0) == module.operand(call, 1);
        let other_side = self.copies.insert(call, self.slices.all.len());
        let in_place =
            onto_itself || other_side.is_some_and(|other| self.slices.all[other].start == start);
        if in_place && !module.is_volatile(call) {
            return self.kill(call);
        }
        // A copy from one part of the alloca to another has to stay whole.
        other_side.into_iter().for_each(|other| self.slices.all[other].splittable = false);
        self.add(
            slot,
            call,
            start,
            len.unwrap_or(u64::MAX),
            len.is_some() && other_side.is_none() && !onto_itself,
        );
    }

    fn merge(&mut self, slot: Use, merge: Inst, offset: Option<ApInt>) -> Option<()> {
        let module = self.module;
        let chosen = match (module[merge].op, module.operands(merge)) {
            (Op::Select, &[condition, yes, no]) => match condition {
                Value::TRUE => Some(yes),
                _ => (condition == Value::FALSE || yes == no).then_some(no),
            },
            _ => {
                module.first_insertion_point(module.block_of(merge)).next_inst()?;
                module.uniform_incoming(merge)
            }
        };
        match chosen {
            Some(chosen) if chosen == module.used_value(slot) => self.follow(merge, offset),
            Some(_) => self.slices.dead_operands.push(slot),
            None => match (offset?.limited(u64::MAX), widest_access_through(module, merge)?) {
                (start, _) if start >= self.slices.size => self.slices.dead_operands.push(slot),
                (start, len) => self.add(slot, merge, start, len, false),
            },
        }
        Some(())
    }
}

/// Whether the type has no padding bits in the bytes that it is stored in.
pub(super) fn fills_its_bytes(module: &Module, ty: Type) -> bool {
    module.size_in_bits(ty) == module.store_size(ty).saturating_mul(8)
}

/// Whether the call neither writes through its argument nor keeps a pointer that could.
fn only_reads(module: &Module, call: Inst, index: usize) -> bool {
    let attrs = module.call_attrs(call, AttrPlace::Param(index));
    let has = |kind| attrs.iter().any(|attrs| attrs.has(kind));
    let keeps = attrs.iter().all(|attrs| {
        let captures = attrs.captures();
        (captures.by_return | captures.otherwise).contains(Captured::PROVENANCE)
    });
    let reads = has(AttrKind::ReadOnly) || has(AttrKind::ReadNone);
    index < module.call_args(call).len() && (has(AttrKind::ByVal) || (reads && !keeps))
}

/// The loads and stores whose address is `merge`, or is derived from it with no offset. `None` if
/// anything else is done with it.
pub(super) fn accesses_through(module: &Module, merge: Inst) -> Option<Vec<Inst>> {
    let (mut accesses, mut stack, mut seen) = (Vec::new(), vec![merge], FxHashSet::default());
    while let Some(pointer) = stack.pop() {
        for user in module.inst_users(pointer) {
            match (module[user].op, module.operands(user)) {
                (Op::Store(_), &[value, _]) if value == pointer => return None,
                (Op::Load(_) | Op::Store(_), _) => accesses.push(user),
                (Op::Gep(_), [_, indices @ ..])
                    if !indices.iter().all(|&index| module.is_null(index)) =>
                {
                    return None;
                }
                (
                    Op::Gep(_)
                    | Op::Phi
                    | Op::Select
                    | Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast),
                    _,
                ) => {
                    stack.extend(seen.insert(user).then_some(user));
                }
                _ => return None,
            }
        }
    }
    Some(accesses)
}

fn widest_access_through(module: &Module, merge: Inst) -> Option<u64> {
    accesses_through(module, merge)?.into_iter().try_fold(0, |widest, access| {
        let ty = module.accessed_type(access).filter(|&ty| !module.is_scalable(ty))?;
        Some(module.store_size(ty).max(widest))
    })
}
