//! The debug records of a promoted alloca, which come to describe values instead.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use wavepass_ir::expression::{self, DEREF};
use wavepass_ir::{
    Field, Inst, Md, MdKind, Module, Place, Position, Record, RecordData, RecordKind,
};

use super::{Promoter, Slot};
use crate::{describe_phi, describe_store, value_location};

type Records = SmallVec<[Record; 2]>;

/// The records that tie variables to one alloca.
pub(super) struct Variables {
    /// Those that mention it, other than `#dbg_assign`.
    users: Records,
    /// One of its `#dbg_assign`s for each variable and fragment.
    tracked: Records,
}

#[derive(Default)]
pub(super) struct Assignments {
    /// The function's `#dbg_assign`s by id, newest first. Made when first needed.
    by_id: Option<FxHashMap<Md, Records>>,
    replaced: Vec<Record>,
}

fn instance(module: &Module, record: Record) -> (Md, Option<Md>) {
    (module[record].variable, module.field(module[record].loc, Field::InlinedAt))
}

impl Promoter<'_> {
    /// The `#dbg_assign`s that are linked to `inst`.
    fn assignments_of(&mut self, inst: Inst) -> Records {
        let module = &*self.module;
        let Some(id) = module.attachment(inst, MdKind::ASSIGN_ID) else { return Records::new() };
        let by_id = self.assignments.by_id.get_or_insert_with(|| {
            let mut by_id: FxHashMap<Md, Records> = FxHashMap::default();
            for record in
                module.function_insts(self.function).flat_map(|inst| module.records(inst)).rev()
            {
                if let Some(assignment) = &module[record].assignment {
                    by_id.entry(assignment.id).or_default().push(record);
                }
            }
            by_id
        });
        let linked = by_id.get(&id).into_iter().flatten().copied();
        linked.filter(|&record| module[record].assignment.is_some()).collect()
    }

    pub(super) fn variables_of(&mut self, alloca: Inst) -> Variables {
        let (mut users, mut tracked) =
            (self.module.records_using(alloca), self.assignments_of(alloca));
        let module = &*self.module;
        users.retain(|record| module[*record].kind != RecordKind::Assign);
        let part = |record: Record| {
            expression::fragment(module.expression_elements(module[record].expression))
        };
        let mut seen = FxHashSet::default();
        tracked.retain(|record| seen.insert((instance(module, *record), part(*record))));
        Variables { users, tracked }
    }

    /// For a store that is about to be erased.
    pub(super) fn describe_store(&mut self, slot: &Slot, store: Inst) {
        if !slot.variables.tracked.is_empty() {
            self.describe_tracked_store(slot, store);
        }
        for &record in &slot.variables.users {
            if self.module[record].kind == RecordKind::Declare {
                describe_store(self.module, record, store);
            }
        }
    }

    fn describe_tracked_store(&mut self, slot: &Slot, store: Inst) {
        let linked = self.assignments_of(store);
        let module = &mut *self.module;
        for &record in &linked {
            let plain =
                RecordData { kind: RecordKind::Value, assignment: None, ..module[record].clone() };
            let plain = module.new_record(plain);
            module.insert_record_before(plain, record);
        }
        for &record in &slot.variables.tracked {
            if linked.iter().all(|&other| instance(module, other) != instance(module, record)) {
                describe_store(module, record, store);
            }
        }
        self.assignments.replaced.extend(linked);
    }

    /// With one store, even a record of the alloca's own value can move to it.
    pub(super) fn describe_only_store(&mut self, slot: &Slot, store: Inst) {
        self.describe_store(slot, store);
        let module = &mut *self.module;
        for &record in slot.variables.users.iter() {
            if module[record].kind == RecordKind::Value
                && matches!(module[record].place, Place::Value(_))
            {
                let elements = module.expression_elements(module[record].expression);
                let elements = elements.strip_prefix(&[DEREF]).unwrap_or(elements).to_vec();
                let (expression, loc) =
                    (module.expression(&elements), value_location(module, record));
                let place = Place::Value(module.operand(store, 0));
                let moved =
                    RecordData { place, expression, loc, assignment: None, ..module[record] };
                module.add_record(moved, Position::Before(store));
                module.erase_record(record);
            }
        }
    }

    pub(super) fn describe_phi(&mut self, slot: &Slot, phi: Inst) {
        for &record in slot.variables.tracked.iter().chain(&slot.variables.users) {
            if matches!(self.module[record].kind, RecordKind::Declare | RecordKind::Assign) {
                describe_phi(self.module, record, phi);
            }
        }
    }

    /// Erases the records that need the alloca's memory.
    pub(super) fn erase_variables(&mut self, slot: &Slot) {
        for record in self.assignments_of(slot.alloca) {
            self.module.erase_record(record);
        }
        for &record in &slot.variables.users {
            let data = &self.module[record];
            if data.kind == RecordKind::Declare
                || self.module.expression_elements(data.expression).starts_with(&[DEREF])
            {
                self.module.erase_record(record);
            }
        }
    }

    pub(super) fn erase_replaced_assignments(&mut self) {
        for record in std::mem::take(&mut self.assignments.replaced) {
            self.module.erase_record(record);
        }
    }
}
