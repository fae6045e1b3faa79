//! What a pointer points into, and where an object is accessed.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_analysis::Cycles;
use wavepass_analysis::alias::objects::is_alloca;
use wavepass_analysis::alias::{access_through, captures};
use wavepass_analysis::tracking::{is_null_defined, underlying_object};
use wavepass_ir::{
    AttrKind, AttrPlace, Captures, CastOp, Inst, Intrinsic, ModRef, Module, Op, Type, Use, Value,
};

use super::{ACROSS, ANYWHERE, Candidate, Flow, Outcome, Question, WITHIN};
use crate::amdgpu::abi::Offset;
use crate::amdgpu::attributor::callers::is_examined;

const MOST_OFFSETS: usize = 256;

/// The bytes that an instruction accesses. What is absent is unknown.
pub(in crate::amdgpu::attributor) struct Span {
    pub inst: Inst,
    pub offset: Option<i64>,
    size: Option<u64>,
}

impl Span {
    pub fn overlaps(&self, start: i64, size: u64) -> bool {
        self.offset.zip(self.size).is_none_or(|(offset, own)| {
            offset < start.saturating_add_unsigned(size)
                && start < offset.saturating_add_unsigned(own)
        })
    }
}

/// Where in an object a pointer may be. Absent if anywhere.
type Offsets = Option<Vec<i64>>;

/// A search along the uses of an object's address.
#[derive(Default)]
pub(super) struct Walk {
    offsets: FxHashMap<Value, Offsets>,
    pending: Vec<Use>,
    spans: Vec<Span>,
    /// The calls through which the address has entered each parameter.
    entries: Vec<(Value, Inst)>,
    /// The `ret`s that give it back.
    exits: Vec<Use>,
}

impl Walk {
    fn reach(&mut self, m: &Module, pointer: Value, offsets: Offsets) {
        let before = self.offsets.get(&pointer).cloned();
        let after =
            before.clone().unwrap_or(Some(Vec::new())).zip(offsets).map(|(mut all, new)| {
                new.into_iter().for_each(|it| all.extend(Some(it).filter(|it| !all.contains(it))));
                all
            });
        let after = after.filter(|it| it.len() <= MOST_OFFSETS);
        if before.as_ref() != Some(&after) {
            self.offsets.insert(pointer, after);
            self.pending.extend(m.uses(pointer));
        }
    }

    fn note(&mut self, inst: Inst, offsets: Offsets, size: Option<u64>) {
        match offsets {
            Some(all) => {
                self.spans.extend(all.into_iter().map(|it| Span { inst, offset: Some(it), size }))
            }
            None => self.spans.push(Span { inst, offset: None, size }),
        }
    }
}

/// Whether nothing outside the module writes to `object`.
fn is_contained(m: &Module, object: Value) -> bool {
    is_alloca(m, object)
        || object.as_variable().is_some_and(|it| {
            m.global(it).linkage.is_local() || m[it].constant && m.initializer(it).is_some()
        })
}

