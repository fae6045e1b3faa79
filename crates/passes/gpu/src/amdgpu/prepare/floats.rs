//! Divisions, roots and fractions of floats by the processor's approximate instructions, where
//! `!fpmath` or flags allow. Those flush denormals, so other inputs are scaled first.

use wavepass_analysis::Query;
use wavepass_analysis::pattern::{Inspect, find};
use wavepass_analysis::tracking::{Denormals, KnownFpClass, denormal_mode};
use wavepass_ir::{
    ApFloat, BinOp, Flags, FloatKind, FloatPredicate, FpClass, Inst, Intrinsic, MdKind, Module,
    Position, Type, Value,
};
use wavepass_pipeline::Message;
use wavepass_target::{Amdgcn, Feature};

use super::{KEEP_FLOAT_DIVISIONS, Preparer};
use crate::emit::Emitter;

/// The error that `inst` may have, in units of the last place.
fn tolerance(m: &Module, inst: Inst) -> f64 {
    let node = m.attachment(inst, MdKind::FPMATH);
    node.and_then(|it| m.as_float(m.md_as_value(m.md_operand(it, 0)?)?))
        .map_or(0.0, ApFloat::to_f64)
}

/// For 1 and -1, whether it is the latter.
fn sign_of_unit(m: &Module, value: Value) -> Option<bool> {
    m.as_float(value).filter(|it| it.abs().is_exactly(1.0)).map(ApFloat::is_negative)
}

fn negated_if(e: &mut Emitter, value: Value, negate: bool) -> Value {
    if negate { e.fneg(value, "") } else { value }
}

fn is_below_normal(e: &mut Emitter, value: Value) -> Value {
    e.compare_to_float(FloatPredicate::Olt, value, f32::MIN_POSITIVE.into())
}

fn choose_float(e: &mut Emitter, condition: Value, yes: f64, no: f64) -> Value {
    let [yes, no] = [yes, no].map(|it| e.const_f64(Type::FLOAT, it));
    e.choose(condition, yes, no)
}

fn scale(e: &mut Emitter, value: Value, exponent: Value) -> Value {
    e.intrinsic(Intrinsic::LDEXP, &[Type::FLOAT, Type::I32], &[value, exponent])
}

/// The mantissa and the exponent.
fn take_apart(e: &mut Emitter, gpu: &Amdgcn, value: Value) -> (Value, Value) {
    let pair = e.intrinsic(Intrinsic::FREXP, &[Type::FLOAT, Type::I32], &[value]);
    let mantissa = e.extract_value(pair, &[0], "");
    // The exponent of an infinity does not matter, so it needs no mending.
    let exponent = match gpu.has_fract_bug() {
        true => e.intrinsic(Intrinsic::AMDGCN_FREXP_EXP, &[Type::I32, Type::FLOAT], &[value]),
        false => e.extract_value(pair, &[1], ""),
    };
    (mantissa, exponent)
}

/// One `fdiv`, whose lanes are expanded one at a time.
struct Division<'a> {
    gpu: &'a Amdgcn,
    flags: Flags,
    tolerance: f64,
    flushes: bool,
}

impl Division<'_> {
    fn reciprocal(&self, e: &mut Emitter, value: Value) -> Value {
        if self.flushes || self.flags.contains(Flags::AFN) {
            return e.math(Intrinsic::AMDGCN_RCP, &[value]);
        }
        let (mantissa, exponent) = take_apart(e, self.gpu, value);
        let exponent = e.neg(exponent, "");
        let inverse = e.math(Intrinsic::AMDGCN_RCP, &[mantissa]);
        scale(e, inverse, exponent)
    }

    fn quotient(&self, e: &mut Emitter, dividend: Value, divisor: Value) -> Option<Value> {
        if e.ty(divisor) != Type::FLOAT {
            return None;
        } else if let Some(is_negative) = sign_of_unit(e, dividend) {
            let divisor = negated_if(e, divisor, is_negative);
            return Some(self.reciprocal(e, divisor));
        } else if self.flags.contains(Flags::ARCP) {
            let inverse = self.reciprocal(e, divisor);
            return Some(e.apply(BinOp::FMul, dividend, inverse));
        } else if self.flushes && self.tolerance >= 2.5 {
            return Some(e.intrinsic(Intrinsic::AMDGCN_FDIV_FAST, &[], &[dividend, divisor]));
        }
        let mending_costs_more = self.flushes
            && self.gpu.has_fract_bug()
            && !self.gpu.has(Feature::FAST_FMAF)
            && !self.flags.contains(Flags::NNAN | Flags::NINF);
        if mending_costs_more {
            return None;
        }
        let (lower, lower_exponent) = take_apart(e, self.gpu, divisor);
        let inverse = e.math(Intrinsic::AMDGCN_RCP, &[lower]);
        let (upper, upper_exponent) = take_apart(e, self.gpu, dividend);
        let ratio = e.apply(BinOp::FMul, upper, inverse);
        let exponent = e.apply(BinOp::Sub, upper_exponent, lower_exponent);
        Some(scale(e, ratio, exponent))
    }
}

