//! What an expression would simplify to, if one value in it were known to be another.

use wavepass_ir::{ApFloat, Inst, Module};

use super::prelude::*;
use crate::Query;
use crate::fold::fold_with_operands;
use crate::lane_wise::keeps_lanes_apart;
use crate::tracking::{Undefined, can_create, has_poison_annotations, implies_poison};

/// `None` if the result may be more defined than the expression. Otherwise it must be the very
/// same, and there may be a list for the instructions that must first lose their flags.
type Exactness = Option<Option<Vec<Inst>>>;

/// What `value` simplifies to when `old` is `new`. With `exact`, the result is no more defined
/// than `value`, once the instructions put there have lost their poison-generating flags.
pub fn simplify_with_replacement(
    m: &mut Module,
    value: Value,
    (old, new): (Value, Value),
    exact: Option<&mut Vec<Inst>>,
    query: &Query<'_>,
) -> Option<Value> {
    let query = Query { fixed_undef: query.fixed_undef || exact.is_some(), ..*query };
    let mut exactness = exact.is_some().then(|| Some(Vec::new()));
    let result = Simplifier::new(m, query).substitute(value, &[(old, new)], &mut exactness);
    exact.into_iter().zip(exactness.flatten()).for_each(|(list, found)| list.extend(found));
    result
}

impl Simplifier<'_> {
    pub(super) fn substitute(
        &mut self,
        value: Value,
        pairs: &[(Value, Value)],
        exactness: &mut Exactness,
    ) -> Option<Value> {
        if pairs.iter().any(|(old, _)| old.is_constant()) {
            return None;
        }
        if let Some(&(_, new)) = pairs.iter().find(|&&(old, _)| old == value) {
            return Some(new);
        }
        let &(old, _) = pairs.first()?;
        let inst = value.as_inst().filter(|&inst| self.takes_substitution(inst, old))?;
        self.nested(|s| {
            let mut operands = Values::from_slice(s.operands(inst));
            for operand in &mut operands {
                *operand = s.substitute(*operand, pairs, exactness).unwrap_or(*operand);
            }
            if operands[..] == *s.operands(inst)
                || (s.query.fixed_undef && operands.iter().any(|&x| s.is_undef_or_poison(x)))
            {
                return None;
            }
            match exactness {
                None => s.inst(inst, &operands).filter(|&result| result != value),
                Some(weakened) => s.simplify_exactly(inst, &operands, pairs, weakened),
            }
        })
    }

    /// A phi may see the value of another iteration, and equal lanes say nothing of other lanes.
    fn takes_substitution(&self, inst: Inst, old: Value) -> bool {
        match self[inst].op {
            Op::Phi | Op::Freeze => false,
            _ if self.is_vector(self.ty(old)) => keeps_lanes_apart(self, inst.into()),
            _ => self.called_intrinsic(inst) != Some(Intrinsic::IS_CONSTANT),
        }
    }

    /// Whether `inst` might also yield something other than `folded` when it runs.
    fn is_one_of_many(&self, inst: Inst, folded: Value) -> bool {
        let loose = Flags::NSZ | Flags::REASSOC | Flags::CONTRACT | Flags::ARCP;
        self.is_float_like(self.ty(inst))
            && match self[inst].op {
                Op::Binary(_) => {
                    self[inst].flags.intersects(loose) || self.every_float(folded, &ApFloat::is_nan)
                }
                op => op.call_site().is_some(),
            }
    }

    fn simplify_exactly(
        &mut self,
        inst: Inst,
        operands: &[Value],
        pairs: &[(Value, Value)],
        weakened: &mut Option<Vec<Inst>>,
    ) -> Option<Value> {
        let (value, ty) = (inst.into(), self.ty(inst));
        match (self[inst].op, operands) {
            (Op::Binary(op), &[a, b]) if !op.is_float() => {
                let identity = self.m.right_identity(op, ty);
                if identity == Some(b) || (identity == Some(a) && op.is_commutative()) {
                    return Some(if identity == Some(b) { a } else { b });
                }
                if a == b && matches!(op, And | Or) {
                    if self.has_flags(value, Flags::DISJOINT) {
                        weakened.as_mut()?.push(inst);
                    }
                    return Some(a);
                }
                if a == b && matches!(op, Sub | Xor) && pairs.iter().any(|&(_, new)| new == a) {
                    return self.zero(a);
                }
                let absorbs = |x: &Value| {
                    if op == Or {
                        self.is_all_ones(*x)
                    } else {
                        matches!(op, And | Mul) && self.is_null(*x)
                    }
                };
                if let Some(absorber) = [a, b].into_iter().find(absorbs)
                    && pairs.iter().any(|&(old, _)| implies_poison(self, value, old))
                {
                    return Some(absorber);
                }
            }
            (Op::Gep(_), &[base, index]) if self.is_zero(index) && self.ty(base) == ty => {
                return Some(base);
            }
            _ => {}
        }
        let is_safe_abs =
            is!(self, value, call(ABS)) && self.every_int(operands[0], &|x| !x.is_signed_min());
        if !operands.iter().all(|x| x.is_constant())
            || (can_create(self, value, Undefined::Poison, weakened.is_none()) && !is_safe_abs)
        {
            return None;
        }
        let result = fold_with_operands(self.m, inst, operands)?;
        if self.is_one_of_many(inst, result) {
            return None;
        }
        if let Some(weakened) = weakened.as_mut().filter(|_| has_poison_annotations(self, value)) {
            weakened.push(inst);
        }
        Some(result)
    }
}
