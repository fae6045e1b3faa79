//! How often a loop's back edge is taken, which is one less than its trips.

mod bounded;
mod distance;
mod exits;
mod provisos;
mod quadratic;
mod simulate;

use wavepass_ir::{ApInt, AttrKind, Block, Inst, IntPredicate, Op};

pub use self::provisos::Proviso;
pub(super) use self::simulate::is_foldable;
use super::expr::Dependent;
use super::{Expr, Solver, Test};
use crate::Cycle;
use crate::tracking::always_continues;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Count {
    Exact,
    ConstantMax,
    SymbolicMax,
}

/// How many back edges are taken before one exit is, if no other comes first.
#[derive(Clone, Default)]
pub struct Limit {
    pub exact: Option<Expr>,
    pub constant_max: Option<Expr>,
    pub symbolic_max: Option<Expr>,
    /// The count is the maximum or zero, and nothing between.
    is_all_or_nothing: bool,
    provisos: Vec<Proviso>,
}

impl Limit {
    fn exactly(count: Expr, most: Expr) -> Self {
        Self { exact: Some(count), symbolic_max: Some(count), ..Self::at_most(most) }
    }

    fn constant(count: Expr) -> Self {
        Self::exactly(count, count)
    }

    fn at_most(most: Expr) -> Self {
        Self { constant_max: Some(most), symbolic_max: Some(most), ..Self::default() }
    }

    pub fn get(&self, count: Count) -> Option<Expr> {
        [self.exact, self.constant_max, self.symbolic_max][count as usize]
    }
}

#[derive(Clone, Default)]
pub(super) struct Trips {
    /// Those exiting blocks of which anything is known.
    exits: Vec<(Block, Limit)>,
    /// Whether every exit has an exact count.
    is_complete: bool,
    constant_max: Option<Expr>,
    is_all_or_nothing: bool,
}

impl Trips {
    fn counts(&self) -> impl Iterator<Item = Expr> {
        self.exits.iter().flat_map(|(_, limit)| [limit.exact, limit.symbolic_max]).flatten()
    }

    pub fn mentions(&self, expr: Expr) -> bool {
        self.counts().any(|count| count == expr)
    }
}

/// What the instructions of a loop may do.
#[derive(Clone, Copy)]
pub struct Habits {
    pub only_leaves_by_exits: bool,
    pub has_no_effects: bool,
}

