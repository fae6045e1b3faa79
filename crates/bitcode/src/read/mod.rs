//! Builds a module from bitcode in one pass.
//!
//! Nothing that the file claims is trusted: tables grow as their entries are read, and what it uses
//! ahead of its definition waits in a map. Values are made in LLVM's order, which gives LLVM's use
//! lists.

mod attributes;
mod calls;
mod constants;
mod container;
mod data_layout;
mod debug_records;
mod expressions;
mod function;
mod globals;
mod instructions;
mod memory;
mod mend;
mod metadata;
mod nodes;
mod old_debug_info;
mod record;
mod stream;
mod terminators;
mod types;
mod values;

use std::borrow::Cow;

use wavepass_ir::{DataLayout, Module, Symbol, Triple};
use wavepass_upgrade::Source;

use self::attributes::AttributeTable;
pub use self::container::is_bitcode;
pub use self::data_layout::upgrade_layout;
use self::function::Body;
use self::globals::Globals;
use self::metadata::MetadataTable;
use self::record::Record;
use self::stream::{Entry, Stream};
use self::types::TypeTable;
use self::values::ValueTable;
use crate::codes::{self, block};

/// How many things a byte of the file may ask for, beyond those that it spells out.
const WORK_PER_BYTE: usize = 64;
const WORK_FOR_ANY_FILE: usize = 1 << 20;

type ChooseLayout<'a> = dyn Fn(&[u8], Vec<u8>) -> Vec<u8> + 'a;

pub struct ReadOptions<'a> {
    /// Becomes the `ModuleID`, and the `source_filename` unless the file has one.
    pub file_name: &'a str,
    /// Chooses the data layout, given the file's triple and its layout, once upgraded.
    pub choose_layout: &'a ChooseLayout<'a>,
}

#[derive(Clone, Debug)]
pub struct ReadError {
    pub message: String,
    /// The byte of the file that reading had come to.
    pub offset: usize,
    /// What wrote the file, such as `LLVM22.1.8`. Empty if it does not say.
    pub producer: String,
}

/// Reads a module and upgrades what is old in it. It is not verified.
pub fn read(file: &[u8], options: &ReadOptions) -> std::result::Result<Module, ReadError> {
    let error = |why: Damage, offset, producer: &[u8]| ReadError {
        message: why.into_owned(),
        offset,
        producer: String::from_utf8_lossy(producer).into_owned(),
    };
    let (bitcode, start) = container::unwrap(file).map_err(|why| error(why, 0, b""))?;
    let mut reader = Reader::new(bitcode, options);
    match reader.find_module(bitcode).and_then(|()| reader.module_block()) {
        Ok(()) => Ok(reader.module),
        Err(why) => {
            let offset = start + reader.stream.bits.byte_offset().min(bitcode.len());
            Err(error(why, offset, &reader.producer))
        }
    }
}

type Damage = Cow<'static, str>;
type Result<T> = std::result::Result<T, Damage>;

#[inline]
fn require(holds: bool, otherwise: &'static str) -> Result<()> {
    if holds { Ok(()) } else { Err(otherwise.into()) }
}

struct Reader<'b> {
    stream: Stream<'b>,
    options: &'b ReadOptions<'b>,
    producer: Vec<u8>,
    strings: &'b [u8],
    work_left: usize,
    /// From 1, operands are counted back from their user. From 2, names are in `strings`.
    version: u64,
    /// The layout as written, until something needs it.
    written_layout: Option<Vec<u8>>,

    module: Module,
    types: TypeTable,
    attributes: AttributeTable,
    globals: Globals,
    values: ValueTable,
    metadata: MetadataTable,
    bundle_tags: Vec<Symbol>,
    sync_scopes: Vec<Symbol>,
    body: Body,
}

impl<'b> Reader<'b> {
    fn new(bitcode: &'b [u8], options: &'b ReadOptions<'b>) -> Self {
        let mut module = Module::default();
        // Few instructions take under 8 bytes.
        module.reserve_insts((bitcode.len() / 8).min(1 << 19));
        module.id = options.file_name.to_owned();
        module.source_filename = options.file_name.into();
        Reader {
            stream: Stream::new(bitcode),
            options,
            producer: Vec::new(),
            strings: &[],
            work_left: bitcode
                .len()
                .saturating_mul(WORK_PER_BYTE)
                .saturating_add(WORK_FOR_ANY_FILE),
            version: 0,
            written_layout: Some(Vec::new()),
            module,
            types: TypeTable::default(),
            attributes: AttributeTable::default(),
            globals: Globals::default(),
            values: ValueTable::default(),
            metadata: MetadataTable::default(),
            bundle_tags: Vec::new(),
            sync_scopes: Vec::new(),
            body: Body::default(),
        }
    }

