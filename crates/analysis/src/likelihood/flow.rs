//! Pours one unit through the graph, and sees how much of it passes each block.
//!
//! Cycles are solved from the inside out. A solved cycle is *closed*: to what is around it, it is one
//! node with its exits for successors. How much comes back to its headers gives its trip count.

use wavepass_ir::{Arrange, Block, Module, Visit, strongly_connected};

use super::numbers::Wide;
use super::{BranchProbabilities, Probability};
use crate::Loops;

/// A block, by its place in reverse postorder.
type Node = usize;
/// A share of the unit, which is `u64::MAX`.
type Mass = u64;
/// An index into [`Flow::rings`]; `None` is the whole function.
type Scope = Option<usize>;

/// A loop, or an irreducible cycle, which has several headers.
#[derive(Default)]
struct Ring {
    parent: Scope,
    /// The headers, then the other members. A nested ring is listed by its first header.
    nodes: Vec<Node>,
    /// What comes back to each header.
    returning: Vec<Mass>,
    exits: Vec<(Node, Mass)>,
    /// What enters it from its parent.
    mass: Mass,
    is_closed: bool,
}

impl Ring {
    fn headers(&self) -> &[Node] {
        &self.nodes[..self.returning.len()]
    }

    /// A loop that is never left counts as 4096 trips.
    fn trips(&self) -> Wide {
        match !self.returning.iter().fold(0, |sum: Mass, &mass| sum.saturating_add(mass)) {
            0 => Wide::new(1, 12),
            leaving => Wide::new(1, 0).over(fraction(leaving)),
        }
    }
}

struct Flow {
    edges: Vec<Vec<(Node, u64)>>,
    masses: Vec<Mass>,
    innermost: Vec<Scope>,
    rings: Vec<Ring>,
    /// The rings in the order in which they were closed.
    closed: Vec<usize>,
}

/// The frequency of each block of `order`, which is the reverse postorder, if the entry's is 1.
pub(super) fn relative_frequencies(
    m: &Module,
    order: &[Block],
    loops: &Loops,
    probabilities: &BranchProbabilities,
) -> Vec<Wide> {
    let mut flow = Flow::new(m, order, loops, probabilities);
    for scope in (0..flow.rings.len()).rev().map(Some).chain([None]) {
        if !flow.solve(scope) {
            flow.close_tangles(scope);
            flow.solve(scope);
        }
    }
    flow.open()
}

impl Flow {
    fn new(m: &Module, order: &[Block], loops: &Loops, shares: &BranchProbabilities) -> Flow {
        let limit = m.function_of(order[0]).map_or(0, |function| m.block_number_limit(function));
        let mut node_of = vec![0; limit];
        order.iter().enumerate().for_each(|(node, &block)| node_of[m.block_number(block)] = node);
        let node = |block| node_of[m.block_number(block)];
        let edges = order.iter().map(|&from| {
            let weight = |index| u64::from(shares.of_successor(m, from, index).0);
            m.successors(from).enumerate().map(|(index, to)| (node(to), weight(index))).collect()
        });
        let (mut innermost, mut rings) = (vec![None; order.len()], Vec::<Ring>::new());
        for cycle in loops.walk(loops.tops().iter().copied()).filter_map(Visit::entered) {
            let parent = loops.parent(cycle).and_then(|it| innermost[node(loops.header(it))]);
            let header = node(loops.header(cycle));
            innermost[header] = Some(rings.len());
            rings.push(Ring { parent, nodes: vec![header], returning: vec![0], ..Ring::default() });
        }
        for (member, &block) in order.iter().enumerate() {
            let around = match innermost[member] {
                Some(headed) => rings[headed].parent,
                None => {
                    let header = loops.innermost(block).map(|cycle| node(loops.header(cycle)));
                    innermost[member] = header.and_then(|header| innermost[header]);
                    innermost[member]
                }
            };
            around.into_iter().for_each(|ring| rings[ring].nodes.push(member));
        }
        let masses = vec![0; order.len()];
        Flow { edges: edges.collect(), masses, innermost, rings, closed: Vec::new() }
    }

