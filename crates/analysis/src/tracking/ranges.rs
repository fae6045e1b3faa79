//! The range of an integer, from the constants in its own operation, and overflow checks.

use wavepass_ir::{
    ApInt, AttrKind, BinOp, CastOp, Flags, IntPredicate, Intrinsic, MdKind, Module, Op, Type, Value,
};

use super::{Facts, value_attrs};
use crate::pattern::{Inspect, MinMax, is};
use crate::{ConstantRange, Overflow, Prefer};

/// The range that attributes and metadata together give `value`.
pub fn declared_range(m: &Module, value: Value) -> Option<ConstantRange> {
    let both = attribute_range(m, value).into_iter().chain(metadata_range(m, value));
    both.reduce(|a, b| a.intersect(&b))
}

/// Most of LLVM's analyses read only one of the two, though the other may say more.
pub fn range_by_attributes_first(m: &Module, value: Value) -> Option<ConstantRange> {
    attribute_range(m, value).or_else(|| metadata_range(m, value))
}

pub fn range_by_metadata_first(m: &Module, value: Value) -> Option<ConstantRange> {
    metadata_range(m, value).or_else(|| attribute_range(m, value))
}

fn attribute_range(m: &Module, value: Value) -> Option<ConstantRange> {
    let bounds = value_attrs(m, value).filter_map(|attrs| attrs.range());
    let ranges = bounds.map(|(lower, upper)| ConstantRange::new(lower.clone(), upper.clone()));
    ranges.reduce(|a, b| a.intersect(&b))
}

fn metadata_range(m: &Module, value: Value) -> Option<ConstantRange> {
    let node = m.attachment(value.as_inst()?, MdKind::RANGE)?;
    ConstantRange::pieces_of(m, node).reduce(|a, b| a.union(&b))
}

