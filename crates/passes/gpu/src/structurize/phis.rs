//! Carries values along the new edges, so that the region is in SSA form again.

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_analysis::{Query, simplify_inst};
use wavepass_ir::{Block, Inst, Module, Op, Use, Value, Visit, depth_first};
use wavepass_transform::SsaUpdater;

use super::Site;
use super::flow::Flow;

/// Phis that feed each other and agree wherever both have an entry. They share one list of lost
/// entries, and so one web of new phis.
#[derive(Default)]
struct Groups(FxHashMap<Inst, Inst>);

impl Groups {
    fn leader(&self, mut phi: Inst) -> Inst {
        while let Some(&above) = self.0.get(&phi) {
            phi = above;
        }
        phi
    }

    fn try_join(&mut self, flow: &mut Flow, a: Inst, b: Inst) {
        let (a, b) = (self.leader(a), self.leader(b));
        if a == b {
            return;
        }
        let [Some(kept), Some(added)] = flow.lost_entries.get_disjoint_mut([&a, &b]) else {
            return;
        };
        let known: FxHashMap<Block, Value> = kept.iter().copied().collect();
        if added.iter().all(|(from, value)| known.get(from).is_none_or(|other| other == value)) {
            kept.extend(added.iter().filter(|entry| !known.contains_key(&entry.0)));
            self.0.insert(b, a);
        }
    }
}

fn broken_phis(m: &Module, flow: &Flow, block: Block) -> Vec<Inst> {
    m.phis(block).filter(|phi| flow.lost_entries.contains_key(phi)).collect()
}

impl Site<'_> {
    /// Fills in the entries for the new edges. Returns the phis that were changed or made.
    pub(super) fn restore_phis(&mut self, flow: &mut Flow) -> Vec<Inst> {
        let (mut groups, mut work) = (Groups::default(), Vec::new());
        for target in std::mem::take(&mut flow.targets) {
            let phis = broken_phis(self.m, flow, target);
            let Some(first) = phis.first() else { continue };
            let strangers = self.strangers(flow, target, &flow.lost_entries[first]);
            for &phi in &phis {
                let feeders =
                    flow.lost_entries[&phi].iter().filter_map(|entry| self.m.as_phi(entry.1));
                feeders
                    .collect::<Vec<_>>()
                    .into_iter()
                    .for_each(|feeder| groups.try_join(flow, phi, feeder));
            }
            work.push((target, phis, strangers));
        }
        let (mut touched, mut new_phis) = (std::mem::take(&mut flow.touched_phis), Vec::new());
        for (target, phis, strangers) in work {
            for phi in phis {
                let mut updater =
                    self.updater_for(phi, &flow.lost_entries[&groups.leader(phi)], &strangers);
                for &from in &flow.new_sources[&target] {
                    let value = updater.value_at_end(self.m, from);
                    self.m.set_incoming_value(phi, from, value);
                }
                touched.push(phi);
                new_phis.append(&mut updater.new_phis);
            }
        }
        touched.append(&mut new_phis);
        touched
    }

    /// The blocks that now lead to `target` through `Flow` blocks, but never go there.
    fn strangers(&self, flow: &Flow, target: Block, old_entries: &[(Block, Value)]) -> Vec<Block> {
        let old: FxHashSet<Block> = old_entries.iter().map(|entry| entry.0).collect();
        let sources = self
            .m
            .predecessors(target)
            .filter(|&from| target != self.exit() || self.contains(from));
        let behind =
            |block| self.m.predecessors(block).filter(move |_| flow.blocks.contains(&block));
        let reached = depth_first(sources, behind).filter_map(Visit::entered);
        reached.filter(|block| !flow.blocks.contains(block) && !old.contains(block)).collect()
    }

    fn updater_for(
        &mut self,
        phi: Inst,
        entries: &[(Block, Value)],
        strangers: &[Block],
    ) -> SsaUpdater {
        let mut updater = self.new_updater(phi);
        let poison = self.m.poison(self.m.ty(phi));
        updater.define(self.m.block_of(phi), poison);
        entries.iter().for_each(|&(from, value)| updater.define(from, value));
        let constants: Vec<Block> =
            entries.iter().filter(|entry| entry.1.is_constant()).map(|entry| entry.0).collect();
        for &block in strangers {
            // A constant costs nothing to carry, while poison would need a phi to merge it with.
            let has_constant = constants.iter().any(|&from| self.dominators.dominates(from, block));
            if !has_constant && updater.known_at_end(block).is_none() {
                updater.define(block, poison);
            }
        }
        updater
    }

    /// For a variable of the type of `like`, which is poison at first.
    fn new_updater(&mut self, like: Inst) -> SsaUpdater {
        let ty = self.m.ty(like);
        let mut updater = SsaUpdater::new(ty, b"");
        updater.define(self.m.entry_block(self.function), self.m.poison(ty));
        updater
    }

    /// Where a phi merges a hoisted value with a `Flow` phi, the `Flow` phi can carry that value.
    pub(super) fn use_hoisted_values(&mut self, phis: &[Inst], hoisted: &FxHashSet<Inst>) {
        let m = &mut *self.m;
        for (&phi, side) in phis.iter().flat_map(|phi| [(phi, 0), (phi, 1)]) {
            let values @ &[_, _] = m.operands(phi) else { continue };
            let value = values[side].as_inst().filter(|inst| hoisted.contains(inst));
            let Some((value, other)) = value.zip(m.as_phi(values[1 - side])) else { continue };
            let Some(free) = m.operands(other).iter().position(|&it| m.is_poison(it)) else {
                continue;
            };
            if self.dominators.dominates(m.block_of(value), m.incoming_block(other, free)) {
                m.set_operand(other, free, value);
                if self.dominators.dominates_inst(m, other, phi) {
                    m.set_operand(phi, side, other);
                }
            }
        }
    }

    pub(super) fn simplify_phis(&mut self, phis: &[Inst]) {
        // Taking undef for another value would keep that value alive for longer.
        let query =
            Query { dominators: Some(&self.dominators), fixed_undef: true, ..Query::default() };
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &phi in phis {
                if !self.m.is_erased(phi)
                    && let Some(value) = simplify_inst(self.m, phi, &query)
                {
                    self.m.replace_all_uses(phi, value);
                    self.m.erase_inst(phi);
                    changed = true;
                }
            }
        }
    }

    /// Adds phis for the values that no longer dominate all their uses.
    pub(super) fn restore_dominance(&mut self) {
        for block in self.regions.blocks(self.m, self.region) {
            let mut next = self.m.first_inst(block);
            while let Some(def) = next {
                let stranded: Vec<Use> =
                    self.m.uses(def).filter(|&slot| self.is_stranded(def, slot)).collect();
                if !stranded.is_empty() {
                    let mut updater = self.new_updater(def);
                    updater.define(block, def);
                    stranded
                        .into_iter()
                        .for_each(|slot| updater.rewrite_after_definitions(self.m, slot));
                }
                next = self.m.next_inst(def);
            }
        }
    }

    fn is_stranded(&self, def: Inst, slot: Use) -> bool {
        let (m, home) = (&*self.m, self.m.block_of(def));
        m.user(slot).as_inst().is_some_and(|user| {
            m.block_of(user) != home
                && (m[user].op != Op::Phi || m.block_of_use(slot) != Some(home))
                && !self.dominators.dominates_inst(m, def, user)
        })
    }
}
