//! `fix-irreducible`: gives each cycle that has several entries a new header, which leads to them.

use rustc_hash::FxHashSet;
use wavepass_analysis::{Cycle, Cycles};
use wavepass_ir::{Block, DomTree, Function, Inst, Module, Op, Use, Value, Visit};
use wavepass_pipeline::{Context, Message, PassEntry, PassResult, Preserved};
use wavepass_transform::{CfgEditor, Guards, Hub, SsaUpdater};

use crate::redirect::unsupported_terminator;

pub const PASS: PassEntry = PassEntry::function("fix-irreducible", "FixIrreduciblePass", run)
    .describe("Turns cycles with several entries into natural loops");

struct Fixer<'m> {
    m: &'m mut Module,
    cfg: CfgEditor,
}

fn run(cx: &mut Context, function: Function) -> PassResult {
    let cycles = cx.analysis::<Cycles>(function);
    let all = cycles.walk(cycles.tops().iter().copied()).filter_map(Visit::entered);
    let irreducible: Vec<Cycle> = all.filter(|&cycle| !cycles.is_reducible(cycle)).collect();
    drop((cycles, cx.analysis::<DomTree>(function)));
    if irreducible.is_empty() {
        return Ok(Preserved::all());
    }
    let mut fixer = Fixer {
        cfg: CfgEditor::keeping_cycles(cx.module, function, &mut cx.analyses),
        m: cx.module,
    };
    let guards =
        irreducible.into_iter().map(|cycle| fixer.fix(cycle)).collect::<Result<Vec<_>, _>>()?;
    for warning in settle_llvm_bugs(fixer.m, guards.into_iter().flatten()) {
        cx.host.warn(warning);
    }
    if let Some(value) = restore_dominance(fixer.m, function, fixer.cfg.dominators()) {
        let reason = "it takes an edge from unreachable code for a way into the cycle, \
            after which this value no longer dominates its uses";
        cx.host.warn(Message::llvm_aborts(reason).at(fixer.m.origin(value)));
    }
    Ok(fixer.cfg.finish(function, &mut cx.analyses))
}

/// Carries each value through phis to the uses that it no longer dominates. Returns the first.
fn restore_dominance(m: &mut Module, function: Function, dominators: &DomTree) -> Option<Inst> {
    let mut first = None;
    for def in m.function_insts(function).collect::<Vec<_>>() {
        let stranded: Vec<Use> =
            m.uses(def).filter(|&slot| !dominators.dominates_use(m, def, slot)).collect();
        if !stranded.is_empty() {
            let mut updater = SsaUpdater::new(m.ty(def), m.name(def));
            updater.define(m.entry_block(function), m.poison(m.ty(def)));
            updater.define(m.block_of(def), def);
            stranded.into_iter().for_each(|slot| updater.rewrite(m, slot));
            first = first.or(Some(def));
        }
    }
    first
}

/// A miscompile of LLVM's is kept. Where LLVM leaves invalid IR and aborts, the IR is mended.
fn settle_llvm_bugs(m: &mut Module, hubs: impl Iterator<Item = Guards>) -> Vec<Message> {
    let (mut miscompiled, mut mended) = (None, None);
    for hub in hubs {
        miscompiled = miscompiled.or(hub.miscompiled);
        for entry in hub.taken_entries {
            if entry.restore(m) {
                mended = Some(entry.phi);
            } else if entry.matters {
                miscompiled = miscompiled.or(Some(entry.phi.into()));
            }
        }
    }
    let hint = "LLVM mishandles a block that enters an irreducible cycle and branches to itself, or to one block twice, or to both the header and another entry";
    let wrong = Message::new("fix-irreducible changes what this code does, as it does in LLVM 22");
    let invalid = Message::llvm_aborts(
        "it leaves this phi invalid, unless a later pass happens to rebuild it. It is mended here",
    );
    let found = [(miscompiled, wrong), (mended.map(Value::from), invalid)].into_iter();
    found.filter_map(|(at, warning)| Some(warning.with_hint(hint).at(m.origin(at?)))).collect()
}

impl Fixer<'_> {
    fn fix(&mut self, cycle: Cycle) -> Result<Option<Guards>, Message> {
        let mut hub = Hub::default();
        let header = self.cfg.cycles().header(cycle);
        for from in self.sources(cycle, &[header], true) {
            let mut wanted = Some(header);
            let takes_once = self.m[self.m.terminator(from)].op == Op::Br;
            self.add_edges(&mut hub, from, &mut |_, to| {
                to == header && (wanted.take().is_some() || !takes_once)
            })?;
        }
        for from in self.sources(cycle, self.cfg.cycles().entries(cycle), false) {
            self.add_edges(&mut hub, from, &mut |cycles, to| cycles.contains(cycle, to))?;
        }
        Ok(self.cfg.join_entries(self.m, cycle, &hub))
    }

    /// The predecessors of `targets` that are `inside` the cycle, or else outside it, once each.
    fn sources(&self, cycle: Cycle, targets: &[Block], inside: bool) -> Vec<Block> {
        let mut seen = FxHashSet::default();
        let all = targets.iter().flat_map(|&target| self.m.predecessors(target));
        all.filter(|&from| self.cfg.cycles().contains(cycle, from) == inside && seen.insert(from))
            .collect()
    }

    fn add_edges(
        &mut self,
        hub: &mut Hub,
        from: Block,
        chosen: &mut dyn FnMut(&Cycles, Block) -> bool,
    ) -> Result<(), Message> {
        let terminator = self.m.terminator(from);
        match self.m[terminator].op {
            Op::Br => hub.add(self.m, from, |to| chosen(self.cfg.cycles(), to)),
            Op::CallBr(_) => {
                for (index, to) in self.m.successors(from).enumerate().collect::<Vec<_>>() {
                    if chosen(self.cfg.cycles(), to) {
                        let new = self.cfg.split_callbr_edge(self.m, terminator, index);
                        hub.add(self.m, new, |_| true);
                    }
                }
            }
            _ => return Err(unsupported_terminator(self.m, PASS.name, from)),
        }
        Ok(())
    }
}
