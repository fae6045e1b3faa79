//! Divisions and remainders become unsigned, narrower, or a comparison.

use wavepass_analysis::pattern::Inspect;
use wavepass_analysis::{ConstantRange, Query};
use wavepass_ir::{ApInt, BinOp, Builder, CastOp, Flags, Inst, IntPredicate, Intrinsic, Value};

use super::Propagation;

/// Whether `range` must be negated to be free of negative numbers, if that is enough.
fn needs_negation(range: &ConstantRange) -> Option<bool> {
    match range.is_all_non_negative() {
        true => Some(false),
        false => (!range.smax().is_strictly_positive()).then_some(true),
    }
}

fn negated(b: &mut Builder, value: Value, suffix: &str) -> Value {
    let name = b.suffixed(value, suffix);
    b.neg(value, name)
}

impl Propagation<'_> {
    /// An undefined divisor could be zero, so it need not be allowed for.
    fn division_ranges(&mut self, inst: Inst) -> (ConstantRange, ConstantRange) {
        (self.operand(inst, 0), self.operand_range(inst, 1, true))
    }

    pub(super) fn signed_division(&mut self, inst: Inst, op: BinOp) -> bool {
        let (x, y) = self.division_ranges(inst);
        if op == BinOp::SRem {
            if x.abs(false).always(IntPredicate::Ult, &y.abs(false)) {
                return self.replace(inst, self.m.operand(inst, 0));
            }
        } else if let Some(quotient) = x.binary(op, Flags::empty(), &y).single() {
            let quotient = self.m.const_int(self.m.ty(inst), quotient.clone());
            return self.replace(inst, quotient);
        }
        if let Some(negations) = needs_negation(&x).zip(needs_negation(&y)) {
            return self.make_unsigned(inst, op, negations.into());
        }
        let bits = x.significant_bits().max(y.significant_bits()).max(1);
        // The least number divided by -1 needs one more bit.
        let least = ApInt::signed_min(bits).sext(x.bits());
        let overflows = x.contains(&least) && y.contains(&ApInt::all_ones(x.bits()));
        self.narrow(inst, op, bits + u32::from(overflows), CastOp::SExt)
    }

    fn make_unsigned(&mut self, inst: Inst, op: BinOp, negations: [bool; 2]) -> bool {
        let mut b = self.m.build_at(inst).without_folding();
        let [x, y] = [0, 1].map(|index| {
            let operand = b.operand(inst, index);
            if negations[index] { negated(&mut b, operand, ".nonneg") } else { operand }
        });
        let (op, is_negative) = match op {
            BinOp::SRem => (BinOp::URem, negations[0]),
            _ => (BinOp::UDiv, negations[0] != negations[1]),
        };
        let (flags, name) = (b[inst].flags, b.suffixed(inst, ""));
        let unsigned = b.binary_with(op, flags, x, y, name);
        let result = if is_negative { negated(&mut b, unsigned, ".neg") } else { unsigned };
        self.replace(inst, result);
        if let Some(unsigned) = unsigned.as_inst() {
            self.unsigned_division(unsigned, op);
        }
        true
    }

    pub(super) fn unsigned_division(&mut self, inst: Inst, op: BinOp) -> bool {
        let (x, y) = self.division_ranges(inst);
        if x.always(IntPredicate::Ult, &y) {
            let zero = self.m.null(self.m.ty(inst));
            return self
                .replace(inst, if op == BinOp::URem { self.m.operand(inst, 0) } else { zero });
        }
        let twice = ConstantRange::of_intrinsic(Intrinsic::UADD_SAT, &[y.clone(), y.clone()]);
        if y.is_all_negative() || twice.is_some_and(|twice| x.always(IntPredicate::Ult, &twice)) {
            return self.divide_at_most_once(inst, op, x.always(IntPredicate::Uge, &y));
        }
        self.narrow(inst, op, x.active_bits().max(y.active_bits()), CastOp::ZExt)
    }

    /// For a quotient that is 0 or 1, or that `is_one`.
    fn divide_at_most_once(&mut self, inst: Inst, op: BinOp, is_one: bool) -> bool {
        let (ty, (x, y)) = (self.m.ty(inst), self.m.pair(inst.into()));
        let [test, difference, quotient] =
            [".cmp", ".urem", ".udiv"].map(|suffix| self.m.suffixed(inst, suffix));
        let mut b = self.m.build_at(inst);
        let result = match (op, is_one) {
            (BinOp::URem, true) => b.binary_with(BinOp::Sub, Flags::NUW, x, y, ""),
            (BinOp::URem, false) => {
                // Each is now used twice, and must be the same number both times.
                let [x, y] = [x, y].map(|value| {
                    let name = b.suffixed(value, ".frozen");
                    let is_fixed = Query::default().facts(&b).is_never_undef(value);
                    if is_fixed { value } else { b.freeze(value, name).into() }
                });
                let reduced = b.binary_with(BinOp::Sub, Flags::NUW, x, y, difference);
                let is_less = b.icmp(IntPredicate::Ult, x, y, test);
                b.select(is_less, x, reduced, "")
            }
            (_, true) => b.const_u64(ty, 1),
            (_, false) => {
                let fits = b.icmp(IntPredicate::Uge, x, y, test);
                b.cast(CastOp::ZExt, fits, ty, quotient)
            }
        };
        if result.as_inst().is_some() {
            self.m.take_name(result, inst);
        }
        self.replace(inst, result)
    }

    /// Divides in the least power of two of bits, from 8 on, that holds `needed`.
    fn narrow(&mut self, inst: Inst, op: BinOp, needed: u32, extension: CastOp) -> bool {
        let (bits, wide) = (needed.next_power_of_two().max(8), self.m.ty(inst));
        if bits >= self.m.scalar_bits(wide) {
            return false;
        }
        let narrow = self.m.with_scalar_type(wide, self.m.int_type(bits));
        let mut b = self.m.build_at(inst);
        let [x, y] = [(0, ".lhs.trunc"), (1, ".rhs.trunc")].map(|(index, suffix)| {
            let (operand, name) = (b.operand(inst, index), b.suffixed(inst, suffix));
            b.cast(CastOp::Trunc, operand, narrow, name)
        });
        let (flags, name) = (b[inst].flags, b.suffixed(inst, ""));
        let result = b.binary_with(op, flags, x, y, name);
        let name = b.suffixed(inst, if extension == CastOp::SExt { ".sext" } else { ".zext" });
        let result = b.cast(extension, result, wide, name);
        self.replace(inst, result)
    }
}