    /// Counts what a few bits can ask for again and again, such as the parameters of a type.
    fn spend(&mut self, work: usize) -> Result<()> {
        let message = "the file expands to over 64 items for each of its bytes, which is the limit";
        self.work_left = self.work_left.checked_sub(work).ok_or(message)?;
        Ok(())
    }

    /// Enters a block, and hands over each record with its code. Inner blocks are skipped.
    fn records(
        &mut self,
        block: u64,
        each: &mut dyn FnMut(&mut Self, u64, Record) -> Result<()>,
    ) -> Result<()> {
        self.stream.enter(block)?;
        let mut numbers = Vec::with_capacity(32);
        loop {
            match self.stream.next(&mut numbers)? {
                Entry::Record(code) => each(self, code, Record(&numbers))?,
                Entry::Block(_) => self.stream.skip_block()?,
                Entry::End => return Ok(()),
            }
        }
    }

    fn module_block(&mut self) -> Result<()> {
        self.stream.enter(block::MODULE)?;
        let mut numbers = Vec::new();
        loop {
            match self.stream.next(&mut numbers)? {
                Entry::Record(code) => self.module_record(code, Record(&numbers))?,
                Entry::Block(block) => self.block_in_module(block)?,
                Entry::End => return self.finish(),
            }
        }
    }

    fn block_in_module(&mut self, block: u64) -> Result<()> {
        match block {
            block::SHARED_ABBREVIATIONS => self.stream.read_shared_abbreviations(),
            block::TYPES => self.type_block(),
            block::ATTRIBUTE_GROUPS => self.records(block, &mut Self::attribute_group),
            block::ATTRIBUTE_LISTS => self.records(block, &mut Self::attribute_list),
            block::CONSTANTS => self.constant_block().and_then(|()| self.initialize_globals()),
            block::METADATA | block::METADATA_KINDS => self.metadata_block(block),
            block::NAMES if self.version < 2 => self.records(block, &mut Self::name),
            block::USE_ORDERS => self.records(block, &mut Self::use_order),
            block::BUNDLE_TAGS => self.symbols(block).map(|tags| self.bundle_tags = tags),
            block::SYNC_SCOPES => self.symbols(block).map(|scopes| self.sync_scopes = scopes),
            block::FUNCTION => self.function_block(),
            _ => self.stream.skip_block(),
        }
    }

    fn symbols(&mut self, block: u64) -> Result<Vec<Symbol>> {
        let mut symbols = Vec::new();
        self.records(block, &mut |reader, _, record| {
            symbols.push(reader.module.symbol(record.text()));
            Ok(())
        })?;
        Ok(symbols)
    }

    fn module_record(&mut self, code: u64, mut record: Record) -> Result<()> {
        use codes::module::*;
        match code {
            VERSION => {
                self.version = record.number()?;
                require(self.version <= 2, "the module is of an unknown version")?;
            }
            TRIPLE | DATA_LAYOUT => {
                let layout = self.written_layout.as_mut().ok_or("the target is named too late")?;
                *(if code == TRIPLE { &mut self.module.triple } else { layout }) = record.text();
            }
            ASSEMBLY => {
                self.module.assembly = record.text();
                if record.0.last().is_some_and(|&last| last != b'\n'.into()) {
                    self.module.assembly.push(b'\n');
                }
            }
            SOURCE_FILENAME => self.module.source_filename = record.text(),
            _ => self.global_record(code, record)?,
        }
        Ok(())
    }

    fn settle_layout(&mut self) -> Result<()> {
        let Some(written) = self.written_layout.take() else { return Ok(()) };
        let upgraded = upgrade_layout(&written, &Triple::parse(&self.module.triple));
        let chosen = (self.options.choose_layout)(&self.module.triple, upgraded);
        self.module.data_layout = DataLayout::parse(&chosen)?;
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        self.settle_layout()?;
        self.finish_globals()?;
        self.values.require_all_defined()?;
        self.finish_metadata()?;
        mend::module(&mut self.module, self.metadata.has_old_strings);
        wavepass_upgrade::module(&mut self.module, Source::Bitcode)
            .map_err(|error| error.message)?;
        mend::drop_invalid_alias_tags(&mut self.module);
        Ok(())
    }
}
