//! Carries the metadata of a load over to the load of another type that replaces it.

use wavepass_analysis::ConstantRange;
use wavepass_ir::{Attachment, Inst, Md, MdKind, Module};

/// The kinds that say nothing about the type that is loaded.
const TYPE_INDEPENDENT: &[MdKind] = &[
    MdKind::TBAA,
    MdKind::PROF,
    MdKind::FPMATH,
    MdKind::TBAA_STRUCT,
    MdKind::INVARIANT_LOAD,
    MdKind::ALIAS_SCOPE,
    MdKind::NOALIAS,
    MdKind::NONTEMPORAL,
    MdKind::PARALLEL_LOOP_ACCESS,
    MdKind::ACCESS_GROUP,
    MdKind::NOUNDEF,
    MdKind::NOALIAS_ADDRSPACE,
];

/// The hints that LLVM 22 drops, although they do not depend on the type either.
const AMDGPU_HINTS: &[&[u8]] =
    &[b"amdgpu.last.use", b"amdgpu.no.remote.memory", b"amdgpu.no.fine.grained.memory"];

/// LLVM's `copyMetadataForLoad`. Returns the kinds that `new` did not get in any form.
pub fn copy_load_metadata(
    m: &mut Module,
    new: Inst,
    old: Inst,
    keep_amdgpu_hints: bool,
) -> Vec<MdKind> {
    m[new].loc = m[old].loc.or(m[new].loc);
    let mut dropped = Vec::new();
    for (kind, node) in m.attachments(old).to_vec() {
        let is_kept = TYPE_INDEPENDENT.contains(&kind)
            || (keep_amdgpu_hints && AMDGPU_HINTS.contains(&m.md_kind_name(kind)));
        match if is_kept { Some((kind, node)) } else { retyped(m, new, old, kind, node) } {
            Some((kind, node)) => m.set_attachment(new, kind, Some(node)),
            None => dropped.push(kind),
        }
    }
    dropped
}

/// What an attachment about the loaded value says of the type of `new`.
fn retyped(m: &mut Module, new: Inst, old: Inst, kind: MdKind, node: Md) -> Option<Attachment> {
    let (from, to) = (m.ty(old), m.ty(new));
    match kind {
        MdKind::ALIGN
        | MdKind::DEREFERENCEABLE
        | MdKind::DEREFERENCEABLE_OR_NULL
        | MdKind::NONNULL
            if m.is_ptr(to) =>
        {
            Some((kind, node))
        }
        MdKind::NONNULL if m.is_int(to) => {
            let bounds = [1, 0].map(|bound| Some(m.md_int(to, bound)));
            Some((MdKind::RANGE, m.md_tuple(&bounds)))
        }
        MdKind::RANGE if from == to => Some((kind, node)),
        MdKind::RANGE if m.is_ptr(to) && m.size_in_bits(to) == m.scalar_bits(from).into() => {
            let range = ConstantRange::pieces_of(m, node).reduce(|a, b| a.union(&b))?;
            (!range.contains_zero()).then(|| (MdKind::NONNULL, m.md_tuple(&[])))
        }
        _ => None,
    }
}
