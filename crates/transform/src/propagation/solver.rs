//! Finds the blocks that can run and what each value may be, assuming the best until shown wrong.

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_analysis::Belief;
use wavepass_analysis::tracking::{is_null_defined, range_by_attributes_first};
use wavepass_ir::{
    AttrKind, AttrPlace, Block, Constant, Def, Function, Inst, InstSet, MdKind, Module, Op, Type,
    Value,
};

use super::copies::Copies;

/// A phi with more entries is given up at once.
const MAX_PHI_ENTRIES: usize = 64;
/// How often a range may grow, where a cycle could make it creep.
pub(super) const MAX_GROWTH: u32 = 10;

/// A value, or one field of a value of struct type. A function stands for its result here, and a
/// variable for its contents.
pub type Slot = (Value, u32);

pub struct Solver<'a> {
    pub m: &'a mut Module,
    pub(super) copies: Copies,
    beliefs: FxHashMap<Slot, Belief>,
    /// The functions whose results, and the variables whose contents, are followed.
    pub(super) tracked: FxHashSet<Value>,
    /// The functions whose calls are all known.
    pub(super) closed: FxHashSet<Function>,
    /// Each block that can run, and whether its first visit has begun.
    live_blocks: FxHashMap<Block, bool>,
    pub(super) live_edges: FxHashSet<(Block, Block)>,
    new_blocks: Vec<Block>,
    stale: Vec<Inst>,
    is_stale: InstSet,
    /// How far the first visit of a block has got.
    frontier: Option<Inst>,
}

impl<'a> Solver<'a> {
    pub fn new(m: &'a mut Module) -> Self {
        Solver {
            m,
            copies: Copies::default(),
            beliefs: FxHashMap::default(),
            tracked: FxHashSet::default(),
            closed: FxHashSet::default(),
            live_blocks: FxHashMap::default(),
            live_edges: FxHashSet::default(),
            new_blocks: Vec::new(),
            stale: Vec::new(),
            is_stale: InstSet::default(),
            frontier: None,
        }
    }

    pub(super) fn make_room_for(&mut self, function: Function) {
        self.beliefs.reserve(self.m.function_size(function));
    }

    /// Solves all that has been added, and leaves nothing unknown in `functions`.
    pub fn solve(&mut self, functions: &[Function]) {
        self.propagate();
        loop {
            let blocks =
                functions.iter().flat_map(|&it| self.m.blocks(it)).filter(|&it| self.is_live(it));
            let insts: Vec<Inst> = blocks.flat_map(|block| self.m.insts(block)).collect();
            if !self.give_up_unknowns(&insts) {
                break;
            }
        }
    }

    /// Forgets what was believed of `calls` and of all that depends on them, and solves that again.
    pub fn solve_anew(&mut self, calls: &[Inst]) {
        let (mut forgotten, mut seen) = (Vec::new(), FxHashSet::default());
        for &call in calls {
            let mut pending = vec![call];
            while let Some(inst) = pending.pop() {
                if !seen.insert(inst) || !self.is_live(self.m.block_of(inst)) {
                    continue;
                }
                let (holder, ty) = match (self.m[inst].op, self.m.function_of(inst)) {
                    (Op::Ret, Some(function)) => (function.into(), self.m.return_type(function)),
                    _ => (Value::from(inst), self.m.ty(inst)),
                };
                if self
                    .fields_of(ty)
                    .filter_map(|field| self.beliefs.remove(&(holder, field)))
                    .count()
                    > 0
                {
                    pending.extend(self.m.inst_users(holder));
                }
                forgotten.push(inst);
            }
            self.visit(call);
        }
        self.propagate();
        while self.give_up_unknowns(&forgotten) {}
    }

    pub fn is_live(&self, block: Block) -> bool {
        self.live_blocks.contains_key(&block)
    }

    /// Says that nothing calls `function` any more.
    pub fn abandon(&mut self, function: Function) {
        self.m.blocks(function).for_each(|block| _ = self.live_blocks.remove(&block));
    }

    /// Returns whether `block` is newly live.
    pub(super) fn reach(&mut self, block: Block) -> bool {
        let is_new = !self.is_live(block);
        if is_new {
            self.live_blocks.insert(block, false);
            self.new_blocks.push(block);
        }
        is_new
    }

    fn propagate(&mut self) {
        while !self.stale.is_empty() || !self.new_blocks.is_empty() {
            while let Some(inst) = self.stale.pop() {
                self.is_stale.remove(inst);
                self.visit(inst);
            }
            while let Some(block) = self.new_blocks.pop() {
                self.live_blocks.insert(block, true);
                self.frontier = self.m.first_inst(block);
                while let Some(inst) = self.frontier {
                    self.visit(inst);
                    self.frontier = self.m.next_inst(inst);
                }
            }
        }
    }

