//! Counts the trips after which a loop gets simpler.

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_analysis::evolution::{Expr, Test, Wrap};
use wavepass_analysis::pattern::Inspect;
use wavepass_analysis::{BlockFrequencies, SimpleLoop};
use wavepass_ir::IntPredicate::{Eq, Ne, Sgt, Slt, Ugt, Ult};
use wavepass_ir::{Align, BinOp, Block, Inst, Op, Value};
use wavepass_transform::expand::Expander;

use super::{Peeling, Planner};
use crate::loop_unroll::hints::{PEELED, end_of_run, ends_by_deoptimizing};
use crate::loop_unroll::options::*;

/// How many trips to peel off each end so that tests in the loop have one outcome.
struct Gains {
    first: u32,
    last: u32,
    limit: u32,
}

impl Planner<'_, '_> {
    pub(super) fn may_peel_by_profile(&self) -> bool {
        self.request.profile_peeling.unwrap_or(true)
    }

    pub(super) fn peeling(
        &mut self,
        shape: SimpleLoop,
        size: u32,
        threshold: u32,
        is_counted: bool,
    ) -> Option<Peeling> {
        let (m, options, hints) = (&*self.s.m, self.options, self.hints());
        let ends_program = |exit| {
            let last = end_of_run(m, exit, 8);
            m[m.terminator(last)].op == Op::Unreachable || ends_by_deoptimizing(m, last)
        };
        if options.flag(&PLAIN_PEELING) && !hints.side_exits(m).into_iter().all(ends_program)
            || !options.flag(&NEST_PEELING) && !hints.loops.children(self.cycle).is_empty()
        {
            return None;
        }
        let first = |count, is_final| {
            (count > 0).then_some(Peeling { count, is_last_trip: false, is_final })
        };
        if let Some(count) = options.count(&FORCED_PEEL_COUNT) {
            return first(count, true);
        }
        let (peeled, most) = (hints.number(m, PEELED), options.count(&MOST_PEELED).unwrap_or(7));
        if !self.request.peeling.unwrap_or(options.flag_or(&PEELING, true))
            || 2 * size > threshold
            || peeled >= most
        {
            return None;
        }
        let limit = most.min(threshold / size - 1);
        let (settling, gains) =
            (self.trips_until_phis_settle(shape, limit), self.gains(shape, limit));
        let (count, reason) = match settling.max(gains.first) {
            0 => (self.proves_load_safe(shape).into(), "a load is known to be safe"),
            count if count == settling => (count, "a phi no longer changes"),
            count => (count, "a test always has the same outcome"),
        };
        if count > 0 && count.min(limit) + peeled <= most {
            self.say(|| format!("after {count} of its trips, {reason}"));
            return first(count.min(limit), false);
        }
        if gains.last > 0 && gains.last.min(limit) + peeled <= most {
            self.say(|| "a test has the same outcome on all trips but the last".into());
            return Some(Peeling {
                count: gains.last.min(limit),
                is_last_trip: true,
                is_final: false,
            });
        }
        let m = &*self.s.m;
        BlockFrequencies::entry_count(m, self.function)
            .filter(|_| !is_counted && self.may_peel_by_profile())?;
        let has_only_rare_exits =
            hints.side_exits(m).into_iter().all(|it| ends_by_deoptimizing(m, it));
        first(
            hints
                .estimated_trips(m)
                .filter(|&it| has_only_rare_exits && it.saturating_add(peeled) <= limit)?,
            true,
        )
    }

    fn trips_until_phis_settle(&self, shape: SimpleLoop, limit: u32) -> u32 {
        let (m, mut settles_after) = (&*self.s.m, FxHashMap::<Value, Option<u32>>::default());
        let inputs = |value: Value| {
            let inst = value.as_inst().filter(|_| !self.s.loops.is_invariant(m, self.cycle, value));
            let Some(inst) = inst else { return Some(Vec::new()) };
            match m[inst].op {
                Op::Phi if m.block_of(inst) == shape.header => {
                    Some(vec![m.incoming_value(inst, shape.latch)?])
                }
                Op::Binary(_) | Op::ICmp(_) | Op::FCmp(_) | Op::Cast(_) => {
                    Some(m.operands(inst).to_vec())
                }
                _ => None,
            }
        };
        let phis = || m.phis(shape.header).map(Value::from);
        for value in
            wavepass_ir::depth_first(phis(), |it| inputs(it).unwrap_or_default().into_iter())
                .filter_map(wavepass_ir::Visit::left)
        {
            let trips = inputs(value).and_then(|inputs| {
                let delay = u32::from(m.as_phi(value).is_some() && !inputs.is_empty());
                inputs
                    .iter()
                    .try_fold(0, |most, it| Some((*settles_after.get(it)?)?.max(most)))
                    .map(|it| it + delay)
            });
            settles_after.insert(value, trips.filter(|&it| it <= limit));
        }
        phis().filter_map(|phi| settles_after[&phi]).max().unwrap_or(0)
    }

