//! The ranges of the results of operations on ranges.

use wavepass_ir::{ApInt, Arrange, BinOp, CastOp, Flags, Intrinsic};

use super::{ConstantRange, Prefer};
use crate::pattern::MinMax;

/// Whether an operation leaves the range of its type.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Overflow {
    Never,
    Maybe,
    AlwaysLow,
    AlwaysHigh,
}

type Step = fn(&ApInt, &ApInt) -> ApInt;

impl ConstantRange {
    pub fn cast(&self, op: CastOp, bits: u32) -> Self {
        match op {
            _ if self.is_empty() => Self::empty(bits),
            CastOp::ZExt => Self::inclusive(self.umin().zext(bits), self.umax().zext(bits)),
            CastOp::SExt => Self::inclusive(self.smin().sext(bits), self.smax().sext(bits)),
            CastOp::Trunc if !self.is_full() && self.size().active_bits() <= bits => {
                Self::new(self.lower.trunc(bits), self.upper.trunc(bits))
            }
            CastOp::BitCast if bits == self.bits() => self.clone(),
            _ => Self::full(bits),
        }
    }

    /// Any integer operation, given that it keeps the promises of `flags`.
    pub fn binary(&self, op: BinOp, flags: Flags, other: &Self) -> Self {
        let bits = self.bits();
        let divides_by_zero = op.is_int_div_rem() && other.umax().is_zero();
        if self.is_empty() || other.is_empty() || divides_by_zero {
            return Self::empty(bits);
        }
        match op {
            BinOp::Add | BinOp::Sub => self.add_or_sub(op, flags, other, Prefer::Smallest),
            BinOp::Mul => self.mul_without_wrap(flags, other),
            BinOp::UDiv => {
                let least =
                    other.intersect_preferring(&Self::non_zero(bits), Prefer::Unsigned).umin();
                let least = least.umax(&ApInt::one(bits));
                Self::inclusive(self.umin().udiv(&other.umax()), self.umax().udiv(&least))
            }
            BinOp::SDiv => self.sdiv(other),
            BinOp::URem | BinOp::SRem => self.rem(op, other),
            BinOp::Shl => self.shl_without_wrap(flags, other),
            BinOp::LShr => {
                let (least, most) = other.shift_amounts();
                Self::inclusive(self.umin().lshr(most), self.umax().lshr(least))
            }
            BinOp::AShr => {
                let (least, most) = other.shift_amounts();
                let (low, high) = (self.smin(), self.smax());
                let first = low.ashr(least).smin(&low.ashr(most));
                Self::inclusive(first, high.ashr(least).smax(&high.ashr(most)))
            }
            BinOp::And => self.and(other),
            BinOp::Or => self.not().and(&other.not()).not(),
            BinOp::Xor => self.xor(other),
            _ => Self::full(bits),
        }
    }

    /// The `x` for which `x op constant` does not wrap, for `add`, `sub` and `mul`.
    pub fn without_wrap(op: BinOp, signed: bool, constant: &ApInt) -> Self {
        let bits = constant.bits();
        let least = if signed { ApInt::signed_min(bits) } else { ApInt::zero(bits) };
        let (most, is_negative) = (least.not(), signed && constant.is_negative());
        let undo: Step = match op {
            _ if constant.is_zero() => return Self::full(bits),
            BinOp::Add => ApInt::sub,
            BinOp::Sub => ApInt::add,
            _ if !signed => return Self::inclusive(least, most.udiv(constant)),
            _ if constant.is_all_ones() => return Self::inclusive(most.neg(), most),
            _ if is_negative => return Self::inclusive(most.sdiv(constant), least.sdiv(constant)),
            _ => return Self::inclusive(least.sdiv(constant), most.sdiv(constant)),
        };
        match (op == BinOp::Add) != is_negative {
            true => Self::inclusive(least, undo(&most, constant)),
            false => Self::inclusive(undo(&least, constant), most),
        }
    }

    pub fn non_zero(bits: u32) -> Self {
        Self::from(ApInt::zero(bits)).inverse()
    }

    fn non_negative(bits: u32) -> Self {
        Self::new(ApInt::zero(bits), ApInt::signed_min(bits))
    }

