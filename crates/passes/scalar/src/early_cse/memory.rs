//! Whether memory has changed between two accesses, and what changed it.

use wavepass_analysis::alias::Location;
use wavepass_analysis::memory::Walker;
use wavepass_ir::{Inst, Value};
use wavepass_pipeline::Explanation;

use super::{Eliminator, Generation};

impl Eliminator<'_> {
    pub(super) fn begin_generation(&mut self, cause: impl Into<Value>) {
        self.generation += 1;
        self.last_change = Some(cause.into());
    }

    pub(super) fn note_any_write(&mut self, inst: Inst) {
        if self.m.may_write_memory(inst) {
            self.begin_generation(inst);
        }
    }

    pub(super) fn erase(&mut self, inst: Inst) {
        self.memory.iter_mut().for_each(|memory| memory.remove_with_phis(inst));
        self.m.erase_inst(inst);
    }

    /// Whether no write since `earlier` bears on `later`.
    pub(super) fn is_unchanged_since(
        &mut self,
        (earlier, generation): (Inst, Generation),
        later: Inst,
    ) -> bool {
        let Some(memory) = self.memory.as_mut().filter(|_| generation != self.generation) else {
            return generation == self.generation;
        };
        let Some((earlier, later)) = memory.node_of(earlier).zip(memory.node_of(later)) else {
            return true;
        };
        let (m, dominators, oracle) = (&mut *self.m, self.dominators, &mut self.oracle);
        let clobber = match self.walks_left {
            0 => memory.input(later),
            _ => Walker { m, dominators, oracle, memory }.clobber(later),
        };
        self.walks_left = self.walks_left.saturating_sub(1);
        memory.dominates(m, dominators, clobber, earlier)
    }

    /// Says why `load` stays, though its address has been accessed before.
    pub(super) fn explain(&mut self, load: Inst) -> Option<()> {
        let (m, listener) = (&*self.m, self.listener.as_mut()?);
        let location = Location::of(m, load)?;
        let (earlier, _) = self.accesses.get(&location.pointer).filter(|it| m.is_placed(it.0))?;
        let answer = Explanation::new(load, "Why this load was kept")
            .point_at(earlier, "accesses the same address before it");
        let mut aliasing = self.oracle.stack.ask(m, m.function_of(load)?, self.query);
        let answer = match &self.memory {
            _ if !m[load].op.access()?.is_unordered() => answer.say("it is volatile or ordered"),
            _ if m.accessed_type(earlier) != m.accessed_type(load) => {
                answer.say("the two types differ, which early-cse does not bridge")
            }
            _ if m.is_atomic(load) && !m.is_atomic(earlier) => {
                answer.say("it is atomic, and the earlier access is not")
            }
            Some(memory) => match memory.culprit(&mut aliasing, load).filter(|&it| it != earlier) {
                Some(write) => answer.point_at(write, aliasing.why_it_may_write(write, location)),
                None => answer.say("the search for a write between them gave up"),
            },
            None => {
                let change = self.last_change.filter(|&it| !m.is_erased(it))?;
                let text = match change.as_inst() {
                    Some(_) => {
                        "may write memory, and without <memssa> early-cse does not ask where"
                    }
                    None => {
                        "has several ways in, and without <memssa> early-cse does not follow them"
                    }
                };
                answer.point_at(change, text)
            }
        };
        listener.explain(answer, m);
        Some(())
    }
}
