//! The metadata that alias analysis reads, for an access that is a part of another.

use wavepass_ir::{Inst, Md, MdKind, Module};

use crate::{common_promise, tbaa};

pub const ALIAS_TAGS: [MdKind; 5] = [
    MdKind::TBAA,
    MdKind::TBAA_STRUCT,
    MdKind::ALIAS_SCOPE,
    MdKind::NOALIAS,
    MdKind::NOALIAS_ADDRSPACE,
];

/// Gives `part`, which starts `offset` bytes into `whole`, its tags.
pub fn shift_alias_tags(module: &mut Module, part: Inst, whole: Inst, offset: u64) {
    module.copy_attachments(part, whole, &ALIAS_TAGS);
    if let Some(members) = module.attachment(whole, MdKind::TBAA_STRUCT).filter(|_| offset != 0) {
        let shifted = shift_members(module, members, offset);
        module.set_attachment(part, MdKind::TBAA_STRUCT, shifted);
    }
}

/// As [`shift_alias_tags`], for a load, a store or a `memset`. If it touches exactly one member of
/// a `!tbaa.struct`, it gets the tag of that member instead.
pub fn copy_alias_tags(module: &mut Module, part: Inst, whole: Inst, offset: u64) {
    shift_alias_tags(module, part, whole, offset);
    let Some(members) = module.attachment(part, MdKind::TBAA_STRUCT) else { return };
    let size = match module.accessed_type(part) {
        Some(ty) if module.size_in_bits(ty) != 8 * module.store_size(ty) => return,
        Some(ty) => Some(module.store_size(ty)),
        None => module.as_u64(module.operand(part, 2)),
    };
    let number = |index| module.md_as_int(module.md_operand(members, index)?)?.to_u64();
    let member =
        module.md_operand(members, 2).filter(|_| number(0) == Some(0) && number(1) == size);
    let tag = module
        .attachment(part, MdKind::TBAA)
        .or(member.filter(|&tag| module.as_node(tag).is_some()));
    module.set_attachment(part, MdKind::TBAA, tag);
    module.set_attachment(part, MdKind::TBAA_STRUCT, None);
}

/// `members` is a list of offset, size and tag.
fn shift_members(module: &mut Module, members: Md, offset: u64) -> Option<Md> {
    let mut shifted = Vec::new();
    for member in Vec::from(module.md_operands(members)).chunks_exact(3) {
        let [start, size] = [member[0], member[1]].map(|number| module.md_as_value(number?));
        let (start_type, size_type) = (module.ty(start?), module.ty(size?));
        let start = module.as_u64(start?)?;
        let end = start.saturating_add(module.as_u64(size?)?);
        if end > offset {
            let start = start.saturating_sub(offset);
            let bounds =
                [module.md_int(start_type, start), module.md_int(size_type, end - offset - start)];
            shifted.extend([Some(bounds[0]), Some(bounds[1]), member[2]]);
        }
    }
    Some(module.md_tuple(&shifted))
}

/// Gives `whole`, which touches what all `parts` do on many trips, the tags that they share.
pub fn merge_alias_tags(module: &mut Module, whole: Inst, parts: &[Inst], size: Option<u64>) {
    for kind in ALIAS_TAGS.into_iter().filter(|&it| it != MdKind::TBAA_STRUCT) {
        let mut shared = module.attachment(parts[0], kind);
        for &part in &parts[1..] {
            let pair = shared.zip(module.attachment(part, kind));
            shared = pair.and_then(|(a, b)| common_promise(module, kind, a, b));
        }
        if kind == MdKind::TBAA {
            shared = shared.and_then(|tag| tbaa::resized(module, tag, size));
        }
        module.set_attachment(whole, kind, shared);
    }
}
