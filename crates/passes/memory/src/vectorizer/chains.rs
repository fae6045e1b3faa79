//! Finds the accesses that lie at known distances from each other, and can be brought together.

use std::iter::successors;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use wavepass_analysis::alias::Location;
use wavepass_analysis::tracking::{parent_pointer, underlying_object};
use wavepass_ir::{Arrange, Inst, MdKind, ModRef, Module, Op, Value};

use wavepass_target::AccessRules;

use super::{Link, Vectorizer, is_load, pointer_of, type_of};

/// An access is compared with this many of the chains that grew last.
const MAX_TRIED_CHAINS: usize = 64;

/// What accesses must have in common, besides their object.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Kind {
    space: u32,
    lane_bits: u64,
    is_load: bool,
}

type Groups = IndexMap<(Value, Kind), Vec<Inst>, FxBuildHasher>;

impl Vectorizer<'_> {
    /// The accesses of each kind to each object, where there are several.
    pub(super) fn groups(&self, stretch: &[Inst]) -> Vec<Vec<Inst>> {
        let (m, mut groups) = (&*self.s.m, Groups::default());
        for &inst in stretch {
            let Some(kind) = self.kind_of(inst) else { continue };
            let object = underlying_object(m, pointer_of(m, inst));
            // Two selects on one condition may choose neighbours.
            let is_choice = object.as_inst().is_some_and(|it| m[it].op == Op::Select);
            let object = if is_choice { m.operand(object, 0) } else { object };
            groups.entry((object, kind)).or_default().push(inst);
        }
        unite_relatives(m, &mut groups);
        groups.into_values().filter(|group| group.len() > 1).collect()
    }

    fn kind_of(&self, inst: Inst) -> Option<Kind> {
        let m = &*self.s.m;
        let (Op::Load(access) | Op::Store(access)) = m[inst].op else { return None };
        let (ty, rules) = (type_of(m, inst), self.rules_for(inst));
        let is_plain = m.is_int_like(ty) || m.is_float_like(ty) || m.is_ptr(ty);
        (access.is_simple() && is_plain && !m.is_scalable(ty)).then_some(())?;
        let (bits, lane_bits) = (m.size_in_bits(ty), m.size_in_bits(m.scalar_type(ty)));
        let widest = AccessRules { is_load: true, ..rules }.widest_bytes_for(lane_bits) * 8;
        let fits = bits <= rules.widest_bytes() * 4 && (!m.is_vector(ty) || bits <= widest);
        (fits && bits.is_multiple_of(8) && lane_bits.is_power_of_two()).then_some(Kind {
            space: rules.space,
            lane_bits,
            is_load: rules.is_load,
        })
    }

    /// Each chain is in the order of the block, and the one that grew last comes first.
    pub(super) fn chains(&mut self, group: &[Inst]) -> Vec<Vec<Link>> {
        let mut chains: Vec<Vec<Link>> = Vec::new();
        for &inst in group {
            let found =
                chains.iter().enumerate().rev().take(MAX_TRIED_CHAINS).find_map(|(at, chain)| {
                    let (m, first) = (&*self.s.m, chain[0].inst);
                    let distance =
                        self.distance(pointer_of(m, first), pointer_of(m, inst), inst, 0)?;
                    Some((at, distance.to_i64()?))
                });
            let (mut chain, start) =
                found.map_or((Vec::new(), 0), |(at, start)| (chains.remove(at), start));
            chain.push(Link::new(self.s.m, inst, start.into()));
            chains.push(chain);
        }
        chains.into_iter().rev().filter(|chain| chain.len() > 1).collect()
    }

    /// The parts in which all loads can rise to the first, or all stores sink to the last.
    pub(super) fn cut_at_conflicts(&mut self, mut chain: Vec<Link>) -> Vec<Vec<Link>> {
        let m = &*self.s.m;
        chain.arrange_by(|a, b| block_order(m, a.inst, b.inst));
        let members: FxHashMap<Inst, Link> = chain.iter().map(|&it| (it.inst, it)).collect();
        let (rises, mut aliasing) =
            (is_load(m, chain[0].inst), self.oracle.ask(m, self.s.dominators));
        if !rises {
            chain.reverse();
        }
        let is_invariant =
            |it| is_load(m, it) && m.attachment(it, MdKind::INVARIANT_LOAD).is_some();
        let onward = |&it: &Inst| if rises { m.next_inst(it) } else { m.prev_inst(it) };
        let is_obstacle = |&it: &Inst| {
            m.may_access_memory(it) && !if rises { is_load(m, it) } else { is_invariant(it) }
        };
        let (mut parts, mut obstacles) = (vec![vec![chain[0]]], Vec::new());
        for pair in chain.windows(2) {
            let (link, passed) = (pair[1], successors(Some(pair[0].inst), onward));
            obstacles.extend(passed.take_while(|&it| it != link.inst).filter(is_obstacle));
            let location = Location::of(m, link.inst).expect("it is a load or a store");
            let harmful = if rises { ModRef::WRITE } else { ModRef::all() };
            let conflicts = |other: &Inst| match members.get(other) {
                Some(other) => other.start < link.end && link.start < other.end,
                None => aliasing.effect_on(*other, location).intersects(harmful),
            };
            if !is_invariant(link.inst) && obstacles.iter().rev().any(conflicts) {
                parts.push(Vec::new());
                obstacles.clear();
            }
            parts.last_mut().expect("there is a first part").push(link);
        }
        parts.retain(|part| part.len() > 1);
        parts
    }
}

pub(super) fn block_order(m: &Module, a: Inst, b: Inst) -> std::cmp::Ordering {
    if a == b { std::cmp::Ordering::Equal } else { m.comes_before(b, a).cmp(&m.comes_before(a, b)) }
}

/// The search for an object gives up after some steps, so one group's may derive from another's.
fn unite_relatives(m: &Module, groups: &mut Groups) {
    let keys: Vec<(Value, Kind)> = groups.keys().copied().collect();
    let mut moves = Vec::new();
    for &(object, kind) in &keys {
        let parent =
            |&it: &Value| groups.contains_key(&(it, kind)).then(|| parent_pointer(m, it))?;
        let root = successors(parent(&object), parent).take(keys.len()).last();
        let has_company = || keys.iter().any(|&(other, its)| other != object && its == kind);
        moves.extend(
            root.filter(|&it| it != object && has_company()).map(|root| (object, root, kind)),
        );
    }
    for (object, root, kind) in moves {
        let moved = std::mem::take(&mut groups[&(object, kind)]);
        let united = groups.entry((root, kind)).or_default();
        united.extend(moved);
        united.arrange_by(|&a, &b| block_order(m, a, b));
    }
}
