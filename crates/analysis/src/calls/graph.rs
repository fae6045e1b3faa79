//! The call graph, cut into components in the order in which LLVM visits them.

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_ir::{Function, Module, strongly_connected};

use super::sites::{Link, Links, entries, links};
use crate::{Analyses, Analysis, Reads, WholeModule};

/// Functions that all call each other, or one that is in no such circle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Component(pub(super) usize);

/// The definitions that something visible outside the module leads to.
///
/// Components that reach each other by calls or references form a *circle*. Circles are in order
/// of their links and never change; within one, components are in order of their calls, and may
/// split, merge and move as passes add and remove calls.
#[derive(Clone, Debug, Default)]
pub struct CallGraph {
    pub(super) links: FxHashMap<Function, Links>,
    pub(super) component_of: FxHashMap<Function, Component>,
    pub(super) components: Vec<Members>,
    pub(super) circles: Vec<Vec<Component>>,
}

#[derive(Clone, Debug)]
pub(super) struct Members {
    /// Empty once the component has been merged into another, or its function has died.
    pub functions: Vec<Function>,
    pub circle: usize,
}

impl Analysis for CallGraph {
    type Of = WholeModule;
    const NAME: &'static str = "lcg";
    const READS: Reads = Reads::Module;

    fn compute(m: &Module, _: WholeModule, _: &mut Analyses) -> Self {
        let links = m.definitions().map(|function| (function, links(m, function))).collect();
        let mut graph = Self { links, ..Self::default() };
        let linked = |function| graph.links[&function].keys().copied().collect();
        for (circle, functions) in strongly_connected(&entries(m), &linked).into_iter().enumerate()
        {
            let inside: FxHashSet<Function> = functions.iter().copied().collect();
            let callees =
                |function| graph.callees(function).filter(|it| inside.contains(it)).collect();
            let groups = strongly_connected(&functions, &callees);
            let components = groups.into_iter().map(|it| graph.add_component(it, circle)).collect();
            graph.circles.push(components);
        }
        graph
    }

    /// A reference that has gone may linger, as it does in LLVM, but the calls must be right.
    fn agrees_with(&self, fresh: &Self, m: &Module, _: WholeModule) -> bool {
        let callees = |graph: &Self, function| graph.callees(function).collect::<FxHashSet<_>>();
        let mut placed = m.definitions().filter(|it| self.component_of.contains_key(it));
        placed.all(|function| callees(self, function) == callees(fresh, function))
    }
}

impl CallGraph {
    pub fn circle_count(&self) -> usize {
        self.circles.len()
    }

    /// The components of a circle, callees first.
    pub fn circle(&self, index: usize) -> &[Component] {
        &self.circles[index]
    }

    /// Empty if the component is no more.
    pub fn functions(&self, component: Component) -> &[Function] {
        &self.components[component.0].functions
    }

    pub fn component_of(&self, function: Function) -> Option<Component> {
        self.component_of.get(&function).copied()
    }

    /// Whether `from` calls or mentions `to`.
    pub fn is_linked(&self, from: Function, to: Function) -> bool {
        self.links.get(&from).is_some_and(|links| links.contains_key(&to))
    }

    pub(super) fn callees(&self, function: Function) -> impl Iterator<Item = Function> {
        let links = self.links.get(&function).into_iter().flatten();
        links.filter_map(|(&to, &link)| (link == Link::Call).then_some(to))
    }

    /// It is in no circle's list yet.
    pub(super) fn add_component(&mut self, functions: Vec<Function>, circle: usize) -> Component {
        let component = Component(self.components.len());
        self.component_of.extend(functions.iter().map(|&function| (function, component)));
        self.components.push(Members { functions, circle });
        component
    }
}