    /// What is still unknown was computed from undef, and need not be undef itself.
    fn give_up_unknowns(&mut self, insts: &[Inst]) -> bool {
        let may_stay_unknown = |inst: Inst| match self.m[inst].op {
            Op::ExtractValue(_) | Op::InsertValue(_) => self.m.as_struct(self.m.ty(inst)).is_some(),
            Op::Load(_) => true,
            _ => self.m.ty(inst) == Type::VOID || self.tracked_callee(inst).is_some(),
        };
        let values =
            insts.iter().filter(|&&inst| !may_stay_unknown(inst)).map(|&it| Value::from(it));
        let slots = values.flat_map(|value| self.fields(value).map(move |field| (value, field)));
        let unknown: Vec<Slot> = slots.filter(|slot| !self.beliefs.contains_key(slot)).collect();
        unknown.iter().for_each(|&slot| self.weaken(slot, &Belief::Overdefined, None));
        self.propagate();
        !unknown.is_empty()
    }

    /// The fields of a struct, or else just 0.
    pub(super) fn fields(&self, value: Value) -> std::ops::Range<u32> {
        self.fields_of(self.m.ty(value))
    }

    pub(super) fn fields_of(&self, ty: Type) -> std::ops::Range<u32> {
        0..self.m.as_struct(ty).map_or(1, |fields| fields.fields.len() as u32)
    }

    pub(super) fn stored(&self, slot: Slot) -> Belief {
        self.beliefs.get(&slot).cloned().unwrap_or_default()
    }

    pub(super) fn is_given_up(&self, slot: Slot) -> bool {
        matches!(self.beliefs.get(&slot), Some(Belief::Overdefined))
    }

    /// Nothing is believed of a struct as a whole.
    pub fn belief(&mut self, value: Value) -> Belief {
        let is_struct = self.m.as_struct(self.m.ty(value)).is_some();
        if is_struct { Belief::Overdefined } else { self.field_belief((value, 0)) }
    }

    pub(super) fn field_belief(&mut self, (value, field): Slot) -> Belief {
        match value.def() {
            Def::Inst(_) | Def::Arg(_) => self.stored((value, field)),
            _ if !value.is_constant() => Belief::Overdefined,
            _ if self.m.as_struct(self.m.ty(value)).is_none() => Belief::of_constant(self.m, value),
            _ => self
                .m
                .const_element(value, field.into())
                .map_or(Belief::Overdefined, |part| Belief::of_constant(self.m, part)),
        }
    }

    /// What attributes and metadata promise.
    pub(super) fn declared(&self, value: Value) -> Belief {
        let m = &*self.m;
        let sets = match value.def() {
            Def::Arg(arg) => Some([m.arg_attrs(arg); 2]),
            Def::Inst(inst) => {
                m[inst].op.call_site().map(|_| m.call_attrs(inst, AttrPlace::Return))
            }
            _ => return Belief::Overdefined,
        };
        let has = |kind| sets.iter().flatten().any(|set| set.has(kind));
        let is_not_null = has(AttrKind::NonNull)
            || (has(AttrKind::Dereferenceable) && !self.allows_null(value, value))
            || (value.as_inst().is_some() && m.attachment(value, MdKind::NONNULL).is_some());
        if is_not_null && m.is_ptr(m.ty(value)) {
            Belief::NotNull
        } else {
            range_by_attributes_first(m, value).map_or(Belief::Overdefined, Belief::from)
        }
    }

    pub(super) fn allows_null(&self, pointer: Value, within: Value) -> bool {
        is_null_defined(self.m, self.m.function_of(within), self.m.ty(pointer))
    }

    /// For an instruction that is made after solving.
    pub(super) fn forget(&mut self, value: Value) {
        self.beliefs.insert((value, 0), Belief::Overdefined);
    }

    /// Joins `belief` into what is held of `slot`, whose range may grow `max_growth` times in all.
    pub(super) fn weaken(&mut self, slot: Slot, belief: &Belief, max_growth: Option<u32>) {
        if matches!(belief, Belief::Unknown)
            || !self.beliefs.entry(slot).or_default().absorb(self.m, belief, max_growth)
        {
            return;
        }
        let mut next = self.m.first_use(slot.0);
        while let Some(used) = next {
            next = self.m.next_use(used);
            let Some(user) = self.m.user(used).as_inst() else { continue };
            self.revisit(user);
            // The parts of a checked operation are computed straight from its operands.
            if self.m.as_struct(self.m.ty(user)).is_some()
                && self.m.called_intrinsic(user).is_some()
            {
                self.m
                    .inst_users(user)
                    .collect::<Vec<_>>()
                    .into_iter()
                    .for_each(|part| self.revisit(part));
            }
        }
    }