    /// Whether an exit of a loop that writes nothing depends on an invariant load that may trap.
    fn proves_load_safe(&mut self, shape: SimpleLoop) -> bool {
        let (m, loops, cycle) = (&*self.s.m, self.s.loops, self.cycle);
        let exiting = loops.exiting_blocks(m, cycle);
        let is_dead_end = |exit: Block| m[m.terminator(exit)].op == Op::Unreachable;
        if exiting.len() == 1 || !self.hints().side_exits(m).into_iter().all(is_dead_end) {
            return false;
        }
        let mut dependent = FxHashSet::default();
        for (block, inst) in
            loops.blocks(cycle).iter().flat_map(|&block| m.insts(block).map(move |it| (block, it)))
        {
            if m.may_write_memory(inst) {
                return false;
            }
            let is_risky = |pointer| {
                block != shape.header
                    && self.s.dominators.dominates(block, shape.latch)
                    && loops.is_invariant(m, cycle, pointer)
                    && !self.s.facts().at(inst).is_readable(
                        pointer,
                        Align::ONE,
                        m.store_size(m.ty(inst)),
                    )
            };
            if dependent.contains(&inst)
                || matches!(m[inst].op, Op::Load(_)) && is_risky(m.operand(inst, 0))
            {
                dependent.extend(m.inst_users(inst));
            }
        }
        exiting.into_iter().any(|block| dependent.contains(&m.terminator(block)))
    }

    fn gains(&mut self, shape: SimpleLoop, limit: u32) -> Gains {
        let most = self
            .s
            .most_back_edges(self.cycle)
            .map(|it| (it.to_u64().unwrap_or(u64::MAX) as u32).wrapping_sub(1));
        let mut gains = Gains { first: 0, last: 0, limit: most.map_or(limit, |it| it.min(limit)) };
        for &block in self.s.loops.blocks(self.cycle) {
            for inst in self.s.m.insts(block).collect::<Vec<_>>() {
                let m = &*self.s.m;
                let branch = m.as_conditional_branch(inst).filter(|_| block != shape.latch);
                match m.as_select(inst.into()).map(|(it, ..)| it).or(branch.map(|(it, ..)| it)) {
                    Some(condition) => self.gain_on_condition(shape, condition, 0, &mut gains),
                    None => _ = self.gain_on_extreme(shape, inst, &mut gains),
                }
            }
        }
        gains
    }

    fn gain_on_condition(
        &mut self,
        shape: SimpleLoop,
        condition: Value,
        depth: u32,
        gains: &mut Gains,
    ) {
        if !self.s.m.is_int(self.s.m.ty(condition)) || depth >= 4 {
            return;
        }
        match self.s.m.as_binary(condition) {
            Some((BinOp::And | BinOp::Or, a, b)) => [a, b]
                .into_iter()
                .for_each(|it| self.gain_on_condition(shape, it, depth + 1, gains)),
            _ => _ = self.gain_on_test(shape, condition, gains),
        }
    }

