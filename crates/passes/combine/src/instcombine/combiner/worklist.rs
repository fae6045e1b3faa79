//! The instructions that are still to be visited. Their order decides the output.

use rustc_hash::{FxBuildHasher, FxHashSet};
use wavepass_ir::Inst;

/// A stack that holds each instruction at most once. Erased ones are skipped by whoever pops.
#[derive(Default)]
pub struct Stack {
    items: Vec<Inst>,
    members: FxHashSet<Inst>,
}

impl Stack {
    pub fn with_capacity(capacity: usize) -> Self {
        let members = FxHashSet::with_capacity_and_hasher(capacity, FxBuildHasher);
        Self { items: Vec::with_capacity(capacity), members }
    }

    /// An instruction that is on the stack keeps its place.
    pub fn push(&mut self, inst: Inst) {
        if self.members.insert(inst) {
            self.items.push(inst);
        }
    }

    pub fn pop(&mut self) -> Option<Inst> {
        self.items.pop().filter(|inst| self.members.remove(inst))
    }
}
