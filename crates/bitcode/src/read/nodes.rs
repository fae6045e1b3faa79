//! Specialised metadata nodes, read column by column as their layouts say.

use wavepass_ir::{
    ABSENT, ApInt, Field, FieldType, Md, NodeDraft, NodeKind, NodeParts, Origin, Type, dwarf,
};

use super::record::{Record, int_width};
use super::{Reader, Result, require};
use crate::codes::nodes::{Column, LAYOUTS, Layout, NAMED_LANGUAGE, PTR_AUTH_BITS};

/// A node while its columns are read.
struct Fields {
    draft: NodeDraft,
    sizes_are_numbers: bool,
    /// Of an enumerator's value.
    width: u32,
}

impl Reader<'_> {
    /// LLVM passes over the codes that it does not know, such as those of the block's index.
    pub(super) fn specialized_node(&mut self, code: u64, written: Record) -> Result<()> {
        let Some(layout) = LAYOUTS.iter().find(|layout| layout.code == code) else { return Ok(()) };
        let rearranged = super::old_debug_info::rearranged(layout.kind, written.0)?;
        let record = rearranged.as_deref().map_or(written, Record);
        require(record.len() >= layout.shortest, "the record of a node is too short")?;
        let (mut draft, mut distinct) = self.columns(layout, record)?;
        self.settle_fields(&mut draft, &mut distinct)?;
        self.complete_old_node(&mut draft, written.0)?;
        match draft.parts().field(Field::Identifier) {
            Some(identifier) => self.identified_composite(identifier, draft.parts(), distinct),
            None => self.add_upgraded_node(draft.parts(), distinct, written.0)?,
        }
        Ok(())
    }

    fn columns(&mut self, layout: &Layout, mut record: Record) -> Result<(NodeDraft, bool)> {
        let first = record.number()?;
        let mut fields = Fields {
            draft: NodeDraft::new(layout.kind),
            sizes_are_numbers: first & layout.sizes_are_metadata() == 0,
            width: 64,
        };
        if let Some(flag) = layout.leading_flag() {
            fields.draft.set_scalar(flag, first >> 1 & 1);
        }
        for &column in layout.columns {
            match column {
                Column::Operands => {
                    let operands = self.md_list(record)?;
                    let list = (!operands.is_empty()).then(|| self.module.md_tuple(&operands));
                    fields.draft.set(Field::Operands, list);
                }
                Column::Words => {
                    fields
                        .draft
                        .set(Field::Value, Some(self.wrap_int(record.wide_int(fields.width))?));
                }
                Column::Wide(field) => {
                    let sizes = record.number()?;
                    let int = record.take(sizes >> 32)?.wide_int(int_width((sizes as u32).into())?);
                    fields.draft.set(field, Some(self.wrap_int(int)?));
                }
                _ => {
                    if let Some(number) = record.optional() {
                        self.column(&mut fields, column, number)?;
                    }
                }
            }
        }
        Ok((fields.draft, first & 1 == 1))
    }

    fn wrap_int(&mut self, int: ApInt) -> Result<Md> {
        self.spend(int.bits() as usize / 64)?;
        let constant = self.module.const_ap_int(int);
        Ok(self.module.md_value(constant))
    }

    fn column(&mut self, fields: &mut Fields, column: Column, number: u64) -> Result<()> {
        let draft = &mut fields.draft;
        match column {
            Column::Plain(field) => return self.plain_column(fields, field, number),
            Column::TypeRef(field) => {
                let operand = self.optional_md(number)?;
                draft.set(field, operand.map(|operand| self.type_reference(operand)));
            }
            Column::Required(field) => _ = draft.set(field, Some(self.md(number)?)),
            Column::FromOne(field) => _ = draft.set_scalar(field, number.wrapping_sub(1) & ABSENT),
            Column::OrAllOnes(field) => _ = draft.set_scalar(field, number.min(ABSENT)),
            Column::PtrAuth => {
                for (field, lowest, width) in PTR_AUTH_BITS {
                    draft.set_scalar(field, number >> lowest & ((1 << width) - 1));
                }
            }
            Column::Language => {
                let is_named = number & NAMED_LANGUAGE != 0;
                let field = if is_named { Field::SourceLanguageName } else { Field::Language };
                draft.set_scalar(field, (number as u16).into());
            }
            Column::Width => fields.width = int_width(number)?,
            Column::Unused | Column::Operands | Column::Words | Column::Wide(_) => {}
        }
        Ok(())
    }

    fn plain_column(&mut self, fields: &mut Fields, field: Field, number: u64) -> Result<()> {
        let spec = fields.draft.kind.spec(field).expect("layouts name the fields of their kinds");
        let slot = usize::from(spec.slot);
        if !spec.ty.is_operand() {
            fields.draft.scalars[slot] = match spec.ty {
                FieldType::Bool => (number != 0).into(),
                FieldType::Signed => i64::from(number as i32) as u64,
                FieldType::Unsigned { .. } if field == Field::Column && number > 0xffff => 0,
                FieldType::Unsigned { max } => number & max,
                _ => (number as u32).into(),
            };
            return Ok(());
        }
        fields.draft.operands[slot] = match spec.ty {
            FieldType::Bits if fields.sizes_are_numbers => {
                Some(self.module.md_int(Type::I64, number))
            }
            FieldType::Text | FieldType::KeptText => {
                let operand = self.optional_md(number)?;
                let text = operand.map_or(Some(&[][..]), |md| self.module.md_text(md));
                let text = text.ok_or("a node needs a string, and names none")?;
                operand.filter(|_| !text.is_empty() || matches!(spec.ty, FieldType::KeptText))
            }
            _ => self.optional_md(number)?,
        };
        Ok(())
    }

    /// Applies the rules that tie one field to another.
    fn settle_fields(&mut self, draft: &mut NodeDraft, distinct: &mut bool) -> Result<()> {
        let parts = draft.parts();
        match draft.kind {
            NodeKind::CompileUnit => *distinct = true,
            NodeKind::AssignId => require(*distinct, "a `!DIAssignID` must be distinct")?,
            NodeKind::Subprogram => {
                *distinct |= parts.scalar(Field::SpFlags) & dwarf::SP_FLAG_DEFINITION != 0;
            }
            NodeKind::File
                if parts.scalar(Field::Checksumkind) == 0
                    || parts.field(Field::Checksum).is_none() =>
            {
                draft.set_scalar(Field::Checksumkind, 0).set(Field::Checksum, None);
            }
            NodeKind::GlobalVariableExpression if parts.field(Field::Expr).is_none() => {
                draft.set(Field::Expr, Some(self.module.expression(&[])));
            }
            _ => {}
        }
        Ok(())
    }

    /// `opt` keeps one composite type for each identifier: the first, or the first that is more than
    /// a declaration.
    fn identified_composite(&mut self, identifier: Md, parts: NodeParts<'_>, distinct: bool) {
        let Some(&first) = self.metadata.composites.get(&identifier) else {
            let first = self.add_node(parts, true);
            self.metadata.composites.insert(identifier, first);
            return;
        };
        if self.module.scalar_field(first, Field::Tag) != parts.scalar(Field::Tag) {
            self.add_node(parts, distinct);
            return;
        }
        let is_declaration = |flags: u64| flags & dwarf::FLAG_FWD_DECL != 0;
        if is_declaration(self.module.scalar_field(first, Field::Flags))
            && !is_declaration(parts.scalar(Field::Flags))
        {
            self.module.define_node(Some(first), parts, true, Origin::UNKNOWN);
        }
        self.add_md(first);
    }

    pub(super) fn expression(&mut self, mut record: Record) -> Result<()> {
        let first = record.number()?;
        let scalars = &self.upgraded_expression(first >> 1, record.0)?;
        self.add_node(
            NodeParts { kind: NodeKind::Expression, operands: &[], scalars },
            first & 1 == 1,
        );
        Ok(())
    }
}
