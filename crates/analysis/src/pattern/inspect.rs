//! Taking values apart one level at a time.

use wavepass_ir::{
    ApFloat, ApInt, BinOp, CastOp, Constant, Flags, FloatPredicate, IntPredicate, Intrinsic,
    Module, Op, Value,
};

use super::view;

/// An integer minimum or maximum.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum MinMax {
    UMin,
    UMax,
    SMin,
    SMax,
}

impl MinMax {
    const ALL: [MinMax; 4] = [Self::UMin, Self::UMax, Self::SMin, Self::SMax];

    pub fn of_intrinsic(intrinsic: Intrinsic) -> Option<MinMax> {
        match intrinsic {
            Intrinsic::UMIN => Some(Self::UMin),
            Intrinsic::UMAX => Some(Self::UMax),
            Intrinsic::SMIN => Some(Self::SMin),
            Intrinsic::SMAX => Some(Self::SMax),
            _ => None,
        }
    }

    /// What `a predicate b ? a : b` computes.
    pub fn of_predicate(predicate: IntPredicate) -> Option<MinMax> {
        let strict = [predicate, predicate.flip_strictness()];
        Self::ALL.into_iter().find(|kind| strict.contains(&kind.predicate()))
    }

    pub fn intrinsic(self) -> Intrinsic {
        [Intrinsic::UMIN, Intrinsic::UMAX, Intrinsic::SMIN, Intrinsic::SMAX][self as usize]
    }

    /// The strict test that picks the first operand.
    pub fn predicate(self) -> IntPredicate {
        [IntPredicate::Ult, IntPredicate::Ugt, IntPredicate::Slt, IntPredicate::Sgt][self as usize]
    }

    pub fn inverse(self) -> MinMax {
        Self::ALL[self as usize ^ 1]
    }

    pub fn flip_signedness(self) -> MinMax {
        Self::ALL[self as usize ^ 2]
    }

    pub fn is_signed(self) -> bool {
        self.predicate().is_signed()
    }

    /// The value that always wins.
    pub fn limit(self, bits: u32) -> ApInt {
        [ApInt::zero, ApInt::all_ones, ApInt::signed_min, ApInt::signed_max][self as usize](bits)
    }

    pub fn pick(self, a: &ApInt, b: &ApInt) -> ApInt {
        if self.predicate().holds(a, b) { a } else { b }.clone()
    }
}

/// Views of a value as one operation or as a kind of constant.
pub trait Inspect {
    fn module(&self) -> &Module;

    /// The width of an integer or a pointer, or of each lane.
    #[inline]
    fn width(&self, value: Value) -> u32 {
        let m = self.module();
        if let Some(bits) = m.int_bits(m.ty(value)) {
            return bits;
        }
        let ty = m.scalar_type(m.ty(value));
        m.address_space(ty).map_or(m.scalar_bits(ty), |space| m.data_layout.pointer_bits(space))
    }

    fn has_flags(&self, value: Value, flags: Flags) -> bool {
        self.module().flags(value).contains(flags)
    }

    /// Whether one of two values goes when its one user does.
    fn either_is_sole(&self, a: Value, b: Value) -> bool {
        self.module().has_one_use(a) || self.module().has_one_use(b)
    }

    fn has_two_uses(&self, value: Value) -> bool {
        self.module().uses(value).take(3).count() == 2
    }

    /// The flags of a sum, where a disjoint `or` wraps in neither way.
    fn sum_flags(&self, sum: Value) -> Flags {
        let flags = self.module().flags(sum);
        if flags.contains(Flags::DISJOINT) { Flags::NUW | Flags::NSW } else { flags }
    }

    /// The first two operands.
    #[inline]
    fn pair(&self, value: Value) -> (Value, Value) {
        let operands = self.module().operands(value);
        (operands[0], operands[1])
    }

    #[inline]
    fn is_binary(&self, value: Value, op: BinOp) -> bool {
        self.as_binary(value).is_some_and(|(found, ..)| found == op)
    }

    #[inline]
    fn as_binary(&self, value: Value) -> Option<(BinOp, Value, Value)> {
        let (op, [left, right]) = view::binary(self.module(), value)?;
        Some((op, left, right))
    }

    fn as_cast(&self, value: Value) -> Option<(CastOp, Value)> {
        view::cast(self.module(), value).map(|(op, [source])| (op, source))
    }

    /// The operand of `value` if it is that cast, and otherwise `value`.
    fn before_cast(&self, value: Value, op: CastOp) -> Value {
        self.as_cast(value).filter(|&(found, _)| found == op).map_or(value, |(_, x)| x)
    }

    fn as_icmp(&self, value: Value) -> Option<(IntPredicate, Value, Value)> {
        view::icmp(self.module(), value).map(|(predicate, [left, right])| (predicate, left, right))
    }

    /// A comparison with an integer on its right.
    fn as_icmp_with_int(&self, value: Value) -> Option<(IntPredicate, Value, ApInt)> {
        let (predicate, left, right) = self.as_icmp(value)?;
        Some((predicate, left, self.module().int_or_splat(right)?))
    }

    fn as_fcmp(&self, value: Value) -> Option<(FloatPredicate, Value, Value)> {
        view::fcmp(self.module(), value).map(|(predicate, [left, right])| (predicate, left, right))
    }

    fn is_compare(&self, value: Value) -> bool {
        matches!(self.module().op(value), Some(Op::ICmp(_) | Op::FCmp(_)))
    }

    fn as_select(&self, value: Value) -> Option<(Value, Value, Value)> {
        view::select(self.module(), value).map(|((), operands)| operands.into())
    }

