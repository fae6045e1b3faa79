//! The order of blocks in which lanes meet again as early as LLVM's convergence rules allow.
//!
//! A wave always runs the first stage at which lanes wait. The blocks of a cycle lie together, and
//! its back edges lead to a stage after them, so that no lane starts a trip before all have ended
//! the last, and none goes on from an exit before all have left.

use rustc_hash::FxHashMap;
use wavepass_analysis::{Analyses, Cycle, Cycles};
use wavepass_ir::{Block, Function, Module};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Stage {
    Block(Block),
    /// Where lanes wait to go back to this header.
    NextTrip(Block),
}

pub struct Order {
    pub stages: Vec<Stage>,
    positions: FxHashMap<Stage, usize>,
    cycles: std::rc::Rc<Cycles>,
}

#[derive(Clone, Copy)]
enum Member {
    Stage(Stage),
    Cycle(Cycle),
}

impl Order {
    pub fn of(m: &Module, function: Function) -> Self {
        let cycles = Analyses::default().get::<Cycles>(m, function);
        let mut members: FxHashMap<Option<Cycle>, Vec<Member>> = FxHashMap::default();
        for block in m.reverse_postorder(function) {
            let (mut home, mut member) =
                (cycles.innermost(block), Member::Stage(Stage::Block(block)));
            // A cycle takes its place in its parent when its first block comes.
            loop {
                let siblings = members.entry(home).or_default();
                siblings.push(member);
                let Some(cycle) = home.filter(|_| siblings.len() == 1) else { break };
                (home, member) = (cycles.parent(cycle), Member::Cycle(cycle));
            }
        }
        let (mut stages, mut pending) = (Vec::new(), members.remove(&None).unwrap_or_default());
        pending.reverse();
        while let Some(member) = pending.pop() {
            match member {
                Member::Stage(stage) => stages.push(stage),
                Member::Cycle(cycle) => {
                    pending.push(Member::Stage(Stage::NextTrip(cycles.header(cycle))));
                    pending.extend(members.remove(&Some(cycle)).into_iter().flatten().rev());
                }
            }
        }
        Self { positions: stages.iter().copied().zip(0..).collect(), stages, cycles }
    }

    pub fn position(&self, block: Block) -> usize {
        self.positions[&Stage::Block(block)]
    }

    /// Where the lanes that take an edge wait.
    pub fn destination(&self, from: Block, to: Block) -> usize {
        let is_repeated =
            |cycle| self.cycles.header(cycle) == to && self.cycles.contains(cycle, from);
        let goes_back = self.cycles.innermost(to).is_some_and(is_repeated);
        self.positions[&if goes_back { Stage::NextTrip(to) } else { Stage::Block(to) }]
    }
}
