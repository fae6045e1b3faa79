//! What a loop could be copied for, and what forbids that.

use wavepass_ir::{AttrKind, Block, Inst, Op, Type, Value};
use wavepass_target::{CostModel, LaneRules};

use super::conditions::condition_of;
use super::{FORCE_COPIES, Unswitcher};

/// A branch, a switch or a select.
pub(super) struct Candidate {
    pub inst: Inst,
    pub basis: Basis,
}

pub(super) enum Basis {
    /// The condition, or those of its terms that are invariant.
    Terms(Vec<Value>),
    /// Once the condition has this outcome, it keeps it. `steps` compute it, the last step first.
    Steady { steps: Vec<Inst>, outcome: bool },
    /// The branch tests a value against a `bound`, which it is sure to be below if the one that
    /// was tested `earlier` is no greater. It then goes `onward`.
    Bound { earlier: Value, bound: Value, onward: Block },
}

/// Why a loop is not copied.
pub(super) enum Obstacle {
    NotAsked,
    LanesDiverge,
    SmallCode,
    Convergent(Inst),
    NotCopyable(Inst),
    Irreducible,
    NoCandidate,
    Cost { least: u64, threshold: u64 },
}

impl Unswitcher<'_> {
    pub(super) fn choose(&mut self, costs: CostModel) -> Result<Candidate, Obstacle> {
        let (m, function) = (&*self.m, self.function);
        if !self.options.flag(&FORCE_COPIES) && LaneRules::of(m, function).is_some() {
            return Err(Obstacle::LanesDiverge);
        }
        if [AttrKind::OptimizeForSize, AttrKind::MinSize]
            .iter()
            .any(|&it| m.function_has_attr(function, it))
        {
            return Err(Obstacle::SmallCode);
        }
        self.check_copyable()?;
        let mut candidates = self.with_invariant_terms();
        let first = m.terminator(self.loops().header(self.cycle));
        if candidates.iter().all(|it| it.inst != first) {
            candidates.extend(self.steady_condition(first));
        }
        candidates.extend(self.implied_bounds());
        self.cheapest(candidates, costs)
    }

    fn check_copyable(&self) -> Result<(), Obstacle> {
        let (m, loops) = (&*self.m, self.loops());
        for inst in loops.blocks(self.cycle).iter().flat_map(|&block| m.insts(block)) {
            let is_unique = m[inst].op == Op::IndirectBr
                || m[inst].op.call_site().is_some() && m.call_has_attr(inst, AttrKind::NoDuplicate)
                || m.is_token_like(m.ty(inst))
                    && m.inst_users(inst).any(|user| m.block_of(user) != m.block_of(inst));
            if m.is_convergent(inst) {
                return Err(Obstacle::Convergent(inst));
            } else if is_unique {
                return Err(Obstacle::NotCopyable(inst));
            }
        }
        let mut starts = loops.exit_targets(m, self.cycle).filter_map(|it| m.first_non_phi(it));
        let is_funclet = |op: Op| op.is_eh_pad() && !matches!(op, Op::LandingPad { .. });
        match starts.find(|&it| is_funclet(m[it].op)) {
            Some(pad) => Err(Obstacle::NotCopyable(pad)),
            None if loops.holds_only_loops(m, self.cycle) => Ok(()),
            None => Err(Obstacle::Irreducible),
        }
    }

    pub(super) fn with_invariant_terms(&self) -> Vec<Candidate> {
        let (m, mut found) = (&*self.m, Vec::new());
        for inst in self.own_blocks().flat_map(|block| m.insts(block)) {
            let forks = || m.unique_successor(m.block_of(inst)).is_none();
            let decides = match m[inst].op {
                Op::Select => m.ty(m.operand(inst, 0)) == Type::I1 && m.ty(inst) != Type::I1,
                Op::Switch => forks() && self.is_invariant(m.operand(inst, 0)),
                Op::Br => forks(),
                _ => false,
            };
            let terms = decides.then(|| self.invariant_terms(condition_of(m, inst)));
            let terms = terms.filter(|it| !it.is_empty());
            found.extend(terms.map(|terms| Candidate { inst, basis: Basis::Terms(terms) }));
        }
        found
    }
}
