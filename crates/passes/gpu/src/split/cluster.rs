//! Gathers the roots that must share a part, because they reach a function that cannot be copied.

use std::cmp::Reverse;
use wavepass_ir::Arrange;

use super::graph::{Graph, NodeId};

pub struct Cluster {
    pub roots: Vec<NodeId>,
    /// The roots and all that they reach.
    pub(super) nodes: Vec<NodeId>,
    pub cost: u64,
    /// The cost without the roots: what another part could have in common with it.
    pub(super) callee_cost: u64,
}

/// The clusters, largest first.
pub(super) fn gather(graph: &Graph) -> Vec<Cluster> {
    let mut classes = Classes { parents: vec![None; graph.nodes.len()], joined: Vec::new() };
    for root in graph.roots() {
        let leader = classes.leader(root);
        for (node, _) in graph.reach(&[root]) {
            if !graph.nodes[node].is_copyable {
                let other = classes.leader(node);
                classes.parents[other] = Some(leader);
            }
        }
    }
    let mut roots_by_leader = vec![Vec::new(); graph.nodes.len()];
    graph.roots().for_each(|root| roots_by_leader[classes.leader(root)].push(root));
    let groups = classes.joined.iter().map(|&node| std::mem::take(&mut roots_by_leader[node]));
    let mut clusters: Vec<_> =
        groups.filter(|it| !it.is_empty()).map(|it| cluster(graph, it)).collect();
    clusters.arrange_by_key(|it| {
        Reverse((it.cost, it.callee_cost, it.nodes.len() - it.roots.len(), it.nodes.len()))
    });
    clusters
}

fn cluster(graph: &Graph, roots: Vec<NodeId>) -> Cluster {
    let nodes: Vec<NodeId> = graph.reach(&roots).into_iter().map(|(node, _)| node).collect();
    let cost_of = |nodes: &[NodeId]| nodes.iter().map(|&it| graph.nodes[it].cost).sum::<u64>();
    Cluster { cost: cost_of(&nodes), callee_cost: cost_of(&nodes) - cost_of(&roots), roots, nodes }
}

/// A union-find. The order in which leaders joined it breaks ties between clusters.
struct Classes {
    parents: Vec<Option<NodeId>>,
    joined: Vec<NodeId>,
}

impl Classes {
    fn leader(&mut self, mut node: NodeId) -> NodeId {
        if self.parents[node].is_none() {
            self.parents[node] = Some(node);
            self.joined.push(node);
        }
        while let Some(parent) = self.parents[node].filter(|&parent| parent != node) {
            self.parents[node] = self.parents[parent];
            node = parent;
        }
        node
    }
}
