//! Divisions, overflow checks and conversions that the range of an induction variable makes idle.

use wavepass_analysis::evolution::{Expr, Test, Wrap};
use wavepass_analysis::pattern::Inspect;
use wavepass_analysis::tracking::checked_operation;
use wavepass_ir::IntPredicate::{Eq, Slt, Ult};
use wavepass_ir::{ApInt, BinOp, CastOp, Flags, Inst, Intrinsic, Op, Value};

use super::Inductions;

impl Inductions<'_, '_> {
    /// An operand of `inst`, as seen from there.
    pub(super) fn operand_at(&mut self, inst: Inst, index: usize) -> Expr {
        let scope = self.s.loops.innermost(self.s.m.block_of(inst));
        self.s.value_seen_from(self.s.m.operand(inst, index), scope)
    }

    /// `(i + 1) >> 2` → `i >> 2`, where that is the same. Returns the operand that is left.
    pub(super) fn skip_idle_operands(&mut self, user: Inst, mut operand: Inst) -> Option<Inst> {
        while let Some(source) = self.skip_idle_operand(user, operand) {
            operand = source.as_inst()?;
        }
        Some(operand)
    }

    fn skip_idle_operand(&mut self, user: Inst, operand: Inst) -> Option<Value> {
        let s = &mut *self.s;
        let ((op, dividend, by), (_, source, constant)) =
            (s.m.as_binary(user.into())?, s.m.as_binary(operand.into())?);
        let by = s.m.as_int(constant).and(s.m.as_int(by)).filter(|_| dividend == operand)?;
        let by = match op {
            BinOp::UDiv => by.clone(),
            BinOp::LShr => ApInt::one_bit_set(by.bits(), by.to_u32().filter(|&it| it < by.bits())?),
            _ => return None,
        };
        let (dividend, by) = (s.of(source), s.constant(by));
        let quotient = s.divide(dividend, by);
        let stays_exact =
            s.m[user].flags.contains(Flags::EXACT) && s.times(quotient, by) == dividend;
        (s.of(user.into()) == quotient).then(|| s.m.set_operand(user, 0, source))?;
        s.m[user].flags.set(Flags::EXACT, stays_exact);
        self.dead.extend(s.m.is_unused(operand).then_some(operand));
        self.has_changed = true;
        Some(source)
    }

    fn replace_by_operation(&mut self, inst: Inst, op: BinOp, flags: Flags, suffix: &str) {
        let ((left, right), name) = (self.s.m.pair(inst.into()), self.s.m.suffixed(inst, suffix));
        let new =
            self.s.m.build_at(inst).without_folding().binary_with(op, flags, left, right, name);
        self.retire(inst, new);
    }

    pub(super) fn divide_unsigned(&mut self, division: Inst) -> bool {
        let sides = [0, 1].map(|index| self.operand_at(division, index));
        let is_unsigned = sides.into_iter().all(|side| self.s.is_non_negative(side));
        if is_unsigned {
            self.replace_by_operation(division, BinOp::UDiv, self.s.m[division].flags, ".udiv");
        }
        is_unsigned
    }

    pub(super) fn simplify_remainder(&mut self, remainder: Inst, operand: Inst, signed: bool) {
        let (x, y) = self.s.m.pair(remainder.into());
        let dividend = (signed || x == operand).then(|| self.operand_at(remainder, 0));
        let Some(dividend) = dividend.filter(|&it| !signed || self.s.is_non_negative(it)) else {
            return;
        };
        let divisor = self.operand_at(remainder, 1);
        let below = Test::new(if signed { Slt } else { Ult }, dividend, divisor);
        if x == operand {
            if self.s.holds(below) {
                return self.retire(remainder, x);
            }
            let one_less = self.s.plus_number(dividend, -1);
            if self.s.holds(below.between(one_less, divisor)) {
                let mut b = self.s.m.build_at(remainder).without_folding();
                let (is_whole, ty) = (b.icmp(Eq, x, y, ""), b.ty(x));
                let zero = b.null(ty);
                let choice = b.select(is_whole, zero, x, "iv.rem");
                return self.retire(remainder, choice);
            }
        }
        if signed && self.s.is_non_negative(divisor) {
            self.replace_by_operation(remainder, BinOp::URem, Flags::empty(), ".urem");
        }
    }

