//! The instructions that are still to be visited. Their order decides the output.

use wavepass_ir::{Inst, InstSet};

/// A stack that holds each instruction at most once. Erased ones are skipped by whoever pops.
#[derive(Default)]
pub struct Stack {
    items: Vec<Inst>,
    members: InstSet,
}

impl Stack {
    pub fn with_capacity(capacity: usize) -> Self {
        Self { items: Vec::with_capacity(capacity), members: InstSet::default() }
    }

    /// An instruction that is on the stack keeps its place.
    pub fn push(&mut self, inst: Inst) {
        if self.members.insert(inst) {
            self.items.push(inst);
        }
    }

    pub fn pop(&mut self) -> Option<Inst> {
        self.items.pop().inspect(|&inst| self.members.remove(inst))
    }
}
