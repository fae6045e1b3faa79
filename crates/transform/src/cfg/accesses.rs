//! Edits of instructions that keep MemorySSA true, if the editor has borrowed it.

use wavepass_analysis::alias::Oracle;
use wavepass_analysis::memory::{MemorySsa, Walker};
use wavepass_ir::{Inst, Module, Value};

use super::CfgEditor;
use crate::erase_dead_tree;

impl CfgEditor {
    pub fn memory(&self) -> Option<&MemorySsa> {
        self.memory.as_ref()
    }

    pub fn walker<'a>(
        &'a mut self,
        m: &'a mut Module,
        oracle: &'a mut Oracle,
    ) -> Option<Walker<'a>> {
        let (dominators, memory) = self.dominators.as_ref().zip(self.memory.as_mut())?;
        Some(Walker { m, dominators, oracle, memory })
    }

    /// Call it once `inst`, which is new or has moved, is in its place.
    pub fn note_placed(&mut self, m: &Module, inst: Inst) {
        if let Some((dominators, memory)) = self.dominators.as_ref().zip(self.memory.as_mut()) {
            memory.place(m, dominators, inst);
        }
    }

    pub fn erase(&mut self, m: &mut Module, inst: Inst) {
        self.memory.iter_mut().for_each(|memory| memory.remove(inst));
        m.erase_inst(inst);
    }

    /// As the free [`erase_if_dead`](crate::erase_if_dead).
    pub fn erase_if_dead(&mut self, m: &mut Module, value: impl Into<Value>) -> bool {
        erase_dead_tree(m, value.into(), &mut |inst| {
            self.memory.iter_mut().for_each(|memory| memory.remove(inst));
        })
    }
}
