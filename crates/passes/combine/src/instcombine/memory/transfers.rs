//! Rules for the intrinsics that copy or fill memory, or mark its lifetime.

use wavepass_analysis::tracking::is_null_defined;
use wavepass_ir::{Access, Align, AttrKind, AttrPlace, Attribute, MdKind};

use super::earlier;
use crate::instcombine::prelude::*;

/// `memcpy(p, q, 0)` and `memcpy(p, p, n)` → nothing
#[rule]
pub fn drop_empty_transfer(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(MEMCPY | MEMMOVE | MEMSET, _, _, 0)
        | call(MEMCPY | MEMMOVE, pointer, pointer, _, 0) => Some(Erased),
    }
}

/// No later rule touches a volatile transfer.
#[rule]
pub fn keep_volatile_transfer(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(MEMCPY | MEMMOVE | MEMSET, _, _, _, 1) => Some(Kept),
    }
}

/// The arguments of a memory intrinsic that are pointers.
fn pointer_places(c: &Combiner, call: Value) -> std::ops::Range<usize> {
    0..if is!(c, call, call(MEMSET)) { 1 } else { 2 }
}

fn declared_alignment(c: &Combiner, call: Inst, index: usize) -> Option<Align> {
    c.attrs_at(c.call_site(call).attrs, AttrPlace::Param(index)).align()
}

/// `memset(align 1 p)` → `memset(align 16 p)`, if `p` is known to be so aligned
#[rule]
pub fn raise_alignment(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(MEMCPY | MEMMOVE | MEMSET) => pointer_places(c, value).find_map(|index| {
            let zeros = c.facts().known_bits(c.operand(value, index)).trailing_zeros();
            let known = Align::from_log2(zeros).min(Align::MAX);
            (declared_alignment(c, c.current, index) < Some(known)).then(|| {
                c.add_call_attr(c.current, AttrPlace::Param(index), Attribute::align(known));
                Changed
            })
        }),
    }
}

/// `memcpy(p, q, 4)` → `store (load i32 q), p`, and `memset(p, c, 4)` → `store cccc, p`
#[rule]
pub fn transfer_as_scalar(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(intrinsic @ (MEMCPY | MEMMOVE | MEMSET), target, source, int(size)) => {
            let (call, bits) =
                (c.current, 8 * size.to_u32().filter(|size| matches!(size, 1 | 2 | 4 | 8))?);
            let access =
                |c: &Combiner, index| declared_alignment(c, call, index).map(Access::simple);
            let kinds = [MdKind::TBAA, MdKind::ALIAS_SCOPE, MdKind::NOALIAS, MdKind::ACCESS_GROUP];
            let contents = if intrinsic == Intrinsic::MEMSET {
                c.const_ap_int(ApInt::splat(bits, c.as_int(source)?))
            } else {
                let load = c.emit_op(
                    Op::Load(access(c, 1)?),
                    Flags::empty(),
                    c.int_type(bits),
                    &[source],
                    b"",
                );
                c.copy_attachments(load, call, &kinds);
                load
            };
            let store = c.emit_op(
                Op::Store(access(c, 0)?),
                Flags::empty(),
                Type::VOID,
                &[contents, target],
                b"",
            );
            c.copy_attachments(store, call, &kinds);
            Some(Erased)
        }
    }
}

/// `memset(p, c, 64)` → `memset(noundef nonnull dereferenceable(64) p, c, 64)`
#[rule]
pub fn describe_accessed_bytes(c: &mut Combiner, call: Value) -> Outcome {
    match call {
        call(MEMCPY | MEMMOVE | MEMSET, _, _, length) if !c.is_no_builtin(c.current) => {
            let inst = c.current;
            let size = c.as_u64(length).or_else(|| c.facts().is_non_zero(length).then_some(1))?;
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
