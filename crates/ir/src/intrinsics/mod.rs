//! LLVM's intrinsics: their names, signatures and attributes, read in place from packed tables.

mod arguments;
mod attributes;
#[rustfmt::skip]
#[path = "generated/ids.rs"]
mod ids;
mod mangle;
mod names;
mod pattern;
mod signature;
#[rustfmt::skip]
#[path = "generated/tables.rs"]
mod tables;
#[cfg(test)]
mod tests;

use std::fmt;

pub use self::arguments::ArgumentLabel;
pub use self::signature::SignatureMismatch;

/// An intrinsic, with all its overloads. Ids are in the order of the names.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Intrinsic(u16);

impl Intrinsic {
    pub fn all() -> impl ExactSizeIterator<Item = Intrinsic> {
        (0..tables::SIGNATURE_OF.len() as u16).map(Intrinsic)
    }

    /// Whether the first two arguments may change places.
    pub fn is_commutative(self) -> bool {
        matches!(
            self,
            Self::SMAX
                | Self::SMIN
                | Self::UMAX
                | Self::UMIN
                | Self::UADD_WITH_OVERFLOW
                | Self::SADD_WITH_OVERFLOW
                | Self::UMUL_WITH_OVERFLOW
                | Self::SMUL_WITH_OVERFLOW
                | Self::MAXNUM
                | Self::MINNUM
                | Self::MAXIMUM
                | Self::MINIMUM
                | Self::MAXIMUMNUM
                | Self::MINIMUMNUM
                | Self::SADD_SAT
                | Self::UADD_SAT
                | Self::SMUL_FIX
                | Self::UMUL_FIX
                | Self::SMUL_FIX_SAT
                | Self::UMUL_FIX_SAT
                | Self::FMA
                | Self::FMULADD
        )
    }

    /// Its number among all intrinsics.
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

impl fmt::Debug for Intrinsic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
