//! The bits of an integer or a pointer that are the same on every execution.

use wavepass_ir::{
    ApFloat, ApInt, BinOp, Block, CastOp, Flags, FpClass, Inst, IntPredicate, MdKind, Op, Value,
};

use super::{
    Facts, GepIndex, Lanes, MAX_DEPTH, Recurrence, gep_indices, pointer_alignment, value_attrs,
};
use crate::pattern::{Inspect, find, is};
use crate::{ConstantRange, KnownBits};

impl Facts<'_> {
    /// For a vector, what is known of every lane.
    pub fn known_bits(self, value: Value) -> KnownBits {
        self.about(value).bits_in(value, Lanes::ALL)
    }

    /// Whether every bit of `mask` is clear in `value`.
    pub fn is_masked_zero(self, value: Value, mask: &ApInt) -> bool {
        mask.is_subset_of(&self.known_bits(value).zero)
    }

    pub fn is_non_negative(self, value: Value) -> bool {
        self.known_bits(value).is_non_negative()
    }

    pub fn is_negative(self, value: Value) -> bool {
        self.known_bits(value).is_negative()
    }

    pub fn is_positive(self, value: Value) -> bool {
        self.is_non_negative(value) && self.is_non_zero(value)
    }

    pub(super) fn bits_in(self, value: Value, lanes: Lanes) -> KnownBits {
        if value.as_const().is_some() && !self.is_const_expr(value) {
            return match self.int_or_splat(value) {
                Some(int) => int.into(),
                None if self.is_null(value) => ApInt::zero(self.width(value)).into(),
                None => self.bits_of_lanes(value, lanes),
            };
        }
        let bits = self.width(value);
        if (self.is_too_deep() && value.as_arg().is_none()) || self.is_scrambled(value) {
            return KnownBits::unknown(bits);
        }
        let computed = self.op(value).and_then(|op| self.bits_of_operation(value, op, lanes));
        let mut known = computed.unwrap_or_else(|| KnownBits::unknown(bits));
        for (lower, upper) in value_attrs(self.m, value).filter_map(|attrs| attrs.range()) {
            known.learn(&ConstantRange::new(lower.clone(), upper.clone()).known_bits());
        }
        if self.is_too_deep() {
            return known;
        }
        if self.is_ptr(self.ty(value)) {
            known.learn(&KnownBits::trailing(bits, pointer_alignment(self.m, value).log2()));
        }
        self.learn_from_context(value, &mut known);
        if known.has_conflict() { KnownBits::unknown(bits) } else { known }
    }

    fn bits_of_lanes(self, value: Value, lanes: Lanes) -> KnownBits {
        let sources = lanes.sources(self.m, value).unwrap_or_default();
        let mut each = sources.iter().map(|&(source, lanes)| self.deeper().bits_in(source, lanes));
        let mut known = each.next().unwrap_or_else(|| KnownBits::unknown(self.width(value)));
        while !known.is_unknown()
            && let Some(next) = each.next()
        {
            known = known.common(&next);
        }
        known
    }

    fn bits_of_operation(self, value: Value, op: Op, lanes: Lanes) -> Option<KnownBits> {
        let operand = |index| self.deeper().bits_in(self.operand(value, index), lanes);
        Some(match op {
            Op::Binary(op) if !op.is_float() => {
                let right = operand(1);
                if right.is_unknown() && self.is_blinded_by_operand(value, op) {
                    return None;
                }
                self.bits_of_binary(value, &operand(0), &right)
            }
            Op::Cast(op) => self.bits_of_cast(value, op, lanes)?,
            Op::Select => {
                let arm = |index, taken| {
                    self.bits_of_arm(
                        self.operand(value, 0),
                        taken,
                        self.operand(value, index),
                        operand(index),
                    )
                };
                let first = Some(arm(1, true)).filter(|known| !known.is_unknown())?;
                first.common(&arm(2, false))
            }
            Op::Gep(_) => self.bits_of_gep(value, operand(0)),
            Op::Phi => self.bits_of_phi(value.as_inst()?, lanes),
            Op::Load(_) => self.bits_of_range_metadata(value)?,
            Op::Call(_) | Op::Invoke(_) => {
                let returned =
                    self.m.returned_argument(value).filter(|&arg| self.ty(arg) == self.ty(value));
                let sources = [
                    self.bits_of_range_metadata(value),
                    returned.map(|arg| self.deeper().bits_in(arg, lanes)),
                    self.bits_of_intrinsic(value, lanes),
                ];
                let mut known = KnownBits::unknown(self.width(value));
                sources.iter().flatten().for_each(|found| known.learn(found));
                known
            }
            Op::ExtractElement | Op::InsertElement | Op::ShuffleVector(_) => {
                self.bits_of_lanes(value, lanes)
            }
            Op::ExtractValue(path) if self[path] == [0] => {
                let (op, _, left, right) = self.as_checked_arithmetic(self.operand(value, 0))?;
                let [left, right] = [left, right].map(|x| self.deeper().bits_in(x, lanes));
                left.binary(op, Flags::empty(), &right)
            }
            Op::Freeze if self.deeper().is_never_poison(self.operand(value, 0)) => operand(0),
            _ => return None,
        })
    }

    /// Whether nothing is known of a result if nothing is of its second operand. Not looking at the
    /// first then turns the walk through a hash from a tree into a path.
    fn is_blinded_by_operand(self, value: Value, op: BinOp) -> bool {
        match op {
            BinOp::Add | BinOp::Sub => {
                self.trusted_flags(value).is_empty() && !is!(self, value, add(x, x))
            }
            BinOp::Xor => !is!(self, value, xor(x, add(x, _) | sub(x, _) | sub(_, x))),
            _ => false,
        }
    }

    fn bits_of_range_metadata(self, value: Value) -> Option<KnownBits> {
        let pieces = ConstantRange::pieces_of(self.m, self.trusted_metadata(value, MdKind::RANGE)?);
        pieces.map(|piece| piece.known_bits()).reduce(|a, b| a.common(&b))
    }

    /// The bits of an integer binary operation, given those of its operands.
    pub fn bits_of_binary(self, value: Value, left: &KnownBits, right: &KnownBits) -> KnownBits {
        let Some((op, a, b)) = self.as_binary(value) else {
            return KnownBits::unknown(left.bits());
        };
        let (flags, bits) = (self.trusted_flags(value), left.bits());
        if op.is_shift() {
            let in_range = right.max().limited(bits.into()) < bits.into();
            let moves = right.is_non_zero() || (in_range && self.deeper().is_non_zero(b));
            return left.shift(op, flags, right, moves);
        }
        if op == BinOp::Add && a == b && bits > 1 && self.deeper().is_never_undef(a) {
            return left.shift(BinOp::Shl, flags, &ApInt::one(bits).into(), true);
        }
        let mut known = left.binary(op, flags, right);
        match op {
            BinOp::Mul => self.refine_product(value, left, right, &mut known),
            BinOp::And | BinOp::Or | BinOp::Xor => {
                self.refine_bit_trick(value, left, right, &mut known)
            }
            BinOp::Sub
                if flags.contains(Flags::NSW)
                    && known.sign().is_none()
                    && self.implied_by_branch_compare(IntPredicate::Sle, b, a) == Some(true) =>
            {
                known.set_sign(false)
            }
            _ => {}
        }
        known
    }

    fn refine_product(
        self,
        product: Value,
        left: &KnownBits,
        right: &KnownBits,
        known: &mut KnownBits,
    ) {
        let (flags, (a, b)) = (self.trusted_flags(product), self.pair(product));
        if a == b && known.bits() > 1 && self.deeper().is_never_undef(a) {
            // The square of an odd number is one more than a multiple of eight.
            let lowest = 2 * left.trailing_zeros();
            let is_exact = left.one.trailing_zeros() == left.trailing_zeros();
            let end = (lowest + 2 + u32::from(is_exact)).min(known.bits());
            known.zero = known.zero.or(&ApInt::bits_set(known.bits(), (lowest + 1).min(end), end));
        }
        if !flags.contains(Flags::NSW) || known.sign().is_some() {
            return;
        }
        let above_one = |x: &KnownBits| x.is_non_negative() && x.min().active_bits() > 1;
        let same_sign = a == b || (left.sign().is_some() && left.sign() == right.sign());
        if same_sign || (flags.contains(Flags::NUW) && (above_one(left) || above_one(right))) {
            known.set_sign(false);
        } else if [(left, right), (right, left)]
            .iter()
            .any(|(x, y)| x.is_negative() && y.is_strictly_positive())
        {
            known.set_sign(true);
        }
    }

    /// `x & -x`, `x ^ (x - 1)`, and logic between a value and itself plus an odd number.
    fn refine_bit_trick(
        self,
        value: Value,
        left: &KnownBits,
        right: &KnownBits,
        known: &mut KnownBits,
    ) {
        let bits = known.bits();
        let lowest_one = left.one.trailing_zeros().min(right.one.trailing_zeros());
        if lowest_one < bits && is!(self, value, and(x, neg(x))) {
            known.learn(&KnownBits::leading(bits, bits - lowest_one - 1));
        }
        if lowest_one < bits
            && let Some(x) = find!(self, value, xor(x, add(x, -1)) => x)
        {
            let x = if x == self.operand(value, 0) { left } else { right };
            known.learn(&KnownBits::leading(bits, bits.saturating_sub(x.one.trailing_zeros() + 1)));
            known.learn(&KnownBits::trailing(bits, x.trailing_zeros() + 1).not());
        }
        if known.known().bit(0) {
            return;
        }
        let (a, b) = self.pair(value);
        let offset = |x: Value, y: Value| find!(self, y, add(&x, d) | sub(&x, d) | sub(d, &x) => d);
        if offset(a, b)
            .or_else(|| offset(b, a))
            .is_some_and(|d| self.deeper().known_bits(d).one.bit(0))
        {
            if self.is_binary(value, BinOp::And) { &mut known.zero } else { &mut known.one }
                .set_bit(0, true);
        }
    }

    fn bits_of_cast(self, value: Value, op: CastOp, lanes: Lanes) -> Option<KnownBits> {
        let (source, bits) = (self.operand(value, 0), self.width(value));
        let from = self.ty(source);
        let known = || -> KnownBits { self.deeper().bits_in(source, lanes) };
        match op {
            CastOp::ZExt
            | CastOp::Trunc
            | CastOp::PtrToInt
            | CastOp::PtrToAddr
            | CastOp::IntToPtr => {
                let mut known = known();
                if self.has_flags(value, Flags::NNEG) && !known.is_negative() {
                    known.set_sign(false);
                }
                Some(known.zext_or_trunc(bits))
            }
            CastOp::SExt => Some(known().sext_or_trunc(bits)),
            CastOp::BitCast if self.is_float_like(from) && self.width(source) == bits => {
                Some(self.bits_of_float(source))
            }
            CastOp::BitCast if self.is_int_like(from) && self.is_vector(from) => self
                .bits_of_regrouped_lanes(source, bits, lanes)
                .filter(|_| self.is_int_like(self.ty(value))),
            _ => None,
        }
    }

    fn bits_of_float(self, float: Value) -> KnownBits {
        let (class, bits) = (self.deeper().fp_class(float), self.width(float));
        let mut known = KnownBits::unknown(bits);
        if let Some(kind) = self.float_kind(self.scalar_type(self.ty(float))).filter(|_| bits <= 64)
            && class.is_always(FpClass::INF | FpClass::ZERO)
        {
            let infinity = ApInt::from_u128(bits, ApFloat::infinity(kind).to_bits());
            let varying =
                if class.is_never(FpClass::INF) { ApInt::zero(bits) } else { infinity.clone() };
            known.zero = varying.or(&ApInt::signed_min(bits)).not();
            if class.is_never(FpClass::ZERO) {
                known.one = infinity;
            }
        }
        if let Some(negative) = class.sign {
            known.set_sign(negative);
        }
        known
    }

    /// A vector, read as `bits` at a time.
    fn bits_of_regrouped_lanes(self, vector: Value, bits: u32, lanes: Lanes) -> Option<KnownBits> {
        let (narrow, count) = (self.width(vector), self.fixed_lanes(self.ty(vector))?);
        if narrow > bits && narrow.is_multiple_of(bits) {
            let whole = self.deeper().bits_in(vector, Lanes::ALL);
            let group = narrow / bits;
            let wanted = (0..count * group)
                .filter(|&lane| lanes.has(lane as usize))
                .map(|lane| lane % group);
            let places = wanted.map(|index| {
                if self.data_layout.is_big_endian() { group - 1 - index } else { index }
            });
            return places
                .map(|place| whole.map(|mask| mask.extract_bits(bits, place * bits)))
                .reduce(|a, b| a.common(&b));
        }
        if !bits.is_multiple_of(narrow) || count > 64 {
            return None;
        }
        let (group, mut known) = (bits / narrow, KnownBits::unknown(bits));
        for index in 0..group {
            let wanted = (index..count)
                .step_by(group as usize)
                .filter(|lane| lanes.has((lane / group) as usize));
            let part =
                self.deeper().bits_in(vector, Lanes(wanted.fold(0, |all, lane| all | 1 << lane)));
            let place = if self.data_layout.is_big_endian() { group - 1 - index } else { index };
            known.learn(&part.map(|mask| mask.zext_or_trunc(bits).shl(place * narrow)));
        }
        Some(known)
    }

    /// Adds to `known` what it tells about an arm of a `select` that it was picked.
    pub fn bits_of_arm(
        self,
        condition: Value,
        taken: bool,
        arm: Value,
        known: KnownBits,
    ) -> KnownBits {
        if known.constant().is_some() {
            return known;
        }
        let mut refined = known.clone();
        self.deeper().learn_from_condition(arm, condition, taken, &mut refined);
        let usable =
            refined != known && !refined.has_conflict() && self.deeper().is_never_undef(arm);
        if usable { refined } else { known }
    }

    fn bits_of_gep(self, gep: Value, base: KnownBits) -> KnownBits {
        let bits = self.scalar_bits(self.index_type(self.ty(gep)));
        let add = |a: &KnownBits, b: &KnownBits| a.binary(BinOp::Add, Flags::empty(), b);
        let mut address = base.zext_or_trunc(bits);
        for index in gep_indices(self.m, gep) {
            if address.is_unknown() {
                break;
            }
            let offset = match index {
                GepIndex::Field(offset) => ApInt::new(bits, offset).into(),
                GepIndex::Element { index, stride, scalable } => {
                    let size = match scalable {
                        true => KnownBits::trailing(bits, stride.trailing_zeros()),
                        false => ApInt::new(bits, stride).into(),
                    };
                    let index = self.deeper().bits_in(index, Lanes::ALL).sext_or_trunc(bits);
                    index.binary(BinOp::Mul, Flags::empty(), &size)
                }
            };
            address = add(&address, &offset);
        }
        KnownBits {
            zero: base.zero.insert_bits(&address.zero, 0),
            one: base.one.insert_bits(&address.one, 0),
        }
    }

    fn bits_of_phi(self, phi: Inst, lanes: Lanes) -> KnownBits {
        let bits = self.width(phi.into());
        let stepped =
            self.recurrence(phi.into()).map(|found| self.bits_of_recurrence(phi, &found, lanes));
        let unknown = KnownBits::unknown(bits);
        if let Some(known) = stepped.filter(|known| !known.is_unknown()) {
            return known;
        }
        if self.depth >= MAX_DEPTH - 1 {
            return unknown;
        }
        let mut known = KnownBits::impossible(bits);
        for (value, from, direct) in self.loop_free_incoming(phi) {
            // One level only, so that a loop is not walked round and round.
            let mut entry = self.at_end_of(from).at_depth(MAX_DEPTH - 1).bits_in(value, lanes);
            if let Some((predicate, bound)) =
                self.edge_condition(value, from, self.block_of(direct))
                && let Some(bound) = self.int_or_splat(bound)
            {
                entry.learn(&ConstantRange::where_holds(predicate, &bound).known_bits());
            }
            known = known.common(&entry);
            if known.is_unknown() {
                break;
            }
        }
        if known.has_conflict() { unknown } else { known }
    }

    /// The entries of `phi` with the ways back to itself left out: each value, the block that it
    /// comes from, and the phi that takes it.
    pub(super) fn loop_free_incoming(
        &self,
        phi: Inst,
    ) -> impl Iterator<Item = (Value, Block, Inst)> {
        self.incoming(phi).filter(move |&(entry, _)| entry != phi).map(move |(value, from)| {
            if let Some(other) =
                find!(self, value, select(_, &phi, other) | select(_, other, &phi) => other)
            {
                return (other, from, phi);
            }
            match self.as_phi(value).map(|inner| (inner, self.operands(inner))) {
                Some((inner, &[a, b])) if a == phi => (b, self.incoming_block(inner, 1), inner),
                Some((inner, &[a, b])) if b == phi => (a, self.incoming_block(inner, 0), inner),
                _ => (value, from, phi),
            }
        })
    }

    fn bits_of_recurrence(self, phi: Inst, found: &Recurrence, lanes: Lanes) -> KnownBits {
        use BinOp::*;
        let bits = self.width(phi.into());
        let entry = |value, index| {
            self.at_end_of(self.incoming_block(phi, index)).deeper().bits_in(value, lanes)
        };
        let start = entry(found.start, found.start_index);
        let phi_is_left = self.operand(found.next, 0) == phi;
        match found.op {
            Shl if phi_is_left => KnownBits::trailing(bits, start.trailing_zeros()),
            AShr if phi_is_left && start.is_negative() => {
                KnownBits::leading(bits, start.sign_bits()).not()
            }
            LShr | AShr | UDiv if phi_is_left => KnownBits::leading(bits, start.leading_zeros()),
            URem => KnownBits::leading(bits, start.leading_zeros()),
            Add | Sub | And | Or | Mul => {
                let step = entry(found.step, 1 - found.start_index);
                let mut known =
                    KnownBits::trailing(bits, start.trailing_zeros().min(step.trailing_zeros()));
                let keeps_sign = match (found.op, start.sign().zip(step.sign())) {
                    (Add, Some((a, b))) => a == b,
                    (Sub, Some((a, b))) => a != b && phi_is_left,
                    (Mul, Some((a, b))) => !a && !b,
                    _ => false,
                };
                if keeps_sign && self.trusted_flags(found.next).contains(Flags::NSW) {
                    known.set_sign(start.is_negative());
                }
                known
            }
            _ => KnownBits::unknown(bits),
        }
    }

    /// The operation, signedness and operands of a call of `llvm.*.with.overflow`.
    pub fn as_checked_arithmetic(&self, call: Value) -> Option<(BinOp, bool, Value, Value)> {
        let (op, signed) = super::checked_operation(self.called_intrinsic(call)?)?;
        Some((op, signed, self.operand(call, 0), self.operand(call, 1)))
    }
}
