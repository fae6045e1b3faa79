//! Rules for type-based alias analysis metadata, in its usual format and in its sized one.

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_ir::{ApInt, Md, MdKind, Module, Op};

use crate::nodes::{self, Operand};
use crate::{Check, require};

#[derive(Default)]
pub(crate) struct Tbaa {
    scalars: FxHashMap<Md, bool>,
    checked_structs: FxHashSet<Md>,
}

/// How a type node lists its fields.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
    /// `name, (type, offset)...`
    Usual,
    /// `parent, size, name, (type, offset, size)...`
    Sized,
}

impl Format {
    fn fields(self, operands: &[Operand]) -> std::slice::Chunks<'_, Operand> {
        let (header, stride) = if self == Format::Usual { (1, 2) } else { (3, 3) };
        operands.get(header..).unwrap_or_default().chunks(stride)
    }
}

/// Whether each `!tbaa` is well formed, and is on an instruction that can have one.
pub fn has_valid_alias_tags(m: &Module) -> bool {
    let (mut tbaa, mut checked) = (Tbaa::default(), FxHashSet::default());
    m.definitions().flat_map(|function| m.function_insts(function)).all(|inst| {
        m.attachment(inst, MdKind::TBAA).is_none_or(|tag| {
            takes_tag(m[inst].op) && (!checked.insert(tag) || tbaa.check_tag(m, tag).is_ok())
        })
    })
}

pub(crate) fn takes_tag(op: Op) -> bool {
    op.access().is_some() || matches!(op, Op::Call(_) | Op::VaArg)
}

impl Tbaa {
    pub fn check_tag(&mut self, m: &Module, tag: Md) -> Check {
        let shape = "a '!tbaa' tag needs a base type, an access type and an offset";
        let &[Some(base), Some(access), offset, ref rest @ ..] = m.md_operands(tag) else {
            return Err(shape.to_owned());
        };
        let are_nodes = m.as_node(base).is_some() && m.as_node(access).is_some();
        let offset = nodes::int(m, offset).filter(|_| are_nodes).ok_or(shape)?;
        let (format, flags) = match (m.md_operands(access), rest) {
            (&[parent, _, _, ..], _) if nodes::is_node(m, parent) => {
                require!(
                    rest.first().is_some_and(|&it| nodes::is_int(m, it)),
                    "this '!tbaa' tag needs a size"
                );
                (Format::Sized, &rest[1..])
            }
            _ => {
                require!(
                    self.is_scalar(m, access),
                    "the access type of a '!tbaa' tag must be a scalar type"
                );
                (Format::Usual, rest)
            }
        };
        let is_flag = |&it: &Operand| nodes::int(m, it).is_some_and(|it| it.active_bits() <= 1);
        require!(
            flags.len() < 2 && flags.iter().all(is_flag),
            "a '!tbaa' tag can end only in a 0 or a 1"
        );
        self.check_path(m, format, base, access, offset.clone())
    }

    /// Follows the fields at `offset` from the base type down to the access type.
    fn check_path(
        &mut self,
        m: &Module,
        format: Format,
        base: Md,
        access: Md,
        mut offset: ApInt,
    ) -> Check {
        let mut seen = FxHashSet::default();
        let mut node = base;
        while m.md_operands(node).len() >= 2 {
            require!(seen.insert(node), "a '!tbaa' type contains itself");
            let operands = m.md_operands(node);
            if operands.len() == 2 {
                require!(
                    self.is_scalar(m, node),
                    "a '!tbaa' scalar type needs a name and a parent"
                );
            } else if self.checked_structs.insert(node) {
                check_struct(m, format, operands)?;
            }
            let is_scalar = node == access || self.is_scalar(m, node);
            require!(
                !is_scalar || offset.is_zero(),
                "the offset of a '!tbaa' tag falls inside a scalar"
            );
            let starts = format
                .fields(operands)
                .filter_map(|it| Some((it[0]?, nodes::int(m, *it.get(1)?)?)));
            let mut starts = starts.peekable();
            require!(
                starts.peek().is_none_or(|(_, start)| start.bits() == offset.bits()),
                "the offsets of a '!tbaa' tag and its type differ in width"
            );
            if node == access {
                return Ok(());
            }
            node = match (starts.take_while(|(_, start)| start.ule(&offset)).last(), operands) {
                (Some((field, start)), _) => {
                    offset = offset.sub(start);
                    field
                }
                (None, &[_, Some(parent)]) => parent,
                (None, _) => break,
            };
        }
        Err("the base type of a '!tbaa' tag does not have its access type at that offset"
            .to_owned())
    }

    /// Whether `node` is a name and a parent, and so on up to a root.
    fn is_scalar(&mut self, m: &Module, node: Md) -> bool {
        let mut path = Vec::new();
        let mut current = node;
        let verdict = loop {
            if let Some(&known) = self.scalars.get(&current) {
                break known;
            }
            // Meeting it again would mean a cycle.
            self.scalars.insert(current, false);
            path.push(current);
            let &[name, Some(parent), ref rest @ ..] = m.md_operands(current) else { break false };
            let at_zero = |&it: &Operand| nodes::int(m, it).is_some_and(ApInt::is_zero);
            if !(nodes::is_string(m, name) && rest.len() < 2 && rest.iter().all(at_zero)) {
                break false;
            }
            if m.md_operands(parent).len() < 2 {
                break m.as_node(parent).is_some();
            }
            current = parent;
        };
        self.scalars.extend(path.into_iter().map(|node| (node, verdict)));
        verdict
    }
}

fn check_struct(m: &Module, format: Format, operands: &[Operand]) -> Check {
    let has_header = match format {
        Format::Usual => operands.len() % 2 == 1 && nodes::is_string(m, operands[0]),
        Format::Sized => operands.len().is_multiple_of(3) && nodes::is_int(m, operands[1]),
    };
    let is_field =
        |it: &[Operand]| nodes::is_node(m, it[0]) && it[1..].iter().all(|&it| nodes::is_int(m, it));
    require!(
        has_header && format.fields(operands).all(is_field),
        "a '!tbaa' struct type needs a type and an offset for each field"
    );
    let offsets = format.fields(operands).filter_map(|field| nodes::int(m, field[1]));
    require!(
        offsets.is_sorted_by(|a, b| a.bits() == b.bits() && a.ule(b)),
        "the offsets of a '!tbaa' struct type must be of one width, and in order"
    );
    Ok(())
}
