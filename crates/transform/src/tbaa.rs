//! Merges type-based alias tags.

use wavepass_analysis::alias::types::{Shared, compare, is_newer_form};
use wavepass_ir::{Md, Module, Type};

/// The tag for the nearest common ancestor of the two access types, or one of the two if it covers
/// the other.
pub fn most_generic(module: &mut Module, a: Md, b: Md) -> Option<Md> {
    let ty = match compare(module, a, b).shared {
        Shared::Nothing => return None,
        Shared::Tag(tag) => return Some(tag),
        Shared::Type(ty) => ty,
    };
    // The root of the tree says nothing.
    module.md_operand(ty, 1)?;
    let mut tag = vec![Some(ty), Some(ty), Some(module.md_int(Type::I64, 0))];
    if is_newer_form(module, ty) {
        tag.push(Some(module.md_int(Type::I64, u64::MAX)));
    }
    Some(module.md_tuple(&tag))
}

/// The tag for an access of `size` bytes. Only the newer form has a size, and needs one.
pub fn resized(module: &mut Module, tag: Md, size: Option<u64>) -> Option<Md> {
    let mut operands = module.md_operands(tag).to_vec();
    match operands[..] {
        _ if size == Some(0) => None,
        [_, Some(access), _, Some(old), ..] if is_newer_form(module, access) => {
            let ty = module.ty(module.md_as_value(old)?);
            operands[3] = Some(module.md_int(ty, size?));
            Some(module.md_tuple(&operands))
        }
        _ => Some(tag),
    }
}
