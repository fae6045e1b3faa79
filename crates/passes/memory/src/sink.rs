//! `sink`: moves an instruction down into the block that needs it.

use wavepass_analysis::Loops;
use wavepass_analysis::alias::{Location, Oracle};
use wavepass_ir::{Block, DomTree, Function, Inst, MdKind, ModRef, Module, Op};
use wavepass_pipeline::{Context, PassEntry, PassResult, Preserved};

pub const PASS: PassEntry = PassEntry::function("sink", "SinkingPass", run)
    .describe("Moves instructions down to the paths that use them");

struct Sinker<'a> {
    dominators: &'a DomTree,
    loops: &'a Loops,
    oracle: Oracle,
}

fn run(cx: &mut Context, function: Function) -> PassResult {
    let (dominators, loops) = (&cx.analysis::<DomTree>(function), &cx.analysis::<Loops>(function));
    let m = &mut *cx.module;
    let mut sinker = Sinker { dominators, loops, oracle: Oracle::new(&cx.aliases, m, function) };
    let blocks: Vec<Block> = m.blocks(function).filter(|&it| dominators.is_reachable(it)).collect();
    let start = m[function].version();
    loop {
        let version = m[function].version();
        blocks.iter().for_each(|&block| sinker.empty(m, block));
        if m[function].version() == version {
            return Ok(Preserved::cfg().if_changed(version != start));
        }
    }
}

impl Sinker<'_> {
    fn empty(&mut self, m: &mut Module, block: Block) {
        let (mut writes, mut next) = (Vec::new(), m.last_inst(block));
        while let Some(inst) = next {
            next = m.prev_inst(inst);
            if m.may_write_memory(inst) {
                writes.push(inst);
            } else if is_movable(m, inst)
                && let Some(target) = self.target(m, inst)
                && !self.is_clobbered(m, inst, &writes)
            {
                m.move_inst(inst, m.first_insertion_point(target));
            }
        }
    }

    fn is_clobbered(&mut self, m: &Module, inst: Inst, writes: &[Inst]) -> bool {
        let (mut aliasing, location) = (self.oracle.ask(m, self.dominators), Location::of(m, inst));
        let mut effect_of = |write| match location {
            Some(location) => aliasing.effect_on(write, location),
            None => aliasing.effect_of_any_on_call(write, inst),
        };
        (location.is_some() || m[inst].op.call_site().is_some())
            && writes.iter().any(|&write| effect_of(write).contains(ModRef::WRITE))
    }

    /// The lowest block above all uses to which `inst` may go.
    fn target(&self, m: &Module, inst: Inst) -> Option<Block> {
        let (home, tree) = (m.block_of(inst), self.dominators);
        let users =
            m.uses(inst).filter_map(|it| m.block_of_use(it)).filter(|&it| tree.is_reachable(it));
        let lowest = users.reduce(|a, b| tree.nearest_common_dominator(a, b).unwrap_or(home))?;
        let is_fixed =
            !m.may_read_memory(inst) || m.attachment(inst, MdKind::INVARIANT_LOAD).is_some();
        tree.ancestors(lowest).take_while(|&it| it != home).find(|&block| {
            let cycle = self.loops.innermost(block);
            let stays_outside = cycle.is_none() || cycle == self.loops.innermost(home);
            !m.is_eh_pad(block)
                && (m.unique_predecessor(block) == Some(home) || is_fixed && stays_outside)
        })
    }
}

/// Below a branch, fewer lanes would make a convergent call.
fn is_movable(m: &Module, inst: Inst) -> bool {
    let op = m[inst].op;
    let is_pinned =
        op == Op::Phi || op.is_terminator() || op.is_eh_pad() || m.is_static_alloca(inst);
    !(is_pinned || m.may_have_side_effects(inst) || m.is_convergent(inst))
}
