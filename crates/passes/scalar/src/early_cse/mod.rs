//! `early-cse`: one walk down the dominator tree that reuses values, loads and calls.

mod key;
mod masked;
mod memory;

use wavepass_analysis::alias::Oracle;
use wavepass_analysis::memory::MemorySsa;
use wavepass_analysis::pattern::Inspect;
use wavepass_analysis::{Preserved, Query, ScopedMap, simplify_inst};
use wavepass_ir::{
    BinOp, Block, DomTree, Edge, Flags, Function, Inst, Intrinsic, MdKind, Module, Op, Ordering,
    Value,
};
use wavepass_pipeline::{Context, FunctionPass, Host, Parameters, PassEntry, PassResult, Switch};
use wavepass_transform::{
    combine_metadata, common_attributes, intersect_flags, is_trivially_dead, salvage_debug_info,
};

use self::key::{Key, is_in_coroutine, is_pure};
use self::masked::Masked;

pub const PASS: PassEntry =
    PassEntry::function_with("early-cse", "EarlyCSEPass", &["[no-]memssa"], build)
        .describe("Reuses values, loads and calls that a dominating instruction has computed")
        .defaults("")
        .switches(&[&MAX_WALKS])
        .subset("CPU memory intrinsics");

const MAX_WALKS: Switch = Switch::count(
    "earlycse-mssa-optimization-cap",
    "How often early-cse<memssa> searches for a clobber in one function (500)",
);

/// Counts the writes to memory on the way down the tree.
type Generation = u32;

struct Eliminator<'a> {
    m: &'a mut Module,
    dominators: &'a DomTree,
    query: Query<'a>,
    depth: usize,
    generation: Generation,
    values: ScopedMap<Key, Value>,
    /// The latest load from or store to each pointer.
    accesses: ScopedMap<Value, (Inst, Generation)>,
    calls: ScopedMap<Key, (Inst, Generation)>,
    /// Since when the bytes at a pointer, of some size, cannot change.
    invariants: ScopedMap<(Value, u64), Generation>,
    /// A store in this block that nothing has read yet.
    unread_store: Option<Inst>,
    memory: Option<MemorySsa>,
    oracle: Oracle,
    walks_left: u32,
    /// What began the current generation: a write, or a block in which paths meet.
    last_change: Option<Value>,
    /// Only if it wants explanations.
    listener: Option<&'a mut dyn Host>,
}

fn build(parameters: &Parameters) -> Result<FunctionPass, String> {
    let uses_memory_ssa = parameters.flag("memssa", false);
    Ok(Box::new(move |context, function| run(context, function, uses_memory_ssa)))
}

fn run(context: &mut Context, function: Function, uses_memory_ssa: bool) -> PassResult {
    let memory = uses_memory_ssa.then(|| context.analyses.take(context.module, function));
    let dominators = context.analysis::<DomTree>(function);
    let m = &mut *context.module;
    let (version, oracle) = (m[function].version(), Oracle::new(&context.aliases, m, function));
    let conditions = oracle.conditions.clone();
    let values = ScopedMap::with_capacity(m.function_size(function));
    let mut pass = Eliminator {
        m,
        dominators: &dominators,
        query: Query::new(&dominators, &conditions),
        depth: 0,
        generation: 0,
        values,
        accesses: ScopedMap::default(),
        calls: ScopedMap::default(),
        invariants: ScopedMap::default(),
        unread_store: None,
        memory,
        oracle,
        walks_left: context.options.count(&MAX_WALKS).unwrap_or(500),
        last_change: None,
        listener: if context.host.wants_explanations(function) { Some(context.host) } else { None },
    };
    let mut pending = vec![(dominators.entry(), 0, 0, None)];
    while let Some((block, depth, generation, last_change)) = pending.pop() {
        pass.last_change = last_change;
        pass.enter(block, depth, generation);
        pending.extend(
            dominators
                .children(block)
                .iter()
                .rev()
                .map(|&child| (child, depth + 1, pass.generation, pass.last_change)),
        );
    }
    let mut preserved = Preserved::cfg();
    if let Some(memory) = pass.memory {
        context.analyses.put(function, memory);
        preserved = preserved.and::<MemorySsa>();
    }
    Ok(preserved.if_changed(m[function].version() != version))
}

/// A `memset` only writes, as far as its attributes say, even if it is volatile.
fn is_fill(m: &Module, call: Inst) -> bool {
    matches!(m.called_intrinsic(call), Some(Intrinsic::MEMSET | Intrinsic::MEMSET_INLINE))
}

