//! Metadata: strings, tuples, numbered and named nodes, attachments and debug records.

use smallvec::SmallVec;
use wavepass_ir::{
    Arrange, Assignment, Attachment, Inst, Md, MdKind, NodeKind, NodeParts, Origin, Place,
    RecordData, RecordKind, Type, Value,
};

use super::{At, DebugFormat, Parser, Result};
use crate::lexer::{Token, unescape};

pub(super) struct NumberedNode {
    pub md: Md,
    /// The first use, until the node is defined.
    pub undefined: Option<At>,
}

/// How the node that is being read is to be made.
#[derive(Clone, Copy)]
pub(super) struct Definition {
    pub number: Option<u32>,
    pub distinct: bool,
    pub at: At,
}

impl Definition {
    pub fn inline(at: At) -> Definition {
        Definition { number: None, distinct: false, at }
    }
}

impl Parser<'_> {
    /// The id that earlier uses, those inside the node among them, have reserved for it.
    pub(super) fn reserved_id(&self, definition: Definition) -> Option<Md> {
        self.nodes.get(&definition.number?).map(|node| node.md)
    }

    pub(super) fn make_node(&mut self, parts: NodeParts<'_>, definition: Definition) -> Md {
        let (pending, origin) = (self.reserved_id(definition), Origin::at(definition.at));
        self.module.define_node(pending, parts, definition.distinct, origin)
    }

    /// `!0`, or `! 0`.
    fn node_number(&mut self) -> Result<u32> {
        if let Token::MetadataId(number) = self.token {
            self.advance();
            return Ok(number);
        }
        self.expect(b'!')?;
        self.u32()
    }

    pub(super) fn node_definition(&mut self) -> Result<()> {
        let (at, number) = (self.at, self.node_number()?);
        self.expect(b'=')?;
        if self.word() == Some("metadata") {
            return Err(self
                .expected("a node")
                .hint("nodes have no type now: write `!0 = !{...}`"));
        }
        let is_new = self.nodes.get(&number).is_none_or(|node| node.undefined.is_some());
        let definition = Definition {
            number: is_new.then_some(number),
            distinct: self.eat_word("distinct"),
            at,
        };
        let md = match self.token {
            Token::MetadataName(name) => self.specialized_node(name, definition)?,
            _ => {
                self.expect(b'!')?;
                self.tuple(definition)?
            }
        };
        if !is_new {
            // LLVM names the place after the node.
            return Err(
                self.error(format!("just before this, `!{number}` is defined a second time"))
            );
        }
        self.nodes.insert(number, NumberedNode { md, undefined: None });
        Ok(())
    }

    pub(super) fn named_metadata(&mut self, name: &[u8]) -> Result<()> {
        let name = self.module.symbol(unescape(name));
        self.advance();
        self.expect(b'=')?;
        self.expect(b'!')?;
        self.expect(b'{')?;
        let mut nodes = Vec::new();
        self.list(b'}', |parser| {
            nodes.push(match parser.token {
                Token::MetadataName(b"DIExpression") => parser.node()?,
                _ => parser.node_reference()?,
            });
            Ok(())
        })?;
        self.module.named_metadata.entry(name).or_default().extend(nodes);
        Ok(())
    }

    #[inline]
    fn node_reference(&mut self) -> Result<Md> {
        let (at, number) = (self.at, self.node_number()?);
        let reserve = || NumberedNode { md: self.module.reserve_node(), undefined: Some(at) };
        Ok(self.nodes.entry(number).or_insert_with(reserve).md)
    }

    /// `{...}`
    pub(super) fn tuple(&mut self, definition: Definition) -> Result<Md> {
        let mut operands: SmallVec<[Option<Md>; 8]> = SmallVec::new();
        self.expect(b'{')?;
        self.list(b'}', |parser| {
            operands.push(if parser.eat_word("null") { None } else { Some(parser.metadata()?) });
            Ok(())
        })?;
        Ok(self.make_node(
            NodeParts { kind: NodeKind::Tuple, operands: &operands, scalars: &[] },
            definition,
        ))
    }

    /// A node, by number or spelt out.
    #[inline]
    fn node(&mut self) -> Result<Md> {
        let definition = Definition::inline(self.at);
        match self.token {
            Token::MetadataId(_) => self.node_reference(),
            Token::MetadataName(name) => {
                self.nested(|parser| parser.specialized_node(name, definition))
            }
            Token::Punct(b'!') if self.peek() == Token::Punct(b'{') => {
                self.advance();
                self.nested(|parser| parser.tuple(definition))
            }
            Token::Punct(b'!') => self.node_reference(),
            _ => Err(self.expected("a metadata node")),
        }
    }

    /// Any metadata that does not depend on a function.
    #[inline]
    pub(super) fn metadata(&mut self) -> Result<Md> {
        match self.token {
            Token::Punct(b'!') if matches!(self.peek(), Token::String(_)) => {
                self.advance();
                let text = self.string()?;
                Ok(self.module.md_string(text))
            }
            Token::MetadataId(_) | Token::MetadataName(_) | Token::Punct(b'!') => self.node(),
            _ => {
                let ty = self.wrapped_type()?;
                let constant = self.constant(ty)?;
                Ok(self.module.md_value(constant))
            }
        }
    }

    fn wrapped_type(&mut self) -> Result<Type> {
        if self.word() == Some("metadata") {
            return Err(self
                .expected("metadata")
                .hint("inside metadata, leave out the word `metadata`"));
        }
        self.ty()
    }

    /// Metadata in a function, where it may hold local values.
    fn place(&mut self) -> Result<Place> {
        match self.token {
            Token::MetadataName(b"DIArgList") => {
                let mut values = SmallVec::new();
                self.advance();
                self.expect(b'(')?;
                self.list(b')', |parser| {
                    let ty = parser.wrapped_type()?;
                    values.push(parser.value(ty)?);
                    Ok(())
                })?;
                Ok(Place::List(values))
            }
            Token::MetadataId(_) | Token::MetadataName(_) | Token::Punct(b'!') => {
                self.metadata().map(Place::Other)
            }
            _ => {
                let ty = self.wrapped_type()?;
                self.value(ty).map(Place::Value)
            }
        }
    }

    /// What follows the type `metadata` in a list of arguments.
    pub(super) fn metadata_value(&mut self) -> Result<Value> {
        let md = match self.place()? {
            Place::Other(md) => md,
            Place::Value(value) => self.module.md_value(value),
            list => {
                let operands: Vec<_> =
                    list.values().iter().map(|&value| Some(self.module.md_value(value))).collect();
                self.module.md_node(
                    NodeParts { kind: NodeKind::ArgList, operands: &operands, scalars: &[] },
                    false,
                )
            }
        };
        Ok(self.module.metadata_arg(md))
    }

    pub(super) fn value_or_metadata(&mut self) -> Result<Value> {
        if self.eat_word("metadata") { self.metadata_value() } else { self.typed_value() }
    }

    /// `!kind !node`. The current token is the kind.
    #[inline]
    pub(super) fn attachment(&mut self, name: &[u8]) -> Result<Attachment> {
        let kind = match name {
            b"dbg" => MdKind::DBG,
            _ => self.module.md_kind(unescape(name)),
        };
        self.advance();
        Ok((kind, self.node()?))
    }

    /// The attachments of a function, which have no commas between them.
    pub(super) fn function_attachments(&mut self) -> Result<Vec<Attachment>> {
        let mut attachments = Vec::new();
        while let Token::MetadataName(name) = self.token {
            attachments.push(self.attachment(name)?);
        }
        Ok(attachments)
    }

    pub(super) fn inst_attachments(&mut self, inst: Inst) -> Result<()> {
        let mut attachments: SmallVec<[Attachment; 4]> = SmallVec::new();
        while self.eat(b',') {
            let Token::MetadataName(name) = self.token else {
                return Err(self.expected("an attachment, such as `!dbg !0`"));
            };
            match self.attachment(name)? {
                (MdKind::DBG, loc) => self.module[inst].loc = Some(loc),
                attachment => attachments.push(attachment),
            }
        }
        if !attachments.is_empty() {
            // Of two with one kind, the later wins.
            attachments.reverse();
            attachments.arrange_by_key(|attachment| attachment.0);
            attachments.dedup_by_key(|attachment| attachment.0);
            self.module.set_attachments(inst, &attachments);
        }
        Ok(())
    }

    pub(super) fn note_debug_format(&mut self, format: DebugFormat) -> Result<()> {
        let consistent = *self.debug_format.get_or_insert(format) == format;
        self.require(
            consistent,
            self.at,
            "a module cannot mix `#dbg_` records with `llvm.dbg` calls",
        )
    }

    fn node_then_comma(&mut self) -> Result<Md> {
        let md = self.node()?;
        self.expect(b',')?;
        Ok(md)
    }

    fn place_then_comma(&mut self) -> Result<Place> {
        let place = self.place()?;
        self.expect(b',')?;
        Ok(place)
    }

    pub(super) fn debug_record(&mut self) -> Result<RecordData> {
        self.note_debug_format(DebugFormat::Records)?;
        let origin = Origin::at(self.at);
        self.advance();
        let kind =
            self.keyword("a kind of debug record, such as `dbg_value`", RecordKind::from_keyword)?;
        self.expect(b'(')?;
        let (place, variable, expression) = match kind {
            RecordKind::Label => {
                (Place::None, self.node_then_comma()?, self.module.expression(&[]))
            }
            _ => (self.place_then_comma()?, self.node_then_comma()?, self.node_then_comma()?),
        };
        let mut assignment = None;
        if kind == RecordKind::Assign {
            let (id, address) = (self.node_then_comma()?, self.place_then_comma()?);
            assignment = Some(Box::new(Assignment {
                id,
                address,
                address_expression: self.node_then_comma()?,
            }));
        }
        let loc = self.node()?;
        self.expect(b')')?;
        Ok(RecordData { kind, place, variable, expression, assignment, loc, origin })
    }
}
