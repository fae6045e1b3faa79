//! The probability of each edge: LLVM's `BranchProbabilityInfo`.

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_ir::{BinOp, Block, FloatPredicate, Function, Inst, IntPredicate, MdKind, Module, Op};
use wavepass_ir::{CastOp, Value};

use super::Probability;
use super::coldness::{Coldness, USUAL};
use crate::pattern::Inspect;
use crate::{Analyses, Analysis, Cycle, Loops, Reads};

/// A loop is taken to go round this often for each time that it is left.
const TRIPS: u64 = 31;

/// One weight for each successor, or for each side of a select.
pub fn branch_weights(module: &Module, inst: Inst) -> Option<Vec<u64>> {
    let (kind, rest) = module.md_operands(module.attachment(inst, MdKind::PROF)?).split_first()?;
    let weights: Vec<u64> =
        rest.iter().filter_map(|&weight| module.md_as_int(weight?)?.to_u64()).collect();
    let expected = if module[inst].op == Op::Select { 2 } else { module.successor_count(inst) };
    (module.md_text((*kind)?)? == b"branch_weights" && weights.len() == expected).then_some(weights)
}

/// The successors of a block that has no entry here are equally likely.
#[derive(Clone, Default)]
pub struct BranchProbabilities(FxHashMap<Block, Vec<Probability>>);

impl BranchProbabilities {
    /// That of successor `index` of `from`.
    pub fn of_successor(&self, m: &Module, from: Block, index: usize) -> Probability {
        let known = self.0.get(&from).and_then(|shares| shares.get(index)).copied();
        known.unwrap_or_else(|| Probability::new(1, m.successor_count(m.terminator(from)) as u64))
    }

    /// That of all the edges from `from` to `to` together.
    pub fn between(&self, m: &Module, from: Block, to: Block) -> Probability {
        let edges = m.successors(from).enumerate().filter(|&(_, target)| target == to);
        if !self.0.contains_key(&from) {
            return Probability::new(edges.count() as u64, m.successors(from).count() as u64);
        }
        edges.fold(Probability(0), |sum, (index, _)| sum.plus(self.of_successor(m, from, index)))
    }

    pub fn set(&mut self, from: Block, shares: Vec<Probability>) {
        self.0.insert(from, shares);
    }

    /// For a block that has got the terminator of `original`.
    pub fn copy(&mut self, original: Block, copy: Block) {
        match self.0.get(&original).cloned() {
            Some(shares) => self.set(copy, shares),
            None => self.forget(copy),
        }
    }

    pub fn forget(&mut self, block: Block) {
        self.0.remove(&block);
    }
}

impl Analysis for BranchProbabilities {
    type Of = Function;
    const NAME: &'static str = "branch-prob";
    const READS: Reads = Reads::Cfg;

    fn compute(m: &Module, function: Function, analyses: &mut Analyses) -> Self {
        let loops = analyses.consult::<Loops>(m, function);
        let (dominators, post) = (analyses.consult(m, function), analyses.consult(m, function));
        let order = m.reverse_postorder(function);
        let coldness = Coldness::new(m, &order, &loops, &dominators, &post);
        let mut result = BranchProbabilities::default();
        for block in order.into_iter().filter(|&it| m.successor_count(m.terminator(it)) > 1) {
            let shares = from_weights(m, block, &coldness)
                .or_else(|| from_structure(m, block, &loops, &coldness))
                .or_else(|| from_condition(m, block).map(|yes| vec![yes, yes.complement()]));
            result.0.extend(shares.map(|shares| (block, shares)));
        }
        result
    }

    /// As in LLVM, a guess outlives the condition that it was made from. Only the edges must fit.
    fn agrees_with(&self, _: &Self, m: &Module, function: Function) -> bool {
        m.blocks(function).all(|block| {
            self.0.get(&block).is_none_or(|shares| shares.len() == m.successors(block).count())
        })
    }
}

/// Each of `weights` as a share of their sum, unless that is zero.
fn shares(weights: &[u64], least: u64) -> Option<Vec<Probability>> {
    let (sum, limit) = (weights.iter().sum::<u64>(), u64::from(u32::MAX));
    let fit = |&weight: &u64| match sum > limit {
        true => (weight / (sum / limit + 1)).max(least),
        false => weight,
    };
    let sum: u64 = weights.iter().map(fit).sum();
    (sum > 0).then(|| weights.iter().map(|weight| Probability::new(fit(weight), sum)).collect())
}

/// What `!prof` says, but a way to `unreachable` is never likely.
fn from_weights(m: &Module, block: Block, coldness: &Coldness) -> Option<Vec<Probability>> {
    let mut weights = branch_weights(m, m.terminator(block))?;
    weights.iter_mut().for_each(|weight| *weight &= u64::from(u32::MAX));
    let is_dead: Vec<bool> =
        m.successors(block).map(|to| coldness.of_edge(block, to) == Some(0)).collect();
    let live = is_dead.iter().filter(|&&is_dead| !is_dead).count();
    let even = || vec![Probability::new(1, weights.len() as u64); weights.len()];
    let mut shares = shares(&weights, 0).filter(|_| live > 0).unwrap_or_else(even);
    if live == 0 || live == shares.len() {
        return Some(shares);
    }
    let (mut dead_sum, mut live_sum) = (Probability(0), Probability(0));
    for (share, &is_dead) in shares.iter_mut().zip(&is_dead) {
        if is_dead {
            *share = Probability(1).min(*share);
            dead_sum = dead_sum.plus(*share);
        } else {
            live_sum = live_sum.plus(*share);
        }
    }
    let (wanted, had) = (u64::from(dead_sum.complement().0), u64::from(live_sum.0));
    for (share, _) in shares.iter_mut().zip(&is_dead).filter(|&(_, &is_dead)| !is_dead) {
        let scaled = (wanted * u64::from(share.0) + had / 2).checked_div(had);
        share.0 = scaled.unwrap_or(wanted / live as u64) as u32;
    }
    Some(shares)
}