impl Eliminator<'_> {
    fn enter(&mut self, block: Block, depth: usize, generation: Generation) {
        self.values.leave(depth);
        self.accesses.leave(depth);
        self.calls.leave(depth);
        self.invariants.leave(depth);
        (self.depth, self.generation, self.unread_store) = (depth, generation, None);
        match self.m.single_predecessor(block) {
            Some(from) => self.learn_from_edge(Edge { from, to: block }),
            None => self.begin_generation(block),
        }
        let mut next = self.m.first_inst(block);
        while let Some(inst) = next {
            next = self.m.next_inst(inst);
            self.visit(inst);
        }
    }

    fn pure_inst(&self, value: Value) -> Option<Inst> {
        value.as_inst().filter(|&inst| is_pure(self.m, inst))
    }

    /// Below a conditional branch, its condition is known, and so may be the parts of that.
    fn learn_from_edge(&mut self, edge: Edge) {
        let Some((condition, yes, _)) = self.m.as_conditional_branch(self.m.terminator(edge.from))
        else {
            return;
        };
        let (outcome, joiner) =
            if yes == edge.to { (Value::TRUE, BinOp::And) } else { (Value::FALSE, BinOp::Or) };
        let mut pending = Vec::from_iter(self.pure_inst(condition));
        while let Some(inst) = pending.pop() {
            let key = Key::of(self.m, inst);
            if self.values.get(&key) == Some(outcome) && condition != inst {
                continue;
            }
            self.values.insert(self.depth, key, outcome);
            self.m.replace_uses_if(inst, outcome, |m, slot| {
                self.dominators.edge_dominates_use(m, edge, slot)
            });
            if let Some((_, a, b)) =
                self.m.as_logical(inst.into()).filter(|found| found.0 == joiner)
            {
                pending.extend([a, b].into_iter().filter_map(|part| self.pure_inst(part)));
            }
        }
    }

    fn visit(&mut self, inst: Inst) {
        if is_trivially_dead(self.m, inst) {
            salvage_debug_info(self.m, inst);
            return self.erase(inst);
        }
        if self.m.called_intrinsic(inst).is_some_and(|intrinsic| self.visit_hint(inst, intrinsic)) {
            return;
        }
        if let Some(value) = simplify_inst(self.m, inst, &self.query) {
            self.m.replace_all_uses(inst, value);
            if is_trivially_dead(self.m, inst) {
                return self.erase(inst);
            }
        }
        if let Some(access) = Masked::of(self.m, inst) {
            return self.visit_masked(inst, access);
        }
        let m = &*self.m;
        if m.may_throw(inst)
            || (m.may_read_memory(inst) && !matches!(m[inst].op, Op::Load(_)) && !is_pure(m, inst))
        {
            self.unread_store = None;
        }
        match m[inst].op {
            Op::Gep(_) => self.visit_pure(inst),
            _ if is_pure(m, inst) => self.visit_pure(inst),
            Op::Load(_) => self.visit_load(inst),
            Op::Store(_) => self.visit_store(inst),
            Op::Call(_)
                if !(m.may_read_memory(inst) && m.may_write_memory(inst)
                    || is_in_coroutine(m, inst)
                    || is_fill(m, inst)) =>
            {
                self.visit_call(inst)
            }
            // Loads may move above a release fence.
            Op::Fence { ordering: Ordering::Release, .. } => {}
            _ => self.note_any_write(inst),
        }
    }

    /// Handles the intrinsics that only pretend to write memory. Returns whether this is one.
    fn visit_hint(&mut self, call: Inst, intrinsic: Intrinsic) -> bool {
        match intrinsic {
            Intrinsic::ASSUME | Intrinsic::EXPERIMENTAL_GUARD => {
                let is_guard = intrinsic == Intrinsic::EXPERIMENTAL_GUARD;
                if let Some(key) = self
                    .pure_inst(self.m.operand(call, 0))
                    .map(|condition| Key::of(self.m, condition))
                {
                    match self.values.get(&key).filter(|_| is_guard) {
                        Some(Value::TRUE) => {
                            self.erase(call);
                            return true;
                        }
                        Some(known) => self.m.set_operand(call, 0, known),
                        None => {}
                    }
                    self.values.insert(self.depth, key, Value::TRUE);
                }
                self.unread_store = self.unread_store.filter(|_| !is_guard);
            }
            Intrinsic::INVARIANT_START => {
                if let Some(size) =
                    self.m.as_u64(self.m.operand(call, 0)).filter(|_| self.m.is_unused(call))
                {
                    self.mark_invariant((self.m.operand(call, 1), size));
                }
            }
            _ => {
                return matches!(
                    intrinsic,
                    Intrinsic::EXPERIMENTAL_NOALIAS_SCOPE_DECL
                        | Intrinsic::SIDEEFFECT
                        | Intrinsic::PSEUDOPROBE
                );
            }
        }
        true
    }

    fn mark_invariant(&mut self, place: (Value, u64)) {
        if self.invariants.get(&place).is_none() {
            self.invariants.insert(self.depth, place, self.generation);
        }
    }

    fn visit_pure(&mut self, inst: Inst) {
        let key = Key::of(self.m, inst);
        if !self.values.get(&key).is_some_and(|known| self.reuse(inst, known)) {
            self.values.insert(self.depth, key, inst.into());
        }
    }

    fn visit_call(&mut self, call: Inst) {
        let key = Key::of(self.m, call);
        let is_reused = self.calls.get(&key).is_some_and(|earlier @ (known, _)| {
            self.is_unchanged_since(earlier, call)
                && self.m.may_read_memory(known) == self.m.may_read_memory(call)
                && self.reuse(call, known.into())
        });
        if !is_reused {
            self.note_any_write(call);
            self.calls.insert(self.depth, key, (call, self.generation));
        }
    }

    /// Replaces `inst` with `known`, which keeps only the promises that both made.
    fn reuse(&mut self, inst: Inst, known: Value) -> bool {
        if let Some(kept) = known.as_inst() {
            if self.m[kept].op.call_site().is_some() {
                let Some(attrs) = common_attributes(self.m, kept, inst) else { return false };
                self.m.call_site_mut(kept).attrs = attrs;
            }
            let is_vouched_for = |m: &Module| Query::default().facts(m).traps_if_poison(known);
            if self.m.is_fp_math(kept)
                || (self.m[kept].flags & !self.m[inst].flags != Flags::empty()
                    && !is_vouched_for(self.m))
            {
                intersect_flags(self.m, kept, inst.into());
            }
        }
        self.m.replace_all_uses(inst, known);
        self.erase(inst);
        true
    }

    fn place_of(&self, access: Inst) -> Option<(Value, u64)> {
        Some((self.m.accessed_pointer(access)?, self.m.store_size(self.m.accessed_type(access)?)))
    }

    /// The earlier load or store whose value `inst` would find in memory, and that value.
    fn available(&mut self, inst: Inst) -> Option<(Inst, Value)> {
        let (access, place) = (self.m[inst].op.access()?, self.place_of(inst)?);
        let (earlier, generation) =
            self.accesses.get(&place.0).filter(|found| self.m.is_placed(found.0))?;
        let is_load = |inst: Inst| matches!(self.m[inst].op, Op::Load(_));
        let is_invariant = (is_load(inst)
            && self.m.attachment(inst, MdKind::INVARIANT_LOAD).is_some())
            || self.invariants.get(&place).is_some_and(|since| since <= generation);
        let is_strong_enough = !is_load(inst) || !access.is_atomic() || self.m.is_atomic(earlier);
        let matches = access.is_unordered()
            && is_strong_enough
            && self.m.accessed_type(earlier) == self.m.accessed_type(inst)
            && (is_load(inst) || self.m.operand(inst, 0) == earlier);
        let value = if is_load(earlier) { earlier.into() } else { self.m.operand(earlier, 0) };
        (matches && (is_invariant || self.is_unchanged_since((earlier, generation), inst)))
            .then_some((earlier, value))
    }

    fn visit_load(&mut self, load: Inst) {
        self.note_any_write(load);
        if let Some(place) = self
            .place_of(load)
            .filter(|_| self.m.attachment(load, MdKind::INVARIANT_LOAD).is_some())
        {
            self.mark_invariant(place);
        }
        let Some((earlier, value)) = self.available(load) else {
            self.explain(load);
            self.accesses.insert(self.depth, self.m.operand(load, 0), (load, self.generation));
            self.unread_store = None;
            return;
        };
        if value == earlier {
            combine_metadata(self.m, earlier, load, false);
        }
        self.m.replace_all_uses(load, value);
        self.erase(load);
    }

    fn visit_store(&mut self, store: Inst) {
        // Only a store of what was just loaded goes at once. One that repeats another replaces it.
        if self.available(store).is_some() {
            return self.erase(store);
        }
        self.begin_generation(store);
        let m = &*self.m;
        let (pointer, is_unordered) = (m.operand(store, 1), !m.may_read_memory(store));
        let is_overwritten = |&earlier: &Inst| {
            is_unordered
                && m.accessed_pointer(earlier) == Some(pointer)
                && m.accessed_type(earlier) == m.accessed_type(store)
        };
        if let Some(earlier) = self.unread_store.filter(is_overwritten) {
            self.erase(earlier);
        }
        self.accesses.insert(self.depth, pointer, (store, self.generation));
        self.unread_store = is_unordered.then_some(store);
    }
}
