//! What an instruction may do to a location, or to the memory that a call uses.

use rustc_hash::FxHashSet;
use wavepass_ir::{
    AttrKind, AttrPlace, Captured, ConstraintKind, Inst, Intrinsic, MemoryEffects, MemoryKind,
    ModRef, Module, Op, Ordering, TailKind, Value,
};
use wavepass_target::Memories;

use super::objects::{arms, is_alloca};
use super::{Aliasing, Layer, Location, Overlap, Tags, captures, scopes, spaces, types};
use crate::tracking::underlying_object;

/// How many objects, and how many arms of one phi, are looked at to find memory constant.
const MAX_OBJECTS: usize = 8;

impl Aliasing<'_> {
    /// An ordered access counts as touching everything, whatever its own address, since it may
    /// make what other threads wrote visible.
    pub fn effect_on(&mut self, inst: Inst, location: Location) -> ModRef {
        let m = self.m;
        let (kind, strongest_unordered) = match m[inst].op {
            Op::Load(_) => (ModRef::READ, Ordering::Unordered),
            Op::Store(_) => (ModRef::WRITE, Ordering::Unordered),
            Op::CmpXchg { .. } | Op::AtomicRmw(..) | Op::VaArg => {
                (ModRef::all(), Ordering::Monotonic)
            }
            Op::Fence { .. } | Op::CatchPad | Op::CatchRet => return self.possible_on(location),
            op if op.call_site().is_some() => return self.call_effect_on(inst, location),
            _ => return ModRef::empty(),
        };
        if m[inst].op.access().is_some_and(|access| access.ordering > strongest_unordered) {
            return ModRef::all();
        }
        let own = Location::of(m, inst).expect("the instruction accesses memory");
        match m[inst].op {
            _ if self.overlap_at(own, location, Some(inst)) == Overlap::None => ModRef::empty(),
            Op::Store(_) | Op::VaArg => kind & self.possible_on(location),
            _ => kind,
        }
    }

    /// What anything at all may do to `location` that matters: nothing, if it is constant.
    pub fn possible_on(&self, location: Location) -> ModRef {
        self.possible(location, false)
    }

    /// As [`possible_on`](Self::possible_on), as a caller sees it: allocas do not count.
    pub fn possible_for_callers(&self, location: Location) -> ModRef {
        self.possible(location, true)
    }

    fn possible(&self, Location { pointer, tags, .. }: Location, ignores_allocas: bool) -> ModRef {
        let m = self.m;
        let none_if = |is_constant| if is_constant { ModRef::empty() } else { ModRef::all() };
        self.stack.layers.iter().fold(ModRef::all(), |possible, &layer| {
            possible
                & match layer {
                    Layer::Basic => possible_on_objects(m, pointer, ignores_allocas),
                    Layer::Scopes | Layer::Globals => ModRef::all(),
                    Layer::Types => none_if(self.is_typed_constant(tags)),
                    Layer::Spaces(memories) => none_if(spaces::is_read_only(m, memories, pointer)),
                }
        })
    }

    fn is_typed_constant(&self, tags: Tags) -> bool {
        self.trusts_types() && tags.ty.is_some_and(|tag| types::is_constant(self.m, tag))
    }

    /// What `call` may do to memory of each kind.
    pub fn call_effects(&self, call: Inst) -> MemoryEffects {
        let m = self.m;
        if self.is_typed_constant(Tags::of(m, call))
            || self.has(Layer::Spaces(Memories::Nvptx)) && is_pure_assembly(m, call)
        {
            return MemoryEffects::NONE;
        }
        let hidden = MemoryEffects::only(MemoryKind::Inaccessible, ModRef::all());
        match m.called_intrinsic(call) {
            _ if !self.has(Layer::Basic) => MemoryEffects::UNKNOWN,
            Some(Intrinsic::EXPERIMENTAL_GUARD | Intrinsic::EXPERIMENTAL_DEOPTIMIZE) => {
                MemoryEffects::READ | hidden
            }
            _ if m.is_volatile(call) => m.call_memory(call) | hidden,
            _ => match self
                .globals
                .as_ref()
                .and_then(|it| Some(it.effect_of(m.called_function(call)?)))
            {
                Some(seen) if !seen.is_all() => {
                    m.call_memory(call) & (MemoryEffects::everywhere(seen) | m.bundle_memory(call))
                }
                _ => m.call_memory(call),
            },
        }
    }

    fn are_tags_apart(&self, a: Tags, b: Tags) -> bool {
        self.has(Layer::Scopes) && scopes::are_apart(self.m, a, b) || self.are_types_apart(a, b)
    }

    fn call_effect_on(&mut self, call: Inst, location: Location) -> ModRef {
        if self.are_tags_apart(Tags::of(self.m, call), location.tags) {
            return ModRef::empty();
        }
        let reached =
            if self.has(Layer::Basic) { self.reach_of_call(call, location) } else { ModRef::all() };
        if reached.is_empty() {
            return reached;
        }
        let seen = self.globals.as_ref().map(|it| it.effect_on(self.m, call, location.pointer));
        reached & seen.unwrap_or(ModRef::all()) & self.possible_on(location)
    }

    fn reach_of_call(&mut self, call: Inst, location: Location) -> ModRef {
        let (m, object) = (self.m, underlying_object(self.m, location.pointer));
        if let Some(alloca) = object.as_inst().filter(|_| is_alloca(m, object)) {
            if cannot_see_frame(m, call) {
                return ModRef::empty();
            } else if !m.is_static_alloca(alloca)
                && m.called_intrinsic(call) == Some(Intrinsic::STACKRESTORE)
            {
                return ModRef::WRITE;
            }
        }
        let effects = self.call_effects(call);
        let hidden = [
            MemoryKind::Argument,
            MemoryKind::Inaccessible,
            MemoryKind::Target0,
            MemoryKind::Target1,
        ];
        let mut reached =
            hidden.into_iter().fold(effects, |all, kind| all.with(kind, ModRef::empty())).overall();
        let may_return_again =
            !is_alloca(m, object) && m.call_has_attr(call, AttrKind::ReturnsTwice);
        if !reached.is_empty() && object != call && !may_return_again {
            match self.captured(object, Some(call), false) {
                Captured::READ_PROVENANCE => reached = ModRef::READ,
                rights if rights.is_empty() => reached = ModRef::empty(),
                _ => {}
            }
        }
        let through_arguments = effects.get(MemoryKind::Argument);
        for index in pointer_operands(m, call) {
            let possible = through_arguments & access_through(m, call, index);
            if !reached.contains(possible)
                && self.overlap_at(Location::of_argument(m, call, index), location, Some(call))
                    != Overlap::None
            {
                reached |= possible;
            }
        }
        if reached.is_all() && m.called_intrinsic(call) == Some(Intrinsic::INVARIANT_START) {
            ModRef::READ
        } else {
            reached
        }
    }

    /// As [`effect_on_call`](Self::effect_on_call), for any instruction that touches memory.
    pub fn effect_of_any_on_call(&mut self, inst: Inst, call: Inst) -> ModRef {
        match Location::of(self.m, inst) {
            Some(location) => ModRef::all().only_if(!self.effect_on(call, location).is_empty()),
            None if self.m[inst].op.call_site().is_some() => self.effect_on_call(inst, call),
            None => ModRef::all(),
        }
    }

    /// What `call` may do to the memory that `other` uses, as far as their order matters.
    pub fn effect_on_call(&mut self, call: Inst, other: Inst) -> ModRef {
        let m = self.m;
        let (own, others) = (self.call_effects(call), self.call_effects(other));
        if self.are_tags_apart(Tags::of(m, call), Tags::of(m, other))
            || others == MemoryEffects::NONE
            || !own.may_write() && !others.may_write()
        {
            return ModRef::empty();
        }
        // A read conflicts with writes alone.
        let conflicting = |access: ModRef| match access {
            ModRef::READ => ModRef::WRITE,
            _ if access.is_empty() => access,
            _ => ModRef::all(),
        };
        let mut found = ModRef::empty();
        if others.is_confined_to(MemoryKind::Argument) {
            for index in pointer_operands(m, other) {
                found |= self.call_effect_on(call, Location::of_argument(m, other, index))
                    & conflicting(access_through(m, other, index));
            }
        } else if own.is_confined_to(MemoryKind::Argument) {
            for index in pointer_operands(m, call) {
                let access = access_through(m, call, index);
                if self
                    .call_effect_on(other, Location::of_argument(m, call, index))
                    .intersects(conflicting(access))
                {
                    found |= access;
                }
            }
        } else {
            found = ModRef::all();
        }
        found & own.overall()
    }
}

