//! Finds immediate dominators with the Semi-NCA algorithm (Georgiadis, 2005).

use rustc_hash::FxHashMap;

use crate::Block;

/// The blocks that a depth-first search reaches, numbered from 1 in preorder. Number 0 is an
/// imaginary block with an edge to each root.
pub(super) struct Search {
    pub blocks: Vec<Option<Block>>,
    pub numbers: FxHashMap<Block, u32>,
    parents: Vec<u32>,
    /// Every edge that the search met, as `(to, from)`.
    edges: Vec<(u32, u32)>,
}

impl Search {
    pub fn new() -> Self {
        let numbers = FxHashMap::default();
        Self { blocks: vec![None], numbers, parents: vec![0], edges: Vec::new() }
    }

    /// Numbers what `root` reaches. `push_next` appends a block's neighbours, the one to visit
    /// first last.
    pub fn extend(&mut self, root: Block, mut push_next: impl FnMut(Block, &mut Vec<Block>)) {
        let mut pending = vec![(root, 0)];
        let mut next = Vec::new();
        while let Some((block, from)) = pending.pop() {
            let fresh = self.blocks.len() as u32;
            let number = *self.numbers.entry(block).or_insert(fresh);
            if number != fresh {
                self.edges.push((number, from));
                continue;
            }
            self.blocks.push(Some(block));
            self.parents.push(from);
            push_next(block, &mut next);
            pending.extend(next.drain(..).map(|neighbour| (neighbour, number)));
        }
    }

    /// The immediate dominator of each number.
    pub fn immediate_dominators(&mut self) -> Vec<u32> {
        let semis = self.semidominators();
        let mut idoms = std::mem::take(&mut self.parents);
        for node in 1..idoms.len() {
            let mut candidate = idoms[node];
            while candidate > semis[node] {
                candidate = idoms[candidate as usize];
            }
            idoms[node] = candidate;
        }
        idoms
    }

    fn semidominators(&mut self) -> Vec<u32> {
        self.edges.sort_unstable();
        let mut semis = self.parents.clone();
        let mut forest =
            Forest { ancestors: self.parents.clone(), least: semis.clone(), path: Vec::new() };
        for &(to, from) in self.edges.iter().rev() {
            let through = if from <= to { from } else { forest.least_on_path(from, to) };
            semis[to as usize] = semis[to as usize].min(through);
            forest.least[to as usize] = semis[to as usize];
        }
        semis
    }
}

/// The search tree, with path compression.
struct Forest {
    ancestors: Vec<u32>,
    /// The least semidominator from a node up to, but not including, its entry in `ancestors`.
    least: Vec<u32>,
    path: Vec<usize>,
}

impl Forest {
    /// The least semidominator among `node` and its ancestors numbered above `floor`.
    fn least_on_path(&mut self, node: u32, floor: u32) -> u32 {
        let mut top = node as usize;
        while self.ancestors[top] > floor {
            self.path.push(top);
            top = self.ancestors[top] as usize;
        }
        while let Some(below) = self.path.pop() {
            self.least[below] = self.least[below].min(self.least[top]);
            self.ancestors[below] = self.ancestors[top];
            top = below;
        }
        self.least[node as usize]
    }
}
