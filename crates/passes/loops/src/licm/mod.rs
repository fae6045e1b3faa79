//! `licm`: moves what does not change from trip to trip out of a loop, and keeps in a register
//! what the loop would load and store each time.

mod arithmetic;
mod branches;
mod certainty;
mod hoist;
mod legality;
mod places;
mod promote;
mod sink;

use rustc_hash::FxHashMap;
use wavepass_analysis::alias::{Aliasing, Oracle};
use wavepass_analysis::evolution::Evolutions;
use wavepass_analysis::memory::MemorySsa;
use wavepass_analysis::tracking::Hazards;
use wavepass_analysis::{Cycle, Facts, Query};
use wavepass_ir::{Block, Function, Inst, Module, Value, Visit};
use wavepass_pipeline::{
    Context, Host, LoopPass, LoopVisit, Message, Options, Parameters, PassEntry, PassResult,
    Remark, RemarkKind, Switch,
};
use wavepass_transform::CfgEditor;
use wavepass_transform::loops::Closer;

use self::branches::Forks;

const PARAMETERS: &[&str] = &["[no-]allowspeculation"];
const LEFT_OUT: &str = "exception funclets and scalable vectors";

pub const PASS: PassEntry =
    PassEntry::on_loops_with("licm", "LICMPass", PARAMETERS, |it| build(it, false))
        .describe("Moves what a loop does not change out of it, and keeps its memory in registers")
        .defaults("allowspeculation")
        .subset(LEFT_OUT)
        .switches(&[
            &NO_PROMOTION,
            &ONE_THREAD,
            &MAX_WALKS,
            &MAX_ACCESSES,
            &MAX_FLOAT_PRODUCTS,
            &MAX_INT_PRODUCTS,
            &WITH_BRANCHES,
        ]);

pub const NEST_PASS: PassEntry =
    PassEntry::on_loops_with("lnicm", "LNICMPass", PARAMETERS, |it| build(it, true))
        .describe("As licm, but moves only what can leave a whole nest of loops")
        .defaults("allowspeculation")
        .subset(LEFT_OUT);

const NO_PROMOTION: Switch =
    Switch::flag("disable-licm-promotion", "Stop licm from keeping memory in registers");
const ONE_THREAD: Switch = Switch::flag(
    "licm-force-thread-model-single",
    "Let licm add stores as if there were one thread",
);
const MAX_WALKS: Switch = Switch::count(
    "licm-mssa-optimization-cap",
    "How often licm searches for a clobber in one loop (100)",
);
const MAX_ACCESSES: Switch = Switch::count(
    "licm-mssa-max-acc-promotion",
    "With more accesses in a loop than this, licm moves no store (250)",
);
const MAX_FLOAT_PRODUCTS: Switch = Switch::count(
    "licm-max-num-fp-reassociations",
    "How many float products licm spreads a factor over (5)",
);
const MAX_INT_PRODUCTS: Switch = Switch::count(
    "licm-max-num-int-reassociations",
    "How many integer products licm spreads a factor over (5)",
);
const WITH_BRANCHES: Switch =
    Switch::flag("licm-control-flow-hoisting", "Let licm hoist branches and phis");

struct Mover<'a> {
    m: &'a mut Module,
    host: &'a mut dyn Host,
    options: &'a Options,
    function: Function,
    cycle: Cycle,
    /// Where hoisted code goes. Nothing is hoisted from a loop that has none.
    preheader: Block,
    forks: Forks,
    may_speculate: bool,
    cfg: CfgEditor,
    oracle: Oracle,
    stops: Hazards,
    /// Whether each block is sure to be reached on the first trip.
    certain: FxHashMap<Block, bool>,
    walks_left: u32,
    has_too_many_accesses: bool,
}

fn build(parameters: &Parameters, is_for_nest: bool) -> Result<LoopPass, String> {
    let may_speculate = parameters.flag("allowspeculation", true);
    Ok(Box::new(move |cx, visit| run(cx, visit, may_speculate, is_for_nest)))
}

