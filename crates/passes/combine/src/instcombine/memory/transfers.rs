//! Rules for the intrinsics that copy or fill memory, or mark its lifetime.

use wavepass_analysis::tracking::is_null_defined;
use wavepass_ir::{Access, Align, AttrKind, AttrPlace, Attribute, MdKind, Ordering};

use super::{earlier, is_invalid_null};
use crate::instcombine::prelude::*;

/// Whether a call copies or fills memory in elements that are each read and written at once.
fn is_atomic(c: &Combiner, call: Value) -> bool {
    is!(
        c,
        call,
        call(
            MEMCPY_ELEMENT_UNORDERED_ATOMIC
                | MEMMOVE_ELEMENT_UNORDERED_ATOMIC
                | MEMSET_ELEMENT_UNORDERED_ATOMIC
        )
    )
}

/// `memcpy(p, q, 0)` and `memcpy(p, p, n)` → nothing
#[rule]
pub fn drop_empty_transfer(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(MEMCPY | MEMCPY_INLINE | MEMMOVE | MEMSET | MEMSET_INLINE, _, _, 0) => Some(Erased),
        call(MEMCPY | MEMCPY_INLINE | MEMMOVE, target, source, _, 0)
            if c.strip_pointer_casts(target) == c.strip_pointer_casts(source) =>
        {
            Some(Erased)
        }
        call(
            MEMCPY_ELEMENT_UNORDERED_ATOMIC
            | MEMMOVE_ELEMENT_UNORDERED_ATOMIC
            | MEMSET_ELEMENT_UNORDERED_ATOMIC,
            target,
            source,
            length,
            int(element),
        ) => {
            let is_ragged = |length: &ApInt| {
                length.is_negative()
                    || !length.limited(u64::MAX).is_multiple_of(element.limited(u64::MAX))
            };
            if c.as_int(length).is_some_and(is_ragged) {
                return c.mark_unreachable();
            }
            (c.is_null(length) || target == source).then_some(Erased)
        }
    }
}

/// No later rule touches a volatile transfer.
#[rule]
pub fn keep_volatile_transfer(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(MEMCPY | MEMCPY_INLINE | MEMMOVE | MEMSET | MEMSET_INLINE, _, _, _, 1) => Some(Kept),
    }
}

/// The arguments of a memory intrinsic that are pointers.
fn pointer_places(c: &Combiner, call: Value) -> std::ops::Range<usize> {
    0..if is!(c, call, call(MEMSET | MEMSET_INLINE | MEMSET_ELEMENT_UNORDERED_ATOMIC)) {
        1
    } else {
        2
    }
}

fn declared_alignment(c: &Combiner, call: Inst, index: usize) -> Option<Align> {
    c.attrs_at(c.call_site(call).attrs, AttrPlace::Param(index)).align()
}

/// `memset(align 1 p)` → `memset(align 16 p)`, if `p` is known to be so aligned
#[rule]
pub fn raise_alignment(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(MEMCPY | MEMCPY_INLINE | MEMMOVE | MEMSET | MEMSET_INLINE)
        | call(
            MEMCPY_ELEMENT_UNORDERED_ATOMIC
            | MEMMOVE_ELEMENT_UNORDERED_ATOMIC
            | MEMSET_ELEMENT_UNORDERED_ATOMIC,
        ) => pointer_places(c, value).find_map(|index| {
            let zeros = c.facts().known_bits(c.operand(value, index)).trailing_zeros();
            let known = Align::from_log2(zeros).min(Align::MAX);
            (declared_alignment(c, c.current, index) < Some(known)).then(|| {
                c.add_call_attr(c.current, AttrPlace::Param(index), Attribute::align(known));
                Changed
            })
        }),
    }
}

static SHORTCUTS: Rules = rules! {
    drop_pointless_transfer,
    transfer_in_one_access,
    assume_empty_at_null,
    copy_from_constant,
};

/// A copy or a fill → nothing, or something cheaper
#[rule]
pub fn transfer_as_scalar(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(MEMCPY | MEMCPY_INLINE | MEMMOVE | MEMSET | MEMSET_INLINE)
        | call(
            MEMCPY_ELEMENT_UNORDERED_ATOMIC
            | MEMMOVE_ELEMENT_UNORDERED_ATOMIC
            | MEMSET_ELEMENT_UNORDERED_ATOMIC,
        ) => c.apply(&SHORTCUTS, value),
    }
}

/// A transfer into constant memory, or of undefined bytes → nothing
#[rule]
fn drop_pointless_transfer(c: &mut Combiner, value: Value) -> Outcome {
    let (target, source) = c.pair(value);
    let base =
        |&pointer: &Value| find!(c, pointer, once(gep(_, base, ..)) if base != pointer => base);
    let is_unset = if c.is_ptr(c.ty(source)) {
        let object = std::iter::successors(Some(source), base).take(64).last()?;
        matches!(c.op(object), Some(Op::Alloca { .. })) && c.has_one_use(object)
    } else {
        c.is_undef_or_poison(source)
    };
    (is_unset || c.is_constant_memory(target)).then_some(Erased)
}

