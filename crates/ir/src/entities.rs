//! Ids of everything that a [`Module`](crate::Module) owns. An id is never reused within a module.

use std::fmt;
use std::num::NonZeroU32;

/// Declares an id whose `Option` takes no extra space.
macro_rules! id {
    ($(#[$doc:meta])* $name:ident, $prefix:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(std::num::NonZeroU32);

        impl $name {
            #[inline]
            pub(crate) const fn at(index: usize) -> Self {
                Self(std::num::NonZeroU32::MIN.saturating_add(index as u32))
            }

            /// The position in creation order, for dense side tables.
            #[inline]
            pub const fn index(self) -> usize {
                self.0.get() as usize - 1
            }
        }

        impl cranelift_entity::EntityRef for $name {
            #[inline]
            fn new(index: usize) -> Self {
                Self::at(index)
            }

            #[inline]
            fn index(self) -> usize {
                Self::index(self)
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(f, concat!($prefix, "{}"), Self::index(*self))
            }
        }
    };
}
pub(crate) use id;

id!(
    /// An instruction. Ids are module-wide, so key per-function tables by hash.
    Inst, "inst"
);
id!(
    /// A parameter of a function.
    Arg, "arg"
);
id!(
    /// A basic block. See [`Module::block_number`](crate::Module::block_number) for dense tables.
    Block, "block"
);
id!(
    /// A function, defined or declared.
    Function, "function"
);
id!(
    /// A global variable.
    Variable, "variable"
);
id!(
    /// An alias or an ifunc.
    Alias, "alias"
);
id!(
    /// A uniqued constant other than a global.
    Const, "const"
);
id!(
    /// Inline assembly, as the callee of a call.
    Asm, "asm"
);
id!(
    /// Metadata passed as the argument of a call.
    MetadataArg, "metadata"
);
id!(
    /// Stands in for a value that is used before it exists.
    Placeholder, "placeholder"
);
id!(
    /// One operand slot of an instruction, a constant or a global.
    Use, "use"
);
id!(
    /// A comdat group.
    Comdat, "comdat"
);
id!(
    /// An interned string of bytes.
    Symbol, "symbol"
);

/// Anything that can be an operand. Equal constants are equal values.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(NonZeroU32);

const TAG_BITS: u32 = 4;
const CONST_TAG: u32 = 7;
pub(crate) const TAG_COUNT: usize = 1 << TAG_BITS;

impl Value {
    #[inline]
    const fn pack(tag: u32, index: usize) -> Self {
        Self(NonZeroU32::new((index as u32) << TAG_BITS | tag).expect("no tag is zero"))
    }

    /// One of the constants that every module starts with.
    pub(crate) const fn well_known(index: usize) -> Self {
        Self::pack(CONST_TAG, index)
    }

    #[inline]
    pub(crate) const fn tag(self) -> usize {
        self.0.get() as usize % TAG_COUNT
    }

    #[inline]
    pub(crate) const fn index(self) -> usize {
        (self.0.get() >> TAG_BITS) as usize
    }

    #[inline]
    pub fn as_global(self) -> Option<Global> {
        matches!(self.def(), Def::Function(_) | Def::Variable(_) | Def::Alias(_))
            .then_some(Global(self))
    }

    /// Whether this is a constant in LLVM's sense, which includes globals.
    #[inline]
    pub fn is_constant(self) -> bool {
        self.as_const().is_some() || self.as_global().is_some()
    }

    /// Whether this belongs to a function: an instruction, a parameter or a block.
    #[inline]
    pub fn is_local(self) -> bool {
        matches!(self.def(), Def::Inst(_) | Def::Arg(_) | Def::Block(_))
    }
}

macro_rules! value_kinds {
    ($($tag:literal $kind:ident $as_kind:ident,)*) => {
        /// What a [`Value`] is.
        #[derive(Clone, Copy, PartialEq, Eq, Debug)]
        pub enum Def {
            $($kind($kind),)*
        }

        impl Value {
            #[inline]
            pub fn def(self) -> Def {
                match self.tag() {
                    $($tag => Def::$kind($kind::at(self.index())),)*
                    _ => unreachable!("values are made from ids only"),
                }
            }

            $(
                #[inline]
                pub fn $as_kind(self) -> Option<$kind> {
                    (self.tag() == $tag).then(|| $kind::at(self.index()))
                }
            )*
        }

        $(
            impl From<$kind> for Value {
                #[inline]
                fn from(id: $kind) -> Value {
                    Value::pack($tag, id.index())
                }
            }

            impl PartialEq<$kind> for Value {
                #[inline]
                fn eq(&self, id: &$kind) -> bool {
                    *self == Value::from(*id)
                }
            }
        )*
    };
}

value_kinds! {
    1 Inst as_inst,
    2 Arg as_arg,
    3 Block as_block,
    4 Function as_function,
    5 Variable as_variable,
    6 Alias as_alias,
    7 Const as_const,
    8 Asm as_asm,
    9 MetadataArg as_metadata_arg,
    10 Placeholder as_placeholder,
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.def().fmt(f)
    }
}

/// A function, a global variable, an alias or an ifunc.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Debug)]
pub struct Global(Value);

impl Global {
    #[inline]
    pub fn value(self) -> Value {
        self.0
    }
}

impl From<Global> for Value {
    #[inline]
    fn from(global: Global) -> Value {
        global.0
    }
}

macro_rules! global_kinds {
    ($($kind:ident),*) => {$(
        impl From<$kind> for Global {
            #[inline]
            fn from(id: $kind) -> Global {
                Global(id.into())
            }
        }
    )*};
}

global_kinds!(Function, Variable, Alias);

/// Where in the input an entity was written, or the one that it was derived from.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub struct Origin(Option<NonZeroU32>);

impl Origin {
    pub const UNKNOWN: Origin = Origin(None);

    #[inline]
    pub fn at(offset: usize) -> Origin {
        Origin(u32::try_from(offset + 1).ok().and_then(NonZeroU32::new))
    }

    /// The byte offset in the parsed text.
    pub fn offset(self) -> Option<usize> {
        self.0.map(|offset| offset.get() as usize - 1)
    }
}

/// A run of items in one of the module's pools.
#[derive(Clone, Copy, Default, Debug)]
pub(crate) struct Run {
    pub start: u32,
    pub len: u32,
}

impl Run {
    /// Appends `items` to `pool`.
    #[inline]
    pub fn push<T>(pool: &mut Vec<T>, items: impl IntoIterator<Item = T>) -> Run {
        let start = pool.len();
        pool.extend(items);
        Run { start: start as u32, len: (pool.len() - start) as u32 }
    }

    #[inline]
    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..(self.start + self.len) as usize
    }
}
