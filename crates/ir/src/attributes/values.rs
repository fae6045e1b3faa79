//! The meanings of the attributes that pack a value into an integer.

use std::ops::{BitAnd, BitOr};

use bitflags::bitflags;

use crate::keyword::keyword_enum;

bitflags! {
    /// Whether memory may be read, written, both or neither.
    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
    pub struct ModRef: u8 {
        const READ = 1;
        const WRITE = 2;
    }
}

impl ModRef {
    pub fn only_if(self, condition: bool) -> Self {
        if condition { self } else { Self::empty() }
    }
}

keyword_enum! {
    /// A kind of memory that `memory(...)` tells apart.
    MemoryKind {
        Argument = "argmem",
        Inaccessible = "inaccessiblemem",
        Errno = "errnomem",
        /// Has no keyword in the text: it gets the default.
        Other = "other",
        Target0 = "target_mem0",
        Target1 = "target_mem1",
    }
}

/// The value of `memory(...)`, in LLVM's encoding.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct MemoryEffects(pub u32);

impl MemoryEffects {
    pub const NONE: Self = Self(0);
    pub const READ: Self = Self::everywhere(ModRef::READ);
    pub const WRITE: Self = Self::everywhere(ModRef::WRITE);
    pub const UNKNOWN: Self = Self::everywhere(ModRef::all());

    pub const fn everywhere(access: ModRef) -> Self {
        Self(access.bits() as u32 * 0b01_01_01_01_01_01)
    }

    pub const fn only(kind: MemoryKind, access: ModRef) -> Self {
        Self::NONE.with(kind, access)
    }

    pub const fn with(self, kind: MemoryKind, access: ModRef) -> Self {
        let shift = 2 * kind as u32;
        Self(self.0 & !(0b11 << shift) | (access.bits() as u32) << shift)
    }

    pub const fn get(self, kind: MemoryKind) -> ModRef {
        ModRef::from_bits_truncate((self.0 >> (2 * kind as u32)) as u8)
    }

    /// What may be done to memory of any kind.
    pub fn overall(self) -> ModRef {
        MemoryKind::ALL.iter().map(|&kind| self.get(kind)).collect()
    }

    pub fn may_read(self) -> bool {
        self & Self::READ != Self::NONE
    }

    pub fn may_write(self) -> bool {
        self & Self::WRITE != Self::NONE
    }

    /// Whether no memory but `kind` is touched.
    pub fn is_confined_to(self, kind: MemoryKind) -> bool {
        self.with(kind, ModRef::empty()) == Self::NONE
    }
}

impl BitAnd for MemoryEffects {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for MemoryEffects {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

bitflags! {
    /// What may be learnt of a pointer, or done with it, after a call.
    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
    pub struct Captured: u8 {
        const ADDRESS_IS_NULL = 0b0001;
        const ADDRESS = 0b0011;
        const READ_PROVENANCE = 0b0100;
        const PROVENANCE = 0b1100;
    }
}

/// The value of `captures(...)`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Captures {
    pub by_return: Captured,
    pub otherwise: Captured,
}

impl Captures {
    pub const NONE: Self = Self { by_return: Captured::empty(), otherwise: Captured::empty() };
    pub const ALL: Self = Self { by_return: Captured::all(), otherwise: Captured::all() };

    /// What is captured, whether by returning it or otherwise.
    pub fn anyhow(self) -> Captured {
        self.by_return | self.otherwise
    }

    pub fn from_int(value: u64) -> Self {
        Self {
            by_return: Captured::from_bits_truncate(value as u8),
            otherwise: Captured::from_bits_truncate(value as u8 >> 4),
        }
    }

    pub fn to_int(self) -> u64 {
        (self.otherwise.bits() << 4 | self.by_return.bits()).into()
    }
}

impl BitAnd for Captures {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self {
            by_return: self.by_return & other.by_return,
            otherwise: self.otherwise & other.otherwise,
        }
    }
}

bitflags! {
    /// Classes of floating-point values, as in `nofpclass` and `llvm.is.fpclass`.
    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
    pub struct FpClass: u16 {
        const SIGNALING_NAN = 1 << 0;
        const QUIET_NAN = 1 << 1;
        const NEG_INF = 1 << 2;
        const NEG_NORMAL = 1 << 3;
        const NEG_SUBNORMAL = 1 << 4;
        const NEG_ZERO = 1 << 5;
        const POS_ZERO = 1 << 6;
        const POS_SUBNORMAL = 1 << 7;
        const POS_NORMAL = 1 << 8;
        const POS_INF = 1 << 9;

        const NAN = Self::SIGNALING_NAN.bits() | Self::QUIET_NAN.bits();
        const INF = Self::NEG_INF.bits() | Self::POS_INF.bits();
        const NORMAL = Self::NEG_NORMAL.bits() | Self::POS_NORMAL.bits();
        const SUBNORMAL = Self::NEG_SUBNORMAL.bits() | Self::POS_SUBNORMAL.bits();
        const ZERO = Self::NEG_ZERO.bits() | Self::POS_ZERO.bits();
        const NEGATIVE = 0b00_0011_1100;
        const POSITIVE = 0b11_1100_0000;
    }
}

impl FpClass {
    /// The words of `nofpclass`. A wider class comes before its parts, as in print.
    pub const KEYWORDS: &[(&str, FpClass)] = &[
        ("all", Self::all()),
        ("nan", Self::NAN),
        ("snan", Self::SIGNALING_NAN),
        ("qnan", Self::QUIET_NAN),
        ("inf", Self::INF),
        ("ninf", Self::NEG_INF),
        ("pinf", Self::POS_INF),
        ("zero", Self::ZERO),
        ("nzero", Self::NEG_ZERO),
        ("pzero", Self::POS_ZERO),
        ("sub", Self::SUBNORMAL),
        ("nsub", Self::NEG_SUBNORMAL),
        ("psub", Self::POS_SUBNORMAL),
        ("norm", Self::NORMAL),
        ("nnorm", Self::NEG_NORMAL),
        ("pnorm", Self::POS_NORMAL),
    ];
}

/// The words of `allockind`; the first is bit 0.
pub const ALLOC_KINDS: [&str; 6] =
    ["alloc", "realloc", "free", "uninitialized", "zeroed", "aligned"];
