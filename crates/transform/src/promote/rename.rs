//! Walks the function with the current value of each alloca, replacing loads and filling phis.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use wavepass_ir::{Block, Flags, Inst, Md, Op, Value};

use super::{Promoter, Slot, allocated_type};
use crate::merge_locations;

#[derive(Default)]
pub(super) struct NewPhis {
    pub in_order: Vec<Inst>,
    slots: FxHashMap<Inst, usize>,
}

impl NewPhis {
    pub fn add(&mut self, phi: Inst, slot: usize) {
        self.in_order.push(phi);
        self.slots.insert(phi, slot);
    }
}

/// What a slot holds, and where it was last stored to.
#[derive(Clone, Copy)]
struct Contents {
    value: Value,
    loc: Option<Md>,
}

/// The contents of every slot, with a log to go back by, so that a fork in the walk costs no copy.
struct State {
    contents: Vec<Contents>,
    log: Vec<(usize, Contents)>,
}

impl State {
    fn set(&mut self, slot: usize, contents: Contents) {
        self.log.push((slot, std::mem::replace(&mut self.contents[slot], contents)));
    }

    fn rewind(&mut self, len: usize) {
        for (slot, contents) in self.log.drain(len..).rev() {
            self.contents[slot] = contents;
        }
    }
}

impl Promoter<'_> {
    pub(super) fn rename(&mut self, slots: &[Slot], phis: &NewPhis) {
        let slot_of: FxHashMap<Value, usize> =
            slots.iter().map(|slot| slot.alloca.into()).zip(0..).collect();
        let unset = |slot: &Slot| Contents {
            value: self.module.undef(allocated_type(self.module, slot.alloca)),
            loc: None,
        };
        let mut state = State { contents: slots.iter().map(unset).collect(), log: Vec::new() };
        let mut visited = vec![false; self.module.block_number_limit(self.function)];
        let entry = self.module.entry_block(self.function);
        let mut edges = vec![(entry, entry, 0, 0)];
        while let Some((from, block, count, log_len)) = edges.pop() {
            state.rewind(log_len);
            let new_phis =
                self.module.phis(block).map_while(|phi| Some((phi, *phis.slots.get(&phi)?)));
            for (phi, slot) in new_phis.collect::<SmallVec<[_; 8]>>() {
                self.feed_phi(phi, state.contents[slot], from, count);
                state.set(slot, Contents { value: phi.into(), ..state.contents[slot] });
                self.describe_phi(&slots[slot], phi);
            }
            if !std::mem::replace(&mut visited[self.module.block_number(block)], true) {
                self.rename_block(block, slots, &slot_of, &mut state);
                let successors = distinct_with_counts(self.module.successors(block).rev());
                edges.extend(successors.map(|(next, count)| (block, next, count, state.log.len())));
            }
        }
    }

    fn feed_phi(&mut self, phi: Inst, contents: Contents, from: Block, edges: usize) {
        let module = &mut *self.module;
        let is_first = module.operands(phi).is_empty();
        module[phi].loc = if is_first {
            contents.loc
        } else {
            merge_locations(module, module[phi].loc, contents.loc)
        };
        (0..edges).for_each(|_| module.add_incoming(phi, contents.value, from));
        if is_first
            && module.is_fp_math(phi)
            && module.function_string_attr(self.function, "no-signed-zeros-fp-math")
                == Some(b"true")
        {
            module[phi].flags |= Flags::NSZ;
        }
    }

    fn rename_block(
        &mut self,
        block: Block,
        slots: &[Slot],
        slot_of: &FxHashMap<Value, usize>,
        state: &mut State,
    ) {
        let mut next = self.module.first_inst(block);
        while let Some(inst) = next {
            next = self.module.next_inst(inst);
            let pointer = self.module.accessed_pointer(inst);
            let Some(&slot) = pointer.and_then(|pointer| slot_of.get(&pointer)) else { continue };
            if let Op::Store(_) = self.module[inst].op {
                state.set(
                    slot,
                    Contents { value: self.module.operand(inst, 0), loc: self.module[inst].loc },
                );
                self.describe_store(&slots[slot], inst);
                self.module.erase_inst(inst);
            } else {
                self.replace_load(inst, state.contents[slot].value);
            }
        }
    }
}

/// Each block once, in order of first appearance, with how often it appears.
fn distinct_with_counts(
    blocks: impl Iterator<Item = Block>,
) -> impl Iterator<Item = (Block, usize)> {
    let mut counts = indexmap::IndexMap::<Block, usize, rustc_hash::FxBuildHasher>::default();
    blocks.for_each(|block| *counts.entry(block).or_default() += 1);
    counts.into_iter()
}
