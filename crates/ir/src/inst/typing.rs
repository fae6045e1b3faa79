//! The result types of operations that derive them from their operands.

use smallvec::SmallVec;

use crate::{Constant, Module, POISON_LANE, Type, TypeData, Value, VectorType};

impl Module {
    /// `i1`, or a vector of it with as many lanes as `operand`.
    #[inline]
    pub fn compare_type(&self, operand: Type) -> Type {
        self.with_scalar_type(operand, Type::I1)
    }

    /// The type that the indices of a `getelementptr` lead to, or `None` if they do not fit.
    pub fn gep_element_type(&self, source: Type, indices: &[Value]) -> Option<Type> {
        indices.iter().skip(1).try_fold(source, |ty, &index| self.gep_step(ty, index))
    }

    /// The part of `ty` that one index, other than the first, selects.
    pub fn gep_step(&self, ty: Type, index: Value) -> Option<Type> {
        if self.as_struct(ty).is_none() {
            return self.element_type(ty, 0).filter(|_| self.is_int_like(self.ty(index)));
        }
        let field = self.int_or_splat(index).filter(|field| field.bits() == 32)?;
        self.element_type(ty, field.low_u64()).filter(|_| !self.is_scalable(self.ty(index)))
    }

    /// The base's pointer type, widened to a vector if any operand is one.
    pub fn gep_type(&self, operands: &[Value]) -> Type {
        let base = self.ty(operands[0]);
        let vector =
            operands.iter().map(|&operand| self.ty(operand)).find(|&ty| self.is_vector(ty));
        vector.map_or(base, |vector| self.with_scalar_type(vector, self.scalar_type(base)))
    }

    /// A vector like `operand`, with one lane for each entry of the mask.
    pub fn shuffle_type(&self, operand: Type, mask_len: usize) -> Type {
        let vector = self.as_vector(operand).expect("only vectors are shuffled");
        self.intern_type(TypeData::Vector(VectorType { len: mask_len as u32, ..vector }))
    }

    /// The lanes that the constant `mask` picks from two `operand`s, if it is a valid mask.
    pub fn shuffle_mask(&self, operand: Type, mask: Value) -> Option<SmallVec<[u32; 16]>> {
        let (operand, shape) = (self.as_vector(operand)?, self.as_vector(self.ty(mask))?);
        if shape.element != Type::I32 || shape.scalable != operand.scalable {
            return None;
        }
        let lane = |value: Value| match self.as_u64(value) {
            Some(lane) => (lane < 2 * u64::from(operand.len)).then_some(lane as u32),
            None => self.is_undef_or_poison(value).then_some(POISON_LANE),
        };
        let uniform = match self.constant(mask)? {
            Constant::Null => 0,
            Constant::Splat if !shape.scalable => lane(self.operand(mask, 0))?,
            Constant::Aggregate => {
                return self.operands(mask).iter().map(|&value| lane(value)).collect();
            }
            _ => lane(mask)?,
        };
        Some(smallvec::smallvec![uniform; shape.len as usize])
    }
}
