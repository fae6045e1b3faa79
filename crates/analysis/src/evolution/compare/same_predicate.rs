//! Whether a test follows from the same comparison of two other sides.
//!
//! Unless a function says otherwise, the predicate of `known` is taken to be the goal's.

use wavepass_ir::IntPredicate::{Sgt, Slt, Ugt, Ult};
use wavepass_ir::{ApInt, BinOp, Block, Inst, Value};

use crate::ConstantRange;
use crate::evolution::{Expr, Kind, Solver, Test, Variance, Wrap};
use crate::pattern::Inspect;

const MAX_OPERATION_DEPTH: u32 = 2;

impl Solver<'_> {
    pub(super) fn follows_alike(&mut self, goal: Test, known: Test, place: Option<Block>) -> bool {
        let known = goal.between(known.left, known.right);
        self.follows_by_ranges(goal, known) == Some(true)
            || self.follows_by_common_offset(goal, known) == Some(true)
            || self.follows_by_shift(goal, known) == Some(true)
            || place.and_then(|block| self.follows_from_first_trip(goal, known, block))
                == Some(true)
            || self.follows_by_wider_gap(goal, known)
            || self.follows_by_operations(goal, known, 0)
    }

    /// This reads the predicate of `known`.
    pub(super) fn follows_by_ranges(&mut self, goal: Test, known: Test) -> Option<bool> {
        let (bound, known_bound) = (self.int(goal.right)?, self[known.right].int()?);
        let offset = self.constant_difference(goal.left, known.left)?;
        let range = ConstantRange::where_holds(known.predicate, known_bound).shifted(&offset);
        Some(range.always(goal.predicate, &bound.into()))
    }

    /// `a + C < b + C` from `a < b`, if `b + C` does not wrap.
    fn follows_by_common_offset(&mut self, goal: Test, known: Test) -> Option<bool> {
        let cycle = self[goal.left].cycle().filter(|&it| self[known.left].cycle() == Some(it))?;
        let offset = self
            .constant_difference(goal.left, known.left)
            .filter(|_| matches!(goal.predicate, Slt | Ult))?;
        self.constant_difference(goal.right, known.right).filter(|other| *other == offset)?;
        let end = if goal.predicate == Slt {
            ApInt::signed_min(offset.bits())
        } else {
            ApInt::zero(offset.bits())
        };
        let has_room = goal.between(known.right, self.constant(end.sub(&offset)));
        Some(
            offset.is_zero()
                || (self.is_ready_for(known.right, cycle) && self.holds_on_entry(cycle, has_room)),
        )
    }

    /// `a < b` from `a < x >> n`, if `x <= b`.
    fn follows_by_shift(&mut self, mut goal: Test, mut known: Test) -> Option<bool> {
        if goal.right == known.right {
            (goal, known) = (goal.swapped(), known.swapped());
        }
        let (op, x, _) =
            self.m.as_binary(self[known.right].value().filter(|_| goal.left == known.left)?)?;
        let x = (op == BinOp::LShr).then(|| self.of(x))?;
        let at_most =
            if goal.is_strict() { goal.predicate.flip_strictness() } else { goal.predicate };
        let applies = !goal.is_greater()
            && !at_most.is_equality()
            && (!at_most.is_signed() || self.is_non_negative(x));
        Some(applies && self.holds(Test::new(at_most, x, goal.right)))
    }

    /// What holds at a block that every trip passes held on the first trip too.
    fn follows_from_first_trip(&mut self, goal: Test, known: Test, block: Block) -> Option<bool> {
        let is_left = self[known.left].cycle().is_some();
        let (recurrence, other) =
            if is_left { (known.left, known.right) } else { (known.right, known.left) };
        let cycle = self[recurrence].cycle().filter(|&cycle| self.loops.contains(cycle, block))?;
        self.loops.latch(self.m, cycle).filter(|&latch| self.dominators.dominates(block, latch))?;
        let start = self[recurrence].terms[0];
        let at_first =
            if is_left { known.between(start, other) } else { known.between(other, start) };
        Some(self.is_ready_for(other, cycle) && self.follows_alike(goal, at_first, None))
    }

    fn follows_by_wider_gap(&mut self, goal: Test, known: Test) -> bool {
        if goal.predicate.is_equality() {
            return self.are_same_value(goal.left, known.left)
                && self.are_same_value(goal.right, known.right);
        }
        let loose =
            if goal.is_strict() { goal.predicate.flip_strictness() } else { goal.predicate };
        self.is_evident(Test::new(loose, goal.left, known.left))
            && self.is_evident(Test::new(loose.swapped(), goal.right, known.right))
    }

    /// Looks into the greater side of a signed test: a sum, a signed quotient or a phi.
    fn follows_by_operations(&mut self, mut goal: Test, mut known: Test, depth: u32) -> bool {
        if depth > MAX_OPERATION_DEPTH || !goal.is_strict() {
            return false;
        }
        if !goal.is_greater() {
            (goal, known) = (goal.swapped(), known.swapped());
        }
        if goal.predicate == Ugt && !goal.same_sign {
            let minus_one = self.number(goal.left, -1);
            let sides_are_non_negative = self.is_non_negative(known.left)
                && self.is_non_negative(known.right)
                && [goal.left, goal.right]
                    .into_iter()
                    .all(|it| self.follows_alike(Test::new(Sgt, it, minus_one), known, None));
            if !sides_are_non_negative {
                return false;
            }
        }
        let greater = self[goal.left].under(Kind::SExt).unwrap_or(goal.left);
        let by_operation = match self[greater].kind {
            Kind::Sum => self.sum_exceeds(greater, goal.right, known, depth),
            _ => self.quotient_exceeds(greater, goal.right, known, depth) == Some(true),
        };
        by_operation || self.follows_for_each_entry(goal, known, depth + 1)
    }

    fn exceeds(&mut self, left: Expr, right: Expr, known: Test, depth: u32) -> bool {
        let goal = Test::new(Sgt, left, right);
        self.is_evident(goal) || self.follows_by_operations(goal, known.with(Sgt), depth + 1)
    }

    fn sum_exceeds(&mut self, sum: Expr, bound: Expr, known: Test, depth: u32) -> bool {
        let (node, minus_one) = (&self[sum], ApInt::all_ones(self[bound].bits));
        if node.bits != minus_one.bits() || !node.wrap.contains(Wrap::NSW) {
            return false;
        }
        let (a, b, minus_one) = (node.terms[0], node.terms[1], self.constant(minus_one));
        [(a, b), (b, a)].into_iter().any(|(small, large)| {
            self.exceeds(small, minus_one, known, depth) && self.exceeds(large, bound, known, depth)
        })
    }

    /// For the known left side divided by a positive constant.
    fn quotient_exceeds(
        &mut self,
        quotient: Expr,
        bound: Expr,
        known: Test,
        depth: u32,
    ) -> Option<bool> {
        let (_, dividend, divisor) =
            self.m.as_binary(self[quotient].value()?).filter(|it| it.0 == BinOp::SDiv)?;
        let divisor = self.m.as_int(divisor).filter(|it| it.is_strictly_positive())?.clone();
        let known_greater = self[known.left].under(Kind::SExt).unwrap_or(known.left);
        self.existing(dividend).filter(|&it| {
            self.are_same_value(it, known_greater) && !self[known.right].is_pointer()
        })?;
        let bits = divisor.bits().max(self[known.right].bits);
        let (divisor, floor) = (divisor.sext_or_trunc(bits), self.resize(known.right, bits, true));
        let [for_one, for_zero] = [divisor.add_i64(-2), divisor.not()].map(|it| self.constant(it));
        Some(
            (self.is_non_positive(bound) && self.exceeds(floor, for_one, known, depth))
                || (self.is_negative(bound) && self.exceeds(floor, for_zero, known, depth)),
        )
    }

    fn follows_for_each_entry(&mut self, goal: Test, known: Test, depth: u32) -> bool {
        let [left, right] = [goal.left, goal.right].map(|side| self.phi_of(side));
        let phis: Vec<Value> = [left, right].into_iter().flatten().map(Value::from).collect();
        if left == right || phis.iter().any(|phi| self.busy.merges.contains(phi)) {
            return false;
        }
        self.busy.merges.extend(&phis);
        let follows = match (left, right) {
            (Some(phi), _) => self.entries_pass(phi, goal, known, depth),
            (None, phi) => phi
                .is_some_and(|phi| self.entries_pass(phi, goal.swapped(), known.swapped(), depth)),
        };
        self.busy.merges.retain(|phi| !phis.contains(phi));
        follows
    }

    /// `phi` is the left side of the goal.
    fn entries_pass(&mut self, phi: Inst, goal: Test, known: Test, depth: u32) -> bool {
        let (block, bound) = (self.m.block_of(phi), goal.right);
        let twin = self.phi_of(bound).filter(|&other| self.m.block_of(other) == block);
        let own_loop = self[bound].cycle().filter(|&cycle| self.loops.header(cycle) == block);
        let mut sources: Vec<Block> = self.m.predecessors(block).collect();
        if let Some(cycle) = own_loop {
            let [first, _] = sources[..] else { return false };
            sources.rotate_left(usize::from(self.loops.contains(cycle, first)));
        }
        sources.into_iter().all(|from| {
            let mut entry_of = |phi| self.m.incoming_value(phi, from).map(|value| self.of(value));
            let Some(entry) = entry_of(phi) else { return false };
            let bound = match (twin.and_then(entry_of), own_loop) {
                (Some(other), _) => other,
                (_, Some(cycle)) if self.loops.contains(cycle, from) => self.on_next_trip(bound),
                (_, Some(_)) => self[bound].terms[0],
                _ if self.is_ready_at_end(bound, from)
                    && self.is_same_on_each_visit(entry, block) =>
                {
                    bound
                }
                _ => return false,
            };
            let (goal, known) = (goal.between(entry, bound), goal.between(known.left, known.right));
            self.is_evident(goal)
                || self.follows_by_ranges(goal, known) == Some(true)
                || self.follows_by_operations(goal, known, depth)
        })
    }

    /// Otherwise an entry of a phi could be a value of the trip before.
    fn is_same_on_each_visit(&mut self, expr: Expr, block: Block) -> bool {
        self.is_ready_at_start(expr, block)
            && self
                .loops
                .innermost(block)
                .is_none_or(|cycle| self.variance(expr, cycle) != Variance::Predictable)
    }
}
