//! Floating-point operations on one lane, with their fast-math flags and the function's mode.

use std::cmp::Ordering;

use wavepass_ir::{
    ApFloat, ApInt, BinOp, CastOp, Flags, FloatKind, FpClass, Function, Inst, Intrinsic, Module,
    Op, Round,
};

use super::{Lane, Semantics, Stop};

const REWRITING: Flags = Flags::REASSOC.union(Flags::ARCP).union(Flags::CONTRACT).union(Flags::AFN);

/// What a function's attributes say of its floats.
#[derive(Clone, Copy)]
pub struct FloatMode {
    flushes_denormals: bool,
    /// Whether AMDGPU's instructions tell signalling NaNs from quiet ones.
    ieee: bool,
}

impl FloatMode {
    pub fn of(m: &Module, function: Function) -> Self {
        let attribute = |key| m.function_string_attr(function, key);
        FloatMode {
            flushes_denormals: attribute("denormal-fp-math")
                .is_some_and(|mode| mode.starts_with(b"preserve-sign")),
            ieee: attribute("amdgpu-ieee") != Some(b"false"),
        }
    }

    fn flush(self, value: ApFloat) -> ApFloat {
        let is_flushed = self.flushes_denormals && value.is_denormal();
        if is_flushed { ApFloat::zero(value.kind()).copy_sign(value) } else { value }
    }
}

pub fn to_bits(value: ApFloat) -> ApInt {
    ApInt::from_u128(value.kind().bits(), value.to_bits())
}

pub fn from_bits(kind: FloatKind, bits: &ApInt) -> ApFloat {
    ApFloat::from_bits(kind, bits.low_u128())
}

pub fn class(value: ApFloat) -> FpClass {
    let sign = if value.is_negative() { FpClass::NEGATIVE } else { FpClass::POSITIVE };
    match value {
        _ if value.is_signaling() => FpClass::SIGNALING_NAN,
        _ if value.is_nan() => FpClass::QUIET_NAN,
        _ if value.is_infinite() => FpClass::INF & sign,
        _ if value.is_zero() => FpClass::ZERO & sign,
        _ if value.is_denormal() => FpClass::SUBNORMAL & sign,
        _ => FpClass::NORMAL & sign,
    }
}