    fn not(&self) -> Self {
        if self.lower == self.upper {
            self.clone()
        } else {
            Self::new(self.upper.neg(), self.lower.neg())
        }
    }

    fn shift_amounts(&self) -> (u32, u32) {
        let limit = u64::from(self.bits());
        (self.umin().limited(limit) as u32, self.umax().limited(limit) as u32)
    }

    pub(crate) fn add_or_sub(&self, op: BinOp, flags: Flags, other: &Self, prefer: Prefer) -> Self {
        let bits = self.bits();
        if self.is_empty() || other.is_empty() {
            return Self::empty(bits);
        }
        if self.is_full() && other.is_full() {
            return Self::full(bits);
        }
        let is_add = op == BinOp::Add;
        let first =
            if is_add { self.lower.add(&other.lower) } else { self.lower.sub(&other.last()) };
        let (extent, too_wide) = self.size().add_i64(-1).uadd_overflow(&other.size().add_i64(-1));
        let mut result = if too_wide {
            Self::full(bits)
        } else {
            Self::inclusive(first.clone(), first.add(&extent))
        };
        if flags.contains(Flags::NSW) {
            result = result.intersect_preferring(&self.saturating(op, true, other), prefer);
        }
        if flags.contains(Flags::NUW) {
            if !is_add && self.umax().ult(&other.umin()) {
                return Self::empty(bits);
            }
            result = result.intersect_preferring(&self.saturating(op, false, other), prefer);
        }
        result
    }

    fn saturating(&self, op: BinOp, signed: bool, other: &Self) -> Self {
        let bounds = |x: &Self| if signed { (x.smin(), x.smax()) } else { (x.umin(), x.umax()) };
        let step: Step = match (op, signed) {
            (BinOp::Add, true) => ApInt::sadd_saturating,
            (BinOp::Add, false) => ApInt::uadd_saturating,
            (BinOp::Sub, true) => ApInt::ssub_saturating,
            (BinOp::Sub, false) => ApInt::usub_saturating,
            (_, true) => ApInt::smul_saturating,
            (_, false) => ApInt::umul_saturating,
        };
        Self::corners(bounds(self), bounds(other), signed, step)
    }

    /// The hull of an operation that is monotonic in each operand.
    fn corners(a: (ApInt, ApInt), b: (ApInt, ApInt), signed: bool, step: Step) -> Self {
        let mut corners = [step(&a.0, &b.0), step(&a.0, &b.1), step(&a.1, &b.0), step(&a.1, &b.1)];
        corners.arrange_by(if signed { ApInt::cmp_signed } else { ApInt::cmp_unsigned });
        let [first, .., last] = corners;
        Self::inclusive(first, last)
    }

    fn mul(&self, other: &Self) -> Self {
        let bits = self.bits();
        for (factor, rest) in [(self, other), (other, self)] {
            match factor.single() {
                Some(factor) if factor.is_one() => return rest.clone(),
                Some(factor) if factor.is_all_ones() => {
                    return rest.not().shifted(&ApInt::one(bits));
                }
                _ => {}
            }
        }
        let product = |extend: CastOp| {
            let (a, b) = (self.cast(extend, 2 * bits), other.cast(extend, 2 * bits));
            a.saturating(BinOp::Mul, extend == CastOp::SExt, &b).cast(CastOp::Trunc, bits)
        };
        let unsigned = product(CastOp::ZExt);
        if unsigned.is_all_non_negative() {
            return unsigned;
        }
        Prefer::Smallest.choose(unsigned, product(CastOp::SExt))
    }

    fn mul_without_wrap(&self, flags: Flags, other: &Self) -> Self {
        if self.is_full() && other.is_full() {
            return self.clone();
        }
        let mut result = self.mul(other);
        for (flag, signed) in [(Flags::NSW, true), (Flags::NUW, false)] {
            if flags.contains(flag) {
                result = result.intersect(&self.saturating(BinOp::Mul, signed, other));
            }
        }
        let grows = |x: &Self| x.smin().is_strictly_positive() && !x.smin().is_one();
        if flags.contains(Flags::NSW | Flags::NUW) && (grows(self) || grows(other)) {
            result = result.intersect(&Self::non_negative(self.bits()));
        }
        result
    }

