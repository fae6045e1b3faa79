//! Intrinsics that deal in pointers and memory.

use wavepass_ir::{AttrKind, AttrPlace, Intrinsic as I, Op};

use super::Call;
use crate::types::same_shape;
use crate::{Check, require};

pub(super) fn check(call: &Call) -> Check {
    let &Call { m, args, .. } = call;
    let layout = &m.data_layout;
    let is_alloca = |value| matches!(m.op(value), Some(Op::Alloca { .. }));
    match call.id {
        I::LIFETIME_START | I::LIFETIME_END => {
            require!(
                is_alloca(args[0]) || m.is_poison(args[0]),
                "the pointer must be an 'alloca' itself"
            );
        }
        I::MEMCPY_ELEMENT_UNORDERED_ATOMIC | I::MEMMOVE_ELEMENT_UNORDERED_ATOMIC => {
            check_elementwise(call, 2)?;
        }
        I::MEMSET_ELEMENT_UNORDERED_ATOMIC => check_elementwise(call, 1)?,
        I::EXPERIMENTAL_MEMSET_PATTERN => {
            require!(m.is_sized(call.ty(1)), "the pattern has no size")
        }
        I::PREFETCH => call.check_limits(1, &[1, 3, 1])?,
        I::INVARIANT_START => require!(
            call.int(0).is_some_and(|size| !size.is_negative() || size.is_all_ones()),
            "the size must be a constant, -1 or more"
        ),
        I::STACKPROTECTOR => {
            require!(is_alloca(m.strip_pointer_casts(args[1])), "the slot must be an 'alloca'");
        }
        I::PTRMASK => require!(
            m.is_ptr_like(call.ty(0))
                && same_shape(m, call.ty(0), call.ty(1))
                && m.index_type(call.ty(0)) == call.ty(1),
            "the mask must have the index type of a pointer"
        ),
        I::THREADLOCAL_ADDRESS => require!(
            args[0].as_global().is_some_and(|global| m.global(global).thread_local.is_some()),
            "the argument must be a 'thread_local' global"
        ),
        I::THREAD_POINTER => require!(
            m.address_space(call.result()) == Some(layout.globals_address_space()),
            "the result must be in the address space of globals"
        ),
        I::GET_DYNAMIC_AREA_OFFSET => require!(
            m.int_bits(call.result()) == Some(layout.pointer_bits(layout.alloca_address_space())),
            "the result must be an integer as wide as a stack pointer"
        ),
        I::PRESERVE_ARRAY_ACCESS_INDEX | I::PRESERVE_STRUCT_ACCESS_INDEX => check_typed(call, 0)?,
        _ if call.name.starts_with(b"aarch64.") || call.name.starts_with(b"arm.") => {
            check_arm(call)?
        }
        _ => {}
    }
    Ok(())
}

fn check_elementwise(call: &Call, pointers: usize) -> Check {
    let size = call.number(3);
    require!(size.is_power_of_two(), "the element size must be a power of two");
    for index in 0..pointers {
        let attrs = call.m.call_attrs(call.inst, AttrPlace::Param(index));
        require!(
            attrs[0].align().is_some_and(|align| align.bytes() >= size),
            "argument {} needs an 'align' of at least the element size",
            index + 1
        );
    }
    Ok(())
}

fn check_arm(call: &Call) -> Check {
    match call.id.name() {
        "llvm.aarch64.ldaxr" | "llvm.aarch64.ldxr" | "llvm.arm.ldaex" | "llvm.arm.ldrex" => {
            check_typed(call, 0)
        }
        "llvm.aarch64.stlxr" | "llvm.aarch64.stxr" | "llvm.arm.stlex" | "llvm.arm.strex" => {
            check_typed(call, 1)
        }
        "llvm.aarch64.prefetch" => call.check_limits(1, &[1, 3, 1, 1]),
        "llvm.aarch64.range.prefetch" => call.check_limits(1, &[1, 1]),
        _ => Ok(()),
    }
}

fn check_typed(call: &Call, index: usize) -> Check {
    require!(
        call.has_attr(index, AttrKind::ElementType),
        "argument {} needs 'elementtype'",
        index + 1
    );
    Ok(())
}
