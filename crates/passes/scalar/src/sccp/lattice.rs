//! What the solver believes about a value. Beliefs only ever get weaker.

use wavepass_analysis::{ConstantRange, Query};
use wavepass_ir::{Module, Type, Value};

#[derive(Clone, PartialEq, Default)]
pub enum Belief {
    /// Nothing has reached the value yet.
    #[default]
    Unknown,
    Undef,
    /// Any constant but a scalar integer, which is a range of one.
    Constant(Value),
    NotNull,
    Range {
        range: ConstantRange,
        or_undef: bool,
    },
    Overdefined,
}

impl From<ConstantRange> for Belief {
    fn from(range: ConstantRange) -> Belief {
        match range {
            _ if range.is_full() => Belief::Overdefined,
            _ if range.is_empty() => Belief::Unknown,
            _ => Belief::Range { range, or_undef: false },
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
            Belief::Range { range, or_undef } => {
                (!or_undef || range.single().is_some()).then(|| range.clone())
            }
            Belief::Constant(constant) => Query::default().facts(m).range_of_constant(*constant),
            Belief::Unknown => Some(ConstantRange::empty(bits)),
            _ => None,
        };
        known.unwrap_or_else(|| ConstantRange::full(bits))
    }

    /// What holds of a value that is either.
    pub fn join(&self, m: &Module, other: &Belief) -> Belief {
        use Belief::*;
        let lanes = |belief: &Belief| match belief {
            Range { range, or_undef } => Some((range.clone(), *or_undef)),
            Constant(vector) => {
                Some((Query::default().facts(m).range_of_constant(*vector)?, false))
            }
            _ => None,
        };
        match (self, other) {
            (Unknown, known) | (known, Unknown) => known.clone(),
            _ if self == other => self.clone(),
            (Undef, Constant(constant)) | (Constant(constant), Undef) => Constant(*constant),
            (Undef, Range { range, .. }) | (Range { range, .. }, Undef) => {
                Range { range: range.clone(), or_undef: true }
            }
            _ => match lanes(self).zip(lanes(other)).map(|(a, b)| (a.0.union(&b.0), a.1 || b.1)) {
                Some((range, or_undef)) if !range.is_full() => Range { range, or_undef },
                _ => Overdefined,
            },
        }
    }
}