impl Semantics<'_> {
    /// A float that a `select` or a phi hands on.
    pub(super) fn pass_float(&mut self, kind: FloatKind, flags: Flags, lane: &ApInt) -> Lane {
        self.under_flags(flags, from_bits(kind, lane)).map(to_bits)
    }

    /// An operand or a result, as an operation with these flags sees it. `None` is poison.
    fn under_flags(&mut self, flags: Flags, value: ApFloat) -> Option<ApFloat> {
        if flags.intersects(REWRITING) {
            self.choices.allow_rewriting();
        }
        self.choices.note(value);
        if flags.contains(Flags::NSZ) && value.is_zero() {
            return Some(self.choices.one_of(&[value, value.neg()]));
        }
        let is_poison = flags.contains(Flags::NNAN) && value.is_nan()
            || flags.contains(Flags::NINF) && value.is_infinite();
        (!is_poison).then_some(value)
    }

    /// An operation that takes or gives a float.
    pub(super) fn float(&mut self, inst: Inst, operands: &[ApInt]) -> Result<Lane, Stop> {
        let (m, flags) = (self.m, self.m[inst].flags);
        let kind_of = |value| m.float_kind(m.scalar_type(m.ty(value)));
        let (mut floats, mut ints) = (Vec::new(), Vec::new());
        for (&operand, bits) in m.operands(inst).iter().zip(operands) {
            match kind_of(operand).map(|kind| self.under_flags(flags, from_bits(kind, bits))) {
                Some(Some(float)) => floats.push(float),
                Some(None) => return Ok(None),
                None => ints.push(bits),
            }
        }
        let Some(kind) = kind_of(inst.into()) else {
            return self.float_to_int(inst, &floats, &ints);
        };
        let result = match (m[inst].op, m.called_intrinsic(inst), &floats[..]) {
            (Op::FNeg, _, [a]) => a.neg(),
            (_, Some(Intrinsic::FABS), [a]) => a.abs(),
            (_, Some(Intrinsic::COPYSIGN), [a, sign]) => a.copy_sign(*sign),
            (Op::Cast(op), _, []) => {
                if flags.contains(Flags::NNEG) && ints[0].is_negative() {
                    return Ok(None);
                }
                ApFloat::from_int(kind, ints[0], op == CastOp::SIToFP)
            }
            _ => {
                let read: Vec<_> = floats.iter().map(|&float| self.maybe_flushed(float)).collect();
                let result = self.arithmetic(inst, kind, &read, &ints)?;
                if result.is_nan() { self.nan(kind, &floats) } else { self.maybe_flushed(result) }
            }
        };
        Ok(self.under_flags(flags, result).map(to_bits))
    }

    fn maybe_flushed(&mut self, value: ApFloat) -> ApFloat {
        let flushed = self.mode.flush(value);
        if flushed == value { value } else { self.choices.one_of(&[flushed, value]) }
    }

    /// A NaN of either sign, with no payload or with that of an operand, quieted or not.
    fn nan(&mut self, kind: FloatKind, operands: &[ApFloat]) -> ApFloat {
        let mut options = vec![ApFloat::nan(kind)];
        for operand in operands.iter().filter(|operand| operand.is_nan()) {
            let nan = operand.convert(kind).0.abs();
            let quiet_bit = 1 << (kind.precision() - 2);
            let unquieted = ApFloat::from_bits(kind, nan.to_bits() & !quiet_bit);
            options.push(nan.quieted());
            options.extend((operand.is_signaling() && unquieted.is_nan()).then_some(unquieted));
        }
        options.dedup();
        self.choices.one_of(&options).negated_if(self.choices.one_of(&[false, true]))
    }

    fn arithmetic(
        &mut self,
        inst: Inst,
        kind: FloatKind,
        floats: &[ApFloat],
        ints: &[&ApInt],
    ) -> Result<ApFloat, Stop> {
        let intrinsic = match (self.m[inst].op, floats) {
            (Op::Binary(BinOp::FAdd), &[a, b]) => return Ok(a.add(b)),
            (Op::Binary(BinOp::FSub), &[a, b]) => return Ok(a.sub(b)),
            (Op::Binary(BinOp::FMul), &[a, b]) => return Ok(a.mul(b)),
            (Op::Binary(BinOp::FDiv), &[a, b]) => return Ok(a.div(b)),
            (Op::Binary(BinOp::FRem), &[a, b]) => return Ok(a.rem(b)),
            (Op::Cast(_), &[a]) => return Ok(a.convert(kind).0),
            _ => self.m.called_intrinsic(inst).ok_or(Stop::Unknown)?,
        };
        Ok(match (intrinsic, floats) {
            (Intrinsic::FLOOR, [a]) => a.round_to_integral(Round::TowardNegative),
            (Intrinsic::CEIL, [a]) => a.round_to_integral(Round::TowardPositive),
            (Intrinsic::TRUNC, [a]) => a.round_to_integral(Round::TowardZero),
            (Intrinsic::ROUND, [a]) => a.round_to_integral(Round::NearestTiesToAway),
            (Intrinsic::RINT | Intrinsic::NEARBYINT | Intrinsic::ROUNDEVEN, [a]) => {
                a.round_to_integral(Round::NearestTiesToEven)
            }
            (Intrinsic::SQRT, [a]) if kind.bits() <= 64 => {
                ApFloat::from_f64(kind, a.to_f64().sqrt())
            }
            (Intrinsic::LDEXP, [a]) => {
                let bound = if ints[0].is_negative() { i64::MIN } else { i64::MAX };
                a.scalbn(ints[0].to_i64().unwrap_or(bound).clamp(-40_000, 40_000) as i32)
            }
            (Intrinsic::FMA, &[a, b, c]) => a.fma(b, c),
            (Intrinsic::FMULADD, &[a, b, c]) => {
                let product = self.maybe_flushed(a.mul(b));
                self.choices.one_of(&[a.fma(b, c), product.add(c)])
            }
            (Intrinsic::MINIMUM, &[a, b]) => a.minimum(b),
            (Intrinsic::MAXIMUM, &[a, b]) => a.maximum(b),
            (Intrinsic::MINIMUMNUM, &[a, b]) => a.minimumnum(b),
            (Intrinsic::MAXIMUMNUM, &[a, b]) => a.maximumnum(b),
            (Intrinsic::MINNUM | Intrinsic::MAXNUM, &[a, b]) if a.is_zero() && b.is_zero() => {
                self.choices.one_of(&[a, b])
            }
            // Any operation may treat a signalling NaN as a quiet one.
            (Intrinsic::MINNUM, &[a, b]) => self.choices.one_of(&[a.minimumnum(b), a.minnum(b)]),
            (Intrinsic::MAXNUM, &[a, b]) => self.choices.one_of(&[a.maximumnum(b), a.maxnum(b)]),
            (Intrinsic::AMDGCN_FMED3, &[a, b, c]) => self.median(a, b, c),
            _ => return Err(Stop::Unknown),
        })
    }

    /// With one NaN among its operands, AMDGPU's median is mostly their minimum.
    fn median(&mut self, a: ApFloat, b: ApFloat, c: ApFloat) -> ApFloat {
        let operands = [a, b, c];
        if self.mode.ieee && operands.iter().any(|operand| operand.is_signaling()) {
            // Which NaN is seen first depends on the order of the operands, which LLVM changes.
            let least = [b.minimumnum(c), a.minimumnum(c), a.minimumnum(b)];
            return self.choices.one_of(&[operands, least].concat());
        }
        let result = match operands.iter().filter(|operand| operand.is_nan()).count() {
            0 => a.minimum(b).maximum(a.maximum(b).minimum(c)),
            1 if c.is_nan() && !self.mode.ieee => a.maximumnum(b),
            1 => a.minimumnum(b).minimumnum(c),
            _ => self.choices.one_of(&operands),
        };
        let has_other_zero = result.is_zero() && operands.contains(&result.neg());
        result.negated_if(has_other_zero && self.choices.one_of(&[false, true]))
    }

    fn float_to_int(&self, inst: Inst, floats: &[ApFloat], ints: &[&ApInt]) -> Result<Lane, Stop> {
        let bits = self.m.scalar_bits(self.m.ty(inst));
        Ok(match (self.m[inst].op, self.m.called_intrinsic(inst), floats) {
            (Op::FCmp(predicate), _, &[a, b]) => {
                let order: Option<Ordering> = self.mode.flush(a).compare(self.mode.flush(b));
                Some(ApInt::from_bool(predicate.holds(order)))
            }
            (Op::Cast(op), _, [a]) => a.to_int(bits, op == CastOp::FPToSI),
            (_, Some(Intrinsic::FPTOSI_SAT), [a]) => Some(a.to_int_saturating(bits, true)),
            (_, Some(Intrinsic::FPTOUI_SAT), [a]) => Some(a.to_int_saturating(bits, false)),
            (_, Some(Intrinsic::IS_FPCLASS), &[a]) => {
                Some(ApInt::from_bool(u64::from(class(a).bits()) & ints[0].low_u64() != 0))
            }
            _ => return Err(Stop::Unknown),
        })
    }
}
