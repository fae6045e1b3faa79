//! Whether a block is sure to be reached once its loop is entered.

use rustc_hash::FxHashSet;
use wavepass_analysis::tracking::Hazards;
use wavepass_analysis::{Cycle, Query, simplify_op};
use wavepass_ir::{Block, Flags, Module, Op, Type, Value, Values, Visit, depth_first};
use wavepass_transform::CfgEditor;

pub(crate) struct FirstTrip<'a> {
    pub m: &'a mut Module,
    pub cfg: &'a CfgEditor,
    pub cycle: Cycle,
    pub preheader: Block,
    /// The instructions that may not go on to the next.
    pub stops: &'a mut Hazards,
}

impl FirstTrip<'_> {
    /// The blocks that may come before `block` on one trip.
    pub fn blocks_before(&self, block: Block) -> Vec<Block> {
        let (m, loops) = (&*self.m, self.cfg.loops());
        let sources = |to: Block| {
            let is_start = to == loops.header(self.cycle);
            m.predecessors(to).filter(move |&it| !is_start && loops.contains(self.cycle, it))
        };
        depth_first(sources(block), sources).filter_map(Visit::entered).collect()
    }

    pub fn reaches(&mut self, block: Block) -> bool {
        let (earlier, header) = (self.blocks_before(block), self.cfg.loops().header(self.cycle));
        let on_the_way: FxHashSet<Block> = earlier.iter().copied().collect();
        let mut strays = Vec::new();
        for from in earlier {
            if self.stops.first_in(self.m, from).is_some()
                || self.m.successors(from).any(|it| it == header)
            {
                return false;
            } else if !self.cfg.dominators().dominates(block, from) {
                strays.extend(
                    self.m.successors(from).filter(|it| *it != block && !on_the_way.contains(it)),
                );
            }
        }
        strays.into_iter().all(|it| {
            !self.cfg.loops().contains(self.cycle, it) && self.is_skipped_at_first(it).is_some()
        })
    }

    /// `Some` if the first trip cannot leave for `exit`.
    fn is_skipped_at_first(&mut self, exit: Block) -> Option<()> {
        let (m, loops) = (&mut *self.m, self.cfg.loops());
        let branch = m.terminator(m.single_predecessor(exit)?);
        let (mut condition, yes, _) = m.as_conditional_branch(branch)?;
        if let Some(test) =
            condition.as_inst().filter(|&it| matches!(m[it].op, Op::ICmp(_) | Op::FCmp(_)))
        {
            let (op, mut operands) = (m[test].op, Values::from_slice(m.operands(test)));
            let in_header =
                |value| m.as_phi(value).filter(|&it| m.block_of(it) == loops.header(self.cycle));
            let (operand, phi) =
                operands.iter_mut().find_map(|it| in_header(*it).map(|phi| (it, phi)))?;
            *operand = m.incoming_value(phi, self.preheader)?;
            let query =
                Query { dominators: Some(self.cfg.dominators()), ..Query::default() }.at(branch);
            condition = simplify_op(m, op, Flags::empty(), Type::I1, &operands, &query)?;
        }
        (condition == Value::bool(yes != exit)).then_some(())
    }
}
