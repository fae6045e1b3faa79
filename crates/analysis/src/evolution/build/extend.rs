//! Zero and sign extensions, which go into an expression wherever it is proved not to wrap.

use wavepass_ir::IntPredicate::Ugt;
use wavepass_ir::{ApInt, CastOp};

use super::{MAX_CAST_DEPTH, without};
use crate::evolution::expr::Dependent;
use crate::evolution::{Expr, Kind, Solver, Terms, Test, Wrap};

/// What to extend to, and how deep the simplifying is.
#[derive(Clone, Copy)]
struct Goal {
    bits: u32,
    signed: bool,
    depth: u32,
}

impl Goal {
    fn deeper(self) -> Self {
        Self { depth: self.depth + 1, ..self }
    }

    fn with_sign(self, signed: bool) -> Self {
        Self { signed, ..self }
    }
}

impl Solver<'_> {
    pub(super) fn extend_at(&mut self, expr: Expr, bits: u32, signed: bool, depth: u32) -> Expr {
        self.extend(expr, Goal { bits, signed, depth })
    }

    fn extend(&mut self, expr: Expr, goal: Goal) -> Expr {
        let (Goal { bits, signed, depth }, kind) = (goal, Kind::extension(goal.signed));
        if let Some(int) = self[expr].int() {
            return self.constant(if signed { int.sext(bits) } else { int.zext(bits) });
        }
        let key = (expr, signed, bits);
        if let Some(&known) = self.store.extensions.get(&key) {
            return known;
        }
        let wide = match self[expr].kind {
            inner if inner == kind || inner == Kind::ZExt => {
                Some(self.extend(self[expr].terms[0], goal.deeper().with_sign(inner == Kind::SExt)))
            }
            _ if depth > MAX_CAST_DEPTH || self.find_cast(kind, expr, bits).is_some() => None,
            _ => self.extend_within(expr, goal),
        };
        let wide = wide.unwrap_or_else(|| self.verbatim_cast(kind, expr, bits));
        if self[wide].kind != kind {
            self.store.extensions.insert(key, wide);
            self.store.memo(wide).dependents.push(Dependent::Extension(key));
        }
        wide
    }

    fn extend_within(&mut self, expr: Expr, goal: Goal) -> Option<Expr> {
        if !goal.signed
            && let Some((dividend, divisor)) = self.as_remainder(expr)
        {
            let [dividend, divisor] = [dividend, divisor].map(|it| self.extend(it, goal.deeper()));
            return Some(self.remainder(dividend, divisor));
        }
        let own = Wrap::of_sign(goal.signed);
        let (kind, fits) = (self[expr].kind, self[expr].wrap.contains(own));
        let inside = match (kind, goal.signed) {
            (Kind::Trunc, _) => self.undo_truncation(expr, goal),
            (Kind::Recurrence, _) => self.extend_recurrence(expr, goal),
            (Kind::Sum, _) | (Kind::Product, false) if fits => {
                let terms = self.extend_terms(expr, goal.deeper());
                Some(self.arithmetic(kind, &terms, own, goal.depth + 1))
            }
            (Kind::Sum, _) => self.extend_low_bits_apart(expr, goal),
            (Kind::Product, false) => self.extend_shifted_truncation(expr, goal),
            (Kind::Quotient, false) => {
                let terms = self.extend_terms(expr, goal.deeper());
                Some(self.divide(terms[0], terms[1]))
            }
            _ => None,
        };
        if inside.is_none() && goal.signed && self.is_non_negative(expr) {
            return Some(self.extend(expr, goal.deeper().with_sign(false)));
        }
        inside.or_else(|| {
            let is_signed = kind.as_min_max().map(|it| it.is_signed());
            (is_signed.or((kind == Kind::LazyUMin).then_some(false))? == goal.signed).then(|| {
                let terms = self.extend_terms(expr, Goal { depth: 0, ..goal });
                self.extreme(kind, &terms)
            })
        })
    }

    fn extend_terms(&mut self, expr: Expr, goal: Goal) -> Terms {
        self.terms(expr).into_iter().map(|term| self.extend(term, goal)).collect()
    }

    fn undo_truncation(&mut self, narrow: Expr, goal: Goal) -> Option<Expr> {
        let (source, op) =
            (self[narrow].terms[0], if goal.signed { CastOp::SExt } else { CastOp::ZExt });
        let range = self.range(source, goal.signed);
        let direct = match range.bits() {
            bits if bits == goal.bits => range.clone(),
            bits => range.cast(if bits < goal.bits { op } else { CastOp::Trunc }, goal.bits),
        };
        let round_trip = range.cast(CastOp::Trunc, self[narrow].bits).cast(op, goal.bits);
        let loses_nothing = round_trip.contains_range(&direct);
        loses_nothing.then(|| self.resize_at(source, goal.bits, goal.signed, goal.depth))
    }

    /// The bits of a leading constant that lie below all that is added to it cause no carry.
    fn extend_low_bits_apart(&mut self, expr: Expr, goal: Goal) -> Option<Expr> {
        let terms = self.terms(expr);
        let constant = self.int(terms[0])?;
        let clear = terms[1..].iter().map(|&term| self.trailing_zeros(term)).min()?;
        let low = constant.and(&ApInt::low_bits_set(constant.bits(), clear));
        if low.is_zero() {
            return None;
        }
        let rest = match self[expr].cycle() {
            Some(cycle) => {
                let start = self.constant(constant.sub(&low));
                self.recurrence(start, terms[1], cycle, self[expr].wrap)
            }
            None => {
                let less = self.constant(low.neg());
                self.sum_at(&[less, expr], goal.depth)
            }
        };
        let low = self.constant(low);
        let parts = [self.extend(low, goal), self.extend(rest, goal.deeper())];
        Some(self.arithmetic(Kind::Sum, &parts, Wrap::BOTH, goal.depth + 1))
    }

    /// `zext (2^k * trunc x)` → `2^k * zext (trunc x)`, to `k` bits fewer.
    fn extend_shifted_truncation(&mut self, expr: Expr, goal: Goal) -> Option<Expr> {
        let (scale, narrow) = self.with_constant(Kind::Product, expr)?;
        let narrower =
            self.truncate(self[narrow].under(Kind::Trunc)?, scale.bits() - scale.exact_log2()?);
        let factors =
            [self.constant(scale.zext(goal.bits)), self.resize(narrower, goal.bits, false)];
        Some(self.arithmetic(Kind::Product, &factors, Wrap::NUW, goal.depth + 1))
    }

    fn extend_recurrence(&mut self, expr: Expr, goal: Goal) -> Option<Expr> {
        let (_, step, cycle) = self[expr].linear()?;
        let own = Wrap::of_sign(goal.signed);
        let was_known = self[expr].wrap.contains(own);
        // A step of the other sign only shows that the recurrence does not come round.
        let mut step_is_signed = was_known.then_some(goal.signed);
        if !was_known {
            step_is_signed = self.nested(|s| s.prove_by_trips(expr, goal)).flatten();
        }
        if step_is_signed.is_none() {
            if let Some(apart) = self.extend_low_bits_apart(expr, goal) {
                return Some(apart);
            }
            self.prove_by_nearby_start(expr, goal.signed)?;
            step_is_signed = Some(goal.signed);
        }
        let step_is_signed = step_is_signed?;
        self.promise(expr, if step_is_signed == goal.signed { own } else { Wrap::NW });
        let start = self.extend_start(expr, goal.deeper())?;
        let step = self.extend(step, goal.deeper().with_sign(step_is_signed));
        let wrap = if was_known && goal.signed { own } else { self[expr].wrap };
        Some(self.recurrence(start, step, cycle, wrap))
    }

    /// Whether the step counts as signed, if the loop ends before the recurrence wraps.
    fn prove_by_trips(&mut self, expr: Expr, goal: Goal) -> Option<bool> {
        let (start, step, cycle) = self[expr].linear()?;
        let (bits, most) = (self[expr].bits, self.most_back_edges(cycle));
        if let Some(most) = most.as_ref().filter(|most| most.active_bits() <= bits) {
            let (double, depth) = (Goal { bits: 2 * bits, ..goal.deeper() }, goal.depth + 1);
            let most = most.zext_or_trunc(bits);
            let [steps, wide_steps] =
                [most.clone(), most.zext(2 * bits)].map(|it| self.constant(it));
            let distance = self.product_at(&[steps, step], depth);
            let end = self.sum_at(&[start, distance], depth);
            let (end, wide_start) = (self.extend(end, double), self.extend(start, double));
            for step_is_signed in [goal.signed, !goal.signed] {
                let wide_step = self.extend(step, double.with_sign(step_is_signed));
                let distance = self.product_at(&[wide_steps, wide_step], depth);
                if self.sum_at(&[wide_start, distance], depth) == end {
                    return Some(step_is_signed);
                }
            }
        }
        if !goal.signed && most.is_none() && self.store.assumes.is_empty() {
            return None;
        }
        if self.prove_by_induction(expr, goal.signed) {
            return Some(goal.signed);
        }
        if goal.signed || !self.is_negative(step) {
            return None;
        }
        let floor = ApInt::all_ones(bits).sub(&self.least(step, true));
        let stays_above = Test::new(Ugt, expr, self.constant(floor));
        self.holds_before_each_step(stays_above).then_some(true)
    }

    fn prove_by_induction(&mut self, expr: Expr, signed: bool) -> bool {
        let own = Wrap::of_sign(signed);
        if let Some((_, step, cycle)) = self[expr].linear()
            && !(self[expr].wrap | self[expr].memo.tried_by_induction).contains(own)
        {
            self.store.memo(expr).tried_by_induction |= own;
            if (self.most_back_edges(cycle).is_some() || !self.store.assumes.is_empty())
                && (signed || self.is_positive(step))
                && let Some(has_room) = self.room_for_step(expr, step, signed)
                && self.holds_before_each_step(has_room)
            {
                self.promise(expr, own);
            }
        }
        self[expr].wrap.contains(own)
    }

    /// For a test whose left side is a recurrence.
    fn holds_before_each_step(&mut self, test: Test) -> bool {
        self[test.left].cycle().is_some_and(|cycle| self.holds_on_back_edge(cycle, test))
            || self.holds_on_every_trip(test)
    }

    /// Leans on a recurrence that has been met before, and whose start is off by one or two.
    fn prove_by_nearby_start(&mut self, expr: Expr, signed: bool) -> Option<()> {
        let (start, step, cycle) = self[expr].linear()?;
        let start = self.int(start)?;
        [-2, -1, 1, 2].into_iter().find_map(|offset: i32| {
            // LLVM takes the offset as an unsigned number of 32 bits.
            let offset = ApInt::new(start.bits(), offset.cast_unsigned().into());
            let nearby_start = self.constant(start.sub(&offset));
            let nearby = self.find(Kind::Recurrence, &[nearby_start, step], Some(cycle));
            let nearby = nearby.filter(|&it| self[it].wrap.contains(Wrap::of_sign(signed)))?;
            let offset = self.constant(offset);
            let has_room = self.room_for_step(nearby, offset, signed)?;
            self.holds(has_room).then_some(())
        })
    }

    pub(in crate::evolution) fn zero_extend_start(
        &mut self,
        expr: Expr,
        bits: u32,
    ) -> Option<Expr> {
        self.extend_start(expr, Goal { bits, signed: false, depth: 0 })
    }

    /// A start of the form `x + step` is extended in two parts, to match the recurrence from `x`.
    fn extend_start(&mut self, expr: Expr, goal: Goal) -> Option<Expr> {
        let (start, step, _) = self[expr].linear()?;
        Some(match self.start_one_step_earlier(expr, goal) {
            Some(earlier) => {
                let (step, earlier) = (self.extend(step, goal), self.extend(earlier, goal));
                self.plus(step, earlier)
            }
            None => self.extend(start, goal),
        })
    }

    fn start_one_step_earlier(&mut self, expr: Expr, goal: Goal) -> Option<Expr> {
        let ((start, step, cycle), own) = (self[expr].linear()?, Wrap::of_sign(goal.signed));
        let place = self[start]
            .under(Kind::Sum)
            .and(self[start].terms.iter().position(|&it| it == step))?;
        let earlier = self.sum(&without(&self[start].terms, place), self[start].wrap & Wrap::NUW);
        let from_earlier = self.recurrence(earlier, step, cycle, Wrap::ANY);
        let is_recurrence = self[from_earlier].kind == Kind::Recurrence;
        let back_edges = self.back_edges(cycle);
        if is_recurrence
            && self[from_earlier].wrap.contains(own)
            && back_edges.is_some_and(|count| self.is_positive(count))
        {
            return Some(earlier);
        }
        let double = Goal { bits: 2 * self[expr].bits, ..goal };
        let parts = [earlier, step].map(|part| self.extend(part, double));
        if self.sum(&parts, Wrap::ANY) == self.extend(start, double) {
            self.promise(from_earlier, (self[expr].wrap & own).when(is_recurrence));
            return Some(earlier);
        }
        let has_room = self.room_for_step(earlier, step, goal.signed)?;
        self.holds_on_entry(cycle, has_room).then_some(earlier)
    }
}
