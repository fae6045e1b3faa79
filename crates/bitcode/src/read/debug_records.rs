//! The locations and debug records that follow their instructions.

use wavepass_ir::{
    Assignment, Field, Inst, Md, NodeDraft, NodeKind, Origin, Place, RecordData, RecordKind,
};

use super::record::Record;
use super::{Reader, Result};
use crate::codes::inst as codes;

impl Reader<'_> {
    fn last_inst(&self) -> Result<Inst> {
        Ok(*self.body.insts.last().ok_or("debug info comes before any instruction")?)
    }

    pub(super) fn location(&mut self, code: u64, record: Record) -> Result<()> {
        if code == codes::LOCATION {
            self.body.last_location = Some(self.new_location(record)?);
        }
        let inst = self.last_inst()?;
        self.module[inst].loc = self.body.last_location;
        Ok(())
    }

    fn new_location(&mut self, mut record: Record) -> Result<Md> {
        let [line, column, scope, inlined_at] = record.numbers()?;
        let scope = self.node(scope.wrapping_sub(1))?;
        let inlined_at = inlined_at.checked_sub(1).map(|number| self.node(number)).transpose()?;
        let mut draft = NodeDraft::new(NodeKind::Location);
        draft
            .set(Field::Scope, Some(scope))
            .set(Field::InlinedAt, inlined_at)
            .set_scalar(Field::Line, (line as u32).into())
            .set_scalar(Field::Column, u16::try_from(column).unwrap_or(0).into())
            .set_scalar(Field::IsImplicitCode, (record.or_zero() != 0).into())
            .set_scalar(Field::AtomGroup, record.or_zero())
            .set_scalar(Field::AtomRank, (record.or_zero() as u8).into());
        Ok(self.module.md_node(draft.parts(), false))
    }

    pub(super) fn debug_record(&mut self, code: u64, mut record: Record) -> Result<()> {
        let inst = self.last_inst()?;
        let (loc, variable) = (self.node(record.number()?)?, self.node(record.number()?)?);
        let kind = match code {
            codes::DBG_DECLARE => RecordKind::Declare,
            codes::DBG_DECLARE_VALUE => RecordKind::DeclareValue,
            codes::DBG_ASSIGN => RecordKind::Assign,
            codes::DBG_LABEL => RecordKind::Label,
            _ => RecordKind::Value,
        };
        let expression = match kind {
            RecordKind::Label => self.module.expression(&[]),
            _ => self.node(record.number()?)?,
        };
        let place = match code {
            codes::DBG_LABEL => Place::None,
            codes::DBG_PLAIN_VALUE => Place::Value(self.operand(&mut record)?),
            _ => self.place_of(record.number()?)?,
        };
        let mut assignment = None;
        if kind == RecordKind::Assign {
            let [id, address_expression, address] = record.numbers()?;
            assignment = Some(Box::new(Assignment {
                id: self.node(id)?,
                address_expression: self.node(address_expression)?,
                address: self.place_of(address)?,
            }));
        }
        let origin = Origin::UNKNOWN;
        let data = RecordData { kind, place, variable, expression, assignment, loc, origin };
        self.module.add_record(data, inst.into());
        Ok(())
    }
}
