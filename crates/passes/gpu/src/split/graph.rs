//! The call graph that splitting works on, with the cost of each function.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use wavepass_analysis::calls::{Callee, call_sites, is_idle_mention};
use wavepass_ir::{AttrKind, Function, Inst, Linkage, Module, Value};
use wavepass_pipeline::Message;
use wavepass_target::{Amdgcn, CostKind, Subtarget, is_amdgpu_entry_point};

use super::quoted;

/// A position in [`Graph::nodes`].
pub type NodeId = usize;

type Functions = IndexSet<Function, FxBuildHasher>;

pub struct Graph {
    /// In order of first mention: each definition, then its callees.
    pub nodes: Vec<Node>,
    /// What a call with an unknown target may reach, in module order.
    pub indirect_targets: Vec<NodeId>,
    pub cost: u64,
}

pub struct Node {
    pub function: Function,
    pub cost: u64,
    pub is_entry_point: bool,
    pub is_copyable: bool,
    /// An entry point, or a function that has no direct caller and that no entry point reaches.
    pub is_root: bool,
    /// Those called by name, then those that only `!callees` lists.
    pub callees: Vec<NodeId>,
    pub called_by_name: usize,
    pub calls_unknown: bool,
}

impl Graph {
    pub(super) fn of(
        m: &Module,
        trusts_lists: bool,
        processor_of: &dyn Fn(&Module, Function) -> Amdgcn,
        warnings: &mut Vec<Message>,
    ) -> Graph {
        let mut order = Functions::default();
        let mut calls = FxHashMap::default();
        for function in m.definitions() {
            let own = Calls::of(m, function, trusts_lists, warnings);
            order.insert(function);
            order.extend(&own.callees);
            calls.insert(function, own);
        }
        let id = |function: &Function| order.get_index_of(function);
        let mut estimated = None;
        let nodes = order.iter().map(|&function| {
            let (own, is_entry_point) =
                (&calls[&function], is_amdgpu_entry_point(m[function].conv));
            Node {
                function,
                cost: code_size(m, function, processor_of(m, function), &mut estimated),
                is_entry_point,
                is_copyable: !is_entry_point && has_copyable_linkage(m, function),
                is_root: is_entry_point,
                callees: own.callees.iter().filter_map(id).collect(),
                called_by_name: own.by_name,
                calls_unknown: own.unknown,
            }
        });
        let nodes: Vec<Node> = nodes.collect();
        warnings.extend(estimated.map(|inst| {
            Message::new(
                "the cost of this instruction is an estimate, so the parts may differ from LLVM's",
            )
            .at(m[inst].origin)
        }));
        let targets = m.definitions().filter(|&it| may_be_called_indirectly(m, it));
        let indirect_targets = targets.filter_map(|it| id(&it)).collect();
        let mut graph =
            Graph { cost: nodes.iter().map(|it| it.cost).sum(), nodes, indirect_targets };
        graph.mark_uncalled_roots();
        graph
    }

    fn mark_uncalled_roots(&mut self) {
        let entry_points: Vec<_> = self.roots().collect();
        let mut is_needed = vec![false; self.nodes.len()];
        let called = self.nodes.iter().flat_map(|node| &node.callees).copied();
        let reached = self.reach(&entry_points).into_iter().map(|(node, _)| node);
        called.chain(reached).for_each(|node| is_needed[node] = true);
        self.nodes.iter_mut().zip(is_needed).for_each(|(node, needed)| node.is_root |= !needed);
    }

    pub fn roots(&self) -> impl Iterator<Item = NodeId> {
        (0..self.nodes.len()).filter(|&id| self.nodes[id].is_root)
    }

    /// All that `roots` depend on, themselves included, each with the caller that it was first
    /// reached from. Unknown calls count only on the way from an entry point.
    pub fn reach(&self, roots: &[NodeId]) -> Vec<(NodeId, Option<NodeId>)> {
        let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
        for from_entry_points in [true, false] {
            let (mut next, mut follows_unknown) = (found.len(), from_entry_points);
            let starts =
                roots.iter().filter(|&&it| self.nodes[it].is_entry_point == from_entry_points);
            found.extend(starts.filter(|&&root| seen.insert(root)).map(|&root| (root, None)));
            while let Some(&(caller, _)) = found.get(next) {
                next += 1;
                let node = &self.nodes[caller];
                let opens_all = node.calls_unknown && std::mem::take(&mut follows_unknown);
                let unknown = if opens_all { &self.indirect_targets[..] } else { &[] };
                let new = node.callees.iter().chain(unknown).filter(|&&it| seen.insert(it));
                found.extend(new.map(|&callee| (callee, Some(caller))));
            }
        }
        found
    }
}

/// The definitions that one function calls.
struct Calls {
    callees: Functions,
    by_name: usize,
    unknown: bool,
}

impl Calls {
    fn of(
        m: &Module,
        function: Function,
        trusts_lists: bool,
        warnings: &mut Vec<Message>,
    ) -> Calls {
        let (mut callees, mut listed) = (Functions::default(), Some(Vec::new()));
        for (call, callee) in call_sites(m, function) {
            match (callee, &mut listed) {
                (Callee::Direct(callee), _) => callees.extend(m.has_body(callee).then_some(callee)),
                (Callee::Assembly, _) => {}
                (Callee::Listed(more), Some(all)) if trusts_lists => {
                    all.extend(more.into_iter().map(|it| (it, call)))
                }
                _ => listed = None,
            }
        }
        let by_name = callees.len();
        for &(callee, call) in listed.iter().flatten() {
            if m.has_body(callee) {
                callees.insert(callee);
            } else {
                let text = format!("!callees lists {}, which is only declared", quoted(m, callee));
                let hint = "it costs nothing here; LLVM 22 gives it an arbitrary cost";
                warnings.push(Message::new(text).with_hint(hint).at(m[call].origin));
            }
        }
        Calls { callees, by_name, unknown: listed.is_none() }
    }
}

/// `estimated` gets the first instruction whose cost may not be LLVM's.
fn code_size(m: &Module, function: Function, gpu: Amdgcn, estimated: &mut Option<Inst>) -> u64 {
    let model = Subtarget::Amdgcn(gpu).costs(function, CostKind::CodeSize);
    let costs = m.function_insts(function).map(|inst| {
        let quote = model.quote(m, inst);
        *estimated = estimated.or(quote.is_estimate.then_some(inst));
        u64::from(quote.cost)
    });
    costs.sum()
}

fn has_copyable_linkage(m: &Module, function: Function) -> bool {
    m.global(function).linkage.is_local() && !m.function_has_attr(function, AttrKind::NoBuiltin)
}

fn may_be_called_indirectly(m: &Module, function: Function) -> bool {
    let escapes = |slot| {
        !(m.is_callee_use(slot) || is_idle_mention(m, slot) || is_in_used_list(m, m.user(slot)))
    };
    !is_amdgpu_entry_point(m[function].conv)
        && (!m.global(function).linkage.is_local() || m.uses(function).any(escapes))
}

fn is_in_used_list(m: &Module, entry: Value) -> bool {
    let list = m.sole_use(entry).filter(|_| m.is_const_expr(entry)).map_or(entry, |it| m.user(it));
    let is_used_list = |user: Value| {
        user.as_variable().is_some_and(|it| m.global(it).linkage == Linkage::Appending)
            && matches!(m.name(user), b"llvm.used" | b"llvm.compiler.used")
    };
    !m.is_unused(list) && m.users(list).all(is_used_list)
}
