//! An address as a base, a constant, and a sum of scaled variables.

use wavepass_ir::{ApInt, BinOp, CastOp, Flags, Inst, Intrinsic, Module, Op, Value};

use crate::ConstantRange;
use crate::pattern::Inspect;
use crate::tracking::{GepIndex, gep_indices, renames_pointer};

/// How many offsets and casts of a pointer, and how many operations of an index, are looked through.
const MAX_POINTER_STEPS: usize = 10;
const MAX_INDEX_STEPS: usize = 6;

/// `zext(sext(trunc(value)))`, with the bits that each step takes or adds.
#[derive(Clone, Copy)]
pub(super) struct Widened {
    pub value: Value,
    pub cut: u32,
    signs: u32,
    zeros: u32,
    /// Whether what is left after the cut is known not to be negative.
    is_non_negative: bool,
}

impl Widened {
    pub fn plain(value: Value) -> Self {
        Self { value, cut: 0, signs: 0, zeros: 0, is_non_negative: false }
    }

    pub fn bits(self, m: &Module) -> u32 {
        m.width(self.value) - self.cut + self.signs + self.zeros
    }

    /// The same number, in terms of the operand of `value`, which is an extension.
    fn behind_extension(self, m: &Module, op: CastOp, value: Value) -> Self {
        let added = m.width(self.value) - m.width(value);
        match added.checked_sub(self.cut).filter(|&left| left > 0) {
            None => Self { value, cut: self.cut - added, ..self },
            Some(left) if op == CastOp::SExt => {
                Self { value, cut: 0, signs: self.signs + left, ..self }
            }
            Some(left) => {
                let is_non_negative = m.has_flags(self.value, Flags::NNEG);
                Self {
                    zeros: self.zeros + self.signs + left,
                    is_non_negative,
                    ..Self::plain(value)
                }
            }
        }
    }

    fn apply(self, number: &ApInt) -> ApInt {
        let kept = number.bits() - self.cut;
        number
            .zext_or_trunc(kept)
            .sext_or_trunc(kept + self.signs)
            .zext_or_trunc(kept + self.signs + self.zeros)
    }

    pub fn apply_to_range(self, mut range: ConstantRange) -> ConstantRange {
        if self.cut > 0 {
            range = range.cast(CastOp::Trunc, range.bits() - self.cut);
        }
        if self.is_non_negative && !range.is_all_non_negative() {
            range = range.intersect(&ConstantRange::inclusive(
                ApInt::zero(range.bits()),
                ApInt::signed_max(range.bits()),
            ));
        }
        let steps = [(CastOp::SExt, self.signs), (CastOp::ZExt, self.zeros)]
            .into_iter()
            .filter(|&(_, added)| added > 0);
        steps.fold(range, |range, (op, added)| range.cast(op, range.bits() + added))
    }

    pub fn is_cast_like(self, other: Self, m: &Module) -> bool {
        let either_way = self.is_non_negative || other.is_non_negative;
        m.ty(self.value) == m.ty(other.value)
            && self.cut == other.cut
            && self.signs + self.zeros == other.signs + other.zeros
            && (either_way || self.signs == other.signs)
    }
}

/// `variable * scale + offset`
pub(super) struct Linear {
    pub variable: Widened,
    pub scale: ApInt,
    pub offset: ApInt,
    /// Which of `nuw` and `nsw` hold for all of it.
    exact: Flags,
}

const NO_WRAP: Flags = Flags::NUW.union(Flags::NSW);

impl Linear {
    pub fn of(m: &Module, index: Widened) -> Self {
        Self::within(m, index, MAX_INDEX_STEPS)
    }

    fn within(m: &Module, index: Widened, steps: usize) -> Self {
        let bits = index.bits(m);
        let whole = Self {
            variable: index,
            scale: ApInt::one(bits),
            offset: ApInt::zero(bits),
            exact: NO_WRAP,
        };
        let (Some(steps), value) = (steps.checked_sub(1), index.value) else { return whole };
        if let Some(number) = m.as_int(value) {
            return Self { scale: ApInt::zero(bits), offset: index.apply(number), ..whole };
        }
        match value.as_inst().map(|inst| m[inst].op) {
            Some(Op::Cast(op @ (CastOp::ZExt | CastOp::SExt))) => {
                Self::within(m, index.behind_extension(m, op, m.operand(value, 0)), steps)
            }
            Some(Op::Binary(op)) => Self::of_operation(m, index, op, steps).unwrap_or(whole),
            _ => whole,
        }
    }

    fn of_operation(m: &Module, index: Widened, op: BinOp, steps: usize) -> Option<Self> {
        let (left, right) = m.pair(index.value);
        let number = index.apply(m.as_int(right)?);
        let flags = match op {
            BinOp::Or if m.has_flags(index.value, Flags::DISJOINT) => NO_WRAP,
            BinOp::Add | BinOp::Sub | BinOp::Mul | BinOp::Shl => m.flags(index.value) & NO_WRAP,
            _ => return None,
        };
        // An extension commutes with the operation only if that does not wrap in its sense.
        if index.zeros > 0 && !flags.contains(Flags::NUW)
            || index.signs > 0 && !flags.contains(Flags::NSW)
        {
            return None;
        }
        let flags = if index.cut > 0 { Flags::empty() } else { flags };
        let is_non_negative =
            index.is_non_negative && op == BinOp::Shl && flags.contains(Flags::NSW);
        let inner = Self::within(m, Widened { value: left, is_non_negative, ..index }, steps);
        let exact = inner.exact & flags;
        Some(match op {
            BinOp::Mul => inner.times(&number, flags),
            BinOp::Sub => {
                Self { offset: inner.offset.sub(&number), exact: exact - Flags::NUW, ..inner }
            }
            BinOp::Shl => {
                let amount = number.to_u32().filter(|&it| it <= number.bits())?;
                Self {
                    scale: inner.scale.shl(amount),
                    offset: inner.offset.shl(amount),
                    exact,
                    ..inner
                }
            }
            _ => Self { offset: inner.offset.add(&number), exact, ..inner },
        })
    }

