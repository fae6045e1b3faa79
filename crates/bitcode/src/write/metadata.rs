//! The module's block of metadata, and each function's for the values that it wraps.

use rustc_hash::FxHashSet;
use wavepass_ir::{
    ABSENT, ApInt, Arrange, Field, Function, Inst, Md, Metadata, Module, NodeKind, NodeParts,
    Place, Value,
};

use super::stream::Stream;
use super::{Writer, wide_int};
use crate::codes::nodes::{Column, LAYOUTS, NAMED_LANGUAGE, PTR_AUTH_BITS};
use crate::codes::{block, metadata as codes};

/// What the metadata arguments and the debug records of an instruction wrap.
fn places(module: &Module, inst: Inst) -> impl Iterator<Item = Place> {
    let arguments = module.operands(inst).iter().filter_map(|&it| module.as_metadata(it));
    let described = module.records(inst).flat_map(|record| {
        let address = module[record].assignment.iter().map(|it| &it.address);
        [&module[record].place].into_iter().chain(address).cloned()
    });
    arguments.map(|md| module.place_from_metadata(md)).chain(described)
}

/// The metadata that the records of an instruction name.
fn roots(module: &Module, inst: Inst, roots: &mut Vec<Md>) {
    roots.extend(module.attachments(inst).iter().map(|&(_, node)| node));
    roots.extend(module[inst].loc.iter().flat_map(|&loc| module.md_operands(loc)).flatten());
    for record in module.records(inst).map(|record| &module[record]) {
        roots.extend([record.loc, record.variable, record.expression]);
        roots.extend(record.assignment.iter().flat_map(|it| [it.id, it.address_expression]));
    }
}