/// `memcpy(p, q, 4)` → `store (load i32 q), p`, and `memset(p, c, 4)` → `store cccc, p`
#[rule]
fn transfer_in_one_access(c: &mut Combiner, value: Value) -> Outcome {
    let (call, (target, source)) = (c.current, c.pair(value));
    let bits =
        8 * c.as_u64(c.operand(call, 2)).filter(|size| matches!(size, 1 | 2 | 4 | 8))? as u32;
    let access = |c: &Combiner, index| {
        let plain = Access::simple(declared_alignment(c, call, index)?);
        match is_atomic(c, value) {
            true => (plain.align.log2() >= (bits / 8).ilog2())
                .then_some(Access { ordering: Ordering::Unordered, ..plain }),
            false => Some(plain),
        }
    };
    let (read, write, none) = (access(c, 1), Op::Store(access(c, 0)?), Flags::empty());
    let store = if c.is_ptr(c.ty(source)) {
        let load = c.emit_op(Op::Load(read?), none, c.int_type(bits), &[source], b"");
        let store = c.emit_op(write, none, Type::VOID, &[load, target], b"");
        for new in [load, store] {
            c.copy_alias_tags(new, call);
            c.copy_attachments(new, call, &[MdKind::PARALLEL_LOOP_ACCESS, MdKind::ACCESS_GROUP]);
        }
        store
    } else {
        let contents = c.const_ap_int(ApInt::splat(bits, c.as_int(source)?));
        c.emit_op(write, none, Type::VOID, &[contents, c.strip_pointer_casts(target)], b"")
    };
    c.copy_attachments(store, call, &[MdKind::ASSIGN_ID]);
    Some(Erased)
}

/// `memcpy(null, q, n)` → `assume(n == 0)`
#[rule]
fn assume_empty_at_null(c: &mut Combiner, value: Value) -> Outcome {
    pointer_places(c, value).find(|&index| is_invalid_null(c, c.operand(value, index)))?;
    let is_empty = c.emit(Eq, c.operand(value, 2), 0);
    let assume = c.new_call(Intrinsic::ASSUME, &[], &[is_empty], Flags::empty());
    c.place(assume, "");
    c.learn_from(assume.as_inst()?);
    Some(Erased)
}

/// `memmove(p, @constant, n)` → `memcpy(p, @constant, n)`
#[rule]
fn copy_from_constant(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(kind @ (MEMMOVE | MEMMOVE_ELEMENT_UNORDERED_ATOMIC), target, source, length)
            if c[c.strip_pointer_casts(source).as_variable()?].constant =>
        {
            let copy = if kind == Intrinsic::MEMMOVE {
                Intrinsic::MEMCPY
            } else {
                Intrinsic::MEMCPY_ELEMENT_UNORDERED_ATOMIC
            };
            let copy = c.declare(copy, &[target, source, length].map(|arg| c.ty(arg)));
            c.change(c.operands(value).len() - 1, copy.into())
        }
    }
}

/// `memset(p, c, 64)` → `memset(noundef nonnull dereferenceable(64) p, c, 64)`
#[rule]
pub fn describe_accessed_bytes(c: &mut Combiner, call: Value) -> Outcome {
    match call {
        call(MEMCPY | MEMMOVE | MEMSET, _, _, length) if !c.is_no_builtin(c.current) => {
            let inst = c.current;
            let size =
                c.as_u64(length).or_else(|| c.facts_anywhere().is_non_zero(length).then_some(1))?;
            for index in pointer_places(c, call) {
                let (place, excludes_null) = (
                    AttrPlace::Param(index),
                    !is_null_defined(c, Some(c.function), c.ty(c.operand(call, index))),
                );
                let known = c
                    .attrs_at(c.call_site(inst).attrs, place)
                    .int(AttrKind::Dereferenceable)
                    .unwrap_or(0);
                c.add_call_attr(inst, place, AttrKind::NoUndef);
                if excludes_null {
                    c.add_call_attr(inst, place, AttrKind::NonNull);
                }
                if size > known && (excludes_null || length.is_constant()) {
                    c.add_call_attr(inst, place, Attribute::Int(AttrKind::Dereferenceable, size));
                }
            }
            // LLVM does not count this as a change either.
            None
        }
    }
}

/// `lifetime.start(p); lifetime.end(p)` → nothing
#[rule]
pub fn drop_empty_lifetime(c: &mut Combiner, end: Value) -> Outcome {
    let sanitizers =
        [AttrKind::SanitizeAddress, AttrKind::SanitizeMemory, AttrKind::SanitizeHWAddress];
    match end {
        call(LIFETIME_END, object)
            if !sanitizers.iter().any(|&kind| c.function_has_attr(c.function, kind)) =>
        {
            let start = earlier(c, c.current)
                .take_while(|&at| c.is_lifetime_marker(at))
                .find(|&at| is!(c, at, call(LIFETIME_START, &object)))?;
            c.erase(start);
            Some(Erased)
        }
    }
}
