//! Asking over a whole pass, which edits the function between its questions.

use std::ops::{Deref, DerefMut};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use wavepass_ir::{Captured, DomTree, Function, Inst, Module, Op, Value};

use super::basic::Answers;
use super::captures::{self, Next};
use super::objects::is_local;
use super::{AliasStack, Aliasing};
use crate::{Conditions, Loops, Paths, Query};

/// Holds no borrow of the module, and remembers its answers until the function changes.
pub struct Oracle {
    pub stack: AliasStack,
    pub conditions: Rc<Conditions>,
    function: Function,
    version: u32,
    memo: Memo,
}

impl Oracle {
    pub fn new(stack: &AliasStack, m: &Module, function: Function) -> Self {
        let conditions = Rc::new(Conditions::assumed_in(m, function));
        Self { stack: stack.clone(), conditions, function, version: 0, memo: Memo::default() }
    }

    /// An oracle for which an object is private up to the place where it is first captured.
    pub fn timing_captures(&self, loops: Option<Rc<Loops>>) -> Self {
        let timing = Some(Timing { loops, first_captures: FxHashMap::default() });
        let memo = Memo { timing, ..Memo::default() };
        Self { stack: self.stack.clone(), conditions: self.conditions.clone(), memo, ..*self }
    }

    pub fn ask<'a>(&'a mut self, m: &'a Module, dominators: &'a DomTree) -> Aliasing<'a> {
        let version = m[self.function].version();
        if std::mem::replace(&mut self.version, version) != version {
            (self.memo.answers, self.memo.captured) = Default::default();
        }
        let query = Query::new(dominators, &self.conditions);
        self.stack.ask_with(m, self.function, query, Held::Lent(&mut self.memo))
    }

    /// For a pass that has given `object` new uses.
    pub fn forget_captures(&mut self, object: Value) {
        self.memo.timing.iter_mut().for_each(|it| _ = it.first_captures.remove(&object));
    }
}

#[derive(Default)]
pub(super) struct Memo {
    pub answers: Answers,
    captured: FxHashMap<Value, Captured>,
    timing: Option<Timing>,
}

struct Timing {
    loops: Option<Rc<Loops>>,
    /// For each object, an instruction that dominates all its captures, and what they give away.
    first_captures: FxHashMap<Value, Option<(Inst, Captured)>>,
}

pub(super) enum Held<'a> {
    Own(Memo),
    Lent(&'a mut Memo),
}

impl Deref for Held<'_> {
    type Target = Memo;

    fn deref(&self) -> &Memo {
        match self {
            Self::Own(memo) => memo,
            Self::Lent(memo) => memo,
        }
    }
}

impl DerefMut for Held<'_> {
    fn deref_mut(&mut self) -> &mut Memo {
        match self {
            Self::Own(memo) => memo,
            Self::Lent(memo) => memo,
        }
    }
}

impl Aliasing<'_> {
    /// The rights to access `object` that may have been given away before `place` runs, or also
    /// by it if `inclusive`. That is all of them, unless the object is local.
    pub fn captured(&mut self, object: Value, place: Option<Inst>, inclusive: bool) -> Captured {
        let (m, limit) = (self.m, self.stack.max_uses);
        if !is_local(m, object) {
            return Captured::PROVENANCE;
        }
        let Memo { captured, timing, .. } = &mut *self.memo;
        let Some((timing, tree)) = timing.as_mut().zip(self.query.dominators) else {
            let find = || captures::within(m, object, limit) & Captured::PROVENANCE;
            return *captured.entry(object).or_insert_with(find);
        };
        let find = || first_capture(m, tree, object, limit);
        let known = timing.first_captures.entry(object).or_insert_with(find);
        if known.is_some_and(|(first, _)| m.is_erased(first)) {
            *known = find();
        }
        let paths = Paths { loops: timing.loops.as_deref(), ..Paths::new(tree) };
        let is_earlier = |&(first, _): &(Inst, Captured)| match place {
            Some(place) if place == first => inclusive || paths.may_repeat(m, m.block_of(first)),
            Some(place) => paths.may_lead(m, first, place),
            None => true,
        };
        known.filter(is_earlier).map_or(Captured::empty(), |(_, rights)| rights)
    }
}

fn first_capture(
    m: &Module,
    tree: &DomTree,
    object: Value,
    limit: usize,
) -> Option<(Inst, Captured)> {
    let mut found = None;
    let is_complete = captures::walk_within(m, object, limit, &mut |slot, captured| {
        let rights = captured & Captured::PROVENANCE;
        let user = m.user(slot).as_inst().filter(|&it| m[it].op != Op::Ret && !rights.is_empty());
        if let Some(user) = user {
            let (first, all) = found.unwrap_or((user, rights));
            found = Some((common_dominator(m, tree, first, user), all | rights));
        }
        Next::Continue
    });
    if is_complete { found } else { m.first_inst(tree.entry()).zip(Some(Captured::PROVENANCE)) }
}

/// The last instruction that is or dominates each of two.
fn common_dominator(m: &Module, tree: &DomTree, a: Inst, b: Inst) -> Inst {
    let (own, other) = (m.block_of(a), m.block_of(b));
    match tree.nearest_common_dominator(own, other) {
        _ if own == other && m.comes_before(b, a) => b,
        _ if own == other || !tree.is_reachable(other) => a,
        Some(common) if common == own => a,
        Some(common) if common != other => m.terminator(common),
        _ => b,
    }
}
