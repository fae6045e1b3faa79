//! What is believed about a value: LLVM's `ValueLatticeElement`.

use wavepass_ir::{ApInt, IntPredicate, Module, Type, Value};

use crate::{ConstantRange, Query};

#[derive(Clone, PartialEq, Default)]
pub enum Belief {
    /// Nothing reaches the value.
    #[default]
    Unknown,
    Undef,
    /// Any constant but a scalar integer, which is a range of one.
    Constant(Value),
    NotNull,
    /// Anything but this constant, which is no scalar integer and no null pointer.
    Not(Value),
    Range {
        range: ConstantRange,
        or_undef: bool,
        /// How often the range has grown, where that is limited.
        growth: u32,
    },
    Overdefined,
}

impl From<ConstantRange> for Belief {
    fn from(range: ConstantRange) -> Belief {
        Belief::within(range, false)
    }
}

impl Belief {
    pub fn within(range: ConstantRange, or_undef: bool) -> Belief {
        match range {
            _ if range.is_full() => Belief::Overdefined,
            _ if !range.is_empty() => Belief::Range { range, or_undef, growth: 0 },
            _ if or_undef => Belief::Undef,
            _ => Belief::Unknown,
        }
    }

    pub fn of_constant(m: &Module, constant: Value) -> Belief {
        match m.as_int(constant) {
            Some(int) => ConstantRange::from(int.clone()).into(),
            None if m.is_undef_or_poison(constant) => Belief::Undef,
            None => Belief::Constant(constant),
        }
    }

    pub fn other_than(m: &Module, constant: Value) -> Belief {
        match m.as_int(constant) {
            Some(int) => ConstantRange::from(int.clone()).inverse().into(),
            None if m.is_ptr(m.ty(constant)) && m.is_null(constant) => Belief::NotNull,
            None => Belief::Not(constant),
        }
    }

    /// Whether more may yet be learnt before anything is concluded from the value.
    pub fn is_pending(&self) -> bool {
        matches!(self, Belief::Unknown | Belief::Undef)
    }

    pub fn is_overdefined(&self) -> bool {
        matches!(self, Belief::Overdefined)
    }

    pub fn is_range(&self) -> bool {
        matches!(self, Belief::Range { .. })
    }

    /// Whether it is a range that `undef` has been merged into.
    pub fn includes_undef(&self) -> bool {
        matches!(self, Belief::Range { or_undef: true, .. })
    }

    pub fn single_int(&self) -> Option<&ApInt> {
        if let Belief::Range { range, .. } = self { range.single() } else { None }
    }

    pub fn is_single(&self) -> bool {
        matches!(self, Belief::Constant(_)) || self.single_int().is_some()
    }

    /// Whether the value is known not to be `constant`, other than by its range.
    pub fn excludes(&self, m: &Module, constant: Value) -> bool {
        matches!(self, Belief::NotNull | Belief::Not(_)) && *self == Belief::other_than(m, constant)
    }

    pub fn constant(&self, m: &mut Module, ty: Type) -> Option<Value> {
        match self {
            Belief::Constant(constant) => Some(*constant),
            _ => Some(m.const_int(ty, self.single_int()?.clone())),
        }
    }

    /// The range of an integer of `bits` bits. Undef may be anything, unless one value is all else.
    pub fn range(&self, m: &Module, bits: u32) -> ConstantRange {
        match self.includes_undef() && !self.is_single() {
            true => ConstantRange::full(bits),
            false => self.range_unless_undef(m, bits),
        }
    }

    /// The same, for a user to whom an `undef` that was merged in does not matter.
    pub fn range_unless_undef(&self, m: &Module, bits: u32) -> ConstantRange {
        let known = match self {
            Belief::Range { range, .. } => Some(range.clone()),
            Belief::Constant(constant) => Query::default().facts(m).range_of_constant(*constant),
            Belief::Unknown => Some(ConstantRange::empty(bits)),
            _ => None,
        };
        known.unwrap_or_else(|| ConstantRange::full(bits))
    }

    /// Whether the value is known to be neither one constant nor undefined.
    pub fn is_varying(&self) -> bool {
        match self {
            Belief::Range { range, .. } => range.single().is_none(),
            Belief::Unknown | Belief::Undef | Belief::Constant(_) => false,
            _ => true,
        }
    }

    pub fn compare(&self, m: &Module, predicate: IntPredicate, other: &Belief) -> Option<bool> {
        use Belief::*;
        let are_different = match (self, other) {
            (Range { range: a, .. }, Range { range: b, .. }) => return a.compare(predicate, b),
            (NotNull, &Constant(it)) | (&Constant(it), NotNull) => m.is_null(it),
            (Not(a), Constant(b)) | (Constant(a), Not(b)) => a == b,
            _ => false,
        };
        (are_different && predicate.is_equality()).then_some(predicate == IntPredicate::Ne)
    }

    /// Weakens this to hold of `other` too, and says whether that changed it. A range that grows
    /// more than `limit` times is given up.
    pub fn absorb(&mut self, m: &Module, other: &Belief, limit: Option<u32>) -> bool {
        use Belief::*;
        let lanes = |belief: &Belief| match *belief {
            Range { ref range, or_undef, growth } => Some((range.clone(), or_undef, growth)),
            Constant(vector) => {
                Some((Query::default().facts(m).range_of_constant(vector)?, false, 0))
            }
            _ => None,
        };
        *self = match (&*self, other) {
            (Overdefined, _)
            | (_, Unknown)
            | (Constant(_) | Range { or_undef: true, .. }, Undef) => return false,
            _ if self == other => return false,
            (Unknown, _) | (Undef, Constant(_)) => other.clone(),
            (Undef, Range { range, .. }) => {
                Range { range: range.clone(), or_undef: true, growth: 0 }
            }
            (Range { range, growth, .. }, Undef) => {
                Range { range: range.clone(), or_undef: true, growth: *growth }
            }
            _ if let Some(((old, was_undef, growth), (new, is_undef, _))) =
                lanes(self).zip(lanes(other)) =>
            {
                let (range, was_range) = (old.union(&new), matches!(self, Range { .. }));
                let has_grown = was_range && range != old;
                if was_range && !has_grown && (was_undef || !is_undef) {
                    return false;
                }
                let growth = growth + u32::from(has_grown && limit.is_some());
                match range.is_full() || has_grown && limit.is_some_and(|it| growth > it) {
                    true => Overdefined,
                    false => Range { range, or_undef: was_undef || is_undef, growth },
                }
            }
            _ => Overdefined,
        };
        true
    }

    /// What holds of a value that is either.
    pub fn join(mut self, m: &Module, other: &Belief) -> Belief {
        self.absorb(m, other, None);
        self
    }

    /// What holds of a value that is both. Where the two cannot be combined, `self` wins.
    pub fn meet(self, other: Belief) -> Belief {
        use Belief::*;
        match (&self, &other) {
            (_, Unknown) | (Overdefined, _) => other,
            _ if self.is_single() || self == Unknown => self,
            _ if other.is_single() => other,
            (Range { range: a, .. }, Range { range: b, .. }) => {
                Belief::within(a.intersect(b), self.includes_undef() || other.includes_undef())
            }
            _ => self,
        }
    }
}
