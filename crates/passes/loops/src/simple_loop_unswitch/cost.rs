//! How much code unswitching would add, with a penalty where the copies would be copied again.

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_analysis::ephemeral_values;
use wavepass_ir::{AttrKind, Block, Function, Inst, Module, Op};
use wavepass_pipeline::Switch;
use wavepass_target::{CostKind, CostModel};

use super::Unswitcher;
use super::candidates::{Basis, Candidate, Obstacle};
use super::conditions::{condition_of, deciding_value};

pub(super) const THRESHOLD: Switch =
    Switch::count("unswitch-threshold", "Unswitching must add less code than this (50)");
pub(super) const MULTIPLY: Switch = Switch::flag(
    "enable-unswitch-cost-multiplier",
    "Raise the cost of unswitching where it would go on and on (true)",
);
pub(super) const TOP_DIVISOR: Switch = Switch::count(
    "unswitch-siblings-toplevel-div",
    "How many outermost loops count as one towards that (2)",
);
pub(super) const PARENT_DIVISOR: Switch = Switch::count(
    "unswitch-parent-blocks-div",
    "How many blocks of the loop around count as one towards that (8)",
);
pub(super) const FREE_CANDIDATES: Switch = Switch::count(
    "unswitch-num-initial-unscaled-candidates",
    "How many branches to unswitch do not count towards that (8)",
);

pub(super) fn kind(m: &Module, function: Function) -> CostKind {
    match m.function_has_attr(function, AttrKind::MinSize) {
        true => CostKind::CodeSize,
        false => CostKind::SizeAndLatency,
    }
}

/// The cost of each block of the loop, with those in the loop that it dominates.
type Sizes = FxHashMap<Block, u64>;

impl Unswitcher<'_> {
    pub(super) fn cheapest(
        &self,
        candidates: Vec<Candidate>,
        costs: CostModel,
    ) -> Result<Candidate, Obstacle> {
        let latch = self.loops().latch(self.m, self.cycle).filter(|_| !candidates.is_empty());
        let latch = latch.ok_or(Obstacle::NoCandidate)?;
        let threshold = self.options.count(&THRESHOLD).unwrap_or(50).into();
        let (sizes, penalty) = (self.sizes(costs), self.penalty(&candidates, latch, threshold));
        let priced = candidates.into_iter().map(|it| {
            let factor = if self.lasting_copies(it.inst, latch) > 1 { penalty } else { 1 };
            (self.growth(&it, &sizes).saturating_mul(factor), it)
        });
        let (least, best) = priced.min_by_key(|&(cost, _)| cost).ok_or(Obstacle::NoCandidate)?;
        if least < threshold { Ok(best) } else { Err(Obstacle::Cost { least, threshold }) }
    }

    fn sizes(&self, costs: CostModel) -> Sizes {
        let (m, order) = (&*self.m, self.loops().reverse_postorder(self.m, self.cycle));
        let free = ephemeral_values(m, &mut order.iter().flat_map(|&block| m.insts(block)));
        let mut sizes = Sizes::default();
        for &block in order.iter().rev() {
            let counted = m.insts(block).filter(|it| !free.contains(it));
            let size = sizes.entry(block).or_default();
            *size += counted.map(|inst| u64::from(costs.cost(m, inst))).sum::<u64>();
            let size = *size;
            if let Some(above) = self.cfg.dominators().idom(block) {
                *sizes.entry(above).or_default() += size;
            }
        }
        sizes
    }

    /// Whether every way to `side` is the edge from `block`.
    pub(super) fn is_only_reached_from(&self, side: Block, block: Block) -> bool {
        self.m.predecessors(side).all(|it| it == block || self.cfg.dominators().dominates(side, it))
    }

    /// What only one outcome reaches ends up in one version alone.
    fn growth(&self, candidate: &Candidate, sizes: &Sizes) -> u64 {
        let (m, inst) = (&*self.m, candidate.inst);
        let whole = sizes[&self.loops().header(self.cycle)];
        if m[inst].op == Op::Select {
            return whole;
        }
        let condition = condition_of(m, inst);
        let in_both = match &candidate.basis {
            Basis::Terms(terms) if terms[..] != [condition] => deciding_value(m, condition),
            Basis::Steady { steps, outcome } if steps.len() > 1 => Some(*outcome),
            _ => None,
        };
        let in_both = in_both.map(|outcome| m.successor(inst, usize::from(!outcome)));
        let sides: FxHashSet<Block> = m.targets(inst).collect();
        let single = sides.iter().filter(|&&side| {
            Some(side) != in_both
                && self.contains(side)
                && self.is_only_reached_from(side, m.block_of(inst))
        });
        (whole - single.map(|side| sizes[side]).sum::<u64>()) * (sides.len() as u64 - 1)
    }

    /// How many of the versions may still be loops.
    fn lasting_copies(&self, inst: Inst, latch: Block) -> usize {
        let is_always_run = self.cfg.dominators().dominates(self.m.block_of(inst), latch);
        match self.m[inst].op {
            Op::Select => 2,
            _ => self.m.targets(inst).filter(|&to| !is_always_run || self.contains(to)).count(),
        }
    }

    fn penalty(&self, candidates: &[Candidate], latch: Block, threshold: u64) -> u64 {
        let (loops, options) = (self.loops(), self.options);
        let setting = |switch, default| u64::from(options.count(switch).unwrap_or(default));
        let (siblings, surroundings) = match loops.parent(self.cycle) {
            Some(parent) => (
                loops.children(parent).len() as u64,
                loops.blocks(parent).len() as u64 / setting(&PARENT_DIVISOR, 8).max(1),
            ),
            None => (loops.tops().len() as u64 / setting(&TOP_DIVISOR, 2).max(1), 1),
        };
        let copies = candidates.iter().map(|it| self.lasting_copies(it.inst, latch));
        let doublings: u64 = copies.map(|it| u64::from(it.max(1).ilog2())).sum();
        let doublings = doublings.saturating_sub(setting(&FREE_CANDIDATES, 8)).min(32);
        match options.flag_or(&MULTIPLY, true) {
            true if surroundings > threshold => threshold,
            true => (siblings.max(1) << doublings).min(threshold),
            false => 1,
        }
    }
}
