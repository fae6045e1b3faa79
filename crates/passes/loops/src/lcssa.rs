//! `lcssa`: makes every value that is used outside its loop leave it through a phi in an exit block.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_analysis::memory::MemorySsa;
use wavepass_analysis::{Cycle, Loops};
use wavepass_ir::{Block, DomTree, Function, Inst, Module, Op, RecordKind, Use, Value, Visit};
use wavepass_pipeline::{Context, Message, PassEntry, PassResult, Preserved};
use wavepass_transform::{SsaUpdater, replace_record_value};

pub const PASS: PassEntry = PassEntry::function("lcssa", "LCSSAPass", run)
    .describe("Passes each value that leaves a loop through a phi at the exit");

fn run(cx: &mut Context, function: Function) -> PassResult {
    let (loops, dominators) = (cx.analysis::<Loops>(function), cx.analysis::<DomTree>(function));
    let m = &*cx.module;
    if let Some(marker) = m.function_insts(function).find(|&it| marks_from_outside(m, &loops, it)) {
        let reason = "it gives this marker a phi in place of its alloca";
        cx.host.warn(Message::llvm_aborts(reason).at(m.origin(marker)));
    }
    let mut closer = Closer {
        m: cx.module,
        dominators: &dominators,
        loops: &loops,
        exits: FxHashMap::default(),
        changed: false,
    };
    for cycle in loops.walk(loops.tops().iter().copied()).filter_map(Visit::left) {
        closer.close_loop(cycle);
    }
    Ok(Preserved::cfg().and::<MemorySsa>().if_changed(closer.changed))
}

/// Whether `inst` is a lifetime marker outside the loop that holds its `alloca`.
fn marks_from_outside(m: &Module, loops: &Loops, inst: Inst) -> bool {
    let slot = m.is_lifetime_marker(inst).then(|| m.operand(inst, 0)).and_then(Value::as_inst);
    let cycle = slot.and_then(|slot| loops.innermost(m.block_of(slot)));
    cycle.is_some_and(|cycle| !loops.contains(cycle, m.block_of(inst)))
}

struct Closer<'a> {
    m: &'a mut Module,
    dominators: &'a DomTree,
    loops: &'a Loops,
    exits: FxHashMap<Cycle, Rc<[Block]>>,
    changed: bool,
}