/// Loops go on, and cold blocks are avoided.
fn from_structure(
    m: &Module,
    block: Block,
    loops: &Loops,
    coldness: &Coldness,
) -> Option<Vec<Probability>> {
    let unlikely = loops.innermost(block).and_then(|it| self_defeating(m, block, loops, it));
    let lowered = |weight: Option<u64>, applies: bool, factor: u64| match weight {
        _ if !applies || weight == Some(0) => weight,
        _ => Some((weight.unwrap_or(USUAL) / factor).max(1)),
    };
    let (mut weights, mut knows_any) = (Vec::new(), false);
    for to in m.successors(block) {
        let weight = lowered(coldness.of_edge(block, to), coldness.leaves(block, to), TRIPS);
        let weight = lowered(weight, unlikely.as_ref().is_some_and(|it| it.contains(&to)), 2);
        knows_any |= weight.is_some();
        weights.push(weight.unwrap_or(USUAL));
    }
    shares(&weights, 1).filter(|_| knows_any)
}

/// The successors that set the tested phi so that the next trip goes the other way, as the reset
/// in `if (++n >= MAX) n = 0` does.
fn self_defeating(m: &Module, block: Block, loops: &Loops, cycle: Cycle) -> Option<Vec<Block>> {
    let (condition, yes, no) = m.as_conditional_branch(m.terminator(block))?;
    if !m.is_compare(condition) {
        return None;
    }
    let is_inside = |inst: &Inst| loops.contains(cycle, m.block_of(*inst));
    let (mut tested, mut steps) = (m.operand(condition, 0), Vec::new());
    while let Some((op, left, right)) = m.as_binary(tested) {
        tested.as_inst().filter(|inst| is_inside(inst) && right.is_constant())?;
        steps.push((op, right));
        tested = left;
    }
    let mut pending = vec![m.as_phi(tested).filter(is_inside)?];
    let (mut seen, mut found) = (FxHashSet::from_iter([pending[0]]), Vec::new());
    while let Some(phi) = pending.pop() {
        for (value, from) in m.incoming(phi).filter(|&(_, from)| loops.contains(cycle, from)) {
            if let Some(phi) = m.as_phi(value) {
                pending.extend(seen.insert(phi).then_some(phi));
            } else if let Some(holds) = outcome(m, condition, &steps, value)
                && from == if holds { no } else { yes }
            {
                found.push(from);
            }
        }
    }
    Some(found)
}

/// What `test` gives if its left side is `start` after `steps`, which are listed last first.
fn outcome(m: &Module, test: Value, steps: &[(BinOp, Value)], start: Value) -> Option<bool> {
    let (bound, mut steps) = (m.operand(test, 1), steps.iter().rev());
    match m.op(test)? {
        Op::ICmp(predicate) if m.is_ptr(m.ty(start)) => {
            (start == bound && start.is_constant()).then(|| predicate.is_true_when_equal())
        }
        Op::ICmp(predicate) => {
            let start = m.as_int(start)?.clone();
            let end = steps.try_fold(start, |left, &(op, by)| op.evaluate(&left, m.as_int(by)?))?;
            Some(predicate.holds(&end, m.as_int(bound)?))
        }
        Op::FCmp(predicate) => {
            let start = m.as_float(start)?;
            let end = steps
                .try_fold(start, |left, &(op, by)| op.evaluate_float(left, m.as_float(by)?))?;
            Some(predicate.holds(end.compare(m.as_float(bound)?)))
        }
        _ => None,
    }
}

/// How likely the condition is to hold: values tend to differ, to be positive, and to be numbers.
fn from_condition(m: &Module, block: Block) -> Option<Probability> {
    let (condition, ..) = m.as_conditional_branch(m.terminator(block))?;
    condition.as_inst()?;
    let is_likely = match m.op(condition)? {
        Op::FCmp(FloatPredicate::Ord) => return Some(Probability::new(1, 1 << 20).complement()),
        Op::FCmp(FloatPredicate::Uno) => return Some(Probability::new(1, 1 << 20)),
        Op::FCmp(predicate) if predicate.is_equality() => predicate != FloatPredicate::Ueq,
        Op::ICmp(predicate) => is_likely_to_hold(m, predicate, m.pair(condition))?,
        _ => return None,
    };
    Some(Probability::new(if is_likely { 5 } else { 3 }, 8))
}

fn is_likely_to_hold(
    m: &Module,
    predicate: IntPredicate,
    (left, right): (Value, Value),
) -> Option<bool> {
    use IntPredicate::{Eq, Ne, Sgt, Slt};
    if m.is_ptr(m.ty(left)) {
        return predicate.is_equality().then_some(predicate == Ne);
    }
    let int = |value| m.as_int(m.before_cast(value, CastOp::BitCast));
    let bound = int(right)?;
    if let Some((BinOp::And, _, mask)) = m.as_binary(left)
        && int(mask).is_some_and(|mask| mask.is_power_of_two())
    {
        return None;
    }
    match predicate {
        Slt if bound.is_zero() || bound.is_one() => Some(false),
        Eq | Ne | Sgt if bound.is_zero() || (bound.is_all_ones() && !bound.is_one()) => {
            Some(predicate != Eq)
        }
        _ => None,
    }
}