/// `1 / sqrt(value)` of a `float`, or its negation.
fn inverse_root(e: &mut Emitter, value: Value, is_negative: bool, may_flush: bool) -> Value {
    if may_flush {
        let root = e.math(Intrinsic::AMDGCN_RSQ, &[value]);
        return negated_if(e, root, is_negative);
    }
    let (is_tiny, sign) = (is_below_normal(e, value), if is_negative { -1.0 } else { 1.0 });
    let factor = choose_float(e, is_tiny, 4096.0 * 4096.0, 1.0);
    let scaled = e.apply(BinOp::FMul, value, factor);
    let root = e.math(Intrinsic::AMDGCN_RSQ, &[scaled]);
    let factor = choose_float(e, is_tiny, sign * 4096.0, sign);
    e.apply(BinOp::FMul, root, factor)
}

/// The same for a `double`, where the instruction gives only a first guess. The guess is exact
/// for the `special` classes, which the correction must leave alone.
fn refined_inverse_root(
    e: &mut Emitter,
    value: Value,
    is_negative: bool,
    special: FpClass,
    denormals: Denormals,
) -> Value {
    let guess = e.math(Intrinsic::AMDGCN_RSQ, &[value]);
    let equals = |e: &mut Emitter, number| e.compare_to_float(FloatPredicate::Oeq, value, number);
    let is_special = match (special.contains(FpClass::ZERO), special.contains(FpClass::POS_INF)) {
        (false, false) => None,
        (true, false) => Some(equals(e, 0.0)),
        (false, true) => Some(equals(e, f64::INFINITY)),
        (true, true) if denormals == Denormals::Dynamic => {
            let [is_zero, is_infinite] = [0.0, f64::INFINITY].map(|it| equals(e, it));
            Some(e.apply(BinOp::Or, is_zero, is_infinite))
        }
        (true, true) => {
            let as_zero = if denormals == Denormals::Ieee { special } else { FpClass::SUBNORMAL };
            let classes = e.word((special | as_zero).bits() as i32);
            Some(e.math(Intrinsic::IS_FPCLASS, &[value, classes]))
        }
    };
    let input = is_special.map_or(value, |is_special| e.choose(is_special, guess, value));
    let negated = e.fneg(guess, "");
    let root = e.apply(BinOp::FMul, input, negated);
    let [one, three_eighths, half] = [1.0, 0.375, 0.5].map(|it| e.float_like(value, it));
    let error = e.math(Intrinsic::FMA, &[root, guess, one]);
    let signed_guess = if is_negative { negated } else { guess };
    let step = e.apply(BinOp::FMul, error, signed_guess);
    let weight = e.math(Intrinsic::FMA, &[error, three_eighths, half]);
    e.math(Intrinsic::FMA, &[step, weight, signed_guess])
}

fn scaled_root(e: &mut Emitter, value: Value) -> Value {
    let is_tiny = is_below_normal(e, value);
    let scale_if_tiny = |e: &mut Emitter, value, exponent| {
        let [exponent, zero] = [exponent, 0].map(|it| e.word(it));
        let exponent = e.choose(is_tiny, exponent, zero);
        scale(e, value, exponent)
    };
    let scaled = scale_if_tiny(e, value, 32);
    let root = e.math(Intrinsic::AMDGCN_SQRT, &[scaled]);
    scale_if_tiny(e, root, -16)
}

