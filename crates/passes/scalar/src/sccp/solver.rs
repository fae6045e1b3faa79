//! Finds the blocks that can run and what each value may be, assuming the best until shown wrong.

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;
use wavepass_analysis::tracking::{declared_range, is_null_defined};
use wavepass_ir::{
    AttrKind, AttrPlace, Block, Constant, Def, Function, Inst, Linkage, MdKind, Module, Op, Type,
    Value,
};

use super::copies::Copies;
use super::lattice::Belief;

/// A phi with more entries is given up at once.
const MAX_PHI_ENTRIES: usize = 64;
/// How often a range may grow, where a cycle could make it creep.
const MAX_GROWTH: u32 = 10;

/// A value, or one field of a value of struct type.
pub type Slot = (Value, u32);

pub struct Solver<'a> {
    pub m: &'a mut Module,
    pub function: Function,
    pub copies: &'a Copies,
    /// Each belief, and how often its range has grown.
    beliefs: FxHashMap<Slot, (Belief, u32)>,
    /// What the function returns, if no other definition can replace it.
    pub returned: Option<Belief>,
    pub live_blocks: FxHashSet<Block>,
    pub live_edges: FxHashSet<(Block, Block)>,
    new_blocks: Vec<Block>,
    stale: Vec<Inst>,
    is_stale: FxHashSet<Inst>,
    /// How far the first visit of a block has got.
    frontier: Option<Inst>,
}

impl<'a> Solver<'a> {
    pub fn solve(m: &'a mut Module, function: Function, copies: &'a Copies) -> Self {
        let entry = m.entry_block(function);
        let is_final = m.global(function).linkage.is_local()
            || m.global(function).linkage == Linkage::External;
        let is_tracked = is_final
            && !m.is_interposable(function)
            && !m.function_has_attr(function, AttrKind::Naked);
        let size = m.function_insts(function).count();
        let mut solver = Solver {
            m,
            function,
            copies,
            beliefs: FxHashMap::with_capacity_and_hasher(size, FxBuildHasher),
            returned: is_tracked.then_some(Belief::Unknown),
            live_blocks: FxHashSet::from_iter([entry]),
            live_edges: FxHashSet::default(),
            new_blocks: vec![entry],
            stale: Vec::new(),
            is_stale: FxHashSet::default(),
            frontier: None,
        };
        solver.propagate();
        while solver.give_up_unknowns() {
            solver.propagate();
        }
        solver
    }

    fn propagate(&mut self) {
        while !self.stale.is_empty() || !self.new_blocks.is_empty() {
            while let Some(inst) = self.stale.pop() {
                self.is_stale.remove(&inst);
                self.visit(inst);
            }
            while let Some(block) = self.new_blocks.pop() {
                self.frontier = self.m.first_inst(block);
                while let Some(inst) = self.frontier {
                    self.visit(inst);
                    self.frontier = self.m.next_inst(inst);
                }
            }
        }
    }

    /// What is still unknown was computed from undef, and need not be undef itself.
    fn give_up_unknowns(&mut self) -> bool {
        let blocks = self.m.blocks(self.function).filter(|block| self.live_blocks.contains(block));
        let may_stay_unknown = |inst: Inst| match self.m[inst].op {
            Op::ExtractValue(_) | Op::InsertValue(_) => self.m.as_struct(self.m.ty(inst)).is_some(),
            op => matches!(op, Op::Load(_)) || self.m.ty(inst) == Type::VOID,
        };
        let insts =
            blocks.flat_map(|block| self.m.insts(block)).filter(|&inst| !may_stay_unknown(inst));
        let slots =
            insts.flat_map(|inst| self.fields(inst.into()).map(move |field| (inst.into(), field)));
        let unknown: Vec<Slot> =
            slots.filter(|&slot| self.stored(slot) == Belief::Unknown).collect();
        unknown.iter().for_each(|&slot| self.weaken(slot, &Belief::Overdefined, u32::MAX));
        !unknown.is_empty()
    }

    /// The fields of a struct, or else just 0.
    pub fn fields(&self, value: Value) -> std::ops::Range<u32> {
        0..self.m.as_struct(self.m.ty(value)).map_or(1, |fields| fields.fields.len() as u32)
    }

    fn stored(&self, slot: Slot) -> Belief {
        self.beliefs.get(&slot).map(|found| found.0.clone()).unwrap_or_default()
    }