fn run(cx: &mut Context, visit: &LoopVisit, may_speculate: bool, is_for_nest: bool) -> PassResult {
    let LoopVisit { function, cycle, .. } = *visit;
    if !visit.keeps_memory_ssa {
        return Err(
            Message::new("licm needs MemorySSA").with_hint("write loop-mssa(...) for loop(...)")
        );
    }
    let evolutions = cx.analyses.cached::<Evolutions>(function);
    let cfg = CfgEditor::keeping_loops(cx.module, function, &mut cx.analyses)
        .and_cached_memory(function, &mut cx.analyses)
        .and_lcssa();
    let version = cx.module[function].version();
    let mut mover = Mover {
        oracle: Oracle::new(&cx.aliases, cx.module, function),
        m: cx.module,
        host: cx.host,
        options: cx.options,
        function,
        cycle,
        preheader: cfg.loops().header(cycle),
        forks: Forks::default(),
        may_speculate,
        cfg,
        stops: Hazards::of_stopping(),
        certain: FxHashMap::default(),
        walks_left: cx.options.count(&MAX_WALKS).unwrap_or(100),
        has_too_many_accesses: false,
    };
    if !is_for_nest || mover.cfg.loops().parent(cycle).is_none() {
        mover.optimise(is_for_nest, evolutions.as_deref());
    }
    let mut preserved = mover.cfg.finish(function, &mut cx.analyses);
    preserved.forget_cfg();
    Ok(preserved.if_changed(cx.module[function].version() != version))
}

impl Mover<'_> {
    fn optimise(&mut self, is_for_nest: bool, evolutions: Option<&Evolutions>) {
        let (m, loops, cycle) = (&*self.m, self.cfg.loops(), self.cycle);
        if loops.has_hint(m, cycle, "llvm.licm.disable") {
            return;
        }
        let (preheader, has_dedicated_exits) =
            (loops.preheader(m, cycle), loops.has_dedicated_exits(m, cycle));
        let may_stop = loops.blocks(cycle).iter().any(|&it| self.stops.first_in(m, it).is_some());
        let nest: Vec<Cycle> = match is_for_nest {
            true => loops.walk([cycle]).filter_map(Visit::left).collect(),
            false => vec![cycle],
        };
        let limit = self.options.count(&MAX_ACCESSES).unwrap_or(250) as usize;
        let count = loops.blocks(cycle).iter().flat_map(|&it| self.memory().nodes_in(it)).count();
        self.has_too_many_accesses = count > limit;

        for inner in nest.into_iter().filter(|_| has_dedicated_exits) {
            self.cycle = inner;
            self.sink_all(is_for_nest.then_some(cycle));
        }
        let Some(preheader) = preheader else { return };
        self.preheader = preheader;
        self.hoist_all(is_for_nest);
        let may_promote =
            has_dedicated_exits && !self.has_too_many_accesses && !self.options.flag(&NO_PROMOTION);
        if may_promote && self.promote_all(may_stop) {
            let mut closer = Closer::new(self.m, self.cfg.dominators(), self.cfg.loops());
            closer.close_nest(cycle);
            closer.finish(evolutions);
        }
    }

    fn memory(&self) -> &MemorySsa {
        self.cfg.memory().expect("loop-mssa has computed it")
    }

    fn aliasing(&mut self) -> Aliasing<'_> {
        self.oracle.ask(self.m, self.cfg.dominators())
    }

    fn facts_at(&self, context: Inst) -> Facts<'_> {
        Query::new(self.cfg.dominators(), &self.oracle.conditions).at(context).facts(self.m)
    }

    fn contains(&self, inst: Inst) -> bool {
        self.cfg.loops().contains(self.cycle, self.m.block_of(inst))
    }

    fn is_invariant(&self, value: Value) -> bool {
        self.cfg.loops().is_invariant(self.m, self.cycle, value)
    }

    /// The instructions of the loop that touch memory.
    fn accesses(&self) -> impl Iterator<Item = Inst> {
        let (blocks, memory) = (self.cfg.loops().blocks(self.cycle), self.memory());
        blocks.iter().flat_map(|&block| memory.nodes_in(block)).filter_map(|it| memory.inst(it))
    }

    /// A text that ends in a space is followed by what `inst` is.
    fn remark(&mut self, inst: Inst, kind: RemarkKind, name: &str, text: &str) {
        if self.host.wants_remarks(kind, PASS.name) {
            let mut remark = Remark::on(self.m, inst, kind, PASS.name, name).text(text);
            if text.ends_with(' ') {
                remark = remark.operand("Inst", self.m, inst.into(), self.host);
            }
            self.host.remark(remark, self.m);
        }
    }
}