    fn revisit(&mut self, inst: Inst) {
        let block = self.m.block_of(inst);
        let is_ahead = self
            .frontier
            .is_some_and(|at| self.m.block_of(at) == block && !self.m.comes_before(inst, at));
        if !is_ahead && self.live_blocks.get(&block) == Some(&true) && self.is_stale.insert(inst) {
            self.stale.push(inst);
        }
    }

    fn visit(&mut self, inst: Inst) {
        let op = self.m[inst].op;
        for slot in self.fields(inst.into()).map(|field| (inst.into(), field)) {
            if self.m.ty(inst) == Type::VOID || self.is_given_up(slot) {
                continue;
            } else if op == Op::Phi {
                self.visit_phi(inst, slot);
            } else if let Some(source) = self.tracked_source(inst) {
                self.weaken(slot, &self.stored((source, slot.1)), Some(MAX_GROWTH));
            } else {
                let belief = self.evaluate(inst, slot.1);
                self.weaken(slot, &belief, None);
            }
        }
        self.hand_over(inst);
        if op.is_terminator() {
            self.visit_terminator(inst);
        }
    }

    /// The function whose result `inst` is, or the variable that it loads, if that is followed.
    fn tracked_source(&self, inst: Inst) -> Option<Value> {
        match (self.m[inst].op, self.m.operands(inst)) {
            (Op::Load(_), &[pointer]) if pointer.as_variable().is_some() => {
                (self.tracked.contains(&pointer) && !self.is_given_up((pointer, 0)))
                    .then_some(pointer)
            }
            _ => self.tracked_callee(inst),
        }
    }

    fn visit_phi(&mut self, phi: Inst, slot: Slot) {
        if self.m.operands(phi).len() > MAX_PHI_ENTRIES {
            return self.weaken(slot, &Belief::Overdefined, None);
        }
        let (mut belief, mut live) = (self.stored(slot), 0);
        for index in 0..self.m.operands(phi).len() {
            if self.live_edges.contains(&(self.m.incoming_block(phi, index), self.m.block_of(phi)))
            {
                let entry = self.field_belief((self.m.operand(phi, index), slot.1));
                belief.absorb(self.m, &entry, None);
                live += 1;
            }
        }
        // Each entry may widen the range once, and a loop once more.
        self.weaken(slot, &belief, Some(live + 1));
        if let Some(Belief::Range { growth, .. }) = self.beliefs.get_mut(&slot) {
            *growth = live.max(*growth);
        }
    }

    fn visit_terminator(&mut self, terminator: Inst) {
        let from = self.m.block_of(terminator);
        for to in self.feasible_targets(terminator) {
            if !self.live_edges.insert((from, to)) {
                continue;
            }
            if !self.reach(to) {
                self.m.phis(to).collect::<Vec<_>>().into_iter().for_each(|phi| self.revisit(phi));
            }
        }
    }

    fn feasible_targets(&mut self, terminator: Inst) -> Vec<Block> {
        let op = self.m[terminator].op;
        let chooses = op == Op::IndirectBr
            || (matches!(op, Op::Br | Op::Switch) && self.m.successor_count(terminator) > 1);
        let belief =
            if chooses { self.belief(self.m.operand(terminator, 0)) } else { Belief::Overdefined };
        let m = &*self.m;
        match (op, &belief) {
            _ if belief.is_pending() => Vec::new(),
            (Op::Br, Belief::Range { range, .. }) => {
                vec![m.successor(terminator, usize::from(range.lower.is_zero()))]
            }
            (Op::Switch, Belief::Range { range, .. }) => {
                let range = belief.range(m, range.bits());
                let cases = m
                    .cases(terminator)
                    .filter(|case| m.as_int(case.0).is_some_and(|int| range.contains(int)));
                let mut targets: Vec<Block> = cases.map(|case| case.1).collect();
                if range.is_full() || range.size().limited(u64::MAX) > targets.len() as u64 {
                    targets.insert(0, m.successor(terminator, 0));
                }
                targets
            }
            (Op::IndirectBr, &Belief::Constant(address))
                if m.constant(address) == Some(&Constant::BlockAddress) =>
            {
                m.targets(terminator)
                    .filter(|&target| m.operand(address, 0) == target)
                    .take(1)
                    .collect()
            }
            _ => m.targets(terminator).collect(),
        }
    }
}
