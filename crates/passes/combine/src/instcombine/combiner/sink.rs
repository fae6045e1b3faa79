//! Moves an instruction into the one block that uses it, when that block runs no more often.

use wavepass_ir::{Block, MdKind, Position};
use wavepass_transform::salvage_records;

use crate::instcombine::prelude::*;

impl Combiner<'_> {
    pub(super) fn sink_to_users(&mut self, inst: Inst) {
        let Some(block) = self.block_of_users(inst).filter(|&block| self.can_sink(inst, block))
        else {
            return;
        };
        let (source, position) = (self.block_of(inst), self.first_insertion_point(block));
        let mut records = self.records_using(inst);
        records
            .retain(|record| self.record_inst(*record).is_none_or(|at| self.block_of(at) != block));
        self.m.move_inst(inst, position);
        // The last word on each variable in the old block is repeated in the new one.
        let mut variables = Vec::new();
        for &record in &records {
            let (data, is_local) = (
                self[record].clone(),
                self.record_inst(record).is_some_and(|at| self.block_of(at) == source),
            );
            if is_local
                && data.kind == wavepass_ir::RecordKind::Value
                && !variables.contains(&data.variable)
            {
                variables.push(data.variable);
                self.m.add_record(data, self.m.after(inst));
            }
        }
        salvage_records(self.m, inst, &records);
        for operand in Values::from_slice(self.operands(inst)).iter().filter_map(|x| x.as_inst()) {
            self.requeue(operand);
        }
        self.changed = true;
    }

    fn block_of_users(&self, inst: Inst) -> Option<Block> {
        let mut blocks = self.uses(inst).map(|slot| self.block_of_use(slot));
        let (block, source) = (blocks.next()??, self.block_of(inst));
        let runs_less = block != source
            && (self.successors(block).next().is_none()
                || self.unique_predecessor(block) == Some(source));
        let is_only = runs_less
            && blocks.by_ref().take(self.settings.max_sink_users).all(|other| other == Some(block))
            && blocks.next().is_none();
        (is_only && self.dominators.is_reachable(block)).then_some(block)
    }

    fn can_sink(&self, inst: Inst, block: Block) -> bool {
        let op = self[inst].op;
        let is_fixed =
            matches!(op, Op::Phi | Op::Alloca { .. }) || op.is_eh_pad() || op.is_terminator();
        if is_fixed
            || self.may_have_side_effects(inst)
            || self.is_convergent(inst)
            || self.first_insertion_point(block) == Position::End(block)
        {
            return false;
        }
        let mut rest = std::iter::successors(self.next_inst(inst), |&next| self.next_inst(next));
        !self.may_read_memory(inst)
            || self.attachment(inst, MdKind::INVARIANT_LOAD).is_some()
            || (self.unique_predecessor(block) == Some(self.block_of(inst))
                && !rest.any(|next| self.may_write_memory(next)))
    }
}
