//! The elements of a `DIExpression`: operations, each followed by its arguments.

use super::{Md, NodeKind, NodeParts};
use crate::Module;

pub const DEREF: u64 = 0x06;
pub const CONSTU: u64 = 0x10;
pub const CONSTS: u64 = 0x11;
pub const DUP: u64 = 0x12;
pub const OVER: u64 = 0x14;
pub const SWAP: u64 = 0x16;
pub const XDEREF: u64 = 0x18;
pub const AND: u64 = 0x1a;
pub const DIV: u64 = 0x1b;
pub const MINUS: u64 = 0x1c;
pub const MOD: u64 = 0x1d;
pub const MUL: u64 = 0x1e;
pub const NOT: u64 = 0x20;
pub const OR: u64 = 0x21;
pub const PLUS: u64 = 0x22;
pub const PLUS_UCONST: u64 = 0x23;
pub const SHL: u64 = 0x24;
pub const SHR: u64 = 0x25;
pub const SHRA: u64 = 0x26;
pub const XOR: u64 = 0x27;
pub const EQ: u64 = 0x29;
pub const GE: u64 = 0x2a;
pub const GT: u64 = 0x2b;
pub const LE: u64 = 0x2c;
pub const LT: u64 = 0x2d;
pub const NE: u64 = 0x2e;
pub const LIT0: u64 = 0x30;
pub const REG0: u64 = 0x50;
pub const BREG0: u64 = 0x70;
pub const BREG31: u64 = 0x8f;
pub const REGX: u64 = 0x90;
pub const BREGX: u64 = 0x92;
pub const DEREF_SIZE: u64 = 0x94;
pub const PUSH_OBJECT_ADDRESS: u64 = 0x97;
pub const STACK_VALUE: u64 = 0x9f;
pub const FRAGMENT: u64 = 0x1000;
pub const CONVERT: u64 = 0x1001;
pub const TAG_OFFSET: u64 = 0x1002;
pub const ENTRY_VALUE: u64 = 0x1003;
pub const ARG: u64 = 0x1005;
pub const EXTRACT_BITS_SEXT: u64 = 0x1006;
pub const EXTRACT_BITS_ZEXT: u64 = 0x1007;

/// The bits of a variable that an expression describes.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Fragment {
    pub offset: u64,
    pub size: u64,
}

fn argument_count(operation: u64) -> usize {
    match operation {
        CONVERT | FRAGMENT | EXTRACT_BITS_SEXT | EXTRACT_BITS_ZEXT | BREGX => 2,
        CONSTU | CONSTS | DEREF_SIZE | PLUS_UCONST | TAG_OFFSET | ENTRY_VALUE | ARG | REGX => 1,
        BREG0..=BREG31 => 1,
        _ => 0,
    }
}

/// Each operation together with its arguments. In an invalid expression the last may be short.
pub fn operations(mut elements: &[u64]) -> impl Iterator<Item = &[u64]> + Clone {
    std::iter::from_fn(move || {
        let len = (1 + argument_count(*elements.first()?)).min(elements.len());
        elements.split_off(..len)
    })
}

pub fn fragment(elements: &[u64]) -> Option<Fragment> {
    operations(elements).find_map(|operation| match *operation {
        [FRAGMENT, offset, size] => Some(Fragment { offset, size }),
        _ => None,
    })
}

/// Whether LLVM accepts the expression. It prints one that it does not as plain numbers.
pub fn is_valid(elements: &[u64]) -> bool {
    let mut start = 0;
    for operation in operations(elements) {
        let (before, rest) = (&elements[..start], &elements[start + operation.len()..]);
        start += operation.len();
        let valid = match operation[0] {
            code if operation.len() <= argument_count(code) => false,
            REG0..=BREG31 => return true,
            FRAGMENT => return rest.is_empty(),
            STACK_VALUE => rest.first().is_none_or(|&next| next == FRAGMENT),
            SWAP => elements.len() > 1,
            ENTRY_VALUE => return matches!(before, [] | [ARG, 0]) && operation[1] == 1,
            CONVERT..=EXTRACT_BITS_ZEXT | DEREF | CONSTU | CONSTS | DUP | OVER..=NOT => {
                operation[0] != PICK
            }
            OR..=XOR | EQ..=NE | LIT0 | REGX | BREGX | DEREF_SIZE | PUSH_OBJECT_ADDRESS => true,
            _ => false,
        };
        if !valid {
            return false;
        }
    }
    true
}

