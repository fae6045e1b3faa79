//! Answers from the objects that pointers are based on, and the memory of answers in progress.

use rustc_hash::FxHashMap;
use wavepass_ir::{AttrKind, Inst, Module, Op, Value};

use super::objects::{comes_from_outside, is_distinct, is_local, plain_address};
use super::{Aliasing, Location, Overlap, Size};
use crate::tracking::{
    dereferenceable_bytes, is_null_defined, object_size, pointer_alignment, underlying_object,
};

/// How many phis, selects and offsets deep a question goes. LLVM's limit is 512, for which a
/// browser has no stack.
const MAX_DEPTH: u32 = 128;

type Key = ([(Value, Size); 2], bool);

/// A question that comes up again while it is open is taken to have no overlap, which lets a
/// loop's phi be judged by induction. What rests on that is forgotten if it turns out wrong.
#[derive(Default)]
pub(super) struct Answers {
    known: FxHashMap<Key, Answer>,
    /// The answers that rest on an open question, oldest first.
    provisional: Vec<Key>,
    /// How often such guesses, for the questions that are open now, have been used.
    guesses_used: u32,
}

#[derive(Clone, Copy)]
enum Answer {
    /// With how often its guess has been used.
    Open(u32),
    Provisional(Overlap),
    Final(Overlap),
}

impl Answers {
    fn look_up(&mut self, key: &Key) -> Option<Overlap> {
        let overlap = match self.known.get_mut(key)? {
            Answer::Final(overlap) => return Some(*overlap),
            Answer::Provisional(overlap) => *overlap,
            Answer::Open(uses) => {
                *uses += 1;
                Overlap::None
            }
        };
        self.guesses_used += 1;
        Some(overlap)
    }

    /// Returns what [`close`](Self::close) needs.
    fn open(&mut self, key: Key) -> (u32, usize) {
        self.known.insert(key, Answer::Open(0));
        (self.guesses_used, self.provisional.len())
    }

    fn close(
        &mut self,
        key: Key,
        mut overlap: Overlap,
        (used_before, first_dependent): (u32, usize),
    ) -> Overlap {
        let uses = if let Some(&Answer::Open(uses)) = self.known.get(&key) { uses } else { 0 };
        self.guesses_used -= uses;
        if uses > 0 && overlap != Overlap::None {
            overlap = Overlap::Unknown;
            self.provisional.drain(first_dependent..).for_each(|key| _ = self.known.remove(&key));
        }
        let is_provisional = self.guesses_used != used_before && overlap != Overlap::Unknown;
        self.provisional.extend(is_provisional.then_some(key));
        self.known.insert(
            key,
            if is_provisional { Answer::Provisional(overlap) } else { Answer::Final(overlap) },
        );
        overlap
    }

    /// Once no question is open, every guess that is left has held.
    fn settle(&mut self) {
        for key in self.provisional.drain(..) {
            if let Some(answer @ &mut Answer::Provisional(overlap)) = self.known.get_mut(&key) {
                *answer = Answer::Final(overlap);
            }
        }
        self.guesses_used = 0;
    }
}

