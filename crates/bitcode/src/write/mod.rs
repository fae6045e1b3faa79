//! Writes a module as LLVM 22's bitcode, from which LLVM reads what it would from its own.
//!
//! The bytes are not LLVM's: all constants and nodes lie in the module's own blocks, records are
//! not abbreviated, and there is no index or symbol table, which readers make for themselves.

mod attributes;
mod constants;
mod function;
mod globals;
mod instructions;
mod metadata;
mod stream;
mod types;
mod use_order;

use std::hash::Hash;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use wavepass_ir::{ApInt, AttrList, Function, Md, Module, Place, Symbol, Type, Value};

use self::stream::Stream;
use crate::codes::{self, MAGIC, SOLE_RECORD, block, fold_sign, producer};

/// The versions of a module in which operands are relative, and names lie in the strings.
const MODULE_VERSION: u64 = 2;

/// Things that are numbered as they are first mentioned.
struct Table<T>(IndexSet<T, FxBuildHasher>);

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self(IndexSet::default())
    }
}

impl<T: Hash + Eq> Table<T> {
    fn number(&mut self, item: T) -> u64 {
        self.0.insert_full(item).0 as u64
    }

    fn find(&self, item: &T) -> Option<u64> {
        self.0.get_index_of(item).map(|index| index as u64)
    }

    fn len(&self) -> u64 {
        self.0.len() as u64
    }
}

struct Writer<'m> {
    /// Gains the constants that stand for shuffle masks.
    module: &'m mut Module,
    stream: Stream,
    strings: Vec<u8>,
    types: Table<Type>,
    attribute_lists: Table<AttrList>,
    bundle_tags: Table<Symbol>,
    sync_scopes: Table<Symbol>,
    /// The globals, the constants, and then the values of the function that is being written.
    values: Table<Value>,
    metadata: Table<Md>,
    /// The function's own metadata, which is numbered after the module's.
    places: Table<Place>,
    /// Values in the order in which a reader makes them, and so gives them their operands.
    reading_order: Table<Value>,
}

/// `producer` names what wrote the file.
pub fn write(module: &mut Module, producer: &str) -> Vec<u8> {
    let mut writer = Writer {
        module,
        stream: Stream::default(),
        strings: Vec::new(),
        types: Table::default(),
        attribute_lists: Table::default(),
        bundle_tags: Table::default(),
        sync_scopes: Table::default(),
        values: Table::default(),
        metadata: Table::default(),
        places: Table::default(),
        reading_order: Table::default(),
    };
    // Each part is written before the tables that it fills, and stands after them.
    let contents = writer.part(Writer::contents);
    let attributes = writer.part(Writer::attribute_blocks);
    let tables = writer.part(Writer::tables);

    let mut file = Stream::default();
    file.bytes(&MAGIC);
    file.enter_at_top_level(block::PRODUCER);
    file.text_record(producer::NAME, &[], producer.as_bytes());
    file.record(producer::EPOCH, &[0]);
    file.leave();
    file.enter_at_top_level(block::MODULE);
    [tables, attributes, contents].iter().for_each(|part| file.bytes(part));
    file.leave();
    file.enter_at_top_level(block::STRINGS);
    file.blob_record(SOLE_RECORD, &[], &writer.strings);
    file.leave();
    file.finish()
}

impl Writer<'_> {
    /// Entries of the module's block. The last must be a block, so that they end on a word.
    fn part(&mut self, write: fn(&mut Self)) -> Vec<u8> {
        write(self);
        std::mem::take(&mut self.stream).finish()
    }

    fn tables(&mut self) {
        use codes::module::*;
        let (module, stream) = (&*self.module, &mut self.stream);
        stream.record(VERSION, &[MODULE_VERSION]);
        stream.text_record(TRIPLE, &[], &module.triple);
        stream.text_record(DATA_LAYOUT, &[], module.data_layout.text());
        stream.text_record(ASSEMBLY, &[], &module.assembly);
        stream.text_record(SOURCE_FILENAME, &[], &module.source_filename);
        for (block, symbols) in
            [(block::BUNDLE_TAGS, &self.bundle_tags), (block::SYNC_SCOPES, &self.sync_scopes)]
        {
            stream.enter(block);
            symbols
                .0
                .iter()
                .for_each(|&symbol| stream.text_record(SOLE_RECORD, &[], &module[symbol]));
            stream.leave();
        }
        stream.enter(block::METADATA_KINDS);
        for kind in module.md_kinds() {
            stream.text_record(
                codes::metadata::KIND,
                &[kind.number().into()],
                module.md_kind_name(kind),
            );
        }
        stream.leave();
        self.type_block();
    }

    fn contents(&mut self) {
        for fixed in ["singlethread", ""] {
            self.sync_scopes.number(self.module.symbol(fixed));
        }
        let definitions: Vec<Function> = self.module.definitions().collect();
        let global_count = self.number_globals();
        self.number_metadata(&definitions);
        self.number_constants(&definitions);
        self.global_records();
        self.constant_block(global_count);
        self.metadata_block();
        for (index, &function) in definitions.iter().enumerate() {
            self.function_block(function, index + 1 == definitions.len());
        }
        if definitions.is_empty() {
            self.use_order_block(None, true);
        }
    }
}

fn wide_int(int: &ApInt) -> Vec<u64> {
    int.to_words().into_iter().map(|word| fold_sign(word as i64)).collect()
}

/// A width, then two bounds of that width.
fn range(lower: &ApInt, upper: &ApInt) -> Vec<u64> {
    let bits = lower.bits().into();
    if bits <= 64 {
        let [lower, upper] = [lower, upper].map(|bound| fold_sign(bound.sext(64).low_u64() as i64));
        return vec![bits, lower, upper];
    }
    let (lower, upper) = (wide_int(lower), wide_int(upper));
    [vec![bits, lower.len() as u64 | (upper.len() as u64) << 32], lower, upper].concat()
}

fn alignment(align: impl Into<Option<wavepass_ir::Align>>) -> u64 {
    align.into().map_or(0, |align| u64::from(align.log2()) + 1)
}
