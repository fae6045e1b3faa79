//! The classes that a floating-point value may have, and its sign.

mod calls;

use wavepass_ir::{ApFloat, BinOp, CastOp, Flags, FloatKind, FpClass, Function, Module, Op, Value};

use super::{Facts, Lanes, MAX_DEPTH, classes_implied, sign_test, value_attrs};
use crate::pattern::{Inspect, find, is};

const BELOW_ZERO: FpClass = FpClass::NEGATIVE.difference(FpClass::NEG_ZERO);
const NONZERO_FINITE: FpClass = FpClass::NORMAL.union(FpClass::SUBNORMAL);
const ABOVE_ZERO: FpClass = FpClass::POSITIVE.difference(FpClass::POS_ZERO);

/// What becomes of subnormal numbers.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Denormals {
    Ieee,
    PreserveSign,
    PositiveZero,
    /// Any of the others, as chosen at run time.
    Dynamic,
}

/// How `function` treats subnormal inputs, and then outputs.
pub fn denormal_mode(
    m: &Module,
    function: Option<Function>,
    kind: FloatKind,
) -> (Denormals, Denormals) {
    let Some(function) = function else { return (Denormals::Dynamic, Denormals::Dynamic) };
    let specific = (kind == FloatKind::Float)
        .then(|| m.function_string_attr(function, "denormal-fp-math-f32"));
    let text = specific.flatten().or_else(|| m.function_string_attr(function, "denormal-fp-math"));
    let mut modes = text.unwrap_or_default().split(|&byte| byte == b',').map(|word| match word {
        b"preserve-sign" => Denormals::PreserveSign,
        b"positive-zero" => Denormals::PositiveZero,
        b"dynamic" => Denormals::Dynamic,
        _ => Denormals::Ieee,
    });
    let output = modes.next().unwrap_or(Denormals::Ieee);
    (modes.next().unwrap_or(output), output)
}

pub fn class_of(value: ApFloat) -> FpClass {
    let class = match () {
        () if value.is_signaling() => return FpClass::SIGNALING_NAN,
        () if value.is_nan() => return FpClass::QUIET_NAN,
        () if value.is_infinite() => FpClass::INF,
        () if value.is_zero() => FpClass::ZERO,
        () if value.is_denormal() => FpClass::SUBNORMAL,
        () => FpClass::NORMAL,
    };
    class & if value.is_negative() { FpClass::NEGATIVE } else { FpClass::POSITIVE }
}