    /// For arithmetic that saturates or reports overflow, and never does.
    pub(super) fn drop_overflow_check(&mut self, call: Inst) -> Option<()> {
        let intrinsic = self.s.m.called_intrinsic(call)?;
        let (op, signed) = match intrinsic {
            Intrinsic::UADD_SAT | Intrinsic::SADD_SAT => {
                (BinOp::Add, intrinsic == Intrinsic::SADD_SAT)
            }
            Intrinsic::USUB_SAT | Intrinsic::SSUB_SAT => {
                (BinOp::Sub, intrinsic == Intrinsic::SSUB_SAT)
            }
            _ => checked_operation(intrinsic)?,
        };
        let ((left, right), flags) = (self.s.m.pair(call.into()), Wrap::of_sign(signed).flags());
        let sides = (self.s.of(left), self.s.of(right));
        self.s.cannot_wrap(op, signed, sides, None).then_some(())?;
        if checked_operation(intrinsic).is_none() {
            self.replace_by_operation(call, op, flags, "");
            return Some(());
        }
        let m = &mut *self.s.m;
        let plain = m.build_raw(call).binary_with(op, flags, left, right, "").as_inst()?;
        for field in m.inst_users(call).collect::<Vec<_>>() {
            let Op::ExtractValue(path) = m[field].op else { continue };
            if m[path] == [0] {
                m[plain].loc = m[field].loc;
            }
            m.replace_all_uses(field, if m[path] == [0] { plain.into() } else { Value::FALSE });
            m.erase_inst(field);
        }
        if m.is_unused(call) {
            m.erase_inst(call);
        }
        self.has_changed = true;
        Some(())
    }

    /// Whether it gained a flag, or a shift back from it did.
    pub(super) fn strengthen(&mut self, user: Inst, operand: Inst) -> bool {
        if self.s.m[user].op != Op::Binary(BinOp::Shl) {
            return self.s.add_proved_flags(user);
        }
        let amount = self.s.of(operand.into());
        let (least, m, mut gained) = (self.s.least(amount, false), &mut *self.s.m, false);
        for back in m.inst_users(user).filter(|_| m.operand(user, 1) == operand).collect::<Vec<_>>()
        {
            if let Some((BinOp::LShr | BinOp::AShr, _, by)) = m.as_binary(back.into())
                && m.as_int(by).is_some_and(|by| least.uge(by))
                && !m[back].flags.contains(Flags::EXACT)
            {
                m[back].flags |= Flags::EXACT;
                gained = true;
            }
        }
        gained
    }

    /// An integer that a float holds exactly comes back as it was. As in LLVM, the walk ends at a
    /// conversion to a float once anything at all has changed.
    pub(super) fn skip_float_round_trips(&mut self, user: Inst) -> bool {
        let Some((op @ (CastOp::SIToFP | CastOp::UIToFP), source)) = self.s.m.as_cast(user.into())
        else {
            return false;
        };
        let (expr, signed) = (self.s.of(source), op == CastOp::SIToFP);
        let range = self.s.range(expr, signed);
        let needed = if signed { range.significant_bits() } else { range.active_bits() };
        let is_exact =
            self.s.m.float_kind(self.s.m.ty(user)).is_some_and(|kind| needed <= kind.precision());
        for back in self.s.m.inst_users(user).filter(|_| is_exact).collect::<Vec<_>>() {
            let Op::Cast(op @ (CastOp::FPToSI | CastOp::FPToUI)) = self.s.m[back].op else {
                continue;
            };
            let (ty, signed) = (self.s.m.ty(back), signed && op == CastOp::FPToSI);
            let is_narrower = self.s.m.width(back.into()) < range.bits();
            let name = self.s.m.suffixed(
                source,
                if is_narrower {
                    ".trunc"
                } else if signed {
                    ".sext"
                } else {
                    ".zext"
                },
            );
            let resized = self.s.m.build_at(back).int_cast(source, ty, signed, name);
            self.retire(back, resized);
        }
        self.has_changed
    }
}