    fn times(self, factor: &ApInt, mut flags: Flags) -> Self {
        // Without signed wrap in `(x + c) * k`, there may still be some in `x * k`.
        flags.set(Flags::NSW, flags.contains(Flags::NSW) && self.offset.is_zero());
        let exact = if factor.is_one() { self.exact } else { self.exact & flags };
        Self { scale: self.scale.mul(factor), offset: self.offset.mul(factor), exact, ..self }
    }
}

/// `variable * scale`, or its negation.
#[derive(Clone)]
pub(super) struct Term {
    pub variable: Widened,
    pub scale: ApInt,
    /// Whether the product, before any negation, cannot wrap as a signed number.
    pub is_exact: bool,
    pub is_subtracted: bool,
    /// Where facts about the variable are asked.
    pub context: Option<Inst>,
}

/// `base + offset + terms`
pub(super) struct Address {
    pub base: Value,
    pub offset: ApInt,
    pub terms: Vec<Term>,
    pub is_in_bounds: bool,
    /// Whether no step wraps as an unsigned number.
    pub only_grows: bool,
}

impl Address {
    pub fn of(m: &Module, pointer: Value) -> Self {
        let index_bits = |value| m.scalar_bits(m.index_type(m.ty(value)));
        let offset = ApInt::zero(index_bits(pointer));
        let mut address =
            Self { base: pointer, offset, terms: Vec::new(), is_in_bounds: true, only_grows: true };
        for _ in 0..MAX_POINTER_STEPS {
            let base = address.base;
            let source = match m.op(base) {
                Some(Op::Gep(_)) => {
                    address.add_indices(m, base, pointer.as_inst()).map(|()| m.operand(base, 0))
                }
                Some(Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast)) => Some(m.operand(base, 0)),
                Some(Op::Phi) => {
                    m.operands(base).first().copied().filter(|_| m.operands(base).len() == 1)
                }
                _ if renames_pointer(m, base)
                    || m.called_intrinsic(base) == Some(Intrinsic::PTRMASK) =>
                {
                    Some(m.operand(base, 0))
                }
                _ => {
                    let alias =
                        base.as_alias().filter(|&it| !m[it].is_ifunc && !m.is_interposable(it));
                    alias.map(|it| m.operand(it, 0)).or_else(|| m.returned_argument(base))
                }
            };
            match source.filter(|&it| m.is_ptr(m.ty(it)) && index_bits(it) == address.offset.bits())
            {
                Some(source) => address.base = source,
                None => break,
            }
        }
        address
    }

    /// `None` if the offset is no plain number.
    fn add_indices(&mut self, m: &Module, gep: Value, context: Option<Inst>) -> Option<()> {
        let (bits, flags) = (self.offset.bits(), m.flags(gep));
        let is_scalable = |index| {
            matches!(index, GepIndex::Element { scalable: true, .. })
                && index.constant(m, bits).is_none()
        };
        if !m.is_ptr(m.ty(gep)) || gep_indices(m, gep).any(is_scalable) {
            return None;
        }
        self.is_in_bounds &= flags.contains(Flags::INBOUNDS);
        self.only_grows &= flags.contains(Flags::NUW);
        let exact = (flags & Flags::NUW)
            | if flags.contains(Flags::NUSW) { Flags::NSW } else { Flags::empty() };
        for step in gep_indices(m, gep) {
            match (step.constant(m, bits), step) {
                (None, GepIndex::Element { index, stride, .. }) => {
                    let (cut, signs) =
                        (m.width(index).saturating_sub(bits), bits.saturating_sub(m.width(index)));
                    let index = Widened {
                        cut,
                        signs,
                        is_non_negative: exact == NO_WRAP,
                        ..Widened::plain(index)
                    };
                    self.add(
                        m,
                        Linear::of(m, index).times(&ApInt::new(bits, stride), exact),
                        context,
                    );
                }
                (bytes, _) => self.offset = self.offset.add(&bytes?),
            }
        }
        Some(())
    }

    fn add(
        &mut self,
        m: &Module,
        Linear { variable, mut scale, offset, exact }: Linear,
        context: Option<Inst>,
    ) {
        self.offset = self.offset.add(&offset);
        self.only_grows &= exact.contains(Flags::NUW);
        let twin = self.terms.iter().position(|it| {
            it.variable.value == variable.value && it.variable.is_cast_like(variable, m)
        });
        if let Some(twin) = twin {
            scale = scale.add(&self.terms.remove(twin).scale);
        }
        if !scale.is_zero() {
            let is_exact = exact.contains(Flags::NSW) && twin.is_none();
            self.terms.push(Term { variable, scale, is_exact, is_subtracted: false, context });
        }
    }
}