    fn heads(&self, node: Node, scope: Scope) -> bool {
        scope.is_some_and(|ring| self.rings[ring].headers().binary_search(&node).is_ok())
    }

    /// The rings that `node` heads, from the inside: at most a loop and an irreducible cycle.
    fn headed(&self, node: Node) -> impl Iterator<Item = usize> {
        let rings = std::iter::successors(self.innermost[node], |&ring| self.rings[ring].parent);
        rings.take(2).take_while(move |&ring| self.heads(node, Some(ring)))
    }

    /// The innermost ring that holds `node` and that it does not head.
    fn around(&self, node: Node) -> Scope {
        self.headed(node).last().map_or(self.innermost[node], |ring| self.rings[ring].parent)
    }

    /// The outermost closed ring that holds `node`.
    fn closed_around(&self, node: Node) -> Scope {
        let rings = std::iter::successors(self.innermost[node], |&ring| self.rings[ring].parent);
        rings.take_while(|&ring| self.rings[ring].is_closed).last()
    }

    /// What stands for `node` now.
    fn proxy(&self, node: Node) -> Node {
        self.closed_around(node).map_or(node, |ring| self.rings[ring].nodes[0])
    }

    fn mass(&mut self, node: Node) -> &mut Mass {
        match self.headed(node).take_while(|&ring| self.rings[ring].is_closed).last() {
            Some(ring) => &mut self.rings[ring].mass,
            None => &mut self.masses[node],
        }
    }

    fn members(&self, scope: Scope) -> Vec<Node> {
        match scope {
            Some(ring) => self.rings[ring].nodes.clone(),
            None => (0..self.edges.len()).filter(|&node| self.proxy(node) == node).collect(),
        }
    }

    fn successors(&self, node: Node) -> &[(Node, u64)] {
        self.closed_around(node).map_or(&self.edges[node], |ring| &self.rings[ring].exits)
    }

    /// False if an irreducible cycle is in the way.
    fn solve(&mut self, scope: Scope) -> bool {
        let headers = scope.map_or(&[0][..], |ring| self.rings[ring].headers()).to_vec();
        self.fill(headers.iter().map(|&header| (header, 1)).collect());
        if !self.members(scope).into_iter().all(|node| self.pour(node, scope)) {
            return false;
        }
        let Some(ring) = scope else { return true };
        if headers.len() > 1 {
            let returning = headers.into_iter().zip(self.rings[ring].returning.iter().copied());
            self.fill(returning.filter(|&(_, mass)| mass > 0).collect());
        }
        self.rings[ring].is_closed = true;
        self.closed.push(ring);
        true
    }

    fn fill(&mut self, weights: Vec<(Node, u64)>) {
        split(Mass::MAX, weights).into_iter().for_each(|(node, mass)| *self.mass(node) = mass);
    }

    /// Hands the mass of `from` on. False at an edge back to what is no header.
    fn pour(&mut self, from: Node, scope: Scope) -> bool {
        let targets = self.successors(from).iter();
        let weights = targets.map(|&(to, weight)| (self.proxy(to), weight.max(1))).collect();
        for (to, mass) in split(*self.mass(from), weights) {
            let header = scope.and_then(|ring| self.rings[ring].headers().binary_search(&to).ok());
            let total = match (scope, header) {
                (Some(ring), Some(header)) => &mut self.rings[ring].returning[header],
                (Some(ring), None) if self.around(to) != scope => {
                    self.rings[ring].exits.push((to, mass));
                    continue;
                }
                _ if to < from && !self.heads(from, scope) => return false,
                _ => self.mass(to),
            };
            *total = total.saturating_add(mass);
        }
        true
    }