impl Aliasing<'_> {
    pub(super) fn basic_overlap(
        &mut self,
        a: Location,
        b: Location,
        context: Option<Inst>,
    ) -> Overlap {
        let [mut a, mut b] = [a, b].map(|it| it.at(plain_address(self.m, it.pointer)));
        if [a, b]
            .iter()
            .any(|it| it.size.bound() == Some(0) || self.m.is_undef_or_poison(it.pointer))
        {
            return Overlap::None;
        } else if self.is_same_value(a.pointer, b.pointer) {
            return Overlap::Same;
        }
        let objects = [a, b].map(|it| underlying_object(self.m, it.pointer));
        if self.is_ruled_out(a, objects)
            || self.is_ruled_out(b, [objects[1], objects[0]])
            || self.are_assumed_apart([a, b], objects, context)
        {
            return Overlap::None;
        } else if self.depth >= MAX_DEPTH {
            return Overlap::Unknown;
        }
        // If one may reach back to the other, it is as if that reached forward without end.
        if a.size == Size::Around || b.size == Size::Around {
            (a.size, b.size) = (Size::Onward, Size::Onward);
        }
        let (own, other) = ((a.pointer, a.size), (b.pointer, b.size));
        let (key, reverse) =
            (([own, other], self.crosses_trips), ([other, own], self.crosses_trips));
        if let Some(known) = self
            .memo
            .answers
            .look_up(&key)
            .or_else(|| Some(self.memo.answers.look_up(&reverse)?.reversed()))
        {
            return known;
        }
        let opened = self.memo.answers.open(key);
        let found = self.overlap_by_structure(a, b, objects);
        let overlap = self.memo.answers.close(key, found, opened);
        if self.depth == 1 {
            self.memo.answers.settle();
        }
        overlap
    }

    /// Whether `own`, which lies in the first of `objects`, cannot reach into the second.
    fn is_ruled_out(&mut self, own: Location, [object, other]: [Value; 2]) -> bool {
        let m = self.m;
        if m.is_null(object) && !is_null_defined(m, Some(self.function), m.ty(object)) {
            return true;
        }
        let is_argument = |value: Value| match m.op(value) {
            Some(Op::ExtractValue(_)) => m.operand(value, 0).as_arg().is_some(),
            _ => value.as_arg().is_some(),
        };
        let is_elsewhere = object != other
            && (is_distinct(m, object) && is_distinct(m, other)
                || is_argument(object) && is_local(m, other)
                || comes_from_outside(m, object)
                    && self.captured(other, object.as_inst(), true).is_empty());
        is_elsewhere
            || is_distinct(m, other)
                && padded_size(m, other).is_some_and(|size| size < self.least_extent(own))
    }

    /// How many bytes from its pointer on are sure to lie in one object.
    fn least_extent(&self, location: Location) -> u64 {
        let (promised, may_be_null) = dereferenceable_bytes(self.m, location.pointer);
        let trusts_promise =
            !may_be_null || !self.m.function_has_attr(self.function, AttrKind::NullPointerIsValid);
        location.size.exact().unwrap_or(0).max(if trusts_promise { promised } else { 0 })
    }

    /// Whether an `llvm.assume` with `"separate_storage"` keeps the two objects apart.
    fn are_assumed_apart(
        &self,
        locations: [Location; 2],
        [a, b]: [Value; 2],
        context: Option<Inst>,
    ) -> bool {
        let (m, facts) = (self.m, self.query.facts(self.m));
        if !facts.has_assumptions() || !self.stack.trusts_separate_storage {
            return false;
        }
        let separates = |assume: Inst| {
            let mut pairs = m.bundles(assume).filter(|&(tag, _)| &m[tag] == b"separate_storage");
            pairs.any(|(_, pair)| {
                [[a, b], [b, a]].contains(&[0, 1].map(|it| underlying_object(m, pair[it])))
            })
        };
        let start = || m.first_inst(m.entry_block(self.function));
        let places = locations
            .into_iter()
            .filter_map(|it| it.pointer.as_inst().or_else(|| it.pointer.as_arg().and(start())));
        places.chain(context).any(|at| {
            let mut assumptions = facts.at(at).tests_of(a).filter(|&it| m[it].op != Op::Br);
            assumptions.any(|it| separates(it) && (it == at || facts.at(at).holds_here(it)))
        })
    }

    fn overlap_by_structure(&mut self, a: Location, b: Location, objects: [Value; 2]) -> Overlap {
        let m = self.m;
        type Rule<'a> = fn(&mut Aliasing<'a>, Location, Location) -> Overlap;
        type Applies = fn(Op) -> bool;
        let rules: [(Applies, Rule); 3] = [
            (|op| matches!(op, Op::Gep(_)), Self::overlap_of_offsets),
            (|op| op == Op::Phi, Self::overlap_of_phi),
            (|op| op == Op::Select, Self::overlap_of_select),
        ];
        for (applies, rule) in rules {
            let overlap = match [a, b].map(|it| m.op(it.pointer).is_some_and(applies)) {
                [true, _] => rule(self, a, b),
                [_, true] => rule(self, b, a).reversed(),
                _ => continue,
            };
            if overlap != Overlap::Unknown {
                return overlap;
            }
        }
        let covers_object = |own: u64, other: u64| {
            known_size(m, objects[0]).is_some_and(|size| size == own || size == other)
        };
        match a.size.exact().zip(b.size.exact()) {
            Some((own, other)) if objects[0] == objects[1] && covers_object(own, other) => {
                Overlap::Partial(None)
            }
            _ => Overlap::Unknown,
        }
    }
}

/// Another definition of a variable may be larger.
fn known_size(m: &Module, object: Value) -> Option<u64> {
    let is_open =
        object.as_variable().is_some_and(|it| m.is_declaration(it) || m.is_interposable(it));
    object_size(m, object).filter(|_| !is_open)
}

/// A load may be widened as far as the object's alignment allows.
fn padded_size(m: &Module, object: Value) -> Option<u64> {
    let align = match object.as_variable() {
        Some(variable) => m.global(variable).align,
        None => Some(pointer_alignment(m, object)),
    };
    known_size(m, object)?.checked_next_multiple_of(align.map_or(1, |it| it.bytes()))
}
