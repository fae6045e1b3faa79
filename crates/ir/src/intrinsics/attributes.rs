//! The attributes that every declaration of an intrinsic gets.

use super::Intrinsic;
use super::tables::{FUNCTION_SET_OF, FUNCTION_SETS, VALUE_SET_LISTS, VALUE_SETS, VALUE_SETS_OF};
use crate::{ApInt, AttrKind, AttrList, AttrSet, Attribute, Module, Type};

/// An attribute as the tables hold it.
#[derive(Clone, Copy)]
pub(super) enum Spec {
    Flag(AttrKind),
    Int(AttrKind, u32),
    /// A `range`, which takes the width of the value that it describes.
    Between(i32, u32),
}

impl Spec {
    fn attribute(self, bits: u32) -> Option<Attribute> {
        match self {
            Spec::Flag(kind) => Some(Attribute::Flag(kind)),
            Spec::Int(kind, value) => Some(Attribute::Int(kind, value.into())),
            Spec::Between(lower, upper) => (bits > 0).then(|| Attribute::Range {
                lower: ApInt::from_i64(bits, lower.into()),
                upper: ApInt::new(bits, upper.into()),
            }),
        }
    }
}

impl Module {
    /// The attributes of `intrinsic` when it is declared with the function type `fn_ty`.
    pub fn intrinsic_attributes(&self, intrinsic: Intrinsic, fn_ty: Type) -> AttrList {
        let set = |specs: &[Spec], ty: Type| {
            self.attr_set(specs.iter().filter_map(|spec| spec.attribute(self.scalar_bits(ty))))
        };
        // The result comes first, then the parameters.
        let types: Vec<Type> = self.subtypes(fn_ty).collect();
        let mut values = vec![AttrSet::EMPTY; types.len().max(1)];
        for &(position, specs) in VALUE_SET_LISTS[usize::from(VALUE_SETS_OF[intrinsic.index()])] {
            if let Some(&ty) = types.get(usize::from(position)) {
                values[usize::from(position)] = set(VALUE_SETS[usize::from(specs)], ty);
            }
        }
        let function = FUNCTION_SETS.get(usize::from(FUNCTION_SET_OF[intrinsic.index()]));
        let function = set(function.copied().unwrap_or_default(), Type::VOID);
        self.attr_list(function, values[0], &values[1..])
    }
}
