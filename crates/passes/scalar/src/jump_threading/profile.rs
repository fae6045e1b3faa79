//! Keeps branch weights true as paths are taken out of a block.

use rustc_hash::FxHashSet;
use wavepass_analysis::{Analyses, BlockFrequencies, BranchProbabilities, Preserved, Probability};
use wavepass_ir::{Block, Function, Inst, Module, Value};
use wavepass_pipeline::Context;
use wavepass_transform::{are_weights_expected, branch_weights, write_branch_weights};

/// Absent until a branch with weights is threaded, unless an earlier pass has left it.
pub(super) struct Profile(Option<(BranchProbabilities, BlockFrequencies)>);

impl Profile {
    pub fn cached(analyses: &Analyses, function: Function) -> Profile {
        let probabilities = analyses.cached::<BranchProbabilities>(function);
        let both = probabilities.zip(analyses.cached::<BlockFrequencies>(function));
        Profile(both.map(|(edges, blocks)| ((*edges).clone(), (*blocks).clone())))
    }

    /// To be called before `block` is threaded, while the graph is whole.
    pub fn require_for(&mut self, cx: &mut Context, block: Block) {
        let m = &*cx.module;
        if self.0.is_none()
            && weights_of(m, block).is_some()
            && let Some(function) = m.function_of(block)
        {
            cx.analyses.invalidate(function, &Preserved::none());
            cx.analysis::<BlockFrequencies>(function);
            *self = Profile::cached(&cx.analyses, function);
        }
    }

    pub fn forget(&mut self, block: Block) {
        self.0.iter_mut().for_each(|(edges, _)| edges.forget(block));
    }

    pub fn copy_branch(&mut self, original: Block, copy: Block) {
        self.0.iter_mut().for_each(|(edges, _)| edges.copy(original, copy));
    }

    pub fn set_frequency(&mut self, block: Block, frequency: u64) {
        self.0.iter_mut().for_each(|(_, blocks)| blocks.set(block, frequency));
    }

    /// How often `to` is entered from `sources`.
    pub fn flow(&self, m: &Module, sources: &[Block], to: Block) -> u64 {
        let Some((edges, blocks)) = &self.0 else { return 0 };
        let flows = sources.iter().map(|&from| edges.between(m, from, to).of(blocks.of(from)));
        flows.fold(0, u64::saturating_add)
    }

    /// `branch` was a `select`, and goes to the new block `side` if its condition holds.
    pub fn note_unfolding(&mut self, m: &Module, branch: Inst, side: Block) {
        let Some((edges, blocks)) = &mut self.0 else { return };
        let shares = shares_of(m, branch).unwrap_or([Probability::new(1, 2); 2]);
        edges.set(m.block_of(branch), shares.to_vec());
        blocks.set(side, shares[0].of(blocks.of(m.block_of(branch))));
    }

    /// What runs through `copy` no longer takes the edge from `block` to `target`.
    pub fn divert(&mut self, m: &mut Module, block: Block, copy: Block, target: Block) {
        let Some((edges, blocks)) = &mut self.0 else { return };
        let (before, diverted) = (blocks.of(block), blocks.of(copy));
        blocks.set(block, before.saturating_sub(diverted));
        let flows = m.successors(block).enumerate().map(|(index, to)| {
            let flow = edges.of_successor(m, block, index).of(before);
            flow.saturating_sub(if to == target { diverted } else { 0 })
        });
        let flows: Vec<u64> = flows.collect();
        let largest = flows.iter().copied().max().unwrap_or(0);
        let mut shares: Vec<_> =
            flows.iter().map(|&flow| Probability::new(flow, largest)).collect();
        Probability::normalize(&mut shares);
        if weights_of(m, block).is_some() {
            write_shares(m, m.terminator(block), &shares);
        }
        edges.set(block, shares);
    }
}

fn weights_of(m: &Module, block: Block) -> Option<Vec<u64>> {
    branch_weights(m, m.terminator(block)).filter(|weights| weights.len() > 1)
}

fn shares_of(m: &Module, branch: Inst) -> Option<[Probability; 2]> {
    let [yes, no] = branch_weights(m, branch)?[..] else { return None };
    let sum = yes.checked_add(no).filter(|&sum| sum > 0)?;
    Some([yes, no].map(|weight| Probability::new(weight, sum)))
}

fn write_shares(m: &mut Module, branch: Inst, shares: &[Probability]) {
    let weights: Vec<u64> = shares.iter().map(|share| share.0.into()).collect();
    write_branch_weights(m, branch, &weights, are_weights_expected(m, branch));
}

/// `branch` tests `phi`. An edge that brings an unlikely outcome is itself at most that likely, so
/// the branch that leads to it gets those weights if it has none.
pub(super) fn pass_weights_back(m: &mut Module, phi: Inst, branch: Inst) {
    let Some([if_true, if_false]) = shares_of(m, branch) else { return };
    for (value, from) in m.incoming(phi).collect::<Vec<_>>() {
        let share = match value {
            Value::TRUE => if_true,
            Value::FALSE => if_false,
            _ => continue,
        };
        let Some((earlier, holds)) = deciding_branch(m, from, m.block_of(phi)) else { return };
        if branch_weights(m, earlier).is_none() && share < Probability::new(1, 2) {
            let rest = share.complement();
            write_shares(m, earlier, &if holds { [share, rest] } else { [rest, share] });
        }
    }
}

/// The nearest conditional branch on the only way to an edge, and the outcome that leads there.
fn deciding_branch(m: &Module, mut from: Block, mut to: Block) -> Option<(Inst, bool)> {
    let mut seen = FxHashSet::default();
    while seen.insert(from) {
        if let Some((_, yes, _)) = m.as_conditional_branch(m.terminator(from)) {
            return Some((m.terminator(from), yes == to));
        }
        (from, to) = (m.single_predecessor(from)?, from);
    }
    None
}