    /// Makes a closed ring of each irreducible cycle in `scope`, and empties the rest.
    fn close_tangles(&mut self, scope: Scope) {
        let members = self.members(scope);
        members.iter().for_each(|&node| *self.mass(node) = 0);
        let onward = |from: Node| -> Vec<Node> {
            let targets = self.successors(from).iter().map(|&(to, _)| to);
            targets.filter(|to| *to != members[0] && members.binary_search(to).is_ok()).collect()
        };
        let mut sources = vec![Vec::new(); self.edges.len()];
        for &from in &members {
            onward(from).into_iter().for_each(|to| sources[to].push(from));
        }
        for mut tangle in strongly_connected(&members[..1], &onward) {
            if tangle.len() > 1 {
                tangle.arrange_by_key(|&node| node);
                let ring = self.add_tangle(tangle, &sources, scope);
                self.solve(Some(ring));
            }
        }
        if let Some(ring) = scope {
            let nodes = members.into_iter().filter(|&node| self.proxy(node) == node).collect();
            let ring = &mut self.rings[ring];
            (ring.nodes, ring.returning, ring.exits) = (nodes, vec![0], Vec::new());
        }
    }

    /// Its headers are its entries, and the targets of the back edges that come from no entry.
    fn add_tangle(&mut self, members: Vec<Node>, sources: &[Vec<Node>], parent: Scope) -> usize {
        let is_entry =
            |node: Node| sources[node].iter().any(|from| members.binary_search(from).is_err());
        let (mut nodes, others): (Vec<Node>, Vec<Node>) = members.iter().partition(|&&node| {
            is_entry(node) || sources[node].iter().any(|&from| from >= node && !is_entry(from))
        });
        let (ring, returning) = (self.rings.len(), vec![0; nodes.len()]);
        nodes.extend(others);
        for &node in &nodes {
            match self.innermost[node].filter(|_| self.heads(node, self.innermost[node])) {
                Some(headed) => self.rings[headed].parent = Some(ring),
                None => self.innermost[node] = Some(ring),
            }
        }
        self.rings.push(Ring { parent, nodes, returning, ..Ring::default() });
        ring
    }

    /// Multiplies the masses by the trips of the rings around them.
    fn open(mut self) -> Vec<Wide> {
        let mut frequencies: Vec<Wide> = self.masses.iter().map(|&mass| fraction(mass)).collect();
        let mut factors: Vec<Wide> = self.rings.iter().map(Ring::trips).collect();
        while let Some(ring) = self.closed.pop() {
            let factor = factors[ring].times(fraction(self.rings[ring].mass));
            self.rings[ring].is_closed = false;
            for &node in &self.rings[ring].nodes {
                let scaled = match self.closed_around(node) {
                    Some(inner) => &mut factors[inner],
                    None => &mut frequencies[node],
                };
                *scaled = factor.times(*scaled);
            }
        }
        frequencies
    }
}

fn fraction(mass: Mass) -> Wide {
    Wide::new(u128::from(mass) + 1, -64)
}

/// Shares `mass` out by weight. What rounding takes from one node goes to the later ones.
fn split(mut mass: Mass, mut weights: Vec<(Node, u64)>) -> Vec<(Node, Mass)> {
    let sum = weights.iter().try_fold(0u64, |sum, &(_, weight)| sum.checked_add(weight));
    weights.arrange_by_key(|&(node, _)| node);
    weights.dedup_by(|(node, weight), (kept, total)| {
        *total = total.saturating_add(if node == kept { *weight } else { 0 });
        node == kept
    });
    if sum.is_none_or(|sum| sum > u32::MAX.into()) {
        let shift = 33 - sum.map_or(0, u64::leading_zeros);
        for (_, weight) in &mut weights {
            *weight = ((*weight >> shift) + (*weight >> (shift - 1) & 1)).max(1);
        }
    }
    let mut left: u64 = weights.iter().map(|&(_, weight)| weight).sum();
    for (_, weight) in &mut weights {
        let share = Probability::new(*weight, left).of(mass);
        (left, mass, *weight) = (left - *weight, mass - share, share);
    }
    weights
}
