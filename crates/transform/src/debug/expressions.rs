//! Rewriting the elements of a `DIExpression`.

use wavepass_ir::expression::*;

pub type Elements = Vec<u64>;

/// The operations that add `offset` to the top of the stack.
pub fn offset_by(offset: i64) -> Elements {
    match offset {
        0 => vec![],
        1.. => vec![PLUS_UCONST, offset as u64],
        _ => vec![CONSTU, offset.unsigned_abs(), MINUS],
    }
}

/// The operations that extend or truncate the top of the stack.
pub fn convert(from_bits: u32, to_bits: u32, signed: bool) -> [u64; 6] {
    const ATE_SIGNED: u64 = 5;
    const ATE_UNSIGNED: u64 = 7;
    let encoding = if signed { ATE_SIGNED } else { ATE_UNSIGNED };
    [CONVERT, from_bits.into(), encoding, CONVERT, to_bits.into(), encoding]
}

/// How many values the expression names with `DW_OP_LLVM_arg`; 0 if it takes one implicitly.
pub fn named_arguments(elements: &[u64]) -> u64 {
    let arguments = operations(elements).filter(|operation| operation[0] == ARG);
    arguments.map(|operation| operation[1] + 1).max().unwrap_or(0)
}

/// Whether the expression computes a value, rather than the place that holds it.
pub fn is_implicit(elements: &[u64]) -> bool {
    operations(elements).any(|operation| operation[0] == STACK_VALUE)
}

/// Applies `added` to one argument before the rest of the expression sees it. With `as_value` the
/// result is marked as a computed value.
pub fn apply_to_argument(
    elements: &[u64],
    argument: u64,
    added: &[u64],
    as_value: bool,
) -> Elements {
    let is_implicit_argument = named_arguments(elements) == 0;
    let mut needs_mark =
        as_value && !is_implicit(elements) && !(is_implicit_argument && added.is_empty());
    let mut result = if is_implicit_argument { added.to_vec() } else { vec![] };
    for operation in operations(elements) {
        if operation[0] == FRAGMENT && std::mem::take(&mut needs_mark) {
            result.push(STACK_VALUE);
        }
        result.extend(operation);
        if operation == [ARG, argument] {
            result.extend(added);
        }
    }
    result.extend(needs_mark.then_some(STACK_VALUE));
    result
}

/// Does the arithmetic on constants that salvaging piles up.
pub fn fold_constants(elements: &[u64]) -> Elements {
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

fn first_fold(elements: &[u64]) -> Option<(std::ops::Range<usize>, Elements)> {
    let mut start = 0;
    operations(elements).find_map(|operation| {
        let fold = fold_at(&elements[start..]).map(|(len, shorter)| (start..start + len, shorter));
        start += operation.len();
        fold
    })
}

/// How many elements at the start can be replaced, and by what.
fn fold_at(elements: &[u64]) -> Option<(usize, Elements)> {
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

/// Carries and shifted bits would cross from one part of a computed value to another.
pub fn can_split(elements: &[u64]) -> bool {
    let codes = || operations(elements).map(|operation| operation[0]);
    let has_carries = codes().fold(false, |so_far, code| match code {
        SHR | SHRA | SHL | PLUS | PLUS_UCONST | MINUS => true,
        DEREF | DEREF_SIZE | XDEREF => false,
        _ => so_far,
    });
    !(has_carries && codes().any(|code| code == STACK_VALUE))
}

/// `elements`, about `part` of the variable instead.
pub fn with_fragment(elements: &[u64], part: Fragment) -> Vec<u64> {
    [without_fragment(elements), &[FRAGMENT, part.offset, part.size]].concat()
}

pub fn without_fragment(elements: &[u64]) -> &[u64] {
    &elements[..elements.len() - if fragment(elements).is_some() { 3 } else { 0 }]
}
