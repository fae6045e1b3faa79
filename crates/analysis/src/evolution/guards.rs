//! What the conditions that lead to a loop say, as clamps to put into expressions.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use wavepass_ir::IntPredicate::{Eq, Ne, Sgt, Slt, Ugt, Ult};
use wavepass_ir::{ApInt, BinOp, Block, Inst, Value};

use super::rewrite::{Rewriter, Rule};
use super::{Expr, Kind, Solver, Test, Wrap};
use crate::pattern::{Inspect, MinMax};
use crate::{ConstantRange, Cycle};

/// How many branches are read above each entry of a phi.
const BRANCHES_PER_ENTRY: usize = 2;

#[derive(Default)]
pub struct Guards {
    clamped: FxHashMap<Expr, Expr>,
    /// The keys of `clamped` that conditions gave, in order.
    order: Vec<Expr>,
    unequal: Vec<(Expr, Expr)>,
    /// The flags that survive clamping.
    kept: Wrap,
}

impl Guards {
    fn latest(&self, expr: Expr) -> Expr {
        self.clamped.get(&expr).copied().unwrap_or(expr)
    }

    fn set(&mut self, expr: Expr, clamped: Expr) {
        self.order.extend((self.latest(expr) == expr).then_some(expr));
        self.clamped.insert(expr, clamped);
    }
}

