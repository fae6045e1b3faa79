//! Reads a value as a constant plus multiples of other values, where no step wraps.

use smallvec::SmallVec;
use wavepass_analysis::Query;
use wavepass_analysis::pattern::Inspect;
use wavepass_analysis::tracking::{GepIndex, gep_indices};
use wavepass_ir::{ApInt, BinOp, CastOp, Flags, IntPredicate, Module, Op, Value};

use super::Test;

/// The most operations that one comparison is read through, to spare the stack and the clock.
pub(super) const MAX_STEPS: u32 = 256;

#[derive(Clone, Copy)]
pub(super) struct Term {
    pub value: Value,
    pub factor: i64,
    /// Whether it was reached through an extension that says so.
    pub is_non_negative: bool,
}

#[derive(Default)]
pub(super) struct Linear {
    pub constant: i64,
    pub terms: SmallVec<[Term; 4]>,
}

impl Linear {
    fn constant(constant: i64) -> Linear {
        Linear { constant, ..Linear::default() }
    }

    fn opaque(value: Value, is_non_negative: bool) -> Linear {
        let terms = SmallVec::from_slice(&[Term { value, factor: 1, is_non_negative }]);
        Linear { constant: 0, terms }
    }

    pub fn plus(mut self, other: Linear) -> Option<Linear> {
        self.terms.extend(other.terms);
        Some(Linear { constant: self.constant.checked_add(other.constant)?, ..self })
    }

    pub fn times(mut self, factor: i64) -> Option<Linear> {
        for term in &mut self.terms {
            term.factor = term.factor.checked_mul(factor)?;
        }
        Some(Linear { constant: self.constant.checked_mul(factor)?, ..self })
    }
}

/// A pointer as `base + constant + sum(index * stride)`.
pub(super) struct Address {
    pub base: Value,
    pub constant: ApInt,
    pub indices: Vec<(Value, ApInt)>,
    pub flags: Flags,
}

impl Address {
    /// Also through an inner `getelementptr`, if the two have one variable index between them.
    pub fn of(m: &Module, gep: Value) -> Option<Address> {
        let outer = Address::of_one(m, gep)?;
        let inner = outer.base.as_inst().and_then(|_| Address::of_one(m, outer.base));
        Some(match inner.filter(|inner| inner.indices.len() + outer.indices.len() <= 1) {
            None => outer,
            Some(inner) => Address {
                base: inner.base,
                constant: inner.constant.add(&outer.constant),
                indices: [inner.indices, outer.indices].concat(),
                flags: inner.flags & outer.flags,
            },
        })
    }

    fn of_one(m: &Module, gep: Value) -> Option<Address> {
        matches!(m.op(gep)?, Op::Gep(_)).then_some(())?;
        let (base, bits) = (m.operand(gep, 0), m.scalar_bits(m.index_type(m.ty(gep))));
        let (mut constant, mut indices) = (ApInt::zero(bits), Vec::<(Value, ApInt)>::new());
        for step in gep_indices(m, gep) {
            match step {
                GepIndex::Element { index, stride, scalable } if m.as_int(index).is_none() => {
                    let stride = Some(ApInt::new(bits, stride)).filter(|_| !scalable)?;
                    match indices.iter_mut().find(|(other, _)| *other == index) {
                        Some((_, sum)) => *sum = sum.add(&stride),
                        None => indices.extend((!stride.is_zero()).then_some((index, stride))),
                    }
                }
                _ => constant = constant.add(&step.constant(m, bits)?),
            }
        }
        Some(Address { base, constant, indices, flags: m.flags(gep) })
    }
}

/// Reads values as all signed or all unsigned.
pub(super) struct Reader<'a> {
    pub m: &'a mut Module,
    pub signed: bool,
    pub steps_left: u32,
    /// What must hold for the readings to be right.
    pub provisos: Vec<Test>,
}

