//! The numbered metadata: strings, values, tuples and names, and what they are attached to.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use wavepass_ir::{Md, MdKind, Metadata, NodeKind, NodeParts, Origin, Place, Symbol, Type, Value};

use super::old_debug_info::OldDebugInfo;
use super::record::{Record, item};
use super::stream::Bits;
use super::values::Slot;
use super::{Reader, Result, require};
use crate::codes::metadata as codes;

/// Wraps values that may be defined later in the function, so it is looked up at each use.
#[derive(Clone)]
enum Local {
    Value(u32, Type),
    List(Box<[u64]>),
}

#[derive(Clone)]
enum Entry {
    Made(Md),
    Local(Local),
}

#[derive(Default)]
pub(super) struct MetadataTable {
    entries: Vec<Entry>,
    /// Ids for the nodes that have been used, but not yet defined.
    awaited: FxHashMap<u64, Md>,
    kinds: FxHashMap<u64, MdKind>,
    /// The first composite type with each `identifier:`, which stands for all of them.
    pub composites: FxHashMap<Md, Md>,
    pub old: OldDebugInfo,
    /// Only files that old can have the old hints for loops.
    pub has_old_strings: bool,
}

impl MetadataTable {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Forgets the metadata of a function.
    pub fn truncate(&mut self, len: usize) -> Result<()> {
        self.entries.truncate(len);
        require(self.awaited.is_empty(), "metadata is used but never defined")
    }

    /// The id that uses of the next entry have been given.
    fn take_awaited(&mut self) -> Option<Md> {
        if self.awaited.is_empty() { None } else { self.awaited.remove(&(self.len() as u64)) }
    }
}