impl Solver<'_> {
    pub fn guards(&mut self, cycle: Cycle) -> Guards {
        match self.loops.sole_way_in(self.m, cycle) {
            Some(from) => {
                self.guards_on_edge(from, self.loops.header(cycle), &mut FxHashSet::default(), true)
            }
            None => Guards::default(),
        }
    }

    pub fn clamp(&mut self, expr: Expr, mut guards: &Guards) -> Expr {
        if guards.clamped.is_empty() && guards.unequal.is_empty() {
            return expr;
        }
        Rewriter::run(self, &mut guards, expr)
    }

    /// `expr` with all that is known on entering the loop.
    pub fn guarded(&mut self, expr: Expr, cycle: Cycle) -> Expr {
        let guards = self.guards(cycle);
        self.clamp(expr, &guards)
    }

    fn guards_on_edge(
        &mut self,
        from: Block,
        to: Block,
        seen: &mut FxHashSet<Block>,
        is_outermost: bool,
    ) -> Guards {
        let mut conditions: Vec<(Value, bool)> =
            self.assumed_before(to).into_iter().map(|it| (it, true)).collect();
        let (mut guards, assumed, mut top) = (Guards::default(), conditions.len(), None);
        let mut edge = Some((from, to));
        seen.insert(to);
        while let Some((from, to)) = edge {
            seen.insert(to);
            conditions.extend(self.condition_on_edge(from, to));
            if !is_outermost && conditions.len() == assumed + BRANCHES_PER_ENTRY {
                break;
            }
            (edge, top) = (self.sole_edge_towards(from), Some(from));
        }
        if let Some(top) =
            top.filter(|&top| is_outermost && self.m.predecessors(top).nth(1).is_some())
        {
            let mut by_source = FxHashMap::default();
            for phi in self.m.phis(top).collect::<Vec<_>>() {
                guards.clamped.extend(self.clamp_of_phi(phi, seen, &mut by_source));
            }
        }
        let tests: Vec<Test> =
            conditions.into_iter().rev().flat_map(|(it, holds)| self.tests_in(it, holds)).collect();
        self.learn(&mut guards, &tests);
        guards
    }

    /// A constant bound that the guards of each entry put on it.
    fn clamp_of_phi(
        &mut self,
        phi: Inst,
        seen: &mut FxHashSet<Block>,
        by_source: &mut FxHashMap<Block, Guards>,
    ) -> Option<(Expr, Expr)> {
        let entries: Vec<_> =
            self.m.incoming(phi).filter(|_| self.covers(self.m.ty(phi))).collect();
        let mut weakest: Option<(MinMax, ApInt)> = None;
        for (entry, from) in entries {
            (seen.insert(from) && self.dominators.is_reachable(from)).then_some(())?;
            let to = self.m.block_of(phi);
            let guards =
                by_source.entry(from).or_insert_with(|| self.guards_on_edge(from, to, seen, false));
            let entry = (!guards.clamped.is_empty()).then(|| self.of(entry))?;
            let clamped = *guards.clamped.get(&entry)?;
            let (kind, bound) =
                (self[clamped].kind.as_min_max()?, self.int(self[clamped].terms[0])?);
            weakest = match weakest {
                Some((earlier, _)) if earlier != kind => return None,
                Some((_, earlier)) if kind.predicate().holds(&bound, &earlier) => {
                    Some((kind, earlier))
                }
                _ => Some((kind, bound)),
            };
        }
        let (kind, bound) = weakest?;
        let terms = [self.constant(bound), self.of(phi.into())];
        Some((terms[1], self.extreme(kind.into(), &terms)))
    }

    /// The comparisons that hold if `condition` has this outcome, with any constant on the right.
    fn tests_in(&mut self, condition: Value, holds: bool) -> Vec<Test> {
        let (mut tests, mut pending, mut seen) =
            (Vec::new(), vec![condition], FxHashSet::default());
        while let Some(part) = pending.pop() {
            if !seen.insert(part) {
                continue;
            }
            if let Some(test) = self.test_of(part, holds) {
                tests.push(if self[test.left].is_constant() { test.swapped() } else { test });
            } else if let Some((op, first, second)) = self.m.as_logical(part)
                && (op == BinOp::And) == holds
            {
                pending.extend([first, second]);
            }
        }
        tests
    }

    fn learn(&mut self, guards: &mut Guards, tests: &[Test]) {
        let (mut divisible, mut divisors) =
            (Guards::default(), IndexMap::<Expr, Expr, FxBuildHasher>::default());
        for test in tests {
            if let Some((x, divisor)) = self.as_remainder(test.left)
                && test.predicate == Eq
                && self[test.right].is_zero()
                && self[x].kind == Kind::Opaque
            {
                divisible.clamped.insert(x, self.round_down(x, divisor));
                divisors.extend(self[divisor].is_constant().then_some((x, divisor)));
            }
        }
        for &test in tests {
            if self.learn_interval(guards, test).is_none() {
                self.learn_bound(guards, test, &divisible);
            }
        }
        for (x, divisor) in divisors {
            let clamped = self.clamp(x, guards);
            let aligned = self.align_bounds(clamped, divisor);
            guards.clamped.insert(x, self.round_down(aligned, divisor));
            guards.order.push(x);
        }
        guards.kept = Wrap::BOTH;
        for &expr in &guards.order {
            for signed in [false, true] {
                if !self
                    .range(expr, signed)
                    .contains_range(&self.range(guards.latest(expr), signed))
                {
                    guards.kept -= Wrap::of_sign(signed);
                }
            }
        }
        for expr in Some(guards.order.clone()).filter(|order| order.len() > 1).into_iter().flatten()
        {
            let own = guards.clamped.remove(&expr).unwrap_or(expr);
            let with_others = self.clamp(own, guards);
            guards.clamped.insert(expr, with_others);
        }
    }

    fn round_down(&mut self, x: Expr, divisor: Expr) -> Expr {
        let quotient = self.divide(x, divisor);
        self.times(quotient, divisor)
    }

    /// The next multiple of `divisor`, if `bound` is a constant that is not negative.
    fn align(&mut self, bound: Expr, divisor: &ApInt, upward: bool) -> Expr {
        let int =
            self.int(bound).filter(|int| !int.is_negative() && divisor.is_strictly_positive());
        match int.map(|int| (int.urem(divisor), int)) {
            Some((over, int)) if upward && !over.is_zero() => {
                self.constant(int.add(divisor).sub(&over))
            }
            Some((over, int)) => self.constant(int.sub(&over)),
            None => bound,
        }
    }

    fn align_bounds(&mut self, clamped: Expr, divisor: Expr) -> Expr {
        let kind = self[clamped].kind;
        let bounded = kind.as_min_max().and(self.with_constant(kind, clamped));
        let Some(((_, rest), by)) =
            bounded.filter(|(bound, _)| !bound.is_negative()).zip(self.int(divisor))
        else {
            return clamped;
        };
        let bound =
            self.align(self[clamped].terms[0], &by, matches!(kind, Kind::UMax | Kind::SMax));
        let rest = self.align_bounds(rest, divisor);
        self.extreme(kind, &[rest, bound])
    }

    /// `x + C < D` bounds `x` on both sides.
    fn learn_interval(&mut self, guards: &mut Guards, test: Test) -> Option<()> {
        let (offset, x) = self
            .with_constant(Kind::Sum, test.left)
            .filter(|it| self[it.1].kind == Kind::Opaque)?;
        let range = ConstantRange::where_holds(test.predicate, self[test.right].int()?)
            .shifted(&offset.neg());
        if range.wraps() || range.is_full() {
            return None;
        }
        let (least, most) = (self.constant(range.umin()), self.constant(range.umax()));
        let capped = self.minimum(false, guards.latest(x), most);
        guards.clamped.insert(x, self.maximum(false, least, capped));
        guards.order.push(x);
        Some(())
    }

    fn learn_bound(
        &mut self,
        guards: &mut Guards,
        mut test: Test,
        divisible: &Guards,
    ) -> Option<()> {
        if self[test.left].is_constant() || self[test.right].has_recurrence {
            return None;
        }
        if self[test.left].kind != Kind::Opaque && self[test.right].kind == Kind::Opaque {
            test = test.swapped();
        }
        let Test { predicate, left, right, .. } = test;
        let with_divisors = self.clamp(guards.latest(left), divisible);
        let (divisor, one) = (self.multiple(with_divisors), self.number(right, 1));
        let (kind, bound) = match predicate {
            Eq => return self[right].is_constant().then(|| guards.set(left, right)),
            Ne if self[right].is_zero() => (MinMax::UMax, one),
            Ne => return self.learn_unequal(guards, left, right),
            Ult if self[right].is_pointer() => return None,
            Ult => {
                let positive = self.maximum(false, right, one);
                (MinMax::UMin, self.minus(positive, one))
            }
            Slt => (MinMax::SMin, self.minus(right, one)),
            Ugt | Sgt => (MinMax::of_predicate(predicate)?, self.plus(right, one)),
            _ => (MinMax::of_predicate(predicate)?, right),
        };
        let bound = self.align(bound, &divisor, matches!(kind, MinMax::UMax | MinMax::SMax));
        // A lower bound of a minimum is one of each of its terms, and so for a maximum.
        let (mut pending, mut seen) = (vec![left], FxHashSet::default());
        while let Some(expr) = pending.pop() {
            if !self[expr].is_constant() && seen.insert(expr) {
                let latest = guards.latest(expr);
                guards.set(expr, self.extreme(kind.into(), &[latest, bound]));
                if self[latest].kind == kind.inverse().into() && predicate != Ne {
                    pending.extend(self.terms(latest));
                }
            }
        }
        Some(())
    }

    fn learn_unequal(&mut self, guards: &mut Guards, left: Expr, right: Expr) -> Option<()> {
        let (mut left, mut right) = (self.address(left)?, self.address(right)?);
        if let Some(((a, x), (b, y))) =
            self.with_constant(Kind::Sum, left).zip(self.with_constant(Kind::Sum, right))
            && a == b
        {
            (left, right) = (x, y);
        }
        guards.unequal.extend([(left, right), (right, left)]);
        Some(())
    }
}

