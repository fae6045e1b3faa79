//! Questions about constants. Each takes any value, and says no to one that is not a constant.

use super::{Constant, MAX_EXPANDED_ELEMENTS};
use crate::{ApFloat, ApInt, Module, Op, Type, Value, Values};

impl Module {
    /// A scalar integer.
    #[inline]
    pub fn as_int(&self, value: Value) -> Option<&ApInt> {
        match self.constant(value)? {
            Constant::Int(int) => Some(int),
            _ => None,
        }
    }

    /// A scalar integer that fits, read as unsigned.
    #[inline]
    pub fn as_u64(&self, value: Value) -> Option<u64> {
        self.as_int(value)?.to_u64()
    }

    /// A scalar float.
    #[inline]
    pub fn as_float(&self, value: Value) -> Option<ApFloat> {
        match self.constant(value)? {
            Constant::Float(float) => Some(*float),
            _ => None,
        }
    }

    /// An integer, or the one that is in every lane of a vector.
    #[inline]
    pub fn int_or_splat(&self, value: Value) -> Option<ApInt> {
        match self.constant(value)? {
            Constant::Int(int) => Some(int.clone()),
            Constant::Splat => self.as_int(self.operand(value, 0)).cloned(),
            Constant::Null => self.int_bits(self.scalar_type(self.ty(value))).map(ApInt::zero),
            _ => None,
        }
    }

    /// A float, or the one that is in every lane of a vector.
    pub fn float_or_splat(&self, value: Value) -> Option<ApFloat> {
        match self.constant(value)? {
            Constant::Float(float) => Some(*float),
            Constant::Splat => self.as_float(self.operand(value, 0)),
            Constant::Null => self.float_kind(self.scalar_type(self.ty(value))).map(ApFloat::zero),
            _ => None,
        }
    }

    /// Whether every bit is zero, which leaves out `-0.0`.
    #[inline]
    pub fn is_null(&self, value: Value) -> bool {
        match self.constant(value) {
            Some(Constant::Null) => true,
            Some(Constant::Int(int)) => int.is_zero(),
            Some(Constant::Float(float)) => float.to_bits() == 0,
            _ => false,
        }
    }

    pub fn is_all_ones(&self, value: Value) -> bool {
        let ones = |float: ApFloat| float.to_bits().count_ones() == float.kind().bits();
        self.int_or_splat(value).is_some_and(|int| int.is_all_ones())
            || self.float_or_splat(value).is_some_and(ones)
    }

    #[inline]
    pub fn is_poison(&self, value: Value) -> bool {
        matches!(self.constant(value), Some(Constant::Poison))
    }

    /// LLVM's `isa<UndefValue>`.
    #[inline]
    pub fn is_undef_or_poison(&self, value: Value) -> bool {
        matches!(self.constant(value), Some(Constant::Undef | Constant::Poison))
    }

    pub fn is_const_expr(&self, value: Value) -> bool {
        matches!(self.constant(value), Some(Constant::Expr(_)))
    }

    /// Whether `value`, or any lane of it, passes `test`.
    pub fn any_lane(&self, value: Value, test: impl Fn(&Module, Value) -> bool) -> bool {
        let listed = matches!(self.constant(value), Some(Constant::Aggregate | Constant::Splat));
        test(self, value)
            || (listed
                && self.is_vector(self.ty(value))
                && self.operands(value).iter().any(|&lane| test(self, lane)))
    }

    /// The constant that is in every lane of a vector.
    pub fn splat_value(&mut self, value: Value) -> Option<Value> {
        let lane = self.as_vector(self.ty(value))?.element;
        let operands = self.operands(value);
        match self.constant(value)? {
            Constant::Null => Some(self.null(lane)),
            Constant::Poison => Some(self.poison(lane)),
            Constant::Splat | Constant::Aggregate => {
                operands.iter().all(|&other| other == operands[0]).then_some(operands[0])
            }
            Constant::Expr(_) => self.scalable_splat_value(value),
            _ => None,
        }
    }

    /// The lane of the `insertelement` and `shufflevector` pair that splats a scalable vector.
    pub fn scalable_splat_value(&self, value: Value) -> Option<Value> {
        let Some(Op::ShuffleVector(mask)) = self.op(value) else { return None };
        let first = self.operand(value, 0);
        let is_splat = self.op(first) == Some(Op::InsertElement)
            && self.is_null(self.operand(first, 2))
            && self[mask].iter().all(|&lane| lane == 0);
        is_splat.then(|| self.operand(first, 1))
    }

    /// A field, element or lane of a constant that is not an expression.
    pub fn const_element(&mut self, value: Value, index: u64) -> Option<Value> {
        let ty = self.ty(value);
        let count =
            self.element_count(ty).or(self.as_vector(ty).map(|vector| vector.len.into()))?;
        let element: Type = self.element_type(ty, index).filter(|_| index < count)?;
        Some(match self.constant(value)? {
            Constant::Null => self.null(element),
            Constant::Undef => self.undef(element),
            Constant::Poison => self.poison(element),
            Constant::Splat => self.operand(value, 0),
            Constant::Aggregate => self.operand(value, index as usize),
            Constant::Bytes(bytes) => self.const_u64(Type::I8, bytes[index as usize].into()),
            _ => return None,
        })
    }

    /// Every field, element or lane, unless there are more than [`MAX_EXPANDED_ELEMENTS`].
    pub fn const_elements(&mut self, value: Value) -> Option<Values> {
        let count = self.element_count(self.ty(value)).filter(|&n| n <= MAX_EXPANDED_ELEMENTS)?;
        (0..count).map(|index| self.const_element(value, index)).collect()
    }

    /// Folds vectors of one shape lane by lane into a vector. Splats take one step.
    pub fn map_lanes(
        &mut self,
        vectors: &[Value],
        fold: &mut dyn FnMut(&mut Module, &[Value]) -> Option<Value>,
    ) -> Option<Value> {
        let shape = self.ty(vectors[0]);
        let splats: Option<Values> =
            vectors.iter().map(|&vector| self.splat_value(vector)).collect();
        if let Some(lanes) = splats {
            return fold(self, &lanes).map(|lane| self.splat_like(shape, lane));
        }
        let count = self.fixed_lanes(shape).filter(|&n| u64::from(n) <= MAX_EXPANDED_ELEMENTS)?;
        let folded = (0..count.into()).map(|index| {
            let lanes = vectors.iter().map(|&vector| self.const_element(vector, index));
            let lanes: Values = lanes.collect::<Option<_>>()?;
            fold(self, &lanes)
        });
        let folded: Values = folded.collect::<Option<_>>()?;
        Some(self.const_vector(&folded))
    }
}
