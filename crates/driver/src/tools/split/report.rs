//! Turns the plan of a split into report data.

use wavepass_api::{self as api, OutputFile, Placement};
use wavepass_ir::Module;
use wavepass_passes::split::{Choice, Cluster, Node, NodeId, Partition, Plan};

use crate::input::spans::Spans;
use crate::passes::printing::name_of;

/// `files` starts with the parts.
pub(super) fn describe(
    module: &Module,
    plan: &Plan,
    files: &[OutputFile],
    spans: &Spans,
) -> api::Split {
    let mut split = api::Split::default();
    split.cost = plan.graph.cost;
    split.functions = plan.graph.nodes.iter().map(|node| function(module, node, spans)).collect();
    for &target in &plan.graph.indirect_targets {
        split.functions[target].indirectly_callable = true;
    }
    let placed = plan.clusters.iter().zip(&plan.choices);
    split.clusters = placed.map(|(it, choice)| cluster(it, choice, &plan.partitions)).collect();
    split.parts = plan.partitions.iter().zip(files).map(|(it, file)| part(it, file)).collect();
    split
}

fn function(module: &Module, node: &Node, spans: &Spans) -> api::SplitFunction {
    let (by_name, listed) = node.callees.split_at(node.called_by_name);
    let mut function = api::SplitFunction::default();
    function.name = name_of(module, node.function);
    function.cost = node.cost;
    function.entry_point = node.is_entry_point;
    function.copyable = node.is_copyable;
    function.calls = positions(by_name);
    function.listed_callees = positions(listed);
    function.calls_unknown = node.calls_unknown;
    function.span = spans.of_origin(module.origin(node.function));
    function
}

fn cluster(placed: &Cluster, choice: &Choice, partitions: &[Partition]) -> api::Cluster {
    let mut cluster = api::Cluster::default();
    cluster.roots = positions(&placed.roots);
    cluster.cost = placed.cost;
    cluster.part = partitions.partition_point(|it| it.number < choice.partition) as u32;
    cluster.placement =
        if choice.is_cheapest { Placement::Cheapest } else { Placement::MostShared };
    cluster.shared_cost = choice.shared_cost;
    cluster
}

fn part(partition: &Partition, file: &OutputFile) -> api::Part {
    let member = |&(function, caller): &(NodeId, Option<NodeId>)| {
        let mut member = api::Member::default();
        member.function = function as u32;
        member.caller = caller.map(|it| it as u32);
        member
    };
    let mut part = api::Part::default();
    part.file.clone_from(&file.name);
    part.partition = partition.number;
    part.cost = partition.cost;
    part.members = partition.members.iter().map(member).collect();
    part
}

fn positions(nodes: &[NodeId]) -> Vec<u32> {
    nodes.iter().map(|&node| node as u32).collect()
}
