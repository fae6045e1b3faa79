//! `structurizecfg`: rewrites each region so that its branches nest like `if` and `do ... while`.
//!
//! The parts of a region are put in a row, with `Flow` blocks between them. Each `Flow` block either
//! enters the next part or skips it, on a condition that phis carry from the old branches.

mod conditions;
mod flow;
mod order;
mod phis;
mod uniform;

use wavepass_analysis::{Region, Regions, Uniformity};
use wavepass_ir::{Block, DomTree, Function, Module, Op, PostDomTree};
use wavepass_pipeline::{
    Context, FunctionPass, Message, Parameters, PassEntry, PassResult, Switch,
};
use wavepass_target::{CostKind, CostModel};
use wavepass_transform::{CfgEditor, Rebuilding};

pub const PASS: PassEntry = PassEntry::function_with(
    "structurizecfg",
    "StructurizeCFGPass",
    &["skip-uniform-regions"],
    build,
)
.describe("Rewrites control flow so that branches nest, as a wave that diverges needs")
.subset(
    "the costs of scalable vectors and of CPUs, which decide what is hoisted out of an else block",
)
.going_by_class()
.switches(&[&SKIP_UNIFORM, &RELAXED]);

const SKIP_UNIFORM: Switch = Switch::flag(
    "structurizecfg-skip-uniform-regions",
    "Overrides structurizecfg's skip-uniform-regions parameter",
);

const RELAXED: Switch = Switch::flag(
    "structurizecfg-relaxed-uniform-regions",
    "Lets structurizecfg skip a region with one uniform branch around divergent ones (on)",
);

/// The region in hand.
struct Site<'a> {
    m: &'a mut Module,
    function: Function,
    costs: &'a CostModel,
    dominators: Rebuilding<'a>,
    regions: &'a mut Regions,
    region: Region,
}

/// A part of a region: one block, or a nested region.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Node {
    entry: Block,
    nested: Option<Region>,
}

fn build(parameters: &Parameters) -> Result<FunctionPass, String> {
    let skip_uniform = parameters.has("skip-uniform-regions");
    Ok(Box::new(move |cx, function| {
        run(cx, function, cx.options.flag_or(&SKIP_UNIFORM, skip_uniform))
    }))
}

fn run(cx: &mut Context, function: Function, skip_uniform: bool) -> PassResult {
    let uniformity = skip_uniform.then(|| cx.analysis::<Uniformity>(function));
    let relaxed = cx.options.flag_or(&RELAXED, true);
    let mut cfg = CfgEditor::keeping_dominators(cx.module, function, &mut cx.analyses);
    if let Some(warning) = irreducible_cycle(cx.module, function, cfg.dominators()) {
        cx.host.warn(warning);
    }
    let post_dominators = cx.analysis::<PostDomTree>(function);
    let mut regions = Regions::new(cx.module, cfg.dominators(), &post_dominators);
    let costs = &cx.costs(function, CostKind::Latency);
    let inner_first: Vec<Region> = regions.preorder().into_iter().rev().collect();
    for &region in &inner_first {
        let mut site = Site {
            m: cx.module,
            function,
            costs,
            dominators: cfg.rebuild(),
            regions: &mut regions,
            region,
        };
        let order = site.order();
        if uniformity
            .as_ref()
            .is_some_and(|uniformity| site.mark_if_uniform(&order, uniformity, relaxed))
            || site.starts_with_callbr()
        {
            continue;
        }
        order
            .iter()
            .filter_map(|&node| site.lost_terminator(node))
            .for_each(|warning| cx.host.warn(warning));
        site.structurize(order);
    }
    Ok(cfg.finish(function, &mut cx.analyses).if_changed(!inner_first.is_empty()))
}

/// A warning if a cycle has several entries. LLVM takes every edge that leads back for a loop's.
fn irreducible_cycle(m: &Module, function: Function, dominators: &DomTree) -> Option<Message> {
    let mut edges = m.back_edges(function).into_iter();
    let (from, _) = edges.find(|&(from, to)| !dominators.dominates(to, from))?;
    let text = "structurizecfg may miscompile this irreducible cycle, as LLVM does";
    Some(Message::new(text).with_hint("run fix-irreducible first").at(m.origin(m.terminator(from))))
}

impl Site<'_> {
    fn structurize(&mut self, order: Vec<Node>) {
        let predicates = self.collect_predicates(&order);
        let mut flow = self.create_flow(order, &predicates);
        self.set_conditions(&flow, &predicates);
        let phis = self.restore_phis(&mut flow);
        self.use_hoisted_values(&phis, &predicates.hoisted);
        self.fold_negations(&predicates);
        self.simplify_phis(&phis);
        self.restore_dominance();
    }

    fn entry(&self) -> Block {
        self.regions.entry(self.region)
    }

    fn exit(&self) -> Block {
        self.regions.exit(self.region)
    }

    fn contains(&self, block: Block) -> bool {
        self.regions.contains(&self.dominators, self.region, block)
    }

    /// The part that holds `block`.
    fn node_around(&self, block: Block) -> Node {
        let nested = self.regions.child_around(self.region, block);
        Node { entry: nested.map_or(block, |nested| self.regions.entry(nested)), nested }
    }

    fn starts_with_callbr(&self) -> bool {
        matches!(self.m[self.m.terminator(self.entry())].op, Op::CallBr(_))
    }

    /// A warning if `node` ends in a terminator that LLVM replaces without keeping its choice.
    fn lost_terminator(&self, node: Node) -> Option<Message> {
        let terminator = self.m.terminator(node.entry);
        let op = self.m[terminator].op;
        (node.nested.is_none() && op != Op::Br).then(|| {
            let text = format!(
                "structurizecfg drops this '{}' and branches on undef instead, as LLVM does",
                op.keyword()
            );
            let warning = Message::new(text).at(self.m.origin(terminator));
            if op == Op::Switch { warning.with_hint("run lower-switch first") } else { warning }
        })
    }
}
