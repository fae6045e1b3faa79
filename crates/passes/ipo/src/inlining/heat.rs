//! How often each call of one caller runs, kept up as callees are inlined into it.

use rustc_hash::FxHashMap;
use wavepass_analysis::{BlockFrequencies, Probability};
use wavepass_ir::{Block, Function, Inst};
use wavepass_pipeline::Context;
use wavepass_transform::Inlined;

use crate::inline_cost::Heat;

/// A call is hot if it runs this many times for each entry to its function.
const HOT_RATIO: u64 = 60;
const COLD_PERCENT: u64 = 2;

pub(super) struct CallFrequencies {
    entry: u64,
    calls: FxHashMap<Inst, u64>,
}

impl CallFrequencies {
    pub fn of(cx: &mut Context, caller: Function, calls: impl Iterator<Item = Inst>) -> Self {
        let (frequency, m) = (cx.analysis::<BlockFrequencies>(caller), &*cx.module);
        let calls = calls.map(|call| (call, frequency.of(m.block_of(call)))).collect();
        Self { entry: frequency.of_entry(), calls }
    }

    fn of_call(&self, call: Inst) -> u64 {
        self.calls.get(&call).copied().unwrap_or(self.entry)
    }

    pub fn heat(&self, call: Inst) -> Heat {
        match self.of_call(call) {
            it if self.entry.checked_mul(HOT_RATIO).is_some_and(|least| it >= least) => Heat::Hot,
            it if it < Probability::new(COLD_PERCENT, 100).of(self.entry) => Heat::Cold,
            _ => Heat::Usual,
        }
    }

    /// The copied calls run as often as their originals, for each time that `call` did.
    pub fn add_copies(
        &mut self,
        cx: &mut Context,
        call: Inst,
        callee: Function,
        inlined: &Inlined,
    ) {
        let (frequency, outer) = (cx.analysis::<BlockFrequencies>(callee), self.of_call(call));
        let mut copies = FxHashMap::<Block, u64>::default();
        for &(old, new) in &inlined.blocks {
            let known = copies.entry(new).or_default();
            *known = frequency.of(old).max(*known);
        }
        let entry = inlined.blocks.first().map_or(1, |(_, entry)| copies[entry].max(1));
        for &copy in &inlined.calls {
            // The first and the last block may have been joined to that of the call.
            let inner = copies.get(&cx.module.block_of(copy)).map_or(entry, |&it| it);
            let scaled = u128::from(inner) * u128::from(outer) / u128::from(entry);
            self.calls.insert(copy, scaled.try_into().unwrap_or(u64::MAX));
        }
    }
}