    /// The bounds of the members above zero, and of those below it.
    fn by_sign(&self) -> impl Iterator<Item = (ApInt, ApInt)> {
        let negative = Self::non_negative(self.bits()).inverse();
        let positive = Self::non_zero(self.bits()).intersect(&negative.inverse());
        let parts = [positive, negative].map(|half| self.exact_intersection(&half).unwrap_or(half));
        parts.into_iter().filter(|part| !part.is_empty()).map(|part| (part.smin(), part.smax()))
    }

    fn sdiv(&self, other: &Self) -> Self {
        let bits = self.bits();
        let quotient: Step = |a, b| match a.sdiv_overflow(b) {
            (_, true) => ApInt::signed_max(a.bits()),
            (quotient, _) => quotient,
        };
        let mut result =
            if self.contains_zero() { ApInt::zero(bits).into() } else { Self::empty(bits) };
        for dividends in self.by_sign() {
            for divisors in other.by_sign() {
                let part = Self::corners(dividends.clone(), divisors, true, quotient);
                result = result.union_preferring(&part, Prefer::Signed);
            }
        }
        result
    }

    fn rem(&self, op: BinOp, other: &Self) -> Self {
        let zero = ApInt::zero(self.bits());
        if let (Some(a), Some(b)) = (self.single(), other.single()) {
            return if op == BinOp::URem { a.urem(b) } else { a.srem(b) }.into();
        }
        let divisors = if op == BinOp::URem { other.clone() } else { other.abs(false) };
        let magnitudes = if op == BinOp::URem { self.clone() } else { self.abs(false) };
        let one_sign = op == BinOp::URem || self.is_all_non_negative() || self.is_all_negative();
        if one_sign && magnitudes.umax().ult(&divisors.umin()) {
            return self.clone();
        }
        let most = divisors.umax().add_i64(-1);
        if op == BinOp::URem {
            return Self::inclusive(zero, self.umax().umin(&most));
        }
        // LLVM compares these unsigned, and so loses the bound if the divisor is 1 or -1.
        let first =
            if self.smin().is_negative() { self.smin().umax(&most.neg()) } else { zero.clone() };
        Self::inclusive(first, self.smax().smin(&most).smax(&zero))
    }

    fn shl(&self, other: &Self) -> Self {
        let bits = self.bits();
        let (min, max) = (self.umin(), self.umax());
        let (least, most) = other.shift_amounts();
        let is_too_long = other.umax().limited(u64::MAX) > bits.into();
        let multiples = Self::inclusive(ApInt::zero(bits), ApInt::all_ones(bits).shl(least));
        match other.single() {
            Some(_) if least >= bits => Self::empty(bits),
            Some(_) if least > min.xor(&max).leading_zeros() => multiples,
            Some(_) => Self::inclusive(min.shl(least), max.shl(least)),
            None if is_too_long => Self::full(bits),
            None if self.is_all_negative() && most <= min.leading_ones() => {
                Self::inclusive(min.shl(most), max.shl(least))
            }
            None if most > max.leading_zeros() => Self::full(bits),
            None => Self::inclusive(min.shl(least), max.shl(most)),
        }
    }

    /// `low..=high` shifted left, where the top `spare` bits must stay zero.
    fn shl_keeping(low: ApInt, high: ApInt, spare: u32, amounts: (u32, u32)) -> Self {
        let (bits, (least, most)) = (low.bits(), amounts);
        let room = |value: &ApInt| value.leading_zeros() - spare;
        if least >= bits || least > room(&low) {
            return Self::empty(bits);
        }
        let mut last =
            if least <= room(&high) { high.shl(most.min(room(&high))) } else { low.shl(least) };
        let beyond = least.max(room(&high) + 1);
        if beyond <= most.min(room(&low)) {
            last = last.umax(&ApInt::bits_set(bits, beyond, bits - spare));
        }
        Self::inclusive(low.shl(least), last)
    }

