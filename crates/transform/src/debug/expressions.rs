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
