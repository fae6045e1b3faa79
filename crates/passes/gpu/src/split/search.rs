//! Deals clusters out to partitions, trying both ways where balance and sharing pull apart.

use wavepass_pipeline::Message;

use super::cluster::Cluster;
use super::graph::Graph;

/// LLVM's search goes on branching past its depth for large clusters, and so can be exponential.
const MAX_PROPOSALS: u32 = 1 << 18;

#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub depth: u32,
    pub large: f32,
    pub merge: f32,
}

/// Where one cluster goes.
#[derive(Clone, Copy)]
pub struct Choice {
    pub partition: u32,
    /// If not, it is the partition that has the most in common with the cluster.
    pub is_cheapest: bool,
    pub shared_cost: u64,
}

/// One choice for each cluster.
pub(super) fn best_choices(
    graph: &Graph,
    clusters: &[Cluster],
    count: u32,
    limits: Limits,
) -> Result<Vec<Choice>, Message> {
    // Ties go to the highest number, so with more partitions than clusters the lowest stay empty.
    let usable = count.min(clusters.len() as u32);
    let share = graph.cost / u64::from(count);
    let large_cost =
        if limits.large == 0.0 { u64::MAX } else { (share as f32 * limits.large) as u64 };
    let mut search = Search {
        graph,
        clusters,
        limits,
        large_cost,
        costs: vec![0; usable as usize],
        holders: vec![Vec::new(); graph.nodes.len()],
        choices: Vec::new(),
    };
    let mut choices = search.run().ok_or_else(|| {
        Message::new(format!("the search is past the limit of {MAX_PROPOSALS} proposals"))
            .with_hint("-amdgpu-module-splitting-large-threshold=0 keeps it within its depth")
    })?;
    choices.iter_mut().for_each(|choice| choice.partition += count - usable);
    Ok(choices)
}

struct Search<'a> {
    graph: &'a Graph,
    clusters: &'a [Cluster],
    limits: Limits,
    large_cost: u64,
    /// By partition.
    costs: Vec<u64>,
    /// By node: each partition that has it, and the cluster that brought it there.
    holders: Vec<Vec<(u32, usize)>>,
    /// For the clusters placed so far.
    choices: Vec<Choice>,
}

impl Search<'_> {
    fn run(&mut self) -> Option<Vec<Choice>> {
        let mut best: Option<((u64, u64), Vec<Choice>)> = None;
        let (mut untried, mut depth) = (Vec::new(), 0);
        for _ in 0..MAX_PROPOSALS {
            while let Some(cluster) = self.clusters.get(self.choices.len()) {
                let (first, second) = self.candidates(cluster, depth);
                if let Some(second) = second {
                    depth += 1;
                    untried.push((self.choices.len(), depth, second));
                }
                self.place(first);
            }
            let score = self.score();
            if best.as_ref().is_none_or(|(lowest, _)| score < *lowest) {
                best = Some((score, self.choices.clone()));
            }
            let Some((placed, then, choice)) = untried.pop() else { return best.map(|it| it.1) };
            self.undo_to(placed);
            self.place(choice);
            depth = then;
        }
        None
    }

    fn candidates(&self, cluster: &Cluster, depth: u32) -> (Choice, Option<Choice>) {
        let mut shared = vec![0; self.costs.len()];
        for &node in &cluster.nodes {
            for &(partition, _) in &self.holders[node] {
                shared[partition as usize] += self.graph.nodes[node].cost;
            }
        }
        let partitions = || 0..self.costs.len();
        let cheapest = partitions().rev().min_by_key(|&it| self.costs[it]).unwrap_or(0);
        let closest = partitions().max_by_key(|&it| shared[it]).unwrap_or(0);
        let choice = |partition: usize| Choice {
            partition: partition as u32,
            is_cheapest: partition == cheapest,
            shared_cost: shared[partition],
        };
        let is_deep = depth >= self.limits.depth;
        let overlap = shared[closest] as f64 / cluster.callee_cost as f64;
        if shared[closest] == 0
            || closest == cheapest
            || is_deep && cluster.callee_cost <= self.large_cost
        {
            (choice(cheapest), None)
        } else if is_deep && overlap > f64::from(self.limits.merge) {
            (choice(closest), None)
        } else {
            (choice(cheapest), Some(choice(closest)))
        }
    }

    fn place(&mut self, choice: Choice) {
        let index = self.choices.len();
        for &node in &self.clusters[index].nodes {
            if self.holders[node].iter().all(|&(partition, _)| partition != choice.partition) {
                self.holders[node].push((choice.partition, index));
            }
        }
        self.costs[choice.partition as usize] += self.clusters[index].cost - choice.shared_cost;
        self.choices.push(choice);
    }

    fn undo_to(&mut self, placed: usize) {
        for (offset, choice) in self.choices.drain(placed..).enumerate().rev() {
            let cluster = &self.clusters[placed + offset];
            for &node in &cluster.nodes {
                self.holders[node].pop_if(|(_, bringer)| *bringer == placed + offset);
            }
            self.costs[choice.partition as usize] -= cluster.cost - choice.shared_cost;
        }
    }

    /// The largest partition, then all together, as whole percentages of the module.
    fn score(&self) -> (u64, u64) {
        let percent = |cost: u64| (cost as f64 / self.graph.cost as f64 * 100.0).ceil() as u64;
        (percent(self.costs.iter().copied().max().unwrap_or(0)), percent(self.costs.iter().sum()))
    }
}