    fn shl_without_wrap(&self, flags: Flags, other: &Self) -> Self {
        let (bits, amounts) = (self.bits(), other.shift_amounts());
        let unsigned = || Self::shl_keeping(self.umin(), self.umax(), 0, amounts);
        if !flags.contains(Flags::NSW) {
            return if flags.contains(Flags::NUW) { unsigned() } else { self.shl(other) };
        }
        let (low, high, zero) = (self.smin(), self.smax(), ApInt::zero(bits));
        let mut result = Self::empty(bits);
        if !high.is_negative() {
            result = Self::shl_keeping(low.smax(&zero), high.clone(), 1, amounts);
        }
        if low.is_negative()
            && let (last, false) = high.smin(&zero.not()).sshl_overflow(amounts.0)
        {
            // Only a number nearer to zero can be shifted further than `low`, and may then be least.
            let (room, most_room) =
                (low.leading_ones() - 1, high.smin(&zero.not()).leading_ones() - 1);
            let first =
                low.sshl_saturating(amounts.1.min(if room < most_room { bits - 1 } else { room }));
            result = result.union_preferring(&Self::inclusive(first, last), Prefer::Signed);
        }
        if flags.contains(Flags::NUW) { result.intersect(&unsigned()) } else { result }
    }

    fn and(&self, other: &Self) -> Self {
        let bits = self.bits();
        let by_bits = Self::from_known_bits(&self.known_bits().and(&other.known_bits()), false);
        let mut first = ApInt::zero(bits);
        if ![self, other].iter().any(|x| x.is_full() || x.wraps()) {
            // Leading bits in which all four ends agree, then those that the other side always has.
            let differing = (self.lower.xor(&self.last())).or(&other.lower.xor(&other.last()));
            let agreed = differing.or(&self.lower.xor(&other.lower)).leading_zeros();
            for (a, b) in [(self, other), (other, self)] {
                let kept = b.lower.and(&b.last()).or(&ApInt::high_bits_set(bits, agreed));
                first = first.umax(&a.lower.and(&ApInt::high_bits_set(bits, kept.leading_ones())));
            }
        }
        by_bits.intersect(&Self::inclusive(first, self.umax().umin(&other.umax())))
    }

    fn xor(&self, other: &Self) -> Self {
        for (a, b) in [(self, other), (other, self)] {
            if b.single().is_some_and(ApInt::is_all_ones) {
                return a.not();
            }
        }
        let (left, right) = (self.known_bits(), other.known_bits());
        let result = Self::from_known_bits(&left.xor(&right), false);
        // Clearing bits that are known to be set is a subtraction.
        let difference =
            match (left.max().is_subset_of(&right.one), right.max().is_subset_of(&left.one)) {
                (true, _) => other.binary(BinOp::Sub, Flags::empty(), self),
                (_, true) => self.binary(BinOp::Sub, Flags::empty(), other),
                _ => return result,
            };
        result.intersect_preferring(&difference, Prefer::Unsigned)
    }

    pub fn min_max(&self, kind: MinMax, other: &Self) -> Self {
        let signed = kind.is_signed();
        let bounds = |x: &Self| if signed { (x.smin(), x.smax()) } else { (x.umin(), x.umax()) };
        let (a, b) = (bounds(self), bounds(other));
        let result = Self::inclusive(kind.pick(&a.0, &b.0), kind.pick(&a.1, &b.1));
        let prefer = if signed { Prefer::Signed } else { Prefer::Unsigned };
        match [self, other].iter().any(|x| if signed { x.wraps_signed() } else { x.wraps() }) {
            true => result.intersect_preferring(&self.union_preferring(other, prefer), prefer),
            false => result,
        }
    }

    pub fn abs(&self, min_is_poison: bool) -> Self {
        let bits = self.bits();
        let (mut low, high) = (self.smin(), self.smax());
        if min_is_poison && low.is_signed_min() {
            if high.is_signed_min() {
                return Self::empty(bits);
            }
            low = low.add_i64(1);
        }
        let nearest = self.lower.abs().umin(&self.last().abs());
        let first = if self.contains_zero() { ApInt::zero(bits) } else { nearest };
        Self::inclusive(first, low.abs().umax(&high.abs()))
    }

