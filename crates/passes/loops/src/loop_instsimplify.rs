//! `loop-instsimplify`: replaces the instructions of a loop with values that already exist.

use rustc_hash::FxHashSet;
use wavepass_analysis::memory::MemorySsa;
use wavepass_analysis::{Conditions, Loops, Query, simplify_inst};
use wavepass_ir::{DomTree, Inst, Module, Op, Value};
use wavepass_pipeline::{Context, LoopVisit, PassEntry, PassResult, Preserved};
use wavepass_transform::{erase_dead_tree, is_trivially_dead};

pub const PASS: PassEntry = PassEntry::on_loops("loop-instsimplify", "LoopInstSimplifyPass", run)
    .describe("Replaces instructions in a loop with constants or with values that already exist")
    .subset("what `instsimplify` does");

/// One walk over the loop.
#[derive(Default)]
struct Round {
    /// What to look at; everything, if empty.
    wanted: FxHashSet<Inst>,
    passed_phis: FxHashSet<Inst>,
    /// Phis that got a new operand after the walk had passed them.
    next: FxHashSet<Inst>,
    dead: Vec<Inst>,
}

fn run(cx: &mut Context, visit: &mut LoopVisit) -> PassResult {
    let LoopVisit { function, cycle, .. } = *visit;
    let (loops, dominators) = (cx.analysis::<Loops>(function), cx.analysis::<DomTree>(function));
    let conditions = Conditions::assumed_in(cx.module, function);
    let mut memory =
        visit.keeps_memory_ssa.then(|| cx.analyses.take_cached::<MemorySsa>(function)).flatten();
    let m = &mut *cx.module;
    let (version, query) = (m[function].version(), Query::new(&dominators, &conditions));
    let blocks = loops.reverse_postorder(m, cycle);
    let mut round = Round::default();
    loop {
        for &block in &blocks {
            m.for_each_inst_mut(block, |m, inst| {
                round.passed_phis.extend((m[inst].op == Op::Phi).then_some(inst));
                let is_wanted = round.wanted.is_empty() || round.wanted.contains(&inst);
                if is_wanted
                    && !m.is_unused(inst)
                    && let Some(value) = simplify_inst(m, inst, &query)
                    && loops.stays_closed_on_replacing(m, inst, value)
                {
                    round.replace(m, inst, value, &dominators);
                }
                round.dead.extend(is_trivially_dead(m, inst).then_some(inst));
            });
        }
        for inst in round.dead.into_iter().rev() {
            erase_dead_tree(m, inst.into(), &mut |it| {
                memory.iter_mut().for_each(|memory| memory.remove(it))
            });
        }
        if round.next.is_empty() {
            let mut preserved = Preserved::cfg();
            if let Some(memory) = memory {
                cx.analyses.put(function, memory);
                preserved = preserved.and::<MemorySsa>();
            }
            return Ok(preserved.if_changed(m[function].version() != version));
        }
        round = Round { wanted: round.next, ..Round::default() };
    }
}

impl Round {
    /// Debug records keep `inst`, and are salvaged when it is erased.
    fn replace(&mut self, m: &mut Module, inst: Inst, value: Value, dominators: &DomTree) {
        for slot in m.uses(inst).collect::<Vec<_>>() {
            let user = m.user(slot).as_inst();
            m.set_use(slot, value);
            let Some(user) = user.filter(|&it| dominators.is_reachable(m.block_of(it))) else {
                continue;
            };
            if self.passed_phis.contains(&user) {
                self.next.insert(user);
            } else if !self.wanted.is_empty() {
                self.wanted.insert(user);
            }
        }
    }
}