/// The classes of the negations of values of `classes`.
pub fn negated_classes(classes: FpClass) -> FpClass {
    let mirrored = (classes - FpClass::NAN).bits().reverse_bits() >> 4;
    FpClass::from_bits_truncate(mirrored) | (classes & FpClass::NAN)
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct KnownFpClass {
    pub classes: FpClass,
    /// Whether the sign bit is set, NaNs included.
    pub sign: Option<bool>,
}

impl KnownFpClass {
    pub const UNKNOWN: Self = Self { classes: FpClass::all(), sign: None };

    pub fn is_never(self, classes: FpClass) -> bool {
        !self.classes.intersects(classes)
    }

    pub fn is_always(self, classes: FpClass) -> bool {
        classes.contains(self.classes)
    }

    pub fn is_never_nan(self) -> bool {
        self.is_never(FpClass::NAN)
    }

    pub fn is_never_infinite(self) -> bool {
        self.is_never(FpClass::INF)
    }

    /// Whether it is a NaN, a zero of either sign, or positive.
    pub fn is_never_below_zero(self) -> bool {
        self.is_never(BELOW_ZERO)
    }

    pub fn is_never_above_zero(self) -> bool {
        self.is_never(ABOVE_ZERO)
    }

    fn without(mut self, classes: FpClass) -> Self {
        self.classes -= classes;
        if self.is_never_nan() && self.sign.is_none() {
            let halves = [(FpClass::NEGATIVE, false), (FpClass::POSITIVE, true)];
            self.sign = halves.into_iter().find(|half| self.is_never(half.0)).map(|half| half.1);
        }
        self
    }

    fn without_if(self, condition: bool, classes: FpClass) -> Self {
        if condition { self.without(classes) } else { self }
    }

    /// Rules out each of `groups` that `source` rules out.
    fn like(self, source: Self, groups: &[FpClass]) -> Self {
        groups.iter().fold(self, |known, &group| known.without_if(source.is_never(group), group))
    }

    pub fn or(self, other: Self) -> Self {
        Self {
            classes: self.classes | other.classes,
            sign: self.sign.filter(|_| self.sign == other.sign),
        }
    }

    /// What the signs of its operands tell of a product or a quotient.
    fn signs_of_product(a: Self, b: Self) -> Self {
        let plus = |x: Self| x.is_never(FpClass::NEGATIVE);
        let minus = |x: Self| x.is_never(FpClass::POSITIVE);
        Self::UNKNOWN
            .without_if((plus(a) && plus(b)) || (minus(a) && minus(b)), FpClass::NEGATIVE)
            .without_if((plus(a) && minus(b)) || (minus(a) && plus(b)), FpClass::POSITIVE)
    }

    /// A product with a zero is a zero, and one with an infinity is an infinity, or else a NaN.
    fn with_factor(self, factor: Self) -> Self {
        [FpClass::ZERO | FpClass::NAN, FpClass::INF | FpClass::NAN]
            .into_iter()
            .fold(self, |known, kept| known.without_if(factor.is_always(kept), kept.complement()))
    }

    /// Asks for no more cases once nothing is left to know.
    fn any_of(mut cases: impl Iterator<Item = Self>) -> Option<Self> {
        let mut known = cases.next()?;
        while known != Self::UNKNOWN
            && let Some(next) = cases.next()
        {
            known = known.or(next);
        }
        Some(known)
    }

    /// With the NaNs that its signalling ones may be turned into.
    fn with_quiet_nans(mut self) -> Self {
        self.classes.set(FpClass::QUIET_NAN, !self.is_never_nan());
        self
    }

    pub fn negated(self) -> Self {
        Self { classes: negated_classes(self.classes), sign: self.sign.map(|sign| !sign) }
    }

    pub fn with_sign(self, sign: Option<bool>) -> Self {
        Self { classes: self.or(self.negated()).classes, sign: None }.knowing_sign(sign)
    }

    fn knowing_sign(self, sign: Option<bool>) -> Self {
        let Some(negative) = sign else { return self };
        Self { sign, ..self }.without(if negative { FpClass::POSITIVE } else { FpClass::NEGATIVE })
    }

    /// With the zeros that its subnormals may be flushed to.
    fn flushed(mut self, mode: Denormals) -> Self {
        use Denormals::*;
        let [negative, positive] =
            [FpClass::NEG_SUBNORMAL, FpClass::POS_SUBNORMAL].map(|class| !self.is_never(class));
        if negative && matches!(mode, PreserveSign | Dynamic) {
            self.classes |= FpClass::NEG_ZERO;
        }
        if (positive && mode != Ieee) || (negative && matches!(mode, PositiveZero | Dynamic)) {
            self.classes |= FpClass::POS_ZERO;
            self.sign = self.sign.filter(|negative| !negative);
        }
        self
    }
}

impl Facts<'_> {
    /// For a vector, the classes of all lanes together.
    pub fn fp_class(self, value: Value) -> KnownFpClass {
        self.fp_class_in(value, Lanes::ALL)
    }

    /// As seen by a user with these fast-math flags.
    pub fn fp_class_under(self, value: Value, flags: Flags) -> KnownFpClass {
        self.fp_class(value).without(excluded_by(flags))
    }

    fn fp_class_in(self, value: Value, lanes: Lanes) -> KnownFpClass {
        if let Some(float) = self.float_or_splat(value) {
            return KnownFpClass { classes: class_of(float), sign: Some(float.is_negative()) };
        }
        if self.is_poison(value) {
            return KnownFpClass { classes: FpClass::empty(), sign: Some(false) };
        }
        let computed = match lanes.sources(self.m, value) {
            _ if self.is_too_deep() && !value.is_constant() => None,
            Some(sources) => KnownFpClass::any_of(
                sources.iter().map(|&(source, lanes)| self.deeper().fp_class_in(source, lanes)),
            ),
            None => self.deeper().fp_class_of_operation(value, lanes),
        };
        let declared = value_attrs(self.m, value)
            .fold(excluded_by(self.flags(value)), |all, attrs| all | attrs.no_fp_class());
        let known = computed.unwrap_or(KnownFpClass::UNKNOWN).without(declared);
        self.known_conditions(value).fold(known, |known, (condition, holds)| {
            self.tested_class(value, condition, holds, known)
        })
    }

    fn function(&self, value: Value) -> Option<Function> {
        self.function_of(value).or_else(|| self.function_of(self.query.context?))
    }

    /// Narrows `known` by `condition` being `holds`.
    fn tested_class(
        self,
        value: Value,
        condition: Value,
        holds: bool,
        known: KnownFpClass,
    ) -> KnownFpClass {
        let keeping = |classes: FpClass| known.without(classes.complement());
        if let Some((predicate, left, right)) = self.as_fcmp(condition) {
            if left != value && !is!(self, left, fabs(&value)) {
                return known;
            }
            let test = classes_implied(
                self.m,
                self.function(value),
                predicate,
                (left, right),
                left != value,
            );
            return test
                .map_or(known, |test| keeping(if holds { test.if_true } else { test.if_false }));
        }
        if let Some(mask) = find!(self, condition, call(IS_FPCLASS, &value, int(mask)) => mask) {
            let classes = FpClass::from_bits_truncate(mask.low_u64() as u16);
            return keeping(if holds { classes } else { classes.complement() });
        }
        if let Some((predicate, bits, bound)) = self.as_icmp_with_int(condition)
            && is!(self, bits, bitcast(&value))
            && self.width(bits) == self.width(value)
        {
            return known
                .knowing_sign(sign_test(predicate, &bound).map(|negative| negative == holds));
        }
        match (self.as_logical(condition), find!(self, condition, not(x) => x)) {
            _ if self.is_too_deep() => known,
            (Some((op, a, b)), _) if holds == (op == BinOp::And) => [a, b]
                .into_iter()
                .fold(known, |known, part| self.deeper().tested_class(value, part, holds, known)),
            (_, Some(inner)) => self.deeper().tested_class(value, inner, !holds, known),
            _ => known,
        }
    }

    fn fp_class_of_operation(self, value: Value, lanes: Lanes) -> Option<KnownFpClass> {
        let operand = |index| self.fp_class_in(self.operand(value, index), lanes);
        Some(match self.op(value)? {
            Op::FNeg => operand(0).negated(),
            Op::Select => {
                let arm = |index, taken| {
                    self.tested_class(
                        self.operand(value, index),
                        self.operand(value, 0),
                        taken,
                        operand(index),
                    )
                };
                KnownFpClass::any_of([1, 2].into_iter().map(|index| arm(index, index == 1)))?
            }
            Op::Phi if self.depth <= MAX_DEPTH - 2 => {
                let entries = self.loop_free_incoming(value.as_inst()?);
                KnownFpClass::any_of(entries.map(|(entry, from, _)| {
                    self.at_end_of(from).at_depth(MAX_DEPTH - 2).fp_class_in(entry, lanes)
                }))?
            }
            Op::Binary(op) => self.fp_class_of_binary(value, op, operand(0), operand(1))?,
            Op::Cast(op) => self.fp_class_of_cast(value, op, lanes)?,
            Op::Call(_) => self.fp_class_of_intrinsic(value, &operand)?,
            Op::ExtractValue(_) => match find!(self, self.operand(value, 0), call(FREXP, x) => x) {
                Some(x) => {
                    let groups = [
                        FpClass::NAN,
                        FpClass::SIGNALING_NAN,
                        FpClass::NEGATIVE,
                        FpClass::POSITIVE,
                        FpClass::NEG_ZERO,
                        FpClass::POS_ZERO,
                        FpClass::NEG_INF,
                        FpClass::POS_INF,
                    ];
                    KnownFpClass::UNKNOWN.without(FpClass::SUBNORMAL).like(
                        self.fp_class_in(x, lanes).flushed(self.denormals_of(value)?.0),
                        &groups,
                    )
                }
                None => operand(0),
            },
            _ => return None,
        })
    }

    fn denormals_of(&self, value: Value) -> Option<(Denormals, Denormals)> {
        Some(denormal_mode(
            self.m,
            self.function(value),
            self.float_kind(self.scalar_type(self.ty(value)))?,
        ))
    }

    fn fp_class_of_binary(
        self,
        value: Value,
        op: BinOp,
        a: KnownFpClass,
        b: KnownFpClass,
    ) -> Option<KnownFpClass> {
        let (input, output) = self.denormals_of(value)?;
        let (a, b) = (a.flushed(input), b.flushed(input));
        let is_same = self.operand(value, 0) == self.operand(value, 1);
        let is_equal = || is_same && self.is_never_undef(self.operand(value, 0));
        let numbers = a.is_never_nan() && b.is_never_nan();
        let finite = a.is_never_infinite() || b.is_never_infinite();
        let no_zero = |x: KnownFpClass| x.is_never(FpClass::ZERO);
        let known = KnownFpClass::UNKNOWN;
        Some(match op {
            BinOp::FAdd | BinOp::FSub => {
                let b = if op == BinOp::FSub { b.negated() } else { b };
                let meets = |ours, theirs| !a.is_never(ours) && !b.is_never(theirs);
                let cancels_infinities = !(is_same && op == BinOp::FAdd)
                    && (meets(FpClass::POS_INF, FpClass::NEG_INF)
                        || meets(FpClass::NEG_INF, FpClass::POS_INF));
                let keeps_zero_sign = matches!(output, Denormals::Ieee | Denormals::PositiveZero);
                known
                    .without_if(numbers && !cancels_infinities, FpClass::NAN)
                    .without_if(
                        op == BinOp::FAdd && a.is_never_below_zero() && b.is_never_below_zero(),
                        BELOW_ZERO,
                    )
                    .without_if(
                        op == BinOp::FAdd && a.is_never_above_zero() && b.is_never_above_zero(),
                        ABOVE_ZERO,
                    )
                    .without_if(
                        keeps_zero_sign
                            && (a.is_never(FpClass::NEG_ZERO) || b.is_never(FpClass::NEG_ZERO)),
                        FpClass::NEG_ZERO,
                    )
            }
            BinOp::FMul if is_same => {
                known.without(FpClass::NEGATIVE).like(a, &[FpClass::NAN]).with_factor(a)
            }
            BinOp::FMul => {
                let defined =
                    (a.is_never_infinite() || no_zero(b)) && (b.is_never_infinite() || no_zero(a));
                // Such a factor lifts even the least subnormal number among the normal ones.
                let is_large = |factor: ApFloat| {
                    let digits = factor.kind().precision() as i32 - 1;
                    factor.ilogb().is_some_and(|exponent| exponent >= digits)
                };
                let lifts = self.float_or_splat(self.operand(value, 1)).is_some_and(is_large);
                KnownFpClass::signs_of_product(a, b)
                    .with_factor(a)
                    .with_factor(b)
                    .without_if(lifts, FpClass::SUBNORMAL)
                    .without_if(numbers && defined, FpClass::NAN)
            }
            BinOp::FDiv if is_equal() => known
                .without((FpClass::NAN | FpClass::POS_NORMAL).complement())
                .without_if(numbers && finite && no_zero(a), FpClass::NAN)
                .like(a, &[FpClass::SIGNALING_NAN]),
            // LLVM does not look at the dividend unless the divisor gives it something to go on.
            BinOp::FDiv
                if ![FpClass::NAN, FpClass::NEGATIVE, FpClass::POSITIVE]
                    .into_iter()
                    .any(|classes| b.is_never(classes)) =>
            {
                known
            }
            BinOp::FDiv => KnownFpClass::signs_of_product(a, b)
                .without_if(a.is_always(FpClass::ZERO), NONZERO_FINITE | FpClass::INF)
                .without_if(b.is_always(FpClass::ZERO), NONZERO_FINITE | FpClass::ZERO)
                .without_if(numbers && finite && (no_zero(a) || no_zero(b)), FpClass::NAN),
            BinOp::FRem if is_equal() => known.without((FpClass::NAN | FpClass::ZERO).complement()),
            _ => known
                .without_if(numbers && a.is_never_infinite() && no_zero(b), FpClass::NAN)
                .like(a, &[BELOW_ZERO, ABOVE_ZERO, FpClass::NEGATIVE, FpClass::POSITIVE]),
        })
    }

    fn fp_class_of_cast(self, cast: Value, op: CastOp, lanes: Lanes) -> Option<KnownFpClass> {
        let (source, known) = (self.operand(cast, 0), KnownFpClass::UNKNOWN);
        let kind = self.float_kind(self.scalar_type(self.ty(cast)))?;
        Some(match op {
            CastOp::FPExt => {
                let mut known = self.fp_class_in(source, lanes);
                if self.float_kind(self.scalar_type(self.ty(source)))?.min_exponent()
                    > kind.min_exponent()
                {
                    for half in [FpClass::POSITIVE, FpClass::NEGATIVE] {
                        if !known.is_never(FpClass::SUBNORMAL & half) {
                            known.classes = (known.classes - (FpClass::SUBNORMAL & half))
                                | (FpClass::NORMAL & half);
                        }
                    }
                }
                KnownFpClass { sign: known.sign.filter(|_| known.is_never_nan()), ..known }
            }
            CastOp::FPTrunc => {
                known.like(self.fp_class_in(source, lanes), &[BELOW_ZERO, FpClass::NAN])
            }
            CastOp::SIToFP | CastOp::UIToFP => {
                let magnitude = self.width(source) - u32::from(op == CastOp::SIToFP);
                known
                    .without(FpClass::NAN | FpClass::SUBNORMAL | FpClass::NEG_ZERO)
                    .without_if(op == CastOp::UIToFP, FpClass::NEGATIVE)
                    .without_if(kind.max_exponent().unsigned_abs() >= magnitude, FpClass::INF)
            }
            CastOp::BitCast
                if self.is_int_like(self.ty(source))
                    && self.width(source) == kind.bits()
                    && kind.bits() <= 64 =>
            {
                let bits = self.bits_in(source, lanes);
                let exponent = ApFloat::infinity(kind).to_bits();
                let [least, most] = [bits.min(), bits.max()]
                    .map(|end| ApFloat::from_bits(kind, end.low_u128()).abs());
                let may_be_infinite =
                    exponent & !most.to_bits() == 0 && least.to_bits() & !exponent == 0;
                known
                    .knowing_sign(bits.sign())
                    .without_if(!most.is_nan(), FpClass::NAN)
                    .without_if(!may_be_infinite, FpClass::INF)
                    .without_if(!least.is_zero(), FpClass::ZERO)
                    .without_if(least.is_nan(), FpClass::NAN.complement())
            }
            _ => return None,
        })
    }
}

fn excluded_by(flags: Flags) -> FpClass {
    let if_flagged = |flag, classes| if flags.contains(flag) { classes } else { FpClass::empty() };
    if_flagged(Flags::NNAN, FpClass::NAN) | if_flagged(Flags::NINF, FpClass::INF)
}