impl Closer<'_> {
    /// With a repeat for each further edge.
    fn exits(&mut self, cycle: Cycle) -> Rc<[Block]> {
        let find = || self.loops.exit_targets(self.m, cycle).collect();
        Rc::clone(self.exits.entry(cycle).or_insert_with(find))
    }

    fn close_loop(&mut self, cycle: Cycle) {
        let mut pending = self.candidates(cycle);
        let mut unused = Vec::new();
        while let Some(def) = pending.pop() {
            self.close_value(def, &mut pending, &mut unused);
        }
        for phi in unused {
            if self.m.is_unused(phi) {
                self.m.erase_inst(phi);
            }
        }
    }

    /// What may be used outside: the values of the loop's own blocks that dominate an exit.
    fn candidates(&mut self, cycle: Cycle) -> Vec<Inst> {
        let exits = self.exits(cycle);
        let Self { m, dominators, loops, .. } = self;
        let mut seen = FxHashSet::default();
        let mut blocks = Vec::new();
        for &exit in exits.iter().rev() {
            let above = dominators.ancestors(exit).skip(1);
            blocks.extend(
                above.take_while(|&block| loops.contains(cycle, block) && seen.insert(block)),
            );
        }
        blocks.retain(|&block| loops.innermost(block) == Some(cycle));
        let insts = blocks.into_iter().flat_map(|block| m.insts(block));
        insts.filter(|&inst| !m.is_unused(inst) && !m.is_token_like(m.ty(inst))).collect()
    }

    /// New phis that lie in other loops go on `pending`, and those that nothing needs on `unused`.
    fn close_value(&mut self, def: Inst, pending: &mut Vec<Inst>, unused: &mut Vec<Inst>) {
        let Some(cycle) = self.loops.innermost(self.m.block_of(def)) else { return };
        let exits = self.exits(cycle);
        let mut uses = if exits.is_empty() { Vec::new() } else { self.outside_uses(def, cycle) };
        if uses.is_empty() {
            return;
        }
        self.changed = true;
        let mut updater = SsaUpdater::new(self.m.ty(def), self.m.name(def));
        let is_invoke = matches!(self.m[def].op, Op::Invoke(_));
        let home = if is_invoke { self.m.successor(def, 0) } else { self.m.block_of(def) };
        let mut phis = Vec::new();
        for &exit in exits.iter().filter(|&&exit| self.dominators.dominates(home, exit)) {
            if updater.known_at_end(exit).is_none() {
                let phi = exit_phi(self.m, def, exit);
                let from_outside = |&slot: &Use| self.is_outside(cycle, slot);
                uses.extend(self.m.operand_uses(phi.into()).filter(from_outside));
                updater.define(exit, phi);
                phis.push(phi);
            }
        }
        let only = if let [phi] = phis[..] { Some(Value::from(phi)) } else { None };
        for slot in uses {
            let in_exit = self.m.block_of_use(slot).filter(|block| exits.contains(block));
            let first_phi = in_exit.and_then(|exit| self.m.phis(exit).next());
            match first_phi.map(Value::from).or(only) {
                Some(phi) => self.m.set_use(slot, phi),
                None => updater.rewrite(self.m, slot),
            }
        }
        self.update_records(def, cycle, |block| only.or(updater.known_at_end(block)));

        let Self { m, loops, .. } = self;
        let in_other_loop = |&phi: &Inst| {
            loops.innermost(m.block_of(phi)).is_some_and(|other| !loops.encloses(cycle, other))
        };
        let all = phis.iter().chain(&updater.new_phis).copied();
        pending.extend(all.filter(in_other_loop).filter(|&phi| !m.is_unused(phi)));
        unused.extend(phis.into_iter().filter(|&phi| m.is_unused(phi)));
    }

    fn is_outside(&self, cycle: Cycle, slot: Use) -> bool {
        self.m.block_of_use(slot).is_some_and(|block| !self.loops.contains(cycle, block))
    }

    /// A use in unreachable code becomes poison. A lifetime marker must keep its `alloca`, though
    /// LLVM gives it the phi and then aborts.
    fn outside_uses(&mut self, def: Inst, cycle: Cycle) -> Vec<Use> {
        let (mut outside, mut next) = (Vec::new(), self.m.first_use(def));
        while let Some(slot) = next {
            next = self.m.next_use(slot);
            let Some(user) = self.m.user(slot).as_inst() else { continue };
            if !self.dominators.is_reachable(self.m.block_of(user)) {
                let poison = self.m.poison(self.m.ty(def));
                self.m.set_use(slot, poison);
            } else if self.is_outside(cycle, slot) && !self.m.is_lifetime_marker(user) {
                outside.push(slot);
            }
        }
        outside
    }

    fn update_records(
        &mut self,
        def: Inst,
        cycle: Cycle,
        value_in: impl Fn(Block) -> Option<Value>,
    ) {
        for record in self.m.records_using(def) {
            let block = self.m.record_inst(record).map(|inst| self.m.block_of(inst));
            let is_value = matches!(self.m[record].kind, RecordKind::Value | RecordKind::Assign);
            let outside = block.filter(|&block| is_value && !self.loops.contains(cycle, block));
            if let Some(value) = outside.and_then(&value_in) {
                replace_record_value(self.m, record, def.into(), value);
            }
        }
    }
}

fn exit_phi(m: &mut Module, def: Inst, exit: Block) -> Inst {
    let sources: Vec<Block> = m.predecessors(exit).collect();
    let (ty, name, start) = (m.ty(def), m.suffixed(def, ".lcssa"), m.block_start(exit));
    let phi = m.build_raw(start).phi(ty, sources.len(), name);
    (m[phi].loc, m[phi].origin) = (m[def].loc, m[def].origin);
    sources.into_iter().for_each(|from| m.add_incoming(phi, def, from));
    phi
}
