//! Makes the copies that a plan calls for.

mod body;
mod peel;
mod remainder;
mod tidy;

use wavepass_analysis::Cycle;
use wavepass_analysis::evolution::{Evolutions, Solver};
use wavepass_analysis::tracking::Conditions;
use wavepass_ir::{Block, Function, Inst, Value};
use wavepass_pipeline::{Context, Message, Remark, RemarkKind};
use wavepass_transform::loops::Simplifier;
use wavepass_transform::{CfgEditor, Copies, LoopHomes, renew_declared_scopes, use_copies};

use super::hints::Hints;
use super::plan::Plan;
use crate::shared::loop_remark;

const MOST_BLOCKS: u64 = 50_000;
const MOST_INSTRUCTIONS: u64 = 2_000_000;

pub(super) struct Unroller<'a, 'cx> {
    pub cx: &'a mut Context<'cx>,
    pub cfg: &'a mut CfgEditor,
    pub function: Function,
    pub evolutions: &'a Evolutions,
    pub merges_loads: bool,
}

/// The latest copy of each of a loop's blocks and values.
#[derive(Default)]
struct Latest(Copies);

impl Latest {
    fn value(&self, value: Value) -> Value {
        *self.0.get(&value).unwrap_or(&value)
    }

    fn block(&self, block: Block) -> Block {
        self.value(block.into()).as_block().expect("the copy of a block is one")
    }

    fn inst(&self, inst: Inst) -> Inst {
        self.value(inst.into()).as_inst().expect("nothing has taken the copy's place")
    }
}

impl Unroller<'_, '_> {
    /// Says whether it could.
    pub fn carry_out(&mut self, cycle: Cycle, plan: Plan) -> Result<bool, Message> {
        let unrolling = match plan {
            Plan::Unroll(unrolling) => unrolling,
            Plan::Peel(peeling) => return self.peel(cycle, peeling).map(|()| true),
        };
        let id = self.cfg.loops().metadata(self.cx.module, cycle);
        let Some(outcome) = self.unroll(cycle, unrolling, true)? else { return Ok(false) };
        let (m, loops) = (&mut *self.cx.module, self.cfg.loops());
        if let Some(cycle) = outcome.remainder {
            Hints { loops, cycle }.follow_up(m, id, "remainder");
        }
        let hints = Hints { loops, cycle };
        if !outcome.is_complete && !hints.follow_up(m, id, "unrolled") && unrolling.is_explicit {
            hints.forbid_unrolling(m);
        }
        Ok(true)
    }

    fn refuse_if_huge(&self, cycle: Cycle, count: u32) -> Result<(), Message> {
        let (m, loops) = (&*self.cx.module, self.cfg.loops());
        let (blocks, count) = (loops.blocks(cycle), u64::from(count));
        let size = blocks.iter().flat_map(|&it| m.insts(it)).count() as u64;
        if blocks.len() as u64 * (count - 1) <= MOST_BLOCKS
            && size * (count - 1) <= MOST_INSTRUCTIONS
        {
            return Ok(());
        }
        let text = format!(
            "{count} copies of this loop are past the limit of {MOST_BLOCKS} blocks or {MOST_INSTRUCTIONS} instructions"
        );
        Err(Message::new(text).at(m.origin(loops.header(cycle))))
    }

