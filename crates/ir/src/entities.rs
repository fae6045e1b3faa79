//! Ids of everything that a [`Module`](crate::Module) owns. An id is never reused within a module.

use std::fmt;
use std::num::NonZeroU32;

/// Declares an id whose `Option` takes no extra space. The id of a value has the same bits as its
/// [`Value`], so that converting either way costs nothing.
macro_rules! id {
    ($(#[$doc:meta])* $name:ident, $prefix:literal) => {
        $crate::entities::id!($(#[$doc])* $name, $prefix, (1, 0));
    };
    ($(#[$doc:meta])* $name:ident, $prefix:literal, tag $tag:literal) => {
        $crate::entities::id!($(#[$doc])* $name, $prefix, ($tag, TAG_BITS));
    };
    ($(#[$doc:meta])* $name:ident, $prefix:literal, ($first:expr, $shift:expr)) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(std::num::NonZeroU32);

        impl $name {
            #[inline(always)]
            pub(crate) const fn at(index: usize) -> Self {
                match std::num::NonZeroU32::new(((index as u32) << $shift).wrapping_add($first)) {
                    Some(bits) => Self(bits),
                    None => Self(std::num::NonZeroU32::MAX),
                }
            }

            /// The position in creation order, for dense side tables.
            #[inline(always)]
            pub const fn index(self) -> usize {
                ((self.0.get() >> $shift) - ($first >> $shift)) as usize
            }
        }

        impl cranelift_entity::EntityRef for $name {
            #[inline]
            fn new(index: usize) -> Self {
                Self::at(index)
            }

            #[inline(always)]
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
    Inst, "inst", tag 1
);
id!(
    /// A parameter of a function.
    Arg, "arg", tag 2
);
id!(
    /// A basic block. See [`Module::block_number`](crate::Module::block_number) for dense tables.
    Block, "block", tag 3
);
id!(
    /// A function, defined or declared.
    Function, "function", tag 4
);
id!(
    /// A global variable.
    Variable, "variable", tag 5
);
id!(
    /// An alias or an ifunc.
    Alias, "alias", tag 6
);
id!(
    /// A uniqued constant other than a global.
    Const, "const", tag 7
);
id!(
    /// Inline assembly, as the callee of a call.
    Asm, "asm", tag 8
);
id!(
    /// Metadata passed as the argument of a call.
    MetadataArg, "metadata", tag 9
);
id!(
    /// Stands in for a value that is used before it exists.
    Placeholder, "placeholder", tag 10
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
pub(crate) const TAG_COUNT: usize = 1 << TAG_BITS;

impl Value {
    /// One of the constants that every module starts with.
    pub(crate) const fn well_known(index: usize) -> Self {
        Self(Const::at(index).0)
    }

    #[inline(always)]
    pub(crate) const fn tag(self) -> usize {
        self.0.get() as usize % TAG_COUNT
    }

    #[inline(always)]
    pub(crate) const fn index(self) -> usize {
        (self.0.get() >> TAG_BITS) as usize
    }

    #[inline(always)]
    pub fn as_global(self) -> Option<Global> {
        matches!(self.tag(), Function::TAG | Variable::TAG | Alias::TAG).then_some(Global(self))
    }

    /// Whether this is a constant in LLVM's sense, which includes globals.
    #[inline(always)]
    pub fn is_constant(self) -> bool {
        matches!(self.tag(), Function::TAG | Variable::TAG | Alias::TAG | Const::TAG)
    }

    /// Whether this belongs to a function: an instruction, a parameter or a block.
    #[inline]
    pub fn is_local(self) -> bool {
        matches!(self.tag(), Inst::TAG | Arg::TAG | Block::TAG)
    }
}

macro_rules! value_kinds {
    ($($kind:ident $as_kind:ident,)*) => {
        /// What a [`Value`] is.
        #[derive(Clone, Copy, PartialEq, Eq, Debug)]
        pub enum Def {
            $($kind($kind),)*
        }

        impl Value {
            #[inline(always)]
            pub fn def(self) -> Def {
                match self.tag() {
                    $($kind::TAG => Def::$kind($kind(self.0)),)*
                    // Values are made from ids only. A panic here would be copied into every caller.
                    _ => Def::Placeholder(Placeholder(self.0)),
                }
            }

            $(
                #[inline(always)]
                pub fn $as_kind(self) -> Option<$kind> {
                    if self.tag() == $kind::TAG { Some($kind(self.0)) } else { None }
                }
            )*
        }

        $(
            impl $kind {
                pub(crate) const TAG: usize = Value(Self::at(0).0).tag();
            }

            impl From<$kind> for Value {
                #[inline]
                fn from(id: $kind) -> Value {
                    Value(id.0)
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
    Inst as_inst,
    Arg as_arg,
    Block as_block,
    Function as_function,
    Variable as_variable,
    Alias as_alias,
    Const as_const,
    Asm as_asm,
    MetadataArg as_metadata_arg,
    Placeholder as_placeholder,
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

    #[inline(always)]
    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}