impl Facts<'_> {
    /// Where there is a choice, `signed` picks a range that suits a signed comparison.
    pub fn range(self, value: Value, signed: bool) -> ConstantRange {
        let full = ConstantRange::full(self.width(value));
        if self.is_too_deep() {
            return full;
        }
        if value.is_constant() {
            return self.range_of_constant(value).unwrap_or(full);
        }
        let mut range = self.range_of_operation(value, signed).unwrap_or(full);
        if let Some(declared) = declared_range(self.m, value).filter(|_| !self.query.ignore_flags) {
            range = range.intersect(&declared);
        }
        for assume in self.assumptions(value) {
            if let Some((predicate, left, bound)) = self.as_icmp(self.operand(assume, 0))
                && left == value
            {
                let bound = self.at(assume).deeper().range(bound, predicate.is_signed());
                range = range.intersect(&bound.allowed(predicate));
            }
        }
        range
    }

    /// The range of the lanes of a constant, poison aside.
    pub fn range_of_constant(&self, value: Value) -> Option<ConstantRange> {
        if let Some(int) = self.int_or_splat(value) {
            return Some(int.into());
        }
        let mut lanes = self.every_int(value, &|_| true).then(|| self.operands(value))?.iter();
        let empty = ConstantRange::empty(self.width(value));
        Some(
            lanes
                .by_ref()
                .filter_map(|&lane| self.as_int(lane))
                .fold(empty, |all, lane| all.union(&lane.clone().into())),
        )
    }

    /// [`Self::range`], narrowed by the known bits.
    pub fn range_with_bits(self, value: Value, signed: bool) -> ConstantRange {
        let prefer = if signed { Prefer::Signed } else { Prefer::Unsigned };
        let plain =
            super::Query { conditions: None, ..self.query }.facts(self.m).range(value, signed);
        ConstantRange::from_known_bits(&self.known_bits(value), signed)
            .intersect_preferring(&plain, prefer)
    }

    fn range_of_operation(self, value: Value, signed: bool) -> Option<ConstantRange> {
        let bits = self.width(value);
        match self.op(value)? {
            Op::Binary(op) => self.range_of_binary(value, op, signed),
            Op::Call(_) => self.range_of_intrinsic(value),
            Op::Select => {
                let arm = |index| self.deeper().range(self.operand(value, index), signed);
                let range = arm(1).union(&arm(2));
                Some(
                    self.range_of_select_idiom(value)
                        .map_or(range.clone(), |idiom| range.intersect(&idiom)),
                )
            }
            Op::Cast(op) if self.scalar_type(self.ty(self.operand(value, 0))) == Type::HALF => {
                let largest = ApInt::new(bits, 65504);
                match op {
                    CastOp::FPToSI if bits >= 17 => {
                        Some(ConstantRange::inclusive(largest.neg(), largest))
                    }
                    CastOp::FPToUI if bits >= 16 => {
                        Some(ConstantRange::inclusive(ApInt::zero(bits), largest))
                    }
                    _ => None,
                }
            }
            _ => None,
        }
    }

    fn range_of_select_idiom(self, select: Value) -> Option<ConstantRange> {
        let bits = self.width(select);
        if let Some((_, negated)) = self.as_abs_select(select) {
            let (_, yes, no) = self.as_select(select)?;
            // `b - a` can fit where `a - b` is the minimum, so only a plain negation rules it out.
            let negates = |arm: Value, other: Value| {
                is!(self, arm, neg(&other)) && self.trusted_flags(arm).contains(Flags::NSW)
            };
            let (zero, min) = (ApInt::zero(bits), ApInt::signed_min(bits));
            return Some(match negated {
                true => ConstantRange::inclusive(min, zero),
                false if negates(yes, no) || negates(no, yes) => ConstantRange::new(zero, min),
                false => ConstantRange::inclusive(zero, min),
            });
        }
        self.range_of_min_max(select)
    }

    fn range_of_min_max(self, value: Value) -> Option<ConstantRange> {
        let (kind, a, b) = self.as_min_max(value)?;
        let bound = self.int_or_splat(a).or_else(|| self.int_or_splat(b))?;
        Some(ConstantRange::where_holds(kind.predicate().flip_strictness(), &bound))
    }

    /// A `select` between a value and its negation by its sign: that negation, and whether the
    /// result is `-abs` rather than `abs`.
    pub fn as_abs_select(&self, select: Value) -> Option<(Value, bool)> {
        let (condition, yes, no) = self.as_select(select)?;
        let (predicate, tested, bound) = self.as_icmp_with_int(condition)?;
        let is_negative = match (predicate, bound.to_i64()?) {
            (IntPredicate::Slt, 0 | 1) => true,
            (IntPredicate::Sgt, -1 | 0) | (IntPredicate::Sge, 0 | 1) => false,
            _ => return None,
        };
        let is_tested = |arm: Value| arm == tested || is!(self, arm, sext(&tested));
        let other = if is_tested(yes) { no } else { is_tested(no).then_some(yes)? };
        super::are_negations(self, yes, no, false).then_some((other, is_negative == (other == no)))
    }

    fn range_of_binary(self, value: Value, op: BinOp, signed: bool) -> Option<ConstantRange> {
        let (bits, (left, right)) = (self.width(value), self.pair(value));
        let mut flags = self.trusted_flags(value);
        if flags.contains(Flags::NUW | Flags::NSW) && op != BinOp::Shl {
            flags.remove(if signed { Flags::NUW } else { Flags::NSW });
        }
        match (self.int_or_splat(left), self.int_or_splat(right)) {
            (_, Some(constant)) => range_with_right(op, flags, constant),
            (Some(constant), _) => range_with_left(op, flags, constant),
            _ if is!(self, value, and(x, neg(x))) => {
                Some(ConstantRange::inclusive(ApInt::zero(bits), ApInt::signed_min(bits)))
            }
            _ => None,
        }
    }

    fn range_of_intrinsic(self, call: Value) -> Option<ConstantRange> {
        let (intrinsic, bits) = (self.called_intrinsic(call)?, self.width(call));
        let zero = ApInt::zero(bits);
        let flag = || !self.query.ignore_flags && self.operand(call, 1) == Value::TRUE;
        match intrinsic {
            Intrinsic::CTLZ | Intrinsic::CTTZ => Some(ConstantRange::inclusive(
                zero,
                ApInt::new(bits, (bits - u32::from(flag())).into()),
            )),
            Intrinsic::CTPOP => Some(ConstantRange::inclusive(zero, ApInt::new(bits, bits.into()))),
            Intrinsic::ABS => Some(ConstantRange::full(bits).abs(flag())),
            Intrinsic::SCMP | Intrinsic::UCMP => {
                Some(ConstantRange::inclusive(zero.not(), ApInt::one(bits)))
            }
            Intrinsic::UADD_SAT
            | Intrinsic::SADD_SAT
            | Intrinsic::USUB_SAT
            | Intrinsic::SSUB_SAT => {
                let arg = |index| {
                    self.int_or_splat(self.operand(call, index))
                        .map_or(ConstantRange::full(bits), ConstantRange::from)
                };
                ConstantRange::of_intrinsic(intrinsic, &[arg(0), arg(1)])
            }
            Intrinsic::VSCALE => Some(self.vscale_range(call)),
            _ => MinMax::of_intrinsic(intrinsic).and_then(|_| self.range_of_min_max(call)),
        }
    }

    pub fn vscale_range(&self, call: Value) -> ConstantRange {
        let bits = self.width(call);
        let packed =
            self.function_of(call).and_then(|f| self.function_attrs(f).int(AttrKind::VScaleRange));
        let (min, max) =
            packed.map_or((1, 0), |packed| (packed >> 32, packed & u64::from(u32::MAX)));
        let fits = |n: u64| n != 0 && u64::BITS - n.leading_zeros() <= bits;
        let last = if fits(max) { ApInt::new(bits, max) } else { ApInt::all_ones(bits) };
        if fits(min) {
            ConstantRange::inclusive(ApInt::new(bits, min), last)
        } else {
            ConstantRange::empty(bits)
        }
    }

    /// Whether `add`, `sub` or `mul` of two values overflows.
    pub fn overflow(self, op: BinOp, signed: bool, left: Value, right: Value) -> Overflow {
        let bits = self.width(left);
        if op == BinOp::Mul && signed {
            let spare = self.sign_bits(left) + self.sign_bits(right);
            let fits = spare > bits + 1
                || (spare == bits + 1
                    && (self.is_non_negative(left) || self.is_non_negative(right)));
            return if fits { Overflow::Never } else { Overflow::Maybe };
        }
        if op == BinOp::Sub {
            let is_part = match signed {
                true => is!(self, right, srem(&left, _) | nsw(sub(&left, _))),
                false => is!(self, right, urem(&left, _) | nuw(sub(&left, _))),
            };
            if is_part && self.is_never_undef(left) {
                return Overflow::Never;
            }
            if !signed
                && let Some(fits) = self.implied_by_branch_compare(IntPredicate::Uge, left, right)
            {
                return if fits { Overflow::Never } else { Overflow::AlwaysLow };
            }
        }
        if signed && self.sign_bits(right) > 1 && self.sign_bits(left) > 1 {
            return Overflow::Never;
        }
        let range = |x| match op {
            BinOp::Mul => ConstantRange::from_known_bits(&self.known_bits(x), false),
            _ => self.range_with_bits(x, signed),
        };
        let second = range(right);
        // Only zero can be added to anything, and a sum with a known zero becomes an `or`.
        if op == BinOp::Add && second.is_full() && left.as_const().is_none() {
            return Overflow::Maybe;
        }
        range(left).overflow(op, signed, &second)
    }
}

