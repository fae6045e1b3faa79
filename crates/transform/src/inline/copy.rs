//! Copies the callee to the end of the caller, leaving out what constant arguments make dead.

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_analysis::fold::fold_inst;
use wavepass_analysis::{Query, simplify_inst};
use wavepass_ir::{
    Block, Inst, Intrinsic, Module, NameBuf, Op, Place, Position, Record, Value, Visit, depth_first,
};

use super::Site;
use crate::{erase_dead_blocks, fold_terminator, is_trivially_dead, kill_record};

/// The copy of the callee: the blocks from `entry` to the end of the caller.
pub(super) struct Copy {
    pub entry: Block,
    /// Each instruction of the callee with its copy, unless that was simplified away.
    pub pairs: Vec<(Inst, Inst)>,
    /// Each block of the callee that was copied, with the block that holds the copy.
    pub sources: Vec<(Block, Block)>,
    pub returns: Vec<Inst>,
    pub has_dynamic_allocas: bool,
}

impl Copy {
    /// `args` stand for the callee's parameters.
    pub fn of(m: &mut Module, site: Site, args: &[Value]) -> Copy {
        let mut values = FxHashMap::default();
        values.reserve(args.len() + m.function_size(site.callee));
        values.extend(m.args(site.callee).map(Value::from).zip(args.iter().copied()));
        let mut copier =
            Copier { m, site, values, records: Vec::new(), has_dynamic_allocas: false };
        let entry = copier.copy_reachable_blocks();
        copier.connect_blocks();
        copier.copy_records();
        let Copier { values, has_dynamic_allocas, .. } = copier;

        let copy_of = |inst: Inst| Some((inst, values.get(&inst.into())?.as_inst()?));
        let mut pairs: Vec<_> = m.function_insts(site.callee).filter_map(copy_of).collect();
        pairs.retain(|&(_, copy)| !m.is_erased(copy) && simplify(m, copy));
        let block_copy = |block: Block| Some((block, values.get(&block.into())?.as_block()?));
        let sources = m.blocks(site.callee).filter_map(block_copy).collect();
        let mut copy = Copy { entry, pairs, sources, returns: Vec::new(), has_dynamic_allocas };
        copy.prune(m);
        copy.merge_chains(m);
        copy.pairs.retain(|&(_, copy)| !m.is_erased(copy));
        copy.returns =
            copy.blocks(m).map(|it| m.terminator(it)).filter(|&it| m[it].op == Op::Ret).collect();
        copy
    }

    pub fn blocks<'m>(&self, m: &'m Module) -> impl Iterator<Item = Block> + use<'m> {
        std::iter::successors(Some(self.entry), |&block| m.next_block(block))
    }

    pub fn insts(&self, m: &Module) -> Vec<Inst> {
        self.blocks(m).flat_map(|block| m.insts(block)).collect()
    }

    /// Folds the branches that simplifying has decided.
    fn prune(&self, m: &mut Module) {
        let mut blocks: Vec<Block> = self.blocks(m).collect();
        for &block in &blocks {
            fold_terminator(m, block, false);
        }
        let walk = depth_first([self.entry], |block| m.successors(block));
        let reachable: FxHashSet<Block> = walk.filter_map(Visit::entered).collect();
        blocks.retain(|block| !reachable.contains(block));
        erase_dead_blocks(m, &blocks);
    }

    fn merge_chains(&mut self, m: &mut Module) {
        let (mut next, mut merged) = (Some(self.entry), Vec::new());
        while let Some(block) = next {
            let jump = m.terminator(block);
            match m.as_jump(jump).filter(|&it| m.single_predecessor(it).is_some()) {
                Some(target) => {
                    crate::fold_single_entry_phis(m, target);
                    super::join::absorb(m, jump, target);
                    merged.push((target, block));
                }
                None => next = m.next_block(block),
            }
        }
        let mut hosts = FxHashMap::default();
        for (target, block) in merged.into_iter().rev() {
            hosts.insert(target, hosts.get(&block).copied().unwrap_or(block));
        }
        self.sources.iter_mut().for_each(|(_, copy)| *copy = *hosts.get(copy).unwrap_or(copy));
    }
}