impl Flow<'_> {
    pub fn possible_objects(&mut self, pointer: Value) -> Vec<Value> {
        self.settled(|flow| flow.objects(pointer))
    }

    /// Each access through `base`, or else the user past which it cannot be followed.
    pub fn spans_from(&mut self, base: Value) -> Result<Vec<Span>, Value> {
        self.settled(|flow| flow.find_spans(base))
    }

    /// Whether `slot` is stored where only known loads find it.
    pub fn is_only_stashed(&mut self, slot: Use) -> bool {
        let is_store = |&it: &Inst| matches!(self.m[it].op, Op::Store(_));
        let store = self
            .m
            .user(slot)
            .as_inst()
            .filter(is_store)
            .filter(|_| self.m.operand_index(slot) == 0);
        store.is_some_and(|store| self.settled(|flow| flow.loads_of(store)).is_some())
    }

    fn objects(&mut self, pointer: Value) -> Vec<Value> {
        let found = self.ask(Question::Objects(pointer));
        found.map_or(vec![pointer], |it| it.into_iter().map(|it| it.value).collect())
    }

    pub(super) fn find_objects(&mut self, pointer: Value) -> Outcome {
        let candidates = self.candidates(Question::Value(pointer), ACROSS)?;
        let mut pending: Vec<Value> = candidates.into_iter().rev().map(|it| it.value).collect();
        let (mut seen, mut found) = (FxHashSet::default(), Vec::new());
        while let Some(value) = pending.pop() {
            let base = underlying_object(self.m, value);
            match self.m.op(value) {
                _ if !seen.insert(base) => {}
                _ if is_alloca(self.m, base) || base.as_global().is_some() => found.push(base),
                _ if base != value => {
                    for object in self.objects(base) {
                        if object == base { &mut found } else { &mut pending }.push(object);
                    }
                }
                Some(Op::Select) => found.extend(self.objects(value)),
                Some(Op::Phi) => {
                    let inputs = self.m.operands(value).to_vec();
                    inputs.into_iter().for_each(|it| found.extend(self.objects(it)));
                }
                _ => found.push(value),
            }
        }
        Some(
            found
                .into_iter()
                .map(|value| Candidate { value, place: None, scope: ANYWHERE })
                .collect(),
        )
    }

    /// LLVM forwards nothing to a load, though it looks at all that is stored.
    pub(super) fn loads_from_nowhere(&mut self, load: Inst) -> bool {
        let (pointer, mut is_nowhere) = (self.m.operand(load, 0), true);
        for object in self.objects(pointer) {
            let is_invalid = self.m.is_undef_or_poison(object)
                || self.m.is_null(object)
                    && !is_null_defined(self.m, self.m.function_of(load), self.m.ty(pointer))
                    && self.simplified(Question::Value(pointer), ACROSS) == Some(object);
            is_nowhere &= is_invalid;
            if !is_invalid && !self.is_watched(object) {
                break;
            }
        }
        is_nowhere
    }

    pub(super) fn find_accesses(&mut self, object: Value) -> Outcome {
        let spans: Rc<[Span]> = self.find_spans(object).ok()?.into();
        let candidate =
            |it: &Span| Candidate { value: it.inst.into(), place: None, scope: ANYWHERE };
        let accesses = spans.iter().map(candidate).collect();
        self.spans.insert(object, spans);
        Some(accesses)
    }

    /// Whether all accesses of `object` are known.
    fn is_watched(&mut self, object: Value) -> bool {
        is_contained(self.m, object) && self.open(Question::Accesses(object)).is_some()
    }

    /// It pauses at each new question, since the answer may end it, and is then called again.
    fn find_spans(&mut self, base: Value) -> Result<Vec<Span>, Value> {
        let mut walk = self.paused.remove(&base).unwrap_or_default();
        walk.reach(self.m, base, Some(vec![0]));
        while let Some(slot) = walk.pending.pop() {
            let is_followed = self.step(&mut walk, base, slot).is_some();
            if !self.unopened.is_empty() {
                walk.pending.push(slot);
                self.paused.insert(base, walk);
                return Err(base);
            }
            is_followed.then_some(()).ok_or(self.m.user(slot))?;
        }
        Ok(walk.spans)
    }

    fn step(&mut self, walk: &mut Walk, base: Value, slot: Use) -> Option<()> {
        let (user, index) = (self.m.user(slot), self.m.operand_index(slot));
        let offsets = walk.offsets[&self.m.used_value(slot)].clone();
        match (self.m.op(user)?, user.as_inst()) {
            (Op::Cast(CastOp::PtrToInt), Some(_)) => return None,
            (Op::Cast(_) | Op::Select, _) => walk.reach(self.m, user, offsets),
            (Op::Gep(_), _) => {
                let moved = offsets.and_then(|it| self.moved_by(user, it));
                if moved.as_ref().is_none_or(|it| !it.is_empty()) {
                    walk.reach(self.m, user, moved);
                }
            }
            (Op::Phi, Some(phi)) => {
                let (cycles, block) = (
                    self.analyses.get::<Cycles>(self.m, self.m.function_of(phi)?),
                    self.m.block_of(phi),
                );
                let varies = cycles.innermost(block).is_some_and(|it| cycles.header(it) == block)
                    && walk.offsets.get(&user).is_some_and(|known| *known != offsets);
                walk.reach(self.m, user, offsets.filter(|_| !varies));
            }
            (Op::Ret, Some(exit)) => {
                let function = self.m.function_of(exit);
                let entries =
                    walk.entries.iter().filter(|&&(it, _)| self.m.function_of(it) == function);
                let calls: Vec<Inst> = entries.map(|&(_, call)| call).collect();
                (!calls.is_empty() || is_alloca(self.m, base)).then(|| walk.exits.push(slot))?;
                for call in calls {
                    self.candidates(Question::Returned(function?), WITHIN);
                    walk.reach(self.m, call.into(), offsets.clone());
                }
            }
            (Op::Store(_), Some(store)) if index == 0 => {
                for load in self.loads_of(store)? {
                    walk.reach(self.m, load.into(), offsets.clone());
                }
            }
            (Op::AtomicRmw(..) | Op::CmpXchg { .. }, _) if index > 0 => return None,
            (op, Some(access)) if op.access().is_some() => {
                let moved = match op {
                    Op::Load(_) => user,
                    Op::Store(_) => self.m.operand(access, 0),
                    _ => self.m.operand(access, 1),
                };
                if let Op::Store(_) = op {
                    self.candidates(Question::Value(moved), ACROSS);
                }
                walk.note(access, offsets, Some(self.m.store_size(self.m.ty(moved))));
            }
            (op, Some(call)) if op.call_site().is_some() => {
                self.enter(walk, call, index, offsets)?
            }
            _ => return None,
        }
        Some(())
    }

    fn moved_by(&mut self, gep: Value, starts: Vec<i64>) -> Offsets {
        let mut offset = Offset::zero(self.m, gep);
        offset.add_gep(self.m, gep)?;
        let constant = offset.constant.to_i64()?;
        let mut all: Vec<i64> = starts.into_iter().map(|it| it.wrapping_add(constant)).collect();
        for (index, stride) in offset.terms {
            let (numbers, stride) = (self.numbers(index)?, stride.to_i64()?);
            let number = |&it: &Value| self.m.as_int(it).and_then(|it| it.to_i64()).unwrap_or(0);
            let steps = numbers.iter().map(|it| number(it).wrapping_mul(stride));
            all = steps.flat_map(|step| all.iter().map(move |it| it.wrapping_add(step))).collect();
            (all.len() <= MOST_OFFSETS).then_some(())?;
        }
        Some(all)
    }

    fn enter(&mut self, walk: &mut Walk, call: Inst, index: usize, offsets: Offsets) -> Option<()> {
        use Intrinsic as I;
        let m = &*self.m;
        let callee = m.callee(call).as_function().filter(|&it| m.has_body(it));
        match (m.called_intrinsic(call), callee.and_then(|it| m.args(it).nth(index))) {
            (Some(I::ASSUME | I::LIFETIME_START | I::LIFETIME_END), _) => {}
            _ if index >= m.call_args(call).len() => return None,
            (Some(I::MEMCPY | I::MEMCPY_INLINE | I::MEMMOVE | I::MEMSET | I::MEMSET_INLINE), _) => {
                walk.note(call, offsets, m.as_u64(m.operand(call, 2)));
            }
            (_, Some(param)) => {
                is_examined(m, callee?).then_some(())?;
                if !walk.entries.contains(&(param.into(), call)) {
                    walk.entries.push((param.into(), call));
                    walk.pending.append(&mut walk.exits);
                }
                walk.reach(m, param.into(), offsets);
            }
            _ => {
                let can_leak_nothing = m.ty(call) == Type::VOID
                    && !m.call_memory(call).may_write()
                    && m.call_has_attr_at(call, AttrPlace::Function, AttrKind::NoUnwind);
                (can_leak_nothing || captures::of_operand(m, call, index) == Captures::NONE)
                    .then_some(())?;
                if access_through(m, call, index) != ModRef::empty() && m.may_access_memory(call) {
                    walk.note(call, None, None);
                }
            }
        }
        Some(())
    }

    /// The loads that may give what `store` writes, if nothing else reads it.
    fn loads_of(&mut self, store: Inst) -> Option<Vec<Inst>> {
        let mut loads = Vec::new();
        for object in self.objects(self.m.operand(store, 1)) {
            if self.m.is_undef_or_poison(object) {
                continue;
            }
            self.is_watched(object).then_some(())?;
            let spans = self.spans.get(&object).cloned().unwrap_or_default();
            let reads = || spans.iter().filter(|it| self.m.may_read_memory(it.inst));
            for written in spans.iter().filter(|it| it.inst == store) {
                let known = written.offset.zip(written.size);
                for read in
                    reads().filter(|it| known.is_none_or(|(start, size)| it.overlaps(start, size)))
                {
                    let is_exact = known.is_some() && read.offset.zip(read.size) == known;
                    (is_exact && matches!(self.m[read.inst].op, Op::Load(_)))
                        .then(|| loads.push(read.inst))?;
                }
            }
        }
        Some(loads)
    }
}
