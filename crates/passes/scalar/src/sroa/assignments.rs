//! Carries the `#dbg_assign` records of a store over to the smaller stores that replace it.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use wavepass_ir::expression::*;
use wavepass_ir::{
    Assignment, Field, Function, Inst, Md, MdKind, Module, NodeDraft, NodeKind, Place, Record,
    RecordData, Value,
};
use wavepass_transform::expressions::{can_split, with_fragment};
use wavepass_transform::{kill_record, variable_bits};

type Records = SmallVec<[Record; 2]>;

/// The `#dbg_assign` records of a function by their id, oldest first.
#[derive(Default)]
pub(super) struct Links(FxHashMap<Md, Records>);

/// A write that does some or all of the work of an older one.
pub(super) struct Write {
    pub inst: Inst,
    pub address: Value,
    /// What it writes, if that is one value.
    pub value: Option<Value>,
    /// The alloca and the bits of it that are written, if the older one wrote more.
    pub part: Option<(Inst, Fragment)>,
}

impl Links {
    pub fn of(module: &Module, function: Function) -> Links {
        let mut links = Links::default();
        if module.has_records() {
            let records = module.function_insts(function).flat_map(|inst| module.records(inst));
            records.for_each(|record| links.add(module, record));
        }
        links
    }

    fn add(&mut self, module: &Module, record: Record) {
        if let Some(assignment) = &module[record].assignment {
            self.0.entry(assignment.id).or_default().push(record);
        }
    }

    /// The records that are linked to `inst`, newest first.
    pub fn records(&self, module: &Module, inst: Inst) -> Records {
        let all = module.attachment(inst, MdKind::ASSIGN_ID).and_then(|id| self.0.get(&id));
        all.into_iter()
            .flatten()
            .rev()
            .copied()
            .filter(|&it| module[it].assignment.is_some())
            .collect()
    }

    pub fn erase_records(&self, module: &mut Module, inst: Inst) {
        self.records(module, inst).into_iter().for_each(|record| module.erase_record(record));
    }

    /// A record like `data` that is linked to `inst`. It has no place yet.
    pub fn link(
        &mut self,
        module: &mut Module,
        inst: Inst,
        data: RecordData,
        address: Value,
        steps: &[u64],
    ) -> Record {
        let id = module
            .attachment(inst, MdKind::ASSIGN_ID)
            .unwrap_or_else(|| module.md_node(NodeDraft::new(NodeKind::AssignId).parts(), true));
        module.set_attachment(inst, MdKind::ASSIGN_ID, Some(id));
        let assignment = Assignment {
            id,
            address: Place::Value(address),
            address_expression: module.expression(steps),
        };
        let record =
            module.new_record(RecordData { assignment: Some(Box::new(assignment)), ..data });
        self.add(module, record);
        record
    }

    pub fn carry_over(&mut self, module: &mut Module, old: Inst, write: &Write) {
        for record in self.records(module, old) {
            let elements = module.expression_elements(module[record].expression).to_vec();
            let narrowed = match write.part {
                Some((alloca, bits)) => self.written_part(module, record, alloca, bits),
                None => Some(None),
            };
            let Some(narrowed) = narrowed else { continue };
            let cannot_split = narrowed.is_some() && !can_split(&elements);
            let needs_old_values =
                matches!(module[record].place, Place::List(_)) && write.value.is_some();
            let kept = if cannot_split { &[][..] } else { &elements };
            let expression = narrowed.map_or(module[record].expression, |part| {
                module.expression(&with_fragment(kept, part))
            });
            let place = write
                .value
                .filter(|_| !needs_old_values)
                .map_or(module[record].place.clone(), Place::Value);
            let data = RecordData { place, expression, assignment: None, ..module[record] };
            let new = self.link(module, write.inst, data, write.address, &[]);
            module.insert_record_before(new, record);
            if cannot_split || needs_old_values {
                kill_record(module, new);
            }
        }
    }

    /// The part of the record's variable that `bits` of `alloca` hold: `Some(None)` if that is all
    /// that the record is about, and `None` if they hold something else too.
    fn written_part(
        &self,
        module: &Module,
        record: Record,
        alloca: Inst,
        bits: Fragment,
    ) -> Option<Option<Fragment>> {
        let instance =
            |it: Record| (module[it].variable, module.field(module[it].loc, Field::InlinedAt));
        let fragment_of = |it: Record| fragment(module.expression_elements(module[it].expression));
        let home = self
            .records(module, alloca)
            .into_iter()
            .rfind(|&it| instance(it) == instance(record))?;
        let part = fragment_of(home).map_or(bits, |held| Fragment {
            offset: bits.offset.saturating_add(held.offset),
            size: bits.size.min(held.size),
        });
        let whole =
            || Some(Fragment { offset: 0, size: variable_bits(module, module[record].variable)? });
        let end = |it: Fragment| it.offset.saturating_add(it.size);
        match fragment_of(record).or_else(whole) {
            Some(described) if described == part => Some(None),
            Some(described) if part.offset < described.offset || end(part) > end(described) => None,
            _ => Some(Some(part)),
        }
    }
}