/// The indices of the pointers among a call's arguments and the inputs of its bundles.
pub fn pointer_operands(m: &Module, call: Inst) -> impl Iterator<Item = usize> {
    let count = m.operands(call).len() - 1 - m.successor_count(call);
    (0..count).filter(move |&index| m.is_ptr(m.ty(m.operand(call, index))))
}

/// What the attributes of operand `index` let `call` do through it.
pub fn access_through(m: &Module, call: Inst, index: usize) -> ModRef {
    if index >= m.call_args(call).len() {
        return if captures::is_deopt_input(m, call, index) { ModRef::READ } else { ModRef::all() };
    }
    let [own, callee] = m.call_attrs(call, AttrPlace::Param(index));
    if own.has(AttrKind::ByVal) || callee.has(AttrKind::ByVal) {
        return ModRef::READ;
    }
    // A bundle may do more than the callee alone.
    let by_bundles = m.bundle_memory(call).overall();
    let limits = [
        (AttrKind::ReadNone, ModRef::empty()),
        (AttrKind::WriteOnly, ModRef::WRITE),
        (AttrKind::ReadOnly, ModRef::READ),
    ];
    let holds = |&(kind, access): &(AttrKind, ModRef)| {
        own.has(kind) || callee.has(kind) && access.contains(by_bundles)
    };
    limits.into_iter().find(holds).map_or(ModRef::all(), |(_, access)| access)
}

