//! Replaces an operation by a phi, if all ways in but one have computed it.

use wavepass_analysis::tracking::is_safe_to_speculate;
use wavepass_ir::{Block, Edge, Inst, Op, Type, Value, Values, Visit, depth_first};
use wavepass_transform::is_critical_edge;

use super::Gvn;

impl Gvn<'_> {
    /// True if anything changed.
    pub(super) fn remove_partial_redundancies(&mut self) -> bool {
        self.number_dead_code();
        let mut changed = false;
        loop {
            let mut is_busy = false;
            for block in self.m.preorder(self.function) {
                let is_open = !self.m.is_entry_block(block) && !self.m.is_eh_pad(block);
                let mut next = self.m.first_non_phi(block).filter(|_| is_open);
                while let Some(inst) = next {
                    next = self.m.next_inst(inst);
                    is_busy |= self.share(inst).is_some();
                }
            }
            while let Some(edge) = self.wanted_splits.pop() {
                is_busy |= self.split_edge(edge).is_some();
            }
            if !is_busy {
                return changed;
            }
            changed = true;
        }
    }

    /// Operands come first, so that numbering need not recurse.
    fn number_dead_code(&mut self) {
        let (m, dead) = (&*self.m, &self.dead);
        let inputs = |inst: Inst| {
            let operands = if m[inst].op == Op::Phi { &[] } else { m.operands(inst) };
            operands
                .iter()
                .filter_map(|it| it.as_inst())
                .filter(|&it| dead.contains(&m.block_of(it)))
        };
        let all = dead.iter().flat_map(|&block| m.insts(block));
        for inst in depth_first(all, inputs).filter_map(Visit::left).collect::<Vec<_>>() {
            let number = self.number(inst.into());
            self.table.add_leader(number, inst.into(), self.m.block_of(inst));
        }
    }

    /// A comparison or an address is best left beside its user.
    fn may_share(&self, inst: Inst) -> bool {
        let (m, op) = (&*self.m, self.m[inst].op);
        !matches!(op, Op::Alloca { .. } | Op::Phi | Op::ICmp(_) | Op::FCmp(_) | Op::Gep(_))
            && !op.is_terminator()
            && m.ty(inst) != Type::VOID
            && !m.is_token_like(m.ty(inst))
            && !m.may_read_memory(inst)
            && !m.may_have_side_effects(inst)
            && op.call_site().is_none_or(|_| m.callee(inst).as_asm().is_none())
    }

    fn is_forward(&mut self, Edge { from, to }: Edge) -> bool {
        if self.ranks.is_empty() {
            self.ranks.extend(self.m.reverse_postorder(self.function).into_iter().zip(0..));
        }
        self.ranks.get(&from).is_some_and(|rank| Some(rank) < self.ranks.get(&to))
    }

    /// `Some` if `inst` has become a phi.
    pub(super) fn share(&mut self, inst: Inst) -> Option<()> {
        self.may_share(inst).then_some(())?;
        let (number, to) = (self.table.known(inst.into())?, self.m.block_of(inst));
        let (mut entries, mut lacking) = (Vec::new(), None);
        for from in self.m.predecessors(to).collect::<smallvec::SmallVec<[Block; 4]>>() {
            self.is_forward(Edge { from, to }).then_some(())?;
            let there = self.translate(number, Edge { from, to }, 0);
            let value = self.leader(there, from);
            if value == Some(inst.into()) || value.is_none() && lacking.replace(from).is_some() {
                return None;
            }
            entries.push((value, from));
        }
        entries.iter().find_map(|&(value, _)| value)?;
        let copy = match lacking {
            Some(from) => Some(self.copy_into(inst, Edge { from, to })?),
            None => None,
        };
        let m = &mut *self.m;
        let (ty, name, start) = (m.ty(inst), m.suffixed(inst, ".pre-phi"), m.block_start(to));
        let phi = m.build_raw(start).phi(ty, entries.len(), name);
        for (value, from) in entries {
            value.inspect(|&value| self.weaken(value, inst));
            self.m.add_incoming(phi, value.or(copy)?, from);
        }
        (self.m[phi].loc, self.m[phi].origin) = (self.m[inst].loc, self.m[inst].origin);
        self.table.add_phi(self.m, phi, number);
        self.m.replace_all_uses(inst, phi);
        self.erase(inst);
        Some(())
    }

    fn copy_into(&mut self, inst: Inst, edge @ Edge { from, to }: Edge) -> Option<Value> {
        let end = self.m.terminator(from);
        if !is_safe_to_speculate(self.m, inst) && self.stops.before(self.m, inst).is_some()
            || self.m[end].op == Op::IndirectBr
        {
            return None;
        } else if is_critical_edge(self.m, from, to) {
            self.wanted_splits.push(edge);
            return None;
        }
        let mut operands = Vec::new();
        for (index, operand) in Values::from_slice(self.m.operands(inst)).into_iter().enumerate() {
            if !operand.is_constant() && operand.as_arg().is_none() {
                let there = self.translate(self.table.known(operand)?, edge, 0);
                operands.push((index, self.leader(there, from)?));
            }
        }
        let copy = self.m.clone_inst(inst);
        operands.into_iter().for_each(|(index, value)| self.m.set_operand(copy, index, value));
        self.m.build_raw(end).insert(copy, ".pre");
        let number = self.number(copy.into());
        self.table.add_leader(number, copy.into(), from);
        Some(copy.into())
    }
}