impl Reader<'_> {
    /// Metadata that a node can hold, defined yet or not.
    #[inline]
    pub(super) fn md(&mut self, number: u64) -> Result<Md> {
        match item(&self.metadata.entries, number) {
            Some(&Entry::Made(md)) => Ok(md),
            Some(Entry::Local(_)) => Err("a node holds a value of a function".into()),
            None => {
                let awaited = self.metadata.awaited.entry(number);
                Ok(*awaited.or_insert_with(|| self.module.reserve_node()))
            }
        }
    }

    /// As [`Self::md`], but counted from 1, with 0 for `null`.
    #[inline]
    pub(super) fn optional_md(&mut self, number: u64) -> Result<Option<Md>> {
        number.checked_sub(1).map(|number| self.md(number)).transpose()
    }

    /// A node that is defined already.
    #[inline]
    pub(super) fn node(&mut self, number: u64) -> Result<Md> {
        let md = self.md(number)?;
        require(self.module.as_node(md).is_some(), "a record needs a node, and names none")?;
        Ok(md)
    }

    pub(super) fn place_of(&mut self, number: u64) -> Result<Place> {
        Ok(match item(&self.metadata.entries, number).cloned() {
            Some(Entry::Local(Local::Value(number, ty))) => {
                Place::Value(self.value_of_type(number, ty)?)
            }
            Some(Entry::Local(Local::List(numbers))) => {
                self.spend(numbers.len())?;
                let values = numbers.iter().map(|&number| match self.place_of(number)? {
                    Place::Value(value) => Ok(value),
                    _ => Err("a `!DIArgList` holds something other than a value".into()),
                });
                Place::List(values.collect::<Result<_>>()?)
            }
            _ => {
                let md = self.md(number)?;
                self.module.place_from_metadata(md)
            }
        })
    }

    pub(super) fn metadata_argument(&mut self, number: u32) -> Result<Value> {
        let md = match self.place_of(number.into())? {
            Place::Value(value) => self.module.md_value(value),
            Place::List(values) => {
                let wrapped: Vec<_> =
                    values.iter().map(|&it| Some(self.module.md_value(it))).collect();
                let list = NodeParts { kind: NodeKind::ArgList, operands: &wrapped, scalars: &[] };
                self.module.md_node(list, false)
            }
            Place::Other(_) | Place::None => self.md(number.into())?,
        };
        Ok(self.module.metadata_arg(md))
    }

    /// Gives the next number to `md`.
    pub(super) fn add_md(&mut self, md: Md) {
        if let Some(awaited) = self.metadata.take_awaited() {
            self.module.forward(awaited, md);
        }
        self.metadata.entries.push(Entry::Made(md));
    }

    /// Makes a node, and gives it the next number.
    pub(super) fn add_node(&mut self, parts: NodeParts<'_>, distinct: bool) -> Md {
        let awaited = self.metadata.take_awaited();
        let md = self.module.define_node(awaited, parts, distinct, Origin::UNKNOWN);
        self.metadata.entries.push(Entry::Made(md));
        md
    }

    fn add_tuple(&mut self, operands: &[Option<Md>], distinct: bool) {
        self.add_node(NodeParts { kind: NodeKind::Tuple, operands, scalars: &[] }, distinct);
    }

    pub(super) fn md_list(&mut self, record: Record) -> Result<SmallVec<[Option<Md>; 8]>> {
        record.0.iter().map(|&number| self.optional_md(number)).collect()
    }

    pub(super) fn metadata_block(&mut self, block: u64) -> Result<()> {
        let mut name = None;
        self.records(block, &mut |reader, code, record| match code {
            codes::NAME => {
                name = Some(reader.module.symbol(record.text()));
                Ok(())
            }
            codes::NAMED_LIST => reader.named_list(name.take(), record),
            _ => reader.metadata_record(code, record),
        })
    }

    fn metadata_record(&mut self, code: u64, mut record: Record) -> Result<()> {
        match code {
            codes::STRINGS => self.strings(record.numbers()?)?,
            codes::OLD_STRING => {
                self.metadata.has_old_strings = true;
                let string = self.module.md_string(record.text());
                self.add_md(string);
            }
            codes::VALUE => self.wrapped_value(record.numbers()?)?,
            codes::OLD_LOCAL => match *record.0 {
                [ty, value] if self.value_type(ty).is_ok() => self.wrapped_value([ty, value])?,
                _ => self.add_tuple(&[], false),
            },
            codes::TUPLE | codes::DISTINCT_TUPLE => {
                let operands = self.md_list(record)?;
                self.add_tuple(&operands, code == codes::DISTINCT_TUPLE);
            }
            codes::OLD_TUPLE => {
                let pairs = record.0.as_chunks().0.iter();
                let operands: Vec<_> =
                    pairs.map(|&it| self.old_operand(it)).collect::<Result<_>>()?;
                self.add_tuple(&operands, false);
            }
            codes::ARG_LIST => {
                let is_single = |&number: &u64| {
                    let entry = item(&self.metadata.entries, number);
                    matches!(entry, Some(Entry::Made(_) | Entry::Local(Local::Value(..))))
                };
                require(record.0.iter().all(is_single), "a `!DIArgList` must follow its values")?;
                self.metadata.entries.push(Entry::Local(Local::List(record.0.into())));
            }
            codes::KIND => {
                let number = record.number()?;
                self.metadata.kinds.insert(number, self.module.md_kind(record.text()));
            }
            codes::GLOBAL_ATTACHMENT => match self.values.slot(record.number()?)? {
                Slot::Made(global)
                    if global.as_global().is_some() && global.as_alias().is_none() =>
                {
                    self.attach_to_global(global, record)?;
                }
                _ => {}
            },
            codes::EXPRESSION => self.expression(record)?,
            _ => self.specialized_node(code, record)?,
        }
        Ok(())
    }

    /// The blob has the lengths of the strings, and from `offset` their characters.
    fn strings(&mut self, [count, offset]: [u64; 2]) -> Result<()> {
        const BROKEN: &str = "the strings of the metadata are cut short";
        let blob = std::mem::take(&mut self.stream.blob);
        let halves = usize::try_from(offset).ok().and_then(|offset| blob.split_at_checked(offset));
        let (lengths, mut characters) = halves.ok_or(BROKEN)?;
        let mut lengths = Bits::new(lengths);
        for _ in 0..count {
            let length =
                usize::try_from(lengths.variable(6)).ok().filter(|_| !lengths.is_past_end());
            let text = length.and_then(|length| characters.split_off(..length)).ok_or(BROKEN)?;
            let string = self.module.md_string(text);
            self.add_md(string);
        }
        Ok(())
    }

    fn wrapped_value(&mut self, [ty, number]: [u64; 2]) -> Result<()> {
        let (ty, _) = self.value_type(ty)?;
        match self.values.slot(number) {
            Ok(Slot::Made(value)) if !value.is_constant() => {}
            Err(_) if self.body.function.is_some() => {}
            _ => return self.wrapped_constant(ty, number).map(|md| self.add_md(md)),
        }
        self.metadata.entries.push(Entry::Local(Local::Value(number as u32, ty)));
        Ok(())
    }

    /// An expression that LLVM 22 no longer has becomes poison.
    fn wrapped_constant(&mut self, ty: Type, number: u64) -> Result<Md> {
        let is_unmade = matches!(self.values.slot(number)?, Slot::Unmade(_));
        let constant = match self.constant(number) {
            Err(_) if is_unmade => self.module.poison(ty),
            constant => constant?,
        };
        Ok(self.module.md_value(constant))
    }

    fn old_operand(&mut self, [ty, number]: [u64; 2]) -> Result<Option<Md>> {
        match self.any_type(ty)? {
            (Type::VOID, _) => Ok(None),
            (Type::METADATA, _) => self.md(number).map(Some),
            (ty, _) => self.wrapped_constant(ty, number).map(Some),
        }
    }

    fn named_list(&mut self, name: Option<Symbol>, record: Record) -> Result<()> {
        let nodes: Vec<Md> = record.0.iter().map(|&it| self.md(it)).collect::<Result<_>>()?;
        let name = name.ok_or("a list of metadata has no name")?;
        self.module.named_metadata.entry(name).or_default().extend(nodes);
        Ok(())
    }

    fn kind(&self, number: u64) -> Result<MdKind> {
        Ok(*self.metadata.kinds.get(&number).ok_or("an attachment is of an unknown kind")?)
    }

    fn attach_to_global(&mut self, global: Value, record: Record) -> Result<()> {
        let mut all = self.module.attachments(global).to_vec();
        self.spend(all.len())?;
        for &[kind, node] in record.0.as_chunks().0 {
            all.push((self.kind(kind)?, self.node(node)?));
        }
        self.module.set_attachments(global, &all);
        Ok(())
    }

    /// The function's own, or after the number of an instruction, that one's.
    pub(super) fn attachments(&mut self, code: u64, mut record: Record) -> Result<()> {
        let Some(function) = self.body.function.filter(|_| code == codes::ATTACHMENT) else {
            return Ok(());
        };
        if record.len().is_multiple_of(2) {
            return self.attach_to_global(function.into(), record);
        }
        let inst = item(&self.body.insts, record.number()?);
        let &inst = inst.ok_or("an attachment names an unknown instruction")?;
        for &[kind, node] in record.0.as_chunks().0 {
            // The oldest files could attach a value of the function, which has no equal today.
            if let Some(Entry::Local(_)) = item(&self.metadata.entries, node) {
                break;
            }
            self.spend(self.module.attachments(inst).len())?;
            let (kind, node) = (self.kind(kind)?, self.node(node)?);
            self.module.set_attachment(inst, kind, Some(node));
        }
        Ok(())
    }

    pub(super) fn finish_metadata(&mut self) -> Result<()> {
        self.metadata.truncate(0)?;
        self.settle_type_references();
        self.module.resolve_forwards();
        let mut listed = self.module.named_metadata.values().flatten();
        let are_nodes = listed.all(|&md| matches!(self.module[md], Metadata::Node(_)));
        require(are_nodes, "a named list of metadata holds something other than a node")?;
        self.upgrade_debug_info()
    }
}
