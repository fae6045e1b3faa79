//! The numbers of the format, which the reader and the writer share.

pub mod attributes;
pub mod choices;
pub mod nodes;

pub const MAGIC: [u8; 4] = *b"BC\xc0\xde";

/// What an entry of a block starts with. Abbreviations are numbered from `FIRST_DEFINED`.
pub mod entry {
    pub const END: u64 = 0;
    pub const BLOCK: u64 = 1;
    pub const ABBREVIATION: u64 = 2;
    pub const PLAIN_RECORD: u64 = 3;
    pub const FIRST_DEFINED: u64 = 4;
}

/// How an abbreviation holds one part of a record.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Encoding {
    /// Not stored at all.
    Literal(u64),
    Fixed(u8),
    /// In chunks of this many bits, the top one of which says that another follows.
    Variable(u8),
    /// A count, then that many in the encoding that follows.
    Array,
    /// One of [`SIX_BIT_CHARACTERS`].
    Character,
    /// A count, then that many bytes, starting on a word.
    Blob,
}

pub const SIX_BIT_CHARACTERS: &[u8; 64] =
    b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

pub mod block {
    /// Abbreviations for every block of some kind.
    pub const SHARED_ABBREVIATIONS: u64 = 0;
    pub const MODULE: u64 = 8;
    pub const ATTRIBUTE_LISTS: u64 = 9;
    pub const ATTRIBUTE_GROUPS: u64 = 10;
    pub const CONSTANTS: u64 = 11;
    pub const FUNCTION: u64 = 12;
    pub const PRODUCER: u64 = 13;
    pub const NAMES: u64 = 14;
    pub const METADATA: u64 = 15;
    pub const ATTACHMENTS: u64 = 16;
    pub const TYPES: u64 = 17;
    pub const USE_ORDERS: u64 = 18;
    pub const BUNDLE_TAGS: u64 = 21;
    pub const METADATA_KINDS: u64 = 22;
    pub const STRINGS: u64 = 23;
    pub const SYNC_SCOPES: u64 = 26;
}

/// The code of the records in blocks that have only one kind of them.
pub const SOLE_RECORD: u64 = 1;

pub mod producer {
    pub const NAME: u64 = 1;
    pub const EPOCH: u64 = 2;
}

pub mod module {
    pub const VERSION: u64 = 1;
    pub const TRIPLE: u64 = 2;
    pub const DATA_LAYOUT: u64 = 3;
    pub const ASSEMBLY: u64 = 4;
    pub const SECTION: u64 = 5;
    pub const VARIABLE: u64 = 7;
    pub const FUNCTION: u64 = 8;
    pub const OLD_ALIAS: u64 = 9;
    pub const COLLECTOR: u64 = 11;
    pub const COMDAT: u64 = 12;
    pub const ALIAS: u64 = 14;
    pub const SOURCE_FILENAME: u64 = 16;
    pub const IFUNC: u64 = 18;
}

pub mod types {
    use wavepass_ir::Type;

    pub const COUNT: u64 = 1;
    pub const OPAQUE: u64 = 6;
    pub const INTEGER: u64 = 7;
    pub const TYPED_POINTER: u64 = 8;
    pub const OLD_FUNCTION: u64 = 9;
    pub const ARRAY: u64 = 11;
    pub const VECTOR: u64 = 12;
    pub const MMX: u64 = 17;
    pub const LITERAL_STRUCT: u64 = 18;
    pub const NAME: u64 = 19;
    pub const NAMED_STRUCT: u64 = 20;
    pub const FUNCTION: u64 = 21;
    pub const POINTER: u64 = 25;
    pub const TARGET: u64 = 26;

    /// The types whose code says it all.
    pub const SIMPLE: [(u64, Type); 12] = [
        (2, Type::VOID),
        (3, Type::FLOAT),
        (4, Type::DOUBLE),
        (5, Type::LABEL),
        (10, Type::HALF),
        (13, Type::X86_FP80),
        (14, Type::FP128),
        (15, Type::PPC_FP128),
        (16, Type::METADATA),
        (22, Type::TOKEN),
        (23, Type::BFLOAT),
        (24, Type::X86_AMX),
    ];
}

pub mod names {
    pub const VALUE: u64 = 1;
    pub const BLOCK: u64 = 2;
    /// Has the place of the body between the number and the name.
    pub const FUNCTION: u64 = 3;
}

pub mod use_order {
    pub const VALUE: u64 = 1;
    pub const BLOCK: u64 = 2;
}

/// The codes of specialised nodes are in [`nodes`].
pub mod metadata {
    pub const OLD_STRING: u64 = 1;
    pub const VALUE: u64 = 2;
    pub const TUPLE: u64 = 3;
    pub const NAME: u64 = 4;
    pub const DISTINCT_TUPLE: u64 = 5;
    pub const KIND: u64 = 6;
    pub const OLD_TUPLE: u64 = 8;
    pub const OLD_LOCAL: u64 = 9;
    pub const NAMED_LIST: u64 = 10;
    pub const ATTACHMENT: u64 = 11;
    pub const EXPRESSION: u64 = 29;
    pub const STRINGS: u64 = 35;
    pub const GLOBAL_ATTACHMENT: u64 = 36;
    pub const ARG_LIST: u64 = 46;

    pub const EXPRESSION_VERSION: u64 = 3;
}

