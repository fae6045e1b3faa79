//! Integer intrinsics whose operands are bounded, and pointer arguments that are not null.

use wavepass_analysis::pattern::{Inspect, MinMax};
use wavepass_analysis::tracking::checked_operation;
use wavepass_ir::{
    ApInt, AttrKind, AttrPlace, BinOp, Flags, Inst, IntPredicate, Intrinsic, Op, Value,
};

use super::Propagation;
use super::arithmetic::{have_same_sign, never_wraps};

fn saturating_operation(intrinsic: Intrinsic) -> Option<(BinOp, bool)> {
    match intrinsic {
        Intrinsic::UADD_SAT => Some((BinOp::Add, false)),
        Intrinsic::SADD_SAT => Some((BinOp::Add, true)),
        Intrinsic::USUB_SAT => Some((BinOp::Sub, false)),
        Intrinsic::SSUB_SAT => Some((BinOp::Sub, true)),
        _ => None,
    }
}

impl Propagation<'_> {
    pub(super) fn call(&mut self, call: Inst) -> bool {
        let Some(intrinsic) = self.m.called_intrinsic(call) else { return self.arguments(call) };
        if let Some(kind) = MinMax::of_intrinsic(intrinsic) {
            return self.min_max(call, kind);
        }
        if let Some((op, signed)) = checked_operation(intrinsic).or(saturating_operation(intrinsic))
        {
            return never_wraps(op, signed, &self.operand(call, 0), &self.operand(call, 1))
                && self.drop_overflow_check(call, op, signed);
        }
        match intrinsic {
            Intrinsic::ABS => self.absolute(call),
            Intrinsic::SCMP => self.three_way(call, IntPredicate::Sgt),
            Intrinsic::UCMP => self.three_way(call, IntPredicate::Ugt),
            _ => self.arguments(call),
        }
    }

    fn absolute(&mut self, call: Inst) -> bool {
        let (x, flag) = self.m.pair(call.into());
        let min_is_poison = flag == Value::TRUE;
        let range = self.operand_range(call, 0, min_is_poison);
        let min = ApInt::signed_min(range.bits());
        if range.is_empty() || range.umax().ule(&min) {
            return self.replace(call, x);
        }
        if !range.smax().is_strictly_positive() {
            let zero = self.m.null(self.m.ty(x));
            let flags = if min_is_poison { Flags::NSW } else { Flags::empty() };
            let name = self.m.suffixed(call, "");
            let negation = self.m.build_at(call).binary_with(BinOp::Sub, flags, zero, x, name);
            return self.replace_by_arithmetic(call, negation, negation);
        }
        let gains_flag = !min_is_poison && !range.contains(&min);
        if gains_flag {
            self.m.set_operand(call, 1, Value::TRUE);
        }
        gains_flag
    }

    fn three_way(&mut self, call: Inst, greater: IntPredicate) -> bool {
        let (a, b) = (self.operand(call, 0), self.operand(call, 1));
        let outcomes = [(greater, 1), (greater.swapped(), -1), (IntPredicate::Eq, 0)];
        let outcome = outcomes.into_iter().find(|&(predicate, _)| a.always(predicate, &b));
        outcome.is_some_and(|(_, order)| {
            let order = self.m.const_i64(self.m.ty(call), order);
            self.replace(call, order)
        })
    }

    fn min_max(&mut self, call: Inst, kind: MinMax) -> bool {
        let (a, b) = (self.operand(call, 0), self.operand(call, 1));
        let ((x, y), wins) = (self.m.pair(call.into()), kind.predicate().flip_strictness());
        let result = if a.always(wins, &b) {
            x
        } else if b.always(wins, &a) {
            y
        } else if kind.is_signed() && have_same_sign(&a, &b) {
            let (unsigned, ty) = (kind.flip_signedness().intrinsic(), self.m.ty(x));
            self.m.build_at(call).call_intrinsic(unsigned, &[ty], &[x, y], "").into()
        } else {
            return false;
        };
        self.replace(call, result)
    }

    fn drop_overflow_check(&mut self, call: Inst, op: BinOp, signed: bool) -> bool {
        let (ty, (x, y)) = (self.m.ty(call), self.m.pair(call.into()));
        let (name, flag) =
            (self.m.suffixed(call, ""), if signed { Flags::NSW } else { Flags::NUW });
        let mut b = self.m.build_at(call);
        if !b.is_aggregate(ty) {
            let plain = b.without_folding().binary_with(op, flag, x, y, name);
            return self.replace_by_arithmetic(call, plain, plain);
        }
        let plain = b.binary_with(op, flag, x, y, name);
        let (number, flags) = (b.ty(x), b.compare_type(b.ty(x)));
        let fields = [b.poison(number), b.null(flags)];
        let blank = b.const_aggregate(ty, &fields);
        let pair = b.insert_value(blank, plain, &[0], "");
        self.replace_by_arithmetic(call, pair, plain)
    }

    /// `result` stands for `call`, and is or holds `operation`, which may gain more flags.
    fn replace_by_arithmetic(&mut self, call: Inst, result: Value, operation: Value) -> bool {
        self.replace(call, result);
        if let Some(operation) = operation.as_inst() {
            self.add_wrap_flags(operation);
        }
        true
    }

    fn arguments(&mut self, call: Inst) -> bool {
        let (m, mut changed) = (&mut *self.m, false);
        for index in 0..m.call_args(call).len() {
            let (arg, place) = (m.operand(call, index), AttrPlace::Param(index));
            if m.is_ptr(m.ty(arg))
                && !arg.is_constant()
                && !m.call_has_attr_at(call, place, AttrKind::NonNull)
            {
                let is_null = (Op::ICmp(IntPredicate::Eq), arg, m.null(m.ty(arg)));
                if self.ranges.compare_by_edges(m, is_null, call) == Some(Value::FALSE) {
                    m.add_call_attr(call, place, AttrKind::NonNull);
                    changed = true;
                }
            }
        }
        changed
    }
}
