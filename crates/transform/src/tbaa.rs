//! Type-based alias tags: `!{base type, access type, offset}`.

use wavepass_ir::{Md, Module, Type};

/// The tag for the nearest common ancestor of the two access types, or one of the two if it covers
/// the other.
pub fn most_generic(module: &mut Module, a: Md, b: Md) -> Option<Md> {
    let (a, b) = (Tag::of(module, a)?, Tag::of(module, b)?);
    let [path_a, path_b] = [a, b].map(|tag| ancestors(module, tag.access));
    let shared = path_a.iter().rev().zip(path_b.iter().rev()).take_while(|(a, b)| a == b);
    let common = *shared.last()?.0;
    let part = [(a, b), (b, a)].into_iter().find_map(|(outer, inner)| {
        let is_whole_object = outer.access == outer.base && outer.access == common;
        if is_whole_object { Some(None) } else { outer.reaches(module, inner) }
    });
    if let Some(Some(same_member)) = part {
        return Some(same_member);
    }
    // The root of the tree says nothing.
    module.md_operand(common, 1)?;
    let zero = module.md_int(Type::I64, 0);
    Some(module.md_tuple(&[Some(common), Some(common), Some(zero)]))
}

#[derive(Clone, Copy)]
struct Tag {
    node: Md,
    base: Md,
    access: Md,
    offset: u64,
}

/// No real hierarchy is this deep, and a cycle must end somewhere.
const MAX_DEPTH: usize = 1024;

impl Tag {
    fn of(module: &Module, node: Md) -> Option<Tag> {
        let (base, access) = (module.md_operand(node, 0)?, module.md_operand(node, 1)?);
        Some(Tag { node, base, access, offset: number(module, module.md_operand(node, 2))? })
    }

    /// `Some` if this access passes through the base type of `inner`, holding the tag of `inner` if
    /// they are the same member of it.
    fn reaches(self, module: &Module, inner: Tag) -> Option<Option<Md>> {
        let path = std::iter::successors(Some((self.base, self.offset)), |&(ty, offset)| {
            member_at(module, ty, offset)
        });
        let (_, offset) = path.take(MAX_DEPTH).find(|&(ty, _)| ty == inner.base)?;
        let overlaps =
            offset == inner.offset || inner.base == self.access || inner.base == inner.access;
        Some(overlaps.then_some(inner.node))
    }
}

fn number(module: &Module, md: Option<Md>) -> Option<u64> {
    module.md_as_int(md?)?.to_u64()
}

fn ancestors(module: &Module, ty: Md) -> Vec<Md> {
    let parent =
        |&ty: &Md| module.md_operand(ty, 1).filter(|&parent| module.as_node(parent).is_some());
    std::iter::successors(Some(ty), parent).take(MAX_DEPTH).collect()
}

/// The member of `ty` that holds `offset`, and the offset inside it. A scalar has its parent as its
/// one member.
fn member_at(module: &Module, ty: Md, offset: u64) -> Option<(Md, u64)> {
    let members = module.md_operands(ty).get(1..)?.chunks(2);
    let members =
        members.filter_map(|pair| Some((pair[0]?, number(module, *pair.last()?).unwrap_or(0))));
    let (member, start) = members.take_while(|&(_, start)| start <= offset).last()?;
    Some((member, offset - start))
}