pub mod constant {
    pub const TYPE: u64 = 1;
    pub const NULL: u64 = 2;
    pub const UNDEF: u64 = 3;
    pub const INTEGER: u64 = 4;
    pub const WIDE_INTEGER: u64 = 5;
    pub const FLOAT: u64 = 6;
    pub const AGGREGATE: u64 = 7;
    pub const STRING: u64 = 8;
    pub const TERMINATED_STRING: u64 = 9;
    pub const BINARY: u64 = 10;
    pub const CAST: u64 = 11;
    pub const OLD_GEP: u64 = 12;
    pub const SELECT: u64 = 13;
    pub const EXTRACT_ELEMENT: u64 = 14;
    pub const INSERT_ELEMENT: u64 = 15;
    pub const SHUFFLE: u64 = 16;
    pub const COMPARE: u64 = 17;
    pub const OLDEST_ASM: u64 = 18;
    pub const RESIZING_SHUFFLE: u64 = 19;
    pub const OLD_INBOUNDS_GEP: u64 = 20;
    pub const BLOCK_ADDRESS: u64 = 21;
    pub const NUMBERS: u64 = 22;
    pub const OLDER_ASM: u64 = 23;
    pub const OLD_RANGED_GEP: u64 = 24;
    pub const NEGATE: u64 = 25;
    pub const POISON: u64 = 26;
    pub const DSO_LOCAL_EQUIVALENT: u64 = 27;
    pub const OLD_ASM: u64 = 28;
    pub const NO_CFI: u64 = 29;
    pub const ASM: u64 = 30;
    pub const RANGED_GEP: u64 = 31;
    pub const GEP: u64 = 32;
    pub const OLD_PTR_AUTH: u64 = 33;
    pub const PTR_AUTH: u64 = 34;
}

pub mod inst {
    pub const BLOCK_COUNT: u64 = 1;
    pub const BINARY: u64 = 2;
    pub const CAST: u64 = 3;
    pub const OLD_GEP: u64 = 4;
    pub const OLD_SELECT: u64 = 5;
    pub const EXTRACT_ELEMENT: u64 = 6;
    pub const INSERT_ELEMENT: u64 = 7;
    pub const SHUFFLE: u64 = 8;
    pub const OLD_COMPARE: u64 = 9;
    pub const RET: u64 = 10;
    pub const BR: u64 = 11;
    pub const SWITCH: u64 = 12;
    pub const INVOKE: u64 = 13;
    pub const UNREACHABLE: u64 = 15;
    pub const PHI: u64 = 16;
    pub const ALLOCA: u64 = 19;
    pub const LOAD: u64 = 20;
    pub const VA_ARG: u64 = 23;
    pub const OLD_STORE: u64 = 24;
    pub const EXTRACT_VALUE: u64 = 26;
    pub const INSERT_VALUE: u64 = 27;
    pub const COMPARE: u64 = 28;
    pub const SELECT: u64 = 29;
    pub const OLD_INBOUNDS_GEP: u64 = 30;
    pub const INDIRECT_BR: u64 = 31;
    pub const SAME_LOCATION: u64 = 33;
    pub const CALL: u64 = 34;
    pub const LOCATION: u64 = 35;
    pub const FENCE: u64 = 36;
    pub const OLD_CMPXCHG: u64 = 37;
    pub const OLD_ATOMIC_RMW: u64 = 38;
    pub const RESUME: u64 = 39;
    pub const OLD_LANDING_PAD: u64 = 40;
    pub const ATOMIC_LOAD: u64 = 41;
    pub const OLD_ATOMIC_STORE: u64 = 42;
    pub const GEP: u64 = 43;
    pub const STORE: u64 = 44;
    pub const ATOMIC_STORE: u64 = 45;
    pub const CMPXCHG: u64 = 46;
    pub const LANDING_PAD: u64 = 47;
    pub const CLEANUP_RET: u64 = 48;
    pub const CATCH_RET: u64 = 49;
    pub const CATCH_PAD: u64 = 50;
    pub const CLEANUP_PAD: u64 = 51;
    pub const CATCH_SWITCH: u64 = 52;
    pub const BUNDLE: u64 = 55;
    pub const NEGATE: u64 = 56;
    pub const CALL_BR: u64 = 57;
    pub const FREEZE: u64 = 58;
    pub const ATOMIC_RMW: u64 = 59;
    pub const BLOCK_ADDRESS_USERS: u64 = 60;
    pub const DBG_VALUE: u64 = 61;
    pub const DBG_DECLARE: u64 = 62;
    pub const DBG_ASSIGN: u64 = 63;
    /// A `#dbg_value` that names its value directly, and not through metadata.
    pub const DBG_PLAIN_VALUE: u64 = 64;
    pub const DBG_LABEL: u64 = 65;
    pub const DBG_DECLARE_VALUE: u64 = 66;

    /// Among the inputs of a bundle, says that metadata follows.
    pub const METADATA_INPUT: u64 = 1 << 31;
}

/// The bits beside a call's convention.
pub mod call {
    pub const TAIL: u64 = 1;
    pub const INVOKE_HAS_TYPE: u64 = 1 << 13;
    pub const MUST_TAIL: u64 = 1 << 14;
    pub const HAS_TYPE: u64 = 1 << 15;
    pub const NO_TAIL: u64 = 1 << 16;
    pub const HAS_FAST_MATH: u64 = 1 << 17;
}

/// The bits between the two parts of an `alloca`'s alignment.
pub mod alloca {
    pub const IN_ALLOCA: u64 = 1 << 5;
    pub const HAS_TYPE: u64 = 1 << 6;
    pub const SWIFT_ERROR: u64 = 1 << 7;
}

/// A signed number keeps its sign in the lowest bit, so that small ones stay short.
pub fn fold_sign(number: i64) -> u64 {
    number.unsigned_abs() << 1 | u64::from(number < 0)
}

pub fn unfold_sign(folded: u64) -> i64 {
    match folded {
        1 => i64::MIN,
        _ if folded & 1 == 1 => -((folded >> 1) as i64),
        _ => (folded >> 1) as i64,
    }
}
