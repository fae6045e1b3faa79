//! `cgscc(...)`: visits the call graph from the callees up, and follows it as passes change it.

use rustc_hash::FxHashSet;
use wavepass_analysis::calls::{CallGraph, Callee, call_sites};
use wavepass_analysis::{Preserved, WholeModule};
use wavepass_ir::{Function, Module};

use super::{Runner, misplaced};
use crate::entry::Run;
use crate::tree::{FunctionMode, Instance, Manager, Nested, Node};
use crate::worklist::Worklist;
use crate::{ComponentVisit, PassResult, Unit};

const LIST_CLASS: &str =
    "PassManager<LazyCallGraph::SCC, CGSCCAnalysisManager, LazyCallGraph &, CGSCCUpdateResult &>";

impl Runner<'_> {
    pub(super) fn over_components(&mut self, nested: &Nested) -> PassResult {
        let graph: CallGraph = self.cx.analyses.take(self.cx.module, WholeModule);
        let Some(&component) = (0..graph.circle_count()).find_map(|it| graph.circle(it).first())
        else {
            return Ok(Preserved::all());
        };
        let (waiting, indirect_calls, dead) =
            (Worklist::default(), FxHashSet::default(), Vec::new());
        let mut visit = ComponentVisit {
            graph,
            component,
            waiting,
            successor: None,
            indirect_calls,
            dead,
            split_by_inlining: FxHashSet::default(),
        };
        let mut preserved = Preserved::all();
        for circle in 0..visit.graph.circle_count() {
            visit.split_by_inlining.clear();
            visit.waiting.extend(visit.graph.circle(circle).iter().rev().copied());
            preserved.intersect(&self.on_waiting_components(nested, &mut visit)?);
        }
        for function in visit.dead {
            self.cx.analyses.invalidate(function, &Preserved::none());
            self.cx.module.erase_global(function);
        }
        self.cx.analyses.put(WholeModule, visit.graph);
        Ok(preserved.with_functions().and::<CallGraph>())
    }

    fn on_waiting_components(&mut self, nested: &Nested, visit: &mut ComponentVisit) -> PassResult {
        let (mut preserved, mut just_visited) = (Preserved::all(), None);
        while let Some(component) = visit.waiting.pop() {
            if just_visited == Some(component) {
                continue;
            }
            visit.component = component;
            // When a component takes the place of this one, the passes start again on that.
            while !visit.functions().is_empty() {
                just_visited = visit.successor.take();
                visit.indirect_calls.clear();
                preserved.intersect(&self.on_component(nested, visit)?);
                if visit.successor.is_none() {
                    break;
                }
            }
        }
        Ok(preserved)
    }

    fn on_component(&mut self, nested: &Nested, visit: &mut ComponentVisit) -> PassResult {
        let mut all = Preserved::all();
        for node in &nested.nodes {
            all.intersect(&match node {
                Node::Pass(pass @ Instance { run: Run::Component(run), .. }) => {
                    if !self.begin(pass, Unit::Component(visit.functions()))? {
                        continue;
                    }
                    let preserved = run(&mut self.cx, visit)?;
                    visit
                        .functions()
                        .iter()
                        .for_each(|&it| self.cx.analyses.invalidate(it, &preserved));
                    self.end(pass, unit(visit), &preserved)?;
                    preserved
                }
                Node::Nested(inner @ Nested { manager: Manager::Functions(mode), .. }) => {
                    let preserved = self.over_members(inner, *mode, visit)?;
                    self.managed("CGSCCToFunctionPassAdaptor", unit(visit))?;
                    preserved
                }
                Node::Nested(inner @ Nested { manager: Manager::Repeat(limit), .. }) => {
                    let preserved = self.while_calls_turn_direct(inner, *limit, visit)?;
                    self.managed("DevirtSCCRepeatedPass", unit(visit))?;
                    preserved
                }
                _ => misplaced(),
            });
            if visit.functions().is_empty() {
                break;
            }
        }
        if nested.is_listed {
            self.managed(LIST_CLASS, unit(visit))?;
        }
        Ok(all)
    }

    /// A member that has been split off waits for the turn of its new component.
    fn over_members(
        &mut self,
        nested: &Nested,
        mode: FunctionMode,
        visit: &mut ComponentVisit,
    ) -> PassResult {
        let mut preserved = Preserved::all();
        for function in visit.functions().to_vec() {
            if visit.graph.component_of(function) == Some(visit.component) {
                preserved.intersect(&self.visit_function(nested, mode, function)?);
                if !preserved.is_all() {
                    visit.changed(self.cx.module, function);
                }
            }
        }
        Ok(preserved.with_functions())
    }

    fn while_calls_turn_direct(
        &mut self,
        nested: &Nested,
        limit: u32,
        visit: &mut ComponentVisit,
    ) -> PassResult {
        let (mut preserved, component) = (Preserved::all(), visit.component);
        let mut counts = count_calls(self.cx.module, visit);
        for _ in 0..=limit {
            preserved.intersect(&self.on_component(nested, visit)?);
            if visit.functions().is_empty() || visit.successor.is_some_and(|it| it != component) {
                break;
            }
            let m = &*self.cx.module;
            let has_turned = |&call: &_| !m.is_erased(call) && m.called_function(call).is_some();
            let any_turned = visit.indirect_calls.iter().any(has_turned);
            let before = std::mem::replace(&mut counts, count_calls(m, visit));
            // A call that was made anew shows only in the counts.
            let seems_turned = |new: &CallCounts| {
                let old = before.iter().find(|old| old.function == new.function);
                old.is_some_and(|old| old.indirect > new.indirect && old.direct < new.direct)
            };
            if !any_turned && !counts.iter().any(seems_turned) {
                break;
            }
        }
        Ok(preserved)
    }
}

fn unit(visit: &ComponentVisit) -> Option<Unit<'_>> {
    Some(visit.functions()).filter(|it| !it.is_empty()).map(Unit::Component)
}

struct CallCounts {
    function: Function,
    direct: usize,
    indirect: usize,
}

/// Also starts to watch the component's indirect calls afresh.
fn count_calls(m: &Module, visit: &mut ComponentVisit) -> Vec<CallCounts> {
    let functions = visit.functions().to_vec();
    visit.indirect_calls.clear();
    let count = |function| {
        visit.watch_indirect_calls(m, function);
        let mut counts = CallCounts { function, direct: 0, indirect: 0 };
        for (_, callee) in call_sites(m, function) {
            *if matches!(callee, Callee::Direct(_)) {
                &mut counts.direct
            } else {
                &mut counts.indirect
            } += 1;
        }
        counts
    };
    functions.into_iter().map(count).collect()
}
