//! The processor cannot divide integers, so a quotient comes from the reciprocal of a float.

use wavepass_analysis::{Conditions, Query};
use wavepass_ir::{
    ApInt, BinOp, CastOp, Flags, FloatPredicate, Inst, IntPredicate, Intrinsic, Op, Type, Value,
};
use wavepass_pipeline::Message;
use wavepass_target::Feature;

use super::{KEEP_DIVISIONS, LONG_DIVISION, Preparer, assuming, long_division};
use crate::emit::Emitter;

/// Integers of so many bits are exact as floats.
const FLOAT_BITS: u32 = 24;
/// Just below 2³², so that the guess at an inverse is never too high.
const INVERSE_SCALE: f64 = 4_294_966_784.0;

impl Preparer<'_> {
    pub(super) fn divide(&mut self, inst: Inst, op: BinOp) -> Option<()> {
        let (ty, flags) = (self.m.ty(inst), self.m[inst].flags);
        let bits = self.m.scalar_bits(ty);
        if bits > 64 || self.m.is_scalable(ty) || self.options.flag(&KEEP_DIVISIONS) {
            return None;
        }
        let mut division = Division {
            inst,
            signed: matches!(op, BinOp::SDiv | BinOp::SRem),
            wants_quotient: matches!(op, BinOp::SDiv | BinOp::UDiv),
            loops_if_wide: self.options.flag(&LONG_DIVISION),
            multiply_add: match self.gpu.has(Feature::MAD_MAC_F32_INSTS) {
                true => Intrinsic::AMDGCN_FMAD_FTZ,
                false => Intrinsic::FMA,
            },
            assumptions: &self.assumptions,
            fault: None,
        };
        let operands = [0, 1].map(|it| self.m.operand(inst, it));
        let (e, mut left_over) = (&mut Emitter::at(self.m, inst), Vec::new());
        let result = match e.fixed_lanes(ty) {
            None => division.expand(e, operands),
            Some(count) => Some((0..count).fold(e.poison(ty), |vector, index| {
                let [dividend, divisor] = operands.map(|it| e.lane(it, index));
                let lane = division.expand(e, [dividend, divisor]).unwrap_or_else(|| {
                    let plain = e.apply(op, dividend, divisor);
                    left_over.extend(plain.as_inst());
                    plain
                });
                if let Some(last) = lane.as_inst() {
                    let allowed = e[last].op.allowed_flags();
                    e[last].flags |= flags & allowed;
                }
                e.with_lane(vector, index, lane)
            })),
        };
        if let Some(fault) = division.fault {
            let text =
                format!("amdgpu-codegenprepare may miscompile this, as LLVM 22 does: {fault}");
            self.host.warn(Message::new(text).at(self.m.origin(inst)));
        }
        let loops = division.loops_if_wide && bits > 32;
        match result {
            Some(result) => _ = self.replace(inst, result),
            None => left_over.push(inst),
        }
        if loops {
            left_over.into_iter().for_each(|it| long_division::expand(self.m, it));
        }
        (loops || result.is_some()).then_some(())
    }
}

struct Division<'a> {
    inst: Inst,
    signed: bool,
    /// As against the remainder.
    wants_quotient: bool,
    loops_if_wide: bool,
    multiply_add: Intrinsic,
    assumptions: &'a Conditions,
    /// What the expansion gets wrong.
    fault: Option<&'static str>,
}

