//! Attributes, attribute groups and calling conventions.

use smallvec::SmallVec;
use wavepass_ir::{
    ALLOC_KINDS, ApInt, AttrKind, AttrPlace, AttrSet, Attribute, CallingConv, Captured, Captures,
    FpClass, MemoryEffects, MemoryKind, ModRef, Value,
};

use super::{At, Parser, Result};
use crate::lexer::Token;

pub(super) type Groups = SmallVec<[u32; 2]>;

/// The attributes after a parameter list: those spelt out, and the groups named.
pub(super) struct FunctionAttrs {
    pub set: AttrSet,
    pub groups: Groups,
    /// Where `builtin` stands, which only a call may have.
    pub builtin: Option<At>,
}

/// What the attributes that `memory(...)` replaced allow.
fn old_memory_attribute(word: &str) -> Option<MemoryEffects> {
    let only = |kind| MemoryEffects::only(kind, ModRef::all());
    Some(match word {
        "readnone" => MemoryEffects::NONE,
        "readonly" => MemoryEffects::READ,
        "writeonly" => MemoryEffects::WRITE,
        "argmemonly" => only(MemoryKind::Argument),
        "inaccessiblememonly" => only(MemoryKind::Inaccessible),
        "inaccessiblemem_or_argmemonly" => {
            only(MemoryKind::Argument) | only(MemoryKind::Inaccessible)
        }
        _ => return None,
    })
}

fn access(word: &str) -> Option<ModRef> {
    let bits = ["none", "read", "write", "readwrite"].iter().position(|&known| known == word)?;
    ModRef::from_bits(bits as u8)
}