impl Preparer<'_> {
    fn class_at(&self, value: Value, inst: Inst) -> KnownFpClass {
        let (dominators, conditions) = (self.dominators.as_deref(), Some(&self.assumptions));
        Query { dominators, conditions, ..Query::default() }.at(inst).facts(self.m).fp_class(value)
    }

    fn may_flush(&self, value: Value, inst: Inst) -> bool {
        self.flushes || self.class_at(value, inst).is_never(FpClass::SUBNORMAL)
    }

    pub(super) fn divide_floats(&mut self, inst: Inst) -> Option<()> {
        let (m, ty) = (&*self.m, self.m.ty(inst));
        let (dividend, divisor) = m.pair(inst.into());
        let (flags, tolerance, gpu) = (m[inst].flags, tolerance(m, inst), self.gpu);
        let root = divisor.as_inst().filter(|&it| {
            m.called_intrinsic(it) == Some(Intrinsic::SQRT)
                && m.has_one_use(it)
                && (flags & m[it].flags).contains(Flags::CONTRACT)
        });
        // The back end does the exact division, and the one that may be as rough as it likes.
        let is_ours = match m.scalar_type(ty) {
            Type::FLOAT => tolerance >= 1.0 && (root.is_some() || !flags.contains(Flags::AFN)),
            Type::DOUBLE => root.is_some(),
            _ => false,
        };
        if !is_ours || m.is_scalable(ty) || self.options.flag(&KEEP_FLOAT_DIVISIONS) {
            return None;
        }
        let division = Division { gpu: &gpu, flags, tolerance, flushes: self.flushes };
        let e = &mut after(self.m, inst);
        let (dividends, divisors) = (e.scatter(dividend), e.scatter(divisor));
        let radicands =
            root.map(|root| (root, e.operand(root, 0))).map(|(root, it)| (root, e.scatter(it)));
        let position = e.position;
        let mut quotients = Vec::new();
        for (lane, (dividend, divisor)) in dividends.into_iter().zip(divisors).enumerate() {
            let quotient = match radicands.as_ref().zip(sign_of_unit(self.m, dividend)) {
                Some(((root, radicands), is_negative)) => {
                    self.divide_by_root(inst, *root, radicands[lane], is_negative, position)
                }
                None => {
                    let e = &mut resume(self.m, inst, position);
                    division.quotient(e, dividend, divisor).unwrap_or_else(|| {
                        let plain = e.apply(BinOp::FDiv, dividend, divisor);
                        plain.as_inst().into_iter().for_each(|it| e.copy_metadata(it, inst));
                        plain
                    })
                }
            };
            quotients.push(quotient);
        }
        let result = resume(self.m, inst, position).gather(ty, &quotients);
        self.replace_and_name(inst, result)
    }

    fn divide_by_root(
        &mut self,
        division: Inst,
        root: Inst,
        radicand: Value,
        is_negative: bool,
        position: Option<Position>,
    ) -> Value {
        let (flags, root_flags) = (self.m[division].flags, self.m[root].flags);
        let is_single = self.m.ty(radicand) == Type::FLOAT;
        let may_flush = is_single
            && ((flags & root_flags).contains(Flags::AFN) || self.may_flush(radicand, division));
        let (denormals, _) = denormal_mode(self.m, Some(self.function), FloatKind::Double);
        let mut special = FpClass::empty();
        if !is_single && !flags.contains(Flags::NINF) {
            let known = self.class_at(radicand, division);
            let like_zero = match denormals {
                Denormals::Ieee => FpClass::ZERO,
                _ => FpClass::ZERO | FpClass::SUBNORMAL,
            };
            let may_be_infinite =
                !root_flags.contains(Flags::NINF) && !known.is_never(FpClass::POS_INF);
            special.set(FpClass::ZERO, !known.is_never(like_zero));
            special.set(FpClass::POS_INF, may_be_infinite);
        }
        let e = &mut resume(self.m, division, position);
        e.fast_math |= root_flags;
        match is_single {
            true => inverse_root(e, radicand, is_negative, may_flush),
            false => refined_inverse_root(e, radicand, is_negative, special, denormals),
        }
    }

    /// The instruction is off by one unit, and by two if denormals are scaled.
    pub(super) fn square_root(&mut self, call: Inst) -> Option<()> {
        let (m, ty, radicand) = (&*self.m, self.m.ty(call), self.m.operand(call, 0));
        let tolerance = tolerance(m, call);
        let is_rough = m[call].flags.contains(Flags::AFN);
        let is_half = m.scalar_type(ty) == Type::HALF && !self.gpu.has(Feature::HAS_16_BIT_INSTS);
        let is_ours = (m.scalar_type(ty) == Type::FLOAT || is_half) && !m.is_scalable(ty);
        if !is_ours || is_rough || tolerance < 1.0 {
            return None;
        }
        let may_flush = self.may_flush(radicand, call);
        if !may_flush && tolerance < 2.0 {
            return None;
        } else if is_half {
            let reason = "it takes the root of this half with the intrinsics for a float";
            self.host.warn(Message::llvm_aborts(reason).at(m.origin(call)));
            return None;
        }
        let e = &mut Emitter::at(self.m, call);
        let result = e.map_lanes_of(radicand, &|e, lane| match may_flush {
            true => e.math(Intrinsic::AMDGCN_SQRT, &[lane]),
            false => scaled_root(e, lane),
        });
        self.replace_and_name(call, result)
    }

    /// The `x` of `min(x - floor(x), the number just below 1)`.
    fn fraction_source(&self, minimum: Value) -> Option<Value> {
        let m = &*self.m;
        let has_instruction = match m.scalar_type(m.ty(minimum)) {
            Type::HALF => self.gpu.has(Feature::HAS_16_BIT_INSTS),
            ty => matches!(ty, Type::FLOAT | Type::DOUBLE),
        };
        let is_minimum = matches!(
            m.called_intrinsic(minimum)?,
            Intrinsic::MINNUM | Intrinsic::MINIMUM | Intrinsic::MINIMUMNUM
        );
        if !is_minimum
            || !has_instruction
            || self.gpu.has_fract_bug()
            || m.is_scalable(m.ty(minimum))
        {
            return None;
        }
        let limit = m.float_or_splat(m.operand(minimum, 1))?;
        let is_below_one = limit.to_bits().wrapping_add(1) == ApFloat::one(limit.kind()).to_bits();
        find!(m, m.operand(minimum, 0), fsub(x, call(intrinsic, x))
            if intrinsic == Intrinsic::FLOOR && is_below_one => x)
    }

    /// The instruction gives a NaN for a NaN, so there must be none.
    pub(super) fn fraction_from_minimum(&mut self, call: Inst) -> Option<()> {
        let source = self.fraction_source(call.into())?;
        let is_number = self.m[call].flags.contains(Flags::NNAN)
            || Query::default().facts(self.m).fp_class(source).is_never_nan();
        self.take_fraction(is_number.then_some(call)?, source, Flags::NNAN)
    }

    /// `isnan(x) ? x : fraction`
    pub(super) fn fraction_from_select(&mut self, select: Inst) -> Option<()> {
        let (test, yes, no) = self.m.as_select(select.into())?;
        let (predicate, tested, other) = self.m.as_fcmp(test)?;
        let (for_nan, otherwise) = match predicate {
            FloatPredicate::Uno => (yes, no),
            FloatPredicate::Ord => (no, yes),
            _ => return None,
        };
        let is_guard = for_nan == tested && self.m.every_float(other, &|it| !it.is_nan());
        self.fraction_source(otherwise).filter(|&source| is_guard && source == tested)?;
        self.take_fraction(select, tested, Flags::empty())
    }

    fn take_fraction(&mut self, inst: Inst, source: Value, flags: Flags) -> Option<()> {
        let e = &mut Emitter::with_flags_of(self.m, inst);
        e.fast_math |= flags;
        let result = e.map_lanes_of(source, &|e, lane| e.math(Intrinsic::AMDGCN_FRACT, &[lane]));
        self.replace_and_name(inst, result)
    }
}

/// With the flags and the location of `inst`.
fn resume(m: &mut Module, inst: Inst, position: Option<Position>) -> Emitter<'_> {
    let mut e = Emitter::with_flags_of(m, inst);
    e.position = position;
    e
}

fn after(m: &mut Module, inst: Inst) -> Emitter<'_> {
    let position = m.next_inst(inst).map(Position::Before);
    resume(m, inst, position)
}
