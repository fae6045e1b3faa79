//! Debug records. They lie between instructions, and each hangs on the instruction that follows.

use std::collections::VecDeque;
use std::ops::Index;

use smallvec::SmallVec;

use crate::entities::id;
use crate::keyword::keyword_enum;
use crate::metadata::Watcher;
use crate::{Arrange, Inst, Md, Module, NodeKind, Origin, Position, Value};

id!(
    /// A debug record.
    Record, "record"
);
id!(
    /// The records at one place, which often move together.
    Marker, "marker"
);

keyword_enum! {
    RecordKind {
        Value = "dbg_value",
        Declare = "dbg_declare",
        DeclareValue = "dbg_declare_value",
        Assign = "dbg_assign",
        Label = "dbg_label",
    }
}

/// Where a record says that a variable is.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum Place {
    Value(Value),
    /// `!DIArgList(...)`
    List(SmallVec<[Value; 2]>),
    /// `!{}` for nowhere; any other metadata is invalid.
    Other(Md),
    /// A label has no place.
    None,
}

impl Place {
    pub fn values(&self) -> &[Value] {
        match self {
            Place::Value(value) => std::slice::from_ref(value),
            Place::List(values) => values,
            Place::Other(_) | Place::None => &[],
        }
    }

    pub fn values_mut(&mut self) -> &mut [Value] {
        match self {
            Place::Value(value) => std::slice::from_mut(value),
            Place::List(values) => values,
            Place::Other(_) | Place::None => &mut [],
        }
    }
}

#[derive(Clone, Debug)]
pub struct RecordData {
    pub kind: RecordKind,
    pub place: Place,
    /// The variable, or the label.
    pub variable: Md,
    /// For a label, an empty expression.
    pub expression: Md,
    pub assignment: Option<Box<Assignment>>,
    pub loc: Md,
    pub origin: Origin,
}

/// What `#dbg_assign` has besides.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Assignment {
    pub id: Md,
    pub address: Place,
    pub address_expression: Md,
}

impl RecordData {
    /// The values of the place, then those of the address.
    pub fn values(&self) -> impl Iterator<Item = Value> {
        let address = self.assignment.iter().flat_map(|assignment| assignment.address.values());
        self.place.values().iter().chain(address).copied()
    }
}

#[derive(Clone)]
struct MarkerData {
    /// `None` at the end of a block, and while the records are on their way.
    inst: Option<Inst>,
    records: VecDeque<Record>,
}

#[derive(Clone, Default)]
pub(crate) struct Records {
    all: Vec<(RecordData, Option<Marker>)>,
    markers: Vec<MarkerData>,
}

impl Records {
    pub fn for_each_md(&mut self, mut visit: impl FnMut(&mut Md)) {
        for (data, _) in &mut self.all {
            [&mut data.variable, &mut data.expression, &mut data.loc]
                .into_iter()
                .for_each(&mut visit);
            let mut places = vec![&mut data.place];
            if let Some(assignment) = &mut data.assignment {
                visit(&mut assignment.id);
                visit(&mut assignment.address_expression);
                places.push(&mut assignment.address);
            }
            for place in places {
                if let Place::Other(md) = place {
                    visit(md);
                }
            }
        }
    }
}

impl Index<Record> for Module {
    type Output = RecordData;

    #[inline]
    fn index(&self, record: Record) -> &RecordData {
        &self.records.all[record.index()].0
    }
}

/// An instruction stands for the records that hang on it.
impl From<Inst> for Position {
    fn from(inst: Inst) -> Position {
        Position::Before(inst)
    }
}

/// Reading.
impl Module {
    /// Whether the module has ever held a debug record.
    pub fn has_records(&self) -> bool {
        !self.records.all.is_empty()
    }

    #[inline]
    fn marker_at(&self, position: Position) -> Option<Marker> {
        match position {
            Position::Before(inst) | Position::Ahead(inst) => self[inst].marker,
            Position::End(block) => self[block].trailing,
        }
    }