/// Returns whether `inst` stays.
fn simplify(m: &mut Module, inst: Inst) -> bool {
    let Some(simpler) = simplify_inst(m, inst, &Query::default()) else { return true };
    m.replace_all_uses(inst, simpler);
    let is_dead = is_trivially_dead(m, inst);
    if is_dead {
        m.erase_inst(inst);
    }
    !is_dead
}

struct Copier<'a> {
    m: &'a mut Module,
    site: Site,
    /// What stands for each parameter, block and instruction of the callee.
    values: FxHashMap<Value, Value>,
    /// The callee's debug records, each with the copied instruction that it goes before.
    records: Vec<(Record, Inst)>,
    has_dynamic_allocas: bool,
}

impl Copier<'_> {
    fn mapped(&self, value: Value) -> Option<Value> {
        if value.is_local() { self.values.get(&value).copied() } else { Some(value) }
    }

    fn mapped_block(&self, block: Block) -> Option<Block> {
        self.values.get(&block.into())?.as_block()
    }

    fn copied_name(&self, value: Value) -> NameBuf {
        if self.m.has_name(value) { self.m.suffixed(value, ".i") } else { NameBuf::new() }
    }

    fn remap_operands(&mut self, inst: Inst) {
        for slot in self.m.operand_uses(inst.into()) {
            if let Some(value) = self.mapped(self.m.used_value(slot)) {
                self.m.set_use(slot, value);
            }
        }
    }

    /// The order of this walk decides which of two clashing names gets a number.
    fn copy_reachable_blocks(&mut self) -> Block {
        let mut pending = Vec::new();
        let entry = self.copy_block(self.m.entry_block(self.site.callee), &mut pending);
        while let Some(block) = pending.pop() {
            if self.mapped_block(block).is_none() {
                self.copy_block(block, &mut pending);
            }
        }
        entry
    }

    fn copy_block(&mut self, old: Block, pending: &mut Vec<Block>) -> Block {
        let new = self.m.add_block(self.site.caller, self.copied_name(old.into()), None);
        self.m.set_block_origin(new, self.m.origin(old));
        self.values.insert(old.into(), new.into());
        let (mut next, mut waiting) = (self.m.first_inst(old), Vec::new());
        while let Some(inst) = next {
            next = self.m.next_inst(inst);
            waiting.extend(self.m.records(inst));
            let copy = match next {
                Some(_) => self.copy_inst(inst, new),
                None => Some(self.copy_terminator(inst, new, pending)),
            };
            if let Some(copy) = copy {
                self.m.set_name(copy, self.copied_name(inst.into()));
                self.values.insert(inst.into(), copy.into());
                self.records.extend(waiting.drain(..).map(|record| (record, copy)));
            }
        }
        new
    }

    /// `None` if no instruction is needed.
    fn copy_inst(&mut self, old: Inst, block: Block) -> Option<Inst> {
        if self.m.called_intrinsic(old) == Some(Intrinsic::FAKE_USE) {
            return None;
        }
        let new = self.m.clone_inst(old);
        self.m.insert_inst(new, Position::End(block));
        match self.m[old].op {
            Op::Phi => return Some(new),
            Op::Alloca { .. } => {
                let is_fixed = self.m.as_int(self.m.operand(old, 0)).is_some();
                self.has_dynamic_allocas |=
                    !(is_fixed && self.m.is_entry_block(self.m.block_of(old)));
            }
            _ => {}
        }
        self.remap_operands(new);
        let Some(constant) = fold_inst(self.m, new).filter(|_| is_trivially_dead(self.m, new))
        else {
            return Some(new);
        };
        self.values.insert(old.into(), constant);
        self.m.erase_inst(new);
        None
    }

    /// Its operands stay the callee's until every block has been copied.
    fn copy_terminator(&mut self, old: Inst, block: Block, pending: &mut Vec<Block>) -> Inst {
        let new = match self.known_target(old) {
            Some(target) => {
                let (jump, loc, origin) =
                    (self.m.build_detached().jump(target), self.m[old].loc, self.m[old].origin);
                (self.m[jump].loc, self.m[jump].origin) = (loc, origin);
                jump
            }
            None => self.m.clone_inst(old),
        };
        self.m.insert_inst(new, Position::End(block));
        pending.extend(self.m.targets(new));
        new
    }

    fn known_target(&self, terminator: Inst) -> Option<Block> {
        let m = &*self.m;
        let tested =
            self.mapped(*m.operands(terminator).first()?).filter(|&it| m.as_int(it).is_some())?;
        match m.as_conditional_branch(terminator) {
            Some((_, yes, no)) => Some(if tested == Value::TRUE { yes } else { no }),
            None if m[terminator].op == Op::Switch => {
                let case = m.cases(terminator).find(|&(value, _)| value == tested);
                Some(case.map_or(m.successor(terminator, 0), |(_, target)| target))
            }
            None => None,
        }
    }

    /// Puts the copies in the callee's order, and completes their terminators and phis.
    fn connect_blocks(&mut self) {
        let blocks = self.m.blocks(self.site.callee).filter_map(|old| self.mapped_block(old));
        let blocks: Vec<Block> = blocks.collect();
        for &block in &blocks {
            self.m.move_block(block, None);
            self.remap_operands(self.m.terminator(block));
        }
        for block in blocks {
            let phis: Vec<Inst> = self.m.phis(block).collect();
            phis.iter().for_each(|&phi| self.remap_phi(phi));
            if phis
                .first()
                .is_some_and(|&it| self.m.operands(it).len() != self.m.predecessors(block).count())
            {
                phis.iter().for_each(|&phi| self.drop_folded_edges(phi, block));
            }
        }
    }

    fn remap_phi(&mut self, phi: Inst) {
        for index in (0..self.m.operands(phi).len()).rev() {
            let (value, from) = (self.m.operand(phi, index), self.m.incoming_block(phi, index));
            match self.mapped(value).zip(self.mapped_block(from)) {
                Some((value, from)) => {
                    self.m.set_operand(phi, index, value);
                    self.m.set_incoming_block(phi, index, from);
                }
                None => _ = self.m.remove_incoming(phi, index),
            }
        }
    }

    /// Drops the entries for blocks that were copied, but whose edges to `block` were not.
    fn drop_folded_edges(&mut self, phi: Inst, block: Block) {
        let mut edges = FxHashMap::<Block, usize>::default();
        self.m.predecessors(block).for_each(|from| *edges.entry(from).or_default() += 1);
        self.m.remove_incoming_if(phi, |_, from| match edges.get_mut(&from) {
            Some(left @ 1..) => {
                *left -= 1;
                false
            }
            _ => true,
        });
    }

    fn copy_records(&mut self) {
        for (record, inst) in std::mem::take(&mut self.records) {
            let mut data = self.m[record].clone();
            let is_whole = self.remap_place(&mut data.place);
            if let Some(assignment) = &mut data.assignment {
                self.remap_place(&mut assignment.address);
            }
            let copy = self.m.add_record(data, inst.into());
            if !is_whole {
                kill_record(self.m, copy);
            }
        }
    }

    /// Values that were pruned become poison. Returns whether there were none.
    fn remap_place(&mut self, place: &mut Place) -> bool {
        let is_whole = place.values().iter().all(|&value| self.mapped(value).is_some());
        for value in place.values_mut() {
            *value = self.mapped(*value).unwrap_or_else(|| self.m.poison(self.m.ty(*value)));
        }
        is_whole
    }
}
