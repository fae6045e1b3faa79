//! Specialised nodes by field name, and the common walks over debug info.

use smallvec::{SmallVec, smallvec};

use super::{Field, Md, NodeKind, NodeParts};
use crate::Module;

/// A node that is being put together, or an edited copy of one.
#[derive(Clone)]
pub struct NodeDraft {
    pub kind: NodeKind,
    pub operands: SmallVec<[Option<Md>; 18]>,
    pub scalars: SmallVec<[u64; 12]>,
}

impl NodeDraft {
    /// A node with every field at its default.
    #[inline]
    pub fn new(kind: NodeKind) -> NodeDraft {
        let mut draft = NodeDraft { kind, operands: smallvec![], scalars: smallvec![] };
        for spec in kind.fields() {
            if spec.ty.is_operand() {
                draft.operands.push(None);
            } else {
                draft.scalars.push(spec.default);
            }
        }
        draft
    }

    pub fn parts(&self) -> NodeParts<'_> {
        NodeParts { kind: self.kind, operands: &self.operands, scalars: &self.scalars }
    }

    fn slot(&self, field: Field, is_operand: bool) -> usize {
        let spec = self.kind.spec(field).filter(|spec| spec.ty.is_operand() == is_operand);
        spec.expect("this kind of node has that field").slot.into()
    }

    pub fn set(&mut self, field: Field, operand: Option<Md>) -> &mut Self {
        let slot = self.slot(field, true);
        self.operands[slot] = operand;
        self
    }

    pub fn set_scalar(&mut self, field: Field, value: u64) -> &mut Self {
        let slot = self.slot(field, false);
        self.scalars[slot] = value;
        self
    }
}

impl From<NodeParts<'_>> for NodeDraft {
    fn from(NodeParts { kind, operands, scalars }: NodeParts<'_>) -> Self {
        NodeDraft { kind, operands: operands.into(), scalars: scalars.into() }
    }
}

impl NodeParts<'_> {
    #[inline]
    pub fn field(&self, field: Field) -> Option<Md> {
        let spec = self.kind.spec(field).filter(|spec| spec.ty.is_operand())?;
        self.operands[usize::from(spec.slot)]
    }

    #[inline]
    pub fn scalar(&self, field: Field) -> u64 {
        let spec = self.kind.spec(field).filter(|spec| !spec.ty.is_operand());
        spec.map_or(0, |spec| self.scalars[usize::from(spec.slot)])
    }
}

impl Module {
    /// A field that holds metadata. `None` if it is empty, or `md` has no such field.
    #[inline]
    pub fn field(&self, md: Md, field: Field) -> Option<Md> {
        self.node_parts(md)?.field(field)
    }

    /// A field that holds a number, a flag or a named constant. 0 if `md` has no such field.
    #[inline]
    pub fn scalar_field(&self, md: Md, field: Field) -> u64 {
        self.node_parts(md).map_or(0, |parts| parts.scalar(field))
    }

    /// A field that holds a string. Empty if `md` has no such field.
    pub fn text_field(&self, md: Md, field: Field) -> &[u8] {
        self.field(md, field).and_then(|text| self.md_text(text)).unwrap_or_default()
    }

    /// A copy of the node `md`, to edit and hand to [`Self::md_node`].
    pub fn draft(&self, md: Md) -> NodeDraft {
        self.node_parts(md).expect("only nodes have fields").into()
    }

    /// A uniqued `DILocation`.
    pub fn location(&mut self, line: u64, column: u64, scope: Md, inlined_at: Option<Md>) -> Md {
        let mut draft = NodeDraft::new(NodeKind::Location);
        draft.set_scalar(Field::Line, line).set_scalar(Field::Column, column);
        draft.set(Field::Scope, Some(scope)).set(Field::InlinedAt, inlined_at);
        self.md_node(draft.parts(), false)
    }

    /// `location`, outside any group of key instructions.
    pub fn location_without_atom(&mut self, location: Md) -> Md {
        let atom = [Field::AtomGroup, Field::AtomRank];
        if atom.iter().all(|&field| self.scalar_field(location, field) == 0) {
            return location;
        }
        let mut draft = self.draft(location);
        draft.set_scalar(Field::AtomGroup, 0).set_scalar(Field::AtomRank, 0);
        self.md_node(draft.parts(), false)
    }

    /// `start`, then what its `field` leads to, and so on. Ends soon after a cycle closes.
    pub fn field_chain(&self, start: Md, field: Field) -> impl Iterator<Item = Md> {
        // Brent's method: remember a node at every power of two, and stop on meeting it again.
        let (mut mark, mut steps) = (start, 1u32);
        std::iter::successors(Some(start), move |&md| {
            let next = self.field(md, field).filter(|&next| next != mark)?;
            steps += 1;
            if steps.is_power_of_two() {
                mark = next;
            }
            Some(next)
        })
    }

    /// The subprogram that a scope, or the scope of a location, variable or label, lies in.
    pub fn enclosing_subprogram(&self, md: Md) -> Option<Md> {
        self.field_chain(md, Field::Scope)
            .find(|&md| self.node_kind(md) == Some(NodeKind::Subprogram))
    }
}
