//! Counts the steps for which a recurrence stays below or above a bound.

use wavepass_ir::IntPredicate::{Sgt, Slt, Ugt, Ult};
use wavepass_ir::{ApInt, BinOp};

use super::Limit;
use super::exits::Question;
use crate::Cycle;
use crate::evolution::{Expr, Kind, Solver, Test, Wrap};
use crate::pattern::MinMax;

/// A walk from `start` upward, while it is below `bound`.
#[derive(Clone, Copy)]
struct Climb {
    start: Expr,
    stride: Expr,
    bound: Expr,
    signed: bool,
}

/// The count of back edges, and what it would be if at least one is taken.
type Counts = (Expr, Option<Expr>);

fn greater(signed: bool, a: ApInt, b: ApInt) -> ApInt {
    if signed { a.smax(&b) } else { a.umax(&b) }
}

fn highest(signed: bool, bits: u32) -> ApInt {
    if signed { MinMax::SMax } else { MinMax::UMax }.limit(bits)
}

impl Solver<'_> {
    pub(super) fn while_below(
        &mut self,
        tested: Expr,
        bound: Expr,
        signed: bool,
        question: Question,
    ) -> Option<Limit> {
        let cycle = question.cycle;
        let plain = Some(tested).filter(|&it| self[it].kind == Kind::Recurrence);
        let plain = plain.or_else(|| self.widened_below(tested, bound, question));
        let (walk, provisos) = plain
            .map(|it| (it, Vec::new()))
            .or_else(|| self.as_recurrence_on_trust(tested, question))?;
        let (start, stride) = self[walk].linear_in(cycle)?;
        let mut given = Climb { start, stride, bound, signed };
        let cannot_wrap = question.is_only_exit && self[walk].wrap.contains(Wrap::of_sign(signed));
        let climbs = self.is_positive(stride);
        if !climbs {
            let is_trusted = plain.is_some()
                && cannot_wrap
                && self.must_end(cycle)
                && self.habits(cycle).only_leaves_by_exits;
            given.stride = is_trusted.then(|| self.stride_to_divide_by(given, cycle))??;
        } else if !cannot_wrap && self.may_step_past_end(bound, stride, signed, true) {
            return None;
        }
        let climb = Climb { start: self.address(start)?, bound: self.address(bound)?, ..given };
        let counts = match self.is_invariant(climb.bound, cycle) {
            true => Some(self.count_to_fixed_bound(climb, given, cycle)),
            false => climbs.then(|| self.count_to_falling_bound(climb, cycle)).flatten(),
        };
        let Some((count, if_any)) = counts else {
            return Some(Limit { provisos, ..Limit::at_most(self.most_steps(climb)?) });
        };
        let constant =
            [Some(count), if_any].into_iter().flatten().find(|&it| self[it].is_constant());
        let most =
            constant.or_else(|| self.most_steps(climb)).unwrap_or_else(|| self.upper_bound(count));
        let is_all_or_nothing = constant.is_some_and(|it| it != count);
        Some(Limit { provisos, is_all_or_nothing, ..Limit::exactly(count, most) })
    }

    /// A zero-extended recurrence as a wide one, if it has to meet the bound before it wraps.
    fn widened_below(&mut self, tested: Expr, bound: Expr, question: Question) -> Option<Expr> {
        let (narrow, bits, cycle) =
            (self[tested].under(Kind::ZExt)?, self[tested].bits, question.cycle);
        let (_, step) = self[narrow].linear_in(cycle)?;
        if !self[narrow].wrap.contains(Wrap::NUW) {
            (question.is_only_exit && self.is_invariant(bound, cycle) && self.is_non_zero(step))
                .then_some(())?;
            let (last_safe, bound) =
                (self.most(step, false).neg().zext(bits), self.guarded(bound, cycle));
            self.most(bound, false).ule(&last_safe).then(|| self.promise(narrow, Wrap::NUW))?;
        }
        let (start, step) = (self.zero_extend_start(narrow, bits)?, self.resize(step, bits, false));
        Some(self.recurrence(start, step, cycle, self[narrow].wrap))
    }

    /// In a loop that must end, a stride of zero means that the first test fails.
    fn stride_to_divide_by(&mut self, climb: Climb, cycle: Cycle) -> Option<Expr> {
        let Climb { start, stride, bound, signed } = climb;
        if self.is_non_zero(stride) {
            return Some(stride);
        }
        let before = self.is_invariant(bound, cycle).then(|| self.minus(start, stride))?;
        if self.holds_on_entry(cycle, Test::new(if signed { Slt } else { Ult }, before, bound)) {
            return Some(stride);
        }
        let one = self.number(stride, 1);
        Some(self.maximum(false, stride, one))
    }

    /// Whether the stride that passes `bound` could also pass the end of the type.
    fn may_step_past_end(&mut self, bound: Expr, stride: Expr, signed: bool, upward: bool) -> bool {
        let nearest =
            if upward { self.most(bound, signed) } else { self.least(bound, signed).not() };
        let one = self.number(stride, 1);
        let overshoot = self.minus(stride, one);
        let last_safe = highest(signed, nearest.bits()).sub(&self.most(overshoot, signed));
        if signed { last_safe.slt(&nearest) } else { last_safe.ult(&nearest) }
    }

    /// `given` has pointers where `climb` has their addresses.
    fn count_to_fixed_bound(&mut self, climb: Climb, given: Climb, cycle: Cycle) -> Counts {
        let Climb { start, stride, bound, signed } = climb;
        let below =
            Test::new(if signed { Slt } else { Ult }, self.minus(given.start, stride), given.start);
        if self.holds_on_entry(cycle, below)
            && self.holds_on_entry(cycle, below.between(below.left, given.bound))
        {
            let (last, before) = (self.plus_number(bound, -1), self.minus(start, stride));
            let distance = self.minus(last, before);
            return (self.divide(distance, stride), None);
        }
        let (mut end, mut if_any) = (bound, None);
        if !self.starts_within(given, cycle) {
            end = self.maximum(signed, bound, start);
            let distance = self.minus(bound, start);
            if_any = Some(self.divide_rounding_up(distance, stride));
        }
        let one = self.number(stride, 1);
        let may_round_up = self[stride].int().is_some_and(ApInt::is_power_of_two)
            || start == stride
            || start == self.minus(stride, one);
        let distance = self.minus(end, start);
        if !may_round_up {
            return (self.divide_rounding_up(distance, stride), if_any);
        }
        let slack = self.minus(stride, one);
        let rounded = self.plus(distance, slack);
        (self.divide(rounded, stride), if_any)
    }

    /// Whether the bound is at least the start.
    fn starts_within(&mut self, climb: Climb, cycle: Cycle) -> bool {
        let above = if climb.signed { Sgt } else { Ugt };
        let within = Test::new(above.flip_strictness(), climb.bound, climb.start);
        let guarded =
            within.between(self.guarded(climb.bound, cycle), self.guarded(climb.start, cycle));
        self.holds_on_entry(cycle, within) || self.holds(guarded) || {
            let before = self.plus_number(climb.start, -1);
            self.holds_on_entry(cycle, Test::new(above, climb.bound, before))
        }
    }

    /// For a bound that comes down to meet the walk.
    fn count_to_falling_bound(&mut self, climb: Climb, cycle: Cycle) -> Option<Counts> {
        let Climb { start, stride, bound, signed } = climb;
        self[bound].cycle().filter(|&own| own == cycle && !self[bound].wrap.is_empty())?;
        let (first_bound, fall) = (self[bound].terms[0], self.step(bound));
        let closes =
            self.is_negative(fall) && self.cannot_wrap(BinOp::Sub, true, (stride, fall), None);
        let speed =
            closes.then(|| self.minus(stride, fall)).filter(|&speed| self.is_positive(speed))?;
        let end = self.maximum(signed, first_bound, start);
        let [count, if_any] = [end, first_bound].map(|end| {
            let gap = self.minus(end, start);
            self.divide_rounding_up(gap, speed)
        });
        Some((count, Some(if_any)))
    }

    /// From the lowest start to the highest bound, by the shortest stride.
    fn most_steps(&mut self, climb: Climb) -> Option<Expr> {
        let (Climb { start, stride, bound, signed }, bits) = (climb, self[climb.stride].bits);
        if signed && bits == 1 {
            return Some(self.number(stride, 0));
        }
        if signed && self.is_negative(stride) {
            return None;
        }
        let (start, stride) = (
            self.least(start, signed),
            greater(signed, self.least(stride, signed), ApInt::one(bits)),
        );
        let last_safe = highest(signed, bits).sub(&stride.add_i64(-1));
        let end = greater(signed, self.most(bound, signed).not(), last_safe.not()).not();
        let distance = self.constant(greater(signed, end, start.clone()).sub(&start));
        let stride = self.constant(stride);
        Some(self.divide_rounding_up(distance, stride))
    }

    pub(super) fn while_above(
        &mut self,
        tested: Expr,
        bound: Expr,
        signed: bool,
        question: Question,
    ) -> Option<Limit> {
        let cycle = Some(question.cycle).filter(|&cycle| self.is_invariant(bound, cycle))?;
        let (walk, provisos) = match self[tested].kind {
            Kind::Recurrence => (tested, Vec::new()),
            _ => self.as_recurrence_on_trust(tested, question)?,
        };
        let (start, step) = self[walk].linear_in(cycle)?;
        let cannot_wrap = question.is_only_exit && self[walk].wrap.contains(Wrap::of_sign(signed));
        let stride = Some(self.negate(step)).filter(|&stride| self.is_positive(stride))?;
        if !self[stride].is_one()
            && !cannot_wrap
            && self.may_step_past_end(bound, stride, signed, false)
        {
            return None;
        }
        let above = Test::new(if signed { Sgt } else { Ugt }, self.plus(start, stride), bound);
        let starts_within = self.holds_on_entry(cycle, above)
            || self
                .holds_on_entry(cycle, Test::new(above.predicate.flip_strictness(), start, bound));
        let end = if starts_within { bound } else { self.minimum(signed, bound, start) };
        let (start, end, one) = (self.address(start)?, self.address(end)?, self.number(stride, 1));
        let rounded = [self.minus(start, end), self.minus(stride, one)];
        let rounded = self.sum(&rounded, Wrap::ANY);
        let count = self.divide(rounded, stride);

        let (top, shortest) = (self.most(start, signed), self.least(stride, signed));
        let last_safe = highest(signed, top.bits()).not().add(&shortest.add_i64(-1));
        let bottom = greater(signed, self.least(bound, signed), last_safe);
        let [distance, shortest] = [top.sub(&bottom), shortest].map(|it| self.constant(it));
        let most = if self[count].is_constant() {
            count
        } else {
            self.divide_rounding_up(distance, shortest)
        };
        Some(Limit { provisos, ..Limit::exactly(count, most) })
    }
}
