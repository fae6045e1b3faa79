//! How often each block runs: LLVM's `BlockFrequencyInfo`.

use rustc_hash::FxHashMap;
use wavepass_ir::{Block, Function, MdKind, Module};

use super::numbers::Wide;
use super::{BranchProbabilities, flow};
use crate::{Analyses, Analysis, Loops, Reads};

/// Only the ratios mean anything. The busiest block starts at about 2⁵⁴.
#[derive(Clone)]
pub struct BlockFrequencies {
    of_block: FxHashMap<Block, u64>,
    entry: Block,
}

impl BlockFrequencies {
    /// Zero for a block that is unreachable or new.
    pub fn of(&self, block: Block) -> u64 {
        self.of_block.get(&block).copied().unwrap_or(0)
    }

    /// That of the block that was the entry when this was computed.
    pub fn of_entry(&self) -> u64 {
        self.of(self.entry)
    }

    pub fn set(&mut self, block: Block, frequency: u64) {
        self.of_block.insert(block, frequency);
    }

    /// How often a profile has seen `function` called.
    pub fn entry_count(m: &Module, function: Function) -> Option<u64> {
        let profile = m.attachment(function, MdKind::PROF)?;
        let count = m.md_as_int(m.md_operand(profile, 1)?)?.to_u64()?;
        (m.md_text(m.md_operand(profile, 0)?)? == b"function_entry_count" && count != u64::MAX)
            .then_some(count)
    }

    /// How often `block` runs, by the entry count of its function.
    pub fn count(&self, m: &Module, block: Block) -> Option<u64> {
        let calls = u128::from(Self::entry_count(m, m.function_of(block)?)?);
        let (here, entry) = (u128::from(self.of(block)), u128::from(self.of_entry()));
        Some(u64::try_from((calls * here + entry / 2).checked_div(entry)?).unwrap_or(u64::MAX))
    }
}

impl Analysis for BlockFrequencies {
    type Of = Function;
    const NAME: &'static str = "block-freq";
    const READS: Reads = Reads::Cfg;

    fn compute(m: &Module, function: Function, analyses: &mut Analyses) -> Self {
        let probabilities = analyses.consult::<BranchProbabilities>(m, function);
        let loops = analyses.consult::<Loops>(m, function);
        let order = m.reverse_postorder(function);
        let relative = flow::relative_frequencies(m, &order, &loops, &probabilities);
        let busiest = relative.iter().copied().max().unwrap_or(Wide::new(1, 0));
        // Ten bits are left free, so that users can add frequencies up.
        let factor = Wide::new(1, 54).over(busiest);
        let scaled = relative.iter().map(|frequency| frequency.times(factor).to_u64().max(1));
        BlockFrequencies { entry: order[0], of_block: order.into_iter().zip(scaled).collect() }
    }

    /// As in LLVM, the figures outlive the guesses that they rest on. Only the blocks must fit.
    fn agrees_with(&self, fresh: &Self, _: &Module, _: Function) -> bool {
        fresh.of_block.keys().all(|block| self.of_block.contains_key(block))
    }
}