    /// Nothing is believed of a struct as a whole.
    pub fn belief(&mut self, value: Value) -> Belief {
        let is_struct = self.m.as_struct(self.m.ty(value)).is_some();
        if is_struct { Belief::Overdefined } else { self.field_belief((value, 0)) }
    }

    pub fn field_belief(&mut self, (value, field): Slot) -> Belief {
        match value.def() {
            Def::Inst(_) => self.stored((value, field)),
            _ if !value.is_constant() => self.declared(value),
            _ if self.m.as_struct(self.m.ty(value)).is_none() => Belief::of_constant(self.m, value),
            _ => self
                .m
                .const_element(value, field.into())
                .map_or(Belief::Overdefined, |part| Belief::of_constant(self.m, part)),
        }
    }

    /// What attributes and metadata promise.
    pub fn declared(&self, value: Value) -> Belief {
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
            || (has(AttrKind::Dereferenceable) && !self.allows_null(value))
            || (value.as_inst().is_some() && m.attachment(value, MdKind::NONNULL).is_some());
        if is_not_null && m.is_ptr(m.ty(value)) {
            Belief::NotNull
        } else {
            declared_range(m, value).map_or(Belief::Overdefined, Belief::from)
        }
    }

    pub fn allows_null(&self, pointer: Value) -> bool {
        is_null_defined(self.m, Some(self.function), self.m.ty(pointer))
    }

    /// For an instruction that is made after solving.
    pub fn forget(&mut self, value: Value) {
        self.beliefs.insert((value, 0), (Belief::Overdefined, 0));
    }

    /// Joins `belief` into what is held of `slot`, whose range may grow `max_growth` times in all.
    fn weaken(&mut self, slot: Slot, belief: &Belief, max_growth: u32) {
        let (held, growth) = self.beliefs.entry(slot).or_default();
        let mut joined = held.join(self.m, belief);
        if joined == *held {
            return;
        }
        if let (Belief::Range { range: old, .. }, Belief::Range { range: new, .. }) =
            (&*held, &joined)
            && old != new
        {
            *growth += 1;
            if *growth > max_growth {
                joined = Belief::Overdefined;
            }
        }
        *held = joined;
        for user in self.m.inst_users(slot.0).collect::<SmallVec<[Inst; 8]>>() {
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
        if !is_ahead && self.live_blocks.contains(&block) && self.is_stale.insert(inst) {
            self.stale.push(inst);
        }
    }

    fn visit(&mut self, inst: Inst) {
        let op = self.m[inst].op;
        if op.is_terminator() {
            self.visit_terminator(inst);
        }
        if self.m.ty(inst) == Type::VOID {
            return;
        }
        for slot in self.fields(inst.into()).map(|field| (inst.into(), field)) {
            if matches!(self.beliefs.get(&slot), Some((Belief::Overdefined, _))) {
                continue;
            }
            if op == Op::Phi {
                self.visit_phi(inst, slot);
            } else {
                let belief = self.evaluate(inst, slot.1);
                self.weaken(
                    slot,
                    &belief,
                    if let Op::Call(_) = op { MAX_GROWTH } else { u32::MAX },
                );
            }
        }
    }

    fn visit_phi(&mut self, phi: Inst, slot: Slot) {
        if self.m.operands(phi).len() > MAX_PHI_ENTRIES {
            return self.weaken(slot, &Belief::Overdefined, 0);
        }
        let (mut belief, mut live) = (self.stored(slot), 0);
        for index in 0..self.m.operands(phi).len() {
            if self.live_edges.contains(&(self.m.incoming_block(phi, index), self.m.block_of(phi)))
            {
                let entry = self.field_belief((self.m.operand(phi, index), slot.1));
                (belief, live) = (belief.join(self.m, &entry), live + 1);
            }
        }
        // Each entry may widen the range once, and a loop once more.
        self.weaken(slot, &belief, live + 1);
        self.beliefs.entry(slot).and_modify(|held| held.1 = held.1.max(live));
    }

    fn visit_terminator(&mut self, terminator: Inst) {
        if let (Op::Ret, &[value]) = (self.m[terminator].op, self.m.operands(terminator)) {
            let belief = if self.m.as_struct(self.m.ty(value)).is_some() {
                Belief::Overdefined
            } else {
                self.belief(value)
            };
            self.returned = self.returned.take().map(|known| known.join(self.m, &belief));
        }
        let from = self.m.block_of(terminator);
        for to in self.feasible_targets(terminator) {
            if !self.live_edges.insert((from, to)) {
                continue;
            }
            if self.live_blocks.insert(to) {
                self.new_blocks.push(to);
            } else {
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
