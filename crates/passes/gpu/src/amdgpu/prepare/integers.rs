//! Cheaper forms of arithmetic whose operands are small or nearly constant.

use wavepass_analysis::Query;
use wavepass_analysis::fold::{fold_binary, fold_cast};
use wavepass_analysis::pattern::Inspect;
use wavepass_ir::{BinOp, CastOp, Inst, Intrinsic, Type, Value};
use wavepass_target::Feature;

use super::{MUL24, Preparer, assuming};
use crate::emit::Emitter;

impl Preparer<'_> {
    /// `k op (c ? a : b)` of constants becomes `c ? k op a : k op b`, also through a cast.
    pub(super) fn fold_into_select(&mut self, inst: Inst, op: BinOp) -> Option<()> {
        let (ty, m) = (self.m.ty(inst), &mut *self.m);
        let (side, cast, select) = (0..2).find_map(|side| {
            let operand = m.operand(inst, side).as_inst()?;
            let cast = m.as_cast(operand.into());
            let select = cast.map_or(operand.into(), |(_, source)| source).as_inst()?;
            let arms = m.as_select(select.into()).filter(|_| m.has_one_use(select))?;
            Some((side, cast.map(|(cast, _)| cast), arms))
        })?;
        let ((condition, yes, no), other) = (select, m.operand(inst, 1 - side));
        if ![yes, no, other].iter().all(|it| it.is_constant())
            || !m.has_one_use(m.operand(inst, side))
        {
            return None;
        }
        let mut fold = |arm: Value| {
            let arm = cast.map_or(Some(arm), |cast| fold_cast(m, cast, arm, ty))?;
            let [left, right] = if side == 0 { [arm, other] } else { [other, arm] };
            fold_binary(m, op, left, right).filter(|&it| !m.is_const_expr(it))
        };
        let (yes, no) = (fold(yes)?, fold(no)?);
        let e = &mut Emitter::with_flags_of(m, inst);
        let result = e.choose(condition, yes, no);
        self.replace_and_name(inst, result)
    }

    /// Only the vector unit has the fast multiplier, so a uniform product stays.
    pub(super) fn multiply_in_24_bits(&mut self, inst: Inst) -> Option<()> {
        let (m, ty) = (&*self.m, self.m.ty(inst));
        let (bits, lane_type) = (m.scalar_bits(ty), m.scalar_type(ty));
        if !self.uniformity.is_divergent(inst)
            || bits <= 16 && self.gpu.has(Feature::HAS_16_BIT_INSTS)
            || m.is_scalable(ty)
            || !self.options.flag_or(&MUL24, true)
        {
            return None;
        }
        let (facts, factors) =
            (assuming(m, &self.assumptions), [0, 1].map(|it| m.operand(inst, it)));
        let signed = !factors.iter().all(|&it| facts.known_bits(it).active_bits() <= 24);
        if signed && !factors.iter().all(|&it| facts.significant_bits(it) <= 24) {
            return None;
        }
        let intrinsic = if signed { Intrinsic::AMDGCN_MUL_I24 } else { Intrinsic::AMDGCN_MUL_U24 };
        let product_type = if bits > 32 { Type::I64 } else { Type::I32 };
        let e = &mut Emitter::at(self.m, inst);
        let [left, right] = factors.map(|it| e.scatter(it));
        let mut products = Vec::new();
        for (left, right) in left.into_iter().zip(right) {
            let words = [left, right].map(|it| e.resize(it, Type::I32, signed));
            let product = e.intrinsic(intrinsic, &[product_type], &words);
            products.push(e.resize(product, lane_type, signed));
        }
        let result = e.gather(ty, &products);
        self.replace_and_name(inst, result)
    }

    /// A sum or a product whose result is small, in the narrowest register, if that costs less.
    pub(super) fn narrow(&mut self, inst: Inst, op: BinOp) -> Option<()> {
        let (m, ty) = (&*self.m, self.m.ty(inst));
        let narrower = m.data_layout.legal_ints().iter().filter(|&&it| it < m.scalar_bits(ty));
        narrower.clone().next()?;
        let needed = Query::default().facts(m).known_bits(inst.into()).active_bits();
        let bits = narrower.copied().find(|&it| it >= needed.next_power_of_two().max(8))?;
        let narrow = m.with_scalar_type(ty, m.int_type(bits));
        let operands = [0, 1].map(|it| m.operand(inst, it));
        let truncations = if operands.iter().any(|it| it.is_constant()) { 1 } else { 2 };
        let cost = (self.costs.cast_cost(m, CastOp::Trunc, ty, narrow).saturating_mul(truncations))
            .saturating_add(self.costs.binary_cost(m, op, narrow))
            .saturating_add(self.costs.cast_cost(m, CastOp::ZExt, narrow, ty));
        if cost >= self.costs.binary_cost(m, op, ty) {
            return None;
        }
        let e = &mut Emitter::at(self.m, inst);
        let [left, right] = operands.map(|it| e.convert(CastOp::Trunc, it, narrow));
        let result = e.apply(op, left, right);
        let result = e.convert(CastOp::ZExt, result, ty);
        self.replace(inst, result)
    }
}