impl Rule for &Guards {
    fn apply(&mut self, s: &mut Solver, rewriter: &mut Rewriter, expr: Expr) -> Expr {
        let own = self.clamped.get(&expr).copied();
        let clamped = match s[expr].kind {
            // A clamp need not be invariant in the recurrence's loop.
            Kind::Recurrence => Some(expr),
            Kind::Opaque | Kind::SExt | Kind::UMin | Kind::SMin => own,
            Kind::ZExt => own.or_else(|| self.of_narrower_extension(s, expr)),
            Kind::Sum => self.of_sum(s, expr),
            _ => None,
        };
        let kept = self.kept;
        clamped.unwrap_or_else(|| rewriter.descend(s, self, expr, kept))
    }
}

impl Guards {
    fn of_narrower_extension(&self, s: &mut Solver, expr: Expr) -> Option<Expr> {
        let (source, bits) = (s[expr].terms[0], s[expr].bits);
        let narrowest = s[source].bits;
        let halves = (1..u32::BITS).map(|halvings| bits >> halvings);
        halves.take_while(|&it| it % 8 == 0 && it > narrowest).find_map(|narrower| {
            let clamped = *self.clamped.get(&s.resize(source, narrower, false))?;
            Some(s.resize(clamped, bits, false))
        })
    }

    fn of_difference(&self, s: &mut Solver, expr: Expr) -> Option<Expr> {
        s.as_difference(expr).filter(|sides| self.unequal.contains(sides))?;
        let (one, divisor) = (s.number(expr, 1), s.multiple(expr));
        let least = s.align(one, &divisor, true);
        Some(s.maximum(false, least, expr))
    }

    /// A count of trips is often a guarded difference with a constant added.
    fn of_sum(&self, s: &mut Solver, expr: Expr) -> Option<Expr> {
        if let Some(positive) = self.of_difference(s, expr) {
            return Some(positive);
        }
        let [constant, a, b] = s[expr].terms[..] else { return None };
        let rest = s[constant].is_constant().then(|| s.plus(a, b))?;
        match self.of_difference(s, rest) {
            Some(positive) => Some(s.sum(&[constant, positive], s[expr].wrap & self.kept)),
            None => Some(s.plus(constant, *self.clamped.get(&rest)?)),
        }
    }
}