    fn as_shuffle(&self, value: Value) -> Option<(Value, Value, &[u32])> {
        let Op::ShuffleVector(mask) = self.module().op(value)? else { return None };
        let (left, right) = self.pair(value);
        Some((left, right, &self.module()[mask]))
    }

    /// The operand of `fneg`, or of a subtraction from zero that does the same.
    fn as_fneg(&self, value: Value) -> Option<Value> {
        match self.module().op(value)? {
            Op::FNeg => Some(self.module().operand(value, 0)),
            Op::Binary(BinOp::FSub) => {
                let (zero, operand) = self.pair(value);
                let any_sign = self.has_flags(value, Flags::NSZ);
                self.every_float(zero, &|x| x.is_zero() && (any_sign || x.is_negative()))
                    .then_some(operand)
            }
            _ => None,
        }
    }

    /// `and` or `or` of booleans, or the `select` that does the same without spreading poison.
    fn as_logical(&self, value: Value) -> Option<(BinOp, Value, Value)> {
        let m = self.module();
        if value.as_inst().is_none() || !m.is_bool_like(m.ty(value)) {
            return None;
        }
        let Some((condition, yes, no)) = self.as_select(value) else {
            return self.as_binary(value).filter(|(op, ..)| matches!(op, BinOp::And | BinOp::Or));
        };
        match m.ty(condition) == m.ty(value) {
            true if m.is_null(no) => Some((BinOp::And, condition, yes)),
            true if m.is_all_ones(yes) => Some((BinOp::Or, condition, no)),
            _ => None,
        }
    }

    /// A call of a minimum or maximum intrinsic.
    fn as_min_max_call(&self, value: Value) -> Option<(MinMax, Value, Value)> {
        let kind = MinMax::of_intrinsic(self.module().called_intrinsic(value)?)?;
        let (left, right) = self.pair(value);
        Some((kind, left, right))
    }

    /// The same, or the `select` of the operands of its own comparison.
    fn as_min_max(&self, value: Value) -> Option<(MinMax, Value, Value)> {
        let Some((condition, yes, no)) = self.as_select(value) else {
            return self.as_min_max_call(value);
        };
        let (predicate, left, right) = self.as_icmp(condition)?;
        let kind = MinMax::of_predicate(predicate)?;
        match (yes, no) {
            arms if arms == (left, right) => Some((kind, left, right)),
            arms if arms == (right, left) => Some((kind.inverse(), left, right)),
            _ => None,
        }
    }

    /// Whether a constant passes `test` in each lane that is not poison, and has such a lane.
    ///
    /// A `false` says nothing of any one lane. To rule a value out, test that every lane differs.
    fn every_lane(&self, value: Value, test: &dyn Fn(Value) -> bool) -> bool {
        let m = self.module();
        match m.constant(value) {
            None => false,
            Some(Constant::Aggregate) if m.is_vector(m.ty(value)) => {
                m.operands(value).iter().all(|&lane| m.is_poison(lane) || test(lane))
            }
            Some(_) => test(value),
        }
    }

    fn every_int(&self, value: Value, test: &dyn Fn(&ApInt) -> bool) -> bool {
        self.every_lane(value, &|lane| self.module().int_or_splat(lane).is_some_and(|x| test(&x)))
    }

    fn every_int_below(&self, value: Value, limit: u32) -> bool {
        self.every_int(value, &|lane| lane.to_u32().is_some_and(|lane| lane < limit))
    }

    fn every_float(&self, value: Value, test: &dyn Fn(ApFloat) -> bool) -> bool {
        self.every_lane(value, &|lane| self.module().float_or_splat(lane).is_some_and(test))
    }

    /// The constant that all lanes but the poison ones hold; otherwise `value` itself.
    fn without_poison_lanes(&self, value: Value) -> Value {
        let m = self.module();
        if m.constant(value) != Some(&Constant::Aggregate) {
            return value;
        }
        let first = m.operands(value).iter().copied().find(|&lane| !m.is_poison(lane));
        first.filter(|&first| self.every_lane(value, &|lane| lane == first)).unwrap_or(value)
    }

    fn int_allowing_poison(&self, value: Value) -> Option<ApInt> {
        self.module().int_or_splat(self.without_poison_lanes(value))
    }

    fn float_allowing_poison(&self, value: Value) -> Option<ApFloat> {
        self.module().float_or_splat(self.without_poison_lanes(value))
    }

    fn is_zero(&self, value: Value) -> bool {
        self.module().is_null(value) || self.every_int(value, &ApInt::is_zero)
    }

    fn is_one(&self, value: Value) -> bool {
        self.every_int(value, &ApInt::is_one)
    }

    fn is_ones(&self, value: Value) -> bool {
        self.every_int(value, &ApInt::is_all_ones)
    }

    /// Undef, poison, or an aggregate of the two.
    fn is_undef_like(&self, value: Value) -> bool {
        let m = self.module();
        match m.constant(value) {
            Some(Constant::Aggregate) => m.operands(value).iter().all(|&x| self.is_undef_like(x)),
            _ => m.is_undef_or_poison(value),
        }
    }

    /// Whether a constant, or one of its lanes, is undef or poison.
    fn has_undefined_lane(&self, value: Value) -> bool {
        self.module().any_lane(value, Module::is_undef_or_poison)
    }

    /// A constant that is no expression and has none among its lanes.
    fn is_immediate(&self, value: Value) -> bool {
        value.is_constant() && !self.module().any_lane(value, Module::is_const_expr)
    }
}

impl Inspect for Module {
    #[inline]
    fn module(&self) -> &Module {
        self
    }
}
