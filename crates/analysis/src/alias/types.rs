//! Answers from `!tbaa`, whose tags are `!{base type, access type, offset}`.
//!
//! In the newer form, a type starts with its parent, size and name, and a tag also has a size.

use wavepass_ir::{Md, Module, Visit, depth_first};

/// No real hierarchy is this deep, and a cycle must end somewhere.
const MAX_DEPTH: usize = 1024;

/// How two tags relate.
pub struct Kinship {
    pub may_overlap: bool,
    /// What an access that stands for both may claim.
    pub shared: Shared,
}

pub enum Shared {
    Nothing,
    Tag(Md),
    /// An access to the whole of a value of this type.
    Type(Md),
}

pub fn compare(m: &Module, a: Md, b: Md) -> Kinship {
    if a == b {
        return Kinship { may_overlap: true, shared: Shared::Tag(a) };
    }
    let related = Tag::of(m, a).zip(Tag::of(m, b)).and_then(|(a, b)| {
        let [path_a, path_b] = [a, b].map(|tag| ancestors(m, tag.access));
        let shared = path_a.iter().rev().zip(path_b.iter().rev()).take_while(|(a, b)| a == b);
        let (&common, _) = shared.last()?;
        let nested = a.around(m, b, common).or_else(|| b.around(m, a, common));
        Some(nested.unwrap_or(Kinship { may_overlap: false, shared: Shared::Type(common) }))
    });
    related.unwrap_or(Kinship { may_overlap: true, shared: Shared::Nothing })
}

/// Whether the tag says that the memory never changes.
pub(super) fn is_constant(m: &Module, tag: Md) -> bool {
    let has_size = Tag::of(m, tag).is_some_and(|tag| is_newer_form(m, tag.access));
    number(m, m.md_operand(tag, 3 + usize::from(has_size))).is_some_and(|flag| flag & 1 == 1)
}

pub fn is_newer_form(m: &Module, ty: Md) -> bool {
    matches!(m.md_operands(ty), [Some(parent), _, _, ..] if m.as_node(*parent).is_some())
}

#[derive(Clone, Copy)]
struct Tag {
    node: Md,
    base: Md,
    access: Md,
    offset: u64,
}

impl Tag {
    fn of(m: &Module, node: Md) -> Option<Tag> {
        let (base, access) = (m.md_operand(node, 0)?, m.md_operand(node, 1)?);
        Some(Tag { node, base, access, offset: number(m, m.md_operand(node, 2))? })
    }

    /// `Some` if the object of `inner` may be part of this one.
    fn around(self, m: &Module, inner: Tag, common: Md) -> Option<Kinship> {
        let as_common = |may_overlap| Some(Kinship { may_overlap, shared: Shared::Type(common) });
        if self.access == self.base && self.access == common {
            return as_common(true);
        }
        let is_newer = is_newer_form(m, self.access);
        let inward = |&(ty, offset): &(Md, u64)| {
            let (member, start) =
                members(m, ty).take_while(|&(_, start)| start <= offset).last()?;
            (!is_newer || ty != self.access).then_some((member, offset - start))
        };
        let mut path =
            std::iter::successors(Some((self.base, self.offset)), inward).take(MAX_DEPTH);
        if let Some((_, offset)) = path.find(|&(ty, _)| ty == inner.base) {
            let overlaps =
                offset == inner.offset || inner.base == self.access || inner.base == inner.access;
            return if overlaps {
                Some(Kinship { may_overlap: true, shared: Shared::Tag(inner.node) })
            } else {
                as_common(false)
            };
        }
        // Only in the newer form can an access be to a whole aggregate.
        let parts = depth_first(is_newer.then_some(self.access), |ty| {
            members(m, ty).map(|(member, _)| member)
        });
        parts.filter_map(Visit::entered).any(|ty| ty == inner.base).then(|| as_common(true))?
    }
}

fn number(m: &Module, md: Option<Md>) -> Option<u64> {
    m.md_as_int(md?)?.to_u64()
}

fn ancestors(m: &Module, ty: Md) -> Vec<Md> {
    let parent = |&ty: &Md| {
        m.md_operand(ty, usize::from(!is_newer_form(m, ty))).filter(|&it| m.as_node(it).is_some())
    };
    std::iter::successors(Some(ty), parent).take(MAX_DEPTH).collect()
}

/// Each member's type and offset. In the older form, a scalar has its parent as its one member.
fn members(m: &Module, ty: Md) -> impl Iterator<Item = (Md, u64)> {
    let (first, width) = if is_newer_form(m, ty) { (3, 3) } else { (1, 2) };
    let entries = m.md_operands(ty).get(first..).unwrap_or_default().chunks(width);
    entries.filter_map(|entry| {
        Some((entry[0]?, number(m, entry.get(1).copied().flatten()).unwrap_or(0)))
    })
}