/// A tail call may run after the caller's frame is gone.
fn cannot_see_frame(m: &Module, call: Inst) -> bool {
    let site = m.call_site(call);
    matches!(site.tail, Some(TailKind::Tail | TailKind::MustTail))
        && m[site.attrs].params().iter().all(|&set| !m[set].has(AttrKind::ByVal))
}

fn is_pure_assembly(m: &Module, call: Inst) -> bool {
    let Some(asm) = m.callee(call).as_asm().map(|asm| &m[asm]) else { return false };
    let constraints = m.constraints(asm).unwrap_or_default();
    !asm.side_effects
        && constraints
            .iter()
            .all(|it| !it.indirect && (it.kind, it.codes) != (ConstraintKind::Clobber, b"{memory}"))
}

fn possible_on_objects(m: &Module, pointer: Value, ignores_allocas: bool) -> ModRef {
    let (mut pending, mut seen, mut possible) =
        (vec![pointer], FxHashSet::default(), ModRef::empty());
    for _ in 0..MAX_OBJECTS {
        let Some(object) = pending.pop().map(|it| underlying_object(m, it)) else { break };
        let is_only_read = object.as_arg().map(|arg| m.arg_attrs(arg)).is_some_and(|attrs| {
            attrs.has(AttrKind::NoAlias)
                && (attrs.has(AttrKind::ReadOnly) || attrs.has(AttrKind::ReadNone))
        });
        let is_constant = object.as_variable().is_some_and(|variable| m[variable].constant);
        match arms(m, object) {
            _ if !seen.insert(object) || is_constant || ignores_allocas && is_alloca(m, object) => {
            }
            _ if is_only_read => possible = ModRef::READ,
            Some(arms) if arms.len() <= MAX_OBJECTS => pending.extend(arms),
            _ => return ModRef::all(),
        }
    }
    if pending.is_empty() { possible } else { ModRef::all() }
}
