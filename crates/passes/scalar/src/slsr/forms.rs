//! Reads instructions as a base, a constant count and a stride.

use wavepass_analysis::Query;
use wavepass_analysis::evolution::Expr;
use wavepass_analysis::tracking::{GepIndex, gep_indices};
use wavepass_ir::{ApInt, BinOp, CastOp, Inst, Module, Op, Value};

use super::Reducer;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Shape {
    /// `base + count * stride`
    Sum,
    /// `(base + count) * stride`
    Product,
    /// As a sum, in bytes. The stride is the index, and the count the size of an element.
    Address,
}

#[derive(Clone, Copy)]
pub struct Form {
    pub inst: Inst,
    pub shape: Shape,
    pub base: Expr,
    pub count: Value,
    pub stride: Value,
    pub stride_expr: Expr,
}

/// What a form takes to compute, cheapest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Work {
    Nothing,
    OneStepOnOneValue,
    OneStepOnTwoValues,
    TwoStepsOnOneValue,
    TwoStepsOnTwoValues,
}

impl Work {
    /// `base` is given if it is constant.
    pub fn of(
        m: &Module,
        shape: Shape,
        base: Option<&ApInt>,
        count: &ApInt,
        stride: Value,
    ) -> Work {
        let is_unit = |it: &ApInt| it.is_one() || it.is_all_ones();
        let (is_product, stride) = (shape == Shape::Product, m.as_int(stride));
        match (base, stride) {
            (Some(_), Some(_)) => Work::Nothing,
            (_, Some(stride)) if stride.is_zero() => Work::Nothing,
            _ if count.is_zero() && !is_product => Work::Nothing,
            (None, None) if count.is_zero() => Work::OneStepOnTwoValues,
            _ if count.is_zero() => Work::OneStepOnOneValue,
            (Some(base), _) if base.is_zero() && is_unit(count) => Work::Nothing,
            (Some(base), _) if is_product || base.is_zero() || is_unit(count) => {
                Work::OneStepOnOneValue
            }
            (_, Some(stride)) if !is_product || is_unit(stride) => Work::OneStepOnOneValue,
            (Some(_), _) | (_, Some(_)) => Work::TwoStepsOnOneValue,
            _ if !is_product && is_unit(count) => Work::OneStepOnTwoValues,
            _ => Work::TwoStepsOnTwoValues,
        }
    }
}

impl Reducer<'_> {
    pub(super) fn read(&mut self, inst: Inst) {
        let m = &*self.s.m;
        match m[inst].op {
            Op::Binary(op @ (BinOp::Add | BinOp::Mul)) if m.is_int(m.ty(inst)) => {
                let (left, right) = (m.operand(inst, 0), m.operand(inst, 1));
                let read = if op == BinOp::Add { Self::read_sum } else { Self::read_product };
                read(self, inst, left, right);
                if left != right {
                    read(self, inst, right, left);
                }
            }
            Op::Gep(_) if m.is_ptr(m.ty(inst)) => self.read_address(inst),
            _ => {}
        }
    }

    fn read_sum(&mut self, inst: Inst, base: Value, term: Value) {
        let m = &*self.s.m;
        let one = ApInt::one(m.scalar_bits(m.ty(inst)));
        let scaled = term.as_inst().and_then(|term| {
            let Op::Binary(op @ (BinOp::Mul | BinOp::Shl)) = m[term].op else { return None };
            let by = m.as_int(m.operand(term, 1))?;
            let count = if op == BinOp::Mul {
                by.clone()
            } else {
                one.shl(by.limited(one.bits().into()) as u32)
            };
            Some((count, m.operand(term, 0)))
        });
        let ((count, stride), base) = (scaled.unwrap_or((one, term)), self.s.of(base));
        self.add(inst, Shape::Sum, base, count, stride);
    }

    fn read_product(&mut self, inst: Inst, factor: Value, stride: Value) {
        let m = &*self.s.m;
        let shifted = factor.as_inst().and_then(|sum| {
            let Op::Binary(op @ (BinOp::Add | BinOp::Or)) = m[sum].op else { return None };
            let (left, right) = (m.operand(sum, 0), m.operand(sum, 1));
            let (base, count) =
                if m.as_int(right).is_some() { (left, right) } else { (right, left) };
            let int = m.as_int(count)?.clone();
            (op == BinOp::Add || Query::default().facts(m).have_no_common_bits(base, count))
                .then_some((base, int))
        });
        let (base, count) = shifted.unwrap_or((factor, ApInt::zero(m.scalar_bits(m.ty(inst)))));
        let base = self.s.of(base);
        self.add(inst, Shape::Product, base, count, stride);
    }

    fn read_address(&mut self, gep: Inst) {
        let m = &*self.s.m;
        let bits = m.scalar_bits(m.index_type(m.ty(gep)));
        let steps: Vec<GepIndex> = gep_indices(m, gep.into()).collect();
        for at in 1..=steps.len() {
            self.s.of(self.s.m.operand(gep, at));
        }
        for (at, step) in steps.into_iter().enumerate() {
            let GepIndex::Element { index, stride: size, .. } = step else { continue };
            let zero = self.s.constant(ApInt::zero(bits));
            let Some(base) = self.s.gep_with(gep.into(), Some((at, zero))) else { return };
            let extension = index.as_inst().filter(|&it| self.s.m[it].op == Op::Cast(CastOp::SExt));
            for stride in
                [Some(index), extension.map(|it| self.s.m.operand(it, 0))].into_iter().flatten()
            {
                if self.s.m.scalar_bits(self.s.m.ty(stride)) <= bits {
                    self.add(gep, Shape::Address, base, ApInt::new(bits, size), stride);
                }
            }
        }
    }
}