/// The range of `x op c`, for any `x`.
fn range_with_right(op: BinOp, flags: Flags, c: ApInt) -> Option<ConstantRange> {
    let bits = c.bits();
    let (zero, max) = (ApInt::zero(bits), ApInt::all_ones(bits));
    let (smin, smax) = (ApInt::signed_min(bits), ApInt::signed_max(bits));
    let amount = c.to_u32().filter(|&amount| amount < bits);
    let (first, last) = match op {
        BinOp::Add if flags.contains(Flags::NUW) => (c, max),
        BinOp::Add if flags.contains(Flags::NSW) => {
            (smin.sadd_saturating(&c), smax.sadd_saturating(&c))
        }
        BinOp::And => (zero, c),
        BinOp::Or => (c, max),
        BinOp::Shl => (zero, max.shl(amount?)),
        BinOp::LShr => (zero, max.lshr(amount?)),
        BinOp::AShr => (smin.ashr(amount?), smax.ashr(amount?)),
        _ if c.is_zero() => return None,
        BinOp::SDiv if c.is_all_ones() => (smin.add_i64(1), smax),
        BinOp::SDiv if c.is_negative() => (smax.sdiv(&c), smin.sdiv(&c)),
        BinOp::SDiv => (smin.sdiv(&c), smax.sdiv(&c)),
        BinOp::UDiv => (zero, max.udiv(&c)),
        BinOp::SRem => (c.abs().neg().add_i64(1), c.abs().add_i64(-1)),
        BinOp::URem => (zero, c.add_i64(-1)),
        _ => return None,
    };
    Some(ConstantRange::inclusive(first, last))
}

/// The range of `c op x`, for any `x`.
fn range_with_left(op: BinOp, flags: Flags, c: ApInt) -> Option<ConstantRange> {
    let bits = c.bits();
    let zero = ApInt::zero(bits);
    let most =
        if flags.contains(Flags::EXACT) && !c.is_zero() { c.trailing_zeros() } else { bits - 1 };
    let (nuw, nsw) = (flags.contains(Flags::NUW), flags.contains(Flags::NSW));
    let (first, last) = match op {
        BinOp::Sub if nuw => (zero, c),
        BinOp::Sub if nsw => (
            c.ssub_saturating(&ApInt::signed_max(bits)),
            c.ssub_saturating(&ApInt::signed_min(bits)),
        ),
        BinOp::AShr if c.is_negative() => (c.clone(), c.ashr(most)),
        BinOp::AShr | BinOp::LShr => (c.lshr(most), c),
        BinOp::Shl if nsw && !c.is_negative() => (c.clone(), c.shl(c.leading_zeros() - 1)),
        BinOp::Shl if nuw => (c.clone(), c.shl(c.leading_zeros())),
        BinOp::Shl if nsw => (c.shl(c.leading_ones() - 1), c),
        BinOp::Shl => {
            (ApInt::new(bits, c.bit(0).into()), ApInt::high_bits_set(bits, c.count_ones()))
        }
        BinOp::SDiv if c.is_signed_min() => (c.clone(), c.lshr(1)),
        BinOp::SDiv => (c.abs().neg(), c.abs()),
        BinOp::SRem if c.is_negative() => (c, zero),
        BinOp::UDiv | BinOp::URem | BinOp::SRem => (zero, c),
        _ => return None,
    };
    Some(ConstantRange::inclusive(first, last))
}
