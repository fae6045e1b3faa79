//! LCSSA form: a value that is used outside its loop leaves it through a phi in an exit block.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_analysis::evolution::Evolutions;
use wavepass_analysis::{Cycle, Loops};
use wavepass_ir::{Block, DomTree, Inst, Module, Op, RecordKind, Use, Value, Visit};

use crate::{SsaUpdater, replace_record_value};

pub struct Closer<'a> {
    m: &'a mut Module,
    dominators: &'a DomTree,
    loops: &'a Loops,
    exits: FxHashMap<Cycle, Rc<[Block]>>,
    changed: bool,
    /// Each new phi, after the value that it passes on.
    pub phis: Vec<(Inst, Inst)>,
}

impl<'a> Closer<'a> {
    pub fn new(m: &'a mut Module, dominators: &'a DomTree, loops: &'a Loops) -> Self {
        Self { m, dominators, loops, exits: FxHashMap::default(), changed: false, phis: Vec::new() }
    }

    /// Whether anything changed. A new phi gets an evolution if its value has one, so that the two
    /// are forgotten together.
    pub fn finish(self, evolutions: Option<&Evolutions>) -> bool {
        if let Some(evolutions) = evolutions.filter(|_| self.changed) {
            evolutions.solver(self.m, self.dominators, self.loops).follow_copies(&self.phis);
        }
        self.changed
    }

    /// `cycle` and the loops in it.
    pub fn close_nest(&mut self, cycle: Cycle) {
        self.loops.walk([cycle]).filter_map(Visit::left).for_each(|cycle| self.close_loop(cycle));
    }

    /// With a repeat for each further edge.
    fn exits(&mut self, cycle: Cycle) -> Rc<[Block]> {
        let find = || self.loops.exit_targets(self.m, cycle).collect();
        Rc::clone(self.exits.entry(cycle).or_insert_with(find))
    }

    /// The loops in it must be closed already.
    pub fn close_loop(&mut self, cycle: Cycle) {
        let candidates = self.candidates(cycle);
        self.close_values(candidates);
    }

    /// The last comes first.
    pub fn close_values(&mut self, mut pending: Vec<Inst>) {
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
        self.phis.extend(all.clone().map(|phi| (def, phi)));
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
