//! Follows a loop trip by trip, to see how much of it would fold away if it were unrolled.

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_analysis::evolution::Solver;
use wavepass_analysis::fold::fold_load_at;
use wavepass_analysis::simplify::simplify_op;
use wavepass_analysis::{Cycle, Query, SimpleLoop};
use wavepass_ir::{ApInt, AttrKind, Block, Flags, Inst, Op, Value, Values};
use wavepass_target::{CostKind, CostModel, stays_a_call};

use super::{Body, Planner};

pub(super) struct Costs {
    /// Of all that the loop executes.
    pub rolled: u32,
    /// Of what would be left.
    pub unrolled: u32,
}

struct Simulation<'s, 'a> {
    s: &'s mut Solver<'a>,
    cycle: Cycle,
    shape: SimpleLoop,
    model: CostModel,
    costs: Costs,
    /// What values come to on the present trip.
    known: FxHashMap<Value, Value>,
    /// An object and an offset, for pointers of the present trip.
    addresses: FxHashMap<Value, (Value, ApInt)>,
    /// What has run on a trip and has not been found to be needed, and whether it folds.
    unclaimed: FxHashMap<(Inst, u32), bool>,
    exits: Vec<(Block, Block)>,
}

impl Planner<'_, '_> {
    /// `None` if nothing folds, or more than `limit` is left.
    pub(super) fn simulate(
        &mut self,
        shape: SimpleLoop,
        body: &Body,
        trips: u32,
        limit: u32,
    ) -> Option<Costs> {
        let is_minimal = self.s.m.function_has_attr(self.function, AttrKind::MinSize);
        let mut run = Simulation {
            model: self.costs(if is_minimal {
                CostKind::CodeSize
            } else {
                CostKind::SizeAndLatency
            }),
            s: self.s,
            cycle: self.cycle,
            shape,
            costs: Costs { rolled: 0, unrolled: 0 },
            known: FxHashMap::default(),
            addresses: FxHashMap::default(),
            unclaimed: FxHashMap::default(),
            exits: Vec::new(),
        };
        for trip in 0..trips {
            run.trip(trip, body, limit)?;
            (run.costs.unrolled != run.costs.rolled).then_some(())?;
        }
        while let Some((from, exit)) = run.exits.pop() {
            let m = &*run.s.m;
            let leaving: Vec<Inst> =
                m.phis(exit).filter_map(|phi| m.incoming_value(phi, from)?.as_inst()).collect();
            leaving.into_iter().for_each(|inst| run.claim(inst, trips - 1));
        }
        Some(run.costs)
    }
}

impl Simulation<'_, '_> {
    fn trip(&mut self, trip: u32, body: &Body, limit: u32) -> Option<()> {
        let (m, from) =
            (&*self.s.m, if trip == 0 { self.shape.preheader } else { self.shape.latch });
        let start = |phi: Inst| Some((phi.into(), self.value(m.incoming_value(phi, from)?)));
        self.known = m.phis(self.shape.header).filter_map(start).collect();
        self.addresses.clear();
        let (mut blocks, mut seen, mut next) =
            (vec![self.shape.header], FxHashSet::from_iter([self.shape.header]), 0);
        while let Some(&block) = blocks.get(next) {
            next += 1;
            for inst in
                self.s.m.insts(block).filter(|it| !body.free.contains(it)).collect::<Vec<_>>()
            {
                self.execute(inst, trip)?;
                (self.costs.unrolled <= limit).then_some(())?;
            }
            let end = self.s.m.terminator(block);
            let taken = self.known_target(end);
            for to in self.s.m.successors(block).filter(|&it| taken.is_none_or(|taken| taken == it))
            {
                match self.s.loops.contains(self.cycle, to) {
                    true => blocks.extend(seen.insert(to).then_some(to)),
                    false => self.exits.push((block, to)),
                }
            }
            if taken.is_none() {
                self.claim(end, trip);
            }
        }
        Some(())
    }

    fn execute(&mut self, inst: Inst, trip: u32) -> Option<()> {
        self.costs.rolled = self.costs.rolled.saturating_add(self.model.cost(self.s.m, inst));
        let is_header_phi =
            self.s.m[inst].op == Op::Phi && self.s.m.block_of(inst) == self.shape.header;
        let folded = self.folded(inst);
        self.known.extend(folded.map(|value| (inst.into(), value)));
        let folds = folded.is_some()
            || !matches!(self.s.m[inst].op, Op::Load(_)) && self.folds_by_evolution(inst, trip)
            || is_header_phi;
        self.unclaimed.insert((inst, trip), folds);
        let m = &*self.s.m;
        if !folds
            && matches!(m[inst].op, Op::Call(_))
            && m.called_function(inst).is_none_or(|it| stays_a_call(m, it))
        {
            return None;
        }
        if !folds && m.may_have_side_effects(inst) {
            self.claim(inst, trip);
        }
        Some(())
    }