    /// The records right before an instruction, or after the last one of an unfinished block.
    #[inline]
    pub fn records(&self, at: impl Into<Position>) -> impl DoubleEndedIterator<Item = Record> {
        let marker = self.marker_at(at.into());
        marker.into_iter().flat_map(|marker| &self.records.markers[marker.index()].records).copied()
    }

    /// The instruction that follows `record`.
    pub fn record_inst(&self, record: Record) -> Option<Inst> {
        self.records.markers[self.records.all[record.index()].1?.index()].inst
    }

    /// The records that mention `value`, once each, in the order of LLVM's `findDbgUsers`: newest
    /// first, and those with a list after the others.
    pub fn records_using(&self, value: impl Into<Value>) -> SmallVec<[Record; 2]> {
        let records =
            self.watchers(value.into()).iter().rev().filter_map(|watcher| match *watcher {
                Watcher::Record(record) => Some(record),
                Watcher::Wrapper(_) => None,
            });
        let mut records: SmallVec<[Record; 2]> = records.collect();
        let has_repeats = |record: &Record| self[*record].values().nth(1).is_some();
        if records.iter().any(has_repeats) {
            let mut seen = rustc_hash::FxHashSet::default();
            records.retain(|record| seen.insert(*record));
        }
        records.arrange_by_key(|&record| matches!(self[record].place, Place::List(_)));
        records
    }

    /// The place that the first argument of a debug intrinsic or record stands for.
    pub fn place_from_metadata(&self, md: Md) -> Place {
        if self.node_kind(md) == Some(NodeKind::ArgList) {
            let values = self.md_operands(md).iter().flatten();
            return Place::List(values.filter_map(|&value| self.md_as_value(value)).collect());
        }
        self.md_as_value(md).map_or(Place::Other(md), Place::Value)
    }
}

/// Editing.
impl Module {
    /// A new record, at no place yet.
    pub fn new_record(&mut self, data: RecordData) -> Record {
        let record = Record::at(self.records.all.len());
        data.values().for_each(|value| self.watch(value, Watcher::Record(record)));
        self.records.all.push((data, None));
        record
    }

    /// A new record at `position`: the last of those there, or with `Ahead` the first.
    pub fn add_record(&mut self, data: RecordData, position: Position) -> Record {
        let record = self.new_record(data);
        self.insert_record(record, position);
        record
    }

    pub fn insert_record(&mut self, record: Record, position: Position) {
        let marker = self.marker_at(position).unwrap_or_else(|| {
            self.records.markers.push(MarkerData { inst: None, records: VecDeque::new() });
            Marker::at(self.records.markers.len() - 1)
        });
        self.put_marker(marker, position);
        self.records.all[record.index()].1 = Some(marker);
        let records = &mut self.records.markers[marker.index()].records;
        match position {
            Position::Ahead(_) => records.push_front(record),
            _ => records.push_back(record),
        }
    }

    /// Puts `record`, which is at no place, right before `next`.
    pub fn insert_record_before(&mut self, record: Record, next: Record) {
        self.insert_record_beside(record, next, 0);
    }

    fn insert_record_beside(&mut self, record: Record, neighbour: Record, step: usize) {
        let (marker, index) = self.locate_record(neighbour).expect("the neighbour is placed");
        self.records.all[record.index()].1 = Some(marker);
        self.records.markers[marker.index()].records.insert(index + step, record);
        self.touch_record(record);
    }

    /// Searches from both ends, since long lists are mostly edited at one.
    fn locate_record(&self, record: Record) -> Option<(Marker, usize)> {
        let marker = self.records.all[record.index()].1?;
        let records = &self.records.markers[marker.index()].records;
        let mut indices = (0..records.len()).flat_map(|step| [step, records.len() - 1 - step]);
        indices.find(|&index| records[index] == record).map(|index| (marker, index))
    }

    /// Takes `record` from its place, to be inserted elsewhere.
    pub fn remove_record(&mut self, record: Record) {
        if let Some((marker, index)) = self.locate_record(record) {
            self.touch_record(record);
            self.records.markers[marker.index()].records.remove(index);
            self.records.all[record.index()].1 = None;
        }
    }

