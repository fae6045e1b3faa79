//! Finds the values and branches that may differ between the lanes of a wave, and why.

mod joins;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_ir::{Arrange, Block, DomTree, Function, Inst, Module, Value};
use wavepass_target::{DivergenceSource, LaneRules, LaneVerdict};

use self::joins::JoinFinder;
use crate::{Analyses, Analysis, Cycle, Cycles, Query, Reads};

/// The first reason found for an instruction or an argument to diverge. Following causes always
/// ends at a source. A `branch` is a divergent terminator.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Cause {
    Source(DivergenceSource),
    Operand(Value),
    /// A phi where lanes that `branch` parted come together again.
    Join {
        branch: Inst,
    },
    /// It uses `value` after a cycle that lanes leave on different trips, because of `branch`.
    Temporal {
        value: Inst,
        branch: Inst,
    },
    /// It is in an irreducible cycle that lanes enter at different places, because of `branch`.
    Irreducible {
        branch: Inst,
    },
}

/// A use of `value` outside a cycle that lanes leave on different trips.
#[derive(Clone, Copy, Debug)]
pub struct TemporalUse {
    pub value: Inst,
    pub user: Inst,
    pub cycle: Cycle,
}

pub struct Uniformity {
    causes: FxHashMap<Value, Cause>,
    divergent_branches: FxHashSet<Block>,
    pub cycles: Rc<Cycles>,
    /// Irreducible cycles in which everything is taken to diverge.
    pub assumed_divergent: Vec<Cycle>,
    pub divergent_exits: Vec<Cycle>,
    pub temporal_uses: Vec<TemporalUse>,
}

impl Uniformity {
    /// `None` for a uniform value. A terminator has a cause if lanes may go different ways at it.
    pub fn cause(&self, value: impl Into<Value>) -> Option<Cause> {
        self.causes.get(&value.into()).copied()
    }

    pub fn is_divergent(&self, value: impl Into<Value>) -> bool {
        self.cause(value).is_some()
    }

    /// Whether lanes differ in `value` as `user` sees it, which may be after they have left a cycle
    /// on different trips.
    pub fn is_divergent_at(&self, m: &Module, value: Value, user: Inst) -> bool {
        let home = value.as_inst().and_then(|it| self.cycles.innermost(m.block_of(it)));
        let around = self.cycles.ancestors(home);
        let mut left = around.take_while(|&it| !self.cycles.contains(it, m.block_of(user)));
        self.is_divergent(value) || left.any(|it| self.divergent_exits.contains(&it))
    }

    /// Whether the terminator that `block` had at the time of the analysis diverges.
    pub fn has_divergent_branch(&self, block: Block) -> bool {
        self.divergent_branches.contains(&block)
    }

    pub fn is_all_uniform(&self) -> bool {
        self.causes.is_empty()
    }
}

impl Analysis for Uniformity {
    type Of = Function;
    const NAME: &'static str = "uniformity";
    const READS: Reads = Reads::Function;

    fn compute(m: &Module, function: Function, analyses: &mut Analyses) -> Self {
        let (dominators, cycles) =
            (analyses.get::<DomTree>(m, function), analyses.get::<Cycles>(m, function));
        let (causes, divergent_branches, assumed_divergent, divergent_exits, temporal_uses) =
            Default::default();
        let found = Uniformity {
            causes,
            divergent_branches,
            cycles: Rc::clone(&cycles),
            assumed_divergent,
            divergent_exits,
            temporal_uses,
        };
        let Some(rules) = LaneRules::of(m, function) else { return found };
        let joins = JoinFinder::new(m, function, &cycles);
        let (always_uniform, left_unevenly, pending) = Default::default();
        let mut spread = Spread {
            m,
            dominators: &dominators,
            cycles: &cycles,
            joins,
            always_uniform,
            left_unevenly,
            pending,
            found,
        };
        spread.seed(function, &rules);
        while let Some(inst) = spread.pending.pop() {
            if m[inst].op.is_terminator() {
                spread.follow_branch(inst)
            } else {
                spread.mark_users(inst.into())
            }
        }
        spread.found
    }

    fn agrees_with(&self, fresh: &Self, m: &Module, function: Function) -> bool {
        m.function_insts(function).all(|inst| self.is_divergent(inst) == fresh.is_divergent(inst))
    }
}

struct Spread<'a> {
    m: &'a Module,
    dominators: &'a DomTree,
    cycles: &'a Cycles,
    joins: JoinFinder<'a>,
    always_uniform: FxHashSet<Inst>,
    left_unevenly: FxHashSet<Cycle>,
    pending: Vec<Inst>,
    found: Uniformity,
}

