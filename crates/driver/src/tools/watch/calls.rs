//! The call graphs of the input and of the output, laid over each other.

use rustc_hash::FxHashMap;
use wavepass_analysis::calls::{Callee, call_sites};
use wavepass_api::Diagnostic;
use wavepass_api::views::{Call, Caller, Finding};
use wavepass_ir::Function;

use super::{Run, position, printed_name};

#[derive(Default)]
struct Graph {
    nodes: Vec<Caller>,
    ids: FxHashMap<Function, usize>,
    /// Where each edge is among its caller's calls.
    edges: FxHashMap<(usize, Option<u32>, bool), usize>,
}

pub(super) fn find(mut run: Run) -> Result<Finding, Diagnostic> {
    let mut graph = Graph::default();
    graph.add(&run, 0);
    run.finish()?;
    graph.add(&run, 1);
    Ok(Finding::Calls(graph.nodes))
}

impl Graph {
    fn add(&mut self, run: &Run, side: usize) {
        let module = &run.module;
        for function in module.functions().filter(|&it| !module.has_intrinsic_name(it)) {
            let id = *self.ids.entry(function).or_insert(self.nodes.len());
            if id == self.nodes.len() {
                self.nodes.push(Caller {
                    name: printed_name(module, function),
                    is_kernel: module[function].conv.is_kernel(),
                    is_defined: module.has_body(function),
                    position: position(module, function.into(), run.spans),
                    ..Caller::default()
                });
            }
            self.nodes[id].is_in[side] = true;
        }
        for function in module.definitions() {
            for (call, callee) in call_sites(module, function) {
                self.add_call(function, module.callee(call).as_function(), callee, side);
            }
        }
    }

    /// A call that names a function counts as direct here, even with another type.
    fn add_call(&mut self, caller: Function, named: Option<Function>, callee: Callee, side: usize) {
        match callee {
            Callee::Assembly => {}
            Callee::Listed(listed) if named.is_none() => {
                listed.into_iter().for_each(|it| self.add_edge(caller, Some(it), true, side))
            }
            _ => self.add_edge(caller, named, false, side),
        }
    }

    fn add_edge(
        &mut self,
        caller: Function,
        callee: Option<Function>,
        is_listed: bool,
        side: usize,
    ) {
        let callee = match callee.map(|it| self.ids.get(&it)) {
            Some(None) => return,
            id => id.flatten().map(|&id| id as u32),
        };
        let Some(&caller) = self.ids.get(&caller) else { return };
        let calls = &mut self.nodes[caller].calls;
        let index = *self.edges.entry((caller, callee, is_listed)).or_insert(calls.len());
        if index == calls.len() {
            calls.push(Call { callee, is_listed, ..Call::default() });
        }
        calls[index].is_in[side] = true;
    }
}
