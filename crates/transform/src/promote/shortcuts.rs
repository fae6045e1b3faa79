//! Allocas that need no phi: those with one store, and those used in one block.

use smallvec::SmallVec;
use wavepass_ir::{Arrange, Inst, Op};

use super::{Promoter, Slot};

type Insts = SmallVec<[Inst; 8]>;

impl Promoter<'_> {
    /// True if the alloca is gone. Otherwise some of its loads may be.
    pub(super) fn try_without_phis(&mut self, slot: &Slot) -> bool {
        let module = &*self.module;
        let Some(first) = module.inst_users(slot.alloca).next() else {
            self.module.erase_inst(slot.alloca);
            return true;
        };
        let in_one_block = module
            .inst_users(slot.alloca)
            .all(|user| module.block_of(user) == module.block_of(first));
        let (stores, loads): (Insts, Insts) = module
            .inst_users(slot.alloca)
            .partition(|&user| matches!(module[user].op, Op::Store(_)));

        if let [store] = stores[..]
            && self.forward_only_store(store, &loads)
        {
            self.describe_only_store(slot, store);
            self.module.erase_inst(store);
        } else if in_one_block && self.forward_within_block(&stores, &loads) {
            for store in stores {
                self.describe_store(slot, store);
                self.module.erase_inst(store);
            }
        } else {
            return false;
        }
        self.erase_slot(slot);
        true
    }

    /// True if it reached every load.
    fn forward_only_store(&mut self, store: Inst, loads: &[Inst]) -> bool {
        let value = self.module.operand(store, 0);
        // A load that the store does not reach reads undef, and any value but poison will do for that.
        let must_dominate =
            value.as_inst().is_some() || !self.query.facts(self.module).is_never_poison(value);
        let mut reached_all = true;
        for &load in loads {
            let (from, to) = (self.module.block_of(store), self.module.block_of(load));
            let dominates = || {
                if from == to {
                    self.module.comes_before(store, load)
                } else {
                    self.dominators.dominates(from, to)
                }
            };
            if must_dominate && !dominates() {
                reached_all = false;
            } else {
                self.replace_load(load, self.module.operand(store, 0));
            }
        }
        reached_all
    }

    /// False on meeting a load before every store, which a loop may still feed.
    fn forward_within_block(&mut self, stores: &[Inst], loads: &[Inst]) -> bool {
        let mut stores = Insts::from_slice(stores);
        stores.arrange_by(|&a, &b| {
            self.module.comes_before(b, a).cmp(&self.module.comes_before(a, b))
        });
        for &load in loads {
            if self.module.is_erased(load) {
                continue;
            }
            let earlier = stores.partition_point(|&store| self.module.comes_before(store, load));
            let value = match stores[..earlier].last() {
                Some(&store) => self.module.operand(store, 0),
                None if stores.is_empty() => self.module.undef(self.module.ty(load)),
                None => return false,
            };
            self.replace_load(load, value);
        }
        true
    }
}