const PICK: u64 = 0x15;

impl Module {
    pub fn expression(&mut self, elements: &[u64]) -> Md {
        let parts = NodeParts { kind: NodeKind::Expression, operands: &[], scalars: elements };
        self.md_node(parts, false)
    }

    /// The elements of `md`; none if it is not an expression.
    pub fn expression_elements(&self, md: Md) -> &[u64] {
        let parts = self.node_parts(md).filter(|parts| parts.kind == NodeKind::Expression);
        parts.map_or(&[], |parts| parts.scalars)
    }
}

/// Does the arithmetic on constants that salvaging piles up.
pub fn fold_constants(elements: &[u64]) -> Vec<u64> {
    let mut folded = Vec::with_capacity(elements.len());
    for operation in operations(elements) {
        match *operation {
            [code @ LIT0..REG0] => folded.extend([CONSTU, code - LIT0]),
            [PLUS_UCONST, addend] => folded.extend([CONSTU, addend, PLUS]),
            _ => folded.extend(operation),
        }
    }
    while let Some((range, shorter)) = first_fold(&folded) {
        folded.splice(range, shorter);
    }
    let (mut result, mut rest) = (Vec::with_capacity(folded.len()), &folded[..]);
    while let Some(operation) = operations(rest).next() {
        let (len, short) = match *rest {
            [CONSTU, 0, ..] => (2, &[LIT0][..]),
            [CONSTU, addend, PLUS, ..] => (3, &[PLUS_UCONST, addend][..]),
            _ => (operation.len(), operation),
        };
        result.extend(short);
        rest = &rest[len..];
    }
    result
}

fn first_fold(elements: &[u64]) -> Option<(std::ops::Range<usize>, Vec<u64>)> {
    let mut start = 0;
    operations(elements).find_map(|operation| {
        let fold = fold_at(&elements[start..]).map(|(len, shorter)| (start..start + len, shorter));
        start += operation.len();
        fold
    })
}

/// How many elements at the start can be replaced, and by what.
fn fold_at(elements: &[u64]) -> Option<(usize, Vec<u64>)> {
    match *elements {
        [CONSTU, 0, PLUS | MINUS | SHL | SHR, ..] | [CONSTU, 1, MUL | DIV, ..] => Some((3, vec![])),
        [CONSTU, a, CONSTU, b, op, ..] => Some((5, vec![CONSTU, evaluate(op, a, b)?])),
        [CONSTU, a, op @ (PLUS | MUL), CONSTU, b, second, ..] if second == op => {
            Some((6, vec![CONSTU, evaluate(op, a, b)?, op]))
        }
        [CONSTU, a, op @ (PLUS | MUL), ARG, argument, second, CONSTU, b, third, ..]
            if [second, third] == [op; 2] =>
        {
            Some((9, vec![CONSTU, evaluate(op, a, b)?, op, ARG, argument, op]))
        }
        _ => None,
    }
}

/// `None` if a bit would be lost.
fn evaluate(op: u64, a: u64, b: u64) -> Option<u64> {
    match op {
        PLUS => a.checked_add(b),
        MINUS => a.checked_sub(b),
        MUL => a.checked_mul(b),
        DIV => a.checked_div(b),
        SHL if b <= a.leading_zeros().into() => a.checked_shl(b as u32),
        SHR if b <= a.trailing_zeros().into() => a.checked_shr(b as u32),
        _ => None,
    }
}

/// `elements`, followed by `added` but still ending in its marks.
pub fn appended(elements: &[u64], added: &[u64]) -> Vec<u64> {
    let body = operations(elements)
        .take_while(|operation| !matches!(operation[0], STACK_VALUE | FRAGMENT));
    let (body, marks) = elements.split_at(body.map(<[u64]>::len).sum());
    [body, added, marks].concat()
}
