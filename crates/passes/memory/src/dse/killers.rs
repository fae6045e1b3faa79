//! What makes earlier stores dead: a write, the end of an object, or a call that initialises it.

use wavepass_analysis::alias::objects::{freed_pointer, is_local};
use wavepass_analysis::alias::{Location, Overlap, Size, Tags, pointer_operands};
use wavepass_analysis::memory::MemoryNode;
use wavepass_analysis::tracking::underlying_object;
use wavepass_ir::{
    AttrKind, AttrPlace, Attribute, Inst, Intrinsic, MemoryKind, ModRef, Module, Op, Value,
};

use super::Eliminator;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Cause {
    Write,
    EndOfObject,
    Initializes,
}

#[derive(Clone, Copy)]
pub(super) struct Killer {
    pub inst: Inst,
    pub node: MemoryNode,
    pub location: Location,
    pub object: Value,
    pub cause: Cause,
}

pub(super) fn may_kill(m: &Module, inst: Inst, trusts_initializes: bool) -> bool {
    let initializes =
        |index| m.call_has_attr_at(inst, AttrPlace::Param(index), AttrKind::Initializes);
    Location::written_by(m, inst).or_else(|| ended_by(m, inst)).is_some()
        || trusts_initializes
            && m[inst].op.call_site().is_some()
            && (0..m.call_args(inst).len()).any(initializes)
}

/// The memory whose life `inst` ends.
pub(super) fn ended_by(m: &Module, inst: Inst) -> Option<Location> {
    match m.called_intrinsic(inst) {
        Some(Intrinsic::LIFETIME_END) => Some(Location::of_argument(m, inst, 0)),
        _ => freed_pointer(m, inst).map(|it| Location::new(it, Size::Onward)),
    }
}

/// Arguments of one call that may point to the same bytes.
struct Group {
    members: Vec<Value>,
    /// How many bytes from the start all of them promise to write before any read.
    size: u64,
}

impl Eliminator<'_> {
    pub(super) fn look_above(&mut self, inst: Inst, trusts_initializes: bool) {
        let Some(node) = self.memory.node_of(inst) else { return };
        let mut places = Vec::from_iter(ended_by(self.m, inst).map(|it| (it, Cause::EndOfObject)));
        if places.is_empty() {
            places.extend(Location::written_by(self.m, inst).map(|it| (it, Cause::Write)));
            if trusts_initializes && self.m[inst].op.call_site().is_some() {
                places.extend(
                    self.initialized_by(inst).into_iter().map(|it| (it, Cause::Initializes)),
                );
            }
        }
        for (location, cause) in places {
            let object = underlying_object(self.m, location.pointer);
            let killer = Killer { inst, node, location, object, cause };
            if !self.m.is_erased(inst) {
                self.kill_above(killer);
            }
            if !self.m.is_erased(inst) && self.changes_nothing(killer) == Some(true) {
                self.erase(inst);
            }
        }
    }

    fn initialized_by(&mut self, call: Inst) -> Vec<Location> {
        let count = self.m.call_args(call).len();
        let indices: Vec<usize> = pointer_operands(self.m, call).filter(|&it| it < count).collect();
        let sizes: Vec<u64> =
            indices.iter().map(|&it| self.initialized_prefix(call, it).unwrap_or(0)).collect();
        if sizes.iter().all(|&it| it == 0) {
            return Vec::new();
        }
        let mut groups: Vec<Group> = Vec::new();
        for (index, size) in indices.into_iter().zip(sizes) {
            let (pointer, mut is_alone) = (self.m.operand(call, index), true);
            for group in &mut groups {
                let [first, own] = [group.members[0], pointer].map(Location::around);
                match self.aliasing().overlap(first, own) {
                    Overlap::None => continue,
                    Overlap::Same => group.size = group.size.min(size),
                    _ => group.size = 0,
                }
                group.members.push(pointer);
                is_alone = false;
            }
            groups.extend(is_alone.then(|| Group { members: vec![pointer], size }));
        }
        let tags = Tags::of(self.m, call);
        let places = groups.iter().filter(|it| it.size > 0).flat_map(|Group { members, size }| {
            members.iter().map(move |&pointer| Location {
                pointer,
                size: Size::Exactly(*size),
                tags,
            })
        });
        places.collect()
    }

    /// `None` also if the callee could reach the bytes some other way, or leave them by unwinding.
    fn initialized_prefix(&mut self, call: Inst, index: usize) -> Option<u64> {
        let (m, place, pointer) = (&*self.m, AttrPlace::Param(index), self.m.operand(call, index));
        let promise =
            m.call_attrs(call, place).into_iter().find_map(|it| it.get(AttrKind::Initializes));
        let Attribute::Initializes(ranges) = promise? else { return None };
        let &(_, end) = ranges.iter().find(|(start, _)| *start == 0)?;
        let has = |kind| m.call_has_attr_at(call, place, kind);
        (!has(AttrKind::ByVal)).then_some(())?;
        let is_safe = m.call_has_attr(call, AttrKind::NoUnwind) || has(AttrKind::DeadOnUnwind);
        let elsewhere = m.call_memory(call).with(MemoryKind::Inaccessible, ModRef::empty());
        let (object, is_call) = (underlying_object(m, pointer), matches!(m[call].op, Op::Call(_)));
        let is_only_way = elsewhere.is_confined_to(MemoryKind::Argument)
            || is_local(m, object) && self.aliasing().captured(object, Some(call), true).is_empty();
        (is_only_way && (is_safe || is_call && self.is_hidden_on_unwind(pointer)))
            .then_some(end as u64)
    }
}
