//! Answers from the target's address spaces.

use wavepass_ir::{CallingConv, CastOp, Module, Op, Value};
use wavepass_target::Memories;

use super::objects::{is_distinct, plain_address};
use crate::tracking::underlying_object;

/// How far NVPTX looks behind a generic pointer for its space.
const MAX_STEPS: usize = 6;

fn own_space(m: &Module, pointer: Value) -> u32 {
    m.address_space(m.scalar_type(m.ty(pointer))).unwrap_or_default()
}

fn space_of(m: &Module, memories: Memories, pointer: Value) -> u32 {
    let source = |&pointer: &Value| match m.op(pointer)? {
        _ if memories == Memories::Amdgpu || !memories.is_generic(own_space(m, pointer)) => None,
        Op::Gep(_) | Op::Cast(CastOp::AddrSpaceCast | CastOp::BitCast) => {
            Some(m.operand(pointer, 0))
        }
        _ => None,
    };
    let origin = std::iter::successors(Some(pointer), source).take(MAX_STEPS + 1).last();
    own_space(m, origin.unwrap_or(pointer))
}

pub(super) fn are_apart(m: &Module, memories: Memories, a: Value, b: Value) -> bool {
    let is_beyond_reach = |generic: Value, other: Value| {
        if !memories.is_generic(own_space(m, generic))
            || !memories.is_hidden_from_host(own_space(m, other))
        {
            return false;
        }
        let [source, object] =
            [generic, other].map(|it| underlying_object(m, plain_address(m, it)));
        match m.op(source) {
            Some(Op::Load(_)) => memories.is_filled_by_host(own_space(m, m.operand(source, 0))),
            _ => {
                let function = source.as_arg().and_then(|arg| m.function_of(arg));
                function.is_some_and(|it| m[it].conv == CallingConv::AMDGPU_KERNEL)
                    && source != object
                    && is_distinct(m, object)
            }
        }
    };
    !memories.may_overlap(space_of(m, memories, a), space_of(m, memories, b))
        || is_beyond_reach(a, b)
        || is_beyond_reach(b, a)
}

pub(super) fn is_read_only(m: &Module, memories: Memories, pointer: Value) -> bool {
    let base = if memories == Memories::Amdgpu { underlying_object(m, pointer) } else { pointer };
    [pointer, base].into_iter().any(|it| memories.is_read_only(space_of(m, memories, it)))
}
