//! Whether an instruction may write the memory that a load reads.

use wavepass_ir::{
    Access, AttrKind, AttrPlace, Captures, CastOp, Flags, Inst, Md, MdKind, MemoryKind, ModRef,
    Module, Op, Ordering, Value,
};

use crate::tracking::{strip_constant_offsets, underlying_object};

/// How many uses of a local object are followed before it counts as escaped.
const MAX_USES: usize = 101;
/// Deeper than any real hierarchy of types, and an end to a cyclic one.
const MAX_TYPE_DEPTH: usize = 64;

pub fn may_overwrite(m: &Module, writer: Inst, load: Inst) -> bool {
    let pointer = m.operand(load, 0);
    let object = underlying_object(m, pointer);
    // An ordered access may make the stores of other threads visible, wherever it points.
    let orders = match m[writer].op {
        Op::Load(access) | Op::Store(access) => {
            !Access { volatile: false, ..access }.is_unordered()
        }
        Op::AtomicRmw(_, access) | Op::CmpXchg { access, .. } => {
            access.ordering != Ordering::Monotonic
        }
        _ => false,
    };
    if orders {
        return true;
    }
    if !m.may_write_memory(writer)
        || is_constant_memory(m, pointer)
        || have_unrelated_types(m, writer, load)
    {
        return false;
    }
    match m[writer].op {
        Op::Load(_) => false,
        Op::Store(_) | Op::AtomicRmw(..) | Op::CmpXchg { .. } => {
            let place = |access: Inst| {
                Some((
                    m.accessed_pointer(access)?,
                    m.accessed_type(access)
                        .filter(|&ty| !m.is_scalable(ty))
                        .map(|ty| m.store_size(ty)),
                ))
            };
            place(writer).zip(place(load)).is_none_or(|(a, b)| may_overlap(m, a, b))
        }
        Op::Call(_) => {
            let effects = m.call_memory(writer).with(MemoryKind::Inaccessible, ModRef::empty());
            let is_written = |(index, &arg): (usize, &Value)| {
                let is_read_only =
                    m.call_has_attr_at(writer, AttrPlace::Param(index), AttrKind::ReadOnly);
                m.is_ptr_like(m.ty(arg))
                    && !is_read_only
                    && may_overlap(m, (arg, None), (pointer, None))
            };
            let reaches_others =
                !effects.is_confined_to(MemoryKind::Argument) && !is_private(m, object);
            effects.may_write()
                && (reaches_others || m.call_args(writer).iter().enumerate().any(is_written))
        }
        _ => true,
    }
}

fn is_amdgpu(m: &Module) -> bool {
    m.triple.starts_with(b"amdgcn") || m.triple.starts_with(b"r600")
}

/// Whether nothing writes to where `pointer` points.
pub fn is_constant_memory(m: &Module, pointer: Value) -> bool {
    let object = underlying_object(m, pointer);
    let is_constant_space =
        |value| is_amdgpu(m) && matches!(m.address_space(m.ty(value)), Some(4 | 6));
    object.as_variable().is_some_and(|variable| m[variable].constant)
        || is_constant_space(pointer)
        || is_constant_space(object)
}

/// Each place is a pointer and, if it is known, a size.
fn may_overlap(
    m: &Module,
    (a, a_size): (Value, Option<u64>),
    (b, b_size): (Value, Option<u64>),
) -> bool {
    // On AMDGPU, region, local and private memory are reached only as such or through flat pointers.
    let memory = |pointer| {
        m.address_space(m.ty(pointer))
            .filter(|space| (1..=9).contains(space))
            .map(|space| if matches!(space, 2 | 3 | 5) { space } else { 1 })
    };
    if is_amdgpu(m) && memory(a).zip(memory(b)).is_some_and(|(a, b)| a != b) {
        return false;
    }
    let (first, second) = (underlying_object(m, a), underlying_object(m, b));
    if first != second {
        let is_apart = |x: Value, y: Value| {
            let is_foreign =
                matches!(m.op(y), Some(Op::Load(_) | Op::Call(_) | Op::Cast(CastOp::IntToPtr)));
            (is_local(m, x)
                && (is_local(m, y) || y.as_arg().is_some() || y.as_variable().is_some()))
                || (is_foreign && is_private(m, x))
        };
        return !(is_apart(first, second)
            || is_apart(second, first)
            || (first.as_variable().is_some() && second.as_variable().is_some()));
    }
    let [(base, x), (other, y)] =
        [a, b].map(|pointer| strip_constant_offsets(m, pointer, Flags::empty()));
    let Some(distance) = (base == other && x.bits() == y.bits()).then(|| y.sub(&x)) else {
        return true;
    };
    if distance.is_negative() { b_size } else { a_size }
        .is_none_or(|size| distance.abs().limited(u64::MAX) < size)
}

/// An object that no other pointer from outside the function leads to.
fn is_local(m: &Module, object: Value) -> bool {
    let is_unaliased =
        |arg| m.arg_attrs(arg).has(AttrKind::NoAlias) || m.arg_attrs(arg).has(AttrKind::ByVal);
    matches!(m.op(object), Some(Op::Alloca { .. })) || object.as_arg().is_some_and(is_unaliased)
}

/// A local object whose address never escapes.
pub fn is_private(m: &Module, object: Value) -> bool {
    let (mut pointers, mut budget) = (vec![object], MAX_USES);
    while let Some(pointer) = pointers.pop().filter(|_| is_local(m, object)) {
        for slot in m.uses(pointer) {
            let (user, index) = (m.user(slot), m.operand_index(slot));
            let is_harmless = match (m.op(user), user.as_inst()) {
                (Some(Op::Gep(_) | Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast)), _) => {
                    pointers.push(user);
                    true
                }
                (Some(Op::Call(_)), Some(call)) => m
                    .call_attrs(call, AttrPlace::Param(index))
                    .iter()
                    .any(|attrs| attrs.captures() == Captures::NONE),
                (op, _) => matches!((op, index), (Some(Op::Load(_)), _) | (Some(Op::Store(_)), 1)),
            };
            budget -= 1;
            if !is_harmless || budget == 0 {
                return false;
            }
        }
    }
    is_local(m, object)
}

/// Whether `!tbaa` gives the two accesses scalar types of which neither includes the other.
fn have_unrelated_types(m: &Module, a: Inst, b: Inst) -> bool {
    let lineage = |access: Inst| -> Option<Vec<Md>> {
        let accessed = m.md_operand(m.attachment(access, MdKind::TBAA)?, 1)?;
        Some(
            std::iter::successors(Some(accessed), |&ty| {
                m.md_operand(ty, 1).filter(|&parent| m.as_node(parent).is_some())
            })
            .take(MAX_TYPE_DEPTH)
            .collect(),
        )
    };
    lineage(a).zip(lineage(b)).is_some_and(|(a, b)| {
        a.len() > 1 && a.last() == b.last() && !a.contains(&b[0]) && !b.contains(&a[0])
    })
}