    fn solver(&mut self) -> Solver<'_> {
        self.evolutions.solver(self.cx.module, self.cfg.dominators(), self.cfg.loops())
    }

    fn with_simplifier(&mut self, act: &dyn Fn(&mut Simplifier)) {
        let conditions = &Conditions::assumed_in(self.cx.module, self.function);
        act(&mut Simplifier {
            m: self.cx.module,
            cfg: self.cfg,
            conditions,
            evolutions: Some(self.evolutions),
        });
    }

    fn simplify_nest(&mut self, cycle: Cycle) {
        self.with_simplifier(&|it| _ = it.simplify_nest(cycle));
    }

    fn remark(&mut self, cycle: Cycle, name: &str, finish: &dyn Fn(Remark) -> Remark) {
        if self.cx.host.wants_remarks(RemarkKind::Passed, "loop-unroll") {
            let remark = loop_remark(
                self.cx.module,
                self.cfg.loops(),
                cycle,
                RemarkKind::Passed,
                "loop-unroll",
                name,
            );
            self.cx.host.remark(finish(remark), self.cx.module);
        }
    }

    /// Moves the terminator of `block` into a new one.
    fn split_end(&mut self, block: Block) -> Block {
        let m = &mut *self.cx.module;
        self.cfg.split_before(m, m.terminator(block), m.suffixed(block, ".split"))
    }

    fn name_after(&mut self, block: Block, other: Block, suffix: &str) {
        self.cx.module.set_name(block, self.cx.module.suffixed(other, suffix));
    }

    /// Tells the editor of the latest copy of `block`. That of the loop's header follows `way_in`.
    fn note_copy(
        &mut self,
        cycle: Cycle,
        block: Block,
        way_in: Block,
        latest: &Latest,
        homes: &mut LoopHomes,
    ) {
        let gate =
            self.cfg.dominators().idom(block).filter(|_| block != self.cfg.loops().header(cycle));
        self.cfg.note_copy(
            latest.block(block),
            block,
            gate.map_or(way_in, |it| latest.block(it)),
            homes,
        );
    }

    /// Copies `blocks`, which are those of the loop from its header on, before `next`.
    fn copy_loop(
        &mut self,
        cycle: Cycle,
        blocks: &[Block],
        suffix: &str,
        (way_in, next): (Block, Block),
        latest: &mut Latest,
        homes: &mut LoopHomes,
    ) -> Vec<Block> {
        let copy_one = |&block: &Block| {
            let m = &mut *self.cx.module;
            let name = m.suffixed(block, if m.has_name(block) { suffix } else { "" });
            let copy = m.add_block(self.function, name, Some(next));
            wavepass_transform::copy_contents(m, block, copy, suffix, &mut latest.0);
            self.note_copy(cycle, block, way_in, latest, homes);
            copy
        };
        blocks.iter().map(copy_one).collect()
    }

    /// Makes the copies of one trip use each other, with scopes of their own.
    fn join_copies(&mut self, blocks: &[Block], latest: &Latest, scope_suffix: &str) {
        let m = &mut *self.cx.module;
        use_copies(m, blocks, &latest.0);
        let insts: Vec<Inst> = blocks.iter().flat_map(|&it| m.insts(it)).collect();
        renew_declared_scopes(m, &insts, scope_suffix);
    }

    /// Gives the phis of `exit` an entry for the latest copy of `from`.
    fn add_exit_edge(&mut self, cycle: Cycle, (from, exit): (Block, Block), latest: &Latest) {
        let m = &mut *self.cx.module;
        for phi in m.phis(exit).collect::<Vec<_>>() {
            let value = incoming(m, phi, from);
            m.add_incoming(phi, latest.value(value), latest.block(from));
            self.evolutions.forget_exit_phi(m, self.cfg.loops(), cycle, phi);
        }
    }

    /// The blocks outside the loop that hang on one in it, each with the last block on the way to
    /// both that one and the latch.
    fn gates_of_exits(&self, cycle: Cycle, blocks: &[Block], latch: Block) -> Vec<(Block, Block)> {
        let (tree, loops) = (self.cfg.dominators(), self.cfg.loops());
        let below = |&block: &Block| {
            let outside = tree.children(block).iter().filter(|&&it| !loops.contains(cycle, it));
            outside.filter_map(move |&child| {
                Some((child, tree.nearest_common_dominator(block, latch)?))
            })
        };
        blocks.iter().flat_map(below).collect()
    }
}

fn incoming(m: &wavepass_ir::Module, phi: Inst, from: Block) -> Value {
    m.incoming_value(phi, from).expect("a phi has an entry for each predecessor")
}
