//! Weights for the blocks that are seldom run, and for those that lead only there.

use rustc_hash::FxHashMap;
use wavepass_ir::{
    AttrKind, Block, DomTree, Intrinsic, Module, Op, PostDomTree, strongly_connected,
};

use crate::{Cycle, Loops};

/// The weight of a block of which nothing is known.
pub(super) const USUAL: u64 = 0xf_ffff;
const COLD: u64 = 0xffff;

/// The cycle that a block is in.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Home {
    None,
    Loop(Cycle),
    /// An irreducible cycle, by its index.
    Tangle(usize),
}

pub(super) struct Coldness<'a> {
    m: &'a Module,
    loops: &'a Loops,
    dominators: &'a DomTree,
    post: &'a PostDomTree,
    tangles: Vec<Vec<Block>>,
    tangle_of: FxHashMap<Block, usize>,
    of_block: FxHashMap<Block, u64>,
    of_home: FxHashMap<Home, u64>,
    pending_blocks: Vec<Block>,
    /// Blocks that stand for the cycles that they leave.
    pending_homes: Vec<Block>,
}

impl<'a> Coldness<'a> {
    /// `order` is the reverse postorder.
    pub fn new(
        m: &'a Module,
        order: &[Block],
        loops: &'a Loops,
        dominators: &'a DomTree,
        post: &'a PostDomTree,
    ) -> Self {
        let mut tangles = strongly_connected(&order[..1], &|block| m.successors(block).collect());
        tangles.retain(|blocks| blocks.len() > 1);
        let mut tangle_of = FxHashMap::default();
        for (index, blocks) in tangles.iter().enumerate() {
            tangle_of.extend(blocks.iter().map(|&block| (block, index)));
        }
        let (of_block, of_home, pending_blocks, pending_homes) = Default::default();
        let mut this = Coldness {
            m,
            loops,
            dominators,
            post,
            tangles,
            tangle_of,
            of_block,
            of_home,
            pending_blocks,
            pending_homes,
        };
        for &block in order {
            if let Some(weight) = own_weight(m, block) {
                this.spread(block, weight);
            }
        }
        while !(this.pending_homes.is_empty() && this.pending_blocks.is_empty()) {
            while let Some(block) = this.pending_homes.pop() {
                this.weigh_home(block);
            }
            while let Some(block) = this.pending_blocks.pop() {
                if !this.of_block.contains_key(&block)
                    && let Some(weight) = this.heaviest(block, &mut m.successors(block))
                {
                    this.spread(block, weight);
                }
            }
        }
        this
    }

    fn home(&self, block: Block) -> Home {
        match self.loops.innermost(block) {
            Some(cycle) => Home::Loop(cycle),
            None => self.tangle_of.get(&block).map_or(Home::None, |&index| Home::Tangle(index)),
        }
    }

    /// Whether going from `from` to `to` leaves a cycle.
    pub fn leaves(&self, from: Block, to: Block) -> bool {
        match self.home(from) {
            Home::None => false,
            Home::Loop(cycle) => !self.loops.contains(cycle, to),
            tangle => tangle != self.home(to),
        }
    }

    pub fn of_edge(&self, from: Block, to: Block) -> Option<u64> {
        match self.leaves(to, from) {
            true => self.of_home.get(&self.home(to)).copied(),
            false => self.of_block.get(&to).copied(),
        }
    }

    /// `None` unless all are known.
    fn heaviest(&self, from: Block, targets: &mut dyn Iterator<Item = Block>) -> Option<u64> {
        let mut heaviest = None;
        for to in targets {
            heaviest = heaviest.max(Some(self.of_edge(from, to)?));
        }
        heaviest
    }

    /// Gives `weight` to `block`, and to the blocks before it that run exactly as often.
    fn spread(&mut self, block: Block, weight: u64) {
        let (m, dominators) = (self.m, self.dominators);
        if !dominators.is_reachable(block) {
            return;
        }
        for above in std::iter::successors(Some(block), |&it| dominators.idom(it)) {
            if !self.post.dominates(block, above) {
                return;
            }
            if self.leaves(above, block) {
                self.pending_homes.push(above);
            } else if !self.leaves(block, above) {
                if self.of_block.contains_key(&above) {
                    return;
                }
                self.of_block.insert(above, weight);
                for from in m.predecessors(above) {
                    match self.leaves(from, above) {
                        true => self.pending_homes.push(from),
                        false => self.pending_blocks.push(from),
                    }
                }
            }
        }
    }

    /// A cycle is as cold as its warmest exit.
    fn weigh_home(&mut self, member: Block) {
        let (m, home) = (self.m, self.home(member));
        let (weight, entering): (_, Vec<Block>) = match home {
            _ if self.of_home.contains_key(&home) => return,
            Home::None => return,
            Home::Loop(cycle) => (
                self.heaviest(member, &mut self.loops.exit_targets(m, cycle)),
                m.predecessors(self.loops.header(cycle)).collect(),
            ),
            Home::Tangle(index) => {
                let is_outside = |block: Block| self.tangle_of.get(&block) != Some(&index);
                let blocks = self.tangles[index].iter().copied();
                let targets = blocks.clone().flat_map(|block| m.successors(block));
                (
                    self.heaviest(member, &mut targets.filter(|&to| is_outside(to))),
                    blocks.filter(|&block| m.predecessors(block).any(is_outside)).collect(),
                )
            }
        };
        if let Some(weight) = weight {
            self.of_home.insert(home, weight.max(1));
            self.pending_blocks.extend(entering);
        }
    }
}

fn own_weight(m: &Module, block: Block) -> Option<u64> {
    let calls = |kind| {
        m.insts(block).any(|inst| matches!(m[inst].op, Op::Call(_)) && m.call_has_attr(inst, kind))
    };
    let last = m.terminator(block);
    let gives_up = m[last].op == Op::Ret
        && m.prev_inst(last).and_then(|call| m.called_intrinsic(call))
            == Some(Intrinsic::EXPERIMENTAL_DEOPTIMIZE);
    if m[last].op == Op::Unreachable || gives_up {
        return Some(calls(AttrKind::NoReturn).into());
    }
    if m.is_eh_pad(block) { Some(1) } else { calls(AttrKind::Cold).then_some(COLD) }
}