impl Division<'_> {
    /// For scalars: the dividend and the divisor.
    fn expand(&mut self, e: &mut Emitter, operands: [Value; 2]) -> Option<Value> {
        let ty = e.ty(operands[0]);
        if e.scalar_bits(ty) > 32 {
            if !self.loops_if_wide && has_cheap_form(e, operands[1]) {
                return None;
            }
            let bits = self.bits_needed(e, operands, 32)?;
            if bits <= FLOAT_BITS {
                self.note_fault(e, operands, bits);
                let words = operands.map(|it| e.convert(CastOp::Trunc, it, Type::I32));
                let result = self.in_floats(e, words, bits);
                return Some(e.resize(result, ty, self.signed));
            }
        }
        e.fast_math = Flags::FAST;
        if has_cheap_form(e, operands[1]) {
            return None;
        }
        let words = operands.map(|it| e.resize(it, Type::I32, self.signed));
        let bits = self.bits_needed(e, words, FLOAT_BITS);
        self.note_fault(e, operands, bits.unwrap_or(32));
        let result = match bits {
            Some(bits) => self.in_floats(e, words, bits),
            None if self.signed => self.by_magnitudes(e, words),
            None => self.by_inverse(e, words),
        };
        Some(e.resize(result, ty, self.signed))
    }

    /// For a division that is done in `bits`.
    fn note_fault(&mut self, e: &Emitter, [dividend, divisor]: [Value; 2], bits: u32) {
        let (facts, width) =
            (assuming(e, self.assumptions).at(self.inst), e.scalar_bits(e.ty(dividend)));
        if !self.signed && bits == FLOAT_BITS && facts.known_bits(dividend).active_bits() == bits {
            self.fault =
                Some("from a dividend of 2^23 on, the quotient of the floats can be one too high");
        } else if self.signed && self.wants_quotient && bits < width {
            let may_be = |value, number: ApInt| {
                let known = facts.known_bits(value);
                known.min().is_subset_of(&number) && number.is_subset_of(&known.max())
            };
            if facts.significant_bits(dividend) >= bits
                && may_be(dividend, ApInt::signed_min(bits).sext(width))
                && may_be(divisor, ApInt::all_ones(width))
            {
                self.fault =
                    Some("it divides in fewer bits, where the least number over -1 overflows");
            }
        }
    }

    /// The bits that both operands fit in, unless that is above `limit`.
    fn bits_needed(&self, e: &Emitter, operands: [Value; 2], limit: u32) -> Option<u32> {
        let facts = assuming(e, self.assumptions).at(self.inst);
        operands.into_iter().rev().try_fold(0, |most, operand| {
            let bits = match self.signed {
                true => facts.significant_bits(operand),
                false => facts.known_bits(operand).active_bits(),
            };
            (bits <= limit).then_some(bits.max(most))
        })
    }

    /// The quotient of the floats, and one step further from zero if a whole divisor is left.
    fn in_floats(&self, e: &mut Emitter, [dividend, divisor]: [Value; 2], bits: u32) -> Value {
        let (mut step, mut casts) = (e.word(1), (CastOp::UIToFP, CastOp::FPToUI));
        if self.signed {
            let signs = e.apply(BinOp::Xor, dividend, divisor);
            let sign = e.apply_const(BinOp::AShr, signs, 30);
            (step, casts) = (e.apply(BinOp::Or, sign, step), (CastOp::SIToFP, CastOp::FPToSI));
        }
        let (to_float, to_integer) = casts;
        let [upper, lower] = [dividend, divisor].map(|it| e.convert(to_float, it, Type::FLOAT));
        let inverse = e.math(Intrinsic::AMDGCN_RCP, &[lower]);
        let ratio = e.apply(BinOp::FMul, upper, inverse);
        let whole = e.math(Intrinsic::TRUNC, &[ratio]);
        let negated = e.fneg(whole, "");
        let rest = e.math(self.multiply_add, &[negated, lower, upper]);
        let guess = e.convert(to_integer, whole, Type::I32);
        let [rest, lower] = [rest, lower].map(|it| e.math(Intrinsic::FABS, &[it]));
        let (is_short, zero) = (e.fcmp(FloatPredicate::Oge, rest, lower, ""), e.word(0));
        let correction = e.choose(is_short, step, zero);
        let mut result = e.apply(BinOp::Add, guess, correction);
        if !self.wants_quotient {
            let multiple = e.apply(BinOp::Mul, result, divisor);
            result = e.apply(BinOp::Sub, dividend, multiple);
        }
        match (bits, self.signed) {
            (0, _) => result,
            (_, false) => e.apply_const(BinOp::And, result, (1 << bits) - 1),
            (_, true) => [BinOp::Shl, BinOp::AShr]
                .into_iter()
                .fold(result, |value, shift| e.apply_const(shift, value, (32 - bits).into())),
        }
    }

    fn by_magnitudes(&self, e: &mut Emitter, operands: [Value; 2]) -> Value {
        let signs = operands.map(|it| match Query::default().facts(e).known_bits(it).sign() {
            Some(is_negative) => e.word(-i32::from(is_negative)),
            None => e.apply_const(BinOp::AShr, it, 31),
        });
        let sign =
            if self.wants_quotient { e.apply(BinOp::Xor, signs[0], signs[1]) } else { signs[0] };
        let lowered = [0, 1].map(|it| e.apply(BinOp::Add, operands[it], signs[it]));
        let magnitudes = [0, 1].map(|it| e.apply(BinOp::Xor, lowered[it], signs[it]));
        let magnitude = self.by_inverse(e, magnitudes);
        let flipped = e.apply(BinOp::Xor, magnitude, sign);
        e.apply(BinOp::Sub, flipped, sign)
    }

    /// Unsigned. One Newton step sharpens 2³² / divisor, after which the quotient is at most two low.
    fn by_inverse(&self, e: &mut Emitter, [dividend, divisor]: [Value; 2]) -> Value {
        let float = e.convert(CastOp::UIToFP, divisor, Type::FLOAT);
        let (inverse, scale) =
            (e.math(Intrinsic::AMDGCN_RCP, &[float]), e.float_like(float, INVERSE_SCALE));
        let scaled = e.apply(BinOp::FMul, inverse, scale);
        let guess = e.convert(CastOp::FPToUI, scaled, Type::I32);
        let negated = e.neg(divisor, "");
        let error = e.apply(BinOp::Mul, negated, guess);
        let correction = high_product(e, guess, error);
        let inverse = e.apply(BinOp::Add, guess, correction);

        let mut quotient = high_product(e, dividend, inverse);
        let multiple = e.apply(BinOp::Mul, quotient, divisor);
        let mut rest = e.apply(BinOp::Sub, dividend, multiple);
        for is_last in [false, true] {
            let is_short = e.compare(IntPredicate::Uge, rest, divisor);
            if self.wants_quotient {
                let next = e.apply_const(BinOp::Add, quotient, 1);
                quotient = e.choose(is_short, next, quotient);
            }
            if !(self.wants_quotient && is_last) {
                let less = e.apply(BinOp::Sub, rest, divisor);
                rest = e.choose(is_short, less, rest);
            }
        }
        if self.wants_quotient { quotient } else { rest }
    }
}

fn high_product(e: &mut Emitter, left: Value, right: Value) -> Value {
    let [left, right] = [left, right].map(|it| e.convert(CastOp::ZExt, it, Type::I64));
    let product = e.apply(BinOp::Mul, left, right);
    // LLVM makes the low half too, and leaves it unused.
    e.convert(CastOp::Trunc, product, Type::I32);
    let high = e.apply_const(BinOp::LShr, product, 32);
    e.convert(CastOp::Trunc, high, Type::I32)
}

/// Whether instruction selection will multiply or shift instead.
fn has_cheap_form(e: &Emitter, divisor: Value) -> bool {
    let is_power =
        |it: Value| it.is_constant() && Query::default().facts(e).is_power_of_two(it, true);
    match divisor.as_inst() {
        Some(inst) => e[inst].op == Op::Binary(BinOp::Shl) && is_power(e.operand(inst, 0)),
        None => divisor.is_constant() && e.scalar_bits(e.ty(divisor)) <= 32 || is_power(divisor),
    }
}
