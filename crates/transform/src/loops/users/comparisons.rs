//! Comparisons of an induction variable.

use wavepass_analysis::evolution::Test;
use wavepass_analysis::pattern::Inspect;
use wavepass_ir::{CastOp, Flags, Inst, Op, Value};

use super::Inductions;
use crate::expand::Budget;
use crate::loops::hoist_out;

impl Inductions<'_, '_> {
    pub(super) fn simplify_comparison(&mut self, icmp: Inst, operand: Inst) -> Option<()> {
        let (predicate, left, _) = self.s.m.as_icmp(icmp.into())?;
        let (same_sign, own) =
            (self.s.m[icmp].flags.contains(Flags::SAMESIGN), usize::from(left != operand));
        let (left, right) = (self.operand_at(icmp, own), self.operand_at(icmp, 1 - own));
        let test = Test {
            predicate: if own == 0 { predicate } else { predicate.swapped() },
            same_sign,
            left,
            right,
        };
        let s = &mut *self.s;
        let users = s.m.inst_users(icmp).map(|user| s.m.block_of(user));
        let place =
            users.reduce(|a, b| {
                s.dominators
                    .nearest_common_dominator(a, b)
                    .unwrap_or(if s.dominators.is_reachable(a) { a } else { b })
            })?;
        if let Some(outcome) = s.outcome_at(test, place) {
            self.retire(icmp, Value::bool(outcome));
        } else if self.compare_before_loop(icmp, test).is_none() {
            let s = &mut *self.s;
            let is_open = !predicate.is_equality() && (predicate.is_signed() || !same_sign);
            let have_one_sign = is_open
                && ((s.is_non_negative(left) && s.is_non_negative(right))
                    || (s.is_negative(left) && s.is_negative(right)));
            have_one_sign.then(|| {
                (s.m[icmp].op, s.m[icmp].flags) = (Op::ICmp(predicate.unsigned()), Flags::SAMESIGN)
            })?;
        }
        self.has_changed = true;
        Some(())
    }

    fn compare_before_loop(&mut self, icmp: Inst, test: Test) -> Option<()> {
        let place = self.before_loop()?;
        let Self { s, cycle, expander, budget, .. } = self;
        let Test { predicate, left, right, .. } =
            s.invariant_form(test, *cycle, Some(s.m.block_of(icmp)))?;
        let is_worth_it =
            expander.is_cheap(
                s,
                &[left, right],
                *cycle,
                place,
                Budget { units: 2 * budget.units, ..*budget },
            ) && [left, right].into_iter().all(|side| expander.is_safe_at(s, side, place));
        let sides =
            is_worth_it.then(|| [left, right].map(|side| expander.expand(s, side, place)))?;
        s.m[icmp].op = Op::ICmp(predicate);
        sides.into_iter().enumerate().for_each(|(index, side)| s.m.set_operand(icmp, index, side));
        self.invites_unswitching = true;
        Some(())
    }

    /// `icmp (trunc i), n` → `icmp i, (ext n)`, if the truncation loses nothing and has no other use.
    pub(super) fn compare_before_truncating(&mut self, trunc: Inst) -> Option<()> {
        let (wide, s) = (self.s.m.operand(trunc, 0), &mut *self.s);
        let (whole, narrow) = (s.of(wide), s.of(trunc.into()));
        let [is_signed_whole, is_unsigned_whole] =
            [true, false].map(|signed| s.resize(narrow, s[whole].bits, signed) == whole);
        let mut tests = Vec::new();
        for user in self
            .s
            .m
            .inst_users(trunc)
            .filter(|&it| self.s.dominators.is_reachable(self.s.m.block_of(it)))
        {
            let (predicate, left, right) = self.s.m.as_icmp(user.into())?;
            let (predicate, bound) =
                if left == trunc { (predicate, right) } else { (predicate.swapped(), left) };
            let fits = (is_signed_whole || !predicate.is_signed())
                && (is_unsigned_whole || !predicate.is_unsigned());
            tests.push((fits && self.is_invariant(bound)).then_some((user, predicate, bound))?);
        }
        (is_signed_whole || is_unsigned_whole).then_some(())?;
        for (icmp, predicate, bound) in tests {
            let (ty, s) = (self.s.m.ty(wide), &mut *self.s);
            let is_unsigned = is_unsigned_whole
                && (!predicate.is_signed() || {
                    let bound = s.of(bound);
                    s.is_non_negative(narrow) && s.is_non_negative(bound)
                });
            let (op, name, predicate) = if is_unsigned {
                (CastOp::ZExt, "zext", predicate.unsigned())
            } else {
                (CastOp::SExt, "sext", predicate)
            };
            let bound = s.m.build_at(icmp).cast(op, bound, ty, name);
            hoist_out(s.m, s.loops, self.cycle, bound);
            let new = s.m.build_at(icmp).icmp(predicate, wide, bound, "");
            self.s.m.replace_all_uses(icmp, new);
            self.dead.push(icmp);
        }
        let poison = self.s.m.poison(self.s.m.ty(trunc));
        self.s.m.replace_all_uses(trunc, poison);
        self.dead.push(trunc);
        Some(())
    }
}
