//! What the solver believes about a value. Beliefs only ever get weaker.

use wavepass_analysis::{ConstantRange, Query};
use wavepass_ir::{IntPredicate, Module, Type, Value};

#[derive(Clone, PartialEq, Default)]
pub enum Belief {
    /// Nothing has reached the value yet.
    #[default]
    Unknown,
    Undef,
    /// Any constant but a scalar integer, which is a range of one.
    Constant(Value),
    NotNull,
    /// Any value but this constant, which is neither null nor a scalar integer.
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
        match range {
            _ if range.is_full() => Belief::Overdefined,
            _ if range.is_empty() => Belief::Unknown,
            _ => Belief::Range { range, or_undef: false, growth: 0 },
        }
    }
}

impl Belief {
    pub fn of_constant(m: &Module, constant: Value) -> Belief {
        match m.as_int(constant) {
            Some(int) => ConstantRange::from(int.clone()).into(),
            None if m.is_undef_or_poison(constant) => Belief::Undef,
            None => Belief::Constant(constant),
        }
    }

    /// Whether more may yet be learnt before anything is concluded from the value.
    pub fn is_pending(&self) -> bool {
        matches!(self, Belief::Unknown | Belief::Undef)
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

    pub fn constant(&self, m: &mut Module, ty: Type) -> Option<Value> {
        match self {
            Belief::Constant(constant) => Some(*constant),
            Belief::Range { range, .. } => Some(m.const_int(ty, range.single()?.clone())),
            _ => None,
        }
    }

    /// The range of an integer of `bits` bits. Undef may be anything, unless one value is all else.
    pub fn range(&self, m: &Module, bits: u32) -> ConstantRange {
        let known = match self {
            Belief::Range { range, or_undef, .. } => {
                (!or_undef || range.single().is_some()).then(|| range.clone())
            }
            Belief::Constant(constant) => Query::default().facts(m).range_of_constant(*constant),
            Belief::Unknown => Some(ConstantRange::empty(bits)),
            _ => None,
        };
        known.unwrap_or_else(|| ConstantRange::full(bits))
    }

    /// What holds of a value of which both hold.
    pub(super) fn meet(self, other: Belief) -> Belief {
        use Belief::*;
        match (&self, &other) {
            (Unknown, _) => self,
            (Overdefined, _) | (_, Unknown) => other,
            _ if !self.is_varying() && self != Undef => self,
            _ if !other.is_varying() => other,
            (Range { range: a, or_undef, .. }, Range { range: b, .. }) => {
                match a.intersect(b).into() {
                    Range { range, .. } => Range { range, or_undef: *or_undef, growth: 0 },
                    _ if *or_undef => Undef,
                    none => none,
                }
            }
            _ => self,
        }
    }

    /// Weakens this to hold of `other` too, and says whether that changed it. A range that grows
    /// more than `limit` times is given up.
    pub(super) fn absorb(&mut self, m: &Module, other: &Belief, limit: Option<u32>) -> bool {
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
}
