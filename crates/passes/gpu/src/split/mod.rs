//! Divides an AMDGPU module into parts that can be compiled apart, as `llvm-split` does.
//!
//! The roots of the call [`Graph`] are gathered into clusters, a search deals the clusters out, and
//! each part is a copy of the module in which other parts' functions are only declared.

mod cluster;
mod extract;
mod graph;
mod search;

use wavepass_analysis::calls::is_address_taken;
use wavepass_ir::{Alias, Arrange, Function, Global, Linkage, Module, Visibility};
use wavepass_pipeline::{Message, Options, Switch};
use wavepass_target::Amdgcn;

pub use self::cluster::Cluster;
pub use self::extract::extract;
pub use self::graph::{Graph, Node, NodeId};
pub use self::search::Choice;
use self::search::Limits;

const MAX_DEPTH: Switch = Switch::count(
    "amdgpu-module-splitting-max-depth",
    "How many times the search tries two parts for a cluster (8, at most 16)",
);
const LARGE_THRESHOLD: Switch = Switch::real(
    "amdgpu-module-splitting-large-threshold",
    "Past that depth, the multiple of an even share that makes a cluster large (2; 0 for none)",
);
const MERGE_THRESHOLD: Switch = Switch::real(
    "amdgpu-module-splitting-merge-threshold",
    "The overlap at which a large cluster joins a part (0.7)",
);
const KEEP_VARIABLES_LOCAL: Switch = Switch::flag(
    "amdgpu-module-splitting-no-externalize-globals",
    "Copy local variables into the parts that use them",
);
const KEEP_FUNCTIONS_LOCAL: Switch = Switch::flag(
    "amdgpu-module-splitting-no-externalize-address-taken",
    "Leave local functions local even if their address is taken",
);
const IGNORE_CALLEES: Switch = Switch::flag(
    "wavepass-ignore-callees",
    "Treat calls with !callees as plain indirect calls, as LLVM did before PR 108802",
)
.departing();

pub const SWITCHES: &[&Switch] = &[
    &MAX_DEPTH,
    &LARGE_THRESHOLD,
    &MERGE_THRESHOLD,
    &KEEP_VARIABLES_LOCAL,
    &KEEP_FUNCTIONS_LOCAL,
    &IGNORE_CALLEES,
];

/// Which functions go where.
pub struct Plan {
    pub graph: Graph,
    /// In the order in which they are placed.
    pub clusters: Vec<Cluster>,
    /// One for each cluster.
    pub choices: Vec<Choice>,
    /// Those that are not empty, by number.
    pub partitions: Vec<Partition>,
    pub warnings: Vec<Message>,
}

pub struct Partition {
    pub number: u32,
    pub cost: u64,
    /// Each with the caller that pulled it in, which comes earlier.
    pub members: Vec<(NodeId, Option<NodeId>)>,
}

/// Makes visible what parts will share, and deals the functions out to at most `count` partitions.
pub fn plan(
    module: &mut Module,
    count: u32,
    options: &Options,
    processor_of: &dyn Fn(&Module, Function) -> Amdgcn,
) -> Result<Plan, Message> {
    let limits = Limits {
        depth: options.count(&MAX_DEPTH).unwrap_or(8),
        large: options.real(&LARGE_THRESHOLD).unwrap_or(2.0) as f32,
        merge: options.real(&MERGE_THRESHOLD).unwrap_or(0.7) as f32,
    };
    if limits.depth > 16 {
        return Err(Message::new(format!("-{} is at most 16", MAX_DEPTH.name)));
    }
    externalize(module, options);
    let mut warnings = Vec::new();
    let graph = Graph::of(module, !options.flag(&IGNORE_CALLEES), processor_of, &mut warnings);
    let clusters = cluster::gather(&graph);
    let choices = search::best_choices(&graph, &clusters, count, limits)?;
    let partitions = partitions(&graph, &clusters, &choices);
    warnings.extend(lost_functions(module, &graph, &partitions));
    Ok(Plan { graph, clusters, choices, partitions, warnings })
}

fn externalize(m: &mut Module, options: &Options) {
    let mut shared: Vec<Global> = Vec::new();
    if !options.flag(&KEEP_FUNCTIONS_LOCAL) {
        let escapes = |&it: &Function| m.global(it).linkage.is_local() && is_address_taken(m, it);
        shared.extend(m.functions().filter(escapes).map(Global::from));
    }
    if !options.flag(&KEEP_VARIABLES_LOCAL) {
        shared.extend(m.variables().map(Global::from));
    }
    for global in shared {
        if m.global(global).linkage.is_local() {
            m.set_linkage(global, Linkage::External);
            m.set_visibility(global, Visibility::Hidden);
        }
        if !m.has_name(global) {
            m.set_name(global, "__llvmsplit_unnamed");
        }
    }
}

fn partitions(graph: &Graph, clusters: &[Cluster], choices: &[Choice]) -> Vec<Partition> {
    let mut placed: Vec<_> = choices.iter().map(|it| it.partition).zip(clusters).collect();
    placed.arrange_by_key(|&(number, _)| number);
    let groups = placed.chunk_by(|a, b| a.0 == b.0).map(|group| {
        let roots: Vec<NodeId> = group.iter().flat_map(|(_, it)| &it.roots).copied().collect();
        let members = graph.reach(&roots);
        let cost = members.iter().map(|&(node, _)| graph.nodes[node].cost).sum();
        Partition { number: group[0].0, cost, members }
    });
    groups.collect()
}

fn lost_functions(m: &Module, graph: &Graph, partitions: &[Partition]) -> Vec<Message> {
    let mut is_placed = vec![false; graph.nodes.len()];
    partitions.iter().flat_map(|it| &it.members).for_each(|&(node, _)| is_placed[node] = true);
    let lost = graph.nodes.iter().zip(is_placed).filter(|(_, is_placed)| !is_placed);
    let warn = |function: Function| {
        Message::new(format!("{} is defined in no part", quoted(m, function)))
            .with_hint("as in LLVM 22, a cycle of calls is lost unless something outside calls it")
            .at(m.origin(function))
    };
    lost.map(|(node, _)| warn(node.function)).collect()
}

/// The warning for an alias that no part kept, if other modules could have used it.
pub fn lost_alias(m: &Module, alias: Alias) -> Option<Message> {
    (!m.global(alias).linkage.is_local()).then(|| {
        Message::new(format!("the alias {} is in no part", quoted(m, alias)))
            .with_hint("as in LLVM 22, a part keeps only the aliases that it uses")
            .at(m.origin(alias))
    })
}

fn quoted(m: &Module, global: impl Into<Global>) -> String {
    format!("'@{}'", String::from_utf8_lossy(m.name(global.into())))
}