impl Writer<'_> {
    /// Strings come first, and a node follows its operands unless they lead back to it.
    pub(super) fn number_metadata(&mut self, definitions: &[Function]) {
        let module = &*self.module;
        let mut pending: Vec<Md> = module.named_metadata.values().flatten().copied().collect();
        pending.extend(module.globals().flat_map(|it| module.attachments(it)).map(|&(_, md)| md));
        let mut wrapped = Vec::new();
        for inst in definitions.iter().flat_map(|&function| module.function_insts(function)) {
            roots(module, inst, &mut pending);
            for place in places(module, inst) {
                match place {
                    Place::Other(md) => pending.push(md),
                    _ => wrapped.extend_from_slice(place.values()),
                }
            }
        }
        let (mut seen, mut ordered) = (FxHashSet::default(), Vec::new());
        let mut stack: Vec<(Md, bool)> = pending.into_iter().rev().map(|md| (md, false)).collect();
        while let Some((md, operands_are_done)) = stack.pop() {
            if operands_are_done {
                ordered.push(md);
                wrapped.extend(module.md_as_value(md));
            } else if seen.insert(md) {
                stack.push((md, true));
                stack.extend(module.md_operands(md).iter().rev().flatten().map(|&it| (it, false)));
            }
        }
        ordered.arrange_by_key(|&md| (module.md_text(md).is_none(), module.as_node(md).is_some()));
        self.metadata.0.extend(ordered);
        wrapped.into_iter().for_each(|value| self.number_constant(value));
    }

    pub(super) fn md(&self, md: Md) -> u64 {
        self.metadata.find(&md).expect("all metadata is numbered before it is written")
    }

    pub(super) fn optional_md(&self, md: Option<Md>) -> u64 {
        md.map_or(0, |md| self.md(md) + 1)
    }

    pub(super) fn place(&self, place: &Place) -> u64 {
        match *place {
            Place::Other(md) => self.md(md),
            _ => {
                self.metadata.len()
                    + self.places.find(place).expect("it is in the function's block")
            }
        }
    }

    /// The kind and the node of each.
    pub(super) fn attachments(&self, owner: impl Into<Value>) -> Vec<u64> {
        let attachments = self.module.attachments(owner).iter();
        attachments.flat_map(|&(kind, node)| [kind.number().into(), self.md(node)]).collect()
    }

    pub(super) fn metadata_block(&mut self) {
        self.stream.enter(block::METADATA);
        self.strings_record();
        for index in 0..self.metadata.0.len() {
            let md = self.metadata.0[index];
            if let Metadata::Value(value) = self.module[md] {
                self.wrapped_value(value);
            } else if let Some(parts) = self.module.node_parts(md) {
                let (code, record) = self.node(parts, self.module.is_distinct(md));
                self.stream.record(code, &record);
            }
        }
        for (&name, nodes) in &self.module.named_metadata {
            let nodes: Vec<_> = nodes.iter().map(|&node| self.md(node)).collect();
            self.stream.text_record(codes::NAME, &[], &self.module[name]);
            self.stream.record(codes::NAMED_LIST, &nodes);
        }
        for global in self.module.globals().map(Value::from) {
            let has_body = global.as_function().is_some_and(|it| self.module.has_body(it));
            if !has_body && !self.module.attachments(global).is_empty() {
                let record = [vec![self.value(global)], self.attachments(global)].concat();
                self.stream.record(codes::GLOBAL_ATTACHMENT, &record);
            }
        }
        self.stream.leave();
    }

    fn strings_record(&mut self) {
        let strings: Vec<_> =
            self.metadata.0.iter().map_while(|&md| self.module.md_text(md)).collect();
        let mut lengths = Stream::default();
        strings.iter().for_each(|string| lengths.variable(string.len() as u64, 6));
        let lengths = lengths.finish();
        if !strings.is_empty() {
            let sizes = [strings.len() as u64, lengths.len() as u64];
            self.stream.blob_record(codes::STRINGS, &sizes, &[lengths, strings.concat()].concat());
        }
    }

    fn wrapped_value(&mut self, value: Value) {
        self.note_used(value);
        let record = [self.ty(self.module.ty(value)), self.value(value)];
        self.stream.record(codes::VALUE, &record);
    }

    pub(super) fn function_metadata_block(&mut self, insts: &[Inst]) {
        self.places.0.clear();
        for place in insts.iter().flat_map(|&inst| places(self.module, inst)) {
            self.places.0.extend(place.values().iter().copied().map(Place::Value));
            if let Place::List(_) = place {
                self.places.number(place);
            }
        }
        if self.places.0.is_empty() {
            return;
        }
        self.stream.enter(block::METADATA);
        for index in 0..self.places.0.len() {
            match self.places.0[index] {
                Place::Value(value) => self.wrapped_value(value),
                ref list => {
                    let values =
                        list.values().iter().map(|&value| self.place(&Place::Value(value)));
                    let record: Vec<_> = values.collect();
                    self.stream.record(codes::ARG_LIST, &record);
                }
            }
        }
        self.stream.leave();
    }

    fn list(&self, operands: &[Option<Md>]) -> Vec<u64> {
        operands.iter().map(|&operand| self.optional_md(operand)).collect()
    }

    fn node(&self, parts: NodeParts<'_>, distinct: bool) -> (u64, Vec<u64>) {
        let Some(layout) = LAYOUTS.iter().find(|layout| layout.kind == parts.kind) else {
            if parts.kind == NodeKind::Expression {
                let first = codes::EXPRESSION_VERSION << 1 | u64::from(distinct);
                return (codes::EXPRESSION, [&[first], parts.scalars].concat());
            }
            let code = if distinct { codes::DISTINCT_TUPLE } else { codes::TUPLE };
            return (code, self.list(parts.operands));
        };
        let flag = layout.leading_flag().map_or(0, |flag| parts.scalar(flag));
        let mut record = vec![layout.version | flag << 1 | u64::from(distinct)];
        layout.columns.iter().for_each(|&column| self.column(&mut record, parts, column));
        (layout.code, record)
    }

    fn column(&self, record: &mut Vec<u64>, parts: NodeParts<'_>, column: Column) {
        let int = |field| {
            let int = parts.field(field).and_then(|md| self.module.md_as_int(md));
            int.cloned().unwrap_or(ApInt::zero(1))
        };
        let number = match column {
            // A field is one or the other, and the other is 0.
            Column::Plain(field) | Column::TypeRef(field) => {
                self.optional_md(parts.field(field)) | parts.scalar(field)
            }
            Column::Required(field) => self.optional_md(parts.field(field)).wrapping_sub(1),
            Column::FromOne(field) => (parts.scalar(field) + 1) & ABSENT,
            Column::OrAllOnes(field) if parts.scalar(field) == ABSENT => u64::MAX,
            Column::OrAllOnes(field) => parts.scalar(field),
            Column::PtrAuth => {
                PTR_AUTH_BITS.iter().map(|&(field, lowest, _)| parts.scalar(field) << lowest).sum()
            }
            Column::Language => match parts.scalar(Field::SourceLanguageName) {
                0 => parts.scalar(Field::Language),
                name => name | NAMED_LANGUAGE,
            },
            Column::Unused => 0,
            Column::Width => int(Field::Value).bits().into(),
            Column::Words => return record.extend(wide_int(&int(Field::Value))),
            Column::Wide(field) => {
                let words = wide_int(&int(field));
                record.push((words.len() as u64) << 32 | u64::from(int(field).bits()));
                return record.extend(words);
            }
            Column::Operands => {
                let list = parts.field(Field::Operands);
                return record
                    .extend(self.list(list.map_or(&[], |it| self.module.md_operands(it))));
            }
        };
        record.push(number);
    }
}
