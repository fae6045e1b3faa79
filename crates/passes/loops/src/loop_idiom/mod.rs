//! `loop-idiom`: does in one operation what a loop does piece by piece.
//!
//! A loop whose trips are known may [fill](fills) or [copy](copies) memory, though not on AMDGPU or
//! NVPTX, which have no C library, or compute a [CRC](checksums). Any other may
//! [count bits](counts), or [search](searches) for one.

mod checksums;
mod copies;
mod counts;
mod fills;
mod searches;
mod sweeps;

use wavepass_analysis::Cycle;
use wavepass_analysis::alias::AliasStack;
use wavepass_analysis::evolution::{Evolutions, Expr, Solver};
use wavepass_analysis::tracking::always_continues;
use wavepass_ir::{AttrKind, Block, Function, Inst, Module, Value};
use wavepass_pipeline::{
    Context, Host, LoopVisit, Options, PassEntry, PassResult, Preserved, Switch,
};
use wavepass_target::{CostKind, CostModel};
use wavepass_transform::CfgEditor;

use self::counts::Body;
use crate::shared::editor_for;

pub const PASS: PassEntry = PassEntry::on_loops("loop-idiom", "LoopIdiomRecognizePass", run)
    .describe("Turns loops that fill or copy memory or count bits into intrinsics, and a CRC into a table")
    .subset("`strlen`, `wcslen` and `memset_pattern16`")
    .switches(&[&DISABLE, &NO_FILLS, &NO_COPIES, &NO_CHECKSUMS, &MIND_SIZE]);

const DISABLE: Switch = Switch::flag("disable-loop-idiom-all", "Make loop-idiom do nothing");
const NO_FILLS: Switch =
    Switch::flag("disable-loop-idiom-memset", "Stop loop-idiom from making a memset");
const NO_COPIES: Switch =
    Switch::flag("disable-loop-idiom-memcpy", "Stop loop-idiom from making a memcpy");
const NO_CHECKSUMS: Switch = Switch::flag(
    "disable-loop-idiom-hashrecognize",
    "Stop loop-idiom from making a table for a CRC",
);
const MIND_SIZE: Switch = Switch::flag(
    "use-lir-code-size-heurs",
    "In code that is optimised for size, add no call for a loop that will stay (true)",
);

struct Recogniser<'a> {
    m: &'a mut Module,
    host: &'a mut dyn Host,
    options: &'a Options,
    aliases: &'a AliasStack,
    evolutions: &'a Evolutions,
    costs: CostModel,
    cfg: CfgEditor,
    function: Function,
    cycle: Cycle,
    preheader: Block,
}

fn run(cx: &mut Context, visit: &mut LoopVisit) -> PassResult {
    let LoopVisit { function, cycle, .. } = *visit;
    // Such a function would come to call itself.
    let is_library =
        matches!(cx.module.name(function), b"memset" | b"memcpy" | b"strlen" | b"wcslen");
    if is_library || cx.options.flag(&DISABLE) {
        return Ok(Preserved::all());
    }
    let (evolutions, version) = (cx.evolutions(function), cx.module[function].version());
    let (costs, mut cfg) = (cx.costs(function, CostKind::SizeAndLatency), editor_for(cx, visit));
    if let Some(preheader) = cfg.loops().preheader(cx.module, cycle) {
        let Context { module: m, host, options, aliases, .. } = cx;
        let (host, evolutions) = (&mut **host, &*evolutions);
        let mut this = Recogniser {
            m,
            host,
            options,
            aliases,
            evolutions,
            costs,
            cfg,
            function,
            cycle,
            preheader,
        };
        let back_edges = this.solver().back_edges(cycle);
        match back_edges {
            Some(count) => this.in_counted_loop(count),
            None => this.in_open_loop(),
        }
        cfg = this.cfg;
    }
    let mut preserved = cfg.finish(function, &mut cx.analyses);
    preserved.forget_cfg();
    Ok(preserved.if_changed(cx.module[function].version() != version))
}

impl Recogniser<'_> {
    fn solver(&mut self) -> Solver<'_> {
        self.evolutions.solver(self.m, self.cfg.dominators(), self.cfg.loops())
    }

    fn entry_jump(&self) -> Inst {
        self.m.terminator(self.preheader)
    }

    fn is_invariant(&self, value: Value) -> bool {
        self.cfg.loops().is_invariant(self.m, self.cycle, value)
    }

    fn in_counted_loop(&mut self, back_edges: Expr) {
        let runs_once = self.solver()[back_edges].is_zero();
        let (m, loops) = (&*self.m, self.cfg.loops());
        let mut blocks = loops.blocks(self.cycle).to_vec();
        if runs_once || blocks.iter().flat_map(|&it| m.insts(it)).any(|it| !always_continues(m, it))
        {
            return;
        }
        let exits = loops.exits(m, self.cycle);
        blocks.retain(|&block| {
            loops.innermost(block) == Some(self.cycle)
                && exits.iter().all(|&exit| self.cfg.dominators().dominates(block, exit))
        });
        blocks.into_iter().for_each(|block| self.replace_sweeps(block, back_edges));
        let may_add_table = !self.options.flag(&NO_CHECKSUMS) && !self.minds_size();
        self.body().filter(|_| may_add_table).and_then(|it| self.look_up_checksum(it, back_edges));
    }

    fn minds_size(&self) -> bool {
        let wishes = [AttrKind::OptimizeForSize, AttrKind::MinSize];
        wishes.iter().any(|&it| self.m.function_has_attr(self.function, it))
            && self.options.flag_or(&MIND_SIZE, true)
    }

    fn body(&self) -> Option<Body> {
        let &[block] = self.cfg.loops().blocks(self.cycle) else { return None };
        Body::of(self.m, block)
    }

    fn in_open_loop(&mut self) {
        let Some(body) = self.body() else { return };
        let done = (self.count_set_bits(body))
            .or_else(|| self.count_shifts_to_zero(body))
            .or_else(|| self.search_for_bit(body))
            .or_else(|| self.search_for_shift(body))
            .or_else(|| self.count_shifts_to_limit(body));
        if done.is_some() {
            self.evolutions.forget_loop(self.m, self.cfg.loops(), self.cycle);
        }
    }
}
