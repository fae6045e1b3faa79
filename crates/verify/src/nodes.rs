//! Reads metadata operands, any of which may be null or of the wrong kind.

use wavepass_ir::{ApInt, Md, Module, NodeKind, Origin, Value};

pub(crate) type Operand = Option<Md>;

pub(crate) fn kind(m: &Module, operand: Operand) -> Option<NodeKind> {
    m.node_kind(operand?)
}

/// Empty for anything but a node.
pub(crate) fn operands(m: &Module, operand: Operand) -> &[Operand] {
    operand.map_or(&[], |node| m.md_operands(node))
}

pub(crate) fn string(m: &Module, operand: Operand) -> Option<&[u8]> {
    m.md_text(operand?)
}

pub(crate) fn value(m: &Module, operand: Operand) -> Option<Value> {
    m.md_as_value(operand?)
}

pub(crate) fn int(m: &Module, operand: Operand) -> Option<&ApInt> {
    m.md_as_int(operand?)
}

pub(crate) fn is_node(m: &Module, operand: Operand) -> bool {
    kind(m, operand).is_some()
}

pub(crate) fn is_string(m: &Module, operand: Operand) -> bool {
    string(m, operand).is_some()
}

pub(crate) fn is_int(m: &Module, operand: Operand) -> bool {
    int(m, operand).is_some()
}

pub(crate) fn origin(m: &Module, node: Md) -> Origin {
    m.as_node(node).map_or(Origin::UNKNOWN, |node| node.origin)
}
