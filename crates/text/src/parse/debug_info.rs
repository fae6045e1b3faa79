//! Specialised metadata nodes, read field by field as their schema says.

use wavepass_ir::dwarf::{self, Vocabulary};
use wavepass_ir::{
    ApInt, Field, FieldSpec, FieldType, Md, NodeDraft, NodeKind, NodeParts, Origin, Type,
    expression,
};

use super::metadata::Definition;
use super::{At, Parser, Result};
use crate::lexer::{Name, Token};

/// A node while its fields are read.
struct Fields {
    draft: NodeDraft,
    /// A bit for each field that has been written.
    seen: u128,
    /// What the fields that `spFlags` replaced add up to.
    old_subprogram_flags: u64,
    /// Whether the last wide integer was written with a sign.
    signed: bool,
}

impl Fields {
    fn has(&self, field: Field) -> bool {
        self.seen >> field as u32 & 1 != 0
    }

    fn scalar(&self, field: Field) -> u64 {
        self.draft.parts().scalar(field)
    }
}

impl Parser<'_> {
    /// `!DIKind(...)`. The current token is the kind.
    pub(super) fn specialized_node(
        &mut self,
        name: &[u8],
        mut definition: Definition,
    ) -> Result<Md> {
        let kind = str::from_utf8(name).ok().and_then(NodeKind::from_keyword);
        let kind = match kind {
            Some(NodeKind::ArgList) => {
                return Err(self.error("`!DIArgList` can only be a debug operand"));
            }
            Some(kind) => kind,
            None => return Err(self.expected("a kind of node, such as `!DILocation`")),
        };
        let (kind_at, needs_distinct) =
            (self.at, matches!(kind, NodeKind::CompileUnit | NodeKind::AssignId));
        self.require(
            definition.distinct || !needs_distinct,
            kind_at,
            "this kind of node must be `distinct`",
        )?;
        self.advance();
        self.expect(b'(')?;
        if kind == NodeKind::Expression {
            return self.expression(definition);
        }
        let draft = NodeDraft::new(kind);
        let mut fields = Fields {
            draft,
            seen: 0,
            old_subprogram_flags: dwarf::SP_FLAG_DEFINITION,
            signed: false,
        };
        let mut close_at = self.at;
        self.list(b')', |parser| {
            parser.field(&mut fields)?;
            close_at = parser.at;
            Ok(())
        })?;
        if let Some(missing) =
            kind.fields().iter().find(|spec| spec.required && !fields.has(spec.field))
        {
            let message =
                format!("`!{}` needs the field `{}:`", kind.keyword(), missing.field.keyword());
            return Err(self.error_at(close_at, message));
        }
        self.settle_fields(&mut fields, definition.distinct, kind_at)?;
        if let Some(identifier) = fields.draft.parts().field(Field::Identifier) {
            definition.distinct = true;
            return Ok(self.identified_composite(identifier, fields.draft.parts(), definition));
        }
        Ok(self.make_node(fields.draft.parts(), definition))
    }

    /// Applies the rules that tie one field to another.
    fn settle_fields(&mut self, fields: &mut Fields, distinct: bool, at: At) -> Result<()> {
        match fields.draft.kind {
            NodeKind::Subprogram => {
                if !fields.has(Field::SpFlags) {
                    fields.draft.set_scalar(Field::SpFlags, fields.old_subprogram_flags);
                }
                let defines = fields.scalar(Field::SpFlags) & dwarf::SP_FLAG_DEFINITION != 0;
                self.require(
                    distinct || !defines,
                    at,
                    "a subprogram that is a definition must be `distinct`",
                )
            }
            NodeKind::CompileUnit => {
                let named = fields.has(Field::SourceLanguageName);
                let message = "a compile unit has either `language:` or `sourceLanguageName:`";
                self.require(named != fields.has(Field::Language), at, message)?;
                let message = "`sourceLanguageVersion:` needs `sourceLanguageName:`";
                self.require(named || !fields.has(Field::SourceLanguageVersion), at, message)
            }
            NodeKind::File => {
                let paired = fields.has(Field::Checksumkind) == fields.has(Field::Checksum);
                self.require(paired, self.at, "`checksumkind:` and `checksum:` go together")
            }
            NodeKind::Enumerator => self.settle_enumerator(fields),
            NodeKind::DerivedType if fields.scalar(Field::PtrAuthKey) == 0 => {
                let specs = NodeKind::DerivedType.fields().iter();
                for spec in specs.skip_while(|spec| spec.field != Field::PtrAuthKey) {
                    fields.draft.set_scalar(spec.field, 0);
                }
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn settle_enumerator(&mut self, fields: &mut Fields) -> Result<()> {
        let value =
            fields.draft.parts().field(Field::Value).and_then(|md| self.module.md_as_int(md));
        let Some(value) = value.filter(|value| value.is_negative()) else { return Ok(()) };
        match (fields.scalar(Field::IsUnsigned) != 0, fields.signed) {
            (true, true) => return Err(self.error("an unsigned enumerator cannot be negative")),
            (false, false) => {
                let with_sign = self.wrap_int(value.zext(value.bits() + 1));
                fields.draft.set(Field::Value, Some(with_sign));
            }
            _ => {}
        }
        Ok(())
    }

    /// `opt` keeps one composite type for each identifier: the first, or the first that is more than
    /// a declaration.
    fn identified_composite(
        &mut self,
        identifier: Md,
        parts: NodeParts<'_>,
        definition: Definition,
    ) -> Md {
        let Some(&first) = self.composites.get(&identifier) else {
            let md = self.make_node(parts, definition);
            self.composites.insert(identifier, md);
            return md;
        };
        if self.module.scalar_field(first, Field::Tag) != parts.scalar(Field::Tag) {
            return self.make_node(parts, definition);
        }
        let is_declaration = |flags: u64| flags & dwarf::FLAG_FWD_DECL != 0;
        if is_declaration(self.module.scalar_field(first, Field::Flags))
            && !is_declaration(parts.scalar(Field::Flags))
        {
            self.module.define_node(Some(first), parts, true, Origin::at(definition.at));
        }
        if let Some(pending) = self.reserved_id(definition) {
            self.module.forward(pending, first);
        }
        first
    }

    fn field(&mut self, fields: &mut Fields) -> Result<()> {
        let Token::Label(Name::Bare(label)) = self.token else {
            return Err(self.expected("the name of a field, such as `line:`"));
        };
        let checked = self.text.get(self.at..self.at + label.len());
        let (kind, label) =
            (fields.draft.kind, checked.or_else(|| str::from_utf8(label).ok()).unwrap_or_default());
        let Some(spec) = Field::from_keyword(label).and_then(|field| kind.spec(field)) else {
            return self.old_subprogram_field(label, fields);
        };
        if fields.has(spec.field) {
            return Err(self.error(format!("the field `{label}:` is given twice")));
        }
        fields.seen |= 1 << spec.field as u32;
        self.advance();
        let slot = usize::from(spec.slot);
        if !spec.ty.is_operand() {
            fields.draft.scalars[slot] = self.scalar_field(spec)?;
            return Ok(());
        }
        let at = self.at;
        fields.signed = matches!(self.token, Token::Int([b'-' | b's', ..]));
        fields.draft.operands[slot] = self.operand_field(spec)?;
        if spec.never_empty && fields.draft.operands[slot].is_none() {
            return Err(self.error_at(at, format!("the field `{label}:` cannot be empty")));
        }
        Ok(())
    }

    fn old_subprogram_field(&mut self, label: &str, fields: &mut Fields) -> Result<()> {
        let kind = fields.draft.kind;
        let mask = match (kind, label) {
            (NodeKind::Subprogram, "isLocal") => dwarf::SP_FLAG_LOCAL_TO_UNIT,
            (NodeKind::Subprogram, "isDefinition") => dwarf::SP_FLAG_DEFINITION,
            (NodeKind::Subprogram, "isOptimized") => dwarf::SP_FLAG_OPTIMIZED,
            (NodeKind::Subprogram, "virtuality") => dwarf::SP_FLAG_VIRTUALITY,
            _ => return Err(self.error(format!("`!{}` has no field `{label}:`", kind.keyword()))),
        };
        self.advance();
        let bits = match mask {
            dwarf::SP_FLAG_VIRTUALITY => self.named_number(&dwarf::VIRTUALITIES)?,
            _ => self.boolean()? * mask,
        };
        fields.old_subprogram_flags = fields.old_subprogram_flags & !mask | bits;
        Ok(())
    }

    fn boolean(&mut self) -> Result<u64> {
        let truth = |word: &str| ["false", "true"].iter().position(|&known| known == word);
        Ok(self.keyword("`true` or `false`", truth)? as u64)
    }

    fn named_number(&mut self, vocabulary: &Vocabulary) -> Result<u64> {
        if let Token::Int(_) = self.token {
            return self.unsigned(vocabulary.max);
        }
        self.eat_keyword(|word| vocabulary.number(word)).ok_or_else(|| {
            let example = vocabulary.entries().nth(1).map_or("", |entry| entry.0);
            self.expected(&format!("a number, or a name such as `{}{example}`", vocabulary.prefix))
        })
    }

    fn scalar_field(&mut self, spec: &FieldSpec) -> Result<u64> {
        match spec.ty {
            FieldType::Unsigned { max } => self.unsigned(max),
            FieldType::Signed => Ok(self.signed(i32::MIN.into(), i32::MAX.into())? as u64),
            FieldType::Bool => self.boolean(),
            FieldType::Named(vocabulary) => self.named_number(vocabulary),
            FieldType::FlagSet(vocabulary) => {
                let mut flags = self.named_number(vocabulary)?;
                while self.eat(b'|') {
                    flags |= self.named_number(vocabulary)?;
                }
                Ok(flags)
            }
            _ => self.u32().map(u64::from),
        }
    }

    fn wrap_int(&mut self, value: ApInt) -> Md {
        let constant = self.module.const_ap_int(value);
        self.module.md_value(constant)
    }

    fn operand_field(&mut self, spec: &FieldSpec) -> Result<Option<Md>> {
        let is_number = matches!(self.token, Token::Int(_));
        Ok(match spec.ty {
            FieldType::Text | FieldType::KeptText => {
                let text = self.string()?;
                let kept = !text.is_empty() || matches!(spec.ty, FieldType::KeptText);
                kept.then(|| self.module.md_string(text))
            }
            FieldType::Bits if is_number => {
                let bits = self.unsigned(u64::MAX)?;
                // A zero does not print, yet it keeps the node apart from one that has none.
                Some(self.module.md_int(Type::I64, bits))
            }
            FieldType::Bound if is_number => {
                let min = if spec.field == Field::Count { -1 } else { i64::MIN };
                let bound = self.signed(min, i64::MAX)?;
                Some(self.module.md_int(Type::I64, bound as u64))
            }
            FieldType::ExpressionBound if is_number => {
                let bound = self.signed(i64::MIN, i64::MAX)?;
                Some(self.module.expression(&[expression::CONSTS, bound as u64]))
            }
            FieldType::WideInt => {
                let literal = self.int_literal()?;
                Some(self.wrap_int(literal.value))
            }
            FieldType::List => {
                let list = self.tuple(Definition::inline(self.at))?;
                (!self.module.md_operands(list).is_empty()).then_some(list)
            }
            _ if self.eat_word("null") => None,
            _ => Some(self.metadata()?),
        })
    }

    fn expression(&mut self, definition: Definition) -> Result<Md> {
        let mut elements = Vec::new();
        self.list(b')', |parser| {
            let encoding = parser.eat_keyword(|word| dwarf::ENCODINGS.number(word));
            elements.push(match (encoding, parser.token) {
                (Some(encoding), _) => encoding,
                (None, Token::Int(_)) => parser.unsigned(u64::MAX)?,
                (None, _) => parser.named_number(&dwarf::OPERATIONS)?,
            });
            Ok(())
        })?;
        Ok(self.make_node(
            NodeParts { kind: NodeKind::Expression, operands: &[], scalars: &elements },
            definition,
        ))
    }
}