    fn value(&self, value: Value) -> Value {
        *self.known.get(&value).unwrap_or(&value)
    }

    fn operands(&self, inst: Inst) -> Values {
        self.s.m.operands(inst).iter().map(|&it| self.value(it)).collect()
    }

    fn folded(&mut self, inst: Inst) -> Option<Value> {
        let (operands, m) = (self.operands(inst), &mut *self.s.m);
        let (op, ty) = (m[inst].op, m.ty(inst));
        let address = |index: usize| self.addresses.get(&operands[index]);
        match op {
            Op::Load(_) => {
                let (object, offset) = self.addresses.get(&m.operand(inst, 0))?;
                let table = object.as_variable().filter(|&it| m[it].constant)?;
                return fold_load_at(m, m.definitive_initializer(table)?, ty, offset.to_i64()?);
            }
            Op::ICmp(predicate) if !predicate.is_signed() => {
                if let Some(((a, left), (b, right))) = address(0).zip(address(1))
                    && a == b
                {
                    return Some(m.const_bool(ty, predicate.holds(left, right)));
                }
            }
            Op::Cast(cast) if m.is_valid_cast(cast, m.ty(operands[0]), ty) => {}
            Op::Binary(_) | Op::ICmp(_) | Op::FCmp(_) => {}
            _ => return None,
        }
        let flags = if matches!(op, Op::Binary(_)) && m.is_float(m.scalar_type(ty)) {
            m[inst].flags
        } else {
            Flags::empty()
        };
        (operands.iter().all(|&it| m.ty(it) == m.ty(operands[0])))
            .then(|| simplify_op(m, op, flags, ty, &operands, &Query::default()))?
    }

    fn folds_by_evolution(&mut self, inst: Inst, trip: u32) -> bool {
        let s = &mut *self.s;
        if !s.covers(s.m.ty(inst)) {
            return false;
        }
        let expr = s.of(inst.into());
        let now = match s[expr].cycle() == Some(self.cycle) {
            true => {
                let trip = s.constant(ApInt::new(64, trip.into()));
                s.after_trips(expr, trip)
            }
            false if s[expr].is_constant() => expr,
            false => return trip != 0 && s.is_invariant(expr, self.cycle),
        };
        if let Some(int) = s.int(now) {
            self.known.insert(inst.into(), s.m.const_ap_int(int));
            return true;
        }
        let base = s.base(expr);
        if let Some(object) = s[base].value() {
            self.addresses.extend(
                s.constant_difference(now, base).map(|offset| (inst.into(), (object, offset))),
            );
        }
        false
    }

    fn known_target(&self, end: Inst) -> Option<Block> {
        let m = &*self.s.m;
        let condition = match m.as_conditional_branch(end) {
            Some((condition, ..)) => self.value(condition),
            None => (m[end].op == Op::Switch).then(|| self.value(m.operand(end, 0)))?,
        };
        match m[end].op {
            _ if m.is_undef_or_poison(condition) => Some(m.successor(end, 0)),
            Op::Switch => m.as_int(condition).map(|_| {
                m.cases(end)
                    .find(|&(value, _)| value == condition)
                    .map_or(m.successor(end, 0), |(_, to)| to)
            }),
            _ => m.as_int(condition).map(|it| m.successor(end, usize::from(it.is_zero()))),
        }
    }

    /// Counts `root` and all that it needs, on this trip and the ones before.
    fn claim(&mut self, root: Inst, trip: u32) {
        let mut pending = vec![(root, trip)];
        while let Some((inst, trip)) = pending.pop() {
            let Some(folds) = self.unclaimed.remove(&(inst, trip)) else { continue };
            let m = &*self.s.m;
            if m[inst].op == Op::Phi && m.block_of(inst) == self.shape.header {
                let earlier = m.incoming_value(inst, self.shape.latch).and_then(Value::as_inst);
                pending.extend(earlier.zip(trip.checked_sub(1)));
                continue;
            }
            if !folds {
                let is_free = matches!(m[inst].op, Op::Gep { .. })
                    .then(|| self.model.is_free_address(m, inst, &self.operands(inst)));
                let cost =
                    is_free.map_or_else(|| self.model.cost(m, inst), |is_free| u32::from(!is_free));
                self.costs.unrolled = self.costs.unrolled.saturating_add(cost);
            }
            pending.extend(m.operands(inst).iter().filter_map(|it| Some((it.as_inst()?, trip))));
        }
    }
}
