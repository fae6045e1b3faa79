//! The predicates of `icmp` and `fcmp`.

use std::cmp::Ordering;

use crate::ApInt;
use crate::keyword::keyword_enum;

keyword_enum! {
    IntPredicate {
        Eq = "eq",
        Ne = "ne",
        Ugt = "ugt",
        Uge = "uge",
        Ult = "ult",
        Ule = "ule",
        Sgt = "sgt",
        Sge = "sge",
        Slt = "slt",
        Sle = "sle",
    }
}

impl IntPredicate {
    /// True exactly when this one is false.
    pub fn inverse(self) -> Self {
        use IntPredicate::*;
        [Ne, Eq, Ule, Ult, Uge, Ugt, Sle, Slt, Sge, Sgt][self as usize]
    }

    /// The same test with its operands exchanged.
    pub fn swapped(self) -> Self {
        use IntPredicate::*;
        [Eq, Ne, Ult, Ule, Ugt, Uge, Slt, Sle, Sgt, Sge][self as usize]
    }

    /// Signed for unsigned, and the other way round.
    pub fn flip_signedness(self) -> Self {
        use IntPredicate::*;
        [Eq, Ne, Sgt, Sge, Slt, Sle, Ugt, Uge, Ult, Ule][self as usize]
    }

    /// `>=` for `>`, `<` for `<=`, and so on.
    pub fn flip_strictness(self) -> Self {
        use IntPredicate::*;
        [Eq, Ne, Uge, Ugt, Ule, Ult, Sge, Sgt, Sle, Slt][self as usize]
    }

    pub fn signed(self) -> Self {
        if self.is_unsigned() { self.flip_signedness() } else { self }
    }

    pub fn unsigned(self) -> Self {
        if self.is_signed() { self.flip_signedness() } else { self }
    }

    pub fn is_equality(self) -> bool {
        matches!(self, Self::Eq | Self::Ne)
    }

    pub fn is_signed(self) -> bool {
        self >= Self::Sgt
    }

    pub fn is_unsigned(self) -> bool {
        !self.is_equality() && !self.is_signed()
    }

    pub fn is_true_when_equal(self) -> bool {
        matches!(self, Self::Eq | Self::Uge | Self::Ule | Self::Sge | Self::Sle)
    }

    pub fn holds(self, left: &ApInt, right: &ApInt) -> bool {
        match self {
            Self::Eq => left == right,
            Self::Ne => left != right,
            Self::Ugt => left.ugt(right),
            Self::Uge => left.uge(right),
            Self::Ult => left.ult(right),
            Self::Ule => left.ule(right),
            Self::Sgt => left.sgt(right),
            Self::Sge => left.sge(right),
            Self::Slt => left.slt(right),
            Self::Sle => left.sle(right),
        }
    }
}

keyword_enum! {
    /// As a number, a predicate is the set of outcomes for which it holds: 1 for equal, 2 for
    /// greater, 4 for less and 8 for unordered.
    FloatPredicate {
        False = "false",
        Oeq = "oeq",
        Ogt = "ogt",
        Oge = "oge",
        Olt = "olt",
        Ole = "ole",
        One = "one",
        Ord = "ord",
        Uno = "uno",
        Ueq = "ueq",
        Ugt = "ugt",
        Uge = "uge",
        Ult = "ult",
        Ule = "ule",
        Une = "une",
        True = "true",
    }
}

impl FloatPredicate {
    pub fn from_outcomes(outcomes: u8) -> Self {
        Self::ALL[usize::from(outcomes & 15)]
    }

    /// True exactly when this one is false.
    pub fn inverse(self) -> Self {
        Self::from_outcomes(!(self as u8))
    }

    /// The same test with its operands exchanged.
    pub fn swapped(self) -> Self {
        let outcomes = self as u8;
        Self::from_outcomes(outcomes & 9 | (outcomes & 2) << 1 | (outcomes & 4) >> 1)
    }

    /// False on a NaN, and not always false.
    pub fn is_ordered(self) -> bool {
        (Self::Oeq..=Self::Ord).contains(&self)
    }

    /// True on a NaN, and not always true.
    pub fn is_unordered(self) -> bool {
        (Self::Uno..=Self::Une).contains(&self)
    }

    pub fn is_equality(self) -> bool {
        matches!(self, Self::Oeq | Self::One | Self::Ueq | Self::Une)
    }

    /// Whether it holds for operands that compare so; `None` is unordered.
    pub fn holds(self, order: Option<Ordering>) -> bool {
        let outcome = match order {
            Some(Ordering::Equal) => 1,
            Some(Ordering::Greater) => 2,
            Some(Ordering::Less) => 4,
            None => 8,
        };
        self as u8 & outcome != 0
    }
}
