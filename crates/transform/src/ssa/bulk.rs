//! Rewrites several variables at once with the help of a dominator tree: LLVM's `SSAUpdaterBulk`.

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_analysis::iterated_frontier;
use wavepass_ir::{Block, DomTree, Inst, Module, Use, Value, Visit, depth_first};

use super::simplify_phi;

#[derive(Default)]
pub struct BulkUpdater {
    new_phis: Vec<Inst>,
}

struct Reaching<'a> {
    dominators: &'a DomTree,
    at_end: &'a FxHashMap<Block, Value>,
    at_start: FxHashMap<Block, Value>,
    undef: Value,
}

impl Reaching<'_> {
    fn value_at_end(&mut self, block: Block) -> Value {
        self.at_end.get(&block).copied().unwrap_or_else(|| self.value_at_start(block))
    }

    fn value_at_start(&mut self, block: Block) -> Value {
        let mut passed = Vec::new();
        let found = self.dominators.ancestors(block).find_map(|above| {
            let defined = self.at_end.get(&above).filter(|_| above != block);
            let value = defined.or(self.at_start.get(&above)).copied();
            passed.extend(value.is_none().then_some(above));
            value
        });
        let value = found.unwrap_or(self.undef);
        self.at_start.extend(passed.into_iter().map(|block| (block, value)));
        value
    }
}

impl BulkUpdater {
    /// Makes `slot`, which is no phi's, read the variable as it is at the start of its block.
    /// `at_end` holds the definitions.
    pub fn rewrite(
        &mut self,
        m: &mut Module,
        dominators: &DomTree,
        at_end: &FxHashMap<Block, Value>,
        slot: Use,
    ) {
        let block = m.block_of_use(slot).expect("the user is in a block");
        let undefined_sources =
            |block| m.predecessors(block).filter(|from| !at_end.contains_key(from));
        let live: FxHashSet<Block> =
            depth_first([block], undefined_sources).filter_map(Visit::entered).collect();
        let joins = iterated_frontier(
            dominators,
            at_end.keys().copied(),
            |block| m.successors(block),
            |block| live.contains(&block),
        );

        let ty = m.ty(m.used_value(slot));
        let mut reaching =
            Reaching { dominators, at_end, at_start: FxHashMap::default(), undef: m.undef(ty) };
        let first_new = self.new_phis.len();
        for join in joins {
            let start = m.block_start(join);
            let phi = m.build_at(start).phi(ty, 0, "");
            reaching.at_start.insert(join, phi.into());
            self.new_phis.push(phi);
        }
        for &phi in &self.new_phis[first_new..] {
            for from in m.predecessors(m.block_of(phi)).collect::<Vec<_>>() {
                m.add_incoming(phi, reaching.value_at_end(from), from);
            }
        }
        m.set_use(slot, reaching.value_at_start(block));
    }

    /// Removes the new phis that merge one value, or repeat another phi.
    pub fn finish(mut self, m: &mut Module) {
        self.new_phis
            .retain(|&phi| simplify_phi(m, phi).map(|value| replace(m, phi, value)).is_none());
        let mut counts: FxHashMap<Block, usize> = FxHashMap::default();
        self.new_phis.iter().for_each(|&phi| *counts.entry(m.block_of(phi)).or_default() += 1);
        for block in self.new_phis.iter().map(|&phi| m.block_of(phi)).collect::<Vec<_>>() {
            if let Some(count) = counts.remove(&block) {
                remove_repeats(m, block, count);
            }
        }
    }
}

/// The first `count` phis of `block` are new. An older phi is kept in preference to any of them.
fn remove_repeats(m: &mut Module, block: Block, count: usize) {
    let phis: Vec<Inst> = m.phis(block).collect();
    for (index, &kept) in phis.iter().enumerate() {
        let rivals = if index < count { index + 1..count } else { 0..count };
        for &phi in &phis[rivals] {
            let both_live = !m.is_erased(kept) && !m.is_erased(phi);
            if both_live && m.incoming(phi).eq(m.incoming(kept)) {
                replace(m, phi, kept.into());
            }
        }
    }
}

fn replace(m: &mut Module, phi: Inst, value: Value) {
    m.replace_all_uses(phi, value);
    m.erase_inst(phi);
}
