//! Going between an intrinsic's overloaded types and its function type.

use smallvec::SmallVec;

use super::Intrinsic;
use super::pattern::{Class, Derivation, Pattern};
use crate::{ApInt, Module, TargetType, Type, TypeData, VectorType};

type Overloads = SmallVec<[Type; 4]>;

/// The first part of a function type that an intrinsic cannot have.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum SignatureMismatch {
    Result,
    Param(usize),
    ParamCount { expected: usize },
    Variadic { expected: bool },
}

impl Module {
    /// The overloaded types that give `intrinsic` the function type `fn_ty`.
    pub fn match_intrinsic_signature(
        &self,
        intrinsic: Intrinsic,
        fn_ty: Type,
    ) -> Result<Overloads, SignatureMismatch> {
        let (wanted, found) = (intrinsic.signature(), self.signature(fn_ty));
        if wanted.params.len() != found.params.len() {
            return Err(SignatureMismatch::ParamCount { expected: wanted.params.len() });
        }
        let parts = || [&wanted.result].into_iter().chain(&wanted.params).zip(self.subtypes(fn_ty));
        let mut overloads = Overloads::new();
        let wrong = parts()
            .position(|(pattern, ty)| !self.choose_overloads(pattern, ty, &mut overloads))
            .or_else(|| {
                parts().position(|(pattern, ty)| self.build(pattern, &overloads) != Some(ty))
            });
        match wrong {
            Some(0) => Err(SignatureMismatch::Result),
            Some(position) => Err(SignatureMismatch::Param(position - 1)),
            None if wanted.variadic != found.variadic => {
                Err(SignatureMismatch::Variadic { expected: wanted.variadic })
            }
            None => Ok(overloads),
        }
    }

    /// The function type of `intrinsic`, or `None` if it does not take these overloaded types.
    pub fn try_intrinsic_type(&self, intrinsic: Intrinsic, overloads: &[Type]) -> Option<Type> {
        let signature = intrinsic.signature();
        let result = self.build(&signature.result, overloads)?;
        let params = self.build_all(&signature.params, overloads)?;
        Some(self.function_type(result, &params, signature.variadic))
    }

    /// The function type of `intrinsic`, which must take these overloaded types.
    pub fn intrinsic_type(&self, intrinsic: Intrinsic, overloads: &[Type]) -> Type {
        self.try_intrinsic_type(intrinsic, overloads).expect("the overloads suit the intrinsic")
    }

    /// Notes the types that stand where `pattern` chooses one. Fails if `ty` has no such place.
    fn choose_overloads(&self, pattern: &Pattern, ty: Type, overloads: &mut Overloads) -> bool {
        match pattern {
            Pattern::Overload(index, _) if *index == overloads.len() => overloads.push(ty),
            Pattern::Vector { element, .. } | Pattern::LanesOf(_, element) => {
                return self.choose_overloads(element, self.scalar_type(ty), overloads);
            }
            Pattern::Struct(patterns) => {
                let data = self.as_struct(ty).filter(|data| data.fields.len() == patterns.len());
                return data.is_some_and(|data| {
                    let mut fields = patterns.iter().zip(&data.fields);
                    fields.all(|(pattern, &field)| self.choose_overloads(pattern, field, overloads))
                });
            }
            _ => {}
        }
        true
    }

    fn build_all(&self, patterns: &[Pattern], overloads: &[Type]) -> Option<Vec<Type>> {
        patterns.iter().map(|pattern| self.build(pattern, overloads)).collect()
    }

    fn build(&self, pattern: &Pattern, overloads: &[Type]) -> Option<Type> {
        let overload = |index: &usize| overloads.get(*index).copied();
        Some(match pattern {
            Pattern::Fixed(ty) => *ty,
            Pattern::Int(bits) => self.int_type(*bits),
            Pattern::Ptr(space) => self.ptr_type(*space),
            Pattern::SvCount => self.intern_type(TypeData::Target(TargetType {
                name: self.symbol("aarch64.svcount"),
                types: Box::default(),
                ints: Box::default(),
            })),
            &Pattern::Vector { len, scalable, ref element } => {
                let element = self.build(element, overloads)?;
                self.intern_type(TypeData::Vector(VectorType { element, len, scalable }))
            }
            Pattern::Struct(fields) => self.struct_type(&self.build_all(fields, overloads)?, false),
            Pattern::Overload(index, class) => {
                overload(index).filter(|&ty| self.is_in_class(ty, *class, overloads))?
            }
            Pattern::Derived(index, derivation) => self.derive(overload(index)?, *derivation)?,
            Pattern::LanesOf(index, element) => {
                self.with_scalar_type(overload(index)?, self.build(element, overloads)?)
            }
        })
    }

    fn is_in_class(&self, ty: Type, class: Class, overloads: &[Type]) -> bool {
        match class {
            Class::Any => true,
            Class::Int => self.is_int_like(ty),
            Class::Float => self.is_float_like(ty),
            Class::Vector => self.is_vector(ty),
            Class::Ptr => self.is_ptr(ty),
            Class::PtrsFor(index) => overloads.get(index).is_some_and(|&shape| {
                self.is_vector(shape)
                    && self.is_ptr_like(ty)
                    && self.with_scalar_type(shape, self.scalar_type(ty)) == ty
            }),
        }
    }

    fn derive(&self, ty: Type, derivation: Derivation) -> Option<Type> {
        let lane = self.scalar_type(ty);
        let int = |bits: u32| (1..=ApInt::MAX_BITS).contains(&bits).then(|| self.int_type(bits));
        let halved = |lane: Type| match lane {
            Type::DOUBLE if self.is_vector(ty) => Some(Type::FLOAT),
            Type::FLOAT if self.is_vector(ty) => Some(Type::HALF),
            _ => int(self.int_bits(lane)? / 2),
        };
        let vector = |element, len| {
            let vector = VectorType { element, len, ..self.as_vector(ty)? };
            (len > 0).then(|| self.intern_type(TypeData::Vector(vector)))
        };
        let len = self.as_vector(ty).map_or(0, |vector| vector.len);
        match derivation {
            Derivation::Same => Some(ty),
            Derivation::Extended => Some(self.with_scalar_type(ty, int(self.int_bits(lane)? * 2)?)),
            Derivation::Truncated => Some(self.with_scalar_type(ty, halved(lane)?)),
            Derivation::Lane => self.is_vector(ty).then_some(lane),
            Derivation::AsInts => vector(int(self.scalar_bits(ty))?, len),
            Derivation::Subdivided(times) => {
                let element = (0..times).try_fold(lane, |lane, _| halved(lane))?;
                vector(element, len.checked_mul(1 << times)?)
            }
            Derivation::Shortened(parts) => {
                vector(lane, len / parts).filter(|_| len.is_multiple_of(parts))
            }
        }
    }
}