impl Solver<'_> {
    pub fn back_edges(&mut self, cycle: Cycle) -> Option<Expr> {
        self.count(cycle, Count::Exact)
    }

    pub fn most_back_edges(&mut self, cycle: Cycle) -> Option<ApInt> {
        let most = self.trips(cycle, false).constant_max?;
        self.int(most)
    }

    pub fn count(&mut self, cycle: Cycle, count: Count) -> Option<Expr> {
        self.total(cycle, count, false).map(|(count, _)| count)
    }

    /// The count, if the provisos that come with it are taken on trust.
    pub fn count_with_provisos(
        &mut self,
        cycle: Cycle,
        count: Count,
    ) -> Option<(Expr, Vec<Proviso>)> {
        self.total(cycle, count, true)
    }

    fn total(
        &mut self,
        cycle: Cycle,
        count: Count,
        has_provisos: bool,
    ) -> Option<(Expr, Vec<Proviso>)> {
        let trips = self.trips(cycle, has_provisos);
        let limits = trips.exits.iter().map(|(_, limit)| limit);
        let provisos = limits.clone().flat_map(|limit| &limit.provisos).copied().collect();
        let counts: Vec<Expr> = match count {
            Count::ConstantMax => return Some((trips.constant_max?, provisos)),
            Count::Exact if !trips.is_complete => return None,
            _ => limits.filter_map(|limit| limit.get(count)).collect(),
        };
        Some((self.least_count(&counts, true)?, provisos))
    }

    pub fn exit_count(&mut self, cycle: Cycle, exiting: Block, count: Count) -> Option<Expr> {
        self.trips(cycle, false).exits.iter().find(|(block, _)| *block == exiting)?.1.get(count)
    }

    pub fn exit_count_with_provisos(
        &mut self,
        cycle: Cycle,
        exiting: Block,
        count: Count,
    ) -> Option<(Expr, Vec<Proviso>)> {
        let (_, limit) =
            self.trips(cycle, true).exits.iter().find(|(block, _)| *block == exiting)?;
        Some((limit.get(count)?, limit.provisos.clone()))
    }

    /// Whether the back edge is taken the most times that it can be, or never.
    pub fn is_all_or_nothing(&mut self, cycle: Cycle) -> bool {
        self.trips(cycle, false).is_all_or_nothing
    }

    /// The trips for a constant count of back edges, if they fit.
    pub fn as_small_trips(&self, back_edges: Expr) -> Option<u32> {
        self[back_edges].int()?.to_u32()?.checked_add(1)
    }

    pub fn most_trips(&mut self, cycle: Cycle) -> Option<u32> {
        self.most_back_edges(cycle)?.to_u32()?.checked_add(1)
    }

    /// One more than `back_edges`, in `bits` bits. What is known on entering `cycle` may simplify it.
    pub fn trips_from(&mut self, back_edges: Expr, bits: u32, cycle: Option<Cycle>) -> Expr {
        let ones = self.number(back_edges, -1);
        let has_room = bits > self[ones].bits
            && (!self.most(back_edges, false).is_all_ones()
                || cycle.is_some_and(|it| {
                    self.holds_on_entry(it, Test::new(IntPredicate::Ne, back_edges, ones))
                }));
        if has_room {
            let trips = self.plus_number(back_edges, 1);
            return self.resize(trips, bits, false);
        }
        let wide = self.resize(back_edges, bits, false);
        self.plus_number(wide, 1)
    }

    /// A constant that divides the trips, if the loop is left from `exiting`.
    pub fn trip_multiple_at(&mut self, cycle: Cycle, exiting: Block) -> u32 {
        let Some(count) = self.exit_count(cycle, exiting, Count::Exact) else { return 1 };
        let count = self.guarded(count, cycle);
        let trips = self.trips_from(count, self[count].bits + 1, None);
        let multiple = self.multiple(trips);
        multiple.to_u32().unwrap_or_else(|| 1 << multiple.trailing_zeros().min(31)).max(1)
    }

    pub fn trip_multiple(&mut self, cycle: Cycle) -> u32 {
        let exiting = self.loops.exiting_blocks(self.m, cycle).into_iter();
        let multiples =
            exiting.map(|block| ApInt::new(32, self.trip_multiple_at(cycle, block).into()));
        multiples.reduce(|a, b| a.gcd(&b)).map_or(1, |all| all.low_u64() as u32)
    }

    pub fn habits(&mut self, cycle: Cycle) -> Habits {
        let (m, blocks) = (&*self.m, self.loops.blocks(cycle));
        *self.store.habits.entry(cycle).or_insert_with(|| {
            let insts = || blocks.iter().flat_map(|&block| m.insts(block));
            let has_effect = |inst: Inst| match m[inst].op {
                Op::Store(access) => !access.is_simple(),
                _ => m.may_throw(inst) || m.may_write_memory(inst),
            };
            Habits {
                only_leaves_by_exits: insts().all(|inst| always_continues(m, inst)),
                has_no_effects: !insts().any(has_effect),
            }
        })
    }

    /// Whether the loop would be undefined if it went on for ever.
    pub fn must_end(&mut self, cycle: Cycle) -> bool {
        self.m.function_has_attr(self.function, AttrKind::WillReturn)
            || (self.loops.must_progress(self.m, cycle) && self.habits(cycle).has_no_effects)
    }

    fn trips(&mut self, cycle: Cycle, has_provisos: bool) -> &Trips {
        self.store.catch_up(self.m);
        let key = (cycle, has_provisos && !self.trips(cycle, false).is_complete);
        if !self.store.trips.contains_key(&key) {
            // A question that comes back to this loop meanwhile is told that nothing is known.
            self.store.trips.insert(key, Trips::default());
            let trips = self.nested(|s| s.count_exits(cycle, key.1)).unwrap_or_default();
            for count in
                trips.counts().filter(|&count| !self[count].is_constant()).collect::<Vec<_>>()
            {
                self.store.memo(count).dependents.push(Dependent::Trips(cycle, key.1));
            }
            if !key.1 && !trips.exits.is_empty() {
                // What was worked out without the count can now be done better.
                let recurrences = self.store.recurrences.get(&cycle).cloned().unwrap_or_default();
                self.store.forget_exprs(recurrences);
                for phi in self.m.phis(self.loops.header(cycle)) {
                    self.store.last_values.remove(&phi.into());
                }
            }
            self.store.trips.insert(key, trips);
        }
        &self.store.trips[&key]
    }

    fn count_exits(&mut self, cycle: Cycle, has_provisos: bool) -> Trips {
        let exiting = self.loops.exiting_blocks(self.m, cycle);
        let mut trips = Trips { is_complete: true, ..Trips::default() };
        let is_only_exit = exiting.len() == 1;
        for block in exiting {
            if let Some((condition, yes, no)) =
                self.m.as_conditional_branch(self.m.terminator(block))
                && let Some(outcome) = self.m.as_int(condition)
                && self.loops.contains(cycle, if outcome.is_one() { yes } else { no })
            {
                continue;
            }
            let limit =
                self.limit_of_block(block, exits::Question { cycle, is_only_exit, has_provisos });
            trips.is_complete &= limit.as_ref().is_some_and(|limit| limit.exact.is_some());
            let Some(limit) = limit.filter(|limit| limit.symbolic_max.is_some()) else { continue };
            let maximums: Vec<Expr> =
                [trips.constant_max, limit.constant_max].into_iter().flatten().collect();
            trips.constant_max = self.least_count(&maximums, false);
            trips.is_all_or_nothing = is_only_exit && limit.is_all_or_nothing;
            trips.exits.push((block, limit));
        }
        trips
    }
}
