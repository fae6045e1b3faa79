//! Rules for profile data: `!prof`, `!memprof` and `!callsite`.

use wavepass_ir::{Inst, Module, Op};

use crate::nodes::{self, Operand};
use crate::{Check, require};

pub(crate) fn check_function(m: &Module, operands: &[Operand]) -> Check {
    match split(m, operands)? {
        (b"unknown", rest) => check_unknown(m, rest),
        (b"function_entry_count" | b"synthetic_function_entry_count", rest) => {
            require!(nodes::value(m, rest[0]).is_some(), "an entry count must be a constant");
            Ok(())
        }
        _ => Err("the '!prof' of a function must be an entry count".to_owned()),
    }
}

pub(crate) fn check_instruction(m: &Module, inst: Inst, operands: &[Operand]) -> Check {
    let op = m[inst].op;
    let expected = match op {
        Op::Br | Op::Switch | Op::IndirectBr | Op::CallBr(_) => m.successor_count(inst),
        Op::Call(_) => 1,
        Op::Select | Op::Invoke(_) => 2,
        _ => 0,
    };
    match split(m, operands)? {
        (b"VP", rest) => check_value_profile(m, op, rest),
        (b"unknown" | b"branch_weights", _) if expected == 0 => {
            Err(format!("a '{}' has no branches to weigh", op.keyword()))
        }
        (b"unknown", rest) => check_unknown(m, rest),
        (b"branch_weights", rest) => {
            let weights = &rest[usize::from(rest.len() > 1 && nodes::is_string(m, rest[0]))..];
            require!(
                weights.len() == expected || matches!((op, weights), (Op::Invoke(_), [_])),
                "this '{}' needs {expected} branch weights, not {}",
                op.keyword(),
                weights.len()
            );
            require!(
                weights.iter().all(|&it| nodes::is_int(m, it)),
                "a branch weight must be an integer"
            );
            Ok(())
        }
        _ => Err("the '!prof' of an instruction must be \"branch_weights\" or \"VP\"".to_owned()),
    }
}

/// The name, and the one or more operands after it.
fn split<'a>(m: &'a Module, operands: &'a [Operand]) -> Result<(&'a [u8], &'a [Operand]), String> {
    let parts = operands.split_first().filter(|(_, rest)| !rest.is_empty());
    parts
        .and_then(|(&name, rest)| Some((nodes::string(m, name)?, rest)))
        .ok_or_else(|| "'!prof' needs a name and at least one more operand".to_owned())
}

fn check_unknown(m: &Module, rest: &[Operand]) -> Check {
    require!(
        matches!(*rest, [source] if nodes::string(m, source).is_some_and(|it| !it.is_empty())),
        "an \"unknown\" profile needs one name"
    );
    Ok(())
}

fn check_value_profile(m: &Module, op: Op, rest: &[Operand]) -> Check {
    const VIRTUAL_TABLE: u64 = 2;
    require!(
        rest.len() >= 4 && rest.len().is_multiple_of(2),
        "a value profile needs a kind, a total, and pairs"
    );
    let kind = nodes::int(m, rest[0]).map_or(u64::MAX, |kind| kind.limited(u64::MAX));
    require!(kind <= VIRTUAL_TABLE, "the kind of a value profile is 0, 1 or 2");
    require!(
        kind == VIRTUAL_TABLE || op.call_site().is_some(),
        "this kind of value profile is for calls"
    );
    Ok(())
}

pub(crate) fn is_call_stack(m: &Module, node: Operand) -> bool {
    let frames = nodes::operands(m, node);
    !frames.is_empty() && frames.iter().all(|&frame| nodes::is_int(m, frame))
}

pub(crate) fn is_allocation_context(m: &Module, node: Operand) -> bool {
    let &[stack, behaviour, ref sizes @ ..] = nodes::operands(m, node) else { return false };
    let is_pair = |&it: &Operand| is_call_stack(m, it) && nodes::operands(m, it).len() == 2;
    is_call_stack(m, stack) && nodes::is_string(m, behaviour) && sizes.iter().all(is_pair)
}