impl Spread<'_> {
    fn seed(&mut self, function: Function, rules: &LaneRules) {
        let m = self.m;
        let low_zeros = |value| Query::default().facts(m).known_bits(value).trailing_zeros();
        for inst in m.function_insts(function) {
            match rules.verdict(inst, &low_zeros) {
                LaneVerdict::AsOperands => {}
                LaneVerdict::Uniform => self.always_uniform.extend([inst]),
                LaneVerdict::Divergent(source) => self.mark(inst, Cause::Source(source)),
            }
        }
        let sources = self.pending.iter().filter(|&&inst| !m[inst].op.is_terminator());
        let mut sources: Vec<Value> = sources.map(|&inst| inst.into()).collect();
        for arg in m.args(function).filter(|&arg| rules.is_divergent_argument(arg)) {
            self.found.causes.insert(arg.into(), Cause::Source(DivergenceSource::Argument));
            sources.push(arg.into());
        }
        sources.into_iter().for_each(|source| self.mark_users(source));
    }

    fn mark(&mut self, inst: Inst, cause: Cause) {
        if !self.always_uniform.contains(&inst) && !self.found.is_divergent(inst) {
            self.found.causes.insert(inst.into(), cause);
            self.pending.push(inst);
        }
    }

    fn mark_users(&mut self, value: Value) {
        self.m.inst_users(value).for_each(|user| self.mark(user, Cause::Operand(value)));
    }

    fn follow_branch(&mut self, branch: Inst) {
        let (m, cycles) = (self.m, self.cycles);
        let block = m.block_of(branch);
        self.found.divergent_branches.insert(block);
        if m.successor_count(branch) < 2 || !self.dominators.is_reachable(block) {
            return;
        }
        let parted = self.joins.after(block);
        let mut irreducible = Vec::new();
        for join in parted.joins {
            match self
                .tangled_from_within(block, join)
                .or_else(|| self.tangled_from_outside(block, join))
            {
                Some(cycle) => irreducible.push(cycle),
                None => m
                    .phis(join)
                    .filter(|&phi| merges_values(m, phi))
                    .for_each(|phi| self.mark(phi, Cause::Join { branch })),
            }
        }
        irreducible.arrange_by_key(|&cycle| std::cmp::Reverse(cycles.depth(cycle)));
        irreducible.into_iter().for_each(|cycle| self.assume_divergent(cycle, branch));
        for exit in parted.exits {
            let level = cycles.innermost(exit).map_or(0, |cycle| cycles.depth(cycle));
            let left = cycles
                .ancestors(cycles.innermost(block))
                .take_while(|&it| cycles.depth(it) > level);
            if let Some(outermost) = left.last().or(cycles.innermost(block)) {
                self.leave_unevenly(outermost, branch);
            }
        }
    }

    /// The outermost irreducible cycle that lanes from `block` enter at several places.
    fn tangled_from_outside(&self, block: Block, join: Block) -> Option<Cycle> {
        let cycles = self.cycles;
        let entered =
            cycles.ancestors(cycles.innermost(join)).take_while(|&it| !cycles.contains(it, block));
        entered.last().filter(|&cycle| !cycles.is_reducible(cycle))
    }

    /// The outermost cycle around both blocks in which lanes may reach `join` by way of different
    /// entries.
    fn tangled_from_within(&self, block: Block, join: Block) -> Option<Cycle> {
        let (cycles, dominators) = (self.cycles, self.dominators);
        if dominators.strictly_dominates(block, join) {
            return None;
        }
        let shared = cycles.common(join, block).filter(|&cycle| !cycles.is_reducible(cycle));
        cycles
            .ancestors(shared)
            .take_while(|&it| !dominators.strictly_dominates(cycles.header(it), join))
            .last()
    }

    fn is_assumed_divergent(&self, cycle: Cycle) -> bool {
        self.found.assumed_divergent.iter().any(|&outer| self.cycles.encloses(outer, cycle))
    }

    fn assume_divergent(&mut self, cycle: Cycle, branch: Inst) {
        if !self.is_assumed_divergent(cycle) {
            self.found.assumed_divergent.push(cycle);
            let m = self.m;
            let insts = self.cycles.blocks(cycle).iter().flat_map(|&block| m.insts(block));
            insts
                .filter(|&inst| !m[inst].op.is_terminator())
                .for_each(|inst| self.mark(inst, Cause::Irreducible { branch }));
        }
    }

    /// Lanes leave `cycle` on different trips, so what it computes differs between them afterwards.
    fn leave_unevenly(&mut self, cycle: Cycle, branch: Inst) {
        if !self.left_unevenly.insert(cycle) {
            return;
        }
        self.found.divergent_exits.push(cycle);
        if self.is_assumed_divergent(cycle) {
            return;
        }
        let (m, cycles, dominators) = (self.m, self.cycles, self.dominators);
        let is_inside = |inst: &Inst| cycles.contains(cycle, m.block_of(*inst));
        let exits = self.joins.exits(cycle);
        for phi in exits.iter().flat_map(|&exit| m.phis(exit)) {
            if let Some(value) =
                m.operands(phi).iter().filter_map(|it| it.as_inst()).find(is_inside)
            {
                self.mark(phi, Cause::Temporal { value, branch });
            }
        }
        let is_visible =
            |&&block: &&Block| exits.iter().any(|&exit| dominators.dominates(block, exit));
        for value in
            cycles.blocks(cycle).iter().filter(is_visible).flat_map(|&block| m.insts(block))
        {
            for user in m.inst_users(value).filter(|user| !is_inside(user)) {
                self.mark(user, Cause::Temporal { value, branch });
                self.found.temporal_uses.push(TemporalUse { value, user, cycle });
            }
        }
    }
}

/// Whether it matters which way `phi` is reached, leaving aside undefined values.
fn merges_values(m: &Module, phi: Inst) -> bool {
    let mut values =
        m.operands(phi).iter().filter(|&&value| value != phi && !m.is_undef_or_poison(value));
    values.next().is_some_and(|first| values.any(|value| value != first))
}
