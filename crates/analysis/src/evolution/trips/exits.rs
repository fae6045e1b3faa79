//! From the branch of an exiting block to the comparison that limits the loop.

use rustc_hash::FxHashMap;
use wavepass_ir::IntPredicate::{Eq, Ne, Sge, Sle, Slt, Uge, Ule, Ult};
use wavepass_ir::{ApInt, BinOp, Block, IntPredicate, Op, Value};

use super::Limit;
use crate::evolution::{Expr, Kind, Solver, Test, Wrap};
use crate::pattern::Inspect;
use crate::{ConstantRange, Cycle};

#[derive(Clone, Copy)]
pub(super) struct Question {
    pub cycle: Cycle,
    /// Whether the loop goes on for as long as this condition lets it.
    pub is_only_exit: bool,
    pub has_provisos: bool,
}

/// The limits of the parts of a condition, by whether each is the only way out.
type PartLimits = FxHashMap<(Value, bool), Option<Limit>>;

impl Solver<'_> {
    pub(super) fn limit_of_block(&mut self, block: Block, question: Question) -> Option<Limit> {
        let (cycle, terminator) = (question.cycle, self.m.terminator(block));
        self.loops.latch(self.m, cycle).filter(|&latch| self.dominators.dominates(block, latch))?;
        let stays = |target| self.loops.contains(cycle, target);
        if let Some((condition, yes, _)) = self.m.as_conditional_branch(terminator) {
            return self.limit_of_part(condition, stays(yes), question, &mut PartLimits::default());
        }
        (self.m[terminator].op == Op::Switch && stays(self.m.successor(terminator, 0)))
            .then_some(())?;
        let leaving: Vec<_> =
            self.m.cases(terminator).filter(|&(_, target)| !stays(target)).collect();
        let [(case, _)] = leaving[..] else { return None };
        let (tested, case) =
            (self.value_seen_from(self.m.operand(terminator, 0), Some(cycle)), self.of(case));
        let distance = self.minus(tested, case);
        let limit = self.until_zero(distance, Question { has_provisos: false, ..question })?;
        Some(self.tidy(limit))
    }

    /// The limit if the loop goes on while `condition` has the outcome `stays_if`.
    pub fn limit_of_condition(
        &mut self,
        cycle: Cycle,
        condition: Value,
        stays_if: bool,
    ) -> Option<Limit> {
        let question = Question { cycle, is_only_exit: false, has_provisos: false };
        self.limit_of_part(condition, stays_if, question, &mut PartLimits::default())
    }

    fn tidy(&self, limit: Limit) -> Limit {
        match limit.constant_max.filter(|&most| self[most].is_zero()) {
            Some(zero) => Limit { exact: Some(zero), symbolic_max: Some(zero), ..limit },
            None => limit,
        }
    }

    fn limit_of_part(
        &mut self,
        part: Value,
        stays_if: bool,
        question: Question,
        done: &mut PartLimits,
    ) -> Option<Limit> {
        if let Some(known) = done.get(&(part, question.is_only_exit)) {
            return known.clone();
        }
        let limit = if self.m.as_logical(part).is_some() {
            self.nested(|s| s.limit_of_logic(part, stays_if, question, done)).flatten()
        } else if self.m.as_icmp(part).is_some() {
            let plain =
                self.limit_of_icmp(part, stays_if, Question { has_provisos: false, ..question });
            let is_final =
                !question.has_provisos || plain.as_ref().is_some_and(|it| it.exact.is_some());
            if is_final { plain } else { self.limit_of_icmp(part, stays_if, question) }
        } else if let Some(outcome) = self.m.as_int(part) {
            (outcome.is_one() != stays_if).then(|| Limit::constant(self.constant(ApInt::zero(1))))
        } else {
            let by_overflow = self.limit_of_overflow_bit(part, stays_if, question);
            by_overflow.or_else(|| self.simulate_to_exit(question.cycle, part, stays_if))
        };
        let limit = limit.map(|limit| self.tidy(limit));
        done.insert((part, question.is_only_exit), limit.clone());
        limit
    }

    fn limit_of_logic(
        &mut self,
        whole: Value,
        stays_if: bool,
        question: Question,
        done: &mut PartLimits,
    ) -> Option<Limit> {
        let (op, first, second) = self.m.as_logical(whole)?;
        let either_exits = (op == BinOp::And) == stays_if;
        let question =
            Question { is_only_exit: question.is_only_exit && !either_exits, ..question };
        let [a, b] = [first, second].map(|part| self.limit_of_part(part, stays_if, question, done));
        let is_neutral =
            |part| self.m.as_int(part).map(|outcome| outcome.is_one() == (op == BinOp::And));
        if let Some(first_decides) = is_neutral(second).or(is_neutral(first).map(|it| !it)) {
            return if first_decides { a } else { b };
        }
        let (a, b, is_lazy) =
            (a.unwrap_or_default(), b.unwrap_or_default(), self.m.op(whole) == Some(Op::Select));
        let mut limit = Limit { exact: a.exact.filter(|_| a.exact == b.exact), ..Limit::default() };
        if either_exits {
            let mut least = |counts: [Option<Expr>; 2], is_lazy| {
                self.least_count(&counts.into_iter().flatten().collect::<Vec<_>>(), is_lazy)
            };
            limit.exact = a.exact.and(b.exact).and_then(|_| least([a.exact, b.exact], is_lazy));
            limit.constant_max = least([a.constant_max, b.constant_max], false);
            limit.symbolic_max = least([a.symbolic_max, b.symbolic_max], is_lazy);
        }
        limit.constant_max = limit.constant_max.or_else(|| Some(self.upper_bound(limit.exact?)));
        limit.symbolic_max = limit.symbolic_max.or(limit.exact).or(limit.constant_max);
        limit.provisos = a.provisos.clone();
        limit.provisos.extend(b.provisos.into_iter().filter(|it| !a.provisos.contains(it)));
        Some(limit)
    }

    pub(super) fn upper_bound(&mut self, count: Expr) -> Expr {
        let most = self.most(count, false);
        self.constant(most)
    }

    fn limit_of_icmp(&mut self, icmp: Value, stays_if: bool, question: Question) -> Option<Limit> {
        let test = self.test_of(icmp, stays_if)?;
        self.limit_of_test(test, question)
            .or_else(|| self.simulate_to_exit(question.cycle, icmp, stays_if))
            .or_else(|| self.limit_of_shifting(question.cycle, test.predicate, self.m.pair(icmp)))
    }

    fn limit_of_overflow_bit(
        &mut self,
        bit: Value,
        stays_if: bool,
        question: Question,
    ) -> Option<Limit> {
        let Op::ExtractValue(_) = self.m.op(bit)? else { return None };
        let (op, signed, x, constant) =
            self.facts().as_checked_arithmetic(self.m.operand(bit, 0))?;
        let fitting = ConstantRange::without_wrap(op, signed, self.m.as_int(constant)?);
        let (predicate, bound, offset) = fitting.as_comparison();
        let (x, offset) = (self.of(x), self.constant(offset));
        let fits = Test::new(predicate, self.plus(x, offset), self.constant(bound));
        self.limit_of_test(if stays_if { fits.inverse() } else { fits }, question)
    }

    /// For a loop that goes on while `test` holds.
    fn limit_of_test(&mut self, test: Test, question: Question) -> Option<Limit> {
        let cycle = question.cycle;
        let mut test = test.between(
            self.seen_from(test.left, Some(cycle)),
            self.seen_from(test.right, Some(cycle)),
        );
        if self.is_invariant(test.left, cycle) && !self.is_invariant(test.right, cycle) {
            test = test.swapped();
        }
        let must_fail = question.is_only_exit
            && self.habits(cycle).only_leaves_by_exits
            && self.must_end(cycle);
        let Test { predicate, mut left, mut right, .. } = self.normalize(test);
        if let Some(bound) = self.int(right).filter(|_| self[left].cycle() == Some(cycle))
            && let Some(count) =
                self.steps_within(left, ConstantRange::where_holds(predicate, &bound))
        {
            return Some(Limit::constant(count));
        }
        let meets_bound = must_fail && self.is_invariant(right, cycle);
        if meets_bound {
            self.promise_by_ending(left, predicate, cycle);
        }
        let signed = predicate.is_signed();
        match predicate {
            Ne | Eq => {
                let (left, right) = (self.address(left)?, self.address(right)?);
                let distance = self.minus(left, right);
                if predicate == Ne {
                    return self.until_zero(distance, question);
                }
                self[distance].int().filter(|it| !it.is_zero())?;
                return Some(Limit::constant(self.number(distance, 0)));
            }
            Sle | Ule if !meets_bound && !self[left].is_pointer() => {
                let bits = 2 * self[left].bits;
                (left, right) = (self.resize(left, bits, signed), self.resize(right, bits, signed));
            }
            Sle | Ule | Sge | Uge if !meets_bound => return None,
            _ => {}
        }
        let test = Test::new(predicate, left, right);
        if !test.is_strict() {
            right = self.plus_number(right, if test.is_greater() { -1 } else { 1 });
        }
        let count = if test.is_greater() { Self::while_above } else { Self::while_below };
        count(self, left, right, signed, question)
    }

    /// A recurrence that came round would repeat its values for ever, which this loop may not.
    fn promise_by_ending(&mut self, tested: Expr, predicate: IntPredicate, cycle: Cycle) {
        let add = |s: &mut Self, expr: Expr, wrap| {
            let wrap = s.strengthen(Kind::Recurrence, &s.terms(expr), s[expr].wrap | wrap);
            s.promise(expr, wrap);
        };
        let narrow = self[tested].under(Kind::ZExt).unwrap_or(tested);
        if let Some((_, step)) = self[narrow].linear_in(cycle)
            && !self[narrow].wrap.contains(Wrap::NW)
            && self[step]
                .int()
                .is_some_and(|it| it.is_power_of_two() || it.is_negated_power_of_two())
        {
            add(self, narrow, Wrap::NW);
        }
        let own = Wrap::of_sign(predicate == Slt);
        if let Some((_, step)) =
            self[tested].linear_in(cycle).filter(|_| matches!(predicate, Slt | Ult))
            && self[tested].wrap & (own | Wrap::NW) == Wrap::NW
            && self.is_positive(step)
        {
            add(self, tested, own);
        }
    }

    /// A value that is shifted on every trip settles within as many trips as it has bits.
    fn limit_of_shifting(
        &mut self,
        cycle: Cycle,
        stays_if: IntPredicate,
        (tested, bound): (Value, Value),
    ) -> Option<Limit> {
        let m = &*self.m;
        let (bound, latch, entry) =
            (m.as_int(bound)?, self.loops.latch(m, cycle)?, self.loops.sole_way_in(m, cycle)?);
        let as_shift = |value| {
            let (op, shifted, amount) = m.as_binary(value)?;
            (op.is_shift() && m.as_int(amount)?.is_strictly_positive()).then_some((op, shifted))
        };
        let phi = m.as_phi(as_shift(tested).map_or(tested, |(_, shifted)| shifted))?;
        let (op, shifted) = as_shift(
            m.incoming_value(phi, latch).filter(|_| m.block_of(phi) == self.loops.header(cycle))?,
        )?;
        if shifted != phi || as_shift(tested).is_some_and(|(outer, _)| outer != op) {
            return None;
        }
        let start = m.incoming_value(phi, entry)?;
        let is_negative =
            op == BinOp::AShr && self.facts().at(m.terminator(entry)).known_bits(start).sign()?;
        let (bits, settled) =
            (bound.bits(), ApInt::from_i64(bound.bits(), -i64::from(is_negative)));
        (!stays_if.holds(&settled, bound))
            .then(|| Limit::at_most(self.constant(ApInt::new(bits, bits.into()))))
    }
}
