//! Questions about types that several rules ask.

use wavepass_ir::{Module, Type, TypeData, Visit, depth_first};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Storage {
    Global,
    Local,
}

/// Whether every target extension type in `ty` may be kept there.
pub(crate) fn can_store(m: &Module, ty: Type, storage: Storage) -> bool {
    let allowed = |ty| match &m[ty] {
        TypeData::Target(target) if storage == Storage::Global => {
            m.target_type_info(target).can_be_global
        }
        TypeData::Target(target) => m.target_type_info(target).can_be_local,
        _ => true,
    };
    if !m.is_aggregate(ty) {
        return allowed(ty);
    }
    let parts = |ty| m.subtypes(ty).filter(move |_| m.is_aggregate(ty));
    depth_first([ty], parts).filter_map(Visit::entered).all(allowed)
}

/// Whether both are scalars, or vectors with equally many lanes.
pub(crate) fn same_shape(m: &Module, a: Type, b: Type) -> bool {
    let shape = |ty| m.as_vector(ty).map(|vector| (vector.len, vector.scalable));
    shape(a) == shape(b)
}
