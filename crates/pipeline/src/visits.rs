//! What a loop pass or a pass on a component is given, and how it tells its manager what it did.

use rustc_hash::FxHashSet;
use wavepass_analysis::calls::{CallGraph, Callee, Component, call_sites};
use wavepass_analysis::{Cycle, Loops};
use wavepass_ir::{Function, Inst, Module, Visit};

use crate::worklist::Worklist;

/// The turn of one loop.
pub struct LoopVisit {
    pub function: Function,
    pub cycle: Cycle,
    /// Whether the manager was written `loop-mssa(...)`.
    pub keeps_memory_ssa: bool,
    /// Whether a pass has made this loop worth another try at unswitching.
    pub invites_unswitching: bool,
    pub(crate) waiting: Worklist<Cycle>,
    /// Whether the passes after this one must leave the loop alone, for good or for now.
    pub(crate) is_over: bool,
}

impl LoopVisit {
    /// Says that `cycle`, which is this loop or lies in it, is no loop any more.
    pub fn deleted(&mut self, cycle: Cycle) {
        self.waiting.remove(cycle);
        self.is_over |= cycle == self.cycle;
    }

    /// Starts the passes again on this loop.
    pub fn revisit(&mut self) {
        self.waiting.extend([self.cycle]);
        self.is_over = true;
    }

    /// Gives new loops, beside this one or in it, their turns next. If they are in it, call
    /// [`revisit`](Self::revisit) first.
    pub fn added(&mut self, loops: &Loops, new: &[Cycle]) {
        self.queue(loops, new.iter().rev().copied());
    }

    /// The last of `roots` comes first, and each loop after those in it.
    pub(crate) fn queue(&mut self, loops: &Loops, roots: impl Iterator<Item = Cycle>) {
        for root in roots {
            let inner_first: Vec<Cycle> = loops.walk([root]).filter_map(Visit::left).collect();
            self.waiting.extend(inner_first.into_iter().rev());
        }
    }
}

/// The turn of one component of the call graph.
pub struct ComponentVisit {
    pub(crate) graph: CallGraph,
    pub(crate) component: Component,
    pub(crate) waiting: Worklist<Component>,
    /// The component that has taken the place of the one whose turn it was.
    pub(crate) successor: Option<Component>,
    /// The calls that `devirt<N>` watches.
    pub(crate) indirect_calls: FxHashSet<Inst>,
    pub(crate) dead: Vec<Function>,
    /// Each caller that was cut off from a component by inlining from it. It must not do so again.
    pub split_by_inlining: FxHashSet<(Function, Component)>,
}

impl ComponentVisit {
    pub fn graph(&self) -> &CallGraph {
        &self.graph
    }

    pub fn component(&self) -> Component {
        self.component
    }

    /// Whether `component` has given up its turn, or waits for another.
    pub fn is_due_again(&self, component: Component) -> bool {
        component != self.component || self.waiting.contains(component)
    }

    /// Says that `new` has taken over the body of `old`, and its calls in `callers`.
    pub fn replaced(&mut self, old: Function, new: Function, callers: &[Function]) {
        self.graph.replace(old, new, callers);
    }

    pub fn functions(&self) -> &[Function] {
        self.graph.functions(self.component)
    }

    /// Says that the calls or references in `function`, which is in this component, have changed.
    /// The turn passes to the component that it is then in.
    pub fn changed(&mut self, m: &Module, function: Function) {
        self.waiting.extend(self.graph.refresh(m, function));
        self.watch_indirect_calls(m, function);
        if let Some(now) = self.graph.component_of(function).filter(|&it| it != self.component) {
            (self.component, self.successor) = (now, Some(now));
        }
    }

    /// Says that nothing uses `function` any more. It is erased once every component has had its turn.
    pub fn died(&mut self, function: Function) {
        self.graph.remove(function);
        self.dead.push(function);
    }

    pub(crate) fn watch_indirect_calls(&mut self, m: &Module, function: Function) {
        let indirect = call_sites(m, function).filter(|(_, to)| !matches!(to, Callee::Direct(_)));
        self.indirect_calls.extend(indirect.map(|(call, _)| call));
    }
}
