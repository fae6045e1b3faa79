//! What kind of thing the base of a pointer is.

use rustc_hash::FxHashSet;
use wavepass_ir::{AttrKind, AttrPlace, CastOp, Inst, Intrinsic, Module, Op, Type, Value};

use crate::tracking::{renames_pointer, underlying_object};

/// How many values are looked at for a base that is common to all arms of phis and selects.
const MAX_ARMS: usize = 8;

pub fn is_alloca(m: &Module, value: Value) -> bool {
    matches!(m.op(value), Some(Op::Alloca { .. }))
}

/// A call whose result is `noalias`, as an allocator's is.
pub fn is_fresh(m: &Module, value: Value) -> bool {
    let call = value.as_inst().filter(|&inst| m[inst].op.call_site().is_some());
    call.is_some_and(|call| m.call_has_attr_at(call, AttrPlace::Return, AttrKind::NoAlias))
}

/// An object that, as the function starts, no other pointer leads to.
pub fn is_local(m: &Module, object: Value) -> bool {
    let is_own =
        |arg| [AttrKind::NoAlias, AttrKind::ByVal].iter().any(|&it| m.arg_attrs(arg).has(it));
    is_alloca(m, object) || is_fresh(m, object) || object.as_arg().is_some_and(is_own)
}

/// An object that is apart from every other such.
pub fn is_distinct(m: &Module, object: Value) -> bool {
    let is_alias = object.as_alias().is_some_and(|alias| !m[alias].is_ifunc);
    object.as_global().is_some() && !is_alias || is_local(m, object)
}

/// A pointer that can lead to a local object only if that has been captured.
pub(super) fn comes_from_outside(m: &Module, pointer: Value) -> bool {
    match (m.op(pointer), pointer.as_inst()) {
        (Some(op), Some(call)) if op.call_site().is_some() => {
            let may_be_returned = |index| {
                let captures = super::captures::of_operand(m, call, index);
                m.is_ptr(m.ty(m.operand(call, index)))
                    && !captures.otherwise.contains(captures.by_return)
            };
            !renames_pointer(m, pointer) && !(0..m.call_args(call).len()).any(may_be_returned)
        }
        (Some(Op::Cast(CastOp::IntToPtr)), _) => true,
        (op, inst) => {
            inst.is_some()
                && matches!(op, Some(Op::Load(_) | Op::ExtractValue(_) | Op::ExtractElement))
        }
    }
}

/// The same address, with casts, offsets of zero and phis of one entry taken off.
pub(super) fn plain_address(m: &Module, mut pointer: Value) -> Value {
    for _ in 0..MAX_ARMS {
        pointer = m.strip_pointer_casts(pointer);
        let is_group_marker = matches!(
            m.called_intrinsic(pointer),
            Some(Intrinsic::LAUNDER_INVARIANT_GROUP | Intrinsic::STRIP_INVARIANT_GROUP)
        );
        if !is_group_marker && (m.op(pointer) != Some(Op::Phi) || m.operands(pointer).len() != 1) {
            break;
        }
        pointer = m.operand(pointer, 0);
    }
    pointer
}

/// The values that a phi or a select chooses among.
pub fn arms(m: &Module, value: Value) -> Option<&[Value]> {
    match m[value.as_inst()?].op {
        Op::Phi => Some(m.operands(value)),
        Op::Select => Some(&m.operands(value)[1..]),
        _ => None,
    }
}

/// As [`underlying_object`], but through phis and selects whose arms all have the same one.
pub fn common_object(m: &Module, pointer: Value) -> Value {
    let nearest = underlying_object(m, pointer);
    let (mut pending, mut seen, mut common) = (vec![nearest], FxHashSet::default(), None);
    while let Some(object) = pending.pop() {
        if !seen.insert(object) {
            continue;
        }
        match arms(m, object) {
            _ if seen.len() == MAX_ARMS => return nearest,
            Some(arms) => pending.extend(arms.iter().map(|&arm| underlying_object(m, arm))),
            None if *common.get_or_insert(object) != object => return nearest,
            None => {}
        }
    }
    common.unwrap_or(nearest)
}

/// A local object whose address never escapes.
pub fn is_private(m: &Module, object: Value) -> bool {
    is_local(m, object) && super::captures::while_running(m, object).is_empty()
}

/// Every object that `pointer` may lie in, through phis and selects.
pub fn all_objects(m: &Module, pointer: Value) -> Vec<Value> {
    let (mut pending, mut seen, mut objects) = (vec![pointer], FxHashSet::default(), Vec::new());
    while let Some(object) = pending.pop().map(|it| underlying_object(m, it)) {
        match arms(m, object) {
            _ if !seen.insert(object) => {}
            Some(arms) => pending.extend(arms),
            None => objects.push(object),
        }
    }
    objects
}

/// Whether the object of `pointer` might be freed while its function runs.
pub fn may_be_freed(m: &Module, pointer: Value) -> bool {
    let Some((arg, function)) = pointer.as_arg().zip(m.function_of(pointer)) else {
        return !pointer.is_constant();
    };
    let has = |kind| m.function_has_attr(function, kind);
    let never_frees = has(AttrKind::NoFree) || !m.function_attrs(function).memory().may_write();
    let outlive_the_call = [AttrKind::ByVal, AttrKind::StructRet, AttrKind::ByRef];
    !(never_frees && has(AttrKind::NoSync)
        || outlive_the_call.iter().any(|&kind| m.arg_attrs(arg).has(kind)))
}

/// The bits of `allockind`.
const FREES: u64 = 4;
const LEAVES_UNSET: u64 = 8;
const ZEROES: u64 = 16;

fn allocator_kind(m: &Module, call: Inst) -> Option<u64> {
    m[call].op.call_site()?;
    m.call_attrs(call, AttrPlace::Function).iter().find_map(|it| it.int(AttrKind::AllocKind))
}

/// What a load of `ty` finds in `object` before anything has been stored there.
pub fn initial_value(m: &mut Module, object: Value, ty: Type) -> Option<Value> {
    let kind =
        if is_alloca(m, object) { LEAVES_UNSET } else { allocator_kind(m, object.as_inst()?)? };
    if kind & LEAVES_UNSET != 0 {
        Some(m.undef(ty))
    } else {
        (kind & ZEROES != 0).then(|| m.null(ty))
    }
}

/// The pointer that `inst` frees, as far as attributes say.
pub fn freed_pointer(m: &Module, inst: Inst) -> Option<Value> {
    allocator_kind(m, inst).filter(|kind| kind & FREES != 0)?;
    let is_it = |&index: &usize| {
        m.call_has_attr_at(inst, AttrPlace::Param(index), AttrKind::AllocatedPointer)
    };
    (0..m.call_args(inst).len()).find(is_it).map(|index| m.operand(inst, index))
}

/// Whether no one can look at `object` once an exception has left the function.
pub fn dies_on_unwind(m: &Module, object: Value) -> bool {
    let ends =
        |arg| [AttrKind::ByVal, AttrKind::DeadOnUnwind].iter().any(|&it| m.arg_attrs(arg).has(it));
    is_alloca(m, object) || object.as_arg().is_some_and(ends)
}

/// Whether a store to the readable bytes of `object` can be added without a fault or a race.
pub fn is_writable(m: &Module, object: Value) -> bool {
    let Some(attrs) = object.as_arg().map(|arg| m.arg_attrs(arg)) else {
        return is_local(m, object);
    };
    attrs.has(AttrKind::ByVal) || attrs.has(AttrKind::Writable) && attrs.has(AttrKind::NoAlias)
}