    /// The result of an intrinsic, if ranges model it.
    pub fn of_intrinsic(intrinsic: Intrinsic, args: &[Self]) -> Option<Self> {
        let (first, second) = (args.first()?, args.get(1));
        let flag = second.is_some_and(|flag| !flag.contains_zero());
        let result = match intrinsic {
            Intrinsic::UADD_SAT => first.saturating(BinOp::Add, false, second?),
            Intrinsic::SADD_SAT => first.saturating(BinOp::Add, true, second?),
            Intrinsic::USUB_SAT => first.saturating(BinOp::Sub, false, second?),
            Intrinsic::SSUB_SAT => first.saturating(BinOp::Sub, true, second?),
            Intrinsic::ABS => first.abs(flag),
            Intrinsic::CTLZ | Intrinsic::CTTZ | Intrinsic::CTPOP => first.count(intrinsic, flag),
            _ => first.min_max(MinMax::of_intrinsic(intrinsic)?, second?),
        };
        Some(if args.iter().any(Self::is_empty) { Self::empty(first.bits()) } else { result })
    }

    fn count(&self, intrinsic: Intrinsic, zero_is_poison: bool) -> Self {
        let bits = self.bits();
        if self.wraps() {
            let zero = ApInt::zero(bits);
            let [top, bottom] =
                [(&self.lower, &zero), (&zero, &self.upper)].map(|(lower, upper)| {
                    Self::new(lower.clone(), upper.clone()).count(intrinsic, zero_is_poison)
                });
            return top.union_preferring(&bottom, Prefer::Unsigned);
        }
        let (mut low, high) = (self.umin(), self.umax());
        if zero_is_poison && low.is_zero() {
            if high.is_zero() {
                return Self::empty(bits);
            }
            low = ApInt::one(bits);
        }
        let free = low.xor(&high).active_bits();
        let (least, most) = match intrinsic {
            Intrinsic::CTLZ => (high.leading_zeros(), low.leading_zeros()),
            Intrinsic::CTTZ if free == 0 => (low.trailing_zeros(), low.trailing_zeros()),
            Intrinsic::CTTZ => (0, low.trailing_zeros().max(free - 1)),
            _ => {
                let shared = low.lshr(free).count_ones();
                let (skips_none, skips_all) =
                    (low.trailing_zeros() < free, high.trailing_ones() < free);
                (shared + u32::from(skips_none), shared + free - u32::from(skips_all))
            }
        };
        Self::inclusive(ApInt::new(bits, least.into()), ApInt::new(bits, most.into()))
    }

    /// Whether `add`, `sub` or `mul` of members of the two ranges overflows.
    pub fn overflow(&self, op: BinOp, signed: bool, other: &Self) -> Overflow {
        if self.is_empty() || other.is_empty() {
            return Overflow::Maybe;
        }
        let bounds = |x: &Self| if signed { [x.smin(), x.smax()] } else { [x.umin(), x.umax()] };
        let corner = |a: &ApInt, b: &ApInt| {
            let (overflows, low) = match (op, signed) {
                (BinOp::Add, false) => (a.uadd_overflow(b).1, false),
                (BinOp::Sub, false) => (a.usub_overflow(b).1, true),
                (_, false) => (a.umul_overflow(b).1, false),
                (BinOp::Add, true) => (a.sadd_overflow(b).1, a.is_negative()),
                (BinOp::Sub, true) => (a.ssub_overflow(b).1, a.is_negative()),
                (_, true) => (a.smul_overflow(b).1, a.is_negative() != b.is_negative()),
            };
            match (overflows, low) {
                (false, _) => Overflow::Never,
                (true, true) => Overflow::AlwaysLow,
                (true, false) => Overflow::AlwaysHigh,
            }
        };
        let (a, b) = (bounds(self), bounds(other));
        let first = corner(&a[0], &b[0]);
        let agree = [(0, 1), (1, 0), (1, 1)].iter().all(|&(i, j)| corner(&a[i], &b[j]) == first);
        if agree { first } else { Overflow::Maybe }
    }
}
