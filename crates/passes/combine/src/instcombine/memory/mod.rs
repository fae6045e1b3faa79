//! Rules for addresses and for accesses to memory.

pub mod allocas;
pub mod atomics;
mod constant_copies;
pub mod gep;
mod gep_chains;
pub mod loads;
mod pointers;
pub mod stores;
pub mod transfers;

use wavepass_analysis::available::reinterpreting_cast;
use wavepass_analysis::tracking::is_null_defined;
use wavepass_ir::{Access, MdKind};

use crate::instcombine::prelude::*;

/// How far back a load or a store looks for another access to its address.
const MAX_SCAN: usize = 6;

/// The metadata that describes the memory rather than the value.
pub const ALIASING: &[MdKind] = &[
    MdKind::TBAA,
    MdKind::TBAA_STRUCT,
    MdKind::ALIAS_SCOPE,
    MdKind::NOALIAS,
    MdKind::NOALIAS_ADDRSPACE,
];

/// Such a slot may be accessed only as the pointer that it holds.
fn is_swift_error(m: &Module, pointer: Value) -> bool {
    matches!(m.op(pointer), Some(Op::Alloca { swift_error: true, .. }))
        || pointer
            .as_arg()
            .is_some_and(|arg| m.arg_attrs(arg).has(wavepass_ir::AttrKind::SwiftError))
}

fn can_be_atomic(m: &Module, ty: Type) -> bool {
    m.is_int(ty) || m.is_ptr(ty) || m.is_float(ty)
}

/// The number of parts in which a simple access of type `ty` is done.
fn unpacked_count(c: &Combiner, ty: Type, access: Access) -> Option<u64> {
    let count = c.element_count(ty).filter(|_| access.is_simple() && c.is_aggregate(ty))?;
    let splits = match c.as_struct(ty) {
        Some(_) => !c.is_scalable(ty) && !c.struct_layout(ty).has_padding,
        None => count <= c.settings.max_unpacked_elements,
    };
    (count == 1 || splits).then_some(count)
}

/// The address of one part of an aggregate, and how to access it.
fn part_address(
    c: &mut Combiner,
    ty: Type,
    pointer: Value,
    access: Access,
    index: u64,
    name: &[u8],
) -> Option<(Value, Access)> {
    let (offset, source, operands) = match c.as_struct(ty) {
        Some(_) => {
            let offset = c.struct_layout(ty).offsets[index as usize];
            (offset, Type::I8, vec![pointer, c.const_u64(c.index_type(c.ty(pointer)), offset)])
        }
        None => {
            let offset = index * c.alloc_size(c.element_type(ty, 0)?);
            (offset, ty, vec![pointer, c.null(Type::I64), c.const_u64(Type::I64, index)])
        }
    };
    let address = c.emit_op(Op::Gep(source), Flags::INBOUNDS, c.ty(pointer), &operands, name);
    Some((address, Access::simple(access.align.at_offset(offset))))
}

fn is_invalid_null(c: &Combiner, pointer: Value) -> bool {
    c.is_null(pointer) && !is_null_defined(c, Some(c.function), c.ty(pointer))
}

/// The instructions before `inst` in its block, nearest first.
fn earlier(m: &Module, inst: Inst) -> impl Iterator<Item = Inst> {
    std::iter::successors(m.prev_inst(inst), |&at| m.prev_inst(at))
}

impl Combiner<'_> {
    /// The cast that reads the same bits as another type.
    pub fn reinterpreting_cast(&self, from: Type, to: Type) -> Option<CastOp> {
        reinterpreting_cast(self, from, to)
    }
}
