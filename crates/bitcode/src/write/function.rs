//! The block of a function: its instructions with their debug info, names and attachments.

use wavepass_ir::{Block, Field, Function, Inst, Md, NodeKind, RecordKind, Type, Value};

use super::instructions::Fields;
use super::{Table, Writer};
use crate::codes::{block, inst as codes, metadata, names};

impl Writer<'_> {
    pub(super) fn function_block(&mut self, function: Function, is_last: bool) {
        let first_local = self.values.0.len();
        let blocks: Table<Block> = Table(self.module.blocks(function).collect());
        let insts: Vec<Inst> = self.module.function_insts(function).collect();
        self.values.0.extend(self.module.args(function).map(Value::from));
        let mut next = self.values.len();
        let results = insts.iter().filter(|&&inst| self.module.ty(inst) != Type::VOID);
        self.values.0.extend(results.map(|&inst| Value::from(inst)));

        self.stream.enter(block::FUNCTION);
        self.stream.record(codes::BLOCK_COUNT, &[blocks.len()]);
        self.function_metadata_block(&insts);
        let mut last_location = None;
        for &inst in &insts {
            Fields::new(self, &blocks, next).instruction(inst);
            self.note_made(inst.into());
            next += u64::from(self.module.ty(inst) != Type::VOID);
            self.location(inst, &mut last_location);
            self.debug_records(inst);
        }
        self.name_block(first_local, &blocks);
        self.attachment_block(function, &insts);
        self.use_order_block(Some((first_local, &blocks)), is_last);
        self.stream.leave();
        self.values.0.truncate(first_local);
    }

    fn location(&mut self, inst: Inst, last: &mut Option<Md>) {
        let parts = self.module[inst].loc.and_then(|loc| self.module.node_parts(loc));
        let Some(parts) = parts.filter(|parts| parts.kind == NodeKind::Location) else { return };
        if std::mem::replace(last, self.module[inst].loc) == *last {
            return self.stream.record(codes::SAME_LOCATION, &[]);
        }
        let [line, column, is_implicit, group, rank] =
            [Field::Line, Field::Column, Field::IsImplicitCode, Field::AtomGroup, Field::AtomRank]
                .map(|field| parts.scalar(field));
        let [scope, inlined_at] =
            [Field::Scope, Field::InlinedAt].map(|field| self.optional_md(parts.field(field)));
        let record = [line, column, scope, inlined_at, is_implicit, group, rank];
        self.stream.record(codes::LOCATION, &record);
    }

    fn debug_records(&mut self, inst: Inst) {
        for data in self.module.records(inst).map(|record| &self.module[record]) {
            let mut record = vec![self.md(data.loc), self.md(data.variable)];
            if data.kind != RecordKind::Label {
                record.extend([self.md(data.expression), self.place(&data.place)]);
            }
            if let Some(it) = &data.assignment {
                record.extend([
                    self.md(it.id),
                    self.md(it.address_expression),
                    self.place(&it.address),
                ]);
            }
            let code = match data.kind {
                RecordKind::Value => codes::DBG_VALUE,
                RecordKind::Declare => codes::DBG_DECLARE,
                RecordKind::DeclareValue => codes::DBG_DECLARE_VALUE,
                RecordKind::Assign => codes::DBG_ASSIGN,
                RecordKind::Label => codes::DBG_LABEL,
            };
            self.stream.record(code, &record);
        }
    }

    fn name_block(&mut self, first_local: usize, blocks: &Table<Block>) {
        let values = self.values.0[first_local..].iter().zip(first_local as u64..);
        let values = values.map(|(&value, number)| (names::VALUE, number, value));
        let blocks =
            blocks.0.iter().zip(0..).map(|(&it, number)| (names::BLOCK, number, it.into()));
        self.stream.enter(block::NAMES);
        for (code, number, value) in values.chain(blocks) {
            if self.module.has_name(value) {
                self.stream.text_record(code, &[number], self.module.name(value));
            }
        }
        self.stream.leave();
    }

    fn attachment_block(&mut self, function: Function, insts: &[Inst]) {
        self.stream.enter(block::ATTACHMENTS);
        let own = self.attachments(function);
        if !own.is_empty() {
            self.stream.record(metadata::ATTACHMENT, &own);
        }
        for (&inst, index) in insts.iter().zip(0..) {
            if !self.module.attachments(inst).is_empty() {
                let record = [vec![index], self.attachments(inst)].concat();
                self.stream.record(metadata::ATTACHMENT, &record);
            }
        }
        self.stream.leave();
    }
}