impl Parser<'_> {
    pub(super) fn calling_conv(&mut self) -> Result<CallingConv> {
        if self.eat_word("cc") {
            return Ok(CallingConv(self.u32()? as u16 & CallingConv::MAX));
        }
        if !self.eat_word("riscv_vls_cc") {
            return Ok(self.eat_keyword(CallingConv::from_keyword).unwrap_or_default());
        }
        let length = if self.is_at(b'(') { self.parenthesized(Self::u32)? } else { 128 };
        CallingConv::riscv_vls(length)
            .ok_or_else(|| self.error("the vector length is a power of two from 32 to 65536"))
    }

    /// The attributes of a parameter, or of a result.
    pub(super) fn value_attrs(&mut self, place: AttrPlace) -> Result<AttrSet> {
        if !matches!(self.token, Token::Word(_) | Token::String(_)) {
            return Ok(AttrSet::EMPTY);
        }
        let mut attributes = SmallVec::<[Attribute; 4]>::new();
        loop {
            let at = self.at;
            let attribute = if self.eat_word("nocapture") {
                Attribute::captures(Captures::NONE)
            } else if let Some(attribute) = self.attribute(false)? {
                attribute
            } else {
                return Ok(match attributes[..] {
                    [] => AttrSet::EMPTY,
                    [Attribute::Flag(flag)] => self.module.flag_set(flag),
                    _ => self.module.attr_set(attributes.into_vec()),
                });
            };
            match (attribute.kind(), place) {
                (Some(kind), AttrPlace::Return) if !kind.applies_to_returns() => {
                    return Err(self.misplaced_attribute(at, "a result"));
                }
                (Some(kind), AttrPlace::Param(_)) if !kind.applies_to_params() => {
                    return Err(self.misplaced_attribute(at, "a parameter"));
                }
                _ => attributes.push(attribute),
            }
        }
    }

    fn misplaced_attribute(&self, at: At, place: &str) -> Box<super::ParseError> {
        self.error_at(at, format!("`{}` is not an attribute of {place}", self.spelling(at)))
    }

    pub(super) fn function_attrs(&mut self, in_group: bool) -> Result<FunctionAttrs> {
        let (mut attributes, mut groups, mut builtin) = (Vec::new(), SmallVec::new(), None);
        let mut memory = MemoryEffects::UNKNOWN;
        loop {
            let at = self.at;
            if let Token::AttrGroup(group) = self.token {
                self.require(!in_group, at, "an attribute group cannot name another one")?;
                groups.push(group);
                self.advance();
            } else if let Some(allowed) = self.eat_keyword(old_memory_attribute) {
                memory = memory & allowed;
            } else if let Some(attribute) = self.attribute(in_group)? {
                match attribute.kind() {
                    Some(AttrKind::Builtin) => builtin = Some(at),
                    Some(kind) if !kind.applies_to_functions() && kind != AttrKind::Alignment => {
                        return Err(self.misplaced_attribute(at, "a function"));
                    }
                    _ => {}
                }
                attributes.push(attribute);
            } else if !self.newer_attribute(&mut attributes)? {
                break;
            }
        }
        attributes.extend((memory != MemoryEffects::UNKNOWN).then(|| Attribute::memory(memory)));
        Ok(FunctionAttrs { set: self.module.attr_set(attributes), groups, builtin })
    }

    /// The groups are merged in at the end, since they are usually defined there.
    pub(super) fn note_attr_groups(&mut self, owner: impl Into<Value>, attrs: &FunctionAttrs) {
        if !attrs.groups.is_empty() {
            self.attr_group_uses.push((owner.into(), attrs.groups.clone()));
        }
    }

    pub(super) fn attr_group_definition(&mut self) -> Result<()> {
        let at = self.at;
        self.advance();
        let Token::AttrGroup(group) = self.token else {
            return Err(self.expected("the number of a group, such as `#0`"));
        };
        self.advance();
        self.expect(b'=')?;
        self.expect(b'{')?;
        let added = self.function_attrs(true)?.set;
        if !self.eat(b'}') {
            return Err(self.expected("an attribute or `}`"));
        }
        let attributes = self.attr_groups.entry(group).or_default();
        attributes.extend(self.module[added].iter().cloned());
        let is_empty = attributes.is_empty();
        self.require(!is_empty, at, "an attribute group needs at least one attribute")
    }

    #[inline]
    fn attribute(&mut self, in_group: bool) -> Result<Option<Attribute>> {
        if let Token::String(_) = self.token {
            let key = self.symbol()?;
            let value = if self.eat(b'=') { self.symbol()? } else { self.module.symbol("") };
            return Ok(Some(Attribute::String { key, value }));
        }
        match self.eat_keyword(AttrKind::from_keyword) {
            Some(kind) if kind < AttrKind::ByRef => Ok(Some(kind.into())),
            Some(kind) => self.attribute_with_value(kind, in_group).map(Some),
            None => Ok(None),
        }
    }

    fn attribute_with_value(&mut self, kind: AttrKind, in_group: bool) -> Result<Attribute> {
        let at = self.at;
        let value = match kind {
            AttrKind::Alignment | AttrKind::StackAlignment if in_group => {
                self.expect(b'=')?;
                self.alignment()?.bytes()
            }
            AttrKind::Alignment if !self.is_at(b'(') => self.alignment()?.bytes(),
            AttrKind::Alignment | AttrKind::StackAlignment => {
                self.parenthesized(Self::alignment)?.bytes()
            }
            AttrKind::Dereferenceable | AttrKind::DereferenceableOrNull => {
                let bytes = self.parenthesized(|parser| parser.unsigned(u64::MAX))?;
                self.require(bytes > 0, at, "the number of dereferenceable bytes cannot be 0")?;
                bytes
            }
            AttrKind::AllocSize => self.parenthesized(Self::alloc_size)?,
            AttrKind::VScaleRange => self.parenthesized(|parser| {
                let min = parser.u32()?;
                let max = if parser.eat(b',') { parser.u32()? } else { min };
                Ok(u64::from(min) << 32 | u64::from(max))
            })?,
            AttrKind::UWTable if !self.is_at(b'(') => 2,
            AttrKind::UWTable => self.parenthesized(|parser| {
                let kind = |word: &str| ["sync", "async"].iter().position(|&known| known == word);
                Ok(parser.keyword("`sync` or `async`", kind)? as u64 + 1)
            })?,
            AttrKind::AllocKind => self.parenthesized(Self::alloc_kinds)?,
            AttrKind::Memory => self.parenthesized(Self::memory_effects)?.0.into(),
            AttrKind::Captures => self.parenthesized(Self::captures)?.to_int(),
            AttrKind::NoFPClass => self.parenthesized(Self::fp_classes)?.bits().into(),
            AttrKind::Range => return self.parenthesized(Self::range),
            AttrKind::Initializes => return self.initializes(),
            _ if !self.is_at(b'(') => {
                let hint = format!("this attribute needs a type: `{}(<type>)`", kind.keyword());
                return Err(self.expected("`(`").hint(hint));
            }
            _ => return Ok(Attribute::Type(kind, self.parenthesized(|p| p.nested(Self::ty))?)),
        };
        Ok(Attribute::Int(kind, value))
    }

    fn alloc_size(&mut self) -> Result<u64> {
        let size = self.u32()?;
        let mut count = u32::MAX;
        if self.eat(b',') {
            let at = self.at;
            count = self.u32()?;
            self.require(count != size, at, "`allocsize` needs two different parameters")?;
        }
        Ok(u64::from(size) << 32 | u64::from(count))
    }

    fn alloc_kinds(&mut self) -> Result<u64> {
        let at = self.at;
        let bit = |word: &[u8]| ALLOC_KINDS.iter().position(|known| known.as_bytes() == word);
        let text = self.string()?;
        let kinds = text
            .split(|&byte| byte == b',')
            .try_fold(0, |kinds, word| Some(kinds | 1 << bit(word)?));
        kinds.ok_or_else(|| {
            self.error_at(at, format!("`allockind` takes {}", ALLOC_KINDS.join(", ")))
        })
    }

    fn memory_effects(&mut self) -> Result<MemoryEffects> {
        const ACCESS: &str = "`none`, `read`, `write` or `readwrite`";
        let (mut effects, mut kind_seen) = (MemoryEffects::NONE, false);
        loop {
            let at = self.at;
            let word = self.keyed_word();
            if word == Some("target_mem") {
                self.translated(at, "`target_mem:` as `target_mem0:` and `target_mem1:`");
                let access = self.keyword(ACCESS, access)?;
                effects =
                    effects.with(MemoryKind::Target0, access).with(MemoryKind::Target1, access);
                kind_seen = true;
            } else if let Some(word) = word {
                let kind = MemoryKind::from_keyword(word).filter(|&kind| kind != MemoryKind::Other);
                let kind = kind.ok_or_else(|| {
                    self.error_at(at, format!("`{word}` is not a kind of memory, as `argmem` is"))
                })?;
                effects = effects.with(kind, self.keyword(ACCESS, access)?);
                kind_seen = true;
            } else {
                effects = MemoryEffects::everywhere(self.keyword(ACCESS, access)?);
                self.require(!kind_seen, self.at, "the default access must come first")?;
            }
            if !self.eat(b',') {
                return Ok(effects);
            }
        }
    }

    fn captures(&mut self) -> Result<Captures> {
        let otherwise = if self.is_at_ret() { Captured::empty() } else { self.captured()? };
        if !self.is_at_ret() {
            return Ok(Captures { otherwise, by_return: otherwise });
        }
        self.keyed_word();
        Ok(Captures { otherwise, by_return: self.captured()? })
    }

    fn is_at_ret(&self) -> bool {
        matches!(self.token, Token::Word("ret") | Token::Label(crate::lexer::Name::Bare(b"ret")))
    }

    /// One list of components, and the comma before a `ret:` that follows it.
    fn captured(&mut self) -> Result<Captured> {
        let mut so_far: Option<Captured> = None;
        loop {
            let part =
                self.keyword("what is captured, such as `none` or `address`", |word| match word {
                    "none" => Some(Captured::empty()),
                    "address_is_null" => Some(Captured::ADDRESS_IS_NULL),
                    "address" => Some(Captured::ADDRESS),
                    "read_provenance" => Some(Captured::READ_PROVENANCE),
                    "provenance" => Some(Captured::PROVENANCE),
                    _ => None,
                })?;
            let clashes = so_far.is_some_and(|earlier| earlier.is_empty() || part.is_empty());
            self.require(!clashes, self.at, "`none` cannot stand beside another component")?;
            let all = *so_far.insert(so_far.unwrap_or(part) | part);
            if !self.eat(b',') || self.is_at_ret() {
                return Ok(all);
            }
        }
    }

    fn fp_classes(&mut self) -> Result<FpClass> {
        if let Token::Int(_) = self.token {
            let mask = self.unsigned(FpClass::all().bits().into())?;
            self.require(mask != 0, self.at, "`nofpclass` needs at least one class")?;
            return Ok(FpClass::from_bits_truncate(mask as u16));
        }
        let class = |word: &str| {
            FpClass::KEYWORDS.iter().find(|known| known.0 == word).map(|known| known.1)
        };
        let mut classes = FpClass::empty();
        while classes.is_empty() || !self.is_at(b')') {
            classes |= self.keyword("a class of floats, such as `nan`", class)?;
        }
        Ok(classes)
    }

    fn range(&mut self) -> Result<Attribute> {
        let (at, ty) = (self.at, self.nested(Self::ty)?);
        let bits =
            self.module.int_bits(ty).ok_or_else(|| self.wrong_type(at, "an integer type", ty))?;
        let lower = self.range_bound(bits)?;
        self.expect(b',')?;
        let upper = self.range_bound(bits)?;
        let message = "the bounds of a range must differ, unless both are 0 for an empty one";
        self.require(lower != upper || lower.is_zero(), self.at, message)?;
        Ok(Attribute::Range { lower, upper })
    }

    fn range_bound(&mut self, bits: u32) -> Result<ApInt> {
        let (at, literal) = (self.at, self.int_literal()?);
        self.require(literal.value.bits() <= bits, at, "this bound does not fit the type")?;
        Ok(literal.with_bits(bits))
    }

    fn initializes(&mut self) -> Result<Attribute> {
        let mut ranges: Vec<(i64, i64)> = Vec::new();
        self.expect(b'(')?;
        while ranges.is_empty() || self.eat(b',') {
            ranges.push(self.parenthesized(|parser| {
                let lower = parser.signed(i64::MIN, i64::MAX)?;
                parser.expect(b',')?;
                Ok((lower, parser.signed(i64::MIN, i64::MAX)?))
            })?);
        }
        self.expect(b')')?;
        let bounds = ranges.iter().flat_map(|&(lower, upper)| [lower, upper]);
        let rising = bounds.is_sorted_by(|before, after| before < after);
        self.require(
            rising,
            self.at,
            "the ranges of `initializes` must rise, with gaps between them",
        )?;
        Ok(Attribute::Initializes(ranges.into()))
    }
}
