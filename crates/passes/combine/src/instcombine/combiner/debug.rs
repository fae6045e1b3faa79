//! Keeps debug records true while instructions are rewritten.

use wavepass_ir::expression::{DEREF, NOT, appended};
use wavepass_ir::{Function, Place, Position, Record, RecordData, RecordKind};
use wavepass_transform::expressions::apply_to_argument;
use wavepass_transform::{
    declares_of, describe_by, describe_load, describe_store, remove_redundant_records,
    salvage_debug_info, value_location,
};

use crate::instcombine::prelude::*;

/// Describes each scalar variable by the values that are stored and loaded, in place of its
/// address, since those accesses may be about to go. Returns whether there was any.
pub fn lower_declares(m: &mut Module, function: Function) -> bool {
    if !m.has_records() {
        return false;
    }
    let records = m.function_insts(function).flat_map(|inst| m.records(inst));
    let declares: Vec<Record> =
        records.filter(|&record| m[record].kind == RecordKind::Declare).collect();
    let lowered = declares.into_iter().filter_map(|declare| lower_declare(m, declare)).count();
    if lowered > 0 {
        for block in m.blocks(function).collect::<Vec<_>>() {
            remove_redundant_records(m, block);
        }
    }
    lowered > 0
}

fn lower_declare(m: &mut Module, declare: Record) -> Option<()> {
    let alloca = *m[declare].place.values().first()?;
    let Op::Alloca { ty, .. } = m.op(alloca)? else { return None };
    let is_scalar = !m.is_aggregate(ty) && m.is_one(m.operand(alloca, 0));
    let is_volatile = |user| m.is_volatile(user) && m[user].op.access().is_some();
    (is_scalar && !m.inst_users(alloca).any(is_volatile)).then_some(())?;
    for slot in m.uses(alloca).collect::<Vec<_>>() {
        let user = m.user(slot).as_inst()?;
        match m[user].op {
            Op::Store(_) if m.operand_index(slot) == 1 => describe_store(m, declare, user),
            Op::Load(_) => describe_load(m, declare, user),
            // The callee may read or write the variable, so it is described by its memory.
            Op::Call(_) if !m.is_lifetime_marker(user) => {
                let elements = appended(m.expression_elements(m[declare].expression), &[DEREF]);
                let (expression, loc) = (m.expression(&elements), value_location(m, declare));
                let (kind, place) = (RecordKind::Value, Place::Value(alloca));
                let data =
                    RecordData { kind, place, expression, loc, assignment: None, ..m[declare] };
                m.add_record(data, Position::Before(user));
            }
            _ => {}
        }
    }
    m.erase_record(declare);
    Some(())
}

impl Combiner<'_> {
    /// Lets `new`, which stands for the current cast, also describe what the cast's operand did.
    pub fn describe_by_cast_result(&mut self, new: Value) {
        if let Some(source) = self.operand(self.current, 0).as_inst() {
            describe_by(self.m, self.dominators, source, new, self.current);
        }
    }

    /// Lets `new`, which takes the place of `phi`, describe what that did.
    pub fn describe_by_new_phi(&mut self, phi: Inst, new: Value) {
        describe_by(self.m, self.dominators, phi, new, phi);
    }

    /// Rewrites the records that use `value` in terms of its operands, since it is about to change.
    pub fn salvage(&mut self, value: Value) {
        value.as_inst().into_iter().for_each(|inst| salvage_debug_info(self.m, inst));
    }

    /// Describes the variables that live in `alloca` by the value of `store`, which is going.
    pub fn describe_stored_value(&mut self, alloca: Value, store: Inst) {
        for declare in declares_of(self.m, alloca) {
            describe_store(self.m, declare, store);
        }
    }

    /// Makes up, in the records that use it, for `condition` having been inverted.
    pub fn invert_records(&mut self, condition: Value) {
        for record in self.records_using(condition) {
            let mut elements = self.expression_elements(self[record].expression).to_vec();
            for (argument, _) in
                (0..).zip(self[record].place.values()).filter(|&(_, &value)| value == condition)
            {
                elements = apply_to_argument(&elements, argument, &[NOT], false);
            }
            self.set_expression(record, &elements);
        }
    }

    fn set_expression(&mut self, record: Record, elements: &[u64]) {
        let expression = self.m.expression(elements);
        self.m.edit_record(record, |data| data.expression = expression);
    }

    /// Erases the records that describe a variable by the memory of `alloca`, which is going.
    pub fn forget_memory(&mut self, alloca: Value) {
        for record in self.records_using(alloca) {
            let reads_memory =
                self.expression_elements(self[record].expression).first() == Some(&DEREF);
            if reads_memory || self[record].kind == RecordKind::Declare {
                self.m.erase_record(record);
            }
        }
    }
}
