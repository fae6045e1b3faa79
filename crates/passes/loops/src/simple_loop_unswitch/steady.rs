//! A header's condition that is read from memory, which one of its two sides never writes.

use rustc_hash::FxHashSet;
use wavepass_analysis::alias::{Location, Oracle};
use wavepass_analysis::memory::MemorySsa;
use wavepass_analysis::pattern::Inspect;
use wavepass_ir::{Block, CastOp, Inst, ModRef, Op, Visit, depth_first};
use wavepass_pipeline::Switch;

use super::Unswitcher;
use super::candidates::{Basis, Candidate};

pub(super) const MAX_ACCESSES: Switch = Switch::count(
    "simple-loop-unswitch-memoryssa-threshold",
    "How many accesses are searched for a write to what a condition reads (100)",
);

pub(super) const HINTS: &str = "llvm.loop.unswitch.partial";

/// Operands that are shared count once for each way to them, so a chain could be vast.
const MAX_STEPS: usize = 1 << 12;

impl Unswitcher<'_> {
    pub(super) fn steady_condition(&self, branch: Inst) -> Option<Candidate> {
        let (m, memory) = (&*self.m, self.cfg.memory()?);
        let (condition, yes, no) = m.as_conditional_branch(branch)?;
        let test = condition.as_inst().filter(|_| yes != no && !self.is_invariant(condition))?;
        if !(m.is_compare(condition) || m[test].op == Op::Cast(CastOp::Trunc))
            || self.loops().hint(m, self.cycle, &format!("{HINTS}.disable")).is_some()
        {
            return None;
        }
        let (mut steps, mut pending) = (vec![test], m.operands(test).to_vec());
        while let Some(value) = pending.pop() {
            let Some(step) = value.as_inst().filter(|_| !self.is_invariant(value)) else {
                continue;
            };
            let is_plain = match m[step].op {
                Op::Load(access) => access.is_simple(),
                op => matches!(op, Op::Gep(_)),
            };
            (is_plain && steps.len() < MAX_STEPS).then_some(())?;
            steps.push(step);
            pending.extend(m.operands(step));
        }
        let (_, outcome) = [(yes, true), (no, false)]
            .into_iter()
            .find(|&(side, _)| self.is_left_alone(memory, &steps, side))?;
        Some(Candidate { inst: branch, basis: Basis::Steady { steps, outcome } })
    }

    /// Whether no trip by way of `side` writes what `steps` read.
    fn is_left_alone(&self, memory: &MemorySsa, steps: &[Inst], side: Block) -> bool {
        let (m, header) = (&*self.m, self.loops().header(self.cycle));
        if side == header || !self.contains(side) {
            return false;
        }
        let onward =
            |from| m.successors(from).filter(move |&to| from != header && self.contains(to));
        let way: FxHashSet<Block> =
            depth_first([header, side], onward).filter_map(Visit::entered).collect();
        let reads = steps.iter().filter_map(|&it| memory.node_of(it).zip(Location::of(m, it)));
        let (mut pending, places): (Vec<_>, Vec<_>) =
            reads.map(|(read, place)| (memory.input(read), place)).unzip();
        let mut oracle = Oracle::new(self.aliases, m, self.function);
        let mut aliasing = oracle.ask(m, self.cfg.dominators());
        let (mut seen, limit) = (FxHashSet::default(), self.options.count(&MAX_ACCESSES));
        while let Some(node) = pending.pop() {
            if !seen.insert(node) || !way.contains(&memory.block(node)) {
                continue;
            }
            let mut writes =
                |it| places.iter().any(|&at| aliasing.effect_on(it, at).contains(ModRef::WRITE));
            if seen.len() >= limit.unwrap_or(100) as usize
                || memory.writer(node).is_some_and(&mut writes)
            {
                return false;
            }
            pending.extend(memory.users(node));
        }
        true
    }
}
