//! Uses the solved ranges: unsigned operations for signed ones, more flags, and simpler tests.

use wavepass_analysis::pattern::Inspect;
use wavepass_analysis::pattern::find;
use wavepass_analysis::{ConstantRange, Overflow};
use wavepass_ir::{
    ApInt, BinOp, CastOp, Flags, Inst, IntPredicate, Op, Position, TailKind, Type, Value, Values,
};

use super::solver::Solver;
use crate::would_be_trivially_dead;

impl Solver<'_> {
    /// Returns whether the function changed.
    pub(super) fn rewrite(&mut self, inst: Inst) -> bool {
        if self.m.ty(inst) == Type::VOID {
            return false;
        }
        let must_stay = self.m[inst].op.call_site().is_some_and(|site| {
            site.tail == Some(TailKind::MustTail) && !would_be_trivially_dead(self.m, inst)
                || self.m.find_bundle(inst, "clang.arc.attachedcall").is_some()
        });
        if let Some(constant) = self.solved_constant(inst.into()).filter(|_| !must_stay) {
            let was_used = !self.m.is_unused(inst);
            self.m.replace_all_uses(inst, constant);
            if would_be_trivially_dead(self.m, inst) {
                self.m.erase_inst(inst);
            }
            return was_used || !self.copies.contains_key(&inst);
        }
        let unsigned = self.unsigned_form(inst);
        if unsigned.is_none() && self.infer_flags(inst) {
            return true;
        }
        let Some(simpler) = unsigned.or_else(|| self.simpler_form(inst)) else { return false };
        self.m.replace_all_uses(inst, simpler);
        self.m.erase_inst(inst);
        true
    }

    /// What nothing has reached is undef.
    pub fn solved_constant(&mut self, value: Value) -> Option<Value> {
        let ty = self.m.ty(value);
        let is_struct = self.m.as_struct(ty).is_some();
        let parts = self.fields(value).map(|field| {
            let (belief, ty) = (
                self.field_belief((value, field)),
                if is_struct { self.m.element_type(ty, field.into())? } else { ty },
            );
            if belief.is_pending() { Some(self.m.undef(ty)) } else { belief.constant(self.m, ty) }
        });
        let parts: Values = parts.collect::<Option<_>>()?;
        Some(if is_struct { self.m.const_aggregate(ty, &parts) } else { parts[0] })
    }

    fn is_non_negative(&mut self, value: Value) -> bool {
        self.range(value).is_all_non_negative()
    }

    fn unsigned_form(&mut self, inst: Inst) -> Option<Value> {
        let (op, flags, signed_operands) = match (self.m[inst].op, self.m[inst].flags) {
            (Op::Cast(CastOp::SExt), _) => (Op::Cast(CastOp::ZExt), Flags::NNEG, 1),
            (Op::Cast(CastOp::SIToFP), _) => (Op::Cast(CastOp::UIToFP), Flags::NNEG, 1),
            (Op::Binary(BinOp::AShr), exact) => (Op::Binary(BinOp::LShr), exact, 1),
            (Op::Binary(BinOp::SDiv), exact) => (Op::Binary(BinOp::UDiv), exact, 2),
            (Op::Binary(BinOp::SRem), none) => (Op::Binary(BinOp::URem), none, 2),
            _ => return None,
        };
        let (operands, ty) = (Values::from_slice(self.m.operands(inst)), self.m.ty(inst));
        operands[..signed_operands].iter().all(|&operand| self.is_non_negative(operand)).then(
            || {
                let new = self.m.build_at(Position::Before(inst)).inst(op, ty, &operands, "");
                self.m[new].flags = flags;
                self.m.take_name(new, inst);
                self.forget(new.into());
                new.into()
            },
        )
    }

    /// Returns whether `inst` gained a flag.
    fn infer_flags(&mut self, inst: Inst) -> bool {
        let (operands, known) = (Values::from_slice(self.m.operands(inst)), self.m[inst].flags);
        let pick = |flag: Flags, holds: bool| if holds { flag } else { Flags::empty() };
        let found = match self.m[inst].op {
            Op::Binary(op @ (BinOp::Add | BinOp::Sub | BinOp::Mul | BinOp::Shl)) => {
                let (a, b) = (self.range(operands[0]), self.range(operands[1]));
                pick(Flags::NUW, never_wraps(op, false, &a, &b))
                    | pick(Flags::NSW, never_wraps(op, true, &a, &b))
            }
            Op::Cast(CastOp::ZExt | CastOp::UIToFP) => {
                pick(Flags::NNEG, self.is_non_negative(operands[0]))
            }
            Op::Cast(CastOp::Trunc) => {
                let (range, bits) = (self.range(operands[0]), self.m.width(inst.into()));
                pick(Flags::NUW, range.active_bits() <= bits)
                    | pick(Flags::NSW, range.significant_bits() <= bits)
            }
            Op::Gep(_) if known.contains(Flags::NUSW) => {
                pick(Flags::NUW, operands[1..].iter().all(|&index| self.is_non_negative(index)))
            }
            _ => Flags::empty(),
        };
        if !known.contains(found) {
            self.m[inst].flags |= found;
        }
        !known.contains(found)
    }

    fn simpler_form(&mut self, inst: Inst) -> Option<Value> {
        if let Some((x, mask)) = find!(self.m, inst, and(x, int(mask)) => (x, mask)) {
            return (mask.is_mask()
                && self.m.operand(inst, 0) == x
                && self.range(x).umax().ule(&mask))
            .then_some(x);
        }
        // A test for a range takes one instruction, if one of its ends cannot be passed anyway.
        let (x, tested) = self.as_range_test(inst.into())?;
        let possible = Some(self.range(x)).filter(|range| !range.is_full())?;
        let options =
            [tested.exact_intersection(&possible), tested.exact_union(&possible.inverse())];
        let (predicate, bound, _) = options
            .iter()
            .flatten()
            .map(ConstantRange::as_comparison)
            .find(|test| test.2.is_zero())?;
        let bound = self.m.const_int(self.m.ty(x), bound);
        let test = self.m.build_at(Position::Before(inst)).icmp(predicate, x, bound, "");
        self.forget(test);
        Some(test)
    }

    fn as_range_test(&self, test: Value) -> Option<(Value, ConstantRange)> {
        let (predicate, left, bound) = self.m.as_icmp_with_int(test)?;
        if let Some((x, offset)) = find!(self.m, left, once(sum(x, int(offset))) => (x, offset)) {
            return Some((x, ConstantRange::where_holds(predicate, &bound).shifted(&offset.neg())));
        }
        let (x, mask) = find!(self.m, left, once(and(x, int(mask))) => (x, mask))?;
        let block = ConstantRange::new(bound.clone(), bound.sub(&mask));
        (predicate.is_equality() && mask.is_negated_power_of_two() && bound.is_subset_of(&mask))
            .then(|| (x, if predicate == IntPredicate::Eq { block } else { block.inverse() }))
    }
}

fn never_wraps(op: BinOp, signed: bool, a: &ConstantRange, b: &ConstantRange) -> bool {
    if op != BinOp::Shl {
        return a.is_empty() || b.is_empty() || a.overflow(op, signed, b) == Overflow::Never;
    }
    let bits = a.bits();
    let amounts =
        b.intersect(&ConstantRange::new(ApInt::zero(bits), ApInt::new(bits, bits.into())));
    let used = if signed { a.significant_bits() } else { a.active_bits() };
    amounts.is_empty() || u64::from(used) + amounts.umax().limited(bits.into()) <= bits.into()
}