    fn gain_on_test(
        &mut self,
        shape: SimpleLoop,
        condition: Value,
        gains: &mut Gains,
    ) -> Option<()> {
        let s = &mut *self.s;
        let test = s.test_of(condition, true).filter(|&it| s.outcome(it).is_none())?;
        let test = [test, test.swapped()].into_iter().find(|it| s[it.left].cycle().is_some())?;
        let (_, step) = s[test.left].linear_in(self.cycle)?;
        let is_equality = test.predicate.is_equality();
        (is_equality && s[test.left].wrap.contains(Wrap::NW) || s.lasting_outcome(test).is_some())
            .then_some(())?;
        let now = self.on_trip(test, gains.first);
        let test = if self.s.holds(now) { test } else { test.inverse() };
        let (mut count, now) = self.trips_until_failure(shape, test, step, gains)?;
        let next = now.between(self.s.plus(now.left, step), now.right);
        // Two values are equal on one trip only, which must go too.
        if is_equality && !self.s.holds(next.inverse()) && !self.s.holds(now) && self.s.holds(next)
        {
            count = (count < gains.limit).then_some(count + 1)?;
        }
        (gains.first, gains.last) = (gains.first.max(count), gains.last.max(count));
        Some(())
    }

    fn gain_on_extreme(&mut self, shape: SimpleLoop, inst: Inst, gains: &mut Gains) -> Option<()> {
        let s = &mut *self.s;
        let (kind, a, b) = s.m.as_min_max_call(inst.into()).filter(|_| s.m.is_int(s.m.ty(inst)))?;
        let (bound, moving) = [(a, b), (b, a)]
            .into_iter()
            .find(|&(it, _)| s.loops.is_invariant(s.m, self.cycle, it))?;
        let (bound, moving, signed) = (s.of(bound), s.of(moving), kind.is_signed());
        let (_, step) = s[moving].linear_in(self.cycle)?;
        let predicate = match () {
            _ if s.is_positive(step) => {
                if signed {
                    Slt
                } else {
                    Ult
                }
            }
            _ if s.is_negative(step) => {
                if signed {
                    Sgt
                } else {
                    Ugt
                }
            }
            _ => return None,
        };
        s[moving].wrap.contains(Wrap::of_sign(signed)).then_some(())?;
        (gains.first, _) =
            self.trips_until_failure(shape, Test::new(predicate, moving, bound), step, gains)?;
        Some(())
    }

    fn on_trip(&mut self, test: Test, trip: u32) -> Test {
        let trip = self.s.number(test.left, trip.into());
        test.between(self.s.after_trips(test.left, trip), test.right)
    }

    /// With the test as it is then. If that is not soon, it may be the last trip, which `gains` learns.
    fn trips_until_failure(
        &mut self,
        shape: SimpleLoop,
        test: Test,
        step: Expr,
        gains: &mut Gains,
    ) -> Option<(u32, Test)> {
        let (mut count, mut now) = (gains.first, self.on_trip(test, gains.first));
        while count < gains.limit && self.s.holds(now) {
            (count, now.left) = (count + 1, self.s.plus(now.left, step));
        }
        if self.s.holds(now.inverse()) {
            return Some((count, now));
        }
        if self.fails_only_on_last_trip(shape, test) == Some(true) {
            gains.last = 1;
        }
        None
    }

    fn fails_only_on_last_trip(&mut self, shape: SimpleLoop, test: Test) -> Option<bool> {
        let (s, cycle) = (&mut *self.s, self.cycle);
        let back_edges =
            s.back_edges(cycle).filter(|_| s.loops.exiting_blocks(s.m, cycle) == [shape.latch])?;
        let (condition, yes, _) = s.m.as_conditional_branch(s.m.terminator(shape.latch))?;
        let (predicate, counter, bound) =
            s.m.as_icmp(condition).filter(|_| s.m.has_one_use(condition))?;
        (predicate == if yes == shape.header { Ne } else { Eq } && s.m.is_int(s.m.ty(bound)))
            .then_some(())?;
        let (bound, counter) = (s.of(bound), s.of(counter));
        s[counter].linear_in(cycle).filter(|&(_, step)| s[step].is_one())?;
        let before = s.m.terminator(shape.preheader);
        (s.is_invariant(bound, cycle)
            && (s.is_non_zero(back_edges)
                || Expander::with_one_counter().is_cheap(
                    s,
                    &[back_edges],
                    cycle,
                    before,
                    self.budget,
                )))
        .then_some(())?;
        let (last, right) = (s.guarded(back_edges, cycle), s.guarded(test.right, cycle));
        let [at_last, before_last] = [last, s.plus_number(last, -1)]
            .map(|trip| test.between(s.after_trips(test.left, trip), right));
        Some(s.holds(at_last.inverse()) && s.holds(before_last))
    }
}
