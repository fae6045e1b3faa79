//! Tests that hold at a place, because of the branches and assumptions on the way there.

use wavepass_ir::IntPredicate::{Ne, Ult};
use wavepass_ir::{Block, Value};

use crate::Cycle;
use crate::evolution::{Count, Solver, Test, Wrap};

impl Solver<'_> {
    /// The last edge that every path to `block` takes, if it is plain to see.
    pub(in crate::evolution) fn sole_edge_towards(&self, block: Block) -> Option<(Block, Block)> {
        if let Some(from) = self.m.single_predecessor(block) {
            return self.dominators.is_reachable(from).then_some((from, block));
        }
        let cycle = self.loops.innermost(block)?;
        Some((self.loops.sole_way_in(self.m, cycle)?, self.loops.header(cycle)))
    }

    /// The branch's condition, with its outcome on that edge.
    pub(in crate::evolution) fn condition_on_edge(
        &self,
        from: Block,
        to: Block,
    ) -> Option<(Value, bool)> {
        let (condition, yes, no) = self.m.as_conditional_branch(self.m.find_terminator(from)?)?;
        (yes != no).then_some((condition, yes == to))
    }

    pub(in crate::evolution) fn assumed_before(&self, block: Block) -> Vec<Value> {
        let calls = self.assumptions().into_iter();
        let earlier = calls.filter(|&call| self.dominators.dominates_block(self.m, call, block));
        earlier.map(|call| self.m.operand(call, 0)).collect()
    }

    /// For a test whose sides are fixed before the loop.
    pub fn holds_on_entry(&mut self, cycle: Cycle, test: Test) -> bool {
        self.is_evident(test) || self.holds_on_reaching(self.loops.header(cycle), test)
    }

    /// For the header of a loop, on reaching it from outside.
    pub fn holds_on_reaching(&mut self, block: Block, test: Test) -> bool {
        if !self.dominators.is_reachable(block) {
            return true;
        }
        // A strict test may be proved in two halves, each by another condition.
        let mut halves = Vec::new();
        if test.is_strict() {
            halves =
                vec![Test { predicate: test.predicate.flip_strictness(), ..test }, test.with(Ne)];
            halves.retain(|&half| !self.is_evident(half));
            if halves.is_empty() {
                return true;
            }
        }
        let mut proves = |s: &mut Self, (condition, outcome)| {
            s.follows_from_condition(test, condition, outcome, Some(block)) || {
                halves.retain(|&half| {
                    !s.follows_from_condition(half, condition, outcome, Some(block))
                });
                test.is_strict() && halves.is_empty()
            }
        };
        let is_plain =
            self.loops.headed_by(block).is_some() || self.m.single_predecessor(block).is_some();
        let mut edge = self.sole_edge_towards(block).filter(|_| is_plain);
        while let Some((from, to)) = edge {
            if self.condition_on_edge(from, to).is_some_and(|known| proves(self, known)) {
                return true;
            }
            edge = self.sole_edge_towards(from);
        }
        self.assumed_before(block).into_iter().any(|condition| proves(self, (condition, true)))
    }

    pub fn holds_on_back_edge(&mut self, cycle: Cycle, test: Test) -> bool {
        let header = self.loops.header(cycle);
        if !self.dominators.is_reachable(header) || self.is_evident(test) {
            return true;
        }
        let Some(latch) = self.loops.latch(self.m, cycle) else { return false };
        if self.holds_on_edge(latch, header, test) {
            return true;
        }
        // Walks from within a walk would take time in the factorial of the nesting.
        if std::mem::replace(&mut self.busy.is_walking_to_latch, true) {
            return false;
        }
        let holds = self.holds_on_way_to_latch(cycle, latch, test);
        self.busy.is_walking_to_latch = false;
        holds
    }

    fn holds_on_edge(&mut self, from: Block, to: Block, test: Test) -> bool {
        let known = self.condition_on_edge(from, to);
        known.is_some_and(|(condition, outcome)| {
            self.follows_from_condition(test, condition, outcome, None)
        })
    }

    fn holds_on_way_to_latch(&mut self, cycle: Cycle, latch: Block, test: Test) -> bool {
        if let Some(count) = self.exit_count(cycle, latch, Count::Exact) {
            let (zero, one) = (self.number(count, 0), self.number(count, 1));
            let trip = self.recurrence(zero, one, cycle, Wrap::NUW | Wrap::NW);
            if self.follows_from(test, Test::new(Ult, trip, count), None) {
                return true;
            }
        }
        let (dominators, header) = (self.dominators, self.loops.header(cycle));
        self.assumptions().into_iter().any(|call| {
            dominators.dominates_inst(self.m, call, self.m.terminator(latch))
                && self.follows_from_condition(test, self.m.operand(call, 0), true, None)
        }) || dominators.ancestors(latch).take_while(|&block| block != header).any(|block| {
            self.m
                .single_predecessor(block)
                .is_some_and(|from| self.holds_on_edge(from, block, test))
        })
    }
}
