//! Comparisons, casts, shifts and the flags that rule out wrapping.

use wavepass_analysis::pattern::{Inspect, find};
use wavepass_analysis::{ConstantRange, Overflow};
use wavepass_ir::{ApInt, BinOp, CastOp, Flags, Inst, Op, Value};

use super::Propagation;

/// Whether signed and unsigned comparisons of members of `a` and `b` agree.
pub(super) fn have_same_sign(a: &ConstantRange, b: &ConstantRange) -> bool {
    a.is_empty()
        || b.is_empty()
        || (a.is_all_non_negative() && b.is_all_non_negative())
        || (a.is_all_negative() && b.is_all_negative())
}

pub(super) fn never_wraps(op: BinOp, signed: bool, a: &ConstantRange, b: &ConstantRange) -> bool {
    let bits = a.bits();
    match op {
        _ if a.is_empty() => true,
        // LLVM takes the largest unsigned member of an empty range to be all ones.
        BinOp::Add | BinOp::Sub | BinOp::Mul if b.is_empty() && !signed => {
            a.overflow(op, false, &ApInt::all_ones(bits).into()) == Overflow::Never
        }
        _ if b.is_empty() => true,
        BinOp::Shl => {
            let valid = ConstantRange::new(ApInt::zero(bits), ApInt::new(bits, bits.into()));
            let amounts = b.intersect(&valid);
            let needed = if signed { a.significant_bits() } else { a.active_bits() };
            amounts.is_empty() || amounts.umax().limited(bits.into()) <= (bits - needed).into()
        }
        BinOp::Mul if signed => [a.smin(), a.smax()].iter().all(|left| {
            [b.smin(), b.smax()].iter().all(|right| matches!(left.smul_overflow(right), (_, false)))
        }),
        _ => a.overflow(op, signed, b) == Overflow::Never,
    }
}

impl Propagation<'_> {
    pub(super) fn fold_comparison(&mut self, test: Inst) -> bool {
        let (op, (left, right)) = (self.m[test].op, self.m.pair(test.into()));
        let result = self.ranges.compare_at(self.m, (op, left, right), test);
        result.is_some_and(|result| self.replace(test, result))
    }

    /// A comparison of numbers whose signs are known becomes an unsigned one.
    pub(super) fn drop_signedness(&mut self, test: Inst) -> bool {
        let Some((predicate, left, _)) = self.m.as_icmp(test.into()) else { return false };
        let is_done = predicate.is_unsigned() && self.m[test].flags.contains(Flags::SAMESIGN);
        if is_done || predicate.is_equality() || !self.m.is_int_like(self.m.ty(left)) {
            return false;
        }
        let (a, b) = (self.operand(test, 0), self.operand(test, 1));
        let are_opposite = (a.is_all_non_negative() && b.is_all_negative())
            || (a.is_all_negative() && b.is_all_non_negative());
        if have_same_sign(&a, &b) {
            self.m[test].op = Op::ICmp(predicate.unsigned());
            self.m[test].flags |= Flags::SAMESIGN;
        } else if are_opposite && predicate.is_signed() {
            self.m[test].op = Op::ICmp(predicate.unsigned().inverse());
        } else {
            return false;
        }
        true
    }

    pub(super) fn add_wrap_flags(&mut self, inst: Inst) -> bool {
        let (Op::Binary(op), before) = (self.m[inst].op, self.m[inst].flags) else { return false };
        if before.contains(Flags::NUW | Flags::NSW) {
            return false;
        }
        let (a, b) = (self.operand(inst, 0), self.operand(inst, 1));
        for flag in [Flags::NUW, Flags::NSW] {
            if !before.contains(flag) && never_wraps(op, flag == Flags::NSW, &a, &b) {
                self.m[inst].flags |= flag;
            }
        }
        self.m[inst].flags != before
    }

    pub(super) fn truncation(&mut self, cast: Inst) -> bool {
        let (before, bits) = (self.m[cast].flags, self.m.width(cast.into()));
        if before.contains(Flags::NUW | Flags::NSW) {
            return false;
        }
        let range = self.operand(cast, 0);
        let fits = |needed: u32, flag| match needed <= bits || range.is_empty() {
            true => flag,
            false => Flags::empty(),
        };
        self.m[cast].flags |=
            fits(range.active_bits(), Flags::NUW) | fits(range.significant_bits(), Flags::NSW);
        self.m[cast].flags != before
    }

    /// A cast of a number that is not negative becomes the `unsigned` one, with `nneg`.
    pub(super) fn extension(&mut self, cast: Inst, unsigned: CastOp) -> bool {
        if self.m[cast].flags.contains(Flags::NNEG) || !self.operand(cast, 0).is_all_non_negative()
        {
            return false;
        }
        if self.m[cast].op != Op::Cast(unsigned) {
            return self.rebuild(cast, Op::Cast(unsigned), Flags::NNEG);
        }
        self.m[cast].flags |= Flags::NNEG;
        true
    }

    pub(super) fn signed_shift(&mut self, shift: Inst) -> bool {
        let range = self.operand(shift, 0);
        if range.is_empty() || range.significant_bits() <= 1 {
            return self.replace(shift, self.m.operand(shift, 0));
        }
        range.is_all_non_negative()
            && self.rebuild(shift, Op::Binary(BinOp::LShr), self.m[shift].flags)
    }

    /// A mask of low bits that cuts nothing off.
    pub(super) fn mask(&mut self, and: Inst) -> bool {
        let mask = find!(self.m, self.m.operand(and, 1), lax_int(mask) if mask.is_mask() => mask);
        mask.is_some_and(|mask| self.operand(and, 0).umax().ule(&mask))
            && self.replace(and, self.m.operand(and, 0))
    }

    /// Replaces `inst` by another operation on the same operands.
    fn rebuild(&mut self, inst: Inst, op: Op, flags: Flags) -> bool {
        let (ty, operands) = (self.m.ty(inst), self.m.operands(inst).to_vec());
        let new = self.m.build_at(inst).inst(op, ty, &operands, "");
        self.m[new].flags = flags;
        self.m.take_name(new, inst);
        self.replace(inst, Value::from(new))
    }
}
