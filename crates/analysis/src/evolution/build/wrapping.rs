//! Proofs that an operation does not wrap.

use wavepass_ir::IntPredicate::{Sgt, Sle, Slt, Ule, Ult};
use wavepass_ir::{ApInt, BinOp, Block, Flags, Inst, Op};

use crate::ConstantRange;
use crate::evolution::{Expr, Kind, Solver, Test, Wrap};

/// For a sum or a product of any two values of these ranges.
pub(super) fn never_wraps(op: BinOp, signed: bool, a: &ConstantRange, b: &ConstantRange) -> bool {
    let apply = match (op, signed) {
        (BinOp::Add, true) => ApInt::sadd_overflow,
        (BinOp::Add, false) => ApInt::uadd_overflow,
        (_, true) => ApInt::smul_overflow,
        (_, false) => ApInt::umul_overflow,
    };
    let fits = |a: &ApInt, b: &ApInt| matches!(apply(a, b), (_, false));
    match signed {
        _ if a.is_empty() || b.is_empty() => true,
        true => [a.smin(), a.smax()].iter().all(|end| fits(end, &b.smin()) && fits(end, &b.smax())),
        false => fits(&a.umax(), &b.umax()),
    }
}

impl Solver<'_> {
    /// Adds the flags that follow from `wrap` and from the ranges of the terms.
    pub(in crate::evolution) fn strengthen(
        &mut self,
        kind: Kind,
        terms: &[Expr],
        mut wrap: Wrap,
    ) -> Wrap {
        if wrap & Wrap::BOTH == Wrap::NSW && terms.iter().all(|&term| self.is_non_negative(term)) {
            wrap |= Wrap::NUW;
        }
        let &[first, second] = terms else { return wrap };
        if kind == Kind::Recurrence {
            let only_climbs = wrap & (Wrap::NW | Wrap::NUW) == Wrap::NW
                && self[first].is_zero()
                && self.is_non_negative(second);
            return wrap | Wrap::NUW.when(only_climbs);
        }
        if let Some(constant) = self.int(first).map(ConstantRange::from) {
            let op = if kind == Kind::Sum { BinOp::Add } else { BinOp::Mul };
            for signed in [true, false] {
                let own = Wrap::of_sign(signed);
                if !wrap.contains(own)
                    && never_wraps(op, signed, &constant, &self.range(second, signed))
                {
                    wrap |= own;
                }
            }
        }
        let undoes =
            |quotient: Expr, by| self[quotient].pair(Kind::Quotient).is_some_and(|it| it.1 == by);
        wrap | Wrap::NUW
            .when(kind == Kind::Product && (undoes(first, second) || undoes(second, first)))
    }

    /// Gives a linear recurrence the flags that its range shows.
    pub(in crate::evolution) fn promise_by_range(&mut self, expr: Expr) {
        let Some((_, step, cycle)) = self[expr].linear() else { return };
        let mut proved = Wrap::ANY;
        if !self[expr].wrap.contains(Wrap::NW)
            && let Some(steps) = self.most_back_edges(cycle)
        {
            let needed = steps.active_bits() + self.range(step, true).significant_bits();
            proved |= Wrap::NW.when(needed <= self[expr].bits);
        }
        for signed in [true, false] {
            let own = Wrap::of_sign(signed);
            if !self[expr].wrap.contains(own)
                && never_wraps(
                    BinOp::Add,
                    signed,
                    &self.range(expr, signed),
                    &self.range(step, signed),
                )
            {
                proved |= own;
            }
        }
        self.promise(expr, proved);
    }

    /// The test that `step` can be added to `expr`.
    pub(super) fn room_for_step(&mut self, expr: Expr, step: Expr, signed: bool) -> Option<Test> {
        let bits = self[step].bits;
        let (predicate, limit) = match signed {
            false => (Ult, self.most(step, false).neg()),
            true if self.is_positive(step) => {
                (Slt, ApInt::signed_min(bits).sub(&self.most(step, true)))
            }
            true if self.is_negative(step) => {
                (Sgt, ApInt::signed_max(bits).sub(&self.least(step, true)))
            }
            true => return None,
        };
        Some(Test::new(predicate, expr, self.constant(limit)))
    }

    /// For `add`, `sub` and `mul`.
    pub fn operate(&mut self, op: BinOp, left: Expr, right: Expr) -> Expr {
        match op {
            BinOp::Add => self.plus(left, right),
            BinOp::Sub => self.minus(left, right),
            _ => self.times(left, right),
        }
    }

    /// Gives an `add`, `sub` or `mul` the flags that it can be shown to deserve. True if it gained one.
    pub fn add_proved_flags(&mut self, inst: Inst) -> bool {
        let Op::Binary(op @ (BinOp::Add | BinOp::Sub | BinOp::Mul)) = self.m[inst].op else {
            return false;
        };
        let known = self.m[inst].flags;
        if known.contains(Flags::NUW | Flags::NSW) {
            return false;
        }
        let operands = (self.of(self.m.operand(inst, 0)), self.of(self.m.operand(inst, 1)));
        let mut flags = known;
        for (flag, signed) in [(Flags::NUW, false), (Flags::NSW, true)] {
            if !known.contains(flag)
                && self.cannot_wrap(op, signed, operands, Some(self.m.block_of(inst)))
            {
                flags |= flag;
            }
        }
        self.m[inst].flags = flags;
        flags != known
    }

    /// Whether `add`, `sub` or `mul` cannot wrap, also by the conditions that lead to `place`.
    pub fn cannot_wrap(
        &mut self,
        op: BinOp,
        signed: bool,
        (left, right): (Expr, Expr),
        place: Option<Block>,
    ) -> bool {
        let (bits, narrow) = (self[left].bits, self.operate(op, left, right));
        let [whole, wide_left, wide_right] =
            [narrow, left, right].map(|it| self.resize(it, 2 * bits, signed));
        if whole == self.operate(op, wide_left, wide_right) {
            return true;
        }
        let Some((block, constant)) = place.zip(self.int(right)) else { return false };
        let is_negative = signed && constant.is_negative();
        if op == BinOp::Mul || (is_negative && constant.is_signed_min()) {
            return false;
        }
        let size = if is_negative { constant.neg() } else { constant };
        let lowest = if signed { ApInt::signed_min(bits) } else { ApInt::zero(bits) };
        let at_most = if signed { Sle } else { Ule };
        let test = match (op == BinOp::Sub) != is_negative {
            true => Test::new(at_most, self.constant(lowest.add(&size)), left),
            false => Test::new(at_most, left, self.constant(lowest.not().sub(&size))),
        };
        self.holds_at(test, block)
    }
}
