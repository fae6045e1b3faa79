//! Runs a loop on constants for a few trips, where no closed form serves.

use rustc_hash::FxHashMap;
use wavepass_ir::{ApInt, Block, Inst, Module, Op, Value, Values};

use super::Limit;
use crate::Cycle;
use crate::evolution::Solver;
use crate::fold::{can_fold_call, fold_with_operands};

const MAX_DEPTH: u32 = 32;

/// What is known on one trip. `None` is a value that cannot be worked out.
type Known = FxHashMap<Value, Option<Value>>;

pub(in crate::evolution) fn is_foldable(m: &Module, inst: Inst) -> bool {
    match m[inst].op {
        Op::Binary(_) | Op::ICmp(_) | Op::FCmp(_) | Op::Select | Op::Cast(_) => true,
        Op::Gep(_) | Op::Load(_) | Op::ExtractValue(_) => true,
        Op::Call(_) => can_fold_call(m, inst),
        _ => false,
    }
}

struct Run {
    cycle: Cycle,
    latch: Block,
    phis: Vec<Inst>,
    known: Known,
}

impl Solver<'_> {
    pub(super) fn simulate_to_exit(
        &mut self,
        cycle: Cycle,
        condition: Value,
        stays_if: bool,
    ) -> Option<Limit> {
        let phi = self.driving_phi(condition, cycle, 0, &mut Known::default())?;
        let mut run = self
            .begin(cycle)
            .filter(|run| self.m.operands(phi).len() == 2 && run.known[&phi].is_some())?;
        for trip in 0..self.store.effort.simulated_trips {
            let outcome = self.evaluate(condition, &mut run, 0)?;
            if self.m.as_int(outcome)?.is_one() != stays_if {
                return Some(Limit::constant(self.constant(ApInt::new(32, trip.into()))));
            }
            self.advance(&mut run);
        }
        None
    }

    pub(in crate::evolution) fn simulate_to_end(
        &mut self,
        phi: Inst,
        cycle: Cycle,
        back_edges: u64,
    ) -> Option<Value> {
        let phi = Value::from(phi);
        if let Some(&known) = self.store.last_values.get(&phi) {
            return known;
        }
        let run =
            self.begin(cycle).filter(|_| back_edges <= self.store.effort.simulated_trips.into());
        let last = run.and_then(|mut run| {
            for _ in 0..back_edges {
                run.known[&phi]?;
                self.advance(&mut run);
            }
            run.known[&phi]
        });
        self.store.last_values.insert(phi, last);
        last
    }

    fn may_evolve(&self, value: Value, cycle: Cycle) -> Option<Inst> {
        let (inst, header) = (value.as_inst()?, self.loops.header(cycle));
        let block = self.home(inst).filter(|&block| self.loops.contains(cycle, block))?;
        (if self.m[inst].op == Op::Phi { block == header } else { is_foldable(self.m, inst) })
            .then_some(inst)
    }

    /// The one header phi that `value` is computed from, with nothing else but constants.
    fn driving_phi(
        &self,
        value: Value,
        cycle: Cycle,
        depth: u32,
        done: &mut Known,
    ) -> Option<Value> {
        let inst = self.may_evolve(value, cycle)?;
        if self.m[inst].op == Op::Phi {
            return Some(value);
        }
        if let Some(&known) = done.get(&value) {
            return known;
        }
        let operands =
            self.m.operands(inst).iter().filter(|it| !it.is_constant() && depth <= MAX_DEPTH);
        let mut phis = operands.map(|&operand| self.driving_phi(operand, cycle, depth + 1, done));
        let phi = phis.next().flatten().filter(|&first| phis.all(|other| other == Some(first)));
        done.insert(value, phi);
        phi
    }

    fn begin(&self, cycle: Cycle) -> Option<Run> {
        let latch = self.loops.latch(self.m, cycle)?;
        let phis: Vec<Inst> = self.m.phis(self.loops.header(cycle)).collect();
        let first = |&phi: &Inst| {
            (phi.into(), self.as_header_phi(phi).map(|it| it.first).filter(|it| it.is_constant()))
        };
        Some(Run { cycle, latch, known: phis.iter().map(first).collect(), phis })
    }

    fn advance(&mut self, run: &mut Run) {
        let mut next = Known::default();
        for phi in run.phis.clone() {
            let entry = run.known[&phi.into()].and(self.m.incoming_value(phi, run.latch));
            next.insert(phi.into(), entry.and_then(|entry| self.evaluate(entry, run, 0)));
        }
        run.known = next;
    }

    fn evaluate(&mut self, value: Value, run: &mut Run, depth: u32) -> Option<Value> {
        if value.is_constant() {
            return Some(value);
        }
        if let Some(&known) = run.known.get(&value) {
            return known;
        }
        let inst = self.may_evolve(value, run.cycle)?;
        if depth > crate::evolution::MAX_HEIGHT {
            self.store.has_given_up = true;
            return None;
        }
        let operands = Values::from_slice(self.m.operands(inst)).into_iter();
        let operands: Option<Values> =
            operands.map(|it| self.evaluate(it, run, depth + 1)).collect();
        let folded = operands.and_then(|operands| fold_with_operands(self.m, inst, &operands));
        run.known.insert(value, folded);
        folded
    }
}