impl Reader<'_> {
    pub fn read(&mut self, value: Value) -> Linear {
        let ty = self.m.scalar_type(self.m.ty(value));
        let is_address = self.m.is_ptr(ty) && !self.signed;
        let Some(steps_left) = self.steps_left.checked_sub(1) else {
            return Linear::opaque(value, false);
        };
        self.steps_left = steps_left;
        let (core, is_non_negative, sum) = if is_address {
            (value, false, self.address(value))
        } else if self.m.int_bits(ty).is_none_or(|bits| bits > 64) {
            (value, false, None)
        } else if self.m.as_int(value).is_some() {
            (value, false, self.number(value, self.signed).map(Linear::constant))
        } else {
            let (core, is_non_negative) = self.without_cast(value);
            let sum = self.m.as_binary(core).and_then(|(op, left, right)| match self.signed {
                true => self.signed_operation(core, op, (left, right), self.m.scalar_bits(ty)),
                false => self.unsigned_operation(core, op, (left, right)),
            });
            (core, is_non_negative, sum)
        };
        sum.unwrap_or_else(|| Linear::opaque(core, is_non_negative))
    }

    /// A constant that can still be negated and stepped by one.
    fn number(&self, value: Value, signed: bool) -> Option<i64> {
        let int = self.m.as_int(value)?;
        let number = if signed { int.to_i64()? } else { int.to_u64()?.try_into().ok()? };
        (number != i64::MIN && number != i64::MAX).then_some(number)
    }

    fn require_non_negative(&mut self, value: Value) {
        let zero = self.m.null(self.m.ty(value));
        self.provisos.push(Test::new(IntPredicate::Sge, value, zero));
    }

    fn require_unless_evident(&mut self, value: Value) {
        if !Query::default().facts(self.m).is_non_negative(value) {
            self.require_non_negative(value);
        }
    }

    /// The operand of a cast that keeps the number, and whether that is known not to be negative.
    fn without_cast(&mut self, value: Value) -> (Value, bool) {
        let Some((op, source)) = self.m.as_cast(value) else { return (value, false) };
        let flags = self.m.flags(value);
        let (keeps_signed, keeps_unsigned) = match op {
            CastOp::SExt => (true, false),
            CastOp::ZExt => (flags.contains(Flags::NNEG), true),
            CastOp::Trunc if self.m.width(source) <= 64 => {
                (flags.contains(Flags::NSW), flags.contains(Flags::NUW))
            }
            _ => (false, false),
        };
        match (self.signed, keeps_signed, keeps_unsigned) {
            (true, false, _) | (false, false, false) => return (value, false),
            (false, true, false) => self.require_non_negative(source),
            _ => {}
        }
        (source, op == CastOp::ZExt)
    }

    fn signed_operation(
        &mut self,
        value: Value,
        op: BinOp,
        (left, right): (Value, Value),
        bits: u32,
    ) -> Option<Linear> {
        self.m.has_flags(value, Flags::NSW).then_some(())?;
        let factor = match op {
            BinOp::Add => return self.read(left).plus(self.read(right)),
            BinOp::Sub => return self.read(left).plus(self.read(right).times(-1)?),
            BinOp::Mul => self.number(right, true)?,
            _ => 1 << self.m.as_u64(right).filter(|&amount| amount < (bits - 1).into())?,
        };
        self.read(left).times(factor)
    }

    fn unsigned_operation(
        &mut self,
        value: Value,
        op: BinOp,
        (left, right): (Value, Value),
    ) -> Option<Linear> {
        let (flags, number) = (self.m.flags(value), self.number(right, true));
        match op {
            BinOp::Add if flags.contains(Flags::NUW) => {}
            BinOp::Add if let Some(number) = number.filter(|&it| it < 0) => {
                let least = self.m.const_i64(self.m.ty(left), -number);
                self.provisos.push(Test::new(IntPredicate::Uge, left, least));
                return self.read(left).plus(Linear::constant(number));
            }
            BinOp::Add if flags.contains(Flags::NSW) => {
                self.require_unless_evident(left);
                self.require_unless_evident(right);
            }
            BinOp::Or if flags.contains(Flags::DISJOINT) && self.m.as_int(right).is_some() => {}
            _ if !flags.contains(Flags::NUW) => return None,
            BinOp::Sub => return self.read(left).plus(self.read(right).times(-1)?),
            _ => {
                let number = number.filter(|&it| it >= 0 && (op == BinOp::Mul || it < 63))?;
                return self.read(left).times(if op == BinOp::Mul { number } else { 1 << number });
            }
        }
        self.read(left).plus(self.read(right))
    }

    fn address(&mut self, pointer: Value) -> Option<Linear> {
        if self.m.is_null(pointer) && self.m.is_ptr(self.m.ty(pointer)) {
            return Some(Linear::constant(0));
        }
        let Address { base, constant, indices, flags } = Address::of(self.m, pointer)?;
        (constant.bits() <= 64 && !flags.is_empty()).then_some(())?;
        let mut sum = Linear { constant: constant.to_i64()?, ..Linear::opaque(base, false) };
        for (index, stride) in indices {
            sum = sum.plus(self.read(index).times(stride.to_i64()?)?)?;
            if !flags.contains(Flags::NUW) {
                self.require_unless_evident(index);
            }
        }
        Some(sum)
    }
}
