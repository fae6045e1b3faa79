//! `simple-loop-unswitch`: tests before a loop what the loop does not change.
//!
//! A branch that [leaves the loop](exits) before it has done anything just moves out. For any
//! other, the loop is [copied](versions), once for each outcome. LLVM makes no copies where lanes
//! can diverge, so a GPU only gets the first kind.

mod bounds;
mod candidates;
mod conditions;
mod copies;
mod cost;
mod exits;
mod explain;
mod steady;
mod versions;

use std::rc::Rc;

use wavepass_analysis::alias::AliasStack;
use wavepass_analysis::evolution::Evolutions;
use wavepass_analysis::{Conditions, Cycle, Loops};
use wavepass_ir::{Block, Function, Inst, Module, Op, Value};
use wavepass_pipeline::{
    Context, LoopPass, LoopVisit, Options, Parameters, PassEntry, PassResult, Preserved, Switch,
};
use wavepass_transform::CfgEditor;
use wavepass_transform::loops::{Closer, Simplifier};

use self::candidates::Obstacle;
use crate::shared::editor_for;

const PARAMETERS: &[&str] = &["[no-]nontrivial", "[no-]trivial"];

pub const PASS: PassEntry =
    PassEntry::on_loops_with("simple-loop-unswitch", "SimpleLoopUnswitchPass", PARAMETERS, build)
        .describe("Moves a branch whose condition a loop does not change out of the loop")
        .defaults("no-nontrivial;trivial")
        .subset("`llvm.experimental.guard`")
        .switches(&[
            &FORCE_COPIES,
            &FREEZE,
            &ESTIMATE_WEIGHTS,
            &bounds::ENABLED,
            &bounds::RARITY,
            &cost::FREE_CANDIDATES,
            &cost::MULTIPLY,
            &cost::PARENT_DIVISOR,
            &cost::THRESHOLD,
            &cost::TOP_DIVISOR,
            &steady::MAX_ACCESSES,
            &versions::DROP_IMPLICIT_CHECKS,
        ]);

/// Only a default pipeline puts a pass in this list, as in LLVM.
pub const EXTRA_PASS: PassEntry = PassEntry::on_loops(
    "extra-simple-loop-unswitch-passes",
    "ExtraLoopPassManager<llvm::ShouldRunExtraSimpleLoopUnswitch>",
    |_, visit| {
        visit.invites_unswitching = false;
        Ok(Preserved::all())
    },
)
.describe(
    "In -O2 and above, unswitches a loop again if indvars has made one of its conditions invariant",
)
.required();

const FORCE_COPIES: Switch = Switch::flag(
    "enable-nontrivial-unswitch",
    "Let simple-loop-unswitch copy loops, even where lanes can diverge",
);
const FREEZE: Switch = Switch::flag(
    "freeze-loop-unswitch-cond",
    "Freeze a condition that is tested earlier than it was (true)",
);
const ESTIMATE_WEIGHTS: Switch = Switch::flag(
    "simple-loop-unswitch-estimate-profile",
    "Give the test of part of a condition the weights of the whole (true)",
);

fn build(parameters: &Parameters) -> Result<LoopPass, String> {
    let (may_move, may_copy) =
        (parameters.flag("trivial", true), parameters.flag("nontrivial", false));
    Ok(Box::new(move |cx, visit| run(cx, visit, may_move, may_copy)))
}

struct Unswitcher<'a> {
    m: &'a mut Module,
    options: &'a Options,
    aliases: &'a AliasStack,
    function: Function,
    cycle: Cycle,
    cfg: CfgEditor,
    evolutions: Option<Rc<Evolutions>>,
}

fn run(cx: &mut Context, visit: &mut LoopVisit, may_move: bool, may_copy: bool) -> PassResult {
    let LoopVisit { function, cycle, .. } = *visit;
    if cx.analysis::<Loops>(function).simple_form(cx.module, cycle).is_none() {
        return Ok(Preserved::all());
    }
    let costs = may_copy || cx.options.flag(&FORCE_COPIES);
    let costs = costs.then(|| cx.costs(function, cost::kind(cx.module, function)));
    let mut this = Unswitcher {
        evolutions: cx.analyses.cached::<Evolutions>(function),
        cfg: editor_for(cx, visit),
        m: cx.module,
        options: cx.options,
        aliases: &cx.aliases,
        function,
        cycle,
    };
    let outcome = if may_move && this.move_exits_out() {
        visit.revisit();
        Ok(())
    } else {
        let choice = costs.ok_or(Obstacle::NotAsked).and_then(|costs| this.choose(costs));
        choice.map(|candidate| this.make_versions(candidate, visit))
    };
    if let Err(obstacle) = &outcome
        && cx.host.wants_explanations(function)
    {
        this.explain(cx.host, obstacle, may_move);
    }
    let mut preserved = this.cfg.finish(function, &mut cx.analyses);
    preserved.forget_cfg();
    Ok(preserved.if_changed(outcome.is_ok()))
}

impl Unswitcher<'_> {
    fn loops(&self) -> &Loops {
        self.cfg.loops()
    }

    fn contains(&self, block: Block) -> bool {
        self.loops().contains(self.cycle, block)
    }

    fn is_invariant(&self, value: Value) -> bool {
        self.loops().is_invariant(self.m, self.cycle, value)
    }

    /// The blocks that lie in no inner loop.
    fn own_blocks(&self) -> impl Iterator<Item = Block> {
        let blocks = self.loops().blocks(self.cycle).iter().copied();
        blocks.filter(|&block| self.loops().innermost(block) == Some(self.cycle))
    }

    /// The outermost loop that `exits` lie in or lead straight out of. `None` if one lies in none.
    fn reach_of(&self, exits: &[Block]) -> Option<Cycle> {
        let loops = self.loops();
        exits.iter().try_fold(self.cycle, |widest, &exit| {
            let home = loops.innermost(exit)?;
            let is_left = |&it: &Cycle| self.m.successors(exit).any(|to| !loops.contains(it, to));
            let reach = loops.ancestors(home).filter(is_left).last().unwrap_or(home);
            Some(if loops.encloses(reach, widest) { reach } else { widest })
        })
    }

    fn forget_evolutions(&self, reach: Option<Cycle>) {
        let Some(evolutions) = &self.evolutions else { return };
        match reach {
            Some(outer) => evolutions.forget_loop(self.m, self.loops(), outer),
            None => evolutions.forget_nest(self.m, self.loops(), self.cycle),
        }
    }

    /// For a loop that has new exits.
    fn restore_form(&mut self, cycle: Cycle) {
        let evolutions = self.evolutions.as_deref();
        let mut closer = Closer::new(self.m, self.cfg.dominators(), self.cfg.loops());
        closer.close_loop(cycle);
        closer.finish(evolutions);
        let conditions = &Conditions::default();
        Simplifier { m: self.m, cfg: &mut self.cfg, conditions, evolutions }.dedicate_exits(cycle);
    }

    /// Moves all but the phis and the pad of `exit` to a new block.
    fn split_exit(&mut self, exit: Block) -> Block {
        let m = &mut *self.m;
        let leads = |&it: &Inst| m[it].op == Op::Phi || m[it].op.is_eh_pad();
        let last = m.insts(exit).take_while(leads).last();
        let start = last.and_then(|it| m.next_inst(it)).map_or(m.block_start(exit), Into::into);
        self.cfg.split_before(m, start, m.suffixed(exit, ".split"))
    }
}