    pub fn erase_record(&mut self, record: Record) {
        self.remove_record(record);
        self.edit_record(record, |data| (data.place, data.assignment) = (Place::None, None));
    }

    /// Erases all the records at one place.
    pub fn erase_records(&mut self, at: impl Into<Position>) {
        let at = at.into();
        while let Some(record) = self.marker_at(at).and_then(|_| self.records(at).next_back()) {
            self.erase_record(record);
        }
    }

    /// Changes a record. If its values change, it becomes their newest debug user.
    pub fn edit_record(&mut self, record: Record, edit: impl FnOnce(&mut RecordData)) {
        let before: SmallVec<[Value; 2]> = self[record].values().collect();
        edit(&mut self.records.all[record.index()].0);
        let after: SmallVec<[Value; 2]> = self[record].values().collect();
        if before != after {
            before.into_iter().for_each(|value| self.unwatch(value, Watcher::Record(record)));
            after.into_iter().for_each(|value| self.watch(value, Watcher::Record(record)));
        }
        self.touch_record(record);
    }

    /// The caller moves the watchers.
    pub(crate) fn repoint_record(&mut self, record: Record, old: Value, new: Value) {
        let data = &mut self.records.all[record.index()].0;
        let address = data.assignment.iter_mut().flat_map(|assign| assign.address.values_mut());
        for value in
            data.place.values_mut().iter_mut().chain(address).filter(|value| **value == old)
        {
            *value = new;
        }
        self.touch_record(record);
    }

    fn touch_record(&mut self, record: Record) {
        if let Some(inst) = self.record_inst(record) {
            self.touch(inst.into());
        }
    }

    /// Moves all the records at `from` to `to`: after those there, or with `Ahead` before them.
    pub fn move_records(&mut self, from: impl Into<Position>, to: Position) {
        let marker = self.take_marker(from.into());
        self.merge_marker(marker, to);
    }

    /// `inst` has just been put at `position`: records that now precede it become its own.
    #[inline]
    pub(crate) fn adopt_records(&mut self, inst: Inst, position: Position) {
        if !matches!(position, Position::Ahead(_)) && self.marker_at(position).is_some() {
            self.move_records(position, Position::Ahead(inst));
        }
    }

    /// `inst` is about to leave: its records pass to what follows it.
    pub(crate) fn leave_records(&mut self, inst: Inst) {
        if self[inst].marker.is_some() {
            self.move_records(inst, self.after(inst));
        }
    }

    fn marker_slot(&mut self, position: Position) -> &mut Option<Marker> {
        match position {
            Position::Before(inst) | Position::Ahead(inst) => &mut self[inst].marker,
            Position::End(block) => &mut self.blocks[block.index()].trailing,
        }
    }

    pub(crate) fn take_marker(&mut self, position: Position) -> Option<Marker> {
        self.marker_at(position).and_then(|_| self.marker_slot(position).take())
    }

    fn put_marker(&mut self, marker: Marker, position: Position) {
        *self.marker_slot(position) = Some(marker);
        self.records.markers[marker.index()].inst = position.next_inst();
    }

    pub(crate) fn merge_marker(&mut self, marker: Option<Marker>, position: Position) {
        let Some(incoming) = marker else { return };
        let Some(present) = self.marker_at(position) else {
            return self.put_marker(incoming, position);
        };
        // Moving the shorter list keeps a run of erased instructions from taking quadratic time.
        let len = |marker: Marker| self.records.markers[marker.index()].records.len();
        let goes_first = matches!(position, Position::Ahead(_));
        let (kept, emptied, prepend) = if len(incoming) > len(present) {
            (incoming, present, !goes_first)
        } else {
            (present, incoming, goes_first)
        };
        let moved = std::mem::take(&mut self.records.markers[emptied.index()].records);
        moved.iter().for_each(|record| self.records.all[record.index()].1 = Some(kept));
        let records = &mut self.records.markers[kept.index()].records;
        if prepend {
            moved.into_iter().rev().for_each(|record| records.push_front(record));
        } else {
            records.extend(moved);
        }
        self.put_marker(kept, position);
    }
}
